// Quantisation and its inverses. isReuseSource is reserved, and a source is never changed.
#pragma once

#include "belay/library/both_forms.h"
#include "belay/library/quantize_params.h"

namespace belay::device {

// A scale or an offset.
struct Factor {
    enum class Form : uint8_t { Absent, Scalar, Tensor };

    Factor() = default;
    template <typename T>
    BELAY_INLINE Factor(const AscendC::LocalTensor<T>& values) : form(Form::Tensor), tensor(values.operand()) {}
    template <typename T>
    BELAY_INLINE Factor(const T& value) : form(Form::Scalar), scalar(static_cast<float>(value)) {
        tensor.type = kElementType<T>;
    }

    Form form = Form::Absent;
    float scalar = 0;
    Operand tensor = {};  // of a scalar, only the type
};

struct QuantOperands {
    Operand dst;
    Operand src;
    Factor scale;
    Factor offset = {};
};

enum class QuantCall : uint8_t { Quantize, Dequantize, AntiQuantize, AscendQuant, AscendDequant, AscendAntiQuant };

struct QuantScheme {
    QuantCall call;
    int32_t policy;  // a value of that call's own enumeration
    bool hasOffset;
    int32_t kDim;
    AscendC::RoundMode roundMode = AscendC::RoundMode::CAST_RINT;
    bool transposed = false;
};

struct QuantCounts {
    uint32_t elements;
    uint32_t scales = 0;
    uint32_t offsets = 0;
};

// The calls that take a policy work in registers, and leave their buffer alone.
BELAY_ON_VECTOR void quantizeByPolicy(const QuantOperands& operands, const QuantScheme& scheme,
                                      const AscendC::QuantizeParams& shape);
BELAY_ON_VECTOR void quantizeByPolicy(const QuantOperands& operands, const QuantScheme& scheme,
                                      const AscendC::AscendQuantParam& shape);

BELAY_ON_VECTOR void ascendQuant(const QuantOperands& operands, QuantCounts counts,
                                 const AscendC::AscendQuantConfig& config, const Temporary& tmp);
BELAY_ON_VECTOR void ascendDequant(const QuantOperands& operands, AscendC::DequantParams shape,
                                   AscendC::DeQuantMode mode, const Temporary& tmp);
// In rows as long as the scale.
BELAY_ON_VECTOR void ascendDequantCounted(const QuantOperands& operands, QuantCounts counts, const Temporary& tmp);
// `stated` is the shape that the offset tensor carries, or the scale if there is no offset.
BELAY_ON_VECTOR void ascendAntiQuant(const QuantOperands& operands, uint32_t elements, uint32_t k, bool transposed,
                                     const AscendC::AntiQuantShapeInfo& shapeInfo, const AscendC::ShapeInfo& stated,
                                     const Temporary& tmp);

}  // namespace belay::device

namespace AscendC {

// clang-format off
// `Head` makes the template's parameters, and they name the type of the source srcT.
#define BELAY_ASCEND_QUANT(Head, dstT, config, tmp, ...)                                                               \
    Head() BELAY_INLINE void AscendQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                   \
                                         __VA_ARGS__ float scale, float offset, uint32_t calCount) {                   \
        belay::device::ascendQuant({dst.operand(), src.operand(), scale, offset}, {calCount}, config, tmp);            \
    }                                                                                                                  \
    Head() BELAY_INLINE void AscendQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                   \
                                         __VA_ARGS__ float scale, float offset) {                                      \
        belay::device::ascendQuant({dst.operand(), src.operand(), scale, offset}, {src.GetSize()}, config, tmp);       \
    }                                                                                                                  \
    Head() BELAY_INLINE void AscendQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                   \
                                         __VA_ARGS__ const LocalTensor<srcT>& scale, srcT offset,                      \
                                         uint32_t scaleCount, uint32_t calCount) {                                     \
        belay::device::ascendQuant({dst.operand(), src.operand(), scale, offset}, {calCount, scaleCount}, config,      \
                                   tmp);                                                                               \
    }                                                                                                                  \
    Head() BELAY_INLINE void AscendQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                   \
                                         __VA_ARGS__ const LocalTensor<srcT>& scale, srcT offset) {                    \
        belay::device::ascendQuant({dst.operand(), src.operand(), scale, offset}, {src.GetSize(), scale.GetSize()},    \
                                   config, tmp);                                                                       \
    }                                                                                                                  \
    Head() BELAY_INLINE void AscendQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                   \
                                         __VA_ARGS__ const LocalTensor<srcT>& scale, const LocalTensor<srcT>& offset,  \
                                         uint32_t scaleCount, uint32_t offsetCount, uint32_t calCount) {               \
        belay::device::ascendQuant({dst.operand(), src.operand(), scale, offset},                                      \
                                   {calCount, scaleCount, offsetCount}, config, tmp);                                  \
    }                                                                                                                  \
    Head() BELAY_INLINE void AscendQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                   \
                                         __VA_ARGS__ const LocalTensor<srcT>& scale,                                   \
                                         const LocalTensor<srcT>& offset) {                                            \
        belay::device::ascendQuant({dst.operand(), src.operand(), scale, offset},                                      \
                                   {src.GetSize(), scale.GetSize(), offset.GetSize()}, config, tmp);                   \
    }
