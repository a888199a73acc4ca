// The builtins that empty L0C, and their registers.
#include "api/builtin/cube/cube_scope.h"
#include "belay/ascendc/fixpipe.h"

namespace belay::builtin {
namespace {

using AscendC::CO2Layout;
using AscendC::ReluMode;
using device::FixpipeRegisters;

constexpr int kTableAt = 8;
constexpr uint64_t kTableField = uint64_t{0xFF} << kTableAt;

CO2Layout layoutFor(Core& core, bool toRowMajor, bool toColumnMajor) {
    if (toRowMajor && toColumnMajor) core.refuse(Kind::BadParameter, "both NZ2ND and NZ2DN are on");
    return toRowMajor ? CO2Layout::ROW_MAJOR : toColumnMajor ? CO2Layout::COLUMN_MAJOR : CO2Layout::NZ;
}

QuantMode_t quantModeFor(Core& core, uint64_t mode) {
    core.requireRange("the quantisation mode", static_cast<int64_t>(mode), 0, UINT8_MAX);
    return static_cast<QuantMode_t>(mode);
}

ReluMode reluModeFor(Core& core, uint8_t mode) {
    core.requireRange("the ReLU mode", mode, 0, static_cast<int64_t>(ReluMode::VECTOR_RELU));
    if (static_cast<ReluMode>(mode) == ReluMode::VECTOR_RELU) {
        core.unsupported("a ReLU with a slope for each column", "apply it on a vector core");
    }
    return static_cast<ReluMode>(mode);
}

struct Stage {
    bool isOn;
    const char* name;
};

void refuseStages(Core& core, std::initializer_list<Stage> stages) {
    for (const Stage& stage : stages) {
        if (stage.isOn) core.unsupported(stage.name, "pass 0, and do that step on a vector core");
    }
}

void drainTo(Core& core, const Operand& dst, TypedPointer src, const device::BareDrain& fields) {
    // The vendor's overloads take a pointer to void, or to a type that they do not list, as one to int4b_t.
    if (dst.type == ElementType::Other || bitsOf(dst.type) == 4) {
        core.unsupported("4-bit results", "for any other, give dst the type of the results");
    }
    device::drainBare(core, dst, operandIn(Space::L0C, src), fields);
}

// The chip multiplies by the top 10 bits of the fraction.
void setSlope(const CubeScope& /*scope*/, uint32_t bits) {
    const auto slope = std::bit_cast<float>(bits & 0xFFFFE000);
    Core& core = CubeScope::core();
    if (slope != 0 && !std::isnormal(slope))
        core.warn(fmt::format("alpha is {}, but must be a normal number or 0", slope));
    core.state<FixpipeRegisters>().slope = slope;
}

}  // namespace

#define BELAY_DRAIN_FIELDS(toColumnMajor)                                                       \
    layoutFor(*core, toRowMajor, toColumnMajor), columns, rows, dstStride, srcStride, unitFlag, \
        quantModeFor(*core, quantMode), reluModeFor(*core, relu), splitsChannels

#define BELAY_DEFINE_DRAIN(name, Pointer)                                                       \
    BELAY_DRAIN(name, Pointer) {                                                                \
        const CubeScope scope(__func__, Form::Dav2201);                                         \
        if (Core* core = scope.cube())                                                          \
            drainTo(*core, operandIn(spaceBehind(dst), dst), src, {BELAY_DRAIN_FIELDS(false)}); \
    }
BELAY_DEFINE_DRAIN(copy_matrix_cc_to_gm, GmPointer)
BELAY_DEFINE_DRAIN(copy_matrix_cc_to_cbuf, L1Pointer)

#define BELAY_DRAIN_WIDELY(target, halving, subBlock)                      \
    const CubeScope scope(__func__, Form::Dav3510);                        \
    Core* core = scope.cube();                                             \
    if (core == nullptr) return;                                           \
    refuseStages(*core, {{clipRelu != 0, "clip_relu_pre"},                 \
                         {postQuantMode.value != 0, "quant_post"},         \
                         {postRelu != 0, "relu_post"},                     \
                         {postClipRelu, "clip_relu_post"},                 \
                         {elementwiseOp != 0, "eltwise_op"},               \
                         {dequantisesOperand, "eltwise_antq_en"},          \
                         {padsC0, "c0_pad_en"},                            \
                         {broadcasts, "broadcast_en"},                     \
                         {enhancesLoops || mergesLoops, "enhanced loops"}, \
                         {postWinograd, "a Winograd stage"}});             \
    drainTo(*core, target, src, {BELAY_DRAIN_FIELDS(toColumnMajor), halving, subBlock})

BELAY_WIDE_DRAIN(copy_matrix_cc_to_gm, GmPointer, uint8_t l2Policy) {
    BELAY_DRAIN_WIDELY(inGlobal(dst, l2Policy), 0, false);
}

BELAY_WIDE_DRAIN(copy_matrix_cc_to_cbuf, L1Pointer, uint8_t /*l2Policy*/) {
    BELAY_DRAIN_WIDELY(operandIn(Space::L1, dst), 0, false);
}

BELAY_WIDE_DRAIN(copy_matrix_cc_to_ub, UbPointer, uint8_t halving, bool subBlock) {
    BELAY_DRAIN_WIDELY(operandIn(Space::UB, dst), halving, subBlock);
}

void set_nd_para(uint64_t config) {
    const CubeScope scope(__func__, Form::Dav2201);
    const auto fields = quartersOf(config);
    device::setFixpipeMatrices(fields[0], fields[1], fields[2]);
}

void set_loop3_para(uint64_t config) {
    const CubeScope scope(__func__, Form::Dav3510);
    const auto fields = quartersOf(config);
    device::setFixpipeMatrices(fields[0], fields[1], static_cast<uint32_t>(config >> 32));
}

void set_channel_para(uint64_t config) {
    const CubeScope scope(__func__, Form::Dav3510);
    CubeScope::core().state<FixpipeRegisters>().rowStride = quartersOf(config)[3];
}

void set_quant_pre(uint64_t config) {
    const CubeScope scope(__func__);
    device::setFixpipeScalar(config);
}

// Only the second stage of quantisation reads this register, and the instructions refuse that stage.
void set_quant_post(uint64_t /*config*/) { const CubeScope scope(__func__, Form::Dav3510); }

void set_fpc(uint64_t config) {
    const CubeScope scope(__func__);
    Core& core = CubeScope::core();
    if (core.kind() != CoreKind::Cube) return;
    core.state<FixpipeRegisters>().restOfFpc = config & ~kTableField;
    const uint64_t address = ((config & kTableField) >> kTableAt) * FixpipeRegisters::kTableUnit;
    device::setFixpipeTable(Operand::raw(Space::Fixpipe, address, ElementType::Uint64), config >> 63 != 0);
}

int64_t get_fpc() {
    const CubeScope scope(__func__, Form::Dav2201);
    const auto& registers = CubeScope::core().state<FixpipeRegisters>();
    return static_cast<int64_t>(registers.restOfFpc | registers.table.address / FixpipeRegisters::kTableUnit
                                                          << kTableAt);
}

void set_lrelu_alpha(float alpha) { setSlope(CubeScope(__func__), std::bit_cast<uint32_t>(alpha)); }
void set_relu_alpha(uint64_t config) { setSlope(CubeScope(__func__, Form::Dav3510), static_cast<uint32_t>(config)); }

}  // namespace belay::builtin
