#include "isa/vector/lanes.h"
#include "numeric/arithmetic.h"

namespace belay::isa {
namespace {

template <size_t bytes>
void scatterLanes(std::byte* repeat, uint64_t blockStride, const LaneMask& mask, const std::byte* stage) {
    for (size_t word = 0; word < 2; ++word) {
        for (uint64_t left = mask.words[word]; left != 0; left &= left - 1) {
            const size_t at = (word * 64 + std::countr_zero(left)) * bytes;
            std::memcpy(repeat + at / kBlockBytes * blockStride * kBlockBytes + at % kBlockBytes, stage + at, bytes);
        }
    }
}

}  // namespace

Region& addLanes(Core& core, Instruction& instruction, const char* name, const Operand& operand, Access access,
                 const Lanes& lanes, Strides strides) {
    core.requireSpace(name, operand, Space::UB);
    const ElementType type = operand.type;
    if (lanes.count != 0) return instruction.add(name, operand, access, bytesOf(type, lanes.count));
    instruction.beats = static_cast<uint32_t>(lanes.repeats);
    if (lanes.repeats == 0 || isDense(lanes, type, strides)) {
        return instruction.add(name, operand, access, bytesOf(type, activeLanes(lanes)));
    }
    const int64_t blockStride = int64_t{strides.block} * kBlockBytes;
    const int64_t repeatStride = int64_t{strides.repeat} * kBlockBytes;
    const uint32_t perBlock = lanesPerBlock(type);
    if (const uint32_t length = lanes.mask.end(); lanes.mask == lanes.lastMask && lanes.mask.isPrefix()) {
        if (strides.block == 1 || length <= perBlock) {
            return instruction.add(name, operand, access, bytesOf(type, length)).times(lanes.repeats, repeatStride);
        }
        if (length % perBlock == 0) {
            Region& region = instruction.add(name, operand, access, kBlockBytes);
            return region.times(length / perBlock, blockStride).times(lanes.repeats, repeatStride);
        }
    }
    Region& region = instruction.add(name, operand, access, kBlockBytes);
    maskRegion(region, lanes, strides);
    return region;
}

void maskRegion(Region& region, const Lanes& lanes, Strides strides) {
    region.masked = true;
    region.rank = 2;
    region.axes[0] = {ceilDiv(bytesOf(region.type, lanes.perRepeat), region.run), int64_t{strides.block} * kBlockBytes};
    region.axes[1] = {lanes.repeats, int64_t{strides.repeat} * kBlockBytes};
    region.mask = lanes.mask;
    region.lastMask = lanes.lastMask;
}

const std::byte* gatherRepeat(const std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                              std::byte* stage) {
    if (blockStride == 1) return repeat;
    const uint64_t blocks = ceilDiv(bytesOf(type, mask.end()), kBlockBytes);
    // Whole blocks are safe to read: the last one holds a lane that passed the bounds check, and buffers end on a
    // block.
    for (uint64_t block = 0; block < blocks; ++block) {
        std::memcpy(stage + block * kBlockBytes, repeat + block * blockStride * kBlockBytes, kBlockBytes);
    }
    return stage;
}

void scatterRepeat(std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                   const std::byte* stage) {
    const uint32_t perBlock = lanesPerBlock(type);
    const uint32_t bits = bitsOf(type);
    const auto put = [&](uint32_t first, uint32_t count) {
        std::byte* block = repeat + uint64_t{first} * bits / 8 / kBlockBytes * blockStride * kBlockBytes;
        if (count == perBlock) {
            std::memcpy(block, stage + first * bits / 8, kBlockBytes);
        } else {
            std::memcpy(block + first * bits / 8 % kBlockBytes, stage + first * bits / 8,
                        bytesOf(type, first + count) - first * bits / 8);
        }
    };
    if (!mask.isPrefix()) {
        if (bits == 16) return scatterLanes<2>(repeat, blockStride, mask, stage);
        if (bits == 32) return scatterLanes<4>(repeat, blockStride, mask, stage);
        return mask.forEachStretch(perBlock, put);
    }
    for (uint32_t first = 0, end = mask.end(); first < end; first += perBlock)
        put(first, std::min(perBlock, end - first));
}

}  // namespace belay::isa
