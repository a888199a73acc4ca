// The micro-kernel's inner step: a tile of up to 6 by 16 sums in registers. Include this after hwy/foreach_target.h.
#if defined(BELAY_NUMERIC_GEMM_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_NUMERIC_GEMM_TILE_INL_H
#undef BELAY_NUMERIC_GEMM_TILE_INL_H
#else
#define BELAY_NUMERIC_GEMM_TILE_INL_H
#endif

#include "numeric/gemm.h"
#include "numeric/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

// A row of a tile is kParts vectors.
using RowTag = hn::CappedTag<float, kTileColumns>;
using RowPart = hn::Vec<RowTag>;
inline constexpr int kPartLanes = hn::MaxLanes(RowTag());
inline constexpr int kParts = kTileColumns / kPartLanes;

// An FMA on x86 may overwrite any of its inputs. If a factor is free to go, GCC moves the sums through its register and
// ends up spilling some.
HWY_INLINE void keepInRegister([[maybe_unused]] RowPart& factor) {
#if HWY_TARGET == HWY_AVX2
    asm volatile("" : "+x"(factor.raw));
#endif
}

// sums[row] += a[row * aStride] * b, or -= with `subtract`.
template <int aStride, bool subtract, int rows, typename T>
HWY_INLINE void addOuterProduct(const float* a, const T* b, RowPart (&sums)[rows][kParts]) {
    const RowTag d;
    RowPart right[kParts];
    BELAY_UNROLL
    for (int part = 0; part < kParts; ++part) right[part] = loadFloats(d, b + part * kPartLanes);
    BELAY_UNROLL
    for (int row = 0; row < rows; ++row) {
        RowPart left = hn::Set(d, a[row * aStride]);
        BELAY_UNROLL
        for (int part = 0; part < kParts; ++part) {
            RowPart& sum = sums[row][part];
            sum = subtract ? hn::NegMulAdd(left, right[part], sum) : hn::MulAdd(left, right[part], sum);
        }
        keepInRegister(left);
    }
    BELAY_UNROLL
    for (int part = 0; part < kParts; ++part) keepInRegister(right[part]);
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
