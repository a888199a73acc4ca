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

// A low tile is wider, so that it has enough independent sums to keep the FMA units busy.
constexpr int panelsFor(int64_t rows) {
    return static_cast<int>(
        std::bit_floor<uint64_t>(std::clamp(kSumRegisters / (rows * kParts), {1}, kMostTilePanels)));
}

// The loop takes this many steps of k at once.
constexpr int kUnrolled = 4;

// In those steps, a panel that is read in place uses up two cache lines.
template <typename T>
constexpr int kFetchesPerPanel = sizeof(T) == sizeof(float) ? 1 : 2;

struct Tile {
    const float* a;
    int64_t depth;
    int64_t run;  // the steps of k that are summed from zero
    int64_t bPanelStride;
    Addend start;
    Sums c;
    Upcoming upcoming;  // `bytes` is the distance between the fetches for one panel
    int64_t upcomingStep;
};

// Which of several NaNs survives an addition depends on the instruction that the compiler picks.
template <class V>
HWY_INLINE V withOneNan(V sum) {
    const hn::DFromV<V> d;
    return hn::IfThenElse(hn::Eq(sum, sum), sum, hn::BitCast(d, hn::Set(hn::RebindToSigned<decltype(d)>(), INT32_MAX)));
}

// Adds the sums to `start`, puts that into C, and clears them.
template <bool isLast, int rows, int vectors>
HWY_INLINE void flushSums(RowPart (&sums)[rows][vectors], Addend start, Sums c) {
    const RowTag d;
    BELAY_UNROLL
    for (int row = 0; row < rows; ++row, start.data += start.rowPitch, c.data += c.rowPitch) {
        BELAY_UNROLL
        for (int i = 0; i < vectors; ++i) {
            const int lane = i % kParts * kPartLanes;
            const RowPart sum = hn::Add(sums[row][i], hn::LoadU(d, start.data + i / kParts * start.panelStride + lane));
            hn::StoreU(isLast ? withOneNan(sum) : sum, d, c.data + i / kParts * c.panelStride + lane);
            sums[row][i] = hn::Zero(d);
        }
    }
}

template <int rows, int panels, typename T>
HWY_NOINLINE void multiplyTile(const Tile& tile, const T* firstPanel) {
    const RowTag d;
    RowPart sums[rows][panels * kParts];
    const T* b[panels];
    BELAY_UNROLL
    for (int panel = 0; panel < panels; ++panel) {
        b[panel] = firstPanel + panel * tile.bPanelStride;
        BELAY_UNROLL
        for (int row = 0; row < rows; ++row) {
            __builtin_prefetch(tile.c.data + row * tile.c.rowPitch + panel * tile.c.panelStride, 1);
            BELAY_UNROLL
            for (int part = 0; part < kParts; ++part) sums[row][panel * kParts + part] = hn::Zero(d);
        }
    }

    const float* a = tile.a;
    const char* upcoming = tile.upcoming.first;
    int64_t k = 0;
    // Between runs the totals lie side by side, since C's rows may share the cache's sets.
    constexpr int64_t kWidth = panels * kPanelColumns;
    HWY_ALIGN float totals[rows * kWidth];
    const bool hasRuns = tile.run < tile.depth;
    if (hasRuns) flushSums<false>(sums, tile.start, {totals, kWidth});
    for (int64_t end = tile.run;; end += tile.run) {
        for (const int64_t last = std::min(end, tile.depth); k + kUnrolled <= last; upcoming += tile.upcomingStep) {
            BELAY_UNROLL
            for (int i = 0; i < kUnrolled; ++i) {
                BELAY_UNROLL
                for (int fetch = i; fetch < panels * kFetchesPerPanel<T>; fetch += kUnrolled) {
                    __builtin_prefetch(
                        upcoming + fetch % panels * tile.upcoming.pitch + fetch / panels * tile.upcoming.bytes, 0, 2);
                }
                addOuterProduct<kDepthRun, false>(a + i, b, (k + i) * kPanelColumns, sums);
            }
            k += kUnrolled;
            a += kUnrolled + (k % kDepthRun == 0 ? (rows - 1) * kDepthRun : 0);
        }
        if (end >= tile.depth) break;
        flushSums<false>(sums, {totals, kWidth, kPanelColumns}, {totals, kWidth});
    }
#pragma GCC unroll 1
    for (; k < tile.depth; ++k, ++a) addOuterProduct<kDepthRun, false>(a, b, k * kPanelColumns, sums);
    flushSums<true>(sums, hasRuns ? Addend{totals, kWidth, kPanelColumns} : tile.start, tile.c);
}

template <typename T>
using TileKernel = void (*)(const Tile&, const T*);

// `panels` is a power of two, and at most panelsFor(rows).
template <typename T, int height = 1>
TileKernel<T> kernelFor(int64_t rows, int64_t panels) {
    if constexpr (height < kTileRows) {
        if (rows > height) return kernelFor<T, height + 1>(rows, panels);
    }
    constexpr int kWidest = panelsFor(height);
    return panels == 1   ? multiplyTile<height, 1, T>
           : panels == 2 ? multiplyTile<height, std::min(2, kWidest), T>
                         : multiplyTile<height, kWidest, T>;
}

