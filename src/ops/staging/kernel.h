// The kernels that move and convert whole tensors: what they are told, and how they are launched.
#pragma once

#include "ops/common/launch.h"

namespace belay::ops {

// What one trip through UB holds.
inline constexpr int64_t kStagingBytes = 32 * 1024;
inline constexpr int64_t kConvertedAtOnce = kStagingBytes / sizeof(float);

// All sizes and strides of a copy count bytes.
struct CopyAxis {
    int64_t size = 1;
    int64_t fromStride = 0;
    int64_t toStride = 0;
};

// A copy between two views of one shape. A piece is some consecutive rows, or a part of one long row.
struct CopyTiling {
    static constexpr int kMaxOuterAxes = 8;

    int64_t rowBytes = 0;  // contiguous in both views; one element if nothing more is
    CopyAxis rows;
    CopyAxis outer[kMaxOuterAxes];
    int64_t bytesPerPiece = 0;
    int64_t rowsPerPiece = 0;
    int64_t pieces = 0;
    uint32_t blocks = 0;
};

enum class Conversion : uint8_t { HalfToFloat, FloatToHalf, BFloat16ToFloat, FloatToBFloat16 };

struct ConvertTiling {
    Conversion conversion;
    int64_t count;
    uint32_t blocks;
};

void launchCopy(StreamOn<2201> stream, uint8_t* from, uint8_t* to, const CopyTiling& tiling);
void launchCopy(StreamOn<3510> stream, uint8_t* from, uint8_t* to, const CopyTiling& tiling);
void launchConvert(StreamOn<2201> stream, uint8_t* from, uint8_t* to, const ConvertTiling& tiling);
void launchConvert(StreamOn<3510> stream, uint8_t* from, uint8_t* to, const ConvertTiling& tiling);

}  // namespace belay::ops
