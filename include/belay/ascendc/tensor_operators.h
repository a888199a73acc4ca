// `dst = a + b` and its kin. An operator only names the work: the assignment does it, for the whole of dst.
#pragma once

#include "belay/ascendc/vector_call.h"

namespace belay::device {

template <VectorOp op, typename T>
struct TensorArithmetic {
    const char* api;
    const AscendC::LocalTensor<T>& left;
    const AscendC::LocalTensor<T>& right;

    BELAY_INLINE void assignTo(const AscendC::LocalTensor<T>& dst) const {
        // As 16-bit elements, which every chip can combine.
        constexpr bool kSplitsWords = (op == VectorOp::And || op == VectorOp::Or) && sizeof(AscendC::PrimT<T>) == 4;
        using Lane = std::conditional_t<kSplitsWords, uint16_t, T>;
        const auto lanes = dst.template ReinterpretCast<Lane>();
        compute(op, {api, firstLanes(lanes.GetSize())}, lanes.operand(),
                left.template ReinterpretCast<Lane>().operand(), right.template ReinterpretCast<Lane>().operand());
    }
};

}  // namespace belay::device

namespace AscendC {

#define BELAY_ARITHMETIC(symbol, op)                                                                             \
    template <typename T>                                                                                        \
    BELAY_INLINE auto operator symbol(const LocalTensor<T>& left, const LocalTensor<T>& right) {                 \
        return belay::device::TensorArithmetic<belay::device::VectorOp::op, T>{"operator" #symbol, left, right}; \
    }

BELAY_ARITHMETIC(+, Add)
BELAY_ARITHMETIC(-, Sub)
BELAY_ARITHMETIC(*, Mul)
BELAY_ARITHMETIC(/, Div)
BELAY_ARITHMETIC(&, And)
BELAY_ARITHMETIC(|, Or)
#undef BELAY_ARITHMETIC

}  // namespace AscendC
