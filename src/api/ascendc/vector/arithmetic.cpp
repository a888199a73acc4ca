// The element-wise calls on tensors.
#include <utility>
#include "api/ascendc/mask.h"
#include "belay/ascendc/vector_bilinear.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_math.h"
#include "chip/call_types.h"
#include "isa/vector/elementwise.h"
#include "isa/vector/elementwise_bilinear.h"
#include "isa/vector/elementwise_fill.h"

namespace belay::device {
namespace {

void requireScalarInTensor(Core& core) {
    core.require(Feature::ScalarsAnywhere, "a tensor as the scalar", "pass the value itself");
}

template <bool oneWidth = false>
[[gnu::always_inline]] inline void issuePlanned(Core& core, const LanewisePlan& plan, const VectorCall& call,
                                                const Operand& dst, const Operand* src0, const Operand* src1,
                                                const Operand* element) {
    const LanewiseCall lanewise{plan.kernel,
                                &dst,
                                src0,
                                src1,
                                {call.strides[0], call.strides[1], call.strides[2]},
                                {call.scalar, plan.mode},
                                plan.readsDst,
                                element};
    const uint32_t perRepeat = oneWidth ? lanesPerRepeat(dst.type) : lanewise.perRepeat();
    issueLanewise<oneWidth>(core, *plan.operation, lanewise, chooseMasking(core, call.lanes, perRepeat));
}

// The bitwise operations take some types as the integers of the same width. And and Or then count 16-bit elements.
ElementType bitwiseTypeOf(Core& core, VectorOp op, const LaneChoice& lanes, ElementType type) {
    using enum ElementType;
    if (op == VectorOp::Not && core.has(Feature::Registers) && (type == Half || type == Float))
        return type == Half ? Uint16 : Uint32;
    if ((op != VectorOp::And && op != VectorOp::Or) || (type != Int32 && type != Uint32)) refuseTypes(core, type, type);
    requireCountForm(core, lanes, type);
    return Uint16;
}

[[gnu::noinline]] void computeInGeneral(Core& core, VectorOp op, const VectorCall& call, Operand dst, Operand src0,
                                        const Operand* src1, const Operand* element) {
    Operand second = src1 != nullptr ? *src1 : src0;
    // Only the distances of a shift have a type of their own.
    if (second.type != src0.type && (!isInteger(second.type) || bitsOf(second.type) != bitsOf(src0.type)))
        core.unsupported(fmt::format("{} with {}", nameOf(src0.type), nameOf(second.type)));
    LanewisePlan plan = planElementwise(core, op, dst.type, src0.type, call.options, call.scalar);
    if (plan.kernel == nullptr) [[unlikely]] {
        if (dst.type != src0.type) refuseTypes(core, dst.type, src0.type);
        dst.type = src0.type = second.type = bitwiseTypeOf(core, op, call.lanes, dst.type);
        plan = planElementwise(core, op, dst.type, src0.type, call.options, call.scalar);
    }
    if (plan.takesOnlyCounts) requireCountForm(core, call.lanes, src0.type);
    issuePlanned(core, plan, call, dst, &src0, src1 != nullptr ? &second : nullptr, element);
}

[[gnu::always_inline]] inline void computeUsually(Core& core, VectorOp op, const VectorCall& call, const Operand& dst,
                                                  const Operand& src0, const Operand* src1) {
    const LanewisePlan* preset = presetFor(core, op, dst.type);
    if (preset == nullptr || src0.type != dst.type || (src1 != nullptr && src1->type != dst.type) ||
        std::bit_cast<uint32_t>(call.options) != 0) [[unlikely]]
        return computeInGeneral(core, op, call, dst, src0, src1, nullptr);
    issuePlanned<true>(core, *preset, call, dst, &src0, src1, nullptr);
}

using chip::call_types::kFillTypes, chip::call_types::kIndexTypes;

constexpr TypeSet kMaskedFills = kFillTypes.oldest();
constexpr TypeSet kMaskedIndices = kIndexTypes.oldest();
// Without an instruction for indices, the library counts out one block and gets the others by repeated Adds.
constexpr chip::PerArch<bool> kAddsUpIndices = {true, false};

// That of the last Adds, if there is one. They take the first repeat block by block, and then whole repeats.
void leaveMaskOfAdds(Core& core, const LaneChoice& choice, const Lanes& lanes, uint32_t perBlock) {
    const uint32_t length = lanes.mask.end();
    if (lanes.repeats > 1) {
        if (choice.form == LaneChoice::Form::Count) {
            controlOf(core).mask.bits = lanes.lastMask;
        } else {
            applyMask(core, choice);
        }
    } else if (choice.form != LaneChoice::Form::Bits &&
               (length > perBlock || (choice.form == LaneChoice::Form::Prefix && length < perBlock))) {
        controlOf(core).mask.bits = LaneMask::prefix((length - 1) % perBlock + 1);
    }
}

void createIndicesOn(Core& core, const VectorCall& call, const Operand& dst) {
    core.requireType(dst.type, kIndexTypes);
    if (!kMaskedIndices.contains(dst.type)) requireCountForm(core, call.lanes, dst.type);
    const Lanes lanes = chooseLanesOfSteps(core, call.lanes, lanesPerRepeat(dst.type));
    if (lanes.repeats == 0) return;
    if (kAddsUpIndices[core.arch().id]) leaveMaskOfAdds(core, call.lanes, lanes, lanesPerBlock(dst.type));
    const bool byBlocks = kAddsUpIndices[core.arch().id] && call.lanes.form != LaneChoice::Form::Bits;
    issueIndices(core, dst, lanes, call.strides[0], call.scalar, byBlocks);
}

[[gnu::always_inline]] inline void fillLanesOf(Core& core, const VectorCall& call, const Operand& dst,
                                               const Operand* element) {
    if (!kMaskedFills.contains(dst.type)) [[unlikely]] {
        core.requireType(dst.type, kFillTypes);
        requireCountForm(core, call.lanes, dst.type);
    }
    issuePlanned<true>(core, {elementwiseTable.fill, KernelMode{dst.type, dst.type}.packed(), &kFill}, call, dst,
                       nullptr, nullptr, element);
}

}  // namespace

// After so many tests g++ takes their common path for a cold one, and optimises it for size.
[[gnu::hot]] void compute(VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src) {
    if (Core* core = enterOn(CoreKind::Vector, call.api)) computeUsually(*core, op, call, dst, src, nullptr);
}

[[gnu::hot]] void compute(VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src0,
                          const Operand& src1) {
    if (Core* core = enterOn(CoreKind::Vector, call.api)) computeUsually(*core, op, call, dst, src0, &src1);
}

void computeWithElement(VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src,
                        const Operand& element) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector)) return;
    requireScalarInTensor(core);
    if (element.type != src.type) core.unsupported(fmt::format("{} with {}", nameOf(src.type), nameOf(element.type)));
    computeInGeneral(core, op, call, dst, src, nullptr, &element);
}

