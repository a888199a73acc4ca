// The cube's parameters packed as the instructions' registers hold them. A value keeps only the bits of its field.
#pragma once

#include "belay/ascendc/cube_load.h"
#include "belay/ascendc/img2col.h"
#include "belay/ascendc/mmad.h"

#define BELAY_REGISTER(number)                                          \
private:                                                                \
    uint64_t config##number##_ = 0;                                     \
                                                                        \
public:                                                                 \
    void SetConfig##number(uint64_t bits) { config##number##_ = bits; } \
    uint64_t GetConfig##number() const { return config##number##_; }

#define BELAY_BITS(Type, Name, number, first, width)                                                              \
    void Set##Name(Type value) {                                                                                  \
        constexpr uint64_t kField = ((uint64_t{1} << (width)) - 1) << (first);                                    \
        config##number##_ = (config##number##_ & ~kField) | ((static_cast<uint64_t>(value) << (first)) & kField); \
    }                                                                                                             \
    Type Get##Name() const {                                                                                      \
        return static_cast<Type>((config##number##_ >> (first)) & ((uint64_t{1} << (width)) - 1));                \
    }

namespace AscendC {

class Load2DBitModeParam {
    BELAY_REGISTER(0)
    BELAY_REGISTER(1)
    BELAY_BITS(uint32_t, MStartPosition, 0, 0, 16)
    BELAY_BITS(uint32_t, KStartPosition, 0, 16, 16)
    BELAY_BITS(uint16_t, MStep, 0, 32, 8)
    BELAY_BITS(uint16_t, KStep, 0, 40, 8)
    BELAY_BITS(int32_t, SrcStride, 1, 0, 16)
    BELAY_BITS(uint16_t, DstStride, 1, 16, 16)
    void SetIfTranspose(bool ifTranspose) { ifTranspose_ = ifTranspose; }
    uint64_t GetIfTranspose() const { return ifTranspose_ ? 1 : 0; }

    Load2DBitModeParam() = default;
    Load2DBitModeParam(const LoadData2DParamsV2& params) : ifTranspose_(params.ifTranspose) {
        SetMStartPosition(params.mStartPosition);
        SetKStartPosition(params.kStartPosition);
        SetMStep(params.mStep);
        SetKStep(params.kStep);
        SetSrcStride(params.srcStride);
        SetDstStride(params.dstStride);
    }

private:
    bool ifTranspose_ = false;
};

class Load3DBitModeParam {
    BELAY_REGISTER(0)
    BELAY_REGISTER(1)
    BELAY_BITS(uint16_t, KExtension, 0, 0, 16)
    BELAY_BITS(uint16_t, MExtension, 0, 16, 16)
    BELAY_BITS(uint16_t, KStartPt, 0, 32, 16)
    BELAY_BITS(uint16_t, MStartPt, 0, 48, 16)
    BELAY_BITS(uint8_t, StrideW, 1, 0, 6)
    BELAY_BITS(uint8_t, StrideH, 1, 6, 6)
    BELAY_BITS(uint8_t, FilterW, 1, 12, 8)
    BELAY_BITS(uint8_t, FilterH, 1, 20, 8)
    BELAY_BITS(uint8_t, DilationFilterW, 1, 28, 8)
    BELAY_BITS(uint8_t, DilationFilterH, 1, 36, 8)
    BELAY_BITS(bool, FilterSizeW, 1, 44, 1)
    BELAY_BITS(bool, FilterSizeH, 1, 45, 1)
    BELAY_BITS(bool, Transpose, 1, 46, 1)
    BELAY_BITS(bool, FMatrixCtrl, 1, 47, 1)
    BELAY_BITS(uint16_t, ChannelSize, 1, 48, 16)

    Load3DBitModeParam() = default;
    template <typename T>
    Load3DBitModeParam(const LoadData3DParamsV2<T>& params) {
        SetKExtension(params.kExtension);
        SetMExtension(params.mExtension);
        SetKStartPt(params.kStartPt);
        SetMStartPt(params.mStartPt);
        SetStrideW(params.strideW);
        SetStrideH(params.strideH);
        SetFilterW(params.filterW);
        SetFilterH(params.filterH);
        SetDilationFilterW(params.dilationFilterW);
        SetDilationFilterH(params.dilationFilterH);
        SetFilterSizeW(params.filterSizeW);
        SetFilterSizeH(params.filterSizeH);
        SetTranspose(params.enTranspose);
        SetFMatrixCtrl(params.fMatrixCtrl);
        SetChannelSize(params.channelSize);
    }
};

class SetFMatrixBitModeParams {
    BELAY_REGISTER(0)
    BELAY_BITS(uint16_t, L1H, 0, 0, 16)
    BELAY_BITS(uint16_t, L1W, 0, 16, 16)
    BELAY_BITS(uint32_t, Pads, 0, 32, 32)
    void SetPadList(const uint8_t padList[PAD_SIZE]) {
        uint32_t pads = 0;
        __builtin_memcpy(&pads, padList, PAD_SIZE);
        SetPads(pads);
    }

    SetFMatrixBitModeParams() = default;
    template <typename T>
    SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& params) {
        SetL1H(params.l1H);
        SetL1W(params.l1W);
        SetPadList(params.padList);
    }
};

class MmadBitModeParams {
    BELAY_REGISTER(0)
    BELAY_BITS(uint16_t, M, 0, 0, 12)
    BELAY_BITS(uint16_t, K, 0, 12, 12)
    BELAY_BITS(uint16_t, N, 0, 24, 12)
    BELAY_BITS(uint8_t, UnitFlag, 0, 55, 2)
    BELAY_BITS(bool, DisableGemv, 0, 61, 1)
    BELAY_BITS(bool, CmatrixSource, 0, 62, 1)
    BELAY_BITS(bool, CmatrixInitVal, 0, 63, 1)

    MmadBitModeParams() = default;
    MmadBitModeParams(const MmadParams& params) {
        SetM(params.m);
        SetK(params.k);
        SetN(params.n);
        SetUnitFlag(params.unitFlag);
        SetDisableGemv(params.disableGemv);
        SetCmatrixSource(params.cmatrixSource);
        SetCmatrixInitVal(params.cmatrixInitVal);
    }
};

}  // namespace AscendC

