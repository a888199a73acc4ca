// Half, bfloat16 and HF32 on Highway vectors, exact on every target. Highway's own bfloat16 demotion truncates, and its
// emulated half conversions lose infinities, NaNs and rounding.
//
// Include this after hwy/foreach_target.h. `D` is always a tag of float lanes, and pointers need no alignment.
#if defined(BELAY_NUMERIC_NARROW_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_NUMERIC_NARROW_SIMD_INL_H
#undef BELAY_NUMERIC_NARROW_SIMD_INL_H
#else
#define BELAY_NUMERIC_NARROW_SIMD_INL_H
#endif

#include "belay/narrow_float.h"
#include "numeric/simd_targets.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr bool kConvertsHalfInHardware = HWY_NATIVE_FMA && (HWY_ARCH_X86 || HWY_ARCH_ARM_A64);

template <class D>
using HalfWords = hn::Vec<hn::Rebind<uint16_t, D>>;

template <class D>
HWY_INLINE hn::Vec<D> widenHalf(D d, HalfWords<D> words) {
    if constexpr (kConvertsHalfInHardware) {
        return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), words));
    } else {
        const hn::RebindToSigned<D> di;
        const auto bits = hn::PromoteTo(di, words);
        const auto magnitude = hn::And(bits, hn::Set(di, 0x7FFF));
        const auto rebias =
            hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x7C00)), hn::Set(di, 112 << 23), hn::Set(di, 224 << 23));
        const auto normal = hn::Add(hn::ShiftLeft<13>(magnitude), rebias);
        const auto subnormal = hn::BitCast(di, hn::Mul(hn::ConvertTo(d, magnitude), hn::Set(d, 0x1p-24F)));
        const auto value = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x400)), subnormal, normal);
        return hn::BitCast(d, hn::Or(value, hn::ShiftLeft<16>(hn::Xor(bits, magnitude))));
    }
}

// Adds what makes a later truncation of the low `dropped` bits round to nearest even.
template <int dropped, class DU>
HWY_INLINE hn::Vec<DU> biasToNearestEven(DU du, hn::Vec<DU> bits) {
    const auto odd = hn::And(hn::ShiftRight<dropped>(bits), hn::Set(du, 1));
    return hn::Add(hn::Add(bits, hn::Set(du, (1 << (dropped - 1)) - 1)), odd);
}

template <class D>
HWY_INLINE HalfWords<D> narrowToHalf(D d, hn::Vec<D> value) {
    const hn::Rebind<uint16_t, D> words;
    if constexpr (kConvertsHalfInHardware) {
        return hn::BitCast(words, hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), value));
    } else {
        const hn::RebindToSigned<D> di;
        const auto sign = hn::And(hn::ShiftRight<16>(hn::BitCast(di, value)), hn::Set(di, 0x8000));
        const auto magnitude = hn::And(hn::BitCast(di, value), hn::Set(di, 0x7FFFFFFF));
        const auto clamped = hn::Min(magnitude, hn::Set(di, 0x47800000));
        const auto normal = hn::ShiftRight<13>(biasToNearestEven<13>(di, hn::Sub(clamped, hn::Set(di, 112 << 23))));
        // The last place of 0.5 is worth the smallest half, so the adder does the rounding.
        const auto half = hn::Set(d, 0.5F);
        const auto subnormal = hn::Sub(hn::BitCast(di, hn::Add(hn::BitCast(d, clamped), half)), hn::BitCast(di, half));
        const auto number = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 113 << 23)), subnormal, normal);
        const auto result = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7F800000)), hn::Set(di, 0x7FFF), number);
        return hn::DemoteTo(words, hn::Or(result, sign));
    }
}

template <class D>
HWY_INLINE hn::Vec<D> widenBFloat16(D d, HalfWords<D> words) {
    return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToSigned<D>(), words)));
}

template <class D>
HWY_INLINE HalfWords<D> narrowToBFloat16(D d, hn::Vec<D> value) {
    const hn::RebindToUnsigned<D> du;
    const auto bits = hn::BitCast(du, value);
    const auto rounded = hn::IfThenElse(hn::RebindMask(du, hn::Eq(value, value)), biasToNearestEven<16>(du, bits),
                                        hn::Or(bits, hn::Set(du, 0x7FFF0000)));
    return hn::DemoteTo(hn::Rebind<uint16_t, D>(),
                        hn::BitCast(hn::RebindToSigned<decltype(d)>(), hn::ShiftRight<16>(rounded)));
}

enum class Ties : uint8_t { ToEven, Away, TowardZero };

// To the nearest HF32, a float with 10 fraction bits.
template <class D>
HWY_INLINE hn::Vec<D> roundToHf32(D d, hn::Vec<D> value, Ties ties = Ties::ToEven) {
    const hn::RebindToUnsigned<D> du;
    const auto bits = hn::BitCast(du, value);
    const auto biased = ties == Ties::ToEven ? biasToNearestEven<13>(du, bits)
                                             : hn::Add(bits, hn::Set(du, ties == Ties::Away ? 0x1000 : 0xFFF));
    return hn::IfThenElse(hn::Eq(value, value), hn::BitCast(d, hn::And(biased, hn::Set(du, 0xFFFFE000))), value);
}

template <class D>
HWY_INLINE hn::Vec<D> loadFloats(D d, const float* from) {
    return hn::LoadU(d, from);
}
template <class D>
HWY_INLINE hn::Vec<D> loadFloats(D d, const Half* from) {
    return widenHalf(d, hn::LoadU(hn::Rebind<uint16_t, D>(), reinterpret_cast<const uint16_t*>(from)));
}
template <class D>
HWY_INLINE hn::Vec<D> loadFloats(D d, const BFloat16* from) {
    return widenBFloat16(d, hn::LoadU(hn::Rebind<uint16_t, D>(), reinterpret_cast<const uint16_t*>(from)));
}

// Rounds to nearest even. A NaN stays a NaN, with a payload that depends on the target.
template <class D>
HWY_INLINE void storeFloats(D d, hn::Vec<D> value, float* to) {
    hn::StoreU(value, d, to);
}
template <class D>
HWY_INLINE void storeFloats(D d, hn::Vec<D> value, Half* to) {
    hn::StoreU(narrowToHalf(d, value), hn::Rebind<uint16_t, D>(), reinterpret_cast<uint16_t*>(to));
}
template <class D>
HWY_INLINE void storeFloats(D d, hn::Vec<D> value, BFloat16* to) {
    hn::StoreU(narrowToBFloat16(d, value), hn::Rebind<uint16_t, D>(), reinterpret_cast<uint16_t*>(to));
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
