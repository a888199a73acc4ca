#include "isa/vector/gather.h"
#include <array>

namespace belay::isa {
namespace {

// The regions of a gather or scatter.
enum : size_t { kInOrder, kListed, kOffsets };

// dav-3510 indexes 8- and 16-bit elements with 16 bits.
constexpr chip::PerArch<bool> kIndexesNarrowly{false, true};

struct OffsetRule {
    uint32_t base;
    uint32_t forbidden;  // bits that no offset may have
    uint32_t perRepeat;  // the units that one repeat moves
};

[[noreturn]] void refuseOffset(Core& core, const Region& offsets, const uint32_t* addresses, const OffsetRule& rule,
                               uint64_t unit) {
    size_t lane = 0;
    while (((addresses[lane] - rule.base) & rule.forbidden) == 0) ++lane;
    const uint32_t offset = addresses[lane] - rule.base;
    if (offset % unit != 0) {
        core.refuse(Kind::Misaligned, "value {} of {} is {}, which is not a multiple of {} bytes", lane, offsets.name,
                    offset, unit);
    }
    core.refuse(Kind::BadParameter, "value {} of {} is {}, but {} reaches only {} bytes with elements of this size",
                lane, offsets.name, offset, core.arch().name, unit << 16);
}

// The list is a copy, so that the instruction may overwrite its own offsets.
void resolveOffsets(Instruction& instruction, Core& core) {
    const Region& offsets = instruction.region(kOffsets);
    core.check(instruction.region(kInOrder));
    core.check(offsets);
    const OffsetRule rule = instruction.parameters<OffsetRule>();
    const auto count = static_cast<uint32_t>(offsets.bytes() / sizeof(uint32_t));
    uint32_t* const addresses = addressList(core, count);
    uint32_t* next = addresses;
    uint32_t seen = 0;
    offsets.forEachRun([&](uint64_t address, uint64_t bytes) {
        const uint32_t* __restrict from = core.at<uint32_t>(Space::UB, address);
        uint32_t* __restrict to = next;
        uint32_t bits = 0;
        for (size_t i = 0; i < bytes / sizeof(uint32_t); ++i) {
            bits |= from[i];
            to[i] = from[i] + rule.base;
        }
        seen |= bits;
        next += bytes / sizeof(uint32_t);
    });
    Region& listed = instruction.region(kListed);
    if ((seen & rule.forbidden) != 0) refuseOffset(core, offsets, addresses, rule, listed.run);
    listed.address = 0;
    listed.scatteredAt(addresses, count);
}

bool overlapsItself(const Instruction& instruction) {
    return instruction.region(kInOrder).hull().overlaps(instruction.region(kListed).hull());
}

// Reads all units of a repeat before it writes any.
void moveByRepeats(const Instruction& instruction, Core& core) {
    const Region& listed = instruction.region(kListed);
    const uint64_t unit = listed.run;
    const uint32_t perRepeat = instruction.parameters<OffsetRule>().perRepeat;
    const bool gathers = listed.access == Access::Read;
    std::byte* const ub = core.at(Space::UB, 0);
    std::byte stage[kRepeatBytes];
    uint64_t targets[kRepeatBytes];
    uint32_t staged = 0;
    const auto flush = [&] {
        for (uint32_t i = 0; i < staged; ++i) std::memcpy(ub + targets[i], stage + i * unit, unit);
        staged = 0;
    };
    const uint32_t* next = listed.offsets;
    instruction.region(kInOrder).forEachRun([&](uint64_t address, uint64_t bytes) {
        for (uint64_t inOrder = address; inOrder < address + bytes; inOrder += unit, ++next) {
            std::memcpy(stage + staged * unit, ub + (gathers ? *next : inOrder), unit);
            targets[staged++] = gathers ? inOrder : *next;
            if (staged == perRepeat) flush();
        }
    });
    flush();
}

void executeGather(const Instruction& instruction, Core& core) {
    if (overlapsItself(instruction)) return moveByRepeats(instruction, core);
    copyListed(core, instruction.region(kInOrder), instruction.region(kListed));
}

void executeScatter(const Instruction& instruction, Core& core) {
    if (overlapsItself(instruction)) return moveByRepeats(instruction, core);
    const Region& dst = instruction.region(kListed);
    std::byte* const ub = core.at(Space::UB, 0);
    const uint32_t* next = dst.offsets;
    visitWord(dst.run, [&]<typename Word>(Word) {
        instruction.region(kInOrder).forEachRun([&](uint64_t address, uint64_t bytes) {
            for (uint64_t i = 0; i < bytes; i += sizeof(Word)) storeAs(ub + *next++, loadAs<Word>(ub + address + i));
        });
    });
}

void executeBroadcast(const Instruction& instruction, Core& core) {
    const Region& src = instruction.region(1);
    std::byte* const ub = core.at(Space::UB, 0);
    visitWord(bytesOf(src.type), [&]<typename Word>(Word) {
        const Strides strides = instruction.parameters<Strides>();
        const std::byte* const end = core.at(src) + src.run;
        uint64_t repeat = instruction.region(0).address;
        for (const std::byte* from = core.at(src); from < end; from += kBlocksPerRepeat * sizeof(Word)) {
            const auto values = loadAs<std::array<Word, kBlocksPerRepeat>>(from);
            for (uint64_t block = 0; block < kBlocksPerRepeat; ++block) {
                std::fill_n(reinterpret_cast<Word*>(ub + repeat + block * strides.block * kBlockBytes),
                            kBlockBytes / sizeof(Word), values[block]);
            }
            repeat += uint64_t{strides.repeat} * kBlockBytes;
        }
    });
}

constexpr Operation kGather{.name = "Gather",
                            .cost = CostClass::Gather,
                            .flow = Flow::Moved,
                            .execute = executeGather,
                            .resolve = resolveOffsets,
                            .inPlace = InPlace::Never};
constexpr Operation kGatherBlocks{.name = "Gatherb",
                                  .cost = CostClass::BlockGather,
                                  .flow = Flow::Moved,
                                  .execute = executeGather,
                                  .resolve = resolveOffsets,
                                  .inPlace = InPlace::Never};

constexpr Operation kScatter{.name = "Scatter",
                             .cost = CostClass::Gather,
                             .flow = Flow::Moved,
                             .execute = executeScatter,
                             .resolve = resolveOffsets,
                             .writesOnce = true};

constexpr Operation kBroadcast{.name = "Brcb",
                               .cost = CostClass::Simple,
                               .flow = Flow::Moved,
                               .execute = executeBroadcast,
                               .inPlace = InPlace::Never};

// Adds the operand that offsets index, in units of `unit` bytes from `base`.
void addListed(Core& core, Instruction& instruction, const char* name, const Operand& operand, Access access,
               uint32_t base, uint32_t unit, uint32_t perRepeat) {
    addInUb(core, instruction, name, operand, access, unit);
    const uint32_t origin = static_cast<uint32_t>(operand.address) + base;
    if (origin % unit != 0) {
        core.refuse(Kind::Misaligned, "the offsets into {} count from byte {} of UB, which is not a multiple of {}",
                    name, origin, unit);
    }
    const bool narrow = kIndexesNarrowly[core.arch().id] && unit <= 2;
    instruction.setParameters(OffsetRule{origin, (unit - 1) | (narrow ? ~((unit << 16) - 1) : 0), perRepeat});
}

void addLaneOffsets(Core& core, Instruction& instruction, const char* name, const Operand& offsets,
                    const Lanes& lanes) {
    const auto repeatBlocks = static_cast<uint16_t>(lanes.perRepeat * sizeof(uint32_t) / kBlockBytes);
    addLanes(core, instruction, name, offsets, Access::Read, lanes, {1, repeatBlocks});
}

// A block stride of 0 acts as 1.
Strides addWholeBlocks(Core& core, Instruction& instruction, const Operand& dst, uint8_t repeats, Strides strides) {
    strides.block = std::max<uint16_t>(strides.block, 1);
    addInUb(core, instruction, "dst", dst, Access::Write, kBlockBytes)
        .times(kBlocksPerRepeat, int64_t{strides.block} * kBlockBytes)
        .times(repeats, int64_t{strides.repeat} * kBlockBytes);
    return strides;
}

}  // namespace

void issueGather(Core& core, const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base,
                 const Lanes& lanes, uint16_t dstRepeatStride) {
    core.requireRange("the number of repeats", static_cast<int64_t>(lanes.repeats), 0, UINT16_MAX);
    Instruction instruction(kGather, Pipe::V);
    addLanes(core, instruction, "dst", dst, Access::Write, lanes, {1, dstRepeatStride});
    addListed(core, instruction, "src", src, Access::Read, base, bytesOf(dst.type), lanes.mask.count());
    addLaneOffsets(core, instruction, "srcOffset", offsets, lanes);
    core.issue(instruction);
}

void issueScatter(Core& core, const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base,
                  const Lanes& lanes, uint16_t srcRepeatStride) {
    if (lanes.repeats == 0) return;
    Instruction instruction(kScatter, Pipe::V);
    addLanes(core, instruction, "src", src, Access::Read, lanes, {1, srcRepeatStride});
    addListed(core, instruction, "dst", dst, Access::Write, base, bytesOf(dst.type), lanes.mask.count());
    addLaneOffsets(core, instruction, "dstOffset", offsets, lanes);
    core.issue(instruction);
}

void issueBlockGather(Core& core, const Operand& dst, const Operand& src, const Operand& offsets, uint8_t repeats,
                      Strides dstStrides) {
    core.requireType(dst.type, {{ElementType::Uint16, ElementType::Uint32}, kMovedTypes.newest()});
    if (repeats == 0) return;
    Instruction instruction(kGatherBlocks, Pipe::V);
    addWholeBlocks(core, instruction, dst, repeats, dstStrides);
    addListed(core, instruction, "src", src, Access::Read, 0, kBlockBytes, kBlocksPerRepeat);
    addInUb(core, instruction, "offset", offsets, Access::Read, sizeof(uint32_t) * repeats * kBlocksPerRepeat);
    core.issue(instruction);
}

void issueBroadcast(Core& core, const Operand& dst, const Operand& src, uint8_t repeats, Strides dstStrides) {
    core.requireType(dst.type, kMovedTypes);
    if (repeats == 0) return;
    Instruction instruction(kBroadcast, Pipe::V);
    instruction.setParameters(addWholeBlocks(core, instruction, dst, repeats, dstStrides));
    addInUb(core, instruction, "src", src, Access::Read, bytesOf(src.type, uint64_t{repeats} * kBlocksPerRepeat));
    core.issue(instruction);
}

}  // namespace belay::isa
