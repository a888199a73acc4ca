// Softmax along the rows of a matrix, its forms for attention in blocks, and its gradient.
#pragma once

#include "belay/library/both_forms.h"
#include "belay/library/softmax_tiling.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    constexpr SoftmaxConfig(bool checks) : isCheckTiling(checks) {}
    constexpr SoftmaxConfig(bool checks, uint32_t rows, uint32_t columns,
                            SoftmaxMode outputs = SoftmaxMode::SOFTMAX_NORMAL)
        : isCheckTiling(checks), oriSrcM(rows), oriSrcK(columns), mode(outputs) {}

    bool isCheckTiling = true;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};

// With padding, and without. Left empty, it is the shape that the source tensor carries.
struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

struct SoftMaxParams {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375F;
};

// Kernels borrow these two for a softmax of their own.
struct LastAxisShapeND {
    uint32_t m, k;
};
struct ReduceLastND {
    uint32_t originalSrcM, originalSrcK, srcM, srcK, dstM, dstK;
};

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t dataTypeSize1,
                                                 uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                 bool /*isUpdate*/ = false, bool isBasicBlock = false,
                                                 bool isDataFormatNZ = false, bool isFlashOutputBrc = false) {
    using namespace belay::softmax;
    const uint32_t perBlock = dataTypeSize2 == 0 ? 0 : 32 / dataTypeSize2;
    const bool basic = isBasicBlock && !isDataFormatNZ && suitsBasicBlocks(shape.srcM, shape.srcK);
    const uint64_t perRow =
        isDataFormatNZ ? uint64_t{shape.srcK} + 48 : flashRowFloats(shape.srcK, dataTypeSize1, perBlock, basic);
    const uint32_t band = bandOf(localWorkSpaceSize / sizeof(float) / perRow, shape.srcM);
    return inBands(shape.srcM, shape.srcK, perBlock,
                   bandOf(basic ? evenBand(band, shape.srcM, shape.srcK) : band, shape.srcM,
                          isFlashOutputBrc && dataTypeSize1 == 2 ? 16 : 8));
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t dataTypeSize1,
                                                     uint32_t dataTypeSize2, uint32_t localWorkSpaceFloats,
                                                     bool isUpdate = false, bool isBasicBlock = false,
                                                     bool isDataFormatNZ = false, bool isFlashOutputBrc = false) {
    return SoftMaxFlashV2TilingFunc({srcM, srcK, srcM, srcK}, dataTypeSize1, dataTypeSize2,
                                    localWorkSpaceFloats * sizeof(float), isUpdate, isBasicBlock, isDataFormatNZ,
                                    isFlashOutputBrc);
}

}  // namespace AscendC

namespace belay::device {

struct SoftmaxSource {
    Operand operand;
    AscendC::SoftMaxShapeInfo shape;
    uint32_t tiledRows;
    uint32_t tiledColumns;
    bool isNz;
    bool basicBlocks;
    AscendC::SoftmaxConfig config;
};

// A value of each for each row.
struct SoftmaxTotals {
    Operand sum;
    Operand max;
};

// The totals of the blocks before this one, and where their correction goes. None is touched unless `continues`.
struct SoftmaxHistory {
    bool continues;
    SoftmaxTotals totals;
    Operand expMax;
};

AscendC::SoftMaxShapeInfo rowsOfShape(const AscendC::ShapeInfo& shape);

template <typename T, typename Tiling>
BELAY_INLINE SoftmaxSource softmaxSource(const AscendC::LocalTensor<T>& src, const Tiling& tiling,
                                         const AscendC::SoftMaxShapeInfo& shape, bool isNz, bool basicBlocks = false,
                                         const AscendC::SoftmaxConfig& config = AscendC::SOFTMAX_DEFAULT_CFG) {
    const bool given = shape.srcM != 0 && shape.srcK != 0;
    return {src.operand(), given ? shape : rowsOfShape(src.GetShapeInfo()), tiling.srcM, tiling.srcK, isNz, basicBlocks,
            config};
}

BELAY_ON_VECTOR void softmax(const Operand& dst, const SoftmaxSource& src, const Temporary& tmp);
BELAY_ON_VECTOR void softmax(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src,
                             const Temporary& tmp);
BELAY_ON_VECTOR void logSoftmax(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src,
                                const Temporary& tmp);
BELAY_ON_VECTOR void softmaxByTotals(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src,
                                     const Temporary& tmp);
BELAY_ON_VECTOR void flashSoftmax(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src,
                                  const Temporary& tmp, const SoftmaxHistory& history);
// `blockMax`, if there is one, gets the maxima of this block alone.
BELAY_ON_VECTOR void flashSoftmaxV2(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src,
                                    const Temporary& tmp, const SoftmaxHistory& history,
                                    const Operand* blockMax = nullptr);
BELAY_ON_VECTOR void flashSoftmaxV3(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src,
                                    const Temporary& tmp, const SoftmaxHistory& history, const Operand& mean,
                                    const Operand& meanBefore, const AscendC::SoftMaxParams& params);
BELAY_ON_VECTOR void softmaxGradient(const char* api, const Operand& dst, const Operand& grad, const SoftmaxSource& src,
                                     const Temporary& tmp, bool frontOnly);
BELAY_ON_VECTOR bool replaceRows(const Operand& results, const Operand& max, uint32_t maxBits, uint64_t valueBits,
                                 const AscendC::SoftMaxShapeInfo& shape, bool isNz, bool packed);

}  // namespace belay::device

