// The calls of the Matmul object, through its real templates.
#include "belay/ascendc/copy.h"
#include "belay/ascendc/fixpipe.h"
#include "belay/ascendc/layout.h"
#include "belay/ascendc/pipe.h"
#include "matrices.h"
#include "support/compare.h"

namespace belay::test {
namespace {

using namespace AscendC;

template <typename T, bool transposable = false, LayoutMode layout = LayoutMode::NONE, bool shared = false>
using Nd = MatmulType<TPosition::GM, CubeFormat::ND, T, transposable, layout, shared>;
template <typename T>
using InUb = MatmulType<TPosition::VECIN, CubeFormat::ND, T>;
template <const auto& config = CFG_NORM, class Callbacks = MatmulCallBackFunc<>>
using OnCube = MatmulImpl<Nd<half>, Nd<half>, Nd<float>, Nd<float>, config, Callbacks>;

constexpr MatmulConfig configWith(bool MatmulConfig::*option, MatmulConfig config = CFG_NORM) {
    config.*option = true;
    return config;
}

template <typename T>
testing::AssertionResult holds(const GlobalTensor<T>& tensor, const Matrix& expected) {
    return near(Device::download(tensor), expected.values, 0);
}

// Three by three base blocks, ragged along every axis.
class MatmulCalls : public testing::TestWithParam<Arch> {
protected:
    static constexpr int kM = 41;
    static constexpr int kN = 72;
    static constexpr int kK = 53;

    template <typename Object>
    void setFactors(Object& mm) {
        mm.SetTensorA(aGm);
        mm.SetTensorB(bGm);
    }
    // Runs `calls` on a registered object that has its factors.
    template <typename Object, typename Calls>
    std::function<void()> kernelOf(Calls calls) {
        return [this, calls] {
            TPipe pipe;
            Object mm;
            REGIST_MATMUL_OBJ(&pipe, system, mm, &tiling);
            setFactors(mm);
            calls(mm);
            mm.End();
        };
    }
    template <typename Object, typename Calls>
    testing::AssertionResult isSilent(Calls calls) {
        return device.isSilent(kernelOf<Object>(calls));
    }
    void mix(KernelType type) {
        device.type = type;
        system = static_cast<uint8_t*>(device.systemWorkspace());
    }
    // The base blocks of a result one after another, by columns, each at the start of its own room.
    static Matrix packed(const Matrix& c) {
        Matrix blocks(9, 16 * 32);
        for (int i = 0; i < 9; ++i) {
            const int row = i % 3 * 16;
            const int column = i / 3 * 32;
            const Matrix block = c.part(row, column, std::min(16, kM - row), std::min(32, kN - column));
            std::ranges::copy(block.values, &blocks.at(i, 0));
        }
        return blocks;
    }

