// Loads from UB into registers, and stores back.
#pragma once

#include "belay/reg/call.h"

namespace belay::device {

template <typename P>
BELAY_INLINE P* movedBy(P* pointer, int64_t bytes) {
    return reinterpret_cast<P*>(reinterpret_cast<uintptr_t>(pointer) + static_cast<uintptr_t>(bytes));
}

// Where a call with a post mode goes: it either moves the pointer afterwards, or takes the stride as an offset.
template <AscendC::Reg::PostLiteral mode, typename P>
BELAY_INLINE P* postAddress(P*& pointer, int64_t bytes) {
    if constexpr (mode == AscendC::Reg::PostLiteral::POST_MODE_NORMAL) return movedBy(pointer, bytes);
    P* const before = pointer;
    pointer = movedBy(pointer, bytes);
    return before;
}

// The calls that must move the pointer.
template <AscendC::Reg::PostLiteral mode, typename P>
BELAY_INLINE P* updatedAddress(P*& pointer, int64_t bytes) {
    static_assert(mode == AscendC::Reg::PostLiteral::POST_MODE_UPDATE, "this call takes only POST_MODE_UPDATE");
    return postAddress<mode>(pointer, bytes);
}

template <typename P>
inline constexpr int64_t kSizeOf = sizeof(P);

template <typename U, typename P>
BELAY_INLINE RegisterCall loadOf(RegisterOp op, RegisterOptions options, U& dst, P*, U* second = nullptr,
                                 const vector_bool* mask = nullptr, uint64_t scalar = 0, const void* index = nullptr) {
    return {op, kShapeOf<U>, kShapeOf<P*>, options, {&dst, second}, {nullptr, index}, mask, scalar};
}

template <typename U, typename P>
BELAY_INLINE void storeFrom(RegisterOp op, RegisterOptions options, P* to, const U& src, const void* second,
                            const vector_bool* mask, uint64_t scalar = 0, vector_align* held = nullptr) {
    store({op, kShapeOf<P*>, kShapeOf<U>, options, {}, {&src, second}, mask, scalar}, to, held);
}

template <typename P>
inline constexpr RegisterCall kStoreRest = {
    RegisterOp::StoreUnAlignPost, kShapeOf<P*>, kShapeOf<P*>, {}, {}, {}, nullptr, 0};

}  // namespace belay::device

// The pointer's type P is deduced apart from T, which a call need not state.
#define BELAY_REG_OPERANDS typename U, typename P, belay::device::IfRegister<U> = 0

