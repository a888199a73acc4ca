// Every function of floats against double precision.
#include <cfloat>
#include <numbers>
#include <random>

#include "harness.h"

namespace belay::test {
namespace {

using namespace AscendC;
using std::numbers::pi;

constexpr double kInfinity = INFINITY;

struct Range {
    double low;
    double high;
};

struct Accuracy {
    double ulps;
    double absolute = 0;
};

enum class On : uint8_t { Both, Newer, NewerInFloat };

struct Case {
    const char* name;
    void (*inFloat)(const Tensors&);
    void (*inHalf)(const Tensors&);
    double (*oracle)(double x, double y, double z);
    void (*query)(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least);
    Range typical;
    Accuracy accuracy;
    On on = On::Both;
    bool (*covers)(double x, double y) = nullptr;
};

// `call` sees the tensors dst, x, y and z, the buffer tmp and the count n; the oracle sees the numbers x, y and z.
#define BELAY_CALL_IN(T, call)                                                                                  \
    [](const Tensors& t) {                                                                                      \
        using E [[maybe_unused]] = T;                                                                           \
        [[maybe_unused]] const LocalTensor<T> dst = t.dst<T>(), x = t.at<T>(0), y = t.at<T>(1), z = t.at<T>(2); \
        [[maybe_unused]] const LocalTensor<uint8_t> tmp = t.temporary();                                        \
        [[maybe_unused]] const uint32_t n = t.count;                                                            \
        call;                                                                                                   \
    }
#define BELAY_CASE(call, oracle, query, ...)                                                                        \
    {                                                                                                               \
#call, BELAY_CALL_IN(float, call), BELAY_CALL_IN(half, call),                                               \
            []([[maybe_unused]] double x, [[maybe_unused]] double y,                                                \
               [[maybe_unused]] double z) -> double { return oracle; }, [](const ge::Shape& shape, uint32_t size,   \
                                                                           uint32_t& most,                          \
                                                                           uint32_t& least) { query; }, __VA_ARGS__ \
    }
#define BELAY_QUERY(Name) Get##Name##MaxMinTmpSize(shape, size, false, most, least)
#define BELAY_QUERY_WITH(Name, first) Get##Name##MaxMinTmpSize(first, shape, size, false, most, least)
#define BELAY_PLAIN(Name, oracle, ...) BELAY_CASE(Name(dst, x, tmp, n), oracle, BELAY_QUERY(Name), __VA_ARGS__)
#define BELAY_POWER_QUERY(a, b) GetPowerMaxMinTmpSize(a, b, false, size, false, most, least)

const platform_ascendc::PlatformAscendC kPlatform(nullptr);
const ge::Shape kScalar({1});
constexpr AtanConfig kAtan{AtanAlgo::POLYNOMIAL_APPROXIMATION};
constexpr CosConfig kCos{CosAlgo::RADIAN_REDUCTION};
constexpr ErfConfig kErf{ErfAlgo::SUBSECTION_POLYNOMIAL_APPROXIMATION};
constexpr FmodConfig kFmod{FmodAlgo::ITERATION_COMPENSATION};
constexpr FmodConfig kShortFmod{FmodAlgo::ITERATION_COMPENSATION, 3};
constexpr PowerConfig kPower{PowerAlgo::DOUBLE_FLOAT_TECH};
constexpr SinConfig kSin{SinAlgo::RADIAN_REDUCTION};
constexpr TanhConfig kTanh{TanhAlgo::SUBSECTION_COMPENSATION};

bool plainAngle(double x, double) { return !std::isfinite(x) || std::abs(x) <= 65504; }
template <int bits>
bool quotientBelow(double x, double y) {
    return !std::isfinite(x / y) || std::abs(x / y) < std::ldexp(1, bits);
}
bool modestFactor(double x, double) { return !(std::abs(x) > 100); }
bool clearOfOverflow(double x, double y) { return !(std::abs(std::abs(std::pow(x, y)) / FLT_MAX - 1) < 1e-4); }

double swish(double x, double beta) { return x / (1 + std::exp(-beta * x)); }
double gelu(double x) { return swish(x, std::sqrt(8 / pi) * (1 + 0.044715 * x * x)); }
double fasterGeluV2(double x) {
    const double clipped = std::min(std::abs(0.7071 * x), 1.769) - 1.769;
    return x * (std::copysign(0.5 - 0.1444 * clipped * clipped, x + 1e-12) + 0.5);
}
// A NaN stays one.
double atLeast(double x, double bound) { return x < bound ? bound : x; }

// The slope of lgamma.
double digamma(double x) {
    if (x == 0) return -1 / x;
    if (x < 0) return x == std::floor(x) ? NAN : digamma(1 - x) - pi / std::tan(pi * (x - std::rint(x)));
    if (std::isinf(x)) return x;
    const long double step = x * 1e-6L;
    return static_cast<double>((std::lgamma(x + step) - std::lgamma(x - step)) / (2 * step));
}

// clang-format off
const Case kCases[] = {
    BELAY_PLAIN(Sin, std::sin(x), {-300, 300}, {3}, On::Both, plainAngle),
    BELAY_PLAIN(Cos, std::cos(x), {-65504, 65504}, {3}, On::Both, plainAngle),
    BELAY_PLAIN(Tan, std::tan(x), {-20, 20}, {5}, On::Both, plainAngle),
    BELAY_CASE((Sin<E, false, kSin>(dst, x, tmp)), std::sin(x), BELAY_QUERY_WITH(Sin, kSin), {-2e5, 2e5}, {3, 1e-11}, On::Newer),
    BELAY_CASE((Cos<E, false, kCos>(dst, x, tmp)), std::cos(x), BELAY_QUERY_WITH(Cos, kCos), {-1e9, 1e9}, {3, 1e-11}, On::Newer),
    BELAY_CASE(SinCos(dst, y, x, tmp, n), std::sin(x), BELAY_QUERY_WITH(SinCos, kPlatform), {-9, 9}, {3, 1e-11}, On::Newer),
    BELAY_CASE(SinCos(y, dst, x, tmp, n), std::cos(x), BELAY_QUERY_WITH(SinCos, kPlatform), {-9, 9}, {3, 1e-11}, On::Newer),
    BELAY_PLAIN(Asin, std::asin(x), {-1, 1}, {3}),
    BELAY_PLAIN(Acos, std::acos(x), {-1, 1}, {3}),
    BELAY_PLAIN(Atan, std::atan(x), {-4, 4}, {3}),
    BELAY_CASE((Atan<E, false, kAtan>(dst, x)), std::atan(x), BELAY_QUERY(Atan), {-40, 40}, {3}, On::NewerInFloat),
    BELAY_PLAIN(Sinh, std::sinh(x), {-90, 90}, {5}),
    BELAY_PLAIN(Cosh, std::cosh(x), {-90, 90}, {5}),
    BELAY_PLAIN(Tanh, std::tanh(x), {-3, 3}, {3}),
    BELAY_CASE((Tanh<E, false, kTanh>(dst, x, n)), std::tanh(x), BELAY_QUERY(Tanh), {-12, 12}, {3}, On::Newer),
    BELAY_PLAIN(Asinh, std::asinh(x), {-5, 5}, {3}),
    BELAY_PLAIN(Acosh, std::acosh(x), {1, 3}, {3}),
    BELAY_PLAIN(Atanh, std::atanh(x), {-1, 1}, {3}),
    BELAY_CASE((Exp<E, 12>(dst, x, tmp, n)), std::exp(x), BELAY_QUERY(Exp), {-110, 95}, {3}),
    BELAY_CASE((Exp<E, 0>(dst, x, n)), std::exp(x), BELAY_QUERY(Log), {-20, 20}, {3}),
    BELAY_CASE(Log(dst, x), std::log(x), BELAY_QUERY(Log), {0, 3}, {3}),
    BELAY_CASE(Log10(dst, x, n), std::log10(x), BELAY_QUERY(Log10), {0, 3000}, {3}),
    BELAY_PLAIN(Log2, std::log2(x), {0, 30}, {3}),
    BELAY_PLAIN(Erf, std::erf(x), {-4, 4}, {3}),
    BELAY_CASE((Erf<E, false, kErf>(dst, x)), std::erf(x), BELAY_QUERY(Erf), {-2, 2}, {3}, On::Newer),
    BELAY_PLAIN(Erfc, std::erfc(x), {-3, 11}, {6}),
    BELAY_PLAIN(Lgamma, std::lgamma(x), {0, 5}, {6}, On::Both, [](double x, double) { return !(x < 0 || x >= 5.8); }),
    BELAY_PLAIN(Lgamma, std::lgamma(x), {-5, 0}, {6, 2e-6}, On::Both, [](double x, double) { return !(std::abs(x) >= 5.8); }),
    BELAY_PLAIN(Lgamma, std::lgamma(x), {-12, 12}, {6, 5e-5}),
    BELAY_PLAIN(Digamma, digamma(x), {-6, 9}, {6, 4e-6}),
    BELAY_PLAIN(Floor, std::floor(x), {-9, 9}, {0}),
    BELAY_PLAIN(Ceil, std::ceil(x), {-9, 9}, {0}),
    BELAY_PLAIN(Trunc, std::trunc(x), {-9, 9}, {0}),
    BELAY_PLAIN(Frac, x - std::trunc(x), {-900, 900}, {0}),
    BELAY_PLAIN(Sign, (x > 0) - (x < 0), {-9, 9}, {0}),
    BELAY_CASE(Round(dst, x, tmp, n), std::rint(x), BELAY_QUERY_WITH(Round, kPlatform), {-900, 900}, {0}),
    BELAY_CASE(Rint(dst, x, tmp, n), std::rint(x), BELAY_QUERY_WITH(Rint, kPlatform), {-900, 900}, {0}, On::Newer),
    BELAY_CASE(ClampMin(dst, x, tmp, E(1.5), n), atLeast(x, 1.5), BELAY_QUERY(Clamp), {-9, 9}, {0}),
    BELAY_CASE(ClampMax(dst, x, tmp, E(-2), n), -atLeast(-x, 2), BELAY_QUERY(Clamp), {-9, 9}, {0}),
    BELAY_CASE(Fmod(dst, x, y, tmp, n), std::fmod(x, y), BELAY_QUERY(Fmod), {-900, 900}, {0}, On::Both, quotientBelow<40>),
    BELAY_CASE((Fmod<E, false, kFmod>(dst, x, y)), std::fmod(x, y), BELAY_QUERY(Fmod), {-9, 9}, {0}, On::NewerInFloat),
    BELAY_CASE((Fmod<E, false, kShortFmod>(dst, x, y)), std::fmod(x, y), BELAY_QUERY(Fmod), {-9, 9}, {0}, On::NewerInFloat, quotientBelow<72>),
    BELAY_CASE(Hypot(dst, x, y, tmp), std::hypot(x, y), BELAY_QUERY(Hypot), {-90, 90}, {3}, On::Newer),
    BELAY_CASE(Fma(dst, x, y, z, tmp, n), std::fma(x, y, z), BELAY_QUERY_WITH(Fma, kPlatform), {-9, 9}, {0.53}, On::Newer),
    BELAY_CASE(Power(dst, x, y, tmp, n), std::pow(x, y), BELAY_POWER_QUERY(shape, shape), {-9, 9}, {200}, On::Both, clearOfOverflow),
    BELAY_CASE(Power(dst, x, E(-3), tmp), std::pow(x, -3), BELAY_POWER_QUERY(shape, kScalar), {-9, 9}, {200}),
    BELAY_CASE(Power(dst, E(2.5), x, tmp), std::pow(2.5, x), BELAY_POWER_QUERY(kScalar, shape), {-9, 9}, {200}),
    BELAY_CASE((Power<E, false, kPower>(dst, x, y, tmp)), std::pow(x, y), BELAY_POWER_QUERY(shape, shape), {0, 25}, {6}, On::Newer),
    BELAY_CASE((Power<E, false, kPower>(dst, x, E(250), tmp)), std::pow(x, 250), BELAY_POWER_QUERY(shape, kScalar), {-1.5, 1.5}, {6}, On::Newer),
    BELAY_PLAIN(Sigmoid, 1 / (1 + std::exp(-x)), {-20, 20}, {3, FLT_MIN}),
    BELAY_CASE(Silu(dst, x, n), swish(x, 1), GetSiluTmpSize(shape, size, false, most, least), {-20, 20}, {4, 1e-8}),
    BELAY_CASE(Swish(dst, x, n, E(0.75)), swish(x, 0.75), GetSwishTmpSize(shape, size, false, most, least), {-9, 9}, {4, 1e-8}),
    BELAY_CASE(Gelu(dst, x, tmp, n), gelu(x), GetGeluMaxMinTmpSize(shape, size, most, least), {-6, 6}, {4, 1e-8}),
    BELAY_CASE((FasterGelu<E, true>(dst, x, tmp, n)), swish(x, 1.702), GetGeluMaxMinTmpSize(shape, size, most, least), {-9, 9}, {4, 1e-8}),
    BELAY_CASE((FasterGeluV2<E, true>(dst, x, tmp, n)), fasterGeluV2(x), GetGeluMaxMinTmpSize(shape, size, most, least), {-4, 4}, {4, 2e-7}),
    BELAY_CASE(GeGLU(dst, x, y, tmp, n), x * gelu(y), BELAY_QUERY(GeGLU), {-4, 4}, {16, 1e-8}, On::Both, modestFactor),
    BELAY_CASE(SwiGLU(dst, x, y, 0.5F, tmp), x * swish(y, 0.5), GetSwiGLUMaxMinTmpSize(shape, size, most, least, false), {-9, 9}, {5, 1e-8}, On::Both, modestFactor),
    BELAY_CASE(ReGlu(dst, x, y, tmp, n), x * atLeast(y, 0), BELAY_QUERY(ReGlu), {-9, 9}, {0.5}),
};
// clang-format on

constexpr double kSpecials[] = {0,     -0.0,   1,       -1,      0.5,      -2.5,      2,          3,          -3,
                                1.5,   4,      1e-6,    -6e-8,   65504,    -65504,    89,         252.898209, 0x1p24,
                                1e-45, -1e-40, FLT_MIN, FLT_MAX, -FLT_MAX, kInfinity, -kInfinity, NAN};
constexpr uint32_t kSamples = 2999;

// Every pair of special values comes first. Of the rest, half are in the range and half of any size.
std::vector<double> samples(const Range& range, size_t operand) {
    constexpr size_t kSpecial = std::size(kSpecials);
    std::mt19937 random(static_cast<uint32_t>(operand));
    const auto between = [&](double low, double high) { return low + (high - low) * std::ldexp(random(), -32); };
    std::vector<double> values;
    for (size_t i = 0; i < kSpecial * kSpecial; ++i)
        values.push_back(kSpecials[(operand == 0 ? i : i / kSpecial) % kSpecial]);
    while (values.size() < kSamples) {
        const double widest = values.size() % 4 == 1 ? 128 : 16;
        values.push_back(values.size() % 2 == 0
                             ? between(range.low, range.high)
                             : std::copysign(std::exp2(between(-widest - 10, widest)), between(-1, 1)));
    }
    return values;
}

template <typename T>
void expectAccurate(const Case& test, Arch arch, void (*call)(const Tensors&)) {
    SCOPED_TRACE(testing::Message() << test.name << " in " << nameOf(kElementType<T>) << " on "
                                    << Device(arch).soc->name);
    constexpr bool kHalf = sizeof(T) == 2;
    std::vector<T> operands[3];
    std::vector<Bytes> sources;
    for (size_t i = 0; i < 3; ++i) {
        for (const double value : samples(test.typical, i)) operands[i].push_back(T(value));
        sources.push_back(bytesOfAll(operands[i]));
    }
    uint32_t most = 1;
    uint32_t least = 1;
    test.query(ge::Shape({kSamples}), sizeof(T), most, least);
    const Bytes result =
        run(arch, {kSamples, std::min(most, Tensors::kMostTemporary)}, sources, kSamples * sizeof(T), call);
    if (least != most) {
        EXPECT_TRUE(result == run(arch, {kSamples, least}, sources, result.size(), call));
    }
    if (least != 0 && arch == Arch::Dav2201) {
        EXPECT_TRUE(faults(arch, Kind::Capacity, std::to_string(least), {kSamples, least - 32}, call));
    }
    const std::vector<T> actual = elementsOf<T>(result);
    for (size_t i = 0; i < kSamples; ++i) {
        const double x = static_cast<float>(operands[0][i]);
        const double y = static_cast<float>(operands[1][i]);
        if (test.covers != nullptr && !test.covers(x, y)) continue;
        const double exact = test.oracle(x, y, static_cast<float>(operands[2][i]));
        const double nearest = static_cast<float>(T(exact));
        const double got = static_cast<float>(actual[i]);
        const double ulp = kHalf ? std::ldexp(1, std::max(std::ilogb(exact), -14) - 10)
                                 : std::ldexp(1, std::max(std::ilogb(exact), -126) - 23);
        const double allowed =
            (kHalf ? std::min(test.accuracy.ulps, 0.53) : test.accuracy.ulps) * ulp + test.accuracy.absolute;
        const bool matches = std::isfinite(nearest) ? std::abs(got - exact) <= allowed
                                                    : got == nearest || (std::isnan(got) && std::isnan(nearest));
        ASSERT_TRUE(matches) << "of " << x << " and " << y << " is " << got << ", expected " << exact;
    }
}

TEST(MathFunctions, MatchDoublePrecisionInAnyBuffer) {
    for (const Arch arch : kArchs) {
        queryFor(arch);
        for (const Case& test : kCases) {
            if (arch == Arch::Dav2201 && test.on != On::Both) {
                EXPECT_TRUE(faults(arch, Kind::Unsupported, "dav-2201", {64}, test.inFloat)) << test.name;
                continue;
            }
            expectAccurate<float>(test, arch, test.inFloat);
            if (test.on == On::NewerInFloat) {
                EXPECT_TRUE(faults(arch, Kind::Unsupported, "half", {64}, test.inHalf)) << test.name;
            } else {
                expectAccurate<half>(test, arch, test.inHalf);
            }
        }
    }
}

TEST(MathFunctions, ExpStopsItsSeriesWhereItIsTold) {
    const Bytes result = run(Arch::Dav2201, {2, 768}, {bytesOfAll<float>({0.5F, -1.25F})}, 8,
                             BELAY_CALL_IN(float, (Exp<float, 2>(dst, x, tmp, n))));
    const std::vector<double> expected = {1 + 0.5 + 0.125, std::exp(-2) * (1 + 0.75 + 0.28125)};
    EXPECT_TRUE(near(elementsOf<float>(result), expected, 0, 3e-7));
}

TEST(MathFunctions, AxpyRoundsOnceAndMayWiden) {
    // The product, 1 + 2^-9 + 2^-20, is no half.
    const Bytes factors = bytesOfAll<half>({1 + 0x1p-10, 3});
    for (const Arch arch : kArchs) {
        const Bytes narrow =
            run(arch, {2, 1024}, {factors, bytesOfAll<half>({-1 - 0x1p-9, kInfinity})}, 4,
                BELAY_CALL_IN(half, (Adds(dst, y, 0, 2), PipeBarrier<PIPE_V>(), Axpy(dst, x, 1 + 0x1p-10, tmp, n))));
        EXPECT_TRUE(sameBits(elementsOf<half>(narrow), {0x1p-20, kInfinity}));
        const Bytes wide = run(
            arch, {2, 1024}, {factors, bytesOfAll<float>({1e5F, -7})}, 8,
            BELAY_CALL_IN(float, (Adds(dst, y, 0, 2), PipeBarrier<PIPE_V>(), Axpy(dst, t.at<half>(0), 16, tmp, n))));
        EXPECT_TRUE(near(elementsOf<float>(wide), std::vector{100016.015625, 41.0}, 0));
    }
}

TEST(MathFunctions, SomeTakeBFloat16) {
    const std::vector<Bytes> sources = {bytesOfAll<bfloat16_t>({3, -5, 0x1p100}), bytesOfAll<bfloat16_t>({4, -1, 0.5})};
    const auto expect = [&](Arch arch, const Body& body, const std::vector<bfloat16_t>& expected) {
        EXPECT_TRUE(sameBits(elementsOf<bfloat16_t>(run(arch, {3, 1536}, sources, 6, body)), expected));
    };
    for (const Arch arch : kArchs)
        expect(arch, BELAY_CALL_IN(bfloat16_t, ReGlu(dst, x, y, tmp, n)), {12, -0.0, 0x1p99});
    expect(Arch::Dav3510, BELAY_CALL_IN(bfloat16_t, Hypot(dst, x, y)), {5, std::sqrt(26), 0x1p100});
    expect(Arch::Dav3510, BELAY_CALL_IN(bfloat16_t, (Power<E, false, kPower>(dst, x, y, tmp))), {81, -0.2, 0x1p50});
    EXPECT_TRUE(
        faults(Arch::Dav3510, Kind::Unsupported, "INTRINSIC", {3}, BELAY_CALL_IN(bfloat16_t, Power(dst, x, y))));
}

TEST(MathFunctions, Dav3510NeedsABufferForSomeOnly) {
    const auto needs = [](const char* bytes, const Body& body) {
        return faults(Arch::Dav3510, Kind::Capacity, bytes, {100, 64}, body);
    };
    EXPECT_TRUE(needs("400 bytes", BELAY_CALL_IN(float, Lgamma(dst, x, tmp, n))));
    EXPECT_TRUE(needs("1024 bytes", BELAY_CALL_IN(half, Digamma(dst, x, tmp, n))));
    EXPECT_TRUE(needs("1056 bytes", BELAY_CALL_IN(float, SinCos(dst, y, x, tmp, n))));
    EXPECT_TRUE(needs("1200 bytes", BELAY_CALL_IN(float, (Power<E, false, kPower>(dst, x, y, tmp)))));
    // With no TPipe, all of UB counts as unused, but the chip would leave these sources alone.
    const std::vector<float> values = {0.25F, -3};
    const Bytes kept =
        run(Arch::Dav3510, {2}, {bytesOfAll(values)}, 8, BELAY_CALL_IN(float, (Tanh(y, x), Trunc(dst, x, tmp))));
    EXPECT_TRUE(near(elementsOf<float>(kept), std::vector{0.0, -3.0}, 0));
}

}  // namespace
}  // namespace belay::test
