#include "numeric/gemm.h"

#include <gtest/gtest.h>

#include <random>

#include "numeric/convert.h"
#include "support/compare.h"
#include "support/simd_sweep.h"

namespace belay::numeric {
namespace {

TEST(NzLayout, MatchesTheDocumentedOffsets) {
    const NzLayout layout{20, 19, fractalColumns(ElementType::Half)};
    EXPECT_EQ(layout.offsetOf(1, 0), 16U);
    EXPECT_EQ(layout.offsetOf(0, 16), 512U);
    EXPECT_EQ(layout.offsetOf(17, 18), 786U);
    EXPECT_EQ(layout.size(), 1024U);
}

// Small integers, so that every sum is exact, in fractals whose padding and gaps are NaN.
struct Fractals {
    Fractals(ElementType type, int64_t outers, int64_t depth, bool depthFirst, std::mt19937& random)
        : values(outers * depth) {
        const int64_t c0 = 256 / bitsOf(type);
        const int64_t outerStride = depthFirst ? depth / c0 + 2 : 1;
        const int64_t depthStride = depthFirst ? 1 : outers / 16 + 2;
        bytes.assign((outers / 16 + 2) * (depth / c0 + 2) * 512, 0xFF);
        for (int64_t i = 0; i < outers * depth; ++i) {
            const int64_t outer = i / depth;
            const int64_t k = i % depth;
            const int64_t offset =
                (outer / 16 * outerStride + k / c0 * depthStride) * 16 * c0 + outer % 16 * c0 + k % c0;
            values[i] = static_cast<int>(random() % 201) - 100;
            visitFloatType(type, [&]<typename T>(T) { reinterpret_cast<T*>(bytes.data())[offset] = T(values[i]); });
        }
        operand = fractalOperand(bytes.data(), type, outerStride, depthStride);
    }

