#include "machine/vector/lanes.h"

#include <cstring>

#include "numeric/arithmetic.h"

namespace belay::machine {
namespace {

using Form = LaneChoice::Form;

// Far more than UB holds, and small enough for no size to overflow.
constexpr int64_t kMaxCount = int64_t{1} << 31;

struct StridedWork {
    DenseWork common;
    Lanes lanes;
    Strides strides[3];
};

// Whether an operand's lanes follow one another through all repeats.
bool isDense(const Lanes& lanes, ElementType type, Strides strides) {
    if (!lanes.lastMask.isPrefix() || (strides.block != 1 && lanes.mask.end() > lanesPerBlock(type))) return false;
    return lanes.repeats == 1 || (lanes.mask.isPrefix() && uint64_t{strides.repeat} * kBlockBytes * 8 ==
                                                               uint64_t{lanes.mask.end()} * bitsOf(type));
}

uint64_t activeLanes(const Lanes& lanes) {
    if (lanes.count != 0) return lanes.count;
    return lanes.repeats == 0 ? 0 : (lanes.repeats - 1) * lanes.mask.count() + lanes.lastMask.count();
}

void executeStrided(const Instruction& instruction, Core& core, const uint64_t* scalars) {
    const auto& work = instruction.parameters<StridedWork>();
    const Region& dst = instruction.region(0);
    const LaneKernel kernel = work.common.kernel;
    alignas(64) std::byte stages[3][kRepeatBytes];
    const bool inPlace = work.lanes.mask.isPrefix() && work.lanes.lastMask.isPrefix() &&
                         (work.strides[0].block == 1 || work.lanes.mask.end() <= lanesPerBlock(dst.type));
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
        const auto isOvertaken = [&](const std::byte* src, size_t i) {
            return src != nullptr &&
                   overtakes(reinterpret_cast<uintptr_t>(start(0)), bytesOf(dst.type, mask.end()),
                             reinterpret_cast<uintptr_t>(src), bytesOf(instruction.region(i).type, mask.end()));
        };
        if (inPlace && !isOvertaken(src0, 1) && !isOvertaken(src1, 2)) {
            kernel(start(0), src0, src1, mask.end(), scalars);
            continue;
        }
        if (dst.access == Access::Update) std::memmove(stages[0], lanesOf(0), bytesOf(dst.type, mask.end()));
        kernel(stages[0], src0, src1, mask.end(), scalars);
        scatterRepeat(start(0), dst.type, work.strides[0].block, mask, stages[0]);
    }
}

void executeStaged(const Instruction& instruction, Core& core, const uint64_t* scalars) {
    const auto& work = instruction.parameters<DenseWork>();
    const Region& dst = instruction.region(0);
    alignas(64) std::byte stage[kRepeatBytes];
    for (uint64_t done = 0; done < work.count; done += work.stagedLanes) {
        const uint64_t lanes = std::min<uint64_t>(work.stagedLanes, work.count - done);
        const auto start = [&](size_t i) {
            const Region& region = instruction.region(i);
            return core.at(region) + bytesOf(region.type, done);
        };
        if (dst.access == Access::Update) std::memcpy(stage, start(0), bytesOf(dst.type, lanes));
        work.kernel(stage, start(1), work.sources > 1 ? start(2) : nullptr, lanes, scalars);
        std::memcpy(start(0), stage, bytesOf(dst.type, lanes));
    }
}

// Of a dense call. With a count, 8-bit elements fill whole repeats too.
uint16_t stagedLanesOf(const LanewiseCall& call, const Lanes& lanes) {
    const uint64_t count = activeLanes(lanes);
    const auto isOvertaken = [&](const Operand* src) {
        return src != nullptr &&
               overtakes(call.dst->address, bytesOf(call.dst->type, count), src->address, bytesOf(src->type, count));
    };
    if (!isOvertaken(call.src0) && !isOvertaken(call.src1)) return 0;
    if (lanes.count == 0) return static_cast<uint16_t>(lanes.mask.end());
    return static_cast<uint16_t>(kRepeatBytes * 8 / std::max(bitsOf(call.dst->type), bitsOf(call.src0->type)));
}

// Adds dst, the sources and the scalar's element, in that order.
DenseWork addOperands(Core& core, Instruction& instruction, const LanewiseCall& call, const Lanes& lanes) {
    addLanes(core, instruction, "dst", *call.dst, call.readsDst ? Access::Update : Access::Write, lanes,
             call.strides[0]);
    if (call.src0 != nullptr) {
        addLanes(core, instruction, call.src1 != nullptr ? "src0" : "src", *call.src0, Access::Read, lanes,
                 call.strides[1]);
    }
    if (call.src1 != nullptr) addLanes(core, instruction, "src1", *call.src1, Access::Read, lanes, call.strides[2]);
    const auto sources = static_cast<uint8_t>(instruction.regions().size() - 1);
    if (call.element != nullptr) {
        core.requireSpace("the scalar", *call.element, Space::UB);
        const auto bytes = static_cast<uint16_t>(bytesOf(call.element->type));
        instruction.reads("the scalar", *call.element, bytes).alignedTo(bytes).times(activeLanes(lanes), 0);
    }
    return {call.kernel, {call.scalars[0], call.scalars[1]}, lanes.count, sources};
}

void issueStrided(Core& core, const Operation& operation, const LanewiseCall& call, const Lanes& lanes) {
    Instruction instruction(operation, Pipe::V);
    instruction.setParameters(StridedWork{
        addOperands(core, instruction, call, lanes), lanes, {call.strides[0], call.strides[1], call.strides[2]}});
    core.issue(instruction);
}

[[noreturn]] void refuseExpandedCount(Core& core, uint64_t count) {
    core.fault(Kind::BadParameter,
               fmt::format("{}: the count in the mask register is {}, the bits of a mask's length", core.api(), count),
               "in Counter mode, set the count with SetVectorMask<T, MaskMode::COUNTER> and pass isSetMask = false");
}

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

Lanes countedLanes(uint64_t count, uint32_t perRepeat) {
    const uint64_t repeats = ceilDiv(count, perRepeat);
    const LaneMask last = LaneMask::prefix(count == 0 ? 0 : count - (repeats - 1) * perRepeat);
    return {0, repeats, perRepeat, repeats > 1 ? LaneMask::prefix(perRepeat) : last, last};
}

Lanes chooseLanes(Core& core, const LaneChoice& choice, uint32_t perRepeat) {
    const bool counted =
        choice.form == Form::Count || (choice.form == Form::CountInRegister && !core.arch().callsLoadMask);
    if (counted || choice.form == Form::Prefix)
        core.requireRange(counted ? "count" : "mask", static_cast<int64_t>(choice.mask[0]), 0, kMaxCount);
    const MaskRegister mask = applyMask(core, choice);
    Lanes lanes{};
    if (mask.counter) {
        const uint64_t count = mask.bits.words[0];
        if (count > kMaxCount && mask.bits.isPrefix()) refuseExpandedCount(core, count);
        core.requireRange("the count in the mask register", static_cast<int64_t>(count), 0, kMaxCount);
        lanes = countedLanes(count, perRepeat);
    } else {
        const LaneMask bits = mask.bits & LaneMask::prefix(perRepeat);
        lanes = {0, bits.end() == 0 ? 0 : choice.repeats, perRepeat, bits, bits};
    }
    if (counted || (choice.form == Form::CountInRegister && lanes.lastMask.isPrefix()))
        lanes.count = activeLanes(lanes);
    return lanes;
}

Lanes chooseLanesOfSteps(Core& core, const LaneChoice& choice, uint32_t perRepeat) {
    if (!core.arch().callsLoadMask) return chooseLanes(core, choice, perRepeat);
    const MaskRegister before = core.mask;
    const Lanes lanes = chooseLanes(core, choice, perRepeat);
    core.mask = before;
    if (before.counter && choice.form == Form::Count && lanes.count > perRepeat / 8 && !core.quiet()) {
        core.notice(Kind::BadParameter, Severity::Error,
                    fmt::format("{} is called in Counter mode, where {} takes the masks of its steps as counts",
                                core.api(), core.arch().name),
                    "call SetMaskNorm before line $0");
    }
    return lanes;
}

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

void executeLanewise(const Instruction& instruction, Core& core) {
    const auto& work = instruction.parameters<DenseWork>();
    uint64_t scalars[] = {work.scalars[0], work.scalars[1]};
    if (instruction.regions().size() > work.sources + 1U) [[unlikely]] {
        const Region& element = instruction.regions().back();
        std::memcpy(scalars, core.at(element), element.run);
    }
    if (work.count == 0) return executeStrided(instruction, core, scalars);
    if (work.stagedLanes != 0) return executeStaged(instruction, core, scalars);
    work.kernel(core.at(instruction.region(0)), work.sources > 0 ? core.at(instruction.region(1)) : nullptr,
                work.sources > 1 ? core.at(instruction.region(2)) : nullptr, work.count, scalars);
}

void issueLanewiseInFull(Core& core, const Operation& operation, const LanewiseCall& call, const LaneChoice& choice) {
    Lanes lanes = chooseLanes(core, choice, call.perRepeat());
    if (lanes.repeats == 0) return;
    const auto dense = [&](const Operand* operand, size_t i) {
        return operand == nullptr || isDense(lanes, operand->type, call.strides[i]);
    };
    if (lanes.count == 0 && !(dense(call.dst, 0) && dense(call.src0, 1) && dense(call.src1, 2))) {
        return issueStrided(core, operation, call, lanes);
    }
    const uint16_t stagedLanes = stagedLanesOf(call, lanes);
    lanes.count = activeLanes(lanes);
    Instruction instruction(operation, Pipe::V);
    instruction.setParameters(addOperands(core, instruction, call, lanes)).stagedLanes = stagedLanes;
    core.issue(instruction);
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

}  // namespace belay::machine

namespace belay::device {

using machine::Core;

void setCounterMode(bool counter) { Core::enter("SetMaskCount").mask.counter = counter; }

void setMaskBits(uint64_t high, uint64_t low) { Core::enter("SetVectorMask").mask.bits = {{low, high}}; }

void setMaskLength(int64_t length) {
    Core& core = Core::enter("SetVectorMask");
    core.requireRange("len", length, 0, machine::kMaxCount);
    core.mask.bits = machine::LaneMask::prefix(static_cast<uint64_t>(length));
}

}  // namespace belay::device
