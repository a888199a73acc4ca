// Stores to global memory that combine with what is there, as SetAtomicAdd and its kin ask for.
#pragma once

#include <cstring>
#include <mutex>

#include "isa/control.h"

namespace belay::isa {

template <typename T>
constexpr bool isNan(T value) {
    return __builtin_isnan(static_cast<double>(value));
}

// A NaN on either side wins.
template <typename T>
constexpr T atomicMax(T held, T given) {
    return held > given || isNan(held) ? held : given;
}
template <typename T>
constexpr T atomicMin(T held, T given) {
    return held < given || isNan(held) ? held : given;
}

// Whoever updates the element at this address atomically holds this.
std::mutex& atomicLockOf(const void* address);

bool combinesAtomically(ElementType type);

}  // namespace belay::isa
