#include "ops/solver/host_blocked.h"

#include <numeric>
#include <vector>

#include "numeric/gemm.h"
#include "ops/common/ranges.h"
#include "ops/solver/host_planes.h"

namespace belay::ops {
namespace {

constexpr int64_t kLeafSteps = 8;
constexpr int64_t kPlanesPerStep = 256;  // the depth of one product
constexpr int64_t kPlanesPerTask = 240;  // and its height

struct Range {
    int64_t first;
    int64_t end;

    int64_t size() const { return end - first; }
    int64_t middle() const { return first + padTo(partsOf(size(), 2), kLeafSteps); }
};

// Multiplying by a complex number is a 2 by 2 real product on the two planes.
void expandWeights(const float* __restrict re, const float* __restrict im, int64_t count, float* __restrict forRe,
                   float* __restrict forIm) {
    for (int64_t k = 0; k < count; ++k) {
        forRe[2 * k] = forIm[2 * k + 1] = re[k];
        forIm[2 * k] = im[k];
        forRe[2 * k + 1] = -im[k];
    }
}

class Eliminator {
public:
    Eliminator(Elimination kind, const Matrix& matrix, bool parallel, numeric::Scratch& scratch)
        : kind_(kind), parallel_(parallel), pivots_(std::min(matrix.rows, matrix.columns)) {
        // An odd number of cache lines keeps a row from falling into a few cache sets.
        const int64_t pitch = ((partsOf(matrix.rows, numeric::kPanelColumns) + 1) | 1) * numeric::kPanelColumns;
        planes_ = {scratch.reserve(matrix.columns * matrix.parts * pitch), matrix.rows, matrix.columns, pitch,
                   matrix.parts};
        loadPlanes(matrix, planes_);
    }

    int32_t run() {
        const int64_t count = std::ssize(pivots_);
        const int64_t width = padTo(partsOf(count, partsOf(count, kPlanesPerStep / planes_.parts)), kLeafSteps);
        for (int64_t first = 0; first < count; first += width) {
            const Range steps{first, std::min(count, first + width)};
            eliminate(steps);
            apply(steps, {0, steps.first});
            apply(steps, {steps.end, planes_.columns});
        }
        return info_;
    }

    const Planes& planes() const { return planes_; }
    const std::vector<int32_t>& pivots() const { return pivots_; }

private:
    // Takes the steps within their own columns.
    void eliminate(Range steps) {
        if (steps.size() <= kLeafSteps) {
            const int32_t info = eliminateColumns(kind_, planes_, steps.first, steps.end, pivots_.data());
            if (info_ == 0) info_ = info;
            return;
        }
        const Range left{steps.first, steps.middle()};
        const Range right{steps.middle(), steps.end};
        eliminate(left);
        apply(left, right);
        eliminate(right);
        apply(right, left);
    }

    // Brings other columns up to date with finished steps.
    void apply(Range steps, Range columns) const {
        const int64_t limit = kPlanesPerTask / planes_.parts;
        // Every task packs the steps' columns again, so it takes several tiles. With whole tiles, the order of a sum
        // does not depend on how the work is shared.
        const int64_t granule = 8 * numeric::kTileRows / planes_.parts;
        const auto applyRange = [&](int64_t first, int64_t end) {
            const int64_t width = padTo(partsOf(end - first, partsOf(end - first, limit)), granule);
            for (; first < end; first += width) {
                applyToFew(steps, {columns.first + first, columns.first + std::min(end, first + width)});
            }
        };
        const auto cycles = static_cast<double>(planes_.rows * steps.size() * planes_.parts * planes_.parts) / 16;
        forEachRange(columns.size(), parallel_ ? cycles : 0, granule, applyRange);
    }

    void applyToFew(Range steps, Range columns) const {
        // A few planes at a time share each step's pivot and stay in L1.
        constexpr int64_t kPlanesAtOnce = 4;
        const int64_t pitch = planes_.pitch;
        const int32_t* const pivots = pivots_.data();
        float* plane = planes_.column(columns.first);
        for (float* const end = planes_.column(columns.end); plane < end;) {
            const bool several = end - plane >= kPlanesAtOnce * pitch;
            for (int64_t k = steps.first; k < steps.end; ++k) {
                const int64_t other = pivots[k];
                std::swap(plane[k], plane[other]);
                for (int64_t i = 1; i < kPlanesAtOnce && several; ++i)
                    std::swap(plane[i * pitch + k], plane[i * pitch + other]);
            }
            plane += several ? kPlanesAtOnce * pitch : pitch;
        }
        if (kind_ == Elimination::GaussJordan) {
            // The padding rounds the rows up to whole tiles.
            addProduct(steps, columns, {0, padTo(planes_.rows, numeric::kPanelColumns)});
        } else if (columns.first >= steps.end) {
            solveUnitLower(steps, columns);
            addProduct(steps, columns, {steps.end, planes_.rows});
        }
    }

