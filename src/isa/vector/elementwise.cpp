#include "isa/vector/elementwise.h"
#include "isa/vector/cast.h"
#include "isa/vector/cast_scalar.h"

namespace belay::isa {
namespace {

using device::Subnormals;
using enum ElementType;

struct Features {
    bool flushesSubnormals;  // in division and the elementary functions, unless the call chooses an algorithm
    bool shiftsAnyDistance;
    bool roundsShifts;
    bool fusesProducts;  // a multiply-add of tensors rounds once
};

constexpr chip::PerArch<Features> kFeatures = {{false, false, true, false}, {true, true, false, true}};

constexpr auto kSignatures = [] {
    ByTypes<Signature> signatures{};
    for (auto& row : signatures) row.fill(NoSignature);
    for (uint8_t i = 0; i < NoSignature; ++i) {
        const auto signature = static_cast<Signature>(i);
        at(signatures, typesOf(signature).dst, typesOf(signature).src) = signature;
    }
    return signatures;
}();

constexpr Operation kElementwise[] = {
#define BELAY_VECTOR_OP(name, mnemonic, inputs, cost, ...) {mnemonic, CostClass::cost, Flow::Lanewise, executeLanewise},
#include "isa/vector/rows.def"
};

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

[[maybe_unused]] const bool kChosenAtLoad = (chooseVectorKernels(), true);

void checkOptions(Core& core, device::VectorOptions options) {
    const Features& features = kFeatures[core.arch().id];
    if (options.subnormals != Subnormals::AsTheChipDoes && !features.flushesSubnormals) {
        core.unsupported("a choice of algorithm");
    }
    if (options.scalarFirst) core.require(Feature::ScalarsAnywhere, "a scalar before the vector");
    if (options.roundsShift && !features.roundsShifts) core.unsupported("roundEn");
    core.requireRange("roundMode", static_cast<int64_t>(options.roundMode), 0,
                      static_cast<int64_t>(AscendC::RoundMode::CAST_TRUNC));
}

void checkShift(Core& core, uint64_t scalar, ElementType type) {
    const bool isSigned = TypeSet(Int8, Int16, Int32, Int64).contains(type);
    const uint32_t unused = 64 - bitsOf(type);
    const int64_t places = isSigned ? static_cast<int64_t>(scalar << unused) >> unused
                                    : static_cast<int64_t>(std::min<uint64_t>(scalar, INT64_MAX));
    core.requireRange("scalarValue", places, 0, kFeatures[core.arch().id].shiftsAnyDistance ? INT64_MAX : bitsOf(type));
}

void preparePresets(VectorOp op) {
    if (op == VectorOp::ShiftLeft || op == VectorOp::ShiftRight) return;
    for (const chip::Architecture& arch : chip::architectures()) {
        const ElementwiseRow& row = rowOf(arch, op);
        for (const Signature signature : {F16, BF16, F32, I16, U16, I32, U32}) {
            if (((factsOf(op).signatures[arch.id] >> signature) & 1) == 0) continue;
            const ElementType type = typesOf(signature).dst;
            const KernelMode mode{.dst = type, .src = type, .flushesSubnormals = kFeatures[arch.id].flushesSubnormals};
            presets[static_cast<size_t>(type)].values[chip::indexOf(arch.id)][static_cast<size_t>(op)] = {
                row.kernels[signature], mode.packed(), &kElementwise[static_cast<size_t>(op)], factsOf(op).inputs.dst};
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

constexpr Operation kMultiplyLongSigned{"vmull", CostClass::Double, Flow::Lanewise, multiplyLong<int32_t>};
constexpr Operation kMultiplyLongUnsigned{"vmull", CostClass::Double, Flow::Lanewise, multiplyLong<uint32_t>};

}  // namespace

chip::PerArch<std::array<LanewisePlan, kVectorOps>> presets[kElementTypes];
ElementwiseTable elementwiseTable;

void chooseVectorKernels() {
    elementwiseTable = describeElementwise();
    for (size_t i = 0; i < kVectorOps; ++i) {
        preparePresets(static_cast<VectorOp>(i));
    }
    chooseCastKernels();
}

void refuseTypes(Core& core, ElementType dst, ElementType src) {
    core.unsupported(dst == src ? nameOf(dst) : fmt::format("{} to {}", nameOf(src), nameOf(dst)));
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

LanewisePlan planElementwise(Core& core, VectorOp op, ElementType dst, ElementType src, device::VectorOptions options,
                             uint64_t scalar) {
    const ElementwiseRow& row = rowOf(core.arch(), op);
    const Signature signature = at(kSignatures, dst, src);
    if (((factsOf(op).signatures[core.arch().id] >> signature) & 1) == 0) return {};

    KernelMode mode{.dst = dst, .src = src, .flushesSubnormals = kFeatures[core.arch().id].flushesSubnormals};
    if (std::bit_cast<uint32_t>(options) != 0) [[unlikely]] {
        checkOptions(core, options);
        mode.rounding = roundingOf(options.roundMode);
        mode.flushesSubnormals &= options.subnormals != Subnormals::Keep;
        mode.scalarFirst = options.scalarFirst;
        mode.roundsShift = options.roundsShift && TypeSet(Int16, Int32).contains(dst);
    }
    LaneKernel kernel = row.kernels[signature];
    if (isInteger(src)) {
        if (op == VectorOp::ShiftLeft || op == VectorOp::ShiftRight) checkShift(core, scalar, src);
        mode.saturates = op != VectorOp::Not && controlOf(core).saturation.integers;
        if (mode.saturates) kernel = row.wideKernel;
    } else if (signature != F32) {
        mode.saturates = controlOf(core).saturation.narrowFloats;
    }
    return {kernel, mode.packed(), &kElementwise[static_cast<size_t>(op)], factsOf(op).inputs.dst, signature >= I8};
}

void issueLongProduct(Core& core, const Operand& low, const Operand& high, const Operand& src0, const Operand& src1,
                      const Lanes& lanes) {
    core.requireType(low.type, {{}, {Int32, Uint32}});
    if (lanes.repeats == 0) return;
    Instruction instruction(low.type == ElementType::Int32 ? kMultiplyLongSigned : kMultiplyLongUnsigned, Pipe::V);
    addLanes(core, instruction, "dst0", low, Access::Write, lanes, {});
    addLanes(core, instruction, "dst1", high, Access::Write, lanes, {});
    addLanes(core, instruction, "src0", src0, Access::Read, lanes, {});
    addLanes(core, instruction, "src1", src1, Access::Read, lanes, {});
    core.issue(instruction);
}

}  // namespace belay::isa
