// Which elements a vector instruction works on: counts, masks, repeats and strides.
#pragma once

#include "belay/ascendc/tensor.h"

namespace belay::device {

// The mask and repeat arguments of a call, as they were written.
struct LaneChoice {
    enum class Form : uint8_t { Count, CountInRegister, Prefix, Bits, MaskInRegister };

    Form form;
    uint32_t repeats;
    uint64_t mask[2];  // a count or a prefix length is in mask[0]
};

template <bool isSetMask = true>
BELAY_INLINE LaneChoice firstLanes(int64_t count) {
    using Form = LaneChoice::Form;
    return {isSetMask ? Form::Count : Form::CountInRegister, 1, {static_cast<uint64_t>(count), 0}};
}

// What the mask parameter of a call accepts: the length of a prefix, or two words of lane bits.
class MaskArgument {
public:
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
    BELAY_INLINE MaskArgument(T prefix) : bits_(nullptr), prefix_(static_cast<uint64_t>(prefix)) {}
    BELAY_INLINE MaskArgument(const uint64_t* bits) : bits_(bits), prefix_(0) {}

    // T is the widest element type of the call. Above 16 bits a mask array may have one word only.
    template <typename T, bool isSetMask = true>
    BELAY_INLINE LaneChoice repeated(uint32_t repeats) const {
        using Form = LaneChoice::Form;
        if (!isSetMask) return {Form::MaskInRegister, repeats, {0, 0}};
        if (bits_ == nullptr) return {Form::Prefix, repeats, {prefix_, 0}};
        return {Form::Bits, repeats, {bits_[0], sizeof(AscendC::PrimT<T>) > 2 ? 0 : bits_[1]}};
    }

private:
    const uint64_t* bits_;
    uint64_t prefix_;
};

void setCounterMode(bool counter);
void setMaskBits(uint64_t high, uint64_t low);
// A prefix of lanes, or in counter mode the number of elements.
void setMaskLength(int64_t length);

}  // namespace belay::device

namespace AscendC {

inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

struct UnaryRepeatParams {
    constexpr UnaryRepeatParams() = default;
    constexpr UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat,
                                bool upperHalf = false)
        : dstBlkStride(dstBlock),
          srcBlkStride(srcBlock),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat),
          halfBlock(upperHalf) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;  // reserved, as are the two modes
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;
};

struct BinaryRepeatParams {
    constexpr BinaryRepeatParams() = default;
    constexpr BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat,
                                 uint8_t src0Repeat, uint8_t src1Repeat)
        : dstBlkStride(dstBlock),
          src0BlkStride(src0Block),
          src1BlkStride(src1Block),
          dstRepStride(dstRepeat),
          src0RepStride(src0Repeat),
          src1RepStride(src1Repeat) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;  // reserved, as are the two modes
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

BELAY_INLINE void SetMaskCount() { belay::device::setCounterMode(true); }
BELAY_INLINE void SetMaskNorm() { belay::device::setCounterMode(false); }
BELAY_INLINE void ResetMask() { belay::device::setMaskBits(FULL_MASK, FULL_MASK); }

template <typename T, MaskMode mode = MaskMode::NORMAL>
BELAY_INLINE void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
    belay::device::setMaskBits(maskHigh, maskLow);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
BELAY_INLINE void SetVectorMask(int32_t len) {
    if constexpr (mode == MaskMode::COUNTER) {
        belay::device::setMaskBits(0, static_cast<uint64_t>(len));
    } else {
        belay::device::setMaskLength(len);
    }
}

}  // namespace AscendC
