#include "timing/banks.h"

#include <algorithm>

namespace belay::timing {
namespace {

using machine::Access;
using machine::Region;

constexpr int kBankShift = 16;
// Patterns repeat after two repeats, since one covers half of the groups.
constexpr uint64_t kSampledRepeats = 2;

// The blocks of one repeat of one operand.
struct Footprint {
    uint64_t address;
    uint32_t groups;  // one bit for each
    uint32_t depth;   // the most blocks in one group
};

Footprint footprintOf(const Region& region, uint64_t repeat, uint32_t groupCount) {
    uint64_t blocks =
        std::min<uint64_t>((region.run + chip::kBlockBytes - 1) / chip::kBlockBytes, chip::kBlocksPerRepeat);
    int64_t blockStride = chip::kBlockBytes;
    int64_t repeatStride = chip::kBlockBytes * chip::kBlocksPerRepeat;
    if (region.run <= chip::kBlockBytes && region.rank > 0 &&
        (region.rank > 1 || region.axes[0].count <= chip::kBlocksPerRepeat)) {
        blocks = std::min<uint64_t>(region.axes[0].count, chip::kBlocksPerRepeat);
        blockStride = region.axes[0].stride;
        repeatStride = region.rank > 1 ? region.axes[1].stride : 0;
    } else if (region.rank > 0 && region.run <= chip::kBlockBytes * chip::kBlocksPerRepeat) {
        repeatStride = region.axes[0].stride;
    }
    // Reads of one block are merged.
    if (blockStride == 0) blocks = 1;
    Footprint footprint{region.address + repeat * repeatStride, 0, 1};
    const uint32_t last = groupCount - 1;
    if (blockStride == chip::kBlockBytes) {
        const uint32_t spread = ((1U << blocks) - 1) << (footprint.address / chip::kBlockBytes & last);
        footprint.groups = (spread | spread >> groupCount) & ((1U << groupCount) - 1);
        return footprint;
    }
    // Blocks go round the groups in a cycle, and each further round adds one to the depth.
    const uint64_t step = static_cast<uint64_t>(blockStride) / chip::kBlockBytes & last;
    const int cycleBits = std::countr_zero(groupCount) - std::countr_zero(step | groupCount);
    for (uint64_t i = 0; i < blocks; ++i)
        footprint.groups |= 1U << ((footprint.address / chip::kBlockBytes + i * step) & last);
    footprint.depth = static_cast<uint32_t>(((blocks - 1) >> cycleBits) + 1);
    return footprint;
}

// The most blocks that the listed runs of one register have in one group.
uint32_t depthOfList(const Region& region, uint32_t groupCount) {
    constexpr uint32_t kMostLanes = 256;
    if (region.offsetCount > kMostLanes) return 1;
    uint64_t blocks[kMostLanes];
    uint64_t* const end =
        std::transform(region.offsets, region.offsets + region.offsetCount, blocks,
                       [&](uint32_t offset) { return (region.address + offset) / chip::kBlockBytes; });
    std::sort(blocks, end);
    uint32_t depths[32] = {};
    std::for_each(blocks, std::unique(blocks, end), [&](uint64_t block) { ++depths[block & (groupCount - 1)]; });
    return *std::ranges::max_element(depths);
}

bool countsInUb(const Region& region) { return region.space == Space::UB && region.run != 0; }

double singlePortRepeat(const machine::Instruction& instruction, uint64_t repeat, const chip::VectorTiming& timing) {
    const auto groups = static_cast<uint32_t>(timing.bankGroups.value);
    Footprint reads[machine::Instruction::kMaxRegions];
    size_t readCount = 0;
    uint32_t cycles = 1;
    for (const Region& region : instruction.regions()) {
        if (!countsInUb(region) || region.access != Access::Read) continue;
        const Footprint read = reads[readCount] = footprintOf(region, repeat + 1, groups);
        cycles = std::max(cycles, read.depth);
        for (size_t i = 0; i < readCount; ++i) {
            const bool meets = (reads[i].groups & read.groups) != 0 && reads[i].address != read.address;
            if (meets) cycles = std::max(cycles, reads[i].depth + read.depth);
        }
        ++readCount;
    }
    bool writesWhereItReads = false;
    for (const Region& region : instruction.regions()) {
        if (!countsInUb(region) || region.access == Access::Read) continue;
        // The chip writes one repeat behind its reads.
        const Footprint write = footprintOf(region, repeat, groups);
        cycles = std::max(cycles, write.depth);
        writesWhereItReads |= std::any_of(reads, reads + readCount, [&](const Footprint& read) {
            return read.address >> kBankShift == write.address >> kBankShift && (read.groups & write.groups) != 0;
        });
    }
    return cycles == 1 && writesWhereItReads ? 1 + timing.readWriteConflict : cycles;
}

}  // namespace

PortCycles singlePortCycles(const machine::Instruction& instruction, uint64_t repeats, const chip::Timing& timing) {
    if (repeats == 1) return {singlePortRepeat(instruction, 0, timing.vector), 1};
    double cycles = 0;
    for (uint64_t repeat = 0; repeat < kSampledRepeats; ++repeat) {
        cycles += singlePortRepeat(instruction, repeat, timing.vector);
    }
    return {cycles / kSampledRepeats, 1};
}

PortCycles sharedPortCycles(const machine::Instruction& instruction, const chip::Timing& timing) {
    PortCycles cycles{0, 0};
    for (const Region& region : instruction.regions()) {
        if (!countsInUb(region)) continue;
        const double best = region.access == Access::Read ? timing.registers.load : timing.registers.store;
        const auto groups = static_cast<uint32_t>(timing.vector.bankGroups.value);
        const uint32_t depth = region.isOneRun()           ? 1
                               : region.offsets != nullptr ? depthOfList(region, groups)
                                                           : footprintOf(region, 0, groups).depth;
        cycles.best += best;
        cycles.actual += depth > 1 ? depth : best;
    }
    return cycles;
}

}  // namespace belay::timing
