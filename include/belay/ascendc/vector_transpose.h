// Transposes and masked copies within UB.
#pragma once

#include "belay/ascendc/lanes.h"

namespace AscendC {

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

// Transpose with TransposeParamsExt knows NONE, ND2ND_B16, NCHW2NHWC and NHWC2NCHW.
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
    TRANSPOSE_ND2ND_021,
    TRANSPOSE_ND2ND_102,
    TRANSPOSE_ND2ND_210,
    TRANSPOSE_ND2NZ_WITH_INTLV,
};

struct TransposeParamsExt {
    constexpr TransposeParamsExt() = default;
    constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat) {}

    bool dstHighHalf = false;  // only 8-bit elements fill half a block
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

struct CopyRepeatParams {
    constexpr CopyRepeatParams() = default;
    constexpr CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat) {}

    uint16_t dstStride = 0;
    uint16_t srcStride = 0;
    uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
    uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

}  // namespace AscendC

namespace belay::device {

BELAY_ON_VECTOR void transposeTile(const Operand& dst, const Operand& src);
BELAY_ON_VECTOR void transposeImages(const Operand& dst, const Operand& src, const Operand& work,
                                     const AscendC::TransposeParamsExt& params);

// Each list names 16 blocks: as operands, as results of GetPhyAddr, or as such results stored in UB.
BELAY_ON_VECTOR void transposeBlocks(const Operand* dsts, const Operand* srcs,
                                     const AscendC::TransDataTo5HDParams& params);
BELAY_ON_VECTOR void transposeBlocks(ElementType type, const uint64_t* dsts, const uint64_t* srcs,
                                     const AscendC::TransDataTo5HDParams& params);
BELAY_ON_VECTOR void transposeBlocks(ElementType type, const Operand& dsts, const Operand& srcs,
                                     const AscendC::TransDataTo5HDParams& params);

BELAY_ON_VECTOR void copyLanes(const Operand& dst, const Operand& src, const LaneChoice& lanes,
                               const AscendC::CopyRepeatParams& params);

}  // namespace belay::device

namespace AscendC {

template <typename T>
BELAY_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    belay::device::transposeTile(dst.operand(), src.operand());
}

template <typename T>
BELAY_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LocalTensor<uint8_t>& sharedTmpBuffer, const TransposeParamsExt& transposeParams) {
    belay::device::transposeImages(dst.operand(), src.operand(), sharedTmpBuffer.operand(), transposeParams);
}

template <typename T>
BELAY_INLINE void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                                 const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                                 const TransDataTo5HDParams& nchwconvParams) {
    belay::device::Operand dsts[NCHW_CONV_ADDR_LIST_SIZE];
    belay::device::Operand srcs[NCHW_CONV_ADDR_LIST_SIZE];
    for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        dsts[i] = dstList[i].operand();
        srcs[i] = srcList[i].operand();
    }
    belay::device::transposeBlocks(dsts, srcs, nchwconvParams);
}

template <typename T>
BELAY_INLINE void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList,
                                 const TransDataTo5HDParams& nchwconvParams) {
    belay::device::transposeBlocks(belay::kElementType<PrimT<T>>, dstList, srcList, nchwconvParams);
}

// As on the chip, this overwrites the first four addresses of each list.
template <typename T>
BELAY_INLINE void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                                 const TransDataTo5HDParams& nchwconvParams) {
    belay::device::transposeBlocks(belay::kElementType<PrimT<T>>, dst.operand(), src.operand(), nchwconvParams);
}

template <typename T, bool isSetMask = true>
BELAY_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, belay::device::MaskArgument mask,
                       uint8_t repeatTime, const CopyRepeatParams& repeatParams) {
    belay::device::copyLanes(dst.operand(), src.operand(), mask.repeated<T, isSetMask>(repeatTime), repeatParams);
}

// The one chip that has this form sets no mask for it. Kernels for the other write their own, which the pack lets win.
template <typename T, bool isSetMask = true, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
BELAY_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, None...) {
    belay::device::copyLanes(dst.operand(), src.operand(), belay::device::firstLanes(count), {});
}

}  // namespace AscendC
