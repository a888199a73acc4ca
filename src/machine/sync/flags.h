// Flags and barriers between the pipes of one core.
#pragma once

#include <array>

#include "belay/ascendc/sync.h"
#include "machine/core.h"

namespace belay::machine {

// The parameters of instructions with Role::SetFlag and Role::WaitFlag.
struct Flag {
    Pipe source;
    Pipe destination;
    uint8_t id;

    bool operator==(const Flag&) const = default;
};

// In the order of HardEvent.
inline constexpr auto kEventPipes = [] {
    using enum Pipe;
    return std::to_array<std::array<Pipe, 2>>(
        {{MTE2, MTE1}, {MTE1, MTE2}, {MTE1, M}, {M, MTE1},   {MTE2, V},    {V, MTE2},    {MTE3, V},
         {V, MTE3},    {M, V},       {V, M},    {V, V},      {MTE3, MTE1}, {MTE1, MTE3}, {MTE1, V},
         {MTE2, M},    {M, MTE2},    {V, MTE1}, {M, FIX},    {FIX, M},     {MTE3, MTE2}, {MTE2, MTE3},
         {S, V},       {V, S},       {S, MTE2}, {MTE2, S},   {S, MTE3},    {MTE3, S},    {MTE2, FIX},
         {FIX, MTE2},  {FIX, S},     {M, S},    {FIX, MTE3}, {MTE1, FIX},  {FIX, MTE1},  {FIX, FIX}});
}();
static_assert(kEventPipes.size() == static_cast<size_t>(AscendC::HardEvent::MAX));

// IDs wrap to three bits, as on the chip.
[[gnu::always_inline]] inline Flag flagOf(Core& core, AscendC::HardEvent event, int32_t id) {
    const auto index = static_cast<size_t>(event);
    core.requireRange("event", static_cast<int64_t>(index), 0, kEventPipes.size() - 1);
    return {kEventPipes[index][0], kEventPipes[index][1], static_cast<uint8_t>(id & (kFlagIds - 1))};
}
// Whether HardEvent has a name for the pair.
bool hasEvent(Pipe source, Pipe destination);
Pipe pipeOf(Core& core, pipe_t pipe);

inline bool exists(const Core& core, Flag flag) { return core.hasPipe(flag.source) && core.hasPipe(flag.destination); }

inline uint16_t& counterOf(Core& core, Flag flag) {
    return core.flags[indexOf(flag.source)][indexOf(flag.destination)][flag.id];
}

// A flag is one bit on the chip. Counting lets a program that sets it twice run on to be told so.
inline void raiseCounter(Core& core, Flag flag) {
    uint16_t& counter = counterOf(core, flag);
    if (counter != UINT16_MAX) ++counter;
}

void setFlagInFull(Core& core, Flag flag);
void waitFlagInFull(Core& core, Flag flag);

// These do nothing on a core that lacks one of the pipes.
[[gnu::always_inline]] inline void setFlag(Core& core, Flag flag) {
    if (!core.quiet() || !exists(core, flag) || flag.source == flag.destination) return setFlagInFull(core, flag);
    raiseCounter(core, flag);
}
[[gnu::always_inline]] inline void waitFlag(Core& core, Flag flag) {
    if (!core.quiet() || counterOf(core, flag) == 0) return waitFlagInFull(core, flag);
    --counterOf(core, flag);
}
void barrier(Core& core, Pipe pipe);

}  // namespace belay::machine
