// The vendor's documented rules, each broken beside a twin that keeps it.
#include "belay/ascendc/all.h"
#include "checked_device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum Severity;

class Rules : public testing::Test {
protected:
    // The kernel finds a and b written.
    testing::AssertionResult breaks(Kind kind, Severity severity, const std::string& text,
                                    const std::function<void(bool repaired)>& kernel) {
        return device.needsRepair(kind, severity, text, [&](bool repaired) {
            countAsWritten(Space::UB, {0, 4096});
            kernel(repaired);
        });
    }

    CheckedDevice device;
    const GlobalTensor<float> x = device.upload(std::vector<float>(1024, 1.0F));
    const LocalTensor<float> a{TPosition::VECCALC, 0, 512};
    const LocalTensor<float> b{TPosition::VECCALC, 2048, 512};
};

TEST_F(Rules, OperandsOverlapWhollyOrNotAtAll) {
    EXPECT_TRUE(breaks(Kind::Race, Warning, "partly overlaps",
                       [&](bool repaired) { Muls(a, a[repaired ? 0 : 8], 2.0F, 128); }));
    EXPECT_TRUE(breaks(Kind::Race, Error, "a repeat reads what an earlier one writes", [&](bool repaired) {
        Cast(a, (repaired ? b : a).ReinterpretCast<half>(), RoundMode::CAST_NONE, 256);
    }));
}

TEST_F(Rules, OnlyTheSecondSourceAccumulates) {
    EXPECT_TRUE(breaks(Kind::Race, Warning, "pass the tensor that accumulates as src1", [&](bool repaired) {
        if (repaired) return Add(a, b, a, 64, 4, {1, 1, 1, 0, 8, 0});
        Add(a, a, b, 64, 4, {1, 1, 1, 0, 0, 8});
    }));
}

TEST_F(Rules, AMaskFitsOneRepeat) {
    EXPECT_TRUE(breaks(Kind::BadParameter, Warning, "mask is 100, but a repeat has only 64", [&](bool repaired) {
        Adds(b, a, 1.0F, repaired ? 64 : 100, 1, {1, 1, 8, 8});
    }));
}

TEST_F(Rules, ModesAreOffAtTheEnd) {
    EXPECT_TRUE(breaks(Kind::StateLeftOn, Warning, "call SetAtomicNone", [&](bool repaired) {
        SetAtomicAdd<float>();
        DataCopy(x, a, 64);
        if (repaired) SetAtomicNone();
    }));
    EXPECT_TRUE(breaks(Kind::StateLeftOn, Warning, "call SetMaskNorm", [&](bool repaired) {
        SetMaskCount();
        if (repaired) SetMaskNorm();
    }));
}

TEST_F(Rules, EventIdsEndAtSeven) {
    EXPECT_TRUE(breaks(Kind::FlagMisuse, Warning, "the event ID is 9", [&](bool repaired) {
        SetFlag<HardEvent::V_MTE2>(repaired ? 1 : 9);
        WaitFlag<HardEvent::V_MTE2>(1);
    }));
}

TEST_F(Rules, OnePipeLivesAtATime) {
    EXPECT_TRUE(breaks(Kind::BadParameter, Warning, "a second TPipe", [&](bool repaired) {
        TPipe first;
        if (repaired) first.Destroy();
        const TPipe second;
    }));
}

TEST_F(Rules, BlockLenHoldsWholeElements) {
    EXPECT_TRUE(breaks(Kind::BadParameter, Warning, "blockLen is 13 bytes", [&](bool repaired) {
        DataCopyPad(a, x, DataCopyExtParams{1, repaired ? 52U : 13U, 0, 0, 0}, DataCopyPadExtParams<float>{});
    }));
}

TEST_F(Rules, AFixSpeaksOfQueues) {
    EXPECT_TRUE(device.needsRepair(Kind::Race, Error, "VECOUT", [&](bool repaired) {
        const auto produce = [&](auto& queue) {
            TPipe pipe;
            pipe.InitBuffer(queue, 1, 256);
            const auto result = queue.template AllocTensor<float>();
            Duplicate(result, 2.0F, 64);
            queue.EnQue(result);
            auto ready = queue.template DeQue<float>();
            DataCopy(x, ready, 64);
            queue.FreeTensor(ready);
        };
        TQue<TPosition::VECIN, 1> in;
        TQue<TPosition::VECOUT, 1> out;
        repaired ? produce(out) : produce(in);
    }));
}

TEST_F(Rules, OneMissingFlagIsOneFinding) {
    EXPECT_TRUE(breaks(Kind::Race, Error, "Muls reads", [&](bool repaired) {
        DataCopy(a, x, 256);
        if (repaired) PipeBarrier<PIPE_ALL>();
        Muls(b, a, 2.0F, 128);
        Adds(b[128], a[128], 2.0F, 128);
    }));
}

TEST_F(Rules, UndefinedDataNamesItsFirstReader) {
    const std::vector<Finding> found = device.findings([&] {
        Duplicate(a, 1.0F, 32);
        Exp(b, a, 64);
        Sqrt(b[64], b, 64);
        PipeBarrier<PIPE_ALL>();
        DataCopy(x, b[64], 64);
    });
    ASSERT_EQ(found.size(), 1U);
    const auto first = std::ranges::find(found[0].sites, "Exp", &machine::Site::api);
    ASSERT_NE(first, found[0].sites.end());
    EXPECT_EQ(first->note, "is the first to read them, in bytes 128 to 255 of UB");
}

TEST_F(Rules, ACapacityFindingListsTheBuffers) {
    const machine::LaunchResult result = device.launch([&] {
        TPipe pipe;
        TBuf<> buffers[3];
        pipe.InitBuffer(buffers[0], 90 * 1024);
        pipe.InitBuffer(buffers[1], 70 * 1024);
        pipe.InitBuffer(buffers[2], 50 * 1024);
        Duplicate(buffers[2].Get<float>(), 1.0F, 50 * 256);
    });
    std::string notes;
    for (const machine::Site& site : result.fault.value_or(Finding()).sites) notes += site.note + "\n";
    EXPECT_NE(notes.find("92160"), std::string::npos) << notes;
    EXPECT_NE(notes.find("71680"), std::string::npos) << notes;
}

}  // namespace
}  // namespace belay::test
