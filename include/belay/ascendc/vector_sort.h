// Sorting, largest first. A sorted list is made of 8-byte records: the score, then at byte 4 its index.
#pragma once

#include "belay/ascendc/tensor.h"

namespace AscendC {

inline constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    constexpr MrgSort4Info() = default;
    constexpr MrgSort4Info(const uint16_t* lengths, bool suspends, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(suspends),
          validBit(valid),
          repeatTimes(static_cast<uint8_t>(repeats)) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
    MrgSortSrcList() = default;
    BELAY_INLINE MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                                const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}

    LocalTensor<T> src1;
    LocalTensor<T> src2;
    LocalTensor<T> src3;
    LocalTensor<T> src4;
};

}  // namespace AscendC

namespace belay::device {

BELAY_ON_VECTOR void sortGroups(const Operand& dst, const Operand& scores, const Operand& indices, int32_t repeats);
// With null `work`, each group of 32 is sorted on its own.
BELAY_ON_VECTOR void sortRecords(const Operand& dst, const Operand& scores, const Operand& indices, const Operand* work,
                                 int32_t repeats);
BELAY_ON_VECTOR void mergeLists(const Operand& dst, const Operand (&lists)[AscendC::MRG_SORT_ELEMENT_LEN],
                                const AscendC::MrgSort4Info& params);
// How many records the last merge took from each list, in 16 bits each.
BELAY_ON_VECTOR uint64_t mergedCounts();
BELAY_ON_VECTOR void splitRecords(const Operand& scores, const Operand& indices, const Operand& records,
                                  int32_t repeats);

template <typename T>
BELAY_INLINE void readMergedCounts(T& first, T& second, T& third, T& fourth) {
    const uint64_t counts = mergedCounts();
    first = static_cast<uint16_t>(counts);
    second = static_cast<uint16_t>(counts >> 16);
    third = static_cast<uint16_t>(counts >> 32);
    fourth = static_cast<uint16_t>(counts >> 48);
}

}  // namespace belay::device

namespace AscendC {

template <typename T>
BELAY_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
                         int32_t repeatTime) {
    belay::device::sortGroups(dst.operand(), src0.operand(), src1.operand(), repeatTime);
}

template <typename T, bool isFullSort>
BELAY_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat, const LocalTensor<uint32_t>& index,
                       const LocalTensor<T>& tmp, int32_t repeatTime) {
    const belay::device::Operand work = tmp.operand();
    belay::device::sortRecords(dst.operand(), concat.operand(), index.operand(), isFullSort ? &work : nullptr,
                               repeatTime);
}

template <typename T>
BELAY_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
    belay::device::mergeLists(dst.operand(),
                              {src.src1.operand(), src.src2.operand(), src.src3.operand(), src.src4.operand()}, params);
}

template <typename T, bool isExhaustedSuspension = false>
BELAY_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                          const uint16_t* elementCountList, uint32_t* sortedNum, uint16_t validBit,
                          int32_t repeatTime) {
    MrgSort(dst, sortList, {elementCountList, isExhaustedSuspension, validBit, static_cast<uint16_t>(repeatTime)});
    if (isExhaustedSuspension) belay::device::readMergedCounts(sortedNum[0], sortedNum[1], sortedNum[2], sortedNum[3]);
}

BELAY_INLINE void GetMrgSortResult(uint16_t& mrgSortList1, uint16_t& mrgSortList2, uint16_t& mrgSortList3,
                                   uint16_t& mrgSortList4) {
    belay::device::readMergedCounts(mrgSortList1, mrgSortList2, mrgSortList3, mrgSortList4);
}

// Both chips sort plain scores, so there is nothing to build.
template <typename T>
BELAY_INLINE void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/,
                         int32_t /*repeatTime*/) {
    concat = src;
}

template <typename T>
BELAY_INLINE void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
                          const LocalTensor<T>& sorted, int32_t repeatTime) {
    belay::device::splitRecords(dstValue.operand(), dstIndex.operand(), sorted.operand(), repeatTime);
}

template <typename T>
constexpr uint32_t GetSortLen(uint32_t elemCount) {
    static_assert(sizeof(PrimT<T>) == 2 || sizeof(PrimT<T>) == 4, "scores are half or float");
    return elemCount * (8 / sizeof(PrimT<T>));
}

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
    return GetSortLen<T>(elemOffset);
}

// Instructions of earlier chips. Kernels for several chips name them in branches that these chips never take.
#define BELAY_EARLIER_CHIPS_ONLY(name)                                   \
    template <typename T, typename... Arguments>                         \
    BELAY_INLINE void name(const LocalTensor<T>&, const Arguments&...) { \
        belay::device::unsupported(#name, "does not exist");             \
    }
BELAY_EARLIER_CHIPS_ONLY(MrgSort4)
BELAY_EARLIER_CHIPS_ONLY(RpSort16)
BELAY_EARLIER_CHIPS_ONLY(ProposalConcat)
BELAY_EARLIER_CHIPS_ONLY(ProposalExtract)
BELAY_EARLIER_CHIPS_ONLY(VectorPadding)
#undef BELAY_EARLIER_CHIPS_ONLY

}  // namespace AscendC
