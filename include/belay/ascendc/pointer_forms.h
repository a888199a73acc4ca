// The layer below the calls on tensors, which takes pointers. The vendor does not document it, but its operators use
// it.
#pragma once

#include "belay/ascendc/builtin_cube.h"
#include "belay/ascendc/builtin_vector.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/fixpipe.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_transpose.h"

namespace belay::device {

template <Space space, typename T>
BELAY_INLINE Operand pointedAt(T* pointer) {
    return operandAt(plain(pointer), space, kElementType<Unqualified<T>>);
}

// From 4 up, a cache mode goes past L2.
template <typename T>
BELAY_INLINE Operand pointedAt(__gm__ T* pointer, uint8_t cacheMode) {
    Operand operand = pointedAt<Space::Global>(pointer);
    operand.bypassL2 = cacheMode >= 4;
    return operand;
}

}  // namespace belay::device

namespace AscendC {

template <typename T>
BELAY_INLINE void DataCopyGM2UBImpl(__ubuf__ T* dst, __gm__ T* src, const DataCopyParams& params,
                                    uint8_t cacheMode = 0) {
    using namespace belay::device;
    copyBursts(pointedAt<belay::Space::UB>(dst), pointedAt(src, cacheMode), params);
}
template <typename T>
BELAY_INLINE void DataCopyUB2GMImpl(__gm__ T* dst, __ubuf__ T* src, const DataCopyParams& params,
                                    uint8_t cacheMode = 0) {
    using namespace belay::device;
    copyBursts(pointedAt(dst, cacheMode), pointedAt<belay::Space::UB>(src), params);
}
template <typename T>
BELAY_INLINE void DataCopyUB2UBImpl(__ubuf__ T* dst, __ubuf__ T* src, const DataCopyParams& params) {
    using namespace belay::device;
    copyBursts(pointedAt<belay::Space::UB>(dst), pointedAt<belay::Space::UB>(src), params);
}
template <typename T>
BELAY_INLINE void DataCopyUB2L1Impl(__cbuf__ T* dst, __ubuf__ T* src, const DataCopyParams& params) {
    using namespace belay::device;
    copyBursts(pointedAt<belay::Space::L1>(dst), pointedAt<belay::Space::UB>(src), params);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
BELAY_INLINE void DataCopyPadGm2UBImpl(__ubuf__ T* dst, __gm__ T* src, const DataCopyExtParams& params,
                                       const DataCopyPadExtParams<T>& pad, uint8_t cacheMode = 0) {
    using namespace belay::device;
    copyPaddedIn(pointedAt<belay::Space::UB>(dst), pointedAt(src, cacheMode), params,
                 {pad.isPad, pad.leftPadding, pad.rightPadding, scalarBits(pad.paddingValue)}, mode);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
BELAY_INLINE void DataCopyPadGm2UBImpl(__ubuf__ T* dst, __gm__ T* src, const DataCopyParams& params,
                                       const DataCopyPadParams& pad, uint8_t cacheMode = 0) {
    using namespace belay::device;
    copyPaddedIn(pointedAt<belay::Space::UB>(dst), pointedAt(src, cacheMode), widened(params), pad, mode);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
BELAY_INLINE void DataCopyPadUB2GMImpl(__gm__ T* dst, __ubuf__ T* src, const DataCopyExtParams& params,
                                       uint8_t cacheMode = 0) {
    using namespace belay::device;
    copyPaddedOut(pointedAt(dst, cacheMode), pointedAt<belay::Space::UB>(src), params, mode);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
BELAY_INLINE void DataCopyPadUB2GMImpl(__gm__ T* dst, __ubuf__ T* src, const DataCopyParams& params,
                                       uint8_t cacheMode = 0) {
    DataCopyPadUB2GMImpl<T, mode>(dst, src, belay::device::widened(params), cacheMode);
}

template <typename T>
BELAY_INLINE void DuplicateImpl(__ubuf__ T* dst, PrimT<T> value, int32_t count) {
    using namespace belay::device;
    duplicate({"Duplicate", firstLanes(count), {}, {}, scalarBits(value)}, pointedAt<belay::Space::UB>(dst));
}
template <typename T, bool isSetMask = true>
BELAY_INLINE void DuplicateImpl(__ubuf__ T* dst, PrimT<T> value, belay::device::MaskArgument mask, uint8_t repeatTime,
                                uint16_t blockStride, uint8_t repeatStride) {
    using namespace belay::device;
    const LaneChoice lanes = mask.repeated<T, isSetMask>(repeatTime);
    duplicate({"Duplicate", lanes, {{blockStride, repeatStride}, {}, {}}, {}, scalarBits(value)},
              pointedAt<belay::Space::UB>(dst));
}
template <typename T>
BELAY_INLINE void DuplicateIntrinsicsImpl(__ubuf__ T* dst, PrimT<T> value, uint8_t repeatTime, uint16_t blockStride,
                                          uint8_t repeatStride) {
    vector_dup(dst, value, repeatTime, blockStride, 1, repeatStride, 0);
}

#define BELAY_BLOCK_REDUCTION(Name, builtin)                                                           \
    template <typename T>                                                                              \
    BELAY_INLINE void Name(__ubuf__ T* dst, __ubuf__ T* src, int32_t repeatTime, int32_t dstRepStride, \
                           int32_t srcBlkStride, int32_t srcRepStride) {                               \
        builtin(dst, src, repeatTime, dstRepStride, srcBlkStride, srcRepStride);                       \
    }
BELAY_BLOCK_REDUCTION(BlockReduceSumIntrinsicsImpl, vcgadd)
BELAY_BLOCK_REDUCTION(BlockReduceMaxIntrinsicsImpl, vcgmax)
BELAY_BLOCK_REDUCTION(BlockReduceMinIntrinsicsImpl, vcgmin)
#undef BELAY_BLOCK_REDUCTION

template <typename T>
BELAY_INLINE void TransDataTo5HDImpl(const uint64_t* dstList, const uint64_t* srcList,
                                     const TransDataTo5HDParams& params) {
    TransDataTo5HD<T>(dstList, srcList, params);
}
template <typename T>
BELAY_INLINE void TransDataTo5HDImpl(__ubuf__ T** dstList, __ubuf__ T** srcList, const TransDataTo5HDParams& params) {
    uint64_t dsts[NCHW_CONV_ADDR_LIST_SIZE];
    uint64_t srcs[NCHW_CONV_ADDR_LIST_SIZE];
    for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        dsts[i] = reinterpret_cast<uint64_t>(dstList[i]);
        srcs[i] = reinterpret_cast<uint64_t>(srcList[i]);
    }
    TransDataTo5HD<T>(dsts, srcs, params);
}

template <typename T, bool setRelu = false>
BELAY_INLINE void SetFixPipeConfigImpl(const LocalTensor<T>& preData, bool isUnitFlag = false) {
    SetFixPipeConfig<T, setRelu>(preData, isUnitFlag);
}
BELAY_INLINE void SetNdParaImpl(uint64_t config) { set_nd_para(config); }
BELAY_INLINE int64_t GetSubBlockIdxImpl() { return get_subblockid(); }

}  // namespace AscendC
