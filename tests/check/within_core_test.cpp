// Faulty kernels on one core, each beside its repaired twin.
#include "belay/ascendc/all.h"
#include "checked_device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum Severity;

template <HardEvent event>
void order(bool wanted = true) {
    if (!wanted) return;
    SetFlag<event>(EVENT_ID0);
    WaitFlag<event>(EVENT_ID0);
}

class OneCore : public testing::Test {
protected:
    CheckedDevice device;
    const GlobalTensor<float> x = device.upload(std::vector<float>(1024, 1.0F));
    const GlobalTensor<float> y = device.upload(std::vector<float>(1024));
    const LocalTensor<float> a{TPosition::VECCALC, 0, 256};
    const LocalTensor<float> b{TPosition::VECCALC, 1024, 256};
};

TEST_F(OneCore, ComputeNeedsTheCopyToFinish) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error,
                                   "Muls reads 1024 bytes of UB that DataCopy may still be writing; put SetFlag and "
                                   "WaitFlag<HardEvent::MTE2_V> between lines $1 and $0",
                                   [&](bool repaired) {
                                       DataCopy(a, x, 256);
                                       order<HardEvent::MTE2_V>(repaired);
                                       Muls(b, a, 2.0F, 256);
                                   }));
}

TEST_F(OneCore, WorkInPlaceRacesWithAnEarlierReadOfTheSameBytes) {
    device.autoSync = false;
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "Adds writes 1024 bytes of UB that Muls may still be reading",
                                   [&](bool repaired) {
                                       DataCopy(a, x, 256);
                                       order<HardEvent::MTE2_V>();
                                       Muls(b, a, 2.0F, 256);
                                       if (repaired) PipeBarrier<PIPE_V>();
                                       Adds(a, a, 1.0F, 256);
                                   }));
}

TEST_F(OneCore, ALoopNeedsTheFlagBackAndRepeatsAreCounted) {
    const auto kernel = [&](bool repaired) {
        for (int i = 0; i < 4; ++i) {
            DataCopy(a, x[i * 256], 256);
            order<HardEvent::MTE2_V>();
            Muls(b, a, 2.0F, 256);
            order<HardEvent::V_MTE2>(repaired);
            if (!repaired) PipeBarrier<PIPE_MTE2>();
        }
    };
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "V_MTE2", kernel));
    EXPECT_EQ(device.findings([&] { kernel(false); }).at(0).count, 3U);
}

TEST_F(OneCore, TwoCopiesToOnePlaceNeedABarrier) {
    const auto apart = [&](int between) {
        return [&, between](bool repaired) {
            DataCopy(a, x, 64);
            for (int i = 0; i < between; ++i) DataCopy(b[i * 8], x, 8);
            if (repaired) PipeBarrier<PIPE_MTE2>();
            DataCopy(a[56], x, 16);
        };
    };
    EXPECT_TRUE(device.needsRepair(
        Kind::Race, Error, "32 bytes of UB that DataCopy may still be writing; put PipeBarrier<PIPE_MTE2>", apart(15)));
    EXPECT_TRUE(device.needsRepair(Kind::Race, Warning, "PIPE_MTE2", apart(16)));
}

TEST_F(OneCore, GlobalMemoryRacesWithinACore) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "MTE3_MTE2", [&](bool repaired) {
        Duplicate(a, 1.0F, 64);
        order<HardEvent::V_MTE3>();
        DataCopy(y, a, 64);
        order<HardEvent::MTE3_MTE2>(repaired);
        DataCopy(b, y[63], 8);
    }));
}

TEST_F(OneCore, InterleavedLanesAndBlocksAreNoRace) {
    device.autoSync = false;
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "8 bytes of UB", [&](bool repaired) {
        uint64_t even[] = {0x5555555555555555, 0};
        uint64_t odd[] = {repaired ? 0xAAAAAAAAAAAAAAAA : 0xAAAAAAAAAAAAAABA, 0};
        Duplicate(a, 1.0F, even, 2, 1, 8);
        Duplicate(a, 2.0F, odd, 2, 1, 8);
        DataCopy(b, x, DataCopyParams{8, 1, 0, 1});
        Duplicate(b[8], 3.0F, 64, 1, 2, 8);
    }));
}

