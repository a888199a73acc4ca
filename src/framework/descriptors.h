// The descriptors of one type that the program holds, whose handles are their addresses.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <unordered_map>

#include <fmt/format.h>
#include "belay/acl/operator_codes.h"
#include "os/fork_safe.h"
#include "runtime/immortal.h"
#include "runtime/lifetimes.h"

namespace belay::framework {

template <typename Object>
class Descriptors {
public:
    static Descriptors& instance() { return runtime::immortal<Descriptors>(); }

    Object* add(const std::shared_ptr<Object>& object) {
        const std::lock_guard lock(mutex_);
        return live_.emplace(object.get(), object).first->second.get();
    }

    // `destroyer` names the call that ends one.
    std::shared_ptr<Object> find(const Object* handle, const char* destroyer) const {
        std::unique_lock lock(mutex_);
        if (const auto found = live_.find(handle); found != live_.end()) return found->second;
        const auto ended = std::ranges::find(ended_, handle, [](const Ended& each) { return each.object.get(); });
        const runtime::Ending ending = ended != ended_.end() ? ended->ending : runtime::Ending();
        lock.unlock();
        runtime::refuseDead(ACLNN_ERR_PARAM_INVALID,
                            fmt::format("{} was never created, or has been destroyed", fmt::ptr(handle)), ending,
                            destroyer);
    }

    void destroy(const Object* handle) {
        const runtime::Ending now = runtime::Ending::now();
        std::shared_ptr<Object> object = find(handle, now.api);
        const std::lock_guard lock(mutex_);
        live_.erase(handle);
        ended_[endings_++ % ended_.size()] = {std::move(object), now};
    }

private:
    // It is kept for a while, so that no other gets its address.
    struct Ended {
        std::shared_ptr<Object> object;
        runtime::Ending ending;
    };

    mutable os::ForkSafe<> mutex_;
    std::unordered_map<const Object*, std::shared_ptr<Object>> live_;
    std::array<Ended, 1024> ended_;
    size_t endings_ = 0;
};

}  // namespace belay::framework
