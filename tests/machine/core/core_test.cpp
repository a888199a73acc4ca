#include <atomic>
#include <numeric>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/sync.h"
#include "numeric/thread_pool.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;

std::vector<int32_t> counting(size_t count, int32_t first = 1) {
    std::vector<int32_t> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

TEST(Core, RunsEveryBlockOnce) {
    for (const uint32_t blocks : {1U, 7U, 48U, 301U}) {
        Device device(Arch::Dav2201, KernelType::Vector, blocks);
        const auto x = device.upload(counting(blocks * 8));
        const auto y = device.upload(std::vector<int32_t>(blocks * 8));
        ASSERT_TRUE(device.runs([&] {
            const LocalTensor<int32_t> tile(TPosition::VECIN, 64, 8);
            DataCopy(tile, x[GetBlockIdx() * 8], 8);
            DataCopy(y[GetBlockIdx() * 8], tile, 8);
        }));
        EXPECT_EQ(Device::download(y), counting(blocks * 8));
    }
}

TEST(Core, NumbersTheCoresOfAMixedKernel) {
    Device device(Arch::Dav2201, KernelType::Mixed1To2, 3);
    const auto seen = device.upload(std::vector<int32_t>(9));
    ASSERT_TRUE(device.runs([&] {
        const bool cube = device::coreKind() == device::CoreKind::Cube;
        seen.SetValue(GetBlockIdx() + (cube ? 0 : 3), 100 * GetBlockNum() + 10 * GetTaskRatio() + GetSubBlockIdx());
    }));
    EXPECT_EQ(Device::download(seen), (std::vector<int32_t>{310, 310, 310, 320, 321, 320, 321, 320, 321}));
}

TEST(Core, StartsEveryBlockWithPoison) {
    Device device(Arch::Dav2201, KernelType::Vector, 20);
    const auto seen = device.upload(std::vector<int32_t>(20));
    ASSERT_TRUE(device.runs([&] {
        const LocalTensor<int32_t> tile(TPosition::VECIN, 100000 - 32, 8);
        seen.SetValue(GetBlockIdx(), tile.GetValue(3));
        tile.SetValue(3, 5);
    }));
    EXPECT_EQ(Device::download(seen), std::vector<int32_t>(20, -1));
}

TEST(Core, GivesPointersWhoseLowBitsAreTheChipsAddress) {
    EXPECT_TRUE(Device().runs([] {
        const LocalTensor<float> tile(TPosition::VECCALC, 4096, 64);
        *reinterpret_cast<float*>(tile.GetPhyAddr(3)) = 2.5F;
        EXPECT_EQ(tile.GetValue(3), 2.5F);
        EXPECT_EQ(static_cast<uint32_t>(tile[8].GetPhyAddr()), 4128U);
    }));
}

TEST(Pipes, HoldWorkBehindAFlagThatIsSetLater) {
    Device device;
    const auto x = device.upload(counting(8));
    const auto y = device.upload(std::vector<int32_t>(8));
    ASSERT_TRUE(device.runs([&] {
        const LocalTensor<int32_t> tile(TPosition::VECIN, 0, 8);
        WaitFlag<HardEvent::MTE2_MTE3>(EVENT_ID2);
        DataCopy(y, tile, 8);
        DataCopy(tile, x, 8);
        SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID2);
    }));
    EXPECT_EQ(Device::download(y), counting(8));
}

TEST(Faults, ReportAWaitThatNothingSatisfies) {
    for (const uint32_t blocks : {1U, 5U, 100U}) {
        Device device(Arch::Dav2201, KernelType::Vector, blocks);
        EXPECT_TRUE(device.faults(Kind::Deadlock, "vector0 waits for SetFlag<HardEvent::MTE2_V>(1)", [] {
            SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
            WaitFlag<HardEvent::MTE2_V>(EVENT_ID1);
        }));
        EXPECT_TRUE(device.faults(Kind::Deadlock, "V_S>(0)", [] { WaitFlag<HardEvent::V_S>(EVENT_ID0); }));
    }
}

TEST(Faults, GuardBuffersAndAllocationsToTheByte) {
    Device device;
    const auto x = device.upload(counting(16));
    const auto other = device.upload(counting(16, 100));
    const LocalTensor<int32_t> last(TPosition::VECIN, 192 * 1024 - 32, 8);
    const LocalTensor<int32_t> first(TPosition::VECIN, 0, 64);
    EXPECT_TRUE(device.runs([&] { DataCopy(last, x, 8); }));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "dst writes bytes 196576 to 196639 of UB, which holds 196608",
                              [&] { DataCopy(last, x, 16); }));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "bytes 36 to 67 of a device allocation of 64 bytes",
                              [&] { DataCopy(x[9], first, 8); }));
    const auto distance = static_cast<uint64_t>(other.GetPhyAddr() - x.GetPhyAddr());
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "of 64 bytes", [&] { DataCopy(x[distance], first, 8); }));
    EXPECT_TRUE(device.faults(Kind::Misaligned, "byte 4 of UB", [&] { DataCopy(first[1], x, 8); }));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "not device memory", [&] { GlobalTensor<float>().GetValue(0); }));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "never given a buffer", [&] { LocalTensor<float>().GetValue(0); }));
    EXPECT_EQ(Device::download(x), counting(16));
    EXPECT_EQ(Device::download(other), counting(16, 100));
}

TEST(Faults, NameTheFirstCoreWhateverTheThreadCount) {
    const int threads = numeric::threadCount();
    for (const int count : {1, 2, 5}) {
        numeric::setThreadCount(count);
        const machine::LaunchResult result = Device(Arch::Dav3510, KernelType::Vector, 40).launch([] {
            if (GetBlockIdx() >= 17) LocalTensor<float>(TPosition::VECIN, 1 << 20, 8).GetValue(0);
        });
        ASSERT_TRUE(result.fault);
        EXPECT_EQ(result.fault->sites.at(0).core, "vector17");
    }
    numeric::setThreadCount(threads);
}

int recurse(int depth) {
    volatile char frame[512] = {};
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

TEST(Faults, CatchWhatScalarCodeDoesOnItsOwn) {
    Device device;
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "address 0x40", [] { *reinterpret_cast<volatile int*>(0x40) = 1; }));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "byte 196608 of UB", [] {
        reinterpret_cast<volatile char*>(LocalTensor<float>(TPosition::VECIN, 0, 8).GetPhyAddr())[196608] = 1;
    }));
    EXPECT_TRUE(device.faults(Kind::Capacity, "stack", [] { recurse(0); }));
    EXPECT_TRUE(device.runs([] {}));
}

TEST(Scheduler, LetsACorePollThroughCopiesForALaterBlock) {
    Device device(Arch::Dav2201, KernelType::Vector, 9);
    const auto turn = device.upload(std::vector<int32_t>(8, 8));
    const auto order = device.upload(std::vector<int32_t>(9));
    std::atomic<int32_t> finished = 0;
    ASSERT_TRUE(device.runs([&] {
        const LocalTensor<int32_t> tile(TPosition::VECIN, 0, 8);
        do DataCopy(tile, turn, 8);
        while (tile.GetValue(0) != GetBlockIdx());
        order.SetValue(finished++, static_cast<int32_t>(GetBlockIdx()));
        turn.SetValue(0, static_cast<int32_t>(GetBlockIdx()) - 1);
    }));
    EXPECT_EQ(Device::download(order), (std::vector<int32_t>{8, 7, 6, 5, 4, 3, 2, 1, 0}));
}

}  // namespace
}  // namespace belay::test
