// Groups of threads: a block, its tiles, and the active lanes of a warp.
#pragma once

#include "belay/simt/tile_memory.h"

namespace belay::simt {

template <typename T>
BELAY_INLINE T groupShuffle(const char* api, WarpOp op, T value, uint32_t operand, int32_t width) {
    static_assert(kIsOneOf<T, int32_t, uint32_t, int64_t, uint64_t, float, half, half2, bfloat16_t, bfloat16x2_t>,
                  "a group shuffles an integer of 32 or 64 bits, a float, or one or two of half or bfloat16_t");
    return shuffle(api, op, value, operand, width);
}

BELAY_INLINE uint32_t withoutLowestLanes(uint32_t lanes, uint32_t count) {
    for (uint32_t i = 0; i < count && lanes != 0; ++i) lanes &= lanes - 1;
    return lanes;
}

// Which of its parent's parts a group is.
struct Share {
    uint32_t rank = 0;
    uint32_t count = 1;
};

BELAY_INLINE Share shareOf(uint32_t parentRank, uint32_t parentSize, uint32_t size) {
    return {parentRank / size, (parentSize + size - 1) / size};
}

// What the functions that make and divide groups need of them.
struct GroupAccess;

}  // namespace belay::simt

namespace cooperative_groups {

enum class group_type : unsigned int { thread_block_type, tiled_group_type, coalesced_group_type };

template <unsigned int MaxBlockSize = 1024>
struct alignas(8) block_tile_memory {
    static_assert(MaxBlockSize > 0 && MaxBlockSize <= belay::device::kMostThreads &&
                      MaxBlockSize % belay::simt::kWarpSize == 0,
                  "a block_tile_memory is for a multiple of 32 threads, up to 2048");
    belay::simt::WarpSlot slots[MaxBlockSize / belay::simt::kWarpSize];
    uint8_t unused[40];  // for the size that it has on the chip
};

// Any group, where its kind is not known when compiling.
class thread_group {
public:
    BELAY_INLINE group_type get_type() const { return type_; }
    BELAY_INLINE unsigned long long size() const { return size_; }
    BELAY_INLINE unsigned long long num_threads() const { return size_; }
    BELAY_INLINE unsigned long long thread_rank() const {
        return isBlock() ? belay::simt::rankInBlock() : __builtin_popcount(lanes_ & lanemask_lt());
    }
    BELAY_INLINE void sync() const {
        if (isBlock()) return belayStop(belay::device::StopKind::Barrier, "sync");
        belay::simt::fenceInStep("sync", false);
    }

protected:
    friend belay::simt::GroupAccess;

    BELAY_INLINE thread_group(group_type type, uint32_t lanes, uint32_t size, belay::simt::Share share = {},
                              belay::simt::TileMemory memory = {})
        : type_(type), lanes_(lanes), size_(size), share_(share), memory_(memory) {}

    BELAY_INLINE bool isBlock() const { return type_ == group_type::thread_block_type; }
    BELAY_INLINE uint32_t votes(const char* api, int predicate) const {
        return belay::simt::ballot(api, predicate != 0) & lanes_;
    }

    group_type type_;
    uint32_t lanes_;  // its members in the running thread's warp
    uint32_t size_;
    belay::simt::Share share_;
    belay::simt::TileMemory memory_;
};

using tiled_group = thread_group;

class thread_block : public thread_group {
public:
    BELAY_INLINE static void sync() { belayStop(belay::device::StopKind::Barrier, "sync"); }
    BELAY_INLINE static unsigned int thread_rank() { return belay::simt::rankInBlock(); }
    BELAY_INLINE static unsigned int size() { return belay::simt::threadsInBlock(); }
    BELAY_INLINE static unsigned int num_threads() { return size(); }
    BELAY_INLINE static dim3 group_index() { return belay::built_in::blockIdx; }
    BELAY_INLINE static dim3 thread_index() { return belay::built_in::threadIdx; }
    BELAY_INLINE static dim3 dim_threads() { return belay::built_in::blockDim; }
    BELAY_INLINE static dim3 group_dim() { return dim_threads(); }

private:
    friend belay::simt::GroupAccess;

