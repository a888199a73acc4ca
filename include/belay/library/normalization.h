// Normalisation by means and variances: of rows, columns or groups, at once or by Welford's method, and its gradient.
#pragma once

#include "belay/library/both_forms.h"
#include "belay/library/normalization_tiling.h"
#include "belay/library/reduce_pattern.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};

struct WelfordUpdateConfig {
    constexpr WelfordUpdateConfig(bool carriesRest) : isInplace(carriesRest) {}
    bool isInplace = false;
};

struct WelfordFinalizeConfig {
    constexpr WelfordFinalizeConfig(bool corrects) : isCorrection(corrects) {}
    bool isCorrection = false;
};

constexpr LayerNormConfig GetLayerNormNormalConfig() { return {}; }
constexpr NormalizeConfig GetNormalizeConfig(bool isNoBeta, bool isNoGamma) {
    return {ReducePattern::AR, -1, isNoBeta, isNoGamma, false};
}

inline constexpr LayerNormConfig LNCFG_NORM = {};
inline constexpr NormalizeConfig NLCFG_NORM = GetNormalizeConfig(false, false);
inline constexpr NormalizeConfig NLCFG_NOBETA = GetNormalizeConfig(true, false);
inline constexpr NormalizeConfig NLCFG_NOGAMMA = GetNormalizeConfig(false, true);
inline constexpr NormalizeConfig NLCFG_NOOPT = GetNormalizeConfig(true, true);
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {false};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {false};

struct LayerNormPara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct NormalizePara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateParam {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t abComputeLength;
    float nRec;
};

struct WelfordFinalizePara {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t headCount;
    uint32_t headCountLength;
    uint32_t tailCount;
    uint32_t tailCountLength;
    float abRec;
    float rRec;
    float rRecWithCorrection = 0;
};

}  // namespace AscendC

namespace belay::device {

// `spread` holds variances, or the inverses of standard deviations.
struct Moments {
    Operand mean;
    Operand spread;
};

struct Normalization {
    Operand dst;
    Operand src;
    Operand gamma;
    Operand beta;
    float epsilon;
    bool reusesSource;
};

BELAY_ON_VECTOR void layerNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp,
                               const LayerNormTiling& tiling);
BELAY_ON_VECTOR void layerNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp,
                               const LayerNormSeparateTiling& tiling, const AscendC::LayerNormPara& shape,
                               const AscendC::LayerNormConfig& config);
BELAY_ON_VECTOR void normalize(const Normalization& norm, const Moments& given, const Operand& rstd,
                               const Temporary& tmp, const AscendC::NormalizePara& shape,
                               const AscendC::NormalizeConfig& config);
BELAY_ON_VECTOR void deepNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp,
                              const DeepNormTiling& tiling, const Operand& sublayer, float alpha);
BELAY_ON_VECTOR void groupNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp,
                               const GroupNormTiling& tiling);
BELAY_ON_VECTOR void batchNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp,
                               const BatchNormTiling& tiling, bool basicBlocks);
// Has no beta.
BELAY_ON_VECTOR void rmsNorm(const Normalization& norm, const Temporary& tmp, const RmsNormTiling& tiling);
// norm.dst gets the gradient of the source, and `standardized` the source as it was before gamma and beta.
BELAY_ON_VECTOR void layerNormGradient(const Normalization& norm, const Moments& given, const Operand& standardized,
                                       const Operand& dy, const Temporary& tmp, const LayerNormGradTiling& tiling,
                                       AscendC::DataFormat format);
BELAY_ON_VECTOR void affineGradient(const Operand& gamma, const Operand& beta, const Operand& standardized,
                                    const Operand& dy, const Temporary& tmp, const LayerNormGradBetaTiling& tiling);
BELAY_ON_VECTOR void welfordUpdate(const Moments& dst, const Moments& before, const Operand& src, const Temporary& tmp,
                                   const AscendC::WelfordUpdateParam& params, bool carriesRest, bool reusesSource);
BELAY_ON_VECTOR void welfordFinalize(const Moments& dst, const Moments& lanes, const Operand* counts,
                                     const Temporary& tmp, const AscendC::WelfordFinalizePara& params, bool corrects);

}  // namespace belay::device

