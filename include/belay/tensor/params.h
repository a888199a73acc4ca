// What an atom is told: traits when it is compiled, and parameters when it runs.
#pragma once

#include "belay/ascendc/pointer.h"

namespace AscendC::Te {

enum class CacheMode : uint8_t {
    CACHE_MODE_NORMAL = 0,
    CACHE_MODE_DISABLE = 4,
    CACHE_MODE_LAST,
    CACHE_MODE_PERSISTENT
};
enum class MmadType : uint8_t { NORMAL, MX };
enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };

struct MmadTrait {
    constexpr MmadTrait() = default;
    constexpr MmadTrait(int32_t offset, bool alignsK, bool fromBiasTable, bool withoutGemv, MmadType type)
        : fmOffset(offset),
          kDirectionAlign(alignsK),
          cmatrixSource(fromBiasTable),
          disableGemv(withoutGemv),
          mmadType(type) {}

    // The instruction of dav-3510 has no field for the first two.
    int32_t fmOffset = 0;
    bool kDirectionAlign = false;
    bool cmatrixSource = false;
    bool disableGemv = true;
    MmadType mmadType = MmadType::NORMAL;
};

struct MmadParams {
    constexpr MmadParams() = default;
    constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromZero)
        : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixInitVal(fromZero) {}

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixInitVal = false;
};

struct FixpipeParams {
    constexpr FixpipeParams() = default;
    constexpr FixpipeParams(uint8_t flag, bool toSecondCore = false) : unitFlag(flag), subBlockId(toSecondCore) {}

    uint8_t unitFlag = 0;
    bool subBlockId = false;
};

struct FixpipeTrait {
    constexpr FixpipeTrait() = default;
    constexpr FixpipeTrait(RoundMode rounding, bool relu, bool splitsChannels)
        : roundMode(rounding), enableRelu(relu), enableChannelSplit(splitsChannels) {}

    RoundMode roundMode = RoundMode::DEFAULT;
    bool enableRelu = false;
    bool enableChannelSplit = false;
};

struct CopyL0C2GMTrait : FixpipeTrait {
    using FixpipeTrait::FixpipeTrait;
};

struct CopyL0C2L1Trait : FixpipeTrait {
    using FixpipeTrait::FixpipeTrait;
};

struct CopyL0C2UBTrait : FixpipeTrait {
    constexpr CopyL0C2UBTrait() = default;
    constexpr CopyL0C2UBTrait(RoundMode rounding, bool relu, bool splitsChannels, DualDstMode split)
        : FixpipeTrait(rounding, relu, splitsChannels), dualDstCtl(split) {}

    DualDstMode dualDstCtl = DUAL_DST_DISABLE;
};

struct Img2ColWindow {
    uint16_t mExtension = 0;
    uint16_t kExtension = 0;
    uint8_t padList[4] = {};  // left, right, top, bottom
    uint8_t strideW = 1;
    uint8_t strideH = 1;
    uint8_t filterW = 1;
    uint8_t filterH = 1;
    uint8_t dilationFilterW = 1;
    uint8_t dilationFilterH = 1;
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool transpose = false;
    bool fMatrixCtrl = false;
};

template <typename T>
struct Img2ColParams : Img2ColWindow {
    T padValue = 0;
};

}  // namespace AscendC::Te
