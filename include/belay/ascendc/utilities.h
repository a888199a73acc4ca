// Constants, type tests and rounding helpers that kernels borrow from the vendor's headers.
#pragma once

#include "belay/ascendc/std.h"
#include "belay/ascendc/system.h"

namespace belay::device {

// For the few values that have to be constant expressions. Everything else asks the chip table at run time.
constexpr uint32_t kibOnChip(uint32_t dav2201, uint32_t dav3510, int arch) {
    return (arch == 3510 ? dav3510 : dav2201) * 1024;
}
#ifdef __NPU_ARCH__
constexpr int kCompiledArch = __NPU_ARCH__;
#else
constexpr int kCompiledArch = 2201;
#endif

}  // namespace belay::device

namespace AscendC {

constexpr uint32_t TOTAL_UB_SIZE = belay::device::kibOnChip(192, 248, belay::device::kCompiledArch);
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = belay::device::kibOnChip(184, 248, belay::device::kCompiledArch);
constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;
constexpr uint32_t TOTAL_L0C_SIZE = belay::device::kibOnChip(128, 256, belay::device::kCompiledArch);
// On dav-2201 the end of L1 holds messages between cores.
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - (belay::device::kCompiledArch == 2201 ? 128 : 0);
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;

inline constexpr int32_t K_MAX_DIM = 8;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr uint8_t B8_BYTE_SIZE = 1;
inline constexpr uint8_t B16_BYTE_SIZE = 2;
inline constexpr uint8_t B32_BYTE_SIZE = 4;
inline constexpr uint8_t B64_BYTE_SIZE = 8;
inline constexpr uint32_t ONE_BLOCK_SIZE = 32;
inline constexpr uint32_t ONE_BLK_HALF_NUM = 16;
inline constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
inline constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128;
inline constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr int32_t MAX_REPEAT_TIMES = 255;
inline constexpr uint32_t MAX_REPEAT_HALF_SIZE = ONE_REPEAT_HALF_SIZE * MAX_REPEAT_TIMES;
inline constexpr uint32_t MAX_REPEAT_FLOAT_SIZE = ONE_REPEAT_FLOAT_SIZE * MAX_REPEAT_TIMES;
inline constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
inline constexpr uint32_t BRCB_MAX_REPEAT_SIZE = BRCB_BROADCAST_NUMBER * MAX_REPEAT_TIMES;
inline constexpr int32_t DEFAULT_C0_SIZE = 32;
inline constexpr int32_t BYTE_PER_FRACTAL = 512;
inline constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
inline constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
// The cross-core flags of SyncAll.
inline constexpr uint16_t SYNC_AIC_FLAG = 11;
inline constexpr uint16_t SYNC_AIV_FLAG = 12;
inline constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
inline constexpr uint16_t SYNC_AIV_ONLY_ALL = 14;
inline constexpr uint32_t VECTOR_REG_WIDTH = 256;
inline constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 512;

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
// The vendor gives 0 for these on dav-2201, whose reference does not list them.
static constexpr uint32_t GetUBSizeInBytes() { return belay::device::kCompiledArch == 2201 ? 0 : TOTAL_UB_SIZE; }
#ifdef __ASC_DISABLE_VF_STACK_RESERVED__
static constexpr uint32_t GetRuntimeUBSize() { return GetUBSizeInBytes() + 6 * 1024; }
#else
static constexpr uint32_t GetRuntimeUBSize() { return GetUBSizeInBytes(); }
#endif
static constexpr uint32_t GetVecLen() { return belay::device::kCompiledArch == 2201 ? 0 : VECTOR_REG_WIDTH; }

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t num1, int32_t num2) {
    return num2 == 0 ? 0 : static_cast<int32_t>((int64_t{num1} + num2 - 1) / num2);
}

using TrueType = std::true_type;
using FalseType = std::false_type;

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};

template <typename T, typename U>
inline constexpr bool IsSameTypeV = std::is_same_v<T, U>;

template <typename T, typename... Candidates>
inline constexpr bool IsTypeOneOfV = Std::is_one_of_v<T, Candidates...>;

template <bool condition, typename T, typename U>
struct Conditional : std::conditional<condition, T, U> {};

template <typename... T>
struct Tuple {};

template <typename T, typename... Candidates>
constexpr bool SupportType() {
    return Std::is_one_of_v<T, Candidates...>;
}

template <typename T, int... sizes>
constexpr bool SupportBytes() {
    return ((sizeof(T) == sizes) || ...);
}

template <auto value, auto... candidates>
constexpr bool SupportEnum() {
    return ((value == candidates) || ...);
}

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

template <EngineType engine, auto funPtr, typename... Args>
BELAY_INLINE void Async(Args... args) {
    if (belay::device::coreType() == static_cast<int32_t>(engine)) funPtr(args...);
}

}  // namespace AscendC
