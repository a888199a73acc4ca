// Faulty kernels on several cores, each beside its repaired twin, at several thread counts.
#include <thread>

#include "belay/ascendc/all.h"
#include "checked_device.h"
#include "numeric/thread_pool.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum Severity;

class ManyCores : public testing::TestWithParam<int> {
protected:
    ManyCores() { numeric::setThreadCount(GetParam()); }
    ~ManyCores() override { numeric::setThreadCount(threads_); }

    static uint32_t self() { return static_cast<uint32_t>(GetBlockIdx()); }
    void write(uint32_t offset, uint32_t count, uint16_t rows = 1, uint32_t gap = 0) const {
        Duplicate(tile, static_cast<int32_t>(self()) + 1, 256);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(data[offset], tile, DataCopyExtParams{rows, count * 4, 0, gap * 4, 0});
    }
    void read(uint32_t offset) const { DataCopy(inbox, data[offset], 8); }
    void flush(uint32_t offset, bool wanted) const {
        if (wanted)
            DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(data[offset]);
    }

    CheckedDevice device{Arch::Dav2201, KernelType::Vector, 6};
    const GlobalTensor<int32_t> data = device.upload(std::vector<int32_t>(1 << 16));
    const LocalTensor<int32_t> tile{TPosition::VECCALC, 0, 256};
    const LocalTensor<int32_t> inbox{TPosition::VECCALC, 1024, 256};

private:
    int threads_ = numeric::threadCount();
};

INSTANTIATE_TEST_SUITE_P(Threads, ManyCores, testing::Values(1, 3));

TEST_P(ManyCores, OverlappingTailsRaceEvenInDifferentWaves) {
    device.blocks = 200;
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error,
                                   "vector1 writes 4 bytes of global memory that DataCopyPad on vector0 writes",
                                   [&](bool repaired) { write(self() * 7, repaired ? 7 : 8); }));
}

TEST_P(ManyCores, InterleavedColumnsAreExactToTheElement) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "nothing orders the two cores", [&](bool repaired) {
        const uint32_t width = repaired || self() != 4 ? 3 : 4;
        write(self() * 3, width, 20, 18 - width);
    }));
}

TEST_P(ManyCores, ALongHistoryIsNotForgotten) {
    device.blocks = 2;
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "reads 4 bytes", [&](bool repaired) {
        if (self() == 1) return write(repaired ? 8 : 7, 1);
        for (uint32_t i = 0; i < 6000; ++i) {
            read(i * 10);
            PipeBarrier<PIPE_MTE2>();
        }
    }));
}

TEST_P(ManyCores, EveryKindOfBarrierOrdersAnExchange) {
    const auto workspace = device.upload(std::vector<int32_t>(512));
    const LocalTensor<int32_t> scratch(TPosition::VECCALC, 4096, 256);
    const std::function<void()> barriers[] = {[] { SyncAll(); }, [&] { SyncAll(workspace, scratch); },
                                              [] {
                                                  CrossCoreSetFlag<0, PIPE_MTE3>(1);
                                                  CrossCoreWaitFlag(1);
                                              },
                                              [&] {
                                                  IBSet(workspace[128], scratch, static_cast<int32_t>(self()), 0);
                                                  IBWait(workspace[128], scratch,
                                                         static_cast<int32_t>((self() + 1) % 6), 0);
                                              }};
    for (const std::function<void()>& barrier : barriers) {
        EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "CrossCoreSetFlag on PIPE_MTE3", [&](bool repaired) {
            write(self() * 8, 8);
            if (repaired) barrier();
            read((self() + 1) % 6 * 8);
        }));
    }
}

TEST_P(ManyCores, ALaterOrderedAccessDoesNotHideAnEarlierRace) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "nothing orders", [&](bool repaired) {
        for (int round = 0; round < 3; ++round) {
            if (self() == 5) write(0, 8);
            PipeBarrier<PIPE_ALL>();
            if (repaired || round > 0) SyncAll();
            read(0);
            SyncAll();
        }
    }));
}

TEST_P(ManyCores, ASetPublishesOnlyItsOwnPipe) {
    device.type = KernelType::Mixed1To2;
    for (const Arch arch : kArchs) {
        device.soc = &chip::defaultSoc(arch);
        EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "DataCopy on cube", [&](bool repaired) {
            if (g_coreType == AIV) {
                write(self() * 8, 8);
                return repaired ? CrossCoreSetFlag<2, PIPE_MTE3>(0) : CrossCoreSetFlag<2, PIPE_V>(0);
            }
            CrossCoreWaitFlag<2, PIPE_MTE2>(0);
            DataCopy(LocalTensor<int32_t>(TPosition::A1, 0, 16), data[self() * 16], 16);
        }));
    }
}

