#include "isa/copy/nd.h"
#include <algorithm>

namespace belay::isa {
namespace {

using AscendC::NdDmaConfig;

constexpr uint32_t kMaxDimensions = 5;

// Strides are in bytes.
struct Dimension {
    int64_t srcStride;
    int64_t dstStride;
    uint32_t size;
    uint16_t left;
    uint16_t right;

    uint32_t extent() const { return left + size + right; }
    bool padded() const { return left + right != 0; }
    bool holds(uint32_t index) const { return index - left < size; }
    // Of the source element at this index of the destination, or of the nearest one.
    int64_t offsetOf(uint32_t index) const {
        return (std::clamp<uint32_t>(index, left, left + size - 1) - left) * srcStride;
    }
};

struct NdWalk {
    Dimension dimensions[kMaxDimensions];  // innermost first
    uint32_t rank;
    uint32_t elementBytes;
    uint64_t padValue;
    bool padsWithNearest;
};

// A null source stands for padding with the value.
template <typename Word>
void copyRow(const NdWalk& walk, std::byte* to, const std::byte* from) {
    const Dimension row = walk.dimensions[0];
    const auto fill = [&](uint32_t count, Word value) {
        if (row.dstStride == sizeof(Word)) {
            for (size_t i = 0; i < count; ++i) storeAs(to + i * sizeof(Word), value);
        } else {
            for (int64_t i = 0; i < count; ++i) storeAs(to + i * row.dstStride, value);
        }
        to += count * row.dstStride;
    };
    const auto pad = static_cast<Word>(walk.padValue);
    if (from == nullptr) return fill(row.extent(), pad);
    fill(row.left, walk.padsWithNearest ? loadAs<Word>(from) : pad);
    if (row.srcStride == 0) {
        fill(row.size, loadAs<Word>(from));
    } else {
        if (row.srcStride == sizeof(Word) && row.dstStride == sizeof(Word)) {
            std::memcpy(to, from, row.size * sizeof(Word));
        } else {
            for (int64_t i = 0; i < row.size; ++i)
                storeAs(to + i * row.dstStride, loadAs<Word>(from + i * row.srcStride));
        }
        to += row.size * row.dstStride;
    }
    fill(row.right, walk.padsWithNearest ? loadAs<Word>(from + (row.size - 1) * row.srcStride) : pad);
}

template <typename Word>
void copyLevel(const NdWalk& walk, uint32_t level, std::byte* to, const std::byte* from) {
    if (level == 0) return copyRow<Word>(walk, to, from);
    const Dimension dimension = walk.dimensions[level];
    for (uint32_t i = 0; i < dimension.extent(); ++i, to += dimension.dstStride) {
        const bool reads = from != nullptr && (walk.padsWithNearest || dimension.holds(i));
        copyLevel<Word>(walk, level - 1, to, reads ? from + dimension.offsetOf(i) : nullptr);
    }
}

void execute(const Instruction& instruction, Core& core) {
    const auto& walk = instruction.parameters<NdWalk>();
    const std::byte* from = instruction.regions().size() > 1 ? core.at(instruction.region(1)) : nullptr;
    visitWord(walk.elementBytes,
              [&]<typename Word>(Word) { copyLevel<Word>(walk, walk.rank - 1, core.at(instruction.region(0)), from); });
}

constexpr Operation kNdCopy{"NDDMA", CostClass::Move, Flow::Lanewise, execute};
constexpr Operation kPaddedNdCopy{"NDDMA", CostClass::Move, Flow::Moved, execute};

void issueWalk(Core& core, const NdWalk& walk, const Operand& dst, const Operand* src) {
    const std::span dimensions(walk.dimensions, walk.rank);
    const bool padded = src == nullptr || std::ranges::any_of(dimensions, &Dimension::padded);
    Instruction instruction(padded ? kPaddedNdCopy : kNdCopy, Pipe::MTE2);
    Region& to = instruction.writes("dst", dst, walk.elementBytes).alignedTo(1);
    for (const Dimension& dimension : dimensions) to.times(dimension.extent(), dimension.dstStride);
    if (src != nullptr) {
        Region& from = instruction.reads("src", *src, walk.elementBytes);
        for (const Dimension& dimension : dimensions) from.times(dimension.size, dimension.srcStride);
    }
    instruction.setParameters(walk);
    core.issue(instruction);
}

// A region has one axis too few for five strided dimensions, so these go as one instruction for each index of one.
void issueInSlices(Core& core, NdWalk walk, const Operand& dst, const Operand& src) {
    Dimension* shortest = std::ranges::min_element(walk.dimensions, {}, &Dimension::extent);
    const Dimension outer = *shortest;
    std::copy(shortest + 1, std::end(walk.dimensions), shortest);
    --walk.rank;
    for (uint32_t i = 0; i < outer.extent(); ++i) {
        const Operand slice = src.advanced(outer.offsetOf(i));
        issueWalk(core, walk, dst.advanced(i * outer.dstStride),
                  walk.padsWithNearest || outer.holds(i) ? &slice : nullptr);
    }
}

// Keeps the dimensions in the order of the destination.
void insert(NdWalk& walk, const Dimension& dimension) {
    uint32_t at = walk.rank++;
    for (; at > 0 && walk.dimensions[at - 1].dstStride > dimension.dstStride; --at)
        walk.dimensions[at] = walk.dimensions[at - 1];
    walk.dimensions[at] = dimension;
}

// Joins the dimensions that continue each other.
void simplify(NdWalk& walk) {
    uint32_t last = 0;
    for (uint32_t i = 1; i < walk.rank; ++i) {
        Dimension& inner = walk.dimensions[last];
        const Dimension outer = walk.dimensions[i];
        if (!inner.padded() && !outer.padded() && outer.srcStride == inner.srcStride * inner.size &&
            outer.dstStride == inner.dstStride * inner.size) {
            inner.size *= outer.size;
        } else {
            walk.dimensions[++last] = outer;
        }
    }
    walk.rank = last + 1;
}

uint16_t paddingOf(Core& core, const char* name, uint16_t forAll, uint8_t own) {
    if (forAll == NdDmaConfig::unsetPad) return own;
    core.requireRange(name, forAll, 0, UINT8_MAX);
    return forAll;
}

NdWalk walkOf(Core& core, const device::NdCopy& copy, const NdDmaConfig& config) {
    const int64_t bytes = copy.elementBytes;
    NdWalk walk{{{bytes, bytes, 1, 0, 0}}, 0, copy.elementBytes, copy.padValue, config.isNearestValueMode};
    uint64_t written = copy.elementBytes;
    for (uint32_t i = 0; i < copy.dimensions; ++i) {
        core.requireRange("loopSize", copy.sizes[i], 1, (1 << 20) - 1);
        Dimension dimension{0, copy.dstStrides[i] * bytes, copy.sizes[i],
                            paddingOf(core, "loopLpSize", config.loopLpSize, copy.leftPadding[i]),
                            paddingOf(core, "loopRpSize", config.loopRpSize, copy.rightPadding[i])};
        // A stride that nothing steps by may be anything.
        if (dimension.extent() == 1) continue;
        core.requireRange("loopDstStride", copy.dstStrides[i], 0, (1 << 20) - 1);
        if (dimension.size > 1) {
            const auto stride = static_cast<int64_t>(copy.srcStrides[i]);
            core.requireRange("loopSrcStride", stride, 0, (int64_t{1} << 40) - 1);
            dimension.srcStride = stride * bytes;
        }
        if (bytes == sizeof(uint64_t) && dimension.padded() && (config.isNearestValueMode || copy.padValue != 0)) {
            core.refuse(Kind::BadParameter, "64-bit elements can be padded only with a constantValue of 0");
        }
        written *= dimension.extent();
        if (written > core.arch().capacityOf(Space::UB)) {
            core.refuse(Kind::OutOfBounds, "dimensions 0 to {} make {} bytes, and UB holds {}", i, written,
                        core.arch().capacityOf(Space::UB));
        }
        insert(walk, dimension);
    }
    simplify(walk);
    return walk;
}

}  // namespace

void issueNdCopy(Core& core, const Operand& dst, const Operand& src, const device::NdCopy& copy,
                 const AscendC::NdDmaConfig& config) {
    core.requireSpace("dst", dst, Space::UB);
    if (std::ranges::count(std::span(copy.sizes, copy.dimensions), 0U) != 0) return;
    const NdWalk walk = walkOf(core, copy, config);
    const Dimension& row = walk.dimensions[0];
    const bool rowIsOneRun = row.srcStride == walk.elementBytes && row.dstStride == walk.elementBytes;
    if (walk.rank > Region::kMaxAxes && !rowIsOneRun) return issueInSlices(core, walk, dst, src);
    issueWalk(core, walk, dst, &src);
}

}  // namespace belay::isa
