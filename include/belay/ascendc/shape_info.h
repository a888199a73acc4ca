#pragma once

#include "belay/ascendc/data_format.h"
#include "belay/ascendc/types.h"

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

namespace AscendC {

struct ShapeInfo {
    // Programs lower K_MAX_SHAPE_DIM to save stack on the chip. The layout here does not follow it.
    static constexpr uint8_t kMaxDims = 8;

    ShapeInfo() = default;
    ShapeInfo(uint8_t dims, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, sizes, dims, sizes, format) {}
    ShapeInfo(uint8_t dims, const uint32_t sizes[], uint8_t originalDims, const uint32_t originalSizes[],
              DataFormat format)
        : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format) {
        for (uint8_t i = 0; i < dims && i < kMaxDims; ++i) shape[i] = sizes[i];
        for (uint8_t i = 0; i < originalDims && i < kMaxDims; ++i) originalShape[i] = originalSizes[i];
    }

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[kMaxDims] = {};
    uint32_t originalShape[kMaxDims] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline uint64_t GetShapeSize(const ShapeInfo& info) {
    uint64_t elements = 1;
    for (uint8_t i = 0; i < info.shapeDim && i < ShapeInfo::kMaxDims; ++i) elements *= info.shape[i];
    return elements;
}

}  // namespace AscendC

namespace belay::device {

// The core keeps shapes and a tensor only a number, which keeps tensors cheap to copy. 0 is the empty shape.
uint32_t keepShape(const AscendC::ShapeInfo& shape);
AscendC::ShapeInfo keptShape(uint32_t number);

}  // namespace belay::device
