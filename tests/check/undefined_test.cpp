// Undefined bytes on their way through comparisons, choices, rearranging copies and atomics.
#include "belay/ascendc/all.h"
#include "checked_device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum Severity;

constexpr uint32_t kLanes = 128;
// Not a whole byte of a mask, nor a whole block.
constexpr uint32_t kValid = 77;
constexpr CMPMODE kModes[] = {CMPMODE::LT, CMPMODE::GT, CMPMODE::EQ, CMPMODE::LE, CMPMODE::GE, CMPMODE::NE};

void settle() { PipeBarrier<PIPE_ALL>(); }

class Undefined : public testing::TestWithParam<Arch> {
protected:
    // The body starts with `count` valid floats in x, and leaves as many results in y.
    testing::AssertionResult spoilsOnlyItsLane(uint32_t count, const std::function<void()>& body) {
        return device.needsRepair(Kind::Uninitialized, Warning, "copies to global memory", [&](bool repaired) {
            Duplicate(x, 3.0F, count);
            Duplicate(ones, 1.0F, kLanes);
            Duplicate(twos, 2.0F, kLanes);
            body();
            copyOut(y, repaired ? count : count + 1);
        });
    }

    void copyOut(const LocalTensor<float>& tile, uint32_t count) const {
        settle();
        DataCopyPad(out, tile, DataCopyExtParams{1, count * 4, 0, 0, 0});
    }

    // New memory of which only the first floats are written.
    GlobalTensor<float> partlyWritten(size_t count, uint32_t written) {
        const GlobalTensor<float> memory = device.allocate(count);
        EXPECT_TRUE(device.isSilent([&] {
            Duplicate(x, 2.0F, written);
            settle();
            DataCopyPad(memory, x, DataCopyExtParams{1, written * 4, 0, 0, 0});
        }));
        return memory;
    }

    CheckedDevice device{GetParam()};
    const GlobalTensor<float> out = device.upload(std::vector<float>(1024));
    const LocalTensor<float> x{TPosition::VECCALC, 0, 512};
    const LocalTensor<float> y{TPosition::VECCALC, 2048, 512};
    const LocalTensor<float> ones{TPosition::VECCALC, 4096, kLanes};
    const LocalTensor<float> twos{TPosition::VECCALC, 5120, kLanes};
    const LocalTensor<uint8_t> bits{TPosition::VECCALC, 6144, 64};
    const LocalTensor<uint8_t> otherBits{TPosition::VECCALC, 6400, 64};
};
INSTANTIATE_TEST_SUITE_P(, Undefined, testing::ValuesIn(kArchs));

TEST_P(Undefined, EveryComparisonKeepsItsLanes) {
    for (const CMPMODE mode : kModes) {
        SCOPED_TRACE(static_cast<int>(mode));
        EXPECT_TRUE(spoilsOnlyItsLane(kValid, [&] {
            Compares(bits, x, 41.5F, mode, kLanes);
            Select(y, bits, ones, twos, SELMODE::VSEL_TENSOR_TENSOR_MODE, kLanes);
        }));
        EXPECT_TRUE(spoilsOnlyItsLane(kValid, [&] {
            Compare(bits, twos, x, mode, kLanes);
            Select(y, bits, x, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, kLanes);
        }));
    }
}

TEST_P(Undefined, TheCompareRegisterCarriesThem) {
    const BinaryRepeatParams dense(1, 1, 1, 8, 8, 8);
    EXPECT_TRUE(spoilsOnlyItsLane(43, [&] {
        Compares(bits, x, 7.0F, CMPMODE::EQ, 64);
        Select(y, bits, ones, twos, SELMODE::VSEL_CMPMASK_SPR, 64);
    }));
    EXPECT_TRUE(spoilsOnlyItsLane(43, [&] {
        Compare(x, twos, CMPMODE::GT, uint64_t{64}, dense);
        GetCmpMask(bits);
        Select(y, bits, ones, 5.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
    }));
}

TEST_P(Undefined, LogicOnMasksGoesBitByBit) {
    const LocalTensor<uint16_t> words = bits.ReinterpretCast<uint16_t>();
    EXPECT_TRUE(spoilsOnlyItsLane(kValid, [&] {
        Compares(bits, x, 0.0F, CMPMODE::GT, kLanes);
        Compares(otherBits, x, 9.0F, CMPMODE::NE, kLanes);
        And(words, words, otherBits.ReinterpretCast<uint16_t>(), kLanes / 16);
        Select(y, bits, ones, twos, SELMODE::VSEL_TENSOR_TENSOR_MODE, kLanes);
    }));
}

TEST_P(Undefined, ASelectDiscardsThem) {
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Warning, "4 bytes of UB", [&](bool repaired) {
        Duplicate(x, 3.0F, kValid);
        CreateVecIndex(ones, 0.0F, kLanes);
        Compares(bits, ones, static_cast<float>(repaired ? kValid : kValid + 1), CMPMODE::LT, kLanes);
        Select(y, bits, x, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, kLanes);
        copyOut(y, kLanes);
    }));
}

