// Comparisons into bits, and selection by them.
#pragma once

#include "belay/ascendc/lanes.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace belay::device {

struct Comparison {
    const char* api;
    AscendC::CMPMODE mode;
    LaneChoice lanes;
    Strides src0 = {};
    Strides src1 = {};
};

// The bits of all repeats follow one another, so dst has no strides. dav-2201 compares whole repeats, whatever the
// mask.
void compare(const Comparison& how, const Operand& dst, const Operand& src0, const Operand& src1);
void compareWithScalar(const Comparison& how, const Operand& dst, const Operand& src0, uint64_t scalar);
void compareIntoRegister(const Comparison& how, const Operand& src0, const Operand& src1);
void storeCompareRegister(const Operand& dst);
void loadCompareRegister(const Operand& src);

struct Selection {
    AscendC::SELMODE mode;
    LaneChoice lanes;
    AscendC::BinaryRepeatParams strides = {};
    bool isSetMask = true;  // dav-2201 sets the mask regardless
};

void select(const Selection& how, const Operand& dst, const Operand& bits, const Operand& src0, const Operand& src1);
void selectWithScalar(const Selection& how, const Operand& dst, const Operand& bits, const Operand& src0,
                      uint64_t scalar);
// One instruction. By mode, the compare register holds the bits, the scalar, or the address of the bits. `src1` is the
// bits when the register holds the scalar.
void selectByRegister(const Selection& how, const Operand& dst, const Operand& src0, const Operand& src1);

BELAY_INLINE Comparison comparison(AscendC::CMPMODE mode, const LaneChoice& lanes,
                                   const AscendC::BinaryRepeatParams& params) {
    return {"Compare",
            mode,
            lanes,
            {params.src0BlkStride, params.src0RepStride},
            {params.src1BlkStride, params.src1RepStride}};
}

}  // namespace belay::device

namespace AscendC {

template <typename T, typename U>
BELAY_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                          CMPMODE cmpMode, uint32_t count) {
    belay::device::compare({"Compare", cmpMode, belay::device::firstLanes(count)}, dst.operand(), src0.operand(),
                           src1.operand());
}

template <typename T, typename U, bool isSetMask = true>
BELAY_INLINE void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                          CMPMODE cmpMode, belay::device::MaskArgument mask, uint8_t repeatTime,
                          const BinaryRepeatParams& repeatParams) {
    belay::device::compare(belay::device::comparison(cmpMode, mask.repeated<T, isSetMask>(repeatTime), repeatParams),
                           dst.operand(), src0.operand(), src1.operand());
}

template <typename T, bool isSetMask = true>
BELAY_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
                          belay::device::MaskArgument mask, const BinaryRepeatParams& repeatParams) {
    belay::device::compareIntoRegister(belay::device::comparison(cmpMode, mask.repeated<T, isSetMask>(1), repeatParams),
                                       src0.operand(), src1.operand());
}

#define BELAY_COMPARE_WITH_SCALAR(name)                                                                         \
    template <typename T, typename U>                                                                           \
    BELAY_INLINE void name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, PrimT<T> src1Scalar,          \
                           CMPMODE cmpMode, uint32_t count) {                                                   \
        belay::device::compareWithScalar({#name, cmpMode, belay::device::firstLanes(count)}, dst.operand(),     \
                                         src0.operand(), belay::device::scalarBits(src1Scalar));                \
    }                                                                                                           \
    template <typename T, typename U, bool isSetMask = true>                                                    \
    BELAY_INLINE void name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, PrimT<T> src1Scalar,          \
                           CMPMODE cmpMode, belay::device::MaskArgument mask, uint8_t repeatTime,               \
                           const UnaryRepeatParams& repeatParams) {                                             \
        belay::device::compareWithScalar({#name,                                                                \
                                          cmpMode,                                                              \
                                          mask.repeated<T, isSetMask>(repeatTime),                              \
                                          {repeatParams.srcBlkStride, repeatParams.srcRepStride}},              \
                                         dst.operand(), src0.operand(), belay::device::scalarBits(src1Scalar)); \
    }
BELAY_COMPARE_WITH_SCALAR(Compares)
BELAY_COMPARE_WITH_SCALAR(CompareScalar)
#undef BELAY_COMPARE_WITH_SCALAR

template <typename T>
BELAY_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
    belay::device::storeCompareRegister(dst.operand());
}

template <typename T>
BELAY_INLINE void SetCmpMask(const LocalTensor<T>& src) {
    belay::device::loadCompareRegister(src.operand());
}

template <typename T, typename U>
BELAY_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                         const LocalTensor<T>& src1, SELMODE selMode, uint32_t count) {
    belay::device::select({selMode, belay::device::firstLanes(count)}, dst.operand(), selMask.operand(), src0.operand(),
                          src1.operand());
}

template <typename T, typename U, bool isSetMask = true>
BELAY_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                         const LocalTensor<T>& src1, SELMODE selMode, belay::device::MaskArgument mask,
                         uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
    belay::device::select({selMode, mask.repeated<T>(repeatTime), repeatParams, isSetMask}, dst.operand(),
                          selMask.operand(), src0.operand(), src1.operand());
}

template <typename T, typename U>
BELAY_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                         PrimT<T> src1, SELMODE selMode, uint32_t count) {
    belay::device::selectWithScalar({selMode, belay::device::firstLanes(count)}, dst.operand(), selMask.operand(),
                                    src0.operand(), belay::device::scalarBits(src1));
}

template <typename T, typename U, bool isSetMask = true>
BELAY_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                         PrimT<T> src1, SELMODE selMode, belay::device::MaskArgument mask, uint8_t repeatTime,
                         const BinaryRepeatParams& repeatParams) {
    belay::device::selectWithScalar({selMode, mask.repeated<T>(repeatTime), repeatParams, isSetMask}, dst.operand(),
                                    selMask.operand(), src0.operand(), belay::device::scalarBits(src1));
}

template <typename T, SELMODE selMode>
BELAY_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                         uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
    static_assert(selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "this mode of Select takes selMask and no src1");
    belay::device::selectByRegister(
        {selMode, {belay::device::LaneChoice::Form::MaskInRegister, repeatTime, {}}, repeatParams}, dst.operand(),
        src0.operand(), src1.operand());
}

template <typename T, typename U>
BELAY_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                         uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
    belay::device::selectByRegister({SELMODE::VSEL_TENSOR_SCALAR_MODE,
                                     {belay::device::LaneChoice::Form::MaskInRegister, repeatTime, {}},
                                     repeatParams},
                                    dst.operand(), src0.operand(), selMask.operand());
}

}  // namespace AscendC
