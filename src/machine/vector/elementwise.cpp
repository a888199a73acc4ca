// From an element-wise call to its instruction: types, options and control registers.
#include "machine/vector/elementwise.h"
#include "belay/ascendc/vector_math.h"
#include "machine/vector/cast.h"
#include "machine/vector/cast_scalar.h"
#include "machine/vector/elementwise_table.h"
#include "machine/vector/saturation.h"

namespace belay::machine {

ElementwiseTable elementwiseTable;

namespace {

using device::Subnormals;
using device::VectorCall;
using device::VectorOp;
using Form = LaneChoice::Form;
using enum ElementType;

struct Features {
    bool flushesSubnormals;  // in division and the elementary functions, unless the call chooses an algorithm
    bool scalarAnywhere;     // before the vector, or in a tensor
    bool shiftsAnyDistance;
    bool roundsShifts;
    bool logicCountsShorts;  // And and Or take 32-bit tensors, but count 16-bit elements
    bool fusesProducts;      // a multiply-add of tensors rounds once
};
constexpr chip::PerArch<Features> kFeatures = {{false, false, false, true, true, false},
                                               {true, true, true, false, false, true}};

constexpr auto kSignatures = [] {
    ByTypes<Signature> signatures{};
    for (auto& row : signatures) row.fill(NoSignature);
    for (uint8_t i = 0; i < NoSignature; ++i) {
        const auto signature = static_cast<Signature>(i);
        at(signatures, typesOf(signature).dst, typesOf(signature).src) = signature;
    }
    return signatures;
}();

std::array<Operation, kVectorOps> operations;

const ElementwiseRow& rowOf(const chip::Architecture& arch, VectorOp op) {
    if (op == VectorOp::Reciprocal && arch.estimatesReciprocals) return elementwiseTable.reciprocalEstimate;
    if (op == VectorOp::Rsqrt && arch.estimatesReciprocals) return elementwiseTable.inverseRootEstimate;
    if (kFeatures[arch.id].fusesProducts) {
        if (op == VectorOp::FusedMulAdd) return elementwiseTable.fusedMulAdd;
        if (op == VectorOp::MulAddDst) return elementwiseTable.fusedMulAddDst;
        if (op == VectorOp::MulAddRelu) return elementwiseTable.fusedMulAddRelu;
    }
    return elementwiseTable.rows[static_cast<size_t>(op)];
}

// What `issue` would work out for a call on one common type, with no options and no saturation.
struct Preset {
    LaneKernel kernel;
    uint64_t mode;
    const Operation* operation;
    bool readsDst;
};

// By type first, so that the types without presets cost no memory.
Preset presets[kElementTypes][2][kVectorOps];

Preset& presetOf(chip::Arch arch, VectorOp op, ElementType type) {
    return presets[static_cast<size_t>(type)][arch == chip::Arch::Dav3510 ? 1 : 0][static_cast<size_t>(op)];
}

[[maybe_unused]] const bool kChosenAtLoad = (chooseVectorKernels(), true);

void checkOptions(Core& core, const VectorCall& call) {
    const Features& features = kFeatures[core.arch().id];
    if (call.options.subnormals != Subnormals::AsTheChipDoes && !features.flushesSubnormals) {
        core.unsupported("a choice of algorithm");
    }
    if (call.options.scalarFirst && !features.scalarAnywhere) core.unsupported("a scalar before the vector");
    if (call.options.roundsShift && !features.roundsShifts) core.unsupported("roundEn");
    core.requireRange("roundMode", static_cast<int64_t>(call.options.roundMode), 0,
                      static_cast<int64_t>(AscendC::RoundMode::CAST_TRUNC));
}

void checkShift(Core& core, const VectorCall& call, ElementType type) {
    const bool isSigned = TypeSet(Int8, Int16, Int32, Int64).contains(type);
    const uint32_t unused = 64 - bitsOf(type);
    const int64_t places = isSigned ? static_cast<int64_t>(call.scalar << unused) >> unused
                                    : static_cast<int64_t>(std::min<uint64_t>(call.scalar, INT64_MAX));
    core.requireRange("scalarValue", places, 0, kFeatures[core.arch().id].shiftsAnyDistance ? INT64_MAX : bitsOf(type));
}

void issue(Core& core, VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src0,
           const Operand* src1, const Operand* element);

// The bitwise operations take some types as the integers of the same width.
[[gnu::cold]] void issueAsOtherType(Core& core, VectorOp op, const VectorCall& call, Operand dst, Operand src0,
                                    const Operand* src1) {
    const bool countsShorts = kFeatures[core.arch().id].logicCountsShorts;
    const bool sameTypes = dst.type == src0.type;
    if (sameTypes && op == VectorOp::Not && !countsShorts && TypeSet(Half, Float).contains(dst.type)) {
        dst.type = src0.type = dst.type == Half ? Uint16 : Uint32;
        return issue(core, op, call, dst, src0, nullptr, nullptr);
    }
    if (sameTypes && (op == VectorOp::And || op == VectorOp::Or) && TypeSet(Int32, Uint32).contains(dst.type)) {
        requireCountForm(core, call.lanes, dst.type);
        Operand second = *src1;
        dst.type = src0.type = second.type = Uint16;
        return issue(core, op, call, dst, src0, &second, nullptr);
    }
    refuseTypes(core, dst.type, src0.type);
}

[[gnu::noinline]] void issue(Core& core, VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src0,
                             const Operand* src1, const Operand* element) {
    const ElementwiseRow& row = rowOf(core.arch(), op);
    const Signature signature = at(kSignatures, dst.type, src0.type);
    if (((row.signatures[core.arch().id] >> signature) & 1) == 0) [[unlikely]]
        return issueAsOtherType(core, op, call, dst, src0, src1);
    if (signature >= I8) [[unlikely]]
        requireCountForm(core, call.lanes, src0.type);

    KernelMode mode{
        .dst = dst.type, .src = src0.type, .flushesSubnormals = kFeatures[core.arch().id].flushesSubnormals};
    if (std::bit_cast<uint32_t>(call.options) != 0) [[unlikely]] {
        checkOptions(core, call);
        mode.rounding = roundingOf(call.options.roundMode);
        mode.flushesSubnormals &= call.options.subnormals != Subnormals::Keep;
        mode.scalarFirst = call.options.scalarFirst;
        mode.roundsShift = call.options.roundsShift && TypeSet(Int16, Int32).contains(dst.type);
    }
    LaneKernel kernel = row.kernels[signature];
    if (isInteger(src0.type)) {
        if (op == VectorOp::ShiftLeft || op == VectorOp::ShiftRight) checkShift(core, call, src0.type);
        mode.saturates = op != VectorOp::Not && core.state<Saturation>().integers;
        if (mode.saturates) kernel = row.wideKernel;
    } else if (signature != F32) {
        mode.saturates = core.state<Saturation>().narrowFloats;
    }
    const LanewiseCall lanewise{kernel,
                                &dst,
                                &src0,
                                src1,
                                {call.strides[0], call.strides[1], call.strides[2]},
                                {call.scalar, mode.packed()},
                                row.inputs.dst,
                                element};
    issueLanewise(core, operations[static_cast<size_t>(op)], lanewise, call.lanes);
}

// False, with nothing done, unless the call has a preset.
[[gnu::always_inline]] inline bool issueByPreset(Core& core, VectorOp op, const VectorCall& call, const Operand& dst,
                                                 const Operand& src0, const Operand* src1) {
    const Preset& preset = presetOf(core.arch().id, op, dst.type);
    if (preset.kernel == nullptr || src0.type != dst.type || (src1 != nullptr && src1->type != dst.type) ||
        std::bit_cast<uint32_t>(call.options) != 0) {
        return false;
    }
    if (dst.type != Float) {
        const Saturation& saturation = core.state<Saturation>();
        if (saturation.integers || saturation.narrowFloats) return false;
    }
    const LanewiseCall lanewise{preset.kernel,
                                &dst,
                                &src0,
                                src1,
                                {call.strides[0], call.strides[1], call.strides[2]},
                                {call.scalar, preset.mode},
                                preset.readsDst};
    issueLanewise<true>(core, *preset.operation, lanewise, call.lanes);
    return true;
}

void preparePresets(VectorOp op) {
    if (op == VectorOp::ShiftLeft || op == VectorOp::ShiftRight) return;
    for (const chip::Architecture& arch : chip::architectures()) {
        const ElementwiseRow& row = rowOf(arch, op);
        for (const Signature signature : {F16, BF16, F32, I16, U16, I32, U32}) {
            if (((row.signatures[arch.id] >> signature) & 1) == 0) continue;
            const ElementType type = typesOf(signature).dst;
            const KernelMode mode{.dst = type, .src = type, .flushesSubnormals = kFeatures[arch.id].flushesSubnormals};
            presetOf(arch.id, op, type) = {row.kernels[signature], mode.packed(), &operations[static_cast<size_t>(op)],
                                           row.inputs.dst};
        }
    }
}

template <typename T>
void multiplyLong(const Instruction& instruction, Core& core) {
    using Product = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    const auto operand = [&](size_t index) { return core.at(instruction.region(index)); };
    const size_t count = instruction.region(0).run / sizeof(T);
    Product products[kRepeatBytes / sizeof(T)];
    for (size_t first = 0; first < count; first += std::size(products)) {
        const size_t lanes = std::min(std::size(products), count - first);
        for (size_t i = 0; i < lanes; ++i)
            products[i] = Product{loadElement<T>(operand(2), first + i)} * loadElement<T>(operand(3), first + i);
        for (size_t i = 0; i < lanes; ++i) {
            storeElement(static_cast<T>(products[i]), operand(0), first + i);
            storeElement(static_cast<T>(products[i] >> 32), operand(1), first + i);
        }
    }
}

constexpr Operation kMultiplyLongSigned{"vmull", Flow::Lanewise, multiplyLong<int32_t>};
constexpr Operation kMultiplyLongUnsigned{"vmull", Flow::Lanewise, multiplyLong<uint32_t>};

}  // namespace

void chooseVectorKernels() {
    elementwiseTable = describeElementwise();
    for (size_t i = 0; i < kVectorOps; ++i) {
        operations[i] = {elementwiseTable.rows[i].name, Flow::Lanewise, executeLanewise};
        preparePresets(static_cast<VectorOp>(i));
    }
    chooseCastKernels();
}

void refuseTypes(Core& core, ElementType dst, ElementType src) {
    core.unsupported(dst == src ? nameOf(dst) : fmt::format("{} to {}", nameOf(src), nameOf(dst)));
}

void requireCountForm(Core& core, const LaneChoice& lanes, ElementType type) {
    if (lanes.form == Form::Count || lanes.form == Form::CountInRegister) return;
    core.unsupported(fmt::format("{} with a mask", nameOf(type)), "use the form that takes a count");
}

void requireScalarInTensor(Core& core) {
    if (!kFeatures[core.arch().id].scalarAnywhere) core.unsupported("a tensor as the scalar", "pass the value itself");
}

void runRaggedEnd(LaneKernel kernel, size_t lanes, size_t done, void* dst, const void* src0, const void* src1,
                  size_t count, const uint64_t* scalars) {
    const KernelMode mode = KernelMode::of(scalars);
    alignas(64) std::byte copies[3][64] = {};
    const auto copy = [&](size_t i, const void* from, ElementType type) -> std::byte* {
        if (from == nullptr) return nullptr;
        std::memcpy(copies[i], static_cast<const std::byte*>(from) + bytesOf(type, done), bytesOf(type, count - done));
        return copies[i];
    };
    kernel(copy(0, dst, mode.dst), copy(1, src0, mode.src), copy(2, src1, mode.src), lanes, scalars);
    std::memcpy(static_cast<std::byte*>(dst) + bytesOf(mode.dst, done), copies[0], bytesOf(mode.dst, count - done));
}

}  // namespace belay::machine