TEST_P(Undefined, APatternWithThemDecidesWhatIsKept) {
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Warning, "GatherMask chooses", [&](bool repaired) {
        Duplicate(x, 3.0F, kValid);
        Compares(bits, x, 1.0F, CMPMODE::GT, kLanes);
        uint64_t kept = 0;
        GatherMask(y, x, bits.ReinterpretCast<uint32_t>(), true, repaired ? kValid : kValid + 1, {1, 1, 8, 0}, kept);
        EXPECT_EQ(kept, kValid);
    }));
}

TEST_P(Undefined, AnExtremeThatHidesThemByLuckDependsOnThem) {
    for (const bool most : {false, true}) {
        EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Warning, "copies to global memory", [&](bool repaired) {
            // The lanes that nobody wrote become small finite numbers.
            Duplicate(x.ReinterpretCast<int32_t>(), most ? 900 : -900, 21);
            Cast(x, x.ReinterpretCast<int32_t>(), RoundMode::CAST_NONE, 64);
            const int32_t count = repaired ? 21 : 22;
            most ? WholeReduceMax(y, x, count, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)
                 : WholeReduceMin(y, x, count, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
            copyOut(y, 1);
        }));
    }
}

TEST_P(Undefined, APaddedCopyBringsThemInByteForByte) {
    const GlobalTensor<float> memory = partlyWritten(11, 10);
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Warning, "4 bytes of UB", [&](bool repaired) {
        DataCopyPad(x, memory, DataCopyExtParams{1, 44, 0, 0, 0}, DataCopyPadExtParams<float>{true, 2, 3, 0});
        copyOut(x, repaired ? 12 : 16);
    }));
}

TEST_P(Undefined, ALaterKernelFindsWhatAnEarlierOneStored) {
    const GlobalTensor<float> memory = partlyWritten(16, 13);
    const std::vector<Finding> stored = device.findings([&] {
        DataCopy(x, memory, 16);
        settle();
        Maxs(x.ReinterpretCast<int32_t>(), x.ReinterpretCast<int32_t>(), 4, 16);
        settle();
        DataCopy(memory, x, 16);
    });
    EXPECT_EQ(stored.size(), 1U);
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Error, "GetValue reads 4 bytes of global memory",
                                   [&](bool repaired) { memory.GetValue(repaired ? 12 : 13); }));
}

TEST_P(Undefined, AnAtomicOntoThemIsAnErrorUnlessTheyOnlyFillUpABlock) {
    const auto accumulate = [&](const GlobalTensor<float>& target, void (*setAtomic)()) {
        return device.findings([&] {
            Duplicate(x, 1.0F, 24);
            settle();
            setAtomic();
            DataCopy(target, x, 24);
            SetAtomicNone();
        });
    };
    void (*const modes[])() = {[] { SetAtomicAdd<float>(); }, [] { SetAtomicMax<float>(); },
                               [] { SetAtomicMin<float>(); }};
    for (const auto mode : modes) {
        for (const auto& [written, severity] : {std::pair{16U, Error}, {17U, Warning}}) {
            const std::vector<Finding> found = accumulate(partlyWritten(24, written), mode);
            ASSERT_EQ(found.size(), 1U);
            EXPECT_EQ(found[0].severity, severity);
        }
        EXPECT_TRUE(accumulate(partlyWritten(24, 24), mode).empty());
    }
}

