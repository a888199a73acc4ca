// The builtins that copy blocks into and out of L1, and fill the cube's buffers.
#include "belay/ascendc/copy.h"

#include "api/builtin/cube/cube_scope.h"
#include "belay/ascendc/in_block.h"
#include "isa/copy/fractal.h"
#include "isa/copy/padded.h"
#include "numeric/arithmetic.h"

namespace belay::builtin {
namespace {

using device::InboundRegisters;

constexpr int64_t kMost21Bits = (1 << 21) - 1;
constexpr int64_t kMost40Bits = (int64_t{1} << 40) - 1;

Operand bytesIn(Space space, TypedPointer pointer) { return operandIn(space, withType(pointer, ElementType::Uint8)); }

// A stride that nothing steps by may be anything.
int64_t steppedBy(Core& core, const char* name, uint64_t stride, uint64_t count, int64_t highest) {
    if (count <= 1) return 0;
    core.requireRange(name, static_cast<int64_t>(stride), 0, highest);
    return static_cast<int64_t>(stride);
}

// The loop's strides are in bytes. A side that the mode packs takes no notice of its own.
void copyChannels(Core& core, const Operand& dst, const Operand& src, const Loop& bursts, uint32_t blocks,
                  uint32_t mode) {
    core.requireRange("the padding mode", mode, PAD_NONE, PAD_MODE8);
    const Route& route = *routeFor(core, dst, src);
    if (mode == PAD_NONE) return issueBursts(core, route, dst, src, {uint64_t{blocks} * kBlockBytes, {bursts}});
    if (mode >= PAD_MODE6) {
        const int64_t kept = 4 << (mode - PAD_MODE6);
        const Loop inBurst{blocks, kept, kBlockBytes};
        return issueBursts(core, route, dst, src,
                           {static_cast<uint64_t>(kept), {inBurst, {bursts.count, blocks * kept, bursts.srcStride}}});
    }
    if (bursts.count == 0 || blocks == 0) return;
    core.requireRange("the length, in a mode that inserts padding,", blocks, 1, 1);
    const int64_t read = 1 << (mode - PAD_MODE1);
    const uint8_t element = mode == PAD_MODE1 ? 1 : 2;
    issuePaddedCopy(core, route, dst, src,
                    {.bursts = {static_cast<uint64_t>(read), {{bursts.count, bursts.dstStride, read}}},
                     .pattern = repeatedBits(controlOf(core).edges.padding, element),
                     .written = kBlockBytes,
                     .group = 1,
                     .left = 0,
                     .elementBytes = element,
                     .padsWithFirst = false},
                    false);
}

void setLoopStrides(const CubeScope& /*scope*/, size_t level, uint64_t config) {
    Core& core = CubeScope::core();
    const auto dstStride = static_cast<int64_t>(config >> 40);
    core.requireRange("the destination's stride", dstStride, 0, kMost21Bits);
    if (dstStride % kBlockBytes != 0) {
        core.refuse(Kind::Misaligned, "the destination's stride is {}, but must be a multiple of 32", dstStride);
    }
    Loop& loop = controlOf(core).intoL1[level];
    loop = {loop.count, dstStride, static_cast<int64_t>(bitField(config, 0, 40))};
}

struct Lines {
    bool areColumns;
    uint64_t stride;
    uint16_t rows;
    uint32_t columns;
    uint64_t matrixStride;
    bool smallC0;
};

void copyLinesToNz(const CubeScope& scope, const Operand& dst, const Operand& src, const Lines& lines) {
    Core* core = scope.cube();
    if (core == nullptr) return;
    requireMovable(*core, dst, src);
    const auto& nz = core->state<InboundRegisters>().nz;
    if (!nz) {
        core->fault(Kind::BadParameter, fmt::format("{}: the layout in L1 has not been set", core->api()),
                    "call asc_set_gm2l1_nz_para or set_mte2_nz_para first");
    }
    constexpr uint32_t kSmallC0 = 4;
    core->requireRange("the number of columns", lines.columns, 0, kMost21Bits);
    if (lines.smallC0 && lines.columns > kSmallC0) warnOfNoEffect(*core, "the small C0", "with more than 4 columns");
    const bool packed = lines.smallC0 && lines.columns <= kSmallC0;
    const auto size = static_cast<int64_t>(bytesOf(src.type));
    const int64_t stride = steppedBy(*core, "the source's stride", lines.stride,
                                     lines.areColumns ? lines.columns : lines.rows, kMost40Bits);
    const int64_t dstRow = packed ? kSmallC0 * size : nz->rowStride * kRowBytes;
    issueToNz(*core, *routeFor(*core, dst, src), dst, src,
              {.matrices = {nz->matrices, nz->matrixStride * kRowBytes,
                            steppedBy(*core, "the stride of matrices", lines.matrixStride, nz->matrices, kMost40Bits)},
               .rows = {lines.rows, dstRow, lines.areColumns ? size : stride},
               .rowBytes = static_cast<uint64_t>(lines.columns * size),
               .panelBytes = kBlockBytes,
               .panelStride = packed ? 0 : uint64_t{nz->panelStride} * kBlockBytes,
               .elementBytes = static_cast<uint64_t>(size),
               .elementStride = static_cast<uint64_t>(lines.areColumns ? stride : size),
               .packedBytes = packed ? roundUp(static_cast<uint64_t>(lines.rows * dstRow), kBlockBytes) : 0});
}

void fillWith(const CubeScope& /*scope*/, Space space, TypedPointer dst, int64_t config, device::FillPattern value) {
    Core& core = CubeScope::core();
    core.requireType(dst.type, {kWideTypes, kWideTypes});
    const auto fields = quartersOf(config);
    device::fillBlocks(core.api(), operandIn(space, withType(dst, ElementType::Uint32)), fields[0], fields[1],
                       fields[2], value.bits);
}

}  // namespace

void copy_gm_to_cbuf(device::L1Pointer dst, device::GmPointer src, uint8_t /*sid*/, uint16_t bursts, uint16_t length,
                     uint16_t srcGap, uint16_t dstGap, pad_t padding) {
    const CubeScope scope(__func__);
    Core* core = scope.cube();
    if (core == nullptr) return;
    core->requireRange("the number of bursts", bursts, 0, kMaxBursts);
    copyChannels(*core, bytesIn(Space::L1, dst), bytesIn(Space::Global, src),
                 {bursts, (length + dstGap) * kRowBytes, (length + srcGap) * kRowBytes}, length, padding);
}

void copy_gm_to_cbuf_v2(device::L1Pointer dst, device::GmPointer src, uint8_t /*sid*/, uint32_t bursts, uint32_t length,
                        uint8_t padding, uint8_t l2Policy, uint64_t srcStride, uint32_t dstStride) {
    const CubeScope scope(__func__, Form::Dav3510);
    Core* core = scope.cube();
    if (core == nullptr) return;
    constexpr int64_t kMost17Bits = (1 << 17) - 1;
    core->requireRange("the number of bursts", bursts, 0, kMost17Bits);
    core->requireRange("the length", length, 0, kMost17Bits);
    copyChannels(*core, bytesIn(Space::L1, dst), inGlobal(withType(src, ElementType::Uint8), l2Policy),
                 {bursts, steppedBy(*core, "the destination's stride", dstStride, bursts, kMost17Bits) * kRowBytes,
                  steppedBy(*core, "the source's stride", srcStride, bursts, (int64_t{1} << 36) - 1) * kRowBytes},
                 length, padding);
}

// Bursts that follow one another in L1 are padded as one.
void copy_gm_to_cbuf_align_v2(device::L1Pointer dst, device::GmPointer src, uint8_t /*sid*/, uint32_t bursts,
                              uint32_t length, uint8_t left, uint8_t right, bool padsWithValue, uint8_t l2Policy,
                              uint64_t srcStride, uint32_t dstStride) {
    const CubeScope scope(__func__, Form::Dav3510);
    Core* core = scope.cube();
    if (core == nullptr) return;
    const Operand to = operandIn(Space::L1, dst);
    const Operand from = inGlobal(src, l2Policy);
    requireMovable(*core, to, from);
    const auto size = static_cast<uint8_t>(bytesOf(from.type));
    core->requireRange("the number of bursts", bursts, 0, kMost21Bits);
    core->requireRange("the length", length, 0, kMost21Bits);
    core->requireRange("the left padding", left, 0, kBlockBytes / size);
    core->requireRange("the right padding", right, 0, kBlockBytes / size);
    if (length % size != 0) {
        core->refuse(Kind::BadParameter, "the length is {} bytes, which is not a whole number of {} elements", length,
                     nameOf(from.type));
    }
    const Route& route = *routeFor(*core, to, from);
    Bursts loops{length,
                 {{bursts, steppedBy(*core, "the destination's stride", dstStride, bursts, kMost21Bits),
                   steppedBy(*core, "the source's stride", srcStride, bursts, kMost40Bits)}}};
    loops.addLoopMode(*core, route);
    if (loops.empty()) return;
    const bool compact = bursts > 1 && dstStride == length && left + right == 0;
    if (!compact && loops.loops[0].dstStride % kBlockBytes != 0) {
        core->refuse(Kind::Misaligned,
                     "the destination's stride is {}, but must be a multiple of 32, or the length if nothing is padded",
                     dstStride);
    }
    const uint32_t group = compact ? bursts : 1;
    const uint64_t data = uint64_t{group} * length;
    const uint64_t written = roundUp(data + uint64_t{size} * (left + right), kBlockBytes);
    if (written == data) return issueBursts(*core, route, to, from, loops);
    if (group > UINT16_MAX || written > UINT32_MAX) core->unsupported("so many packed bursts with a ragged end");
    issuePaddedCopy(*core, route, to, from,
                    {.bursts = loops,
                     .pattern = repeatedBits(core->state<InboundRegisters>().padValue, size),
                     .written = static_cast<uint32_t>(written),
                     .group = static_cast<uint16_t>(group),
                     .left = static_cast<uint8_t>(left * size),
                     .elementBytes = size,
                     .padsWithFirst = left + right == 0 && !padsWithValue},
                    compact);
}

void set_pad_val_outtol1(uint64_t bits) {
    const CubeScope scope(__func__, Form::Dav3510);
    CubeScope::core().state<InboundRegisters>().padValue = static_cast<uint32_t>(bits);
}

void set_loop_size_outtol1(uint64_t config) {
    const CubeScope scope(__func__, Form::Dav3510);
    Core& core = CubeScope::core();
    core.requireRange("the outer loop's count", static_cast<int64_t>(config >> 21), 0, kMost21Bits);
    controlOf(core).intoL1[0].count = bitField(config, 0, 21);
    controlOf(core).intoL1[1].count = config >> 21;
}

void set_loop1_stride_outtol1(uint64_t config) { setLoopStrides(CubeScope(__func__, Form::Dav3510), 0, config); }
void set_loop2_stride_outtol1(uint64_t config) { setLoopStrides(CubeScope(__func__, Form::Dav3510), 1, config); }

void copy_cbuf_to_gm(device::GmPointer dst, device::L1Pointer src, uint8_t /*sid*/, uint16_t bursts, uint16_t length,
                     uint16_t srcGap, uint16_t dstGap) {
    const CubeScope scope(__func__);
    device::copyBursts(bytesIn(Space::Global, dst), bytesIn(Space::L1, src), {bursts, length, srcGap, dstGap});
}

void copy_cbuf_to_ubuf(device::UbPointer dst, device::L1Pointer src, bool subBlock, uint16_t bursts, uint16_t length,
                       uint16_t srcGap, uint16_t dstGap) {
    const CubeScope scope(__func__, Form::Dav3510);
    device::copyL1ToUb(bytesIn(Space::UB, dst), bytesIn(Space::L1, src), subBlock ? 1 : 0,
                       {bursts, length, srcGap, dstGap});
}

void copy_cbuf_to_fbuf(device::FixpipePointer dst, device::L1Pointer src, uint16_t bursts, uint16_t length,
                       uint16_t srcGap, uint16_t dstGap) {
    const CubeScope scope(__func__);
    Core* core = scope.cube();
    if (core == nullptr) return;
    constexpr chip::PerArch<int64_t> kUnit{128, 64};
    const int64_t unit = kUnit[core->arch().id];
    core->requireRange("the number of bursts", bursts, 0, kMaxBursts);
    const Operand to = bytesIn(Space::Fixpipe, dst);
    const Operand from = bytesIn(Space::L1, src);
    issueBursts(*core, *routeFor(*core, to, from), to, from,
                {static_cast<uint64_t>(length * unit),
                 {{bursts, (length + dstGap) * unit, length * unit + srcGap * kRowBytes}}});
}

void copy_cbuf_to_bt(uint64_t dst, device::L1Pointer src, bool widensHalves, uint16_t bursts, uint16_t length,
                     uint16_t srcGap, uint16_t dstGap) {
    using enum ElementType;
    const CubeScope scope(__func__);
    const bool typed = CubeScope::core().has(Feature::Registers);
    const ElementType type = typed && src.type == BFloat16 ? BFloat16 : widensHalves ? Half : Float;
    if (typed && widensHalves && bitsOf(src.type) == 32) {
        CubeScope::core().unsupported(fmt::format("converting {}", nameOf(src.type)));
    }
    device::copyBursts(device::operandAt(reinterpret_cast<void*>(dst), Space::Bias, Float),
                       operandIn(Space::L1, withType(src, type)), {bursts, length, srcGap, dstGap});
}

#define BELAY_DEFINE_ND_TO_NZ(suffix, type)                                                                       \
    BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_##suffix) {                                                        \
        const CubeScope scope(__func__, Form::Dav2201);                                                           \
        device::copyNdToNz(                                                                                       \
            operandIn(Space::L1, withType(dst, type)), operandIn(Space::Global, withType(src, type)),             \
            {matrices, rows, columns, srcMatrixStride, srcRowStride, panelStride, dstRowStride, dstMatrixStride}, \
            false);                                                                                               \
    }
