// The host side of Sort, Concat and TopK. A function that is given arguments that the call does not take says so on
// standard error, and its results are 0.
#pragma once

#include "belay/graph/shape.h"
#include "belay/library/sort_tiling.h"
#include "belay/tiling/platform.h"
#include "belay/tiling/tiling_data.h"

namespace optiling {

// clang-format off
BEGIN_TILING_DATA_DEF(TopkTiling) BELAY_KERNEL_FORM(TopkTiling) BELAY_TOPK_TILING_FIELDS(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF;
// clang-format on

}  // namespace optiling

namespace AscendC {

uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, uint32_t elemCount,
                          uint32_t dataTypeSize);
uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, uint32_t elemCount,
                        uint32_t dataTypeSize);
void GetSortMaxMinTmpSize(const TensorShape& srcShape, TensorDataType valueType, TensorDataType indexType,
                          bool isReuseSource, const SortConfig& config, uint32_t& maxValue, uint32_t& minValue);

// For MERGE_SORT.
bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, int32_t inner, int32_t outter,
                          bool isReuseSource, bool isInitIndex, TopKMode mode, bool isLargest, uint32_t dataTypeSize,
                          uint32_t& maxValue, uint32_t& minValue);
// For RADIX_SELECT.
bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex, TopKMode mode,
                          bool isLargest, TensorDataType dataType, const TopKConfig& config, uint32_t& maxValue,
                          uint32_t& minValue);
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& ascendcPlatform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                    tiling::TopkTiling& topKTiling);
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& ascendcPlatform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                    optiling::TopkTiling& topKTiling);

}  // namespace AscendC
