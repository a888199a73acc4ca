// The maths functions. `extent` is sharedTmpBuffer, the count, both or neither.
#pragma once

#include "belay/library/math_call.h"

#define BELAY_MATH_WITH_ALGORITHM(Name, defaults)                                                                \
    template <typename T, bool isReuseSource = false, const Name##Config& config = defaults, typename... Extent> \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Extent... extent) {             \
        BELAY_EVALUATE(Name, src.GetSize(), (isReuseSource, static_cast<int>(config.algo)), src);                \
    }

#define BELAY_CLAMP_AT(Name)                                                                                        \
    template <typename T, bool isReuseSource = false>                                                               \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalar, uint32_t count) { \
        using namespace belay::device;                                                                              \
        evaluate({belay::MathFunction::Name, Extent(count)}, dst.operand(), {src, SourceOf<T>(scalar)});            \
    }                                                                                                               \
    template <typename T, bool isReuseSource = false>                                                               \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                    \
                           const LocalTensor<uint8_t>& sharedTmpBuffer, PrimT<T> scalar, uint32_t count) {          \
        using namespace belay::device;                                                                              \
        evaluate({belay::MathFunction::Name, {count, sharedTmpBuffer}}, dst.operand(), {src, SourceOf<T>(scalar)}); \
    }

// The functions that only dav-3510 has take a config first. Its isReuseSource is reserved.
#define BELAY_CONFIG(Name, defaults) \
    struct Name##Config {            \
        bool isReuseSource;          \
    };                               \
    inline constexpr Name##Config defaults = {false};

// U is the type of the sources, and `Result` that of dst.
#define BELAY_CONFIGURED_OF_ONE(Name, defaults, Result, ...)                                              \
    BELAY_CONFIG(Name, defaults)                                                                          \
    template <const Name##Config& config = defaults, __VA_ARGS__, typename... Extent>                     \
    BELAY_INLINE void Name(const LocalTensor<Result>& dst, const LocalTensor<U>& src, Extent... extent) { \
        BELAY_EVALUATE(Name, src.GetSize(), (false), src);                                                \
    }

#define BELAY_CONFIGURED_OF_TWO(Name, defaults, Result, ...)                                                       \
    BELAY_CONFIG(Name, defaults)                                                                                   \
    template <const Name##Config& config = defaults, __VA_ARGS__>                                                  \
    BELAY_INLINE void Name(const LocalTensor<Result>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
                           uint32_t count) {                                                                       \
        belay::device::evaluate({belay::MathFunction::Name, belay::device::Extent(count)}, dst.operand(),          \
                                {src0, src1});                                                                     \
    }

#define BELAY_LOGICAL_WITH_SCALAR(Name, defaults)                                                                   \
    struct Name##Config {                                                                                           \
        bool isReuseSource;                                                                                         \
        int8_t scalarTensorIndex;                                                                                   \
    };                                                                                                              \
    inline constexpr Name##Config defaults = {false, 1};                                                            \
    template <const Name##Config& config = defaults, typename T, typename U, typename S>                            \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const U& src0, const S& src1, uint32_t count) {               \
        belay::device::evaluateWithScalar<config.scalarTensorIndex>(belay::MathFunction::Name, dst.operand(), src0, \
                                                                    src1, count);                                   \
    }

namespace AscendC {

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;  // reserved
    bool outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

}  // namespace AscendC

namespace belay::device {

BELAY_ON_VECTOR void sinCos(const Operand& sines, const Operand& cosines, const Operand& src, const Extent& extent);
BELAY_ON_VECTOR void cumSum(const Operand& dst, const Operand& lastRow, const Operand& src, const Temporary& temporary,
                            AscendC::CumSumInfo shape, AscendC::CumSumConfig config);

// The operation is commutative. Of two tensors, the one at scalarTensorIndex stands for its first element.
template <int scalarTensorIndex, typename Left, typename Right>
BELAY_INLINE void evaluateWithScalar(MathFunction function, const Operand& dst, const Left& left, const Right& right,
                                     uint32_t count) {
    constexpr bool kLeftIsTensor = std::is_constructible_v<Source, Left>;
    constexpr bool kRightIsTensor = std::is_constructible_v<Source, Right>;
    static_assert(kLeftIsTensor || kRightIsTensor, "src0 or src1 must be a LocalTensor");
    static_assert(scalarTensorIndex == 0 || scalarTensorIndex == 1, "scalarTensorIndex must be 0 or 1");
    if constexpr (!kLeftIsTensor || (kRightIsTensor && scalarTensorIndex == 0)) {
        evaluateWithScalar<1>(function, dst, right, left, count);
    } else if constexpr (kRightIsTensor) {
        evaluate({function, Extent(count)}, dst, {left, {right, Source::Form::Element}});
    } else {
        evaluate({function, Extent(count)}, dst, {left, SourceOf<typename Left::PrimType>(right)});
    }
}

}  // namespace belay::device

