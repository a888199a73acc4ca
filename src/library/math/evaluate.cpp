// From a call of an element-wise function to its formula: types, algorithms and the temporary buffer.
#include <algorithm>

#include "belay/library/math.h"
#include "library/math/exact.h"
#include "library/math/formulas.h"
#include "library/math/room.h"

namespace belay::library {
namespace {

using enum ElementType;
using enum MathFunction;

constexpr TypeSet kFloatTypes = {Half, BFloat16, Float};
constexpr uint32_t kSlotsForPrecision = 5;
constexpr chip::PerArch<bool> kHasAlgorithms{false, true};

void checkAlgorithm(Core& core, const MathCall& call, ElementType type) {
    core.requireRange("config.algo", call.algorithm, 0, 1);
    if (call.algorithm == 0) {
        if (call.function == Power && type == BFloat16)
            core.unsupported("bfloat16_t with INTRINSIC", "use PowerAlgo::DOUBLE_FLOAT_TECH");
        return;
    }
    if (!kHasAlgorithms[core.arch().id]) core.unsupported("a choice of algorithm");
    const bool takesFloatOnly = call.function == Atan || call.function == Fmod;
    if (takesFloatOnly ? type != Float : !kFloatTypes.contains(type))
        core.unsupported(fmt::format("{} with this config.algo", nameOf(type)));
    if (call.function == Fmod) core.requireRange("config.iterationNum", call.terms, 1, AscendC::FMOD_ITERATION_NUM_MAX);
}

bool acceptsResult(MathFunction function, ElementType dst, ElementType src) {
    switch (function) {
        case Axpy:
            return dst == src || dst == Float;
        case IsFinite:
        case IsInf:
        case IsNan:
            return dst == src || TypeSet{Bool, Int8, Uint8}.contains(dst);
        case LogicalAnd:
        case LogicalAnds:
        case LogicalNot:
        case LogicalOr:
        case LogicalOrs:
        case LogicalXor:
            return dst == Bool;
        default:
            return dst == src;
    }
}

void checkOperands(Core& core, const MathCall& call, const Operand& dst, std::span<const Source> sources) {
    const chip::PerArch<TypeSet>& types = describe(call.function).types;
    const ElementType type = sources[0].operand.type;
    // Every function that a chip has takes one of these.
    if (!types[core.arch().id].contains(Half) && !types[core.arch().id].contains(Int16)) {
        core.fault(Kind::Unsupported, fmt::format("{} does not exist on {}", core.api(), core.arch().name),
                   "build for dav-3510");
    }
    core.requireType(type, types);
    if (!acceptsResult(call.function, dst.type, type))
        core.unsupported(fmt::format("{} to {}", nameOf(type), nameOf(dst.type)));
    checkAlgorithm(core, call, type);
    core.requireSpace("dst", dst, Space::UB);
    bool anyTensor = false;
    for (const Source& source : sources) {
        if (source.form == Source::Form::Scalar) continue;
        anyTensor = true;
        core.requireSpace("src", source.operand, Space::UB);
        if (source.form == Source::Form::Element && source.operand.type != type)
            core.unsupported(fmt::format("{} with {}", nameOf(type), nameOf(source.operand.type)));
    }
    if (!anyTensor) core.refuse(Kind::BadParameter, "src0 and src1 are both scalars, but one must be a tensor");
    if (call.function == Where && sources[2].operand.type != Bool)
        core.unsupported(fmt::format("a condition of {}", nameOf(sources[2].operand.type)));
}

bool touchesBuffer(const Core& core, const MathCall& call) {
    if (call.function == Exp) return call.terms != 0;
    if (!core.has(chip::Feature::Registers)) return true;
    if (call.function == Cos || call.function == Sin || call.function == Power) return call.algorithm != 0;
    return call.function == SinCos || call.function == Lgamma || call.function == Digamma;
}

void checkApart(const Call& routine, const MathCall& call, const Operand& dst, std::span<const Source> sources) {
    constexpr MathFunction kWorkInPlace[] = {Trunc, Round, Gelu, FasterGelu, FasterGeluV2};
    const Temporary& temporary = call.extent.temporary;
    const auto checkOutsideTemporary = [&](const Operand& operand) {
        if (!temporary.given || operand.address - temporary.operand.address >= temporary.bytes ||
            !touchesBuffer(routine.core(), call))
            return;
        routine.core().warn("sharedTmpBuffer holds an operand, which the routine may overwrite",
                            "give sharedTmpBuffer bytes of its own");
    };
    checkOutsideTemporary(dst);
    // Axpy's last source is dst itself.
    for (const Source& source : call.function == Axpy ? sources.first(1) : sources) {
        if (source.form != Source::Form::Tensor) continue;
        checkOutsideTemporary(source.operand);
        if (std::ranges::count(kWorkInPlace, call.function) == 0)
            routine.checkApart(dst, source.operand, call.extent.count);
    }
}

// Where the chip leaves the buffer alone, a kernel may be keeping something else there.
Scratch scratchFor(Core& core, const MathCall& call, std::span<const Source> sources) {
    if (!touchesBuffer(core, call)) return Scratch(core);
    const ElementType type = sources[0].operand.type;
    const MathOperands operands{
        .arch = core.arch().id,
        .count = call.extent.count,
        .typeSize = bytesOf(type),
        .reusesSource = call.reusesSource,
        .wholeRange = call.algorithm != 0,
        .integers = !kFloatTypes.contains(type),
        .withScalar = std::ranges::any_of(sources, [](const Source& s) { return s.form == Source::Form::Scalar; })};
    const uint64_t minimum = mathRoom(call.function, operands).minimum;
    if (minimum == 0) return Scratch(core);
    return {core, call.extent.temporary, minimum, describe(call.function).query};
}

}  // namespace
}  // namespace belay::library

namespace belay::device {

using namespace library;

void evaluate(const MathCall& call, const Operand& dst, std::initializer_list<Source> sources) {
    const Function& function = describe(call.function);
    const Call routine(function.name);
    if (!routine.runsHere()) return;
    checkOperands(routine.core(), call, dst, sources);
    checkApart(routine, call, dst, sources);
    Scratch scratch = scratchFor(routine.core(), call, sources);
    const uint32_t count = call.extent.count;
    if (function.formula != nullptr && kFloatTypes.contains(dst.type)) {
        const uint32_t slots = function.slots + (call.algorithm != 0 ? kSlotsForPrecision : 0);
        for (Piece piece(scratch, count, slots); piece.advance();)

            piece.store(dst, function.formula({piece, call, sources}));
    } else if (call.function == Power) {
        raiseIntegers(scratch, dst, sources.begin()[0], sources.begin()[1], count);
    } else {
        evaluateExactly(scratch, call.function, dst, sources, count);
    }
}

void sinCos(const Operand& sines, const Operand& cosines, const Operand& src, const Extent& extent) {
    const Call routine("SinCos");
    if (!routine.runsHere()) return;
    const MathCall call{SinCos, extent};
    const Source sources[] = {Source(src)};
    checkOperands(routine.core(), call, sines, sources);
    checkApart(routine, call, sines, sources);
    checkApart(routine, call, cosines, sources);
    Scratch scratch = scratchFor(routine.core(), call, sources);
    for (Piece piece(scratch, extent.count, describe(SinCos).slots); piece.advance();) {
        const Value x = piece.load(src);
        const Value sine = sineOf(x, true);
        piece.store(cosines, cosineOf(x, true));
        piece.store(sines, sine);
    }
}

}  // namespace belay::device