    std::mt19937 random{7};
    CheckedDevice device{GetParam(), KernelType::Cube};
    TCubeTiling tiling = plainTiling(kM, kN, kK, 16, 32, 32);
    Matrix a{kM, kK, random};
    Matrix b{kK, kN, random};
    Matrix bias{1, kN, random};
    GlobalTensor<half> aGm = uploadAs<half>(device, a);
    GlobalTensor<half> bGm = uploadAs<half>(device, b);
    GlobalTensor<float> biasGm = uploadAs<float>(device, bias);
    GlobalTensor<float> cGm = uploadAs<float>(device, Matrix(kM, kN));
    uint8_t* system = nullptr;
};

TEST_P(MatmulCalls, SequentialWritePacksBlocksInTheOrderOfIteration) {
    cGm = uploadAs<float>(device, Matrix(9, 16 * 32));
    EXPECT_TRUE(isSilent<OnCube<>>([&](auto& mm) { mm.IterateAll(cGm, 0, true); }));
    EXPECT_TRUE(holds(cGm, packed(product(a, b))));
}

TEST_P(MatmulCalls, CoresThatShareKAddTheirPartsAtomically) {
    device.blocks = 2;
    EXPECT_TRUE(isSilent<OnCube<>>([&](auto& mm) {
        const int first = GetBlockIdx() == 0 ? 0 : 20;
        mm.SetTail(-1, -1, first == 0 ? 20 : kK - 20);
        mm.SetTensorA(aGm[first]);
        mm.SetTensorB(bGm[first * kN]);
        mm.IterateAll(cGm, 1);
    }));
    EXPECT_TRUE(holds(cGm, product(a, b)));
}

TEST_P(MatmulCalls, PartialSumsContinueInL0CAndTakeTheBiasOnce) {
    tiling = plainTiling(kM, kN, kK, 48, 80, 16);
    tiling.isBias = 1;
    tiling.dbL0C = 2;
    EXPECT_TRUE(isSilent<OnCube<>>([&](auto& mm) {
        mm.SetBias(biasGm);
        for (int k = 0; k < kK; k += 20) {
            mm.SetSingleShape(kM, kN, std::min(20, kK - k));
            mm.SetTensorA(aGm[k]);
            mm.SetTensorB(bGm[k * kN]);
            mm.Iterate(k != 0);
        }
        mm.GetTensorC(cGm);
    }));
    EXPECT_TRUE(holds(cGm, product(a, b, &bias)));
}

constexpr MatmulConfig kPartialOutput = configWith(&MatmulConfig::isPartialOutput, CFG_MDL);

TEST_P(MatmulCalls, PartialOutputGivesEachBlockOfKOnItsOwn) {
    tiling = plainTiling(kM, kN, kK, 48, 80, 32);
    cGm = uploadAs<float>(device, Matrix(2 * kM, kN));
    EXPECT_TRUE(isSilent<OnCube<kPartialOutput>>([&](auto& mm) {
        for (int i = 0; mm.Iterate(); ++i) mm.GetTensorC(cGm[i * kM * kN], 0, true);
    }));
    Matrix expected(2 * kM, kN);
    expected.put(0, 0, product(a.part(0, 0, kM, 32), b.part(0, 0, 32, kN)));
    expected.put(kM, 0, product(a.part(0, 32, kM, kK - 32), b.part(32, 0, kK - 32, kN)));
    EXPECT_TRUE(holds(cGm, expected));
}

TEST_P(MatmulCalls, ATrianglePolicyLeavesTheOtherBlocksAlone) {
    using Upper = MatmulImpl<Nd<half>, Nd<half>, Nd<float>, Nd<float>, CFG_NORM, MatmulCallBackFunc<>,
                             Impl::Detail::TrianUpperMatmulPolicy>;
    EXPECT_TRUE(isSilent<Upper>([&](auto& mm) { mm.IterateAll(cGm); }));
    Matrix expected = product(a, b);
    for (int i = 0; i < kM * kN; ++i) expected.values[i] *= i / kN / 16 <= i % kN / 32 ? 1 : 0;
    EXPECT_TRUE(holds(cGm, expected));
}

TEST_P(MatmulCalls, AScalarAIsARowOfThatValue) {
    tiling.M = tiling.singleCoreM = 1;
    cGm = uploadAs<float>(device, Matrix(1, kN));
    using Summing = MatmulImpl<MatmulType<TPosition::GM, CubeFormat::SCALAR, half>, Nd<half>, Nd<float>>;
    EXPECT_TRUE(isSilent<Summing>([&](auto& mm) {
        mm.SetTensorA(half(3));
        mm.IterateAll(cGm);
    }));
    EXPECT_TRUE(holds(cGm, product(Matrix(1, kK, 3), b)));
}

constexpr auto kConstants = GetMatmulApiTiling<Nd<half>, Nd<half>, Nd<float>, Nd<float>>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{41, 72, 53, 32, 32, 16}));

