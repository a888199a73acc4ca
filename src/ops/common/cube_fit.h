#pragma once

#include <algorithm>
#include <bit>
#include <optional>

#include "chip/chip.h"
#include "ops/common/cube_tiling.h"

namespace belay::ops {

// The deepest chunks and steps of which two fit each buffer. Nothing if the tile is too large.
inline std::optional<CubeTiling> fitCubeTile(int64_t rows, int64_t columns, int64_t elementBytes,
                                             const chip::Architecture& arch) {
    // Longer rows copy no faster, and the cube is idle until the first chunk has arrived.
    constexpr int64_t kLongestRowBytes = 1024;
    const auto depthIn = [&](int64_t bytes, int64_t outer) {
        return static_cast<int64_t>(std::bit_floor<uint64_t>(std::min(bytes / 2 / outer, kLongestRowBytes))) /
               elementBytes;
    };
    const int64_t chunk = depthIn(arch.l1Reported, rows + columns);
    const int64_t step =
        std::min({chunk, depthIn(arch.capacityOf(Space::L0A), rows), depthIn(arch.capacityOf(Space::L0B), columns)});
    const int64_t sumBuffers = std::min<int64_t>(2, arch.capacityOf(Space::L0C) / (rows * columns * sizeof(float)));
    if (step < kFractalHeight || sumBuffers == 0) return std::nullopt;
    return CubeTiling{rows, columns, chunk, step, sumBuffers};
}

}  // namespace belay::ops
