// What the runtime does when the process starts, forks and ends, and the findings that it gathers in between.
#pragma once

#include <span>

#include "machine/finding.h"
#include "runtime/call_site.h"
#include "runtime/errors.h"

namespace belay::runtime {

// From the constructor of a module that `belay cc` has built.
void noteLoaded(machine::CallSite code);

// Prints the finding unless it is a repeat, and keeps it for the findings file and the exit status.
void reportFinding(machine::Finding finding, std::span<const machine::CallSite> launchFrames = {});
void reportFindings(std::span<machine::Finding> findings, std::span<const machine::CallSite> launchFrames);

// Writes what a launch printed. If it cannot, it says why, and the program's status 0 becomes 74.
void printKernelOutput(const std::string& text);

// For a launch that could not be queued. Sets the thread's last error, and reports a fault.
void reportLostLaunch(const char* kernel, std::exception& error) noexcept;

// Reports a fault at a host call, and gives the Failure for that call or its stream to return.
Failure hostFault(machine::Kind kind, const char* api, const Frames& frames, Failure failure);

}  // namespace belay::runtime