TEST_F(OneCore, AutoSyncOrdersVectorAndScalarWork) {
    const auto chain = [&](bool byHand) {
        Duplicate(a, 1.0F, 64);
        if (byHand) PipeBarrier<PIPE_V>();
        Muls(b, a, 2.0F, 64);
    };
    const auto readBack = [&](bool byHand) {
        Duplicate(a, 1.0F, 64);
        order<HardEvent::V_S>(byHand);
        a.GetValue(3);
    };
    const auto handOver = [&](bool byHand) {
        for (int i = 0; i < 8; ++i) a(i) = static_cast<float>(i);
        order<HardEvent::S_MTE3>(byHand);
        DataCopy(y, a, 8);
    };
    for (const auto& kernel : std::vector<std::function<void(bool)>>{chain, readBack, handOver}) {
        EXPECT_TRUE(device.isSilent([&] { kernel(false); }));
    }
    device.autoSync = false;
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "PipeBarrier<PIPE_V>", chain));
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "V_S", readBack));
    EXPECT_TRUE(device.needsRepair(Kind::Race, Warning, "S_MTE3", handOver));
    device.soc = &chip::defaultSoc(Arch::Dav3510);
    EXPECT_TRUE(device.isSilent([&] { chain(false); }));
}

TEST_F(OneCore, LaterWorkInheritsWhatAutoSyncAdded) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "MTE2_V", [&](bool repaired) {
        DataCopy(a, x, 64);
        if (repaired) a.GetValue(0);
        Muls(b, a, 2.0F, 64);
    }));
}

TEST_F(OneCore, ARepeatMustNotReadWhatAnEarlierOneWrites) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "partly overlaps", [&](bool repaired) {
        Duplicate(a, 1.0F, 256);
        Muls(a[repaired ? 0 : 8], a, 2.0F, 128);
    }));
}

TEST_F(OneCore, ATensorStaysInItsOwnBuffer) {
    EXPECT_TRUE(device.needsRepair(Kind::OutOfBounds, Error,
                                   "dst writes bytes 0 to 259 of a tensor that was given 256 bytes", [](bool repaired) {
                                       TPipe pipe;
                                       TBuf<> buffer;
                                       pipe.InitBuffer(buffer, repaired ? 260 : 256);
                                       Duplicate(buffer.Get<float>(), 0.0F, 65);
                                   }));
}

