// Vector calls that write without a source vector.
#pragma once

#include "belay/ascendc/vector_call.h"

namespace belay::device {

// These take their value from call.scalar, or from the first of `element`.
BELAY_ON_VECTOR void duplicate(const VectorCall& call, const Operand& dst);
BELAY_ON_VECTOR void duplicateElement(const VectorCall& call, const Operand& dst, const Operand& element);
BELAY_ON_VECTOR void createIndices(const VectorCall& call, const Operand& dst);

}  // namespace belay::device

namespace AscendC {

template <typename T>
BELAY_INLINE void Duplicate(const LocalTensor<T>& dst, PrimT<T> scalarValue, int32_t count) {
    using namespace belay::device;
    duplicate({"Duplicate", firstLanes(count), {}, {}, scalarBits(scalarValue)}, dst.operand());
}

template <typename T, bool isSetMask = true>
BELAY_INLINE void Duplicate(const LocalTensor<T>& dst, PrimT<T> scalarValue, belay::device::MaskArgument mask,
                            uint8_t repeatTime, uint16_t dstBlockStride, uint8_t dstRepeatStride) {
    using namespace belay::device;
    const LaneChoice lanes = mask.repeated<T, isSetMask>(repeatTime);
    duplicate({"Duplicate", lanes, {{dstBlockStride, dstRepeatStride}, {}, {}}, {}, scalarBits(scalarValue)},
              dst.operand());
}

template <typename T>
BELAY_INLINE void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {
    belay::device::duplicateElement({"Duplicate", belay::device::firstLanes(count)}, dst.operand(), src.operand());
}

template <typename T>
BELAY_INLINE void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> firstValue, uint32_t count) {
    using namespace belay::device;
    createIndices({"CreateVecIndex", firstLanes(count), {}, {}, scalarBits(firstValue)}, dst.operand());
}

template <typename T>
BELAY_INLINE void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> firstValue, belay::device::MaskArgument mask,
                                 uint8_t repeatTime, uint16_t dstBlkStride, uint8_t dstRepStride) {
    using namespace belay::device;
    const LaneChoice lanes = mask.repeated<T>(repeatTime);
    createIndices({"CreateVecIndex", lanes, {{dstBlkStride, dstRepStride}, {}, {}}, {}, scalarBits(firstValue)},
                  dst.operand());
}

}  // namespace AscendC
