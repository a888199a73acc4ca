#include "check/unflushed_stores.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "machine/instruction.h"

namespace belay::check {

using machine::kCacheLineBytes;

bool UnflushedStores::OfCore::add(uint64_t address) {
    if (lines_.contains(address / kCacheLineBytes)) return false;
    if (!std::exchange(listed_, true)) {
        const std::lock_guard lock(all_.mutex_);
        all_.running_.push_back(this);
    }
    const std::lock_guard lock(mutex_);
    return lines_.insert(address / kCacheLineBytes).second;
}

void UnflushedStores::OfCore::remove(uint64_t address) {
    const auto line = lines_.find(address / kCacheLineBytes);
    if (line == lines_.end()) return;
    const std::lock_guard lock(mutex_);
    lines_.erase(line);
}

void UnflushedStores::OfCore::clear() {
    if (!std::exchange(listed_, false)) return;
    const std::lock_guard lock(all_.mutex_);
    std::erase(all_.running_, this);
    lines_.clear();
}

bool UnflushedStores::OfCore::holdsUp(const OfCore& other) const {
    const std::lock_guard lock(mutex_);
    return &other != this && lines_.contains(other.awaited_);
}

bool UnflushedStores::OfCore::waitsFor(const OfCore& other, std::vector<const OfCore*>& visited) const {
    if (std::ranges::find(visited, this) != visited.end()) return false;
    visited.push_back(this);
    return std::ranges::any_of(all_.running_, [&](const OfCore* next) {
        return next->holdsUp(*this) && (next == &other || next->waitsFor(other, visited));
    });
}

bool UnflushedStores::OfCore::mustWait() const {
    return std::ranges::any_of(all_.running_, [&](const OfCore* other) {
        std::vector<const OfCore*> visited;
        return other->holdsUp(*this) && !other->waitsFor(*this, visited);
    });
}

void UnflushedStores::OfCore::awaitOthers(uint64_t address) {
    std::unique_lock lock(all_.mutex_);
    for (awaited_ = address / kCacheLineBytes; mustWait(); lock.lock()) {
        lock.unlock();
        std::this_thread::yield();
    }
    awaited_ = 0;
}

}  // namespace belay::check
