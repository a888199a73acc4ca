// The temporary bytes that the vendor's Sort and TopK ask for.
#pragma once

#include "belay/element_type.h"
#include "belay/library/sort_tiling.h"
#include "chip/chip.h"

namespace belay::library {

// A score and its index.
inline constexpr uint64_t kSortRecordBytes = 8;
// The records that Sort32 sorts in one repeat.
inline constexpr uint64_t kSortGroup = 32;
inline constexpr chip::PerArch<bool> kHasRadixSort{false, true};
// The small mode of TopK works on a negated copy, and picks its results by 64 bytes of bit patterns.
inline constexpr chip::PerArch<bool> kTopKPicksByPatterns{true, false};
inline constexpr uint64_t kTopKPatternBytes = 64;

uint64_t sortBytes(uint64_t count, uint64_t valueBytes, uint64_t indexBytes, bool reusesSource,
                   const AscendC::SortConfig& config);

struct TopKProblem {
    uint64_t rows;
    uint64_t columns;
    bool small;
    bool hasIndex;
    bool largest;
};

uint64_t mergeTopKBytes(chip::Arch arch, const TopKProblem& problem);
uint64_t radixTopKBytes(const TopKProblem& problem, uint64_t k, ElementType type, bool reusesSource, bool sorted);

}  // namespace belay::library
