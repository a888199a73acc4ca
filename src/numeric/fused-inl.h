// A multiply-add that rounds once on every target, so that a kernel's results do not depend on the host. Include this
// after hwy/foreach_target.h.
#if defined(BELAY_NUMERIC_FUSED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_NUMERIC_FUSED_INL_H
#undef BELAY_NUMERIC_FUSED_INL_H
#else
#define BELAY_NUMERIC_FUSED_INL_H
#endif

#include <bit>

#include "numeric/narrow_simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
// std::fma takes a hundred cycles on a CPU without the instruction. A double holds the product exactly, and rounding
// the sum twice is wrong only if the first rounding lands on a tie of the second. Then it is moved off the tie.
HWY_INLINE float fusedScalar(float a, float b, float c) {
    constexpr uint64_t kBelowTie = (uint64_t{1} << 28) - 1;
    const double product = double{a} * b;
    const double sum = product + c;
    auto bits = std::bit_cast<uint64_t>(sum);
    if ((bits & kBelowTie) == 0) {
        const double ofC = sum - product;
        const double lost = (product - (sum - ofC)) + (c - ofC);
        if (lost > 0 || lost < 0) bits += (lost > 0) == (sum > 0) ? 1 : -1;
    }
    return static_cast<float>(std::bit_cast<double>(bits));
}

template <class V>
HWY_INLINE V fused(V a, V b, V c) {
    const hn::DFromV<V> d;
    float lanes[3][hn::MaxLanes(d)];
    hn::StoreU(a, d, lanes[0]);
    hn::StoreU(b, d, lanes[1]);
    hn::StoreU(c, d, lanes[2]);
    for (size_t i = 0; i < hn::MaxLanes(d); ++i) lanes[0][i] = fusedScalar(lanes[0][i], lanes[1][i], lanes[2][i]);
    return hn::LoadU(d, lanes[0]);
}
#else
// a * b + c
template <class V>
HWY_INLINE V fused(V a, V b, V c) {
    return hn::MulAdd(a, b, c);
}
#endif

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
