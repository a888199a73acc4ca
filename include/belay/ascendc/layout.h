// Shapes, strides and coordinates as tuples, which may nest.
#pragma once

#include "belay/ascendc/std.h"

namespace AscendC {

#define BELAY_TUPLE_NAMED(Name)                             \
    template <typename... Ts>                               \
    using Name = Std::tuple<Ts...>;                         \
    template <typename... Ts>                               \
    constexpr Name<Ts...> Make##Name(const Ts&... values) { \
        return Name<Ts...>(values...);                      \
    }
BELAY_TUPLE_NAMED(Shape)
BELAY_TUPLE_NAMED(Stride)
BELAY_TUPLE_NAMED(Coord)
#undef BELAY_TUPLE_NAMED

}  // namespace AscendC

namespace belay::layout {

template <typename T>
inline constexpr bool kIsTuple = false;
template <typename... Ts>
inline constexpr bool kIsTuple<std::tuple<Ts...>> = true;

template <typename Shape>
constexpr auto sizeOf(const Shape& shape) {
    if constexpr (kIsTuple<Shape>) {
        return std::apply([](const auto&... axes) { return (1 * ... * sizeOf(axes)); }, shape);
    } else {
        return +shape;
    }
}

template <typename T>
inline constexpr bool kIsConstant = std::is_empty_v<T>;
template <typename... Ts>
inline constexpr bool kIsConstant<std::tuple<Ts...>> = (kIsConstant<Ts> && ...);

// The longest that any axis is in memory, the gap after its last step included.
template <size_t axis = 0, typename Shape, typename Stride>
constexpr size_t spanOf(const Shape& shape, const Stride& stride) {
    if constexpr (!kIsTuple<Shape>) {
        return static_cast<size_t>(shape) * static_cast<size_t>(stride);
    } else if constexpr (axis == std::tuple_size_v<Shape>) {
        return 0;
    } else {
        const size_t own = spanOf(std::get<axis>(shape), std::get<axis>(stride));
        const size_t others = spanOf<axis + 1>(shape, stride);
        return own > others ? own : others;
    }
}

// The elements that a tensor needs. A layout whose strides are all 0 only states a shape.
template <typename Shape, typename Stride>
constexpr size_t footprintOf(const Shape& shape, const Stride& stride) {
    const size_t span = spanOf(shape, stride);
    return span != 0 || std::is_same_v<Shape, std::tuple<>> ? span : static_cast<size_t>(sizeOf(shape));
}

// One number for several axes counts through them with the first fastest.
template <size_t axis = 0, typename Coord, typename Shape, typename Stride>
constexpr auto indexOf(const Coord& coord, const Shape& shape, const Stride& stride) {
    if constexpr (!kIsTuple<Shape>) {
        return coord * stride;
    } else if constexpr (axis == std::tuple_size_v<Shape>) {
        return 0;
    } else if constexpr (kIsTuple<Coord>) {
        static_assert(std::tuple_size_v<Coord> == std::tuple_size_v<Shape>,
                      "the coordinate and the shape differ in rank");
        return indexOf(std::get<axis>(coord), std::get<axis>(shape), std::get<axis>(stride)) +
               indexOf<axis + 1>(coord, shape, stride);
    } else {
        const auto size = sizeOf(std::get<axis>(shape));
        const bool last = axis + 1 == std::tuple_size_v<Shape>;
        return indexOf(last ? +coord : coord % size, std::get<axis>(shape), std::get<axis>(stride)) +
               indexOf<axis + 1>(coord / size, shape, stride);
    }
}

}  // namespace belay::layout

namespace AscendC {

template <typename ShapeType, typename StrideType>
class Layout {
public:
    // GetSize(), or 0 unless the type alone says it.
    static constexpr size_t size = belay::layout::kIsConstant<std::tuple<ShapeType, StrideType>>
                                       ? belay::layout::footprintOf(ShapeType{}, StrideType{})
                                       : 0;

    constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

    constexpr uint32_t GetSize() const { return static_cast<uint32_t>(belay::layout::footprintOf(shape_, stride_)); }
    constexpr Layout& layout() { return *this; }
    constexpr const Layout& layout() const { return *this; }
    constexpr ShapeType& GetShape() { return shape_; }
    constexpr const ShapeType& GetShape() const { return shape_; }
    constexpr StrideType& GetStride() { return stride_; }
    constexpr const StrideType& GetStride() const { return stride_; }

    template <typename CoordType>
    constexpr auto operator()(const CoordType& coord) const {
        return belay::layout::indexOf(coord, shape_, stride_);
    }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <typename T>
struct is_layout : Std::false_type {};
template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};
template <typename T>
inline constexpr bool is_layout_v = is_layout<T>::value;

template <typename ShapeType, typename StrideType>
constexpr auto MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return Layout<ShapeType, StrideType>(shape, stride);
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
    return belay::layout::indexOf(coord, shape, stride);
}
template <typename CoordType, typename ShapeType, typename StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
    return layout(coord);
}

}  // namespace AscendC
