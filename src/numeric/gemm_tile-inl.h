// The micro-kernel's inner step, on a tile of sums in registers. Include this after hwy/foreach_target.h.
#if defined(BELAY_NUMERIC_GEMM_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_NUMERIC_GEMM_TILE_INL_H
#undef BELAY_NUMERIC_GEMM_TILE_INL_H
#else
#define BELAY_NUMERIC_GEMM_TILE_INL_H
#endif

#include "numeric/fused-inl.h"
#include "numeric/gemm.h"
#include "numeric/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

// A row of a panel is kParts vectors.
using RowTag = hn::CappedTag<float, kPanelColumns>;
using RowPart = hn::Vec<RowTag>;
inline constexpr int kPartLanes = hn::MaxLanes(RowTag());
inline constexpr int kParts = kPanelColumns / kPartLanes;
// The other registers hold factors.
inline constexpr int kSumRegisters = kVectorRegisters * 3 / 4;

// An FMA on x86 may overwrite any of its inputs. If a factor is free to go, GCC moves the sums through its register and
// ends up spilling some.
HWY_INLINE void keepInRegister([[maybe_unused]] RowPart& factor) {
#if HWY_ARCH_X86 && HWY_NATIVE_FMA
    asm volatile("" : "+v"(factor.raw));
#endif
}

// sums[row] += a[row * aStride] * b, or -= with `subtract`, where b is the row at `offset` in each of the panels.
template <int aStride, bool subtract, int rows, int panels, typename T>
HWY_INLINE void addOuterProduct(const float* a, const T* const (&b)[panels], int64_t offset,
                                RowPart (&sums)[rows][panels * kParts]) {
    const RowTag d;
    constexpr int kVectors = panels * kParts;
    const auto leftAt = [&](int row) HWY_ATTR { return hn::Set(d, a[row * aStride]); };
    const auto rightAt = [&](int i)
                             HWY_ATTR { return loadFloats(d, b[i / kParts] + offset + i % kParts * kPartLanes); };
    // The shorter side stays in registers while the other passes by.
    constexpr bool kHoldsLeft = rows < kVectors;
    constexpr int kHeld = kHoldsLeft ? rows : kVectors;
    RowPart held[kHeld];
    BELAY_UNROLL
    for (int i = 0; i < kHeld; ++i) held[i] = kHoldsLeft ? leftAt(i) : rightAt(i);
    BELAY_UNROLL
    for (int j = 0; j < (kHoldsLeft ? kVectors : rows); ++j) {
        RowPart passing = kHoldsLeft ? rightAt(j) : leftAt(j);
        BELAY_UNROLL
        for (int i = 0; i < kHeld; ++i) {
            RowPart& sum = kHoldsLeft ? sums[i][j] : sums[j][i];
            sum = subtract ? hn::NegMulAdd(passing, held[i], sum) : fused(passing, held[i], sum);
        }
        keepInRegister(passing);
    }
    BELAY_UNROLL
    for (int i = 0; i < kHeld; ++i) keepInRegister(held[i]);
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
