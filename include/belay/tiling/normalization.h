// Buffer sizes and tilings for the normalisations, for the SoC that the program runs on. A query that makes no sense,
// or a buffer that is too small, says why on standard error, and gives false, 0 or an empty tiling.
#pragma once

#include "belay/graph/shape.h"
#include "belay/library/normalization_tiling.h"
#include "belay/tiling/filled.h"

BELAY_TILING_RECORD(LayerNormTiling, BELAY_LAYER_NORM_FIELDS)
BELAY_TILING_RECORD(DeepNormTiling, BELAY_LAYER_NORM_FIELDS)
BELAY_TILING_RECORD(LayerNormSeparateTiling, BELAY_SEPARATE_NORM_FIELDS)
BELAY_TILING_RECORD(GroupNormTiling, BELAY_GROUP_NORM_FIELDS)
BELAY_TILING_RECORD(RmsNormTiling, BELAY_RMS_NORM_FIELDS)
BELAY_TILING_RECORD(BatchNormTiling, BELAY_BATCH_NORM_FIELDS)
BELAY_TILING_RECORD(LayerNormGradTiling, BELAY_NORM_GRAD_FIELDS)
BELAY_TILING_RECORD(LayerNormGradBetaTiling, BELAY_NORM_GRAD_BETA_FIELDS)

namespace AscendC {

// The shape of these is {B, S, H, H without padding}.
void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                               uint32_t& minValue);
void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, belay::tiling::Filled<LayerNormTiling> result);
inline void GetLayerNormNDTillingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                      bool isReuseSource, belay::tiling::Filled<LayerNormTiling> result) {
    GetLayerNormNDTilingInfo(srcShape, stackBufferSize, typeSize, isReuseSource, result);
}
void GetLayerNormGradMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                   uint32_t& maxValue, uint32_t& minValue);
void GetLayerNormGradNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                  bool isReuseSource, belay::tiling::Filled<LayerNormGradTiling> result);
void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                       uint32_t& maxValue, uint32_t& minValue);
void GetLayerNormGradBetaNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                      bool isReuseSource, belay::tiling::Filled<LayerNormGradBetaTiling> result);

// {A, R}
void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, bool isComputeRstd,
                               bool isOnlyOutput, uint32_t& maxValue, uint32_t& minValue);
void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, bool isComputeRstd,
                              belay::tiling::Filled<LayerNormSeparateTiling> result);
void GetNormalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT, bool isReuseSource,
                               bool isComputeRstd, bool isOnlyOutput, uint32_t& maxValue, uint32_t& minValue);

// {B, S, H}
bool GetDeepNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                              uint32_t& maxValue, uint32_t& minValue);
bool GetDeepNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape, uint32_t stackBufferSize,
                           uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                           belay::tiling::Filled<DeepNormTiling> result);
bool GetRmsNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                             bool isBasicBlock = false);
bool GetRmsNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape, uint32_t stackBufferByteSize,
                          uint32_t typeSize, belay::tiling::Filled<RmsNormTiling> result, bool isBasicBlock = false);
bool GetBatchNormMaxMinTmpSize(const TensorShape& srcShape, const TensorShape& originSrcShape, uint32_t typeSize,
                               bool isReuseSource, uint32_t& maxValue, uint32_t& minValue, bool isBasicBlock = false);
bool GetBatchNormNDTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                              uint32_t stackBufferByteSize, uint32_t typeSize, bool isReuseSource,
                              belay::tiling::Filled<BatchNormTiling> result, bool isBasicBlock = false);

// {N, C, H, W}
void GetGroupNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t groupNum,
                               uint32_t& maxValue, uint32_t& minValue);
void GetGroupNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, uint32_t groupNum, belay::tiling::Filled<GroupNormTiling> result);

// {rnLength, abLength}, and {abLength}
void GetWelfordUpdateMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeT, uint32_t typeSizeU,
                                   bool isReuseSource, bool isInplace, uint32_t& maxValue, uint32_t& minValue);
void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                     uint32_t& maxValue, uint32_t& minValue);

}  // namespace AscendC
