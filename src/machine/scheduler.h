// Hands the blocks of one launch to threads, and notices when no core can move or the time is up.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>

#include "machine/attachments.h"
#include "machine/launch.h"

namespace belay::machine {

class Fiber;

// How many cores of a kind make up one block.
uint32_t coresPerBlock(device::KernelType type, device::CoreKind kind);

// Lists cores that do the same thing at the same place once. A timeout's sites come unfolded, because its cores stand
// at any instruction of a line.
void foldCores(std::vector<Site>& sites, const std::function<bool(const Site&, const Site&)>& atSamePlace);

// A launch that is stopped ends as it does at its time limit, but with a warning for a fault.
LaunchResult runLaunch(const LaunchRequest& request, const std::stop_token& stop);

class Scheduler {
public:
    Scheduler(const LaunchRequest& request, const std::stop_token& stop);

    LaunchResult run();

    const LaunchRequest& request() const { return request_; }
    // How many blocks the chip runs at once.
    uint32_t residentLimit() const { return residentLimit_; }

    // State that all cores of the launch share. It guards its own members.
    template <typename T>
    T& sharedState() {
        const std::lock_guard lock(mutex_);
        return sharedState_.get<T>();
    }

    // Says that something has changed that a core on another thread may be waiting for.
    void signal();
    // The core's current call needs every block of the launch to be running.
    void noteGathering(Core& core);

private:
    class Worker;
    static constexpr uint32_t kNoFault = UINT32_MAX;

    std::optional<uint32_t> takeBlock();
    bool hasBlockToTake() const;
    void retire(Fiber& fiber);
    void sleep(uint64_t epoch);
    void timeOut();
    std::vector<Site> takeWaits();
    Finding describeDeadlock();
    Finding describeTimeout();

    const LaunchRequest& request_;
    const std::stop_token& stop_;
    uint32_t residentLimit_;
    uint32_t workers_;

    std::atomic<uint32_t> nextBlock_ = 0;
    std::atomic<uint32_t> blockLimit_;  // no block from this one on is started
    std::atomic<uint32_t> resident_ = 0;
    std::atomic<uint32_t> firstFaultedBlock_ = kNoFault;
    std::atomic<bool> stalled_ = false;
    std::atomic<bool> timedOut_ = false;
    // Advances whenever a waiting core might have become able to move.
    std::atomic<uint64_t> epoch_ = 1;
    std::atomic<uint32_t> sleepers_ = 0;

    std::mutex mutex_;
    std::condition_variable wake_;
    uint32_t activeWorkers_ = 0;
    std::optional<std::chrono::steady_clock::time_point> deadline_;
    uint64_t idleEpoch_ = 0;
    uint32_t idleWorkers_ = 0;  // those that found nothing to run at idleEpoch_
    Attachments sharedState_;
    std::optional<Site> gathering_;
    // By the core's place in block order.
    std::map<uint64_t, Finding> faults_;
    std::map<uint64_t, std::string> outputs_;
    std::map<uint64_t, std::vector<Site>> waits_;
};

}  // namespace belay::machine
