// The vendor's sizes of temporary buffer for the reductions, in bytes. It has no use for more than the least.
#pragma once

#include "belay/element_type.h"
#include "belay/library/reduce_pattern.h"

namespace belay::library::rows {

struct AxisProblem {
    device::AxisReduction reduction;
    ElementType type;
    uint64_t rows;
    uint64_t columns;
    bool alongRows;  // AR, not RA
    bool reusesSource;
};

uint64_t axisReductionBytes(const AxisProblem& problem);
uint64_t sumBytes(uint64_t count, uint32_t typeSize);
uint64_t meanBytes(uint64_t count, uint32_t typeSize, uint32_t accumulatorSize);
uint64_t xorSumBytes(uint64_t count, uint32_t typeSize, bool reusesSource);

}  // namespace belay::library::rows
