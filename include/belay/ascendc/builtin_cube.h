// The builtins of the cube core: its copies, its product and their registers. Where the chips spell one with different
// operands, each refuses the other's form. The stream ID, sid, and the L2 policy have no effect on results.
#pragma once

#include "belay/ascendc/builtin.h"
#include "belay/ascendc/copy_params.h"
#include "belay/ascendc/fixpipe_params.h"

enum class QuantMode_post : uint8_t {
    NoConv,
    VQS162B8_POST,
    QS162B8_POST,
    VQF162B8_POST,
    QF162B8_POST,
    VQS162S4_POST,
    QS162S4_POST,
    VQF162S4_POST,
    QF162S4_POST,
    VQS162S16_POST,
    QS162S16_POST,
    VQF162S16_POST,
    QF162S16_POST,
};

namespace belay::device {

// A truth value that no enumerator becomes, which tells dav-3510's loads from dav-2201's of as many operands.
struct Truth {
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    BELAY_INLINE Truth(T number) : value(number != 0) {}

    bool value;
};

// A mode, as a number or an enumerator of any kind.
struct ModeNumber {
    template <typename T>
    BELAY_INLINE ModeNumber(T mode) : value(static_cast<uint64_t>(mode)) {}

    uint64_t value;
};

// A fill repeats the bits of its value, whatever it fills.
struct FillPattern {
    BELAY_INLINE FillPattern(half value) : bits(static_cast<uint32_t>(scalarBits(value)) * 0x10001) {}
    BELAY_INLINE FillPattern(bfloat16_t value) : bits(static_cast<uint32_t>(scalarBits(value)) * 0x10001) {}
    template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
    BELAY_INLINE FillPattern(T value) : bits(static_cast<uint32_t>(value)) {}

    uint32_t bits;
};

}  // namespace belay::device

namespace belay::builtin {

enum addr_cal_mode_t { inc, dec };

// Copies of blocks

// Lengths and gaps count 32-byte blocks. The padding modes widen 1, 2, 4, 8 or 16 bytes to a block with the value of
// set_padding, or keep the first 4, 8 or 16 bytes of each block.
BELAY_ON_CUBE void copy_gm_to_cbuf(device::L1Pointer dst, device::GmPointer src, uint8_t sid, uint16_t bursts,
                                   uint16_t length, uint16_t srcGap, uint16_t dstGap, pad_t padding);
// dav-3510's form has strides from start to start.
BELAY_ON_CUBE void copy_gm_to_cbuf_v2(device::L1Pointer dst, device::GmPointer src, uint8_t sid, uint32_t bursts,
                                      uint32_t length, uint8_t padding, uint8_t l2Policy, uint64_t srcStride,
                                      uint32_t dstStride);
// The length and the strides count bytes, and the padding elements. Two loops go around it.
BELAY_ON_CUBE void copy_gm_to_cbuf_align_v2(device::L1Pointer dst, device::GmPointer src, uint8_t sid, uint32_t bursts,
                                            uint32_t length, uint8_t left, uint8_t right, bool padsWithValue,
                                            uint8_t l2Policy, uint64_t srcStride, uint32_t dstStride);
void set_pad_val_outtol1(uint64_t bits);
// The inner loop's count has 21 bits, and the outer's follows. The source's stride has 40, and the destination's
// follows.
void set_loop_size_outtol1(uint64_t config);
void set_loop1_stride_outtol1(uint64_t config);
void set_loop2_stride_outtol1(uint64_t config);

BELAY_ON_CUBE void copy_cbuf_to_gm(device::GmPointer dst, device::L1Pointer src, uint8_t sid, uint16_t bursts,
                                   uint16_t length, uint16_t srcGap, uint16_t dstGap);
BELAY_ON_BOTH void copy_cbuf_to_ubuf(device::UbPointer dst, device::L1Pointer src, bool subBlock, uint16_t bursts,
                                     uint16_t length, uint16_t srcGap, uint16_t dstGap);
// The length and dstGap count 128 bytes on dav-2201, and 64 on dav-3510.
BELAY_ON_CUBE void copy_cbuf_to_fbuf(device::FixpipePointer dst, device::L1Pointer src, uint16_t bursts,
                                     uint16_t length, uint16_t srcGap, uint16_t dstGap);
// They count 64 bytes on dav-2201, and 32 on dav-3510, where bfloat16_t always becomes float.
BELAY_ON_CUBE void copy_cbuf_to_bt(uint64_t dst, device::L1Pointer src, bool widensHalves, uint16_t bursts,
                                   uint16_t length, uint16_t srcGap, uint16_t dstGap);

// Copies into the NZ layout

// The arguments after sid are the fields of Nd2NzParams.
#define BELAY_ND_TO_NZ(name)                                                                                  \
    BELAY_ON_CUBE void name(device::L1Pointer dst, device::GmPointer src, uint8_t /*sid*/, uint16_t matrices, \
                            uint16_t rows, uint16_t columns, uint16_t srcMatrixStride, uint16_t srcRowStride, \
                            uint16_t panelStride, uint16_t dstRowStride, uint16_t dstMatrixStride)
BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8);
BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16);
BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s);