TEST_P(Undefined, ATileThatFillsMuchMemoryIsReportedToo) {
    constexpr uint32_t kRows = 2100;
    const GlobalTensor<float> large = device.upload(std::vector<float>(size_t{kRows} * 512));
    device.type = KernelType::Cube;
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Warning, "copies to global memory", [&](bool repaired) {
        const LocalTensor<float> sums{TPosition::CO1, 0, 512};
        if (repaired) countAsWritten(Space::L0C, {0, 2048});
        FixpipeParamsV220 params(32, 16, 16, 32, false);
        params.ndNum = kRows;
        params.srcNdStride = 0;
        params.dstNdStride = 512;
        Fixpipe(large, sums, params);
    }));
}

class Undefined3510 : public Undefined {};
INSTANTIATE_TEST_SUITE_P(, Undefined3510, testing::Values(Arch::Dav3510));

TEST_P(Undefined3510, AScalarAtomicNeedsAValueButAnExchangeDoesNot) {
    const auto word = [&] { return reinterpret_cast<uint32_t*>(const_cast<float*>(device.allocate(8).GetPhyAddr())); };
    uint32_t* const words[] = {word(), word()};
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Error, "AtomicAdd accumulates", [&](bool repaired) {
        if (repaired) AtomicExch(words[1], 0U);
        AtomicAdd(words[repaired], 2U);
    }));
}

TEST_P(Undefined3510, RegistersKeepThemThroughComparisonsAndExtremes) {
    using namespace Reg;
    const auto throughRegisters = [&](void (*body)(RegTensor<float>&, MaskReg&)) {
        return spoilsOnlyItsLane(43, [&] {
            auto* const from = reinterpret_cast<float*>(x.GetPhyAddr());
            auto* const to = reinterpret_cast<float*>(y.GetPhyAddr());
            __VEC_SCOPE__ {
                RegTensor<float> reg;
                MaskReg all = CreateMask<float>();
                LoadAlign(reg, from);
                body(reg, all);
                StoreAlign(to, reg, all);
            }
        });
    };
    EXPECT_TRUE(throughRegisters([](RegTensor<float>& reg, MaskReg& all) {
        MaskReg equal;
        Reg::Compares<float, CMPMODE::EQ>(equal, reg, 17.0F, all);
        Reg::Duplicate(reg, 1.0F, equal);
    }));
    EXPECT_TRUE(throughRegisters([](RegTensor<float>& reg, MaskReg& all) {
        MaskReg above;
        RegTensor<float> zeros;
        Reg::Duplicate(zeros, 0.0F);
        Reg::Compare<float, CMPMODE::GT>(above, reg, zeros, all);
        Reg::Select(reg, reg, zeros, above);
    }));
    EXPECT_TRUE(throughRegisters([](RegTensor<float>& reg, MaskReg& all) {
        auto& integers = reinterpret_cast<RegTensor<int32_t>&>(reg);
        Reg::Maxs(integers, integers, 12, all);
    }));
}

TEST(UndefinedOnCube, ARowOfAFactorSpoilsOnlyItsRowOfTheProduct) {
    CheckedDevice device(Arch::Dav2201, KernelType::Cube);
    const GlobalTensor<float> out = device.upload(std::vector<float>(256));
    GlobalTensor<half> factor;
    factor.SetGlobalBuffer(reinterpret_cast<half*>(const_cast<float*>(device.allocate(128).GetPhyAddr())));
    EXPECT_TRUE(device.isSilent([&] {
        for (int i = 0; i < 11 * 16 + 5; ++i) factor.SetValue(i, half(1));
    }));
    EXPECT_TRUE(device.needsRepair(Kind::Uninitialized, Warning, "Fixpipe copies to global memory", [&](bool repaired) {
        const LocalTensor<half> staged{TPosition::A1, 0, 256};
        const LocalTensor<half> left{TPosition::A2, 0, 256};
        const LocalTensor<half> right{TPosition::B2, 0, 256};
        const LocalTensor<float> sums{TPosition::CO1, 0, 256};
        DataCopy(staged, factor, Nd2NzParams{1, 16, 16, 0, 16, 16, 1, 0});
        settle();
        LoadData(left, staged, LoadData2DParams{0, 1, 1, 0, 0, false, 0});
        Fill(right, {1, 1, 0, half(2)});
        settle();
        MmadParams product;
        product.m = product.n = product.k = 16;
        Mmad(sums, left, right, product);
        settle();
        Fixpipe(out, sums, FixpipeParamsV220(16, repaired ? 11 : 12, 16, 16, false));
    }));
}

}  // namespace
}  // namespace belay::test
