// The temporary bytes that the vendor's library asks for, for the host's queries and the kernel's checks alike.
#pragma once

#include <optional>
#include <span>

#include "belay/ascendc/vector_transpose.h"
#include "belay/library/shape_tiling.h"
#include "chip/chip.h"

namespace belay::library {

struct BufferSizes {
    uint64_t minimum = 0;
    uint64_t maximum = 0;
};

// The side of a fractal, in elements.
inline constexpr uint64_t kFractalSide = 16;

// To `rows` by `columns` from `srcCount` elements, which are one column if `widensRows`.
BufferSizes broadcastSizes(chip::Arch arch, uint64_t srcCount, uint64_t rows, uint64_t columns, bool widensRows,
                           uint64_t elementBytes);
BufferSizes padSizes(uint64_t count);
// `sequence` is the S of [B, N, S, H/N].
BufferSizes transposeSizes(AscendC::TransposeType type, uint64_t sequence, uint64_t elementBytes);

// NCDHW, with H and W as one axis.
struct Volume {
    uint64_t n;
    uint64_t c;
    uint64_t d;
    uint64_t hw;
};

// Empty unless TransData has that conversion and both shapes are of one volume.
std::optional<Volume> volumeOf(AscendC::TransDataConfig config, std::span<const int64_t> dstShape,
                               std::span<const int64_t> srcShape);
uint64_t transDataBytes(AscendC::TransDataConfig config, const Volume& volume);

}  // namespace belay::library
