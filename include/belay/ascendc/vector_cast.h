// Conversions between element types, with and without a scale.
#pragma once

#include "belay/ascendc/vector_call.h"

namespace AscendC {

inline constexpr uint8_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    constexpr VdeqInfo() = default;
    constexpr VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
        for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
            vdeqScale[i] = scales[i];
            vdeqOffset[i] = offsets[i];
            vdeqSignMode[i] = signModes[i];
        }
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

namespace belay::device {

// Rounds as call.options.roundMode says. int32_t to half applies the DEQSCALE register instead.
BELAY_ON_VECTOR void cast(const VectorCall& call, const Operand& dst, const Operand& src);
// From int16_t, each block of src gives half a block of dst.
BELAY_ON_VECTOR void dequantize(const VectorCall& call, const Operand& dst, const Operand& src, bool scalePerLane,
                                bool secondHalf);
BELAY_ON_VECTOR void addDequantizeRelu(const VectorCall& call, const Operand& dst, const Operand& src0,
                                       const Operand& src1);

void setDeqScale(uint64_t bits);
void setDeqScale(float scale, int16_t offset, bool isSigned);
void setDeqScale(const Operand& table, const AscendC::VdeqInfo& scales);

}  // namespace belay::device

namespace AscendC {

template <typename T, typename U>
BELAY_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode, uint32_t count) {
    using namespace belay::device;
    cast({"Cast", firstLanes(count), {}, {{}, roundMode}}, dst.operand(), src.operand());
}

template <typename T, typename U, bool isSetMask = true>
BELAY_INLINE void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
                       belay::device::MaskArgument mask, uint8_t repeatTime, const UnaryRepeatParams& repeatParams) {
    using namespace belay::device;
    const VectorCall call = strided("Cast", mask.repeated<WiderOf<T, U>, isSetMask>(repeatTime), repeatParams);
    cast(with({{}, roundMode}, call), dst.operand(), src.operand());
}

BELAY_INLINE void SetDeqScale(half scale) { belay::device::setDeqScale(belay::device::scalarBits(scale)); }

BELAY_INLINE void SetDeqScale(float scale, int16_t offset, bool signMode) {
    belay::device::setDeqScale(scale, offset, signMode);
}

template <typename T>
BELAY_INLINE void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo) {
    belay::device::setDeqScale(vdeq.operand(), vdeqInfo);
}

#define BELAY_DEQUANTIZE(Name)                                                                                     \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                                 \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {                 \
        using namespace belay::device;                                                                             \
        dequantize({#Name, firstLanes(count)}, dst.operand(), src.operand(), isVecDeq, halfBlock);                 \
    }                                                                                                              \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>          \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, belay::device::MaskArgument mask, \
                           uint8_t repeatTime, const UnaryRepeatParams& repeatParams) {                            \
        using namespace belay::device;                                                                             \
        dequantize(strided(#Name, mask.repeated<U, isSetMask>(repeatTime), repeatParams), dst.operand(),           \
                   src.operand(), isVecDeq, halfBlock);                                                            \
    }

BELAY_DEQUANTIZE(CastDeq)
BELAY_DEQUANTIZE(CastDequant)
#undef BELAY_DEQUANTIZE

template <typename T, typename U>
BELAY_INLINE void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                             int32_t count) {
    using namespace belay::device;
    addDequantizeRelu({"AddDeqRelu", firstLanes(count)}, dst.operand(), src0.operand(), src1.operand());
}

template <typename T, typename U, bool isSetMask = true>
BELAY_INLINE void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                             belay::device::MaskArgument mask, uint8_t repeatTime,
                             const BinaryRepeatParams& repeatParams) {
    using namespace belay::device;
    addDequantizeRelu(strided("AddDeqRelu", mask.repeated<U, isSetMask>(repeatTime), repeatParams), dst.operand(),
                      src0.operand(), src1.operand());
}

template <bool isSetMask>
BELAY_INLINE void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                             const LocalTensor<int32_t>& src1, belay::device::MaskArgument mask, uint8_t repeatTime,
                             const BinaryRepeatParams& repeatParams) {
    AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeatTime, repeatParams);
}

}  // namespace AscendC
