// The temporary buffers of the quantisation calls. A function that is given a shape that the call does not take says
// so on standard error, and its results are 0.
#pragma once

#include "belay/graph/shape.h"

namespace AscendC {

void GetAscendQuantMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                 uint32_t& minValue);
void GetAscendQuantTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf);
static constexpr auto& GetQuantizeMaxMinTmpSize = GetAscendQuantMaxMinTmpSize;
static constexpr auto& GetQuantizeTmpBufferFactorSize = GetAscendQuantTmpBufferFactorSize;

void GetAscendDequantMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                   uint32_t& minValue);
void GetAscendDequantTmpBufferFactorSize(const TensorShape& srcShape, uint32_t& maxLiveNodeCount, uint32_t& extraBuf);
static constexpr auto& GetDequantizeMaxMinTmpSize = GetAscendDequantMaxMinTmpSize;
static constexpr auto& GetDequantizeTmpBufferFactorSize = GetAscendDequantTmpBufferFactorSize;

void GetAscendAntiQuantMaxMinTmpSize(const TensorShape& srcShape, const TensorShape& scaleShape, bool isTranspose,
                                     TensorDataType inputDataType, TensorDataType outputDataType, uint32_t& maxValue,
                                     uint32_t& minValue);
uint32_t GetAscendAntiQuantMaxTmpSize(const TensorShape& srcShape, const TensorShape& scaleShape, bool isTranspose,
                                      TensorDataType inputDataType, TensorDataType outputDataType);
uint32_t GetAscendAntiQuantMinTmpSize(const TensorShape& srcShape, const TensorShape& scaleShape, bool isTranspose,
                                      TensorDataType inputDataType, TensorDataType outputDataType);
void GetAscendAntiQuantTmpBufferFactorSize(const TensorShape& srcShape, const TensorShape& scaleShape, bool isTranspose,
                                           TensorDataType inputDataType, TensorDataType outputDataType,
                                           uint32_t& maxLiveNodeCount, uint32_t& extraBuf);

// AntiQuantize works in registers, whatever the shape.
inline void GetAntiQuantizeMaxMinTmpSize(const TensorShape&, const TensorShape&, bool, TensorDataType, TensorDataType,
                                         uint32_t& maxValue, uint32_t& minValue) {
    maxValue = minValue = 0;
}
inline void GetAntiQuantizeTmpBufferFactorSize(const TensorShape&, const TensorShape&, TensorDataType, TensorDataType,
                                               uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    maxLiveNodeCount = extraBuf = 0;
}

}  // namespace AscendC
