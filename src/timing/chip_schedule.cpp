#include "timing/chip_schedule.h"

#include <algorithm>

namespace belay::timing {
namespace {

// A stream that lags further behind than this finds the chip free.
constexpr size_t kMostBookings = 1024;

}  // namespace

bool ChipSchedule::fits(const Booking& wanted, const chip::Soc& soc) const {
    std::vector<const Booking*> beside;
    for (const Booking& booking : bookings_) {
        if (booking.start < wanted.end && wanted.start < booking.end) beside.push_back(&booking);
    }
    return std::ranges::all_of(beside, [&](const Booking* first) {
        const double time = std::max(first->start, wanted.start);
        std::array<uint32_t, 2> cores = wanted.cores;
        for (const Booking* other : beside) {
            for (size_t kind = 0; kind < cores.size() && other->start <= time && time < other->end; ++kind)
                cores[kind] += other->cores[kind];
        }
        return cores[static_cast<size_t>(device::CoreKind::Cube)] <= soc.cubeCores &&
               cores[static_cast<size_t>(device::CoreKind::Vector)] <= soc.vectorCores;
    });
}

double ChipSchedule::book(const Profile& profile, double ready) {
    const double time = profile.microseconds(profile.cycles);
    Booking wanted{ready, ready + time, {}, std::min(time, profile.microseconds(profile.traffic.hbmBusy))};
    for (const CoreProfile& core : profile.cores) {
        uint32_t& cores = wanted.cores[static_cast<size_t>(core.kind)];
        cores = std::max(cores, core.slot + 1);
    }
    while (!fits(wanted, *profile.soc)) {
        double next = wanted.end;
        for (const Booking& booking : bookings_) next = booking.end > wanted.start ? std::min(next, booking.end) : next;
        wanted.start = next;
        wanted.end = next + time;
    }
    double hbmTime = wanted.hbmTime;
    for (const Booking& other : bookings_) {
        const double shared = std::min(wanted.end, other.end) - std::max(wanted.start, other.start);
        hbmTime += std::max(shared, 0.0) / (other.end - other.start) * other.hbmTime;
    }
    wanted.end = std::max(wanted.end, wanted.start + hbmTime);
    if (bookings_.size() == kMostBookings) bookings_.pop_front();
    return bookings_.emplace_back(wanted).end;
}

}  // namespace belay::timing
