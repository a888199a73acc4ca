// The functions of float and of integers.
#include <numbers>

#include "belay/simt/cpp_maths.h"
#include "belay/simt/maths.h"
#include "machine/simt_maths/oracle.h"

namespace belay::test {
namespace {

namespace c = belay_libm;
namespace Simt = AscendC::Simt;

struct UnaryRow {
    const char* name;
    float (*inC)(float);
    float (*inCpp)(float);
    Real (*oracle)(Real);
    // Beyond half a unit in the last place: more such units, and an amount.
    Real units = 0;
    Real amount = 0;
};

Real timesPi(Real x) { return static_cast<float>(x) * std::numbers::pi_v<float>; }
Real besselI(int order, Real x) {
    const Real magnitude = std::fabs(x) > 200 ? kInfinity : std::cyl_bessel_il(order, std::fabs(x));
    return order == 0 ? magnitude : std::copysign(magnitude, x);
}
Real scaledErfc(Real x) {
    return x > 100 ? (1 - 1 / (2 * x * x) + 3 / (4 * x * x * x * x)) * std::numbers::inv_sqrtpi_v<Real> / x
                   : std::exp(x * x) * std::erfc(x);
}
Real infiniteIfSquareIs(Real x) { return std::fabs(x) >= 0x1p64L ? x * kInfinity : x; }

#define ROW(name, Name, formula, ...)                                                            \
    {                                                                                            \
#name, c::name, Simt::Name < float>, [](Real x) -> Real { return formula; }, __VA_ARGS__ \
    }
constexpr UnaryRow kUnaryRows[] = {
    ROW(expf, Exp, withoutSubnormal(std::exp(x))),
    ROW(exp2f, Exp2, withoutSubnormal(std::exp2(x))),
    ROW(exp10f, Exp10, withoutSubnormal(::exp10l(x))),
    ROW(expm1f, Expm1, std::expm1(x), 1, 0x1p-24L),
    ROW(logf, Log, std::log(x)),
    ROW(log2f, Log2, std::log2(x), 2),
    ROW(log10f, Log10, std::log10(x), 2),
    ROW(log1pf, Log1p, std::log1p(x), 1, 0x1p-24L),
    ROW(logbf, Logb, x == 0 ? -kInfinity : std::max<Real>(std::logb(x), -127)),
    ROW(sqrtf, Sqrt, std::sqrt(withoutSubnormal(x))),
    ROW(rsqrtf, Rsqrt, 1 / std::sqrt(withoutSubnormal(x)), 1),
    ROW(cbrtf, Cbrt, std::cbrt(x)),
    ROW(rcbrtf, Rcbrt,
        x == 0          ? kInfinity
        : std::isinf(x) ? 0
                        : 1 / std::cbrt(x)),
    ROW(sinf, Sin, std::sin(x)),
    ROW(cosf, Cos, std::cos(x)),
    ROW(tanf, Tan, std::tan(x)),
    ROW(sinpif, Sinpi, std::sin(timesPi(x))),
    ROW(cospif, Cospi, std::cos(timesPi(x))),
    ROW(tanpif, Tanpi, std::tan(timesPi(x))),
    ROW(asinf, Asin, std::asin(x)),
    ROW(acosf, Acos, std::acos(x)),
    ROW(atanf, Atan, std::atan(x)),
    ROW(sinhf, Sinh, std::sinh(x)),
    ROW(coshf, Cosh, std::cosh(x)),
    ROW(tanhf, Tanh, std::tanh(x), 0, 0x1p-22L),
    ROW(asinhf, Asinh, std::asinh(infiniteIfSquareIs(x))),
    ROW(acoshf, Acosh, std::acosh(infiniteIfSquareIs(x))),
    ROW(atanhf, Atanh, std::atanh(x), 1, 0x1p-23L),
    ROW(erff, Erf, std::erf(x)),
    ROW(erfcf, Erfc, withoutSubnormal(std::erfc(x))),
    ROW(erfcxf, Erfcx, withoutSubnormal(scaledErfc(x))),
    ROW(normcdff, Normcdf, std::erfc(-x / std::sqrt(2.0L)) / 2),
    ROW(tgammaf, Tgamma, std::tgamma(x)),
    ROW(lgammaf, Lgamma, std::lgamma(x)),
    ROW(j0f, J0, ::j0l(x)),
    ROW(j1f, J1, ::j1l(x)),
    ROW(y0f, Y0, ::y0l(x)),
    ROW(y1f, Y1, ::y1l(withoutSubnormal(x))),
    ROW(cyl_bessel_i0f, CylBesselI0, besselI(0, x)),
    ROW(cyl_bessel_i1f, CylBesselI1, besselI(1, x)),
    ROW(nearbyintf, NearbyInt, std::rint(x)),
    ROW(floorf, Floor, std::floor(x)),
    ROW(ceilf, Ceil, std::ceil(x)),
    ROW(roundf, Round, std::round(x)),
    ROW(truncf, Trunc, std::trunc(x)),
    ROW(fabsf, Abs, std::fabs(x)),
};
#undef ROW

bool isClose(Real found, Real truth, Real units = 0, Real amount = 0) {
    const Real nearest = kFormat<float>.rounded(truth);
    if (same(found, nearest)) return true;
    if (!std::isfinite(nearest) || (truth == 0 && amount == 0)) return false;
    return std::fabs(found - truth) <= std::scalbn(0.501L + units, std::max(std::ilogb(truth), -126) - 23) + amount;
}

TEST(SimtFloat, FunctionsOfOneArgument) {
    for (const UnaryRow& row : kUnaryRows) {
        for (const float x : samples<float>()) {
            ASSERT_TRUE(isClose(row.inC(x), row.oracle(x), row.units, row.amount))
                << row.name << " of " << x << " is " << row.inC(x);
            ASSERT_SAME(row.inCpp(x), row.inC(x)) << row.name;
        }
    }
}

// The true value lies between the neighbours of the result.
TEST(SimtFloat, InversesOfTheErrorFunction) {
    const auto brackets = [](float found, float x, const auto& forward) {
        const Real below = forward(std::nextafter(found, -kInfinity)),
                   above = forward(std::nextafter(found, kInfinity));
        return std::min(below, above) <= x && x <= std::max(below, above);
    };
    for (const float x : samples<float>()) {
        ASSERT_TRUE(std::fabs(x) <= 1 ? brackets(c::erfinvf(x), x, ::erfl) : std::isnan(c::erfinvf(x))) << x;
        ASSERT_TRUE(x >= 0 && x <= 2 ? brackets(c::erfcinvf(x), x, ::erfcl) : std::isnan(c::erfcinvf(x))) << x;
        const auto normal = [](Real at) { return std::erfc(-at / std::sqrt(2.0L)) / 2; };
        ASSERT_TRUE(x >= 0 && x <= 1 ? brackets(c::normcdfinvf(x), x, normal) : std::isnan(c::normcdfinvf(x))) << x;
    }
    EXPECT_TRUE(c::erfinvf(-1) == -kInfinity && c::erfcinvf(0) == kInfinity && c::normcdfinvf(1) == kInfinity);
}

TEST(SimtFloat, FunctionsOfSeveralArguments) {
    const std::vector<float>& values = samples<float>();
    for (size_t i = 0; i < values.size(); ++i) {
        const float x = values[i], y = values[(i * 37 + 6) % values.size()], z = values[(i * 11 + 4) % values.size()];
        if (std::fpclassify(x) == FP_SUBNORMAL || std::fpclassify(y) == FP_SUBNORMAL) continue;
        SCOPED_TRACE(i);
        const Real a = x, b = y;
        ASSERT_PRED4(isClose, c::powf(x, y), withoutSubnormal(std::pow(a, b)), 0, 0);
        ASSERT_PRED4(isClose, c::atan2f(x, y), std::atan2(a, b), 0, 0);
        ASSERT_PRED4(isClose, c::hypotf(x, y), std::hypot(a, b), 0, 0);
        ASSERT_PRED4(isClose, c::fdividef(x, y), withoutSubnormal(a / b), 0, 0);
        ASSERT_PRED4(isClose, c::fdimf(x, y), std::fdim(a, b), 0, 0);
        ASSERT_PRED4(isClose, c::fmaf(x, y, z), a * b + z, 0, 0);
        ASSERT_PRED4(isClose, c::norm4df(x, y, z, x), std::hypot(std::hypot(a, b), std::hypot(a, Real{z})), 3, 0);
        ASSERT_SAME(c::fmodf(x, y), std::fmod(a, b));
        ASSERT_SAME(c::remainderf(x, y) + 0, std::remainder(a, b) + 0);
        ASSERT_SAME(c::fmaxf(x, y) + 0, std::fmax(a, b) + 0);
        ASSERT_SAME(Simt::Min(x, y) + 0, std::fmin(a, b) + 0);
        const int n = static_cast<int>(i % 129);
        ASSERT_PRED4(isClose, c::ldexpf(x, n - 64), std::scalbn(a, n - 64), 0, 0);
        ASSERT_PRED4(isClose, c::scalbnf(x, n - 64), withoutSubnormal(std::scalbn(a, n - 64)), 0, 0);
        ASSERT_PRED4(isClose, c::jnf(n, x) + 0, withoutSubnormal(::jnl(n, a)) + 0, 1, 0);
        ASSERT_PRED4(isClose, Simt::Yn(n, x) + 0, ::ynl(n, a) + 0, 1, 0);
    }
}

// Where the chip and C part ways.
TEST(SimtFloat, HaveTheSpecialValuesOfTheReference) {
    constexpr float kTiny = 0x1p-130F;
    EXPECT_SAME(c::copysignf(3, -0.0F), 3);
    EXPECT_SAME(c::copysignf(3, kNotANumber), -3);
    EXPECT_SAME(Simt::CopySign(3.0F, 0.0F), -3);
    EXPECT_SAME(c::fmaxf(-0.0F, 0), 0);
    EXPECT_SAME(c::fminf(0, -0.0F), -0.0);
    EXPECT_SAME(c::hypotf(kTiny, kTiny), kNotANumber);
    EXPECT_SAME(c::rnorm3df(kTiny, kTiny, kTiny), kNotANumber);
    EXPECT_SAME(c::rhypotf(kNotANumber, -kInfinity), 0);
    EXPECT_SAME(c::atan2f(kTiny, kTiny), kNotANumber);
    EXPECT_SAME(c::atan2f(-kTiny, -1), -std::numbers::pi_v<float>);
    EXPECT_SAME(c::expm1f(kTiny), 0);
    EXPECT_SAME(c::jnf(-1, 2), kNotANumber);
    EXPECT_SAME(c::nextafterf(kInfinity, 0), 0x1.FFFFFEp127F);
    EXPECT_SAME(Simt::NextAfter(-1.0F, 0.0F), -0x1.FFFFFEp-1F);
    EXPECT_SAME(__saturatef(kNotANumber), 0);
    EXPECT_TRUE(c::ilogbf(kNotANumber) == INT32_MIN && c::ilogbf(-kInfinity) == INT32_MAX && c::ilogbf(-0.3F) == -2);
    EXPECT_TRUE(c::lrintf(kNotANumber) == 0 && c::lrintf(2.5) == 2 && c::llroundf(-2.5) == -3);
    // The reference prints these, which are not the nearest floats to the true values.
    EXPECT_NEAR(c::sinpif(1.75), -0.7071065, 5e-8);
    EXPECT_NEAR(c::tanhf(0.25), 0.2449186, 5e-8);
}

TEST(SimtFloat, GiveSecondResultsThroughPointers) {
    int integer = 9;
    float first = 0, second = 0, elements[] = {-3, 4, 12, kNotANumber};
    EXPECT_TRUE(c::frexpf(-40, &integer) == -0.625 && integer == 6);
    EXPECT_TRUE(Simt::Frexp(kInfinity, integer) == kInfinity && integer == 0);
    EXPECT_TRUE(c::remquof(-59, 4, &integer) == 1 && integer == -7);
    EXPECT_TRUE(c::modff(-2.75, &first) == -0.75 && first == -2);
    EXPECT_TRUE(c::modff(kInfinity, &first) == 0 && first == kInfinity);
    c::sincosf(0.5, &first, &second);
    EXPECT_TRUE(isClose(first, std::sin(0.5L)) && isClose(second, std::cos(0.5L)));
    EXPECT_TRUE(isClose(c::normf(3, elements), 13, 1) && c::normf(0, elements) == 3 &&
                std::isnan(c::rnormf(4, elements)));
}

TEST(SimtIntegers, MatchWiderArithmetic) {
    const std::vector<long long>& values = samples<long long>();
    for (size_t i = 0; i < values.size(); ++i) {
        const long long x = values[i], y = values[(i * 37 + 5) % values.size()] * 0x9E3779B97F4A7C15ULL;
        const auto a = static_cast<int>(x), b = static_cast<int>(y);
        const auto u = static_cast<unsigned>(a), v = static_cast<unsigned>(b);
        const auto wide = static_cast<unsigned long long>(x);
        ASSERT_EQ(__mulhi(a, b), std::floor(Real{1} * a * b / 0x1p32L));
        ASSERT_EQ(__umulhi(u, v), std::floor(Real{1} * u * v / 0x1p32L));
        ASSERT_EQ(simt::Int128{__mul64hi(x, y)} * (simt::Int128{1} << 64) + wide * y, simt::Int128{x} * y);
        ASSERT_EQ(__mul24(a, b), static_cast<int>(int64_t{a << 8 >> 8} * (b << 8 >> 8)));
        ASSERT_EQ(__umul24(u, v), u % (1 << 24) * (v % (1 << 24)));
        ASSERT_EQ(__hadd(a, b), std::floor((1.0 * a + b) / 2));
        ASSERT_EQ(__urhadd(u, v), std::ceil((1.0 * u + v) / 2));
        ASSERT_EQ(__sad(a, b, u), static_cast<unsigned>(static_cast<int64_t>(std::fabs(1.0 * a - b) + u)));
        ASSERT_EQ(__clz(a), std::countl_zero(u));
        ASSERT_EQ(Simt::Clz(int64_t{x}), std::countl_zero(wide));
        ASSERT_EQ(__ffs(a), a == 0 ? 0 : std::countr_zero(u) + 1);
        ASSERT_EQ(__popc(wide), std::popcount(wide));
        ASSERT_EQ(__brev(v) >> i % 32 & 1, v >> (31 - i % 32) & 1);
        ASSERT_EQ(__brev(wide) >> i % 64 & 1, wide >> (63 - i % 64) & 1);
        ASSERT_EQ(c::max(a, b), std::max(a, b));
        ASSERT_EQ(c::umin(u, v), std::min(u, v));
        // Division by 7 is a multiplication by 2^32 (8 - 7) / 7 + 1 and a shift by 3.
        ASSERT_EQ(Simt::UintDiv(v / 2, 613566757U, 3U), v / 2 / 7);
        ASSERT_EQ(Simt::UintDiv<uint64_t>(wide / 2, UINT64_MAX / 7 + 1, 3), wide / 2 / 7);
    }
    EXPECT_EQ(__byte_perm(0x33221100, 0x77665544, 0xFFFF7A05), 0x77220055U);
}

}  // namespace
}  // namespace belay::test
