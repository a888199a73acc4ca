// One product as a core sees it: its operands, its shapes, and the room that its tiling takes.
#pragma once

#include "belay/matmul/handle.h"
#include "isa/control.h"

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
    int64_t pitch = 0;  // ND: elements from row to row. NZ: rows in a column of fractals. Scales count in pairs

    bool present() const { return form != Form::Absent; }
};

// How one factor passes through L1 and L0.
struct SidePlan {
    Factor factor = {};
    int64_t base = 0;  // along M or N
    int64_t baseK = 0;
    Steps steps = {};
    bool blockwise = false;  // a buffer is filled by one copy, and not by one for each base block

    int64_t l0Bytes() const { return factor.valueBytes(base, baseK); }
    int64_t blockBytes() const { return factor.l1Bytes(base, baseK); }
    int64_t bufferBytes() const { return steps.outer * steps.k * blockBytes(); }
    int64_t l1Bytes() const { return steps.buffers * bufferBytes(); }
};

struct Plan {
    SidePlan a;
    SidePlan b;
    SidePlan scaleA = {.steps = {.buffers = 0}};
    SidePlan scaleB = {.steps = {.buffers = 0}};
    int64_t l0Buffers = 1;
    int64_t accumulators = 1;
    int64_t accumulatorBytes = 0;  // 0 when the caller keeps C in L0C
    int64_t biasBytes = 0;
    int64_t quantBytes = 0;

    // `input` is A, B or the scales of one of them.
    const SidePlan& sideOf(Input input) const;
    int64_t factorBytes() const { return a.l1Bytes() + b.l1Bytes() + scaleA.l1Bytes() + scaleB.l1Bytes(); }
    int64_t l1Bytes() const { return factorBytes() + biasBytes + quantBytes; }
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
    Source scaleA;
    Source scaleB;
    uint64_t userInfo = 0;
    uint64_t userData = 0;
    uint64_t object = 0;  // tells the objects of one block apart

    // These are set by `prepare`.
    Plan plan;
    int64_t pitchC = 0;
    uint64_t pass = 0;  // what L1 holds is good for as long as this stays

    const MatmulConfig& config() const { return descriptor->constants.cfg; }
    Source& sourceOf(Input input);
    const Source& sourceOf(Input input) const { return const_cast<Problem*>(this)->sourceOf(input); }
    // As the next pass reads it. Scales are a factor too.
    Factor factorOf(Input input) const;
    ElementType sumType() const;
    int64_t tiles() const;
    // In the order of iteration.
    Tile tileAt(int64_t ordinal) const;
};

// The inputs that pass through L1 in base blocks.
inline constexpr Input kFactorInputs[] = {Input::A, Input::B, Input::ScaleA, Input::ScaleB};

constexpr bool isLeft(Input input) { return input == Input::A || input == Input::ScaleA; }
constexpr bool isScale(Input input) { return input == Input::ScaleA || input == Input::ScaleB; }
// The type that is declared for one of those.
MatrixType typeOf(const Descriptor& descriptor, Input input);

// Whether a cube core and its vector cores pass tensors between UB and the cube's buffers, and not through memory.
bool reachesUb(const Core& core);

// A number that nothing else in the block has.
uint64_t nextSerial(Core& core);

// The constant fields of the object's type over those of `given`, which may be null. Refuses what cannot work.
TCubeTiling mergeTiling(Core& core, const Descriptor& descriptor, const TCubeTiling* given);
// The factors go by value: given references, g++ 12.2 at -O2 drops the call that computes `b`. That is a
// compiler bug: -fipa-modref misses that `b` is read, because it is only copied into the argument of a const function.
Plan planFor(Core& core, const Descriptor& descriptor, const TCubeTiling& tiling, Factor a, Factor b);

// Before a pass over C: the first checks its shapes, and the second its operands, and works out the rest.
void requireShapes(Core& core, const Problem& problem);
void prepare(Core& core, Problem& problem);

// The columns in a fractal of an NZ result.
int64_t resultFractalWidth(const Descriptor& descriptor);
// The length of a row of C that has `columns` values, with the padding of its format.
int64_t paddedColumns(const Descriptor& descriptor, int64_t columns);

}  // namespace belay::matmul
