#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include <algorithm>
#include <array>
#include "os/fork_safe.h"
#include "runtime/immortal.h"
#include "runtime/lifetimes.h"
#include "runtime/moment.h"

namespace belay::runtime {

// The objects behind one type of handle. A handle is a number that is never reused, so a stale one is recognised.
template <typename Object>
class HandleTable {
public:
    static HandleTable& instance() { return immortal<HandleTable>(); }

    void* add(std::shared_ptr<Object> object) {
        void* handle = reinterpret_cast<void*>(nextMoment() << 4);
        const std::lock_guard lock(mutex_);
        objects_.emplace(handle, std::move(object));
        return handle;
    }

    std::shared_ptr<Object> find(void* handle) const {
        const std::lock_guard lock(mutex_);
        const auto entry = objects_.find(handle);
        return entry != objects_.end() ? entry->second : nullptr;
    }

    std::shared_ptr<Object> remove(void* handle) {
        const std::lock_guard lock(mutex_);
        auto entry = objects_.extract(handle);
        if (!entry) return nullptr;
        ended_[endings_++ % ended_.size()] = {handle, Ending::now()};
        return std::move(entry.mapped());
    }

    // Only recent ones are known.
    Ending endingOf(void* handle) const {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find(ended_, handle, &std::pair<void*, Ending>::first);
        return found != ended_.end() ? found->second : Ending();
    }

private:
    mutable os::ForkSafe<> mutex_;
    std::unordered_map<void*, std::shared_ptr<Object>> objects_;
    std::array<std::pair<void*, Ending>, 256> ended_ = {};
    size_t endings_ = 0;
};

}  // namespace belay::runtime
