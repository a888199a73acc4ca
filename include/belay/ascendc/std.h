// AscendC::Std, the vendor's subset of the standard library. Here it is the standard library.
#pragma once

// Kernels use std::min and std::max with no include. All of <algorithm> takes three times as long to read.
#include <bits/stl_algobase.h>

#include <tuple>
#include <utility>

#include "belay/ascendc/scalar_math.h"

namespace AscendC::Std {

// clang-format off
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_pointer, std::add_pointer_t, std::remove_pointer, std::remove_pointer_t;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t;
using std::remove_volatile, std::remove_volatile_t, std::remove_reference, std::remove_reference_t;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::decay, std::decay_t, std::void_t;
using std::integral_constant, std::bool_constant, std::true_type, std::false_type;
using std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_class, std::is_class_v;
using std::is_const, std::is_const_v, std::is_convertible, std::is_convertible_v, std::is_function, std::is_function_v;
using std::is_integral, std::is_integral_v, std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v;
using std::is_same, std::is_same_v, std::is_void, std::is_void_v, std::is_union, std::is_union_v;
using std::declval, std::forward, std::move;
using std::index_sequence, std::make_index_sequence, std::integer_sequence, std::make_integer_sequence;
using std::tuple, std::tuple_element, std::tuple_size, std::tuple_size_v;
using std::forward_as_tuple, std::get, std::make_tuple, std::tie;
using belay::device::scalar_math::min, belay::device::scalar_math::max;
// clang-format on

template <size_t value>
using Int = integral_constant<size_t, value>;

template <typename T, typename U>
using IsSame = is_same<T, U>;

struct ignore_t {};

template <typename T>
struct is_tuple : false_type {};
template <typename... Ts>
struct is_tuple<tuple<Ts...>> : true_type {};
template <typename T>
struct is_tuple<const T> : is_tuple<T> {};
template <typename T>
inline constexpr bool is_tuple_v = is_tuple<T>::value;

template <typename T, typename... Candidates>
inline constexpr bool is_one_of_v = (is_same_v<T, Candidates> || ...);

template <typename T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;

template <typename T>
struct is_floating_point : bool_constant<std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half>> {};
template <typename T>
inline constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <typename T>
BELAY_SHARED_INLINE constexpr T abs(T src) {
    return static_cast<T>(belay::device::scalar_math::abs(src));
}

template <typename T>
BELAY_SHARED_INLINE T sqrt(T src) {
    // A long double holds any 64-bit integer, so that its root is cut off at the right place.
    using Wide = conditional_t<is_integral_v<T>, long double, T>;
    return src < 0 && is_integral_v<T> ? T(0)
                                       : static_cast<T>(belay::device::scalar_math::sqrt(static_cast<Wide>(src)));
}

}  // namespace AscendC::Std
