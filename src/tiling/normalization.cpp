#include "belay/tiling/normalization.h"

#include <bit>

#include "library/normalization/room.h"
#include "numeric/arithmetic.h"
#include "tiling/row_query.h"

namespace AscendC {
namespace {

using namespace belay::library::rows;
using belay::roundUp;
using belay::tiling::Filled;
using belay::tiling::RowQuery;

// The routines of dav-3510 for [A, R] and for the gradient take no rounds through the buffer.
constexpr belay::chip::PerArch<bool> kWorksInRounds{true, false};

float inverse(uint64_t count) { return 1.0F / static_cast<float>(count); }

// The rows are all but the last of the first `rank` dimensions.
class NormQuery : public RowQuery {
public:
    NormQuery(const char* api, const TensorShape& shape, size_t rank, uint32_t elementSize, bool reusesSource = false)
        : RowQuery(api),
          axes(dims(shape, rank)),
          size{rank > 2 ? uint64_t{axes[0]} * axes[1] : axes[0], axes[rank - 1], typeSize(elementSize), reusesSource} {}

    // The fourth dimension of {B, S, H, H without padding}.
    uint32_t unpadded() {
        require(axes.size() == 4, "the shape has {} dimensions, and needs 4", axes.size());
        return checkedUnpadded(axes.back());
    }
    uint32_t unpadded(const TensorShape& original) {
        const std::vector<uint32_t> other = dims(original, 3);
        require(other[0] == axes[0] && other[1] == axes[1], "the two shapes differ in B or S");
        return checkedUnpadded(other[2]);
    }
    void requireWholeBlocks() {
        require(size.columns * size.typeSize % 32 == 0, "a row of {} elements is not a multiple of 32 bytes",
                size.columns);
    }
    void requireBasicBlocks(bool wanted, uint64_t longestRow = UINT32_MAX) {
        require(!wanted || (size.rows % 8 == 0 && size.columns % 64 == 0 && size.columns <= longestRow),
                "{} rows of {} elements are not basic blocks", size.rows, size.columns);
    }

    // How many rows of `areas` copies fit after `reserved` floats.
    uint32_t rowsThatFit(uint32_t bufferBytes, uint64_t reserved, uint32_t areas) {
        if (!requireBuffer(bufferBytes, (reserved + areas * size.columns) * sizeof(float))) return 1;
        return std::min((bufferBytes / sizeof(float) - reserved) / areas / size.columns, size.rows);
    }
    // Half keeps its means and variances as floats, at the start of the buffer.
    uint32_t floatsForMoments() const { return size.isHalf() ? 2 * roundUp(size.rows, 8) : 0; }

    template <typename Tiling>
    Tiling forRows(uint32_t unpaddedColumns) const {
        Tiling tiling;
        tiling.bLength = axes[0];
        tiling.sLength = axes[1];
        tiling.hLength = axes[2];
        tiling.originalHLength = unpaddedColumns;
        return tiling;
    }
    template <typename Tiling>
    bool fill(Filled<Tiling> result, const Tiling& tiling) const {
        result.with(*this ? tiling : Tiling{});
        return static_cast<bool>(*this);
    }

