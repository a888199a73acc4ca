#include "isa/vector/elementwise_fill.h"
#include "chip/call_types.h"
#include "isa/vector/cast_scalar.h"
#include "isa/vector/elementwise.h"
#include "isa/vector/elementwise_table.h"

namespace belay::isa {
namespace {

using enum ElementType;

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

constexpr Operation kIndices{"vci", CostClass::Arithmetic, Flow::Lanewise, executeIndices};

}  // namespace

void issueIndices(Core& core, const Operand& dst, const Lanes& lanes, Strides strides, uint64_t first, bool byBlocks) {
    const KernelMode mode{.dst = dst.type, .src = dst.type, .saturates = controlOf(core).saturation.narrowFloats};
    Instruction instruction(kIndices, Pipe::V);
    addLanes(core, instruction, "dst", dst, Access::Write, lanes, strides);
    instruction.setParameters(
        IndexWork{lanes, strides, first, mode, byBlocks ? lanesPerBlock(dst.type) : lanes.perRepeat});
    core.issue(instruction);
}

}  // namespace belay::isa
