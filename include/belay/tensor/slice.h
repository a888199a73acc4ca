// The layout of a part of a tensor, and of a tensor without its modes of extent 1.
#pragma once

#include "belay/tensor/pattern.h"

namespace AscendC::Te {

// In the pattern of Squeeze, this keeps a mode, and _1 drops it.
struct KeepMark {};
inline constexpr KeepMark _{};

}  // namespace AscendC::Te

namespace belay::tensor {

template <typename Shape, typename Coord, typename Wanted>
constexpr auto clipped(const Shape& shape, const Coord& coord, const Wanted& wanted);

template <typename Shape, typename Coord, typename Wanted, size_t... modes>
constexpr auto clippedModes(const Shape& shape, const Coord& coord, const Wanted& wanted,
                            std::index_sequence<modes...> /*modes*/) {
    return Te::MakeShape(clipped(std::get<modes>(shape), std::get<modes>(coord), std::get<modes>(wanted))...);
}

// What is left of the wanted extents between the coordinate and the end of the shape. One number for a side of a
// matrix counts its elements, and takes whole fractals.
template <typename Shape, typename Coord, typename Wanted>
constexpr auto clipped(const Shape& shape, const Coord& coord, const Wanted& wanted) {
    static_assert(kIsTuple<Coord> == kIsTuple<Wanted>, "the coordinate and the shape of a slice must be nested alike");
    if constexpr (kIsTuple<Wanted>) {
        static_assert(std::tuple_size_v<Wanted> == std::tuple_size_v<Shape>, "a slice must have its tensor's rank");
        return clippedModes(shape, coord, wanted, ModesOf<Shape>{});
    } else if constexpr (kIsTuple<Shape>) {
        static_assert(kLeaves<Shape> == 2, "one number of a slice stands for at most an inner and an outer extent");
        const auto inner = std::get<0>(shape);
        return Te::MakeShape(inner, Std::ceil_division(clipped(volumeOf(shape), coord, wanted), inner));
    } else {
        return (Std::min)(shape - coord, wanted);
    }
}

// `wanted` is a shape, or a layout of which only the shape counts.
template <typename Layout, typename Coord, typename Wanted>
constexpr auto sliced(const Layout& layout, const Coord& coord, const Wanted& wanted) {
    if constexpr (Te::IsLayoutV<Wanted>) {
        return sliced(layout, coord, wanted.Shape());
    } else {
        return alike<Layout>(clipped(layout.Shape(), coord, wanted), layout.Stride());
    }
}

template <typename Layout, typename Coord>
constexpr auto remainder(const Layout& layout, const Coord& coord) {
    static_assert(kCongruent<decltype(layout.Shape()), Coord>,
                  "tensor(coord) needs a coordinate that is nested like the shape; Slice takes a row and a column");
    return alike<Layout>(zip<Difference>(layout.Shape(), coord), layout.Stride());
}

template <typename Shape, typename Marks, typename Tree>
constexpr auto squeezed(const Tree& tree);

// An extent that is not a constant is taken to be 1.
template <typename Extent, typename Mark, typename Tree>
constexpr auto keptOf(const Tree& tree) {
    if constexpr (std::is_same_v<Mark, Te::_1> && (kConstant<Extent> == kAny || kConstant<Extent> == 1)) {
        return std::tuple<>();
    } else {
        return Te::MakeStride(squeezed<Extent, Mark>(tree));
    }
}

template <typename Shape, typename Marks, typename Tree, size_t... modes>
constexpr auto squeezedModes(const Tree& tree, std::index_sequence<modes...> /*modes*/) {
    const auto kept = std::tuple_cat(
        keptOf<std::tuple_element_t<modes, Shape>, std::tuple_element_t<modes, Marks>>(std::get<modes>(tree))...);
    if constexpr (std::tuple_size_v<decltype(kept)> == 1) {
        return std::get<0>(kept);
    } else {
        return kept;
    }
}

// `tree` is the shape or its stride.
template <typename Shape, typename Marks, typename Tree>
constexpr auto squeezed(const Tree& tree) {
    if constexpr (kIsTuple<Marks>) {
        return squeezedModes<Shape, Marks>(tree, ModesOf<Shape>{});
    } else {
        return tree;
    }
}

template <typename Marks, typename Layout>
constexpr auto squeezedLayout(const Layout& layout) {
    using Shape = decltype(layout.Shape());
    return alike<Layout>(asTuple(squeezed<Shape, Marks>(layout.Shape())),
                         asTuple(squeezed<Shape, Marks>(layout.Stride())));
}

template <size_t mode, size_t... dropped>
using MarkOf = std::conditional_t<((mode == dropped) || ...), Te::_1, Te::KeepMark>;

template <size_t... dropped, size_t... modes>
constexpr std::tuple<MarkOf<modes, dropped...>...> marksOf(std::index_sequence<modes...> /*modes*/) {
    return {};
}

}  // namespace belay::tensor

namespace AscendC::Te {

template <size_t first, size_t... others, typename... Parts>
constexpr auto Squeeze(const Layout<Parts...>& layout) {
    using Marks =
        decltype(belay::tensor::marksOf<first, others...>(std::make_index_sequence<Layout<Parts...>::rank>{}));
    return belay::tensor::squeezedLayout<Marks>(layout);
}

template <typename Marks, typename... Parts>
constexpr auto Squeeze(const Layout<Parts...>& layout, const Marks& /*marks*/) {
    static_assert(belay::tensor::kCongruent<decltype(layout.Shape()), Marks>,
                  "the pattern of Squeeze must be nested like the shape");
    return belay::tensor::squeezedLayout<Marks>(layout);
}

// The layout of one matrix of a batch.
template <typename... Parts>
constexpr auto RemoveBatchDim(const Layout<Parts...>& layout) {
    static_assert(belay::tensor::Anatomy<Layout<Parts...>>::kConstants.batched, "this layout has no batch");
    return belay::tensor::alike<Layout<Parts...>>(layout.template Shape<1>(), layout.template Stride<1>());
}

}  // namespace AscendC::Te
