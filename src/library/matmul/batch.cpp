#include "library/matmul/batch.h"

#include <algorithm>

namespace belay::matmul {
namespace {

Stack factorStack(const Problem& problem, bool isLeft) {
    const TCubeTiling& t = problem.tiling;
    const MatrixType& type = isLeft ? problem.descriptor->a : problem.descriptor->b;
    const Factor& factor = isLeft ? problem.plan.a.factor : problem.plan.b.factor;
    Stack stack =
        isLeft ? Stack{type.layout, t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD, 0}
               : Stack{type.layout, t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD, 0};
    if (stack.interleaved()) return stack;
    const int64_t outer = isLeft ? problem.single.m : problem.single.n;
    stack.s = factor.rowsAlongK ? problem.single.k : outer;
    stack.rowLength = factor.rowsAlongK ? outer : problem.single.k;
    if (type.format == CubeFormat::NZ || factor.inL1) {
        stack.s = roundUp(stack.s, factor.inL1 && factor.rowsAlongK ? factor.kUnit() : kFractalRows);
        stack.rowLength = roundUp(stack.rowLength, fractalWidth(factor.type));
    }
    stack.size = stack.s * stack.rowLength;
    return stack;
}

// How many products are added into one matrix of C.
int64_t reducedOver(const Problem& problem) {
    const TCubeTiling& t = problem.tiling;
    const bool reduces = problem.descriptor->a.layout != LayoutMode::NORMAL && t.CLayoutInfoG == 1;
    return reduces ? std::max(t.ALayoutInfoG, t.BLayoutInfoG) : 1;
}

// The factor's matrix for product number `i`. An axis that the other factor has more of is broadcast.
int64_t matrixFor(const Stack& own, int64_t count, const Stack& other, int64_t products, int64_t i) {
    if (own.layout == LayoutMode::NORMAL) return i / (products / count);
    const int64_t groups = std::max(own.g, other.g);
    const int64_t heads = std::max(own.n, other.n);
    const int64_t b = own.b == 1 && other.b != 1 ? 0 : i / groups / heads;
    return (b * own.n + i / groups % heads * own.n / heads) * own.g + i % groups * own.g / groups;
}

void moveTo(Source& source, const Stack& stack, bool inFractals, int64_t loopStart, int64_t matrix, int64_t stride) {
    const int64_t offset = stack.offsetOf(loopStart) + (stride != 0 ? matrix * stride : stack.offsetOf(matrix));
    source.tensor = advancedBy(source.tensor, offset);
    source.pitch = inFractals ? stack.s : stack.pitch();
}

// The vendor reserves the argument, and the chip puts the results where it would without it.
void requireOwnStride(Core& core, const Problem& problem, const Batch& batch, bool inUb) {
    if (batch.strideC == 0 || resultsOf(problem, batch) == 1) return;
    const int64_t stride = resultStack(problem, inUb).offsetOf(1);
    if (batch.strideC == stride) return;
    core.unsupported(fmt::format("a matrixStrideC of {}", batch.strideC),
                     fmt::format("pass 0: the chip puts these results {} elements apart whatever it says", stride));
}

}  // namespace

int64_t Stack::pitch() const {
    if (!interleaved()) return rowLength;
    return (layout == LayoutMode::SBNGD ? b : 1) * n * g * rowLength;
}

int64_t Stack::offsetOf(int64_t matrix) const {
    if (layout == LayoutMode::SBNGD) return matrix * rowLength;
    if (layout == LayoutMode::BSNGD) return matrix / (n * g) * s * pitch() + matrix % (n * g) * rowLength;
    return matrix * size;
}

void requireBatch(Core& core, const Problem& problem, const Batch& batch, bool inUb) {
    const Descriptor& d = *problem.descriptor;
    const TCubeTiling& t = problem.tiling;
    if (d.a.layout == LayoutMode::NONE || d.a.layout != d.b.layout || d.c.layout == LayoutMode::NONE) {
        core.refuse(Kind::BadParameter, "A and B need the same LayoutMode in their MatmulType, and C needs one too");
    }
    core.requireRange("batchA", batch.a, 1, INT32_MAX);
    core.requireRange("batchB", batch.b, 1, INT32_MAX);
    if (std::max(batch.a, batch.b) % std::min(batch.a, batch.b) != 0) {
        core.refuse(Kind::BadParameter, "neither of batchA, {}, and batchB, {}, divides the other", batch.a, batch.b);
    }
    if (d.a.element == ElementType::Int4) core.unsupported("int4b_t");
    for (const MatrixType* type : {&d.a, &d.b, &d.c}) {
        const bool interleaved = type->layout == LayoutMode::BSNGD || type->layout == LayoutMode::SBNGD;
        if (interleaved && type->format == CubeFormat::NZ) core.unsupported("CubeFormat::NZ in BSNGD or SBNGD");
    }
    const int64_t least = std::min({t.ALayoutInfoB, t.ALayoutInfoN, t.ALayoutInfoG, t.BLayoutInfoB, t.BLayoutInfoN,
                                    t.BLayoutInfoG, t.CLayoutInfoB, t.CLayoutInfoN, t.CLayoutInfoG});
    if (least < 1 && (d.a.layout != LayoutMode::NORMAL || d.c.layout != LayoutMode::NORMAL)) {
        core.refuse(Kind::BadParameter,
                    "an axis of the tiling's layouts is {}: call SetALayout, SetBLayout and SetCLayout", least);
    }
    requireOwnStride(core, problem, batch, inUb);
}

int64_t resultsOf(const Problem& problem, const Batch& batch) {
    return piecesOf(std::max(batch.a, batch.b), reducedOver(problem));
}

Stack resultStack(const Problem& problem, bool inUb) {
    const TCubeTiling& t = problem.tiling;
    const Descriptor& d = *problem.descriptor;
    Stack stack{d.c.layout, t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, 0, 0};
    stack.rowLength = paddedColumns(d, stack.interleaved() ? t.CLayoutInfoS2 : problem.single.n);
    stack.size = problem.single.m * roundUp(stack.rowLength, inUb ? fractalWidth(d.c.element) : 1);
    return stack;
}

void runBatch(Core& core, const Problem& problem, const Batch& batch, int64_t loop, const Output& output, bool inUb) {
    const Descriptor& d = *problem.descriptor;
    const Stack a = factorStack(problem, true);
    const Stack b = factorStack(problem, false);
    const Stack c = resultStack(problem, inUb);
    const int64_t products = std::max(batch.a, batch.b);
    const int64_t reduced = reducedOver(problem);
    const int64_t firstResult = loop * resultsOf(problem, batch);
    for (int64_t i = 0; i < products; ++i) {
        Problem one = problem;
        one.pass = nextSerial(core);
        moveTo(one.a, a, d.a.format == CubeFormat::NZ, loop * batch.a, matrixFor(a, batch.a, b, products, i),
               batch.strideA);
        moveTo(one.b, b, d.b.format == CubeFormat::NZ, loop * batch.b, matrixFor(b, batch.b, a, products, i),
               batch.strideB);
        if (c.interleaved()) one.pitchC = c.pitch();
        const int64_t result = i / reduced;
        if (i % reduced != 0) one.bias = {};
        if (problem.config().isBiasBatch) {
            one.bias.tensor = advancedBy(one.bias.tensor, (firstResult + result) * problem.single.n);
        }
        Output to = output.advancedBy(c.offsetOf(firstResult) + c.offsetOf(result));
        // The sum over G is made in global memory, on top of what is there.
        if (reduced > 1 && to.atomic == 0) to.atomic = 1;
        Engine::of(core).run(core, one, 0, batch.partialSum, to);
    }
}

}  // namespace belay::matmul
