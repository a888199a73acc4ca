// Keeps squared magnitudes within range. Include this after hwy/foreach_target.h.
#if defined(BELAY_OPS_SCALING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_OPS_SCALING_INL_H
#undef BELAY_OPS_SCALING_INL_H
#else
#define BELAY_OPS_SCALING_INL_H
#endif

#include "ops/common/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::ops::HWY_NAMESPACE {

// A power of two that brings a magnitude near 1.
HWY_INLINE Slot normalisingScale(Slot magnitude) {
    const hn::RebindToSigned<LaneTag> di;
    const auto exponent = hn::And(hn::BitCast(di, magnitude), hn::Set(di, 0x7F800000));
    return hn::BitCast(LaneTag(), hn::Max(hn::Sub(hn::Set(di, 0x7F000000), exponent), hn::Set(di, 0x00800000)));
}

}  // namespace belay::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