    BELAY_INLINE explicit thread_block(belay::simt::TileMemory memory)
        : thread_group(group_type::thread_block_type, ~0U, size(), {}, memory) {}
};

class coalesced_group : public thread_group {
public:
    BELAY_INLINE unsigned long long meta_group_rank() const { return share_.rank; }
    BELAY_INLINE unsigned long long meta_group_size() const { return share_.count; }

    BELAY_INLINE int any(int predicate) const { return votes("any", predicate) != 0 ? 1 : 0; }
    BELAY_INLINE int all(int predicate) const { return votes("all", predicate) == lanes_ ? 1 : 0; }
    // One bit for each rank.
    BELAY_INLINE unsigned int ballot(int predicate) const {
        const uint32_t byLane = votes("ballot", predicate);
        uint32_t byRank = 0;
        for (uint32_t rest = lanes_, bit = 1; rest != 0; rest &= rest - 1, bit *= 2)
            byRank |= (byLane >> __builtin_ctz(rest) & 1) * bit;
        return byRank;
    }

    template <typename T>
    BELAY_INLINE T shfl(T var, int src_rank) const {
        return fromRank("shfl", var, static_cast<uint32_t>(src_rank) % size_);
    }
    template <typename T>
    BELAY_INLINE T shfl_up(T var, unsigned int delta) const {
        return fromRank("shfl_up", var, thread_rank() - delta);
    }
    template <typename T>
    BELAY_INLINE T shfl_down(T var, unsigned int delta) const {
        return fromRank("shfl_down", var, thread_rank() + delta);
    }

private:
    friend belay::simt::GroupAccess;

    BELAY_INLINE coalesced_group(uint32_t lanes, belay::simt::Share share)
        : thread_group(group_type::coalesced_group_type, lanes, __builtin_popcount(lanes), share) {}

    // A rank outside the group gives the thread's own value.
    template <typename T>
    BELAY_INLINE T fromRank(const char* api, T value, uint64_t rank) const {
        const uint32_t lane = rank < size_ ? __builtin_ctz(belay::simt::withoutLowestLanes(lanes_, rank)) : laneid();
        return belay::simt::groupShuffle(api, belay::simt::WarpOp::Shuffle, value, lane, belay::simt::kWarpSize);
    }
};

template <unsigned int Size, typename ParentT = void>
class thread_block_tile : public thread_group {
    static_assert(Size != 0 && (Size & (Size - 1)) == 0 && Size <= belay::device::kMostThreads,
                  "the size of a tile is a power of two, up to 2048");
    static constexpr uint32_t kWarps = Size / belay::simt::kWarpSize;
    static constexpr bool kIsInOneWarp = kWarps <= 1;

public:
    // A tile may forget the type of its parent.
    template <typename Other, typename Own = ParentT, std::enable_if_t<std::is_void_v<Own>, int> = 0>
    BELAY_INLINE thread_block_tile(const thread_block_tile<Size, Other>& g) : thread_group(g) {}

    BELAY_SHARED_INLINE static constexpr unsigned long long size() { return Size; }
    BELAY_SHARED_INLINE static constexpr unsigned long long num_threads() { return Size; }
    BELAY_INLINE static unsigned long long thread_rank() { return belay::simt::rankInBlock() % Size; }
    BELAY_INLINE unsigned int meta_group_rank() const { return share_.rank; }
    BELAY_INLINE unsigned int meta_group_size() const { return share_.count; }

    BELAY_INLINE void sync() const {
        if constexpr (kIsInOneWarp) {
            belay::simt::fenceInStep("sync", false);
        } else {
            memory_.meet("sync", kWarps);
        }
    }

