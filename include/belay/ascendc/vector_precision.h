// The algorithms that dav-3510 offers for division and the elementary functions. Belay computes all of them to at least
// the stated accuracy, so they differ here only in what they do with subnormal numbers.
#pragma once

#include "belay/ascendc/vector_call.h"

namespace AscendC {

enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SqrtAlgo {
    INTRINSIC,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};
enum class RsqrtAlgo {
    INTRINSIC,
    FAST_INVERSE,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};
enum class DivAlgo {
    INTRINSIC,
    DIFF_COMPENSATION,
    PRECISION_1ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_TRUE,
    PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};

}  // namespace AscendC

namespace belay::device {

template <typename Algo>
struct Precision {
    Algo algo = Algo::INTRINSIC;
};

// The `config` of the calls that have no choice of algorithm.
struct NoChoice {};
inline constexpr NoChoice kNoChoice;

// Not a variable template: clang takes a config that is a template's own static for a dependent argument, and crashes.
constexpr VectorOptions optionsOf(NoChoice) { return {}; }

template <typename Algo>
constexpr VectorOptions optionsOf(Precision<Algo> config) {
    if (config.algo == Algo::INTRINSIC) return {};
    bool flushes = config.algo == Algo::PRECISION_1ULP_FTZ_TRUE;
    if constexpr (std::is_same_v<Algo, AscendC::DivAlgo>) flushes = config.algo <= Algo::PRECISION_0ULP_FTZ_TRUE;
    return {flushes ? Subnormals::Flush : Subnormals::Keep};
}

}  // namespace belay::device

namespace AscendC {

using ExpConfig = belay::device::Precision<ExpAlgo>;
using LnConfig = belay::device::Precision<LnAlgo>;
using ReciprocalConfig = belay::device::Precision<ReciprocalAlgo>;
using SqrtConfig = belay::device::Precision<SqrtAlgo>;
using RsqrtConfig = belay::device::Precision<RsqrtAlgo>;
using DivConfig = belay::device::Precision<DivAlgo>;

inline constexpr ExpConfig DEFAULT_EXP_CONFIG = {};
inline constexpr LnConfig DEFAULT_LN_CONFIG = {};
inline constexpr ReciprocalConfig DEFAULT_RECIPROCAL_CONFIG = {};
inline constexpr SqrtConfig DEFAULT_SQRT_CONFIG = {};
inline constexpr RsqrtConfig DEFAULT_RSQRT_CONFIG = {};
inline constexpr DivConfig DEFAULT_DIV_CONFIG = {};

}  // namespace AscendC
