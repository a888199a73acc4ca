#include <gtest/gtest.h>

#include <random>

#include "tiling/tiling_api.h"

namespace {

using namespace matmul_tiling;
using platform_ascendc::CoreMemType;
using platform_ascendc::PlatformAscendC;

const PlatformAscendC& platformOf(const char* soc) {
    return *platform_ascendc::PlatformAscendCManager::GetInstance(soc);
}

int64_t capacityOf(const PlatformAscendC& platform, CoreMemType buffer) {
    uint64_t bytes = 0;
    platform.GetCoreMemSize(buffer, bytes);
    return static_cast<int64_t>(bytes);
}

int64_t piecesOf(int64_t length, int64_t piece) { return (length + piece - 1) / piece; }

MultiCoreMatmulTiling halfTiler(int m, int n, int k, int cores) {
    MultiCoreMatmulTiling tiler(platformOf("Ascend910B1"));
    tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    tiler.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
    tiler.SetOrgShape(m, n, k);
    tiler.SetShape(-1, -1, -1);
    tiler.SetDim(cores);
    return tiler;
}

TCubeTiling tilingOf(MatmulApiTilingBase& tiler) {
    TCubeTiling tiling;
    EXPECT_EQ(tiler.GetTiling(tiling), 0);
    return tiling;
}

testing::AssertionResult refuses(MatmulApiTilingBase&& tiler, const char* text) {
    TCubeTiling tiling;
    testing::internal::CaptureStderr();
    const int64_t status = tiler.GetTiling(tiling);
    const std::string said = testing::internal::GetCapturedStderr();
    if (status == -1 && said.find(text) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << status << ": " << said;
}

// The conditions are those that the vendor's reference lists for TCubeTiling.
TEST(MatmulTiler, EveryTilingFitsTheBuffersAndCoversTheMatrices) {
    struct Type {
        DataType factor;
        DataType sum;
        int64_t bits;
    };
    constexpr Type kTypes[] = {{DataType::DT_FLOAT16, DataType::DT_FLOAT, 16},
                               {DataType::DT_FLOAT, DataType::DT_FLOAT, 32},
                               {DataType::DT_INT8, DataType::DT_INT32, 8},
                               {DataType::DT_INT4, DataType::DT_INT32, 4}};
    std::mt19937 random(1);
    const auto upTo = [&](int highest) { return 1 + static_cast<int>(random() % highest); };
    const auto length = [&] { return upTo(1 << upTo(15)) * (upTo(3) == 1 ? 16 : 1); };
    for (int trial = 0; trial < 3000; ++trial) {
        SCOPED_TRACE(trial);
        const PlatformAscendC& platform = platformOf(trial % 2 == 0 ? "Ascend910B1" : "Ascend950PR_9589");
        const Type& type = kTypes[upTo(4) - 1];
        const int m = length();
        const int n = length();
        const int k = length();
        const int cores = upTo(48);
        const bool splitK = upTo(4) == 1;
        const bool toUb = upTo(4) == 1;
        const int64_t l1 = upTo(2) == 1 ? 16384 * upTo(30) : capacityOf(platform, CoreMemType::L1);
        const int64_t l0c = upTo(2) == 1 ? 16384 * upTo(8) : capacityOf(platform, CoreMemType::L0_C);
        const int64_t ub = 16384 * upTo(10);
        MultiCoreMatmulTiling tiler(platform);
        tiler.SetAType(TPosition::GM, CubeFormat::ND, type.factor, upTo(2) == 1);
        tiler.SetBType(TPosition::GM, CubeFormat::ND, type.factor, upTo(2) == 1);
        tiler.SetCType(toUb ? TPosition::VECIN : TPosition::GM, CubeFormat::ND, type.sum);
        tiler.SetBiasType(TPosition::GM, CubeFormat::ND, type.sum);
        tiler.EnableBias(upTo(2) == 1);
        tiler.SetTraverse(upTo(2) == 1 ? MatrixTraverse::FIRSTN : MatrixTraverse::FIRSTM);
        tiler.SetShape(m, n, k);
        tiler.SetDim(cores);
        tiler.EnableMultiCoreSplitK(splitK);
        tiler.SetBufferSpace(static_cast<int32_t>(l1), static_cast<int32_t>(l0c), static_cast<int32_t>(ub));
        const TCubeTiling t = tilingOf(tiler);
        ASSERT_GT(std::min({t.singleCoreM, t.singleCoreN, t.singleCoreK, t.baseM, t.baseN, t.baseK, t.stepM, t.stepN,
                            t.stepKa, t.stepKb}),
                  0);

        ASSERT_EQ(std::tie(t.M, t.N, t.Ka, t.Kb), std::tie(m, n, k, k));
        ASSERT_TRUE(t.singleCoreM <= m && t.singleCoreN <= n && (splitK ? t.singleCoreK <= k : t.singleCoreK == k));
        ASSERT_EQ(t.usedCoreNum, piecesOf(m, t.singleCoreM) * piecesOf(n, t.singleCoreN) * piecesOf(k, t.singleCoreK));
        ASSERT_LE(t.usedCoreNum, cores);
        ASSERT_TRUE(t.baseM % 16 == 0 && t.baseN % 16 == 0 && t.baseK % (256 / type.bits) == 0);

        const int64_t blockA = t.baseM * type.bits * t.baseK / 8;
        const int64_t blockB = t.baseN * type.bits * t.baseK / 8;
        const int64_t blockC = int64_t{4} * t.baseM * t.baseN;
        ASSERT_LE(blockA * t.dbL0A, capacityOf(platform, CoreMemType::L0_A));
        ASSERT_LE(blockB * t.dbL0B, capacityOf(platform, CoreMemType::L0_B));
        ASSERT_LE(blockC * t.dbL0C, l0c);
        ASSERT_LE(toUb ? blockC : 0, ub);
        ASSERT_LE(t.isBias * t.baseN * 4, capacityOf(platform, CoreMemType::BT));
        ASSERT_LE(blockA * t.depthA1 + blockB * t.depthB1 + t.isBias * t.baseN * 4, t.shareL1Size);
        ASSERT_LE(t.shareL1Size, l1);

        ASSERT_TRUE(t.depthA1 == t.stepM * t.stepKa || t.depthA1 == 2 * t.stepM * t.stepKa);
        ASSERT_TRUE(t.depthB1 == t.stepN * t.stepKb || t.depthB1 == 2 * t.stepN * t.stepKb);
        const int64_t loadsA = piecesOf(t.singleCoreK, int64_t{t.baseK} * t.stepKa);
        const int64_t loadsB = piecesOf(t.singleCoreK, int64_t{t.baseK} * t.stepKb);
        ASSERT_TRUE((loadsA == 1 || t.stepM == 1) && (loadsB == 1 || t.stepN == 1));
        ASSERT_TRUE(loadsA % loadsB == 0 || loadsB % loadsA == 0);
    }
}

TEST(MatmulTiler, CutsEvenlyWhereThatCostsLittle) {
    MultiCoreMatmulTiling tiler = halfTiler(32, 16, 2048, 24);
    tiler.EnableMultiCoreSplitK(true);
    const TCubeTiling t = tilingOf(tiler);
    EXPECT_GT(t.usedCoreNum, 8);
    EXPECT_EQ(2048 % t.singleCoreK, 0);
}

TEST(MatmulTiler, LeavesASmallAInL1Whole) {
    MultiCoreMatmulTiling tiler = halfTiler(256, 64, 128, 8);
    EXPECT_LT(tilingOf(tiler).singleCoreM, 256);
    tiler.SetAType(TPosition::TSCM, CubeFormat::NZ, DataType::DT_FLOAT16);
    EXPECT_EQ(tilingOf(tiler).singleCoreM, 256);
}

TEST(MatmulTiler, KeepsWhatTheCallerFixes) {
    MultiCoreMatmulTiling tiler = halfTiler(1000, 3000, 700, 20);
    tiler.SetFixSplit(80, 48, 64);
    tiler.SetSingleShape(500, -1, -1);
    tiler.SetAlignSplit(-1, 64, -1);
    tiler.SetSingleRange(-1, -1, -1, -1, 700, -1);
    const TCubeTiling t = tilingOf(tiler);
    EXPECT_EQ(std::tuple(tiler.GetBaseM(), tiler.GetBaseN(), tiler.GetBaseK()), std::tuple(80, 48, 64));
    // The least multiple of both 48 and 64 from 700 on.
    EXPECT_EQ(std::tuple(t.singleCoreM, t.singleCoreN), std::tuple(500, 768));
    int32_t dims[3] = {};
    EXPECT_EQ(tiler.GetCoreNum(dims[0], dims[1], dims[2]), 0);
    EXPECT_EQ(std::tuple(dims[0], dims[1], dims[2]), std::tuple(8, 2, 4));
}

TEST(MatmulTiler, NBuffer33KeepsAllOfA) {
    MultiCoreMatmulTiling tiler = halfTiler(700, 4096, 150, 2);
    tiler.SetMatmulConfigParams(1, false, ScheduleType::N_BUFFER_33);
    const TCubeTiling t = tilingOf(tiler);
    EXPECT_TRUE(t.stepM <= 3 && t.stepM * t.baseM >= t.singleCoreM);
    EXPECT_TRUE(t.stepKa <= 3 && t.stepKa == t.stepKb && t.stepKa == piecesOf(150, t.baseK));
}

TEST(MatmulTiler, TheHostFormSavesTheBytesOfTheKernelForm) {
    BatchMatmulTiling tiler(platformOf("Ascend910B1"));
    tiler.SetShape(33, 47, 59);
    tiler.SetBatchInfoForNormal(6, 3, 33, 47, 59);
    optiling::TCubeTiling host;
    ASSERT_EQ(tiler.GetTiling(host), 0);
    host.set_stepKb(77);
    int32_t words[50] = {};
    ASSERT_EQ(host.GetDataSize(), sizeof(words));
    host.SaveToBuffer(words, sizeof(words));
    EXPECT_EQ(std::tuple(words[1], words[2], words[3], words[27], words[33], words[38], words[48]),
              std::tuple(33, 47, 59, 77, 6, 3, 6));
}

// The scales take a byte for 32 elements, times the factor that mxTypePara gives them.
TEST(MatmulTiler, AScaledTilingLeavesRoomForItsScales) {
    const PlatformAscendC& platform = platformOf("Ascend950PR_9589");
    std::mt19937 random(2);
    const auto length = [&] { return 2 + 2 * static_cast<int>(random() % (1U << (1 + random() % 13))); };
    int cached = 0;
    for (int trial = 0; trial < 300; ++trial) {
        SCOPED_TRACE(trial);
        const int64_t bits = trial % 2 == 0 ? 4 : 8;
        MultiCoreMatmulTiling tiler(platform);
        tiler.SetAType(TPosition::GM, CubeFormat::ND, bits == 4 ? DataType::DT_FLOAT4_E2M1 : DataType::DT_FLOAT8_E5M2,
                       trial % 3 == 0);
        tiler.SetBType(TPosition::GM, CubeFormat::ND,
                       bits == 4 ? DataType::DT_FLOAT4_E1M2 : DataType::DT_FLOAT8_E4M3FN);
        EXPECT_EQ(tiler.SetScaleAType(TPosition::GM, CubeFormat::ND), 0);
        tiler.SetMadType(MatrixMadType::MXMODE);
        tiler.SetOrgShape(length(), length(), length());
        tiler.SetDim(1 + trial % 32);
        const TCubeTiling t = tilingOf(tiler);
        const int64_t a = int64_t{t.depthA1} * t.baseM * t.baseK;
        const int64_t b = int64_t{t.depthB1} * t.baseN * t.baseK;
        const int64_t ka = t.mxTypePara & 127;
        const int64_t kb = (t.mxTypePara >> 8) & 127;
        EXPECT_EQ(t.baseK % 64, 0);
        EXPECT_GE(std::min(ka, kb), 1);
        EXPECT_LT((ka - 1) * t.stepKa * t.baseK, t.singleCoreK);
        EXPECT_LE((a + b) * bits / 8 + (a * ka + b * kb) / 32, capacityOf(platform, CoreMemType::L1));
        cached += ka > 1 ? 1 : 0;
    }
    EXPECT_GT(cached, 0);
}

// Blocks of 16 by 64 take 1024 bytes each and 32 for their scales, which untransposed scales of B pad to 64.
TEST(MatmulTiler, UntransposedScalesOfBTakeWholeBlocks) {
    const auto fits = [](bool isScaleTrans, int32_t l1Bytes) {
        MatmulApiTiling tiler(platformOf("Ascend950PR_9589"));
        tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT8_E5M2);
        tiler.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT8_E5M2, true);
        tiler.SetScaleBType(TPosition::GM, CubeFormat::ND, isScaleTrans);
        tiler.SetMadType(MatrixMadType::MXMODE);
        tiler.SetOrgShape(16, 16, 64);
        tiler.SetBufferSpace(l1Bytes);
        TCubeTiling tiling;
        return tiler.GetTiling(tiling) == 0;
    };
    EXPECT_TRUE(fits(true, 2048 + 64));
    EXPECT_FALSE(fits(false, 2048 + 64));
    EXPECT_TRUE(fits(false, 2048 + 96));
}

