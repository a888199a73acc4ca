// Names of the vendor's implementation that are not in its reference, but that production kernels use.
#pragma once

#include "belay/ascendc/builtin_vector.h"
#include "belay/ascendc/lanes.h"
#include "belay/ascendc/utilities.h"

// Hints to the vendor's compiler, and a prefetch of instructions.
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __no_simd_vf_fusion__
#define PRELOAD(length) static_cast<void>(length)

// Libraries define a variable of this type for the vendor's runtime to fill.
struct OpSystemRunCfg {
    uint64_t l2Cacheoffset;
};

namespace belay::device {
struct LowBits {
    constexpr LowBits(uint16_t value) : bits(value) {}
    uint16_t bits;
};
}  // namespace belay::device

// Found only where the program has no name of its own.
namespace belay::built_in {
using float16_t = half;
using float32_t = float;
constexpr int32_t get_repeat_ceiling(int32_t count, int32_t perRepeat) {
    return AscendC::CeilDivision(count, perRepeat);
}
}  // namespace belay::built_in

namespace AscendC {

constexpr int32_t HALF_FACTOR = 2;
constexpr uint32_t F32_NEG_INF = 0xFF800000;
constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

template <typename T>
struct SizeOfBits {
    static constexpr uint32_t value = belay::bitsOf(belay::kElementType<T>) == 4 ? 4 : sizeof(T) * ONE_BYTE_BIT_SIZE;
};

// The elements in a row of a fractal.
template <typename T>
constexpr int32_t AuxGetC0Size() {
    return SizeOfBits<T>::value > 32 ? 16 : DEFAULT_C0_SIZE * ONE_BYTE_BIT_SIZE / SizeOfBits<T>::value;
}

// Their operands keep only 16 bits, as the vendor's do. A program may have its own where it leaves out the vendor's
// header for Matmul, so any other overload is a better match.
constexpr uint16_t CeilDiv(belay::device::LowBits value, belay::device::LowBits unit) {
    return DivCeil(value.bits, unit.bits);
}
constexpr uint16_t CeilAlign(belay::device::LowBits value, belay::device::LowBits unit) {
    return AlignUp(value.bits, unit.bits);
}

struct AscendCUtils {
    static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t elementBytes) { return DEFAULT_C0_SIZE / elementBytes; }
    static constexpr int32_t GetDefaultBlockNum() { return DEFAULT_BLK_NUM; }
    // 1 lets half and bfloat16 results be infinite or NaN; anything else saturates them.
    BELAY_INLINE static void SetOverflow(uint64_t ctrlValue) { SetCtrlSpr<48, 48>(ctrlValue == 1 ? 1 : 0); }
    BELAY_INLINE static int64_t GetRsvdCnt() { return get_rsvd_cnt(); }

    template <typename T, bool isSetMask = true>
    BELAY_INLINE static void SetMask(uint64_t maskHigh, uint64_t maskLow) {
        if constexpr (isSetMask) SetVectorMask<T>(maskHigh, maskLow);
    }
    template <typename T, bool isSetMask = true>
    BELAY_INLINE static void SetMask(int32_t len) {
        constexpr int32_t kMostLanes = 128;
        if constexpr (isSetMask) SetVectorMask<T>(len < kMostLanes ? len : kMostLanes);
    }
    template <bool isSetMask = true>
    BELAY_INLINE static void ResetMask() {
        if constexpr (isSetMask) AscendC::ResetMask();
    }
    template <typename T>
    BELAY_INLINE static void SetMaskCount() {
        AscendC::SetMaskCount();
    }
    template <typename T>
    BELAY_INLINE static void SetMaskNorm() {
        AscendC::SetMaskNorm();
    }
};

}  // namespace AscendC
