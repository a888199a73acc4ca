// The builtins of the cube core: its copies and its product. The stream ID, sid, has no effect on results.
#pragma once

#include "belay/ascendc/builtin.h"
#include "belay/ascendc/copy_params.h"
#include "belay/ascendc/fixpipe_params.h"

namespace belay::builtin {

enum addr_cal_mode_t { inc, dec };

// Lengths and gaps count 32-byte blocks, except in the bias table (64 bytes) and the Fixpipe buffer (128).
BELAY_ON_CUBE void copy_gm_to_cbuf(device::L1Pointer dst, device::GmPointer src, uint8_t sid, uint16_t bursts,
                                   uint16_t length, uint16_t srcGap, uint16_t dstGap, pad_t padding);
BELAY_ON_CUBE void copy_cbuf_to_gm(device::GmPointer dst, device::L1Pointer src, uint8_t sid, uint16_t bursts,
                                   uint16_t length, uint16_t srcGap, uint16_t dstGap);
BELAY_ON_CUBE void copy_cbuf_to_fbuf(device::FixpipePointer dst, device::L1Pointer src, uint16_t bursts,
                                     uint16_t length, uint16_t srcGap, uint16_t dstGap);
BELAY_ON_CUBE void copy_cbuf_to_bt(uint64_t dst, device::L1Pointer src, bool widensHalves, uint16_t bursts,
                                   uint16_t length, uint16_t srcGap, uint16_t dstGap);

// The arguments after sid are the fields of Nd2NzParams.
#define BELAY_ND_TO_NZ(name)                                                                                  \
    BELAY_ON_CUBE void name(device::L1Pointer dst, device::GmPointer src, uint8_t /*sid*/, uint16_t matrices, \
                            uint16_t rows, uint16_t columns, uint16_t srcMatrixStride, uint16_t srcRowStride, \
                            uint16_t panelStride, uint16_t dstRowStride, uint16_t dstMatrixStride)
BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8);
BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16);
BELAY_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s);

BELAY_ON_CUBE void load_cbuf_to_ca(device::L0APointer dst, device::L1Pointer src, uint16_t start, uint8_t repeats,
                                   uint16_t srcStride, uint16_t dstGap, uint8_t sid, bool transposes,
                                   addr_cal_mode_t direction = inc);
BELAY_ON_CUBE void load_cbuf_to_cb(device::L0BPointer dst, device::L1Pointer src, uint16_t start, uint8_t repeats,
                                   uint16_t srcStride, uint16_t dstGap, uint8_t sid, bool transposes,
                                   addr_cal_mode_t direction = inc);

BELAY_ON_CUBE void mad(device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint64_t bias, uint16_t m,
                       uint16_t k, uint16_t n, uint8_t unitFlag, bool kDirectionAlign, bool fromBiasTable,
                       bool fromZero);
BELAY_INLINE void mad(device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint16_t m, uint16_t k,
                      uint16_t n, uint8_t unitFlag, bool kDirectionAlign, bool fromBiasTable, bool fromZero) {
    mad(c, a, b, 0, m, k, n, unitFlag, kDirectionAlign, fromBiasTable, fromZero);
}

BELAY_ON_CUBE void copy_matrix_cc_to_gm(device::GmPointer dst, device::L0CPointer src, uint8_t sid, uint16_t columns,
                                        uint16_t rows, uint32_t dstStride, uint16_t srcStride, uint8_t unitFlag,
                                        uint64_t quantMode, uint8_t relu, bool splitsChannels, bool toRowMajor);
// The arguments of SetFixpipeNz2ndFlag, in 16 bits each.
void set_nd_para(uint64_t config);
void set_quant_pre(uint64_t config);

}  // namespace belay::builtin
