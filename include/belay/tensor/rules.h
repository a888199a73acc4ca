// Which tensors each copy and each product takes. The answers are found while compiling.
#pragma once

#include "belay/tensor/tensor.h"

#define BELAY_TENSOR_COPY_PROBLEMS(X)                                                                                \
    X(Arguments, "this copy does not take these arguments: a factor is a uint64_t or a tensor, and only for L0C")    \
    X(Batches, "both tensors of this copy need a batch, or neither; those of UB and FIXBUF alone take none")         \
    X(Types, "this copy does not take these element types in these layouts")                                         \
    X(Conversion, "results leave L0C in their own type, float as half or bfloat16_t, or otherwise with a factor")    \
    X(Scaling, "no factor turns these results into this element type, or goes with this layout")                     \
    X(Rounding, "RoundMode::HYBRID is only for float to hifloat8_t")                                                 \
    X(Factors, "the factors must be uint64_t in L1, laid out as ND or NDExt, with a batch only if the results have") \
    X(Padding, "the padValue of Img2ColParams must be half, int16_t, uint16_t or uint64_t")

#define BELAY_TENSOR_MMAD_PROBLEMS(X)                                                                 \
    X(NoSizes, "Mmad needs its sizes: pass atom.with(MmadParams{m, n, k, unitFlag, cmatrixInitVal})") \
    X(MmadPlaces, "Mmad multiplies L0A by L0B into L0C, and its bias lies in BIAS or L0C")            \
    X(MmadLayouts, "Mmad multiplies NZ by ZN into NZ")                                                \
    X(MmadTypes, "Mmad has no such element types: fp4 needs MmadType::MX, and a bias has the result's type")

#define BELAY_TENSOR_SHARED_PROBLEMS(X)                               \
    X(Chip, "the tensor API needs --npu-arch=dav-3510")               \
    X(NotTensors, "this takes tensors that come from Te::MakeTensor") \
    X(Constants, "the constants in a layout's shape and stride are not those of its pattern")

