// DataCopy and DataCopyPad, and the registers that steer them.
#pragma once

#include "belay/ascendc/copy_params.h"
#include "belay/ascendc/tensor.h"

namespace belay::device {

// The operands' spaces choose the pipe and the units.
BELAY_ON_EITHER void copyBytes(const Operand& dst, const Operand& src, uint64_t bytes);
BELAY_ON_EITHER void copyBursts(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params);
BELAY_ON_EITHER void copyEnhanced(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params,
                                  const AscendC::DataCopyEnhancedParams& enhanced);
BELAY_ON_VECTOR void copySlices(const Operand& dst, const Operand& src, const AscendC::SliceInfo dstSlices[],
                                const AscendC::SliceInfo srcSlices[], uint32_t dimensions,
                                const AscendC::ShapeInfo& dstShape, const AscendC::ShapeInfo& srcShape);

// The operand's element type is the unit of the padding.
BELAY_ON_EITHER void copyPaddedIn(const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params,
                                  const AscendC::DataCopyPadParams& padding, AscendC::PaddingMode mode);
BELAY_ON_VECTOR void copyPaddedOut(const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params,
                                   AscendC::PaddingMode mode);
BELAY_ON_VECTOR void copyPaddedToNz(const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params,
                                    const AscendC::Nd2NzParams& layout);

BELAY_ON_EITHER void copyNdToNz(const Operand& dst, const Operand& src, const AscendC::Nd2NzParams& params,
                                bool smallC0);
BELAY_ON_EITHER void copyDnToNz(const Operand& dst, const Operand& src, const AscendC::Dn2NzParams& params,
                                bool smallC0);
BELAY_ON_VECTOR void copyNzToNd(const Operand& dst, const Operand& src, const AscendC::Nz2NdParamsFull& params);

BELAY_ON_EITHER void fillGlobal(const char* api, const Operand& dst, uint64_t count, uint64_t bits,
                                bool endsWithBarrier);

void setPadValue(uint64_t bits, AscendC::TPosition position);
void setCopyLoops(const AscendC::LoopModeParams& loops, AscendC::DataCopyMVType direction);
void resetCopyLoops(AscendC::DataCopyMVType direction);

void setDmaAtomic(AtomicKind op);
void setDmaAtomic(AtomicKind op, ElementType type);
void setDmaAtomicType(ElementType type);

BELAY_INLINE AscendC::DataCopyExtParams widened(const AscendC::DataCopyParams& params) {
    return {params.blockCount, params.blockLen, params.srcGap, params.dstGap, 0};
}

}  // namespace belay::device

namespace AscendC {

template <typename T>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
    belay::device::copyBytes(dst.operand(), src.operand(), belay::bytesOf<PrimT<T>>(count));
}
template <typename T>
BELAY_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    belay::device::copyBytes(dst.operand(), src.operand(), belay::bytesOf<PrimT<T>>(count));
}
template <typename T>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    belay::device::copyBytes(dst.operand(), src.operand(), belay::bytesOf<PrimT<T>>(count));
}

template <typename T>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params) {
    belay::device::copyBursts(dst.operand(), src.operand(), params);
}
template <typename T>
BELAY_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    belay::device::copyBursts(dst.operand(), src.operand(), params);
}
template <typename T, typename U>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params) {
    belay::device::copyBursts(dst.operand(), src.operand(), params);
}

template <typename T>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                           const DataCopyEnhancedParams& enhanced) {
    belay::device::copyEnhanced(dst.operand(), src.operand(), params, enhanced);
}
template <typename T>
BELAY_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                           const DataCopyEnhancedParams& enhanced) {
    belay::device::copyEnhanced(dst.operand(), src.operand(), params, enhanced);
}
template <typename T, typename U>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
                           const DataCopyEnhancedParams& enhanced) {
    belay::device::copyEnhanced(dst.operand(), src.operand(), params, enhanced);
}

template <typename T>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dstSliceInfo[],
                           const SliceInfo srcSliceInfo[], uint32_t dimValue = 1) {
    belay::device::copySlices(dst.operand(), src.operand(), dstSliceInfo, srcSliceInfo, dimValue, dst.GetShapeInfo(),
                              src.GetShapeInfo());
}
template <typename T>
BELAY_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dstSliceInfo[],
                           const SliceInfo srcSliceInfo[], uint32_t dimValue = 1) {
    belay::device::copySlices(dst.operand(), src.operand(), dstSliceInfo, srcSliceInfo, dimValue, dst.GetShapeInfo(),
                              src.GetShapeInfo());
}

