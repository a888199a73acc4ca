// Basic vector instructions on operands whose type is known only at run time. Each is followed by a barrier, so a
// routine is ordered within itself with auto-sync off.
#pragma once

#include "belay/ascendc/vector_select.h"
#include "library/compose/call.h"

namespace belay::library {

using AscendC::CMPMODE;
using AscendC::RoundMode;
using device::VectorOp;

// The operand from that element on.
inline Operand from(const Operand& operand, uint64_t element) {
    return operand.advanced(bytesOf(operand.type, element));
}

inline Operand viewedAs(ElementType type, Operand operand) {
    operand.type = type;
    return operand;
}

// The bits of the element that is nearest to the value.
uint64_t bitsAs(ElementType type, double value);

void settle();

void apply(VectorOp op, const Operand& dst, const Operand& src, uint64_t count);
void apply(VectorOp op, const Operand& dst, const Operand& src0, const Operand& src1, uint64_t count);
void applyScalar(VectorOp op, const Operand& dst, const Operand& src, double scalar, uint64_t count);
void fill(const Operand& dst, double value, uint64_t count);
void fillWithBits(const Operand& dst, uint64_t bits, uint64_t count);
// Keeps every bit. Elements are of 16 bits or more.
void copy(const Operand& dst, const Operand& src, uint64_t count);
// To nearest wherever the conversion is not exact; a copy between equal types.
void convert(const Operand& dst, const Operand& src, uint64_t count);
void convert(const Operand& dst, const Operand& src, RoundMode mode, uint64_t count);

// On dav-2201 the sources must have room for whole repeats. `bits` gets one bit for each element.
void compare(const Operand& bits, const Operand& src0, const Operand& src1, CMPMODE mode, uint64_t count);
void compare(const Operand& bits, const Operand& src, double scalar, CMPMODE mode, uint64_t count);
// `spare` is 32 bytes that it overwrites, in place of the fixed address in UB that Select takes on dav-2201.
void select(const Operand& dst, const Operand& bits, const Operand& ifSet, const Operand& ifClear, const Operand& spare,
            uint64_t count);

}  // namespace belay::library
