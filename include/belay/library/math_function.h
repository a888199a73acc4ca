// The element-wise functions of the high-level library and their algorithms, which host and kernel code share.
#pragma once

#include <cstdint>

#include "belay/constexpr.h"

// Takes the parentheses off a list that another macro was given as one argument.
#define BELAY_LIST(...) __VA_ARGS__

namespace belay {

// Each has a row in src/library/math/functions.cpp.
enum class MathFunction : uint8_t {
    Acos,
    Acosh,
    Asin,
    Asinh,
    Atan,
    Atanh,
    Axpy,
    BitwiseAnd,
    BitwiseNot,
    BitwiseOr,
    BitwiseXor,
    Ceil,
    Clamp,
    ClampMax,
    ClampMin,
    Cos,
    Cosh,
    Digamma,
    Erf,
    Erfc,
    Exp,
    FasterGelu,
    FasterGeluV2,
    Floor,
    Fma,
    Fmod,
    Frac,
    GeGLU,
    Gelu,
    Hypot,
    IsFinite,
    IsInf,
    IsNan,
    Lgamma,
    Log,
    Log10,
    Log2,
    LogicalAnd,
    LogicalAnds,
    LogicalNot,
    LogicalOr,
    LogicalOrs,
    LogicalXor,
    Power,
    ReGlu,
    Rint,
    Round,
    Sigmoid,
    Sign,
    Silu,
    Sin,
    SinCos,
    Sinh,
    SwiGLU,
    Swish,
    Tan,
    Tanh,
    Trunc,
    Where,
    Xor,
    Count,
};

}  // namespace belay

namespace AscendC {

enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class CosAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class SinAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };

#define BELAY_ALGORITHM_CONFIG(Name, defaults) \
    struct Name##Config {                      \
        Name##Algo algo = {};                  \
    };                                         \
    BELAY_INLINE_VARIABLE constexpr Name##Config defaults = {};

BELAY_ALGORITHM_CONFIG(Atan, defaultAtanConfig)
BELAY_ALGORITHM_CONFIG(Cos, defaultCosConfig)
BELAY_ALGORITHM_CONFIG(Erf, defaultErfConfig)
BELAY_ALGORITHM_CONFIG(Power, defaultPowerConfig)
BELAY_ALGORITHM_CONFIG(Sin, defaultSinConfig)
BELAY_ALGORITHM_CONFIG(Tanh, DEFAULT_TANH_CONFIG)

#undef BELAY_ALGORITHM_CONFIG

BELAY_INLINE_VARIABLE constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;

struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
BELAY_INLINE_VARIABLE constexpr FmodConfig DEFAULT_FMOD_CONFIG = {};

}  // namespace AscendC
