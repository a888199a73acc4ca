// The host side of Broadcast, Pad, UnPad, Transpose, TransData and Arange. A function that is given a shape or type
// that the call does not take says so on standard error, and its results are 0.
#pragma once

#include "belay/ascendc/block_sizes.h"
#include "belay/graph/shape.h"
#include "belay/library/shape_tiling.h"
#include "belay/tiling/platform.h"
#include "belay/tiling/tiling_data.h"

namespace optiling {

// The host's forms of the tilings, which have the bytes of the kernel's.
// clang-format off
#define BELAY_FIELD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
BEGIN_TILING_DATA_DEF(PadTiling) BELAY_KERNEL_FORM(PadTiling) BELAY_PAD_TILING_FIELDS(BELAY_FIELD) END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(UnPadTiling) BELAY_KERNEL_FORM(UnPadTiling) BELAY_UNPAD_TILING_FIELDS(BELAY_FIELD) END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(ConfusionTransposeTiling) BELAY_KERNEL_FORM(ConfusionTransposeTiling) BELAY_TRANSPOSE_TILING_FIELDS(BELAY_FIELD) END_TILING_DATA_DEF;
#undef BELAY_FIELD
// clang-format on

}  // namespace optiling

namespace AscendC {

void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, const TensorShape& srcShape,
                               const TensorShape& dstShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                               uint32_t& minValue);
void GetPadMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue);
void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, const TensorShape& srcShape,
                           uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue);
void GetTransposeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t transposeTypeIn,
                               uint32_t& maxValue, uint32_t& minValue);
static constexpr auto& GetConfusionTransposeMaxMinTmpSize = GetTransposeMaxMinTmpSize;
bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const TensorShape& srcShape,
                               const TensorShape& dstShape, TensorDataType dataType, const TransDataConfig& config,
                               uint32_t& maxValue, uint32_t& minValue);
inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
static constexpr auto& GetArithProgressionMaxMinTmpSize = GetArangeMaxMinTmpSize;

#define BELAY_TILING_FUNCTIONS(form)                                                                             \
    void PadTilingFunc(const TensorShape& srcShape, const TensorShape& oriSrcShape, uint32_t stackBufferSize,    \
                       uint32_t typeSize, form::PadTiling& tiling);                                              \
    void UnPadTilingFunc(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,               \
                         form::UnPadTiling& tiling);                                                             \
    void GetTransposeTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,        \
                                uint32_t transposeTypeIn, form::ConfusionTransposeTiling& tiling);               \
    inline void GetConfusionTransposeTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize,           \
                                                uint32_t typeSize, uint32_t transposeTypeIn,                     \
                                                form::ConfusionTransposeTiling& tiling) {                        \
        GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, transposeTypeIn, tiling);                    \
    }                                                                                                            \
    inline void GetConfusionTransposeOnlyTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize,       \
                                                    uint32_t typeSize, form::ConfusionTransposeTiling& tiling) { \
        GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, /*TRANSPOSE_ND2ND_ONLY*/ 7, tiling);         \
    }
BELAY_TILING_FUNCTIONS(AscendC::tiling)
BELAY_TILING_FUNCTIONS(optiling)
#undef BELAY_TILING_FUNCTIONS

}  // namespace AscendC
