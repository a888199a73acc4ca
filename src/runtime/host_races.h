// Finds runtime calls that touch or free memory which a launch uses before the program has synchronised with it. What
// counts is what the program waited for, not whether the launch happened to finish.
#pragma once

#include "check/checker.h"
#include "runtime/memory.h"
#include "runtime/stream.h"

namespace belay::runtime {

// A checked launch, from when it is queued until the program has waited for it.
class WatchedLaunch;

std::shared_ptr<WatchedLaunch> makeWatch(const char* kernel, const Frames& frames);
void startWatching(const Mark& queuedAt, std::shared_ptr<WatchedLaunch> launch);
// Reports the calls that were made while it ran, and keeps the checker for later ones.
void noteLaunchEnded(WatchedLaunch& launch, std::unique_ptr<check::Checker> checker);

// The program knows that the stream has reached the ticket.
void noteSynchronized(const Stream& stream, Ticket ticket);
// Work that is queued on the stream from now on comes after the mark.
void noteStreamWaits(const Stream& stream, const Mark& mark);
void forgetStream(const Stream& stream);
void forgetLaunches();

struct HostAccess {
    enum class Action : uint8_t { Read, Write, Free };

    const char* api;
    machine::CallSite site;
    Action action;
    machine::Allocation allocation;
    uint64_t address;
    uint64_t width;
    uint64_t rows = 1;
    uint64_t pitch = 0;
};

// `stream` is the one that the access is queued on, or null when the call makes it at once.
void checkHostAccess(const HostAccess& access, const Stream* stream);

}  // namespace belay::runtime
