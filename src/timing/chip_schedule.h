// When the launches of several streams run on one chip. They overlap as far as its cores and its HBM allow.
#pragma once

#include <deque>

#include "timing/profile.h"

namespace belay::timing {

class ChipSchedule {
public:
    // Returns when a launch ends that may start at `ready`. Times are in microseconds.
    double book(const Profile& profile, double ready);

private:
    struct Booking {
        double start;
        double end;
        std::array<uint32_t, 2> cores;  // by kind
        double hbmTime;
    };

    bool fits(const Booking& wanted, const chip::Soc& soc) const;

    std::deque<Booking> bookings_;
};

}  // namespace belay::timing
