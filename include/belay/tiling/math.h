// The sizes of temporary buffer that the maths functions and the element-wise activations take on the current SoC.
#pragma once

#include "belay/graph/shape.h"
#include "belay/library/math_function.h"
#include "belay/tiling/platform.h"

namespace belay {
namespace tiling {

struct MathQuery {
    MathQuery(MathFunction itsFunction, uint32_t itsTypeSize, bool reuses = false,
              const platform_ascendc::PlatformAscendC* itsPlatform = nullptr, int itsAlgorithm = -1)
        : function(itsFunction),
          typeSize(itsTypeSize),
          reusesSource(reuses),
          platform(itsPlatform),
          algorithm(itsAlgorithm) {}

    MathFunction function;
    uint32_t typeSize;
    bool reusesSource;
    const platform_ascendc::PlatformAscendC* platform;  // null for the current SoC
    int algorithm;                                      // of Sin or Cos, if the query has a config
};

// A query that cannot be answered says why on standard error, gives zeros and returns false.
bool querySizes(const MathQuery& query, const ge::Shape& shape, uint32_t& maxValue, uint32_t& minValue);
void queryFactors(const MathQuery& query, uint32_t& maxLiveNodeCount, uint32_t& extraBuf);

}  // namespace tiling
}  // namespace belay

// `first` is the parameter that some queries start with, and `more` what it adds to the MathQuery.
#define BELAY_SIZES(Query, Name, first, more)                                                                      \
    inline void Query(BELAY_LIST first const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,         \
                      uint32_t& maxValue, uint32_t& minValue) {                                                    \
        belay::tiling::querySizes({belay::MathFunction::Name, typeSize, isReuseSource, BELAY_LIST more}, srcShape, \
                                  maxValue, minValue);                                                             \
    }
#define BELAY_FACTORS(Name, first, more)                                                                             \
    inline void Get##Name##TmpBufferFactorSize(BELAY_LIST first uint32_t typeSize, uint32_t& maxLiveNodeCount,       \
                                               uint32_t& extraBuf) {                                                 \
        belay::tiling::queryFactors({belay::MathFunction::Name, typeSize, false, BELAY_LIST more}, maxLiveNodeCount, \
                                    extraBuf);                                                                       \
    }
#define BELAY_BOTH(Name, first, more) \
    BELAY_SIZES(Get##Name##MaxMinTmpSize, Name, first, more) BELAY_FACTORS(Name, first, more)
#define BELAY_QUERIES(Name) BELAY_BOTH(Name, (), ())
#define BELAY_PLATFORM_QUERIES(Name) \
    BELAY_BOTH(Name, (const platform_ascendc::PlatformAscendC& platform, ), (&platform))
#define BELAY_CONFIG_QUERIES(Name) \
    BELAY_BOTH(Name, (const Name##Config& config, ), (nullptr, static_cast<int>(config.algo)))

namespace AscendC {

BELAY_QUERIES(Acos)
BELAY_QUERIES(Acosh)
BELAY_QUERIES(Asin)
BELAY_QUERIES(Asinh)
BELAY_QUERIES(Atan)
BELAY_QUERIES(Atanh)
BELAY_QUERIES(Axpy)
BELAY_QUERIES(Ceil)
BELAY_QUERIES(Clamp)
BELAY_QUERIES(Cos)
BELAY_QUERIES(Cosh)
BELAY_QUERIES(Digamma)
BELAY_QUERIES(Erf)
BELAY_QUERIES(Erfc)
BELAY_QUERIES(Floor)
BELAY_QUERIES(Fmod)
BELAY_QUERIES(Frac)
BELAY_QUERIES(GeGLU)
BELAY_QUERIES(Hypot)
BELAY_QUERIES(Lgamma)
BELAY_QUERIES(Log)
BELAY_QUERIES(Log10)
BELAY_QUERIES(Log2)
BELAY_QUERIES(Sign)
BELAY_QUERIES(Sin)
BELAY_QUERIES(Sinh)
BELAY_QUERIES(Tan)
BELAY_QUERIES(Tanh)
BELAY_QUERIES(Trunc)
BELAY_QUERIES(Xor)
BELAY_PLATFORM_QUERIES(BitwiseAnd)
BELAY_PLATFORM_QUERIES(BitwiseNot)
BELAY_PLATFORM_QUERIES(BitwiseOr)
BELAY_PLATFORM_QUERIES(BitwiseXor)
BELAY_PLATFORM_QUERIES(Fma)
BELAY_PLATFORM_QUERIES(IsInf)
BELAY_PLATFORM_QUERIES(IsNan)
BELAY_PLATFORM_QUERIES(LogicalAnd)
BELAY_PLATFORM_QUERIES(LogicalAnds)
BELAY_PLATFORM_QUERIES(LogicalNot)
BELAY_PLATFORM_QUERIES(LogicalOr)
BELAY_PLATFORM_QUERIES(LogicalOrs)
BELAY_PLATFORM_QUERIES(LogicalXor)
BELAY_PLATFORM_QUERIES(Rint)
BELAY_PLATFORM_QUERIES(Round)
BELAY_PLATFORM_QUERIES(SinCos)
BELAY_PLATFORM_QUERIES(Where)
BELAY_CONFIG_QUERIES(Cos)
BELAY_CONFIG_QUERIES(Sin)
BELAY_SIZES(GetReGluMaxMinTmpSize, ReGlu, (), ())
BELAY_SIZES(GetSigmoidMaxMinTmpSize, Sigmoid, (), ())
BELAY_SIZES(GetSiluTmpSize, Silu, (), ())
BELAY_SIZES(GetSwishTmpSize, Swish, (), ())
BELAY_FACTORS(Exp, (), ())
BELAY_FACTORS(SwiGLU, (), ())

bool GetExpMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                         uint32_t& minValue);
void GetSwiGLUMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                            bool isReuseSource);
void GetGeluMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue);
uint32_t GetGeluMaxTmpSize(const TensorShape& srcShape, uint32_t typeSize);
uint32_t GetGeluMinTmpSize(const TensorShape& srcShape, uint32_t typeSize);
void GetCumSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isLastAxis, bool isReuseSource,
                            uint32_t& maxValue, uint32_t& minValue);
// The shape {1} stands for a scalar.
void GetPowerMaxMinTmpSize(const TensorShape& srcShape1, const TensorShape& srcShape2, bool typeIsInt,
                           uint32_t typeSize, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue);
void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize,
                                 uint32_t& maxLiveNodeCount, uint32_t& extraBuffer);

}  // namespace AscendC

#undef BELAY_SIZES
#undef BELAY_FACTORS
#undef BELAY_BOTH
#undef BELAY_QUERIES
#undef BELAY_PLATFORM_QUERIES
#undef BELAY_CONFIG_QUERIES
