#include "numeric/gemm_kernel.h"

#include <algorithm>

#include "numeric/convert.h"
#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/gemm_kernel.cpp"
#include <hwy/foreach_target.h>

#include "numeric/gemm_tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

struct Tile {
    const float* a;
    const float* start;
    int64_t startPitch;
    float* c;
    int64_t cPitch;
    const char* upcoming;
    int64_t upcomingStep;  // for each run of k
    int64_t streamPitch;   // between the prefetches of one run
};

// B that is read in place arrives at four cache lines per run of k.
template <typename T>
constexpr int kPrefetchesPerRun = sizeof(T) == sizeof(float) ? 1 : 4;

template <int rows, typename T>
HWY_NOINLINE void multiplyTile(const Tile& tile, const T* b, int64_t depth) {
    const RowTag d;
    // Two FMA units with a latency of four need eight independent sums, so a low tile deals k out to several sets.
    constexpr int kSets = std::clamp((HWY_TARGET == HWY_AVX2 ? 8 : 16) / (rows * kParts), 1, 4);
    RowPart sums[kSets][rows][kParts];
    BELAY_UNROLL
    for (int row = 0; row < rows; ++row) {
        __builtin_prefetch(tile.c + row * tile.cPitch, 1);
        BELAY_UNROLL
        for (int i = 0; i < kSets * kParts; ++i) sums[i / kParts][row][i % kParts] = hn::Zero(d);
    }

    const float* a = tile.a;
    const char* upcoming = tile.upcoming;
    for (int64_t run = depth / kDepthRun; run > 0; --run, a += rows * kDepthRun, upcoming += tile.upcomingStep) {
        BELAY_UNROLL
        for (int k = 0; k < kDepthRun; ++k, b += kTileColumns) {
            constexpr int kApart = kDepthRun / kPrefetchesPerRun<T>;
            if (k % kApart == 0) __builtin_prefetch(upcoming + k / kApart * tile.streamPitch, 0, 2);
            addOuterProduct<kDepthRun, false>(a + k, b, sums[k % kSets]);
        }
    }
#pragma GCC unroll 1
    for (const float* end = a + depth % kDepthRun; a < end; ++a, b += kTileColumns)
        addOuterProduct<kDepthRun, false>(a, b, sums[0]);

    const float* start = tile.start;
    float* c = tile.c;
    const int64_t startPitch = tile.startPitch;
    const int64_t cPitch = tile.cPitch;
    BELAY_UNROLL
    for (int row = 0; row < rows; ++row, start += startPitch, c += cPitch) {
        BELAY_UNROLL
        for (int part = 0; part < kParts; ++part) {
            RowPart sum = sums[0][row][part];
            BELAY_UNROLL
            for (int set = 1; set < kSets; ++set) sum = hn::Add(sum, sums[set][row][part]);
            hn::StoreU(hn::Add(sum, hn::LoadU(d, start + part * kPartLanes)), d, c + part * kPartLanes);
        }
    }
}

template <typename T>
void sweepPanel(const PanelProduct& panel) {
    static constexpr void (*kByHeight[kTileRows])(const Tile&, const T*, int64_t) = {
        multiplyTile<1, T>, multiplyTile<2, T>, multiplyTile<3, T>,
        multiplyTile<4, T>, multiplyTile<5, T>, multiplyTile<6, T>};
    static constexpr float kZeros[kTileColumns] = {};
    const auto* b = static_cast<const T*>(panel.b);
    // Memory delivers several streams faster than one, so each prefetch of a run has its own part of the range.
    const int64_t streamPitch = panel.upcomingBytes / kPrefetchesPerRun<T>;
    const int64_t runsPerTile = panel.depth / kDepthRun;
    const uint64_t runs = std::max<uint64_t>(1, runsPerTile * ceilDiv(panel.rows, kTileRows));
    const auto step = static_cast<int64_t>(std::min<uint64_t>(64, ceilDiv(streamPitch, runs)));

    Tile tile{panel.a, panel.start, panel.startPitch, panel.c, panel.cPitch, static_cast<const char*>(panel.upcoming),
              step,    streamPitch};
    for (int64_t top = 0; top < panel.rows; top += kTileRows) {
        const int64_t rows = std::min(kTileRows, panel.rows - top);
        if (panel.columns == kTileColumns) {
            kByHeight[rows - 1](tile, b, panel.depth);
        } else {
            HWY_ALIGN float whole[kTileRows][kTileColumns];
            kByHeight[rows - 1]({tile.a, kZeros, 0, whole[0], kTileColumns, tile.upcoming, step, streamPitch}, b,
                                panel.depth);
            for (int64_t row = 0; row < rows; ++row) {
                for (int64_t column = 0; column < panel.columns; ++column) {
                    tile.c[row * tile.cPitch + column] =
                        whole[row][column] + tile.start[row * tile.startPitch + column];
                }
            }
        }
        tile.a += kTileRows * paddedDepth(panel.depth);
        tile.start += kTileRows * tile.startPitch;
        tile.c += kTileRows * tile.cPitch;
        tile.upcoming += runsPerTile * step;
    }
}

void sweepAnyPanel(const PanelProduct& panel) {
    visitFloatType(panel.bType, [&]<typename T>(T) { sweepPanel<T>(panel); });
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(sweepAnyPanel);

void multiplyPanel(const PanelProduct& panel) { HWY_DYNAMIC_DISPATCH(sweepAnyPanel)(panel); }

}  // namespace belay::numeric
#endif
