// Watches one launch for races, stale cache lines, overruns, misuse of flags and queues, and undefined data.
#pragma once

#include <mutex>

#include "check/findings.h"
#include "check/shared_shadow.h"
#include "check/unflushed_stores.h"

namespace belay::check {

class Checker : public machine::Observer {
public:
    Checker(const machine::GlobalMemory& memory, WrittenMemory& written) : memory_(memory), written_(written) {}

    std::unique_ptr<machine::CoreObserver> attach(machine::Core& core) override;

    // After the launch.
    std::vector<Finding> takeFindings(const char* kernel);

    std::vector<Footprint> footprints() const;

    // For the observers of the cores.

    // The address has passed the machine's bounds check.
    SharedShadow& shadowAt(uint64_t address);
    void collect(Findings& findings);
    void advise(CallSite site, const char* remedy);
    // Scalar atomics, accesses that bypass the cache and flushes pass on what their core knows, by cache line.
    void release(uint64_t line, const RemoteClock::Pointer& known);
    RemoteClock::Pointer acquire(uint64_t line);
    UnflushedStores& unflushed() { return unflushed_; }

private:
    const machine::GlobalMemory& memory_;
    WrittenMemory& written_;
    std::mutex mutex_;
    std::map<uint64_t, std::shared_ptr<SharedShadow>> shadows_;  // by allocation id
    std::map<uint64_t, RemoteClock::Pointer> signals_;
    std::atomic<bool> hasSignals_ = false;
    std::map<CallSite, const char*> remedies_;
    UnflushedStores unflushed_;
    Findings findings_;
};

}  // namespace belay::check
