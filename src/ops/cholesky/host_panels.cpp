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

struct TileJob {
    const float* a;  // the panel whose columns are this tile's rows
    float* b;        // the panel that holds the tile
    int64_t firstK;
    int64_t endK;
    float* reciprocals;
};

template <Finish finish, int rows>
HWY_NOINLINE void makeTile(const TileJob& job, int64_t top) {
    const RowTag d;
    const float* a = job.a + top % kPanelWidth;
    float* tile = job.b + top * kPanelWidth;
    RowPart sums[rows][kParts];
    BELAY_UNROLL
    for (int i = 0; i < rows * kParts; ++i) sums[i / kParts][i % kParts] = hn::Zero(d);
    BELAY_UNROLL
    for (int row = 0; row < rows; ++row) __builtin_prefetch(tile + row * kPanelWidth, 1);

    const float* b = job.b;
    const int64_t end = (finish == Finish::Store ? job.endK : top) * kPanelWidth;
#pragma GCC unroll 4
    for (int64_t k = job.firstK * kPanelWidth; k < end; k += kPanelWidth) addOuterProduct<1, true>(a + k, b + k, sums);
    BELAY_UNROLL
    for (int i = 0; i < rows * kParts; ++i) {
        sums[i / kParts][i % kParts] = hn::Add(sums[i / kParts][i % kParts], hn::Load(d, tile + i * kPartLanes));
    }

    const auto storeRow = [&](int row) HWY_ATTR {
        BELAY_UNROLL
        for (int part = 0; part < kParts; ++part)
            hn::Store(sums[row][part], d, tile + row * kPanelWidth + part * kPartLanes);
    };
    BELAY_UNROLL
    for (int row = 0; row < rows; ++row) {
        float* diagonal = tile + row * kPanelWidth + (top + row) % kPanelWidth;
        float root = 0;
        if constexpr (finish == Finish::Factor) {
            storeRow(row);
            root = std::sqrt(*diagonal);
            job.reciprocals[top + row] = 1 / root;
        }
        if constexpr (finish != Finish::Store) {
            const RowPart scale = hn::Set(d, job.reciprocals[top + row]);
            BELAY_UNROLL
            for (int part = 0; part < kParts; ++part) sums[row][part] = hn::Mul(sums[row][part], scale);
        }
        storeRow(row);
        if constexpr (finish != Finish::Store) {
            BELAY_UNROLL
            for (int later = row + 1; later < rows; ++later) {
                const RowPart weight = hn::Set(d, a[(top + row) * kPanelWidth + later]);
                BELAY_UNROLL
                for (int part = 0; part < kParts; ++part)
                    sums[later][part] = hn::NegMulAdd(weight, sums[row][part], sums[later][part]);
            }
        }
        if constexpr (finish == Finish::Factor) *diagonal = root;
    }
}

template <Finish finish>
void makeBlock(const Panels& u, int64_t block, int64_t panel, Span above) {
    const TileJob job{u.panel(block), u.panel(panel), above.first * kPanelWidth, above.end * kPanelWidth,
                      u.reciprocals()};
    const int64_t top = block * kPanelWidth;
    makeTile<finish, 6>(job, top);
    if (top + 6 < u.n) makeTile<finish, 5>(job, top + 6);
    if (top + 11 < u.n) makeTile<finish, 5>(job, top + 11);
}

}  // namespace

void finishPanels(const Panels& u, Span rows, Span columns) {
    for (int64_t panel = columns.first; panel < columns.end; ++panel) {
        for (int64_t block = rows.first; block < std::min(rows.end, panel); ++block) {
            makeBlock<Finish::Solve>(u, block, panel, {rows.first, block});
        }
        if (panel < rows.end) makeBlock<Finish::Factor>(u, panel, panel, {rows.first, panel});
    }
}

void finishOne(const Panels& u, int64_t block, int64_t panel) {
    (block < panel ? makeBlock<Finish::Solve> : makeBlock<Finish::Factor>)(u, block, panel, {0, block});
}

void updatePanels(const Panels& u, Span finished, Span rows, Span columns) {
    constexpr int64_t kBlockFloats = kPanelWidth * kPanelWidth;
    for (int64_t panel = columns.first; panel < columns.end; ++panel) {
        const float* next = u.panel(panel + 1) + finished.first * kBlockFloats;
        for (int64_t block = rows.first; block < std::min(rows.end, panel + 1); ++block, next += kBlockFloats) {
            for (int64_t row = 0; row < kPanelWidth; ++row) __builtin_prefetch(next + row * kPanelWidth, 0, 2);
            makeBlock<Finish::Store>(u, block, panel, finished);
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

HWY_EXPORT(finishPanels);
HWY_EXPORT(finishOne);
HWY_EXPORT(updatePanels);
HWY_EXPORT(storeRows);

void finishBlocks(const Panels& u, Span rows, Span columns) { HWY_DYNAMIC_DISPATCH(finishPanels)(u, rows, columns); }

void finishBlock(const Panels& u, int64_t block, int64_t panel) { HWY_DYNAMIC_DISPATCH(finishOne)(u, block, panel); }

void updateBlocks(const Panels& u, Span finished, Span rows, Span columns) {
    HWY_DYNAMIC_DISPATCH(updatePanels)(u, finished, rows, columns);
}

void storeFactorRows(const Panels& u, bool upper, int64_t block, float* rows, int64_t pitch) {
    HWY_DYNAMIC_DISPATCH(storeRows)(u, upper, block, rows, pitch);
}

}  // namespace belay::ops
#endif
