// Transposes a square of floats in registers. Include this after hwy/foreach_target.h.
#if defined(BELAY_NUMERIC_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_NUMERIC_TRANSPOSE_INL_H
#undef BELAY_NUMERIC_TRANSPOSE_INL_H
#else
#define BELAY_NUMERIC_TRANSPOSE_INL_H
#endif

#include "numeric/narrow_simd-inl.h"

// Arrays of vectors stay in registers only when every loop over them is unrolled. One-lane code has too many to gain.
#undef BELAY_UNROLL
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
#define BELAY_UNROLL _Pragma("GCC unroll 1")
#else
#define BELAY_UNROLL _Pragma("GCC unroll 32")
#endif

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

using SquareTag = hn::ScalableTag<float>;
using SquareRow = hn::Vec<SquareTag>;
inline constexpr int64_t kSquare = hn::MaxLanes(SquareTag());
inline constexpr int kVectorRegisters = HWY_CAP_GE512 || HWY_ARCH_ARM_A64 ? 32 : 16;

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE void transposeSquare(SquareRow (&)[kSquare]) {}
#elif HWY_CAP_GE512
// Vectors this wide can take any lanes of two others at once. Each round moves one bit of the lane to the row.
HWY_INLINE void transposeSquare(SquareRow (&rows)[kSquare]) {
    BELAY_UNROLL
    for (int bit = 1; bit < kSquare; bit *= 2) {
        BELAY_UNROLL
        for (int i = 0; i < kSquare; ++i) {
            if ((i & bit) != 0) continue;
            const SquareRow even = hn::ConcatEven(SquareTag(), rows[i + bit], rows[i]);
            rows[i + bit] = hn::ConcatOdd(SquareTag(), rows[i + bit], rows[i]);
            rows[i] = even;
        }
    }
}
#else
// Transposes each 128-bit block of four rows.
HWY_INLINE void transposeBlocks(SquareRow* rows) {
    const SquareTag d;
    const hn::Repartition<uint64_t, SquareTag> pairs;
    const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(d, rows[0], rows[1]));
    const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(d, rows[0], rows[1]));
    const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(d, rows[2], rows[3]));
    const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(d, rows[2], rows[3]));
    rows[0] = hn::BitCast(d, hn::InterleaveLower(pairs, low01, low23));
    rows[1] = hn::BitCast(d, hn::InterleaveUpper(pairs, low01, low23));
    rows[2] = hn::BitCast(d, hn::InterleaveLower(pairs, high01, high23));
    rows[3] = hn::BitCast(d, hn::InterleaveUpper(pairs, high01, high23));
}

HWY_INLINE void transposeSquare(SquareRow (&rows)[kSquare]) {
    transposeBlocks(rows);
#if HWY_CAP_GE256
    transposeBlocks(rows + 4);
    BELAY_UNROLL
    for (int i = 0; i < 4; ++i) {
        const SquareRow top = rows[i];
        rows[i] = hn::ConcatLowerLower(SquareTag(), rows[i + 4], top);
        rows[i + 4] = hn::ConcatUpperUpper(SquareTag(), rows[i + 4], top);
    }
#endif
}
#endif

// Loads kSquare runs that lie `pitch` apart, so that rows[i] holds element i of each.
template <typename T>
HWY_INLINE void loadTransposed(const T* from, int64_t pitch, SquareRow (&rows)[kSquare]) {
    BELAY_UNROLL
    for (int64_t i = 0; i < kSquare; ++i) rows[i] = loadFloats(SquareTag(), from + i * pitch);
    transposeSquare(rows);
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