// The last panel is not whole, so the sums go through a buffer.
template <typename T>
HWY_NOINLINE void multiplyRaggedTile(TileKernel<T> kernel, const Tile& tile, const T* b, int64_t rows,
                                     int64_t columns) {
    HWY_ALIGN float whole[kTileRows][kMostTileColumns];
    const auto copy = [](const float* from, int64_t count, float* to) HWY_ATTR {
        // A call of memcpy would cost more than these few values.
        for (int64_t i = 0; i < kPanelColumns; ++i) {
            if (i < count) to[i] = from[i];
        }
    };
    const int64_t lastPanel = columns / kPanelColumns;
    for (int64_t row = 0; row < rows; ++row) {
        std::fill_n(whole[row] + lastPanel * kPanelColumns, kPanelColumns, 0.0F);
        for (int64_t panel = 0; panel <= lastPanel; ++panel) {
            copy(tile.start.data + row * tile.start.rowPitch + panel * tile.start.panelStride,
                 columns - panel * kPanelColumns, whole[row] + panel * kPanelColumns);
        }
    }
    Tile buffered = tile;
    buffered.start = {whole[0], kMostTileColumns, kPanelColumns};
    buffered.c = {whole[0], kMostTileColumns};
    kernel(buffered, b);
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t panel = 0; panel <= lastPanel; ++panel) {
            copy(whole[row] + panel * kPanelColumns, columns - panel * kPanelColumns,
                 tile.c.data + row * tile.c.rowPitch + panel * tile.c.panelStride);
        }
    }
}

template <typename T>
void sweepPanels(const StripProduct& strip, int64_t first, int64_t panels) {
    const RowTiles tiles(strip.rows);
    const T* b = static_cast<const T*>(strip.b) + first * strip.bPanelStride;
    const int64_t columns = std::min(panels * kPanelColumns, strip.columns - first * kPanelColumns);
    // Memory delivers several streams faster than one, so each fetch for a panel has its own part of the range.
    const int64_t streamBytes = strip.upcoming.bytes / kFetchesPerPanel<T>;
    const int64_t stepsPerTile = strip.depth / kUnrolled;
    const auto step = static_cast<int64_t>(ceilDiv(streamBytes, std::max<int64_t>(1, stepsPerTile * tiles.count)));
    Tile tile{strip.a,
              strip.depth,
              strip.addsByFractals ? kDepthRun : strip.depth,
              strip.bPanelStride,
              strip.start,
              strip.c,
              {strip.upcoming.first + first * strip.upcoming.pitch, streamBytes, strip.upcoming.pitch},
              std::min<int64_t>(64, step)};
    if (strip.streamsB) {
        constexpr int64_t kLeadBytes = 2048;
        constexpr int64_t kStepBytes = kUnrolled * kPanelColumns * sizeof(T);
        tile.upcoming = {reinterpret_cast<const char*>(b) + kLeadBytes, kStepBytes / 2, strip.upcoming.pitch};
        tile.upcomingStep = kStepBytes;
    }
    tile.start.data += first * strip.start.panelStride;
    tile.c.data += first * strip.c.panelStride;
    for (int64_t index = 0; index < tiles.count; ++index) {
        const int64_t rows = tiles.heightOf(index);
        const TileKernel<T> kernel = kernelFor<T>(rows, panels);
        columns % kPanelColumns == 0 ? kernel(tile, b) : multiplyRaggedTile(kernel, tile, b, rows, columns);
        tile.a += rows * paddedDepth(strip.depth);
        tile.start.data += rows * tile.start.rowPitch;
        tile.c.data += rows * tile.c.rowPitch;
        tile.upcoming.first += stepsPerTile * tile.upcomingStep;
    }
}

int64_t widestTile(int64_t rows) { return panelsFor(RowTiles(rows).heightOf(0)) * kPanelColumns; }

void sweepStrip(const StripProduct& strip) {
    const uint64_t all = ceilDiv(strip.columns, kPanelColumns);
    const uint64_t widest = widestTile(strip.rows) / kPanelColumns;
    for (uint64_t first = 0; first < all;) {
        const uint64_t panels = std::min(widest, std::bit_floor(all - first));
        visitFloatType(strip.bType, [&]<typename T>(T) {
            sweepPanels<T>(strip, static_cast<int64_t>(first), static_cast<int64_t>(panels));
        });
        first += panels;
    }
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(widestTile);
HWY_EXPORT(sweepStrip);

int64_t tileColumnsFor(int64_t rows) { return HWY_DYNAMIC_DISPATCH(widestTile)(rows); }

void multiplyStrip(const StripProduct& strip) { HWY_DYNAMIC_DISPATCH(sweepStrip)(strip); }

}  // namespace belay::numeric
#endif
