#include "ops/solver/host_lanes.h"

#include <algorithm>
#include <utility>

#include "numeric/scratch.h"
#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/solver/host_lanes.cpp"
#include <hwy/foreach_target.h>

#include "ops/solver/complex-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::ops::HWY_NAMESPACE {
namespace {

// This many columns are eliminated among themselves, and then applied to the others at once.
constexpr int kPanel = 4;

struct Pivot {
    Slot row;  // each lane's choice
    int count;
    int32_t rows[kMostHostLanes];  // the distinct choices, without the row of the step itself
};

struct Group {
    Element* a;
    int64_t n;
    int64_t pitch;
    Element* pivotRows;  // kPanel rows
    Pivot* pivots;
    Slot firstZeroPivot;
    Lookahead nextIn;
    Lookahead thisOut;
};

HWY_INLINE Element reciprocalOf(const Element& x) {
    const Slot scale = normalisingScale(magnitudeOf(x));
    const Slot re = hn::Mul(x.re, scale);
    const Slot im = hn::Mul(x.im, scale);
    const Slot factor = hn::Div(scale, hn::MulAdd(re, re, hn::Mul(im, im)));
    return {hn::Mul(re, factor), hn::Neg(hn::Mul(im, factor))};
}

HWY_INLINE void choosePivot(Group& group, int64_t k) {
    const LaneTag d;
    const Element* column = group.a + k;
    Slot largest = magnitudeOf(column[k * group.pitch]);
    Slot index = hn::Set(d, static_cast<float>(k));
    const Slot ordinal = hn::Add(index, hn::Set(d, 1));
    Slot row = index;
    for (int64_t i = k + 1; i < group.n; ++i) {
        index = hn::Add(index, hn::Set(d, 1));
        const Slot magnitude = magnitudeOf(column[i * group.pitch]);
        const auto larger = hn::Gt(magnitude, largest);
        row = hn::IfThenElse(larger, index, row);
        largest = hn::IfThenElse(larger, magnitude, largest);
    }
    const auto singular = hn::And(hn::Eq(largest, hn::Zero(d)), hn::Eq(group.firstZeroPivot, hn::Zero(d)));
    group.firstZeroPivot = hn::IfThenElse(singular, ordinal, group.firstZeroPivot);

    Pivot& pivot = group.pivots[k];
    pivot.row = row;
    // With few rows left, trying them all costs less than a mispredicted branch.
    if (group.n - k <= 4) {
        pivot.count = static_cast<int>(group.n - k - 1);
        for (int i = 0; i < 3; ++i) pivot.rows[i] = static_cast<int32_t>(k + 1 + i);
        return;
    }
    const hn::RebindToSigned<LaneTag> di;
    HWY_ALIGN int32_t chosen[kLanes];
    hn::Store(hn::ConvertTo(di, row), di, chosen);
    int count = 0;
    bool taken[kLargestInverseInLanes] = {};
    taken[k] = true;
    BELAY_UNROLL
    for (const int32_t i : chosen) {
        pivot.rows[count] = i;
        count += std::exchange(taken[i], true) ? 0 : 1;
    }
    pivot.count = count;
}

// A row or a column, as `length` elements that lie `step` apart.
struct Lines {
    Element* first;
    int64_t lineStep;
    int64_t step;
    int64_t length;
};

// Exchanges line k with each of `count` other lines, in the lanes that chose it.
template <int count>
HWY_INLINE void exchangeSome(const Lines lines, int64_t k, const Slot choice, const int32_t* rows) {
    Element* others[count];
    hn::Mask<LaneTag> chose[count];
    BELAY_UNROLL
    for (int c = 0; c < count; ++c) {
        const int line = rows[c];
        others[c] = lines.first + line * lines.lineStep;
        chose[c] = hn::Eq(choice, hn::Set(LaneTag(), static_cast<float>(line)));
    }
    Element* own = lines.first + k * lines.lineStep;
    for (int64_t at = 0; at < lines.length * lines.step; at += lines.step) {
        const Element old = own[at];
        Element taken = old;
        BELAY_UNROLL
        for (int c = 0; c < count; ++c) {
            const Slot re = others[c][at].re;
            const Slot im = others[c][at].im;
            others[c][at].re = hn::IfThenElse(chose[c], old.re, re);
            others[c][at].im = hn::IfThenElse(chose[c], old.im, im);
            taken = {hn::IfThenElse(chose[c], re, taken.re), hn::IfThenElse(chose[c], im, taken.im)};
        }
        own[at] = taken;
    }
}

HWY_NOINLINE void exchange(const Lines& lines, int64_t k, const Pivot& pivot) {
    const int32_t* rows = pivot.rows;
    int left = pivot.count;
    for (; left >= 3; left -= 3, rows += 3) exchangeSome<3>(lines, k, pivot.row, rows);
    if (left == 2) exchangeSome<2>(lines, k, pivot.row, rows);
    if (left == 1) exchangeSome<1>(lines, k, pivot.row, rows);
}

// Afterwards the panel holds the transform that its steps apply to any other column.
template <int width>
HWY_NOINLINE void eliminatePanel(Group& group, int64_t left) {
    const int64_t n = group.n;
    const int64_t pitch = group.pitch;
    Element* panel = group.a + left;
    for (int64_t step = 0; step < width; ++step) {
        const int64_t k = left + step;
        choosePivot(group, k);
        if (group.pivots[k].count != 0) exchange({group.a, pitch, 1, n}, k, group.pivots[k]);

        Element* own = panel + k * pitch;
        const Element reciprocal = reciprocalOf(own[step]);
        // The columns from the pivot's on, wrapping round, so that one body serves every step.
        int64_t columns[width];
        Element negated[width] = {};
        BELAY_UNROLL
        for (int j = 0; j < width; ++j) {
            columns[j] = step + j < width ? step + j : step + j - width;
            const Element scaled = j == 0 ? reciprocal : times(own[columns[j]], reciprocal);
            own[columns[j]] = scaled;
            negated[j] = {hn::Neg(scaled.re), hn::Neg(scaled.im)};
        }
        for (Element* row = panel; row < panel + n * pitch; row += pitch) {
            if (row == own) continue;
            const Element weight = row[step];
            row[step] = times(weight, negated[0]);
            BELAY_UNROLL
            for (int j = 1; j < width; ++j) row[columns[j]] = plusProduct(row[columns[j]], weight, negated[j]);
        }
    }
}

// In tiles of 2 by 2 elements, which are eight independent sums.
template <int width>
HWY_NOINLINE void applyPanel(Group& group, int64_t left) {
    const int64_t n = group.n;
    const int64_t pitch = group.pitch;
    Element* pivotRows = group.pivotRows;
    for (int64_t step = 0; step < width; ++step) {
        Element* row = group.a + (left + step) * pitch;
        for (int64_t j = 0; j < n + n % 2; ++j) {
            if (j >= left && j < left + kPanel) continue;
            pivotRows[j * kPanel + step] = row[j];
            row[j] = zeroElement();
        }
    }
    for (Element* rows = group.a; rows < group.a + n * pitch; rows += 2 * pitch) {
        group.nextIn.step();
        group.thisOut.step();
        for (int64_t j = 0; j < n; j += 2) {
            if (j >= left && j < left + kPanel) continue;
            Element tile[4] = {rows[j], rows[j + 1], rows[pitch + j], rows[pitch + j + 1]};
            BELAY_UNROLL
            for (int64_t step = 0; step < width; ++step) {
                BELAY_UNROLL
                for (int i = 0; i < 4; ++i) {
                    tile[i] =
                        plusProduct(tile[i], rows[i / 2 * pitch + left + step], pivotRows[(j + i % 2) * kPanel + step]);
                }
            }
            BELAY_UNROLL
            for (int i = 0; i < 4; ++i) rows[i / 2 * pitch + j + i % 2] = tile[i];
        }
    }
}

HWY_INLINE void invertGroup(Group& group) {
    static constexpr void (*kByWidth[kPanel])(Group&, int64_t) = {eliminatePanel<1>, eliminatePanel<2>,
                                                                  eliminatePanel<3>, eliminatePanel<4>};
    static constexpr void (*kApplyByWidth[kPanel])(Group&, int64_t) = {applyPanel<1>, applyPanel<2>, applyPanel<3>,
                                                                       applyPanel<4>};
    const int64_t n = group.n;
    group.firstZeroPivot = hn::Zero(LaneTag());
    if (n % 2 != 0 && n > kPanel) {
        for (int64_t i = 0; i <= n; ++i) group.a[n * group.pitch + i] = group.a[i * group.pitch + n] = zeroElement();
    }
    for (int64_t left = 0; left < n; left += kPanel) {
        const int64_t width = std::min<int64_t>(kPanel, n - left);
        kByWidth[width - 1](group, left);
        if (n > kPanel) kApplyByWidth[width - 1](group, left);
    }
    // Exchanging rows of a matrix exchanges columns of its inverse.
    for (int64_t k = n - 2; k >= 0; --k) {
        if (group.pivots[k].count != 0) exchange({group.a, 1, group.pitch, n}, k, group.pivots[k]);
    }
}

}  // namespace

