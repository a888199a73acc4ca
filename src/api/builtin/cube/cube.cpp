// The builtins of the cube core.
#include "belay/ascendc/copy.h"

#include "api/builtin/scope.h"
#include "belay/ascendc/builtin_cube.h"
#include "belay/ascendc/cube_load.h"
#include "belay/ascendc/fixpipe.h"
#include "belay/ascendc/mmad.h"

namespace belay::builtin {
namespace {

using api::BuiltinScope;
using api::Dav2201Scope;
using api::operandIn;
using device::operandAt;
using enum ElementType;

device::Operand inBiasTable(uint64_t address, ElementType type) {
    return operandAt(reinterpret_cast<void*>(address), Space::Bias, type);
}

void copyBlocks(const BuiltinScope& /*scope*/, Space to, const void* dst, Space from, const void* src,
                const AscendC::DataCopyParams& params) {
    device::copyBursts(operandAt(dst, to, Uint8), operandAt(src, from, Uint8), params);
}

}  // namespace

void copy_gm_to_cbuf(device::L1Pointer dst, device::GmPointer src, uint8_t /*sid*/, uint16_t bursts, uint16_t length,
                     uint16_t srcGap, uint16_t dstGap, pad_t padding) {
    const BuiltinScope scope(__func__);
    if (padding != PAD_NONE) BuiltinScope::core().unsupported("any padding mode but PAD_NONE");
    copyBlocks(scope, Space::L1, dst, Space::Global, src, {bursts, length, srcGap, dstGap});
}

void copy_cbuf_to_gm(device::GmPointer dst, device::L1Pointer src, uint8_t /*sid*/, uint16_t bursts, uint16_t length,
                     uint16_t srcGap, uint16_t dstGap) {
    copyBlocks(BuiltinScope(__func__), Space::Global, dst, Space::L1, src, {bursts, length, srcGap, dstGap});
}

void copy_cbuf_to_fbuf(device::FixpipePointer dst, device::L1Pointer src, uint16_t bursts, uint16_t length,
                       uint16_t srcGap, uint16_t dstGap) {
    copyBlocks(Dav2201Scope(__func__), Space::Fixpipe, dst, Space::L1, src, {bursts, length, srcGap, dstGap});
}

void copy_cbuf_to_bt(uint64_t dst, device::L1Pointer src, bool widensHalves, uint16_t bursts, uint16_t length,
                     uint16_t srcGap, uint16_t dstGap) {
    const Dav2201Scope scope(__func__);
    device::copyBursts(inBiasTable(dst, Float), operandAt(src, Space::L1, widensHalves ? Half : Float),
                       {bursts, length, srcGap, dstGap});
}

#define BELAY_DEFINE_ND_TO_NZ(suffix, type)                                                                       \
    BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_##suffix) {                                                        \
        const Dav2201Scope scope(__func__);                                                                       \
        device::copyNdToNz(                                                                                       \
            operandAt(dst, Space::L1, type), operandAt(src, Space::Global, type),                                 \
            {matrices, rows, columns, srcMatrixStride, srcRowStride, panelStride, dstRowStride, dstMatrixStride}, \
            false);                                                                                               \
    }
BELAY_DEFINE_ND_TO_NZ(b8, Int8)
BELAY_DEFINE_ND_TO_NZ(b16, Half)
BELAY_DEFINE_ND_TO_NZ(b32s, Float)

#define BELAY_DEFINE_LOAD(name, space)                                                                              \
    void name(device::PointerInto<PointerSpace::space> dst, device::L1Pointer src, uint16_t start, uint8_t repeats, \
              uint16_t srcStride, uint16_t dstGap, uint8_t sid, bool transposes, addr_cal_mode_t direction) {       \
        const Dav2201Scope scope(#name);                                                                            \
        device::loadFractals(                                                                                       \
            operandIn(Space::space, dst), operandIn(Space::L1, src),                                                \
            AscendC::LoadData2DParams(start, repeats, srcStride, sid, dstGap, transposes, direction));              \
    }
BELAY_DEFINE_LOAD(load_cbuf_to_ca, L0A)
BELAY_DEFINE_LOAD(load_cbuf_to_cb, L0B)

void mad(device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint64_t bias, uint16_t m, uint16_t k,
         uint16_t n, uint8_t unitFlag, bool kDirectionAlign, bool fromBiasTable, bool fromZero) {
    const Dav2201Scope scope(__func__);
    AscendC::MmadParams params(m, n, k, unitFlag, fromBiasTable, fromZero);
    params.kDirectionAlign = kDirectionAlign;
    const device::Operand table = inBiasTable(bias, c.type);
    device::mmad(operandIn(Space::L0C, c), operandIn(Space::L0A, a), operandIn(Space::L0B, b),
                 fromBiasTable ? &table : nullptr, params);
}

void copy_matrix_cc_to_gm(device::GmPointer dst, device::L0CPointer src, uint8_t /*sid*/, uint16_t columns,
                          uint16_t rows, uint32_t dstStride, uint16_t srcStride, uint8_t unitFlag, uint64_t quantMode,
                          uint8_t relu, bool splitsChannels, bool toRowMajor) {
    const Dav2201Scope scope(__func__);
    BuiltinScope::core().requireRange("the quantisation mode", static_cast<int64_t>(quantMode), 0, UINT8_MAX);
    AscendC::DataCopyCO12DstParams params(columns, rows, dstStride, srcStride, static_cast<QuantMode_t>(quantMode),
                                          relu, splitsChannels, toRowMajor);
    params.unitFlag = unitFlag;
    device::copyFromL0C(operandIn(Space::Global, dst), operandIn(Space::L0C, src), params);
}

void set_nd_para(uint64_t config) {
    const Dav2201Scope scope(__func__);
    const auto field = [&](int index) { return static_cast<uint16_t>(config >> (16 * index)); };
    device::setFixpipeMatrices(field(0), field(1), field(2));
}

void set_quant_pre(uint64_t config) {
    const BuiltinScope scope(__func__);
    device::setFixpipeScalar(config);
}

}  // namespace belay::builtin
