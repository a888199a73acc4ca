// The 3D loads, which unfold an NC1HWC0 feature map in L1 into a matrix in L0A or L0B, and their registers.
#pragma once

#include "belay/ascendc/tensor.h"

namespace belay::device {

// The fields of LoadData3DParamsV2 that do not depend on the element type.
struct Img2ColParams {
    uint8_t padList[4] = {};  // left, right, top, bottom
    uint16_t l1H = 0;
    uint16_t l1W = 0;
    uint16_t channelSize = 0;
    uint16_t kExtension = 0;
    uint16_t mExtension = 0;
    uint16_t kStartPt = 0;
    uint16_t mStartPt = 0;
    uint8_t strideW = 1;
    uint8_t strideH = 1;
    uint8_t filterW = 1;
    uint8_t filterH = 1;
    uint8_t dilationFilterW = 1;
    uint8_t dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
};

}  // namespace belay::device

namespace AscendC {

inline constexpr uint8_t PAD_SIZE = 4;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT = 0, FMATRIX_RIGHT = 1 };

struct IsResetLoad3dConfig {
    constexpr IsResetLoad3dConfig(bool setFMatrix, bool setPadding)
        : isSetFMatrix(setFMatrix), isSetPadding(setPadding) {}

    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

template <typename T>
struct LoadData3DParamsV2 : belay::device::Img2ColParams {
    // The 4-bit types and the 8-bit floats are padded with a byte.
    using PadValue = std::conditional_t<sizeof(T) == 1 && !std::is_integral_v<T>, uint8_t, T>;

    LoadData3DParamsV2() = default;
    constexpr LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
                                 uint16_t kCount, uint16_t mCount, uint16_t kStart, uint16_t mStart, uint8_t stepW,
                                 uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t dilationW, uint8_t dilationH,
                                 bool transpose, bool smallK, PadValue padding, bool wideFilter = false,
                                 bool tallFilter = false, bool rightMap = false)
        : Img2ColParams{{pads[0], pads[1], pads[2], pads[3]},
                        height,
                        width,
                        channels,
                        kCount,
                        mCount,
                        kStart,
                        mStart,
                        stepW,
                        stepH,
                        tapsW,
                        tapsH,
                        dilationW,
                        dilationH,
                        transpose,
                        smallK,
                        wideFilter,
                        tallFilter,
                        rightMap},
          padValue(padding) {}

    PadValue padValue = {};
};

struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() = default;
    constexpr LoadData3DParamsV2Pro(uint16_t channels, bool transpose, bool smallK, bool wideFilter, bool tallFilter,
                                    bool rightMap, uint64_t extents, uint64_t filter)
        : channelSize(channels),
          enTranspose(transpose),
          enSmallK(smallK),
          filterSizeW(wideFilter),
          filterSizeH(tallFilter),
          fMatrixCtrl(rightMap),
          extConfig(extents),
          filterConfig(filter) {}

    uint16_t channelSize = 0;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
    uint64_t extConfig = 0;                  // from bit 0, 16 bits each: kExtension, mExtension, kStartPt, mStartPt
    uint64_t filterConfig = 0x010101010101;  // 8 bits each, W before H: strides, filter sizes, dilations
};

struct LoadDataRepeatParam {
    LoadDataRepeatParam() = default;
    constexpr LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t mode, uint16_t dstPitch = 0)
        : repeatStride(stride), repeatTime(repeats), repeatMode(mode), dstStride(dstPitch) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
    uint16_t dstStride = 0;
};

struct LoadDataRepeatParamWithStride : LoadDataRepeatParam {
    using LoadDataRepeatParam::LoadDataRepeatParam;
};

}  // namespace AscendC

namespace belay::device {

BELAY_ON_CUBE void loadImg2Col(const Operand& dst, const Operand& src, const Img2ColParams& params, uint64_t padBits,
                               AscendC::IsResetLoad3dConfig resets, bool withStride);
BELAY_ON_CUBE void loadImg2Col(const Operand& dst, const Operand& src, const AscendC::LoadData3DParamsV2Pro& params);
void setFeatureMap(uint16_t height, uint16_t width, const uint8_t* padList, AscendC::FmatrixMode mode);
void setImg2ColPadding(ElementType type, uint64_t bits);
void setImg2ColBoundary(uint32_t bytes);
void setImg2ColRepeat(const AscendC::LoadDataRepeatParam& params, bool withStride);

}  // namespace belay::device

namespace AscendC {

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>,
          std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true>
BELAY_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params) {
    belay::device::loadImg2Col(dst.operand(), src.operand(), params, belay::device::scalarBits(params.padValue), config,
                               false);
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>,
          std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true>
BELAY_INLINE void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                     const LoadData3DParamsV2<U>& params) {
    belay::device::loadImg2Col(dst.operand(), src.operand(), params, belay::device::scalarBits(params.padValue), config,
                               true);
}

template <typename T>
BELAY_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params) {
    belay::device::loadImg2Col(dst.operand(), src.operand(), params);
}

BELAY_INLINE void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& mode) {
    belay::device::setFeatureMap(l1H, l1W, padList, mode);
}

template <typename T>
BELAY_INLINE void SetLoadDataPaddingValue(const T padValue) {
    belay::device::setImg2ColPadding(belay::kElementType<T>, belay::device::scalarBits(padValue));
}

BELAY_INLINE void SetLoadDataBoundary(uint32_t boundaryValue) { belay::device::setImg2ColBoundary(boundaryValue); }

BELAY_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
    belay::device::setImg2ColRepeat(params, false);
}

BELAY_INLINE void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params) {
    belay::device::setImg2ColRepeat(params, true);
}

}  // namespace AscendC
