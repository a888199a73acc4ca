// The temporary buffers of Select with a mask tensor, and of DropOut.
#pragma once

#include "belay/graph/shape.h"

namespace AscendC {

// The shape of the scalar has one element or no axes.
void GetSelectMaxMinTmpSize(const TensorShape& src0Shape, const TensorShape& src1Shape, uint32_t srcTypeSize,
                            const TensorShape& maskShape, uint32_t maskTypeSize, bool isReuseMask, uint32_t& maxValue,
                            uint32_t& minValue);
uint32_t GetSelectMaxTmpSize(const TensorShape& src0Shape, const TensorShape& src1Shape, uint32_t srcTypeSize,
                             const TensorShape& maskShape, uint32_t maskTypeSize, bool isReuseMask);
uint32_t GetSelectMinTmpSize(const TensorShape& src0Shape, const TensorShape& src1Shape, uint32_t srcTypeSize,
                             const TensorShape& maskShape, uint32_t maskTypeSize, bool isReuseMask);
static constexpr auto& GetSelectWithBytesMaskMaxMinTmpSize = GetSelectMaxMinTmpSize;
static constexpr auto& GetSelectWithBytesMaskMaxTmpSize = GetSelectMaxTmpSize;
static constexpr auto& GetSelectWithBytesMaskMinTmpSize = GetSelectMinTmpSize;

void GetDropOutMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                             uint32_t& minValue);
uint32_t GetDropOutMaxTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource);
uint32_t GetDropOutMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource);

}  // namespace AscendC
