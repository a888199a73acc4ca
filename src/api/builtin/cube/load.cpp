// The builtins that load fractals, and the registers of the 3D loads.
#include "api/builtin/cube/cube_scope.h"
#include "belay/ascendc/cube_bit_mode.h"
#include "isa/cube/load2d.h"

namespace belay::builtin {
namespace {

using device::Img2ColRegisters;

// The two operands of a load, as a cube core sees them.
struct Ends {
    Operand dst;
    Operand src;
};

enum Elements : uint8_t { kAsTyped, kNibbles };

template <PointerSpace to, PointerSpace from>
Ends endsOf(device::PointerInto<to> dst, device::PointerInto<from> src, Elements elements) {
    const auto typed = [&](TypedPointer pointer) { return elements == kNibbles ? asNibbles(pointer) : pointer; };
    const Ends ends{operandIn(bufferOf(to), typed(dst)), operandIn(bufferOf(from), typed(src))};
    requireMovable(CubeScope::core(), ends.dst, ends.src);
    return ends;
}

struct Row {
    uint16_t start;
    uint8_t repeats;
    uint16_t srcStride;
    uint16_t dstGap;
    bool descends;

    // `unit` is the fractals that the source counts as one.
    void load(Core& core, const Ends& ends, int64_t unit, FractalWalk walk) const {
        walk.inner = repeats;
        walk.dst.inner = (dstGap + 1) * kFractal;
        walk.src.inner = (descends ? -kFractal : kFractal) * srcStride * unit;
        issueWalk(core, ends.src.space == Space::Global ? Pipe::MTE2 : Pipe::MTE1, ends.dst,
                  ends.src.advanced(start * unit * kFractal), walk);
    }
};

void loadRow(Core& core, const Ends& ends, const Row& row, bool transposes) {
    if (transposes && bitsOf(ends.src.type) != 16) {
        core.unsupported(fmt::format("transposing {}", nameOf(ends.src.type)), "use the load that ends in _transpose");
    }
    row.load(core, ends, 1, {.transposedBits = transposes ? 16U : 0U});
}

void loadSquares(Core& core, const Ends& ends, const Row& row, int64_t dstFractalGap, int64_t srcFractalGap) {
    const uint32_t bits = bitsOf(ends.src.type);
    if (bits == 4 && ends.dst.space == Space::L0A) core.unsupported("int4b_t into L0A");
    row.load(core, ends, core.has(Feature::MatrixLoads) ? 1 : Square::of(bits).fractals(),
             {.dst = {.inSquare = (dstFractalGap + 1) * kFractal},
              .src = {.inSquare = (srcFractalGap + 1) * kFractal},
              .transposedBits = bits});
}

void loadGlobalMatrix(Core& core, Ends ends, AscendC::LoadData2DParamsV2 params, uint8_t compression,
                      uint8_t l2Policy) {
    if (compression != 0) core.unsupported("decompression");
    const std::optional<int32_t>& stride = core.state<device::InboundRegisters>().srcFractalStride;
    if (!stride && (params.kStep > 1 || params.kStartPosition != 0)) {
        core.fault(Kind::BadParameter, fmt::format("{}: the source's stride along k has not been set", core.api()),
                   "call set_mte2_src_para first");
    }
    params.srcStride = stride.value_or(0);
    ends.src.bypassL2 = bypassesL2(l2Policy);
    device::loadMatrix(core, ends.dst, ends.src, params);
}

AscendC::LoadData2DParamsV2 unpackMatrix(uint64_t extents, uint64_t strides, bool transposes) {
    AscendC::Load2DBitModeParam packed;
    packed.SetConfig0(extents);
    packed.SetConfig1(strides);
    packed.SetIfTranspose(transposes);
    return device::unpack(packed);
}

device::Img2ColParams unpackUnfolding(uint64_t extents, uint64_t filter) {
    AscendC::Load3DBitModeParam packed;
    packed.SetConfig0(extents);
    packed.SetConfig1(filter);
    return {.channelSize = packed.GetChannelSize(),
            .kExtension = packed.GetKExtension(),
            .mExtension = packed.GetMExtension(),
            .kStartPt = packed.GetKStartPt(),
            .mStartPt = packed.GetMStartPt(),
            .strideW = packed.GetStrideW(),
            .strideH = packed.GetStrideH(),
            .filterW = packed.GetFilterW(),
            .filterH = packed.GetFilterH(),
            .dilationFilterW = packed.GetDilationFilterW(),
            .dilationFilterH = packed.GetDilationFilterH(),
            .enTranspose = packed.GetTranspose(),
            .filterSizeW = packed.GetFilterSizeW(),
            .filterSizeH = packed.GetFilterSizeH(),
            .fMatrixCtrl = packed.GetFMatrixCtrl()};
}

void unfoldTo(Core& core, const Ends& ends, const device::Img2ColParams& params) {
    device::unfoldBare(core, ends.dst, ends.src, params);
}

void loadMatrixTo(Core& core, const Ends& ends, const AscendC::LoadData2DParamsV2& params) {
    device::loadMatrix(core, ends.dst, ends.src, params);
}

void loadScalesBeside(Core& core, Space space, uint64_t dst, TypedPointer src,
                      const AscendC::LoadData2DMxParams& params) {
    constexpr uint64_t kRatio = kFractal / kScaleFractal;
    device::loadScales(core, device::operandAt(reinterpret_cast<void*>(dst * kRatio), space, ElementType::Uint8),
                       operandIn(Space::L1, withType(src, ElementType::Fp8E8M0)), params);
}

void setMap(const CubeScope& /*scope*/, uint64_t config, AscendC::FmatrixMode mode) {
    const auto sizes = quartersOf(config);
    const auto pads = std::bit_cast<std::array<uint8_t, AscendC::PAD_SIZE>>(static_cast<uint32_t>(config >> 32));
    device::setFeatureMap(sizes[1], sizes[0], pads.data(), mode);
}

Img2ColRegisters::Repeat repeatIn(uint64_t config) {
    const auto fields = quartersOf(config);
    return {{fields[0], static_cast<uint8_t>(fields[1]), static_cast<uint8_t>(bitField(config, 24, 1)), fields[2]},
            fields[3]};
}

// On dav-3510 bits 32 and 33 choose between one value and one for each channel.
uint32_t paddingIn(Core& core, uint64_t config) {
    if (core.has(Feature::StridedUnfolding) && bitField(config, 32, 2) != 0) {
        core.unsupported("padding by channel, which bits 32 and 33 ask for,");
    }
    return static_cast<uint32_t>(config);
}

}  // namespace

// The rest of a builtin that only a cube core carries out.
#define BELAY_ON_CUBE_CORE(form, ...)                \
    {                                                \
        const CubeScope scope(__func__, Form::form); \
        if (Core* core = scope.cube()) __VA_ARGS__;  \
    }

#define BELAY_DEFINE_LOADS(name, Pointer, elements)                                                             \
    BELAY_LOAD_ROW(name, Pointer)                                                                               \
    BELAY_ON_CUBE_CORE(Dav2201, loadRow(*core, endsOf(dst, src, elements),                                      \
                                        {start, repeats, srcStride, dstGap, direction == dec}, transposes))     \
    BELAY_LOAD_MATRIX(name, Pointer)                                                                            \
    BELAY_ON_CUBE_CORE(Dav3510,                                                                                 \
                       loadMatrixTo(*core, endsOf(dst, src, elements),                                          \
                                    {mStart, kStart, mStep, kStep, srcStride, dstStride, transposes.value, 0})) \
    BELAY_LOAD_PACKED(name, Pointer)                                                                            \
    BELAY_ON_CUBE_CORE(                                                                                         \
        Dav3510, loadMatrixTo(*core, endsOf(dst, src, elements), unpackMatrix(extents, strides, transposes.value)))
BELAY_DEFINE_LOADS(load_cbuf_to_ca, L0APointer, kAsTyped)
BELAY_DEFINE_LOADS(load_cbuf_to_cb, L0BPointer, kAsTyped)
BELAY_DEFINE_LOADS(load_cbuf_to_ca_s4, L0APointer, kNibbles)
BELAY_DEFINE_LOADS(load_cbuf_to_cb_s4, L0BPointer, kNibbles)

#define BELAY_DEFINE_GLOBAL_ROW(name, Pointer, elements)                   \
    BELAY_LOAD_GLOBAL_ROW(name, Pointer)                                   \
    BELAY_ON_CUBE_CORE(Dav2201, loadRow(*core, endsOf(dst, src, elements), \
                                        {start, repeats, srcStride, dstGap, direction == dec}, false))
BELAY_DEFINE_GLOBAL_ROW(load_gm_to_cbuf, L1Pointer, kAsTyped)
BELAY_DEFINE_GLOBAL_ROW(load_gm_to_ca, L0APointer, kAsTyped)
BELAY_DEFINE_GLOBAL_ROW(load_gm_to_cb, L0BPointer, kAsTyped)
BELAY_DEFINE_GLOBAL_ROW(load_gm_to_ca_s4, L0APointer, kNibbles)
BELAY_DEFINE_GLOBAL_ROW(load_gm_to_cb_s4, L0BPointer, kNibbles)

#define BELAY_DEFINE_GLOBAL_MATRIX(name, elements)                   \
    BELAY_LOAD_GLOBAL_MATRIX(name)                                   \
    BELAY_ON_CUBE_CORE(                                              \
        Dav3510, loadGlobalMatrix(*core, endsOf(dst, src, elements), \
                                  {mStart, kStart, mStep, kStep, 0, dstStride, false, 0}, compression, l2Policy))
BELAY_DEFINE_GLOBAL_MATRIX(load_gm_to_cbuf_2dv2, kAsTyped)
BELAY_DEFINE_GLOBAL_MATRIX(load_gm_to_cbuf_2dv2_s4, kNibbles)

void set_mte2_src_para(uint64_t config) {
    const CubeScope scope(__func__, Form::Dav3510);
    CubeScope::core().state<device::InboundRegisters>().srcFractalStride = static_cast<int32_t>(config);
}

#define BELAY_SQUARES_WITH(form, elements, srcFractalGap)                   \
    BELAY_ON_CUBE_CORE(form, loadSquares(*core, endsOf(dst, src, elements), \
                                         {start, repeats, srcStride, dstGap, descends}, dstFractalGap, srcFractalGap))
#define BELAY_DEFINE_SQUARES(name, Pointer, elements) \
    BELAY_LOAD_SQUARES(name, Pointer) BELAY_SQUARES_WITH(Dav2201, elements, 0)
#define BELAY_DEFINE_SPREAD_SQUARES(name, elements) \
    BELAY_LOAD_SPREAD_SQUARES(name) BELAY_SQUARES_WITH(Dav3510, elements, srcFractalGap)
BELAY_DEFINE_SQUARES(load_cbuf_to_ca_transpose, L0APointer, kAsTyped)
BELAY_DEFINE_SQUARES(load_cbuf_to_cb_transpose, L0BPointer, kAsTyped)
BELAY_DEFINE_SQUARES(load_cbuf_to_cb_transpose_s4, L0BPointer, kNibbles)
BELAY_DEFINE_SPREAD_SQUARES(load_cbuf_to_cb_transpose, kAsTyped)
BELAY_DEFINE_SPREAD_SQUARES(load_cbuf_to_cb_transpose_s4, kNibbles)

#define BELAY_DEFINE_SCALES(name, space)                                        \
    BELAY_LOAD_SCALES(name)                                                     \
    BELAY_ON_CUBE_CORE(Dav3510, loadScalesBeside(*core, Space::space, dst, src, \
                                                 {xStart, yStart, xStep, yStep, srcStride, dstStride}))
BELAY_DEFINE_SCALES(load_cbuf_to_ca_mx, L0A)
BELAY_DEFINE_SCALES(load_cbuf_to_cb_mx, L0B)

void load_cbuf_to_cb_sp(device::L0BPointer dst, device::L1Pointer src, uint16_t start, uint8_t repeats) {
    const CubeScope scope(__func__, Form::Dav2201);
    const auto [values, indices] = splitAddress(Space::L1, src);
    device::loadSparse(operandIn(Space::L0B, dst), values, Operand::raw(Space::L1, indices, ElementType::Uint8),
                       {start, repeats, 0, 0, 0, false, 0});
}

#define BELAY_DEFINE_UNFOLD(name, Pointer, form, elements)               \
    BELAY_UNFOLD(name, Pointer)                                          \
    BELAY_ON_CUBE_CORE(form, unfoldTo(*core, endsOf(dst, src, elements), \
                                      {{},                               \
                                       0,                                \
                                       0,                                \
                                       channels,                         \
                                       kExtension,                       \
                                       mExtension,                       \
                                       kStart,                           \
                                       mStart,                           \
                                       strideW,                          \
                                       strideH,                          \
                                       filterW,                          \
                                       filterH,                          \
                                       dilationW,                        \
                                       dilationH,                        \
                                       transposes,                       \
                                       false,                            \
                                       wideFilter,                       \
                                       tallFilter,                       \
                                       rightMap}))
#define BELAY_DEFINE_UNFOLD_PACKED(name, Pointer) \
    BELAY_UNFOLD_PACKED(name, Pointer)            \
    BELAY_ON_CUBE_CORE(Dav3510, unfoldTo(*core, endsOf(dst, src, kAsTyped), unpackUnfolding(extents, filter)))
BELAY_DEFINE_UNFOLD(img2colv2_cbuf_to_ca, L0APointer, Common, kAsTyped)
BELAY_DEFINE_UNFOLD(img2colv2_cbuf_to_cb, L0BPointer, Common, kAsTyped)
BELAY_DEFINE_UNFOLD(img2colv2_cbuf_to_ca_s4, L0APointer, Dav2201, kNibbles)
BELAY_DEFINE_UNFOLD_PACKED(img2colv2_cbuf_to_ca, L0APointer)
BELAY_DEFINE_UNFOLD_PACKED(img2colv2_cbuf_to_cb, L0BPointer)

void set_fmatrix(uint64_t config) { setMap(CubeScope(__func__), config, AscendC::FmatrixMode::FMATRIX_LEFT); }
void set_fmatrix_b(uint64_t config) { setMap(CubeScope(__func__), config, AscendC::FmatrixMode::FMATRIX_RIGHT); }

void set_l3d_rpt(uint64_t config) {
    const CubeScope scope(__func__);
    Core& core = CubeScope::core();
    auto& registers = core.state<Img2ColRegisters>();
    if (core.has(Feature::StridedUnfolding)) {
        registers.repeat = repeatIn(config);
        return;
    }
    if (config >> 32 != 0) core.unsupported("a stride or a start for the destination");
    registers.plainRepeat = registers.repeat = repeatIn(config);
}

void set_l3d_rpt_b(uint64_t config) {
    const CubeScope scope(__func__, Form::Dav3510);
    CubeScope::core().state<Img2ColRegisters>().secondRepeat = repeatIn(config);
}

void set_padding(uint64_t bits) {
    const CubeScope scope(__func__);
    controlOf(CubeScope::core()).edges.padding = paddingIn(CubeScope::core(), bits);
}

void set_padding_b(uint64_t bits) {
    const CubeScope scope(__func__, Form::Dav3510);
    CubeScope::core().state<Img2ColRegisters>().secondPadding = paddingIn(CubeScope::core(), bits);
}

void set_l1_3d_size(uint64_t bytes) {
    const CubeScope scope(__func__);
    CubeScope::core().requireRange("the boundary", static_cast<int64_t>(bytes), 0, UINT32_MAX);
    device::setImg2ColBoundary(static_cast<uint32_t>(bytes));
}

}  // namespace belay::builtin
