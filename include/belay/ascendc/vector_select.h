// Comparisons into bits, and selection by them.
#pragma once

#include "belay/ascendc/vector_math.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace belay::device {

// A tensor and a scalar. Only dav-3510 takes the scalar first, or as the first element of another tensor.
struct TensorAndScalar {
    Operand tensor;
    uint64_t scalar = 0;
    bool scalarFirst = false;
    bool inElement = false;
    Operand element = {};
};

template <int scalarTensorIndex, typename Left, typename Right>
BELAY_INLINE TensorAndScalar tensorAndScalar(const Left& left, const Right& right) {
    static_assert(kIsLocalTensor<Left> || kIsLocalTensor<Right>, "src0 or src1 must be a LocalTensor");
    if constexpr (!kIsLocalTensor<Left> || (kIsLocalTensor<Right> && scalarTensorIndex == 0)) {
        TensorAndScalar swapped = tensorAndScalar<1>(right, left);
        swapped.scalarFirst = true;
        return swapped;
    } else if constexpr (kIsLocalTensor<Right>) {
        return {left.operand(), 0, false, true, right.operand()};
    } else {
        return {left.operand(), scalarBits(static_cast<typename Left::PrimType>(right))};
    }
}

struct Comparison {
    const char* api;
    AscendC::CMPMODE mode;
    LaneChoice lanes;
    Strides src0 = {};
    Strides src1 = {};
    bool isSetMask = true;  // of two tensors into a third, where it concerns only bits in Normal mode
};

// The bits of all repeats follow one another, so dst has no strides. dav-2201 compares whole repeats, whatever the
// mask.
BELAY_ON_VECTOR void compare(const Comparison& how, const Operand& dst, const Operand& src0, const Operand& src1);
BELAY_ON_VECTOR void compareWithScalar(const Comparison& how, const Operand& dst, const TensorAndScalar& sources);
BELAY_ON_VECTOR void compareIntoRegister(const Comparison& how, const Operand& src0, const Operand& src1);
BELAY_ON_VECTOR void storeCompareRegister(const Operand& dst);
BELAY_ON_VECTOR void loadCompareRegister(const Operand& src);

struct Selection {
    AscendC::SELMODE mode;
    LaneChoice lanes;
    AscendC::BinaryRepeatParams strides = {};
};

BELAY_ON_VECTOR void select(const Selection& how, const Operand& dst, const Operand& bits, const Operand& src0,
                            const Operand& src1);
BELAY_ON_VECTOR void selectWithScalar(const Selection& how, const Operand& dst, const Operand& bits,
                                      const TensorAndScalar& sources);
// One instruction. By mode, the compare register holds the bits, the scalar, or the address of the bits. `src1` is the
// bits when the register holds the scalar.
BELAY_ON_VECTOR void selectByRegister(const Selection& how, const Operand& dst, const Operand& src0,
                                      const Operand& src1);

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
    belay::device::Comparison how = belay::device::comparison(cmpMode, mask.repeated<T>(repeatTime), repeatParams);
    how.isSetMask = isSetMask;
    belay::device::compare(how, dst.operand(), src0.operand(), src1.operand());
}

template <typename T, bool isSetMask = true>
BELAY_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
                          belay::device::MaskArgument mask, const BinaryRepeatParams& repeatParams) {
    belay::device::compareIntoRegister(belay::device::comparison(cmpMode, mask.repeated<T, isSetMask>(1), repeatParams),
                                       src0.operand(), src1.operand());
}

#define BELAY_COMPARE_WITH_SCALAR(name)                                                                      \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true,             \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename Left, typename Right> \
    BELAY_INLINE void name(const LocalTensor<U>& dst, const Left& src0, const Right& src1, CMPMODE cmpMode,  \
                           uint32_t count) {                                                                 \
        using namespace belay::device;                                                                       \
        compareWithScalar({#name, cmpMode, firstLanes<isSetMask>(count)}, dst.operand(),                     \
                          tensorAndScalar<config.scalarTensorIndex>(src0, src1));                            \
    }                                                                                                        \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true,             \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename Left, typename Right> \
    BELAY_INLINE void name(const LocalTensor<U>& dst, const Left& src0, const Right& src1, CMPMODE cmpMode,  \
                           belay::device::MaskArgument mask, uint8_t repeatTime,                             \
                           const UnaryRepeatParams& repeatParams) {                                          \
        using namespace belay::device;                                                                       \
        using T = typename std::conditional_t<kIsLocalTensor<Left>, Left, Right>::PrimType;                  \
        compareWithScalar({#name,                                                                            \
                           cmpMode,                                                                          \
                           mask.repeated<T, isSetMask>(repeatTime),                                          \
                           {repeatParams.srcBlkStride, repeatParams.srcRepStride}},                          \
                          dst.operand(), tensorAndScalar<config.scalarTensorIndex>(src0, src1));             \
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

// On both chips Select obeys its mask argument, whatever isSetMask says.
template <typename T, typename U, bool isSetMask = true>
BELAY_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                         const LocalTensor<T>& src1, SELMODE selMode, belay::device::MaskArgument mask,
                         uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
    belay::device::select({selMode, mask.repeated<T>(repeatTime), repeatParams}, dst.operand(), selMask.operand(),
                          src0.operand(), src1.operand());
}

template <typename = BinaryDefaultType, typename U, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T,
          typename Left, typename Right>
BELAY_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const Left& src0, const Right& src1,
                         SELMODE selMode, uint32_t count) {
    belay::device::selectWithScalar({selMode, belay::device::firstLanes(count)}, dst.operand(), selMask.operand(),
                                    belay::device::tensorAndScalar<config.scalarTensorIndex>(src0, src1));
}

template <typename = BinaryDefaultType, typename U, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename Left, typename Right>
BELAY_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const Left& src0, const Right& src1,
                         SELMODE selMode, belay::device::MaskArgument mask, uint8_t repeatTime,
                         const BinaryRepeatParams& repeatParams) {
    belay::device::selectWithScalar({selMode, mask.repeated<T>(repeatTime), repeatParams}, dst.operand(),
                                    selMask.operand(),
                                    belay::device::tensorAndScalar<config.scalarTensorIndex>(src0, src1));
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
