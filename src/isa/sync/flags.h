// Flags and barriers between the pipes of one core.
#pragma once

#include "isa/control.h"

namespace belay::isa {

// The pairs that have flags, in the order of the vendor's HardEvent.
inline constexpr auto kEventPipes = [] {
    using enum Pipe;
    return std::to_array<std::array<Pipe, 2>>(
        {{MTE2, MTE1}, {MTE1, MTE2}, {MTE1, M}, {M, MTE1},   {MTE2, V},    {V, MTE2},    {MTE3, V},
         {V, MTE3},    {M, V},       {V, M},    {V, V},      {MTE3, MTE1}, {MTE1, MTE3}, {MTE1, V},
         {MTE2, M},    {M, MTE2},    {V, MTE1}, {M, FIX},    {FIX, M},     {MTE3, MTE2}, {MTE2, MTE3},
         {S, V},       {V, S},       {S, MTE2}, {MTE2, S},   {S, MTE3},    {MTE3, S},    {MTE2, FIX},
         {FIX, MTE2},  {FIX, S},     {M, S},    {FIX, MTE3}, {MTE1, FIX},  {FIX, MTE1},  {FIX, FIX}});
}();

bool hasEvent(Pipe source, Pipe destination);
inline bool exists(const Core& core, Flag flag) { return core.hasPipe(flag.source) && core.hasPipe(flag.destination); }

extern const Operation kSetFlag, kWaitFlag, kBarrier;

template <bool raises>
struct FlagWork {
    Flag flag;

    bool isBrief(Core& core) const { return raises || core.counterOf(flag) > 0; }
    Instruction describe(Core&, bool) const {
        Instruction instruction(raises ? kSetFlag : kWaitFlag, raises ? flag.source : flag.destination);
        instruction.setParameters(flag);
        return instruction;
    }
    // A flag is one bit on the chip. Counting lets a program that sets it twice run on to be told so.
    void run(Core& core) const {
        uint16_t& counter = core.counterOf(flag);
        counter += !raises ? -1 : counter != UINT16_MAX ? 1 : 0;
    }
};

// These do nothing on a core that lacks one of the pipes.
void barrier(Core& core, Pipe pipe);

[[gnu::always_inline]] inline void setFlag(Core& core, Flag flag) {
    if (!exists(core, flag)) return;
    flag.source == flag.destination ? barrier(core, flag.source) : core.issue(FlagWork<true>{flag});
}

[[gnu::always_inline]] inline void waitFlag(Core& core, Flag flag) {
    if (exists(core, flag) && flag.source != flag.destination) core.issue(FlagWork<false>{flag});
}

}  // namespace belay::isa
