// The expected figures are those that the host library of asc-devkit 9.1.0 gives for the same arguments.
#include <bit>

#include "belay/library/softmax.h"
#include "belay/tiling/normalization.h"
#include "belay/tiling/reduce.h"
#include "belay/tiling/softmax.h"
#include "bench.h"

namespace belay::test {
namespace {

using namespace AscendC;
using Words = std::vector<uint32_t>;

constexpr uint32_t kBuffer = 40000;

template <typename Tiling>
Words wordsOf(const Tiling& tiling) {
    Words words(sizeof(tiling) / sizeof(uint32_t));
    std::memcpy(words.data(), &tiling, sizeof(tiling));
    return words;
}

uint32_t inverse(float count) { return std::bit_cast<uint32_t>(1 / count); }

const TensorShape kMatrix = shapeOf({100, 192});
const TensorShape kPadded = shapeOf({2, 100, 192});
const TensorShape kOriginal = shapeOf({2, 100, 187});
const TensorShape kImages = shapeOf({2, 15, 3, 7});
const TensorShape kBatch = shapeOf({100, 2, 192});

TEST(RowSizes, AreTheVendors) {
    struct Row {
        void (*query)(uint32_t& most, uint32_t& least);
        chip::PerArch<Words> expected;
    };
#define BELAY_QUERY(...) [](uint32_t& most, uint32_t& least) { __VA_ARGS__; }
#define BELAY_PAIR(Routine, ...)                                       \
    BELAY_QUERY(most = Get##Routine##MaxTmpSize(kMatrix, __VA_ARGS__), \
                least = Get##Routine##MinTmpSize(kMatrix, __VA_ARGS__))
    const Row rows[] = {
        {BELAY_PAIR(SoftMax, 2, false), {{108800, 1088}, {108800, 83200}}},
        {BELAY_PAIR(LogSoftMax, 2, false), {{108800, 1088}, {108800, 83200}}},
        {BELAY_PAIR(SoftMaxFlash, 2, true, false), {{179200, 1792}, {108800, 83200}}},
        {BELAY_PAIR(SoftMaxGrad, 2, true, false), {{268800, 2688}, {268800, 512}}},
        {BELAY_PAIR(SoftMaxFlashV2, 2, 4, true), {{108800, 1088}, {108800, 87424}}},
        {BELAY_QUERY(GetSoftMaxFlashV3MaxMinTmpSize(kMatrix, 2, 4, most, least, true)),
         {{195200, 1952}, {105600, 105600}}},
        {BELAY_QUERY(GetLayerNormMaxMinTmpSize(kPadded, 2, true, most, least)), {{462400, 3904}, {462400, 3904}}},
        {BELAY_QUERY(GetLayerNormMaxMinTmpSize(kMatrix, 2, false, true, false, most, least)),
         {{161696, 3488}, {912, 912}}},
        {BELAY_QUERY(GetNormalizeMaxMinTmpSize(shapeOf({100, 187}), 4, 2, false, true, false, most, least)),
         {{161280, 1536}, {0, 0}}},
        {BELAY_QUERY(GetLayerNormGradMaxMinTmpSize(kPadded, 2, true, most, least)), {{691200, 663552}, {1536, 1536}}},
        {BELAY_QUERY(GetLayerNormGradBetaMaxMinTmpSize(kPadded, 2, true, most, least)),
         {{614400, 3072}, {614400, 3072}}},
        {BELAY_QUERY(GetRmsNormMaxMinTmpSize(kPadded, 2, most, least)), {{308032, 1568}, {308032, 1568}}},
        {BELAY_QUERY(GetBatchNormMaxMinTmpSize(kBatch, kBatch, 2, false, most, least)),
         {{463872, 22272}, {463872, 22272}}},
        {BELAY_QUERY(GetGroupNormMaxMinTmpSize(kImages, 2, true, 3, most, least)), {{11584, 1984}, {11584, 1984}}},
        {BELAY_QUERY(GetWelfordUpdateMaxMinTmpSize(shapeOf({1, 192}), 2, 4, true, false, most, least)),
         {{2304, 768}, {0, 0}}},
        {BELAY_QUERY(GetWelfordFinalizeMaxMinTmpSize(shapeOf({192}), 4, true, most, least)),
         {{2048, 1024}, {1280, 1280}}},
        {BELAY_QUERY(GetSumMaxMinTmpSize(748, 2, false, most, least)), {{32, 32}, {32, 32}}},
        {BELAY_QUERY(GetMeanMaxMinTmpSize(748, 2, 4, false, most, least)), {{3040, 3040}, {3040, 3040}}},
        {BELAY_QUERY(GetReduceXorSumMaxMinTmpSize(shapeOf({187}), 2, true, most, least)), {{748, 748}, {748, 748}}},
    };
    for (const Arch arch : kArchs) {
        const Bench bench(arch);
        for (const Row& row : rows) {
            Words sizes(2);
            row.query(sizes[0], sizes[1]);
            EXPECT_EQ(sizes, row.expected[arch]) << "row " << &row - rows;
        }
    }
}

TEST(RowSizes, OfAxisReductionsAreTheVendors) {
    const Bench bench(Arch::Dav2201);
    const auto bytes = [](decltype(&GetReduceSumMaxMinTmpSize) query, TensorDataType type) {
        Words sizes(3);
        query(shapeOf({100, 187}), type, ReducePattern::AR, true, false, sizes[2], sizes[0]);
        query(shapeOf({100, 187}), type, ReducePattern::RA, true, false, sizes[2], sizes[1]);
        return Words{sizes[0], sizes[1]};
    };
    EXPECT_EQ(bytes(GetReduceSumMaxMinTmpSize, ge::DT_FLOAT), (Words{51200, 49152}));
    EXPECT_EQ(bytes(GetReduceProdMaxMinTmpSize, ge::DT_FLOAT), (Words{3968, 49152}));
    EXPECT_EQ(bytes(GetReduceMaxMaxMinTmpSize, ge::DT_FLOAT16), (Words{25600, 24576}));
    EXPECT_EQ(bytes(GetReduceAllMaxMinTmpSize, ge::DT_UINT8), (Words{3584, 12288}));
}

TEST(RowTilings, OfSoftmaxAreTheVendorsInBothForms) {
    const Bench bench(Arch::Dav2201);
    optiling::SoftMaxTiling record;
    SoftMaxTilingFunc(kMatrix, 2, kBuffer, record);
    EXPECT_EQ(wordsOf(record), (Words{100, 192, 19200, 100, 16, 1600, 32, 192, 6144, 32, 16, 512, 3, 4, 768, 64}));
    EXPECT_FALSE(IsBasicBlockInSoftMax(record));
    record.set_tailM(0);
    EXPECT_TRUE(IsBasicBlockInSoftMax(record));

    const Words flash{100, 192, 19200, 100, 8, 800, 32, 192, 6144, 32, 8, 256, 3, 4, 768, 32};
    SoftMaxTiling plain;
    SoftMaxFlashV2TilingFunc(kMatrix, 2, 4, kBuffer, plain, true);
    EXPECT_EQ(wordsOf(plain), flash);
    constexpr SoftMaxTiling kInKernel = SoftMaxFlashV2TilingFunc({100, 192, 100, 192}, 2, 4, kBuffer, true);
    EXPECT_EQ(wordsOf(kInKernel), flash);
    SoftMaxGradTilingFunc(kMatrix, 2, kBuffer, plain, true);
    EXPECT_EQ(plain.splitM, 8U);
    SoftMaxFlashTilingFunc(kMatrix, 2, kBuffer, plain, true);
    EXPECT_EQ(plain.splitM, 16U);
}

TEST(RowTilings, OfNormalisationsAreTheVendors) {
    const Bench bench(Arch::Dav2201);
    const TensorShape both = shapeOf({2, 100, 192, 192});
    // clang-format off
    DeepNormTiling deep;
    GetDeepNormTilingInfo(kPadded, kOriginal, kBuffer, 2, true, false, deep);
    EXPECT_EQ(wordsOf(deep), (Words{2, 100, 192, 187, 38400, 200, 3, 0, 200, 200, 200, 10000, 3072, 400, 3472, 6544, 12,
                                    3072, 1536, 36864, 16, 8, 192, 3072, 16, inverse(187)}));
    optiling::RmsNormTiling rms;
    GetRmsNormTilingInfo(kPadded, kOriginal, kBuffer, 2, rms);
    EXPECT_EQ(wordsOf(rms), (Words{2, 100, 192, 187, inverse(187), 4800, 25, 32, 8, 38400, 0, 0}));
    BatchNormTiling batch;
    GetBatchNormNDTilingInfo(kBatch, kBatch, kBuffer, 2, false, batch);
    EXPECT_EQ(wordsOf(batch), (Words{100, 384, 0, 384, 10000, 1600, 768, 2368, 3968, 24, 0, 384, 0, 384, 1600, 16,
                                     inverse(100), 4, 2, 24}));
    LayerNormGradTiling grad;
    GetLayerNormGradNDTilingInfo(both, kBuffer, 2, true, grad);
    EXPECT_EQ(wordsOf(grad), (Words{40000, 2, 100, 192, 192, 3072, 16, 12, 1536, 8, 0, 3072, 3072, 3072, 6144, 3072,
                                    9216, 3072, 12288, 3072, 15360, 3072, 18432, 3072, 21504, 3072, 24576, 3072,
                                    inverse(192), inverse(96)}));
    LayerNormGradBetaTiling beta;
    GetLayerNormGradBetaNDTilingInfo(both, kBuffer, 2, true, beta);
    EXPECT_EQ(wordsOf(beta), (Words{10000, 2, 100, 192, 192, 38400, 200, 4800, 2, 8, 0, 38400, 0, 4800, 25, 0, 192, 384,
                                    5184, 0}));
    // clang-format on
}

TEST(RowTilings, SayWhyTheyFail) {
    const Bench bench(Arch::Dav2201);
    testing::internal::CaptureStderr();
    RmsNormTiling rms;
    rms.hLength = 1;
    EXPECT_FALSE(GetRmsNormTilingInfo(kPadded, kOriginal, 64, 2, rms));
    EXPECT_EQ(rms.hLength, 0U);
    EXPECT_EQ(GetSoftMaxMinTmpSize(shapeOf({4, 0}), 4, false), 0U);
    EXPECT_EQ(GetSoftMaxMinTmpSize(shapeOf({1 << 20, 1 << 20}), 4, false), 0U);
    EXPECT_EQ(GetSoftMaxFlashV2MinTmpSize(kMatrix, 4, 0, true), 0U);
    GroupNormTiling group;
    GetGroupNormNDTilingInfo(kImages, kBuffer, 4, false, 0, group);
    LayerNormTiling layer;
    GetLayerNormNDTilingInfo(kMatrix, kBuffer, 4, false, layer);
    EXPECT_EQ(testing::internal::GetCapturedStderr(),
              "belay: GetRmsNormTilingInfo: the buffer has 64 bytes, and the shape needs 1568\n"
              "belay: GetSoftMaxMinTmpSize: dimension 1 of the shape is 0\n"
              "belay: GetSoftMaxMinTmpSize: the shape has more than 2147483647 elements\n"
              "belay: GetSoftMaxFlashV2MinTmpSize: elements take 2 or 4 bytes, not 0\n"
              "belay: GetGroupNormNDTilingInfo: 15 channels do not make 0 equal groups\n"
              "belay: GetLayerNormNDTilingInfo: the shape has 2 dimensions, and needs 3\n");
}

}  // namespace
}  // namespace belay::test