#define BELAY_TO_INT8() \
    template <typename srcT, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
#define BELAY_TO_ANY() template <typename dstT, typename srcT, bool isReuseSource = false>

#define BELAY_CALLS(tmp, ...)                                                                                          \
    BELAY_ASCEND_QUANT(BELAY_TO_INT8, int8_t, config, tmp, __VA_ARGS__)                                                \
    BELAY_ASCEND_QUANT(BELAY_TO_ANY, dstT, ASCEND_QUANT_DEFAULT_CFG, tmp, __VA_ARGS__)                                 \
                                                                                                                       \
    template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                 \
    BELAY_INLINE void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src,                     \
                                    const LocalTensor<scaleT>& deqScale, __VA_ARGS__ DequantParams params) {           \
        belay::device::ascendDequant({dst.operand(), src.operand(), deqScale}, params, mode, tmp);                     \
    }                                                                                                                  \
    template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                 \
    BELAY_INLINE void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, scaleT deqScale,    \
                                    __VA_ARGS__ DequantParams params) {                                                \
        belay::device::ascendDequant({dst.operand(), src.operand(), deqScale}, params, mode, tmp);                     \
    }                                                                                                                  \
    template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                 \
    BELAY_INLINE void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src,                     \
                                    const LocalTensor<scaleT>& deqScale, __VA_ARGS__ uint32_t calCount) {              \
        belay::device::ascendDequantCounted({dst.operand(), src.operand(), deqScale},                                  \
                                            {calCount, deqScale.GetSize()}, tmp);                                      \
    }                                                                                                                  \
                                                                                                                       \
    template <typename srcT, typename dstT, bool isTranspose>                                                          \
    BELAY_INLINE void AscendAntiQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                      \
                                      const LocalTensor<dstT>& offset, const LocalTensor<dstT>& scale,                 \
                                      __VA_ARGS__ uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}) {              \
        belay::device::ascendAntiQuant({dst.operand(), src.operand(), scale, offset}, src.GetSize(), k, isTranspose,   \
                                       shapeInfo, offset.GetShapeInfo(), tmp);                                         \
    }                                                                                                                  \
    template <typename srcT, typename dstT, bool isTranspose>                                                          \
    BELAY_INLINE void AscendAntiQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src, dstT offset,         \
                                      dstT scale, __VA_ARGS__ uint32_t k, const AntiQuantShapeInfo& shapeInfo = {}) {  \
        belay::device::ascendAntiQuant({dst.operand(), src.operand(), scale, offset}, src.GetSize(), k, isTranspose,   \
                                       shapeInfo, {}, tmp);                                                            \
    }                                                                                                                  \
    template <typename srcT, typename dstT, bool isTranspose, typename scaleT>                                         \
    BELAY_INLINE void AscendAntiQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                      \
                                      const LocalTensor<scaleT>& scale, __VA_ARGS__ uint32_t k,                        \
                                      const AntiQuantShapeInfo& shapeInfo = {}) {                                      \
        belay::device::ascendAntiQuant({dst.operand(), src.operand(), scale}, src.GetSize(), k, isTranspose,           \
                                       shapeInfo, scale.GetShapeInfo(), tmp);                                          \
    }
BELAY_BOTH_FORMS(BELAY_CALLS)
#undef BELAY_CALLS
#undef BELAY_TO_ANY
#undef BELAY_TO_INT8
#undef BELAY_ASCEND_QUANT

