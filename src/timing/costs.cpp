#include "timing/costs.h"

#include <algorithm>

#include "numeric/arithmetic.h"
#include "timing/banks.h"

namespace belay::timing {
namespace {

using chip::CostClass;
using machine::Instruction;
using machine::Pipe;
using machine::Region;

constexpr double kFractalBytes = 512;
constexpr double kFractalRows = 16;
// A 3D load of a plain matrix reads a fractal from L1 in this many cycles.
constexpr double kBestFractalRead = 2;

uint64_t bytesIn(const Region& region) { return region.isOneRun() ? region.run : region.bytes(); }

// The first region that is written, or read, with the bytes of all such regions in its space.
struct Side {
    const Region* first = nullptr;
    uint64_t bytes = 0;
};

Side sideOf(const Instruction& instruction, bool written) {
    Side side;
    for (const Region& region : instruction.regions()) {
        if (machine::writes(region.access) != written) continue;
        if (side.first == nullptr) side.first = &region;
        if (region.space != side.first->space || region.run == 0) continue;
        side.bytes += bytesIn(region);
    }
    return side;
}

Cost vectorCost(const Instruction& instruction, const chip::VectorRate& rate, const chip::Timing& timing) {
    Cost cost;
    uint64_t repeats = instruction.beats;
    ElementType type = ElementType::Uint8;
    uint64_t widest = 0;
    for (const Region& region : instruction.regions()) {
        const uint64_t bytes = bytesIn(region);
        cost.bytes += bytes;
        if (bytes <= widest) continue;
        widest = bytes;
        type = region.type;
    }
    const uint32_t bits = bitsOf(type);
    if (repeats == 0) repeats = ceilDiv(widest, chip::kRepeatBytes);
    const bool inRegisters = timing.vector.dualIssue > 1;
    const PortCycles ports =
        inRegisters ? sharedPortCycles(instruction, timing) : singlePortCycles(instruction, repeats, timing);
    cost.emulated = inRegisters && bits > 32 && instruction.operation->flow == machine::Flow::Lanewise;
    const double each = bits <= 32 || cost.emulated ? rate.cyclesFor(type) : rate.wide;
    const double arithmetic = each / (rate.pairs ? timing.vector.dualIssue.value : 1);
    const auto count = static_cast<double>(repeats);
    cost.cycles = timing.vector.overhead + count * std::max(arithmetic, ports.actual);
    cost.conflictCycles = count * (std::max(arithmetic, ports.actual) - std::max(arithmetic, ports.best));
    cost.latency = timing.vector.latency + rate.extraLatency;
    cost.operations = static_cast<double>(widest) * 8 / bits;
    cost.leastCycles = static_cast<double>(widest) / chip::kRepeatBytes * arithmetic;
    return cost;
}

Cost productCost(const Instruction& instruction, const chip::CubeTiming& timing) {
    const auto regions = instruction.regions();
    const auto left = std::ranges::find(regions, Space::L0A, &Region::space);
    if (left == regions.end()) return {};
    const double each = left->type == ElementType::Float && instruction.operation->cost.kind != CostClass::Hf32Product
                            ? timing.floatCycles.value
                            : 1;
    const double cycles = instruction.beats * each;
    const double depth = kFractalBytes / kFractalRows * 8 / bitsOf(left->type);
    return {.cycles = timing.overhead + cycles,
            .latency = timing.latency,
            .operations = 2 * kFractalRows * kFractalRows * depth * instruction.beats,
            .leastCycles = cycles};
}

Cost costAlong(const chip::Path& path, uint64_t bytes) {
    return {.cycles = static_cast<double>(bytes) / path.rate, .latency = path.latency, .bytes = bytes};
}

Cost fractalLoadCost(const Instruction& instruction, const Side& to, const chip::CubeTiming& timing) {
    Cost cost = costAlong(to.first->space == Space::L0A ? timing.toL0A : timing.toL0B, to.bytes);
    if (instruction.operation->cost.kind == CostClass::TransposingLoad) cost.latency = timing.transposeLatency;
    if (instruction.operation->cost.kind == CostClass::SparseLoad) cost.latency = timing.sparseLatency;
    if (instruction.operation->cost.kind == CostClass::ConvolutionLoad) {
        cost.latency = timing.convolutionLatency;
        const double fractals = static_cast<double>(to.bytes) / kFractalBytes;
        cost.cycles += std::max(0.0, instruction.beats - fractals * kBestFractalRead);
    }
    return cost;
}

Cost fixpipeCost(const Instruction& instruction, const Side& to, const Side& from, const chip::CubeTiming& timing) {
    const double elements = static_cast<double>(from.bytes) / sizeof(float);
    // With two destinations, each has a path of its own.
    const auto destinations = std::ranges::any_of(instruction.regions(), [&](const Region& region) {
        return machine::writes(region.access) && &region != to.first && region.address == to.first->address;
    });
    Cost cost = costAlong(timing.fixpipe, to.bytes);
    cost.cycles = std::max(cost.cycles / (destinations ? 2 : 1), elements / timing.fixpipeElements);
    return cost;
}

Cost moveCost(const Instruction& instruction, const chip::Timing& timing) {
    const Side to = sideOf(instruction, true);
    const Side from = sideOf(instruction, false);
    if (to.first == nullptr) return {};
    const Space source = from.first != nullptr ? from.first->space : to.first->space;
    if (source == Space::L0C) return fixpipeCost(instruction, to, from, timing.cube);
    // The memory system times these.
    if (to.first->space == Space::Global) return {.bytes = to.bytes};
    if (source == Space::Global) return {.bytes = from.bytes};
    switch (to.first->space) {
        case Space::L0A:
        case Space::L0B:
            return fractalLoadCost(instruction, to, timing.cube);
        case Space::L0AMx:
        case Space::L0BMx:
            return costAlong(timing.cube.toScales, to.bytes);
        case Space::Bias:
            return costAlong(timing.cube.toBias, to.bytes);
        case Space::Fixpipe:
            return costAlong(timing.cube.toFixpipeBuffer, to.bytes);
        default:
            return costAlong(source == to.first->space ? timing.cube.toL0A : timing.cube.betweenUbAndL1, to.bytes);
    }
}

}  // namespace

Cost costOf(const Instruction& instruction, const chip::VectorRate& rate, const chip::Timing& timing) {
    if (instruction.pipe == Pipe::V) return vectorCost(instruction, rate, timing);
    if (instruction.pipe == Pipe::M) return productCost(instruction, timing.cube);
    return moveCost(instruction, timing);
}

}  // namespace belay::timing
