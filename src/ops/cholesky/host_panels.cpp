#include "ops/cholesky/host_panels.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cholesky/host_panels.cpp"
#include <hwy/foreach_target.h>

#include "numeric/gemm_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::ops::HWY_NAMESPACE {
namespace {

using namespace numeric::HWY_NAMESPACE;

// What happens to a tile after the rows above it have been subtracted.
enum class Finish : uint8_t { Store, Solve, Factor };

// Where the registers allow, a block is two tiles high and not three.
constexpr bool kHalvesBlocks = kSumRegisters >= 2 * (kPanelWidth / 2) * kParts;
constexpr int kPanelsAtOnce = kHalvesBlocks ? kSumRegisters / (kPanelWidth / 2 * kParts) : 1;

struct TileJob {
    const float* a;           // the panel whose columns are this tile's rows
    float* b[kPanelsAtOnce];  // the panels that hold the tile
    int64_t firstK;
    int64_t endK;
    float* reciprocals;
};

template <Finish finish, int rows, int panels>
HWY_NOINLINE void makeTile(const TileJob& job, int64_t top) {
    constexpr int kVectors = panels * kParts;
    const RowTag d;
    const float* a = job.a + top % kPanelWidth;
    const float* b[panels];
    float* tiles[panels];
    BELAY_UNROLL
    for (int panel = 0; panel < panels; ++panel) {
        b[panel] = job.b[panel];
        tiles[panel] = job.b[panel] + top * kPanelWidth;
    }
    const auto placeOf = [&](int row, int i) {
        return tiles[i / kParts] + row * kPanelWidth + i % kParts * kPartLanes;
    };
    RowPart sums[rows][kVectors];
    BELAY_UNROLL
    for (int i = 0; i < rows * kVectors; ++i) {
        sums[i / kVectors][i % kVectors] = hn::Zero(d);
        if (finish == Finish::Store && i % kParts == 0) __builtin_prefetch(placeOf(i / kVectors, i % kVectors), 1);
    }

    const int64_t end = (finish == Finish::Store ? job.endK : top) * kPanelWidth;
#pragma GCC unroll 4
    for (int64_t k = job.firstK * kPanelWidth; k < end; k += kPanelWidth) addOuterProduct<1, true>(a + k, b, k, sums);
    BELAY_UNROLL
    for (int i = 0; i < rows * kVectors; ++i) {
        RowPart& sum = sums[i / kVectors][i % kVectors];
        sum = hn::Add(sum, hn::Load(d, placeOf(i / kVectors, i % kVectors)));
    }

    const auto storeRow = [&](int row) HWY_ATTR {
        BELAY_UNROLL
        for (int i = 0; i < kVectors; ++i) hn::Store(sums[row][i], d, placeOf(row, i));
    };
    BELAY_UNROLL
    for (int row = 0; row < rows; ++row) {
        float* diagonal = placeOf(row, 0) + (top + row) % kPanelWidth;
        float root = 0;
        if constexpr (finish == Finish::Factor) {
            storeRow(row);
            root = std::sqrt(*diagonal);
            job.reciprocals[top + row] = 1 / root;
        }
        if constexpr (finish != Finish::Store) {
            const RowPart scale = hn::Set(d, job.reciprocals[top + row]);
            BELAY_UNROLL
            for (int i = 0; i < kVectors; ++i) sums[row][i] = hn::Mul(sums[row][i], scale);
        }
        storeRow(row);
        if constexpr (finish != Finish::Store) {
            BELAY_UNROLL
            for (int later = row + 1; later < rows; ++later) {
                const RowPart weight = hn::Set(d, a[(top + row) * kPanelWidth + later]);
                BELAY_UNROLL
                for (int i = 0; i < kVectors; ++i) sums[later][i] = hn::NegMulAdd(weight, sums[row][i], sums[later][i]);
            }
        }
        if constexpr (finish == Finish::Factor) *diagonal = root;
    }
}

// One block of at most `panels` panels.
template <Finish finish, int panels = kPanelsAtOnce>
void makeBlocks(const Panels& u, int64_t block, Span columns, Span above) {
    if (columns.end - columns.first < panels) {
        if constexpr (panels > 1) makeBlocks<finish, panels - 1>(u, block, columns, above);
        return;
    }
    TileJob job{u.panel(block), {}, above.first * kPanelWidth, above.end * kPanelWidth, u.reciprocals()};
    for (int panel = 0; panel < panels; ++panel) job.b[panel] = u.panel(columns.first + panel);
    const int64_t top = block * kPanelWidth;
    if constexpr (kHalvesBlocks) {
        makeTile<finish, 8, panels>(job, top);
        if (top + 8 < u.n) makeTile<finish, 8, panels>(job, top + 8);
    } else {
        makeTile<finish, 6, panels>(job, top);
        if (top + 6 < u.n) makeTile<finish, 5, panels>(job, top + 6);
        if (top + 11 < u.n) makeTile<finish, 5, panels>(job, top + 11);
    }
}

// The blocks from `firstAbove` on have yet to be subtracted.
void finishRow(const Panels& u, int64_t block, Span columns, int64_t firstAbove) {
    if (block >= columns.first) makeBlocks<Finish::Factor, 1>(u, block, {block, block + 1}, {firstAbove, block});
    makeBlocks<Finish::Solve>(u, block, {std::max(columns.first, block + 1), columns.end}, {firstAbove, block});
}

}  // namespace

