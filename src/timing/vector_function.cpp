#include "timing/vector_function.h"

#include <algorithm>

namespace belay::timing {
namespace {

using machine::RegisterStep;

constexpr double kRegisterBits = 2048;

}  // namespace

VectorFunction::VectorFunction(const chip::Architecture& arch) : timing_(chip::timingOf(arch.id)) {
    for (size_t i = 0; i < rates_.size(); ++i) rates_[i] = chip::vectorRateOf(arch.id, static_cast<chip::CostClass>(i));
}

void VectorFunction::begin() {
    start_ = dispatch_ = ports_ = units_ = end_;
    portCycles_ = bestPortCycles_ = arithmeticCycles_ = operations_ = 0;
    bytes_ = 0;
    emulates_ = false;
}

void VectorFunction::access(const machine::Instruction& instruction) {
    const PortCycles cycles = sharedPortCycles(instruction, timing_);
    access_ = {access_.actual + cycles.actual, access_.best + cycles.best};
    for (const machine::Region& region : instruction.regions())
        bytes_ += region.isOneRun() ? region.run : region.bytes();
}

VectorFunction::Register& VectorFunction::registerAt(const void* address) {
    // Which registers share an entry depends only on the distance between them, which is the same in every run.
    return registers_[reinterpret_cast<uintptr_t>(address) / 32 % registers_.size()];
}

void VectorFunction::step(const RegisterStep& step) {
    const chip::RegisterTiming& timing = timing_.registers;
    const auto window = static_cast<uint64_t>(timing.window.value);
    dispatch_ = std::max(dispatch_, retired_[(steps_ - window) % kLongestWindow]);
    if (step.unit == RegisterStep::Unit::Barrier) dispatch_ = end_;
    double ready = dispatch_;
    for (const void* input : step.inputs) {
        if (input == nullptr) continue;
        if (const Register& held = registerAt(input); held.address == input) ready = std::max(ready, held.ready);
    }
    const chip::VectorRate& rate = rates_[static_cast<size_t>(step.cost)];
    const ElementType type = bitsOf(step.sourceType) > bitsOf(step.type) ? step.sourceType : step.type;
    const uint32_t bits = bitsOf(type);
    const bool computes = step.unit == RegisterStep::Unit::Arithmetic;
    emulates_ |= computes && bits > 32;
    // Emulation takes as long for one register as for two.
    const double cycles = bits <= 32 || computes ? rate.cyclesFor(type) : rate.wide * std::max<int>(step.registers, 1);
    // A unit's cycles are spent in program order, and an instruction that waits for its inputs holds up no other.
    const auto spend = [&](double& clock, double spent) { return clock = std::max(clock, dispatch_) + spent; };
    double done = ready;
    if (step.unit == RegisterStep::Unit::Load || step.unit == RegisterStep::Unit::Store) {
        const double added = rate.pairs ? 0 : std::max(cycles - access_.best, 0.0);
        portCycles_ += access_.actual + added;
        bestPortCycles_ += access_.best + added;
        done = std::max(ready, spend(ports_, access_.actual + added));
        if (step.unit == RegisterStep::Unit::Load) done += timing.loadLatency;
    } else if (computes) {
        const double share = cycles / (rate.pairs ? timing_.vector.dualIssue.value : 1);
        done = std::max(ready, spend(units_, share) - share) + cycles * timing.forwarding;
        arithmeticCycles_ += share;
        operations_ += kRegisterBits / bits;
    }
    access_ = {0, 0};
    for (const void* output : step.outputs) {
        if (output != nullptr) registerAt(output) = {output, done};
    }
    retired_[steps_++ % kLongestWindow] = end_ = std::max(end_, done);
}

// The fitted overhead holds the latencies of the shortest function, a load, one step and a store.
Cost VectorFunction::cost() const {
    const double shortest = timing_.registers.loadLatency + timing_.registers.forwarding;
    return {.cycles = timing_.vector.overhead + std::max(0.0, end_ - start_ - shortest),
            .conflictCycles = std::max(portCycles_, arithmeticCycles_) - std::max(bestPortCycles_, arithmeticCycles_),
            .bytes = bytes_,
            .operations = operations_,
            .leastCycles = arithmeticCycles_,
            .emulated = emulates_};
}

}  // namespace belay::timing
