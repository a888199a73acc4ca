// Buffer sizes and tilings for the softmax family, for the SoC that the program runs on. A query that makes no sense
// says why on standard error, and gives 0 or an empty tiling.
#pragma once

#include "belay/graph/shape.h"
#include "belay/library/softmax_tiling.h"
#include "belay/tiling/filled.h"

BELAY_TILING_RECORD(SoftMaxTiling, BELAY_SOFTMAX_FIELDS)
BELAY_TILING_RECORD(LogSoftMaxTiling, BELAY_SOFTMAX_FIELDS)

namespace AscendC {

uint32_t GetSoftMaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
uint32_t GetSoftMaxMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
void SoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                       belay::tiling::Filled<SoftMaxTiling> result);

uint32_t GetLogSoftMaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
uint32_t GetLogSoftMaxMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isReuseSource);
void LogSoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                          belay::tiling::Filled<LogSoftMaxTiling> result);

uint32_t GetSoftMaxGradMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isFront, bool isReuseSource);
uint32_t GetSoftMaxGradMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isFront, bool isReuseSource);
void SoftMaxGradTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                           belay::tiling::Filled<SoftMaxTiling> result, bool isFront = false);

uint32_t GetSoftMaxFlashMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isUpdate,
                                   bool isReuseSource);
uint32_t GetSoftMaxFlashMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isUpdate,
                                   bool isReuseSource);
void SoftMaxFlashTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                            belay::tiling::Filled<SoftMaxTiling> result, bool isUpdate = false);

// The first size is that of the data, and the second that of the sums and maxima.
uint32_t GetSoftMaxFlashV2MinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                     bool isUpdate, bool isBasicBlock = false, bool isFlashOutputBrc = false);
uint32_t GetSoftMaxFlashV2MaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                     bool isUpdate, bool isBasicBlock = false, bool isFlashOutputBrc = false);
void SoftMaxFlashV2TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, belay::tiling::Filled<SoftMaxTiling> result, bool isUpdate,
                              bool isBasicBlock = false, bool isFlashOutputBrc = false);

void GetSoftMaxFlashV3MaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                    uint32_t& maxValue, uint32_t& minValue, bool isUpdate, bool isBasicBlock = false);
void SoftMaxFlashV3TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, belay::tiling::Filled<SoftMaxTiling> result, bool isUpdate,
                              bool isBasicBlock = false);

bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& given, uint32_t dataTypeSize = 2);
bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& given, uint32_t dataTypeSize = 2);

}  // namespace AscendC
