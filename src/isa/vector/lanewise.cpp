#include "isa/vector/lanewise.h"

namespace belay::isa {
namespace {

struct StridedWork {
    DenseWork common;
    Lanes lanes;
    Strides strides[3];
};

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

}  // namespace

Instruction describeLanewise(Core& core, const Operation& operation, const LanewiseCall& call, const Lanes& lanes,
                             uint64_t count) {
    Instruction instruction(operation, Pipe::V);
    const auto add = [&](const char* name, const Operand* operand, Access access, Strides strides) {
        if (operand == nullptr) return;
        core.requireSpace(name, *operand, Space::UB);
        count != 0 ? instruction.add(name, *operand, access, bytesOf(operand->type, count)).alignedTo(kBlockBytes)
                   : addLanes(core, instruction, name, *operand, access, lanes, strides);
    };
    add("dst", call.dst, call.readsDst ? Access::Update : Access::Write, call.strides[0]);
    add(call.src1 != nullptr ? "src0" : "src", call.src0, Access::Read, call.strides[1]);
    add("src1", call.src1, Access::Read, call.strides[2]);
    const DenseWork work{call.kernel,
                         {call.scalars[0], call.scalars[1]},
                         count,
                         static_cast<uint8_t>(instruction.regions().size() - 1),
                         count != 0 ? stagedLanesOf(call, lanes) : uint16_t{0}};
    if (call.element != nullptr) {
        core.requireSpace("the scalar", *call.element, Space::UB);
        const auto bytes = static_cast<uint16_t>(bytesOf(call.element->type));
        instruction.reads("the scalar", *call.element, bytes).alignedTo(bytes).times(activeLanes(lanes), 0);
    }
    instruction.setParameters(StridedWork{work, lanes, {call.strides[0], call.strides[1], call.strides[2]}});
    return instruction;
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

}  // namespace belay::isa
