// What the host tells Pad, UnPad, Transpose and TransData. The fields are in the order of their bytes.
#pragma once

#include "belay/ascendc/data_format.h"

// clang-format off
#define BELAY_PAD_TILING_FIELDS(FIELD)                                                                           \
    FIELD(srcHeight) FIELD(srcWidth) FIELD(srcOriWidth) FIELD(widthWithoutLastBlock) FIELD(blocksPerRow)         \
    FIELD(heightTiling) FIELD(heightFractal) FIELD(heightFractalTail) FIELD(mainLoopOffset)                      \
    FIELD(tailBlockOffset) FIELD(tmpBuffer1BlockNum) FIELD(tmpBuffer1RowNum) FIELD(tmpBuffer2Offset)             \
    FIELD(widthTiling) FIELD(widthFractal) FIELD(widthFractalTail) FIELD(widthFractalTailAlingned)               \
    FIELD(brcbTiling) FIELD(brcbFractal) FIELD(brcbFractalTail) FIELD(maxRepeatTimes)                            \
    FIELD(brcbTilingRepeatTimes) FIELD(brcbTilingRepeatTimesTail) FIELD(brcbFractalTailRepeatTimes)              \
    FIELD(brcbFractalTailRepeatTimesTail) FIELD(reserved)
#define BELAY_UNPAD_TILING_FIELDS(FIELD)                                                                         \
    FIELD(srcHeight) FIELD(srcWidth) FIELD(tmpBuffer1BlockNum) FIELD(tmpBuffer1RowNum) FIELD(tmpBuffer2Offset)   \
    FIELD(widthTiling) FIELD(widthFractal) FIELD(widthFractalTail)
#define BELAY_TRANSPOSE_TILING_FIELDS(FIELD)                                                                     \
    FIELD(param0) FIELD(param1) FIELD(param2) FIELD(param3) FIELD(param4) FIELD(param5) FIELD(param6)            \
    FIELD(param7) FIELD(param8) FIELD(param9) FIELD(param10) FIELD(param11) FIELD(param12) FIELD(param13)        \
    FIELD(param14) FIELD(param15) FIELD(param16) FIELD(param17)
// clang-format on

namespace AscendC {
namespace tiling {

#define BELAY_FIELD(name) uint32_t name = 0;
struct PadTiling {
    BELAY_PAD_TILING_FIELDS(BELAY_FIELD)
};
struct UnPadTiling {
    BELAY_UNPAD_TILING_FIELDS(BELAY_FIELD)
};
struct ConfusionTransposeTiling {
    BELAY_TRANSPOSE_TILING_FIELDS(BELAY_FIELD)
};
#undef BELAY_FIELD

}  // namespace tiling

using tiling::ConfusionTransposeTiling;
using tiling::PadTiling;
using tiling::UnPadTiling;

struct TransDataConfig {
    DataFormat srcFormat;
    DataFormat dstFormat;
};

}  // namespace AscendC

using AscendC::tiling::ConfusionTransposeTiling;
using AscendC::tiling::PadTiling;
using AscendC::tiling::UnPadTiling;
