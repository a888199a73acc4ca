// The patterns by which a copy tells layouts apart, and how a layout that names none is recognised.
#pragma once

#include "belay/tensor/layout.h"
#include "belay/tensor/view.h"

namespace belay::tensor {

template <typename T>
inline constexpr ElementType kTypeOf = kElementType<device::Unqualified<Std::remove_cvref_t<T>>>;

}  // namespace belay::tensor

namespace AscendC::Te {

#define BELAY_PATTERN(name, c0) \
    struct name##LayoutPtn {};
BELAY_TENSOR_PATTERNS(BELAY_PATTERN)
#undef BELAY_PATTERN

template <typename T>
inline constexpr bool IsB4Type = belay::tensor::kTypeOf<T> == belay::ElementType::Fp4E2M1 ||
                                 belay::tensor::kTypeOf<T> == belay::ElementType::Fp4E1M2;

// A row of a fractal has 32 bytes. For the 4-bit types this counts half bytes.
template <typename T = Std::ignore_t>
inline constexpr size_t C0_SIZE = IsB4Type<T> ? 64 : 32;
template <typename T>
inline constexpr size_t C0_ELEMENT = C0_SIZE<T> / sizeof(T);

template <typename T, typename C0>
struct LayoutTrait {
    static constexpr auto C0_ELEMENT = C0{};
};
template <typename T = uint16_t, typename C0 = Int<C0_ELEMENT<T>>>
struct LayoutTraitDefault : LayoutTrait<T, C0> {};
struct LayoutTraitScale : LayoutTraitDefault<fp8_e8m0_t, Int<MX_SCALE_K0>> {};
struct LayoutTraitFP4 : LayoutTraitDefault<fp4x2_e2m1_t> {};

}  // namespace AscendC::Te

namespace belay::tensor {

template <typename Pattern>
inline constexpr Form kFormOf = Form::Unknown;
template <Form form>
struct Described {
    using Pattern = Std::ignore_t;
};
#define BELAY_PATTERN(name, c0)                                      \
    template <>                                                      \
    inline constexpr Form kFormOf<Te::name##LayoutPtn> = Form::name; \
    template <>                                                      \
    struct Described<Form::name> {                                   \
        using Pattern = Te::name##LayoutPtn;                         \
        using C0 = Te::Int<c0>;                                      \
    };
BELAY_TENSOR_PATTERNS(BELAY_PATTERN)
#undef BELAY_PATTERN

inline constexpr int64_t kAny = -1;

template <typename T>
inline constexpr int64_t kConstant = kAny;
template <size_t value>
inline constexpr int64_t kConstant<Te::Int<value>> = value;

// What the type of a matrix's layout says of its rows or of its columns.
struct Side {
    int64_t inner, innerStride, outerStride;

