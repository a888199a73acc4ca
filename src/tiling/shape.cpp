#include "belay/tiling/shape.h"

#include <array>
#include <bit>

#include "numeric/arithmetic.h"
#include "tiling/size_query.h"

namespace AscendC {
namespace {

using belay::ceilDiv;
using belay::roundUp;
using belay::library::BufferSizes;
using belay::tiling::SizeQuery;
using enum TransposeType;

constexpr uint32_t kBlock = 32;
constexpr uint32_t kSide = belay::library::kFractalSide;

uint32_t axisOf(const TensorShape& shape, size_t axis) { return static_cast<uint32_t>(shape.GetDim(axis)); }

uint64_t matrixCount(SizeQuery& query, const TensorShape& shape, uint32_t typeSize) {
    query.requireTypeSize(typeSize, {2, 4});
    return query.countOf(shape, 2, 2);
}

// Pad and UnPad cut the buffer into two areas of whole sixteens of blocks. False if there is no buffer to cut.
template <typename Tiling>
bool cutBuffer(SizeQuery& query, uint32_t bytes, uint32_t typeSize, Tiling& tiling) {
    constexpr uint32_t kPair = 2 * kSide * kBlock;
    if (bytes == 0 ||
        !query.require(bytes >= kPair, "stackBufferSize is {}, but must be 0 or at least {}", bytes, kPair))
        return false;
    tiling.tmpBuffer1BlockNum = bytes / kPair;
    tiling.tmpBuffer1RowNum = tiling.widthTiling = bytes / kPair * kSide;
    tiling.tmpBuffer2Offset = tiling.widthTiling * kBlock / typeSize;
    return true;
}

bool requireTransposable(SizeQuery& query, const TensorShape& shape, uint32_t typeSize, uint32_t number) {
    query.require((number >= 1 && number <= 7) || (number >= 13 && number <= 16),
                  "transposeTypeIn is {}, but must be from 1 to 7 or from 13 to 16", number);
    const auto type = static_cast<TransposeType>(number);
    const bool matrix = type == TRANSPOSE_ND2ND_ONLY || type == TRANSPOSE_ND2NZ_WITH_INTLV;
    const size_t rank = type < TRANSPOSE_ND2ND_ONLY ? 4 : matrix ? 2 : 3;
    query.countOf(shape, type == TRANSPOSE_ND2ND_021 ? 2 : rank, rank);
    return query.requireTypeSize(typeSize, {1, 2, 4});
}

using Parameters = std::array<uint32_t, sizeof(ConfusionTransposeTiling) / sizeof(uint32_t)>;

Parameters parametersOfHeads(TransposeType type, const TensorShape& shape, uint32_t lanes, uint32_t bufferFractals) {
    const auto padded = [](uint32_t size) { return static_cast<uint32_t>(roundUp(size, kSide)); };
    // The capitals are padded to whole fractals.
    const uint32_t b = axisOf(shape, 0), n = axisOf(shape, 1), d = axisOf(shape, 3), h = n * d;
    const uint32_t S = padded(axisOf(shape, 2)), D = padded(d), H = padded(h);
    const uint32_t apart = n * D * S, together = H * S, blocks = kSide / lanes;
    const uint32_t rows = bufferFractals * kSide;
    // clang-format off
    switch (type) {
        case TRANSPOSE_NZ2ND_0213:
        case TRANSPOSE_NZ2NZ_0213:
            return {lanes, b, n, D, S, D / kSide, rows * kSide, rows, S * kSide, S / rows, S % rows * kSide, S * D,
                    apart, n * D, n * kSide, (S - S % rows) * n * D};
        case TRANSPOSE_NZ2NZ_012_WITH_N:
            return {lanes, b, n, d, blocks, h, H / kSide, S / kSide, H, S, D / kSide, D, D - d, S * kSide,
                    n * D / kSide, apart, together};
        case TRANSPOSE_NZ2ND_012_WITH_N:
            return {lanes, b, n, d, h, H / kSide, S / kSide, D / kSide, D, D - d, S * kSide, n * D / kSide, S * D,
                    D * kSide, D * lanes, apart, together, blocks};
        default:
            return {lanes, b, n, d, h, H / kSide, S / kSide, D / kSide, H, S * kSide, H * kSide, H * lanes, apart,
                    together, blocks};
    }
    // clang-format on
}

}  // namespace

void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& ascendcPlatform, const TensorShape& srcShape,
                               const TensorShape& dstShape, uint32_t typeSize, bool /*isReuseSource, reserved*/,
                               uint32_t& maxValue, uint32_t& minValue) {
    constexpr belay::chip::PerArch<size_t> kHighestRank{2, 9};
    const belay::chip::Arch arch = ascendcPlatform.soc().arch->id;
    SizeQuery query(__func__);
    const uint64_t count = query.countOf(dstShape, 1, kHighestRank[arch]);
    const uint64_t srcCount = query.countOf(srcShape, dstShape.GetDimNum(), dstShape.GetDimNum());
    for (size_t i = 0; i < dstShape.GetDimNum(); ++i) {
        query.require(srcShape.GetDim(i) == 1 || srcShape.GetDim(i) == dstShape.GetDim(i),
                      "axis {} cannot be broadcast from {} to {}", i, srcShape.GetDim(i), dstShape.GetDim(i));
    }
    BufferSizes sizes;
    if (query.requireTypeSize(typeSize, {1, 2, 4, 8})) {
        const uint64_t rows = axisOf(dstShape, 0);
        sizes = belay::library::broadcastSizes(arch, srcCount, rows, count / rows, srcShape.GetDim(1) == 1, typeSize);
    }
    query.answer(sizes, maxValue, minValue);
}

void GetPadMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) {
    SizeQuery query(__func__);
    query.answer(belay::library::padSizes(matrixCount(query, srcShape, typeSize)), maxValue, minValue);
}

void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*neither chip needs any*/,
                           const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) {
    SizeQuery query(__func__);
    matrixCount(query, srcShape, typeSize);
    query.answer({}, maxValue, minValue);
}

void GetTransposeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t transposeTypeIn,
                               uint32_t& maxValue, uint32_t& minValue) {
    SizeQuery query(__func__);
    requireTransposable(query, srcShape, typeSize, transposeTypeIn);
    query.answer(
        belay::library::transposeSizes(static_cast<TransposeType>(transposeTypeIn), axisOf(srcShape, 2), typeSize),
        maxValue, minValue);
}

bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*both chips need the same*/,
                               const TensorShape& srcShape, const TensorShape& dstShape, TensorDataType dataType,
                               const TransDataConfig& config, uint32_t& maxValue, uint32_t& minValue) {
    SizeQuery query(__func__);
    query.requireTypeSize(ge::GetSizeByDataType(dataType), {2});
    const auto volume = belay::library::volumeOf(config, dstShape.GetDims(), srcShape.GetDims());
    query.require(
        volume.has_value(),
        "the shapes are not those of one tensor in NCDHW and in NDC1HWC0 or FRACTAL_Z_3D, as config orders them");
    const uint64_t bytes = volume ? belay::library::transDataBytes(config, *volume) : 0;
    return query.answer({bytes, bytes}, maxValue, minValue);
}

