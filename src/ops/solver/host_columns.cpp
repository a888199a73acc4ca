// Rows are never exchanged. Each remembers the step that took it as pivot, and the inverse is put in order as it is
// stored. Columns are eliminated by halves, so that nearly all the arithmetic is products of tiles in registers.
#include "ops/solver/host_columns.h"

#include <cstring>

#include "numeric/host_cpu.h"
#include "numeric/scratch.h"
#include "numeric/simd_targets.h"
#include "ops/common/integers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/solver/host_columns.cpp"
#include <hwy/foreach_target.h>

#include "numeric/gemm_tile-inl.h"
#include "ops/solver/complex-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::ops::HWY_NAMESPACE {
namespace {

using IndexTag = hn::RebindToSigned<LaneTag>;
using Indices = hn::Vec<IndexTag>;

// A tile is this many columns by up to this many bands, and a band is one vector of rows.
constexpr int kWidth = simd::kVectorRegisters == 32 ? 4 : 6;
constexpr int kTileBands = simd::kSumRegisters / (2 * kWidth);

// Each step waits for its pivot. The CPU fills that time with the same step of other matrices.
constexpr int64_t kMostAtOnce = 4;
constexpr int32_t kNotYet = INT32_MAX;
constexpr int32_t kLastRow = kLargestInverseByColumns - 1;

struct Shape {
    explicit Shape(int64_t order)
        : n(order), bands(partsOf(n, kLanes)), bandPitch(padTo(n, kWidth) | 1), elements(bands * bandPitch) {}

    // In floats, to the row's real part in column 0.
    int64_t offsetOfRow(uint64_t row) const {
        return static_cast<int64_t>(row / kLanes * bandPitch * 2 * kLanes + row % kLanes);
    }

    int64_t n;
    int64_t bands;
    int64_t bandPitch;  // odd, which keeps a column from falling into a few cache sets
    int64_t elements;
};

struct Work {
    Element* a;  // [band][column]
    int32_t nextPivot;
    int32_t info;
    HWY_ALIGN int32_t stepOfRow[kLargestInverseByColumns];  // -1 in the padding
    int32_t pivotOffsets[kLargestInverseByColumns];
};

HWY_INLINE Indices stepsOf(const Work& work, int64_t band) {
    return hn::Load(IndexTag(), work.stepOfRow + band * kLanes);
}

HWY_INLINE Element broadcastAt(const float* re) { return {hn::Set(LaneTag(), re[0]), hn::Set(LaneTag(), re[kLanes])}; }

HWY_INLINE Element zeroWhere(hn::Mask<IndexTag> mask, const Element& x) {
    const auto lanes = hn::RebindMask(LaneTag(), mask);
    return {hn::IfThenZeroElse(lanes, x.re), hn::IfThenZeroElse(lanes, x.im)};
}

// Finds the first unused row with the largest magnitude. The row takes the place of the magnitude's last bits, so that
// one maximum gives both.
class PivotSearch {
public:
    HWY_INLINE PivotSearch() : best_(hn::Set(IndexTag(), INT32_MIN)) {}

