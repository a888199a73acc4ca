#include "api/scalar_code/host_memory.h"

#include <dlfcn.h>

#include <cstring>

namespace belay::api {

bool isKernelsOwn(Core& core, uint64_t address) {
    constexpr uint64_t kLargestArgument = 64 << 10;
    const auto [arguments, size] = core.launch().kernel.arguments;
    if (core.memory().stack().surrounds(address) || (arguments == nullptr && address >= kNullPageBytes)) return true;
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