    std::vector<uint32_t> axes;
    NormSize size;

private:
    uint32_t checkedUnpadded(uint32_t columns) {
        require(columns <= size.columns, "H is {} with padding and {} without", size.columns, columns);
        requireWholeBlocks();
        return columns;
    }
};

// Rounds of `band` rows, through areas that start `first` floats into the buffer.
template <typename Tiling>
void describeRounds(Tiling& tiling, const NormSize& size, uint32_t bufferBytes, uint32_t first, uint32_t band) {
    const uint64_t rest = size.rows % band;
    tiling.inputXSize = size.rows * size.columns;
    tiling.meanVarSize = size.rows;
    tiling.varianceTmpTensorSize = roundUp(size.rows, 8);
    tiling.tmpBufSize = bufferBytes / sizeof(float);
    tiling.oneTmpSize = tiling.inputRoundSize = band * size.columns;
    tiling.firstTmpStartPos = first;
    tiling.secondTmpStartPos = first + tiling.oneTmpSize;
    tiling.loopRound = size.rows / band;
    tiling.meanVarRoundSize = band;
    tiling.meanVarTailSize = rest;
    tiling.meanVarTailPos = size.rows - rest;
    tiling.inputTailSize = rest * size.columns;
    tiling.inputTailPos = tiling.meanVarTailPos * size.columns;
}

template <typename Tiling>
void describeMoments(Tiling& tiling, const NormQuery& query, uint32_t bufferBytes, uint32_t band) {
    describeRounds(tiling, query.size, bufferBytes, query.floatsForMoments(), band);
    tiling.numberOfTmpBuf = layerNormAreas(query.size);
    tiling.meanTmpTensorSize = tiling.varianceTmpTensorPos = tiling.varianceTmpTensorSize;
    tiling.thirdTmpStartPos = tiling.secondTmpStartPos + tiling.oneTmpSize;
    tiling.bshCurLength = tiling.oneTmpSize;
    tiling.bsCurLength = band;
}

uint32_t inEights(uint32_t band) { return band < 8 ? band : band - band % 8; }

template <typename Tiling>
bool fillLayerNorm(NormQuery& query, uint32_t unpadded, uint32_t bufferBytes, bool basicBlocks, Filled<Tiling> result) {
    const uint32_t band = query.rowsThatFit(bufferBytes, query.floatsForMoments(), layerNormAreas(query.size));
    auto tiling = query.forRows<Tiling>(unpadded);
    describeMoments(tiling, query, bufferBytes, basicBlocks ? inEights(band) : band);
    tiling.lastDimValueBack = inverse(unpadded);
    return query.fill(result, tiling);
}

// Each group is a row, of channels that are padded to whole blocks.
NormQuery groupQuery(const char* api, const TensorShape& shape, uint32_t typeSize, bool reusesSource, uint32_t groups) {
    NormQuery query(api, shape, 4, typeSize, reusesSource);
    const std::vector<uint32_t>& axes = query.axes;
    if (!query.require(groups != 0 && axes[1] % groups == 0, "{} channels do not make {} equal groups", axes[1],
                       groups))
        groups = 1;
    query.size.rows = uint64_t{axes[0]} * groups;
    query.size.columns = axes[1] / groups * roundUp(uint64_t{axes[2]} * axes[3], 32 / query.size.typeSize);
    return query;
}

// The rows are the batch, without its padding.
NormQuery batchQuery(const char* api, const TensorShape& shape, const TensorShape& original, uint32_t typeSize,
                     bool basicBlocks) {
    NormQuery query(api, shape, 3, typeSize);
    query.size.rows = query.dims(original, 3)[0];
    query.size.columns *= query.axes[1];
    query.require(query.size.rows <= query.axes[0], "B is {} with padding and {} without", query.axes[0],
                  query.size.rows);
    query.requireBasicBlocks(basicBlocks);
    return query;
}

}  // namespace

void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                               uint32_t& minValue) {
    const NormQuery query(__func__, srcShape, 3, typeSize, isReuseSource);
    query.answer(layerNormRoom(query.size), maxValue, minValue);
}

void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, Filled<LayerNormTiling> result) {
    NormQuery query(__func__, srcShape, 3, typeSize, isReuseSource);
    fillLayerNorm(query, query.unpadded(), stackBufferSize, false, result);
}

bool GetDeepNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                              uint32_t& maxValue, uint32_t& minValue) {
    NormQuery query(__func__, srcShape, 3, typeSize, isReuseSource);
    query.requireBasicBlocks(isBasicBlock);
    return query.answer(layerNormRoom(query.size), maxValue, minValue);
}

bool GetDeepNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape, uint32_t stackBufferSize,
                           uint32_t typeSize, bool isReuseSource, bool isBasicBlock, Filled<DeepNormTiling> result) {
    NormQuery query(__func__, srcShape, 3, typeSize, isReuseSource);
    const uint32_t unpadded = query.unpadded(originSrcShape);
    query.requireBasicBlocks(isBasicBlock);
    query.require(!isBasicBlock || unpadded == query.size.columns, "basic blocks have no padding");
    query.require(query.size.columns <= 2040, "H is {}, and may be 2040 at most", query.size.columns);
    query.requireBuffer(stackBufferSize, layerNormRoom(query.size).minimum);
    return fillLayerNorm(query, unpadded, stackBufferSize, isBasicBlock, result);
}

void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool, bool isComputeRstd,
                               bool isOnlyOutput, uint32_t& maxValue, uint32_t& minValue) {
    NormQuery query(__func__, srcShape, 2, typeSize);
    query.require(!isOnlyOutput, "isOnlyOutput must be false");
    query.answer(separateNormRoom(query.arch(), query.size, isComputeRstd), maxValue, minValue);
}

