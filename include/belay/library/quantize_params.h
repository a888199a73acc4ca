// The parameters of quantisation (x * scale + offset), dequantisation (x * scale) and antiquantisation
// ((x + offset) * scale).
#pragma once

#include "belay/ascendc/round_mode.h"

namespace AscendC {

// clang-format off
enum class QuantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };
enum class DequantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };
enum class AntiQuantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };
enum class AscendQuantPolicy : int32_t {
    PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP,
};
enum class AscendAntiQuantPolicy : int32_t {
    PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP,
};
enum class AscendDeQuantPolicy : int32_t { PER_TOKEN, PER_GROUP, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP };
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
// clang-format on

struct QuantizeConfig {
    QuantizePolicy policy;
    bool hasOffset;
    RoundMode roundMode = RoundMode::CAST_RINT;
    int32_t kDim = 1;
};

struct DequantizeConfig {
    DequantizePolicy policy;
    bool hasOffset = false;
    int32_t kDim = 1;
};

struct AntiQuantizeConfig {
    AntiQuantizePolicy policy;
    bool hasOffset;
    int32_t kDim = 1;
};

struct QuantizeParams {
    uint32_t m;
    uint32_t n;
    uint32_t groupSize = 0;
};
using DequantizeParams = QuantizeParams;
using AntiQuantizeParams = QuantizeParams;

struct AscendQuantConfig {
    constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t workBytes,
                                bool withOffset = false, int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
        : calcCount(count),
          offsetCount(offsets),
          scaleCount(scales),
          workLocalSize(workBytes),
          hasOffset(withOffset),
          kDim(axis),
          roundMode(mode) {}
    constexpr AscendQuantConfig(bool withOffset, int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
        : AscendQuantConfig(0, 0, 0, 0, withOffset, axis, mode) {}

    // Constants in place of the arguments, for whole tensors and channels.
    uint32_t calcCount;
    uint32_t offsetCount;
    uint32_t scaleCount;
    uint32_t workLocalSize;
    // For tokens and groups.
    bool hasOffset;
    int32_t kDim;
    RoundMode roundMode;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {0, 0, 0, 0};

struct AscendDeQuantConfig {
    bool hasOffset;
    int32_t kDim = 1;
};

struct AscendAntiQuantConfig {
    bool hasOffset;
    bool isTranspose;
    int32_t kDim = 1;
};

// calCount / n is the number of rows.
struct AscendQuantParam {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
    uint32_t groupSize = 0;
};
using AscendDeQuantParam = AscendQuantParam;
using AscendAntiQuantParam = AscendQuantParam;

// calCount is the number of elements of each row to convert.
struct DequantParams {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
};

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0;
    uint32_t offsetWidth = 0;
    uint32_t scaleHeight = 0;
    uint32_t scaleWidth = 0;
};

}  // namespace AscendC
