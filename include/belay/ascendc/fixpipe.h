// The ways out of L0C, which change layout, apply ReLU and quantise on the way, and their registers.
#pragma once

#include "belay/ascendc/fixpipe_params.h"
#include "belay/ascendc/tensor.h"

namespace belay::device {

// `table` holds a quantisation parameter for each column, in L1. It is null where the call has none.
BELAY_ON_CUBE void fixpipe(const Operand& dst, const Operand& src, const Operand* table, AscendC::FixpipeConfig config,
                           const AscendC::FixpipeParamsV220& params);
BELAY_ON_CUBE void fixpipe(const Operand& dst, const Operand& src, const Operand* table, AscendC::FixpipeConfig config,
                           const AscendC::FixpipeFieldsArch3510& params, const AscendC::Nz2DnParams& matrices);
BELAY_ON_CUBE void fixpipe(const Operand& dst, const Operand& src, const Operand* table,
                           const AscendC::FixpipeBursts& params);
// The bare instruction, which takes the rest of its settings from the registers below.
BELAY_ON_CUBE void copyFromL0C(const Operand& dst, const Operand& src, const AscendC::DataCopyCO12DstParams& params);
void setFixpipeTable(const Operand& table, bool clearUnitFlags);
void setFixpipeMatrices(uint16_t count, uint16_t srcStride, uint32_t dstStride);
void setFixpipeScalar(uint64_t parameter);

BELAY_INLINE AscendC::Nz2DnParams matricesOf(uint8_t /*nz*/) { return {1, 0, 0, 1}; }
BELAY_INLINE AscendC::Nz2DnParams matricesOf(const AscendC::Nz2NdParams& nd) {
    return {nd.ndNum, nd.srcNdStride, nd.dstNdStride, 1};
}
BELAY_INLINE AscendC::Nz2DnParams matricesOf(const AscendC::Nz2DnParams& dn) { return dn; }

}  // namespace belay::device

namespace AscendC {

#define BELAY_FIXPIPE_INTO(Tensor)                                                                                     \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                     \
    BELAY_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params) {      \
        belay::device::fixpipe(dst.operand(), src.operand(), nullptr, config, params);                                 \
    }                                                                                                                  \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t>              \
    BELAY_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,    \
                              const FixpipeParamsV220& params) {                                                       \
        const belay::device::Operand table = cbufWorkspace.operand();                                                  \
        belay::device::fixpipe(dst.operand(), src.operand(), &table, config, params);                                  \
    }                                                                                                                  \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                     \
    BELAY_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src,                                         \
                              const FixpipeParamsArch3510<config.format>& params) {                                    \
        belay::device::fixpipe(dst.operand(), src.operand(), nullptr, config, params,                                  \
                               belay::device::matricesOf(params.params));                                              \
    }                                                                                                                  \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                     \
    BELAY_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src,                                         \
                              const LocalTensor<uint64_t>& cbufWorkspace,                                              \
                              const FixpipeParamsArch3510<config.format>& params) {                                    \
        const belay::device::Operand table = cbufWorkspace.operand();                                                  \
        belay::device::fixpipe(dst.operand(), src.operand(), &table, config, params,                                   \
                               belay::device::matricesOf(params.params));                                              \
    }                                                                                                                  \
    template <typename T, typename U, typename V>                                                                      \
    BELAY_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParams<V>& params) {       \
        belay::device::fixpipe(dst.operand(), src.operand(), nullptr, params);                                         \
    }                                                                                                                  \
    template <typename T, typename U, typename S, typename V>                                                          \
    BELAY_INLINE void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,    \
                              const FixpipeParams<V>& params) {                                                        \
        const belay::device::Operand table = cbufWorkspace.operand();                                                  \
        belay::device::fixpipe(dst.operand(), src.operand(), &table, params);                                          \
    }                                                                                                                  \
    template <typename T, typename U>                                                                                  \
    BELAY_INLINE void DataCopy(const Tensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) { \
        belay::device::copyFromL0C(dst.operand(), src.operand(), params);                                              \
    }

BELAY_FIXPIPE_INTO(GlobalTensor)
BELAY_FIXPIPE_INTO(LocalTensor)
#undef BELAY_FIXPIPE_INTO

template <typename T, bool setRelu = false>
BELAY_INLINE void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
    static_assert(!setRelu, "SetFixPipeConfig: neither dav-2201 nor dav-3510 takes a ReLU tensor");
    belay::device::setFixpipeTable(preData.operand(), isUnitFlag);
}

// The vendor reserves reluPre: no mode reads it.
template <typename T>
BELAY_INLINE void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre,
                                   bool isUnitFlag = false) {
    SetFixPipeConfig(quantPre, isUnitFlag);
}

BELAY_INLINE void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride) {
    belay::device::setFixpipeMatrices(ndNum, srcNdStride, dstNdStride);
}

BELAY_INLINE void SetFixpipePreQuantFlag(uint64_t config) { belay::device::setFixpipeScalar(config); }

}  // namespace AscendC
