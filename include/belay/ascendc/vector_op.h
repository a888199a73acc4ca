#pragma once

#include <cstdint>

namespace belay::device {

// Each has a row in src/chip/vector_types.h and in src/machine/vector/elementwise_ops.cpp.
enum class VectorOp : uint8_t {
    // Of one source.
    Abs,
    Exp,
    Ln,
    Neg,
    Not,
    Reciprocal,
    Relu,
    Rsqrt,
    Sqrt,
    Truncate,
    // Of a source and a scalar.
    Adds,
    Ands,
    Axpy,
    Divs,
    LeakyRelu,
    Maxs,
    Mins,
    Muls,
    MulsCast,
    Ors,
    ShiftLeft,
    ShiftRight,
    Subs,
    // Of two sources.
    AbsSub,
    Add,
    AddRelu,
    AddReluCast,
    And,
    Div,
    ExpSub,
    FusedMulAdd,
    Max,
    Min,
    Mul,
    MulAddDst,
    MulAddRelu,
    MulCast,
    Or,
    Prelu,
    ShiftLeftEach,
    ShiftRightEach,
    Sub,
    SubRelu,
    SubReluCast,
    Count,
};

}  // namespace belay::device
