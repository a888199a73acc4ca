// What is known of each element-wise function: its types, its formula and the temporary buffer that the chip needs.
#pragma once

#include "belay/library/math_call.h"
#include "library/compose/formula.h"

namespace belay::library {

using device::MathCall;
using device::Source;

// The sources of a call, as a formula sees them.
struct Inputs {
    // The current piece of a source, as floats.
    Value operator[](size_t index) const;
    double scalar(size_t index) const;

    Piece& piece;
    const MathCall& call;
    std::span<const Source> sources;
};

using Formula = Value(const Inputs& in);

// How many tensors of the operands' type the vendor's routine keeps in the temporary buffer.
struct LiveTensors {
    uint8_t half;
    uint8_t single;
    uint8_t savedByReuse = 0;  // in float
};

struct Function {
    MathFunction id;
    const char* name;
    const char* query;
    chip::PerArch<TypeSet> types;  // of the first source
    LiveTensors live;
    Formula* formula;  // null for one that keeps its operands' type
    uint8_t slots;     // for its Piece, with the default algorithm
};

const Function& describe(MathFunction function);

}  // namespace belay::library
