// The element-wise activations. `extent` is sharedTmpBuffer, the count, both or neither.
#pragma once

#include "belay/library/math_call.h"

// Here half is computed in float, whatever highPrecision says.
#define BELAY_GELU(Name)                                                                                \
    template <typename T, bool highPrecision = false, bool highPerformance = false, typename... Extent> \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Extent... extent) {    \
        BELAY_EVALUATE(Name, src.GetSize(), (false, 0, 0, highPerformance), src);                       \
    }

namespace AscendC {

BELAY_MATH_OF_ONE(Sigmoid)
BELAY_MATH_OF_ONE(Silu)
BELAY_GELU(Gelu)
BELAY_GELU(FasterGelu)
BELAY_GELU(FasterGeluV2)
BELAY_MATH_OF_TWO(GeGLU)
BELAY_MATH_OF_TWO(ReGlu)

template <typename T, bool isReuseSource = false>
BELAY_INLINE void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize, PrimT<T> scalarValue) {
    using namespace belay::device;
    evaluate({belay::MathFunction::Swish, Extent(dataSize)}, dst.operand(), {src, SourceOf<T>(scalarValue)});
}

template <typename T, bool isReuseSource = false, typename... Extent>
BELAY_INLINE void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                         float scalarValue, Extent... extent) {
    BELAY_EVALUATE(SwiGLU, src0.GetSize(), (isReuseSource), src0, src1, belay::device::SourceOf<float>(scalarValue));
}

}  // namespace AscendC

#undef BELAY_GELU
