#include <cblas.h>

#include "aclnnop/aclnn_batch_matmul.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_mm.h"
#include "harness.h"
#include "numeric/thread_pool.h"

namespace belay::test {
namespace {

using Matmul = EngineTest;
BELAY_ON_EVERY_ENGINE(Matmul);

struct Operator {
    decltype(&aclnnMatmulGetWorkspaceSize) first;
    SecondPhase second;

    aclnnStatus operator()(const aclTensor* self, const aclTensor* mat2, aclTensor* out, int8_t mode = 0) const {
        return run([&](auto size, auto executor) { return first(self, mat2, out, mode, size, executor); }, second);
    }
};
constexpr Operator kMatmul{aclnnMatmulGetWorkspaceSize, aclnnMatmul};
constexpr Operator kMm{aclnnMmGetWorkspaceSize, aclnnMm};
constexpr Operator kBatch{aclnnBatchMatMulGetWorkspaceSize, aclnnBatchMatMul};
constexpr Operator kWeightNz{aclnnMatmulWeightNzGetWorkspaceSize, aclnnMatmulWeightNz};

// Eighths, which every type holds and whose sums are exact in float: the result then has one right value.
Values eighths(int64_t count, std::mt19937& random) {
    Values values = randomValues(count, random);
    for (double& value : values) value = std::round(value * 64) / 8;
    return values;
}

Values product(const double* a, const double* b, int m, int k, int n, aclDataType type = ACL_FLOAT) {
    Values c(static_cast<size_t>(m) * n);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, std::max(k, 1), b, n, 0, c.data(), n);
    for (double& value : c) value = roundedTo(type, value);
    return c;
}

View nzView(aclDataType type, Dims shape, bool transposed = false) {
    const int64_t c0 = type == ACL_FLOAT ? 8 : 16;
    const int64_t rows = shape[shape.size() - (transposed ? 1 : 2)];
    const int64_t columns = shape[shape.size() - (transposed ? 2 : 1)];
    Dims storage(shape.begin(), shape.end() - 2);
    storage.insert(storage.end(), {(columns + c0 - 1) / c0, (rows + 15) / 16, 16, c0});
    return {type, shape, transposed ? transposedStrides(shape) : Dims(), 0, ACL_FORMAT_FRACTAL_NZ, storage};
}

// Packs by the documented formula, with NaN in the padding.
void fillNz(DeviceTensor& tensor, const View& view, const Values& values, bool transposed) {
    const int64_t k = view.shape[view.shape.size() - 2];
    const int64_t n = view.shape.back();
    const int64_t c0 = view.storage.back();
    const int64_t r1 = view.storage[view.storage.size() - 3];
    const int64_t matrixSize = countOf(Dims(view.storage.end() - 4, view.storage.end()));
    Values stored(countOf(view.storage), NAN);
    for (int64_t i = 0; i < std::ssize(values); ++i) {
        const int64_t r = transposed ? i % n : i / n % k;
        const int64_t c = transposed ? i / n % k : i % n;
        stored[i / (k * n) * matrixSize + (c / c0 * r1 + r / 16) * 16 * c0 + r % 16 * c0 + c % c0] = values[i];
    }
    tensor.setBytes(DeviceTensor({view.type, view.storage}, stored).bytes());
}

constexpr int kShapes[][3] = {{1, 2, 2},    {1, 700, 150}, {2, 33, 17},  {3, 16, 16},    {5, 31, 49}, {16, 300, 40},
                              {37, 17, 70}, {245, 20, 19}, {7, 9, 1050}, {50, 270, 131}, {4, 0, 5}};

TEST_P(Matmul, WeightNzMatchesTheOracleOnRaggedShapes) {
    for (const auto& shape : kShapes) {
        const int m = shape[0], k = shape[1], n = shape[2];
        const Values a = eighths(m * k, random_);
        const Values b = eighths(k * n, random_);
        for (const aclDataType type : {ACL_FLOAT16, ACL_BF16, ACL_FLOAT}) {
            if (type == ACL_FLOAT && onNpu()) continue;  // it has no kernel
            for (const bool transposed : {false, true}) {
                SCOPED_TRACE(testing::Message()
                             << m << "," << k << "," << n << " type " << type << " transposed " << transposed);
                const aclDataType outType = transposed ? ACL_FLOAT : type;
                const Values expected = product(a.data(), b.data(), m, k, n, outType);
                const DeviceTensor self({type, {m, k}}, a);
                const View view = nzView(type, {k, n}, transposed);
                DeviceTensor weight(view);
                fillNz(weight, view, b, transposed);
                forEachBuild([&] {
                    const DeviceTensor out({outType, {m, n}});
                    ASSERT_EQ(kWeightNz(self, weight, out), ACLNN_SUCCESS) << aclGetRecentErrMsg();
                    EXPECT_TRUE(near(out.values(), expected, 0));
                });
            }
        }
    }
}

// Between them: one and many chunks of k, more tiles than cores, several bands of tiles, and rows and panels that lie
// further apart than one copy instruction can step.
TEST_P(Matmul, HalfOperandsMayLieInEveryWay) {
    constexpr int kSizes[][3] = {{1, 17, 2}, {33, 1100, 47}, {610, 40, 530}, {3, 66100, 18}};
    for (const auto& size : kSizes) {
        const int m = size[0], k = size[1], n = size[2];
        Values a = eighths(m * k, random_);
        // Signs keep so long a sum exact.
        if (k > 4096) std::ranges::transform(a, a.begin(), [](double value) { return std::copysign(1, value); });
        const Values b = eighths(k * n, random_);
        const Values expected = product(a.data(), b.data(), m, k, n);
        const bool isSmall = m * n < 2000 && k < 2000;
        const Dims aStrides[] = {{}, {1, m + 3}, {k + 5, 1}, gappedStrides({m, k}), {1, m}};
        const View bViews[] = {nzView(ACL_FLOAT16, {k, n}),
                               nzView(ACL_FLOAT16, {k, n}, true),
                               {ACL_FLOAT16, {k, n}, {n + 1, 1}},
                               {ACL_FLOAT16, {k, n}, {1, k}},
                               {ACL_FLOAT16, {k, n}, gappedStrides({k, n})}};
        for (int way = 0; way < (isSmall ? 5 : 1); ++way) {
            SCOPED_TRACE(testing::Message() << m << "," << k << "," << n << " way " << way);
            const DeviceTensor self({ACL_FLOAT16, {m, k}, aStrides[way], way}, a);
            DeviceTensor mat2(bViews[way], way < 2 ? Values() : b);
            if (way < 2) fillNz(mat2, bViews[way], b, way == 1);
            const DeviceTensor out({ACL_FLOAT, {m, n}, way == 3 ? transposedStrides({m, n}) : Dims(), way});
            ASSERT_EQ(kMatmul(self, mat2, out), ACLNN_SUCCESS) << aclGetRecentErrMsg();
            EXPECT_TRUE(near(out.values(), expected, 0));
        }
    }
}

// Only dav-2201 loads such rows slowly enough for that to pay.
TEST_P(Matmul, LongOddRowsMayBePackedFirst) {
    constexpr int m = 70, k = 3001, n = 35;
    const Values a = eighths(m * k, random_);
    const Values b = eighths(k * n, random_);
    const Values expected = product(a.data(), b.data(), m, k, n, ACL_BF16);
    for (const bool transposed : {false, true}) {
        const DeviceTensor self({ACL_BF16, {m, k}, transposed ? Dims{1, m} : Dims()}, a);
        const DeviceTensor mat2({ACL_BF16, {k, n}, transposed ? Dims{1, k} : Dims()}, b), out({ACL_BF16, {m, n}});
        uint64_t workspace = 0;
        const auto plan = [&](uint64_t* size, aclOpExecutor** executor) {
            const aclnnStatus status = kMm.first(self, mat2, out, 0, size, executor);
            workspace = *size;
            return status;
        };
        ASSERT_EQ(run(plan, aclnnMm), ACLNN_SUCCESS) << aclGetRecentErrMsg();
        EXPECT_TRUE(near(out.values(), expected, 0));
        EXPECT_EQ(workspace >= (m + n) * k * 2, onNpu() && !on3510());
    }
}

TEST_P(Matmul, MmTakesAnyStridesAndMixOfTypes) {
    constexpr aclDataType kTypes[] = {ACL_FLOAT16, ACL_BF16, ACL_FLOAT};
    const auto randomView = [&](const Dims& shape) {
        const Dims strides[] = {{}, transposedStrides(shape), gappedStrides(shape)};
        return View{kTypes[random_() % 3], shape, strides[random_() % 3], static_cast<int64_t>(random_() % 5)};
    };
    for (const auto& shape : kShapes) {
        const int m = shape[0], k = shape[1], n = shape[2];
        const Values a = eighths(m * k, random_);
        const Values b = eighths(k * n, random_);
        for (int round = 0; round < 4; ++round) {
            SCOPED_TRACE(testing::Message() << m << "," << k << "," << n << " round " << round);
            const View views[] = {randomView({m, k}), randomView({k, n}), randomView({m, n})};
            const bool narrowSum = views[0].type == views[1].type && views[2].type != ACL_FLOAT;
            Values expected = product(a.data(), b.data(), m, k, n, narrowSum ? views[0].type : ACL_FLOAT);
            for (double& value : expected) value = roundedTo(views[2].type, value);
            const DeviceTensor self(views[0], a);
            const DeviceTensor mat2(views[1], b);
            forEachBuild([&] {
                const DeviceTensor out(views[2]);
                ASSERT_EQ(kMm(self, mat2, out), ACLNN_SUCCESS) << aclGetRecentErrMsg();
                EXPECT_TRUE(near(out.values(), expected, 0));
            });
        }
    }
}

TEST_P(Matmul, BroadcastsBatchesAndVectorsAsNumPyDoes) {
    struct Case {
        Dims self, mat2, out;
        int m, n;
        std::vector<std::pair<int, int>> pairs;  // which matrices meet, in the order of the result
        bool nz = false;
    };
    constexpr int k = 19;
    const Case cases[] = {{{k}, {k}, {}, 1, 1, {{0, 0}}},
                          {{k}, {2, k, 5}, {2, 5}, 1, 5, {{0, 0}, {0, 1}}},
                          {{2, 3, k}, {k}, {2, 3}, 3, 1, {{0, 0}, {1, 0}}},
                          {{3, 1, k}, {k, 5}, {3, 1, 5}, 1, 5, {{0, 0}, {1, 0}, {2, 0}}},
                          {{2, 4, k}, {1, k, 5}, {2, 4, 5}, 4, 5, {{0, 0}, {1, 0}}},
                          {{2, 4, k}, {2, k, 21}, {2, 4, 21}, 4, 21, {{0, 0}, {1, 1}}, true},
                          {{2, 1, 4, k}, {3, k, 5}, {5, 24}, 4, 5, {{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}}}};
    for (const Case& each : cases) {
        const Values a = eighths(countOf(each.self), random_);
        const Values b = eighths(countOf(each.mat2), random_);
        Values expected;
        for (const auto& [left, right] : each.pairs) {
            const Values c = product(a.data() + left * each.m * k, b.data() + right * k * each.n, each.m, k, each.n);
            expected.insert(expected.end(), c.begin(), c.end());
        }
        const View view = each.nz ? nzView(ACL_FLOAT16, each.mat2) : View{ACL_FLOAT16, each.mat2};
        DeviceTensor mat2(view, b);
        if (each.nz) fillNz(mat2, view, b, false);
        for (const bool gaps : {false, true}) {
            const DeviceTensor self({ACL_FLOAT16, each.self, gaps ? gappedStrides(each.self) : Dims()}, a);
            const DeviceTensor out({ACL_FLOAT, each.out, gaps ? gappedStrides(each.out) : Dims()});
            const bool rank3 = each.self.size() == 3 && each.mat2.size() == 3;
            ASSERT_EQ((rank3 && gaps ? kBatch : kMatmul)(self, mat2, out), ACLNN_SUCCESS) << aclGetRecentErrMsg();
            EXPECT_TRUE(near(out.values(), expected, 0)) << testing::PrintToString(each.self);
        }
    }
}

TEST_P(Matmul, CubeMathTypeSetsThePrecision) {
    const double x = 1 + 0x1p-10 + 0x1p-13;
    const double rounded = 1 + 0x1p-10;
    const DeviceTensor self({ACL_FLOAT, {1, 1}}, {x});
    const DeviceTensor mat2({ACL_FLOAT, {1, 1}}, {7});
    const DeviceTensor out({ACL_FLOAT, {1, 1}});
    const std::pair<int8_t, double> modes[] = {{-1, 7 * x},     {0, 7 * x},       {1, 7 * rounded},
                                               {2, 7 + 0x1p-7}, {3, 7 * rounded}, {4, 7 * x}};
    for (const auto& [mode, expected] : modes) {
        if (mode == -1 && on3510()) continue;
        ASSERT_EQ(kMm(self, mat2, out, mode), ACLNN_SUCCESS);
        EXPECT_EQ(out.values()[0], expected) << "mode " << static_cast<int>(mode);
    }
    ASSERT_EQ(kMatmul(DeviceTensor({ACL_FLOAT, {1}}, {x}), DeviceTensor({ACL_FLOAT, {1}}, {7}), out, 2), ACLNN_SUCCESS);
    EXPECT_EQ(out.values()[0], 7 * x);
    const DeviceTensor large({ACL_BF16, {1, 1}}, {0x1p20});
    ASSERT_EQ(kMm(large, large, out, 2), ACLNN_SUCCESS);
    EXPECT_EQ(out.values()[0], 0x1p40);
}

TEST_P(Matmul, ResultDoesNotDependOnTheNumberOfThreads) {
    const DeviceTensor self({ACL_FLOAT, {62, 300}}, randomValues(62 * 300, random_));
    const DeviceTensor mat2({ACL_FLOAT, {300, 270}}, randomValues(300 * 270, random_));
    const DeviceTensor shared({ACL_FLOAT, {62, 270}});
    const DeviceTensor alone({ACL_FLOAT, {62, 270}});
    ASSERT_EQ(kMm(self, mat2, shared), ACLNN_SUCCESS);
    numeric::setThreadCount(1);
    ASSERT_EQ(kMm(self, mat2, alone), ACLNN_SUCCESS);
    EXPECT_TRUE(shared.bytes() == alone.bytes());
}

TEST_P(Matmul, EmptyResultDoesNothing) {
    const DeviceTensor out({ACL_FLOAT, {0, 3, 5}});
    EXPECT_EQ(kMatmul(DeviceTensor({ACL_FLOAT, {0, 3, 4}}), DeviceTensor({ACL_FLOAT, {4, 5}}), out), ACLNN_SUCCESS);
    EXPECT_TRUE(out.values().empty());
}

TEST_P(Matmul, RefusesWithCodeAndReasonAndLeavesOutAlone) {
    struct Case {
        Operator call;
        View self, mat2, out;
        const char* text;
        int8_t mode = 0;
        aclnnStatus code = 161002;
        chip::Arch arch = chip::Arch::Dav2201;
    };
    constexpr aclDataType h = ACL_FLOAT16;
    constexpr aclFormat nzFormat = ACL_FORMAT_FRACTAL_NZ;
    const View a{h, {3, 20}}, b{h, {20, 5}}, c{h, {3, 5}}, nz = nzView(h, {20, 5});
    const Case cases[] = {
        {kMm, {ACL_INT32, {3, 20}}, b, c, "self has type ACL_INT32"},
        {kMm, a, b, c, "cubeMathType is 5", 5},
        {kMm, a, b, c, "cubeMathType is -1", -1, 161002, chip::Arch::Dav3510},
        {kMm, {h, {1, 3, 20}}, b, c, "self has rank 3"},
        {kMm, a, {h, {21, 5}}, c, "k is 20 and 21"},
        {kMm, a, b, {h, {5, 3}}, "out has shape [5, 3], but must have shape [3, 5]"},
        {kMm, a, nz, c, "mat2 has the tiled storage format 29"},
        {kMm, a, b, {h, {3, 5}, {0, 1}}, "stride 0"},
        {kMm, {h, {3, 20}, {-20, 1}}, b, c, "self has shape [3, 20], strides [-20, 1]"},
        {kMm, {h, {3, 20}, {INT64_MAX / 2, 1}, 0, ACL_FORMAT_NCHW}, b, c, "63 bits"},
        {kMm, a, b, {.type = h, .shape = {3, 5}, .allocated = 14}, "out takes 30 bytes"},
        {kMatmul, a, b, {h, {16}}, "as many elements as [3, 5]", 0, 561103},
        {kMatmul, {h, {}}, b, c, "self has rank 0"},
        {kMatmul, nzView(h, {3, 20}), b, c, "self has the tiled"},
        {kBatch, {h, {2, 3, 20}}, {h, {3, 20, 5}}, {h, {3, 3, 5}}, "each batch axis must be equal or 1"},
        {kBatch, {h, {1, 3, 20}}, nzView(h, {1, 20, 1}), {h, {1, 3, 1}}, "may be 1"},
        {kWeightNz, a, b, c, "mat2 has storage format 2"},
        {kWeightNz, a, nzView(ACL_BF16, {20, 5}), c, "mat2 has type ACL_BF16"},
        {kWeightNz, a, nz, {ACL_BF16, {3, 5}}, "out has type ACL_BF16"},
        {kWeightNz, a, nz, {h, {3, 6}}, "as many elements"},
        {kWeightNz, {h, {3, 1}}, nzView(h, {1, 5}), c, "may be 1"},
        {kWeightNz, a, {h, {20, 5}, {}, 0, nzFormat, {512}}, c, "must be stored as [1, 2, 16, 16]"},
        {kWeightNz, a, {h, {20, 5}, {}, 0, nzFormat, {1, 1, 16, 16}}, c, "storage shape [1, 1, 16, 16]"},
        {kWeightNz, a, {h, {20, 5}, {6, 1}, 0, nzFormat, nz.storage}, c, "contiguous or transposed"},
        {kWeightNz, a, {h, {20, 5}, {}, 0, nzFormat, nz.storage, 100}, c, "mat2 takes 1024 bytes with its NZ padding"},
        {kWeightNz,
         {ACL_FLOAT, {3, 20}},
         nzView(ACL_FLOAT, {20, 5}),
         {ACL_FLOAT, {3, 5}},
         "self has type ACL_FLOAT,",
         0,
         161002,
         chip::Arch::Dav3510}};
    for (const Case& each : cases) {
        useArchitecture(each.arch);
        const DeviceTensor self(each.self), mat2(each.mat2), out(each.out);
        const Bytes before = out.bytes();
        EXPECT_TRUE(refused(each.call(self, mat2, out, each.mode), each.code, each.text));
        EXPECT_TRUE(out.bytes() == before);
    }
    const DeviceTensor square({h, {4, 4}});
    EXPECT_TRUE(refused(kMm(square, nullptr, square), 161001, "mat2 is null"));
    EXPECT_TRUE(refused(kMm(square, square, square), 161002, "must not overlap"));
}

}  // namespace
}  // namespace belay::test
