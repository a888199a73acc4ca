// TopK, and the Sort that takes a SortConfig. Equal values keep their order.
#pragma once

#include "belay/library/both_forms.h"
#include "belay/library/sort_tiling.h"

namespace AscendC {

inline constexpr SortConfig DEFAULT_SORT_CONFIG = {};
inline constexpr TopKConfig defaultTopKConfig = {};

struct TopKInfo {
    int32_t outter = 1;
    int32_t inner;
    int32_t n;
};

}  // namespace AscendC

namespace belay::device {

struct SortOperands {
    Operand dst;
    Operand src;
    Operand dstIndex = {};
    Operand srcIndex = {};
};

struct TopKChoices {
    AscendC::TopKMode mode;
    AscendC::TopKConfig config;
    bool hasIndex;
    bool hasFinish;
    bool reusesSource;
    bool largest;
};

// `config` says which of the indices there are.
BELAY_ON_VECTOR void sortValues(const SortOperands& operands, const AscendC::SortConfig& config, bool reusesSource,
                                uint32_t count, const Temporary& tmp);
BELAY_ON_VECTOR void topK(const SortOperands& operands, const Operand& finish, const TopKChoices& choices, int32_t k,
                          const AscendC::TopKInfo& info, const TopkTiling& tiling, const Temporary& tmp);

}  // namespace belay::device

namespace AscendC {

#define BELAY_CALLS(tmp, ...)                                                                                        \
    template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>                \
    BELAY_INLINE void Sort(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,                         \
                           __VA_ARGS__ uint32_t calCount) {                                                          \
        belay::device::sortValues({dstTensor.operand(), srcTensor.operand()}, {config.type, config.isDescend},       \
                                  isReuseSource, calCount, tmp);                                                     \
    }                                                                                                                \
    template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>                \
    BELAY_INLINE void Sort(const LocalTensor<T>& dstTensor, const LocalTensor<uint32_t>& dstIndexTensor,             \
                           const LocalTensor<T>& srcTensor, __VA_ARGS__ uint32_t calCount) {                         \
        belay::device::sortValues({dstTensor.operand(), srcTensor.operand(), dstIndexTensor.operand()},              \
                                  {config.type, config.isDescend, false, true}, isReuseSource, calCount, tmp);       \
    }                                                                                                                \
    template <typename T, typename U, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>    \
    BELAY_INLINE void Sort(const LocalTensor<T>& dstTensor, const LocalTensor<U>& dstIndexTensor,                    \
                           const LocalTensor<T>& srcTensor, const LocalTensor<U>& srcIndexTensor,                    \
                           __VA_ARGS__ uint32_t calCount) {                                                          \
        belay::device::sortValues(                                                                                   \
            {dstTensor.operand(), srcTensor.operand(), dstIndexTensor.operand(), srcIndexTensor.operand()},          \
            {config.type, config.isDescend, true, true}, isReuseSource, calCount, tmp);                              \
    }                                                                                                                \
    template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,               \
              TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>               \
    BELAY_INLINE void TopK(const LocalTensor<T>& dstValueLocal, const LocalTensor<int32_t>& dstIndexLocal,           \
                           const LocalTensor<T>& srcLocal, const LocalTensor<int32_t>& srcIndexLocal,                \
                           const LocalTensor<bool>& finishLocal, __VA_ARGS__ int32_t k, const TopkTiling& tilling,   \
                           const TopKInfo& topKInfo, bool isLargest = true) {                                        \
        belay::device::topK(                                                                                         \
            {dstValueLocal.operand(), srcLocal.operand(), dstIndexLocal.operand(), srcIndexLocal.operand()},         \
            finishLocal.operand(), {topkMode, config, isInitIndex, isHasfinish, isReuseSrc, isLargest}, k, topKInfo, \
            tilling, tmp);                                                                                           \
    }
BELAY_BOTH_FORMS(BELAY_CALLS)
#undef BELAY_CALLS

}  // namespace AscendC
