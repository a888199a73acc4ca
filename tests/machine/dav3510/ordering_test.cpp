// dav-3510's rules of ordering: faulty kernels, each beside its repaired twin.
#include "belay/ascendc/builtin.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/in_block.h"
#include "belay/ascendc/pipe.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_math.h"
#include "check/checked_device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum Severity;

template <pipe_t pipe, typename Work>
void locked(MutexID id, const Work& work, bool wanted = true) {
    if (wanted) Mutex::Lock<pipe>(id);
    work();
    if (wanted) Mutex::Unlock<pipe>(id);
}

bool onCube() { return device::coreKind() == device::CoreKind::Cube; }

class Dav3510 : public testing::Test {
protected:
    Dav3510() { device.autoSync = false; }

    static std::vector<float> ramp(float step) {
        std::vector<float> values(1024);
        for (size_t i = 0; i < values.size(); ++i) values[i] = step * static_cast<float>(i + 1);
        return values;
    }

    CheckedDevice device{Arch::Dav3510};
    const GlobalTensor<float> x = device.upload(ramp(1));
    const GlobalTensor<float> y = device.upload(ramp(0));
    const LocalTensor<float> a{TPosition::VECCALC, 0, 256};
    const LocalTensor<float> b{TPosition::VECCALC, 1024, 256};
};

TEST_F(Dav3510, EveryLockOfADoubleBufferIsNeeded) {
    const auto kernel = [&](pipe_t without) {
        for (uint32_t i = 0; i < 8; ++i) {
            const auto id = static_cast<MutexID>(i % 2);
            locked<PIPE_MTE2>(
                id, [&] { DataCopy(a[id * 128], x[i * 128], 128); }, without != PIPE_MTE2);
            locked<PIPE_V>(
                id, [&] { Muls(b[id * 128], a[id * 128], 2.0F, 128); }, without != PIPE_V);
            locked<PIPE_MTE3>(
                id, [&] { DataCopy(y[i * 128], b[id * 128], 128); }, without != PIPE_MTE3);
        }
    };
    EXPECT_TRUE(device.isSilent([&] { kernel(PIPE_S); }));
    EXPECT_EQ(Device::download(y), ramp(2));
    for (const pipe_t without : {PIPE_MTE2, PIPE_V, PIPE_MTE3}) {
        const std::vector<Finding> found = device.findings([&] { kernel(without); });
        ASSERT_FALSE(found.empty());
        for (const Finding& finding : found) EXPECT_EQ(finding.kind, Kind::Race);
    }
}

TEST_F(Dav3510, AMissingLockIsReportedWithItsFix) {
    const char* report =
        "Muls reads 1024 bytes of UB that DataCopy may still be writing; put line $1 between Mutex::Lock and "
        "Unlock<PIPE_MTE2>, and line $0 between Mutex::Lock and Unlock<PIPE_V> with the same ID";
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, report, [&](bool repaired) {
        locked<PIPE_MTE2>(3, [&] { DataCopy(a, x, 256); });
        locked<PIPE_V>(repaired ? 3 : 4, [&] { Muls(b, a, 2.0F, 256); });
    }));
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "Unlock<PIPE_S>", [&](bool repaired) {
        locked<PIPE_MTE2>(27, [&] { DataCopy(a, x, 256); });
        locked<PIPE_S>(
            27, [&] { EXPECT_EQ(a.GetValue(4), 5); }, repaired);
    }));
}

TEST_F(Dav3510, LockingAgainOnOnePipeIsNoBarrier) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "PipeBarrier<PIPE_MTE2>", [&](bool repaired) {
        locked<PIPE_MTE2>(0, [&] { DataCopy(a, x, 256); });
        locked<PIPE_V>(
            0, [] {}, repaired);
        locked<PIPE_MTE2>(0, [&] { DataCopy(a, x[256], 256); });
    }));
}

