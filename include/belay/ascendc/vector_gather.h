// Moving elements and blocks within UB by offsets, patterns and broadcast.
#pragma once

#include "belay/ascendc/lanes.h"

namespace belay::device {

// `base` and the offsets are bytes, and their sum wraps at 32 bits.
BELAY_ON_VECTOR void gather(const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base,
                            const LaneChoice& lanes, uint16_t dstRepeatStride);
BELAY_ON_VECTOR void scatter(const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base,
                             const LaneChoice& lanes, uint16_t srcRepeatStride);
BELAY_ON_VECTOR void gatherBlocks(const Operand& dst, const Operand& src, const Operand& offsets, uint8_t repeats,
                                  Strides dstStrides);
BELAY_ON_VECTOR void broadcastToBlocks(const Operand& dst, const Operand& src, uint8_t repeats, Strides dstStrides);

// Which elements of each repeat to keep.
struct KeepPattern {
    const Operand* bits;  // null for a built-in pattern
    uint8_t builtIn;
    uint16_t repeatStride;
};

// Packs the kept elements at dst. In counter mode the mask register holds the length of a repeat.
BELAY_ON_VECTOR void keepElements(const Operand& dst, const Operand& src, const KeepPattern& pattern, uint16_t repeats,
                                  Strides srcStrides);
// How many elements the last keepElements kept.
BELAY_ON_VECTOR uint64_t keptCount();
// Sets the mask register, keeps elements and returns their number.
BELAY_ON_VECTOR uint64_t gatherMask(const Operand& dst, const Operand& src, const KeepPattern& pattern, bool counter,
                                    uint32_t length, uint16_t repeats, Strides srcStrides);

}  // namespace belay::device

namespace AscendC {

struct GatherRepeatParams {
    constexpr GatherRepeatParams() = default;
    constexpr GatherRepeatParams(uint8_t dstBlock, uint8_t dstRepeat)
        : dstRepStride(dstRepeat), dstBlkStride(dstBlock) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;  // reserved, as is everything after the strides of dst
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE, src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE, src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false, strideSizeMode = false;
};

struct BrcbRepeatParams {
    constexpr BrcbRepeatParams() = default;
    constexpr BrcbRepeatParams(uint16_t dstBlock, uint16_t dstRepeat)
        : dstRepStride(dstRepeat), dstBlkStride(dstBlock) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;  // reserved, as is everything after the strides of dst
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE, src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE, src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false, strideSizeMode = false;
};

// Reserved: both chips have one version of the instruction.
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;
inline constexpr GatherMaskMode defaultGahterMaskMode = defaultGatherMaskMode;

struct GatherMaskParams {
    constexpr GatherMaskParams() = default;
    constexpr GatherMaskParams(uint8_t src0Block, uint16_t repeats, uint16_t src0Repeat, uint8_t src1Repeat)
        : src0BlockStride(src0Block),
          repeatTimes(repeats),
          src0RepeatStride(src0Repeat),
          src1RepeatStride(src1Repeat) {}

    uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

// The base and the offsets index src for Gather and dst for Scatter. The stride is that of the other tensor.
#define BELAY_BY_OFFSETS(Name, function, Stride)                                                                      \
    template <typename T>                                                                                             \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset, \
                           uint32_t baseAddr, uint32_t count) {                                                       \
        belay::device::function(dst.operand(), src.operand(), offset.operand(), baseAddr,                             \
                                belay::device::firstLanes(count), DEFAULT_REPEAT_STRIDE);                             \
    }                                                                                                                 \
    template <typename T>                                                                                             \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset, \
                           uint32_t baseAddr, belay::device::MaskArgument mask, uint8_t repeatTime,                   \
                           Stride repStride) {                                                                        \
        belay::device::function(dst.operand(), src.operand(), offset.operand(), baseAddr,                             \
                                mask.repeated<T>(repeatTime), repStride);                                             \
    }
BELAY_BY_OFFSETS(Gather, gather, uint16_t)
BELAY_BY_OFFSETS(Scatter, scatter, uint8_t)
#undef BELAY_BY_OFFSETS

template <typename T>
BELAY_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
                          uint8_t repeatTime, const GatherRepeatParams& repeatParams) {
    belay::device::gatherBlocks(dst.operand(), src.operand(), offset.operand(), repeatTime,
                                {repeatParams.dstBlkStride, repeatParams.dstRepStride});
}

template <typename T>
BELAY_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime,
                       const BrcbRepeatParams& repeatParams) {
    belay::device::broadcastToBlocks(dst.operand(), src.operand(), repeatTime,
                                     {repeatParams.dstBlkStride, repeatParams.dstRepStride});
}

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
BELAY_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                             bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
    const belay::device::Operand bits = src1Pattern.operand();
    rsvdCnt = belay::device::gatherMask(dst.operand(), src0.operand(), {&bits, 0, params.src1RepeatStride}, reduceMode,
                                        mask, params.repeatTimes, {params.src0BlockStride, params.src0RepeatStride});
}

template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
BELAY_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern,
                             bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
    rsvdCnt = belay::device::gatherMask(dst.operand(), src0.operand(), {nullptr, src1Pattern, 0}, reduceMode, mask,
                                        params.repeatTimes, {params.src0BlockStride, params.src0RepeatStride});
}

BELAY_INLINE int64_t GetGatherMaskRemainCount() { return static_cast<int64_t>(belay::device::keptCount()); }

}  // namespace AscendC
