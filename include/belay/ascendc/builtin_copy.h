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

}  // namespace belay::builtin
