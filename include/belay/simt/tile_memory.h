// How the warps of a tile of more than 32 threads meet, through memory that the program lends.
#pragma once

#include "belay/ascendc/print.h"
#include "belay/simt/atomic.h"
#include "belay/simt/memory.h"

namespace belay::simt {

BELAY_INLINE uint32_t rankInBlock() { return device::threadBlock->running->rank; }
BELAY_INLINE uint32_t threadsInBlock() { return built_in::blockDim.x * built_in::blockDim.y * built_in::blockDim.z; }

#define BELAY_GROUP_NEEDS(condition, ...) \
    if (!(condition)) ::belay::device::failWith({#condition, "cooperative_groups.h", __LINE__, __func__}, __VA_ARGS__)

// One for each warp of the block.
struct WarpSlot {
    // Of the one tile, among those of all sizes, whose lower half ends with this warp. It only ever grows.
    uint32_t arrivals;
    uint32_t word;
};

class TileMemory {
public:
    constexpr TileMemory() = default;

    // Every thread of the block takes part.
    template <typename Memory>
    BELAY_INLINE TileMemory(Memory* memory, uint32_t mostThreads)
        : address_(reinterpret_cast<uint64_t>(memory)), space_(device::Pointed<Memory>::kSpace), exists_(true) {
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
        BELAY_GROUP_NEEDS(__isLocal(memory) == 0, "a block_tile_memory must lie in UB or in global memory");
#else
        static_assert(device::Pointed<Memory>::kSpace != PointerSpace::Private,
                      "a block_tile_memory must lie in UB or in global memory");
#endif
        BELAY_GROUP_NEEDS(threadsInBlock() <= mostThreads,
                          "the block has %u threads, but its block_tile_memory is for %u", threadsInBlock(),
                          mostThreads);
        if (laneid() == 0) onSlots([](auto* slots) { slots[rankInBlock() / kWarpSize].arrivals = 0; });
        belayStop(device::StopKind::Barrier, "this_thread_block");
    }

    BELAY_INLINE bool exists() const { return exists_; }

    // A barrier for the running thread's tile, which has that many warps.
    BELAY_INLINE void meet(const char* api, uint32_t warps) const {
        fenceInStep(api, false);
        if (laneid() == 0) {
            onSlots([=](auto* slots) {
                auto* arrivals = &slots[firstWarp(warps) + warps / 2 - 1].arrivals;
                const uint32_t lastOfRound = atomic<AtomicOp::Add>(arrivals, 1U, 1U) | (warps - 1);
                volatile auto* watched = arrivals;
                while (static_cast<int32_t>(*watched - lastOfRound) <= 0) {
                }
            });
        }
        fenceInStep(api, false);
    }

    // The word that lane 0 of one of the tile's warps has.
    BELAY_INLINE uint32_t wordOf(const char* api, uint32_t warps, uint32_t own, uint32_t source) const {
        publish(api, warps, own);
        const uint32_t word = published(warps, source);
        meet(api, warps);
        return word;
    }

    BELAY_INLINE bool holdsForAny(const char* api, uint32_t warps, bool holds) const {
        publish(api, warps, ballot(api, holds));
        // Two warps to a lane cover the largest tile.
        const uint32_t pair = 2 * laneid() % warps;
        const bool found = (published(warps, pair) | published(warps, pair + 1)) != 0;
        meet(api, warps);
        return ballot(api, found) != 0;
    }

private:
    BELAY_INLINE static uint32_t firstWarp(uint32_t warps) { return rankInBlock() / kWarpSize / warps * warps; }

    template <typename Use>
    BELAY_INLINE void onSlots(const Use& use) const {
#ifndef __NPU_COMPILER_INTERNAL_PURE_SIMT__
        if (space_ == PointerSpace::UB) return use(reinterpret_cast<__ubuf__ WarpSlot*>(address_));
#endif
        use(reinterpret_cast<__gm__ WarpSlot*>(address_));
    }

    BELAY_INLINE void publish(const char* api, uint32_t warps, uint32_t word) const {
        if (laneid() == 0) onSlots([=](auto* slots) { slots[rankInBlock() / kWarpSize].word = word; });
        meet(api, warps);
    }

    BELAY_INLINE uint32_t published(uint32_t warps, uint32_t source) const {
        uint32_t word = 0;
        onSlots([&](auto* slots) { word = slots[firstWarp(warps) + source].word; });
        return word;
    }

    uint64_t address_ = 0;
    [[maybe_unused]] PointerSpace space_ = PointerSpace::Private;
    bool exists_ = false;
};

}  // namespace belay::simt
