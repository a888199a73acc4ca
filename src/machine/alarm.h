// Takes a thread back from a core that does not give it up.
#pragma once

#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <optional>

#include "machine/launch.h"
#include "machine/region.h"

namespace belay::machine {

// Belongs to one thread while it works for one launch, and costs nothing until it is set.
//
// A timer signals the thread. The core is suspended at once if it is in the kernel's own code. Anywhere else it might
// hold a lock or be in malloc, so it goes on until its next API call or the next signal.
class Alarm {
public:
    using Clock = std::chrono::steady_clock;

    explicit Alarm(const LaunchRequest& request);
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm();

    // From then on, a core that runs is stopped for good. False if the system has no timer to give.
    [[nodiscard]] bool setDeadline(Clock::time_point deadline);
    // The same with a deadline of this moment. Any thread may call it.
    void expireNow();
    bool expired() const { return expired_.load(std::memory_order_relaxed); }
    // Lets the next core run for a moment although the time is up.
    void grantGrace();

    // From a core that may poll where the machine cannot see it. The cores of its thread then take turns by the clock.
    static void shareThread();

private:
    static void onSignal(int signal, siginfo_t* info, void* context);
    bool createTimer(clockid_t clock, std::optional<timer_t>& timer);
    bool createOwnTimer(clockid_t clock, std::optional<timer_t>& timer);
    void ring(const void* context);

    const LaunchRequest& request_;
    const pid_t thread_;
    Span kernelCode_ = {};
    std::optional<timer_t> deadlineTimer_;
    std::optional<timer_t> turnTimer_;
    bool signalWasBlocked_ = false;
    // Shared with the handler.
    std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
    std::atomic<bool> expired_ = false;
    std::atomic<int> graceTicks_ = 0;
    std::atomic<int> doubtfulTicks_ = 0;
};

}  // namespace belay::machine
