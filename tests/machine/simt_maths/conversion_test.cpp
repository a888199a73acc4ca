// Every conversion in every rounding, and what CTRL does to those that overflow.
#include "belay/ascendc/system.h"
#include "belay/simt/cpp_maths.h"
#include "belay/simt/maths.h"
#include "machine/simt_maths/oracle.h"
#include "support/device.h"
#include "support/tiny_codes.h"

namespace belay::test {
namespace {

template <typename To, typename From>
Real converted(Real x, int way) {
    if constexpr (std::is_integral_v<To>) {
        if (std::isnan(x)) return 0;
        return std::clamp<Real>(wholeOf(x, way), std::numeric_limits<To>::min(), std::numeric_limits<To>::max()) + 0;
    } else {
        if (std::is_same_v<To, From>) return wholeOf(x, way);
        return kFormat<To>.rounded(sizeof(From) == 8 ? kFormat<float>.rounded(x, way) : x, way);
    }
}

template <typename To, typename From>
void checkWays(const char* name, std::initializer_list<To (*)(From)> functions) {
    int way = 0;
    for (const auto function : functions) {
        for (const From x : samples<From>())
            ASSERT_SAME(function(x), (converted<To, From>(exact(x), way)))
                << name << " way " << way << " of " << exact(x);
        ++way;
    }
}

#define WAYS(name, ...) checkWays(#name, {name##_rn, name##_rz, name##_rd, name##_ru, name##_rna, __VA_ARGS__})
#define WITH_INTEGERS(stem)  \
    WAYS(__##stem##2##stem); \
    WAYS(__##stem##2int);    \
    WAYS(__##stem##2uint);   \
    WAYS(__##stem##2ll);     \
    WAYS(__##stem##2ull);    \
    WAYS(__int2##stem);      \
    WAYS(__uint2##stem);     \
    WAYS(__ll2##stem);       \
    WAYS(__ull2##stem)

TEST(SimtConversions, OfFloat) { WITH_INTEGERS(float); }
TEST(SimtConversions, OfHalf) { WITH_INTEGERS(half); }
TEST(SimtConversions, OfBFloat16) { WITH_INTEGERS(bfloat16); }

TEST(SimtConversions, BetweenFloats) {
    WAYS(__float2half, __float2half_ro);
    WAYS(__float2bfloat16);
    WAYS(__half2bfloat16);
    WAYS(__bfloat162half);
    checkWays("__half2float", {__half2float});
    checkWays("__bfloat162float", {__bfloat162float});
}

TEST(SimtConversions, InTheCppSpelling) {
    using AscendC::Simt::Cast;
    using enum AscendC::RoundMode;
    checkWays<half, float>("Cast",
                           {Cast<half, float, CAST_RINT>, Cast<half, float, CAST_TRUNC>, Cast<half, float, CAST_FLOOR>,
                            Cast<half, float, CAST_CEIL>, Cast<half, float, CAST_ROUND>, Cast<half, float, CAST_ODD>});
    checkWays<int64_t, float>("Cast", {Cast<int64_t, float, CAST_EVEN>, Cast<int64_t, float, CAST_ZERO>});
    using namespace AscendC::Simt;
    checkWays<float, float>("whole", {Rint<float>, Trunc<float>, Floor<float>, Ceil<float>, Round<float>});
    static_assert(simt::hasCast<float, half>(CAST_NONE) && !simt::hasCast<half, float>(CAST_NONE));
    static_assert(!simt::hasCast<int64_t, half>(CAST_RINT) && !simt::hasCast<uint32_t, float>(CAST_EVEN));
}

TEST(SimtConversions, KeepTheLanesOfPairsInOrder) {
    const half2 h = __float22half2_ru(make_float2(2049, -2049)), other = __floats2half2_rn(3, 5);
    EXPECT_TRUE(h.x == 2050 && h.y == -2048 && __low2float(other) == 3 && __high2float(other) == 5);
    EXPECT_TRUE(__lows2half2(h, other).y == 3 && __highs2half2(h, other).x == -2048 && __lowhigh2highlow(h).y == 2050);
    EXPECT_TRUE(__low2half2(h).y == 2050 && __high2half2(h).x == -2048 && __half22float2(h).y == -2048);
    const float2 b = __bfloat1622float2(__float22bfloat162_rd(make_float2(257, -257)));
    EXPECT_TRUE(b.x == 256 && b.y == -258);
    static_assert(sizeof(char3) == 4 && alignof(float3) == 16 && alignof(long4) == 32 && alignof(half2) == 4);
}

TEST(SimtConversions, OfEightBitPairs) {
    for (uint16_t code = 0; code < 256; ++code) {
        const auto pair = static_cast<uint16_t>(code << 8 | 0x3C);
        const float2 wide = __e5m2x22float2(float8_e5m2x2_t{pair}), precise = __e4m3x22float2(float8_e4m3x2_t{pair});
        EXPECT_TRUE(wide.x == 1 && precise.x == 1.5);
        ASSERT_SAME(wide.y, kFormat<half>.valueOf(code << 8));
        if ((code & 0x7F) < 0x78) {
            ASSERT_SAME(precise.y, (Format{11, 7}.valueOf(code << 8)));
            ASSERT_EQ(__asc_cvt_float2_to_fp8x2(precise, __ASC_NOSAT, __ASC_E4M3), pair);
            ASSERT_EQ(__asc_cvt_float2_to_fp8x2(wide, __ASC_NOSAT, __ASC_E5M2), pair);
        }
    }
    const auto codes = static_cast<hifloat8x2_t>(hiFloatCode(-14) << 8 | hiFloatCode(1.125));
    EXPECT_EQ(__float22hif82_rna(make_float2(1.0625, -13.5)), codes);
    EXPECT_EQ(__half22hif82_rna(make_half2(1.0625, -13.5)), codes);
    EXPECT_EQ(__float22hif82_rh(make_float2(1.0625, -13.5)), codes);
    EXPECT_EQ(__half22hif82_rh(make_half2(1.0625, -13.5)), codes);
    EXPECT_TRUE(__hif822float2(codes).y == -14 && __hif822half2(codes).x == 1.125);
}

TEST(SimtConversions, SaturateAsCtrlSays) {
    Device device(Arch::Dav3510);
    for (const int bits : {0, 1, 2, 3}) {
        const bool isGlobal = (bits & 2) != 0, isOn = (bits & 1) == 0;
        const bool plain = isGlobal && isOn, asked = !isGlobal || isOn;
        EXPECT_TRUE(device.runs([&] {
            AscendC::SetCtrlSpr<60, 60>(bits >> 1);
            AscendC::SetCtrlSpr<48, 48>(bits & 1);
            EXPECT_SAME(__float2half_rz(-1e6), plain ? -65504 : -kInfinity);
            EXPECT_SAME(__float2half_rn_sat(kNotANumber), asked ? 0 : kNotANumber);
            EXPECT_SAME(__int2half_ru_sat(65505), asked ? 65504 : kInfinity);
            EXPECT_SAME(__float22bfloat162_rn_sat(make_float2(0, kInfinity)).y, asked ? 0x1.FEp127 : kInfinity);
            EXPECT_SAME(__half2bfloat16_rn(ASCRT_NAN_FP16), isOn ? 0 : kNotANumber);
            EXPECT_SAME(hfloor(ASCRT_INF_FP16), isOn ? 65504 : kInfinity);
            EXPECT_SAME(__hadd(ASCRT_MAX_NORMAL_FP16, ASCRT_MAX_NORMAL_FP16), plain ? 65504 : kInfinity);
            EXPECT_SAME(__hadd(ASCRT_MAX_NORMAL_BF16, ASCRT_MAX_NORMAL_BF16), kInfinity);
            EXPECT_SAME(__hdiv(ASCRT_ZERO_BF16, ASCRT_ZERO_BF16), plain ? 0 : kNotANumber);
            EXPECT_SAME(hrsqrt(half(-1)), plain ? 65504 : kNotANumber);
            const auto codes =
                float8_e4m3x2_t{__asc_cvt_float2_to_fp8x2(make_float2(500, 0), __ASC_SATFINITE, __ASC_E4M3)};
            EXPECT_SAME(__e4m3x22float2(codes).x, asked ? 448 : kNotANumber);
            EXPECT_SAME(__hif822float2(__float22hif82_rna(make_float2(0, -1e9))).y, plain ? -32768 : -kInfinity);
        })) << bits;
    }
}

}  // namespace
}  // namespace belay::test
