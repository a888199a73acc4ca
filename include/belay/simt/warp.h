// What the lanes of a warp do together. Those take part that reach the same call in the same pass of every loop.
#pragma once

#include "belay/ascendc/pointer.h"
#include "belay/simt/built_in.h"
#include "belay/simt/vector_types.h"

namespace belay::simt {

using device::kWarpSize;
using device::WarpOp;

void offer(WarpOp op, ElementType type, uint64_t value, uint32_t operand, int32_t width);
uint64_t answer();

template <typename T, typename... Listed>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Listed> || ...);

template <typename T>
BELAY_INLINE uint64_t bitsOfValue(const T& value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    return bits;
}

template <typename T>
BELAY_INLINE T valueOfBits(uint64_t bits) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    return value;
}

template <typename T>
BELAY_INLINE T exchange(const char* api, WarpOp op, T value, uint32_t operand = 0, int32_t width = kWarpSize,
                        ElementType type = ElementType::Uint32) {
    offer(op, type, bitsOfValue(value), operand, width);
    belayStop(device::StopKind::Exchange, api);
    return valueOfBits<T>(answer());
}

// Integers narrower than 32 bits are promoted, as they are by the vendor's overloads.
template <typename T>
using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int32_t), int32_t, T>;

template <typename T>
BELAY_INLINE Promoted<T> shuffle(const char* api, WarpOp op, T value, uint32_t operand, int32_t width) {
    static_assert(std::is_integral_v<T> || kIsOneOf<T, float, half, half2, bfloat16_t, bfloat16x2_t>,
                  "a shuffle takes an integer, a float, or one or two of half or bfloat16_t");
    return exchange<Promoted<T>>(api, op, value, operand, width);
}

template <typename T>
BELAY_INLINE Promoted<T> reduce(const char* api, WarpOp op, T value) {
    static_assert(kIsOneOf<Promoted<T>, int32_t, uint32_t, float, half>,
                  "a warp reduces int32_t, uint32_t, float or half");
    return exchange<Promoted<T>>(api, op, value, 0, kWarpSize, kElementType<Promoted<T>>);
}

BELAY_INLINE uint32_t ballot(const char* api, bool predicate) {
    return exchange<uint32_t>(api, WarpOp::Ballot, predicate ? 1 : 0);
}

BELAY_INLINE uint32_t activeMask(const char* api) { return exchange<uint32_t>(api, WarpOp::ActiveMask, 0); }

}  // namespace belay::simt

// Each call has a name in C and one in namespace Simt.
#define BELAY_WARP_CALLS(all, any, vote, active, add, max, min)                                                      \
    BELAY_INLINE int32_t all(int32_t predicate) { return ::belay::simt::ballot(#all, predicate == 0) == 0 ? 1 : 0; } \
    BELAY_INLINE int32_t any(int32_t predicate) { return ::belay::simt::ballot(#any, predicate != 0) != 0 ? 1 : 0; } \
    BELAY_INLINE uint32_t vote(int32_t predicate) { return ::belay::simt::ballot(#vote, predicate != 0); }           \
    BELAY_INLINE uint32_t active() { return ::belay::simt::activeMask(#active); }                                    \
    BELAY_WARP_REDUCTION(add, Add) BELAY_WARP_REDUCTION(max, Max) BELAY_WARP_REDUCTION(min, Min)

#define BELAY_WARP_REDUCTION(name, op)                                       \
    template <typename T>                                                    \
    BELAY_INLINE ::belay::simt::Promoted<T> name(T val) {                    \
        return ::belay::simt::reduce(#name, ::belay::simt::WarpOp::op, val); \
    }

#define BELAY_WARP_SHUFFLE(name, op, Operand)                                                                     \
    template <typename T>                                                                                         \
    BELAY_INLINE ::belay::simt::Promoted<T> name(T var, Operand lane, int32_t width = ::belay::simt::kWarpSize) { \
        return ::belay::simt::shuffle(#name, ::belay::simt::WarpOp::op, var, lane, width);                        \
    }

BELAY_WARP_CALLS(asc_all, asc_any, asc_ballot, asc_activemask, asc_reduce_add, asc_reduce_max, asc_reduce_min)
BELAY_WARP_SHUFFLE(asc_shfl, Shuffle, int32_t)
BELAY_WARP_SHUFFLE(asc_shfl_up, ShuffleUp, uint32_t)
BELAY_WARP_SHUFFLE(asc_shfl_down, ShuffleDown, uint32_t)
BELAY_WARP_SHUFFLE(asc_shfl_xor, ShuffleXor, int32_t)

namespace AscendC::Simt {

BELAY_WARP_CALLS(WarpAllSync, WarpAnySync, WarpBallotSync, WarpActiveMask, WarpReduceAddSync, WarpReduceMaxSync,
                 WarpReduceMinSync)
BELAY_WARP_SHUFFLE(WarpShflSync, Shuffle, int32_t)
BELAY_WARP_SHUFFLE(WarpShflUpSync, ShuffleUp, uint32_t)
BELAY_WARP_SHUFFLE(WarpShflDownSync, ShuffleDown, uint32_t)
BELAY_WARP_SHUFFLE(WarpShflXorSync, ShuffleXor, int32_t)

// Whether all active lanes agree.
BELAY_INLINE int32_t Uni(int32_t predicate) {
    const uint32_t votes = belay::simt::ballot("Uni", predicate != 0);
    const uint32_t active = belay::simt::activeMask("Uni");
    return votes == 0 || votes == active ? 1 : 0;
}

}  // namespace AscendC::Simt

#undef BELAY_WARP_CALLS
#undef BELAY_WARP_REDUCTION
#undef BELAY_WARP_SHUFFLE

BELAY_INLINE int32_t laneid() {
    return static_cast<int32_t>(belay::device::threadBlock->running->rank % belay::simt::kWarpSize);
}
BELAY_INLINE int32_t lanemask_eq() { return static_cast<int32_t>(1U << laneid()); }
BELAY_INLINE int32_t lanemask_lt() { return static_cast<int32_t>((1U << laneid()) - 1); }
BELAY_INLINE int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
BELAY_INLINE int32_t lanemask_ge() { return ~lanemask_lt(); }
BELAY_INLINE int32_t lanemask_gt() { return ~lanemask_le(); }
