// The C API's copies into and out of UB. A name that ends in _sync waits for every pipe afterwards.
#pragma once

#include "belay/ascendc/builtin_copy.h"
#include "belay/c/types.h"

namespace belay::device {

// A cache mode as its enumerator, or as the number that earlier releases took.
template <typename Mode>
struct CacheModeOr {
    BELAY_INLINE CacheModeOr(Mode mode) : number(static_cast<uint8_t>(mode)) {}
    template <typename T, std::enable_if_t<std::is_convertible_v<T, uint8_t>, int> = 0>
    BELAY_INLINE CacheModeOr(T mode) : number(static_cast<uint8_t>(mode)) {}

    uint8_t number;
};
using LoadMode = CacheModeOr<asc_load_l2_cache_mode>;
using StoreMode = CacheModeOr<asc_store_l2_cache_mode>;

// A value of any type that a copy can pad with.
struct PadValue {
    template <typename T>
    BELAY_INLINE PadValue(T value) : bits(scalarBits(value)) {
        static_assert(sizeof(T) <= sizeof(uint32_t), "a copy pads with a value of 8, 16 or 32 bits");
    }

    uint64_t bits;
};

}  // namespace belay::device

namespace belay::c_api {

#define BELAY_SIZED_COPY(name, To, From)                                         \
    BELAY_ON_VECTOR void name(device::To dst, device::From src, uint32_t bytes); \
    BELAY_ON_VECTOR void name##_sync(device::To dst, device::From src, uint32_t bytes)
BELAY_SIZED_COPY(asc_copy_gm2ub, UbPointer, GmPointer);
BELAY_SIZED_COPY(asc_copy_ub2gm, GmPointer, UbPointer);
BELAY_SIZED_COPY(asc_copy_ub2ub, UbPointer, UbPointer);
BELAY_SIZED_COPY(asc_copy_gm2ub_align, UbPointer, GmPointer);
BELAY_SIZED_COPY(asc_copy_ub2gm_align, GmPointer, UbPointer);
#undef BELAY_SIZED_COPY
// Only on dav-3510. L1 is the cube core's.
BELAY_ON_BOTH void asc_copy_ub2l1(device::L1Pointer dst, device::UbPointer src, uint32_t bytes);
BELAY_ON_BOTH void asc_copy_ub2l1_sync(device::L1Pointer dst, device::UbPointer src, uint32_t bytes);

// The length and the gaps count blocks.
BELAY_ON_VECTOR void asc_copy_ub2ub(device::UbPointer dst, device::UbPointer src, uint16_t bursts, uint16_t length,
                                    uint16_t srcGap, uint16_t dstGap);
BELAY_ON_BOTH void asc_copy_ub2l1(device::L1Pointer dst, device::UbPointer src, uint16_t bursts, uint16_t length,
                                  uint16_t srcGap, uint16_t dstGap);
// On dav-2201 as above, with the gap in the source first. On dav-3510 the length and two strides count bytes, with the
// stride in global memory first.
BELAY_ON_VECTOR void asc_copy_gm2ub(device::UbPointer dst, device::GmPointer src, uint16_t bursts, uint16_t length,
                                    uint16_t first, uint16_t second);
BELAY_ON_VECTOR void asc_copy_ub2gm(device::GmPointer dst, device::UbPointer src, uint16_t bursts, uint16_t length,
                                    uint16_t first, uint16_t second);

// dav-2201's forms. The length and the gap in global memory count bytes, the gap in UB blocks, and the padding
// elements.
BELAY_ON_VECTOR void asc_copy_gm2ub_align(device::UbPointer dst, device::GmPointer src, uint16_t bursts,
                                          uint32_t length, uint8_t left, uint8_t right, uint32_t srcGap,
                                          uint32_t dstGap);
BELAY_ON_VECTOR void asc_copy_ub2gm_align(device::GmPointer dst, device::UbPointer src, uint16_t bursts,
                                          uint32_t length, uint8_t left, uint8_t right, uint32_t srcGap,
                                          uint32_t dstGap);
void asc_set_copy_pad_val(device::PadValue value);

// The rest are dav-3510's. Strides count bytes, from start to start.
BELAY_ON_VECTOR void asc_copy_gm2ub_align(device::UbPointer dst, device::GmPointer src, uint16_t bursts,
                                          uint32_t length, uint8_t left, uint8_t right, bool padsWithValue,
                                          device::LoadMode mode, uint64_t srcStride, uint32_t dstStride);
BELAY_ON_VECTOR void asc_copy_ub2gm_align(device::GmPointer dst, device::UbPointer src, uint16_t bursts,
                                          uint32_t length, device::StoreMode mode, uint64_t dstStride,
                                          uint32_t srcStride);
void asc_set_gm2ub_pad(uint32_t bits);

void asc_set_gm2ub_loop_size(uint64_t inner, uint64_t outer);
void asc_set_gm2ub_loop1_stride(uint64_t srcStride, uint64_t dstStride);
void asc_set_gm2ub_loop2_stride(uint64_t srcStride, uint64_t dstStride);
void asc_set_ub2gm_loop_size(uint32_t inner, uint32_t outer);
void asc_set_ub2gm_loop1_stride(uint64_t srcStride, uint64_t dstStride);
void asc_set_ub2gm_loop2_stride(uint64_t srcStride, uint64_t dstStride);

// Five dimensions, innermost first. Everything counts elements.
BELAY_ON_VECTOR void asc_ndim_copy_gm2ub(device::UbPointer dst, device::GmPointer src, uint32_t size0, uint32_t size1,
                                         uint32_t size2, uint32_t size3, uint32_t size4, uint8_t left0, uint8_t right0,
                                         bool padsWithValue, device::LoadMode mode);
void asc_set_ndim_loop0_stride(uint64_t dstStride, uint64_t srcStride);
void asc_set_ndim_loop1_stride(uint64_t dstStride, uint64_t srcStride);
void asc_set_ndim_loop2_stride(uint64_t dstStride, uint64_t srcStride);
void asc_set_ndim_loop3_stride(uint64_t dstStride, uint64_t srcStride);
void asc_set_ndim_loop4_stride(uint64_t dstStride, uint64_t srcStride);
BELAY_C_CALL(void, asc_set_ndim_pad_count, (const asc_ndim_pad_count_config& counts), set_pad_cnt_nddma(counts.config))
BELAY_C_CALL(void, asc_set_ndim_pad_value, (device::PadValue value), set_pad_val_nddma(value.bits))
BELAY_C_CALL(void, asc_ndim_copy_dci, (), nd_dma_dci())

}  // namespace belay::c_api
