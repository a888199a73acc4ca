// The conversions that scale by the DEQSCALE register.
#include "machine/vector/cast_dequant.h"

#include "belay/ascendc/vector_cast.h"
#include "machine/sync/flags.h"
#include "machine/vector/cast_scalar.h"
#include "machine/vector/elementwise.h"
#include "machine/vector/library_scratch.h"
#include "machine/vector/saturation.h"

namespace belay::machine {
namespace {

using AscendC::VDEQ_TENSOR_SIZE;
using device::VectorCall;

constexpr uint32_t kLanesPerBlock = kBlockBytes / sizeof(int16_t);
constexpr int kOffsetShift = 37;
constexpr int kOffsetBits = 9;
constexpr int kSignedShift = 46;
constexpr uint64_t kTableBlockMask = 0x3FFF;

uint64_t pack(float scale, int16_t offset, bool isSigned) {
    const uint64_t offsetField = static_cast<uint64_t>(offset) & ((1U << kOffsetBits) - 1);
    return std::bit_cast<uint32_t>(scale) | offsetField << kOffsetShift | uint64_t{isSigned} << kSignedShift;
}

// The scale has 10 fraction bits, and the product saturates to 9 bits before the offset is added.
uint8_t quantize(int16_t value, uint64_t packed) {
    const auto scale = std::bit_cast<float>(static_cast<uint32_t>(packed) & 0xFFFFE000);
    const int64_t offset = static_cast<int64_t>(packed << (64 - kOffsetShift - kOffsetBits)) >> (64 - kOffsetBits);
    const int64_t sum = toInteger(std::nearbyint(static_cast<float>(value) * scale), -256, 255, true) + offset;
    const bool isSigned = ((packed >> kSignedShift) & 1) != 0;
    return static_cast<uint8_t>(std::clamp<int64_t>(sum, isSigned ? INT8_MIN : 0, isSigned ? INT8_MAX : UINT8_MAX));
}

struct QuantizeWork {
    Lanes lanes;
    Strides dst;
    Strides src;
    uint64_t packed;
};

void executeQuantize(const Instruction& instruction, Core& core) {
    const auto& work = instruction.parameters<QuantizeWork>();
    uint64_t scales[kLanesPerBlock];
    std::fill_n(scales, kLanesPerBlock, work.packed);
    if (instruction.regions().size() > 2) std::memcpy(scales, core.at(instruction.region(2)), sizeof(scales));
    for (uint64_t repeat = 0; repeat < work.lanes.repeats; ++repeat) {
        const LaneMask& mask = work.lanes.maskOf(repeat);
        const auto block = [&](size_t region, Strides strides, uint32_t lane) {
            return core.at(instruction.region(region)) +
                   (repeat * strides.repeat + uint64_t{lane} / kLanesPerBlock * strides.block) * kBlockBytes;
        };
        uint8_t results[kRepeatBytes / sizeof(int16_t)];
        for (uint32_t lane = 0; lane < mask.end(); ++lane) {
            if (!mask.has(lane)) continue;
            const uint32_t inBlock = lane % kLanesPerBlock;
            results[lane] = quantize(loadElement<int16_t>(block(1, work.src, lane), inBlock), scales[inBlock]);
        }
        mask.forEachStretch(kLanesPerBlock, [&](uint32_t first, uint32_t count) {
            std::memcpy(block(0, work.dst, first) + first % kLanesPerBlock, results + first, count);
        });
    }
}

constexpr Operation kQuantize{"vconv_deqs162b8", Flow::Lanewise, executeQuantize};
constexpr Operation kQuantizePerLane{"vconv_vdeqs162b8", Flow::Mixed, executeQuantize};

void issueQuantize(Core& core, const VectorCall& call, const Operand& dst, const Operand& src, bool scalePerLane,
                   bool secondHalf) {
    const Lanes lanes = chooseLanes(core, call.lanes, lanesPerRepeat(src.type));
    if (lanes.repeats == 0) return;
    const DeqScale& scale = core.state<DeqScale>();
    Instruction instruction(scalePerLane ? kQuantizePerLane : kQuantize, Pipe::V);
    core.requireSpace("dst", dst, Space::UB);
    // The operand itself must start on a block, whichever half is written.
    core.check(Instruction(kQuantize, Pipe::V).writes("dst", dst, 1));
    Region& halves = instruction.writes("dst", dst.advanced(secondHalf ? kLanesPerBlock : 0), kLanesPerBlock);
    maskRegion(halves.alignedTo(kLanesPerBlock), lanes, call.strides[0]);
    addLanes(core, instruction, "src", src, Access::Read, lanes, call.strides[1]);
    if (scalePerLane) {
        const Operand table{(scale.bits & kTableBlockMask) * kBlockBytes,
                            scale.tableOwner,
                            Space::UB,
                            ElementType::Uint64,
                            AscendC::TPosition::VECCALC,
                            scale.tableIsTensor,
                            false};
        instruction.reads("the scales of SetDeqScale", table, VDEQ_TENSOR_SIZE * sizeof(uint64_t));
    }
    instruction.setParameters(QuantizeWork{lanes, call.strides[0], call.strides[1], scale.bits});
    core.issue(instruction);
}

float scaledSum(const void* src0, const void* src1, size_t i, const uint64_t* scalars) {
    const auto sum = static_cast<int32_t>(loadElement<uint32_t>(src0, i) + loadElement<uint32_t>(src1, i));
    return static_cast<float>(sum) * static_cast<float>(scalarOf<Half>(scalars));
}

void addDequantizeReluKernel(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars) {
    const KernelMode mode = KernelMode::of(scalars);
    for (size_t i = 0; i < count; ++i) {
        const float scaled = scaledSum(src0, src1, i, scalars);
        storeElement(toNarrowFloat<Half>(scaled <= 0 ? 0 : scaled, mode), dst, i);
    }
}

void scaledSumKernel(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars) {
    for (size_t i = 0; i < count; ++i) storeElement(scaledSum(src0, src1, i, scalars), dst, i);
}

constexpr Operation kAddDequantizeRelu{"vadddeqrelu", Flow::Lanewise, executeLanewise};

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
        issueLanewise(core, kAddDequantizeRelu, step, choice);
        barrier(core, Pipe::V);
    };
    LanewiseCall step = call;
    step.kernel = scaledSumKernel;
    overwrite(*call.src0, ElementType::Float, step);
    step = {castKernel<Half, float>, nullptr, call.src0, nullptr, {}, {0, call.scalars[1]}, false};
    overwrite(*call.src1, ElementType::Half, step);
    core.mask.counter = false;
    if (choice.form == LaneChoice::Form::MaskInRegister) core.mask = {};
}