void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize, bool, bool,
                              Filled<LayerNormSeparateTiling> result) {
    NormQuery query(__func__, srcShape, 2, typeSize);
    LayerNormSeparateTiling tiling;
    const uint32_t length = tiling.rLength = query.axes[1];
    if (kWorksInRounds[query.arch()]) {
        query.size.columns = roundUp(length, 32 / query.size.typeSize);
        const uint32_t variances = roundUp(query.size.rows, 8);
        tiling.aLength = query.axes[0];
        tiling.numberOfTmpBuf = 2;
        tiling.aCurLength = query.rowsThatFit(stackBufferSize, variances, tiling.numberOfTmpBuf);
        describeRounds(tiling, query.size, stackBufferSize, variances, tiling.aCurLength);
        tiling.arCurLength = tiling.oneTmpSize;
        tiling.rValueBack = inverse(length);
    } else {
        // A sum is scaled by a power of two first, so that it cannot overflow.
        const uint32_t scale = std::bit_ceil(std::max(length, 64U));
        tiling.rHeadLength = std::bit_floor(std::max(length, 64U));
        tiling.oneTmpSize = std::countr_zero(tiling.rHeadLength);
        tiling.k2Rec = inverse(scale);
        tiling.k2RRec = static_cast<float>(scale) / static_cast<float>(length);
    }
    query.fill(result, tiling);
}

void GetNormalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT, bool,
                               bool isComputeRstd, bool isOnlyOutput, uint32_t& maxValue, uint32_t& minValue) {
    NormQuery query(__func__, srcShape, 2, typeSizeT);
    query.require(isComputeRstd && !isOnlyOutput, "isComputeRstd must be true, and isOnlyOutput false");
    query.answer(normalizeRoom(query.arch(), query.size, query.typeSize(typeSizeU)), maxValue, minValue);
}

bool GetRmsNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue,
                             bool isBasicBlock) {
    NormQuery query(__func__, srcShape, 3, typeSize);
    query.requireBasicBlocks(isBasicBlock, 2047);
    return query.answer(rmsNormRoom(query.size), maxValue, minValue);
}

bool GetRmsNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape, uint32_t stackBufferByteSize,
                          uint32_t typeSize, Filled<RmsNormTiling> result, bool isBasicBlock) {
    NormQuery query(__func__, srcShape, 3, typeSize);
    const NormSize& size = query.size;
    auto tiling = query.forRows<RmsNormTiling>(query.unpadded(originSrcShape));
    query.requireBasicBlocks(isBasicBlock, 2047);
    query.requireBuffer(stackBufferByteSize, rmsNormRoom(size).minimum);
    // A row takes its own floats and one for its sum, and the sums come in blocks.
    const uint64_t floats = stackBufferByteSize / sizeof(float);
    const uint64_t perRow = size.columns * (size.isHalf() ? 2 : 1);
    uint64_t band = std::clamp<uint64_t>(floats / (perRow + 1), 1, size.rows);
    while (band > 1 && band * perRow + roundUp(band, 8) > floats) --band;
    band = isBasicBlock ? inEights(band) : std::min<uint64_t>(band, 255);
    tiling.reciprocalOfHLength = inverse(tiling.originalHLength);
    tiling.mainBsLength = band;
    tiling.mainBsLengthAlign = roundUp(band, 8);
    tiling.mainBshLength = band * size.columns;
    tiling.loopRound = size.rows / band;
    tiling.inputTailPos = tiling.loopRound * tiling.mainBshLength;
    tiling.tailBsLength = size.rows % band;
    tiling.tailBshLength = tiling.tailBsLength * size.columns;
    return query.fill(result, tiling);
}

bool GetBatchNormMaxMinTmpSize(const TensorShape& srcShape, const TensorShape& originSrcShape, uint32_t typeSize, bool,
                               uint32_t& maxValue, uint32_t& minValue, bool isBasicBlock) {
    const NormQuery query = batchQuery(__func__, srcShape, originSrcShape, typeSize, isBasicBlock);
    return query.answer(batchNormRoom(query.size, isBasicBlock), maxValue, minValue);
}

