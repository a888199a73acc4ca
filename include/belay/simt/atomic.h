// Atomic updates of UB and global memory by SIMT threads. Each returns what was there before.
#pragma once

#include "belay/simt/warp.h"

namespace belay::simt {

using device::AtomicOp;
using device::Unqualified;

template <AtomicOp op, typename T>
constexpr bool hasAtomic() {
    const bool isInteger = std::is_integral_v<T> && sizeof(T) >= sizeof(int32_t);
    if (op == AtomicOp::Inc || op == AtomicOp::Dec) return isInteger && std::is_unsigned_v<T>;
    if (op == AtomicOp::And || op == AtomicOp::Or || op == AtomicOp::Xor) return isInteger;
    const bool takesNarrow = op == AtomicOp::Add || op == AtomicOp::Max || op == AtomicOp::Min;
    return isInteger || kIsOneOf<T, float, half2, bfloat16x2_t> || (takesNarrow && kIsOneOf<T, half, bfloat16_t>);
}

template <typename T>
using LaneOf = std::conditional_t<std::is_same_v<T, half2>, half,
                                  std::conditional_t<std::is_same_v<T, bfloat16x2_t>, bfloat16_t, T>>;

template <typename T>
constexpr ElementType laneTypeOf() {
    if (std::is_integral_v<T> && sizeof(T) == sizeof(int64_t))
        return std::is_signed_v<T> ? ElementType::Int64 : ElementType::Uint64;
    return kElementType<std::conditional_t<sizeof(T) == sizeof(int64_t), int64_t, LaneOf<T>>>;
}

template <AtomicOp op, typename Target, typename T = Unqualified<Target>>
BELAY_INLINE T atomic(Target* address, T value, T compared) {
    constexpr PointerSpace kSpace = device::Pointed<Target>::kSpace;
    static_assert(hasAtomic<op, T>(), "this atomic operation does not exist for this type");
    static_assert(kSpace != PointerSpace::UB || sizeof(T) <= sizeof(int32_t), "UB has no atomics of 64 bits");
    constexpr device::AtomicForm kForm = {op, static_cast<uint8_t>(laneTypeOf<T>()), sizeof(T) / sizeof(LaneOf<T>),
                                          static_cast<uint8_t>(kSpace)};
    return valueOfBits<T>(belayAtomic((const void*)address, kForm, bitsOfValue(value), bitsOfValue(compared), 0));
}

}  // namespace belay::simt

// The C API has scalar atomics of the same names. The second form is preferred to those, and does their work too.
#if defined(__BELAY_DEVICE_PASS__) && !defined(__NPU_COMPILER_INTERNAL_PURE_SIMT__)
#define BELAY_ON_ANY_POINTER(FORM, name, op) \
    FORM(name, op, T, )                      \
    FORM(name, op, __gm__ T, __attribute__((enable_if(true, ""))))
#else
#define BELAY_ON_ANY_POINTER(FORM, name, op) FORM(name, op, T, )
#endif

// A call may state the type of the value.
#define BELAY_UPDATE(name, op, Target, preference)                                          \
    template <typename = void, typename T>                                                  \
    BELAY_INLINE auto name(Target* address, ::belay::simt::Unqualified<T> val) preference { \
        return ::belay::simt::atomic<::belay::simt::AtomicOp::op>(address, val, val);       \
    }
#define BELAY_COMPARED_UPDATE(name, op, Target, preference)                                                           \
    template <typename = void, typename T>                                                                            \
    BELAY_INLINE auto name(Target* address, ::belay::simt::Unqualified<T> compare, ::belay::simt::Unqualified<T> val) \
        preference {                                                                                                  \
        return ::belay::simt::atomic<::belay::simt::AtomicOp::op>(address, val, compare);                             \
    }
#define BELAY_ATOMIC(FORM, cName, cppName, builtin, op) \
    FORM(builtin, op, T, )                              \
    BELAY_ON_ANY_POINTER(FORM, cName, op)               \
    namespace AscendC::Simt {                           \
    FORM(cppName, op, T, )                              \
    }

BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_add, AtomicAdd, atomicAdd, Add)
BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_sub, AtomicSub, atomicSub, Sub)
BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_exch, AtomicExch, atomicExch, Exch)
BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_max, AtomicMax, atomicMax, Max)
BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_min, AtomicMin, atomicMin, Min)
BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_inc, AtomicInc, atomicInc, Inc)
BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_dec, AtomicDec, atomicDec, Dec)
BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_and, AtomicAnd, atomicAnd, And)
BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_or, AtomicOr, atomicOr, Or)
BELAY_ATOMIC(BELAY_UPDATE, asc_atomic_xor, AtomicXor, atomicXOr, Xor)
BELAY_ATOMIC(BELAY_COMPARED_UPDATE, asc_atomic_cas, AtomicCas, atomicCAS, Cas)

#undef BELAY_ATOMIC
#undef BELAY_COMPARED_UPDATE
#undef BELAY_UPDATE
#undef BELAY_ON_ANY_POINTER
