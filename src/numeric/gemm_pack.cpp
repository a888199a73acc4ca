#include "numeric/gemm_pack.h"

#include <algorithm>

#include "numeric/convert.h"
#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/gemm_pack.cpp"
#include <hwy/foreach_target.h>

#include "numeric/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

// The slow way, for a ragged square or one without a unit stride. What is missing becomes zero.
template <typename T>
HWY_NOINLINE void gatherSquare(const T* from, int64_t runStride, int64_t runs, int64_t laneStride, int64_t lanes,
                               float* square) {
    const hn::CappedTag<float, 1> one;
    std::fill_n(square, kSquare * kSquare, 0.0F);
    for (int64_t run = 0; run < std::min(runs, kSquare); ++run) {
        const T* source = from + run * runStride;
        if (laneStride == 1 && lanes >= kSquare) {
            hn::Store(loadFloats(SquareTag(), source), SquareTag(), square + run * kSquare);
            continue;
        }
        for (int64_t lane = 0; lane < std::min(lanes, kSquare); ++lane) {
            hn::Store(loadFloats(one, source + lane * laneStride), one, square + run * kSquare + lane);
        }
    }
}

// square[run][lane] = from[run * runStride + lane * laneStride], for at most `runs` by `lanes` elements.
template <typename T>
HWY_INLINE void loadSquare(const T* from, int64_t runStride, int64_t runs, int64_t laneStride, int64_t lanes,
                           SquareRow (&square)[kSquare]) {
    const bool whole = runs >= kSquare && lanes >= kSquare;
    if (whole && laneStride == 1) {
        BELAY_UNROLL
        for (int64_t i = 0; i < kSquare; ++i) square[i] = loadFloats(SquareTag(), from + i * runStride);
    } else if (whole && runStride == 1) {
        loadTransposed(from, laneStride, square);
    } else {
        HWY_ALIGN float gathered[kSquare * kSquare];
        gatherSquare(from, runStride, runs, laneStride, lanes, gathered);
        BELAY_UNROLL
        for (int64_t i = 0; i < kSquare; ++i) square[i] = hn::Load(SquareTag(), gathered + i * kSquare);
    }
}

template <typename T>
void packRows(const Operand a, const Block block, bool negate, float* packed) {
    const SquareTag d;
    const int64_t depth = paddedDepth(block.depth);
    const SquareRow sign = hn::Set(d, negate ? -0.0F : 0.0F);
    for (int64_t first = 0; first < block.outers; first += kSquare) {
        const int64_t rows = std::min(kSquare, block.outers - first);
        float* targets[kSquare] = {};
        int64_t heights[kSquare] = {};
        for (int64_t i = 0; i < rows; ++i) {
            const int64_t top = (first + i) / kTileRows * kTileRows;
            targets[i] = packed + top * depth + (first + i - top) * kDepthRun;
            heights[i] = std::min(kTileRows, block.outers - top);
        }
        const T* source = static_cast<const T*>(a.data) + a.outer.offsetOf(block.firstOuter + first);
        for (int64_t k = 0; k < block.depth; k += kSquare) {
            SquareRow square[kSquare];
            loadSquare(source + a.depth.offsetOf(block.firstDepth + k), a.outer.stride, rows, a.depth.stride,
                       block.depth - k, square);
            const int64_t inRun = k % kDepthRun;
            BELAY_UNROLL
            for (int64_t i = 0; i < kSquare; ++i) {
                if (i < rows) hn::Store(hn::Xor(square[i], sign), d, targets[i] + (k - inRun) * heights[i] + inRun);
            }
        }
    }
}

template <typename T>
void packColumns(const Operand b, const Block block, float* packed) {
    const SquareTag d;
    const int64_t depth = paddedDepth(block.depth);
    const auto columns = static_cast<int64_t>(roundUp(block.outers, kTileColumns));
    for (int64_t k = 0; k < block.depth; k += kSquare) {
        const T* source = static_cast<const T*>(b.data) + b.depth.offsetOf(block.firstDepth + k);
        for (int64_t first = 0; first < columns; first += kSquare) {
            SquareRow square[kSquare];
            loadSquare(source + b.outer.offsetOf(block.firstOuter + first), b.depth.stride, block.depth - k,
                       b.outer.stride, block.outers - first, square);
            const int64_t inPanel = first % kTileColumns;
            float* target = packed + (first - inPanel) * depth + k * kTileColumns + inPanel;
            BELAY_UNROLL
            for (int64_t i = 0; i < kSquare; ++i) hn::Store(square[i], d, target + i * kTileColumns);
        }
    }
}

// `count` is a multiple of kDepthRun.
void roundPacked(OperandRounding rounding, float* packed, int64_t count) {
    if (rounding == OperandRounding::None) return;
    const SquareTag d;
    const Ties ties = rounding == OperandRounding::Hf32NearestAway   ? Ties::Away
                      : rounding == OperandRounding::Hf32NearestZero ? Ties::TowardZero
                                                                     : Ties::ToEven;
    for (int64_t i = 0; i < count; i += kSquare) {
        const SquareRow value = hn::Load(d, packed + i);
        hn::Store(
            rounding == OperandRounding::Half ? widenHalf(d, narrowToHalf(d, value)) : roundToHf32(d, value, ties), d,
            packed + i);
    }
}

void packLeft(const Product& product, const Block& block, float* packed) {
    visitFloatType(product.a.type, [&]<typename T>(T) { packRows<T>(product.a, block, product.subtract, packed); });
    roundPacked(product.rounding, packed, block.outers * paddedDepth(block.depth));
}

void packRight(const Product& product, const Block& block, float* packed) {
    visitFloatType(product.b.type, [&]<typename T>(T) { packColumns<T>(product.b, block, packed); });
    const auto columns = static_cast<int64_t>(roundUp(block.outers, kTileColumns));
    roundPacked(product.rounding, packed, columns * paddedDepth(block.depth));
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(packLeft);
HWY_EXPORT(packRight);

void packA(const Product& product, const Block& block, float* packed) {
    HWY_DYNAMIC_DISPATCH(packLeft)(product, block, packed);
}

void packB(const Product& product, const Block& block, float* packed) {
    HWY_DYNAMIC_DISPATCH(packRight)(product, block, packed);
}

}  // namespace belay::numeric
#endif
