// The division and alignment helpers of the vendor's operator library, for host and kernel code.
#pragma once

#include <limits>
#include <type_traits>

#include "belay/constexpr.h"

namespace Ops {
namespace Base {

// Dividing by 0 leaves x, and aligning to 0 gives 0.
template <typename T>
constexpr T FloorDiv(T x, T y) {
    return y != 0 ? static_cast<T>(x / y) : x;
}

template <typename T>
BELAY_CONSTEXPR T CeilDiv(T x, T y) {
    const bool roundsUp = y != 0 && x % y != 0 && (x > 0) == (y > 0);
    return static_cast<T>(FloorDiv(x, y) + (roundsUp ? 1 : 0));
}

template <typename T>
constexpr T FloorAlign(T x, T alignment) {
    return static_cast<T>(FloorDiv(x, alignment) * alignment);
}

// Saturates.
template <typename T>
BELAY_CONSTEXPR T CeilAlign(T x, T alignment) {
    T aligned = 0;
    return __builtin_mul_overflow(CeilDiv(x, alignment), alignment, &aligned) ? std::numeric_limits<T>::max() : aligned;
}

// Host code passes its context, and kernel code nothing. The answers hold for every chip that has the unit.
template <typename... Context>
constexpr unsigned GetUbBlockSize(const Context*...) {
    return 32;
}

template <typename... Context>
constexpr unsigned GetVRegSize(const Context*...) {
    return 256;
}

}  // namespace Base
}  // namespace Ops