    HWY_INLINE void see(const Element& x, Indices rows, Indices steps) {
        const IndexTag di;
        const Indices key = hn::Xor(hn::Or(hn::BitCast(di, magnitudeOf(x)), hn::Set(di, kLastRow)), rows);
        best_ = hn::IfThenElse(hn::Eq(steps, hn::Set(di, kNotYet)), hn::Max(best_, key), best_);
    }
    HWY_INLINE int32_t row() const { return ~hn::GetLane(hn::MaxOfLanes(IndexTag(), best_)) & kLastRow; }

private:
    Indices best_;
};

HWY_INLINE void choosePivot(const Shape& shape, Work& work, int64_t column) {
    PivotSearch search;
    Indices rows = hn::Iota(IndexTag(), 0);
    for (int64_t band = 0; band < shape.bands; ++band, rows = hn::Add(rows, hn::Set(IndexTag(), kLanes))) {
        search.see(work.a[band * shape.bandPitch + column], rows, stepsOf(work, band));
    }
    work.nextPivot = search.row();
}

// Takes a step within the kWidth columns from `left` on, and chooses the pivot of the next.
template <int own>
HWY_INLINE void takeStep(const Shape shape, Work& work, int64_t left) {
    const LaneTag d;
    const IndexTag di;
    const int64_t k = left + own;
    const Indices pivotRow = hn::Set(di, work.nextPivot);
    const int64_t offset = shape.offsetOfRow(work.nextPivot);
    work.pivotOffsets[k] = static_cast<int32_t>(offset);
    Element* columns = work.a + left;
    Element weights[kWidth] = {};
    BELAY_UNROLL
    for (int j = 0; j < kWidth; ++j) weights[j] = broadcastAt(reinterpret_cast<const float*>(columns + j) + offset);

    // A double holds the square of any float.
    const float* pivot = reinterpret_cast<const float*>(columns + own) + offset;
    const double re = pivot[0];
    const double im = pivot[kLanes];
    const double square = re * re + im * im;
    if (square == 0 && work.info == 0) [[unlikely]]
        work.info = static_cast<int32_t>(k + 1);
    const double scale = 1 / square;
    weights[own] = {hn::Set(d, static_cast<float>(-re * scale)), hn::Set(d, static_cast<float>(im * scale))};

    PivotSearch search;
    Indices rows = hn::Iota(di, 0);
    for (int64_t band = 0; band < shape.bands; ++band, columns += shape.bandPitch) {
        const auto isPivot = hn::Eq(rows, pivotRow);
        const Indices steps = hn::IfThenElse(isPivot, hn::Set(di, static_cast<int32_t>(k)), stepsOf(work, band));
        hn::Store(steps, di, work.stepOfRow + band * kLanes);
        const Element old{hn::IfThenElse(hn::RebindMask(d, isPivot), hn::Set(d, -1), columns[own].re),
                          zeroWhere(isPivot, columns[own]).im};
        const Element multiplier = times(old, weights[own]);
        columns[own] = multiplier;
        BELAY_UNROLL
        for (int j = 0; j < kWidth; ++j) {
            if (j == own) continue;
            const Element updated = plusProduct(zeroWhere(isPivot, columns[j]), multiplier, weights[j]);
            columns[j] = updated;
            if (j == own + 1) search.see(updated, rows, steps);
        }
        rows = hn::Add(rows, hn::Set(di, kLanes));
    }
    if constexpr (own + 1 < kWidth) work.nextPivot = search.row();
}

template <int own = 0>
HWY_INLINE void takeSteps(const Shape& shape, std::span<Work> group, int64_t left) {
    if constexpr (own < kWidth) {
        if (left + own == shape.n) return;
        for (Work& work : group) takeStep<own>(shape, work, left);
        takeSteps<own + 1>(shape, group, left);
    }
}

struct Range {
    int64_t first;
    int64_t end;
};

// The matrices that are read and written next, fetched a little with each step of a product.
struct Ahead {
    const char* in;
    const char* out;
    int64_t step;
};

// Step k takes its weights for the kWidth columns from data + offsets[k] on, laid out like a row of the matrix.
struct Weights {
    const float* data;
    const int32_t* offsets;
};

// The steps' columns hold the transform that they apply to any other column. It replaces their pivot rows, and adds to
// the others.
template <int bands>
HWY_INLINE void applyToTile(const Shape& shape, const Work& work, Range steps, int64_t top, int64_t left,
                            Weights weights, Ahead& ahead) {
    const IndexTag di;
    Element* rows[bands];
    Element tile[bands][kWidth] = {};
    BELAY_UNROLL
    for (int i = 0; i < bands; ++i) {
        rows[i] = work.a + (top + i) * shape.bandPitch;
        const Indices taken = stepsOf(work, top + i);
        const auto replaced = hn::And(hn::Gt(taken, hn::Set(di, static_cast<int32_t>(steps.first - 1))),
                                      hn::Lt(taken, hn::Set(di, kNotYet)));
        BELAY_UNROLL
        for (int j = 0; j < kWidth; ++j) tile[i][j] = zeroWhere(replaced, rows[i][left + j]);
    }
    for (int64_t k = steps.first; k < steps.end; ++k, ahead.in += ahead.step, ahead.out += ahead.step) {
        __builtin_prefetch(ahead.in, 0, 2);
        __builtin_prefetch(ahead.out, 0, 2);
        const float* row = weights.data + weights.offsets[k];
        Element transform[bands] = {};
        BELAY_UNROLL
        for (int i = 0; i < bands; ++i) transform[i] = rows[i][k];
        BELAY_UNROLL
        for (int part = 0; part < 2; ++part) {
            BELAY_UNROLL
            for (int j = 0; j < kWidth; ++j) {
                Slot weight = hn::Set(LaneTag(), row[(2 * j + part) * kLanes]);
                BELAY_UNROLL
                for (int i = 0; i < bands; ++i) {
                    Element& sum = tile[i][j];
                    const Element& x = transform[i];
                    sum.re = part == 0 ? hn::MulAdd(x.re, weight, sum.re) : hn::NegMulAdd(x.im, weight, sum.re);
                    sum.im = hn::MulAdd(part == 0 ? x.im : x.re, weight, sum.im);
                }
                simd::keepInRegister(weight);
            }
        }
        BELAY_UNROLL
        for (int i = 0; i < bands; ++i) {
            simd::keepInRegister(transform[i].re);
            simd::keepInRegister(transform[i].im);
        }
    }
    BELAY_UNROLL
    for (int i = 0; i < bands * kWidth; ++i) rows[i / kWidth][left + i % kWidth] = tile[i / kWidth][i % kWidth];
}

class Inverter {
public:
    explicit Inverter(int64_t n) : shape_(n) {
        const int64_t bytes = shape_.elements * int64_t{sizeof(Element)};
        atOnce_ = std::clamp<int64_t>(numeric::hostCaches().first * 3 / 4 / bytes, 1, kMostAtOnce);
        fetchesAhead_ = 4 * atOnce_ * bytes <= numeric::hostCaches().second * 5 / 4;
        thread_local numeric::Scratch scratch;
        auto* elements = scratch.reserve<Element>(atOnce_ * shape_.elements + shape_.bands * kWidth);
        for (int64_t i = 0; i < atOnce_; ++i, elements += shape_.elements) work_[i].a = elements;
        copiedRows_ = reinterpret_cast<float*>(elements);
        for (int64_t k = 0; k < n; ++k) {
            copyOffsets_[k] = static_cast<int32_t>(k / kLanes * kWidth * 2 * kLanes + k % kLanes);
        }
        productSteps_ = (partsOf(n, kWidth) - 1) * n * partsOf(shape_.bands, kTileBands);
    }