    constexpr bool fits(const Side& wanted) const {
        return inner == wanted.inner && innerStride == wanted.innerStride &&
               (wanted.outerStride == kAny || outerStride == wanted.outerStride);
    }
};

struct Signature {
    enum Nesting : uint8_t { None, Flat, Nested } nesting = None;
    bool batched = false;
    Side rows = {}, columns = {};
};

template <typename Shape, typename Stride>
inline constexpr Signature kSignature = {};
template <typename R, typename C, typename RStep, typename CStep>
inline constexpr Signature kSignature<std::tuple<R, C>, std::tuple<RStep, CStep>> = [] {
    if constexpr (kIsTuple<R>) {
        return Signature{};
    } else if constexpr (kIsTuple<C>) {
        constexpr Signature kMatrix = kSignature<C, CStep>;
        return Signature{kMatrix.batched ? Signature::None : kMatrix.nesting, true, kMatrix.rows, kMatrix.columns};
    } else {
        return Signature{Signature::Flat, false, {1, 0, kConstant<RStep>}, {1, 0, kConstant<CStep>}};
    }
}();
template <typename R0, typename R1, typename C0, typename C1, typename R0Step, typename R1Step, typename C0Step,
          typename C1Step>
inline constexpr Signature kSignature<std::tuple<std::tuple<R0, R1>, std::tuple<C0, C1>>,
                                      std::tuple<std::tuple<R0Step, R1Step>, std::tuple<C0Step, C1Step>>> = {
    Signature::Nested,
    false,
    {kConstant<R0>, kConstant<R0Step>, kConstant<R1Step>},
    {kConstant<C0>, kConstant<C0Step>, kConstant<C1Step>}};

// Whether the constants are those of a pattern with this c0. A ZZ or ZN layout that says so itself may have gaps
// between its fractals.
constexpr bool fits(const Signature& layout, Form form, int64_t c0, bool named) {
    const bool flat = form == Form::ND || form == Form::DN;
    if (layout.nesting != (flat ? Signature::Flat : Signature::Nested) || c0 == kAny) return false;
    const auto has = [&](Side rows, Side columns) { return layout.rows.fits(rows) && layout.columns.fits(columns); };
    const int64_t fractal = named ? kAny : 16 * c0;
    // clang-format off
    switch (form) {
        case Form::ND: case Form::NDExt: case Form::ScaleAND: return has({1, 0, kAny}, {1, 0, 1});
        case Form::DN: case Form::DNExt: case Form::ScaleBDN: return has({1, 0, 1}, {1, 0, kAny});
        case Form::NZ: return has({16, c0, 16 * c0}, {c0, 1, kAny});
        case Form::ZN: return has({c0, 1, kAny}, {16, c0, fractal});
        case Form::ZZ: return has({16, c0, kAny}, {c0, 1, fractal});
        case Form::NN: return has({2, 1, 32}, {16, 2, kAny});
        case Form::ScaleADN: return has({1, 0, 2}, {2, 1, kAny});
        case Form::ScaleBND: return has({2, 1, kAny}, {1, 0, 2});
        default: return false;
    }
    // clang-format on
}

// It is the inner extent of the side whose elements are neighbours.
constexpr int64_t c0Of(const Signature& layout) {
    return layout.rows.innerStride == 1 && layout.columns.innerStride != 1 ? layout.rows.inner : layout.columns.inner;
}

// Of two patterns with the same constants, the earlier one here is meant.
constexpr Form recognise(const Signature& layout) {
    constexpr Form kOrder[] = {Form::ND, Form::DN, Form::NDExt, Form::DNExt,    Form::NN,
                               Form::NZ, Form::ZZ, Form::ZN,    Form::ScaleADN, Form::ScaleBND};
    for (const Form form : kOrder) {
        if (fits(layout, form, c0Of(layout), false)) return form;
    }
    return Form::Unknown;
}

template <typename Layout>
struct Anatomy {
    using Pattern = Std::ignore_t;
    using Trait = Std::ignore_t;
};
template <typename Shape, typename Stride>
struct Anatomy<Te::Layout<Shape, Stride>> {
    static constexpr Signature kConstants = kSignature<Shape, Stride>;
    static constexpr Form kForm = recognise(kConstants);
    using Pattern = typename Described<kForm>::Pattern;
    using Trait = std::conditional_t<kForm == Form::Unknown, Std::ignore_t,
                                     Te::LayoutTrait<Std::ignore_t, Te::Int<static_cast<size_t>(c0Of(kConstants))>>>;
};
template <typename Shape, typename Stride, typename NamedPattern, typename NamedTrait>
struct Anatomy<Te::Layout<Shape, Stride, std::tuple<NamedPattern, NamedTrait>>> {
    static constexpr Signature kConstants = kSignature<Shape, Stride>;
    static constexpr Form kForm = kFormOf<NamedPattern>;
    using Pattern = NamedPattern;
    using Trait = NamedTrait;
};

// A layout with the pattern and the trait of another.
template <typename Layout, typename Shape, typename Stride>
constexpr auto alike(const Shape& shape, const Stride& stride) {
    return Te::MakePatternLayout<typename Anatomy<Layout>::Pattern, typename Anatomy<Layout>::Trait>(shape, stride);
}

}  // namespace belay::tensor

namespace AscendC::Te {

template <typename LayoutType>
using GetLayoutPattern = typename belay::tensor::Anatomy<Std::remove_cvref_t<LayoutType>>::Pattern;
template <typename LayoutType>
using GetLayoutTrait = typename belay::tensor::Anatomy<Std::remove_cvref_t<LayoutType>>::Trait;

template <typename TensorType, typename Pattern>
inline constexpr bool IsSatisfiedPtnFormatV =
    Std::is_same_v<GetLayoutPattern<typename Std::remove_cvref_t<TensorType>::layoutType>, Pattern>;

}  // namespace AscendC::Te
