// Calls whose result has another type than their source. Where the widths differ, the narrower operand uses one lane
// of each group, and the layout says which.
#include "isa/register/runs.h"
#include "isa/vector/cast.h"
#include "isa/vector/elementwise.h"
#include "isa/vector/elementwise_table.h"
#include "numeric/tiny_float.h"

namespace belay::isa::runs {
namespace {

using AscendC::RoundMode;
using AscendC::Reg::RegLayout;
using device::VectorOp;
using enum ElementType;

constexpr auto kNoLayout = static_cast<uint8_t>(RegLayout::UNKNOWN);

// A group is the bytes of a register that hold one element of the wider operand, or two if the other has 4 bits.
struct Grouping {
    explicit Grouping(const RegisterCall& call)
        : elements(std::min(sizeOf(call.dst) * 8 >> std::countr_zero(bitsOf(call.dst.type)),
                            sizeOf(call.src) * 8 >> std::countr_zero(bitsOf(call.src.type)))),
          bytes(bitsOf(call.dst.type) == 4 || bitsOf(call.src.type) == 4 ? 4 : kRegisterBytes / elements),
          narrowBytes(std::min(laneBytesOf(call.dst), laneBytesOf(call.src))),
          spaced(narrowBytes < bytes),
          widens(laneBytesOf(call.dst) > laneBytesOf(call.src)),
          position(spaced && call.options.layout != kNoLayout ? call.options.layout : 0) {}

    uint32_t elements;
    uint32_t bytes;
    uint32_t narrowBytes;
    bool spaced;  // the narrower operand has more lanes than the call uses
    bool widens;
    uint32_t position;
};

void convert(const RegisterCall& call, LaneKernel kernel, uint64_t scalar, const KernelMode& mode) {
    const Grouping group(call);
    const uint64_t scalars[] = {scalar, mode.packed()};
    Scratch picked[2];
    const void* sources[] = {call.in[0], call.in[1]};
    for (size_t i = 0; i < 2 && group.spaced && group.widens && sources[i] != nullptr; ++i) {
        narrowLanes(picked[i], sources[i], group.bytes, group.narrowBytes, group.position);
        sources[i] = picked[i].bytes;
    }
    Scratch result;
    kernel(result, sources[0], sources[1], group.elements, scalars);
    if (group.spaced && !group.widens) widenLanes(result, result, group.bytes, group.narrowBytes, group.position);

    // The mask is that of the source's lanes.
    const Mask on = wholeLanes(*call.mask, group.bytes, group.widens ? group.position * group.narrowBytes : 0);
    const RegisterShape whole = call.dst.registers == 2 ? call.dst : RegisterShape{Uint8, 1};
    selectLanes(call.out[0], result, call.options.merges ? call.out[0] : &kZeros, whole, &on);
}

// Only registers convert these. A scale is the exponent of the number, whatever its other bits.
void convertScales(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    if (KernelMode::of(scalars).src == Fp8E8M0) return numeric::decodeTinyFloats(Fp8E8M0, src, BFloat16, dst, count);
    numeric::encodeTinyFloats(BFloat16, src, Fp8E8M0, dst, count, Rounding::TowardZero, numeric::Overflow::Saturate);
}

bool convertsScales(ElementType dst, ElementType src) {
    return (dst == Fp8E8M0 && src == BFloat16) || (dst == BFloat16 && src == Fp8E8M0);
}

// One trait often serves several conversions, and those that are exact take no notice of its rounding.
RoundMode roundModeOf(const RegisterCall& call, Core& core) {
    if (!castRounds(core, call.dst.type, call.src.type)) return RoundMode::CAST_NONE;
    const auto mode = static_cast<RoundMode>(call.options.mode);
    if (mode != RoundMode::UNKNOWN && mode != RoundMode::CAST_NONE) return mode;
    return isInteger(call.dst.type) ? RoundMode::CAST_NONE : RoundMode::CAST_RINT;
}

LaneKernel kernelOf(VectorOp op, Signature signature) {
    return elementwiseTable.rows[static_cast<size_t>(op)].kernels[signature];
}

}  // namespace

void cast(const RegisterCall& call, Core& core) {
    const ElementType dst = call.dst.type;
    const ElementType src = call.src.type;
    if (convertsScales(dst, src)) return convert(call, convertScales, 0, {.dst = dst, .src = src});
    Saturation saturation = controlOf(core).saturation;
    if (!saturation.global) saturation.casts = saturation.narrowFloats = call.scalar != 0;
    // A widening to an integer has no other mode.
    saturation.casts |= bitsOf(dst) > bitsOf(src) && (isInteger(src) || src == Half);
    const CastPlan plan = planCast(core, dst, src, roundModeOf(call, core), saturation);
    convert(call, plan.kernel, 0, plan.mode);
}

void exponentialOfDifference(const RegisterCall& call, Core&) {
    convert(call, kernelOf(VectorOp::ExpSub, call.src.type == Half ? F16toF32 : F32), 0,
            {.dst = Float, .src = call.src.type, .flushesSubnormals = true});
}

void scaleToHalf(const RegisterCall& call, Core& core) {
    convert(call, kernelOf(VectorOp::MulsCast, F32toF16), call.scalar, modeOf(Half, Float, core));
}

void checkConversion(const RegisterCall& call, Core& core) {
    const ElementType dst = call.dst.type;
    const ElementType src = call.src.type;
    if (call.op != RegisterOp::Cast) {
        if (dst != (call.op == RegisterOp::ExpSub ? Float : Half)) refuseTypes(core, dst, src);
    } else if (dst == src || (src == Int32 && dst == Half) || TypeSet(Double, Complex32, Complex64).contains(dst)) {
        refuseTypes(core, dst, src);
    } else if (!convertsScales(dst, src)) {
        planCast(core, dst, src, roundModeOf(call, core), {});
    }
    const Grouping group(call);
    if (!group.spaced) return;
    core.requireRange("the RegLayout", group.position, 0, group.bytes / group.narrowBytes - 1);
    if (call.options.merges && (group.position != 0 || bitsOf(dst) == 4 || bitsOf(src) == 4)) {
        core.unsupported("MaskMergeMode::MERGING with a 4-bit type or a RegLayout other than ZERO");
    }
}

}  // namespace belay::isa::runs
