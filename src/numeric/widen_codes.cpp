#include "numeric/widen_codes.h"

#include <limits>

#include "numeric/simd_targets.h"
#include "numeric/tiny_float.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/widen_codes.cpp"
#include <hwy/foreach_target.h>

#include "numeric/narrow_simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {
namespace {

using FloatTag = hn::CappedTag<float, kFractalRowBytes>;
using WordTag = hn::RebindToSigned<FloatTag>;
using HalfTag = hn::Rebind<uint16_t, FloatTag>;
using Floats = hn::Vec<FloatTag>;

HWY_INLINE auto codesAt(const uint8_t* from) { return hn::LoadU(hn::Rebind<uint8_t, FloatTag>(), from); }

HWY_INLINE Floats fromInt8(const uint8_t* from, const float* /*values*/) {
    const auto bytes = hn::LoadU(hn::Rebind<int8_t, FloatTag>(), reinterpret_cast<const int8_t*>(from));
    return hn::ConvertTo(FloatTag(), hn::PromoteTo(WordTag(), bytes));
}

// It is the upper byte of a half.
HWY_INLINE Floats fromE5M2(const uint8_t* from, const float* /*values*/) {
    return widenHalf(FloatTag(), hn::ShiftLeft<8>(hn::PromoteTo(HalfTag(), codesAt(from))));
}

// With one more exponent bit it is a half, 256 times too small. Its largest code is NaN.
HWY_INLINE Floats fromE4M3(const uint8_t* from, const float* /*values*/) {
    const FloatTag d;
    const auto codes = hn::PromoteTo(HalfTag(), codesAt(from));
    const auto halves = hn::ShiftLeft<7>(hn::Add(codes, hn::And(codes, hn::Set(HalfTag(), 0x80))));
    const Floats value = hn::Mul(widenHalf(d, halves), hn::Set(d, 256));
    return hn::IfThenElse(hn::Gt(hn::Abs(value), hn::Set(d, 448)), hn::Set(d, std::numeric_limits<float>::quiet_NaN()),
                          value);
}

HWY_INLINE Floats fromTable(const uint8_t* from, const float* values) {
    return hn::GatherIndex(FloatTag(), values, hn::PromoteTo(WordTag(), codesAt(from)));
}

template <Floats (*widen)(const uint8_t*, const float*), bool nibbles = false>
void widenRows(const uint8_t* from, int64_t rows, float* to, int64_t pitch, const float* values) {
    constexpr size_t kCodes = (nibbles ? 2 : 1) * kFractalRowBytes;
    for (int64_t row = 0; row < rows; ++row, from += kFractalRowBytes, to += pitch) {
        uint8_t spread[kCodes];
        if constexpr (nibbles) {
            // With their signs, which a table of 4-bit floats does not look at.
            for (size_t i = 0; i < kFractalRowBytes; ++i) {
                spread[2 * i] = ((from[i] & 15) ^ 8) - 8;
                spread[2 * i + 1] = ((from[i] >> 4) ^ 8) - 8;
            }
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < kCodes; i += hn::MaxLanes(FloatTag())) {
            hn::StoreU(widen((nibbles ? spread : from) + i, values), FloatTag(), to + i);
        }
    }
}

}  // namespace

void widenAnyRows(ElementType type, const uint8_t* from, int64_t rows, float* to, int64_t pitch) {
    using enum ElementType;
    const auto widen = type == Int8        ? widenRows<fromInt8>
                       : type == Int4      ? widenRows<fromInt8, true>
                       : type == Fp8E4M3   ? widenRows<fromE4M3>
                       : type == Fp8E5M2   ? widenRows<fromE5M2>
                       : bitsOf(type) == 4 ? widenRows<fromTable, true>
                                           : widenRows<fromTable>;
    widen(from, rows, to, pitch, isTinyFloat(type) ? tinyFloatValues(type).data() : nullptr);
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(widenAnyRows);

void widenFractalRows(ElementType type, const void* from, int64_t rows, float* to, int64_t pitch) {
    HWY_DYNAMIC_DISPATCH(widenAnyRows)(type, static_cast<const uint8_t*>(from), rows, to, pitch);
}

}  // namespace belay::numeric
#endif
