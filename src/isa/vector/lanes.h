// Masks, repeats and strides, for every vector instruction. An operation states only its arithmetic.
#pragma once

#include "isa/control.h"

namespace belay::isa {

// The lanes of an instruction once the mask register has had its say.
struct Lanes {
    // When not 0, the lanes are simply the first `count` elements of each operand and strides do not apply.
    uint64_t count;
    uint64_t repeats;
    uint32_t perRepeat;
    LaneMask mask;
    LaneMask lastMask;

    const LaneMask& maskOf(uint64_t repeat) const { return repeat + 1 == repeats ? lastMask : mask; }
};

// The widest operand fills a repeat. 8-bit operands alone fill half of one, since a mask has 128 bits.
constexpr uint32_t lanesPerRepeat(ElementType type, ElementType other = ElementType::Int16) {
    return kRepeatBytes * 8 >> std::countr_zero(std::max({bitsOf(type), bitsOf(other), 16U}));
}

constexpr uint32_t lanesPerBlock(ElementType type) { return kBlockBytes * 8 >> std::countr_zero(bitsOf(type)); }

// `count` elements in whole repeats and a shorter last one, to be laid out by strides.
inline Lanes countedLanes(uint64_t count, uint32_t perRepeat) {
    const uint64_t repeats = (count + perRepeat - 1) >> std::countr_zero(perRepeat);
    const LaneMask last = LaneMask::prefix(count == 0 ? 0 : count - (repeats - 1) * perRepeat);
    return {0, repeats, perRepeat, repeats > 1 ? LaneMask::prefix(perRepeat) : last, last};
}

// Whether an operand's lanes follow one another through all repeats.
inline bool isDense(const Lanes& lanes, ElementType type, Strides strides) {
    if (!lanes.lastMask.isPrefix() || (strides.block != 1 && lanes.mask.end() > lanesPerBlock(type))) return false;
    return lanes.repeats == 1 || (lanes.mask.isPrefix() && uint64_t{strides.repeat} * kBlockBytes * 8 ==
                                                               uint64_t{lanes.mask.end()} * bitsOf(type));
}

inline uint64_t activeLanes(const Lanes& lanes) {
    if (lanes.count != 0) return lanes.count;
    return lanes.repeats == 0 ? 0 : (lanes.repeats - 1) * lanes.mask.count() + lanes.lastMask.count();
}

// The mask that a call obeys, and its repeats.
struct Masking {
    MaskRegister mask;
    uint32_t repeats;
    uint32_t perRepeat;
    bool ignoresStrides;  // it works on the first elements of each operand, so its lanes are a prefix

    // How many lanes of a whole repeat are on, if they are the first ones. Otherwise 0.
    [[gnu::always_inline]] uint32_t prefix() const {
        return mask.counter ? perRepeat : mask.bits.isPrefix() ? std::min(mask.bits.end(), perRepeat) : 0;
    }

    Lanes lanes() const {
        const LaneMask bits = mask.bits & LaneMask::prefix(perRepeat);
        Lanes result = mask.counter ? countedLanes(mask.bits.words[0], perRepeat)
                                    : Lanes{0, bits.end() == 0 ? 0 : repeats, perRepeat, bits, bits};
        if (ignoresStrides) result.count = activeLanes(result);
        return result;
    }
};

// Adds the region that the lanes of a UB operand cover, in its simplest form.
Region& addLanes(Core& core, Instruction& instruction, const char* name, const Operand& operand, Access access,
                 const Lanes& lanes, Strides strides);

// Lays a region out as the lanes of repeats. Its run holds the lanes of one block.
void maskRegion(Region& region, const Lanes& lanes, Strides strides);

// The chip reads a repeat's operands before it writes any result. A kernel, which goes forward a SIMD vector at a time,
// does the same unless this holds of dst and a source.
constexpr bool overtakes(uint64_t dst, uint64_t dstBytes, uint64_t src, uint64_t srcBytes) {
    return dst - src - 1 < srcBytes - 1 || (dstBytes > srcBytes && src - dst < dstBytes);
}

// One repeat of a strided operand as contiguous lanes: the operand itself if it already is, or else a copy in `stage`,
// which holds kRepeatBytes. Lanes that are off may hold anything, and none past mask.end() may be read.
const std::byte* gatherRepeat(const std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                              std::byte* stage);

// Writes the lanes that are on from contiguous `stage` into one repeat of a strided operand.
void scatterRepeat(std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                   const std::byte* stage);

}  // namespace belay::isa
