#include "numeric/convert.h"

#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/convert.cpp"
#include <hwy/foreach_target.h>

#include "numeric/narrow_simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

template <typename From, typename To>
void convertRun(const From* from, To* to, size_t count) {
    const hn::ScalableTag<float> d;
    constexpr size_t kLanes = hn::MaxLanes(d);
    if (count < kLanes) {
        const hn::CappedTag<float, 1> one;
        for (size_t i = 0; i < count; ++i) storeFloats(one, loadFloats(one, from + i), to + i);
        return;
    }
    for (size_t i = 0; i + kLanes < count; i += kLanes) storeFloats(d, loadFloats(d, from + i), to + i);
    storeFloats(d, loadFloats(d, from + count - kLanes), to + count - kLanes);
}

void widenRun(ElementType type, const void* from, float* to, size_t count) {
    visitFloatType(type, [&]<typename T>(T) { convertRun(static_cast<const T*>(from), to, count); });
}

void narrowRun(ElementType type, const float* from, void* to, size_t count) {
    visitFloatType(type, [&]<typename T>(T) { convertRun(from, static_cast<T*>(to), count); });
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(widenRun);
HWY_EXPORT(narrowRun);

void widenToFloat(ElementType type, const void* from, float* to, size_t count) {
    HWY_DYNAMIC_DISPATCH(widenRun)(type, from, to, count);
}

void narrowFromFloat(ElementType type, const float* from, void* to, size_t count) {
    HWY_DYNAMIC_DISPATCH(narrowRun)(type, from, to, count);
}

}  // namespace belay::numeric
#endif
