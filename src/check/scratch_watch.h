// Finds data that a kernel keeps in the library's scratch area of UB, and reads after a call has overwritten it.
#pragma once

#include "check/findings.h"

namespace belay::check {

class ScratchWatch {
public:
    ScratchWatch(machine::Core& core, Findings& findings);

    // Whether bytes of UB that end there lie below the area.
    bool isBelow(uint64_t end) const { return end <= begin_; }
    void follow(const machine::Instruction& instruction);

private:
    enum class Byte : uint8_t { Unused, Kept, Lost };

    bool reaches(const Region& region) const;
    // Calls visit(first, last) with the states of each run's bytes that lie in the area.
    template <typename Visit>
    void forEachRun(const Region& region, Visit&& visit);
    void checkRead(const machine::Instruction& instruction, const Region& region);

    machine::Core& core_;
    Findings& findings_;
    uint64_t begin_;
    std::vector<Byte> bytes_;  // empty until the area is used
    const char* destroyer_ = nullptr;
    CallSite destroyedAt_ = 0;
};

}  // namespace belay::check