bool GetBatchNormNDTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                              uint32_t stackBufferByteSize, uint32_t typeSize, bool, Filled<BatchNormTiling> result,
                              bool isBasicBlock) {
    NormQuery query = batchQuery(__func__, srcShape, originSrcShape, typeSize, isBasicBlock);
    const NormSize& size = query.size;
    query.requireWholeBlocks();
    if (!query.requireBuffer(stackBufferByteSize, batchNormRoom(size, isBasicBlock).minimum))
        return query.fill(result, {});
    BatchNormTiling tiling;
    tiling.originalBLength = size.rows;
    tiling.meanVarSize = tiling.varianceTmpTensorPos = size.columns;
    tiling.tmpBufSize = stackBufferByteSize / sizeof(float);
    tiling.firstTmpStartPos = size.isHalf() ? 2 * size.columns : 0;
    const uint64_t fitting = std::min((tiling.tmpBufSize - tiling.firstTmpStartPos) / (3 * size.rows), size.columns);
    const uint32_t width = tiling.shCurLength = fitting - fitting % batchNormStep(size, isBasicBlock);
    tiling.oneTmpSize = tiling.bshCurLength = width * size.rows;
    tiling.secondTmpStartPos = tiling.firstTmpStartPos + tiling.oneTmpSize;
    tiling.thirdTmpStartPos = tiling.secondTmpStartPos + tiling.oneTmpSize;
    tiling.loopRound = size.columns / width;
    tiling.meanVarTailSize = size.columns % width;
    tiling.inputTailSize = tiling.meanVarTailSize * size.rows;
    tiling.inputTailPos = tiling.meanVarTailPos = tiling.loopRound * width;
    tiling.firstDimValueBack = inverse(size.rows);
    // In blocks: a repeat of halves that become floats, a round's row of floats, and a whole row of halves.
    tiling.castHalfRepStride = 4;
    tiling.shCurLengthBlockNum = width / 8;
    tiling.castHalfOutRepStride = size.columns / 16;
    return query.fill(result, tiling);
}

void GetGroupNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t groupNum,
                               uint32_t& maxValue, uint32_t& minValue) {
    const NormQuery query = groupQuery(__func__, srcShape, typeSize, isReuseSource, groupNum);
    query.answer(layerNormRoom(query.size), maxValue, minValue);
}

void GetGroupNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool isReuseSource, uint32_t groupNum, Filled<GroupNormTiling> result) {
    NormQuery query = groupQuery(__func__, srcShape, typeSize, isReuseSource, groupNum);
    const NormSize& size = query.size;
    const uint32_t buffer = stackBufferSize - stackBufferSize % 32;
    uint32_t band = query.rowsThatFit(buffer, query.floatsForMoments(), layerNormAreas(size));
    if (!query) return result.with({});
    GroupNormTiling tiling;
    tiling.n = query.axes[0];
    tiling.c = query.axes[1];
    tiling.hw = query.axes[2] * query.axes[3];
    tiling.g = groupNum;
    tiling.d = tiling.c / groupNum;
    tiling.hwAlignSize = size.columns / tiling.d;
    tiling.dhwAlignSize = size.columns;
    tiling.factor = inverse(uint64_t{tiling.d} * tiling.hw);
    // A small group is at most eight equal repeats, and a round then has to fit one instruction.
    const uint64_t blocks = size.columns / 8;
    uint64_t blocksPerRepeat = 8;
    while (blocks % blocksPerRepeat != 0) --blocksPerRepeat;
    const uint64_t repeats = blocks / blocksPerRepeat;
    tiling.smallShape = tiling.hwAlignSize <= 64 && repeats <= 8;
    if (tiling.smallShape) band = std::min(band, inEights(255 / repeats));
    query.require(!size.isHalf() || band * size.columns >= tiling.c, "the buffer has no room to widen {} channels",
                  tiling.c);
    describeMoments(tiling, query, buffer, band);
    query.fill(result, tiling);
}

void GetLayerNormGradMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                   uint32_t& maxValue, uint32_t& minValue) {
    const NormQuery query(__func__, srcShape, 3, typeSize, isReuseSource);
    query.answer(layerNormGradRoom(query.arch(), query.size), maxValue, minValue);
}

void GetLayerNormGradNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                  bool isReuseSource, Filled<LayerNormGradTiling> result) {
    using Tiling = LayerNormGradTiling;
    NormQuery query(__func__, srcShape, 3, typeSize, isReuseSource);
    const NormSize& size = query.size;
    auto tiling = query.forRows<Tiling>(query.unpadded());
    tiling.stackBufferSize = stackBufferSize;
    tiling.oneCalSize = tiling.nohCalSize = 1;
    const uint64_t rowBytes = layerNormGradAreas(size) * size.columns * sizeof(float);
    if (kWorksInRounds[query.arch()] && query.requireBuffer(stackBufferSize, rowBytes)) {
        tiling.nohCalSize = roundUp(stackBufferSize / rowBytes, 32 / size.typeSize);
        tiling.oneCalSize = tiling.nohCalSize * size.columns;
    }
    tiling.loopNum = size.rows * size.columns / tiling.oneCalSize;
    tiling.tailSize = size.rows * size.columns % tiling.oneCalSize;
    tiling.nohTailSize = tiling.tailSize / size.columns;
    struct Area {
        uint32_t Tiling::*position;
        uint32_t Tiling::*size;
        bool used;
    };
    const Area areas[] = {{&Tiling::tmpTensorBSHPos, &Tiling::tmpTensorBSHSize, true},
                          {&Tiling::pdVarTensorPos, &Tiling::pdVarTensorSize, true},
                          {&Tiling::pdMeanTensorPos, &Tiling::pdMeanTensorSize, true},
                          {&Tiling::x1TensorPos, &Tiling::x1TensorSize, !size.savesAreas()},
                          {&Tiling::x2TensorPos, &Tiling::x2TensorSize, !size.savesAreas()},
                          {&Tiling::x3TensorPos, &Tiling::x3TensorSize, true},
                          {&Tiling::tmpTensorPos, &Tiling::tmpTensorSize, size.isHalf()},
                          {&Tiling::tmpTensor1Pos, &Tiling::tmpTensor1Size, size.isHalf()},
                          {&Tiling::tmpTensor2Pos, &Tiling::tmpTensor2Size, size.isHalf()}};
    uint32_t laidOut = 0;
    for (const Area& area : areas) {
        tiling.*area.size = tiling.oneCalSize;
        if (area.used) tiling.*area.position = laidOut++ * tiling.oneCalSize;
    }
    tiling.lastDimValueBack = std::bit_cast<uint32_t>(inverse(tiling.originalHLength));
    tiling.lastDimValueBackMulTwo = std::bit_cast<uint32_t>(2 * inverse(tiling.originalHLength));
    query.fill(result, tiling);
}

void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool, uint32_t& maxValue,
                                       uint32_t& minValue) {
    const NormQuery query(__func__, srcShape, 3, typeSize);
    query.answer(affineGradRoom(query.size), maxValue, minValue);
}

void GetLayerNormGradBetaNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize, bool,
                                      Filled<LayerNormGradBetaTiling> result) {
    NormQuery query(__func__, srcShape, 3, typeSize);
    const NormSize& size = query.size;
    auto tiling = query.forRows<LayerNormGradBetaTiling>(query.unpadded());
    tiling.stackBufferSize = stackBufferSize / sizeof(float);
    tiling.bsLength = size.rows;
    tiling.bshLength = size.rows * size.columns;
    // Half keeps both results as floats, and widens both sources.
    tiling.numberOfTmpBuf = size.isHalf() ? 2 : 1;
    tiling.betaTempTensorPos = size.isHalf() ? size.columns : 0;
    tiling.inputDyTmpTensorPos = 2 * tiling.betaTempTensorPos;
    const uint32_t band = query.rowsThatFit(stackBufferSize, tiling.inputDyTmpTensorPos, tiling.numberOfTmpBuf);
    tiling.bsCurLength = band;
    tiling.oneCalSize = tiling.bshCurLength = band * size.columns;
    tiling.resForGammaTmpTensorPos = size.isHalf() ? tiling.inputDyTmpTensorPos + tiling.oneCalSize : 0;
    tiling.loopRound = size.rows / band;
    tiling.bsTailSize = size.rows % band;
    tiling.inputTailSize = tiling.bsTailSize * size.columns;
    tiling.inputTailPos = tiling.loopRound * tiling.oneCalSize;
    query.fill(result, tiling);
}

void GetWelfordUpdateMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeT, uint32_t, bool isReuseSource, bool,
                                   uint32_t& maxValue, uint32_t& minValue) {
    const NormQuery query(__func__, srcShape, 2, typeSizeT, isReuseSource);
    query.answer(welfordUpdateRoom(query.arch(), query.size), maxValue, minValue);
}

void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t, bool, uint32_t& maxValue,
                                     uint32_t& minValue) {
    RowQuery query(__func__);
    query.answer(welfordFinalizeRoom(query.arch(), query.rowsAndColumns(srcShape).second), maxValue, minValue);
}

}  // namespace AscendC
