// Shapes, strides and coordinates. Each is a tree of numbers, whose branches are called modes.
#pragma once

#include "belay/tensor/integers.h"

namespace belay::tensor {

template <typename T>
inline constexpr bool kIsTuple = Std::is_tuple_v<Std::remove_cvref_t<T>>;

template <typename T>
using ModesOf = std::make_index_sequence<std::tuple_size_v<T>>;

template <typename T>
inline constexpr size_t kLeaves = 1;
template <typename... Ts>
inline constexpr size_t kLeaves<std::tuple<Ts...>> = (0 + ... + kLeaves<Ts>);

template <typename A, typename B>
inline constexpr bool kCongruent = !kIsTuple<A> && !kIsTuple<B>;
template <>
inline constexpr bool kCongruent<std::tuple<>, std::tuple<>> = true;
template <typename A, typename... As, typename B, typename... Bs>
inline constexpr bool kCongruent<std::tuple<A, As...>, std::tuple<B, Bs...>> =
    kCongruent<A, B>&& kCongruent<std::tuple<As...>, std::tuple<Bs...>>;

template <typename T>
constexpr auto asTuple(const T& value) {
    if constexpr (kIsTuple<T>) {
        return value;
    } else {
        return std::tuple<T>(value);
    }
}

template <typename T>
constexpr const T& follow(const T& tree) {
    return tree;
}
template <size_t mode, size_t... path, typename T>
constexpr const auto& follow(const T& tree, Te::Int<mode> /*mode*/, Te::Int<path>... rest) {
    return follow(std::get<mode>(tree), rest...);
}

// All of a tuple, one of its modes, or a tuple of several.
template <size_t... modes, typename T>
constexpr auto pick(const T& tree) {
    if constexpr (sizeof...(modes) > 1) {
        return std::make_tuple(std::get<modes>(tree)...);
    } else {
        return follow(tree, Te::Int<modes>{}...);
    }
}

// What to make of a pair of leaves, and of the results for the modes of a tuple.
struct Difference {
    template <typename A, typename B>
    static constexpr auto leaf(A a, B b) {
        return a - b;
    }
    template <typename... Ts>
    static constexpr auto join(const Ts&... modes) {
        return std::tuple<Ts...>(modes...);
    }
};

struct Least : Difference {
    template <typename A, typename B>
    static constexpr auto leaf(A a, B b) {
        return (Std::min)(a, b);
    }
};

struct Volume {
    template <typename Extent>
    static constexpr auto leaf(Extent extent, Extent /*again*/) {
        return extent;
    }
    static constexpr Te::_1 join() { return {}; }
    template <typename... Ts>
    static constexpr auto join(Ts... modes) {
        return (... * modes);
    }
};

// The longest that any mode is in memory, with the gap after its last step.
struct Span {
    template <typename Extent, typename Step>
    static constexpr auto leaf(Extent extent, Step step) {
        return extent * step;
    }
    template <typename T, typename... Ts>
    static constexpr auto join(T first, Ts... rest) {
        if constexpr (sizeof...(Ts) == 0) {
            return first;
        } else {
            return (Std::max)(first, join(rest...));
        }
    }
};

// The distance between the lowest element and the highest.
struct Reach {
    template <typename Extent, typename Step>
    static constexpr auto leaf(Extent extent, Step step) {
        if constexpr (std::is_signed_v<Step>) step = step < 0 ? -step : step;
        return (extent - Te::_1{}) * step;
    }
    template <typename... Ts>
    static constexpr auto join(Ts... modes) {
        return (Te::_0{} + ... + modes);
    }
};

template <typename Rule, typename A, typename B>
constexpr auto zip(const A& a, const B& b);

template <typename Rule, typename A, typename B, size_t... modes>
constexpr auto zipModes(const A& a, const B& b, std::index_sequence<modes...> /*modes*/) {
    return Rule::join(zip<Rule>(std::get<modes>(a), std::get<modes>(b))...);
}

template <typename Rule, typename A, typename B>
constexpr auto zip(const A& a, const B& b) {
    if constexpr (kIsTuple<A>) {
        return zipModes<Rule>(a, b, ModesOf<A>{});
    } else {
        return Rule::leaf(a, b);
    }
}

template <typename Shape>
constexpr auto volumeOf(const Shape& shape) {
    return zip<Volume>(shape, shape);
}

// One number for several modes counts through them with the first fastest.
template <size_t mode = 0, typename Coord, typename Shape, typename Stride>
constexpr auto offsetOf(const Coord& coord, const Shape& shape, const Stride& stride) {
    if constexpr (!kIsTuple<Shape>) {
        static_assert(!kIsTuple<Coord>, "the coordinate is nested more deeply than the shape");
        return coord * stride;
    } else {
        const auto& extent = std::get<mode>(shape);
        const auto& step = std::get<mode>(stride);
        constexpr bool kLast = mode + 1 == std::tuple_size_v<Shape>;
        if constexpr (kIsTuple<Coord>) {
            static_assert(std::tuple_size_v<Coord> == std::tuple_size_v<Shape>,
                          "the coordinate and the shape differ in rank");
            if constexpr (kLast) {
                return offsetOf(std::get<mode>(coord), extent, step);
            } else {
                return offsetOf(std::get<mode>(coord), extent, step) + offsetOf<mode + 1>(coord, shape, stride);
            }
        } else if constexpr (kLast) {
            return offsetOf(coord, extent, step);
        } else {
            const auto size = volumeOf(extent);
            return offsetOf(coord % size, extent, step) + offsetOf<mode + 1>(coord / size, shape, stride);
        }
    }
}

}  // namespace belay::tensor

namespace AscendC::Te {

#define BELAY_TUPLE_NAMED(Name)                             \
    template <typename... Ts>                               \
    using Name = Std::tuple<Ts...>;                         \
    template <typename... Ts>                               \
    constexpr Name<Ts...> Make##Name(const Ts&... values) { \
        return Name<Ts...>(values...);                      \
    }
BELAY_TUPLE_NAMED(Stride)
BELAY_TUPLE_NAMED(Coord)
BELAY_TUPLE_NAMED(Tile)
#undef BELAY_TUPLE_NAMED

template <typename... Ts>
using Shape = Std::tuple<Ts...>;

template <typename... Ts>
constexpr Shape<Ts...> MakeShape(const Ts&... extents) {
    static_assert(!Std::is_one_of_v<_0, Ts...>, "an extent of a shape cannot be _0");
    return Shape<Ts...>(extents...);
}

template <typename T>
inline constexpr size_t NestingDepthV = belay::tensor::kLeaves<Std::remove_cvref_t<T>>;

// Each number of the path goes one level down.
template <size_t... path, typename Tuple, Std::enable_if_t<Std::is_tuple_v<Tuple>, int> = 0>
constexpr auto Get(const Tuple& tuple) {
    return belay::tensor::follow(tuple, Int<path>{}...);
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
    return belay::tensor::offsetOf(coord, shape, stride);
}

}  // namespace AscendC::Te
