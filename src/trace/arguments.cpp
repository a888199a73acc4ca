#include "trace/arguments.h"

#include <fmt/core.h>

#include <cstring>

namespace belay::trace {

Arguments::Arguments(const machine::LaunchRequest& request) : memory_(*request.memory) {
    const device::CompiledKernel* const kernel = request.kernel.compiled;
    if (kernel == nullptr) return;
    const char* name = kernel->parameterNames;
    const char* value = request.kernel.arguments.bytes;
    for (const uint64_t bytes : std::span(kernel->argumentBytes, kernel->argumentCount)) {
        uint64_t pointer = 0;
        if (bytes == sizeof(pointer)) std::memcpy(&pointer, value, bytes);
        const uint64_t address = device::withoutTag(pointer);
        if (const auto near = memory_.findNear(pointer); near && near->holds(address, address + 1))
            tensors_.push_back({name, address, *near});
        name += std::strlen(name) + 1;
        value += bytes;
    }
}

Arguments::Tensor Arguments::around(uint64_t address) const {
    const Tensor* nearest = nullptr;
    for (const Tensor& tensor : tensors_) {
        const bool holds = tensor.begin <= address && tensor.allocation.holds(address, address + 1);
        if (holds && (nearest == nullptr || tensor.begin > nearest->begin)) nearest = &tensor;
    }
    if (nearest != nullptr) return *nearest;
    const machine::Allocation allocation = memory_.findNear(address).value_or(machine::Allocation{});
    return {"(" + allocation.noun() + ")", allocation.begin, allocation};
}

std::string Arguments::nameOf(uint64_t address, uint64_t elementBytes) const {
    const Tensor tensor = around(address);
    return fmt::format("{}[{}]", tensor.name, (address - tensor.begin) / elementBytes);
}

}  // namespace belay::trace
