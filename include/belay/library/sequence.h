// Sequences: arithmetic progressions and Philox random numbers.
#pragma once

#include "belay/ascendc/tensor.h"

namespace AscendC {

inline constexpr uint16_t PHILOX_KEY_SIZE = 2;
inline constexpr uint16_t PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];

// The rows follow one another in dst. In the random sequence they start `stride` numbers apart.
struct PhiloxRandomParams {
    uint32_t stride;
    uint32_t row;
    uint32_t column;
};

}  // namespace AscendC

namespace belay::device {

// `first` and `step` are the bits of elements.
BELAY_ON_VECTOR void progression(const char* api, const Operand& dst, uint64_t first, uint64_t step, int32_t count);
BELAY_ON_VECTOR void philox(const Operand& dst, uint32_t rounds, const AscendC::PhiloxKey& key,
                            const AscendC::PhiloxCounter& counter, const AscendC::PhiloxRandomParams& params);

}  // namespace belay::device

namespace AscendC {

#define BELAY_PROGRESSION(Name)                                                                                 \
    template <typename T>                                                                                       \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, PrimT<T> firstValue, PrimT<T> diffValue, int32_t count) { \
        using belay::device::scalarBits;                                                                        \
        belay::device::progression(#Name, dst.operand(), scalarBits(firstValue), scalarBits(diffValue), count); \
    }
BELAY_PROGRESSION(Arange)
BELAY_PROGRESSION(ArithProgression)
#undef BELAY_PROGRESSION

template <uint16_t Rounds = 7, typename T>
BELAY_INLINE void PhiloxRandom(const LocalTensor<T>& dstLocal, const PhiloxKey& philoxKey,
                               const PhiloxCounter& philoxCounter, const PhiloxRandomParams& params) {
    belay::device::philox(dstLocal.operand(), Rounds, philoxKey, philoxCounter, params);
}

template <uint16_t Rounds = 7, typename T>
BELAY_INLINE void PhiloxRandom(const LocalTensor<T>& dstLocal, const PhiloxKey& philoxKey,
                               const PhiloxCounter& philoxCounter, uint16_t count) {
    belay::device::philox(dstLocal.operand(), Rounds, philoxKey, philoxCounter, {count, 1, count});
}

}  // namespace AscendC