namespace belay::device {

using machine::Core;

void compute(VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector) || machine::issueByPreset(core, op, call, dst, src, nullptr)) return;
    machine::issue(core, op, call, dst, src, nullptr, nullptr);
}

void compute(VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src0, const Operand& src1) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector) || machine::issueByPreset(core, op, call, dst, src0, &src1)) return;
    // Only the distances of a shift have a type of their own.
    if (src1.type != src0.type && (!machine::isInteger(src1.type) || bitsOf(src1.type) != bitsOf(src0.type)))
        [[unlikely]]
        core.unsupported(fmt::format("{} with {}", nameOf(src0.type), nameOf(src1.type)));
    machine::issue(core, op, call, dst, src0, &src1, nullptr);
}

void computeWithElement(VectorOp op, const VectorCall& call, const Operand& dst, const Operand& src,
                        const Operand& element) {
    Core& core = Core::enter(call.api);
    if (!core.serves(CoreKind::Vector)) return;
    machine::requireScalarInTensor(core);
    if (element.type != src.type) core.unsupported(fmt::format("{} with {}", nameOf(src.type), nameOf(element.type)));
    machine::issue(core, op, call, dst, src, nullptr, &element);
}

void multiplyLong(const Operand& low, const Operand& high, const Operand& src0, const Operand& src1, uint32_t count) {
    using namespace machine;
    Core& core = Core::enter("Mull");
    if (!core.serves(CoreKind::Vector)) return;
    core.requireType(low.type, {{}, {ElementType::Int32, ElementType::Uint32}});
    const Lanes lanes = chooseLanes(core, firstLanes(count), lanesPerRepeat(low.type));
    if (lanes.repeats == 0) return;
    Instruction instruction(low.type == ElementType::Int32 ? kMultiplyLongSigned : kMultiplyLongUnsigned, Pipe::V);
    addLanes(core, instruction, "dst0", low, Access::Write, lanes, {});
    addLanes(core, instruction, "dst1", high, Access::Write, lanes, {});
    addLanes(core, instruction, "src0", src0, Access::Read, lanes, {});
    addLanes(core, instruction, "src1", src1, Access::Read, lanes, {});
    core.issue(instruction);
}

}  // namespace belay::device
