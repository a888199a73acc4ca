// The C API's names for registers, and the sets of types that its calls on them take.
#pragma once

#include "belay/c/types.h"
#include "belay/reg/builtin_compute.h"
#include "belay/reg/builtin_memory.h"
#include "belay/reg/function.h"

using vector_int8_t = vector_s8;
using vector_uint8_t = vector_u8;
using vector_int16_t = vector_s16;
using vector_uint16_t = vector_u16;
using vector_int32_t = vector_s32;
using vector_uint32_t = vector_u32;
using vector_int64_t = vector_s64;
using vector_uint64_t = vector_u64;
using vector_half = vector_f16;
using vector_bfloat16_t = vector_bf16;
using vector_float = vector_f32;
using vector_int4x2_t = vector_s4x2;
using vector_hifloat8_t = vector_hif8;
using vector_fp8_e4m3fn_t = vector_f8e4m3;
using vector_fp8_e5m2_t = vector_f8e5m2;
using vector_fp8_e8m0_t = vector_f8e8m0;
using vector_fp4x2_e2m1_t = vector_f4e2m1x2;
using vector_fp4x2_e1m2_t = vector_f4e1m2x2;
using vector_load_unalign = vector_align;
using vector_store_unalign = vector_align;
using addr_reg = vector_address;
using iter_reg [[deprecated("use addr_reg")]] = addr_reg;

namespace belay::device::lanes {

inline constexpr TypeSet kInt8 = ElementType::Int8;
inline constexpr TypeSet kInt32 = ElementType::Int32;
inline constexpr TypeSet kInt64 = ElementType::Int64;
inline constexpr TypeSet kFloat = ElementType::Float;
inline constexpr TypeSet kBFloat16 = ElementType::BFloat16;
inline constexpr TypeSet kHiFloat8 = ElementType::HiFloat8;
inline constexpr TypeSet kScales = ElementType::Fp8E8M0;
inline constexpr TypeSet kFloat8 = {ElementType::Fp8E4M3, ElementType::Fp8E5M2};
inline constexpr TypeSet kNibbles = {ElementType::Int4, ElementType::Fp4E2M1, ElementType::Fp4E1M2};
inline constexpr TypeSet kReals = {ElementType::Half, ElementType::Float};

inline constexpr TypeSet kBytes = {ElementType::Int8, ElementType::Uint8};
inline constexpr TypeSet kShorts = {ElementType::Int16, ElementType::Uint16};
inline constexpr TypeSet kWords = {ElementType::Int32, ElementType::Uint32};
inline constexpr TypeSet kLongs = {ElementType::Int64, ElementType::Uint64};
inline constexpr TypeSet kIntegers = kBytes | kShorts | kWords;
inline constexpr TypeSet kPackable = {ElementType::Uint16, ElementType::Uint32};
inline constexpr TypeSet kSigned = kInt8 | ElementType::Int16 | kInt32 | kReals;
inline constexpr TypeSet kSummable = kShorts | kWords | kReals;
inline constexpr TypeSet kNumbers = kIntegers | kReals | kBFloat16;
// All that has one element of up to 32 bits in a lane.
inline constexpr TypeSet kElements = kNumbers | kFloat8 | kScales | kHiFloat8;

inline constexpr TypeSet kB8 = kBytes | kFloat8 | kScales | kHiFloat8 | kNibbles;
inline constexpr TypeSet kB16 = kShorts | ElementType::Half | kBFloat16;
inline constexpr TypeSet kB32 = kWords | kFloat;
inline constexpr TypeSet kUpToB32 = kB8 | kB16 | kB32;

}  // namespace belay::device::lanes

// These serve the headers of the register calls, whose templates call their register's type R.
#define BELAY_C_REG(name)                                 \
    template <typename R, belay::device::IfVector<R> = 0> \
    BELAY_REG_CALL void name
// A family takes one of these two as its Head: for a name in use, or for one that `current` has replaced.
#define BELAY_C_REG_NEW(name, current) BELAY_C_REG(name)
#define BELAY_C_REG_OLD(name, current)                    \
    template <typename R, belay::device::IfVector<R> = 0> \
    [[deprecated("use " #current)]] BELAY_REG_CALL void name
#define BELAY_C_VECTOR belay::device::VectorOf<R>
#define BELAY_C_LANE belay::device::LaneOf<R>
// Opens a body, and puts the library's names in scope.
#define BELAY_C_TAKES(name, types)        \
    using namespace belay::device;        \
    using namespace belay::device::lanes; \
    static_assert((types).contains(kOneShape<R>.type), #name " does not take registers of this type in this form")

namespace belay::device {

// Elements, or an address register.
struct RegisterOffset {
    constexpr RegisterOffset(int32_t offset = 0) : count(offset), inBytes(false) {}
    constexpr RegisterOffset(vector_address offset) : count(offset.bytes), inBytes(true) {}

    template <typename P>
    BELAY_INLINE P* from(P* base) const {
        return movedBy(base, inBytes ? count : count * kSizeOf<P>);
    }

    int32_t count;
    bool inBytes;
};

template <typename R>
using IndexFor = Vector<std::conditional_t<sizeof(LaneOf<R>) == 4, uint32_t, uint16_t>>;

}  // namespace belay::device
