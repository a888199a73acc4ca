// Compare, Select and the compare register.
#include "isa/vector/select.h"
#include "api/ascendc/mask.h"
#include "belay/ascendc/vector_select.h"
#include "isa/sync/flags.h"
#include "isa/vector/compare.h"
#include "isa/vector/library_scratch.h"

namespace belay::device {
namespace {

void requireCountFor(Core& core, ElementType type, const LaneChoice& choice) {
    if (choice.form != LaneChoice::Form::Count && bitsOf(type) != 16 && bitsOf(type) != 32) {
        core.unsupported(fmt::format("{} with a mask", nameOf(type)), "use the form with a count");
    }
}

constexpr chip::PerArch<bool> kComparesWholeRepeats{true, false};

Lanes wholeRepeats(Core& core, const LaneChoice& choice, uint32_t perRepeat) {
    const bool counted = choice.form == Form::Count || choice.form == Form::CountInRegister;
    const uint64_t repeats = counted ? choice.mask[0] / perRepeat : choice.repeats;
    if (counted && choice.mask[0] % perRepeat != 0) {
        core.notice(Kind::BadParameter, Severity::Warning,
                    fmt::format("{}: count is {}, but {} compares only the {} elements of whole repeats", core.api(),
                                choice.mask[0], core.arch().name, repeats * perRepeat),
                    fmt::format("round count up to a multiple of {}", perRepeat));
    }
    return countedLanes(repeats * perRepeat, perRepeat);
}

void compareOn(Core& core, const Comparison& how, const Operand* dst, const TensorAndScalar& given,
               const Operand* src1) {
    if (!core.serves(CoreKind::Vector)) return;
    requireCountFor(core, given.tensor.type, how.lanes);
    const uint32_t perRepeat = lanesPerRepeat(given.tensor.type);
    const bool whole = dst != nullptr && kComparesWholeRepeats[core.arch().id];
    LaneChoice choice = how.lanes;
    if (!how.isSetMask && choice.form == Form::Bits && !controlOf(core).mask.counter)
        choice.form = Form::MaskInRegister;
    const Lanes lanes = whole ? wholeRepeats(core, choice, perRepeat) : chooseLanes(core, choice, perRepeat);
    issueCompare(core, how, lanes, dst, given, src1);
}

using chip::call_types::kSelectTypes;

// A library with a scratch area hands the scalar, or the address of the bits, to the compare register through it.
constexpr uint32_t kPassedElements = 32;

void passThroughUb(Core& core, ElementType type, uint64_t value) {
    const Operand scratch = fillLibraryScratch(core, type, value, kPassedElements);
    issueRegisterLoad(core, kLibraryScratch, scratch, sizeof(CompareRegister));
    barrier(core, Pipe::V);
}

SelectWork chooseWork(Core& core, const device::Selection& how, ElementType type) {
    core.requireType(type, kSelectTypes);
    core.requireRange("selMode", static_cast<int>(how.mode), 0, static_cast<int>(SELMODE::VSEL_TENSOR_TENSOR_MODE));
    requireCountFor(core, type, how.lanes);
    if (bitsOf(type) == 8 && how.mode == SELMODE::VSEL_CMPMASK_SPR)
        core.unsupported("8-bit elements in VSEL_CMPMASK_SPR");
    loadMaskBits(core, how.lanes);
    const AscendC::BinaryRepeatParams& params = how.strides;
    return {chooseLanes(core, how.lanes, lanesPerRepeat(type)),
            {{params.dstBlkStride, params.dstRepStride},
             {params.src0BlkStride, params.src0RepStride},
             {params.src1BlkStride, params.src1RepStride}},
            how.mode};
}

}  // namespace

void compare(const Comparison& how, const Operand& dst, const Operand& src0, const Operand& src1) {
    compareOn(Core::enter(how.api), how, &dst, {src0}, &src1);
}

void compareWithScalar(const Comparison& how, const Operand& dst, const TensorAndScalar& sources) {
    compareOn(Core::enter(how.api), how, &dst, sources, nullptr);
}

void compareIntoRegister(const Comparison& how, const Operand& src0, const Operand& src1) {
    compareOn(Core::enter(how.api), how, nullptr, {src0}, &src1);
}

void storeCompareRegister(const Operand& dst) {
    Core& core = Core::enter("GetCmpMask");
    if (!core.serves(CoreKind::Vector)) return;
    issueRegisterStore(core, dst);
}

void loadCompareRegister(const Operand& src) {
    Core& core = Core::enter("SetCmpMask");
    if (core.serves(CoreKind::Vector)) issueRegisterLoad(core, "src", src, sizeof(CompareRegister));
}

void select(const Selection& how, const Operand& dst, const Operand& bits, const Operand& src0, const Operand& src1) {
    Core& core = Core::enter("Select");
    if (!core.serves(CoreKind::Vector)) return;
    if (how.mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
        core.refuse(Kind::BadParameter, "selMode is VSEL_TENSOR_SCALAR_MODE, but src1 is a tensor");
    }
    const SelectWork work = chooseWork(core, how, dst.type);
    if (work.lanes.repeats == 0) return;
    if (how.mode == SELMODE::VSEL_CMPMASK_SPR) {
        issueRegisterLoad(core, "selMask", bits, ceilDiv(work.lanes.mask.end(), 8));
        barrier(core, Pipe::V);
    } else if (core.arch().scratchBytes != 0) {
        passThroughUb(core, ElementType::Uint32, bits.address);
    }
    issueSelect(core, work, dst, bits, {src0}, &src1);
    if (how.lanes.form == Form::Count) barrier(core, Pipe::V);
}

void selectWithScalar(const Selection& how, const Operand& dst, const Operand& bits, const TensorAndScalar& sources) {
    Core& core = Core::enter("Select");
    if (!core.serves(CoreKind::Vector)) return;
    if (how.mode != SELMODE::VSEL_TENSOR_SCALAR_MODE) {
        core.refuse(Kind::BadParameter, "src1 is a scalar, so selMode must be VSEL_TENSOR_SCALAR_MODE");
    }
    SelectWork work = chooseWork(core, how, dst.type);
    work.scalar = sources.scalar;
    work.scalarFirst = sources.scalarFirst;
    work.scalarInElement = sources.inElement;
    if (sources.scalarFirst) work.strides[1] = work.strides[2];
    if (core.arch().scratchBytes != 0) passThroughUb(core, dst.type, sources.scalar);
    issueSelect(core, work, dst, bits, sources, nullptr);
}

void selectByRegister(const Selection& how, const Operand& dst, const Operand& src0, const Operand& src1) {
    Core& core = Core::enter("Select");
    if (!core.serves(CoreKind::Vector)) return;
    SelectWork work = chooseWork(core, how, dst.type);
    work.fromRegister = true;
    if (how.mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) return issueSelect(core, work, dst, src1, {src0}, nullptr);
    issueSelect(core, work, dst, Operand::raw(Space::UB, 0, ElementType::Uint8), {src0}, &src1);
}

}  // namespace belay::device