TEST_P(MatmulCalls, ConstantTilingNeedsNoneAtRunTime) {
    EXPECT_TRUE(device.isSilent([&] {
        OnCube<kConstants> mm;
        mm.Init(nullptr);
        setFactors(mm);
        mm.IterateAll(cGm);
    }));
    EXPECT_TRUE(holds(cGm, product(a, b)));
}

TEST_P(MatmulCalls, ABiasThatIsAllowedButNotSetLeavesAllOfL1ToTheFactors) {
    tiling = plainTiling(kM, kN, kK, 128, 128, 128);
    tiling.stepKa = tiling.depthA1 = tiling.stepKb = tiling.depthB1 = 8;
    tiling.isBias = 1;
    EXPECT_TRUE(isSilent<OnCube<>>([&](auto& mm) { mm.IterateAll(cGm); }));
    EXPECT_TRUE(holds(cGm, product(a, b)));
}

TEST_P(MatmulCalls, OnlyAFactorWhoseTypeSaysSoMayBeTransposed) {
    const GlobalTensor<half> transposed = uploadAs<half>(device, b.transposed());
    const auto calls = [&](auto& mm) {
        mm.SetTensorB(transposed, true);
        mm.IterateAll(cGm);
    };
    EXPECT_TRUE(device.needsRepair(Kind::BadParameter, Severity::Error, "ISTRANS false", [&](bool repaired) {
        (repaired ? kernelOf<MatmulImpl<Nd<half>, Nd<half, true>, Nd<float>, Nd<float>>>(calls)
                  : kernelOf<OnCube<>>(calls))();
    }));
    EXPECT_TRUE(holds(cGm, product(a, b)));
}

// The callbacks read A from where the user's data says, and write C with ReLU.
void copyA(const LocalTensor<int8_t>& l1, const void*, int row, int column, int height, int width, uint64_t pitch,
           uint64_t data) {
    GlobalTensor<half> from;
    from.SetGlobalBuffer(reinterpret_cast<half*>(data));
    DataCopy(l1.ReinterpretCast<half>(), from[row * 16 * pitch + column * 32],
             Nd2NzParams(1, height, width, 0, pitch, 16, 1, 0));
}

void copyOut(const void* gm, const LocalTensor<int8_t>& l0c, const void* given, uint64_t, uint64_t) {
    const auto& block = *static_cast<const DataCopyOutParams*>(given);
    GlobalTensor<float> to;
    to.SetGlobalBuffer(static_cast<float*>(const_cast<void*>(gm)));
    Fixpipe(to, l0c.ReinterpretCast<float>(),
            FixpipeParamsV220(block.oriNSize, block.burstLen / 2, 16, block.dstStride, true));
}

TEST_P(MatmulCalls, CallbacksReplaceTheCopies) {
    const Matrix other(kM, kK, random);
    const GlobalTensor<half> otherGm = uploadAs<half>(device, other);
    EXPECT_TRUE((isSilent<OnCube<CFG_NORM, MatmulCallBackFunc<copyOut, copyA>>>([&](auto& mm) {
        mm.SetUserDefInfo(kK);
        mm.SetSelfDefineData(reinterpret_cast<uint64_t>(otherGm.GetPhyAddr()));
        mm.IterateAll(cGm);
    })));
    Matrix expected = product(other, b);
    for (double& value : expected.values) value = std::max(value, 0.0);
    EXPECT_TRUE(holds(cGm, expected));
}

