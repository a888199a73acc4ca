// The types, shapes and arithmetic of each quantisation call.
#include <utility>

#include "isa/vector/lanes.h"
#include "library/quantize/scaling.h"
#include "library/quantize/sizes.h"

namespace belay::device {
namespace {

using namespace library;
using AscendC::QuantizePolicy;
using machine::kBlockBytes;
using enum ElementType;
using Form = Factor::Form;

constexpr TypeSet kReals{Half, BFloat16, Float};
constexpr TypeSet kReals16{Half, BFloat16};
constexpr TypeSet kBytes = kFloat8 | TypeSet(Int8, HiFloat8);
// The calls that take a policy exist only where the library works in registers.

enum class Direction : uint8_t { Quantize, Dequantize, AntiQuantize };

struct PolicyCall {
    const char* name;
    Direction direction;
    int32_t firstPolicy;  // the QuantizePolicy that its policy 0 stands for
    QuantizePolicy coarsest;
};

constexpr PolicyCall kPolicyCalls[] = {
    {"Quantize", Direction::Quantize, 0, QuantizePolicy::PER_TENSOR},
    {"Dequantize", Direction::Dequantize, 0, QuantizePolicy::PER_TENSOR},
    {"AntiQuantize", Direction::AntiQuantize, 0, QuantizePolicy::PER_TENSOR},
    {"AscendQuant", Direction::Quantize, 0, QuantizePolicy::PER_TOKEN},
    {"AscendDequant", Direction::Dequantize, 2, QuantizePolicy::PER_TOKEN},
    {"AscendAntiQuant", Direction::AntiQuantize, 0, QuantizePolicy::PER_TOKEN},
};

bool typesAgree(Direction direction, QuantizePolicy policy, ElementType dst, ElementType src, ElementType scale) {
    const bool fine = policy >= QuantizePolicy::PER_TOKEN;
    const bool grouped = policy == QuantizePolicy::PER_GROUP;
    const bool scalesDst = kReals.contains(dst) && (scale == dst || scale == Float);
    switch (direction) {
        case Direction::Quantize:
            return kReals.contains(src) && (scale == src || scale == Float) &&
                   (kBytes.contains(dst) || (grouped && kFloat4.contains(dst)));
        case Direction::Dequantize:
            if (fine) return (src == Int32 || src == Float) && scalesDst;
            if (dst == Half) return src == Int32 && scale == Uint64 && policy == QuantizePolicy::PER_CHANNEL;
            return src == Int32 && kReals.contains(dst) && (scale == BFloat16 || scale == Float);
        default:
            if (kFloat4.contains(src)) return grouped && scale == Fp8E8M0 && kReals16.contains(dst);
            return (kBytes.contains(src) || src == Int4) && (fine ? scalesDst : kReals16.contains(dst) && scale == dst);
    }
}

void requireOperands(Core& core, const QuantOperands& operands, Direction direction, QuantizePolicy policy) {
    const auto& [dst, src, scale, offset] = operands;
    if (!typesAgree(direction, policy, dst.type, src.type, scale.tensor.type)) {
        core.unsupported(fmt::format("{} to {} with this policy and a scale of {}", nameOf(src.type), nameOf(dst.type),
                                     nameOf(scale.tensor.type)));
    }
    requireBlockInUb(core, "dst", dst);
    requireBlockInUb(core, "src", src);
    if (scale.form == Form::Tensor) core.requireSpace("scale", scale.tensor, Space::UB);
    if (offset.form != Form::Tensor) return;
    core.requireSpace("offset", offset.tensor, Space::UB);
    if (offset.tensor.type != scale.tensor.type)
        core.unsupported(
            fmt::format("an offset of {} and a scale of {}", nameOf(offset.tensor.type), nameOf(scale.tensor.type)));
}

Scaling scalingOf(const QuantOperands& operands, Direction direction, uint64_t rows, uint64_t columns,
                  ElementType arithmetic) {
    Scaling scaling{{operands.dst, columns},
                    {operands.src, columns},
                    rows,
                    columns,
                    arithmetic,
                    {{true, operands.scale}, {false, operands.offset}}};
    if (direction == Direction::AntiQuantize) std::swap(scaling.steps[0], scaling.steps[1]);
    return scaling;
}

ElementType antiQuantArithmetic(const QuantOperands& operands, bool byTokenOrGroup) {
    if (kFloat4.contains(operands.src.type)) return operands.dst.type;
    if (kFloat8.contains(operands.src.type)) return Float;
    return byTokenOrGroup || operands.dst.type == Half ? operands.scale.tensor.type : Float;
}

void requireMultiple(Core& core, const char* name, uint64_t value, uint64_t unit) {
    if (value == 0 || unit == 0 || value % unit != 0)
        core.refuse(Kind::BadParameter, "{} is {}, but must be a positive multiple of {}", name, value, unit);
}

uint64_t bufferNeed(Core& core, const BufferSizes& sizes) {
    return core.has(chip::Feature::Registers) ? 0 : sizes.minimum;
}

Sharing sharingOf(Core& core, const QuantScheme& scheme, QuantizePolicy policy, uint32_t groupSize) {
    Sharing sharing = policy == QuantizePolicy::PER_TOKEN ? kPerToken : kPerChannel;
    if (policy == QuantizePolicy::PER_GROUP) {
        core.requireRange("kDim", scheme.kDim, 0, 1);
        requireMultiple(core, "groupSize", groupSize, 32);
        sharing = scheme.kDim == 0 ? Sharing{groupSize, 1} : Sharing{1, groupSize};
    }
    return scheme.transposed ? Sharing{sharing.columns, sharing.rows} : sharing;
}

void followPolicy(Core& core, QuantOperands operands, const QuantScheme& scheme, const AscendC::QuantizeParams& shape) {
    const PolicyCall& kind = kPolicyCalls[static_cast<int>(scheme.call)];
    if (!core.has(chip::Feature::Registers)) core.unsupported("a quantisation policy");
    const int64_t ordinal = int64_t{scheme.policy} + kind.firstPolicy;
    if (ordinal < static_cast<int64_t>(kind.coarsest) || ordinal > static_cast<int64_t>(QuantizePolicy::PER_GROUP))
        core.unsupported(fmt::format("the reserved policy {}", scheme.policy));
    const auto policy = static_cast<QuantizePolicy>(ordinal);
    const bool whole = policy == QuantizePolicy::PER_TENSOR;
    const bool nibbles = bitsOf(operands.dst.type) == 4 || bitsOf(operands.src.type) == 4;
    if (scheme.hasOffset && (nibbles || kind.direction == Direction::Dequantize))
        core.unsupported(nibbles ? "an offset with 4-bit floats" : "an offset", "make hasOffset false");
    if (!scheme.hasOffset) operands.offset = {};
    if ((operands.scale.form == Form::Scalar) != whole || (whole && operands.offset.form == Form::Tensor))
        core.refuse(Kind::BadParameter, "PER_TENSOR takes scalars, and every other policy takes a tensor as its scale");
    if (operands.src.type == Int4) core.unsupported(nameOf(Int4));
    requireOperands(core, operands, kind.direction, policy);
    if (nibbles) requireMultiple(core, "n", shape.n, 2);
    const bool fine = policy >= QuantizePolicy::PER_TOKEN;
    if (shape.m > 1 && (fine || kind.direction != Direction::Dequantize))
        requireMultiple(core, "n", shape.n,
                        kBlockBytes / std::min(bytesOf(operands.dst.type), bytesOf(operands.src.type)));

    ElementType arithmetic = Float;
    if (scheme.call == QuantCall::AscendAntiQuant || bitsOf(operands.src.type) == 4)
        arithmetic = antiQuantArithmetic(operands, true);
    if (scheme.call == QuantCall::AscendQuant && !kFloat8.contains(operands.dst.type))
        arithmetic = operands.scale.tensor.type;
    Scaling scaling = scalingOf(operands, kind.direction, shape.m, shape.n, arithmetic);
    scaling.sharing = sharingOf(core, scheme, policy, shape.groupSize);
    scaling.rounding = scheme.roundMode;
    scaleMatrix(Scratch(core), scaling);
}

// The rows of dst are whole blocks. `rest` more elements start another row.
void dequantizeRows(Core& core, const QuantOperands& operands, const AscendC::DequantParams& shape, uint32_t rest,
                    const Temporary& tmp) {
    const bool perChannel = operands.scale.form == Form::Tensor;
    requireOperands(core, operands, Direction::Dequantize,
                    perChannel ? QuantizePolicy::PER_CHANNEL : QuantizePolicy::PER_TENSOR);
    requireMultiple(core, "the length of a row", shape.n, isa::lanesPerBlock(Int32));
    const Scratch scratch =
        scratchIfNeeded(core, tmp, bufferNeed(core, dequantSizes(shape.m, shape.n)), "GetAscendDequantMaxMinTmpSize");
    Scaling scaling = scalingOf(operands, Direction::Dequantize, shape.m, shape.calCount, Float);
    scaling.src.pitch = shape.n;
    scaling.dst.pitch = roundUp(shape.n, isa::lanesPerBlock(operands.dst.type));
    scaleMatrix(scratch, scaling);
    if (rest == 0) return;
    for (PitchedRows* matrix : {&scaling.src, &scaling.dst})
        matrix->first = from(matrix->first, shape.m * matrix->pitch);
    scaling.rows = 1;
    scaling.columns = rest;
    scaleMatrix(scratch, scaling);
}

uint64_t firstGiven(std::initializer_list<uint32_t> sizes) {
    const auto given = std::ranges::find_if(sizes, [](uint32_t size) { return size != 0; });
    return given != sizes.end() ? *given : 0;
}

}  // namespace

void quantizeByPolicy(const QuantOperands& operands, const QuantScheme& scheme, const AscendC::QuantizeParams& shape) {
    const Call call(kPolicyCalls[static_cast<int>(scheme.call)].name);
    if (call.runsHere()) followPolicy(call.core(), operands, scheme, shape);
}

void quantizeByPolicy(const QuantOperands& operands, const QuantScheme& scheme,
                      const AscendC::AscendQuantParam& shape) {
    const Call call(kPolicyCalls[static_cast<int>(scheme.call)].name);
    if (!call.runsHere() || shape.calCount == 0) return;
    requireMultiple(call.core(), "calCount", shape.calCount, shape.n);
    followPolicy(call.core(), operands, scheme, {shape.calCount / shape.n, shape.n, shape.groupSize});
}

void ascendQuant(const QuantOperands& operands, QuantCounts counts, const AscendC::AscendQuantConfig& config,
                 const Temporary& tmp) {
    const Call call("AscendQuant");
    if (!call.runsHere()) return;
    Core& core = call.core();
    core.requireType(operands.dst.type, {{Int8}, kBytes});
    core.requireType(operands.src.type, {{Half, Float}, kReals});
    requireOperands(core, operands, Direction::Quantize, QuantizePolicy::PER_CHANNEL);
    const bool perChannel = operands.scale.form == Form::Tensor;
    // With a buffer to lay out, the constants count only if they are all there.
    if (core.has(chip::Feature::Registers) ||
        (config.calcCount != 0 && config.workLocalSize != 0 && (!perChannel || config.scaleCount != 0))) {
        counts = {config.calcCount != 0 ? config.calcCount : counts.elements,
                  config.scaleCount != 0 ? config.scaleCount : counts.scales,
                  config.offsetCount != 0 ? config.offsetCount : counts.offsets};
    }
    if (counts.elements == 0) return;
    const uint32_t columns = perChannel ? counts.scales : counts.elements;
    if (perChannel) {
        requireMultiple(core, "scaleCount", columns, kBlockBytes);
        requireMultiple(core, "calCount", counts.elements, columns);
    }
    if (operands.offset.form == Form::Tensor) core.requireRange("offsetCount", counts.offsets, columns, columns);
    scaleMatrix(
        scratchIfNeeded(core, tmp, bufferNeed(core, quantSizes(counts.elements)), "GetAscendQuantMaxMinTmpSize"),
        scalingOf(operands, Direction::Quantize, counts.elements / columns, columns,
                  kFloat8.contains(operands.dst.type) ? Float : Half));
}

void ascendDequant(const QuantOperands& operands, AscendC::DequantParams shape, AscendC::DeQuantMode mode,
                   const Temporary& tmp) {
    const Call call("AscendDequant");
    if (!call.runsHere()) return;
    call.checkApart(operands.dst, operands.src);
    call.core().requireRange("calCount", shape.calCount, 1, shape.n);
    if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 && shape.n % shape.calCount == 0 &&
        bytesOf(operands.dst.type, shape.calCount) % kBlockBytes == 0) {
        shape = {shape.n / shape.calCount, shape.calCount, shape.calCount};
    }
    dequantizeRows(call.core(), operands, shape, 0, tmp);
}

