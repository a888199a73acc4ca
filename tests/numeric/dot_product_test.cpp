#include "numeric/dot_product.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "numeric/convert.h"
#include "support/compare.h"
#include "support/simd_sweep.h"

namespace belay::numeric {
namespace {

using enum ElementType;

enum class Lie : uint8_t { DepthContiguous, OuterContiguous, DepthInFractals, OuterInFractals };
constexpr Lie kLies[] = {Lie::DepthContiguous, Lie::OuterContiguous, Lie::DepthInFractals, Lie::OuterInFractals};

// `values` is [outer][depth]. The gaps hold NaN, or -1 in integers.
struct Stored {
    Stored(ElementType type, Lie lie, const std::vector<float>& values, int64_t outers) {
        const int64_t depth = std::ssize(values) / outers;
        const int64_t c0 = fractalColumns(type);
        const std::pair<Axis, Axis> axes[] = {{Axis::linear(depth + 3), Axis::linear(1)},
                                              {Axis::linear(1), Axis::linear(outers + 1)},
                                              {Axis::linear(c0), Axis::blocked(c0, 1, (outers + 2) * c0)},
                                              {Axis::blocked(c0, 1, (depth + 2) * c0), Axis::linear(c0)}};
        const auto [outer, along] = axes[static_cast<int>(lie)];
        bytes.assign(bytesOf(type, outer.offsetOf(outers - 1) + along.offsetOf(depth - 1) + c0), 0xFF);
        for (int64_t i = 0; i < outers * depth; ++i) {
            const int64_t at = outer.offsetOf(i / depth) + along.offsetOf(i % depth);
            if (type == Int8) {
                bytes[at] = static_cast<int8_t>(values[i]);
            } else {
                visitFloatType(type, [&]<typename T>(T) { reinterpret_cast<T*>(bytes.data())[at] = T(values[i]); });
            }
        }
        operand = {bytes.data(), type, outer, along};
    }

    std::vector<uint8_t> bytes;
    Operand operand;
};

std::vector<float> integersUpTo(int largest, int64_t count, std::mt19937& random) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(static_cast<int>(random() % (2 * largest + 1)) - largest);
    return values;
}

struct Factors {
    int64_t m;
    int64_t n;
    int64_t k;
    std::vector<float> a;
    std::vector<float> b;

    double sumAt(int64_t row, int64_t column) const {
        double sum = 0;
        for (int64_t p = 0; p < k; ++p) sum += double{a[row * k + p]} * b[column * k + p];
        return sum;
    }
};

// Every sum is exact in float, so there is one right result. Its rows have a gap that must stay as it was.
void expectProduct(const Factors& factors, ElementType type, Lie ofA, Lie ofB, ElementType resultType) {
    const int64_t pitch = factors.n + 1;
    std::vector<float> expected(factors.m * pitch, 7);
    std::vector<uint8_t> before(bytesOf(resultType, expected.size()));
    narrowFromFloat(resultType, expected.data(), before.data(), expected.size());
    for (int64_t i = 0; i < factors.m * factors.n; ++i) {
        const auto sum = static_cast<float>(factors.sumAt(i / factors.n, i % factors.n));
        visitFloatType(resultType, [&]<typename T>(T) { expected[i / factors.n * pitch + i % factors.n] = T(sum); });
    }
    const Stored a(type, ofA, factors.a, factors.m);
    const Stored b(type, ofB, factors.b, factors.n);
    const Product product{factors.m, factors.n, factors.k, a.operand, b.operand, {}};
    test::forEachSimdLevel([&] {
        if (!suitsDots(product)) return;
        std::vector<uint8_t> result = before;
        multiplyByDots(product, {result.data(), resultType, pitch});
        std::vector<float> widened(expected.size());
        widenToFloat(resultType, result.data(), widened.data(), widened.size());
        EXPECT_TRUE(test::near(widened, expected, 0));
    });
}

class Dots : public testing::Test {
protected:
    void SetUp() override {
        if (dotUnitForBFloat16() == DotUnit::None) GTEST_SKIP() << "this CPU has no dot unit";
    }

    Factors randomFactors(int64_t m, int64_t n, int64_t k, int largest) {
        return {m, n, k, integersUpTo(largest, m * k, random_), integersUpTo(largest, n * k, random_)};
    }

