// From an element-wise operation to its kernel: types, options and control registers.
#pragma once

#include "isa/vector/elementwise_table.h"
#include "isa/vector/lanewise.h"

namespace belay::isa {

using device::VectorOp;

struct LanewisePlan {
    LaneKernel kernel;
    uint64_t mode;
    const Operation* operation;
    bool readsDst = false;
    bool takesOnlyCounts = false;
};

[[noreturn]] void refuseTypes(Core& core, ElementType dst, ElementType src);

// Its kernel is null if the chip lacks the operation for these types.
LanewisePlan planElementwise(Core& core, VectorOp op, ElementType dst, ElementType src, device::VectorOptions options,
                             uint64_t scalar);

void issueLongProduct(Core& core, const Operand& low, const Operand& high, const Operand& src0, const Operand& src1,
                      const Lanes& lanes);

// What planElementwise gives for one common type, with no options and no saturation. By type first, so that the types
// without presets cost no memory.
extern chip::PerArch<std::array<LanewisePlan, kVectorOps>> presets[kElementTypes];

// Null if there is none.
[[gnu::always_inline]] inline const LanewisePlan* presetFor(Core& core, VectorOp op, ElementType type) {
    const LanewisePlan& preset = presets[static_cast<size_t>(type)][core.arch().id][static_cast<size_t>(op)];
    const Saturation& saturation = controlOf(core).saturation;
    const bool saturates = type != ElementType::Float && (saturation.integers || saturation.narrowFloats);
    return preset.kernel != nullptr && !saturates ? &preset : nullptr;
}

}  // namespace belay::isa
