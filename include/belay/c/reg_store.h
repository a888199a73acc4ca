// The C API's stores from registers and masks into UB.
#pragma once

#include "belay/c/reg_types.h"

namespace belay::c_api {

// clang-format off
#define BELAY_STORE(Head, name, current, types, dist, Pointer, address, ...)                                        \
    Head(name, current)(Pointer dst, const R& src, __VA_ARGS__) {                                                   \
        BELAY_C_TAKES(name, types);                                                                                 \
        storeStep<RegisterOp::StoreAlign>(#name, modes(dist), address, src, nullptr, &mask);                        \
    }
#define BELAY_STORES(Head, name, version, current, types, advancingTypes, dist)                                     \
    BELAY_STORE(Head, name##version, current, types, dist, __ubuf__ BELAY_C_LANE*, dst,                             \
                const vector_bool& mask)                                                                            \
    BELAY_STORE(Head, name##version, current, types, dist, __ubuf__ BELAY_C_LANE*, offset.from(dst),                \
                device::RegisterOffset offset, const vector_bool& mask)                                             \
    BELAY_STORE(Head, name##_postupdate##version, current##_postupdate, advancingTypes, dist,                       \
                __ubuf__ BELAY_C_LANE*&, advance(dst, offset * kSizeOf<LaneOf<R>>), int32_t offset,                 \
                const vector_bool& mask)
#define BELAY_BY_WIDTH(dist)                                                                                        \
    byWidth<R>(StoreDist::DIST_##dist##_B8, StoreDist::DIST_##dist##_B16, StoreDist::DIST_##dist##_B32)
#define BELAY_PACKED                                                                                                \
    (sizeof(LaneOf<R>) == 8 ? StoreDist::DIST_PACK_B64                                                              \
     : sizeof(LaneOf<R>) == 4 ? StoreDist::DIST_PACK_B32 : StoreDist::DIST_PACK_B16)

BELAY_STORES(BELAY_C_REG_NEW, asc_storealign, , , kUpToB32, kNumbers, StoreDist::DIST_NORM)
BELAY_STORES(BELAY_C_REG_NEW, asc_storealign_pack, , , kB16 | kB32 | kLongs, kB16 | kB32 | kLongs, BELAY_PACKED)
BELAY_STORES(BELAY_C_REG_NEW, asc_storealign_pack_quarter, , , kB32, kB32, StoreDist::DIST_PACK4_B32)
BELAY_STORES(BELAY_C_REG_OLD, asc_storealign_pack, _v2, asc_storealign_pack_quarter, kB32, kB32,
             StoreDist::DIST_PACK4_B32)

BELAY_C_REG(asc_storealign_1st)(__ubuf__ BELAY_C_LANE* dst, const R& src, device::RegisterOffset offset = {}) {
    BELAY_C_TAKES(asc_storealign_1st, kUpToB32);
    storeStep<RegisterOp::StoreAlign>("asc_storealign_1st", modes(BELAY_BY_WIDTH(FIRST_ELEMENT)), offset.from(dst), src,
                                      nullptr, nullptr);
}
BELAY_C_REG(asc_storealign_1st_postupdate)(__ubuf__ BELAY_C_LANE*& dst, const R& src, int32_t offset) {
    BELAY_C_TAKES(asc_storealign_1st_postupdate, kNumbers);
    storeStep<RegisterOp::StoreAlign>("asc_storealign_1st_postupdate", modes(BELAY_BY_WIDTH(FIRST_ELEMENT)),
                                      advance(dst, offset * kSizeOf<LaneOf<R>>), src, nullptr, nullptr);
}
BELAY_C_REG(asc_storealign_intlv)(__ubuf__ BELAY_C_LANE* dst, const R& src0, const BELAY_C_VECTOR& src1,
                                  device::RegisterOffset offset = {}) {
    BELAY_C_TAKES(asc_storealign_intlv, kB8 | kB16 | kWords);
    storeStep<RegisterOp::StoreAlign>("asc_storealign_intlv", modes(BELAY_BY_WIDTH(INTLV)), offset.from(dst), src0,
                                      &src1, nullptr);
}

// Both strides count blocks. Unless the pointer moves, the repeat stride is an offset.
#define BELAY_STORE_BLOCKS(name, Pointer, move)                                                                     \
    BELAY_C_REG(name)(Pointer dst, const R& src, uint16_t block_stride, uint16_t repeat_stride,                     \
                      const vector_bool& mask) {                                                                    \
        BELAY_C_TAKES(name, kElements);                                                                             \
        storeStep<RegisterOp::StoreBlocks>(#name, {}, move(dst, repeatBytesOf(repeat_stride)), src, nullptr,        \
                                           &mask, block_stride);                                                    \
    }
BELAY_STORE_BLOCKS(asc_storealign, __ubuf__ BELAY_C_LANE*, movedBy)
BELAY_STORE_BLOCKS(asc_storealign_postupdate, __ubuf__ BELAY_C_LANE*&, advance)

// The offset of a mask counts bytes.
#define BELAY_MASK_CALL(name)                                                                                       \
    template <typename T, std::enable_if_t<std::is_unsigned_v<T> && sizeof(T) <= 4, int> = 0> BELAY_REG_CALL void name
#define BELAY_STORE_MASK(name, dist)                                                                                \
    BELAY_MASK_CALL(name)(__ubuf__ T* dst, const vector_bool& src, device::RegisterOffset offset = {}) {            \
        using namespace device;                                                                                     \
        storeStep<RegisterOp::StoreMask>(#name, modes(MaskDist::dist), movedBy(dst, offset.count), src,             \
                                         nullptr, nullptr);                                                         \
    }                                                                                                               \
    BELAY_MASK_CALL(name##_postupdate)(__ubuf__ T*& dst, const vector_bool& src, int32_t offset) {                  \
        using namespace device;                                                                                     \
        storeStep<RegisterOp::StoreMask>(#name "_postupdate", modes(MaskDist::dist), advance(dst, offset),          \
                                         src, nullptr, nullptr);                                                    \
    }
BELAY_STORE_MASK(asc_storealign, DIST_NORM)
BELAY_STORE_MASK(asc_storealign_pack, DIST_PACK)

BELAY_C_REG(asc_storeunalign)(__ubuf__ BELAY_C_LANE* dst, vector_store_unalign& ureg, const R& src, uint32_t count) {
    BELAY_C_TAKES(asc_storeunalign, kUpToB32 | kInt64);
    storeStep<RegisterOp::StoreUnAlign>("asc_storeunalign", {}, dst, src, nullptr, nullptr, count, &ureg);
}
BELAY_C_REG(asc_storeunalign_postupdate)(__ubuf__ BELAY_C_LANE*& dst, vector_store_unalign& ureg, const R& src,
                                         uint32_t count) {
    BELAY_C_TAKES(asc_storeunalign_postupdate, kUpToB32 | kInt64);
    storeStep<RegisterOp::StoreUnAlign>("asc_storeunalign_postupdate", {}, advance(dst, count * kSizeOf<LaneOf<R>>),
                                        src, nullptr, nullptr, count, &ureg);
}
BELAY_C_REG(asc_storeunalign_postupdate)(__ubuf__ BELAY_C_LANE* dst, vector_store_unalign& ureg, const R& src,
                                         addr_reg& offset) {
    BELAY_C_TAKES(asc_storeunalign_postupdate, kUpToB32 | kInt64);
    storeUnalignedAt("asc_storeunalign_postupdate", dst, offset, src, ureg);
}
// Stores what asc_squeeze_with_status has counted, after what it counted before.
BELAY_C_REG(asc_storeunalign_postupdate)(__ubuf__ BELAY_C_LANE* dst, vector_store_unalign& ureg, const R& src) {
    BELAY_C_TAKES(asc_storeunalign_postupdate, kNumbers | kFloat8 | kScales | kNibbles | kInt64);
    storeStep<RegisterOp::StoreSqueezed>("asc_storeunalign_postupdate",
                                         modes(AscendC::Reg::PostLiteral::POST_MODE_UPDATE), dst, src, nullptr, nullptr,
                                         0, &ureg);
}
// Through a pointer to bytes, the mask is one for lanes of 32 bits.
BELAY_MASK_CALL(asc_storeunalign_postupdate)(__ubuf__ T*& dst, vector_store_unalign& ureg, const vector_bool& src) {
    using Lane = std::conditional_t<sizeof(T) == 1, uint32_t, T>;
    __ubuf__ T* const to = device::advance(dst, sizeof(src) / sizeof(Lane));
    device::storeMaskUnaligned("asc_storeunalign_postupdate", reinterpret_cast<__ubuf__ Lane*>(to), src, ureg);
}

// These store what the others have held back of their last block.
template <typename T>
BELAY_REG_CALL void asc_storeunalign_post(__ubuf__ T* dst, vector_store_unalign& ureg) {
    device::storeSqueezedRest(device::restCall("asc_storeunalign_post", dst), dst, ureg);
}
template <typename T>
BELAY_REG_CALL void asc_storeunalign_post(__ubuf__ T* dst, vector_store_unalign& ureg,
                                          device::RegisterOffset offset) {
    device::storeRest("asc_storeunalign_post", offset.from(dst), ureg);
}
template <typename T>
BELAY_REG_CALL void asc_storeunalign_post_postupdate(__ubuf__ T*& dst, vector_store_unalign& ureg, int32_t offset) {
    using namespace device;
    storeRest("asc_storeunalign_post_postupdate", advance(dst, offset * kSizeOf<T>), ureg);
}

BELAY_C_REG(asc_store)(__ubuf__ BELAY_C_LANE* dst, const R& src,
                       uint32_t count = device::kRegisterBytes / sizeof(BELAY_C_LANE)) {
    BELAY_C_TAKES(asc_store, kUpToB32 | kInt64);
    storeStep<RegisterOp::Store>("asc_store", {}, dst, src, nullptr, nullptr, count);
}

BELAY_C_REG(asc_scatter)(__ubuf__ BELAY_C_LANE* dst, const R& src, const device::IndexFor<R>& index,
                         const vector_bool& mask) {
    BELAY_C_TAKES(asc_scatter, kNumbers);
    scatterStep("asc_scatter", dst, src, index, mask);
}
BELAY_C_REG_OLD(asc_scatter, the form that takes the pointer first)(
    const R& src, __ubuf__ BELAY_C_LANE* dst, const device::IndexFor<R>& index, const vector_bool& mask) {
    asc_scatter(dst, src, index, mask);
}
// clang-format on

#undef BELAY_STORE_MASK
#undef BELAY_MASK_CALL
#undef BELAY_STORE_BLOCKS
#undef BELAY_PACKED
#undef BELAY_BY_WIDTH
#undef BELAY_STORES
#undef BELAY_STORE

}  // namespace belay::c_api
