// What observers may know of a comparison, since no choice of values shows that a test for equality depends on them.
#pragma once

#include <functional>

#include "isa/vector/lane_bits.h"
#include "machine/instruction.h"

namespace belay::isa {

// Up to one block of a source. Bit firstBit + i of the result depends on the element at address + i * step of UB, if
// bit i of `lanes` is set.
struct ComparedBlock {
    uint64_t address;
    uint64_t step;
    uint64_t firstBit;
    uint32_t lanes;
};

// Its result goes to its last region if that is written, and otherwise to the compare register.
bool isComparison(const Instruction& instruction);
void forEachCompared(const Instruction& comparison, const std::function<void(const ComparedBlock&)>& visit);

// Without `src1`, the other source is the scalar.
void issueCompare(Core& core, const device::Comparison& how, const Lanes& lanes, const Operand* dst,
                  const device::TensorAndScalar& given, const Operand* src1);

void issueRegisterStore(Core& core, const Operand& dst);

}  // namespace belay::isa
