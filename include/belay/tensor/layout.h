// A layout maps the coordinates of a shape to offsets, in elements.
#pragma once

#include "belay/tensor/tuple.h"

namespace AscendC::Te {

// Info is a tuple of a pattern and a trait. Without one, they follow from the constants of the shape and the stride.
template <typename ShapeType, typename StrideType, typename Info = Std::ignore_t>
struct Layout {
    static_assert(Std::is_tuple_v<ShapeType> && belay::tensor::kCongruent<ShapeType, StrideType>,
                  "a layout needs a shape and a stride that are tuples, nested alike");

    static constexpr size_t depth = NestingDepthV<ShapeType>;
    static constexpr size_t rank = Std::tuple_size_v<ShapeType>;

    constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

    constexpr Layout& layout() { return *this; }
    constexpr const Layout& layout() const { return *this; }

    template <size_t... modes>
    constexpr auto Shape() const {
        return belay::tensor::pick<modes...>(shape_);
    }
    template <size_t... modes>
    constexpr auto Stride() const {
        return belay::tensor::pick<modes...>(stride_);
    }
    template <size_t... modes>
    constexpr auto Capacity() const {
        return belay::tensor::zip<belay::tensor::Span>(Shape<modes...>(), Stride<modes...>());
    }

    template <size_t... path>
    constexpr auto Rank() const {
        return Int<Std::tuple_size_v<decltype(belay::tensor::asTuple(Te::Get<path...>(shape_)))>>{};
    }
    template <size_t... path>
    constexpr auto Size() const {
        return belay::tensor::volumeOf(Te::Get<path...>(shape_));
    }
    // The path starts with 0 for the shape, or 1 for the stride.
    template <size_t... path>
    constexpr auto Get() const {
        return Te::Get<path...>(Std::tuple<ShapeType, StrideType>(shape_, stride_));
    }

    template <typename CoordType>
    constexpr auto operator()(const CoordType& coord) const {
        return belay::tensor::offsetOf(coord, shape_, stride_);
    }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <typename T>
struct IsLayout : Std::false_type {};
template <typename ShapeType, typename StrideType, typename Info>
struct IsLayout<Layout<ShapeType, StrideType, Info>> : Std::true_type {};
template <typename T>
inline constexpr bool IsLayoutV = IsLayout<Std::remove_cvref_t<T>>::value;

}  // namespace AscendC::Te

namespace belay::tensor {

// The product of the extents from `first` up to `end`.
template <size_t first, size_t end, typename Shape>
constexpr auto productOf(const Shape& shape) {
    if constexpr (first == end) {
        return Te::_1{};
    } else {
        return std::get<first>(shape) * productOf<first + 1, end>(shape);
    }
}

template <typename Shape, size_t... modes>
constexpr auto lastFastest(const Shape& shape, std::index_sequence<modes...> /*modes*/) {
    return Te::MakeStride(productOf<modes + 1, sizeof...(modes)>(shape)...);
}

// Tiles within tiles, from the innermost outwards, with rows fastest at each level.
template <typename Rows, typename Columns, size_t... levels>
constexpr auto tileByTile(const Rows& rows, const Columns& columns, std::index_sequence<levels...> /*levels*/) {
    return Te::MakeStride(Te::MakeStride(productOf<0, levels>(rows) * productOf<0, levels>(columns)...),
                          Te::MakeStride(productOf<0, levels + 1>(rows) * productOf<0, levels>(columns)...));
}

}  // namespace belay::tensor

namespace AscendC::Te {

template <typename ShapeType, typename StrideType>
constexpr auto MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return Layout<ShapeType, StrideType>(shape, stride);
}

template <typename... Modes>
constexpr auto MakeLayout(const Shape<Modes...>& shape) {
    using First = Std::remove_cvref_t<decltype(Std::get<0>(shape))>;
    if constexpr (Std::is_tuple_v<First>) {
        static_assert(sizeof...(Modes) == 2 && (belay::tensor::kCongruent<First, Modes> && ...),
                      "a nested shape without a stride needs rows and columns that are nested alike");
        return MakeLayout(
            shape, belay::tensor::tileByTile(Std::get<0>(shape), Std::get<1>(shape), belay::tensor::ModesOf<First>{}));
    } else {
        return MakeLayout(shape, belay::tensor::lastFastest(shape, std::index_sequence_for<Modes...>{}));
    }
}

template <typename Pattern, typename Trait, typename ShapeType, typename StrideType>
constexpr auto MakePatternLayout(const ShapeType& shape, const StrideType& stride) {
    return Layout<ShapeType, StrideType, Std::tuple<Pattern, Trait>>(shape, stride);
}

#define BELAY_LAYOUT_QUERY(Name, ...)                     \
    template <size_t... modes, typename... Parts>         \
    constexpr auto Name(const Layout<Parts...>& layout) { \
        using namespace belay::tensor;                    \
        return __VA_ARGS__;                               \
    }
BELAY_LAYOUT_QUERY(GetShape, layout.template Shape<modes...>())
BELAY_LAYOUT_QUERY(GetStride, layout.template Stride<modes...>())
BELAY_LAYOUT_QUERY(Rank, layout.template Rank<modes...>())
BELAY_LAYOUT_QUERY(Size, layout.template Size<modes...>())
BELAY_LAYOUT_QUERY(Capacity, layout.template Capacity<modes...>())
BELAY_LAYOUT_QUERY(Coshape, zip<Reach>(GetShape<modes...>(layout), GetStride<modes...>(layout)) + _1{})
BELAY_LAYOUT_QUERY(Cosize, Coshape<modes...>(layout))
BELAY_LAYOUT_QUERY(Select, Te::MakeLayout(asTuple(GetShape<modes...>(layout)), asTuple(GetStride<modes...>(layout))))
BELAY_LAYOUT_QUERY(Get, Te::MakeLayout(asTuple(Get<modes...>(layout.Shape())), asTuple(Get<modes...>(layout.Stride()))))
#undef BELAY_LAYOUT_QUERY

template <typename CoordType, typename... Parts>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<Parts...>& layout) {
    return layout(coord);
}

namespace AttrInfo {
struct Shape {};
struct Stride {};
struct Row {};
struct Column {};
}  // namespace AttrInfo

// Of a matrix. The level is 0 within a fractal and 1 between fractals, and a flat layout has none.
template <typename Part, typename Side, size_t... level, typename... Parts>
constexpr auto GetElement(const Layout<Parts...>& layout) {
    return layout
        .template Get<!Std::is_same_v<Part, AttrInfo::Shape>, !Std::is_same_v<Side, AttrInfo::Row>, level...>();
}

template <typename... Parts>
constexpr uint32_t GetTotalRowShape(const Layout<Parts...>& layout) {
    return layout.template Size<0>();
}
template <typename... Parts>
constexpr uint32_t GetTotalColumnShape(const Layout<Parts...>& layout) {
    return layout.template Size<1>();
}

}  // namespace AscendC::Te
