// The vector builtins that sort and transpose. They ignore the mask, and work on memory on dav-3510 too.
#pragma once

#include "belay/ascendc/builtin.h"

namespace belay::device {

// The four lists of a merge.
struct ListPointers {
    template <typename T>
    BELAY_INLINE ListPointers(__ubuf__ T* const* lists) : starts{lists[0], lists[1], lists[2], lists[3]} {}

    TypedPointer starts[4];
};

}  // namespace belay::device

namespace belay::builtin {

// Each repeat sorts 32 scores. The first form is dav-2201's, and dav-3510's has the repeats in bits 56 to 63.
BELAY_ON_VECTOR void vbitsort(device::UbPointer dst, device::UbPointer scores, device::UbPointer indices,
                              uint8_t repeats);
BELAY_ON_VECTOR void vbs(device::UbPointer dst, device::UbPointer scores, device::UbPointer indices, uint64_t config);

BELAY_ON_VECTOR void vmrgsort4(device::UbPointer dst, const device::ListPointers& lists, uint8_t repeats,
                               uint16_t length0, uint16_t length1, uint16_t length2, uint16_t length3,
                               bool stopsWhenExhausted, uint8_t validLists);
// The lengths have 16 bits each. config has the repeats in bits 0 to 7, the valid lists in 8 to 11, and the stop in 12.
BELAY_ON_VECTOR void vmrgsort4(device::UbPointer dst, const device::ListPointers& lists, uint64_t lengths,
                               uint64_t config);
// How many records the last merge that stopped took from each list, in 16 bits each.
BELAY_ON_VECTOR int64_t get_vms4_sr();

BELAY_ON_VECTOR void vtranspose(device::UbPointer dst, device::UbPointer src);

// Each register holds the addresses of eight blocks. An instruction takes an even one and the next.
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
void set_va_reg_sb(ub_addr8_t target, const uint64_t* addresses);
BELAY_ON_VECTOR void scatter_vnchwconv_b8(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstStride,
                                          uint16_t srcStride, bool dstHighHalf, bool srcHighHalf);
BELAY_ON_VECTOR void scatter_vnchwconv_b16(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstStride,
                                           uint16_t srcStride);
BELAY_ON_VECTOR void scatter_vnchwconv_b32(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstStride,
                                           uint16_t srcStride);

}  // namespace belay::builtin