namespace AscendC {

// D, the type of the data, and S, that of the totals, come from the tensors, since half may have totals in float.
// isReuseSource only allows the source to be overwritten.
#define BELAY_SOFTMAX_OPTIONS                                                           \
    bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
         const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define BELAY_SOURCE belay::device::softmaxSource(src, tiling, shape, isDataFormatNZ, isBasicBlock, config)
#define BELAY_HISTORY \
    { isUpdate, {inSum.operand(), inMax.operand()}, expMax.operand() }

#define BELAY_SOFTMAX(Name, function, tmp, ...)                                                             \
    template <typename T = void, BELAY_SOFTMAX_OPTIONS, typename D, typename S>                             \
    BELAY_INLINE void Name(const LocalTensor<D>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, \
                           const LocalTensor<D>& src, __VA_ARGS__ const SoftMaxTiling& tiling,              \
                           const SoftMaxShapeInfo& shape = {}) {                                            \
        belay::device::function(dst.operand(), {sum.operand(), max.operand()}, BELAY_SOURCE, tmp);          \
    }

#define BELAY_CALLS(tmp, ...)                                                                                          \
    BELAY_SOFTMAX(SoftMax, softmax, tmp, __VA_ARGS__)                                                                  \
    BELAY_SOFTMAX(SimpleSoftMax, softmaxByTotals, tmp, __VA_ARGS__)                                                    \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false,                                       \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                                                       \
    BELAY_INLINE void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                    \
                              __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {           \
        belay::device::softmax(dst.operand(), belay::device::softmaxSource(src, tiling, shape, false, false, config),  \
                               tmp);                                                                                   \
    }                                                                                                                  \
    template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false, typename D, typename S>        \
    BELAY_INLINE void SoftmaxFlash(                                                                                    \
        const LocalTensor<D>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, const LocalTensor<D>& src,    \
        const LocalTensor<D>& expMax, const LocalTensor<S>& inSum, const LocalTensor<S>& inMax,                        \
        __VA_ARGS__ const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& shape = {}) {          \
        belay::device::flashSoftmax(dst.operand(), {sum.operand(), max.operand()},                                     \
                                    belay::device::softmaxSource(src, tiling, shape, false, isBasicBlock), tmp,        \
                                    BELAY_HISTORY);                                                                    \
    }                                                                                                                  \
    template <typename T = void, bool isUpdate = false, BELAY_SOFTMAX_OPTIONS, typename D, typename S>                 \
    BELAY_INLINE void SoftmaxFlashV2(const LocalTensor<D>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,  \
                                     const LocalTensor<D>& src, const LocalTensor<D>& expMax,                          \
                                     const LocalTensor<S>& inSum, const LocalTensor<S>& inMax,                         \
                                     __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {    \
        belay::device::flashSoftmaxV2(dst.operand(), {sum.operand(), max.operand()}, BELAY_SOURCE, tmp,                \
                                      BELAY_HISTORY);                                                                  \
    }                                                                                                                  \
    template <typename T, bool isUpdate = false, BELAY_SOFTMAX_OPTIONS>                                                \
    BELAY_INLINE void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<T>& reduceMax,                       \
                                     const LocalTensor<T>& sum, const LocalTensor<T>& max, const LocalTensor<T>& src,  \
                                     const LocalTensor<T>& expMax, const LocalTensor<T>& inSum,                        \
                                     const LocalTensor<T>& inMax, __VA_ARGS__ const SoftMaxTiling& tiling,             \
                                     const SoftMaxShapeInfo& shape = {}) {                                             \
        const belay::device::Operand blockMax = reduceMax.operand();                                                   \
        belay::device::flashSoftmaxV2(dst.operand(), {sum.operand(), max.operand()}, BELAY_SOURCE, tmp, BELAY_HISTORY, \
                                      &blockMax);                                                                      \
    }                                                                                                                  \
    template <typename T, typename U, bool isUpdate = false, BELAY_SOFTMAX_OPTIONS>                                    \
    BELAY_INLINE void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<U>& mean, const LocalTensor<U>& sum, \
                                     const LocalTensor<U>& max, const LocalTensor<T>& src,                             \
                                     const LocalTensor<T>& expMax, const LocalTensor<U>& inMean,                       \
                                     const LocalTensor<U>& inSum, const LocalTensor<U>& inMax,                         \
                                     __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxParams& params) {           \
        const SoftMaxShapeInfo shape{params.srcM, params.srcK, params.oriSrcM, params.oriSrcK};                        \
        belay::device::flashSoftmaxV3(dst.operand(), {sum.operand(), max.operand()}, BELAY_SOURCE, tmp, BELAY_HISTORY, \
                                      mean.operand(), inMean.operand(), params);                                       \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>                                     \
    BELAY_INLINE void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,    \
                                  __VA_ARGS__ const SoftMaxTiling& tiling, bool isFront = false,                       \
                                  const SoftMaxShapeInfo& shape = {}) {                                                \
        belay::device::softmaxGradient("SoftmaxGrad", dst.operand(), grad.operand(),                                   \
                                       belay::device::softmaxSource(src, tiling, shape, isDataFormatNZ), tmp,          \
                                       isFront);                                                                       \
    }                                                                                                                  \
    template <typename T, bool isBasicBlock = false, bool isDataFormatNZ = false>                                      \
    BELAY_INLINE void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad,                          \
                                       const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling& tiling,             \
                                       const SoftMaxShapeInfo& shape = {}) {                                           \
        belay::device::softmaxGradient("SoftmaxGradFront", dst.operand(), grad.operand(),                              \
                                       belay::device::softmaxSource(src, tiling, shape, isDataFormatNZ, isBasicBlock), \
                                       tmp, true);                                                                     \
    }
BELAY_BOTH_FORMS(BELAY_CALLS)
#undef BELAY_CALLS
#undef BELAY_SOFTMAX
#undef BELAY_HISTORY
#undef BELAY_SOURCE
#undef BELAY_SOFTMAX_OPTIONS

// To base 10.
template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>
BELAY_INLINE void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                             const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
                             const LogSoftMaxTiling& /*tiling*/, const SoftMaxShapeInfo& shape = {}) {
    // The chip's routine makes its own tiling.
    belay::device::logSoftmax(dst.operand(), {sum.operand(), max.operand()},
                              belay::device::softmaxSource(src, SoftMaxTiling{}, shape, isDataFormatNZ),
                              sharedTmpBuffer);
}

template <typename T1, typename T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
BELAY_INLINE bool AdjustSoftMaxRes(const LocalTensor<T1>& softMaxRes, const LocalTensor<T2>& maxTensor, uint32_t from,
                                   PrimT<T1> to, const SoftMaxShapeInfo& shape) {
    return belay::device::replaceRows(softMaxRes.operand(), maxTensor.operand(), from, belay::device::scalarBits(to),
                                      shape, isDataFormatNZ, stepSizeMode != 0);
}

}  // namespace AscendC