    BELAY_INLINE int any(int predicate) const {
        if constexpr (kIsInOneWarp) {
            return votes("any", predicate) != 0 ? 1 : 0;
        } else {
            return memory_.holdsForAny("any", kWarps, predicate != 0) ? 1 : 0;
        }
    }

    BELAY_INLINE int all(int predicate) const {
        if constexpr (kIsInOneWarp) {
            return votes("all", predicate) == lanes_ ? 1 : 0;
        } else {
            return memory_.holdsForAny("all", kWarps, predicate == 0) ? 0 : 1;
        }
    }

    BELAY_INLINE unsigned int ballot(int predicate) const {
        static_assert(kIsInOneWarp, "a tile of more than 32 threads has no ballot");
        return votes("ballot", predicate) >> __builtin_ctz(lanes_);
    }

    template <typename T>
    BELAY_INLINE T shfl(T var, int src_rank) const {
        using namespace belay::simt;
        const uint32_t rank = static_cast<uint32_t>(src_rank) % Size;
        if constexpr (kIsInOneWarp) {
            return groupShuffle("shfl", WarpOp::Shuffle, var, rank, Size);
        } else {
            const uint64_t ofWarp =
                bitsOfValue(groupShuffle("shfl", WarpOp::Shuffle, var, rank % kWarpSize, kWarpSize));
            uint64_t bits = memory_.wordOf("shfl", kWarps, static_cast<uint32_t>(ofWarp), rank / kWarpSize);
            if constexpr (sizeof(T) > sizeof(uint32_t))
                bits |= uint64_t{memory_.wordOf("shfl", kWarps, ofWarp >> 32, rank / kWarpSize)} << 32;
            return valueOfBits<T>(bits);
        }
    }

#define BELAY_TILE_SHUFFLE(name, op)                                                          \
    template <typename T>                                                                     \
    BELAY_INLINE T name(T var, unsigned int operand) const {                                  \
        static_assert(kIsInOneWarp, "a tile of more than 32 threads has no " #name);          \
        return belay::simt::groupShuffle(#name, belay::simt::WarpOp::op, var, operand, Size); \
    }
    BELAY_TILE_SHUFFLE(shfl_up, ShuffleUp)
    BELAY_TILE_SHUFFLE(shfl_down, ShuffleDown)
    BELAY_TILE_SHUFFLE(shfl_xor, ShuffleXor)
#undef BELAY_TILE_SHUFFLE

private:
    friend belay::simt::GroupAccess;

    BELAY_INLINE thread_block_tile(uint32_t lanes, belay::simt::Share share, belay::simt::TileMemory memory)
        : thread_group(group_type::tiled_group_type, lanes, Size, share, memory) {}
};

}  // namespace cooperative_groups

struct belay::simt::GroupAccess {
    using Group = cooperative_groups::thread_group;
    using Coalesced = cooperative_groups::coalesced_group;

    template <typename Made, typename... Arguments>
    BELAY_INLINE static Made make(Arguments... arguments) {
        return Made(arguments...);
    }

    // The first `count` lanes of the running thread's tile.
    BELAY_INLINE static uint32_t lanesOfTile(uint32_t size, uint32_t count) {
        return count >= kWarpSize ? ~0U : ((1U << count) - 1) << laneid() / size * size;
    }

    template <unsigned int size, typename Parent>
    BELAY_INLINE static auto tileOf(const Parent& parent) {
        if constexpr (size > kWarpSize) {
            BELAY_GROUP_NEEDS(parent.memory_.exists(),
                              "a tile of %u threads needs a block from this_thread_block(scratch)", size);
            BELAY_GROUP_NEEDS(parent.size() % size == 0, "tiles of %u threads do not divide a group of %u", size,
                              parent.size_);
        }
        return cooperative_groups::thread_block_tile<size, Parent>(
            lanesOfTile(size, size), shareOf(parent.thread_rank(), parent.size(), size), parent.memory_);
    }

    BELAY_INLINE static void requireTileSize(uint32_t size) {
        BELAY_GROUP_NEEDS(size <= kWarpSize && __builtin_popcount(size) == 1,
                          "tiled_partition takes a power of two up to 32 at run time, not %u", size);
    }