void multiplyLong(const Operand& low, const Operand& high, const Operand& src0, const Operand& src1, uint32_t count) {
    if (Core* core = enterOn(CoreKind::Vector, "Mull"))
        issueLongProduct(*core, low, high, src0, src1, chooseLanes(*core, firstLanes(count), lanesPerRepeat(low.type)));
}

[[gnu::hot]] void duplicate(const VectorCall& call, const Operand& dst) {
    Core& core = Core::enter(call.api);
    if (core.serves(CoreKind::Vector)) fillLanesOf(core, call, dst, nullptr);
}

void duplicateElement(const VectorCall& call, const Operand& dst, const Operand& element) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector)) return;
    requireScalarInTensor(core);
    fillLanesOf(core, call, dst, &element);
}

void createIndices(const VectorCall& call, const Operand& dst) {
    Core& core = Core::enter(call.api);
    if (core.serves(CoreKind::Vector)) createIndicesOn(core, call, dst);
}

void interpolate(const Operand& dst, const Operand& src, const Operand& offsets, const Operand& weights,
                 const Operand& scratch, const BilinearShape& shape) {
    Core& core = Core::enter("BilinearInterpolation");
    if (!core.serves(CoreKind::Vector)) return;
    const bool counter = std::exchange(controlOf(core).mask.counter, false);
    const Lanes lanes = chooseLanes(core, shape.lanes, lanesPerRepeat(ElementType::Half));
    controlOf(core).mask.counter = counter && !core.arch().callsLoadMask;
    issueBilinear(core, dst, src, offsets, weights, scratch, shape, lanes);
}

}  // namespace belay::device
