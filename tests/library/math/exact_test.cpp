// The functions whose results are exact: logic, selection, integer powers and running sums. And the host queries.
#include <random>

#include "harness.h"

namespace belay::test {
namespace {

using namespace AscendC;

constexpr uint32_t kCount = 1003;
constexpr Arch kNewer = Arch::Dav3510;

// Any bits, with many zeros of both signs, small numbers and infinities.
template <typename T>
std::vector<T> anyBits(uint32_t seed) {
    std::mt19937_64 random(seed);
    std::vector<T> values(kCount);
    for (T& value : values) {
        const uint64_t bits = random();
        std::memcpy(static_cast<void*>(&value), &bits, sizeof(T));
        const uint64_t kind = random() % 6;
        if (kind < 3) value = static_cast<T>(kind == 0 ? 0 : static_cast<int>(bits % 11) - 5);
        if constexpr (!std::is_integral_v<T>) {
            if (kind == 3) value = static_cast<T>(bits % 3 == 0 ? -0.0F : bits % 3 == 1 ? INFINITY : -INFINITY);
        }
    }
    return values;
}

template <typename T>
struct Operands {
    // A NaN matches any other.
    template <typename Result, typename Oracle>
    void expect(const char* name, const Body& body, Oracle oracle, Arch arch = kNewer, uint32_t temporary = 0) const {
        const std::vector<Result> actual = elementsOf<Result>(run(
            arch, {kCount, temporary}, {bytesOfAll(x), bytesOfAll(y), bytesOfAll(z)}, kCount * sizeof(Result), body));
        for (size_t i = 0; i < kCount; ++i) {
            const auto expected = static_cast<Result>(oracle(x[i], y[i], z[i]));
            const auto isNan = [](Result value) { return std::isnan(static_cast<float>(value)); };
            ASSERT_TRUE(actual[i] == expected || (isNan(actual[i]) && isNan(expected)))
                << name << " of " << nameOf(kElementType<T>) << ", element " << i;
        }
    }