namespace belay::tensor {

#define BELAY_TENSOR_NAME(name, message) name,
enum class Problem : uint8_t {
    None,
    Places,
    Layouts,
    BELAY_TENSOR_SHARED_PROBLEMS(BELAY_TENSOR_NAME) BELAY_TENSOR_COPY_PROBLEMS(BELAY_TENSOR_NAME)
        BELAY_TENSOR_MMAD_PROBLEMS(BELAY_TENSOR_NAME)
};
#undef BELAY_TENSOR_NAME

#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 3510
inline constexpr bool kChipHasTensorApi = false;
#else
inline constexpr bool kChipHasTensorApi = true;
#endif

// What the type of a tensor says.
struct Facts {
    Form form;
    ElementType type;
    bool batched;
    bool regular;  // it has the constants of its pattern
};

template <typename Layout>
constexpr bool isRegular() {
    using Parts = Anatomy<Layout>;
    if constexpr (Parts::kForm == Form::Unknown) {
        return false;
    } else if constexpr (isImage(Parts::kForm)) {
        return Layout::rank == Layout::depth && Layout::rank == (Parts::kForm == Form::NC1HWC0 ? 5 : 4);
    } else {
        return fits(Parts::kConstants, Parts::kForm, Parts::Trait::C0_ELEMENT, true);
    }
}

template <typename Tensor, typename Layout = typename Tensor::layoutType>
inline constexpr Facts kFacts = {Anatomy<Layout>::kForm, kTypeOf<typename Tensor::elementType>,
                                 Anatomy<Layout>::kConstants.batched, isRegular<Layout>()};

// The pointer's qualifier, if it has one, must agree with the location that it was given.
template <typename Tensor, typename Place, PointerSpace space = device::Pointed<typename Tensor::elementType>::kSpace>
inline constexpr bool kLiesIn = std::is_same_v<Te::GetMemLocation<Tensor>, Place> &&
                                (space == PointerSpace::Private || space == Memory<Place>::kSpace);

template <Path path>
struct Ends;
#define BELAY_TENSOR_ENDS(name, from, to, layouts) \
    template <>                                    \
    struct Ends<Path::name> {                      \
        using From = At::from;                     \
        using To = At::to;                         \
    };
BELAY_TENSOR_COPIES(BELAY_TENSOR_ENDS)
#undef BELAY_TENSOR_ENDS

template <typename T, typename... Candidates>
constexpr bool isAnyOf(T value, Candidates... candidates) {
    return ((value == candidates) || ...);
}

constexpr bool leavesL0C(Path path) { return isAnyOf(path, Path::L0C2GM, Path::L0C2UB, Path::L0C2L1); }
constexpr bool isVectorCopy(Path path) { return isAnyOf(path, Path::GM2UB, Path::UB2GM, Path::UB2L1, Path::UB2UB); }

constexpr bool takesLayouts(Path path, Form to, Form from) {
    using F = Form;
    const bool same = to == from;
    const bool dense = isRowMajor(to) || isColumnMajor(to);
    // clang-format off
    switch (path) {
        case Path::GM2L1:
            if (isAnyOf(to, F::NZ, F::ZN)) return same || isRowMajor(from) || isColumnMajor(from);
            if (to == F::ZZ) return isAnyOf(from, to, F::ScaleAND, F::ScaleADN);
            if (to == F::NN) return isAnyOf(from, to, F::ScaleBND, F::ScaleBDN);
            return to == F::NC1HWC0 ? isImage(from) : same && isRowMajor(to);
        case Path::L12L0A: return to == F::NZ && isAnyOf(from, F::NZ, F::ZN, F::NC1HWC0);
        case Path::L12L0B: return to == F::ZN && isAnyOf(from, F::NZ, F::ZN);
        case Path::L12L0ScaleA: return same && to == F::ZZ;
        case Path::L12L0ScaleB: return same && to == F::NN;
        case Path::L12BT: case Path::L12FB: return same && isRowMajor(to);
        case Path::L12UB: return same && (dense || to == F::NZ);
        case Path::L0C2GM: return from == F::NZ && (dense || to == F::NZ || isImage(to));
        case Path::L0C2UB: return from == F::NZ && (dense || to == F::NZ);
        case Path::L0C2L1: return same && to == F::NZ;
        case Path::UB2GM: return same && isAnyOf(to, F::NDExt, F::DNExt, F::NZ);
        default: return same && isAnyOf(to, F::NDExt, F::DNExt, F::NZ, F::ZN);
    }
    // clang-format on
}

constexpr bool isFp4(ElementType type) { return isAnyOf(type, ElementType::Fp4E2M1, ElementType::Fp4E1M2); }
constexpr bool isFp8(ElementType type) { return isAnyOf(type, ElementType::Fp8E4M3, ElementType::Fp8E5M2); }

// For the copies that do not start in L0C.
constexpr bool takesTypes(Path path, const Facts& to, const Facts& from) {
    using E = ElementType;
    const E type = from.type;
    if (path == Path::L12BT) {
        return to.type == E::Float ? isAnyOf(type, E::Half, E::BFloat16, E::Float)
                                   : to.type == E::Int32 && type == E::Int32;
    }
    if (to.type != type) return false;
    if (path == Path::L12UB) return true;
    if (path == Path::L12FB) return type == E::Uint64;
    if (isAnyOf(to.form, Form::ZZ, Form::NN)) return type == E::Fp8E8M0;
    if (isAnyOf(type, E::Int64, E::Uint64)) {
        return to.form == from.form && isAnyOf(path, Path::GM2L1, Path::GM2UB, Path::UB2L1, Path::UB2UB);
    }
    if (isFp4(type)) {
        // The two elements of a byte cannot part on the way to L1.
        const bool turns =
            to.form == Form::NZ ? isColumnMajor(from.form) : to.form == Form::ZN && isRowMajor(from.form);
        return !turns && path != Path::UB2GM && !(path == Path::L12L0A && isImage(from.form));
    }
    return isFp8(type) || isAnyOf(type, E::HiFloat8, E::Int8, E::Uint8, E::Int16, E::Uint16, E::Half, E::BFloat16,
                                  E::Int32, E::Uint32, E::Float);
}

// NoQuant where there is no conversion, whether or not one is needed.
constexpr QuantMode_t conversionOf(ElementType to, ElementType from, Scaling scaling, Te::RoundMode rounding) {
    using E = ElementType;
    const auto scaled = [=](QuantMode_t plain, QuantMode_t scalar, QuantMode_t perColumn) {
        return scaling == Scaling::None ? plain : scaling == Scaling::Scalar ? scalar : perColumn;
    };
    const bool bytes = isAnyOf(to, E::Int8, E::Uint8);
    if (from == E::Int32) {
        if (bytes) return scaled(NoQuant, REQ8, VREQ8);
        if (to == E::Half) return scaled(NoQuant, DEQF16, VDEQF16);
        if (to == E::BFloat16) return scaled(NoQuant, QS322BF16_PRE, VQS322BF16_PRE);
    } else if (from == E::Float) {
        if (bytes) return scaled(NoQuant, QF322B8_PRE, VQF322B8_PRE);
        if (to == E::Half) return scaled(F322F16, QF322F16_PRE, VQF322F16_PRE);
        if (to == E::BFloat16) return scaled(F322BF16, QF322BF16_PRE, VQF322BF16_PRE);
        if (to == E::Float) return scaled(NoQuant, QF322F32_PRE, VQF322F32_PRE);
        if (to == E::Fp8E4M3) return scaled(NoQuant, QF322FP8_PRE, VQF322FP8_PRE);
        if (to == E::HiFloat8) {
            return rounding == Te::RoundMode::HYBRID ? scaled(NoQuant, QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID)
                                                     : scaled(NoQuant, QF322HIF8_PRE, VQF322HIF8_PRE);
        }
    }
    return NoQuant;
}

constexpr Problem drainProblem(Path path, const Facts& to, const Facts& from, Scaling scaling, Te::RoundMode rounding) {
    using E = ElementType;
    if (path == Path::L0C2L1 && !isAnyOf(to.type, E::Int8, E::Uint8, E::Half, E::Int32, E::Float))
        return Problem::Types;
    if (rounding == Te::RoundMode::HYBRID && (to.type != E::HiFloat8 || from.type != E::Float))
        return Problem::Rounding;
    const bool converts = conversionOf(to.type, from.type, scaling, rounding) != NoQuant;
    if (scaling == Scaling::None) {
        return converts || (to.type == from.type && isAnyOf(to.type, E::Float, E::Int32)) ? Problem::None
                                                                                          : Problem::Conversion;
    }
    const bool scalable = !isImage(to.form) || (to.form == Form::NC1HWC0 && scaling == Scaling::Scalar);
    return converts && scalable ? Problem::None : Problem::Scaling;
}

constexpr Problem layoutProblem(Path path, const Facts& to, const Facts& from) {
    if (!takesLayouts(path, to.form, from.form)) return Problem::Layouts;
    // These copies read only extents and outer strides, and so take the rest of a tensor from any coordinate.
    const bool lenient = leavesL0C(path) || path == Path::L12UB;
    if (!lenient && !(to.regular && from.regular)) return Problem::Constants;
    const bool single = isVectorCopy(path) || isAnyOf(path, Path::L12UB, Path::L12FB);
    return to.batched != from.batched || (single && to.batched) ? Problem::Batches : Problem::None;
}

constexpr bool multiplies(ElementType c, ElementType a, ElementType b, Te::MmadType kind) {
    using E = ElementType;
    if (isFp8(a) && isFp8(b)) return c == E::Float;
    if (kind == Te::MmadType::MX) return c == E::Float && isFp4(a) && isFp4(b);
    if (a == E::Int8) return b == a && c == E::Int32;
    return b == a && c == E::Float && isAnyOf(a, E::Half, E::BFloat16, E::Float, E::HiFloat8);
}

}  // namespace belay::tensor