TEST_P(ManyCores, AHeldPipeDoesNotSetAFlagAheadOfItsWaits) {
    device.type = KernelType::Mixed1To2;
    EXPECT_TRUE(device.needsRepair(Kind::FlagMisuse, Error, "while it is still set", [&](bool repaired) {
        if (g_coreType == AIV) return CrossCoreSetFlag<2, PIPE_MTE3>(0);
        CrossCoreWaitFlag<2, PIPE_MTE2>(0);
        SetFlag<HardEvent::MTE2_MTE1>(0);
        WaitFlag<HardEvent::MTE2_MTE1>(0);
        SetFlag<HardEvent::MTE1_MTE2>(0);
        if (repaired) WaitFlag<HardEvent::MTE1_MTE2>(0);
        SetFlag<HardEvent::MTE1_MTE2>(0);
        WaitFlag<HardEvent::MTE1_MTE2>(0);
        if (!repaired) WaitFlag<HardEvent::MTE1_MTE2>(0);
    }));
}

TEST_P(ManyCores, AtomicsRaceOnlyWithPlainAccesses) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "atomically updates", [&](bool repaired) {
        if (self() == 0) write(0, 8);
        if (repaired) SyncAll();
        if (self() == 0) return;
        SetAtomicAdd<int32_t>();
        write(0, 4);
        SetAtomicNone();
    }));
}

TEST_P(ManyCores, PollingPastTheCacheIsSynchronisation) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "nothing orders", [&](bool repaired) {
        int32_t* signal = data.GetPhyAddr(repaired ? 1024 : 2048);
        if (self() == 5) {
            write(0, 8);
            if (repaired) PipeBarrier<PIPE_ALL>();
            return WriteGmByPassDCache(signal, 1);
        }
        while (ReadGmByPassDCache(signal) == 0) {
        }
        read(0);
    }));
}

TEST_P(ManyCores, PollingThroughTheCacheNeedsAFlushOnBothSides) {
    EXPECT_TRUE(device.needsRepair(Kind::StaleCache, Error, "wrote only to its data cache", [&](bool repaired) {
        const uint32_t signal = repaired ? 1024 : 2048;
        if (self() == 5) {
            write(0, 8);
            PipeBarrier<PIPE_ALL>();
            data.SetValue(signal, 1);
            return flush(signal, repaired);
        }
        do flush(signal, true);
        while (data.GetValue(signal) == 0);
        if (repaired) read(0);
    }));
}

TEST_P(ManyCores, APollLearnsTheSameHoweverLateTheFlushComes) {
    EXPECT_TRUE(device.isSilent([&] {
        if (self() == 5) {
            write(0, 8);
            PipeBarrier<PIPE_ALL>();
            data.SetValue(1024, 1);
            data.SetValue(2048, 1);
            std::this_thread::sleep_for(std::chrono::milliseconds(300));
            return DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE, DcciDst::CACHELINE_OUT>(data);
        }
        do flush(1024, true);
        while (data.GetValue(1024) == 0);
        read(0);
    }));
}

TEST_P(ManyCores, CoresThatPollEachOthersUnflushedLinesGoOn) {
    const std::vector<Finding> found = device.findings([&] {
        const auto cores = static_cast<uint32_t>(GetBlockNum());
        data.SetValue(self() * 16, 1);
        const uint32_t next = (self() + 1) % cores * 16;
        do flush(next, true);
        while (data.GetValue(next) != 1);
    });
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(std::pair(found[0].kind, found[0].severity), std::pair(Kind::StaleCache, Error));
}

TEST_P(ManyCores, ScalarWritesToOneLineLoseUpdates) {
    EXPECT_TRUE(device.needsRepair(Kind::StaleCache, Error, "give each core whole 64-byte lines", [&](bool repaired) {
        const uint32_t offset = self() * (repaired ? 16 : 8);
        data.SetValue(offset, 1);
        flush(offset, true);
    }));
}

TEST_P(ManyCores, BarriersDoNotFlushTheCache) {
    EXPECT_TRUE(device.needsRepair(Kind::StaleCache, Error, "wrote only to its data cache", [&](bool repaired) {
        if (self() == 3) data.SetValue(1, 1);
        flush(0, repaired);
        SyncAll();
        if (self() != 3) read(0);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::StaleCache, Error, "cache line that it loaded before", [&](bool repaired) {
        if (self() != 3) data.GetValue(12);
        SyncAll();
        if (self() == 3) write(0, 4);
        SyncAll();
        flush(0, repaired);
        data.GetValue(2);
    }));
}

}  // namespace
}  // namespace belay::test
