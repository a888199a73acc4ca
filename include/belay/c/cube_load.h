// The C API's loads into L0A and L0B. builtin_cube.h has the units.
#pragma once

#include "belay/c/cube_call.h"

namespace belay::device {

// The last two are `descends` and dstFractalGap on dav-2201, and dstFractalGap and srcFractalGap on dav-3510.
BELAY_ON_CUBE void loadSquaresIntoL0B(L0BPointer dst, L1Pointer src, uint16_t start, uint8_t repeats,
                                      uint16_t srcStride, uint16_t dstGap, uint16_t seventh, uint16_t eighth);

BELAY_INLINE L1Pointer withIndices(L1Pointer values, L1Pointer indices) {
    values.address = reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(indices.address) << 32 |
                                                   (reinterpret_cast<uintptr_t>(values.address) & UINT32_MAX));
    return values;
}

}  // namespace belay::device

namespace belay::c_api {

#define BELAY_C_ROW uint16_t start, uint8_t repeats, uint16_t srcStride, uint16_t dstGap
#define BELAY_C_MATRIX \
    uint16_t mStart, uint16_t kStart, uint8_t mStep, uint8_t kStep, int16_t srcStride, uint16_t dstStride

// A row of fractals on dav-2201, a matrix of them and its scales on dav-3510, and a 3D load on both.
#define BELAY_C_LOADS(side, Pointer)                                                                                  \
    BELAY_C_WITH_SYNC(asc_copy_gm2l0##side, (device::Pointer dst, device::GmPointer src, BELAY_C_ROW),                \
                      load_gm_to_c##side(dst, src, start, repeats, srcStride, dstGap, 0, inc))                        \
    BELAY_C_WITH_SYNC(asc_copy_l12l0##side, (device::Pointer dst, device::L1Pointer src, BELAY_C_ROW),                \
                      load_cbuf_to_c##side(dst, src, start, repeats, srcStride, dstGap, 0, false, inc))               \
    BELAY_C_WITH_SYNC(asc_copy_l12l0##side, (device::Pointer dst, device::L1Pointer src, BELAY_C_MATRIX),             \
                      load_cbuf_to_c##side(dst, src, mStart, kStart, mStep, kStep, srcStride, dstStride, false))      \
    BELAY_C_WITH_SYNC(asc_copy_l12l0##side##_transpose, (device::Pointer dst, device::L1Pointer src, BELAY_C_MATRIX), \
                      load_cbuf_to_c##side(dst, src, mStart, kStart, mStep, kStep, srcStride, dstStride, true))       \
    BELAY_C_WITH_SYNC(asc_copy_l12l0##side##_mx,                                                                      \
                      (uint64_t dst, device::L1Pointer src, uint16_t xStart, uint16_t yStart, uint8_t xStep,          \
                       uint8_t yStep, uint16_t srcStride, uint16_t dstStride),                                        \
                      load_cbuf_to_c##side##_mx(dst, src, xStart, yStart, xStep, yStep, srcStride, dstStride))        \
    BELAY_C_WITH_SYNC(                                                                                                \
        asc_copy_l12l0##side,                                                                                         \
        (device::Pointer dst, device::L1Pointer src, uint16_t kExtension, uint16_t mExtension, uint16_t kStart,       \
         uint16_t mStart, uint8_t strideW, uint8_t strideH, uint8_t filterW, uint8_t filterH, uint8_t dilationW,      \
         uint8_t dilationH, bool wideFilter, bool tallFilter, bool transposes, bool rightMap, uint16_t channels),     \
        img2colv2_cbuf_to_c##side(dst, src, kExtension, mExtension, kStart, mStart, strideW, strideH, filterW,        \
                                  filterH, dilationW, dilationH, wideFilter, tallFilter, transposes, rightMap,        \
                                  channels))
BELAY_C_LOADS(a, L0APointer)
BELAY_C_LOADS(b, L0BPointer)

BELAY_C_WITH_SYNC(asc_copy_l12l0a_trans,
                  (device::L0APointer dst, device::L1Pointer src, BELAY_C_ROW, bool descends, uint16_t dstFractalGap),
                  load_cbuf_to_ca_transpose(dst, src, start, repeats, srcStride, dstGap, descends, dstFractalGap))
BELAY_C_WITH_SYNC(asc_copy_l12l0b_trans,
                  (device::L0BPointer dst, device::L1Pointer src, BELAY_C_ROW, uint16_t seventh, uint16_t eighth),
                  device::loadSquaresIntoL0B(dst, src, start, repeats, srcStride, dstGap, seventh, eighth))
BELAY_C_WITH_SYNC(asc_copy_l12l0b_sparse,
                  (device::L0BPointer dst, device::L1Pointer src, device::L1Pointer indices, uint16_t start,
                   uint8_t repeats),
                  load_cbuf_to_cb_sp(dst, device::withIndices(src, indices), start, repeats))

#undef BELAY_C_LOADS
#undef BELAY_C_MATRIX
#undef BELAY_C_ROW

}  // namespace belay::c_api
