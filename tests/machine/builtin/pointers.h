#pragma once

#include "support/compare.h"
#include "support/device.h"

namespace belay::test {

// As kernels written with builtins name on-chip memory.
template <typename T>
T* at(uintptr_t offset) {
    return reinterpret_cast<T*>(offset);
}

template <typename T>
void put(uint64_t offset, const std::vector<T>& values, Space space = Space::UB) {
    std::memcpy(onChip(space, offset, values.size() * sizeof(T)), values.data(), values.size() * sizeof(T));
}

template <typename T>
std::vector<T> get(uint64_t offset, size_t count, Space space = Space::UB) {
    const auto* first = reinterpret_cast<const T*>(onChip(space, offset, count * sizeof(T)));
    return {first, first + count};
}

// Distinct, and in no order: `step` is not a multiple of the prime 4099.
template <typename T = float>
std::vector<T> shuffled(size_t count, size_t step, double scale = 1, double first = 0) {
    std::vector<T> values;
    for (size_t i = 0; i < count; ++i) {
        values.push_back(static_cast<T>(first + scale * static_cast<double>((i + 1) * step % 4099)));
    }
    return values;
}

}  // namespace belay::test
