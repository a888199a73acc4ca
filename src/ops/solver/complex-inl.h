// Complex arithmetic on vectors. Include this after hwy/foreach_target.h.
#if defined(BELAY_OPS_COMPLEX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_OPS_COMPLEX_INL_H
#undef BELAY_OPS_COMPLEX_INL_H
#else
#define BELAY_OPS_COMPLEX_INL_H
#endif

#include "ops/common/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::ops::HWY_NAMESPACE {

struct Element {
    Slot re;
    Slot im;
};

HWY_INLINE Element zeroElement() { return {hn::Zero(LaneTag()), hn::Zero(LaneTag())}; }

HWY_INLINE Element times(const Element& x, const Element& y) {
    return {hn::NegMulAdd(x.im, y.im, hn::Mul(x.re, y.re)), hn::MulAdd(x.im, y.re, hn::Mul(x.re, y.im))};
}

HWY_INLINE Element plusProduct(const Element& sum, const Element& x, const Element& y) {
    return {hn::NegMulAdd(x.im, y.im, hn::MulAdd(x.re, y.re, sum.re)),
            hn::MulAdd(x.im, y.re, hn::MulAdd(x.re, y.im, sum.im))};
}

HWY_INLINE Slot magnitudeOf(const Element& x) { return hn::Add(hn::Abs(x.re), hn::Abs(x.im)); }

// A power of two that brings a magnitude near 1, which keeps its square within range.
HWY_INLINE Slot normalisingScale(Slot magnitude) {
    const hn::RebindToSigned<LaneTag> di;
    const auto exponent = hn::And(hn::BitCast(di, magnitude), hn::Set(di, 0x7F800000));
    return hn::BitCast(LaneTag(), hn::Max(hn::Sub(hn::Set(di, 0x7F000000), exponent), hn::Set(di, 0x00800000)));
}

}  // namespace belay::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
