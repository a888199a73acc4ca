// The builtins of dav-2201 that move data, and the cube's product. The stream ID, sid, has no effect on results.
#pragma once

#include "belay/ascendc/builtin.h"
#include "belay/ascendc/copy_params.h"
#include "belay/ascendc/fixpipe_params.h"

namespace belay::builtin {

enum addr_cal_mode_t { inc, dec };

// Lengths and gaps count 32-byte blocks, except in the bias table (64 bytes) and the Fixpipe buffer (128).
void copy_gm_to_ubuf(void* dst, const void* src, uint8_t sid, uint16_t bursts, uint16_t length, uint16_t srcGap,
                     uint16_t dstGap);
void copy_ubuf_to_gm(void* dst, const void* src, uint8_t sid, uint16_t bursts, uint16_t length, uint16_t srcGap,
                     uint16_t dstGap);
void copy_ubuf_to_ubuf(void* dst, const void* src, uint8_t sid, uint16_t bursts, uint16_t length, uint16_t srcGap,
                       uint16_t dstGap);
void copy_gm_to_cbuf(void* dst, const void* src, uint8_t sid, uint16_t bursts, uint16_t length, uint16_t srcGap,
                     uint16_t dstGap, pad_t padding);
void copy_cbuf_to_gm(void* dst, const void* src, uint8_t sid, uint16_t bursts, uint16_t length, uint16_t srcGap,
                     uint16_t dstGap);
void copy_cbuf_to_fbuf(void* dst, const void* src, uint16_t bursts, uint16_t length, uint16_t srcGap, uint16_t dstGap);
void copy_cbuf_to_bt(uint64_t dst, const void* src, bool widensHalves, uint16_t bursts, uint16_t length,
                     uint16_t srcGap, uint16_t dstGap);

// The length and the gap in global memory count bytes, the gap in UB blocks, and the padding elements.
#define BELAY_ALIGNED_COPY(name)                                                                                      \
    void name(void* dst, const void* src, uint8_t sid, uint16_t bursts, uint32_t length, uint8_t left, uint8_t right, \
              uint32_t srcGap, uint32_t dstGap)
BELAY_ALIGNED_COPY(copy_gm_to_ubuf_align_b8);
BELAY_ALIGNED_COPY(copy_gm_to_ubuf_align_b16);
BELAY_ALIGNED_COPY(copy_gm_to_ubuf_align_b32);
BELAY_ALIGNED_COPY(copy_ubuf_to_gm_align_b8);
BELAY_ALIGNED_COPY(copy_ubuf_to_gm_align_b16);
BELAY_ALIGNED_COPY(copy_ubuf_to_gm_align_b32);
void set_mov_pad_val(uint64_t bits);

// The arguments after sid are the fields of Nd2NzParams.
#define BELAY_ND_TO_NZ(name)                                                                                   \
    void name(void* dst, const void* src, uint8_t /*sid*/, uint16_t matrices, uint16_t rows, uint16_t columns, \
              uint16_t srcMatrixStride, uint16_t srcRowStride, uint16_t panelStride, uint16_t dstRowStride,    \
              uint16_t dstMatrixStride)
BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8);
BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16);
BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s);

void load_cbuf_to_ca(device::TypedPointer dst, device::TypedPointer src, uint16_t start, uint8_t repeats,
                     uint16_t srcStride, uint16_t dstGap, uint8_t sid, bool transposes,
                     addr_cal_mode_t direction = inc);
void load_cbuf_to_cb(device::TypedPointer dst, device::TypedPointer src, uint16_t start, uint8_t repeats,
                     uint16_t srcStride, uint16_t dstGap, uint8_t sid, bool transposes,
                     addr_cal_mode_t direction = inc);

void mad(device::TypedPointer c, device::TypedPointer a, device::TypedPointer b, uint64_t bias, uint16_t m, uint16_t k,
         uint16_t n, uint8_t unitFlag, bool kDirectionAlign, bool fromBiasTable, bool fromZero);
BELAY_INLINE void mad(device::TypedPointer c, device::TypedPointer a, device::TypedPointer b, uint16_t m, uint16_t k,
                      uint16_t n, uint8_t unitFlag, bool kDirectionAlign, bool fromBiasTable, bool fromZero) {
    mad(c, a, b, 0, m, k, n, unitFlag, kDirectionAlign, fromBiasTable, fromZero);
}

void copy_matrix_cc_to_gm(device::TypedPointer dst, device::TypedPointer src, uint8_t sid, uint16_t columns,
                          uint16_t rows, uint32_t dstStride, uint16_t srcStride, uint8_t unitFlag, uint64_t quantMode,
                          uint8_t relu, bool splitsChannels, bool toRowMajor);
// The arguments of SetFixpipeNz2ndFlag, in 16 bits each.
void set_nd_para(uint64_t config);
void set_quant_pre(uint64_t config);

}  // namespace belay::builtin