    // The last may be short.
    BELAY_INLINE static Group partOfBlock(uint32_t size) {
        requireTileSize(size);
        const uint32_t rest = threadsInBlock() - rankInBlock() / size * size, count = rest < size ? rest : size;
        return {cooperative_groups::group_type::tiled_group_type, lanesOfTile(size, count), count};
    }

    BELAY_INLINE static Coalesced partOfLanes(const Group& parent, uint32_t size) {
        requireTileSize(size);
        if (parent.size_ <= size) return {parent.lanes_, parent.share_};
        const Share share = shareOf(parent.thread_rank(), parent.size_, size);
        const uint32_t fromFirst = withoutLowestLanes(parent.lanes_, share.rank * size);
        return {fromFirst ^ withoutLowestLanes(fromFirst, size), share};
    }

    BELAY_INLINE static Coalesced sideOf(const Group& parent, bool side) {
        const uint32_t yes = parent.votes("binary_partition", side ? 1 : 0), no = parent.lanes_ ^ yes;
        return {side ? yes : no, yes == 0 || no == 0 ? Share{} : Share{side ? 1U : 0U, 2}};
    }
};

namespace cooperative_groups {

BELAY_INLINE thread_block this_thread_block() {
    return belay::simt::GroupAccess::make<thread_block>(belay::simt::TileMemory());
}

#define BELAY_BLOCK_WITH_MEMORY(space)                                                                        \
    template <unsigned int MaxBlockSize>                                                                      \
    BELAY_INLINE thread_block this_thread_block(space block_tile_memory<MaxBlockSize>& scratch) {             \
        return belay::simt::GroupAccess::make<thread_block>(belay::simt::TileMemory(&scratch, MaxBlockSize)); \
    }
BELAY_BLOCK_WITH_MEMORY()
#if defined(__BELAY_DEVICE_PASS__) && !defined(__NPU_COMPILER_INTERNAL_PURE_SIMT__)
BELAY_BLOCK_WITH_MEMORY(__gm__)
BELAY_BLOCK_WITH_MEMORY(__ubuf__)
#endif
#undef BELAY_BLOCK_WITH_MEMORY

BELAY_INLINE coalesced_group coalesced_threads() {
    return belay::simt::GroupAccess::make<coalesced_group>(belay::simt::activeMask("coalesced_threads"),
                                                           belay::simt::Share{});
}

template <unsigned int Size, typename ParentT>
BELAY_INLINE thread_block_tile<Size, ParentT> tiled_partition(const ParentT& g) {
    if constexpr (!std::is_same_v<ParentT, thread_block>)
        static_assert(Size < ParentT::size(), "a tile must be smaller than the tile that it is part of");
    return belay::simt::GroupAccess::tileOf<Size>(g);
}

BELAY_INLINE coalesced_group tiled_partition(const coalesced_group& parent, unsigned int tilesz) {
    return belay::simt::GroupAccess::partOfLanes(parent, tilesz);
}

BELAY_INLINE thread_group tiled_partition(const thread_group& parent, unsigned int tilesz) {
    if (parent.get_type() == group_type::coalesced_group_type)
        return belay::simt::GroupAccess::partOfLanes(parent, tilesz);
    return belay::simt::GroupAccess::partOfBlock(tilesz);
}

BELAY_INLINE coalesced_group binary_partition(const coalesced_group& g, bool pred) {
    return belay::simt::GroupAccess::sideOf(g, pred);
}

template <unsigned int Size, typename ParentT>
BELAY_INLINE coalesced_group binary_partition(const thread_block_tile<Size, ParentT>& g, bool pred) {
    static_assert(Size <= belay::simt::kWarpSize, "a tile of more than 32 threads has no binary_partition");
    return belay::simt::GroupAccess::sideOf(g, pred);
}

}  // namespace cooperative_groups

#undef BELAY_GROUP_NEEDS
