// The copies between global memory and the buffers. Each picks its instruction by the two layouts.
#pragma once

#include "belay/ascendc/operand.h"
#include "belay/tensor/atom.h"

namespace belay::tensor {

// What may follow the two tensors.
enum class Extra : uint8_t { None, Factor, Factors, Fixpipe, Window, Other };

template <typename T>
inline constexpr Extra kExtra = std::is_same_v<T, uint64_t>            ? Extra::Factor
                                : Te::IsAttrTensorV<T>                 ? Extra::Factors
                                : std::is_same_v<T, Te::FixpipeParams> ? Extra::Fixpipe
                                                                       : Extra::Other;
template <typename Pad>
inline constexpr Extra kExtra<Te::Img2ColParams<Pad>> = Extra::Window;

constexpr bool takesExtras(Path path, Extra first = Extra::None, Extra second = Extra::None,
                           Extra third = Extra::None) {
    if (first == Extra::None) return true;
    if (!leavesL0C(path)) return path == Path::L12L0A && first == Extra::Window && second == Extra::None;
    if (first == Extra::Fixpipe) return second == Extra::None;
    return isAnyOf(first, Extra::Factor, Extra::Factors) && isAnyOf(second, Extra::None, Extra::Fixpipe) &&
           third == Extra::None;
}

template <typename... Extras>
inline constexpr Scaling kScaling = ((kExtra<Extras> == Extra::Factor) || ...)    ? Scaling::Scalar
                                    : ((kExtra<Extras> == Extra::Factors) || ...) ? Scaling::PerColumn
                                                                                  : Scaling::None;

template <typename Src, typename T>
constexpr bool suits() {
    if constexpr (kExtra<T> == Extra::Factors) {
        constexpr Facts kFactors = kFacts<T>;
        return kLiesIn<T, At::L1> && kFactors.type == ElementType::Uint64 && isRowMajor(kFactors.form) &&
               (!kFactors.batched || kFacts<Src>.batched);
    } else if constexpr (kExtra<T> == Extra::Window) {
        return Std::is_one_of_v<decltype(T::padValue), half, int16_t, uint16_t, uint64_t>;
    } else {
        return true;
    }
}

template <Path path, const auto& trait, typename Dst = void, typename Src = void, typename... Extras>
constexpr Problem copyProblem() {
    if constexpr (!kChipHasTensorApi) {
        return Problem::Chip;
    } else if constexpr (!Te::IsAttrTensorV<Dst> || !Te::IsAttrTensorV<Src>) {
        return Problem::NotTensors;
    } else {
        constexpr Facts kTo = kFacts<Dst>;
        constexpr Facts kFrom = kFacts<Src>;
        if (!kLiesIn<Dst, typename Ends<path>::To> || !kLiesIn<Src, typename Ends<path>::From>) return Problem::Places;
        if (!takesExtras(path, kExtra<Extras>...)) return Problem::Arguments;
        if (!(suits<Src, Extras>() && ...)) return leavesL0C(path) ? Problem::Factors : Problem::Padding;
        if (layoutProblem(path, kTo, kFrom) != Problem::None) return layoutProblem(path, kTo, kFrom);
        if constexpr (leavesL0C(path)) {
            return drainProblem(path, kTo, kFrom, kScaling<Extras...>, trait.roundMode);
        } else {
            return takesTypes(path, kTo, kFrom) ? Problem::None : Problem::Types;
        }
    }
}

inline void note(Drain& drain, uint64_t factor) { drain.factor = factor; }
inline void note(Drain& drain, const Te::FixpipeParams& params) { drain.params = params; }
template <typename... Parts>
void note(Drain& drain, const Te::BaseTensor<Parts...>& factors) {
    drain.factors = viewOf(factors);
}

constexpr Te::CopyL0C2UBTrait widened(const Te::CopyL0C2UBTrait& trait) { return trait; }
constexpr Te::CopyL0C2UBTrait widened(const Te::FixpipeTrait& trait) {
    return {trait.roundMode, trait.enableRelu, trait.enableChannelSplit, Te::DUAL_DST_DISABLE};
}

// A uint64_t stands for a byte, which is repeated.
template <typename Pad = int16_t>
BELAY_INLINE void copyPatches(const View& dst, const View& src, const Te::Img2ColParams<Pad>& params = {}) {
    const uint64_t bits = device::scalarBits(params.padValue);
    device::copyPatches(dst, src, params, sizeof(Pad) == 2 ? bits : (bits & 0xFF) * 0x101);
}

template <Path path, typename Self>
struct Mover {
    using Judged = Self;

    template <const auto& trait, typename... Args>
    static constexpr Verdict verdict() {
        return {copyProblem<path, trait, Args...>(), path};
    }

