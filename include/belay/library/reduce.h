// Reductions along one axis of a matrix.
#pragma once

#include "belay/library/both_forms.h"
#include "belay/library/reduce_pattern.h"

namespace AscendC {

// `outter` rows of `inner` elements, of which the first `n` count.
struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

}  // namespace AscendC

namespace belay::device {

struct AxisRequest {
    AxisReduction reduction;
    AscendC::ReducePattern pattern;
    const uint32_t* shape;
    bool padded;
    bool reusesSource;
};

BELAY_ON_VECTOR void reduceAxis(const Operand& dst, const Operand& src, const Temporary& tmp,
                                const AxisRequest& request);
BELAY_ON_VECTOR void sumOfRows(const Operand& dst, const Operand& src, const Temporary& tmp,
                               const AscendC::SumParams& params, int32_t axis);
BELAY_ON_VECTOR void meanOfRows(const Operand& dst, const Operand& src, const Temporary& tmp,
                                const AscendC::SumParams& params, int32_t axis, ElementType accumulator);
BELAY_ON_VECTOR void sumOfXor(const Operand& dst, const Operand& src0, const Operand& src1, const Temporary& tmp,
                              uint32_t count, bool reusesSource);

}  // namespace belay::device

namespace AscendC {

// isReuseSource only allows the source to be overwritten, and isBasicBlock is a hint.
#define BELAY_AXIS_REDUCTION(name, tmp, ...)                                                              \
    template <class T, class pattern, bool isReuseSource = false>                                         \
    BELAY_INLINE void Reduce##name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                                   __VA_ARGS__ const uint32_t srcShape[], bool srcInnerPad) {             \
        belay::device::reduceAxis(                                                                        \
            dst.operand(), src.operand(), tmp,                                                            \
            {belay::device::AxisReduction::name, pattern::kValue, srcShape, srcInnerPad, isReuseSource}); \
    }

#define BELAY_CALLS(tmp, ...)                                                                                          \
    BELAY_AXIS_REDUCTION(Sum, tmp, __VA_ARGS__)                                                                        \
    BELAY_AXIS_REDUCTION(Mean, tmp, __VA_ARGS__)                                                                       \
    BELAY_AXIS_REDUCTION(Max, tmp, __VA_ARGS__)                                                                        \
    BELAY_AXIS_REDUCTION(Min, tmp, __VA_ARGS__)                                                                        \
    BELAY_AXIS_REDUCTION(Any, tmp, __VA_ARGS__)                                                                        \
    BELAY_AXIS_REDUCTION(All, tmp, __VA_ARGS__)                                                                        \
    BELAY_AXIS_REDUCTION(Prod, tmp, __VA_ARGS__)                                                                       \
    template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>               \
    BELAY_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const SumParams& params) { \
        belay::device::sumOfRows(dst.operand(), src.operand(), tmp, params, reduceDim);                                \
    }                                                                                                                  \
    template <typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false,                 \
              int32_t reduceDim = -1>                                                                                  \
    BELAY_INLINE void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                       \
                           __VA_ARGS__ const MeanParams& params) {                                                     \
        belay::device::meanOfRows(dst.operand(), src.operand(), tmp, {params.outter, params.inner, params.n},          \
                                  reduceDim, belay::kElementType<PrimT<accType>>);                                     \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    BELAY_INLINE void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,  \
                                   __VA_ARGS__ uint32_t calCount) {                                                    \
        belay::device::sumOfXor(dst.operand(), src0.operand(), src1.operand(), tmp, calCount, isReuseSource);          \
    }
BELAY_BOTH_FORMS(BELAY_CALLS)
#undef BELAY_CALLS
#undef BELAY_AXIS_REDUCTION

}  // namespace AscendC
