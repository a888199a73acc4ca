// The parameters of the ways out of L0C.
#pragma once

#include <cstdint>
#include <type_traits>

// The values of unitFlag.
enum : uint8_t { UFMode0, UFMode1, UFMode2, UFMode3 };

// A leading V means one quantisation parameter for each column.
enum QuantMode_t : uint8_t {
    NoQuant = 0,
    F322F16 = 1,
    VQF322HIF8_PRE = 2,
    QF322HIF8_PRE = 3,
    VQF322HIF8_PRE_HYBRID = 4,
    QF322HIF8_PRE_HYBRID = 5,
    VREQ8 = 8,
    REQ8 = 9,
    VDEQF16 = 10,
    DEQF16 = 11,
    VQF322FP8_PRE = 12,
    QF322FP8_PRE = 13,
    VQF322F32_PRE = 14,
    QF322F32_PRE = 15,
    F322BF16 = 16,
    VQF322B8_PRE = 23,
    QF322B8_PRE = 24,
    VQF322F16_PRE = 31,
    QF322F16_PRE = 32,
    VQF322BF16_PRE = 33,
    QF322BF16_PRE = 34,
    VQS322BF16_PRE = 35,
    QS322BF16_PRE = 36,
};

namespace AscendC {

enum class CO2Layout : uint8_t { NZ = 0, ROW_MAJOR, COLUMN_MAJOR };
enum class ReluMode { NO_RELU = 0, NORMAL_RELU = 1, SCALAR_RELU = 2, VECTOR_RELU = 3 };
enum class ClipReluMode { NOCLIP_RELU = 0, CLIP_RELU = 1 };

struct FixpipeConfig {
    // The third switch is another chip's.
    constexpr FixpipeConfig(CO2Layout layout, bool toUb = false, bool /*enableFixVal*/ = false)
        : format(layout), isToUB(toUb) {}

    CO2Layout format;
    bool isToUB;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
    FixpipeParamsV220() = default;
    constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t srcPitch, uint32_t dstPitch, bool relu)
        : nSize(columns), mSize(rows), srcStride(srcPitch), dstStride(dstPitch), reluEn(relu) {}
    constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t srcPitch, uint32_t dstPitch, bool relu,
                                QuantMode_t mode, int64_t scalar, uint16_t matrices, uint16_t srcMatrixPitch,
                                uint16_t dstMatrixPitch, uint8_t flag, bool split = false)
        : nSize(columns),
          mSize(rows),
          srcStride(srcPitch),
          dstStride(dstPitch),
          quantPre(mode),
          deqScalar(static_cast<uint64_t>(scalar)),
          ndNum(matrices),
          srcNdStride(srcMatrixPitch),
          dstNdStride(dstMatrixPitch),
          reluEn(relu),
          unitFlag(flag),
          isChannelSplit(split) {}

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};
using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

// FixpipeParamsArch3510 uses the three strides and counts; FixpipeParams uses all five fields.
struct Nz2NdParams {
    Nz2NdParams() = default;
    constexpr Nz2NdParams(uint16_t matrices, uint16_t srcPitch, uint32_t dstPitch)
        : ndNum(matrices), srcNdStride(srcPitch), dstNdStride(dstPitch) {}
    constexpr Nz2NdParams(bool enabled, uint16_t matrices, uint16_t srcPitch, uint16_t dstPitch, uint16_t columns)
        : nz2ndEn(enabled), ndNum(matrices), srcNdStride(srcPitch), dstNdStride(dstPitch), originalNSize(columns) {}

    bool nz2ndEn = false;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint32_t dstNdStride = 0;
    uint16_t originalNSize = 0;
};

struct Nz2DnParams {
    Nz2DnParams() = default;
    constexpr Nz2DnParams(uint16_t matrices, uint16_t srcPitch, uint32_t dstPitch, uint16_t rowPitch)
        : dnNum(matrices), srcNzMatrixStride(srcPitch), dstDnMatrixStride(dstPitch), srcNzC0Stride(rowPitch) {}

    uint16_t dnNum = 1;
    uint16_t srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};

template <CO2Layout format>
struct TransformParams {
    using PARAMS = std::conditional_t<format == CO2Layout::NZ, uint8_t,
                                      std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

// The fields of FixpipeParamsArch3510 that do not depend on the layout.
struct FixpipeFieldsArch3510 {
    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
    // For the way into UB only.
    uint8_t dualDstCtl = 0;
    bool subBlockId = false;
    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar = 0;
    uint64_t vectorRelu = 0;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : FixpipeFieldsArch3510 {
    FixpipeParamsArch3510() = default;
    constexpr FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t srcPitch, uint32_t dstPitch)
        : FixpipeFieldsArch3510{columns, rows, srcPitch, dstPitch} {}

    typename TransformParams<format>::PARAMS params = {};
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
    using FixpipeParamsArch3510<format>::FixpipeParamsArch3510;
};

struct QuantParams {
    constexpr QuantParams(QuantMode_t mode = NoQuant, uint64_t scalar = 0) : quantPre(mode), deqScalar(scalar) {}

    QuantMode_t quantPre;
    uint64_t deqScalar;
};

// The fields of FixpipeParams, the oldest form: a burst is 16 columns, and its strides are gaps.
struct FixpipeBursts {
    uint16_t cburstNum = 1;
    uint16_t burstLen = 1;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    QuantParams quantParams = {};
    bool reluEn = false;
    Nz2NdParams nz2ndParams = {};
    uint8_t unitFlag = 0;
};

template <typename T = int32_t>
struct FixpipeParams : FixpipeBursts {
    FixpipeParams() = default;
    constexpr FixpipeParams(uint16_t count, uint16_t length, uint16_t srcGap, uint32_t dstGap)
        : FixpipeBursts{count, length, srcGap, dstGap} {}
};

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() = default;
    constexpr DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t dstPitch, uint16_t srcPitch,
                                    QuantMode_t mode, uint8_t relu, bool split, bool toRowMajor)
        : nSize(columns),
          mSize(rows),
          dstStride(dstPitch),
          srcStride(srcPitch),
          quantPre(mode),
          reluPre(relu),
          channelSplit(split),
          nz2ndEn(toRowMajor) {}

    uint8_t sid = 0;  // reserved
    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0;
    uint8_t clipReluPre = 0;
    uint8_t eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
};

}  // namespace AscendC