int64_t tilePanels() { return kPanelsAtOnce; }

void finishPanels(const Panels& u, Span rows, Span columns) {
    for (int64_t first = columns.first; first < columns.end; first += kPanelsAtOnce) {
        const Span some{first, std::min(columns.end, first + kPanelsAtOnce)};
        for (int64_t block = rows.first; block < std::min(rows.end, some.end); ++block) {
            finishRow(u, block, some, rows.first);
        }
    }
}

void finishOne(const Panels& u, int64_t block, Span columns) { finishRow(u, block, columns, 0); }

void updatePanels(const Panels& u, Span finished, Span rows, Span columns) {
    for (int64_t first = columns.first; first < columns.end; first += kPanelsAtOnce) {
        const int64_t end = std::min(columns.end, first + kPanelsAtOnce);
        for (int64_t block = rows.first; block < std::min(rows.end, end); ++block) {
            for (int64_t panel = end; panel < end + kPanelsAtOnce; ++panel) {
                const float* next = u.panel(panel) + (finished.first + block - rows.first) * Panels::kBlockFloats;
                for (int64_t row = 0; row < kPanelWidth; ++row) __builtin_prefetch(next + row * kPanelWidth, 0, 2);
            }
            makeBlocks<Finish::Store>(u, block, {std::max(first, block), end}, finished);
        }
    }
}

void storeRows(const Panels& u, bool upper, int64_t block, float* rows, int64_t pitch) {
    const int64_t top = block * kPanelWidth;
    const int64_t height = std::min(kPanelWidth, u.n - top);
    for (int64_t first = 0; first < height && !upper; first += kSquare) {
        for (int64_t k = 0; k < top; k += kSquare) {
            SquareRow square[kSquare];
            loadTransposed(u.panel(block) + k * kPanelWidth + first, kPanelWidth, square);
            BELAY_UNROLL
            for (int64_t i = 0; i < kSquare; ++i) {
                if (first + i < height) hn::StoreU(square[i], SquareTag(), rows + (first + i) * pitch + k);
            }
        }
    }
    for (int64_t i = top; i < top + height; ++i, rows += pitch) {
        if (!upper) {
            for (int64_t k = top; k <= i; ++k) rows[k] = u.at(k, i);
            std::memset(rows + i + 1, 0, (u.n - i - 1) * sizeof(float));
            continue;
        }
        int64_t left = top;
        for (; left + kPanelWidth <= u.n; left += kPanelWidth) {
            std::memcpy(rows + left, &u.at(i, left), kPanelWidth * sizeof(float));
        }
        for (; left < u.n; ++left) rows[left] = u.at(i, left);
        std::memset(rows, 0, i * sizeof(float));
    }
}

}  // namespace belay::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::ops {

HWY_EXPORT(tilePanels);
HWY_EXPORT(finishPanels);
HWY_EXPORT(finishOne);
HWY_EXPORT(updatePanels);
HWY_EXPORT(storeRows);

int64_t panelsAtOnce() { return HWY_DYNAMIC_DISPATCH(tilePanels)(); }

void finishBlocks(const Panels& u, Span rows, Span columns) { HWY_DYNAMIC_DISPATCH(finishPanels)(u, rows, columns); }

void finishBlockRow(const Panels& u, int64_t block, Span columns) {
    HWY_DYNAMIC_DISPATCH(finishOne)(u, block, columns);
}

void updateBlocks(const Panels& u, Span finished, Span rows, Span columns) {
    HWY_DYNAMIC_DISPATCH(updatePanels)(u, finished, rows, columns);
}

void storeFactorRows(const Panels& u, bool upper, int64_t block, float* rows, int64_t pitch) {
    HWY_DYNAMIC_DISPATCH(storeRows)(u, upper, block, rows, pitch);
}

}  // namespace belay::ops
#endif
