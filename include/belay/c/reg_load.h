// The C API's loads from UB into registers and masks.
#pragma once

#include "belay/c/reg_types.h"

namespace belay::c_api {

// clang-format off
#define BELAY_LOAD_AT(Head, name, current, types, dist)                                                             \
    Head(name, current)(R& dst, __ubuf__ BELAY_C_LANE* src, device::RegisterOffset offset = {}) {                   \
        BELAY_C_TAKES(name, types);                                                                                 \
        loadStep<RegisterOp::LoadAlign>(#name, modes(dist), dst, offset.from(src));                                 \
    }
#define BELAY_LOAD_ADVANCING(Head, name, current, types, dist)                                                      \
    Head(name, current)(R& dst, __ubuf__ BELAY_C_LANE*& src, int32_t offset) {                                      \
        BELAY_C_TAKES(name, types);                                                                                 \
        loadStep<RegisterOp::LoadAlign>(#name, modes(dist), dst, advance(src, offset * kSizeOf<LaneOf<R>>));        \
    }
#define BELAY_LOADS(name, types, dist)                                                                              \
    BELAY_LOAD_AT(BELAY_C_REG_NEW, name, , types, dist)                                                             \
    BELAY_LOAD_ADVANCING(BELAY_C_REG_NEW, name##_postupdate, , types, dist)
// With the names that it had first, such as asc_loadalign_brc_v2 and asc_loadalign_brc_postupdate_v2.
#define BELAY_RENAMED_LOADS(name, old, version, types, dist)                                                        \
    BELAY_LOADS(name, types, dist)                                                                                  \
    BELAY_LOAD_AT(BELAY_C_REG_OLD, old##version, name, types, dist)                                                 \
    BELAY_LOAD_ADVANCING(BELAY_C_REG_OLD, old##_postupdate##version, name##_postupdate, types, dist)
#define BELAY_BY_WIDTH(b8, b16, b32) (byWidth<R>(LoadDist::DIST_##b8, LoadDist::DIST_##b16, LoadDist::DIST_##b32))

BELAY_LOADS(asc_loadalign, kUpToB32 | kLongs, LoadDist::DIST_NORM)
BELAY_LOADS(asc_loadalign_brc, kUpToB32, BELAY_BY_WIDTH(BRC_B8, BRC_B16, BRC_B32))
BELAY_LOADS(asc_loadalign_brc_elem, kUpToB32, BELAY_BY_WIDTH(BRC_B8, BRC_B16, BRC_B32))
BELAY_LOADS(asc_loadalign_upsample, kB8 | kB16, BELAY_BY_WIDTH(US_B8, US_B16, US_B16))
BELAY_LOADS(asc_loadalign_downsample, kB8 | kB16, BELAY_BY_WIDTH(DS_B8, DS_B16, DS_B16))
BELAY_LOADS(asc_loadalign_unpack, kUpToB32, BELAY_BY_WIDTH(UNPACK_B8, UNPACK_B16, UNPACK_B32))
BELAY_RENAMED_LOADS(asc_loadalign_unpack4, asc_loadalign_unpack, _v2, kB8, LoadDist::DIST_UNPACK4_B8)
BELAY_RENAMED_LOADS(asc_loadalign_brc_datablock, asc_loadalign_brc, _v2, kUpToB32, LoadDist::DIST_BLK)
BELAY_RENAMED_LOADS(asc_loadalign_brc_elem2datablock, asc_loadalign_brc, _v3, kB16 | kB32,
                    BELAY_BY_WIDTH(E2B_B16, E2B_B16, E2B_B32))

BELAY_C_REG(asc_loadalign_deintlv)(R& dst0, BELAY_C_VECTOR& dst1, __ubuf__ BELAY_C_LANE* src,
                                   device::RegisterOffset offset = {}) {
    BELAY_C_TAKES(asc_loadalign_deintlv, kUpToB32);
    loadStep<RegisterOp::LoadAlign>("asc_loadalign_deintlv", modes(BELAY_BY_WIDTH(DINTLV_B8, DINTLV_B16, DINTLV_B32)),
                                    dst0, offset.from(src), &dst1);
}
BELAY_C_REG(asc_loadalign_deintlv_postupdate)(R& dst0, BELAY_C_VECTOR& dst1, __ubuf__ BELAY_C_LANE*& src,
                                              int32_t offset) {
    BELAY_C_TAKES(asc_loadalign_deintlv_postupdate, kUpToB32);
    loadStep<RegisterOp::LoadAlign>("asc_loadalign_deintlv_postupdate",
                                    modes(BELAY_BY_WIDTH(DINTLV_B8, DINTLV_B16, DINTLV_B32)), dst0,
                                    advance(src, offset * kSizeOf<LaneOf<R>>), &dst1);
}

// Both strides count blocks. Unless the pointer moves, the repeat stride is an offset.
#define BELAY_LOAD_BLOCKS(name, Pointer, move)                                                                      \
    BELAY_C_REG(name)(R& dst, Pointer src, uint16_t block_stride, uint16_t repeat_stride,                           \
                      const vector_bool& mask) {                                                                    \
        BELAY_C_TAKES(name, kUpToB32 | kInt64);                                                                     \
        loadBlocks(#name, dst, move(src, repeatBytesOf(repeat_stride)), block_stride, mask);                        \
    }
BELAY_LOAD_BLOCKS(asc_loadalign, __ubuf__ BELAY_C_LANE*, movedBy)
BELAY_LOAD_BLOCKS(asc_loadalign_postupdate, __ubuf__ BELAY_C_LANE*&, advance)

// The offset of a mask counts bytes.
#define BELAY_LOAD_MASK(name, dist)                                                                                 \
    BELAY_REG_CALL void name(vector_bool& dst, __ubuf__ uint32_t* src,                                              \
                             device::RegisterOffset offset = {}) {                                                  \
        using namespace device;                                                                                     \
        loadStep<RegisterOp::LoadMask>(#name, modes(MaskDist::dist), dst, movedBy(src, offset.count));              \
    }                                                                                                               \
    BELAY_REG_CALL void name##_postupdate(vector_bool& dst, __ubuf__ uint32_t*& src, int32_t offset) {              \
        using namespace device;                                                                                     \
        loadStep<RegisterOp::LoadMask>(#name "_postupdate", modes(MaskDist::dist), dst, advance(src, offset));      \
    }
BELAY_LOAD_MASK(asc_loadalign, DIST_NORM)
BELAY_LOAD_MASK(asc_loadalign_upsample, DIST_US)
BELAY_LOAD_MASK(asc_loadalign_downsample, DIST_DS)

template <typename T>
BELAY_REG_CALL void asc_loadunalign_pre(vector_load_unalign& dst, __ubuf__ T* src, addr_reg offset = {}) {
    device::primeLoad(dst, device::movedBy(src, offset.bytes), "asc_loadunalign_pre");
}
BELAY_C_REG(asc_loadunalign)(R& dst, vector_load_unalign& ureg, __ubuf__ BELAY_C_LANE* src) {
    BELAY_C_TAKES(asc_loadunalign, kUpToB32 | kInt64);
    loadUnaligned("asc_loadunalign", dst, ureg, src);
}
BELAY_C_REG(asc_loadunalign_postupdate)(R& dst, vector_load_unalign& ureg, __ubuf__ BELAY_C_LANE*& src,
                                        uint32_t count) {
    BELAY_C_TAKES(asc_loadunalign_postupdate, kUpToB32 | kInt64);
    loadUnaligned("asc_loadunalign_postupdate", dst, ureg,
                  advance(src, static_cast<int32_t>(count) * kSizeOf<LaneOf<R>>));
}
BELAY_C_REG(asc_loadunalign_postupdate)(R& dst, vector_load_unalign& ureg, __ubuf__ BELAY_C_LANE* src,
                                        addr_reg& offset, uint32_t inc) {
    BELAY_C_TAKES(asc_loadunalign_postupdate, kUpToB32 | kInt64);
    loadUnaligned("asc_loadunalign_postupdate", dst, ureg, movedBy(src, offset.bytes), inc);
}
BELAY_C_REG(asc_load)(R& dst, __ubuf__ BELAY_C_LANE* src) {
    BELAY_C_TAKES(asc_load, kUpToB32 | kInt64);
    loadStep<RegisterOp::Load>("asc_load", {}, dst, src);
}

// Integers of 8 bits go into a register of 16-bit integers.
template <typename R, typename T, typename Index, device::IfVector<R> = 0>
BELAY_REG_CALL void asc_gather(R& dst, __ubuf__ T* src, const Index& index, const vector_bool& mask) {
    BELAY_C_TAKES(asc_gather, kB16 | kB32 | kFloat8 | kScales | kHiFloat8);
    static_assert(std::is_same_v<T, LaneOf<R>> || (kShorts.contains(kOneShape<R>.type) &&
                      kBytes.contains(kElementType<T>) && std::is_signed_v<T> == std::is_signed_v<LaneOf<R>>),
                  "asc_gather does not take a pointer of this type for this register");
    static_assert(std::is_same_v<VectorOf<Index>, IndexFor<R>>,
                  "asc_gather takes unsigned indices as wide as its lanes. Indices of 32 bits for elements of 16 are "
                  "not supported: the reference does not say which lanes they fill");
    gatherStep<RegisterOp::Gather>("asc_gather", dst, src, index, mask);
}
template <typename R, typename Index, device::IfVector<R> = 0>
BELAY_REG_CALL void asc_gather(R& dst, const BELAY_C_VECTOR& src, const Index& index) {
    BELAY_C_TAKES(asc_gather, kIntegers | kB16 | kFloat8 | kScales | kHiFloat8);
    static_assert(std::is_unsigned_v<LaneOf<Index>> && sizeof(LaneOf<Index>) == sizeof(LaneOf<R>),
                  "asc_gather takes unsigned indices as wide as its lanes");
    step<RegisterOp::Permute>("asc_gather", {}, dst, &src, &index, nullptr);
}
BELAY_C_REG(asc_gather_datablock)(R& dst, __ubuf__ BELAY_C_LANE* src, const vector_uint32_t& index,
                                  const vector_bool& mask = device::everyLane()) {
    BELAY_C_TAKES(asc_gather_datablock, kUpToB32 | kLongs);
    gatherStep<RegisterOp::GatherB>("asc_gather_datablock", dst, src, index, mask);
}
// clang-format on

BELAY_REG_CALL vector_bool asc_get_mask_spr_b16() {
    return device::newMask<uint16_t>("asc_get_mask_spr_b16", device::RegisterOp::MoveMask);
}
BELAY_REG_CALL vector_bool asc_get_mask_spr_b32() {
    return device::newMask<uint32_t>("asc_get_mask_spr_b32", device::RegisterOp::MoveMask);
}

#undef BELAY_LOAD_MASK
#undef BELAY_LOAD_BLOCKS
#undef BELAY_BY_WIDTH
#undef BELAY_RENAMED_LOADS
#undef BELAY_LOADS
#undef BELAY_LOAD_ADVANCING
#undef BELAY_LOAD_AT

}  // namespace belay::c_api
