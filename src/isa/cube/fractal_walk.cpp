#include "isa/cube/fractal_walk.h"

#include <cstring>

#include "isa/cube/transpose.h"

namespace belay::isa::cube {
namespace {

constexpr Operation kLoad{.name = "load2d", .cost = CostClass::Move, .flow = Flow::Lanewise, .execute = executeWalk};
constexpr Operation kTransposingLoad{
    .name = "load2d_transpose", .cost = CostClass::TransposingLoad, .flow = Flow::Moved, .execute = executeWalk};

}  // namespace

FractalWalk FractalWalk::ofMatrix(int64_t rows, int64_t columns, Grid dst, Grid src, uint32_t transposedBits) {
    if (transposedBits == 0) return {rows, columns, {dst.down, dst.across}, {src.down, src.across}};
    const Square square = Square::of(transposedBits);
    const bool stacked = square.across == 1;
    return {rows / square.down,
            columns / square.across,
            {dst.across * square.across, dst.down * square.down, stacked ? dst.down : dst.across},
            {src.down * square.down, src.across * square.across, stacked ? src.down : src.across},
            transposedBits};
}

void FractalWalk::run(std::byte* to, const std::byte* from) const {
    if (transposedBits != 0) return transposeSquares(*this, to, from);
    const bool contiguous = dst.inner == pieceBytes && src.inner == pieceBytes;
    const int64_t pieces = contiguous ? 1 : inner;
    const int64_t bytes = contiguous ? inner * pieceBytes : pieceBytes;
    for (int64_t j = 0; j < outer; ++j) {
        for (int64_t i = 0; i < pieces; ++i) {
            std::memcpy(to + j * dst.outer + i * dst.inner, from + j * src.outer + i * src.inner, bytes);
        }
    }
}

void FractalWalk::describe(Instruction& instruction, const Operand& to, const Operand& from,
                           const char* fromName) const {
    const int64_t fractals = transposedBits != 0 ? Square::of(transposedBits).fractals() : 1;
    const auto repeat = [&](Region& region, const Strides& strides) {
        region.times(fractals, strides.inSquare).times(inner, strides.inner).times(outer, strides.outer);
    };
    repeat(instruction.writes("dst", to, pieceBytes), dst);
    repeat(instruction.reads(fromName, from, pieceBytes), src);
    instruction.setParameters(*this);
}

void executeWalk(const Instruction& instruction, Core& core) {
    instruction.parameters<FractalWalk>().run(core.at(instruction.region(0)), core.at(instruction.region(1)));
}

void issueWalk(Core& core, Pipe pipe, const Operand& dst, const Operand& src, const FractalWalk& walk,
               const char* srcName) {
    if (walk.inner == 0 || walk.outer == 0 || walk.pieceBytes == 0) return;
    Instruction instruction(walk.transposedBits != 0 ? kTransposingLoad : kLoad, pipe);
    walk.describe(instruction, dst, src, srcName);
    core.issue(instruction);
}

}  // namespace belay::isa::cube
