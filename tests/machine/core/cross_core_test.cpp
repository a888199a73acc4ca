#include "belay/ascendc/cross_core.h"

#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using Ints = std::vector<int32_t>;

bool onCube() { return device::coreKind() == device::CoreKind::Cube; }
int32_t self() { return static_cast<int32_t>(GetBlockIdx()); }
LocalTensor<int32_t> scratch() { return {TPosition::VECCALC, 0, 1024}; }

// Each of `cores` passes its value on to the next, five times over, which works only if `meet` is a barrier.
void expectBarrier(Device& device, int32_t cores, const std::function<int32_t()>& indexOf,
                   const std::function<void()>& meet) {
    Ints start(cores), expected(cores);
    for (int32_t i = 0; i < cores; ++i) start[i] = expected[(i + 5) % cores] = 100 + i;
    const auto ring = device.upload(start);
    ASSERT_TRUE(device.runs([&] {
        for (int round = 0; round < 5; ++round) {
            const int32_t value = ring.GetValue(indexOf());
            meet();
            ring.SetValue((indexOf() + 1) % cores, value);
            meet();
        }
    }));
    EXPECT_EQ(Device::download(ring), expected);
}

TEST(SyncAll, JoinsEveryCore) {
    for (const Arch arch : kArchs) {
        Device vectors(arch, KernelType::Vector, 47);
        expectBarrier(vectors, 47, self, [] { SyncAll(); });
        const auto workspace = vectors.upload(Ints(47 * 8));
        expectBarrier(vectors, 47, self, [&] { SyncAll(workspace, scratch()); });
        Device mixed(arch, KernelType::Mixed1To2, 7);
        expectBarrier(
            mixed, 21, [] { return self() + (onCube() ? 14 : 0); }, [] { SyncAll<false>(); });
    }
}

TEST(SyncAll, DeadlocksWhenACoreCannotCome) {
    const machine::LaunchResult result = Device(Arch::Dav2201, KernelType::Vector, 49).launch([] { SyncAll(); });
    ASSERT_TRUE(result.fault);
    EXPECT_EQ(result.fault->kind, Kind::Deadlock);
    EXPECT_NE(result.fault->fix.find("at most 48 blocks"), std::string::npos);
    Device device(Arch::Dav2201, KernelType::Vector, 6);
    EXPECT_TRUE(device.faults(Kind::Deadlock, "SyncAll of vector0", [] { SyncAll<false>(); }));
    EXPECT_TRUE(device.faults(Kind::Deadlock, "SyncAll of vector0", [] {
        if (self() != 4) SyncAll();
    }));
    const auto dirty = device.upload(Ints{0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0});
    device.blocks = 2;
    EXPECT_TRUE(device.faults(Kind::Deadlock, "started as zeros", [&] { SyncAll(dirty, scratch()); }));
}

TEST(CrossCoreFlags, PaceACubeAndItsVectorsBeyondTheCounterLimit) {
    Device device(Arch::Dav2201, KernelType::Mixed1To2, 30);
    const auto made = device.upload(Ints(30 * 40));
    const auto sums = device.upload(Ints(60));
    ASSERT_TRUE(device.runs([&] {
        for (int32_t step = 0; step < 40; ++step) {
            if (onCube()) {
                made.SetValue(self() * 40 + step, self() + step);
                CrossCoreSetFlag<2, PIPE_FIX>(3);
            } else {
                CrossCoreWaitFlag(3);
                sums(self()) += made.GetValue(self() / 2 * 40 + step);
            }
            PipeBarrier<PIPE_ALL>();
        }
    }));
    Ints expected(60);
    for (int32_t i = 0; i < 60; ++i) expected[i] = i / 2 * 40 + 39 * 40 / 2;
    EXPECT_EQ(Device::download(sums), expected);
}

TEST(CrossCoreFlags, NeedBothVectorCoresInMode2AndOneInMode4) {
    Device device(Arch::Dav3510, KernelType::Mixed1To2);
    EXPECT_TRUE(device.faults(Kind::Deadlock, "cube0 waits for every core of its group", [] {
        if (onCube()) CrossCoreWaitFlag<2>(1);
        if (!onCube() && GetSubBlockIdx() == 1) CrossCoreSetFlag<2, PIPE_MTE3>(1);
    }));
    const auto secondOnly = [] {
        if (onCube()) CrossCoreWaitFlag<4, PIPE_MTE2>(17);
        if (!onCube() && GetSubBlockIdx() == 1) CrossCoreSetFlag<4, PIPE_MTE3>(1);
    };
    EXPECT_TRUE(device.runs(secondOnly));
    EXPECT_TRUE(
        Device(Arch::Dav2201, KernelType::Mixed1To2).faults(Kind::Unsupported, "mode 4 on dav-2201", secondOnly));
    EXPECT_TRUE(device.faults(Kind::Deadlock, "set 15 times without a wait", [] {
        for (int i = 0; i < 16 && onCube(); ++i) CrossCoreSetFlag<2, PIPE_FIX>(0);
    }));
}

TEST(WorkspaceSync, PassesATokenBackwardsThroughTheBlocks) {
    Device device(Arch::Dav2201, KernelType::Vector, 6);
    const auto workspace = device.upload(Ints(6 * 8 * 2));
    const auto digits = device.upload(Ints(1));
    ASSERT_TRUE(device.runs([&] {
        if (self() < 5) IBWait(workspace, scratch(), self() + 1, 1);
        digits(0) = digits(0) * 10 + self() + 1;
        if (self() > 0) IBSet(workspace, scratch(), self(), 1);
    }));
    EXPECT_EQ(Device::download(digits), Ints{654321});
    EXPECT_EQ(Device::download(workspace), Ints(6 * 8 * 2));
}

TEST(WorkspaceSync, RunsBlocksInOrderRoundAfterRound) {
    Device device(Arch::Dav2201, KernelType::Vector, 4);
    const auto workspace = device.upload(Ints(4 * 8));
    const auto digits = device.upload(Ints(1));
    ASSERT_TRUE(device.runs([&] {
        InitDetermineComputeWorkspace(workspace, scratch());
        for (int round = 0; round < 2; ++round) {
            WaitPreBlock(workspace, scratch());
            digits(0) = digits(0) * 10 + self() + 1;
            NotifyNextBlock(workspace, scratch());
        }
    }));
    EXPECT_EQ(Device::download(digits), Ints{12341234});
}

TEST(WorkspaceSync, HoldsAGroupUntilAnotherHasArrived) {
    Device device(Arch::Dav2201, KernelType::Vector, 5);
    const auto workspace = device.upload(std::vector<uint8_t>(3 * 512));
    const auto values = device.upload(Ints(5));
    ASSERT_TRUE(device.runs([&] {
        GroupBarrier<PipeMode::MTE3_MODE> barrier(workspace.GetPhyAddr(0), 2, 3);
        if (self() >= 3) {
            values.SetValue(self(), self());
            barrier.Arrive(self() - 3);
        } else {
            barrier.Wait(self());
            values.SetValue(self(), values.GetValue(3) * values.GetValue(4));
        }
    }));
    EXPECT_EQ(Device::download(values), (Ints{12, 12, 12, 3, 4}));
}

}  // namespace
}  // namespace belay::test
