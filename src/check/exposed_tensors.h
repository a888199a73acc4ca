// The tensors of UB that scalar code has taken pointers to, on a chip where those mostly go to vector functions.
#pragma once

#include "check/undefined_tracker.h"

namespace belay::check {

class ExposedTensors {
public:
    ExposedTensors(machine::Core& core, UndefinedTracker& undefined) : core_(core), undefined_(undefined) {}

    void add(const machine::Operand& tensor, Span bytes);
    bool empty() const { return reachable_.empty(); }
    // Changes whenever the answers below may.
    uint64_t version() const { return version_; }
    // Null if no pointer has been taken to a tensor of known size that holds the address.
    const device::Owner* ownerAt(uint64_t address) const;

    // Nothing sees scalar code write through a pointer. So before an instruction reads bytes that count as never
    // written, the blocks among them that have lost their poison are taken as written. In a kernel that has had no
    // vector function, all of them are.
    void settle(const machine::Instruction& instruction);
    void noteVectorFunction() { hasVectorFunctions_ = true; }
    // A store has put undefined values in the block, so that its contents no longer tell.
    void withdraw(uint64_t block);

private:
    machine::Core& core_;
    UndefinedTracker& undefined_;
    std::vector<device::Owner> owners_;
    std::vector<uint64_t> reachable_;  // one bit for each block
    uint64_t version_ = 0;
    bool hasVectorFunctions_ = false;
};

}  // namespace belay::check
