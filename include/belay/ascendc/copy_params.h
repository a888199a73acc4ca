// The parameters of DataCopy and DataCopyPad. Where the chips differ, a field has the wider of their types.
#pragma once

#include "belay/ascendc/types.h"

enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

namespace AscendC {

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE,
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };
enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

// Gaps run from the end of one burst to the start of the next.
struct DataCopyParams {
    constexpr DataCopyParams() {}
    constexpr DataCopyParams(uint16_t bursts, uint16_t length, uint16_t sourceGap, uint16_t destinationGap)
        : blockCount(bursts), blockLen(length), srcGap(sourceGap), dstGap(destinationGap) {}

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcGap = 0;
        uint16_t srcStride;
    };
    union {
        uint16_t dstGap = 0;
        uint16_t dstStride;
    };
};

struct DataCopyExtParams {
    constexpr DataCopyExtParams() {}
    constexpr DataCopyExtParams(uint16_t bursts, uint32_t length, int64_t sourceGap, int64_t destinationGap,
                                uint32_t reserved)
        : blockCount(bursts), blockLen(length), srcStride(sourceGap), dstStride(destinationGap), rsv(reserved) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    int64_t srcStride = 0;
    int64_t dstStride = 0;
    uint32_t rsv = 0;
};

struct DataCopyEnhancedParams {
    constexpr DataCopyEnhancedParams() {}
    constexpr DataCopyEnhancedParams(BlockMode mode, DeqScale scale, uint64_t scaleValue, uint8_t storeMode, bool relu,
                                     pad_t padding, uint64_t paddingValue)
        : blockMode(mode),
          deqScale(scale),
          deqValue(scaleValue),
          sidStoreMode(storeMode),
          isRelu(relu),
          padMode(padding),
          padValue(paddingValue) {}

    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    constexpr DataCopyPadExtParams() {}
    constexpr DataCopyPadExtParams(bool useValue, uint8_t left, uint8_t right, T value)
        : isPad(useValue), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue = {};
};

// The value is the bits of an element.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

struct Nd2NzParams {
    constexpr Nd2NzParams() {}
    constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t sourceMatrixStride,
                          uint64_t sourceRowStride, uint16_t panelStride, uint16_t rowStride, uint32_t matrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(sourceMatrixStride),
          srcDValue(sourceRowStride),
          dstNzC0Stride(panelStride),
          dstNzNStride(rowStride),
          dstNzMatrixStride(matrixStride) {}

    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcNdMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

struct Dn2NzParams {
    constexpr Dn2NzParams() {}
    constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t sourceMatrixStride,
                          uint64_t sourceColumnStride, uint16_t panelStride, uint16_t rowStride, uint32_t matrixStride)
        : dnNum(matrices),
          nValue(rows),
          dValue(columns),
          srcDnMatrixStride(sourceMatrixStride),
          srcDValue(sourceColumnStride),
          dstNzC0Stride(panelStride),
          dstNzNStride(rowStride),
          dstNzMatrixStride(matrixStride) {}

    uint16_t dnNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    constexpr Nz2NdParamsFull() {}
    constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t sourceMatrixStride,
                              uint16_t panelStride, uint16_t rowStride, uint16_t matrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(sourceMatrixStride),
          srcNStride(panelStride),
          dstDStride(rowStride),
          dstNdMatrixStride(matrixStride) {}

    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
};

struct SliceInfo {
    constexpr SliceInfo() {}
    constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t extent = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(extent) {}

    uint32_t startIndex = 0;
    uint32_t endIndex = ONE_BLK_SIZE - 1;
    uint32_t stride = 0;
    uint32_t burstLen = ONE_BLK_SIZE;
    uint32_t shapeValue = 0;
};

// Strides are in bytes, from start to start.
struct LoopModeParams {
    constexpr LoopModeParams() {}
    constexpr LoopModeParams(uint32_t inner, uint32_t outer, uint64_t innerSource, uint64_t innerDestination,
                             uint64_t outerSource, uint64_t outerDestination)
        : loop1Size(inner),
          loop2Size(outer),
          loop1SrcStride(innerSource),
          loop1DstStride(innerDestination),
          loop2SrcStride(outerSource),
          loop2DstStride(outerDestination) {}

    uint32_t loop1Size = 0;
    uint32_t loop2Size = 0;
    uint64_t loop1SrcStride = 0;
    uint64_t loop1DstStride = 0;
    uint64_t loop2SrcStride = 0;
    uint64_t loop2DstStride = 0;
};

}  // namespace AscendC