template <typename T, bool enableSmallC0 = false>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
    belay::device::copyNdToNz(dst.operand(), src.operand(), params, enableSmallC0);
}
template <typename T>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
    belay::device::copyNdToNz(dst.operand(), src.operand(), params, false);
}
// Deduced, so that a braced list stays an Nd2NzParams, as on a chip without this form.
template <typename T, bool enableSmallC0 = false, typename Params,
          std::enable_if_t<std::is_same_v<Params, Dn2NzParams>, int> = 0>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params) {
    belay::device::copyDnToNz(dst.operand(), src.operand(), params, enableSmallC0);
}
template <typename T>
BELAY_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params) {
    belay::device::copyNzToNd(dst.operand(), src.operand(), params);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
BELAY_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                              const DataCopyPadExtParams<PrimT<T>>& pad) {
    belay::device::copyPaddedIn(
        dst.operand(), src.operand(), params,
        {pad.isPad, pad.leftPadding, pad.rightPadding, belay::device::scalarBits(pad.paddingValue)}, mode);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
BELAY_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                              const DataCopyPadParams& pad) {
    belay::device::copyPaddedIn(dst.operand(), src.operand(), belay::device::widened(params), pad, mode);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
BELAY_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
    belay::device::copyPaddedOut(dst.operand(), src.operand(), params, mode);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
BELAY_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    belay::device::copyPaddedOut(dst.operand(), src.operand(), belay::device::widened(params), mode);
}

template <typename T>
BELAY_INLINE void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                              const Nd2NzParams& layout) {
    belay::device::copyPaddedToNz(dst.operand(), src.operand(), params, layout);
}
template <typename T>
BELAY_INLINE void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                              const Nd2NzParams& layout) {
    belay::device::copyPaddedToNz(dst.operand(), src.operand(), belay::device::widened(params), layout);
}

template <typename T>
BELAY_INLINE void Fill(GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, T value) {
    belay::device::fillGlobal("Fill", gmWorkspaceAddr.operand(), size, belay::device::scalarBits(value), true);
}
template <typename T>
BELAY_INLINE void InitGlobalMemory(GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, T value) {
    belay::device::fillGlobal("InitGlobalMemory", gmWorkspaceAddr.operand(), size, belay::device::scalarBits(value),
                              true);
}
template <typename T>
BELAY_INLINE void InitOutput(GlobalTensor<T> gmWorkspaceAddr, uint32_t size, T value = 0) {
    belay::device::fillGlobal("InitOutput", gmWorkspaceAddr.operand(), size, belay::device::scalarBits(value), false);
}

template <typename T, TPosition pos = TPosition::MAX>
BELAY_INLINE void SetPadValue(T paddingValue) {
    belay::device::setPadValue(belay::device::scalarBits(paddingValue), pos);
}

BELAY_INLINE void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type) {
    belay::device::setCopyLoops(loopParams, type);
}
BELAY_INLINE void ResetLoopModePara(DataCopyMVType type) { belay::device::resetCopyLoops(type); }

template <typename T>
BELAY_INLINE void SetAtomicAdd() {
    belay::device::setDmaAtomic(belay::device::AtomicKind::Add, belay::kElementType<T>);
}
template <typename T>
BELAY_INLINE void SetAtomicMax() {
    belay::device::setDmaAtomic(belay::device::AtomicKind::Max, belay::kElementType<T>);
}
template <typename T>
BELAY_INLINE void SetAtomicMin() {
    belay::device::setDmaAtomic(belay::device::AtomicKind::Min, belay::kElementType<T>);
}
template <typename T>
BELAY_INLINE void SetAtomicType() {
    belay::device::setDmaAtomicType(belay::kElementType<T>);
}
BELAY_INLINE void DisableDmaAtomic() { belay::device::setDmaAtomic(belay::device::AtomicKind::None); }
BELAY_INLINE void SetAtomicNone() { DisableDmaAtomic(); }

}  // namespace AscendC
