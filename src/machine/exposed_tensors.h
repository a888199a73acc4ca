// The tensors of UB whose addresses scalar code has taken. A pointer into one belongs to it.
#pragma once

#include <vector>

#include "machine/region.h"

namespace belay::machine {

// Core state.
class ExposedTensors {
public:
    // One of unknown size reaches to the end of the buffer.
    void add(const Operand& tensor, uint64_t capacity);
    // Changes whenever the answer below may.
    uint64_t version() const { return version_; }
    // Null if no address has been taken of a tensor that holds this one.
    const device::Owner* ownerAt(uint64_t address) const;

private:
    std::vector<device::Owner> owners_;
    uint64_t version_ = 0;
};

}  // namespace belay::machine