void invertGroups(const InverseLanePlan& plan, const float* in, float* out, int64_t stride, int64_t count,
                  int32_t* info) {
    thread_local numeric::Scratch scratch;
    const int64_t matrixElements = (plan.n + 1) * plan.rowElements;
    auto* elements = scratch.reserve<Element>(matrixElements + kPanel * plan.rowElements);
    Pivot pivots[kLargestInverseInLanes] = {};
    const Lookahead lookahead(plan.lines, (plan.n + kPanel - 1) / kPanel * ((plan.n + 1) / 2));
    Group group{elements,  plan.n,   plan.rowElements, elements + matrixElements, pivots, hn::Zero(LaneTag()),
                lookahead, lookahead};
    const hn::RebindToSigned<LaneTag> di;
    for (int64_t first = 0; first < count; first += kLanes) {
        group.nextIn.aim(in + std::min(first + kLanes, count - kLanes) * stride, stride);
        group.thisOut.aim(out + first * stride, stride);
        loadLanes(in + first * stride, stride, plan.chunks, &elements->re);
        invertGroup(group);
        storeLanes(&elements->re, plan.chunks, out + first * stride, stride);
        hn::StoreU(hn::ConvertTo(di, group.firstZeroPivot), di, info + first);
    }
}

}  // namespace belay::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::ops {

// An odd number of elements in a row keeps a column from falling into a few cache sets.
InverseLanePlan::InverseLanePlan(int64_t order, int64_t pitch) : n(order), rowElements(n + n % 2 + 1) {
    const auto slotOf = [&](int64_t part) { return part / (2 * n) * 2 * rowElements + part % (2 * n); };
    const auto spareSlot = static_cast<int32_t>(2 * n);
    if (pitch == 2 * n) {
        appendChunks(chunks, 0, 2 * n * n, spareSlot, slotOf);
    } else {
        for (int64_t row = 0; row < n; ++row) {
            appendChunks(chunks, row * pitch, 2 * n, spareSlot,
                         [&](int64_t part) { return slotOf(row * 2 * n + part); });
        }
    }
    lines = linesOf(chunks);
}

HWY_EXPORT(invertGroups);

void invertInLanes(const InverseLanePlan& plan, const float* in, float* out, int64_t stride, int64_t count,
                   int32_t* info) {
    HWY_DYNAMIC_DISPATCH(invertGroups)(plan, in, out, stride, count, info);
}

}  // namespace belay::ops
#endif
