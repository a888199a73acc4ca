// The small memory in which the scalar units of a block leave words for one another.
#pragma once

#include "check/findings.h"
#include "machine/observer.h"

namespace belay::check {

// Block state. A volatile access is a signal: it races with no other, and passes on what its core knows.
class SharedScalars {
public:
    // Checks and notes the access of a core that knows `remote`.
    void access(machine::Core& core, const machine::SharedAccess& access, const Stamp& stamp, const RemoteClock* remote,
                Findings& findings);
    // What the last signals to these bytes have passed on.
    RemoteClock::Pointer& signalAt(uint64_t offset) { return signals_[offset / sizeof(uint64_t)]; }

private:
    struct Byte {
        std::optional<Stamp> write;
        std::vector<Stamp> reads;  // the last of each core since that write
    };

    std::vector<Byte> bytes_;
    std::map<uint64_t, RemoteClock::Pointer> signals_;
};

}  // namespace belay::check
