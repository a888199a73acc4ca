#include "machine/vector/lanes.h"

#include <cstring>

#include "numeric/arithmetic.h"

namespace belay::machine {
namespace {

using Form = LaneChoice::Form;

// Far more than UB holds, and small enough for no size to overflow.
constexpr int64_t kMaxCount = int64_t{1} << 31;

struct DenseWork {
    LaneKernel kernel;
    uint64_t scalars[2];
    uint64_t count;  // 0 when the instruction carries a StridedWork
    uint8_t sources;
};

struct StridedWork {
    DenseWork common;
    Lanes lanes;
    Strides strides[3];
};

uint32_t lanesPerBlock(ElementType type) { return kBlockBytes * 8 / bitsOf(type); }

// Whether an operand's lanes follow one another through all repeats.
bool isDense(const Lanes& lanes, ElementType type, Strides strides) {
    if (!lanes.lastMask.isPrefix() || (strides.block != 1 && lanes.mask.end() > lanesPerBlock(type))) return false;
    return lanes.repeats == 1 || (lanes.mask.isPrefix() && uint64_t{strides.repeat} * kBlockBytes * 8 ==
                                                               uint64_t{lanes.mask.end()} * bitsOf(type));
}

uint64_t activeLanes(const Lanes& lanes) {
    return lanes.repeats == 0 ? 0 : (lanes.repeats - 1) * lanes.mask.count() + lanes.lastMask.count();
}

void executeStrided(const Instruction& instruction, Core& core) {
    const auto& work = instruction.parameters<StridedWork>();
    const Region& dst = instruction.region(0);
    alignas(64) std::byte stages[3][kRepeatBytes];
    const bool prefixes = work.lanes.mask.isPrefix() && work.lanes.lastMask.isPrefix();
    const bool inPlace = prefixes && (work.strides[0].block == 1 || work.lanes.mask.end() <= lanesPerBlock(dst.type));
    for (uint64_t repeat = 0; repeat < work.lanes.repeats; ++repeat) {
        const LaneMask& mask = work.lanes.maskOf(repeat);
        const auto start = [&](size_t i) {
            return core.at(instruction.region(i)) + repeat * work.strides[i].repeat * kBlockBytes;
        };
        const auto lanesOf = [&](size_t i) {
            return gatherRepeat(start(i), instruction.region(i).type, work.strides[i].block, mask, stages[i]);
        };
        const std::byte* src0 = work.common.sources > 0 ? lanesOf(1) : nullptr;
        const std::byte* src1 = work.common.sources > 1 ? lanesOf(2) : nullptr;
        if (inPlace) {
            work.common.kernel(start(0), src0, src1, mask.end(), work.common.scalars);
            continue;
        }
        if (dst.access == Access::Update) std::memmove(stages[0], lanesOf(0), bytesOf(dst.type, mask.end()));
        work.common.kernel(stages[0], src0, src1, mask.end(), work.common.scalars);
        scatterRepeat(start(0), dst.type, work.strides[0].block, mask, stages[0]);
    }
}

void issueDense(Core& core, const Operation& operation, const LanewiseCall& call, uint64_t count) {
    Instruction instruction(operation, Pipe::V);
    const auto add = [&](const char* name, const Operand& operand, Access access) {
        core.requireSpace(name, operand, Space::UB);
        instruction.add(name, operand, access, bytesOf(operand.type, count));
    };
    add("dst", *call.dst, call.readsDst ? Access::Update : Access::Write);
    if (call.src0 != nullptr) add(call.src1 != nullptr ? "src0" : "src", *call.src0, Access::Read);
    if (call.src1 != nullptr) add("src1", *call.src1, Access::Read);
    const auto sources = static_cast<uint8_t>(instruction.regions().size() - 1);
    instruction.setParameters(DenseWork{call.kernel, {call.scalars[0], call.scalars[1]}, count, sources});
    core.issue(instruction);
}

}  // namespace

Lanes countedLanes(uint64_t count, uint32_t perRepeat) {
    const uint64_t repeats = ceilDiv(count, perRepeat);
    const LaneMask last = LaneMask::prefix(count == 0 ? 0 : count - (repeats - 1) * perRepeat);
    return {0, repeats, perRepeat, repeats > 1 ? LaneMask::prefix(perRepeat) : last, last};
}

Lanes chooseLanes(Core& core, const LaneChoice& choice, uint32_t perRepeat) {
    MaskRegister& mask = core.mask;
    if (choice.form == Form::Count) {
        core.requireRange("count", static_cast<int64_t>(choice.mask[0]), 0, kMaxCount);
        mask = {};
        Lanes lanes = countedLanes(choice.mask[0], perRepeat);
        lanes.count = choice.mask[0];
        return lanes;
    }
    if (choice.form == Form::Bits || (choice.form == Form::Prefix && mask.counter)) {
        mask.bits = {{choice.mask[0], choice.mask[1]}};
    } else if (choice.form == Form::Prefix) {
        core.requireRange("mask", static_cast<int64_t>(choice.mask[0]), 0, kMaxCount);
        mask.bits = LaneMask::prefix(choice.mask[0]);
    }
    Lanes lanes{};
    if (mask.counter) {
        core.requireRange("the count in the mask register", static_cast<int64_t>(mask.bits.words[0]), 0, kMaxCount);
        lanes = countedLanes(mask.bits.words[0], perRepeat);
    } else {
        const LaneMask bits = mask.bits & LaneMask::prefix(perRepeat);
        lanes = {0, bits.end() == 0 ? 0 : choice.repeats, perRepeat, bits, bits};
    }
    if (choice.form == Form::CountInRegister) lanes.count = activeLanes(lanes);
    return lanes;
}

Region& addLanes(Core& core, Instruction& instruction, const char* name, const Operand& operand, Access access,
                 const Lanes& lanes, Strides strides) {
    core.requireSpace(name, operand, Space::UB);
    const ElementType type = operand.type;
    if (lanes.count != 0) return instruction.add(name, operand, access, bytesOf(type, lanes.count));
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
    region.masked = true;
    region.rank = 2;
    region.axes[0] = {ceilDiv(lanes.perRepeat, perBlock), blockStride};
    region.axes[1] = {lanes.repeats, repeatStride};
    region.mask = lanes.mask;
    region.lastMask = lanes.lastMask;
    return region;
}

void executeLanewise(const Instruction& instruction, Core& core) {
    const auto& work = instruction.parameters<DenseWork>();
    if (work.count == 0) return executeStrided(instruction, core);
    work.kernel(core.at(instruction.region(0)), work.sources > 0 ? core.at(instruction.region(1)) : nullptr,
                work.sources > 1 ? core.at(instruction.region(2)) : nullptr, work.count, work.scalars);
}

void issueLanewise(Core& core, const Operation& operation, const LanewiseCall& call, const LaneChoice& choice,
                   uint32_t perRepeat) {
    if (choice.form == Form::Count && choice.mask[0] - 1 < kMaxCount) {
        core.mask = {};
        return issueDense(core, operation, call, choice.mask[0]);
    }
    const Lanes lanes = chooseLanes(core, choice, perRepeat);
    if (lanes.repeats == 0) return;
    const Operand* operands[] = {call.dst, call.src0, call.src1};
    const auto sources = static_cast<uint8_t>(call.src1 != nullptr ? 2 : call.src0 != nullptr ? 1 : 0);
    bool dense = true;
    for (size_t i = 0; i <= sources; ++i) dense = dense && isDense(lanes, operands[i]->type, call.strides[i]);
    if (dense || lanes.count != 0) return issueDense(core, operation, call, activeLanes(lanes));

    Instruction instruction(operation, Pipe::V);
    const char* names[] = {"dst", sources == 2 ? "src0" : "src", "src1"};
    for (size_t i = 0; i <= sources; ++i) {
        const Access access = i > 0 ? Access::Read : call.readsDst ? Access::Update : Access::Write;
        addLanes(core, instruction, names[i], *operands[i], access, lanes, call.strides[i]);
    }
    instruction.setParameters(StridedWork{{call.kernel, {call.scalars[0], call.scalars[1]}, 0, sources},
                                          lanes,
                                          {call.strides[0], call.strides[1], call.strides[2]}});
    core.issue(instruction);
}

const std::byte* gatherRepeat(const std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                              std::byte* stage) {
    const uint64_t blocks = ceilDiv(bytesOf(type, mask.end()), kBlockBytes);
    if (blockStride == 1) return repeat;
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
        std::byte* block = repeat + uint64_t{first} / perBlock * blockStride * kBlockBytes;
        if (count == perBlock) {
            std::memcpy(block, stage + first * bits / 8, kBlockBytes);
        } else {
            std::memcpy(block + first % perBlock * bits / 8, stage + first * bits / 8,
                        bytesOf(type, first + count) - first * bits / 8);
        }
    };
    if (!mask.isPrefix()) return mask.forEachStretch(perBlock, put);
    for (uint32_t first = 0, end = mask.end(); first < end; first += perBlock)
        put(first, std::min(perBlock, end - first));
}

}  // namespace belay::machine

namespace belay::device {

using machine::Core;

void setCounterMode(bool counter) { Core::enter("SetMaskCount").mask.counter = counter; }

void setMaskBits(uint64_t high, uint64_t low) { Core::enter("SetVectorMask").mask.bits = {{low, high}}; }

void setMaskLength(int64_t length) {
    Core& core = Core::enter("SetVectorMask");
    core.requireRange("len", length, 0, machine::kMaxCount);
    const auto lanes = static_cast<uint64_t>(length);
    core.mask.bits = core.mask.counter ? machine::LaneMask{{lanes, 0}} : machine::LaneMask::prefix(lanes);
}

}  // namespace belay::device
