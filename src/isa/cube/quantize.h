// What Fixpipe does to the values on their way out of L0C.
#pragma once

#include "belay/ascendc/fixpipe_params.h"
#include "isa/cube/common.h"

namespace belay::isa::cube {

struct Conversion {
    ElementType from;
    ElementType to;
    bool scaled;
    bool perColumn;
    bool relu;
    bool hybrid;      // HiFloat8 is rounded as by CAST_HYBRID
    bool shifts;      // whether the chip reads a parameter's shift
    uint64_t scalar;  // the parameter of all columns, unless each has its own
    Saturation saturation;
    // Negative sums are multiplied by `slope`, in place of any scale.
    bool leaky = false;
    float slope = 0;

    // Refuses a mode that the chip lacks or that does not fit the types.
    static Conversion of(Core& core, QuantMode_t mode, ElementType from, ElementType to, bool relu, uint64_t scalar);

    bool changesNothing() const { return from == to && !scaled && !relu && !leaky; }
    // `sums` is overwritten, and has room for a multiple of 16 columns. `table` matters only if perColumn.
    void apply(float* sums, const uint64_t* table, std::byte* out, int64_t columns) const;
};

}  // namespace belay::isa::cube
