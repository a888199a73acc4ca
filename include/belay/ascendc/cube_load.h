// Filling L1, L0A and L0B, and loading them with fractals: 512-byte tiles of 16 rows.
#pragma once

#include "belay/ascendc/tensor.h"

namespace AscendC {

template <typename T>
struct InitConstValueParams {
    InitConstValueParams() = default;
    constexpr InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
    constexpr InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue = {};
};

// The sid of these structs is reserved, and means nothing to either chip.
struct LoadData2DParams {
    LoadData2DParams() = default;
    constexpr LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t streamId, uint16_t gap,
                               bool transpose, uint8_t descending)
        : startIndex(start),
          dstGap(gap),
          srcStride(stride),
          ifTranspose(transpose),
          repeatTimes(repeats),
          sid(streamId),
          addrMode(descending) {}

    uint16_t startIndex = 0;
    uint16_t dstGap = 0;
    uint16_t srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0;
    uint8_t sid = 0;
    uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    LoadData2DParamsV2() = default;
    constexpr LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t mCount, uint16_t kCount, int32_t srcPitch,
                                 uint16_t dstPitch, bool transpose, uint8_t streamId)
        : mStartPosition(mStart),
          kStartPosition(kStart),
          mStep(mCount),
          kStep(kCount),
          srcStride(srcPitch),
          dstStride(dstPitch),
          ifTranspose(transpose),
          sid(streamId) {}

    uint32_t mStartPosition = 0;
    uint32_t kStartPosition = 0;
    uint16_t mStep = 0;
    uint16_t kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2DMxParams {
    LoadData2DMxParams() = default;
    constexpr LoadData2DMxParams(uint16_t xStart, uint16_t yStart, uint8_t xCount, uint8_t yCount, uint16_t srcPitch,
                                 uint16_t dstPitch)
        : xStartPosition(xStart),
          yStartPosition(yStart),
          xStep(xCount),
          yStep(yCount),
          srcStride(srcPitch),
          dstStride(dstPitch) {}

    uint16_t xStartPosition = 0;
    uint16_t yStartPosition = 0;
    uint8_t xStep = 0;
    uint8_t yStep = 0;
    uint16_t srcStride = 0;
    uint16_t dstStride = 0;
};

// The source is counted in squares, which take one, two or four fractals.
struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() = default;
    constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                        uint16_t fractalGap, uint8_t descending = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(fractalGap),
          addrMode(descending) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;
};

// The source is counted in fractals.
struct LoadData2dTransposeParamsV2 : LoadData2dTransposeParams {
    LoadData2dTransposeParamsV2() = default;
    constexpr LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                          uint16_t dstFractalGap, uint16_t srcFractalGap, uint8_t descending = 0)
        : LoadData2dTransposeParams(start, repeats, stride, gap, dstFractalGap, descending),
          srcFracGap(srcFractalGap) {}

    uint16_t srcFracGap = 0;
};

}  // namespace AscendC

namespace belay::device {

BELAY_ON_CUBE void fillBlocks(const char* api, const Operand& dst, uint16_t repeatTimes, uint16_t blockNum,
                              uint16_t dstGap, uint64_t valueBits);
BELAY_ON_CUBE void loadFractals(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams& params);
BELAY_ON_CUBE void loadFractals(const Operand& dst, const Operand& src, const AscendC::LoadData2DParamsV2& params);
BELAY_ON_CUBE void loadScaledFractals(const Operand& dst, const Operand& src, const Operand& scales,
                                      const AscendC::LoadData2DParamsV2& params,
                                      const AscendC::LoadData2DMxParams& scaleParams);
BELAY_ON_CUBE void loadTransposed(const Operand& dst, const Operand& src,
                                  const AscendC::LoadData2dTransposeParams& params);
BELAY_ON_CUBE void loadTransposed(const Operand& dst, const Operand& src,
                                  const AscendC::LoadData2dTransposeParamsV2& params);
BELAY_ON_CUBE void loadSparse(const Operand& dst, const Operand& src, const Operand& indices,
                              const AscendC::LoadData2DParams& params);

}  // namespace belay::device

namespace AscendC {

template <typename T, typename U = PrimT<T>, std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true>
BELAY_INLINE void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
    belay::device::fillBlocks("Fill", dst.operand(), params.repeatTimes, params.blockNum, params.dstGap,
                              belay::device::scalarBits(params.initValue));
}

template <typename T, typename U = PrimT<T>, std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true>
BELAY_INLINE void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
    belay::device::fillBlocks("InitConstValue", dst.operand(), params.repeatTimes, params.blockNum, params.dstGap,
                              belay::device::scalarBits(params.initValue));
}

template <typename T>
BELAY_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params) {
    belay::device::loadFractals(dst.operand(), src.operand(), params);
}

template <typename T>
BELAY_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params) {
    belay::device::loadFractals(dst.operand(), src.operand(), params);
}

template <typename T>
BELAY_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& params) {
    belay::device::loadFractals(dst.operand(), src.operand(), params);
}

template <typename T>
BELAY_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParamsV2& params) {
    belay::device::loadFractals(dst.operand(), src.operand(), params);
}

template <typename T, typename U = T>
BELAY_INLINE void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& srcMx,
                           const LoadData2DParamsV2& params, const LoadData2DMxParams& mxParams) {
    belay::device::loadScaledFractals(dst.operand(), src.operand(), srcMx.operand(), params, mxParams);
}

template <typename T>
BELAY_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                        const LoadData2dTransposeParams& params) {
    belay::device::loadTransposed(dst.operand(), src.operand(), params);
}

template <typename T>
BELAY_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                        const LoadData2dTransposeParamsV2& params) {
    belay::device::loadTransposed(dst.operand(), src.operand(), params);
}

template <typename T = int8_t, typename U = uint8_t>
BELAY_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                                     const LoadData2DParams& params) {
    static_assert(std::is_same_v<PrimT<U>, uint8_t>, "LoadDataWithSparse takes its indices as uint8_t");
    belay::device::loadSparse(dst.operand(), src.operand(), idx.operand(), params);
}

}  // namespace AscendC
