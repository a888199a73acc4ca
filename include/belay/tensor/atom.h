// An atom is an operation together with its trait, and with its parameters once `with` has been called. A program adds
// an operation of its own by specialising CopyTraits or MmadTraits.
#pragma once

#include "belay/tensor/rules.h"

namespace belay::tensor {

struct Verdict {
    Problem problem = Problem::None;
    Path path = {};
};

// An operation of Belay's own names itself as Judged, so that one derived from it is left to its author.
template <typename Operation, typename = void>
inline constexpr bool kIsJudged = false;
template <typename Operation>
inline constexpr bool kIsJudged<Operation, std::enable_if_t<std::is_same_v<typename Operation::Judged, Operation>>> =
    true;

template <typename Operation, typename... Bound>
struct Invocation {
    template <const auto& trait, typename... Args>
    static constexpr Verdict verdict() {
        if constexpr (kIsJudged<Operation>) {
            return Operation::template verdict<trait, Args..., Bound...>();
        } else {
            return {};
        }
    }
};

template <typename Traits, typename = void>
struct InvocationOf : Invocation<void> {};
template <typename Traits>
struct InvocationOf<Traits, std::void_t<typename Traits::Invocation>> : Traits::Invocation {};

template <typename Traits, const auto& trait, typename... Args>
inline constexpr Verdict kVerdict = InvocationOf<Traits>::template verdict<trait, Args...>();

}  // namespace belay::tensor

// A refusal is an attribute, and not an assertion, so that it is one error at the caller's line. The function that
// carries these defines BELAY_VERDICT.
#ifdef __clang__
#define BELAY_REFUSE_IF(condition, message) __attribute__((diagnose_if(condition, message, "error")))
#else
#define BELAY_REFUSE_IF(condition, message)
#endif
#define BELAY_REFUSE(name, message) BELAY_REFUSE_IF(BELAY_VERDICT.problem == belay::tensor::Problem::name, message)
#define BELAY_REFUSE_FOR(name, kind, message)                                                                     \
    BELAY_REFUSE_IF(                                                                                              \
        BELAY_VERDICT.problem == belay::tensor::Problem::kind && BELAY_VERDICT.path == belay::tensor::Path::name, \
        message)
#define BELAY_REFUSE_PATH(name, from, to, layouts)                                \
    BELAY_REFUSE_FOR(name, Places, "Copy" #name " copies from " #from " to " #to) \
    BELAY_REFUSE_FOR(name, Layouts, "Copy" #name " has no such pair of layouts; it copies " layouts)
#define BELAY_REFUSALS_OF_Copy                 \
    BELAY_TENSOR_SHARED_PROBLEMS(BELAY_REFUSE) \
    BELAY_TENSOR_COPY_PROBLEMS(BELAY_REFUSE) BELAY_TENSOR_COPIES(BELAY_REFUSE_PATH)
#define BELAY_REFUSALS_OF_Mmad BELAY_TENSOR_SHARED_PROBLEMS(BELAY_REFUSE) BELAY_TENSOR_MMAD_PROBLEMS(BELAY_REFUSE)
#define BELAY_VERDICT (belay::tensor::kVerdict<Traits, trait, Args...>)

// Copies and products have the same parts, under names that start with Copy and with Mmad.
#define BELAY_ATOMS(Kind)                                                                                    \
    template <typename Operation, typename... Parts>                                                         \
    struct Kind##Traits {};                                                                                  \
                                                                                                             \
    template <typename Operation, typename Trait, typename OperationWith, typename TraitWith>                \
    struct Kind##Traits<Operation, Trait, OperationWith, TraitWith> {                                        \
        using TraitType = typename Trait::TraitType;                                                         \
        using Invocation = belay::tensor::Invocation<Operation>;                                             \
        static constexpr const TraitType defaultTrait = Trait::value;                                        \
                                                                                                             \
        template <typename... Args>                                                                          \
        constexpr Kind##Traits<OperationWith, TraitWith> with(const Args&... args) const {                   \
            return {args...};                                                                                \
        }                                                                                                    \
        template <const TraitType& trait = defaultTrait, typename... Args>                                   \
        BELAY_INLINE void Kind##Unpack(const Args&... args) const {                                          \
            Operation::template Kind<TraitType, trait>(args...);                                             \
        }                                                                                                    \
    };                                                                                                       \
                                                                                                             \
    template <typename Operation, typename Trait, typename Params>                                           \
    struct Bound##Kind##Traits {                                                                             \
        using TraitType = typename Trait::TraitType;                                                         \
        using Invocation = belay::tensor::Invocation<Operation, Params>;                                     \
        static constexpr const TraitType defaultTrait = Trait::value;                                        \
                                                                                                             \
        constexpr Bound##Kind##Traits(const Params& given = {}) : params(given) {}                           \
        template <const TraitType& trait = defaultTrait, typename... Args>                                   \
        BELAY_INLINE void Kind##Unpack(const Args&... args) const {                                          \
            Operation::template Kind<TraitType, trait>(args..., params);                                     \
        }                                                                                                    \
                                                                                                             \
        Params params;                                                                                       \
    };                                                                                                       \
                                                                                                             \
    template <typename... Parts>                                                                             \
    struct Kind##Atom;                                                                                       \
    template <typename Operation>                                                                            \
    struct Kind##Atom<Operation> : Kind##Atom<Kind##Traits<Operation>> {};                                   \
                                                                                                             \
    template <typename... Parts>                                                                             \
    struct Kind##Atom<Kind##Traits<Parts...>> : Kind##Traits<Parts...> {                                     \
        using Kind##TraitType = Kind##Traits<Parts...>;                                                      \
        using TraitType = typename Kind##TraitType::TraitType;                                               \
                                                                                                             \
        template <const TraitType& trait = Kind##TraitType::defaultTrait, typename... Args,                  \
                  typename Traits = Kind##TraitType>                                                         \
        BELAY_INLINE BELAY_REFUSALS_OF_##Kind void Call(const Args&... args) const {                         \
            Traits::template Kind##Unpack<trait>(args...);                                                   \
        }                                                                                                    \
        template <typename... Args>                                                                          \
        constexpr auto with(const Args&... args) const {                                                     \
            return Kind##Atom<decltype(Kind##TraitType::with(args...))>{Kind##TraitType::with(args...)};     \
        }                                                                                                    \
    };                                                                                                       \
                                                                                                             \
    template <typename Operation, typename... Trait>                                                         \
    constexpr auto Make##Kind(const Operation& /*operation*/, const Trait&... /*trait*/) {                   \
        return Kind##Atom<Kind##Traits<Operation, Trait...>>{};                                              \
    }                                                                                                        \
                                                                                                             \
    template <typename Part, typename... Args, typename Traits = typename Kind##Atom<Part>::Kind##TraitType, \
              const auto& trait = Traits::defaultTrait>                                                      \
    BELAY_INLINE BELAY_REFUSALS_OF_##Kind void Kind(const Kind##Atom<Part>& atom, const Args&... args) {     \
        atom.template Kind##Unpack<trait>(args...);                                                          \
    }

namespace AscendC::Te {

BELAY_ATOMS(Copy)
BELAY_ATOMS(Mmad)

}  // namespace AscendC::Te

#undef BELAY_ATOMS
#undef BELAY_VERDICT