void ascendDequantCounted(const QuantOperands& operands, QuantCounts counts, const Temporary& tmp) {
    const Call call("AscendDequant");
    if (!call.runsHere()) return;
    call.checkApart(operands.dst, operands.src);
    call.core().requireRange("the size of deqScale", counts.scales, 1, INT32_MAX);
    dequantizeRows(call.core(), operands, {counts.elements / counts.scales, counts.scales, counts.scales},
                   counts.elements % counts.scales, tmp);
}

void ascendAntiQuant(const QuantOperands& operands, uint32_t elements, uint32_t k, bool transposed,
                     const AscendC::AntiQuantShapeInfo& shapeInfo, const AscendC::ShapeInfo& stated,
                     const Temporary& tmp) {
    const Call call("AscendAntiQuant");
    if (!call.runsHere()) return;
    call.checkApart(operands.dst, operands.src);
    Core& core = call.core();
    core.requireType(operands.src.type, {{Int4, Int8}, kBytes | kFloat4 | TypeSet(Int4)});
    const bool fromFloat4 = kFloat4.contains(operands.src.type);
    requireOperands(core, operands, Direction::AntiQuantize,
                    fromFloat4 ? QuantizePolicy::PER_GROUP : QuantizePolicy::PER_CHANNEL);
    Scaling scaling = scalingOf(operands, Direction::AntiQuantize, 1, elements, antiQuantArithmetic(operands, false));
    uint64_t scales = 1;
    if (operands.scale.form == Form::Tensor) {
        core.requireRange("k", k, 1, elements);
        const uint64_t height = firstGiven({shapeInfo.offsetHeight, shapeInfo.scaleHeight, stated.shape[0]});
        const uint64_t width = firstGiven({shapeInfo.offsetWidth, shapeInfo.scaleWidth, stated.shape[1]});
        uint64_t n = firstGiven({static_cast<uint32_t>(transposed ? height : width), elements / k});
        uint64_t groups = height != 0 && width != 0 ? (transposed ? width : height) : 1;
        // The library of dav-3510 takes n from the width even so.
        if (transposed && !fromFloat4 && n * groups == elements / k) n *= std::exchange(groups, 1);
        if (!fromFloat4) requireMultiple(core, "k", k, groups);
        const uint64_t groupSize = fromFloat4 ? 32 : k / groups;
        scales = n * ceilDiv(k, groupSize);
        scaling =
            scalingOf(operands, Direction::AntiQuantize, transposed ? n : k, transposed ? k : n, scaling.arithmetic);
        scaling.sharing = transposed ? Sharing{1, groupSize} : Sharing{groupSize, 1};
    }
    if (bitsOf(operands.src.type) == 4) requireMultiple(core, "the length of a row", scaling.columns, 2);
    const BufferSizes sizes =
        antiQuantSizes({elements, scaling.rows, scales, transposed, fromFloat4, operands.dst.type == Half});
    scaleMatrix(scratchIfNeeded(core, tmp, fromFloat4 ? sizes.minimum : bufferNeed(core, sizes),
                                "GetAscendAntiQuantMaxMinTmpSize"),
                scaling);
}

}  // namespace belay::device