    std::vector<int> values;
    std::vector<uint8_t> bytes;
    Operand operand;
};

TEST(Gemm, MultipliesRaggedFractalsExactly) {
    std::mt19937 random(1);
    const int64_t shapes[][3] = {{1, 1, 1},    {2, 16, 7},   {3, 17, 8},   {4, 33, 17},   {5, 15, 0},
                                 {6, 32, 32},  {23, 35, 41}, {250, 18, 9}, {13, 20, 515}, {1, 130, 19},
                                 {3, 113, 33}, {11, 96, 18}, {1030, 65, 3}};
    for (const auto& shape : shapes) {
        const int64_t m = shape[0];
        const int64_t n = shape[1];
        const int64_t k = shape[2];
        for (const ElementType type : {ElementType::Half, ElementType::BFloat16, ElementType::Float}) {
            for (const Start start : {Start::Zero, Start::Sums, Start::Bias}) {
                SCOPED_TRACE(testing::Message() << m << "x" << n << "x" << k << " " << nameOf(type) << " start "
                                                << static_cast<int>(start));
                const Fractals a(type, m, k, start == Start::Sums, random);
                const Fractals b(type, n, k, true, random);
                const int64_t panelStride = m / 16 + 2;
                std::vector<float> before((n / 16 + 1) * panelStride * 256);
                for (size_t i = 0; i < before.size(); ++i) before[i] = static_cast<float>(i % 1009);
                const std::vector<float> bias(before.rbegin(), before.rbegin() + n);
                std::vector<float> expected = before;
                for (int64_t i = 0; i < m * n; ++i) {
                    const int* left = a.values.data() + i / n * k;
                    const int* right = b.values.data() + i % n * k;
                    int sum = 0;
                    for (int64_t p = 0; p < k; ++p) sum += left[p] * right[p];
                    float& cell = expected[i % n / 16 * panelStride * 256 + i / n * 16 + i % n % 16];
                    cell = static_cast<float>(sum) + (start == Start::Sums   ? cell
                                                      : start == Start::Bias ? bias[i % n]
                                                                             : 0);
                }
                test::forEachSimdTarget([&] {
                    std::vector<float> c = before;
                    multiply({m, n, k, a.operand, b.operand, fractalSums(c.data(), panelStride), start, bias.data()});
                    EXPECT_TRUE(test::near(c, expected, 0));
                });
            }
        }
    }
}

TEST(Gemm, SumsByFractalsWhereverKIsCut) {
    std::mt19937 random(4);
    std::normal_distribution<float> normal;
    for (const auto& [m, n, k] : {std::array<int64_t, 3>{1, 70, 37}, {7, 32, 16}, {29, 45, 1100}}) {
        std::vector<float> a(m * k), b(n * k), expected(m * n);
        for (std::vector<float>* values : {&a, &b}) std::ranges::generate(*values, [&] { return normal(random); });
        for (int64_t i = 0; i < m * n; ++i) {
            for (int64_t first = 0; first < k; first += 16) {
                float run = 0;
                for (int64_t p = first; p < std::min(k, first + 16); ++p)
                    run = std::fma(a[i / n * k + p], b[i % n * k + p], run);
                expected[i] += run;
            }
        }
        for (const int64_t cut : {16, 48, 4096}) {
            std::vector<float> c(m * n);
            Product product = {.m = m, .n = n, .k = 0, .a = {}, .b = {}, .c = {c.data(), n}, .addsByFractals = true};
            const int64_t depth = k;
            test::forEachSimdTarget([&] {
                for (int64_t first = 0; first < depth; first += cut) {
                    product.k = std::min(cut, depth - first);
                    product.a = {&a[first], ElementType::Float, Axis::linear(depth), Axis::linear(1)};
                    product.b = {&b[first], ElementType::Float, Axis::linear(depth), Axis::linear(1)};
                    product.start = first == 0 ? Start::Zero : Start::Sums;
                    multiply(product);
                }
                EXPECT_TRUE(test::near(c, expected, 0)) << depth << " cut at " << cut;
            });
        }
    }
}

// With two steps of k, the sum is one fused multiply-add onto a product that is exact.
TEST(Gemm, RoundsEachMultiplyAddOnce) {
    constexpr int64_t kSide = 200;
    std::mt19937 random(2);
    std::vector<float> a(2 * kSide), b(2 * kSide), expected(kSide * kSide);
    for (int64_t i = 0; i < kSide; ++i) {
        // Products just beside half a unit in the last place of the addend, which two roundings would get wrong.
        const float nudge = static_cast<float>(random() % 5) * 0x1p-23F;
        const float scale = i % 7 == 0 ? 0x1p-63F : 1;
        a[2 * i] = (1 + static_cast<float>(random() % 1000) * 0x1p-23F) * scale;
        a[2 * i + 1] = (i % 2 == 0 ? 1 + nudge : -1 - nudge) * 0x1p-12F * scale;
        b[2 * i] = scale;
        b[2 * i + 1] = (1 - nudge) * 0x1p-12F * scale;
    }
    for (int64_t i = 0; i < kSide * kSide; ++i) {
        expected[i] = std::fma(a[i / kSide * 2 + 1], b[i % kSide * 2 + 1], a[i / kSide * 2] * b[i % kSide * 2]);
    }
    const auto pairs = [](const std::vector<float>& values) {
        return Operand{values.data(), ElementType::Float, Axis::linear(2), Axis::linear(1)};
    };
    test::forEachSimdTarget([&] {
        std::vector<float> c(expected.size());
        multiply({kSide, kSide, 2, pairs(a), pairs(b), {c.data(), kSide}});
        EXPECT_TRUE(test::near(c, expected, 0));
    });
}

TEST(Gemm, RoundsBothOperands) {
    constexpr float kUnit = 0x1p-10F;
    const std::vector<float> values = {1 + kUnit / 2, -1 - 1.5F * kUnit, 1 + 0.75F * kUnit,
                                       1 + kUnit / 4, 0x1p20F,           NAN};
    const std::pair<OperandRounding, std::vector<float>> cases[] = {
        {OperandRounding::None, values},
        {OperandRounding::Hf32NearestEven, {1, -1 - 2 * kUnit, 1 + kUnit, 1, 0x1p20F, NAN}},
        {OperandRounding::Hf32NearestAway, {1 + kUnit, -1 - 2 * kUnit, 1 + kUnit, 1, 0x1p20F, NAN}},
        {OperandRounding::Hf32NearestZero, {1, -1 - kUnit, 1 + kUnit, 1, 0x1p20F, NAN}},
        {OperandRounding::Half, {1, -1 - 2 * kUnit, 1 + kUnit, 1, INFINITY, NAN}}};
    const float one = 1;
    const Operand many{values.data(), ElementType::Float, {}, {}};
    const Operand single{&one, ElementType::Float, {}, {}};
    test::forEachSimdTarget([&] {
        for (const auto& [rounding, expected] : cases) {
            std::vector<float> c(values.size());
            multiply({.m = 6, .n = 1, .k = 1, .a = many, .b = single, .c = {c.data(), 1}, .rounding = rounding});
            EXPECT_TRUE(test::near(c, expected, 0));
            multiply({.m = 1, .n = 6, .k = 1, .a = single, .b = many, .c = {c.data(), 6}, .rounding = rounding});
            EXPECT_TRUE(test::near(c, expected, 0));
        }
    });
}

}  // namespace
}  // namespace belay::numeric
