// The dense layout of each pattern, from the extents alone.
#pragma once

#include "belay/tensor/pattern.h"

namespace belay::tensor {

template <typename Shape, typename Stride>
struct Frame {
    Shape shape;
    Stride stride;
};

template <typename Shape, typename Stride>
constexpr Frame<Shape, Stride> frame(const Shape& shape, const Stride& stride) {
    return {shape, stride};
}

template <Form form, typename C0, typename Rows, typename Columns>
constexpr auto matrixFrame(C0 c0, Rows rows, Columns columns) {
    using Std::ceil_align, Std::ceil_division, Te::FRACTAL_FIXED, Te::MakeShape, Te::MakeStride;
    constexpr Te::_0 kZero;
    constexpr Te::_1 kOne;
    constexpr Te::_16 kSixteen;
    if constexpr (form == Form::NN) {
        // Unlike ZZ, it does not round up to pairs.
        return frame(MakeShape(MakeShape(c0, rows / c0), MakeShape(kSixteen, ceil_division(columns, FRACTAL_FIXED))),
                     MakeStride(MakeStride(kOne, c0 * kSixteen), MakeStride(c0, rows * FRACTAL_FIXED)));
    } else if constexpr (uprightOf(form) != form) {
        const auto upright = matrixFrame<uprightOf(form)>(c0, columns, rows);
        return frame(pick<1, 0>(upright.shape), pick<1, 0>(upright.stride));
    } else if constexpr (form == Form::ND) {
        return frame(MakeShape(rows, columns), MakeStride(columns, kOne));
    } else if constexpr (form == Form::NDExt || form == Form::ScaleAND) {
        return frame(MakeShape(MakeShape(kOne, rows), MakeShape(kOne, columns)),
                     MakeStride(MakeStride(kZero, columns), MakeStride(kZero, kOne)));
    } else if constexpr (form == Form::ScaleADN) {
        return frame(MakeShape(MakeShape(kOne, rows), MakeShape(c0, columns / c0)),
                     MakeStride(MakeStride(kZero, c0), MakeStride(kOne, c0 * rows)));
    } else {
        const auto shape = MakeShape(MakeShape(kSixteen, ceil_division(rows, FRACTAL_FIXED)),
                                     MakeShape(c0, ceil_division(columns, c0)));
        if constexpr (form == Form::NZ) {
            return frame(shape, MakeStride(MakeStride(c0, c0 * kSixteen),
                                           MakeStride(kOne, c0 * ceil_align(rows, FRACTAL_FIXED))));
        } else {
            return frame(shape, MakeStride(MakeStride(c0, FRACTAL_FIXED * ceil_align(columns, c0)),
                                           MakeStride(kOne, c0 * kSixteen)));
        }
    }
}

template <typename T, typename = void>
inline constexpr bool kIsLayoutTrait = false;
template <typename T>
inline constexpr bool kIsLayoutTrait<T, std::void_t<decltype(T::C0_ELEMENT)>> = true;

// A trait may be given as itself, as its c0, as an element type, or not at all.
template <Form form, typename Given>
constexpr auto* traitFrom() {
    if constexpr (kIsLayoutTrait<Given>) {
        return static_cast<Given*>(nullptr);
    } else if constexpr (Te::IsIntegralConstantV<Given>) {
        return static_cast<Te::LayoutTrait<Std::ignore_t, Given>*>(nullptr);
    } else if constexpr (!std::is_same_v<Given, Std::ignore_t>) {
        static_assert(kTypeOf<Given> != ElementType::Other, "this is no layout trait, Int or element type");
        return static_cast<Te::LayoutTraitDefault<Given>*>(nullptr);
    } else if constexpr (Described<form>::C0::value == Te::C0_ELEMENT<uint16_t>) {
        return static_cast<Te::LayoutTraitDefault<>*>(nullptr);
    } else {
        return traitFrom<form, typename Described<form>::C0>();
    }
}

template <typename Pattern, typename Trait, typename Rows, typename Columns>
constexpr auto matrixLayout(Rows rows, Columns columns) {
    constexpr Form kForm = kFormOf<Pattern>;
    static_assert(Described<kForm>::C0::value != 2 || kForm == Form::ScaleBDN || Trait::C0_ELEMENT == 2,
                  "NN and the Scale patterns need a C0 of 2");
    const auto matrix = matrixFrame<kForm>(Te::Int<Trait::C0_ELEMENT>{}, rows, columns);
    return Te::MakePatternLayout<Pattern, Trait>(matrix.shape, matrix.stride);
}

template <typename Pattern, typename Trait, typename Count, typename Rows, typename Columns>
constexpr auto matrixLayout(Count count, Rows rows, Columns columns) {
    const auto matrix = matrixLayout<Pattern, Trait>(rows, columns);
    return Te::MakePatternLayout<Pattern, Trait>(Te::MakeShape(count, matrix.Shape()),
                                                 Te::MakeStride(matrix.Capacity(), matrix.Stride()));
}

}  // namespace belay::tensor

namespace AscendC::Te {

template <typename Pattern, typename TraitType = Std::ignore_t, typename... Extents>
constexpr auto MakeFrameLayout(const Extents&... extents) {
    using belay::tensor::Form;
    constexpr Form kForm = belay::tensor::kFormOf<Pattern>;
    constexpr size_t kCount = sizeof...(Extents);
    static_assert(kForm != Form::Unknown, "MakeFrameLayout has no such pattern");
    using Trait = Std::remove_pointer_t<decltype(belay::tensor::traitFrom<kForm, Std::remove_cvref_t<TraitType>>())>;
    if constexpr (isImage(kForm)) {
        static_assert(kCount == (kForm == Form::NC1HWC0 ? 5 : 4), "an image needs an extent for each part of its name");
        const auto dense = MakeLayout(MakeShape(extents...));
        return MakePatternLayout<Pattern, Trait>(dense.Shape(), dense.Stride());
    } else {
        static_assert(kCount == 2 || kCount == 3, "a matrix needs rows and columns, which may follow a batch count");
        return belay::tensor::matrixLayout<Pattern, Trait>(extents...);
    }
}

template <typename Pattern, size_t c0, typename... Extents>
constexpr auto MakeFrameLayout(const Extents&... extents) {
    return MakeFrameLayout<Pattern, Int<c0>>(extents...);
}

template <typename Pattern, typename TraitType = LayoutTraitDefault<>>
struct FrameLayoutFormat {
    template <typename... Extents>
    constexpr auto operator()(const Extents&... extents) const {
        return MakeFrameLayout<Pattern, TraitType>(extents...);
    }
};

}  // namespace AscendC::Te