    void run(const Matrix& in, const Matrix& out, int64_t count, int32_t* info) {
        const int64_t bytes = in.rows * std::max(in.pitch, out.pitch) * int64_t{sizeof(float)};
        const int64_t step = fetchesAhead_ ? std::min<int64_t>(64, partsOf(bytes, productSteps_)) : 0;
        for (int64_t first = 0; first < count; first += atOnce_) {
            group_ = std::span(work_, std::min(atOnce_, count - first));
            const int64_t next = first + std::ssize(group_) < count ? first + atOnce_ : first;
            ahead_ = {reinterpret_cast<const char*>(in.inBatch(next).data),
                      reinterpret_cast<const char*>(out.inBatch(first).data), step};
            for (int64_t i = 0; i < std::ssize(group_); ++i) load(in.inBatch(first + i), work_[i]);
            eliminate({0, shape_.n});
            for (int64_t i = 0; i < std::ssize(group_); ++i) {
                store(work_[i], out.inBatch(first + i));
                info[first + i] = work_[i].info;
            }
        }
    }

private:
    // Where the floats of a row are no multiple of a vector, the last square overlaps the one before.
    int64_t squareFrom(int64_t next) const { return std::min(next, 2 * shape_.n - kLanes); }

    HWY_NOINLINE void load(const Matrix in, Work& work) const {
        const int64_t n = shape_.n;
        work.info = 0;
        std::fill(std::fill_n(work.stepOfRow, n, kNotYet), work.stepOfRow + shape_.bands * kLanes, -1);
        for (int64_t band = 0; band < shape_.bands; ++band) {
            Element* columns = work.a + band * shape_.bandPitch;
            const int64_t height = n - band * kLanes;
            for (int64_t next = 0; next < 2 * n; next += kLanes) {
                const float* from = in.data + band * kLanes * in.pitch + squareFrom(next);
                Slot square[kLanes];
                BELAY_UNROLL
                for (int64_t i = 0; i < kLanes; ++i, from += in.pitch) {
                    square[i] = i < height ? hn::LoadU(LaneTag(), from) : hn::Zero(LaneTag());
                }
                simd::transposeSquare(square);
                Slot* to = &columns->re + squareFrom(next);
                BELAY_UNROLL
                for (int64_t i = 0; i < kLanes; ++i) to[i] = square[i];
            }
            for (int64_t j = n; j < padTo(n, kWidth); ++j) columns[j] = zeroElement();
        }
    }