    // The steps' columns times the steps' rows, subtracted for LU. For Gauss-Jordan it is added, and replaces those
    // rows.
    void addProduct(Range steps, Range columns, Range rows) const {
        thread_local numeric::Scratch scratch;
        const int64_t pitch = planes_.pitch;
        const int64_t count = steps.size();
        const int64_t depth = count * planes_.parts;
        const int64_t height = columns.size() * planes_.parts;
        float* weights = scratch.reserve(height * depth);
        for (int64_t plane = 0; plane < height; plane += planes_.parts) {
            float* re = planes_.column(columns.first) + plane * pitch + steps.first;
            float* weight = weights + plane * depth;
            if (planes_.parts == 1) {
                std::copy_n(re, count, weight);
            } else {
                expandWeights(re, re + pitch, count, weight, weight + depth);
            }
            for (int part = 0; part < planes_.parts && kind_ == Elimination::GaussJordan; ++part) {
                std::fill_n(re + part * pitch, count, 0.0F);
            }
        }
        using numeric::Axis;
        numeric::multiply(
            {.m = height,
             .n = rows.size(),
             .k = depth,
             .a = {weights, ElementType::Float, Axis::linear(depth), Axis::linear(1)},
             .b = {planes_.column(steps.first) + rows.first, ElementType::Float, Axis::linear(1), Axis::linear(pitch)},
             .c = {planes_.column(columns.first) + rows.first, pitch},
             .start = numeric::Start::Sums,
             .subtract = kind_ == Elimination::Lu});
    }

    void solveUnitLower(Range steps, Range columns) const {
        if (steps.size() > kLeafSteps) {
            const Range top{steps.first, steps.middle()};
            const Range bottom{steps.middle(), steps.end};
            solveUnitLower(top, columns);
            addProduct(top, columns, bottom);
            return solveUnitLower(bottom, columns);
        }
        const int64_t pitch = planes_.pitch;
        for (int64_t k = steps.first; k < steps.end; ++k) {
            const float* l = planes_.column(k);
            for (int64_t j = columns.first; j < columns.end; ++j) {
                float* x = planes_.column(j);
                for (int64_t i = k + 1; i < steps.end; ++i) {
                    x[i] -= l[i] * x[k];
                    if (planes_.parts == 1) continue;
                    x[i] += l[pitch + i] * x[pitch + k];
                    x[pitch + i] -= l[i] * x[pitch + k] + l[pitch + i] * x[k];
                }
            }
        }
    }

    Elimination kind_;
    bool parallel_;
    std::vector<int32_t> pivots_;
    Planes planes_{};
    int32_t info_ = 0;
};

std::vector<int32_t> naturalOrder(int64_t count) {
    std::vector<int32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

}  // namespace

int32_t factorBlocked(const Matrix& matrix, int32_t* pivots, numeric::Scratch& scratch) {
    Eliminator eliminator(Elimination::Lu, matrix, true, scratch);
    const int32_t info = eliminator.run();
    storePlanes(eliminator.planes(), naturalOrder(matrix.columns).data(), matrix);
    std::ranges::transform(eliminator.pivots(), pivots, [](int32_t row) { return row + 1; });
    return info;
}

int32_t invertBlocked(const Matrix& in, const Matrix& out, bool parallel, numeric::Scratch& scratch) {
    Eliminator eliminator(Elimination::GaussJordan, in, parallel, scratch);
    const int32_t info = eliminator.run();
    // Exchanging rows of a matrix exchanges columns of its inverse.
    std::vector<int32_t> order = naturalOrder(in.columns);
    for (int64_t k = in.columns - 1; k >= 0; --k) std::swap(order[k], order[eliminator.pivots()[k]]);
    storePlanes(eliminator.planes(), order.data(), out);
    return info;
}

}  // namespace belay::ops
