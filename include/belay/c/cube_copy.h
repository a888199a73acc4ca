// The C API's copies into and out of L1, and its fills. builtin_cube.h has the units.
#pragma once

#include "belay/c/cube_call.h"

namespace belay::device {

// copy_gm_to_cbuf, which the C API has on dav-2201 alone.
BELAY_ON_CUBE void copyWithGaps(L1Pointer dst, GmPointer src, uint16_t bursts, uint16_t length, uint16_t srcGap,
                                uint16_t dstGap, pad_t padding);
// With six arguments, asc_copy_gm2l1 loads fractals for the types that have such an overload, and bursts otherwise.
BELAY_ON_CUBE void loadFractalsOrBursts(L1Pointer dst, GmPointer src, uint16_t first, uint16_t second, uint16_t third,
                                        uint16_t dstGap);
// Picks dav-2201's builtin by the width of an element.
BELAY_ON_CUBE void copyTypedToNz(L1Pointer dst, GmPointer src, const AscendC::Nd2NzParams& params);

}  // namespace belay::device

namespace belay::c_api {

// From global memory on dav-2201

BELAY_C_WITH_SYNC(asc_copy_gm2l1,
                  (device::L1Pointer dst, device::GmPointer src, uint16_t burstsOrStart, uint16_t lengthOrRepeats,
                   uint16_t srcGapOrStride, uint16_t dstGap),
                  device::loadFractalsOrBursts(dst, src, burstsOrStart, lengthOrRepeats, srcGapOrStride, dstGap))
BELAY_C_WITH_SYNC(asc_copy_gm2l1, (device::L1Pointer dst, device::GmPointer src, uint32_t size),
                  device::copyWithGaps(dst, src, 1, device::blocksIn(size), 0, 0, PAD_NONE))

#define BELAY_C_PADDING(mode)                                                                                      \
    BELAY_C_CALL(void, asc_copy_gm2l1_pad##mode,                                                                   \
                 (device::L1Pointer dst, device::GmPointer src, uint16_t bursts, uint16_t length, uint16_t srcGap, \
                  uint16_t dstGap),                                                                                \
                 device::copyWithGaps(dst, src, bursts, length, srcGap, dstGap, PAD_MODE##mode))                   \
    BELAY_C_WITH_SYNC(asc_copy_gm2l1_pad##mode, (device::L1Pointer dst, device::GmPointer src, uint32_t size),     \
                      device::copyWithGaps(dst, src, 1, device::blocksIn(size), 0, 0, PAD_MODE##mode))
BELAY_C_PADDING(1)
BELAY_C_PADDING(2)
BELAY_C_PADDING(3)
BELAY_C_PADDING(4)
BELAY_C_PADDING(5)
BELAY_C_PADDING(6)
BELAY_C_PADDING(7)
BELAY_C_PADDING(8)
#undef BELAY_C_PADDING

BELAY_C_WITH_SYNC(asc_copy_gm2l1_nd2nz,
                  (device::L1Pointer dst, device::GmPointer src, uint16_t matrices, uint16_t rows, uint16_t columns,
                   uint16_t srcMatrixStride, uint16_t srcRowStride, uint16_t panelStride, uint16_t dstRowStride,
                   uint16_t dstMatrixStride),
                  device::copyTypedToNz(dst, src,
                                        {matrices, rows, columns, srcMatrixStride, srcRowStride, panelStride,
                                         dstRowStride, dstMatrixStride}))

// From global memory on dav-3510

BELAY_C_WITH_SYNC(asc_copy_gm2l1,
                  (device::L1Pointer dst, device::GmPointer src, uint32_t bursts, uint32_t length, uint8_t padding,
                   uint64_t srcStride, uint32_t dstStride),
                  copy_gm_to_cbuf_v2(dst, src, 0, bursts, length, padding, 0, srcStride, dstStride))
BELAY_C_WITH_SYNC(asc_copy_gm2l1,
                  (device::L1Pointer dst, device::GmPointer src, uint32_t mStart, uint32_t kStart, uint16_t dstStride,
                   uint16_t mStep, uint16_t kStep, uint8_t compression, uint8_t l2Policy),
                  src.type == ElementType::Other ? load_gm_to_cbuf_2dv2_s4(dst, src, mStart, kStart, dstStride, mStep,
                                                                           kStep, 0, compression, l2Policy)
                                                 : load_gm_to_cbuf_2dv2(dst, src, mStart, kStart, dstStride, mStep,
                                                                        kStep, 0, compression, l2Policy))
BELAY_C_WITH_SYNC(asc_copy_gm2l1_align,
                  (device::L1Pointer dst, device::GmPointer src, uint32_t bursts, uint32_t length, uint8_t left,
                   uint8_t right, bool padsWithValue, uint8_t l2Policy, uint64_t srcStride, uint32_t dstStride),
                  copy_gm_to_cbuf_align_v2(dst, src, 0, bursts, length, left, right, padsWithValue, l2Policy, srcStride,
                                           dstStride))

#define BELAY_C_LINES_TO_NZ(layouts)                                                                           \
    BELAY_C_WITH_SYNC(asc_copy_gm2l1_##layouts,                                                                \
                      (device::L1Pointer dst, device::GmPointer src, uint64_t srcLineStride, uint8_t l2Policy, \
                       uint16_t rows, uint32_t columns, uint64_t srcMatrixStride, bool smallC0),               \
                      copy_gm_to_cbuf_multi_##layouts(dst, src, 0, srcLineStride, l2Policy, rows, columns,     \
                                                      srcMatrixStride, smallC0))
BELAY_C_LINES_TO_NZ(nd2nz)
BELAY_C_LINES_TO_NZ(dn2nz)
#undef BELAY_C_LINES_TO_NZ

// Out of L1. A size in bytes becomes a length of size / 32, whatever unit the length has.

#define BELAY_C_GAPS uint16_t bursts, uint16_t length, uint16_t srcGap, uint16_t dstGap
BELAY_C_WITH_SYNC(asc_copy_l12gm, (device::GmPointer dst, device::L1Pointer src, BELAY_C_GAPS),
                  copy_cbuf_to_gm(dst, src, 0, bursts, length, srcGap, dstGap))
BELAY_C_WITH_SYNC(asc_copy_l12ub, (device::UbPointer dst, device::L1Pointer src, bool subBlock, BELAY_C_GAPS),
                  copy_cbuf_to_ubuf(dst, src, subBlock, bursts, length, srcGap, dstGap))
BELAY_C_CALL(void, asc_copy_l12fb, (device::FixpipePointer dst, device::L1Pointer src, BELAY_C_GAPS),
             copy_cbuf_to_fbuf(dst, src, bursts, length, srcGap, dstGap))
BELAY_C_WITH_SYNC(asc_copy_l12fb, (device::FixpipePointer dst, device::L1Pointer src, uint32_t size),
                  copy_cbuf_to_fbuf(dst, src, 1, device::blocksIn(size), 0, 0))
BELAY_C_CALL(void, asc_copy_l12bt, (uint64_t dst, device::L1Pointer src, uint16_t widensHalves, BELAY_C_GAPS),
             copy_cbuf_to_bt(dst, src, widensHalves != 0, bursts, length, srcGap, dstGap))
BELAY_C_WITH_SYNC(asc_copy_l12bt, (uint64_t dst, device::L1Pointer src, uint32_t size),
                  copy_cbuf_to_bt(dst, src, false, 1, device::blocksIn(size), 0, 0))
#undef BELAY_C_GAPS

#define BELAY_C_FILL(name, Pointer, builtin)                                                                       \
    BELAY_C_WITH_SYNC(name, (device::Pointer dst, device::FillPattern value, const asc_fill_value_config& config), \
                      builtin(dst, static_cast<int64_t>(config.config), value))
BELAY_C_FILL(asc_fill_l1, L1Pointer, create_cbuf_matrix)
BELAY_C_FILL(asc_fill_l0a, L0APointer, create_ca_matrix)
BELAY_C_FILL(asc_fill_l0b, L0BPointer, create_cb_matrix)
#undef BELAY_C_FILL

BELAY_REFUSED_ON_CUBE(asc_copy_l12l0c, "loading L0C")
BELAY_REFUSED_ON_CUBE(asc_copy_l12l0c_sync, "loading L0C")
BELAY_REFUSED_ON_CUBE(asc_load_image_to_cbuf, "the image preprocessor")
BELAY_REFUSED_ON_CUBE(asc_load_image_to_cbuf_sync, "the image preprocessor")

}  // namespace belay::c_api