#define BELAY_CALLS(...)                                                                                               \
    template <const QuantizeConfig& config, typename DstT, typename SrcT, typename ScaleT, typename OffsetT>           \
    BELAY_INLINE void Quantize(const LocalTensor<DstT>& dst, const LocalTensor<SrcT>& src,                             \
                               __VA_ARGS__ const ScaleT& scale, const OffsetT& offset, const QuantizeParams& params) { \
        belay::device::quantizeByPolicy({dst.operand(), src.operand(), scale, offset},                                 \
            {belay::device::QuantCall::Quantize, static_cast<int32_t>(config.policy), config.hasOffset, config.kDim,   \
             config.roundMode}, params);                                                                               \
    }                                                                                                                  \
    BELAY_WIDENING(Dequantize, __VA_ARGS__)                                                                            \
    BELAY_WIDENING(AntiQuantize, __VA_ARGS__)                                                                          \
    BELAY_BY_POLICY(const LocalTensor<scaleT>&, __VA_ARGS__)                                                           \
    BELAY_BY_POLICY(scaleT, __VA_ARGS__)                                                                               \
    template <typename dstT, typename srcT, typename scaleT, const AscendDeQuantConfig& config,                        \
              const AscendDeQuantPolicy& policy>                                                                       \
    BELAY_INLINE void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                        \
                                    const LocalTensor<scaleT>& scale, const LocalTensor<scaleT>& offset,               \
                                    __VA_ARGS__ const AscendDeQuantParam& para) {                                      \
        belay::device::quantizeByPolicy({dst.operand(), src.operand(), scale, offset},                                 \
            {belay::device::QuantCall::AscendDequant, static_cast<int32_t>(policy), config.hasOffset, config.kDim},    \
            para);                                                                                                     \
    }                                                                                                                  \
    template <typename dstT, typename srcT, typename scaleT, const AscendAntiQuantConfig& config,                      \
              const AscendAntiQuantPolicy& policy>                                                                     \
    BELAY_INLINE void AscendAntiQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                      \
                                      const LocalTensor<scaleT>& scale, const LocalTensor<scaleT>& offset,             \
                                      __VA_ARGS__ const AscendAntiQuantParam& para) {                                  \
        belay::device::quantizeByPolicy({dst.operand(), src.operand(), scale, offset},                                 \
            {belay::device::QuantCall::AscendAntiQuant, static_cast<int32_t>(policy), config.hasOffset, config.kDim,   \
             RoundMode::CAST_RINT, config.isTranspose}, para);                                                         \
    }
#define BELAY_WIDENING(Name, ...)                                                                                      \
    template <const Name##Config& config, typename DstT, typename SrcT, typename ScaleT, typename OffsetT>             \
    BELAY_INLINE void Name(const LocalTensor<DstT>& dst, const LocalTensor<SrcT>& src, const ScaleT& scale,            \
                           const OffsetT& offset, __VA_ARGS__ const Name##Params& params) {                            \
        belay::device::quantizeByPolicy({dst.operand(), src.operand(), scale, offset},                                 \
            {belay::device::QuantCall::Name, static_cast<int32_t>(config.policy), config.hasOffset, config.kDim},      \
            params);                                                                                                   \
    }
#define BELAY_BY_POLICY(Offset, ...)                                                                                   \
    template <typename dstT, typename srcT, typename scaleT, bool isReuseSource = false,                               \
              const AscendQuantConfig& config, const AscendQuantPolicy& policy>                                        \
    BELAY_INLINE void AscendQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src,                          \
                                  __VA_ARGS__ const LocalTensor<scaleT>& scale, Offset offset,                         \
                                  const AscendQuantParam& para) {                                                      \
        belay::device::quantizeByPolicy({dst.operand(), src.operand(), scale, offset},                                 \
            {belay::device::QuantCall::AscendQuant, static_cast<int32_t>(policy), config.hasOffset, config.kDim,       \
             config.roundMode}, para);                                                                                 \
    }
BELAY_CALLS()
BELAY_CALLS(const LocalTensor<uint8_t>& /*sharedTmpBuffer*/, )
#undef BELAY_BY_POLICY
#undef BELAY_WIDENING
#undef BELAY_CALLS
// clang-format on

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
BELAY_INLINE void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src,
                                const LocalTensor<scaleT>& deqScale, const LocalTensor<uint8_t>& sharedTmpBuffer) {
    AscendDequant<dstT, scaleT, mode>(dst, src, deqScale, sharedTmpBuffer, src.GetSize());
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
BELAY_INLINE void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src,
                                const LocalTensor<scaleT>& deqScale) {
    AscendDequant<dstT, scaleT, mode>(dst, src, deqScale, src.GetSize());
}

template <typename srcT, typename dstT, bool isTranspose>
BELAY_INLINE void AscendAntiQuant(const LocalTensor<dstT>& dst, const LocalTensor<srcT>& src, dstT scale,
                                  const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t k,
                                  const AntiQuantShapeInfo& shapeInfo = {}) {
    belay::device::ascendAntiQuant({dst.operand(), src.operand(), scale}, src.GetSize(), k, isTranspose, shapeInfo, {},
                                   sharedTmpBuffer);
}

}  // namespace AscendC