TEST_F(OneCore, FlagsAreSetOnceAndWaitedFor) {
    EXPECT_TRUE(device.needsRepair(Kind::FlagMisuse, Error, "V_MTE2 flag 0 while it is still set", [](bool repaired) {
        SetFlag<HardEvent::V_MTE2>(0);
        SetFlag<HardEvent::V_MTE2>(repaired ? 1 : 0);
        WaitFlag<HardEvent::V_MTE2>(0);
        WaitFlag<HardEvent::V_MTE2>(repaired ? 1 : 0);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::FlagMisuse, Warning, "leaves MTE3_V flag 2 set", [](bool repaired) {
        SetFlag<HardEvent::MTE3_V>(2);
        if (repaired) WaitFlag<HardEvent::MTE3_V>(2);
    }));
}

TEST_F(OneCore, QueuesAreUsedInOrder) {
    using Queue = TQue<TPosition::VECOUT, 1>;
    const auto misuse = [&](const char* text, void (*kernel)(Queue&, Queue&, LocalTensor<float>, bool)) {
        return device.needsRepair(Kind::QueueMisuse, Error, text, [&](bool repaired) {
            TPipe pipe;
            Queue queue, other;
            pipe.InitBuffer(queue, 2, 256);
            pipe.InitBuffer(other, 1, 256);
            kernel(queue, other, queue.AllocTensor<float>(), repaired);
        });
    };
    EXPECT_TRUE(misuse("already freed", [](Queue& queue, Queue&, LocalTensor<float> tile, bool repaired) {
        queue.FreeTensor(tile);
        if (!repaired) queue.FreeTensor(tile);
    }));
    EXPECT_TRUE(misuse("another queue", [](Queue& queue, Queue& other, LocalTensor<float> tile, bool repaired) {
        (repaired ? queue : other).FreeTensor(tile);
    }));
    EXPECT_TRUE(misuse("empty queue", [](Queue& queue, Queue&, LocalTensor<float> tile, bool repaired) {
        if (repaired) queue.EnQue(tile);
        queue.DeQue<float>();
    }));
    EXPECT_TRUE(misuse("still in the queue", [](Queue& queue, Queue&, LocalTensor<float> tile, bool repaired) {
        queue.EnQue(tile);
        queue.FreeTensor(repaired ? queue.DeQue<float>() : tile);
    }));
    EXPECT_TRUE(misuse("full queue", [](Queue& queue, Queue&, LocalTensor<float> tile, bool repaired) {
        queue.EnQue(tile);
        if (repaired) queue.DeQue<float>();
        queue.EnQue(queue.AllocTensor<float>());
        while (queue.HasTensorInQue()) queue.DeQue<float>();
    }));
}

TEST_F(OneCore, TheScalarCacheHidesWritesBothWays) {
    const auto flush = [&](bool wanted) {
        if (wanted) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(y);
    };
    const auto copyOut = [&](uint32_t offset) {
        Duplicate(a, 5.0F, 8);
        PipeBarrier<PIPE_ALL>();
        DataCopy(y[offset], a, 8);
    };
    EXPECT_TRUE(device.needsRepair(Kind::StaleCache, Error, "wrote only to its data cache", [&](bool repaired) {
        y.SetValue(2, 1.0F);
        flush(repaired);
        order<HardEvent::S_MTE2>();
        DataCopy(a, y, 8);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::StaleCache, Error, "can be lost", [&](bool repaired) {
        y.SetValue(2, 1.0F);
        flush(repaired);
        copyOut(8);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::StaleCache, Error, "loaded before DataCopy", [&](bool repaired) {
        y.GetValue(15);
        copyOut(0);
        flush(repaired);
        y.GetValue(1);
    }));
}

TEST_F(OneCore, UndefinedBytesCountOnlyWhereTheyLeave) {
    const auto copyOut = [&](const LocalTensor<float>& tile, uint32_t count) {
        order<HardEvent::V_MTE3>();
        DataCopyPad(y, tile, DataCopyExtParams{1, count * 4, 0, 0, 0});
    };
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Warning, "4 bytes of UB", [&](bool repaired) {
        const LocalTensor<half> narrow(TPosition::VECCALC, 4096, 64);
        Duplicate(a, 1.0F, 37);
        Adds(b, a, 1.0F, 64);
        Cast(narrow, b, RoundMode::CAST_NONE, 64);
        Cast(a, narrow, RoundMode::CAST_NONE, 64);
        copyOut(a, repaired ? 37 : 38);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Warning, "32 bytes of UB", [&](bool repaired) {
        Duplicate(a, 1.0F, 3);
        Brcb(b, a, 1, {1, 8});
        copyOut(b, repaired ? 24 : 32);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Error, "GetValue reads", [&](bool repaired) {
        Duplicate(a, 1.0F, 100);
        ReduceSum(b, a, b[64], repaired ? 100 : 101);
        b.GetValue(0);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Error, "GetValue reads", [&](bool repaired) {
        a.GetPhyAddr();
        if (repaired) a.SetValue(0, 1.0F);

        a.GetValue(0);
    }));
}

TEST_F(OneCore, FillingGlobalMemoryFromACubeKernelDoesNothing) {
    CheckedDevice cube(Arch::Dav2201, KernelType::Cube);
    const std::vector<float> before = {3, 5, 7};
    GlobalTensor<float> memory = cube.upload(before);
    EXPECT_TRUE(cube.needsRepair(Kind::BadParameter, Warning, "Fill has no effect", [&](bool repaired) {
        if (!repaired) Fill(memory, 3, 0.0F);
    }));
    EXPECT_EQ(Device::download(memory), before);
}

TEST_F(OneCore, NeverWrittenDeviceMemoryIsUndefinedToo) {
    // An earlier launch clears all of one and all but a block of the other.
    const GlobalTensor<float> memory[] = {device.allocate(128), device.allocate(128)};
    EXPECT_TRUE(device.isSilent([&] {
        Duplicate(a, 0.0F, 128);
        order<HardEvent::V_MTE3>();
        DataCopy(memory[0], a, 72);
        DataCopy(memory[0][80], a, 48);
        DataCopy(memory[1], a, 128);
    }));
    EXPECT_TRUE(
        device.needsRepair(Kind::Uninitialized, Warning, "copies to global memory 32 bytes", [&](bool repaired) {
            DataCopy(a, memory[repaired], 128);
            order<HardEvent::MTE2_V>();
            Adds(b, a, 1.0F, 128);
            order<HardEvent::V_MTE3>();
            DataCopy(y, b, 128);
        }));
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Error, "4 bytes of global memory",
                                   [&](bool repaired) { memory[repaired].GetValue(75); }));
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Error, "accumulates onto 32 bytes", [&](bool repaired) {
        Duplicate(a, 1.0F, 128);
        order<HardEvent::V_MTE3>();
        SetAtomicAdd<float>();
        DataCopy(memory[repaired], a, 128);
        SetAtomicNone();
    }));
}

