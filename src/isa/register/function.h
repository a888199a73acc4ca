// What every call on registers goes through: the chip, the vector function around it, and the observers.
#pragma once

#include <deque>

#include "isa/register/traces.h"

namespace belay::isa {

// The AR register, and the stores that Squeeze has counted in it but that have not been made yet.
struct Squeezed {
    uint64_t bytes = 0;
    uint64_t stored = 0;
    std::deque<uint32_t> waiting;
};

bool admitElsewhere(Core& core);

// Whether to carry out the call. If so, the V pipe has run all that was issued before it.
[[gnu::always_inline]] inline bool admit(Core& core) {
    if (!core.has(Feature::Registers) || core.kind() != CoreKind::Vector) [[unlikely]]
        return admitElsewhere(core);
    core.drain(Pipe::V);
    return true;
}

[[noreturn]] void refuseForm(const RegisterCall& call, Core& core);
inline void checkForm(const RegisterRow& row, const RegisterCall& call, Core& core) {
    constexpr TypeSet kSplittable = {ElementType::Int64, ElementType::Uint64, ElementType::Complex32,
                                     ElementType::Complex64};
    const auto fits = [&](RegisterShape shape) { return shape.registers < 2 || kSplittable.contains(shape.type); };
    if (!row.types.contains(call.src.type) || (call.options.merges && !row.mayMerge) || !fits(call.dst) ||
        !fits(call.src)) [[unlikely]] {
        refuseForm(call, core);
    }
    if (row.check != nullptr) row.check(call, core);
}

inline void enterFunction(Core& core) {
    if (!core.isObserved() || core.state<Traces>().depth++ != 0) return;
    core.tell([](CoreObserver& observer) { observer.enterVectorFunction(); });
    core.state<Traces>().begin(core);
}

inline void leaveFunction(Core& core) {
    if (!core.isObserved() || --core.state<Traces>().depth != 0) return;
    const FunctionRun run = core.state<Traces>().end(core);
    core.tell([&](CoreObserver& observer) { observer.leaveVectorFunction(run); });
}

// Shows a step to the observers. `held` is the unaligned register that it reads and writes, if any.
void announce(Core& core, const RegisterCall& call, const void* held, const Mask* mask);
// The same, unless they know it already. A step outside of any function is a function of its own.
void observeStep(Core& core, const RegisterCall& call, const void* held = nullptr);
void countSqueezed(const RegisterCall& call, Core& core);
void skipStep(const RegisterCall& call, Core& core);

// A call that does not touch UB.
[[gnu::always_inline]] inline void issueStep(Core& core, const RegisterCall& call) {
    checkForm(rowOf(call.op), call, core);
    if (call.op == RegisterOp::Squeeze) [[unlikely]]
        countSqueezed(call, core);
    if (core.isObserved()) {
        observeStep(core, call);
        if (core.launch().skipsArithmetic) return skipStep(call, core);
    }
    carryOut(call, core);
}

}  // namespace belay::isa
