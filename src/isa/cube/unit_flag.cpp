#include "isa/cube/unit_flag.h"

#include <bitset>

namespace belay::isa::cube {
namespace {

constexpr uint8_t kKeep = 2;
constexpr uint8_t kFlip = 3;

// Enough for the largest L0C.
using Fractals = std::bitset<256>;

struct UnitFlags {
    Fractals full;
    // The last Mmad that filled any.
    const char* api = nullptr;
    CallSite site = 0;
};

Fractals fractalsOf(const Instruction& instruction) {
    Fractals touched;
    for (const Region& region : instruction.regions()) {
        if (region.space != Space::L0C) continue;
        region.forEachRun([&](uint64_t address, uint64_t bytes) {
            for (uint64_t i = address / kSumFractal; i <= (address + bytes - 1) / kSumFractal; ++i) touched.set(i);
        });
    }
    return touched;
}

Fractals inTheWay(const Instruction& instruction, Core& core) {
    const Fractals& full = core.state<UnitFlags>().full;
    return fractalsOf(instruction) & (instruction.pipe == Pipe::M ? full : ~full);
}

constexpr Operation kReset{.name = "reset_unit_flags",
                           .cost = CostClass::Ordering,
                           .execute = [](const Instruction&, Core& core) { core.state<UnitFlags>().full.reset(); }};

}  // namespace

void issueWithUnitFlag(Core& core, Instruction& instruction, uint8_t unitFlag) {
    if (unitFlag == 0) return core.issue(instruction);
    if (unitFlag != kKeep && unitFlag != kFlip) {
        core.refuse(Kind::BadParameter, "unitFlag is {}, but must be 0, 2 or 3", unitFlag);
    }
    instruction.handover = unitFlag == kFlip ? Handover::Flip : Handover::Keep;
    for (const Region& region : instruction.regions()) {
        if (region.space == Space::L0C) core.check(region);
    }
    core.issue(instruction);
}

bool unitFlagsAllow(const Instruction& instruction, Core& core) {
    return instruction.handover == Handover::None || inTheWay(instruction, core).none();
}

std::string awaitedUnitFlags(const Instruction& instruction, Core& core) {
    const Fractals blocking = inTheWay(instruction, core);
    size_t first = 0;
    while (first + 1 < blocking.size() && !blocking[first]) ++first;
    return fmt::format("{} with unitFlag 3 to {} the fractal at byte {} of L0C",
                       instruction.pipe == Pipe::M ? "a Fixpipe" : "an Mmad",
                       instruction.pipe == Pipe::M ? "read" : "write", first * kSumFractal);
}

void passUnitFlags(const Instruction& instruction, Core& core) {
    if (instruction.handover != Handover::Flip) return;
    auto& flags = core.state<UnitFlags>();
    if (instruction.pipe == Pipe::M) {
        flags = {flags.full | fractalsOf(instruction), instruction.api, instruction.site};
    } else {
        flags.full &= ~fractalsOf(instruction);
    }
}

void checkUnitFlagsAtEnd(Core& core) {
    const auto& [full, api, site] = core.state<UnitFlags>();
    if (full.none()) return;
    const device::Routine routine(api, site);
    core.notice(
        Kind::StateLeftOn, Severity::Warning,
        fmt::format("{} with unitFlag 3 marks {} fractals of L0C as full, and no Fixpipe with unitFlag 3 takes them",
                    api, full.count()),
        "set unitFlag on both line $0 and the Fixpipe of all its results, or on neither");
}

void issueUnitFlagReset(Core& core) {
    Instruction instruction(kReset, Pipe::FIX);
    core.issue(instruction);
}

}  // namespace belay::isa::cube
