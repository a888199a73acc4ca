// The builtins that move data into and out of UB. The stream ID, sid, has no effect on results.
#pragma once

#include "belay/ascendc/builtin.h"
#include "belay/ascendc/copy_params.h"

namespace belay::builtin {

// Lengths and gaps count 32-byte blocks.
BELAY_ON_VECTOR void copy_gm_to_ubuf(device::UbPointer dst, device::GmPointer src, uint8_t sid, uint16_t bursts,
                                     uint16_t length, uint16_t srcGap, uint16_t dstGap);
BELAY_ON_VECTOR void copy_ubuf_to_gm(device::GmPointer dst, device::UbPointer src, uint8_t sid, uint16_t bursts,
                                     uint16_t length, uint16_t srcGap, uint16_t dstGap);
BELAY_ON_VECTOR void copy_ubuf_to_ubuf(device::UbPointer dst, device::UbPointer src, uint8_t sid, uint16_t bursts,
                                       uint16_t length, uint16_t srcGap, uint16_t dstGap);

// The length and the gap in global memory count bytes, the gap in UB blocks, and the padding elements.
#define BELAY_ALIGNED_COPY(name, To, From)                                                                     \
    BELAY_ON_VECTOR void name(device::To dst, device::From src, uint8_t sid, uint16_t bursts, uint32_t length, \
                              uint8_t left, uint8_t right, uint32_t srcGap, uint32_t dstGap)
BELAY_ALIGNED_COPY(copy_gm_to_ubuf_align_b8, UbPointer, GmPointer);
BELAY_ALIGNED_COPY(copy_gm_to_ubuf_align_b16, UbPointer, GmPointer);
BELAY_ALIGNED_COPY(copy_gm_to_ubuf_align_b32, UbPointer, GmPointer);
BELAY_ALIGNED_COPY(copy_ubuf_to_gm_align_b8, GmPointer, UbPointer);
BELAY_ALIGNED_COPY(copy_ubuf_to_gm_align_b16, GmPointer, UbPointer);
BELAY_ALIGNED_COPY(copy_ubuf_to_gm_align_b32, GmPointer, UbPointer);
void set_mov_pad_val(uint64_t bits);

// The rest are dav-3510's.

BELAY_ON_BOTH void copy_ubuf_to_cbuf(device::L1Pointer dst, device::UbPointer src, uint8_t sid, uint16_t bursts,
                                     uint16_t length, uint16_t srcGap, uint16_t dstGap);

// The length and the strides count bytes, from start to start. With a stride in UB that equals the length, the bursts
// are packed. From 4 up, a cache mode goes past L2.
BELAY_ON_VECTOR void copy_gm_to_ubuf_align_v2(device::UbPointer dst, device::GmPointer src, uint8_t sid,
                                              uint32_t bursts, uint32_t length, uint8_t left, uint8_t right,
                                              bool padsWithValue, uint8_t cacheMode, uint64_t srcStride,
                                              uint32_t dstStride);
BELAY_ON_VECTOR void copy_ubuf_to_gm_align_v2(device::GmPointer dst, device::UbPointer src, uint8_t sid,
                                              uint32_t bursts, uint32_t length, uint8_t cacheMode, uint64_t dstStride,
                                              uint32_t srcStride);
void set_pad_val_outtoub(uint64_t bits);

// The two loops around those copies. Their sizes have 21 bits each, the inner first. Of the strides, that in global
// memory has the low 40 bits and that in UB the next 21.
void set_loop_size_outtoub(uint64_t sizes);
void set_loop1_stride_outtoub(uint64_t strides);
void set_loop2_stride_outtoub(uint64_t strides);
void set_loop_size_ubtoout(uint64_t sizes);
void set_loop1_stride_ubtoout(uint64_t strides);
void set_loop2_stride_ubtoout(uint64_t strides);

// The copy of five dimensions, innermost first. Everything counts elements.
#define BELAY_ND_COPY(name)                                                                                  \
    BELAY_ON_VECTOR void name(device::UbPointer dst, device::GmPointer src, uint8_t /*sid*/, uint32_t size0, \
                              uint32_t size1, uint32_t size2, uint32_t size3, uint32_t size4, uint8_t left0, \
                              uint8_t right0, bool padsWithValue, uint8_t cacheMode)
BELAY_ND_COPY(nddma_out_to_ub_b8);
BELAY_ND_COPY(nddma_out_to_ub_b16);
BELAY_ND_COPY(nddma_out_to_ub_b32);
// The stride in UB has the low 20 bits, and that in global memory the next 40.
void set_loop0_stride_nddma(uint64_t strides);
void set_loop1_stride_nddma(uint64_t strides);
void set_loop2_stride_nddma(uint64_t strides);
void set_loop3_stride_nddma(uint64_t strides);
void set_loop4_stride_nddma(uint64_t strides);
// A byte for the left and one for the right of each dimension from the second on.
void set_pad_cnt_nddma(uint64_t counts);
void set_pad_val_nddma(uint64_t bits);
void nd_dma_dci();

}  // namespace belay::builtin
