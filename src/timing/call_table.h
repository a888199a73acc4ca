// Numbers the calls that one core makes.
#pragma once

#include <map>

#include "timing/tape.h"

namespace belay::timing {

struct CallKey {
    machine::CallSite site;
    const char* operation;
    Pipe pipe;

    auto operator<=>(const CallKey&) const = default;
};

class CallTable {
public:
    explicit CallTable(Tape& tape) : tape_(tape), followsCallers_(tape.place.block == 0) {}

    // Counts it too. To be called while the core makes the call.
    uint32_t numberOf(const CallKey& key, const char* api) {
        constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
        const uint64_t hash =
            (key.site * 8 + indexOf(key.pipe) + reinterpret_cast<uintptr_t>(key.operation)) * kGoldenRatio;
        // Two entries, so that calls with one hash do not keep displacing each other.
        auto& [first, second] = recent_[(hash >> 32) % recent_.size()];
        if (first.key != key) [[unlikely]] {
            if (second.key != key) second = {key, find(key, api)};
            std::swap(first, second);
        }
        Call& call = tape_.calls[first.number];
        if (++call.count <= kCallersSampled && followsCallers_) [[unlikely]]
            noteCallers(call);
        return first.number;
    }

private:
    static constexpr uint64_t kCallersSampled = 4;

    struct Known {
        CallKey key;
        uint32_t number;
    };

    uint32_t find(const CallKey& key, const char* api);
    static void noteCallers(Call& call);

    Tape& tape_;
    bool followsCallers_;
    std::map<CallKey, uint32_t> numbers_;
    std::array<std::pair<Known, Known>, 128> recent_ = {};
};

// Gives the profile the calls and the sums of all tapes, and each tape its `callNumbers`.
void mergeInto(Profile& profile, Tapes& tapes);

}  // namespace belay::timing
