// The cube unit's matrix product, from L0A and L0B into L0C, and its modes.
#pragma once

#include "belay/ascendc/mx_types.h"
#include "belay/ascendc/tensor.h"

namespace AscendC {

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

struct MmadParams {
    MmadParams() = default;
    constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulate, int32_t offset, bool sparse,
                         bool winogradA, bool winogradB)
        : m(rows),
          n(columns),
          k(depth),
          isBias(accumulate),
          fmOffset(offset),
          enSsparse(sparse),
          enWinogradA(winogradA),
          enWinogradB(winogradB) {}
    constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromBiasTable,
                         bool fromZero)
        : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixSource(fromBiasTable), cmatrixInitVal(fromZero) {}

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    bool isBias = false;
    // These four belong to older chips. Both of ours take no notice of them.
    int32_t fmOffset = 0;
    bool enSsparse = false;
    bool enWinogradA = false;
    bool enWinogradB = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool disableGemv = false;
};

}  // namespace AscendC

namespace belay::device {

// `bias` is null where the call has none.
BELAY_ON_CUBE void mmad(const Operand& dst, const Operand& fm, const Operand& filter, const Operand* bias,
                        const AscendC::MmadParams& params);
// The scales are those that LoadData has put beside the factors.
BELAY_ON_CUBE void mmadScaled(const Operand& dst, const Operand& fm, const Operand& filter, const Operand* bias,
                              const AscendC::MmadParams& params);
BELAY_ON_CUBE void mmadSparse(const Operand& dst, const Operand& fm, const Operand& filter,
                              const AscendC::MmadParams& params);
void setHf32(bool enabled);
void setHf32Ties(bool towardZero);

}  // namespace belay::device

namespace AscendC {

template <typename T, typename U, typename S>
BELAY_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const MmadParams& params) {
    (belay::kHasMxScales<PrimT<U>> ? belay::device::mmadScaled : belay::device::mmad)(
        dst.operand(), fm.operand(), filter.operand(), nullptr, params);
}

template <typename T, typename U, typename S, typename V>
BELAY_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const LocalTensor<V>& bias, const MmadParams& params) {
    const belay::device::Operand table = bias.operand();
    (belay::kHasMxScales<PrimT<U>> ? belay::device::mmadScaled : belay::device::mmad)(dst.operand(), fm.operand(),
                                                                                      filter.operand(), &table, params);
}

template <typename T = int32_t, typename U = int8_t>
BELAY_INLINE void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                                 const MmadParams& params) {
    belay::device::mmadSparse(dst.operand(), fm.operand(), filter.operand(), params);
}

template <typename T, typename U, typename S>
BELAY_INLINE void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                         const MmadParams& params) {
    belay::device::mmadScaled(dst.operand(), fm.operand(), filter.operand(), nullptr, params);
}

template <typename T, typename U, typename S, typename V>
BELAY_INLINE void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                         const LocalTensor<V>& bias, const MmadParams& params) {
    const belay::device::Operand table = bias.operand();
    belay::device::mmadScaled(dst.operand(), fm.operand(), filter.operand(), &table, params);
}

BELAY_INLINE void SetHF32Mode(bool enabled) { belay::device::setHf32(enabled); }
BELAY_INLINE void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
BELAY_INLINE void SetHF32TransMode(bool towardZero) { belay::device::setHf32Ties(towardZero); }
BELAY_INLINE void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

// The order in which the cube produces its fractals affects time only, never results.
BELAY_INLINE void SetMMRowMajor() {}
BELAY_INLINE void SetMMColumnMajor() {}
BELAY_INLINE void SetMMLayoutTransform(bool /*rowMajor*/) {}

}  // namespace AscendC
