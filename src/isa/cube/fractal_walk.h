// The movement behind every cube load: a grid of pieces, each copied or transposed.
#pragma once

#include "isa/cube/common.h"

namespace belay::isa::cube {

// A square of elements takes 4, 2, 1 or 2 fractals for elements of 4, 8, 16 or 32 bits. The narrow ones lie on top of
// each other, and those of 32 bits side by side.
struct Square {
    int64_t down;
    int64_t across;

    static constexpr Square of(uint32_t bits) { return bits == 32 ? Square{1, 2} : Square{16 / bits, 1}; }
    constexpr int64_t fractals() const { return down * across; }
};

struct FractalWalk {
    // In bytes.
    struct Strides {
        int64_t inner = 0;
        int64_t outer = 0;
        int64_t inSquare = 0;  // between the fractals of one square
    };

    // From a matrix of `rows` by `columns` fractals, with the bytes from one fractal to the next down and across.
    // Transposing takes whole squares, and the destination's strides are those of the transposed matrix.
    struct Grid {
        int64_t down;
        int64_t across;
    };
    static FractalWalk ofMatrix(int64_t rows, int64_t columns, Grid dst, Grid src, uint32_t transposedBits);

    int64_t inner = 1;
    int64_t outer = 1;
    Strides dst = {};
    Strides src = {};
    uint32_t transposedBits = 0;    // the width of an element if the pieces are squares to transpose
    int64_t pieceBytes = kFractal;  // otherwise, their size

    void run(std::byte* to, const std::byte* from) const;
    // Adds the destination's region and then the source's.
    void describe(Instruction& instruction, const Operand& to, const Operand& from, const char* fromName) const;
};

// Carries out an instruction that FractalWalk::describe described, and whose parameters are the walk.
void executeWalk(const Instruction& instruction, Core& core);

void issueWalk(Core& core, Pipe pipe, const Operand& dst, const Operand& src, const FractalWalk& walk,
               const char* srcName = "src");

}  // namespace belay::isa::cube