namespace AscendC {

BELAY_MATH_OF_ONE(Acos)
BELAY_MATH_OF_ONE(Acosh)
BELAY_MATH_OF_ONE(Asin)
BELAY_MATH_OF_ONE(Asinh)
BELAY_MATH_OF_ONE(Atanh)
BELAY_MATH_OF_ONE(Ceil)
BELAY_MATH_OF_ONE(Cosh)
BELAY_MATH_OF_ONE(Digamma)
BELAY_MATH_OF_ONE(Erfc)
BELAY_MATH_OF_ONE(Floor)
BELAY_MATH_OF_ONE(Frac)
BELAY_MATH_OF_ONE(Lgamma)
BELAY_MATH_OF_ONE(Log)
BELAY_MATH_OF_ONE(Log10)
BELAY_MATH_OF_ONE(Log2)
BELAY_MATH_OF_ONE(Round)
BELAY_MATH_OF_ONE(Sign)
BELAY_MATH_OF_ONE(Sinh)
BELAY_MATH_OF_ONE(Tan)
BELAY_MATH_OF_ONE(Trunc)
BELAY_MATH_OF_TWO(Hypot)
BELAY_MATH_OF_TWO(Xor)
BELAY_MATH_WITH_ALGORITHM(Atan, defaultAtanConfig)
BELAY_MATH_WITH_ALGORITHM(Cos, defaultCosConfig)
BELAY_MATH_WITH_ALGORITHM(Erf, defaultErfConfig)
BELAY_MATH_WITH_ALGORITHM(Sin, defaultSinConfig)
BELAY_MATH_WITH_ALGORITHM(Tanh, DEFAULT_TANH_CONFIG)
BELAY_CLAMP_AT(ClampMax)
BELAY_CLAMP_AT(ClampMin)
BELAY_CONFIGURED_OF_ONE(BitwiseNot, DEFAULT_BITWISE_NOT_CONFIG, U, typename U)
BELAY_CONFIGURED_OF_ONE(Rint, DEFAULT_RINT_CONFIG, U, typename U)
BELAY_CONFIGURED_OF_ONE(IsInf, DEFAULT_IS_INF_CONFIG, T, typename T, typename U)
BELAY_CONFIGURED_OF_ONE(IsNan, DEFAULT_IS_NAN_CONFIG, T, typename T, typename U)
BELAY_CONFIGURED_OF_ONE(LogicalNot, DEFAULT_LOGICAL_NOT_CONFIG, T, typename T, typename U)
BELAY_CONFIGURED_OF_TWO(BitwiseAnd, DEFAULT_BITWISE_AND_CONFIG, U, typename U)
BELAY_CONFIGURED_OF_TWO(BitwiseOr, DEFAULT_BITWISE_OR_CONFIG, U, typename U)
BELAY_CONFIGURED_OF_TWO(BitwiseXor, DEFAULT_BITWISE_XOR_CONFIG, U, typename U)
BELAY_CONFIGURED_OF_TWO(LogicalAnd, DEFAULT_LOGICAL_AND_CONFIG, T, typename T, typename U)
BELAY_CONFIGURED_OF_TWO(LogicalOr, DEFAULT_LOGICAL_OR_CONFIG, T, typename T, typename U)
BELAY_CONFIGURED_OF_TWO(LogicalXor, DEFAULT_LOGICAL_XOR_CONFIG, T, typename T, typename U)
BELAY_LOGICAL_WITH_SCALAR(LogicalAnds, DEFAULT_LOGICAL_ANDS_CONFIG)
BELAY_LOGICAL_WITH_SCALAR(LogicalOrs, DEFAULT_LOGICAL_ORS_CONFIG)
BELAY_CONFIG(Clamp, DEFAULT_CLAMP_CONFIG)
BELAY_CONFIG(Fma, DEFAULT_FMA_CONFIG)
BELAY_CONFIG(SinCos, DEFAULT_SINCOS_CONFIG)

template <typename T, uint8_t taylorExpandLevel, bool isReuseSource = false>
BELAY_INLINE void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    using namespace belay::device;
    evaluate({belay::MathFunction::Exp, Extent(count), isReuseSource, 0, taylorExpandLevel}, dst.operand(), {src});
}

