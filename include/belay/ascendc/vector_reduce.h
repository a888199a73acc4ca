// Sums, maxima and minima of pairs, blocks, repeats and whole tensors.
#pragma once

#include "belay/ascendc/lanes.h"

namespace AscendC {

enum class ReduceType { NONE = -1, SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace belay::device {

// What gives one result.
enum class ReduceGroup : uint8_t { Pair, Block, Repeat };

struct Reduction {
    const char* api;
    AscendC::ReduceType type;
    ReduceGroup group;
    int32_t dstRepeatStride;  // in units of the results of one repeat
    int32_t srcBlockStride;
    int32_t srcRepeatStride;
    AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_VALUE_INDEX;
};

// One instruction.
BELAY_ON_VECTOR void reduce(const Reduction& how, const Operand& dst, const Operand& src, const LaneChoice& lanes);
// One instruction that adds the sums of its repeats, in order, into the sum register and writes no memory.
BELAY_ON_VECTOR void accumulate(const Operand& src, const LaneChoice& lanes, Strides strides);

// The routines that reduce a whole tensor. With CountInRegister, lanes.mask[0] is still the count that was passed.
BELAY_ON_VECTOR void reduceSum(const Operand& dst, const Operand& src, const Operand& work, const LaneChoice& lanes,
                               int32_t srcRepeatStride);
BELAY_ON_VECTOR void reduceExtreme(AscendC::ReduceType type, const Operand& dst, const Operand& src,
                                   const Operand& work, const LaneChoice& lanes, int32_t srcRepeatStride,
                                   bool withIndex);

BELAY_ON_VECTOR uint64_t sumRegister(const char* api);
// The value in the low half and its index in the high half.
BELAY_ON_VECTOR uint64_t extremeRegister(const char* api);

template <typename T>
BELAY_INLINE T lowBitsAs(uint64_t bits) {
    using Word = std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
    return __builtin_bit_cast(T, static_cast<Word>(bits));
}

// T is the type that was reduced. Out is the same, or uint32_t for its bits.
template <typename T, typename Out>
BELAY_INLINE void readExtreme(const char* api, Out& value, Out& index) {
    const uint64_t bits = extremeRegister(api);
    value = lowBitsAs<Out>(sizeof(T) == 2 ? bits & 0xFFFF : bits);
    index = lowBitsAs<Out>(bits >> 32);
}

}  // namespace belay::device

namespace AscendC {

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
BELAY_INLINE void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, belay::device::MaskArgument mask,
                               int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                               ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    belay::device::reduce({"ReduceRepeat", reduceType, belay::device::ReduceGroup::Repeat, dstRepStride, srcBlkStride,
                           srcRepStride, order},
                          dst.operand(), src.operand(), mask.repeated<U, isSetMask>(repeatTime));
}

#define BELAY_REDUCE(name, type, group, Source, ...)                                                             \
    belay::device::reduce(                                                                                       \
        {#name, type, belay::device::ReduceGroup::group, dstRepStride, srcBlkStride, srcRepStride, __VA_ARGS__}, \
        dst.operand(), src.operand(), mask.repeated<Source, isSetMask>(repeatTime))

#define BELAY_GROUP_REDUCTION(name, group)                                                                         \
    template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>                                \
    BELAY_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<U>& src, belay::device::MaskArgument mask, \
                           int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) { \
        BELAY_REDUCE(name, reduceType, group, U, {});                                                              \
    }
BELAY_GROUP_REDUCTION(ReduceDataBlock, Block)
BELAY_GROUP_REDUCTION(ReducePairElem, Pair)
#undef BELAY_GROUP_REDUCTION

// The older names. These take the repeats before the mask.
#define BELAY_OLDER_REDUCTION(name, type, group)                                                         \
    template <typename T, bool isSetMask = true>                                                         \
    BELAY_INLINE void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,     \
                           belay::device::MaskArgument mask, int32_t dstRepStride, int32_t srcBlkStride, \
                           int32_t srcRepStride) {                                                       \
        BELAY_REDUCE(name, ReduceType::type, group, T, {});                                              \
    }
BELAY_OLDER_REDUCTION(BlockReduceSum, SUM, Block)
BELAY_OLDER_REDUCTION(BlockReduceMax, MAX, Block)
BELAY_OLDER_REDUCTION(BlockReduceMin, MIN, Block)
BELAY_OLDER_REDUCTION(PairReduceSum, SUM, Pair)
#undef BELAY_OLDER_REDUCTION

// A repeat gives one element, so dstBlkStride has nothing to step over.
template <typename T, bool isSetMask = true, typename U = T>
BELAY_INLINE void RepeatReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                  belay::device::MaskArgument mask, int32_t /*dstBlkStride*/, int32_t srcBlkStride,
                                  int32_t dstRepStride, int32_t srcRepStride) {
    BELAY_REDUCE(RepeatReduceSum, ReduceType::SUM, Repeat, T, {});
}

