// The instructions that work lane by lane.
#pragma once

#include "isa/vector/elementwise_kernel.h"
#include "isa/vector/lanes.h"

namespace belay::isa {

// An instruction whose lane i of dst comes from lane i of up to two sources.
struct LanewiseCall {
    LaneKernel kernel;
    const Operand* dst;
    const Operand* src0;  // may be null
    const Operand* src1;  // may be null
    Strides strides[3];   // dst, src0, src1
    uint64_t scalars[2];
    bool readsDst;
    const Operand* element = nullptr;  // when set, its first element is scalars[0]

    uint32_t perRepeat() const { return lanesPerRepeat(dst->type, (src0 != nullptr ? src0 : dst)->type); }
};

// The `execute` of every Operation that is passed to issueLanewise.
void executeLanewise(const Instruction& instruction, Core& core);

// The parameters of an instruction that works on the first `count` elements of each operand.
struct DenseWork {
    LaneKernel kernel;
    uint64_t scalars[2];
    uint64_t count;  // 0 when the instruction carries a StridedWork
    uint8_t sources;
    uint16_t stagedLanes = 0;  // those of a repeat, where dst overtakes a source
};

// Of a call that is not brief.
Instruction describeLanewise(Core& core, const Operation& operation, const LanewiseCall& call, const Lanes& lanes,
                             uint64_t count);

// With `oneWidth` the caller says that all operands have elements of one size.
template <bool oneWidth>
struct Lanewise {
    const Operation* operation;
    LanewiseCall call;
    Masking masking;
    uint64_t count;  // if the lanes are simply the first so many elements of each operand; otherwise 0

    [[gnu::always_inline]] uint64_t bytesIn(const Operand& operand) const {
        return bytesOf((oneWidth ? *call.dst : operand).type, count);
    }

    [[gnu::always_inline]] bool isBrief(const Core& core) const {
        const uint64_t end = core.memory().reached(Space::UB);
        const auto fits = [&](const Operand* operand) __attribute__((always_inline)) {
            constexpr uint64_t kBlockOffsets = uint64_t{UINT32_MAX} / kBlockBytes * kBlockBytes;
            return operand == nullptr ||
                   (operand->space == Space::UB && (operand->address & ~kBlockOffsets) == 0 &&
                    operand->address + bytesIn(*operand) <= end &&
                    !overtakes(call.dst->address, bytesIn(*call.dst), operand->address, bytesIn(*operand)));
        };
        return count - 1 < end && call.element == nullptr && fits(call.dst) && fits(call.src0) && fits(call.src1);
    }

    [[gnu::always_inline]] Instruction describe(Core& core, bool isBrief) const {
        return isBrief ? describeRuns() : describeLanewise(core, *operation, call, masking.lanes(), count);
    }

    [[gnu::always_inline]] Instruction describeRuns() const {
        Instruction instruction(*operation, Pipe::V);
        const auto add = [&](const char* name, const Operand* operand, Access access) __attribute__((always_inline)) {
            if (operand != nullptr) instruction.add(name, *operand, access, bytesIn(*operand)).alignedTo(kBlockBytes);
        };
        add("dst", call.dst, call.readsDst ? Access::Update : Access::Write);
        add(call.src1 != nullptr ? "src0" : "src", call.src0, Access::Read);
        add("src1", call.src1, Access::Read);
        instruction.setParameters(DenseWork{call.kernel,
                                            {call.scalars[0], call.scalars[1]},
                                            count,
                                            static_cast<uint8_t>(instruction.regions().size() - 1)});
        instruction.inRunsOfUb = true;
        return instruction;
    }

    [[gnu::always_inline]] void run(const Core& core) const {
        const auto host = [&](const Operand* operand) {
            return operand == nullptr ? nullptr : core.at(Space::UB, operand->address);
        };
        const uint64_t scalars[] = {call.scalars[0], call.scalars[1]};
        call.kernel(host(call.dst), host(call.src0), host(call.src1), count, scalars);
    }
};

template <bool oneWidth = false>
[[gnu::always_inline]] inline void issueLanewise(Core& core, const Operation& operation, const LanewiseCall& call,
                                                 const Masking& masking) {
    const uint64_t perRepeat = masking.prefix();
    const uint64_t count = masking.mask.counter ? masking.mask.bits.words[0] : perRepeat * masking.repeats;
    const auto follows = [&](const Operand* operand, Strides strides) __attribute__((always_inline)) {
        return operand == nullptr ||
               (strides.block == 1 &&
                (count <= perRepeat || uint64_t{strides.repeat} * kBlockBytes * 8 ==
                                           perRepeat * bitsOf((oneWidth ? call.dst : operand)->type)));
    };
    const bool dense =
        masking.ignoresStrides || (follows(call.dst, call.strides[0]) && follows(call.src0, call.strides[1]) &&
                                   follows(call.src1, call.strides[2]));
    if (count != 0 || masking.lanes().repeats != 0)
        core.issue(Lanewise<oneWidth>{&operation, call, masking, dense ? count : 0});
}

}  // namespace belay::isa
