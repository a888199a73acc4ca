// The functions that the chip's compiler knows without a header or a namespace.
#pragma once

#include "belay/ascendc/types.h"

// The empty pack makes each lose to any overload of the program or the standard library that fits as well.
namespace belay::device::scalar_math {

template <typename Result, typename Operand, typename... None>
using IfNumber = std::enable_if_t<std::is_convertible_v<Operand, double> && sizeof...(None) == 0, Result>;

template <typename A, typename B, typename... None, typename Common = std::common_type_t<A, B>>
BELAY_SHARED_INLINE constexpr IfNumber<Common, Common, None...>(min)(A a, B b, None...) {
    return static_cast<Common>(b) < static_cast<Common>(a) ? static_cast<Common>(b) : static_cast<Common>(a);
}

template <typename A, typename B, typename... None, typename Common = std::common_type_t<A, B>>
BELAY_SHARED_INLINE constexpr IfNumber<Common, Common, None...>(max)(A a, B b, None...) {
    return static_cast<Common>(a) < static_cast<Common>(b) ? static_cast<Common>(b) : static_cast<Common>(a);
}

template <typename T, typename... None>
BELAY_SHARED_INLINE constexpr IfNumber<std::conditional_t<std::is_class_v<T> || kIsNarrowFloat<T>, T, decltype(-T())>,
                                       T, None...>(abs)(T value, None...) {
    // Adding zero turns -0.0 into 0.0.
    return value < 0 ? -value : value + T(0);
}

// As in C, the root of an integer is a double.
template <typename T, typename... None>
BELAY_SHARED_INLINE IfNumber<std::conditional_t<std::is_integral_v<T>, double, T>, T, None...>(sqrt)(T value, None...) {
    if constexpr (std::is_same_v<T, long double>) {
        return __builtin_sqrtl(value);
    } else {
        return __builtin_sqrt(static_cast<double>(value));
    }
}

}  // namespace belay::device::scalar_math

using namespace belay::device::scalar_math;

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