TEST(MatmulTiler, SaysWhyThereIsNoTiling) {
    const auto with = [](const auto& change) {
        MultiCoreMatmulTiling tiler = halfTiler(512, 512, 4096, 2);
        change(tiler);
        return tiler;
    };
    EXPECT_TRUE(refuses(MatmulApiTiling(platformOf("Ascend910B1")), "call SetShape"));
    EXPECT_TRUE(refuses(with([](auto& t) { t.SetFixSplit(24); }), "not a multiple of 16"));
    EXPECT_TRUE(refuses(with([](auto& t) { t.SetFixSplit(528); }), "at most 512"));
    EXPECT_TRUE(refuses(with([](auto& t) { t.SetFixSplit(256, 256); }), "L0C"));
    EXPECT_TRUE(refuses(with([](auto& t) { t.SetBufferSpace(1000); }), "L1"));
    EXPECT_TRUE(refuses(with([](auto& t) { t.SetSingleRange(256, 256); }), "too few"));
    EXPECT_TRUE(refuses(with([](auto& t) { t.SetMadType(MatrixMadType::MXMODE); }), "MXMODE"));
    EXPECT_TRUE(refuses(with([](auto& t) { t.SetMatmulConfigParams(1, false, ScheduleType::N_BUFFER_33); }), "3 by 3"));
    EXPECT_TRUE(
        refuses(with([](auto& t) { t.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_DOUBLE); }), "for B"));
}

}  // namespace
