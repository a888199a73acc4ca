#pragma once

#include <cstdint>
#include <optional>

#include "belay/device_pointer.h"
#include "machine/finding.h"

namespace belay::machine {

// A block of device memory. Device addresses are host addresses.
struct Allocation {
    uint64_t begin = 0;
    uint64_t size = 0;       // what kernels may touch, the chip's padding included
    uint64_t requested = 0;  // what the program asked for
    uint64_t id = 0;         // never reused, unlike an address
    CallSite site = 0;
    uint8_t tag = 0;        // that of the program's pointers to it; see belay/device_pointer.h
    bool isPinned = false;  // page-locked memory of the host, which no kernel gets
    // Of `size`, what a tensor library's rounding adds to the chip's padding.
    uint16_t spareBytes = 0;
    // Null unless it is a script's tensor, and then empty unless that has a name.
    const char* tensor = nullptr;

    // Such as "a device allocation" or "the tensor x".
    std::string noun() const {
        return tensor == nullptr ? "a device allocation"
               : *tensor == '\0' ? "a tensor"
                                 : std::string("the tensor ") + tensor;
    }
    // `maker` is the call that allocates what is not a tensor.
    Site origin(const char* maker) const {
        return {{site}, tensor == nullptr ? maker : "", "host", "", "allocated here"};
    }
    // A pointer without a tag may lead anywhere.
    bool fitsTagOf(uint64_t pointer) const { return device::tagOf(pointer) == 0 || device::tagOf(pointer) == tag; }
    bool holds(uint64_t first, uint64_t end) const { return first >= begin && end >= first && end <= begin + size; }
};

// The device memory that a launch may touch. Called from many threads; an answer holds until the launch ends.
class GlobalMemory {
public:
    virtual ~GlobalMemory() = default;
    // The allocation that holds the address or, for the report, one that it lies just outside of. Its tag must fit.
    virtual std::optional<Allocation> findNear(uint64_t address) const = 0;
};

}  // namespace belay::machine
