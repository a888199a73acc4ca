// The builtins of the scalar unit: bit counts, conversions, and its ways past the data cache.
#pragma once

#include "belay/ascendc/builtin.h"
#include "belay/ascendc/cache.h"
#include "belay/ascendc/scalar.h"

namespace belay::builtin {

constexpr int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
constexpr int64_t sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }

BELAY_INLINE int32_t conv_f322s32r(float value) { return device::roundToInt32(value, AscendC::RoundMode::CAST_RINT); }
BELAY_INLINE int32_t conv_f322s32f(float value) { return device::roundToInt32(value, AscendC::RoundMode::CAST_FLOOR); }
BELAY_INLINE int32_t conv_f322s32c(float value) { return device::roundToInt32(value, AscendC::RoundMode::CAST_CEIL); }
BELAY_INLINE int32_t conv_f322s32a(float value) { return device::roundToInt32(value, AscendC::RoundMode::CAST_ROUND); }
BELAY_INLINE half conv_f322f16o(float value) { return AscendC::Cast<float, half, AscendC::RoundMode::CAST_ODD>(value); }

// The offsets count bytes.
template <typename T>
BELAY_INLINE std::remove_cv_t<T> ld_dev(__gm__ T* address, int16_t offset) {
    const device::Routine routine("ld_dev");
    return AscendC::ReadGmByPassDCache(reinterpret_cast<__gm__ T*>(reinterpret_cast<intptr_t>(address) + offset));
}
template <typename T>
BELAY_INLINE void st_dev(AscendC::PrimT<T> value, __gm__ T* address, int16_t offset) {
    const device::Routine routine("st_dev");
    AscendC::WriteGmByPassDCache(reinterpret_cast<__gm__ T*>(reinterpret_cast<intptr_t>(address) + offset), value);
}

// Hints, with no effect on results. A preload is complete at once.
BELAY_INLINE void dc_preload(const __gm__ uint64_t* /*address*/, int64_t /*offset*/) {}
BELAY_INLINE void preload(const void* /*code*/, int64_t /*length*/) {}
BELAY_INLINE void icache_preload(int64_t /*length*/) {}
BELAY_INLINE int64_t get_icache_prl_st() { return 0; }

}  // namespace belay::builtin