namespace AscendC::Reg {

template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, BELAY_REG_OPERANDS>
BELAY_INLINE void LoadAlign(U& dstReg, P* srcAddr, AddrReg offset = {}) {
    using namespace belay::device;
    load(loadOf(RegisterOp::LoadAlign, modes(dist), dstReg, srcAddr), movedBy(srcAddr, offset.bytes));
}
template <typename T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, BELAY_REG_OPERANDS>
BELAY_INLINE void LoadAlign(U& dstReg, P*& srcAddr, int32_t postUpdateStride) {
    using namespace belay::device;
    LoadAlign<T, dist>(dstReg, postAddress<postMode>(srcAddr, postUpdateStride * kSizeOf<P>));
}

template <typename T = DefaultType, LoadDist dist, BELAY_REG_OPERANDS>
BELAY_INLINE void LoadAlign(U& dstReg0, U& dstReg1, P* srcAddr, AddrReg offset = {}) {
    using namespace belay::device;
    load(loadOf(RegisterOp::LoadAlign, modes(dist), dstReg0, srcAddr, &dstReg1), movedBy(srcAddr, offset.bytes));
}
template <typename T = DefaultType, PostLiteral postMode, LoadDist dist, BELAY_REG_OPERANDS>
BELAY_INLINE void LoadAlign(U& dstReg0, U& dstReg1, P*& srcAddr, int32_t postUpdateStride) {
    using namespace belay::device;
    LoadAlign<T, dist>(dstReg0, dstReg1, postAddress<postMode>(srcAddr, postUpdateStride * kSizeOf<P>));
}

template <typename T = DefaultType, DataCopyMode dataMode, BELAY_REG_OPERANDS>
BELAY_INLINE void LoadAlign(U& dstReg, P* srcAddr, uint32_t dataBlockStride, MaskReg& mask) {
    using namespace belay::device;
    load(loadOf<U>(RegisterOp::LoadBlocks, {}, dstReg, srcAddr, nullptr, &mask, dataBlockStride), srcAddr);
}
template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, BELAY_REG_OPERANDS>
BELAY_INLINE void LoadAlign(U& dstReg, P*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride, MaskReg& mask) {
    P* const from =
        belay::device::postAddress<postMode>(srcAddr, int64_t{ONE_BLK_SIZE} * static_cast<int32_t>(repeatStride));
    LoadAlign<T, dataMode>(dstReg, from, dataBlockStride, mask);
}

template <typename T = DefaultType, MaskDist dist = MaskDist::DIST_NORM, typename P>
BELAY_INLINE void LoadAlign(MaskReg& mask, P* srcAddr, AddrReg offset = {}) {
    using namespace belay::device;
    load(loadOf(RegisterOp::LoadMask, modes(dist), mask, srcAddr), movedBy(srcAddr, offset.bytes));
}
// For masks the offset counts bytes.
template <typename T = DefaultType, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM, typename P>
BELAY_INLINE void LoadAlign(MaskReg& mask, P*& srcAddr, int32_t offset) {
    LoadAlign<T, dist>(mask, belay::device::postAddress<postMode>(srcAddr, offset));
}

// The chip fetches the first block here. Belay leaves that to the load, which must start in that block.
template <typename T = DefaultType, typename P>
BELAY_INLINE void LoadUnAlignPre(UnalignRegForLoad& ureg, P* srcAddr, AddrReg areg = {}) {
    belay::device::primeLoad(ureg, belay::device::movedBy(srcAddr, areg.bytes));
}
template <typename T = DefaultType, BELAY_REG_OPERANDS>
BELAY_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, P* srcAddr) {
    using namespace belay::device;
    loadPrimed(loadOf(RegisterOp::LoadUnAlign, {}, dstReg, srcAddr), srcAddr, ureg);
}
template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, BELAY_REG_OPERANDS>
BELAY_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, P*& srcAddr, uint32_t postUpdateStride) {
    using namespace belay::device;
    LoadUnAlign(dstReg, ureg, updatedAddress<postMode>(srcAddr, static_cast<int32_t>(postUpdateStride) * kSizeOf<P>));
}
// One page of the reference calls `inc` unused, and another adds it to the offset.
template <typename T = DefaultType, BELAY_REG_OPERANDS>
BELAY_INLINE void LoadUnAlign(U& dstReg, UnalignRegForLoad& ureg, P*& srcAddr, AddrReg& areg, uint32_t inc) {
    if (inc != 0) belay::device::unsupported("LoadUnAlign", "with an inc other than 0 is not supported");
    LoadUnAlign(dstReg, ureg, belay::device::movedBy(srcAddr, areg.bytes));
}
template <typename T = DefaultType, BELAY_REG_OPERANDS>
BELAY_INLINE void Load(U& dstReg, P* srcAddr) {
    using namespace belay::device;
    load(loadOf(RegisterOp::Load, {}, dstReg, srcAddr), srcAddr);
}

#define BELAY_REG_GATHER(name, ...)                                                                                  \
    template <__VA_ARGS__, BELAY_REG_OPERANDS, typename Index>                                                       \
    BELAY_INLINE void name(U& dstReg, P* baseAddr, Index& index, MaskReg& mask) {                                    \
        using namespace belay::device;                                                                               \
        load(loadOf<U>(RegisterOp::name, {}, dstReg, baseAddr, nullptr, &mask, scalarBits(kShapeOf<Index>), &index), \
             baseAddr);                                                                                              \
    }
BELAY_REG_GATHER(Gather, typename T0 = DefaultType, typename T1 = DefaultType, typename T2 = DefaultType)
BELAY_REG_GATHER(GatherB, typename T = DefaultType)
#undef BELAY_REG_GATHER

template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreAlign(P* dstAddr, U& srcReg, MaskReg& mask) {
    using namespace belay::device;
    storeFrom(RegisterOp::StoreAlign, modes(dist), dstAddr, srcReg, nullptr, &mask);
}
template <typename T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreAlign(P*& dstAddr, U& srcReg, int32_t postUpdateStride, MaskReg& mask) {
    using namespace belay::device;
    StoreAlign<T, dist>(postAddress<postMode>(dstAddr, postUpdateStride * kSizeOf<P>), srcReg, mask);
}
template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreAlign(P* dstAddr, U& srcReg, AddrReg offset, MaskReg& mask) {
    StoreAlign<T, dist>(belay::device::movedBy(dstAddr, offset.bytes), srcReg, mask);
}

template <typename T = DefaultType, StoreDist dist, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreAlign(P* dstAddr, U& srcReg0, U& srcReg1, MaskReg& mask) {
    using namespace belay::device;
    storeFrom(RegisterOp::StoreAlign, modes(dist), dstAddr, srcReg0, &srcReg1, &mask);
}
template <typename T = DefaultType, StoreDist dist, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreAlign(P* dstAddr, U& srcReg0, U& srcReg1, AddrReg offset, MaskReg& mask) {
    StoreAlign<T, dist>(belay::device::movedBy(dstAddr, offset.bytes), srcReg0, srcReg1, mask);
}