namespace AscendC {

// isReuseSource only allows the source to be overwritten, and isBasicBlock is a hint. Both change the buffer's size.
#define BELAY_NORM \
    { dst.operand(), src.operand(), gamma.operand(), beta.operand(), static_cast<float>(epsilon), isReuseSource }
#define BELAY_MOMENTS \
    { mean.operand(), variance.operand() }
#define BELAY_NORM_TENSORS(Moment, Weight)                                                        \
    const LocalTensor<T>&dst, const LocalTensor<Moment>&mean, const LocalTensor<Moment>&variance, \
        const LocalTensor<T>&src, const LocalTensor<Weight>&gamma, const LocalTensor<Weight>&beta
#define BELAY_WELFORD_TENSORS(T)                                                           \
    const LocalTensor<T>&mean, const LocalTensor<T>&variance, const LocalTensor<T>&inMean, \
        const LocalTensor<T>&inVariance

#define BELAY_CALLS(tmp, ...)                                                                                          \
    template <typename T, bool isReuseSource = false>                                                                  \
    BELAY_INLINE void LayerNorm(BELAY_NORM_TENSORS(T, T), __VA_ARGS__ PrimT<T> epsilon,                                \
                                const LayerNormTiling& tiling) {                                                       \
        belay::device::layerNorm(BELAY_NORM, BELAY_MOMENTS, tmp, tiling);                                              \
    }                                                                                                                  \
    template <typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>          \
    BELAY_INLINE void LayerNorm(BELAY_NORM_TENSORS(float, U), float epsilon, __VA_ARGS__ const LayerNormPara& para,    \
                                const LayerNormSeparateTiling& tiling) {                                               \
        belay::device::layerNorm(BELAY_NORM, BELAY_MOMENTS, tmp, tiling, para, config);                                \
    }                                                                                                                  \
    template <typename U, typename T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>          \
    BELAY_INLINE void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd,                             \
                                const LocalTensor<float>& mean, const LocalTensor<float>& variance,                    \
                                const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta,    \
                                __VA_ARGS__ float epsilon, const NormalizePara& para) {                                \
        belay::device::normalize(BELAY_NORM, BELAY_MOMENTS, rstd.operand(), tmp, para, config);                        \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                                       \
    BELAY_INLINE void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,  \
                               const LocalTensor<T>& src, const LocalTensor<T>& gx, const LocalTensor<T>& beta,        \
                               const LocalTensor<T>& gamma, __VA_ARGS__ PrimT<T> alpha, PrimT<T> epsilon,              \
                               const DeepNormTiling& tiling) {                                                         \
        belay::device::deepNorm(BELAY_NORM, BELAY_MOMENTS, tmp, tiling, gx.operand(), static_cast<float>(alpha));      \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    BELAY_INLINE void GroupNorm(BELAY_NORM_TENSORS(T, T), __VA_ARGS__ PrimT<T> epsilon,                                \
                                const GroupNormTiling& tiling) {                                                       \
        belay::device::groupNorm(BELAY_NORM, BELAY_MOMENTS, tmp, tiling);                                              \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                                       \
    BELAY_INLINE void BatchNorm(BELAY_NORM_TENSORS(T, T), __VA_ARGS__ PrimT<T> epsilon,                                \
                                const BatchNormTiling& tiling) {                                                       \
        belay::device::batchNorm(BELAY_NORM, BELAY_MOMENTS, tmp, tiling, isBasicBlock);                                \
    }                                                                                                                  \
    template <typename T, bool isBasicBlock = false>                                                                   \
    BELAY_INLINE void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,       \
                              __VA_ARGS__ PrimT<T> epsilon, const RmsNormTiling& tiling) {                             \
        belay::device::rmsNorm(                                                                                        \
            {dst.operand(), src.operand(), gamma.operand(), {}, static_cast<float>(epsilon), false}, tmp, tiling);     \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    BELAY_INLINE void LayerNormGrad(const LocalTensor<T>& dx, const LocalTensor<T>& resForGamma,                       \
                                    const LocalTensor<T>& dy, const LocalTensor<T>& x, const LocalTensor<T>& variance, \
                                    const LocalTensor<T>& mean, const LocalTensor<T>& gamma,                           \
                                    __VA_ARGS__ PrimT<T> epsilon, const LayerNormGradTiling& tiling,                   \
                                    const LayerNormGradShapeInfo& shapeInfo = {}) {                                    \
        belay::device::layerNormGradient(                                                                              \
            {dx.operand(), x.operand(), gamma.operand(), {}, static_cast<float>(epsilon), isReuseSource},              \
            BELAY_MOMENTS, resForGamma.operand(), dy.operand(), tmp, tiling, shapeInfo.dataFormat);                    \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    BELAY_INLINE void LayerNormGradBeta(const LocalTensor<T>& pdGamma, const LocalTensor<T>& pdBeta,                   \
                                        const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy,                   \
                                        __VA_ARGS__ const LayerNormGradBetaTiling& tiling) {                           \
        belay::device::affineGradient(pdGamma.operand(), pdBeta.operand(), resForGamma.operand(), dy.operand(), tmp,   \
                                      tiling);                                                                         \
    }                                                                                                                  \
    template <typename T, typename U, bool isReuseSource = false,                                                      \
              const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>                                                \
    BELAY_INLINE void WelfordUpdate(BELAY_WELFORD_TENSORS(U), const LocalTensor<T>& src,                               \
                                    __VA_ARGS__ const WelfordUpdateParam& para) {                                      \
        belay::device::welfordUpdate(BELAY_MOMENTS, {inMean.operand(), inVariance.operand()}, src.operand(), tmp,      \
                                     para, config.isInplace, isReuseSource);                                           \
    }                                                                                                                  \
    template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>                \
    BELAY_INLINE void WelfordFinalize(BELAY_WELFORD_TENSORS(float), __VA_ARGS__ const WelfordFinalizePara& para) {     \
        belay::device::welfordFinalize(BELAY_MOMENTS, {inMean.operand(), inVariance.operand()}, nullptr, tmp, para,    \
                                       config.isCorrection);                                                           \
    }                                                                                                                  \
    template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>                \
    BELAY_INLINE void WelfordFinalize(BELAY_WELFORD_TENSORS(float), const LocalTensor<int32_t>& counts,                \
                                      __VA_ARGS__ const WelfordFinalizePara& para) {                                   \
        const belay::device::Operand weights = counts.operand();                                                       \
        belay::device::welfordFinalize(BELAY_MOMENTS, {inMean.operand(), inVariance.operand()}, &weights, tmp, para,   \
                                       config.isCorrection);                                                           \
    }
BELAY_BOTH_FORMS(BELAY_CALLS)
#undef BELAY_CALLS
#undef BELAY_WELFORD_TENSORS
#undef BELAY_NORM_TENSORS
#undef BELAY_MOMENTS
#undef BELAY_NORM

}  // namespace AscendC
