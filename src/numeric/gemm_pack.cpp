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

// A vector from an axis with a stride of 1. It may span two blocks of floats.
template <typename T>
HWY_INLINE SquareRow loadRun(const T* from, [[maybe_unused]] int64_t toUpperHalf) {
#if HWY_CAP_GE512
    if constexpr (sizeof(T) == sizeof(float)) {
        const hn::Half<SquareTag> half;
        if (toUpperHalf != kSquare / 2) {
            return hn::Combine(SquareTag(), hn::LoadU(half, from + toUpperHalf), hn::LoadU(half, from));
        }
    }
#endif
    return loadFloats(SquareTag(), from);
}

// The slow way, for a ragged square or one without a unit stride. What is missing becomes zero.
template <typename T>
HWY_NOINLINE void gatherSquare(const T* from, const Axis& runAxis, int64_t runs, const Axis& laneAxis, int64_t lanes,
                               float* square) {
    const hn::CappedTag<float, 1> one;
    const SquareTag d;
    for (int64_t run = 0; run < kSquare; ++run) {
        const T* source = from + runAxis.offsetOf(run);
        const bool whole = run < runs && laneAxis.stride == 1 && lanes >= kSquare;
        hn::Store(whole ? loadRun(source, laneAxis.offsetOf(kSquare / 2)) : hn::Zero(d), d, square + run * kSquare);
        for (int64_t lane = 0; !whole && run < runs && lane < std::min(lanes, kSquare); ++lane) {
            hn::Store(loadFloats(one, source + laneAxis.offsetOf(lane)), one, square + run * kSquare + lane);
        }
    }
}

// square[run][lane] is the element at those indices of the two axes, for at most `runs` by `lanes` elements.
template <typename T>
HWY_INLINE void loadSquare(const T* from, const Axis& runAxis, int64_t runs, const Axis& laneAxis, int64_t lanes,
                           SquareRow (&square)[kSquare]) {
    const bool transposed = laneAxis.stride != 1 || runAxis.blockSize() < kSquare;
    const Axis& along = transposed ? runAxis : laneAxis;
    const Axis& across = transposed ? laneAxis : runAxis;
    if (runs >= kSquare && lanes >= kSquare && along.stride == 1 && across.blockSize() >= kSquare) {
        const int64_t toUpperHalf = along.offsetOf(kSquare / 2);
        BELAY_UNROLL
        for (int64_t i = 0; i < kSquare; ++i) square[i] = loadRun(from + i * across.stride, toUpperHalf);
    } else {
        HWY_ALIGN float gathered[kSquare * kSquare];
        gatherSquare(from, across, transposed ? lanes : runs, along, transposed ? runs : lanes, gathered);
        BELAY_UNROLL
        for (int64_t i = 0; i < kSquare; ++i) square[i] = hn::Load(SquareTag(), gathered + i * kSquare);
    }
    if (transposed) transposeSquare(square);
}

// Where each row of a block starts in packed A, and how far its runs of k lie apart.
class PackedRows {
public:
    PackedRows(float* packed, const Block& block)
        : tiles_(block.outers), tile_(packed), depth_(paddedDepth(block.depth)) {}

    struct Row {
        float* first;
        int64_t height;

        float* at(int64_t k) const { return first + k / kDepthRun * kDepthRun * height + k % kDepthRun; }
    };

    Row next() {
        const Row row{tile_ + inTile_ * kDepthRun, tiles_.heightOf(index_)};
        if (++inTile_ == row.height) {
            tile_ += row.height * depth_;
            inTile_ = 0;
            ++index_;
        }
        return row;
    }

private:
    RowTiles tiles_;
    float* tile_;
    int64_t depth_;
    int64_t index_ = 0;
    int64_t inTile_ = 0;
};

// For an operand with k contiguous.
template <typename T>
void packRowByRow(const Operand a, const Block block, SquareRow sign, float* packed) {
    const SquareTag d;
    const int64_t toUpperHalf = a.depth.offsetOf(kSquare / 2);
    const int64_t toNextRun = a.depth.offsetOf(kDepthRun);
    const int64_t whole = block.depth / kDepthRun * kDepthRun;
    PackedRows rows(packed, block);
    for (int64_t i = 0; i < block.outers; ++i) {
        const PackedRows::Row row = rows.next();
        const auto* source = reinterpret_cast<const T*>(a.addressOf(block.firstOuter + i, block.firstDepth));
        float* target = row.first;
        for (int64_t k = 0; k < whole; k += kDepthRun, source += toNextRun, target += row.height * kDepthRun) {
            BELAY_UNROLL
            for (int64_t lane = 0; lane < kDepthRun; lane += kSquare) {
                hn::Store(hn::Xor(loadRun(source + a.depth.offsetOf(lane), toUpperHalf), sign), d, target + lane);
            }
        }
        if (whole == block.depth) continue;
        T rest[kDepthRun] = {};
        for (int64_t k = 0; k < block.depth - whole; ++k) rest[k] = source[a.depth.offsetOf(k)];
        for (int64_t k = 0; k < kDepthRun; k += kSquare)
            hn::Store(hn::Xor(loadFloats(d, rest + k), sign), d, target + k);
    }
}

template <typename T>
void packRows(const Operand a, const Block block, bool negate, float* packed) {
    const SquareTag d;
    const SquareRow sign = hn::Set(d, negate ? -0.0F : 0.0F);
    if (a.depth.stride == 1 && (a.depth.isLinear() || a.depth.blockSize() <= kDepthRun)) {
        return packRowByRow<T>(a, block, sign, packed);
    }
    PackedRows rows(packed, block);
    for (int64_t first = 0; first < block.outers; first += kSquare) {
        const int64_t count = std::min(kSquare, block.outers - first);
        PackedRows::Row targets[kSquare] = {};
        for (int64_t i = 0; i < count; ++i) targets[i] = rows.next();
        for (int64_t k = 0; k < paddedDepth(block.depth); k += kSquare) {
            SquareRow square[kSquare];
            loadSquare(reinterpret_cast<const T*>(a.addressOf(block.firstOuter + first, block.firstDepth + k)), a.outer,
                       count, a.depth, block.depth - k, square);
            BELAY_UNROLL
            for (int64_t i = 0; i < kSquare; ++i) {
                if (i < count) hn::Store(hn::Xor(square[i], sign), d, targets[i].at(k));
            }
        }
    }
}

template <typename T>
void packColumns(const Operand b, const Block block, float* packed) {
    const SquareTag d;
    const int64_t depth = paddedDepth(block.depth);
    const auto columns = static_cast<int64_t>(roundUp(block.outers, kPanelColumns));
    for (int64_t k = 0; k < depth; k += kSquare) {
        const T* source = static_cast<const T*>(b.data) + b.depth.offsetOf(block.firstDepth + k);
        for (int64_t first = 0; first < columns; first += kSquare) {
            SquareRow square[kSquare];
            loadSquare(source + b.outer.offsetOf(block.firstOuter + first), b.depth, block.depth - k, b.outer,
                       block.outers - first, square);
            const int64_t inPanel = first % kPanelColumns;
            float* target = packed + (first - inPanel) * depth + k * kPanelColumns + inPanel;
            BELAY_UNROLL
            for (int64_t i = 0; i < kSquare; ++i) hn::Store(square[i], d, target + i * kPanelColumns);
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
    const auto columns = static_cast<int64_t>(roundUp(block.outers, kPanelColumns));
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