BELAY_DEFINE_ND_TO_NZ(b8, ElementType::Int8)
BELAY_DEFINE_ND_TO_NZ(b16, ElementType::Half)
BELAY_DEFINE_ND_TO_NZ(b32s, ElementType::Float)

#define BELAY_DEFINE_LINES_TO_NZ(name, areColumns)                                           \
    BELAY_LINES_TO_NZ(name) {                                                                \
        const CubeScope scope(__func__, Form::Dav3510);                                      \
        copyLinesToNz(scope, operandIn(Space::L1, dst), inGlobal(src, l2Policy),             \
                      {areColumns, srcLineStride, rows, columns, srcMatrixStride, smallC0}); \
    }
BELAY_DEFINE_LINES_TO_NZ(copy_gm_to_cbuf_multi_nd2nz, false)
BELAY_DEFINE_LINES_TO_NZ(copy_gm_to_cbuf_multi_dn2nz, true)

void set_mte2_nz_para(uint64_t config) {
    const CubeScope scope(__func__, Form::Dav3510);
    CubeScope::core().state<InboundRegisters>().nz = std::bit_cast<InboundRegisters::Nz>(config);
}

#define BELAY_DEFINE_FILL(name, Pointer) \
    BELAY_FILL(name, Pointer) { fillWith(CubeScope(__func__), spaceBehind(dst), dst, config, value); }
BELAY_FILLS(BELAY_DEFINE_FILL, create_cbuf_matrix, L1Pointer)
BELAY_FILLS(BELAY_DEFINE_FILL, create_ca_matrix, L0APointer)
BELAY_FILLS(BELAY_DEFINE_FILL, create_cb_matrix, L0BPointer)

}  // namespace belay::builtin