template <typename T = DefaultType, DataCopyMode dataMode, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreAlign(P* dstAddr, U& srcReg, uint32_t dataBlockStride, MaskReg& mask) {
    using namespace belay::device;
    storeFrom(RegisterOp::StoreBlocks, {}, dstAddr, srcReg, nullptr, &mask, dataBlockStride);
}
template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreAlign(P*& dstAddr, U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride, MaskReg& mask) {
    P* const to =
        belay::device::postAddress<postMode>(dstAddr, int64_t{ONE_BLK_SIZE} * static_cast<int32_t>(repeatStride));
    StoreAlign<T, dataMode>(to, srcReg, dataBlockStride, mask);
}

template <typename T = DefaultType, MaskDist dist = MaskDist::DIST_NORM, typename P>
BELAY_INLINE void StoreAlign(P* dstAddr, MaskReg& mask, AddrReg offset = {}) {
    using namespace belay::device;
    storeFrom(RegisterOp::StoreMask, modes(dist), movedBy(dstAddr, offset.bytes), mask, nullptr, nullptr);
}
template <typename T = DefaultType, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM, typename P>
BELAY_INLINE void StoreAlign(P*& dstAddr, MaskReg& mask, int32_t offset) {
    StoreAlign<T, dist>(belay::device::postAddress<postMode>(dstAddr, offset), mask);
}

template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreUnAlign(P*& dstAddr, U& srcReg, UnalignRegForStore& ureg, uint32_t postUpdateStride) {
    using namespace belay::device;
    storeFrom(RegisterOp::StoreUnAlign, {}, updatedAddress<postMode>(dstAddr, postUpdateStride * kSizeOf<P>), srcReg,
              nullptr, nullptr, postUpdateStride, &ureg);
}
// Stores a whole register, and moves the offset past it.
template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreUnAlign(P*& dstAddr, U& srcReg, UnalignRegForStore& ureg, AddrReg& areg) {
    P* to = belay::device::movedBy(dstAddr, areg.bytes);
    StoreUnAlign<T, postMode>(to, srcReg, ureg, sizeof(U) / sizeof(P));
    areg.bytes += static_cast<int32_t>(sizeof(U));
}
// Stores what Squeeze has counted, after what it counted before.
template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, BELAY_REG_OPERANDS>
BELAY_INLINE void StoreUnAlign(P* dstAddr, U& srcReg, UnalignRegForStore& ureg) {
    using namespace belay::device;
    storeFrom(RegisterOp::StoreSqueezed, modes(postMode), dstAddr, srcReg, nullptr, nullptr, 0, &ureg);
}
template <typename T = DefaultType, typename P>
BELAY_INLINE void StoreUnAlign(P*& dstAddr, MaskReg& mask, UnalignRegForStore& ureg) {
    using namespace belay::device;
    storeFrom(RegisterOp::StoreMaskUnAlign, {},
              postAddress<PostLiteral::POST_MODE_UPDATE>(dstAddr, sizeof(mask) / sizeof(P)), mask, nullptr, nullptr, 0,
              &ureg);
}

template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename P>
BELAY_INLINE void StoreUnAlignPost(P*& dstAddr, UnalignRegForStore& ureg, int32_t postUpdateStride) {
    using namespace belay::device;
    store(kStoreRest<P>, postAddress<postMode>(dstAddr, postUpdateStride * kSizeOf<P>), &ureg);
}
template <typename T = DefaultType, typename P>
BELAY_INLINE void StoreUnAlignPost(P*& dstAddr, UnalignRegForStore& ureg, AddrReg& areg) {
    using namespace belay::device;
    store(kStoreRest<P>, movedBy(dstAddr, areg.bytes), &ureg);
}
template <typename T = DefaultType, typename P>
BELAY_INLINE void StoreUnAlignPost(P* dstAddr, UnalignRegForStore& ureg) {
    belay::device::storeSqueezedRest(belay::device::kStoreRest<P>, dstAddr, ureg);
}

template <typename T = DefaultType, BELAY_REG_OPERANDS>
BELAY_INLINE void Store(P* dstAddr, U& srcReg, uint32_t count = belay::device::kRegisterBytes / sizeof(P)) {
    belay::device::storeFrom(belay::device::RegisterOp::Store, {}, dstAddr, srcReg, nullptr, nullptr, count);
}

template <typename T = DefaultType, typename IndexT = DefaultType, BELAY_REG_OPERANDS, typename Index>
BELAY_INLINE void Scatter(P* baseAddr, U& srcReg, Index& index, MaskReg& mask) {
    using namespace belay::device;
    storeFrom(RegisterOp::Scatter, {}, baseAddr, srcReg, &index, &mask, scalarBits(kShapeOf<Index>));
}

}  // namespace AscendC::Reg

#undef BELAY_REG_OPERANDS
