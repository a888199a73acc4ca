#include "os/fork_safe.h"

#include <chrono>
#include <thread>
#include <utility>

namespace belay::os {
namespace {

constexpr auto kPause = std::chrono::microseconds(100);
// Whoever holds a mutex for longer may be waiting for the fork.
constexpr int kMostAttempts = 20000;

constinit std::mutex listMutex;
HeldAcrossFork* first = nullptr;
bool allLocked = false;

}  // namespace

void HeldAcrossFork::enlist() {
    const std::lock_guard lock(listMutex);
    next_ = std::exchange(first, this);
    link_ = &first;
    if (next_ != nullptr) next_->link_ = &next_;
}

void HeldAcrossFork::delist() {
    const std::lock_guard lock(listMutex);
    *link_ = next_;
    if (next_ != nullptr) next_->link_ = link_;
}

bool HeldAcrossFork::tryLockAll() {
    HeldAcrossFork* busy = first;
    while (busy != nullptr && busy->take()) busy = busy->next_;
    if (busy == nullptr) return true;
    for (HeldAcrossFork* taken = first; taken != busy; taken = taken->next_) taken->give();
    return false;
}

void HeldAcrossFork::lockAll() {
    for (int attempt = 1;; ++attempt) {
        listMutex.lock();
        allLocked = tryLockAll();
        if (allLocked || attempt == kMostAttempts) return;
        listMutex.unlock();
        std::this_thread::sleep_for(kPause);
    }
}

void HeldAcrossFork::unlockAll() {
    for (HeldAcrossFork* mutex = first; allLocked && mutex != nullptr; mutex = mutex->next_) mutex->give();
    listMutex.unlock();
}

void HeldAcrossFork::renewAll() {
    for (HeldAcrossFork* mutex = first; mutex != nullptr; mutex = mutex->next_) mutex->renew();
    listMutex.unlock();
}

}  // namespace belay::os