TEST_P(MatmulCalls, QuantisationScalesTheWholeOrEachColumn) {
    std::vector<uint64_t> factors(kN);
    for (int i = 0; i < kN; ++i) factors[i] = std::bit_cast<uint32_t>(std::ldexp(1.0F, i % 5 - 3));
    const GlobalTensor<uint64_t> factorsGm = device.upload(factors);
    const GlobalTensor<int8_t> left = uploadAs<int8_t>(device, a);
    const GlobalTensor<int8_t> right = uploadAs<int8_t>(device, b);
    for (const bool byColumn : {false, true}) {
        const GlobalTensor<half> result = uploadAs<half>(device, Matrix(kM, kN));
        EXPECT_TRUE(device.isSilent([&] {
            MatmulImpl<Nd<int8_t>, Nd<int8_t>, Nd<half>, Nd<int32_t>> mm;
            mm.Init(&tiling);
            mm.SetTensorA(left);
            mm.SetTensorB(right);
            byColumn ? mm.SetQuantVector(factorsGm) : mm.SetQuantScalar(factors[0]);
            mm.IterateAll(result);
        }));
        Matrix expected = product(a, b);
        for (int i = 0; i < kM * kN; ++i) expected.values[i] *= std::ldexp(1, (byColumn ? i % kN % 5 : 0) - 3);
        EXPECT_TRUE(holds(result, expected));
    }
}

TEST_P(MatmulCalls, AOneByteResultSaturatesAndHasWiderFractals) {
    constexpr uint64_t kSigned = uint64_t{1} << 46;
    tiling.M = tiling.singleCoreM = 32;
    tiling.singleCoreN = 64;
    const GlobalTensor<int8_t> result = uploadAs<int8_t>(device, Matrix(32, 64));
    using Narrowing = MatmulImpl<Nd<half>, Nd<half>, MatmulType<TPosition::GM, CubeFormat::NZ, int8_t>>;
    EXPECT_TRUE(device.faults(Kind::BadParameter, "SetQuantScalar",
                              kernelOf<Narrowing>([&](auto& mm) { mm.IterateAll(result); })));
    EXPECT_TRUE(isSilent<Narrowing>([&](auto& mm) {
        mm.SetQuantScalar(kSigned | std::bit_cast<uint32_t>(1.0F));
        mm.IterateAll(result);
    }));
    Matrix expected = product(a, b).part(0, 0, 32, 64).inFractals(32);
    for (double& value : expected.values) value = std::clamp(value, -128.0, 127.0);
    EXPECT_TRUE(holds(result, expected));
}

// The two low bits that tell the factor from 1 are beyond what HF32 keeps.
TEST_P(MatmulCalls, Hf32RoundsTheFactors) {
    const GlobalTensor<float> left = uploadAs<float>(device, Matrix(kM, kK, 1 + std::ldexp(3, -16)));
    const GlobalTensor<float> right = uploadAs<float>(device, b);
    EXPECT_TRUE(device.isSilent([&] {
        MatmulImpl<Nd<float>, Nd<float>, Nd<float>> mm;
        mm.Init(&tiling);
        mm.SetTensorA(left);
        mm.SetTensorB(right);
        mm.SetHF32(true);
        mm.IterateAll(cGm);
    }));
    EXPECT_TRUE(holds(cGm, product(Matrix(kM, kK, 1), b)));
}

TEST_P(MatmulCalls, ASparseBKeepsTwoOfEveryFourValues) {
    if (GetParam() != Arch::Dav2201) GTEST_SKIP() << "only dav-2201 has sparse products";
    constexpr int kDepth = 200;
    const Matrix left(kM, kDepth, random);
    const Matrix kept(kN, kDepth / 2, random);
    Matrix full(kDepth, kN);
    Matrix index(80, 32);
    for (int i = 0; i < kN * kDepth / 4; ++i) {
        const int column = i % kN;
        const int group = i / kN;
        const int first = static_cast<int>(random() % 3);
        const int second = first + static_cast<int>(random() % (3 - first));
        full.at(4 * group + first, column) = kept.at(column, 2 * group);
        full.at(4 * group + second + 1, column) = kept.at(column, 2 * group + 1);
        index.at(column, group / 2) += (first + 4 * second) << (group % 2 * 4);
    }
    tiling = plainTiling(kM, kN, kDepth, 32, 32, 64);
    tiling.stepKb = tiling.depthB1 = 2;
    const GlobalTensor<int8_t> factors[] = {uploadAs<int8_t>(device, left), uploadAs<int8_t>(device, kept)};
    const GlobalTensor<uint8_t> indexGm = uploadAs<uint8_t>(device, index.inFractals(8));
    const GlobalTensor<int32_t> result = uploadAs<int32_t>(device, Matrix(kM, kN));
    EXPECT_TRUE(device.isSilent([&] {
        using Sparse = SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>;
        MatmulImpl<Nd<int8_t>, Sparse, Nd<int32_t>, Nd<int32_t>, CFG_MDL> mm;
        mm.Init(&tiling);
        mm.SetTensorA(factors[0]);
        mm.SetTensorB(factors[1], true);
        mm.SetSparseIndex(indexGm);
        mm.IterateAll(result);
    }));
    EXPECT_TRUE(holds(result, product(left, full)));
}

