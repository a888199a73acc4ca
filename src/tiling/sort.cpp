#include "belay/tiling/sort.h"

#include <algorithm>
#include <bit>

#include "library/sort/sizes.h"
#include "numeric/arithmetic.h"
#include "runtime/session.h"
#include "tiling/size_query.h"

namespace AscendC {
namespace {

using namespace belay::library;
using belay::ElementType;
using belay::tiling::SizeQuery;
using platform_ascendc::PlatformAscendC;

// Other if the radix sort does not take the type.
ElementType sortedType(SizeQuery& query, TensorDataType type) {
    using enum ElementType;
    constexpr std::pair<TensorDataType, ElementType> kTypes[] = {
        {ge::DT_INT8, Int8},    {ge::DT_UINT8, Uint8},   {ge::DT_INT16, Int16}, {ge::DT_UINT16, Uint16},
        {ge::DT_INT32, Int32},  {ge::DT_UINT32, Uint32}, {ge::DT_INT64, Int64}, {ge::DT_UINT64, Uint64},
        {ge::DT_FLOAT16, Half}, {ge::DT_BF16, BFloat16}, {ge::DT_FLOAT, Float}};
    const belay::chip::Architecture& arch = *belay::runtime::currentSoc().arch;
    query.require(kHasRadixSort[arch.id], "{} has neither a Sort with a SortConfig nor RADIX_SELECT", arch.name);
    for (const auto& [given, element] : kTypes) {
        if (given == type) return element;
    }
    query.require(false, "{} cannot be sorted", ge::TypeUtils::DataTypeToSerialString(type));
    return Other;
}

TopKProblem problemOf(SizeQuery& query, int32_t inner, int32_t outter, TopKMode mode, bool hasIndex, bool largest) {
    const bool small = mode == TopKMode::TOPK_NSMALL;
    query.countOf(TensorShape({outter, inner}));
    query.require(inner % kSortGroup == 0, "inner is {}, but must be a multiple of {}", inner, kSortGroup);
    query.require(!small || inner == kSortGroup, "inner is {}, but TOPK_NSMALL takes {}", inner, kSortGroup);
    return {static_cast<uint64_t>(outter), static_cast<uint64_t>(inner), small, hasIndex, largest};
}

bool requireK(SizeQuery& query, int32_t k, int32_t inner) {
    return query.require(k >= 1 && k <= inner, "k is {}, but must be from 1 to {}", k, inner);
}

// Word `index` of a pattern that has bit `first` set in each of k groups of `period` bits.
template <typename Word>
Word patternWord(int32_t k, int32_t index, int32_t period, int32_t first) {
    const int32_t perWord = 8 * static_cast<int32_t>(sizeof(Word)) / period;
    uint32_t word = 0;
    for (int32_t i = 0; i < std::min(k - index * perWord, perWord); ++i) word |= 1U << (i * period + first);
    return static_cast<Word>(word);
}

void addPatterns(TopkTiling& tiling, int32_t k, bool ofHalves) {
    tiling.vreduceIdxMask0 = patternWord<uint32_t>(k, 0, 2, 1);
    tiling.vreduceIdxMask1 = patternWord<uint32_t>(k, 1, 2, 1);
    if (!ofHalves) {
        tiling.vreduceValMask0 = tiling.vreduceIdxMask0 >> 1;
        tiling.vreduceValMask1 = tiling.vreduceIdxMask1 >> 1;
        return;
    }
    int32_t index = 0;
    for (uint16_t* word : {&tiling.vreducehalfValMask0, &tiling.vreducehalfValMask1, &tiling.vreducehalfValMask2,
                           &tiling.vreducehalfValMask3, &tiling.vreducehalfValMask4, &tiling.vreducehalfValMask5,
                           &tiling.vreducehalfValMask6, &tiling.vreducehalfValMask7}) {
        *word = patternWord<uint16_t>(k, index++, 4, 0);
    }
}

// Sizes and offsets are in elements of the values.
TopkTiling planTopK(belay::chip::Arch arch, const TopKProblem& problem, int32_t k, int32_t size) {
    const bool byHand = kTopKPicksByPatterns[arch];
    const auto rows = static_cast<int32_t>(problem.rows), inner = static_cast<int32_t>(problem.columns);
    const int32_t record = static_cast<int32_t>(kSortRecordBytes) / size;
    const auto paddedK = [&](int32_t elementBytes) {
        return static_cast<int32_t>(belay::roundUp(k, 32 / elementBytes));
    };
    TopkTiling tiling{.tmpLocalSize = static_cast<int32_t>(mergeTopKBytes(arch, problem) / size),
                      .allDataSize = rows * inner,
                      .innerDataSize = inner * record * (problem.small ? rows : 1),
                      .kAlignFourBytes = byHand || !problem.small ? paddedK(4) : 0,
                      .maskOffset = rows * (problem.small ? k : paddedK(size))};
    if (problem.small) {
        if (!byHand) return tiling;
        tiling.topkMrgSrc1MaskSizeOffset = tiling.innerDataSize + (problem.largest ? 0 : tiling.allDataSize);
        const int32_t afterPatterns = tiling.topkMrgSrc1MaskSizeOffset + static_cast<int32_t>(kTopKPatternBytes) / size;
        tiling.topkNSmallSrcIndexOffset = problem.hasIndex ? 0 : afterPatterns;
        tiling.tmpLocalSize = afterPatterns + (problem.hasIndex ? 0 : tiling.allDataSize * 4 / size);
        addPatterns(tiling, k, size == 2);
        return tiling;
    }
    tiling.sortRepeat = inner / kSortGroup;
    tiling.kAlignTwoBytes = paddedK(2);
    tiling.maskVreducev2FourBytes = 2 * k;
    tiling.maskVreducev2TwoBytes = 4 * k;
    tiling.srcIndexOffset = problem.hasIndex ? 0 : 2 * tiling.innerDataSize;
    if (!byHand) return tiling;
    tiling.mrgSortRepeat = inner / 4;
    tiling.copyUbToUbBlockCount = inner * kSortRecordBytes / 32;
    tiling.mrgSortSrc1offset = tiling.mrgSortTwoQueueSrc1Offset = record;
    tiling.mrgSortSrc2offset = 2 * record;
    tiling.mrgSortSrc3offset = 3 * record;
    tiling.mrgFourQueueTailPara1 = 2 * inner;
    tiling.mrgFourQueueTailPara2 = 4 / size;
    return tiling;
}

}  // namespace

// Both chips sort plain scores, so Concat builds nothing.
uint32_t GetConcatTmpSize(const PlatformAscendC&, uint32_t /*elemCount*/, uint32_t dataTypeSize) {
    SizeQuery(__func__).requireTypeSize(dataTypeSize, {2, 4});
    return 0;
}

uint32_t GetSortTmpSize(const PlatformAscendC&, uint32_t elemCount, uint32_t dataTypeSize) {
    SizeQuery query(__func__);
    query.require(elemCount <= UINT32_MAX / kSortRecordBytes, "elemCount is {}, which is far beyond UB", elemCount);
    return query.requireTypeSize(dataTypeSize, {2, 4}) ? elemCount * kSortRecordBytes : 0;
}

void GetSortMaxMinTmpSize(const TensorShape& srcShape, TensorDataType valueType, TensorDataType indexType,
                          bool isReuseSource, const SortConfig& config, uint32_t& maxValue, uint32_t& minValue) {
    SizeQuery query(__func__);
    const uint64_t valueBytes = bytesOf(sortedType(query, valueType));
    query.require(config.hasDstIndex || !config.hasSrcIndex, "hasSrcIndex needs hasDstIndex");
    const uint64_t indexBytes = config.hasSrcIndex ? bytesOf(sortedType(query, indexType)) : 0;
    const uint64_t bytes = sortBytes(query.countOf(srcShape), valueBytes, indexBytes, isReuseSource, config);
    query.answer({bytes, bytes}, maxValue, minValue);
}

bool GetTopKMaxMinTmpSize(const PlatformAscendC& ascendcPlatform, int32_t inner, int32_t outter,
                          bool /*isReuseSource, reserved*/, bool isInitIndex, TopKMode mode, bool isLargest,
                          uint32_t dataTypeSize, uint32_t& maxValue, uint32_t& minValue) {
    SizeQuery query(__func__);
    query.requireTypeSize(dataTypeSize, {2, 4});
    const uint64_t bytes =
        mergeTopKBytes(ascendcPlatform.soc().arch->id, problemOf(query, inner, outter, mode, isInitIndex, isLargest));
    return query.answer({bytes, bytes}, maxValue, minValue);
}

bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex, TopKMode mode,
                          bool isLargest, TensorDataType dataType, const TopKConfig& config, uint32_t& maxValue,
                          uint32_t& minValue) {
    SizeQuery query(__func__);
    const TopKProblem problem = problemOf(query, inner, outter, mode, isInitIndex, isLargest);
    requireK(query, k, inner);
    const uint64_t bytes = radixTopKBytes(problem, k, sortedType(query, dataType), isReuseSource, config.sorted);
    return query.answer({bytes, bytes}, maxValue, minValue);
}

