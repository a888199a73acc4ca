#include "api/scalar_code/host_memory.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <memory_resource>

#include "belay/instrumentation.h"

namespace belay::api {
namespace {

struct CoreVariables {
    struct Copy {
        const void* variable;
        void* start;
        uint64_t bytes;
    };
    std::vector<Copy> copies;
    std::pmr::monotonic_buffer_resource memory;
};

}  // namespace

bool isKernelsOwn(Core& core, uint64_t address) {
    constexpr uint64_t kLargestArgument = 64 << 10;
    const auto [arguments, size] = core.launch().kernel.arguments;
    if (core.memory().stack().surrounds(address) || (arguments == nullptr && address >= kNullPageBytes)) return true;
    const auto holdsIt = [&](const auto& copy) {
        return address - reinterpret_cast<uint64_t>(copy.start) < copy.bytes;
    };
    if (std::ranges::any_of(core.state<CoreVariables>().copies, holdsIt)) return true;
    dl_find_object module{};
    if (_dl_find_object(reinterpret_cast<void*>(address), &module) != 0) return false;
    // The host's static variables lie in the same module, but a kernel knows of them only from its arguments.
    for (size_t at = 0; at + sizeof(uint64_t) <= size; ++at) {
        uint64_t word = 0;
        std::memcpy(&word, arguments + at, sizeof(word));
        if (word >= reinterpret_cast<uint64_t>(module.dlfo_map_start) && address - word < kLargestArgument)
            return false;
    }
    return true;
}

}  // namespace belay::api

void* belayCoreVariable(const void* variable, uint64_t bytes, uint64_t alignment) {
    using belay::api::CoreVariables;
    auto& [copies, memory] = belay::api::Core::running()->state<CoreVariables>();
    const auto known = std::ranges::find(copies, variable, &CoreVariables::Copy::variable);
    if (known != copies.end()) return known->start;
    copies.push_back({variable, std::memcpy(memory.allocate(bytes, alignment), variable, bytes), bytes});
    return copies.back().start;
}
