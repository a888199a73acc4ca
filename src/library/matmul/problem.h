// One product as a core sees it: its operands, its shapes, and the room that its tiling takes.
#pragma once

#include "belay/matmul/handle.h"
#include "machine/core.h"

namespace belay::matmul {

using machine::Core;
using machine::Kind;

struct Source {
    enum class Form : uint8_t { Absent, Tensor, Scalar };

    Form form = Form::Absent;
    bool transposed = false;
    bool packed = false;  // came from UB on a chip that reads only the core's own part from there
    Operand tensor = {};
    uint64_t bits = 0;
    int64_t pitch = 0;  // ND: elements from row to row. NZ: rows in a column of fractals

    bool present() const { return form != Form::Absent; }
};

// How one factor passes through L1 and L0.
struct SidePlan {
    Factor factor;
    int64_t base = 0;  // along M or N
    int64_t baseK = 0;
    Steps steps;
    bool blockwise = false;  // a buffer is filled by one copy, and not by one for each base block

    int64_t l0Bytes() const { return factor.valueBytes(base, baseK); }
    int64_t blockBytes() const { return factor.l1Bytes(base, baseK); }
    int64_t bufferBytes() const { return steps.outer * steps.k * blockBytes(); }
    int64_t l1Bytes() const { return steps.buffers * bufferBytes(); }
};

struct Plan {
    SidePlan a;
    SidePlan b;
    int64_t l0Buffers = 1;
    int64_t accumulators = 1;
    int64_t accumulatorBytes = 0;  // 0 when the caller keeps C in L0C
    int64_t biasBytes = 0;
    int64_t quantBytes = 0;

    int64_t l1Bytes() const { return a.l1Bytes() + b.l1Bytes() + biasBytes + quantBytes; }
    bool takesSameRoomAs(const Plan& other) const;
};

// A base block of C, and the base blocks along K that go into it.
struct Tile {
    int64_t row = 0;
    int64_t column = 0;
    int64_t firstK = 0;
    int64_t endK = 0;
    int64_t height = 0;  // in elements
    int64_t width = 0;
    bool skipped = false;  // outside the policy's triangle
};

struct Shape {
    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;
};

struct Problem {
    const Descriptor* descriptor = nullptr;
    Hooks hooks = {};
    TCubeTiling tiling;
    Shape single;
    int64_t orgM = 0;
    int64_t orgN = 0;
    int64_t orgKa = 0;
    int64_t orgKb = 0;
    int64_t orgKc = 0;
    Source a;
    Source b;
    Source bias;
    Source quant;
    Source index;
    uint64_t userInfo = 0;
    uint64_t userData = 0;
    uint64_t object = 0;  // tells the objects of one block apart

    // These are set by `prepare`.
    Plan plan;
    int64_t pitchC = 0;
    uint64_t pass = 0;  // what L1 holds is good for as long as this stays

    const MatmulConfig& config() const { return descriptor->constants.cfg; }
    ElementType sumType() const;
    int64_t tiles() const;
    // In the order of iteration.
    Tile tileAt(int64_t ordinal) const;
};

// A number that nothing else in the block has.
uint64_t nextSerial(Core& core);

// The constant fields of the object's type over those of `given`, which may be null. Refuses what cannot work.
TCubeTiling mergeTiling(Core& core, const Descriptor& descriptor, const TCubeTiling* given);
Plan planFor(Core& core, const Descriptor& descriptor, const TCubeTiling& tiling, bool transposedA, bool transposedB);

// Checks the operands and shapes before a pass over C, and works out the rest.
void prepare(Core& core, Problem& problem);

// The columns in a fractal of an NZ result.
int64_t resultFractalWidth(const Descriptor& descriptor);
// The length of a row of C that has `columns` values, with the padding of its format.
int64_t paddedColumns(const Descriptor& descriptor, int64_t columns);

}  // namespace belay::matmul
