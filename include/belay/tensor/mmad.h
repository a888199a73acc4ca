// The product of the cube core.
#pragma once

#include "belay/tensor/atom.h"

namespace belay::tensor {

// `Bias` is C itself where there is none.
template <const auto& trait, typename C, typename A, typename B, typename Bias>
constexpr Problem productProblem() {
    if constexpr (!(Te::IsAttrTensorV<C> && Te::IsAttrTensorV<A> && Te::IsAttrTensorV<B> && Te::IsAttrTensorV<Bias>)) {
        return Problem::NotTensors;
    } else {
        constexpr Facts kC = kFacts<C>;
        constexpr Facts kA = kFacts<A>;
        constexpr Facts kB = kFacts<B>;
        if (!(kLiesIn<C, At::L0C> && kLiesIn<A, At::L0A> && kLiesIn<B, At::L0B> &&
              (kLiesIn<Bias, At::BIAS> || kLiesIn<Bias, At::L0C>))) {
            return Problem::MmadPlaces;
        }
        if (kC.form != Form::NZ || kA.form != Form::NZ || kB.form != Form::ZN) return Problem::MmadLayouts;
        if (!(kC.regular && kA.regular && kB.regular && kFacts<Bias>.regular)) return Problem::Constants;
        const bool typed = multiplies(kC.type, kA.type, kB.type, trait.mmadType) && kFacts<Bias>.type == kC.type;
        return typed ? Problem::None : Problem::MmadTypes;
    }
}

template <typename Self>
struct Multiplier {
    using Judged = Self;

    template <const auto& trait, typename C = void, typename A = void, typename B = void, typename Fourth = void,
              typename... Fifth>
    static constexpr Verdict verdict() {
        if constexpr (!kChipHasTensorApi) {
            return {Problem::Chip};
        } else if constexpr (std::is_same_v<std::tuple<Fourth, Fifth...>, std::tuple<Te::MmadParams>>) {
            return {productProblem<trait, C, A, B, C>()};
        } else if constexpr (std::is_same_v<std::tuple<Fifth...>, std::tuple<Te::MmadParams>>) {
            return {productProblem<trait, C, A, B, Fourth>()};
        } else {
            return {Problem::NoSizes};
        }
    }

    template <typename Trait, const Trait& trait, typename C, typename A, typename B>
    BELAY_INLINE static void Mmad(const C& c, const A& a, const B& b, const Te::MmadParams& params) {
        issue<trait, C>(c, a, b, 0, trait.cmatrixSource, params);
    }

    // The sums start from the bias, whatever cmatrixInitVal says.
    template <typename Trait, const Trait& trait, typename C, typename A, typename B, typename Bias>
    BELAY_INLINE static void Mmad(const C& c, const A& a, const B& b, const Bias& bias, const Te::MmadParams& params) {
        issue<trait, Bias>(c, a, b, addressOf(bias.Data()), kLiesIn<Bias, At::BIAS>,
                           {params.m, params.n, params.k, params.unitFlag, false});
    }

private:
    template <const auto& trait, typename Bias, typename C, typename A, typename B>
    BELAY_INLINE static void issue(const C& c, const A& a, const B& b, uint64_t bias, bool fromBiasTable,
                                   const Te::MmadParams& params) {
        constexpr Problem kProblem = productProblem<trait, C, A, B, Bias>();
        static_assert(kProblem == Problem::None, "this product does not take these tensors; Te::Mmad says why");
        device::multiplyViews(viewOf(c), viewOf(a), viewOf(b),
                              {params, bias, fromBiasTable, trait.disableGemv, trait.mmadType});
    }
};

}  // namespace belay::tensor

namespace AscendC::Te {

struct MmadOperation : belay::tensor::Multiplier<MmadOperation> {};
struct MmadOpWith : belay::tensor::Multiplier<MmadOpWith> {};

struct MmadTraitDefault {
    using TraitType = MmadTrait;
    static constexpr const TraitType value = {};
};

template <typename Trait>
struct MmadTraits<MmadOpWith, Trait> : BoundMmadTraits<MmadOpWith, Trait, MmadParams> {
    using BoundMmadTraits<MmadOpWith, Trait, MmadParams>::BoundMmadTraits;
};
template <typename Trait>
struct MmadTraits<MmadOperation, Trait> : MmadTraits<MmadOperation, Trait, MmadOpWith, Trait> {};
template <>
struct MmadTraits<MmadOperation> : MmadTraits<MmadOperation, MmadTraitDefault> {};

}  // namespace AscendC::Te
