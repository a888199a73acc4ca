// The C API's calls that gather, pack, sort and transpose in UB.
#pragma once

#include "belay/c/vector_forms.h"

namespace belay::device {

// Where a pointer lies in UB, which is how the gathers take their source.
uint32_t offsetInUb(UbPointer pointer);
// The builtin that sorts groups of 32 on this chip.
BELAY_ON_VECTOR void sortByBuiltin(UbPointer dst, UbPointer scores, UbPointer indices, int32_t repeats);

}  // namespace belay::device

namespace belay::c_api {

#define BELAY_WORDS (uint16_t, uint32_t)

BELAY_C_IN_MEMORY(asc_gather, (half, bfloat16_t, float, int16_t, uint16_t, int32_t, uint32_t),
                  (__ubuf__ T * dst, __ubuf__ T* src, __ubuf__ uint32_t* offsets, uint16_t dstRepeat, uint8_t repeats),
                  vgather(dst, offsets, device::offsetInUb(src), dstRepeat, repeats))
BELAY_C_COUNT_AND_SYNC(asc_gather, (__ubuf__ T * dst, __ubuf__ T* src, __ubuf__ uint32_t* offsets), (dst, src, offsets),
                       (8, 1))

BELAY_C_IN_MEMORY(asc_reduce, BELAY_WORDS,
                  (__ubuf__ T * dst, __ubuf__ T* src, __ubuf__ T* bits, uint16_t repeats, uint8_t srcBlock,
                   uint8_t pattern, uint16_t srcRepeat, uint8_t bitsRepeat),
                  vreducev2(dst, src, bits, repeats, srcBlock, pattern, srcRepeat, bitsRepeat))
BELAY_C_COUNT_AND_SYNC(asc_reduce, (__ubuf__ T * dst, __ubuf__ T* src, __ubuf__ T* bits), (dst, src, bits),
                       (1, 1, 0, 8, 8))
// The instruction takes src1Block as the pattern of asc_reduce.
BELAY_C_IN_MEMORY(asc_squeeze, BELAY_WORDS, (__ubuf__ T * dst, __ubuf__ T* src, __ubuf__ T* bits, BELAY_C_STEPS_2),
                  vreduce(dst, src, bits, BELAY_C_PASS_2))
BELAY_ON_VECTOR int64_t asc_get_rsvd_count();

// These have no form with a count.
#define BELAY_WITH_SYNC(form, name, types, parameters, arguments, ...) \
    form(name, types, parameters, __VA_ARGS__) BELAY_C_SYNC(name, parameters, arguments)
BELAY_WITH_SYNC(BELAY_C_IN_MEMORY, asc_brcb, BELAY_WORDS,
                (__ubuf__ T * dst, __ubuf__ T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeats),
                (dst, src, dstBlock, dstRepeat, repeats), vbrcb(dst, src, dstBlock, dstRepeat, repeats))
BELAY_WITH_SYNC(BELAY_C_IN_MEMORY, asc_gather_datablock, BELAY_WORDS,
                (__ubuf__ T * dst, __ubuf__ T* src, __ubuf__ uint32_t* offsets, uint16_t dstRepeat, uint8_t dstBlock,
                 uint8_t repeats),
                (dst, src, offsets, dstRepeat, dstBlock, repeats),
                vgatherb(dst, offsets, device::offsetInUb(src), dstRepeat, dstBlock, repeats))
#undef BELAY_WORDS

// Both chips have the rest, but for asc_get_vms4_sr.
BELAY_WITH_SYNC(BELAY_C_TYPED, asc_bitsort, (half, float),
                (__ubuf__ T * dst, __ubuf__ T* scores, __ubuf__ uint32_t* indices, int32_t repeats),
                (dst, scores, indices, repeats), device::sortByBuiltin(dst, scores, indices, repeats))
#define BELAY_MERGED (dst, lists, repeats, length0, length1, length2, length3, stopsWhenExhausted, validLists)
BELAY_WITH_SYNC(BELAY_C_TYPED, asc_mrgsort4, (half, float),
                (__ubuf__ T * dst, __ubuf__ T** lists, uint8_t repeats, uint16_t length0, uint16_t length1,
                 uint16_t length2, uint16_t length3, bool stopsWhenExhausted, uint8_t validLists),
                BELAY_MERGED, vmrgsort4 BELAY_MERGED)
#undef BELAY_MERGED
BELAY_ON_VECTOR void asc_get_vms4_sr(uint16_t* taken);

BELAY_WITH_SYNC(BELAY_C_TYPED, asc_transpose, (int16_t, uint16_t), (__ubuf__ T * dst, __ubuf__ T* src), (dst, src),
                vtranspose(dst, src))
#undef BELAY_WITH_SYNC

template <typename T>
BELAY_INLINE void asc_set_va_reg(ub_addr8_t target, __ubuf__ T** blocks) {
    static_assert(sizeof(T) <= sizeof(uint32_t), "asc_set_va_reg takes elements of 8, 16 or 32 bits");
    const device::Routine routine("asc_set_va_reg");
    uint64_t addresses[ASC_C_API_DATABLOCK_NUM];
    for (int i = 0; i < ASC_C_API_DATABLOCK_NUM; ++i) addresses[i] = reinterpret_cast<uintptr_t>(blocks[i]);
    set_va_reg_sb(target, addresses);
}

#define BELAY_TRANSPOSITION(suffix, parameters, arguments)                                        \
    BELAY_C_CALL(void, asc_transto5hd_##suffix, parameters, scatter_vnchwconv_##suffix arguments) \
    BELAY_C_SYNC(asc_transto5hd_##suffix, parameters, arguments)
#define BELAY_LISTED ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstStride, uint16_t srcStride
BELAY_TRANSPOSITION(b8, (BELAY_LISTED, bool dstHighHalf, bool srcHighHalf),
                    (dst, src, repeats, dstStride, srcStride, dstHighHalf, srcHighHalf))
BELAY_TRANSPOSITION(b16, (BELAY_LISTED), (dst, src, repeats, dstStride, srcStride))
BELAY_TRANSPOSITION(b32, (BELAY_LISTED), (dst, src, repeats, dstStride, srcStride))
#undef BELAY_LISTED
#undef BELAY_TRANSPOSITION

}  // namespace belay::c_api