    // Element (i, j) of the work is element (stepOfRow[i], the pivot row of step j) of the inverse.
    HWY_NOINLINE void store(const Work& work, const Matrix out) const {
        const int64_t n = shape_.n;
        for (int64_t band = 0; band < shape_.bands; ++band) {
            const Slot* parts = &work.a[band * shape_.bandPitch].re;
            const int64_t height = std::min(kLanes, n - band * kLanes);
            float* rows[kLanes] = {};
            for (int64_t i = 0; i < height; ++i) rows[i] = out.data + work.stepOfRow[band * kLanes + i] * out.pitch;
            for (int64_t next = 0; next < 2 * n; next += kLanes) {
                const int64_t first = squareFrom(next);
                const int32_t* columns = work.stepOfRow + first / 2;
                Slot square[kLanes];
                BELAY_UNROLL
                for (int64_t i = 0; i < kLanes; ++i) {
                    square[i] = parts[2 * int64_t{columns[i / 2]} + (kLanes == 1 ? first : i) % 2];
                }
                simd::transposeSquare(square);
                BELAY_UNROLL
                for (int64_t i = 0; i < kLanes; ++i) {
                    if (i < height) hn::StoreU(square[i], LaneTag(), rows[i] + first);
                }
            }
        }
    }

    HWY_NOINLINE void eliminateFew(int64_t left) {
        for (Work& work : group_) choosePivot(shape_, work, left);
        takeSteps(shape_, group_, left);
    }

    void eliminate(Range steps) {
        if (steps.end - steps.first <= kWidth) return eliminateFew(steps.first);
        const int64_t middle = steps.first + padTo(partsOf(steps.end - steps.first, 2), kWidth);
        eliminate({steps.first, middle});
        apply({steps.first, middle}, {middle, steps.end});
        eliminate({middle, steps.end});
        apply({middle, steps.end}, {steps.first, middle});
    }

    // A column that takes several tiles loses its weights with the first, so they are copied.
    HWY_INLINE Weights weightsOf(const Work& work, Range steps, int64_t left) const {
        const auto* columns = reinterpret_cast<const float*>(work.a + left);
        if (shape_.bands <= kTileBands) return {columns, work.pivotOffsets};
        for (int64_t k = steps.first; k < steps.end; ++k) {
            const float* from = columns + work.pivotOffsets[k];
            float* to = copiedRows_ + copyOffsets_[k];
            BELAY_UNROLL
            for (int i = 0; i < 2 * kWidth; ++i) to[i * kLanes] = from[i * kLanes];
        }
        return {copiedRows_, copyOffsets_};
    }

    // The steps are the last that were taken.
    HWY_NOINLINE void apply(Range steps, Range columns) {
        const Shape shape = shape_;
        Ahead ahead = ahead_;
        for (const Work& work : group_) {
            for (int64_t left = columns.first; left < columns.end; left += kWidth) {
                const Weights weights = weightsOf(work, steps, left);
                int64_t top = 0;
                if constexpr (kTileBands == 3) {
                    // Four bands are better left to two tiles of two.
                    for (; shape.bands - top >= 3 && shape.bands - top != 4; top += 3) {
                        applyToTile<3>(shape, work, steps, top, left, weights, ahead);
                    }
                    for (; shape.bands - top >= 2; top += 2)
                        applyToTile<2>(shape, work, steps, top, left, weights, ahead);
                }
                for (; top < shape.bands; ++top) applyToTile<1>(shape, work, steps, top, left, weights, ahead);
            }
        }
        ahead_ = ahead;
    }

    Shape shape_;
    int64_t atOnce_ = 1;
    bool fetchesAhead_ = false;
    int64_t productSteps_ = 0;  // of one matrix
    Work work_[kMostAtOnce];
    std::span<Work> group_;
    Ahead ahead_{};
    float* copiedRows_ = nullptr;
    int32_t copyOffsets_[kLargestInverseByColumns];
};

}  // namespace

void invertAll(const Matrix& in, const Matrix& out, int64_t count, int32_t* info) {
    Inverter(in.rows).run(in, out, count, info);
}

}  // namespace belay::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::ops {

HWY_EXPORT(invertAll);

void invertByColumns(const Matrix& in, const Matrix& out, int64_t count, int32_t* info) {
    HWY_DYNAMIC_DISPATCH(invertAll)(in, out, count, info);
}

}  // namespace belay::ops
#endif