template <typename T, bool isSetMask = true, typename U = T>
BELAY_INLINE void WholeReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, belay::device::MaskArgument mask,
                                 int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {
    BELAY_REDUCE(WholeReduceSum, ReduceType::SUM, Repeat, T, {});
}

#define BELAY_EXTREMES(Name, type)                                                                                  \
    template <typename T, bool isSetMask = true>                                                                    \
    BELAY_INLINE void WholeReduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                       \
                                        belay::device::MaskArgument mask, int32_t repeatTime, int32_t dstRepStride, \
                                        int32_t srcBlkStride, int32_t srcRepStride,                                 \
                                        ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                       \
        BELAY_REDUCE(WholeReduce##Name, type, Repeat, T, order);                                                    \
    }                                                                                                               \
    template <typename T>                                                                                           \
    BELAY_INLINE void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                            \
                                   const LocalTensor<T>& sharedTmpBuffer, int32_t count, bool calIndex = false) {   \
        belay::device::reduceExtreme(type, dst.operand(), src.operand(), sharedTmpBuffer.operand(),                 \
                                     belay::device::firstLanes(count), DEFAULT_REPEAT_STRIDE, calIndex);            \
    }                                                                                                               \
    template <typename T>                                                                                           \
    BELAY_INLINE void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                            \
                                   const LocalTensor<T>& sharedTmpBuffer, belay::device::MaskArgument mask,         \
                                   int32_t repeatTime, int32_t srcRepStride, bool calIndex = false) {               \
        belay::device::reduceExtreme(type, dst.operand(), src.operand(), sharedTmpBuffer.operand(),                 \
                                     mask.repeated<T>(repeatTime), srcRepStride, calIndex);                         \
    }
BELAY_EXTREMES(Max, ReduceType::MAX)
BELAY_EXTREMES(Min, ReduceType::MIN)
#undef BELAY_EXTREMES
#undef BELAY_REDUCE

template <typename T, bool isSetMask = true>
BELAY_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
                            int32_t count) {
    belay::device::reduceSum(dst.operand(), src.operand(), sharedTmpBuffer.operand(),
                             belay::device::firstLanes<isSetMask>(count), DEFAULT_REPEAT_STRIDE);
}

template <typename T>
BELAY_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
                            belay::device::MaskArgument mask, int32_t repeatTime, int32_t srcRepStride) {
    belay::device::reduceSum(dst.operand(), src.operand(), sharedTmpBuffer.operand(), mask.repeated<T>(repeatTime),
                             srcRepStride);
}

#define BELAY_REGISTER_READERS(sumName, extremeName)                                    \
    template <typename T = int64_t>                                                     \
    BELAY_INLINE T sumName() {                                                          \
        return belay::device::lowBitsAs<T>(belay::device::sumRegister(#sumName));       \
    }                                                                                   \
    template <typename T>                                                               \
    BELAY_INLINE void extremeName(T& maxMinValue, T& maxMinIndex) {                     \
        belay::device::readExtreme<T>(#extremeName, maxMinValue, maxMinIndex);          \
    }                                                                                   \
    template <typename T>                                                               \
    BELAY_INLINE void extremeName(uint32_t& maxMinValue, uint32_t& maxMinIndex) {       \
        belay::device::readExtreme<PrimT<T>>(#extremeName, maxMinValue, maxMinIndex);   \
    }                                                                                   \
    template <typename T>                                                               \
    BELAY_INLINE void extremeName(T&) {                                                 \
        belay::device::unsupported(#extremeName, "does not exist without maxMinIndex"); \
    }
BELAY_REGISTER_READERS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
BELAY_REGISTER_READERS(GetAccVal, GetReduceMaxMinCount)
#undef BELAY_REGISTER_READERS

}  // namespace AscendC
