// `dst = a + b` and its kin. An operator only names the work: the assignment does it.
// Arithmetic covers the whole of dst, and a comparison the whole of its left side.
#pragma once

#include "belay/ascendc/vector_call.h"
#include "belay/ascendc/vector_select.h"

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

template <AscendC::CMPMODE mode, typename T>
struct TensorComparison {
    const char* api;
    const AscendC::LocalTensor<T>& left;
    const AscendC::LocalTensor<T>& right;

    template <typename U>
    BELAY_INLINE void assignTo(const AscendC::LocalTensor<U>& dst) const {
        compare({api, mode, firstLanes(left.GetSize())}, dst.operand(), left.operand(), right.operand());
    }
};

}  // namespace belay::device

namespace AscendC {

#define BELAY_OPERATOR(symbol, Expression, what)                                                 \
    template <typename T>                                                                        \
    BELAY_INLINE auto operator symbol(const LocalTensor<T>& left, const LocalTensor<T>& right) { \
        using namespace belay::device;                                                           \
        return Expression<what, T>{"operator" #symbol, left, right};                             \
    }

BELAY_OPERATOR(+, TensorArithmetic, VectorOp::Add)
BELAY_OPERATOR(-, TensorArithmetic, VectorOp::Sub)
BELAY_OPERATOR(*, TensorArithmetic, VectorOp::Mul)
BELAY_OPERATOR(/, TensorArithmetic, VectorOp::Div)
BELAY_OPERATOR(&, TensorArithmetic, VectorOp::And)
BELAY_OPERATOR(|, TensorArithmetic, VectorOp::Or)
BELAY_OPERATOR(<, TensorComparison, CMPMODE::LT)
BELAY_OPERATOR(>, TensorComparison, CMPMODE::GT)
BELAY_OPERATOR(==, TensorComparison, CMPMODE::EQ)
BELAY_OPERATOR(<=, TensorComparison, CMPMODE::LE)
BELAY_OPERATOR(>=, TensorComparison, CMPMODE::GE)
BELAY_OPERATOR(!=, TensorComparison, CMPMODE::NE)
#undef BELAY_OPERATOR

}  // namespace AscendC
