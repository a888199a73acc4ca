// The one description of an instruction. Execution, checking and timing all read it.
#pragma once

#include <new>
#include <span>
#include <string>
#include <type_traits>

#include "chip/timing.h"
#include "machine/finding.h"
#include "machine/pipe.h"
#include "machine/region.h"

namespace belay::machine {

using chip::CostClass;

class Core;
class Instruction;

// How outputs depend on inputs.
enum class Flow : uint8_t {
    Lanewise,  // element i of each output comes from element i of each input, if there is any; plain copies too
    Moved,     // bytes are rearranged, perhaps among constants
    Mixed,     // an output may depend on any input
};

// How a vector instruction's first region may share bytes with its sources.
enum class InPlace : uint8_t {
    ByFlow,  // in a lanewise one, as the same lanes or as those that an earlier repeat has read; in another, in any way
    Never,
};

// What an instruction means for ordering.
enum class Role : uint8_t {
    Work,
    Raise,  // this and the next have a Flag as their parameters
    Await,
    Barrier,
    Lock,          // it publishes or receives within its core
    BetweenCores,  // it publishes or receives
};

// How the scalar unit's work meets its write-back cache, which only observers model.
enum class Caching : uint8_t {
    Through,
    Store,     // the same, and made when the instruction runs, so that observers can see the value
    Flush,     // with a CacheFlush as its parameters, and no regions
    Past,      // one element, read, written or updated
    Exchange,  // the same, with a result that does not depend on what it finds
};

inline constexpr uint64_t kCacheLineBytes = 64;

// Writes back dirty lines and drops them.
struct CacheFlush {
    uint64_t line;          // the address of its first byte
    Space space;            // Global or UB
    bool entire;            // every line of the space, whatever `line` is
    bool discards = false;  // it writes nothing back
};

// Two pipes may pass each part of a buffer between them through a bit, in place of flags.
enum class Handover : uint8_t { None, Keep, Flip };

// It has no default, so an Operation that states none does not compile.
struct Cost {
    constexpr Cost(chip::CostClass stated) : kind(stated) {}

    chip::CostClass kind;
};

// What all instructions of one kind share. Each is a constant beside its code.
struct Operation {
    const char* name;  // for people only
    Cost cost;
    Flow flow = Flow::Mixed;
    // Depends on nothing but the instruction and the bytes that its regions read, and writes every byte that its
    // regions write and no other. An observer may run it more than once.
    void (*execute)(const Instruction&, Core&) = [](const Instruction&, Core&) {};
    // Completes regions that depend on data, just before they are checked. It may read only regions that have been
    // passed to Core::check.
    void (*resolve)(Instruction&, Core&) = nullptr;
    Role role = Role::Work;
    Caching caching = Caching::Through;
    // While this is false the instruction holds up its pipe.
    bool (*ready)(const Instruction&, Core&) = nullptr;
    // What it is waiting for, to follow "waits for" in a deadlock report.
    std::string (*awaited)(const Instruction&, Core&) = nullptr;
    // In place of `execute` in a launch that skips arithmetic, if something must still happen.
    void (*skip)(const Instruction&, Core&) = nullptr;
    InPlace inPlace = InPlace::ByFlow;
    // Which of two writes to one byte lands last is not defined.
    bool writesOnce = false;
};

// A plain value, so that it can wait in a pipe's queue: it holds everything that it needs from the control registers
// as they were when it was issued.
class Instruction {
public:
    static constexpr size_t kMaxRegions = 9;

    // Leaves the regions and parameters unwritten: this runs for every instruction.
    Instruction(const Operation& what, Pipe where) : operation(&what), pipe(where) {}

    [[gnu::always_inline]] Region& add(const char* name, const Operand& operand, Access access, uint64_t runBytes) {
        assert(regionCount_ < kMaxRegions);
        return regions_[regionCount_++].become(name, operand, access, runBytes);
    }
    Region& reads(const char* name, const Operand& operand, uint64_t runBytes) {
        return add(name, operand, Access::Read, runBytes);
    }
    Region& writes(const char* name, const Operand& operand, uint64_t runBytes) {
        return add(name, operand, Access::Write, runBytes);
    }

    std::span<const Region> regions() const { return {regions_, regionCount_}; }
    const Region& region(size_t index) const { return regions_[index]; }
    Region& region(size_t index) { return regions_[index]; }

    // Whatever else the operation needs, as one plain struct.
    template <typename T>
    T& setParameters(const T& value) {
        static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(parameters_) && alignof(T) <= 8);
        return *new (parameters_) T(value);
    }
    template <typename T>
    const T& parameters() const {
        return *std::launder(reinterpret_cast<const T*>(parameters_));
    }

    const Operation* operation;
    Pipe pipe;
    Handover handover = Handover::None;
    // Its accesses to global memory are signals between cores, which race on purpose.
    bool signals = false;
    // The hardware orders it after the earlier work of its pipe.
    bool orderedOnPipe = false;
    // The front end has put a barrier on its pipe just before it.
    bool afterBarrier = false;
    // Spares observers from asking each region: all are single runs of UB, and none is empty.
    bool inRunsOfUb = false;
    // The cycles that it occupies its pipe, where they depend on more than its regions say. Otherwise 0.
    uint32_t beats = 0;
    // Core::issue fills these in.
    const char* api;
    CallSite site;

private:
    uint8_t regionCount_ = 0;
    alignas(8) unsigned char parameters_[192];
    Region regions_[kMaxRegions];
};

}  // namespace belay::machine
