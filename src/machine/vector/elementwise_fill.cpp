// Duplicate and CreateVecIndex.
#include "belay/ascendc/vector_fill.h"
#include "chip/call_types.h"
#include "machine/vector/cast_scalar.h"
#include "machine/vector/elementwise.h"
#include "machine/vector/elementwise_table.h"
#include "machine/vector/saturation.h"

namespace belay::machine {
namespace {

using device::VectorCall;
using enum ElementType;

using chip::call_types::kFillTypes, chip::call_types::kIndexTypes;

constexpr TypeSet kMaskedFills = kFillTypes.dav2201;
constexpr Operation kFill{"vector_dup", Flow::Lanewise, executeLanewise};

[[gnu::always_inline]] inline void issueFill(Core& core, const VectorCall& call, const Operand& dst,
                                             const Operand* element) {
    if (!kMaskedFills.contains(dst.type)) [[unlikely]] {
        core.requireType(dst.type, kFillTypes);
        requireCountForm(core, call.lanes, dst.type);
    }
    const KernelMode mode{dst.type, dst.type};
    const LanewiseCall lanewise{elementwiseTable.fill,        &dst,  nullptr, nullptr, {call.strides[0], {}, {}},
                                {call.scalar, mode.packed()}, false, element};
    issueLanewise(core, kFill, lanewise, call.lanes);
}

constexpr TypeSet kMaskedIndices = kIndexTypes.dav2201;
// Without an instruction for indices, the library counts out one block and gets the others by repeated Adds.
constexpr chip::PerArch<bool> kAddsUpIndices = {true, false};

struct IndexWork {
    Lanes lanes;
    Strides strides;
    uint64_t first;
    KernelMode mode;
    uint32_t countedOut;  // lanes; each later block of the first repeat is the one before plus its length
};

template <typename T>
T advanced(T value, uint32_t steps, const KernelMode& mode) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(static_cast<uint64_t>(value) + steps);
    } else if constexpr (std::is_same_v<T, float>) {
        return value + static_cast<float>(steps);
    } else {
        return toNarrowFloat<T>(static_cast<float>(value) + static_cast<float>(steps), mode);
    }
}

template <typename T>
void writeIndices(const Instruction& instruction, Core& core) {
    const auto& work = instruction.parameters<IndexWork>();
    const uint32_t perRepeat = work.lanes.perRepeat;
    const uint64_t stride = work.lanes.count != 0 ? perRepeat * sizeof(T) : uint64_t{work.strides.repeat} * kBlockBytes;
    T values[kRepeatBytes / sizeof(T)];
    for (uint32_t i = 0; i < perRepeat; ++i) {
        values[i] = i < work.countedOut ? advanced(scalarOf<T>(&work.first), i, work.mode)
                                        : advanced(values[i - work.countedOut], work.countedOut, work.mode);
    }
    for (uint64_t repeat = 0; repeat < work.lanes.repeats; ++repeat) {
        scatterRepeat(core.at(instruction.region(0)) + repeat * stride, kElementType<T>, work.strides.block,
                      work.lanes.maskOf(repeat), reinterpret_cast<const std::byte*>(values));
        for (uint32_t i = 0; i < perRepeat; ++i) values[i] = advanced(values[i], perRepeat, work.mode);
    }
}

void executeIndices(const Instruction& instruction, Core& core) {
    switch (instruction.region(0).type) {
        case Int8:
            return writeIndices<int8_t>(instruction, core);
        case Int16:
            return writeIndices<int16_t>(instruction, core);
        case Int32:
            return writeIndices<int32_t>(instruction, core);
        case Int64:
            return writeIndices<int64_t>(instruction, core);
        case Half:
            return writeIndices<belay::Half>(instruction, core);
        default:
            return writeIndices<float>(instruction, core);
    }
}

constexpr Operation kIndices{"vci", Flow::Lanewise, executeIndices};

// That of the last Adds, if there is one. They take the first repeat block by block, and then whole repeats.
void leaveMaskOfAdds(Core& core, const LaneChoice& choice, const Lanes& lanes, uint32_t perBlock) {
    const uint32_t length = lanes.mask.end();
    if (lanes.repeats > 1) {
        if (choice.form == LaneChoice::Form::Count) {
            core.mask.bits = lanes.lastMask;
        } else {
            applyMask(core, choice);
        }
    } else if (choice.form != LaneChoice::Form::Bits &&
               (length > perBlock || (choice.form == LaneChoice::Form::Prefix && length < perBlock))) {
        core.mask.bits = LaneMask::prefix((length - 1) % perBlock + 1);
    }
}

void issueIndices(Core& core, const VectorCall& call, const Operand& dst) {
    core.requireType(dst.type, kIndexTypes);
    if (!kMaskedIndices.contains(dst.type)) requireCountForm(core, call.lanes, dst.type);
    const Lanes lanes = chooseLanesOfSteps(core, call.lanes, lanesPerRepeat(dst.type));
    if (lanes.repeats == 0) return;
    if (kAddsUpIndices[core.arch().id]) leaveMaskOfAdds(core, call.lanes, lanes, lanesPerBlock(dst.type));
    const bool byBlocks = kAddsUpIndices[core.arch().id] && call.lanes.form != LaneChoice::Form::Bits;
    const KernelMode mode{.dst = dst.type, .src = dst.type, .saturates = core.state<Saturation>().narrowFloats};
    Instruction instruction(kIndices, Pipe::V);
    addLanes(core, instruction, "dst", dst, Access::Write, lanes, call.strides[0]);
    instruction.setParameters(
        IndexWork{lanes, call.strides[0], call.scalar, mode, byBlocks ? lanesPerBlock(dst.type) : lanes.perRepeat});
    core.issue(instruction);
}

}  // namespace
}  // namespace belay::machine

namespace belay::device {

using machine::Core;

void duplicate(const VectorCall& call, const Operand& dst) {
    Core& core = Core::enter(call.api);
    if (core.serves(CoreKind::Vector)) machine::issueFill(core, call, dst, nullptr);
}

void duplicateElement(const VectorCall& call, const Operand& dst, const Operand& element) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector)) return;
    machine::requireScalarInTensor(core);
    machine::issueFill(core, call, dst, &element);
}

void createIndices(const VectorCall& call, const Operand& dst) {
    Core& core = Core::enter(call.api);
    if (core.serves(CoreKind::Vector)) machine::issueIndices(core, call, dst);
}

}  // namespace belay::device