    std::mt19937 random_{1};
};

TEST_F(Dots, TakeEveryLayoutAndRaggedSize) {
    const int64_t sizes[][3] = {{9, 1, 16}, {12, 17, 33}, {16, 32, 64}, {21, 47, 95}, {39, 70, 601}, {70, 33, 31}};
    for (const auto& [m, n, k] : sizes) {
        const Factors factors = randomFactors(m, n, k, 15);
        for (const ElementType type : {Half, BFloat16}) {
            for (const Lie ofA : {Lie::DepthContiguous, Lie::OuterContiguous}) {
                for (const Lie ofB : kLies) {
                    SCOPED_TRACE(testing::Message() << m << "x" << n << "x" << k << " " << nameOf(type) << " lies "
                                                    << static_cast<int>(ofA) << static_cast<int>(ofB));
                    expectProduct(factors, type, ofA, ofB, random_() % 2 == 0 ? type : Float);
                }
            }
        }
    }
}

TEST_F(Dots, CarrySumsAcrossBlocksOfRowsAndOfK) {
    for (const Factors& factors : {randomFactors(131, 35, 9001, 7), randomFactors(1100, 35, 40, 7)}) {
        for (const ElementType type : {Half, BFloat16}) {
            expectProduct(factors, type, Lie::DepthContiguous, Lie::OuterInFractals, Float);
        }
    }
}

// One product in each sum, with all 22 of its bits.
TEST_F(Dots, KeepEveryBitOfAHalf) {
    Factors factors = randomFactors(40, 37, 40, 2047);
    for (int64_t i = 0; i < 40 * 40; ++i) factors.a[i] *= i % 41 != 0 ? 0 : i % 2 == 0 ? 0x1p-24F : 1;
    for (int64_t i = 0; i < 37 * 40; i += 3) factors.b[i] *= 0x1p-24F;
    expectProduct(factors, Half, Lie::DepthContiguous, Lie::OuterInFractals, Float);
}

TEST_F(Dots, FlushNothingToZero) {
    // Subnormal elements on either side, and normal ones with subnormal products.
    const std::pair<float, float> scales[] = {
        {0x1p-133F, 0x1p40F}, {0x1p40F, 0x1p-133F}, {0x1p-56F, 0x1p-85F}, {0x1p-70F, 0x1p-70F}, {0x1p-56F, 0x1p-56F}};
    for (const auto& [ofA, ofB] : scales) {
        Factors factors = randomFactors(35, 100, 700, 5);
        for (int64_t p = 0; p < 700; ++p) {
            factors.a[33 * 700 + p] *= ofA;
            factors.b[70 * 700 + p] *= p < 650 ? 0 : ofB;
        }
        for (const ElementType result : {BFloat16, Float}) {
            expectProduct(factors, BFloat16, Lie::DepthContiguous, Lie::OuterInFractals, result);
        }
    }
}

TEST_F(Dots, KeepInfinitiesAndNans) {
    for (const ElementType type : {Half, BFloat16}) {
        for (const bool inA : {false, true}) {
            Factors factors = randomFactors(20, 70, 45, 9);
            std::vector<float>& values = inA ? factors.a : factors.b;
            values[3 * 45 + 44] = INFINITY;
            values[17 * 45 + 2] = NAN;
            expectProduct(factors, type, Lie::DepthContiguous, Lie::OuterInFractals, type);
        }
    }
}

TEST_F(Dots, AddBytesOntoSumsThatSaturate) {
    const int64_t sizes[][3] = {{1, 1, 1}, {7, 19, 33}, {16, 32, 64}, {45, 50, 1000}};
    for (const auto& [m, n, k] : sizes) {
        Factors factors = randomFactors(m, n, k, 127);
        factors.a[0] = factors.b[0] = -128;
        const Stored a(Int8, Lie::DepthInFractals, factors.a, m);
        const Stored b(Int8, Lie::DepthContiguous, factors.b, n);
        std::vector<int32_t> before(m * 64);
        for (int32_t& sum : before)
            sum = static_cast<int32_t>(random_() % 2 == 0 ? INT32_MAX - random_() % 9999 : random_());
        for (const Start start : {Start::Zero, Start::Sums, Start::Bias}) {
            std::vector<int32_t> expected = before;
            for (int64_t row = 0; row < m; ++row) {
                for (int64_t column = 0; column < n; ++column) {
                    const double first =
                        start == Start::Zero ? 0 : before[(start == Start::Sums ? row * 64 : 0) + column];
                    expected[row * 64 + column] = static_cast<int32_t>(
                        std::clamp<double>(first + factors.sumAt(row, column), INT32_MIN, INT32_MAX));
                }
            }
            test::forEachSimdLevel([&, rows = m, columns = n, depth = k] {
                if (dotUnitForBytes() == DotUnit::None) return;
                std::vector<int32_t> c = before;
                multiplyBytesByDots(
                    {rows, columns, depth, a.operand, b.operand, c.data(), 64, 16, start, before.data()});
                EXPECT_EQ(c, expected);
            });
        }
    }
}

}  // namespace
}  // namespace belay::numeric