bool TopKTilingFunc(const PlatformAscendC& ascendcPlatform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest, TopkTiling& topKTiling) {
    topKTiling = {};
    SizeQuery query(__func__);
    const belay::chip::Architecture& arch = *ascendcPlatform.soc().arch;
    const TopKProblem problem = problemOf(query, inner, outter, mode, isInitIndex, isLargest);
    query.require(problem.rows * problem.columns <= arch.capacityOf(belay::Space::UB), "{} rows of {} do not fit in UB",
                  outter, inner);
    kHasRadixSort[arch.id] ? query.requireTypeSize(dataTypeSize, {1, 2, 4, 8})
                           : query.requireTypeSize(dataTypeSize, {2, 4});
    if (requireK(query, k, inner)) topKTiling = planTopK(arch.id, problem, k, static_cast<int32_t>(dataTypeSize));
    return query.valid();
}

bool TopKTilingFunc(const PlatformAscendC& ascendcPlatform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                    optiling::TopkTiling& topKTiling) {
    TopkTiling plain;
    const bool made =
        TopKTilingFunc(ascendcPlatform, inner, outter, k, dataTypeSize, isInitIndex, mode, isLargest, plain);
    topKTiling = std::bit_cast<optiling::TopkTiling>(plain);
    return made;
}

}  // namespace AscendC
