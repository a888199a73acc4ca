// What every call on registers goes through: the chip, the vector function around it, and the observers.
#pragma once

#include <deque>

#include "machine/register/table.h"

namespace belay::machine {

inline constexpr chip::PerArch<bool> kHasRegisters = {false, true};

// The AR register, and the stores that Squeeze has counted in it but that have not been made yet.
struct Squeezed {
    uint64_t bytes = 0;
    uint64_t stored = 0;
    std::deque<uint32_t> waiting;
};

inline bool isWatched(Core& core) {
    bool watched = false;
    core.forEachObserver([&](CoreObserver&) { watched = true; });
    return watched;
}

// Whether a call has nothing to wait for, to tell or to skip.
inline bool runsUnseen(const Core& core) {
    return core.quiet() && kHasRegisters[core.arch().id] && core.kind() == CoreKind::Vector &&
           !core.launch().skipsArithmetic;
}

bool admitInFull(Core& core);
// Whether to carry out the call. If so, the V pipe has run all that was issued before it.
inline bool admit(Core& core) {
    const bool quick = kHasRegisters[core.arch().id] && core.kind() == CoreKind::Vector && !core.hasQueuedWork();
    return quick || admitInFull(core);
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

// Known only while something watches.
bool isInVectorFunction(Core& core);

// Opens a vector function for the observers, unless one is open. A call outside of any is a function of its own.
class WatchedScope {
public:
    explicit WatchedScope(Core& core);
    ~WatchedScope();
    WatchedScope(const WatchedScope&) = delete;
    WatchedScope& operator=(const WatchedScope&) = delete;

    // `held` is the unaligned register that the step reads and writes, if any.
    void announce(const RegisterCall& call, const void* held = nullptr) const;

private:
    Core& core_;
    uint32_t& depth_;
};

}  // namespace belay::machine