void PadTilingFunc(const TensorShape& srcShape, const TensorShape& oriSrcShape, uint32_t stackBufferSize,
                   uint32_t typeSize, tiling::PadTiling& tiling) {
    constexpr uint32_t kRowsAtOnce = 255;
    constexpr uint32_t kBrcbRepeats = 254;
    constexpr uint32_t kBrcbElements = 8;
    tiling = {};
    SizeQuery query(__func__);
    const auto count = static_cast<uint32_t>(matrixCount(query, srcShape, typeSize));
    matrixCount(query, oriSrcShape, typeSize);
    if (!query.valid()) return;
    const uint32_t height = axisOf(srcShape, 0), width = axisOf(srcShape, 1), lanes = kBlock / typeSize;
    tiling = {.srcHeight = height,
              .srcWidth = width,
              .srcOriWidth = axisOf(oriSrcShape, 1),
              .widthWithoutLastBlock = width - lanes,
              .blocksPerRow = width / lanes,
              .heightTiling = kRowsAtOnce,
              .heightFractal = height / kRowsAtOnce,
              .heightFractalTail = height % kRowsAtOnce,
              .mainLoopOffset = kRowsAtOnce * width,
              .tailBlockOffset = (height - height % kRowsAtOnce + 1) * width - lanes};
    if (!cutBuffer(query, stackBufferSize, typeSize, tiling)) return;
    const auto divide = [](uint32_t value, uint32_t divisor, uint32_t& quotient, uint32_t& remainder) {
        quotient = value / divisor;
        remainder = value % divisor;
    };
    const uint32_t step = tiling.brcbTiling = tiling.widthTiling;
    divide(width, step, tiling.widthFractal, tiling.widthFractalTail);
    tiling.widthFractalTailAlingned = static_cast<uint32_t>(roundUp(tiling.widthFractalTail, lanes));
    divide(count, step, tiling.brcbFractal, tiling.brcbFractalTail);
    tiling.maxRepeatTimes = kBrcbRepeats;
    divide(step / kBrcbElements, kBrcbRepeats, tiling.brcbTilingRepeatTimes, tiling.brcbTilingRepeatTimesTail);
    divide(tiling.brcbFractalTail / kBrcbElements, kBrcbRepeats, tiling.brcbFractalTailRepeatTimes,
           tiling.brcbFractalTailRepeatTimesTail);
}

void UnPadTilingFunc(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                     tiling::UnPadTiling& tiling) {
    tiling = {};
    SizeQuery query(__func__);
    if (matrixCount(query, srcShape, typeSize) == 0) return;
    tiling = {.srcHeight = axisOf(srcShape, 0), .srcWidth = axisOf(srcShape, 1)};
    if (!cutBuffer(query, stackBufferSize, typeSize, tiling)) return;
    tiling.widthFractal = static_cast<uint32_t>(ceilDiv(tiling.srcWidth, tiling.widthTiling));
    tiling.widthFractalTail = tiling.srcWidth - (tiling.widthFractal - 1) * tiling.widthTiling;
}

void GetTransposeTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                            uint32_t transposeTypeIn, tiling::ConfusionTransposeTiling& tiling) {
    tiling = {};
    SizeQuery query(__func__);
    if (!requireTransposable(query, srcShape, typeSize, transposeTypeIn)) return;
    const auto type = static_cast<TransposeType>(transposeTypeIn);
    const uint32_t fractal = kSide * kSide * typeSize;
    if (!query.require(type > TRANSPOSE_NZ2NZ_0213 || stackBufferSize >= fractal,
                       "stackBufferSize is {}, but must be at least {}", stackBufferSize, fractal)) {
        return;
    }
    const size_t rank = srcShape.GetDimNum();
    const uint32_t lanes = kBlock / typeSize, height = axisOf(srcShape, rank - 2), width = axisOf(srcShape, rank - 1);
    Parameters parameters{rank == 2 ? 1 : axisOf(srcShape, 0), height, width};
    if (type == TRANSPOSE_ND2ND_ONLY) parameters = {lanes, height, width, height / kSide, height, width / lanes};
    if (type < TRANSPOSE_ND2ND_ONLY) parameters = parametersOfHeads(type, srcShape, lanes, stackBufferSize / fractal);
    tiling = std::bit_cast<ConfusionTransposeTiling>(parameters);
}

void PadTilingFunc(const TensorShape& srcShape, const TensorShape& oriSrcShape, uint32_t stackBufferSize,
                   uint32_t typeSize, optiling::PadTiling& tiling) {
    PadTiling plain;
    PadTilingFunc(srcShape, oriSrcShape, stackBufferSize, typeSize, plain);
    tiling = std::bit_cast<optiling::PadTiling>(plain);
}

void UnPadTilingFunc(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                     optiling::UnPadTiling& tiling) {
    UnPadTiling plain;
    UnPadTilingFunc(srcShape, stackBufferSize, typeSize, plain);
    tiling = std::bit_cast<optiling::UnPadTiling>(plain);
}

void GetTransposeTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                            uint32_t transposeTypeIn, optiling::ConfusionTransposeTiling& tiling) {
    ConfusionTransposeTiling plain;
    GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, transposeTypeIn, plain);
    tiling = std::bit_cast<optiling::ConfusionTransposeTiling>(plain);
}

}  // namespace AscendC