TEST_F(Dav3510, ALockThatDoesNotBlockPassesTheWaitOn) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "DataCopy reads", [&](bool repaired) {
        locked<PIPE_MTE2>(31, [&] { DataCopy(a, x, 128); });
        get_buf(PIPE_V, 31, true);
        if (repaired) Duplicate(a[128], 1.0F, 128);
        rls_buf(PIPE_V, 31, true);
        if (!repaired) Duplicate(a[128], 1.0F, 128);
        locked<PIPE_MTE3>(31, [&] { DataCopy(y, a, 256); });
    }));
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "Muls reads", [&](bool repaired) {
        locked<PIPE_MTE2>(1, [&] { DataCopy(a, x, 256); });
        get_buf(PIPE_V, 1, !repaired);
        Muls(b, a, 2.0F, 256);
        rls_buf(PIPE_V, 1, !repaired);
    }));
}

TEST_F(Dav3510, ALockWaitsForAnUnlockThatIsHeldUp) {
    const auto kernel = [&](bool setsFlag) {
        WaitFlag<HardEvent::S_MTE2>(0);
        locked<PIPE_MTE2>(0, [&] { DataCopy(a, x, 256); });
        locked<PIPE_V>(0, [&] { Muls(b, a, 3.0F, 256); });
        locked<PIPE_MTE3>(0, [&] { DataCopy(y, b, 256); });
        if (setsFlag) SetFlag<HardEvent::S_MTE2>(0);
    };
    EXPECT_TRUE(device.runs([&] { kernel(true); }));
    EXPECT_EQ(Device::download(y)[255], 768);
    EXPECT_TRUE(device.isSilent([&] { kernel(true); }));
    const Finding deadlock = device.launch([&] { kernel(false); }).fault.value();
    EXPECT_EQ(deadlock.kind, Kind::Deadlock);
    EXPECT_EQ(std::ranges::count(deadlock.sites, "waits for PIPE_MTE2 to unlock mutex 0", &machine::Site::note), 1);
}

TEST_F(Dav3510, LocksComeInPairs) {
    EXPECT_TRUE(
        device.needsRepair(Kind::FlagMisuse, Error, "mutex 2, which PIPE_MTE2 has not unlocked", [&](bool repaired) {
            Mutex::Lock<PIPE_MTE2>(2);
            DataCopy(a, x, 256);
            if (repaired) Mutex::Unlock<PIPE_MTE2>(2);
            locked<PIPE_V>(2, [&] { Muls(b, a, 2.0F, 256); });
        }));
    EXPECT_TRUE(device.needsRepair(Kind::FlagMisuse, Error, "which is not locked", [](bool repaired) {
        if (repaired) Mutex::Lock<PIPE_V>(0);
        Mutex::Unlock<PIPE_V>(0);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::FlagMisuse, Error, "another pipe or mode", [](bool repaired) {
        Mutex::Lock<PIPE_V>(0);
        rls_buf(repaired ? PIPE_V : PIPE_MTE3, 0, false);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::FlagMisuse, Warning, "leaves mutex 5 locked", [](bool repaired) {
        Mutex::Lock<PIPE_V>(5);
        if (repaired) Mutex::Unlock<PIPE_V>(5);
    }));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "id is 32", [] { Mutex::Lock<PIPE_V>(32); }));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "PIPE_ALL", [] { Mutex::Lock<PIPE_ALL>(0); }));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "mutexes on dav-2201", [] { Mutex::Lock<PIPE_V>(0); }));
}