TEST_P(MatmulCalls, BlocksReachUbOneByOneOrAhead) {
    mix(KernelType::Mixed1To2);
    const Matrix expected = packed(product(a, b));
    for (const bool ahead : {false, true}) {
        const GlobalTensor<float> scratch = uploadAs<float>(device, Matrix(2 * 9, 16 * 32));
        cGm = uploadAs<float>(device, Matrix(2 * 9, 16 * 32));
        EXPECT_TRUE((isSilent<Matmul<Nd<half>, Nd<half>, InUb<float>>>([&](auto& mm) {
            const int64_t own = GetBlockIdx() * 9 * 16 * 32;
            TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
            GetTPipePtr()->InitBuffer(queue, 2, 16 * 32 * sizeof(float));
            mm.SetWorkspace(scratch[own]);
            for (int i = 0; ahead ? mm.template Iterate<false>() : mm.Iterate(); ++i) {
                LocalTensor<float> block = queue.template AllocTensor<float>();
                mm.GetTensorC(block, 0, true);
                queue.EnQue(block);
                block = queue.template DeQue<float>();
                DataCopy(cGm[own + i * 16 * 32], block, (i % 3 == 2 ? 9 : 16) * (i / 3 == 2 ? 8 : 32));
                queue.FreeTensor(block);
            }
            queue.FreeAllEvent();
        })));
        Matrix both(2 * 9, 16 * 32);
        both.put(0, 0, expected);
        both.put(9, 0, expected);
        EXPECT_TRUE(holds(cGm, both));
    }
}

TEST_P(MatmulCalls, TheWholeResultReachesUbIfItHasRoom) {
    mix(KernelType::Mixed1To1);
    const auto into = [&](uint32_t elements) {
        return kernelOf<Matmul<Nd<half>, Nd<half>, InUb<float>>>([&, elements](auto& mm) {
            const LocalTensor<float> c(TPosition::VECIN, 0, elements);
            mm.IterateAll(c);
            PipeBarrier<PIPE_ALL>();
            DataCopy(cGm, c, elements);
        });
    };
    EXPECT_TRUE(device.isSilent(into(kM * kN)));
    EXPECT_TRUE(holds(cGm, product(a, b)));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "32 bytes past its tensor", into(kM * kN - 8)));
}

TEST_P(MatmulCalls, AResultInCo1IsTheCallersToMove) {
    tiling.baseM = 48;
    using KeepsC = MatmulImpl<Nd<half>, Nd<half>, MatmulType<TPosition::CO1, CubeFormat::NZ, float>>;
    EXPECT_TRUE(isSilent<KeepsC>([&](auto& mm) {
        const LocalTensor<float> sums(TPosition::CO1, 0, 48 * 96);
        for (int offset = 0; mm.Iterate(false, sums[offset]);) offset += 48 * 32;
        PipeBarrier<PIPE_ALL>();
        Fixpipe(cGm, sums, FixpipeParamsV220(kN, kM, 48, kN, false));
    }));
    EXPECT_TRUE(holds(cGm, product(a, b)));
}