    std::vector<T> x = anyBits<T>(1);
    std::vector<T> y = anyBits<T>(2);
    std::vector<T> z = anyBits<T>(3);
};

// `call` sees the tensors x, y and z, with dst of T and `truths` of bool; the oracle sees elements x, y and z.
#define BELAY_EXPECT(Result, call, oracle, ...)                                                                     \
    operands.template expect<Result>(                                                                               \
        #call,                                                                                                      \
        [](const Tensors& t) {                                                                                      \
            [[maybe_unused]] const LocalTensor<T> dst = t.dst<T>(), x = t.at<T>(0), y = t.at<T>(1), z = t.at<T>(2); \
            [[maybe_unused]] const LocalTensor<bool> truths = t.dst<bool>();                                        \
            call;                                                                                                   \
        },                                                                                                          \
        [&]([[maybe_unused]] T x, [[maybe_unused]] T y, [[maybe_unused]] T z) { return oracle; } __VA_OPT__(, )     \
            __VA_ARGS__)

template <typename T>
void expectBitwise() {
    const Operands<T> operands;
    BELAY_EXPECT(T, BitwiseAnd(dst, x, y, kCount), x & y);
    BELAY_EXPECT(T, BitwiseOr(dst, x, y, kCount), x | y);
    BELAY_EXPECT(T, BitwiseXor(dst, x, y, kCount), x ^ y);
    BELAY_EXPECT(T, BitwiseNot(dst, x, kCount), ~x);
}

TEST(ExactFunctions, Bitwise) {
    expectBitwise<int8_t>();
    expectBitwise<uint64_t>();
    using T = int16_t;
    const Operands<T> operands;
    for (const Arch arch : kArchs) BELAY_EXPECT(T, Xor(dst, x, y, t.temporary()), x ^ y, arch, 256);
    EXPECT_TRUE(faults(Arch::Dav2201, Kind::Capacity, "256 bytes", {8, 224},
                       [](const Tensors& t) { Xor(t.dst<T>(), t.at<T>(0), t.at<T>(1), t.temporary()); }));
    EXPECT_TRUE(faults(Arch::Dav2201, Kind::Unsupported, "BitwiseNot does not exist on dav-2201", {8},
                       [](const Tensors& t) { BitwiseNot(t.dst<T>(), t.at<T>(0), 8); }));
}

constexpr LogicalOrsConfig kScalarFirst{false, 0};

template <typename T>
void expectLogical() {
    const Operands<T> operands;
    const auto is = [](T value) { return static_cast<float>(value) != 0; };
    BELAY_EXPECT(uint8_t, LogicalAnd(truths, x, y, kCount), is(x) && is(y));
    BELAY_EXPECT(uint8_t, LogicalOr(truths, x, y, kCount), is(x) || is(y));
    BELAY_EXPECT(uint8_t, LogicalXor(truths, x, y, kCount), is(x) != is(y));
    BELAY_EXPECT(uint8_t, LogicalNot(truths, x, kCount), !is(x));
    BELAY_EXPECT(uint8_t, LogicalAnds(truths, T(3), x, kCount), is(x));
    BELAY_EXPECT(uint8_t, LogicalAnds(truths, x, y[5], kCount), is(x) && is(operands.y[5]));
    BELAY_EXPECT(uint8_t, LogicalOrs<kScalarFirst>(truths, y[6], x, kCount), is(x) || is(operands.y[6]));
    BELAY_EXPECT(T, (LogicalNot(t.at<bool>(4), z, kCount), Where(dst, x, y, t.at<bool>(4), kCount)), is(z) ? y : x);
    BELAY_EXPECT(T, (LogicalNot(t.at<bool>(2), y, kCount), Where(dst, T(7), T(9), t.at<bool>(2), kCount)),
                 is(y) ? 9 : 7);
    const auto clamp = [](T value, T low, T high) {
        for (const T bound : {low, high}) {
            if (std::isnan(static_cast<float>(bound))) return bound;
        }
        const T raised = value < low ? low : value;
        return raised > high ? high : raised;
    };
    BELAY_EXPECT(T, Clamp(dst, x, y, z, kCount), clamp(x, y, z));
    BELAY_EXPECT(T, Clamp(dst, x, T(2), T(100), kCount), clamp(x, T(2), T(100)));
}

TEST(ExactFunctions, LogicSelectionAndClamping) {
    expectLogical<uint8_t>();
    expectLogical<bfloat16_t>();
    expectLogical<float>();
    expectLogical<int64_t>();
    using T = int64_t;
    const Operands<T> operands;
    BELAY_EXPECT(T, Sign(dst, x), (x > 0) - (x < 0));
}

template <typename T>
void expectClassified() {
    const Operands<T> operands;
    BELAY_EXPECT(uint8_t, IsFinite(truths, x, kCount), std::isfinite(static_cast<float>(x)));
    BELAY_EXPECT(T, IsFinite(dst, x, kCount), std::isfinite(static_cast<float>(x)) ? 1.0F : 0.0F);
    BELAY_EXPECT(T, IsInf(dst, x, t.temporary(), kCount), std::isinf(static_cast<float>(x)) ? 1.0F : 0.0F);
    BELAY_EXPECT(uint8_t, (Sub(x, x, y, kCount), PipeBarrier<PIPE_V>(), IsNan(truths, x, kCount)),
                 std::isnan(static_cast<float>(x) - static_cast<float>(y)));
}

TEST(ExactFunctions, Classification) {
    expectClassified<half>();
    expectClassified<float>();
}

int64_t wrappingPower(int64_t base, int64_t exponent) {
    if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
    uint64_t result = 1;
    for (auto square = static_cast<uint64_t>(base); exponent != 0; exponent /= 2, square *= square) {
        if (exponent % 2 != 0) result *= square;
    }
    return static_cast<int64_t>(result);
}

template <typename T>
void expectPowers(Arch arch) {
    const Operands<T> operands;
    BELAY_EXPECT(T, Power(dst, x, y, t.temporary()), wrappingPower(x, y), arch, 1536);
    BELAY_EXPECT(T, Power(dst, x, T(5), t.temporary()), wrappingPower(x, 5), arch, 40000);
    BELAY_EXPECT(T, Power(dst, T(-1), y, t.temporary()), wrappingPower(T(-1), y), arch, 1792);
    BELAY_EXPECT(T, Power(dst, x, T(-3), t.temporary()), wrappingPower(x, T(-3)), arch, 1792);
}

TEST(ExactFunctions, IntegerPowers) {
    for (const Arch arch : kArchs) expectPowers<int32_t>(arch);
    expectPowers<int8_t>(kNewer);
    expectPowers<uint16_t>(kNewer);
    expectPowers<uint32_t>(kNewer);
}

template <typename T>
void expectSums(Arch arch, CumSumInfo shape, CumSumConfig config) {
    SCOPED_TRACE(testing::Message() << shape.outter << " by " << shape.inner << ", last axis " << config.isLastAxis);
    const uint32_t count = shape.outter * shape.inner;
    std::mt19937 random(count);
    std::vector<T> values;
    std::vector<double> sums;
    for (uint32_t i = 0; i < count; ++i) {
        // Float holds these sums exactly, and half does not.
        values.push_back(T(static_cast<int>(random() % 2001) - 1000));
        const bool starts = config.isLastAxis ? i % shape.inner == 0 : i < shape.inner;
        sums.push_back(static_cast<float>(values[i]) + (starts ? 0 : sums[i - (config.isLastAxis ? 1 : shape.inner)]));
    }
    std::vector<T> expected(sums.begin(), sums.end());
    // The last row goes after the result.
    expected.insert(expected.end(), sums.end() - shape.inner, sums.end());
    const Body body = [&](const Tensors& t) {
        device::cumSum(t.dst<T>().operand(), t.dst<T>()[count].operand(), t.at<T>(0).operand(), t.temporary(), shape,
                       config);
    };
    uint32_t most = 0;
    uint32_t least = 0;
    GetCumSumMaxMinTmpSize(ge::Shape({shape.outter, shape.inner}), sizeof(T), config.isLastAxis, false, most, least);
    for (const uint32_t bytes : {least, most}) {
        const Bytes result =
            run(arch, {count + shape.inner, bytes}, {bytesOfAll(values)}, expected.size() * sizeof(T), body);
        EXPECT_TRUE(sameBits(elementsOf<T>(result), expected));
    }
    if (least != 0) {
        EXPECT_TRUE(faults(arch, Kind::Capacity, "CumSum needs", {count, least - 32}, body));
    }
}

TEST(ExactFunctions, CumSum) {
    for (const Arch arch : kArchs) {
        const auto algorithm = static_cast<CumSumAlgorithm>(arch == kNewer);
        for (const bool lastAxis : {false, true}) {
            for (const CumSumInfo shape : {CumSumInfo{1, 16}, {37, 48}, {75, 16}, {3, 272}}) {
                expectSums<float>(arch, shape, {lastAxis, false, true, algorithm});
                expectSums<half>(arch, shape, {lastAxis, false, true, algorithm});
            }
            expectSums<float>(arch, {19, 8}, {lastAxis, false, true});
        }
    }
    const auto refuses = [](const char* text, CumSumInfo shape) {
        return faults(kNewer, Kind::BadParameter, text, {64},
                      [&](const Tensors& t) { CumSum(t.dst<float>(), t.at<float>(1), t.at<float>(0), shape); });
    };
    EXPECT_TRUE(refuses("a row of 20 bytes", {2, 5}));
    EXPECT_TRUE(refuses("outter", {0, 8}));
    EXPECT_TRUE(refuses("outter", {~0U, 8}));
}

// The expected sizes follow from the vendor's rules.
TEST(MathQueries, GiveTheVendorsSizes) {
    uint32_t a = 0;
    uint32_t b = 0;
#define BELAY_EXPECT_PAIR(query, first, second) EXPECT_EQ((query, std::pair(a, b)), std::pair(first##U, second##U))
    const ge::Shape shape({10, 100});
    const ge::Shape scalar({1});
    queryFor(Arch::Dav2201);
    BELAY_EXPECT_PAIR(GetSinMaxMinTmpSize(shape, 4, true, a, b), 8000, 512);
    BELAY_EXPECT_PAIR(GetAtanMaxMinTmpSize(scalar, 2, false, a, b), 3072, 3072);
    BELAY_EXPECT_PAIR(GetAcoshMaxMinTmpSize(scalar, 4, false, a, b), 1024, 256);
    BELAY_EXPECT_PAIR(GetExpMaxMinTmpSize(shape, 2, false, a, b), 16000, 1024);
    BELAY_EXPECT_PAIR(GetLog2MaxMinTmpSize(shape, 2, false, a, b), 4000, 256);
    BELAY_EXPECT_PAIR(GetGeluMaxMinTmpSize(shape, 2, a, b), 12000, 768);
    BELAY_EXPECT_PAIR(GetClampMaxMinTmpSize(shape, 4, false, a, b), 1000, 64);
    BELAY_EXPECT_PAIR(GetLgammaMaxMinTmpSize(shape, 2, false, a, b), 52000, 6656);
    BELAY_EXPECT_PAIR(GetLgammaTmpBufferFactorSize(2, a, b), 13, 0);
    BELAY_EXPECT_PAIR(GetPowerMaxMinTmpSize(shape, shape, false, 2, false, a, b), 28256, 2048);
    BELAY_EXPECT_PAIR(GetPowerMaxMinTmpSize(scalar, shape, true, 4, false, a, b), 28000, 1792);
    BELAY_EXPECT_PAIR(GetPowerTmpBufferFactorSize(true, false, false, 4, a, b), 5, 256);
    BELAY_EXPECT_PAIR(GetCumSumMaxMinTmpSize(ge::Shape({20, 16}), 2, true, false, a, b), 3072, 1536);
    queryFor(kNewer);
    BELAY_EXPECT_PAIR(GetPowerMaxMinTmpSize(shape, scalar, false, 2, false, a, b), 12000, 12000);
    BELAY_EXPECT_PAIR(GetDigammaMaxMinTmpSize(shape, 2, false, a, b), 8000, 8000);
    BELAY_EXPECT_PAIR(GetCosMaxMinTmpSize(CosConfig{CosAlgo::RADIAN_REDUCTION}, shape, 2, false, a, b), 8224, 8224);
    BELAY_EXPECT_PAIR(GetCosMaxMinTmpSize(defaultCosConfig, shape, 2, false, a, b), 0, 0);
    BELAY_EXPECT_PAIR(GetSinTmpBufferFactorSize(SinConfig{SinAlgo::RADIAN_REDUCTION}, 4, a, b), 2, 32);

    testing::internal::CaptureStderr();
    BELAY_EXPECT_PAIR(GetErfcMaxMinTmpSize(ge::Shape({1 << 30}), 4, false, a, b), 0, 0);
    EXPECT_FALSE(GetExpMaxMinTmpSize(ge::Shape({-1}), 4, false, a, b));
    EXPECT_FALSE(GetExpMaxMinTmpSize(shape, 3, false, a, b));
    EXPECT_NE(testing::internal::GetCapturedStderr().find("GetErfcMaxMinTmpSize: 30064771072 bytes"),
              std::string::npos);
}

}  // namespace
}  // namespace belay::test