TEST_F(Dav3510, QueuesTakeMutexIdsAndNoFlags) {
    EXPECT_TRUE(device.isSilent([&] {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, 12, 1024);
        for (int i = 0; i < 30; ++i) {
            const auto tile = queue.AllocTensor<float>();
            DataCopy(tile, x, 256);
            queue.EnQue(tile);
            queue.DeQue<float>();
            Muls(tile, tile, 2.0F, 256);
            queue.FreeTensor(tile);
            SetFlag<HardEvent::V_MTE2>(EVENT_ID0);
            WaitFlag<HardEvent::V_MTE2>(EVENT_ID0);
        }
        EXPECT_EQ(pipe.AllocMutexID(), 12);
        EXPECT_EQ(AllocMutexID(), 13);
        ReleaseMutexID(12);
        EXPECT_EQ(AllocMutexID(), 12);
        pipe.Reset();
        EXPECT_EQ(AllocMutexID(), 0);
    }));
    EXPECT_TRUE(device.faults(Kind::Capacity, "all 28 IDs", [] {
        for (int i = 0; i < 29; ++i) AllocMutexID();
    }));
}

TEST_F(Dav3510, AQueueOrdersItsBufferBothWays) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "call EnQue", [&](bool repaired) {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, 1, 1024);
        for (int i = 0; i < 3; ++i) {
            const auto tile = queue.AllocTensor<float>();
            DataCopy(tile, x, 256);
            if (repaired || i < 2) {
                queue.EnQue(tile);
                queue.DeQue<float>();
            }
            Muls(b, tile, 2.0F, 256);
            queue.FreeTensor(tile);
        }
    }));
}

TEST_F(Dav3510, ACrossCoreWaitStopsOnlyItsPipe) {
    device.blocks = 2;
    const auto exchange = [&](const auto& meet) {
        if (GetBlockIdx() == 0) {
            locked<PIPE_V>(0, [&] { Duplicate(a, 1.0F, 256); });
            locked<PIPE_MTE3>(0, [&] { DataCopy(y, a, 256); });
        }
        meet();
        if (GetBlockIdx() == 1) DataCopy(a, y, 256);
    };
    const auto byFlag = [&](bool repaired) {
        exchange([&] {
            CrossCoreSetFlag<0, PIPE_MTE3>(0);
            repaired ? CrossCoreWaitFlag<0, PIPE_MTE2>(0) : wait_flag_dev(PIPE_V, 0);
        });
    };
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "nothing orders the two cores", byFlag));
    static constexpr SyncAllConfig kStoresBeforeLoads = {PIPE_MTE3, PIPE_MTE2};
    static constexpr SyncAllConfig kStoresBeforeVectors = {PIPE_MTE3, PIPE_V};
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "nothing orders the two cores", [&](bool repaired) {
        exchange([&] { repaired ? SyncAll<true, kStoresBeforeLoads>() : SyncAll<true, kStoresBeforeVectors>(); });
    }));
}

TEST_F(Dav3510, Mode4OrdersTheCubeWithOneVectorCore) {
    device.type = KernelType::Mixed1To2;
    const LocalTensor<float> l1{TPosition::A1, 0, 256};
    EXPECT_TRUE(
        device.needsRepair(Kind::Race, Error, "bytes of UB that DataCopyL1ToUB on cube0 writes", [&](bool repaired) {
            if (!onCube()) {
                // The first vector core's flag says nothing to the second.
                if (repaired == (GetSubBlockIdx() == 1)) wait_intra_block(PIPE_V, 3);
                if (GetSubBlockIdx() == 1) Muls(b, a, 2.0F, 256);
                return;
            }
            locked<PIPE_MTE2>(0, [&] { DataCopy(l1, x, 256); });
            locked<PIPE_MTE1>(0, [&] { DataCopyL1ToUB<float, 1>(a, l1, 256); });
            set_intra_block(PIPE_MTE1, repaired ? 19 : 3);
        }));
}

TEST_F(Dav3510, OnlyTheCopyToNzWaitsForVectorWorkByItself) {
    device.type = KernelType::Mixed1To1;
    const LocalTensor<float> l1{TPosition::A1, 0, 256};
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "V_MTE3", [&](bool repaired) {
        Duplicate(a, 1.0F, 256);
        repaired ? DataCopy(l1, a, Nd2NzParams{1, 16, 16, 0, 16, 16, 1, 0}) : DataCopy(l1, a, 256);
    }));
}

}  // namespace
}  // namespace belay::test