TEST_P(MatmulCalls, FactorsComeFromUbAndTscm) {
    mix(KernelType::Mixed1To1);
    tiling.isBias = 1;
    tiling.Ka = 64;
    Matrix wide(kM, 64);
    wide.put(0, 0, a);
    aGm = uploadAs<half>(device, wide);
    EXPECT_TRUE(device.isSilent([&] {
        TPipe pipe;
        Matmul<MatmulType<TPosition::VECOUT, CubeFormat::ND, half>, MatmulType<TPosition::TSCM, CubeFormat::NZ, half>,
               Nd<float>, MatmulType<TPosition::VECOUT, CubeFormat::ND, float>>
            mm;
        REGIST_MATMUL_OBJ(&pipe, system, mm, &tiling);
        const LocalTensor<half> left(TPosition::VECOUT, 0, kM * 64);
        const LocalTensor<float> row(TPosition::VECOUT, 8192, kN);
        TSCM<TPosition::GM, 1> l1;
        pipe.InitBuffer(l1, 1, 64 * 80 * sizeof(half));
        const LocalTensor<half> right = l1.AllocTensor<half>();
        DataCopy(left, aGm, kM * 64);
        DataCopy(row, biasGm, kN);
        DataCopy(right, bGm, Nd2NzParams(1, kK, kN, 0, kN, 64, 1, 0));
        PipeBarrier<PIPE_ALL>();
        mm.SetTensorA(left);
        mm.SetTensorB(right);
        mm.SetBias(row);
        mm.IterateAll<false>(cGm, 0, false, true);
        mm.WaitIterateAll();
    }));
    EXPECT_TRUE(holds(cGm, product(a, b, &bias)));
}

constexpr MatmulConfig kDualMaster = configWith(&MatmulConfig::enableMixDualMaster);

TEST_P(MatmulCalls, SharedFactorsAreMultipliedOnceForBothVectorCores) {
    mix(KernelType::Mixed1To2);
    using Shared = Nd<half, false, LayoutMode::NONE, true>;
    const auto add = [&](auto& mm) { mm.IterateAll(cGm, 1); };
    Matrix expected = product(a, b);
    EXPECT_TRUE((isSilent<Matmul<Shared, Shared, Nd<float>>>(add)));
    EXPECT_TRUE(holds(cGm, expected));
    for (double& value : expected.values) value *= 2;
    EXPECT_TRUE((isSilent<Matmul<Shared, Shared, Nd<float>, Nd<float>, kDualMaster>>(add)));
    EXPECT_TRUE(holds(cGm, expected));
}

TEST_P(MatmulCalls, TwoObjectsTakeTurnsInTheSameBuffers) {
    mix(KernelType::Mixed1To1);
    const TCubeTiling larger = plainTiling(kM, kN, kK, 48, 64, 16);
    const GlobalTensor<half> second = uploadAs<half>(device, Matrix(kM, kN));
    EXPECT_TRUE(device.isSilent([&] {
        TPipe pipe;
        Matmul<Nd<half>, Nd<half>, Nd<float>> one;
        Matmul<Nd<half>, Nd<half>, Nd<half>, Nd<half>, CFG_MDL> two;
        REGIST_MATMUL_OBJ(&pipe, system, one, &tiling, two, &larger);
        setFactors(one);
        setFactors(two);
        one.IterateAll<false>(cGm);
        two.IterateAll(second);
    }));
    EXPECT_TRUE(holds(cGm, product(a, b)));
    EXPECT_TRUE(holds(second, product(a, b)));
}

