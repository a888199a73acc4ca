// Changing the shape of a tensor in UB: Broadcast, Pad, UnPad, Transpose and TransData.
#pragma once

#include "belay/ascendc/layout.h"
#include "belay/ascendc/vector_transpose.h"
#include "belay/library/both_forms.h"
#include "belay/library/shape_tiling.h"

namespace AscendC {

// The axes are as they were given. A source stride is 0 along an axis that is broadcast.
struct BroadcastTiling {
    uint32_t oriRank;
    uint32_t rank;
    uint32_t dstSize;
    uint32_t srcSize;
    uint32_t loopNum = 0;
    uint32_t oriSrcShape[9];
    uint32_t oriDstShape[9];
    uint32_t dstShape[9];
    uint32_t dstStride[9];
    uint32_t srcStride[10];
};

struct PadParams {
    constexpr PadParams() = default;
    constexpr PadParams(uint16_t left, uint16_t right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value) {}

    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
    int32_t padValue = 0;
};

struct UnPadParams {
    constexpr UnPadParams() = default;
    constexpr UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}

    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
};

template <typename T, typename U>
struct TransDataParams {
    T srcLayout;
    U dstLayout;
};

}  // namespace AscendC

namespace belay::device {

struct Extents {
    uint32_t rank;
    int64_t sizes[7];
};

template <typename Layout>
BELAY_INLINE Extents extentsOf(const Layout& layout) {
    return std::apply(
        [](const auto&... sizes) {
            return Extents{sizeof...(sizes), {static_cast<int64_t>(sizes)...}};
        },
        layout.GetShape());
}

BELAY_ON_VECTOR void broadcastAxis(const char* api, const Operand& dst, const Operand& src, const uint32_t* dstShape,
                                   const uint32_t* srcShape, int32_t rank, int32_t axis, const Temporary& tmp);
void planBroadcast(int constRank, uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape, bool srcInnerPad,
                   AscendC::BroadcastTiling& tiling);
BELAY_ON_VECTOR void broadcastAsPlanned(const Operand& dst, const Operand& src, const uint32_t* dstShape,
                                        const uint32_t* srcShape, const AscendC::BroadcastTiling* tiling);
BELAY_ON_VECTOR void padRows(const Operand& dst, const Operand& src, const AscendC::PadParams& params,
                             const PadTiling& tiling, const Temporary& tmp);
BELAY_ON_VECTOR void unpadRows(const Operand& dst, const Operand& src, const AscendC::UnPadParams& params,
                               const UnPadTiling& tiling, const Temporary& tmp);
BELAY_ON_VECTOR void transposeAxes(const char* api, const Operand& dst, const Operand& src, AscendC::TransposeType type,
                                   const ConfusionTransposeTiling& tiling, const Temporary& tmp);
BELAY_ON_VECTOR void changeFormat(const Operand& dst, const Operand& src, AscendC::TransDataConfig config,
                                  const Extents& dstShape, const Extents& srcShape, const Temporary& tmp);

}  // namespace belay::device

namespace AscendC {

// isReuseSource is reserved, and the source is never changed.
#define BELAY_BROADCAST(Name, tmp, ...)                                                                              \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                                     \
    BELAY_INLINE void Name(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal, const uint32_t* dstShape, \
                           const uint32_t* srcShape __VA_ARGS__) {                                                   \
        belay::device::broadcastAxis(#Name, dstLocal.operand(), srcLocal.operand(), dstShape, srcShape, dim, axis,   \
                                     tmp);                                                                           \
    }
BELAY_BROADCAST(Broadcast, {}, )
BELAY_BROADCAST(BroadCast, {}, )
BELAY_BROADCAST(Broadcast, sharedTmpBuffer, , const LocalTensor<uint8_t>& sharedTmpBuffer)
BELAY_BROADCAST(BroadCast, sharedTmpBuffer, , const LocalTensor<uint8_t>& sharedTmpBuffer)
#undef BELAY_BROADCAST

// The constant shapes only repeat the arguments, so that the chip's compiler can fold them.
template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
BELAY_INLINE void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape,
                                         bool srcInnerPad, BroadcastTiling& tiling) {
    belay::device::planBroadcast(constRank, rank, dstShape, srcShape, srcInnerPad, tiling);
}

template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false>
BELAY_INLINE void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,
                            const uint32_t* srcShape, const BroadcastTiling* tiling) {
    static_assert(!constSrcInnerPad, "constSrcInnerPad is reserved");
    belay::device::broadcastAsPlanned(dst.operand(), src.operand(), dstShape, srcShape, tiling);
}

#define BELAY_TRANSPOSE(Name, tmp, ...)                                                                       \
    template <typename T>                                                                                     \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
                           __VA_ARGS__ TransposeType transposeType, const ConfusionTransposeTiling& tiling) { \
        belay::device::transposeAxes(#Name, dst.operand(), src.operand(), transposeType, tiling, tmp);        \
    }
#define BELAY_CALLS(tmp, ...)                                                                         \
    BELAY_TRANSPOSE(Transpose, tmp, __VA_ARGS__)                                                      \
    BELAY_TRANSPOSE(ConfusionTranspose, tmp, __VA_ARGS__)                                             \
    template <typename T>                                                                             \
    BELAY_INLINE void Pad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,           \
                          const PadParams& padParams, __VA_ARGS__ const PadTiling& tiling) {          \
        belay::device::padRows(dstTensor.operand(), srcTensor.operand(), padParams, tiling, tmp);     \
    }                                                                                                 \
    template <typename T>                                                                             \
    BELAY_INLINE void UnPad(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,         \
                            const UnPadParams& unPadParams, __VA_ARGS__ const UnPadTiling& tiling) {  \
        belay::device::unpadRows(dstTensor.operand(), srcTensor.operand(), unPadParams, tiling, tmp); \
    }                                                                                                 \
    template <const TransDataConfig& config, typename T, typename U, typename S>                      \
    BELAY_INLINE void TransData(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor,     \
                                __VA_ARGS__ const TransDataParams<U, S>& params) {                    \
        belay::device::changeFormat(dstTensor.operand(), srcTensor.operand(), config,                 \
                                    belay::device::extentsOf(params.dstLayout),                       \
                                    belay::device::extentsOf(params.srcLayout), tmp);                 \
    }
BELAY_BOTH_FORMS(BELAY_CALLS)
#undef BELAY_CALLS
#undef BELAY_TRANSPOSE

}  // namespace AscendC
