// An instruction depends only on its regions and the compare register. Running it with other values in place of the
// undefined ones shows which outputs they reach, without the checker knowing what it does.
#pragma once

#include <array>

#include "check/probe.h"
#include "check/shape.h"
#include "machine/core.h"
#include "machine/mapping.h"

namespace belay::check {

inline bool isInput(const Region& region) { return region.run != 0 && region.access != machine::Access::Write; }
inline bool isOutput(const Region& region) { return region.run != 0 && region.access != machine::Access::Read; }
inline bool isOnChip(const Region& region) { return region.space != Space::Global; }

// One bit for each bit of the compare register.
using RegisterBits = std::array<std::byte, 16>;

// Copies a region's bytes, in their order.
void copyOut(machine::Core& core, const Region& region, std::byte* flat);

// Each region has a flat image, of its bytes in their order.
class Replay {
public:
    explicit Replay(machine::Core& core) : core_(core) {}

    // Bit i of `inputs` is set if region i brings undefined bits. Those are then to be set in undefinedOf(i).
    void prepare(const machine::Instruction& instruction, const Span* hulls, uint32_t inputs);
    std::byte* undefinedOf(size_t region) { return image(Undefined, region); }
    // Updates the register's undefined bits. Memory is left for the real run to finish.
    void run(RegisterBits& inRegister);
    // Whether the undefined bits decide how many bytes the instruction writes.
    bool decidesSize();

    // For an output, after `run`. There are eight readable bytes past the end.
    const std::byte* reachedIn(size_t region) { return image(Reached, region); }
    const std::byte* valuesOf(size_t region) { return image(Result, region); }

private:
    enum Image : uint8_t { Saved, Undefined, Trial, Result, Reached, ImageCount };

    std::byte* image(Image which, size_t region) { return images_.data() + which * imageBytes_ + starts_[region]; }
    void mirrorGlobalMemory(const Span* hulls);
    void alterInputs(Probe probe);
    void restore();
    void executeInto(Image which);

    machine::Core& core_;
    std::optional<machine::Instruction> instruction_;
    uint32_t inputs_ = 0;
    uint32_t outputs_ = 0;
    uint32_t overwritten_ = 0;  // outputs that are also read
    uint64_t starts_[machine::Instruction::kMaxRegions + 1] = {};
    uint64_t imageBytes_ = 0;
    std::vector<std::byte> images_;
    // Other threads use global memory, so the instruction is pointed at this instead.
    machine::Mapping mirror_;
};

}  // namespace belay::check
