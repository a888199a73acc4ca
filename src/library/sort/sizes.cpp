#include "library/sort/sizes.h"

#include <algorithm>

#include "numeric/arithmetic.h"

namespace belay::library {
namespace {

constexpr uint64_t kHistogramBytes = 512;

uint64_t madeIndexBytes(const TopKProblem& problem) {
    return problem.hasIndex ? 0 : 4 * problem.columns * (problem.small ? problem.rows : 1);
}

}  // namespace

uint64_t sortBytes(uint64_t count, uint64_t valueBytes, uint64_t indexBytes, bool reusesSource,
                   const AscendC::SortConfig& config) {
    if (config.type == AscendC::SortType::MERGE_SORT) return kSortRecordBytes * count;
    const bool makesIndex = config.hasDstIndex && !config.hasSrcIndex;
    uint64_t each = valueBytes == 1 && makesIndex ? 5 : 7;
    // More than one pass needs a second place for the values and the indices.
    if (valueBytes > 1 && makesIndex) each += 4;
    if (valueBytes > 1 && !reusesSource) each += valueBytes + (config.hasSrcIndex ? indexBytes : 0);
    return each * roundUp(count, kSortGroup) + kHistogramBytes;
}

uint64_t mergeTopKBytes(chip::Arch arch, const TopKProblem& problem) {
    if (!problem.small) return 2 * kSortRecordBytes * problem.columns + madeIndexBytes(problem);
    const uint64_t count = problem.rows * problem.columns;
    const uint64_t forPicking = kTopKPicksByPatterns[arch] ? kTopKPatternBytes + (problem.largest ? 0 : 4 * count) : 0;
    return kSortRecordBytes * count + forPicking + madeIndexBytes(problem);
}

uint64_t radixTopKBytes(const TopKProblem& problem, uint64_t k, ElementType type, bool reusesSource, bool sorted) {
    using enum ElementType;
    const uint64_t size = bytesOf(type);
    const uint64_t candidates = size * (size == 8 ? std::max<uint64_t>(problem.columns, 256) : problem.columns);
    const bool isOwnKey = TypeSet(Uint8, Uint16, Uint32, Uint64).contains(type) && problem.largest;
    const uint64_t keys = reusesSource || isOwnKey ? 0 : size * problem.columns;
    const uint64_t forSorting = sorted ? sortBytes(k, size, 4, false, {.hasSrcIndex = true, .hasDstIndex = true}) : 0;
    return candidates + std::max(4 * problem.columns, kHistogramBytes) + keys + madeIndexBytes(problem) + forSorting;
}

}  // namespace belay::library
