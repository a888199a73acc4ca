#pragma once

#include <cstddef>
#include <new>

namespace belay::runtime {

// The process's one object of a type. It is never destroyed, because static destructors may still call the runtime, and
// it is not on the heap, so its first use cannot fail.
template <typename T>
T& immortal() {
    alignas(T) static std::byte storage[sizeof(T)];
    static T* const instance = new (storage) T;
    return *instance;
}

}  // namespace belay::runtime