// dav-3510's strides count bytes. A line of the source is a row in ND, and a column in DN.
#define BELAY_LINES_TO_NZ(name)                                                                                    \
    BELAY_ON_CUBE void name(device::L1Pointer dst, device::GmPointer src, uint8_t /*sid*/, uint64_t srcLineStride, \
                            uint8_t l2Policy, uint16_t rows, uint32_t columns, uint64_t srcMatrixStride, bool smallC0)
BELAY_LINES_TO_NZ(copy_gm_to_cbuf_multi_nd2nz);
BELAY_LINES_TO_NZ(copy_gm_to_cbuf_multi_dn2nz);
// In 16 bits each: the number of matrices, then the blocks in L1 to the next row, panel and matrix.
void set_mte2_nz_para(uint64_t config);

// Fills. In 16 bits each, config has the number of repeats, their blocks (fractals in L0) and the gap between them.

#define BELAY_FILL(name, Pointer) \
    BELAY_ON_CUBE void name(device::Pointer dst, int64_t config, device::FillPattern value)
#define BELAY_FILLS(each, name, Pointer) \
    each(name, Pointer) each(name##_bf16, Pointer) each(name##_h, Pointer) each(name##_ui, Pointer)
#define BELAY_DECLARE_FILL(name, Pointer) BELAY_FILL(name, Pointer);
BELAY_FILLS(BELAY_DECLARE_FILL, create_cbuf_matrix, L1Pointer)
BELAY_FILLS(BELAY_DECLARE_FILL, create_ca_matrix, L0APointer)
BELAY_FILLS(BELAY_DECLARE_FILL, create_cb_matrix, L0BPointer)
#undef BELAY_DECLARE_FILL

// Loads of fractals. The _s4 forms take any pointer as one to 4-bit elements.

// dav-2201 moves a row of fractals, as with LoadData2DParams.
#define BELAY_LOAD_ROW(name, Pointer)                                                                    \
    BELAY_ON_CUBE void name(device::Pointer dst, device::L1Pointer src, uint16_t start, uint8_t repeats, \
                            uint16_t srcStride, uint16_t dstGap, uint8_t /*sid*/, bool transposes,       \
                            addr_cal_mode_t direction)
#define BELAY_LOAD_GLOBAL_ROW(name, Pointer)                                                             \
    BELAY_ON_CUBE void name(device::Pointer dst, device::GmPointer src, uint16_t start, uint8_t repeats, \
                            uint16_t srcStride, uint16_t dstGap, uint8_t /*sid*/, addr_cal_mode_t direction)
// dav-3510 moves a matrix of them, as with LoadData2DParamsV2, or with the two registers of Load2DBitModeParam.
#define BELAY_LOAD_MATRIX(name, Pointer)                                                                  \
    BELAY_ON_CUBE void name(device::Pointer dst, device::L1Pointer src, uint16_t mStart, uint16_t kStart, \
                            uint8_t mStep, uint8_t kStep, int16_t srcStride, uint16_t dstStride,          \
                            device::Truth transposes)
#define BELAY_LOAD_PACKED(name, Pointer)                                                                    \
    BELAY_ON_CUBE void name(device::Pointer dst, device::L1Pointer src, uint64_t extents, uint64_t strides, \
                            device::Truth transposes)
#define BELAY_LOADS(name, Pointer)                                                                      \
    BELAY_LOAD_ROW(name, Pointer);                                                                      \
    BELAY_LOAD_MATRIX(name, Pointer);                                                                   \
    BELAY_LOAD_PACKED(name, Pointer);                                                                   \
    BELAY_INLINE void name(device::Pointer dst, device::L1Pointer src, uint16_t start, uint8_t repeats, \
                           uint16_t srcStride, uint16_t dstGap, uint8_t sid, bool transposes) {         \
        name(dst, src, start, repeats, srcStride, dstGap, sid, transposes, inc);                        \
    }
BELAY_LOADS(load_cbuf_to_ca, L0APointer)
BELAY_LOADS(load_cbuf_to_cb, L0BPointer)
BELAY_LOADS(load_cbuf_to_ca_s4, L0APointer)
BELAY_LOADS(load_cbuf_to_cb_s4, L0BPointer)
#undef BELAY_LOADS
BELAY_LOAD_GLOBAL_ROW(load_gm_to_cbuf, L1Pointer);
BELAY_LOAD_GLOBAL_ROW(load_gm_to_ca, L0APointer);
BELAY_LOAD_GLOBAL_ROW(load_gm_to_cb, L0BPointer);
BELAY_LOAD_GLOBAL_ROW(load_gm_to_ca_s4, L0APointer);
BELAY_LOAD_GLOBAL_ROW(load_gm_to_cb_s4, L0BPointer);

#define BELAY_LOAD_GLOBAL_MATRIX(name)                                                                                \
    BELAY_ON_CUBE void name(device::L1Pointer dst, device::GmPointer src, uint32_t mStart, uint32_t kStart,           \
                            uint16_t dstStride, uint16_t mStep, uint16_t kStep, uint8_t /*sid*/, uint8_t compression, \
                            uint8_t l2Policy)
BELAY_LOAD_GLOBAL_MATRIX(load_gm_to_cbuf_2dv2);
BELAY_LOAD_GLOBAL_MATRIX(load_gm_to_cbuf_2dv2_s4);
// The source's stride for those two, in fractals.
void set_mte2_src_para(uint64_t config);

// The source counts squares on dav-2201, and fractals on dav-3510.
#define BELAY_LOAD_SQUARES(name, Pointer)                                                                \
    BELAY_ON_CUBE void name(device::Pointer dst, device::L1Pointer src, uint16_t start, uint8_t repeats, \
                            uint16_t srcStride, uint16_t dstGap, bool descends, uint16_t dstFractalGap)
#define BELAY_LOAD_SPREAD_SQUARES(name)                                                                     \
    BELAY_ON_CUBE void name(device::L0BPointer dst, device::L1Pointer src, uint16_t start, uint8_t repeats, \
                            uint16_t srcStride, uint16_t dstGap, bool descends, uint16_t dstFractalGap,     \
                            uint16_t srcFractalGap)
BELAY_LOAD_SQUARES(load_cbuf_to_ca_transpose, L0APointer);
BELAY_LOAD_SQUARES(load_cbuf_to_cb_transpose, L0BPointer);
BELAY_LOAD_SQUARES(load_cbuf_to_cb_transpose_s4, L0BPointer);
BELAY_LOAD_SPREAD_SQUARES(load_cbuf_to_cb_transpose);
BELAY_LOAD_SPREAD_SQUARES(load_cbuf_to_cb_transpose_s4);

// dst is a sixteenth of the factor's address. The rest are the fields of LoadData2DMxParams.
#define BELAY_LOAD_SCALES(name)                                                                                   \
    BELAY_ON_CUBE void name(uint64_t dst, device::L1Pointer src, uint16_t xStart, uint16_t yStart, uint8_t xStep, \
                            uint8_t yStep, uint16_t srcStride, uint16_t dstStride)
BELAY_LOAD_SCALES(load_cbuf_to_ca_mx);
BELAY_LOAD_SCALES(load_cbuf_to_cb_mx);

// The high half of src is the address of the indices.
BELAY_ON_CUBE void load_cbuf_to_cb_sp(device::L0BPointer dst, device::L1Pointer src, uint16_t start, uint8_t repeats);

// 3D loads, with the fields of LoadData3DParamsV2 or the two registers of Load3DBitModeParam

#define BELAY_UNFOLD(name, Pointer)                                                                                  \
    BELAY_ON_CUBE void name(device::Pointer dst, device::L1Pointer src, uint16_t kExtension, uint16_t mExtension,    \
                            uint16_t kStart, uint16_t mStart, uint8_t strideW, uint8_t strideH, uint8_t filterW,     \
                            uint8_t filterH, uint8_t dilationW, uint8_t dilationH, bool wideFilter, bool tallFilter, \
                            bool transposes, bool rightMap, uint16_t channels)
#define BELAY_UNFOLD_PACKED(name, Pointer) \
    BELAY_ON_CUBE void name(device::Pointer dst, device::L1Pointer src, uint64_t extents, uint64_t filter)
BELAY_UNFOLD(img2colv2_cbuf_to_ca, L0APointer);
BELAY_UNFOLD(img2colv2_cbuf_to_cb, L0BPointer);
BELAY_UNFOLD(img2colv2_cbuf_to_ca_s4, L0APointer);
BELAY_UNFOLD_PACKED(img2colv2_cbuf_to_ca, L0APointer);
BELAY_UNFOLD_PACKED(img2colv2_cbuf_to_cb, L0BPointer);
// The width and the height in 16 bits each, then a byte each for the padding: left, right, top and bottom.
void set_fmatrix(uint64_t config);
void set_fmatrix_b(uint64_t config);
// The stride in 16 bits, the count in 8 and the mode in 1. From bit 32, dav-3510 has the destination's stride and first
// fractal in 16 bits each, and a second set of registers that goes with the second feature map.
void set_l3d_rpt(uint64_t config);
void set_l3d_rpt_b(uint64_t config);
void set_padding(uint64_t bits);
void set_padding_b(uint64_t bits);
void set_l1_3d_size(uint64_t bytes);

// Products

// `layout` is kDirectionAlign on dav-2201, and disableGemv on dav-3510. Without `bias`, the high half of c is the
// address in the bias table. The packed form has the register of MmadBitModeParams.
#define BELAY_MAD_WITH_BIAS(name)                                                                                  \
    BELAY_ON_CUBE void name(device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint64_t bias,       \
                            uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool layout, bool fromBiasTable, \
                            bool fromZero)
#define BELAY_MAD(name)                                                                                               \
    BELAY_ON_CUBE void name(device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint16_t m, uint16_t k, \
                            uint16_t n, uint8_t unitFlag, bool layout, bool fromBiasTable, bool fromZero)
#define BELAY_MAD_PACKED(name) \
    BELAY_ON_CUBE void name(device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint64_t config)
#define BELAY_MAD_WITH_OFFSETS(name)                                                                                  \
    BELAY_ON_CUBE void name(device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint16_t m, uint16_t k, \
                            uint16_t n, uint8_t featureOffset, uint8_t /*weightOffsetsAt*/, uint8_t unitFlag,         \
                            bool layout, bool offsetsWeights, bool fromBiasTable, bool fromZero)
BELAY_MAD(mad);
BELAY_MAD(mad_mx);
BELAY_MAD(mad_s4);
BELAY_MAD_WITH_BIAS(mad);
BELAY_MAD_WITH_BIAS(mad_mx);
BELAY_MAD_PACKED(mad);
BELAY_MAD_PACKED(mad_mx);
BELAY_MAD_WITH_OFFSETS(mad);
BELAY_MAD_WITH_OFFSETS(mad_s4);
BELAY_ON_CUBE void mad_sp(device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint16_t m, uint16_t k,
                          uint16_t n, uint8_t unitFlag, bool fromBiasTable, bool fromZero);

// The ways out of L0C. relu is 1 for ReLU, and 2 to multiply negative sums by alpha in place of the scale.

// In NZ, dstStride counts blocks on dav-2201, and elements on dav-3510.
#define BELAY_DRAIN(name, Pointer)                                                                          \
    BELAY_ON_CUBE void name(device::Pointer dst, device::L0CPointer src, uint8_t /*sid*/, uint16_t columns, \
                            uint16_t rows, uint32_t dstStride, uint16_t srcStride, uint8_t unitFlag,        \
                            uint64_t quantMode, uint8_t relu, bool splitsChannels, bool toRowMajor)
#define BELAY_WIDE_DRAIN(name, Pointer, ...)                                                                    \
    void name(device::Pointer dst, device::L0CPointer src, uint8_t /*sid*/, uint16_t columns, uint16_t rows,    \
              uint32_t dstStride, uint16_t srcStride, __VA_ARGS__, uint8_t clipRelu, uint8_t unitFlag,          \
              uint64_t quantMode, uint8_t relu, bool splitsChannels, bool toRowMajor,                           \
              device::ModeNumber postQuantMode, uint8_t postRelu, bool postClipRelu, bool enhancesLoops,        \
              uint8_t elementwiseOp, bool dequantisesOperand, bool mergesLoops, bool padsC0, bool postWinograd, \
              bool broadcasts, bool toColumnMajor)
BELAY_DRAIN(copy_matrix_cc_to_gm, GmPointer);
BELAY_DRAIN(copy_matrix_cc_to_cbuf, L1Pointer);
BELAY_ON_CUBE BELAY_WIDE_DRAIN(copy_matrix_cc_to_gm, GmPointer, uint8_t l2Policy);
BELAY_ON_CUBE BELAY_WIDE_DRAIN(copy_matrix_cc_to_cbuf, L1Pointer, uint8_t l2Policy);
// `halving` is dualDstCtl.
BELAY_ON_BOTH BELAY_WIDE_DRAIN(copy_matrix_cc_to_ub, UbPointer, uint8_t halving, bool subBlock);

// The arguments of SetFixpipeNz2ndFlag in 16 bits each, but 32 for the last on dav-3510.
void set_nd_para(uint64_t config);
void set_loop3_para(uint64_t config);
// The top 16 bits are srcNzC0Stride.
void set_channel_para(uint64_t config);
void set_quant_pre(uint64_t config);
void set_quant_post(uint64_t config);
// Bits 8 to 15 say where the parameters of each column start, in 128 bytes. Bit 63 clears the unit flags.
void set_fpc(uint64_t config);
int64_t get_fpc();
void set_lrelu_alpha(float alpha);
// The low half is a float.
void set_relu_alpha(uint64_t config);

// Refused: 4-bit results, loading L0C, and the image preprocessor.

#define BELAY_REFUSED_ON_CUBE(name, why)                                     \
    template <typename... Arguments>                                         \
    BELAY_ON_CUBE BELAY_INLINE void name(const Arguments&... /*unused*/) {   \
        ::belay::device::unsupported(#name, "is not implemented (" why ")"); \
    }
BELAY_REFUSED_ON_CUBE(copy_matrix_cc_to_gm_s4, "4-bit results")
BELAY_REFUSED_ON_CUBE(copy_matrix_cc_to_ub_s4, "4-bit results")
BELAY_REFUSED_ON_CUBE(copy_matrix_cc_to_cbuf_s4, "4-bit results")
BELAY_REFUSED_ON_CUBE(copy_matrix_cc_to_cbuf_b4, "4-bit results")
BELAY_REFUSED_ON_CUBE(copy_matrix_cbuf_to_cc, "loading L0C")
BELAY_REFUSED_ON_CUBE(load_image_to_cbuf, "the image preprocessor")

}  // namespace belay::builtin