void setScale(Core& core, uint64_t bits, const device::Owner& owner = {}, bool isTensor = false) {
    DeqScale& scale = core.state<DeqScale>();
    scale = {bits, owner, isTensor, core.arch().initResetsControl ? scale.factor : static_cast<uint16_t>(bits)};
}

}  // namespace
}  // namespace belay::machine

namespace belay::device {

using namespace machine;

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
    issueQuantize(core, call, dst, src, scalePerLane, secondHalf);
}

void addDequantizeRelu(const VectorCall& call, const Operand& dst, const Operand& src0, const Operand& src1) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector)) return;
    if (src0.type != ElementType::Int32 || dst.type != ElementType::Half) refuseTypes(core, dst.type, src0.type);
    const KernelMode mode{.dst = dst.type, .src = src0.type, .saturates = core.state<Saturation>().narrowFloats};
    const LanewiseCall lanewise{addDequantizeReluKernel,
                                &dst,
                                &src0,
                                &src1,
                                {call.strides[0], call.strides[1], call.strides[2]},
                                {core.state<DeqScale>().factor, mode.packed()},
                                false};
    issueLanewise(core, kAddDequantizeRelu, lanewise, call.lanes);
    if (core.arch().scratchBytes != 0) finishAsSteps(core, lanewise, call.lanes);
}

void setDeqScale(uint64_t bits) {
    Core& core = Core::enter("SetDeqScale");
    if (!core.arch().initResetsControl) return setScale(core, bits);
    core.state<DeqScale>().factor = static_cast<uint16_t>(bits);
}

void setDeqScale(float scale, int16_t offset, bool isSigned) {
    setScale(Core::enter("SetDeqScale"), pack(scale, offset, isSigned));
}

void setDeqScale(const Operand& table, const AscendC::VdeqInfo& scales) {
    Core& core = Core::enter("SetDeqScale");
    if (!core.serves(CoreKind::Vector)) return;
    core.requireType(table.type, {{ElementType::Uint64}, {ElementType::Uint64}});
    core.requireSpace("vdeq", table, Space::UB);
    core.check(Instruction(kQuantize, Pipe::S).writes("vdeq", table, VDEQ_TENSOR_SIZE * sizeof(uint64_t)));
    const Routine routine("SetDeqScale", core.site());
    for (size_t i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
        void* entry =
            accessScalar("SetDeqScale", table.advanced(i * sizeof(uint64_t)), sizeof(uint64_t), ScalarAccess::Write);
        storeElement(pack(scales.vdeqScale[i], scales.vdeqOffset[i], scales.vdeqSignMode[i]), entry, 0);
    }
    setScale(core, table.address / kBlockBytes, table.owner, table.viaTensor);
}

}  // namespace belay::device
