// Cast, and the conversions that scale.
#include "isa/vector/cast.h"
#include "api/ascendc/mask.h"
#include "belay/ascendc/vector_cast.h"
#include "isa/sync/flags.h"
#include "isa/vector/cast_dequant.h"
#include "isa/vector/cast_scalar.h"
#include "isa/vector/elementwise.h"
#include "isa/vector/library_scratch.h"

namespace belay::device {
namespace {

constexpr TypeSet kCountOnly = {ElementType::Double, ElementType::Complex32, ElementType::Complex64};
// The two 4-bit elements of a byte go together.
void requireWholeBytes(Core& core, const LaneChoice& choice, ElementType type) {
    constexpr uint64_t kEvenLanes = 0x5555555555555555;
    const Lanes lanes = chooseLanes(core, choice, lanesPerRepeat(type));
    for (const uint64_t word : lanes.lastMask.words) {
        if (((word ^ (word >> 1)) & kEvenLanes) != 0) {
            core.refuse(Kind::BadParameter,
                        "{} elements go in pairs, but the count or mask splits one ({} lanes in the last repeat)",
                        nameOf(type), lanes.lastMask.count());
        }
    }
}

using AscendC::VDEQ_TENSOR_SIZE;

// The library composes the call of steps. They leave the scaled sums in src0 as floats and in src1 as halves, and zeros
// in the scratch area.
void finishAsSteps(Core& core, const LanewiseCall& call, const LaneChoice& choice) {
    const Lanes lanes = chooseLanes(core, choice, call.perRepeat());
    if (lanes.repeats == 0) return;
    const device::Routine routine(core.api(), core.site());
    const uint64_t sums = lanes.count != 0 ? lanes.count : lanes.repeats * lanes.perRepeat;
    fillLibraryScratch(core, ElementType::Int32, 0, sums);
    const auto overwrite = [&](Operand source, ElementType type, LanewiseCall step) {
        const Span result{call.dst->address, call.dst->address + bytesOf(call.dst->type, sums)};
        if (result.overlaps({source.address, source.address + bytesOf(type, sums)})) return;
        source.type = type;
        step.dst = &source;
        step.strides[0] = {1, static_cast<uint16_t>(lanes.perRepeat / lanesPerBlock(type))};
        issueLanewise(core, kAddDequantizeRelu, step, chooseMasking(core, choice, step.perRepeat()));
        barrier(core, Pipe::V);
    };
    LanewiseCall step = call;
    step.kernel = scaledSumKernel;
    overwrite(*call.src0, ElementType::Float, step);
    step = {castKernel<Half, float>, nullptr, call.src0, nullptr, {}, {0, call.scalars[1]}, false};
    overwrite(*call.src1, ElementType::Half, step);
    controlOf(core).mask.counter = false;
    if (choice.form == LaneChoice::Form::MaskInRegister) controlOf(core).mask = {};
}

void setScale(Core& core, uint64_t bits, const device::Owner& owner = {}, bool isTensor = false) {
    DeqScale& scale = controlOf(core).deqScale;
    scale = {bits, owner, isTensor, core.arch().initResetsControl ? scale.factor : static_cast<uint16_t>(bits)};
}

}  // namespace

[[gnu::hot]] void cast(const VectorCall& call, const Operand& dst, const Operand& src) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector)) return;
    Saturation saturation = controlOf(core).saturation;
    // The vendor's library asks for saturation in each conversion that can overflow.
    if (!saturation.global) {
        saturation.casts = true;
        saturation.narrowFloats = src.type != ElementType::Half || dst.type != ElementType::BFloat16;
    }
    const auto [kernel, mode] = planCast(core, dst.type, src.type, call.options.roundMode, saturation);
    for (const ElementType type : {src.type, dst.type}) {
        if (kCountOnly.contains(type)) requireCountForm(core, call.lanes, type);
        if (bitsOf(type) == 4) requireWholeBytes(core, call.lanes, type);
    }

    const uint64_t scale = castScales(dst.type, src.type) ? controlOf(core).deqScale.factor : 0;
    const LanewiseCall lanewise{
        kernel, &dst, &src, nullptr, {call.strides[0], call.strides[1], {}}, {scale, mode.packed()}, false};
    issueLanewise(core, kCast, lanewise, chooseMasking(core, call.lanes, lanewise.perRepeat()));
}

void dequantize(const VectorCall& call, const Operand& dst, const Operand& src, bool scalePerLane, bool secondHalf) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector)) return;
    loadMaskBits(core, call.lanes);
    if (src.type == ElementType::Int32 && dst.type == ElementType::Half) {
        const Routine routine(call.api, core.site());
        return cast(call, dst, src);
    }
    if (src.type != ElementType::Int16 || !TypeSet(ElementType::Int8, ElementType::Uint8).contains(dst.type)) {
        refuseTypes(core, dst.type, src.type);
    }
    issueQuantize(core, chooseLanes(core, call.lanes, lanesPerRepeat(src.type)), call.strides, dst, src, scalePerLane,
                  secondHalf);
}

void addDequantizeRelu(const VectorCall& call, const Operand& dst, const Operand& src0, const Operand& src1) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector)) return;
    if (src0.type != ElementType::Int32 || dst.type != ElementType::Half) refuseTypes(core, dst.type, src0.type);
    const KernelMode mode{.dst = dst.type, .src = src0.type, .saturates = controlOf(core).saturation.narrowFloats};
    const LanewiseCall lanewise{addDequantizeReluKernel,
                                &dst,
                                &src0,
                                &src1,
                                {call.strides[0], call.strides[1], call.strides[2]},
                                {controlOf(core).deqScale.factor, mode.packed()},
                                false};
    issueLanewise(core, kAddDequantizeRelu, lanewise, chooseMasking(core, call.lanes, lanewise.perRepeat()));
    if (core.arch().scratchBytes != 0) finishAsSteps(core, lanewise, call.lanes);
}

void setDeqScale(uint64_t bits) {
    Core& core = Core::enter("SetDeqScale");
    if (!core.arch().initResetsControl) return setScale(core, bits);
    controlOf(core).deqScale.factor = static_cast<uint16_t>(bits);
}

void setDeqScale(float scale, int16_t offset, bool isSigned) {
    setScale(Core::enter("SetDeqScale"), packDeqScale(scale, offset, isSigned));
}

void setDeqScale(const Operand& table, const AscendC::VdeqInfo& scales) {
    Core& core = Core::enter("SetDeqScale");
    if (!core.serves(CoreKind::Vector)) return;
    core.requireType(table.type, {{ElementType::Uint64}, {ElementType::Uint64}});
    core.requireSpace("vdeq", table, Space::UB);
    core.check(Region::of("vdeq", table, Access::Write, VDEQ_TENSOR_SIZE * sizeof(uint64_t)));
    const Routine routine("SetDeqScale", core.site());
    for (size_t i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
        void* entry =
            accessScalar("SetDeqScale", table.advanced(i * sizeof(uint64_t)), sizeof(uint64_t), ScalarAccess::Write);
        storeElement(packDeqScale(scales.vdeqScale[i], scales.vdeqOffset[i], scales.vdeqSignMode[i]), entry, 0);
    }
    setScale(core, table.address / kBlockBytes, table.owner, table.viaTensor);
}

}  // namespace belay::device
