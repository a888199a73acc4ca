// Undocumented helpers of the vendor's headers, just above the builtins, which its own libraries call.
#pragma once

#include "belay/ascendc/img2col.h"

namespace AscendC {

// Keeps the compiler from moving memory accesses across it. It orders no pipe.
BELAY_INLINE void Barrier() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

// The argument of ffts_cross_core_sync.
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flagId) {
    return static_cast<uint16_t>(flagId % 16 << 8 | mode % 4 << 4 | 1);
}

template <typename T, typename Bits = uint64_t>
BELAY_INLINE Bits GetScalarBitcodeValue(T scalarValue) {
    const uint64_t word = belay::device::scalarBits(scalarValue);
    Bits bits;
    static_assert(sizeof(bits) <= sizeof(word));
    __builtin_memcpy(static_cast<void*>(&bits), &word, sizeof(bits));
    return bits;
}

BELAY_INLINE void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE]) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

BELAY_INLINE void Load3DSetFMatrixBCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE]) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_RIGHT);
}

template <typename T>
BELAY_INLINE void Load3DSetPaddingCal(T padValue) {
    SetLoadDataPaddingValue(padValue);
}

}  // namespace AscendC
