// How the element-wise functions of the high-level library reach it.
#pragma once

#include <initializer_list>

#include "belay/library/math_function.h"
#include "belay/library/temporary.h"

namespace belay::device {

// The arguments that end a call: sharedTmpBuffer, the count, both or neither. `size` is the count by default.
struct Extent {
    using Buffer = AscendC::LocalTensor<uint8_t>;

    BELAY_INLINE explicit Extent(uint32_t size) : count(size) {}
    BELAY_INLINE Extent(uint32_t, uint32_t calCount) : count(calCount) {}
    BELAY_INLINE Extent(uint32_t size, const Buffer& buffer) : temporary(buffer), count(size) {}
    BELAY_INLINE Extent(uint32_t, const Buffer& buffer, uint32_t calCount) : temporary(buffer), count(calCount) {}

    Temporary temporary;
    uint32_t count;
};

// A tensor, a scalar, or the first element of a tensor as a scalar.
struct Source {
    enum class Form : uint8_t { Tensor, Scalar, Element };

    template <typename T>
    BELAY_INLINE Source(const AscendC::LocalTensor<T>& tensor, Form as = Form::Tensor)
        : operand(tensor.operand()), form(as) {}
    BELAY_INLINE explicit Source(const Operand& tensor) : operand(tensor), form(Form::Tensor) {}
    BELAY_INLINE Source(ElementType type, uint64_t scalar) : bits(scalar), form(Form::Scalar) { operand.type = type; }

    Operand operand = {};
    uint64_t bits = 0;
    Form form;
};

// A parameter that takes a tensor of T or a scalar.
template <typename T>
struct TensorOrScalar : Source {
    using Parameter = TensorOrScalar;  // keeps T from being deduced
    using Element = AscendC::PrimT<T>;

    BELAY_INLINE TensorOrScalar(const AscendC::LocalTensor<T>& tensor) : Source(tensor), size(tensor.GetSize()) {}
    template <typename Scalar, typename = decltype(static_cast<Element>(Scalar()))>
    BELAY_INLINE TensorOrScalar(Scalar scalar)
        : Source(kElementType<Element>, scalarBits(static_cast<Element>(scalar))) {}

    uint32_t size = 0;
};

template <typename T>
using SourceOf = typename TensorOrScalar<T>::Parameter;

struct MathCall {
    MathFunction function;
    Extent extent;
    bool reusesSource = false;     // lowers the least temporary buffer; the source is never written
    int algorithm = 0;             // the function's own enumerator
    uint32_t terms = 0;            // of Exp's series, or Fmod's iterations
    bool highPerformance = false;  // multiplies by Reciprocal in place of a division
};

BELAY_ON_VECTOR void evaluate(const MathCall& call, const Operand& dst, std::initializer_list<Source> sources);

}  // namespace belay::device

// Templates cannot make names, so each shape of call is a macro.

#define BELAY_EVALUATE(Name, size, options, ...)                                                                     \
    belay::device::evaluate({belay::MathFunction::Name, belay::device::Extent(size, extent...), BELAY_LIST options}, \
                            dst.operand(), {__VA_ARGS__})

#define BELAY_MATH_OF_ONE(Name)                                                                      \
    template <typename T, bool isReuseSource = false, typename... Extent>                            \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Extent... extent) { \
        BELAY_EVALUATE(Name, src.GetSize(), (isReuseSource), src);                                   \
    }

#define BELAY_MATH_OF_TWO(Name)                                                                               \
    template <typename T, bool isReuseSource = false, typename... Extent>                                     \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                           Extent... extent) {                                                                \
        BELAY_EVALUATE(Name, src0.GetSize(), (isReuseSource), src0, src1);                                    \
    }