TEST_P(MatmulCalls, ANormalBatchBroadcastsTheShorterFactor) {
    const Matrix lefts(4 * kM, kK, random);
    const Matrix rights(2 * kK, kN, random);
    const Matrix rows(4, kN, random);
    aGm = uploadAs<half>(device, lefts);
    bGm = uploadAs<half>(device, rights);
    biasGm = uploadAs<float>(device, rows);
    cGm = uploadAs<float>(device, Matrix(4 * kM, kN));
    tiling.isBias = 1;
    using Stacked = Nd<half, false, LayoutMode::NORMAL>;
    const auto withStride = [&](uint32_t matrixStrideC) {
        return kernelOf<MatmulImpl<Stacked, Stacked, Nd<float, false, LayoutMode::NORMAL>, Nd<float>>>(
            [this, matrixStrideC](auto& mm) {
                mm.SetBias(biasGm);
                mm.SetBatchNum(4, 2);
                mm.IterateBatch(cGm, false, 0, false, 0, 0, matrixStrideC);
            });
    };
    EXPECT_TRUE(device.faults(Kind::Unsupported, "matrixStrideC", withStride(kM * kN + 8)));
    EXPECT_TRUE(device.isSilent(withStride(kM * kN)));
    EXPECT_TRUE(device.isSilent(withStride(0)));
    Matrix expected(4 * kM, kN);
    for (int i = 0; i < 4; ++i) {
        const Matrix row = rows.part(i, 0, 1, kN);
        expected.put(i * kM, 0, product(lefts.part(i * kM, 0, kM, kK), rights.part(i / 2 * kK, 0, kK, kN), &row));
    }
    EXPECT_TRUE(holds(cGm, expected));
}

constexpr MatmulConfig kManyBatches = configWith(&MatmulConfig::isNBatch);

// Two sequences of three heads, whose B is shared by the heads.
TEST_P(MatmulCalls, BatchesOfInterleavedHeadsFollowOneAnother) {
    mix(KernelType::Mixed1To1);
    const Matrix queries(2 * kM, 3 * kK, random);
    const Matrix keys(2 * kN, kK, random);
    aGm = uploadAs<half>(device, queries);
    bGm = uploadAs<half>(device, keys);
    cGm = uploadAs<float>(device, Matrix(6 * kM, kN));
    const int32_t layouts[] = {2, kM, 1, 3, kK, 2, kN, 1, 1, kK, 2, kM, 1, 3, kN};
    std::memcpy(&tiling.ALayoutInfoB, layouts, sizeof(layouts));
    using Heads = Matmul<Nd<half, false, LayoutMode::BSNGD>, Nd<half, true, LayoutMode::BSNGD>,
                         Nd<float, false, LayoutMode::BNGS1S2>, Nd<float>, kManyBatches>;
    EXPECT_TRUE(isSilent<Heads>([&](auto& mm) {
        mm.SetTensorB(bGm, true);
        mm.SetWorkspace(cGm);
        mm.template IterateNBatch<false>(2, 3, 1, false);
        for (int i = 0; i < 2; ++i) EXPECT_EQ(mm.GetBatchC(3, 1).GetPhyAddr(), cGm.GetPhyAddr(i * 3 * kM * kN));
    }));
    Matrix expected(6 * kM, kN);
    for (int i = 0; i < 6; ++i) {
        expected.put(
            i * kM, 0,
            product(queries.part(i / 3 * kM, i % 3 * kK, kM, kK), keys.part(i / 3 * kN, 0, kN, kK).transposed()));
    }
    EXPECT_TRUE(holds(cGm, expected));
}

constexpr MatmulConfig kLean = [] {
    MatmulConfig config = CFG_NORM;
    config.enableSetTail = config.enableSetOrgShape = config.enableQuantVector = false;
    config.enableSetDefineData = config.enableGetTensorC = false;
    config.iterateMode = ITERATE_MODE_ALL;
    return config;
}();