class CubeCore : public OneCore {
protected:
    CubeCore() { device.type = KernelType::Cube; }

    void load() const {
        Fill(left, {1, 16, 0, half(1)});
        Fill(right, {1, 16, 0, half(2)});
        order<HardEvent::MTE1_M>();
    }
    void multiply(uint16_t side, bool first, uint8_t unitFlag = 0) const {
        MmadParams params;
        params.m = params.n = params.k = side;
        params.cmatrixInitVal = first;
        params.unitFlag = unitFlag;
        Mmad(sum, left, right, params);
    }

    const LocalTensor<half> left{TPosition::A2, 0, 4096};
    const LocalTensor<half> right{TPosition::B2, 0, 4096};
    const LocalTensor<float> sum{TPosition::CO1, 0, 4096};
};

TEST_F(CubeCore, OnlySmallMmadsNeedABarrier) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Warning, "PipeBarrier<PIPE_M>", [&](bool large) {
        load();
        multiply(large ? 64 : 48, true);
        multiply(large ? 64 : 48, false);
    }));
}

TEST_F(CubeCore, UnitFlagsOrderMmadAndFixpipe) {
    const auto kernel = [&](bool repaired) {
        const uint8_t unitFlag = repaired ? 3 : 0;
        load();
        for (uint32_t tile = 0; tile < 2; ++tile) {
            multiply(16, true, unitFlag);
            FixpipeParamsV220 params{16, 16, 16, 16, false};
            params.unitFlag = unitFlag;
            Fixpipe(y[tile * 256], sum, params);
            PipeBarrier<PIPE_M>();
        }
    };
    std::string fixes;
    for (const Finding& finding : device.findings([&] { kernel(false); })) {
        EXPECT_EQ(finding.severity, Error);
        fixes += finding.fix.substr(0, finding.fix.find(" between")) + ";";
    }
    const std::string read = "put SetFlag and WaitFlag<HardEvent::M_FIX>;";
    const std::string reuse = "put SetFlag and WaitFlag<HardEvent::FIX_M>;";
    EXPECT_TRUE(fixes == read + reuse || fixes == reuse + read) << fixes;
    EXPECT_TRUE(device.isSilent([&] { kernel(true); }));
}

}  // namespace
}  // namespace belay::test
