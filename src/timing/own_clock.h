// The time that a core reads while its kernel is still running, when the tapes of the others are not complete. It has
// an equal share of the memory system and does not wait for other cores.
#pragma once

#include <algorithm>

#include "timing/core_replay.h"

namespace belay::timing {

class OwnClock : Surroundings {
public:
    OwnClock(const Tape& tape, const chip::Soc& soc, double clockMhz, uint32_t sharers)
        : cache_(soc, sharers),
          memory_(soc, clockMhz, cache_, sharers),
          replay_(tape, chip::timingOf(soc.arch->id), *this, 0, {}) {}

    double now() {
        for (replay_.advance(); !replay_.issuedAll(); replay_.advance()) {
            const auto first = std::ranges::min_element(requests_);
            if (first == requests_.end()) {
                replay_.relax();
                continue;
            }
            const Pipe pipe = first->second;
            requests_.erase(first);
            replay_.serve(pipe, memory_);
        }
        return replay_.scalarTime();
    }

private:
    void request(uint32_t /*core*/, Pipe pipe, double time) override { requests_.emplace_back(time, pipe); }
    void fire(uint32_t signal, const Arrow::End& source) override { fired_[signal % fired_.size()] = {signal, source}; }
    std::optional<Arrow::End> arrival(uint32_t signal, uint32_t /*core*/) override {
        const auto& [known, source] = fired_[signal % fired_.size()];
        return known == signal ? source : Arrow::End{0, 0, Pipe::S};
    }

    L2Cache cache_;
    MemorySystem memory_;
    CoreReplay replay_;
    std::vector<std::pair<double, Pipe>> requests_;
    std::array<std::pair<uint32_t, Arrow::End>, 256> fired_ = {};
};

}  // namespace belay::timing
