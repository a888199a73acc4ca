// The builtins of dav-3510 that move registers and masks to and from UB.
//
// An offset counts elements, or for a mask bytes. With POST_UPDATE the call uses the pointer as it is, and then adds
// the offset to it.
#pragma once

#include "belay/reg/builtin_modes.h"

namespace belay::device {

// The two strides of vsldb and vsstb, in blocks.
constexpr uint16_t blockStrideOf(uint32_t strides) { return static_cast<uint16_t>(strides >> 16); }
constexpr int64_t repeatBytesOf(uint32_t strides) { return int64_t{AscendC::ONE_BLK_SIZE} * (strides & 0xFFFF); }

// The library has a short way for a register that is stored as it is.
template <typename R>
constexpr RegisterOptions storeOptions(StoreDist dist) {
    const StoreDist plain = byWidth<R>(StoreDist::DIST_NORM_B8, StoreDist::DIST_NORM_B16, StoreDist::DIST_NORM_B32);
    return modes(dist == plain && sizeof(LaneOf<R>) <= 4 ? StoreDist::DIST_NORM : dist);
}

}  // namespace belay::device

namespace belay::builtin {

#define BELAY_MOVES(name)                                      \
    template <typename R, typename P, device::IfVector<R> = 0> \
    BELAY_REG_CALL void name
#define BELAY_POINTS(name) \
    template <typename P>  \
    BELAY_REG_CALL void name
#define BELAY_INDEXED(name)                                                    \
    template <typename R, typename P, typename Index, device::IfVector<R> = 0> \
    BELAY_REG_CALL void name
#define BELAY_LOAD(op) device::loadStep<device::RegisterOp::op>
#define BELAY_STORE(op) device::storeStep<device::RegisterOp::op>

// clang-format off
#define BELAY_ALIGNED(load, store, loadMask, storeMask, Pointer, Offset, address, maskAddress, ...)                    \
    BELAY_MOVES(load)(R& dst, Pointer ub, Offset offset, device::LoadDist dist __VA_ARGS__) {                          \
        BELAY_LOAD(LoadAlign)(#load, device::modes(dist), dst, address);                                               \
    }                                                                                                                  \
    BELAY_MOVES(load)(R& dst0, device::VectorOf<R>& dst1, Pointer ub, Offset offset,                                   \
                      device::LoadDist dist __VA_ARGS__) {                                                             \
        BELAY_LOAD(LoadAlign)(#load, device::modes(dist), dst0, address, &dst1);                                       \
    }                                                                                                                  \
    BELAY_MOVES(store)(const R& src, Pointer ub, Offset offset, device::StoreDist dist,                                \
                       const vector_bool& mask __VA_ARGS__) {                                                          \
        BELAY_STORE(StoreAlign)(#store, device::storeOptions<R>(dist), address, src, nullptr, &mask);                  \
    }                                                                                                                  \
    BELAY_POINTS(loadMask)(vector_bool& dst, Pointer ub, Offset offset, device::MaskDist dist __VA_ARGS__) {           \
        BELAY_LOAD(LoadMask)(#loadMask, device::modes(dist), dst, maskAddress);                                        \
    }                                                                                                                  \
    BELAY_POINTS(storeMask)(const vector_bool& src, Pointer ub, Offset offset, device::MaskDist dist __VA_ARGS__) {    \
        BELAY_STORE(StoreMask)(#storeMask, device::modes(dist), maskAddress, src, nullptr, nullptr);                   \
    }
BELAY_ALIGNED(vlds, vsts, plds, psts, P*, int32_t, device::movedBy(ub, offset * device::kSizeOf<P>),
              device::movedBy(ub, offset), )
BELAY_ALIGNED(vlds, vsts, plds, psts, P*&, int32_t, device::advance(ub, offset * device::kSizeOf<P>),
              device::advance(ub, offset), , device::PostUpdate)
BELAY_ALIGNED(vld, vst, pld, pst, P*, vector_address, device::movedBy(ub, offset.bytes),
              device::movedBy(ub, offset.bytes), )

BELAY_MOVES(vsts)(const R& src0, const device::VectorOf<R>& src1, P* ub, int32_t offset, device::StoreDist dist,
                  const vector_bool& mask) {
    BELAY_STORE(StoreAlign)("vsts", device::modes(dist), device::movedBy(ub, offset * device::kSizeOf<P>), src0, &src1,
                            &mask);
}
BELAY_MOVES(vst)(const R& src0, const device::VectorOf<R>& src1, P* ub, vector_address offset, device::StoreDist dist,
                 const vector_bool& mask) {
    BELAY_STORE(StoreAlign)("vst", device::modes(dist), device::movedBy(ub, offset.bytes), src0, &src1, &mask);
}

#define BELAY_STRIDED(Pointer, move, ...)                                                                              \
    BELAY_MOVES(vsldb)(R& dst, Pointer ub, uint32_t strides, const vector_bool& mask __VA_ARGS__) {                    \
        device::loadBlocks("vsldb", dst, device::move(ub, device::repeatBytesOf(strides)),                             \
                           device::blockStrideOf(strides), mask);                                                      \
    }                                                                                                                  \
    BELAY_MOVES(vsstb)(const R& src, Pointer ub, uint32_t strides, const vector_bool& mask __VA_ARGS__) {              \
        BELAY_STORE(StoreBlocks)("vsstb", {}, device::move(ub, device::repeatBytesOf(strides)), src, nullptr, &mask,   \
                                 device::blockStrideOf(strides));                                                      \
    }
BELAY_STRIDED(P*, movedBy, )
BELAY_STRIDED(P*&, advance, , device::PostUpdate)

BELAY_POINTS(vldas)(vector_align& ureg, P* ub) { device::primeLoad(ureg, ub, "vldas"); }
BELAY_POINTS(vlda)(vector_align& ureg, P* ub, vector_address offset) {
    device::primeLoad(ureg, device::movedBy(ub, offset.bytes), "vlda");
}
BELAY_MOVES(vldus)(R& dst, vector_align& ureg, P* ub) { device::loadUnaligned("vldus", dst, ureg, ub); }
BELAY_MOVES(vldus)(R& dst, vector_align& ureg, P*& ub, int32_t offset, device::PostUpdate) {
    device::loadUnaligned("vldus", dst, ureg, device::advance(ub, offset * device::kSizeOf<P>));
}
BELAY_MOVES(vldu)(R& dst, vector_align& ureg, vector_address& offset, P* ub, uint32_t increment) {
    device::loadUnaligned("vldu", dst, ureg, device::movedBy(ub, offset.bytes), increment);
}

BELAY_MOVES(vstus)(vector_align& ureg, uint32_t count, const R& src, P* ub) {
    BELAY_STORE(StoreUnAlign)("vstus", {}, ub, src, nullptr, nullptr, count, &ureg);
}
BELAY_MOVES(vstus)(vector_align& ureg, uint32_t count, const R& src, P*& ub, device::PostUpdate) {
    BELAY_STORE(StoreUnAlign)("vstus", {}, device::advance(ub, count * device::kSizeOf<P>), src, nullptr, nullptr,
                              count, &ureg);
}
BELAY_MOVES(vstu)(vector_align& ureg, vector_address& offset, const R& src, P* ub, device::PostUpdate) {
    device::storeUnalignedAt("vstu", ub, offset, src, ureg);
}
// Stores what vsqz has counted, after what it counted before.
BELAY_MOVES(vstur)(vector_align& ureg, const R& src, P* ub, device::PostUpdate) {
    BELAY_STORE(StoreSqueezed)("vstur", device::modes(AscendC::Reg::PostLiteral::POST_MODE_UPDATE), ub, src, nullptr,
                               nullptr, 0, &ureg);
}
BELAY_POINTS(pstu)(vector_align& ureg, const vector_bool& src, P*& ub) {
    device::storeMaskUnaligned("pstu", device::advance(ub, sizeof(src) / sizeof(P)), src, ureg);
}

// These store what the others have held back of their last block.
BELAY_POINTS(vstas)(vector_align& ureg, P* ub, int32_t offset) {
    device::storeRest("vstas", device::movedBy(ub, offset * device::kSizeOf<P>), ureg);
}
BELAY_POINTS(vstas)(vector_align& ureg, P*& ub, int32_t offset, device::PostUpdate) {
    device::storeRest("vstas", device::advance(ub, offset * device::kSizeOf<P>), ureg);
}
BELAY_POINTS(vsta)(vector_align& ureg, P* ub, vector_address offset) {
    device::storeRest("vsta", device::movedBy(ub, offset.bytes), ureg);
}
BELAY_POINTS(vstar)(vector_align& ureg, P* ub) { device::storeSqueezedRest(device::restCall("vstar", ub), ub, ureg); }

BELAY_INDEXED(vgather2)(R& dst, P* base, const Index& index, const vector_bool& mask) {
    device::gatherStep<device::RegisterOp::Gather>("vgather2", dst, base, index, mask);
}
BELAY_INDEXED(vgather2_bc)(R&, P*, const Index&, const vector_bool&) {
    static_assert(sizeof(R) == 0, "vgather2_bc is not supported: the reference does not say which lanes it fills");
}
BELAY_MOVES(vgatherb)(R& dst, P* base, const vector_u32& offsets, const vector_bool& mask = device::everyLane()) {
    device::gatherStep<device::RegisterOp::GatherB>("vgatherb", dst, base, offsets, mask);
}
BELAY_INDEXED(vscatter)(const R& src, P* base, const Index& index, const vector_bool& mask) {
    device::scatterStep("vscatter", base, src, index, mask);
}
// clang-format on

#undef BELAY_STRIDED
#undef BELAY_ALIGNED
#undef BELAY_STORE
#undef BELAY_LOAD
#undef BELAY_INDEXED
#undef BELAY_POINTS
#undef BELAY_MOVES

}  // namespace belay::builtin
