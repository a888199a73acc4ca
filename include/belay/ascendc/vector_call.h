// How element-wise vector calls reach the library. The operands may be tensors or raw pointers.
#pragma once

#include "belay/ascendc/lanes.h"
#include "belay/ascendc/round_mode.h"
#include "belay/ascendc/vector_op.h"

namespace belay::device {

enum class Subnormals : uint8_t { AsTheChipDoes, Flush, Keep };

struct VectorOptions {
    Subnormals subnormals = Subnormals::AsTheChipDoes;
    AscendC::RoundMode roundMode = AscendC::RoundMode::CAST_NONE;
    bool scalarFirst = false;
    bool roundsShift = false;
};

struct VectorCall {
    const char* api;
    LaneChoice lanes;
    Strides strides[3] = {};  // dst, src0, src1
    VectorOptions options = {};
    uint64_t scalar = 0;  // the bits of an element of the source's type
};

BELAY_INLINE VectorCall strided(const char* api, const LaneChoice& lanes, const AscendC::UnaryRepeatParams& params) {
    return {api, lanes, {{params.dstBlkStride, params.dstRepStride}, {params.srcBlkStride, params.srcRepStride}, {}}};
}

BELAY_INLINE VectorCall strided(const char* api, const LaneChoice& lanes, const AscendC::BinaryRepeatParams& params) {
    return {api,
            lanes,
            {{params.dstBlkStride, params.dstRepStride},
             {params.src0BlkStride, params.src0RepStride},
             {params.src1BlkStride, params.src1RepStride}}};
}

BELAY_INLINE VectorCall with(VectorOptions options, VectorCall call) {
    call.options = options;
    return call;
}

template <typename T, typename U>
using WiderOf = std::conditional_t<(sizeof(AscendC::PrimT<T>) > sizeof(AscendC::PrimT<U>)), T, U>;

// For the operations of one source, with or without call.scalar.
BELAY_ON_VECTOR void compute(VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src);
BELAY_ON_VECTOR void compute(VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src0,
                             const Operand& src1);
// The scalar is the first element of `element` when the instruction runs.
BELAY_ON_VECTOR void computeWithElement(VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src,
                                        const Operand& element);

}  // namespace belay::device