template <typename T, uint8_t taylorExpandLevel, bool isReuseSource = false>
BELAY_INLINE void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
                      uint32_t count) {
    belay::device::evaluate({belay::MathFunction::Exp, {count, sharedTmpBuffer}, isReuseSource, 0, taylorExpandLevel},
                            dst.operand(), {src});
}

template <typename T, typename U, bool isReuseSource = false>
BELAY_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalarValue,
                       const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count) {
    using namespace belay::device;
    evaluate({belay::MathFunction::Axpy, {count, sharedTmpBuffer}}, dst.operand(),
             {src, SourceOf<U>(scalarValue), dst});
}

template <typename T, bool isReuseSource = false, const FmodConfig& config = DEFAULT_FMOD_CONFIG, typename... Extent>
BELAY_INLINE void Fmod(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                       Extent... extent) {
    BELAY_EVALUATE(Fmod, src0.GetSize(), (isReuseSource, static_cast<int>(config.algo), config.iterationNum), src0,
                   src1);
}

template <typename T, bool isReuseSource = false, const PowerConfig& config = defaultPowerConfig, typename... Extent>
BELAY_INLINE void Power(const LocalTensor<T>& dst, const belay::device::SourceOf<T>& src0,
                        const belay::device::SourceOf<T>& src1, Extent... extent) {
    BELAY_EVALUATE(Power, src0.size != 0 ? src0.size : src1.size, (isReuseSource, static_cast<int>(config.algo)), src0,
                   src1);
}

template <const FmaConfig& config = DEFAULT_FMA_CONFIG, typename T, typename... Extent>
BELAY_INLINE void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                      const LocalTensor<T>& src2, Extent... extent) {
    BELAY_EVALUATE(Fma, src0.GetSize(), (false), src0, src1, src2);
}

template <const SinCosConfig& config = DEFAULT_SINCOS_CONFIG, typename T, typename... Extent>
BELAY_INLINE void SinCos(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                         Extent... extent) {
    belay::device::sinCos(dst0.operand(), dst1.operand(), src.operand(),
                          belay::device::Extent(src.GetSize(), extent...));
}

template <typename T, typename U>
BELAY_INLINE void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count) {
    belay::device::evaluate({belay::MathFunction::IsFinite, belay::device::Extent(count)}, dst.operand(), {src});
}

template <const ClampConfig& config = DEFAULT_CLAMP_CONFIG, typename T, typename U, typename S>
BELAY_INLINE void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& min, const S& max,
                        uint32_t count) {
    using namespace belay::device;
    evaluate({belay::MathFunction::Clamp, Extent(count)}, dst.operand(), {src, SourceOf<T>(min), SourceOf<T>(max)});
}

template <typename T, typename U, typename S, typename V>
BELAY_INLINE void Where(const LocalTensor<T>& dst, const U& src0, const S& src1, const LocalTensor<V>& condition,
                        uint32_t count) {
    using namespace belay::device;
    evaluate({belay::MathFunction::Where, Extent(count)}, dst.operand(),
             {SourceOf<T>(src0), SourceOf<T>(src1), condition});
}

template <typename T, const CumSumConfig& config = defaultCumSumConfig>
BELAY_INLINE void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
                         const LocalTensor<uint8_t>& sharedTmpBuffer, const CumSumInfo& cumSumInfo) {
    belay::device::cumSum(dst.operand(), lastRow.operand(), src.operand(), sharedTmpBuffer, cumSumInfo, config);
}

template <typename T, const CumSumConfig& config = defaultCumSumConfig>
BELAY_INLINE void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
                         const CumSumInfo& cumSumInfo) {
    belay::device::cumSum(dst.operand(), lastRow.operand(), src.operand(), {}, cumSumInfo, config);
}

}  // namespace AscendC

#undef BELAY_MATH_WITH_ALGORITHM
#undef BELAY_CLAMP_AT
#undef BELAY_CONFIG
#undef BELAY_CONFIGURED_OF_ONE
#undef BELAY_CONFIGURED_OF_TWO
#undef BELAY_LOGICAL_WITH_SCALAR
