// Filling registers, moving lanes between them, and reducing them.
#pragma once

#include "belay/reg/call.h"

namespace belay::device {

template <AscendC::ReduceType type>
constexpr RegisterOp reductionFrom(RegisterOp sum) {
    static_assert(type != AscendC::ReduceType::NONE, "a reduction is SUM, MAX or MIN");
    return static_cast<RegisterOp>(static_cast<int>(sum) + static_cast<int>(type));
}

}  // namespace belay::device

namespace AscendC::Reg {

template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename U,
          belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void Move(U& dstReg, U& srcReg, const MaskReg& mask) {
    using namespace belay::device;
    static_assert(mode == MaskMergeMode::MERGING, "Move keeps the lanes that are off: it has no other mode");
    computeInto(RegisterOp::Move, merging(mode), dstReg, &srcReg, nullptr, &mask);
}
template <typename T = DefaultType, typename U, belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void Move(U& dstReg, U& srcReg) {
    belay::device::computeInto(belay::device::RegisterOp::Move, {}, dstReg, &srcReg, nullptr, nullptr);
}

template <typename T = DefaultType, typename U, belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void Select(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {
    belay::device::computeInto(belay::device::RegisterOp::Select, {}, dstReg, &srcReg0, &srcReg1, &mask);
}

template <typename T = DefaultType, typename U, typename S, belay::device::IfRegister<S, T> = 0>
BELAY_INLINE void Duplicate(S& dstReg, U scalarValue) {
    using namespace belay::device;
    computeInto<S, S>(RegisterOp::Duplicate, {}, dstReg, nullptr, nullptr, nullptr, elementBits<S>(scalarValue));
}
template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U, typename S,
          std::enable_if_t<!std::is_same_v<U, S>, belay::device::IfRegister<S, T>> = 0>
BELAY_INLINE void Duplicate(S& dstReg, U scalarValue, MaskReg& mask) {
    using namespace belay::device;
    computeInto<S, S>(RegisterOp::Duplicate, merging(mode), dstReg, nullptr, nullptr, &mask,
                      elementBits<S>(scalarValue));
}
template <typename T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename S, belay::device::IfRegister<S, T> = 0>
BELAY_INLINE void Duplicate(S& dstReg, S& srcReg, MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::Duplicate, merging(mode, modes(pos)), dstReg, &srcReg, nullptr, &mask);
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U, typename S,
          belay::device::IfRegister<S, T> = 0>
BELAY_INLINE void Arange(S& dstReg, U scalarValue) {
    using namespace belay::device;
    computeInto<S, S>(RegisterOp::Arange, modes(order), dstReg, nullptr, nullptr, nullptr, elementBits<S>(scalarValue));
}

#define BELAY_REG_SHUFFLE(name)                                                                                        \
    template <typename T = DefaultType, typename U, belay::device::IfRegister<U, T> = 0>                               \
    BELAY_INLINE void name(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1) {                                           \
        using namespace belay::device;                                                                                 \
        compute(                                                                                                       \
            {RegisterOp::name, kShapeOf<U>, kShapeOf<U>, {}, {&dstReg0, &dstReg1}, {&srcReg0, &srcReg1}, nullptr, 0}); \
    }
#define BELAY_REG_RESIZE(name)                                                                                        \
    template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S, \
              typename V, belay::device::IfRegister<S, T> = 0>                                                        \
    BELAY_INLINE void name(S& dstReg, V& srcReg) {                                                                    \
        using namespace belay::device;                                                                                \
        computeInto(RegisterOp::name, modes(part), dstReg, &srcReg, nullptr, nullptr);                                \
    }
#define BELAY_REG_REDUCE(name, sum)                                                                                  \
    template <ReduceType type = ReduceType::SUM, typename T = DefaultType, typename U = DefaultType,                 \
              MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V, belay::device::IfRegister<S> = 0> \
    BELAY_INLINE void name(S& dstReg, const V& srcReg, const MaskReg& mask) {                                        \
        using namespace belay::device;                                                                               \
        computeInto(reductionFrom<type>(RegisterOp::sum), merging(mode), dstReg, &srcReg, nullptr, &mask);           \
    }

BELAY_REG_SHUFFLE(Interleave)
BELAY_REG_SHUFFLE(DeInterleave)
BELAY_REG_RESIZE(Pack)
BELAY_REG_RESIZE(UnPack)
BELAY_REG_REDUCE(Reduce, ReduceSum)
BELAY_REG_REDUCE(ReduceDataBlock, BlockSum)

#undef BELAY_REG_REDUCE
#undef BELAY_REG_RESIZE
#undef BELAY_REG_SHUFFLE

template <ReduceType type, typename T, MaskMergeMode mode, typename U, belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void ReduceDataBlock(U& dstReg, const U& srcReg, const MaskReg& mask) {
    ReduceDataBlock<type, T, T, mode>(dstReg, srcReg, mask);
}

template <PairReduce type = PairReduce::SUM, typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename U, belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::PairSum, merging(mode), dstReg, &srcReg, nullptr, &mask);
}

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType mode, HistogramsType type, typename S,
          typename V>
BELAY_INLINE void Histograms(V& dstReg, S& srcReg, MaskReg& mask) {
    using namespace belay::device;
    static_assert(mode <= HistogramsBinType::BIN1, "a register holds half of the 256 counts: use BIN0 or BIN1");
    computeInto(RegisterOp::Histograms, modes(mode, type), dstReg, &srcReg, nullptr, &mask);
}

template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U,
          belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void Squeeze(U& dstReg, U& srcReg, MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::Squeeze, modes(store), dstReg, &srcReg, nullptr, &mask);
}

template <typename T = DefaultType, typename U, belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void Unsqueeze(U& dstReg, MaskReg& mask) {
    belay::device::computeInto<U, U>(belay::device::RegisterOp::Unsqueeze, {}, dstReg, nullptr, nullptr, &mask);
}

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V,
          belay::device::IfRegister<S, T> = 0, belay::device::IfRegister<V, U> = 0>
BELAY_INLINE void Gather(S& dstReg, S& srcReg, V& indexReg) {
    static_assert(sizeof(S) == sizeof(V) && sizeof(typename S::ActualT) == sizeof(typename V::ActualT),
                  "indices are as wide as the elements");
    belay::device::computeInto(belay::device::RegisterOp::Permute, {}, dstReg, &srcReg, &indexReg, nullptr);
}

}  // namespace AscendC::Reg
