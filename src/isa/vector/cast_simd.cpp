// The common conversions, each by way of float lanes.
#include "isa/vector/cast.h"
#include "isa/vector/cast_scalar.h"
#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/vector/cast_simd.cpp"
#include <hwy/foreach_target.h>

#include "isa/vector/elementwise_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::isa::HWY_NAMESPACE {

// What must happen to the lanes before a store that rounds to nearest even.
template <typename To, typename From>
HWY_INLINE Floats prepared(Floats value, Rounding rounding, Floats scale) {
    if constexpr (std::is_same_v<From, int32_t> && std::is_same_v<To, Half>) {
        return value * scale;
    } else if constexpr (std::is_same_v<From, To>) {
        // The chip drops the sign of a zero here.
        return roundToIntegral(value, rounding) + splat(0);
    } else if constexpr (std::is_same_v<To, float> || sizeof(From) == 1) {
        return value;
    } else if constexpr (std::is_integral_v<To>) {
        return rounding == Rounding::NearestEven ? value : roundToIntegral(value, rounding);
    } else {
        return rounding == Rounding::NearestEven ? value : roundToPrecision<To>(value, rounding);
    }
}

template <typename To, typename From>
void simdCast(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    const hn::ScalableTag<float> d;
    constexpr size_t kLanes = hn::MaxLanes(d);
    const KernelMode mode = KernelMode::of(scalars);
    const Floats scale = splat(scalarOf<Half>(scalars));
    auto* to = static_cast<To*>(dst);
    const auto* from = static_cast<const From*>(src);
    const size_t whole = count / kLanes * kLanes;
    for (size_t i = 0; i < whole; i += kLanes) {
        const Floats value = loadAsFloats(from + i);
        if constexpr (std::is_same_v<From, int32_t> && std::is_same_v<To, float>) {
            // The load has already rounded these, to nearest even.
            if (mode.rounding != Rounding::NearestEven && !hn::AllTrue(d, magnitude(value) < splat(0x1p24F))) {
                castKernel<To, From>(to + i, from + i, nullptr, kLanes, scalars);
                continue;
            }
        }
        storeFromFloats(prepared<To, From>(value, mode.rounding, scale), mode.saturates, to + i);
    }
    if (whole != count) runRaggedEnd(simdCast<To, From>, kLanes, whole, dst, src, nullptr, count, scalars);
}

template <typename From, typename... To>
void offer(ByTypes<LaneKernel>& kernels) {
    ((at(kernels, kElementType<To>, kElementType<From>) = simdCast<To, From>), ...);
}

void describe(ByTypes<LaneKernel>& kernels) {
    offer<int8_t, Half>(kernels);
    offer<uint8_t, Half>(kernels);
    offer<int16_t, Half, float>(kernels);
    offer<int32_t, Half, float, int16_t>(kernels);
    offer<Half, int8_t, uint8_t, int16_t, int32_t, float>(kernels);
    offer<BFloat16, int32_t, float>(kernels);
    offer<float, int16_t, int32_t, Half, BFloat16, float>(kernels);
}

}  // namespace belay::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::isa {

HWY_EXPORT(describe);

ByTypes<LaneKernel> describeSimdCasts() {
    ByTypes<LaneKernel> kernels{};
    HWY_DYNAMIC_DISPATCH(describe)(kernels);
    return kernels;
}

}  // namespace belay::isa
#endif
