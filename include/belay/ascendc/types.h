// The scalar types, positions and constants that every family of the kernel API uses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "belay/ascendc/block_sizes.h"
#include "belay/element_type.h"
#include "belay/inline.h"
#include "belay/language.h"

#ifdef __BELAY_FRONT_END__
using half = __fp16;
using bfloat16_t = __bf16;

template <>
inline constexpr belay::ElementType belay::kElementType<half> = belay::ElementType::Half;
template <>
inline constexpr belay::ElementType belay::kElementType<bfloat16_t> = belay::ElementType::BFloat16;
template <>
inline constexpr belay::ElementType belay::kElementType<belay::Complex<half>> = belay::ElementType::Complex32;
#else
using half = belay::Half;
using bfloat16_t = belay::BFloat16;
#endif
using fp8_e4m3fn_t = belay::Fp8E4M3;
using fp8_e5m2_t = belay::Fp8E5M2;
using fp8_e8m0_t = belay::PackedByte<belay::ElementType::Fp8E8M0>;
using hifloat8_t = belay::PackedByte<belay::ElementType::HiFloat8>;
using fp4x2_e2m1_t = belay::PackedByte<belay::ElementType::Fp4E2M1>;
using fp4x2_e1m2_t = belay::PackedByte<belay::ElementType::Fp4E1M2>;
using complex32 = belay::Complex<half>;
using complex64 = belay::Complex<float>;

namespace belay::device {

template <typename T>
inline constexpr bool kIsNarrowFloat = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t> ||
                                       std::is_same_v<T, fp8_e4m3fn_t> || std::is_same_v<T, fp8_e5m2_t>;

// The chip has no instruction for these, so they work on the bits.
template <typename T>
constexpr float toFloat(T value) {
    if constexpr (std::is_same_v<T, bfloat16_t>) return BFloat16Format::decode(__builtin_bit_cast(uint16_t, value));
    return static_cast<float>(value);
}
constexpr bfloat16_t toBFloat16(float value) { return __builtin_bit_cast(bfloat16_t, BFloat16Format::encode(value)); }

}  // namespace belay::device

namespace AscendC {

using ::complex32;
using ::complex64;
using int4b_t = belay::PackedByte<belay::ElementType::Int4>;
using TEventID = int8_t;
using TTagType = int32_t;
using TBufHandle = uint8_t*;

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};
using QuePosition = TPosition;

enum class CacheMode { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_LAST = 2, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;

// The element type of a tensor's template argument, which may also be a TensorTrait.
template <typename T, typename = void>
struct PrimitiveOf {
    using Type = T;
};
template <typename T>
struct PrimitiveOf<T, std::void_t<typename T::LiteType>> {
    using Type = typename T::LiteType;
};
template <typename T>
using PrimT = typename PrimitiveOf<T>::Type;

}  // namespace AscendC
