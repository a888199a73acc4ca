#include "runtime/variables.h"

#include <map>
#include <shared_mutex>

#include "belay/launch_abi.h"
#include "check/written_memory.h"
#include "runtime/immortal.h"
#include "runtime/memory.h"

namespace belay::runtime {
namespace {

struct Variables {
    os::ForkSafe<std::shared_mutex> mutex;
    std::map<uint64_t, machine::Allocation> byEnd;
};

}  // namespace

std::optional<machine::Allocation> findVariable(uint64_t address) {
    auto& variables = immortal<Variables>();
    const std::shared_lock lock(variables.mutex);
    const auto next = variables.byEnd.upper_bound(address);
    return next != variables.byEnd.end() && next->second.begin <= address ? std::optional(next->second) : std::nullopt;
}

}  // namespace belay::runtime

void belay::device::registerVariable(const void* variable, uint64_t bytes, uint64_t room) {
    if (bytes == 0) return;
    const machine::Allocation allocation = {reinterpret_cast<uint64_t>(variable), room, bytes, runtime::nextMoment()};
    const uint64_t end = allocation.begin + room;
    runtime::writtenMemory().of(allocation)->mark({allocation.begin, allocation.begin + bytes});
    auto& variables = runtime::immortal<runtime::Variables>();
    const std::unique_lock lock(variables.mutex);
    // Those of a module that lay here before.
    auto old = variables.byEnd.upper_bound(allocation.begin);
    while (old != variables.byEnd.end() && old->second.begin < end) old = variables.byEnd.erase(old);
    variables.byEnd.emplace(end, allocation);
}
