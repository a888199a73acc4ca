// Follows bytes that were never written, and values computed from them, through the buffers of one core.
#pragma once

#include "check/causes.h"
#include "check/findings.h"
#include "check/mask_bits.h"
#include "check/replay.h"

namespace belay::check {

class RaceDetector;

class UndefinedTracker {
public:
    UndefinedTracker(machine::Core& core, RaceDetector& races, Findings& findings)
        : core_(core), races_(races), findings_(findings), replay_(core) {
        core.state<UndefinedTracker*>() = this;
    }

    // Before the instruction runs. `hulls` are those of its regions.
    void follow(const machine::Instruction& instruction, const Span* hulls);
    // If so for all operands of a vector instruction, there is nothing to follow.
    bool isPlainlyDefined(Space space, Span bytes) const { return undefined_[indexOf(space)].isFreeOf(bytes); }
    void define(Space space, Span bytes);
    // The undefined bytes of UB, ready to be asked about those below `end`.
    ByteSet& inUnifiedBuffer(uint64_t end) {
        undefinedIn(Space::UB).cover(end);
        return undefinedIn(Space::UB);
    }
    // Whoever adds a byte to those either sets its bits here or forgets them.
    MaskBits& maskBits() { return maskBits_; }

    // A vector function's undefined values are put down to its last load of any.
    void noteLoadIntoRegister(Span bytes);
    void noteStoreFromRegister(uint64_t address) { causes_.set(Space::UB, {address, address + 1}, cause_); }

private:
    // One bit for each byte of a region, in the region's order.
    struct Bits {
        std::vector<uint64_t> words;
        uint64_t size = 0;

        void reset(uint64_t bits);
        void resetToNonZero(const std::byte* bytes, uint64_t count);
        bool has(uint64_t bit) const { return ((words[bit / 64] >> (bit % 64)) & 1) != 0; }
        void set(uint64_t bit) { words[bit / 64] |= uint64_t{1} << (bit % 64); }
        // The 64 that start there.
        uint64_t from(uint64_t bit) const {
            return words[bit / 64] >> (bit % 64) | words[bit / 64 + 1] << 1 << (63 - bit % 64);
        }
    };

    ByteSet& undefinedIn(Space space) { return undefined_[indexOf(space)]; }
    // The region may lie in another core of the block.
    [[gnu::always_inline]] UndefinedTracker& holderOf(const Region& region) {
        machine::Core& holder = core_.holderOf(region);
        return &holder == &core_ ? *this : *holder.state<UndefinedTracker*>();
    }
    [[gnu::always_inline]] ByteSet& undefinedIn(const Region& region) {
        return holderOf(region).undefinedIn(region.space);
    }
    bool holdsUndefined(const Region& region, Span hull);
    bool holdsMaskBits(const Region& region, Span hull);
    bool readsMaskBits(const machine::Instruction& instruction, const Span* hulls);
    void addUndefined(const Region& region, Bits& bits);
    void listUndefinedBits(const Region& region, std::byte* flat);
    void assign(const Region& region, bool undefined);
    void assign(const Region& region, const Bits& bits);
    void keepMaskBits(const Region& region, const std::byte* flat);

    Overlap undefinedBytesOf(const Region& input);
    Place placeOf(const Region& input);
    // Null if the first undefined byte was never written.
    const Cause* earlierCauseOf(const Region& input);
    const Cause* causeOf(const Region& input);
    void passCauseOn(const machine::Instruction& instruction);

    bool followGlobal(const machine::Instruction& instruction, const Region& region, Span hull);
    void followUndefined(const machine::Instruction& instruction, const Span* hulls, uint32_t inputs);
    void spoilOutputs(const machine::Instruction& instruction, const Region& input);
    bool followBlocks(const machine::Instruction& instruction, const Span* hulls);
    bool followLanes(const machine::Instruction& instruction, uint32_t inputs);
    void followComparison(const machine::Instruction& instruction);
    void followByReplay(const machine::Instruction& instruction, const Span* hulls, uint32_t inputs);
    void leaveCore(const machine::Instruction& instruction, const Region& output, const Region& input,
                   const std::byte* values);

    void checkAccumulation(const machine::Instruction& instruction, const Region& target);
    void reportScalarRead(const machine::Instruction& instruction, const Region& input);
    void report(const machine::Instruction& instruction, const Region& input, Severity severity, const char* verb,
                const char* fix);

    machine::Core& core_;
    RaceDetector& races_;
    Findings& findings_;
    ByteSet undefined_[kSpaceCount];
    MaskBits maskBits_;
    RegisterBits inCompareRegister_ = {};
    // The call of a library routine that last read undefined bytes into a register.
    uint64_t carryingCall_ = 0;
    // It has read new memory that the user has asked to be zeros.
    bool reliesOnZeros_ = false;
    Causes causes_;
    const Cause* cause_ = nullptr;  // of the undefined values that were read last
    std::vector<const Cause*> blockCauses_;
    Bits merged_;
    Bits scratch_;
    std::vector<uint32_t> blocks_;
    std::vector<std::byte> flat_;
    Replay replay_;
};

}  // namespace belay::check
