// The conversions to and from pairs of 8-bit floats in SIMT code.
#pragma once

#include "belay/simt/rounding.h"

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;

namespace belay::simt {

// The first code lies in the low byte. To nearest, with ties away from zero in HiFloat8 and to even in the others.
[[gnu::pure]] uint16_t roundToFloat8Pair(ElementType type, float x, float y, Saturation rule) noexcept;
// CAST_HYBRID, which looks at the last bits that the values had as `source`.
[[gnu::pure]] uint16_t roundToHybridPair(ElementType source, float x, float y, Saturation rule) noexcept;
[[gnu::const]] float float8Value(ElementType type, uint8_t code) noexcept;

template <typename Pair>
BELAY_INLINE float2 float8Values(ElementType type, Pair codes) {
    const auto bits = static_cast<uint16_t>(codes);
    return float2{float8Value(type, bits & 0xFF), float8Value(type, bits >> 8)};
}

}  // namespace belay::simt

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#define BELAY_FP8 \
    BELAY_INLINE __attribute__((unavailable("the chip's compiler has no 8-bit conversions under --enable-simt")))
#else
#define BELAY_FP8 BELAY_INLINE
#endif

#define BELAY_TO_HIFLOAT8(name, Pair, round, type)                                                           \
    BELAY_FP8 hifloat8x2_t name(Pair x) {                                                                    \
        using namespace belay::simt;                                                                         \
        return hifloat8x2_t{round(belay::ElementType::type, widened(x.x), widened(x.y), Saturation::Plain)}; \
    }                                                                                                        \
    BELAY_FP8 hifloat8x2_t name##_sat(Pair x) {                                                              \
        using namespace belay::simt;                                                                         \
        return hifloat8x2_t{round(belay::ElementType::type, widened(x.x), widened(x.y), Saturation::Asked)}; \
    }
BELAY_TO_HIFLOAT8(__float22hif82_rna, float2, roundToFloat8Pair, HiFloat8)
BELAY_TO_HIFLOAT8(__half22hif82_rna, half2, roundToFloat8Pair, HiFloat8)
BELAY_TO_HIFLOAT8(__float22hif82_rh, float2, roundToHybridPair, Float)
BELAY_TO_HIFLOAT8(__half22hif82_rh, half2, roundToHybridPair, Half)
#undef BELAY_TO_HIFLOAT8

BELAY_FP8 __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturate,
                                                          __asc_fp8_interpretation_t fp8_interpretation) {
    using belay::ElementType, belay::simt::Saturation;
    return belay::simt::roundToFloat8Pair(
        fp8_interpretation == __ASC_E4M3 ? ElementType::Fp8E4M3 : ElementType::Fp8E5M2, x.x, x.y,
        saturate == __ASC_NOSAT ? Saturation::Plain : Saturation::Asked);
}

BELAY_FP8 float2 __e4m3x22float2(float8_e4m3x2_t x) {
    return belay::simt::float8Values(belay::ElementType::Fp8E4M3, x);
}
BELAY_FP8 float2 __e5m2x22float2(float8_e5m2x2_t x) {
    return belay::simt::float8Values(belay::ElementType::Fp8E5M2, x);
}
BELAY_FP8 float2 __hif822float2(hifloat8x2_t x) { return belay::simt::float8Values(belay::ElementType::HiFloat8, x); }
BELAY_FP8 half2 __hif822half2(hifloat8x2_t x) {
    using namespace belay::simt;
    const float2 values = float8Values(belay::ElementType::HiFloat8, x);
    return half2{narrowed<half>(values.x, Saturation::Widening), narrowed<half>(values.y, Saturation::Widening)};
}
#undef BELAY_FP8