    template <typename Trait, const Trait& trait, typename Dst, typename Src, typename... Extras>
    BELAY_INLINE static void Copy(const Dst& dst, const Src& src, const Extras&... extras) {
        constexpr Problem kProblem = copyProblem<path, trait, Dst, Src, Extras...>();
        static_assert(kProblem == Problem::None, "this copy does not take these tensors; Te::Copy says why");
        if constexpr (leavesL0C(path)) {
            constexpr Scaling kScaled = kScaling<Extras...>;
            constexpr Te::CopyL0C2UBTrait kTrait = widened(trait);
            constexpr QuantMode_t kMode = conversionOf(kFacts<Dst>.type, kFacts<Src>.type, kScaled, trait.roundMode);
            Drain drain = {kTrait, kMode, kScaled};
            (note(drain, extras), ...);
            device::copyResults(path, viewOf(dst), viewOf(src), drain);
        } else if constexpr (isVectorCopy(path)) {
            device::copyOnVector(path, viewOf(dst), viewOf(src));
        } else if constexpr (path == Path::L12L0A && isImage(kFacts<Src>.form)) {
            tensor::copyPatches(viewOf(dst), viewOf(src), extras...);
        } else {
            device::copyOnCube(path, viewOf(dst), viewOf(src));
        }
    }
};

}  // namespace belay::tensor

namespace AscendC::Te {

// `With` is the operation that `with` turns this one into.
#define BELAY_COPY(name, With)                                                            \
    struct Copy##name : belay::tensor::Mover<belay::tensor::Path::name, Copy##name> {};   \
    struct Copy##name##TraitDefault {                                                     \
        using TraitType = Copy##name##Trait;                                              \
        static constexpr const TraitType value = {};                                      \
    };                                                                                    \
    template <typename Trait>                                                             \
    struct CopyTraits<Copy##name, Trait> : CopyTraits<Copy##name, Trait, With, Trait> {}; \
    template <>                                                                           \
    struct CopyTraits<Copy##name> : CopyTraits<Copy##name, Copy##name##TraitDefault> {}

#define BELAY_PLAIN_COPY(name)   \
    struct Copy##name##Trait {}; \
    BELAY_COPY(name, Copy##name)

#define BELAY_COPY_FROM_L0C(name)                                                                          \
    struct Copy##name##With : belay::tensor::Mover<belay::tensor::Path::name, Copy##name##With> {};        \
    template <typename Trait>                                                                              \
    struct CopyTraits<Copy##name##With, Trait> : BoundCopyTraits<Copy##name##With, Trait, FixpipeParams> { \
        using BoundCopyTraits<Copy##name##With, Trait, FixpipeParams>::BoundCopyTraits;                    \
    };                                                                                                     \
    BELAY_COPY(name, Copy##name##With)

BELAY_PLAIN_COPY(GM2L1);
BELAY_PLAIN_COPY(L12L0B);
BELAY_PLAIN_COPY(L12L0ScaleA);
BELAY_PLAIN_COPY(L12L0ScaleB);
BELAY_PLAIN_COPY(L12BT);
BELAY_PLAIN_COPY(L12FB);
BELAY_PLAIN_COPY(L12UB);
BELAY_PLAIN_COPY(GM2UB);
BELAY_PLAIN_COPY(UB2GM);
BELAY_PLAIN_COPY(UB2L1);
BELAY_PLAIN_COPY(UB2UB);
BELAY_COPY_FROM_L0C(L0C2GM);
BELAY_COPY_FROM_L0C(L0C2UB);
BELAY_COPY_FROM_L0C(L0C2L1);

#undef BELAY_COPY_FROM_L0C
#undef BELAY_PLAIN_COPY
#undef BELAY_COPY

// The copy to L0A stands apart, because the type of its parameters follows the padding.
struct CopyL12L0A : belay::tensor::Mover<belay::tensor::Path::L12L0A, CopyL12L0A> {};
struct CopyL12L0AWith : belay::tensor::Mover<belay::tensor::Path::L12L0A, CopyL12L0AWith> {};
struct CopyL12L0ATrait {};
struct CopyL12L0ATraitDefault {
    using TraitType = CopyL12L0ATrait;
    static constexpr const TraitType value = {};
};

template <typename Trait, typename Pad>
struct CopyTraits<CopyL12L0AWith, Trait, Pad> : BoundCopyTraits<CopyL12L0AWith, Trait, Img2ColParams<Pad>> {};

template <typename Trait>
struct CopyTraits<CopyL12L0A, Trait> : CopyTraits<CopyL12L0A, Trait, CopyL12L0AWith, Trait> {
    template <typename Pad = int16_t>
    constexpr CopyTraits<CopyL12L0AWith, Trait, Pad> with(const Img2ColParams<Pad>& params = {}) const {
        return {{params}};
    }
};

template <>
struct CopyTraits<CopyL12L0A> : CopyTraits<CopyL12L0A, CopyL12L0ATraitDefault> {};

}  // namespace AscendC::Te
