#include "library/reduce/room.h"

#include <algorithm>
#include <bit>

#include "numeric/arithmetic.h"

namespace belay::library::rows {
namespace {

using device::AxisReduction;

constexpr uint64_t kBlock = 32;
constexpr uint64_t kRepeat = 256;

// What is left of a length after its first fold.
uint64_t folded(uint64_t length) { return std::bit_floor(std::max<uint64_t>(length, 2) - 1); }

// The vendor's query takes any type but these three for a byte, and sums for float.
uint64_t elementBytes(const AxisProblem& problem) {
    if (problem.reduction == AxisReduction::Sum || problem.reduction == AxisReduction::Mean) return sizeof(float);
    return TypeSet(ElementType::Half, ElementType::Float, ElementType::Int32).contains(problem.type)
               ? bytesOf(problem.type)
               : 1;
}

uint64_t bytesAlongRows(const AxisProblem& problem) {
    const uint64_t rowBytes = problem.columns * elementBytes(problem);
    const uint64_t foldBytes =
        (problem.rows > 1 ? folded(problem.columns) : std::bit_floor(problem.columns)) * sizeof(float);
    const bool logical = problem.reduction == AxisReduction::Any || problem.reduction == AxisReduction::All;
    if (logical && problem.type == ElementType::Uint8) return 2 * roundUp(rowBytes, kBlock) + problem.rows * kBlock;
    if (problem.reduction == AxisReduction::Prod)
        return kRepeat + (problem.reusesSource ? 0 : std::max(foldBytes, kBlock) + problem.rows * kBlock);
    if (problem.reusesSource) return 0;
    if (problem.reduction == AxisReduction::Sum || problem.reduction == AxisReduction::Mean)
        return rowBytes <= kRepeat ? 0 : problem.rows * foldBytes;
    return problem.rows * (rowBytes <= kBlock ? 0 : rowBytes < kRepeat ? kBlock : kRepeat);
}

}  // namespace

uint64_t axisReductionBytes(const AxisProblem& problem) {
    if (problem.alongRows) return bytesAlongRows(problem);
    return problem.reusesSource ? 0 : folded(problem.rows) * roundUp(problem.columns * elementBytes(problem), kBlock);
}

uint64_t sumBytes(uint64_t count, uint32_t typeSize) {
    return roundUp(ceilDiv(count * typeSize, kRepeat) * typeSize, kBlock);
}

uint64_t meanBytes(uint64_t count, uint32_t typeSize, uint32_t accumulatorSize) {
    const uint64_t widened = accumulatorSize > typeSize ? roundUp(count, kBlock / typeSize) * accumulatorSize : 0;
    return widened + roundUp(ceilDiv(count * std::max(typeSize, accumulatorSize), kRepeat), kBlock);
}

uint64_t xorSumBytes(uint64_t count, uint32_t typeSize, bool reusesSource) {
    return std::max(count * typeSize, kRepeat) * (reusesSource ? 2 : 3);
}

}  // namespace belay::library::rows