TEST_P(MatmulCalls, ACallThatTheConfigSwitchesOffIsRefused) {
    using Lean = Matmul<Nd<half>, Nd<half>, Nd<float>, Nd<float>, kLean>;
    mix(KernelType::Mixed1To1);
    const auto refuses = [&](const char* option, const std::function<void(Lean&)>& calls) {
        return device.faults(Kind::BadParameter, option, kernelOf<Lean>(calls));
    };
    EXPECT_TRUE(refuses("enableSetTail", [](auto& mm) { mm.SetTail(kM - 1); }));
    EXPECT_TRUE(refuses("enableSetOrgShape", [](auto& mm) { mm.SetOrgShape(kM, kN + 8, kK); }));
    EXPECT_TRUE(refuses("enableQuantVector", [](auto& mm) { mm.SetQuantScalar(1); }));
    EXPECT_TRUE(refuses("enableSetDefineData", [](auto& mm) { mm.SetUserDefInfo(1); }));
    EXPECT_TRUE(refuses("enableGetTensorC", [&](auto& mm) { mm.GetTensorC(cGm); }));
    EXPECT_TRUE(refuses("iterateMode", [](auto& mm) { mm.Iterate(); }));
    EXPECT_TRUE(isSilent<Lean>([&](auto& mm) {
        mm.SetTail(kM, kN);
        mm.SetOrgShape(kM, kN, kK);
        mm.IterateAll(cGm);
    }));
    EXPECT_TRUE(holds(cGm, product(a, b)));
}

TEST_P(MatmulCalls, MisuseIsRefusedWithItsCause) {
    const auto refuses = [&](Kind kind, const char* text, const std::function<void(OnCube<>&)>& calls) {
        return device.faults(kind, text, kernelOf<OnCube<>>(calls));
    };
    const auto all = [&](auto& mm) { mm.IterateAll(cGm); };
    EXPECT_TRUE(refuses(Kind::BadParameter, "call Iterate first", [&](auto& mm) { mm.GetTensorC(cGm); }));
    EXPECT_TRUE(refuses(Kind::BadParameter, "enAtomic", [&](auto& mm) { mm.IterateAll(cGm, 4); }));
    EXPECT_TRUE(refuses(Kind::BadParameter, "one base block", [&](auto& mm) { mm.Iterate(true); }));
    EXPECT_TRUE(refuses(Kind::BadParameter, "isBias", [&](auto& mm) { mm.SetBias(biasGm), all(mm); }));
    EXPECT_TRUE(refuses(Kind::BadParameter, "singleCoreN", [&](auto& mm) { mm.SetTail(-1, 0), all(mm); }));
    EXPECT_TRUE(refuses(Kind::OutOfBounds, "IterateAll", [&](auto& mm) { mm.SetTail(kM + 16), all(mm); }));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "not mixed", kernelOf<Matmul<Nd<half>, Nd<half>, Nd<float>>>(all)));
    tiling.baseK = 0;
    EXPECT_TRUE(refuses(Kind::BadParameter, "baseK", all));
    tiling.baseK = 2048;
    EXPECT_TRUE(refuses(Kind::Capacity, "L0B", all));
    tiling.baseK = 512;
    tiling.stepKb = tiling.depthB1 = 16;
    EXPECT_TRUE(refuses(Kind::Capacity, "L1", all));
}

TEST_P(MatmulCalls, AVectorCoreThatSkipsTheRegistrationIsADeadlock) {
    device.type = KernelType::Mixed1To2;
    const auto kernel = kernelOf<Matmul<Nd<half>, Nd<half>, Nd<float>>>([](auto&) {});
    EXPECT_TRUE(device.faults(Kind::Deadlock, "", [&] { GetSubBlockIdx() == 0 ? kernel() : void(); }));
}

INSTANTIATE_TEST_SUITE_P(BothChips, MatmulCalls, testing::ValuesIn(kArchs));

TEST(Layout, TurnsCoordinatesIntoIndices) {
    const auto nested = MakeLayout(MakeShape(MakeShape(2, 3), 4), MakeStride(MakeStride(1, 10), 100));
    EXPECT_EQ(nested(MakeCoord(MakeCoord(1, 2), 3)), 321);
    EXPECT_EQ(nested(MakeCoord(5, 3)), 321);
    EXPECT_EQ(Crd2Idx(23, nested), 321);
}

}  // namespace
}  // namespace belay::test
