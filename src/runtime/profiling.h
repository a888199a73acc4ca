// Launches under the timing model, and what is printed and written about them.
#pragma once

#include <chrono>
#include <thread>

#include "timing/profiler.h"

namespace belay::runtime {

// Follows one launch while it lives.
class ProfiledLaunch {
public:
    explicit ProfiledLaunch(machine::LaunchRequest& request);

    // After a launch that did not fault.
    void report();

private:
    const machine::LaunchRequest& request_;
    timing::Profiler profiler_;
    std::jthread progress_;
};

// The predicted times of all launches so far, one after the other.
std::chrono::nanoseconds predictedTime();

// Makes the folder and removes an earlier run's files from it. Refuses if it cannot.
void startProfiling();
// The same for another folder. Not while work is queued.
void restartProfiling();
// Prints the totals. False if a file could not be written.
bool finishProfiling();

}  // namespace belay::runtime