#undef BELAY_BITS
#undef BELAY_REGISTER

namespace belay::device {

AscendC::MmadParams unpack(const AscendC::MmadBitModeParams& params);
AscendC::LoadData3DParamsV2Pro unpack(const AscendC::Load3DBitModeParam& params);
AscendC::LoadData2DParamsV2 unpack(const AscendC::Load2DBitModeParam& params);
// `dstPosition` and `srcPosition` are what the call's template arguments say.
void requirePositions(const Operand& dst, AscendC::TPosition dstPosition, const Operand& src,
                      AscendC::TPosition srcPosition);
void setFeatureMap(const AscendC::SetFMatrixBitModeParams& params, AscendC::FmatrixMode mode);

}  // namespace belay::device

namespace AscendC {

#define BELAY_LOAD_WITH(Params)                                                                              \
    template <TPosition DstPos, TPosition SrcPos, typename T>                                                \
    BELAY_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) { \
        belay::device::requirePositions(dst.operand(), DstPos, src.operand(), SrcPos);                       \
        LoadData(dst, src, belay::device::unpack(params));                                                   \
    }
BELAY_LOAD_WITH(Load2DBitModeParam)
BELAY_LOAD_WITH(Load3DBitModeParam)
#undef BELAY_LOAD_WITH

#define BELAY_PRODUCT(Name)                                                                                   \
    template <typename T, typename U, typename S>                                                             \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
                           const MmadBitModeParams& params) {                                                 \
        Name(dst, fm, filter, belay::device::unpack(params));                                                 \
    }                                                                                                         \
    template <typename T, typename U, typename S, typename V>                                                 \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
                           const LocalTensor<V>& bias, const MmadBitModeParams& params) {                     \
        Name(dst, fm, filter, bias, belay::device::unpack(params));                                           \
    }
BELAY_PRODUCT(Mmad)
BELAY_PRODUCT(MmadMx)
#undef BELAY_PRODUCT

BELAY_INLINE void SetFmatrix(const SetFMatrixBitModeParams& params, const FmatrixMode& mode) {
    belay::device::setFeatureMap(params, mode);
}

}  // namespace AscendC
