// Printing tensors and time stamps.
#pragma once

#include "belay/ascendc/print.h"
#include "belay/ascendc/tensor.h"

namespace belay::device {

// `shape` may be null.
void dumpTensor(const char* api, const Operand& tensor, uint32_t label, uint32_t count,
                const AscendC::ShapeInfo* shape);
// The operand at a pointer into any memory of the core.
Operand operandAnywhere(const void* pointer, ElementType type);
void printTimeStamp(uint32_t label);

BELAY_INLINE void dumpIfOn(const char* api, const Operand& tensor, uint32_t label, uint32_t count,
                           const AscendC::ShapeInfo* shape = nullptr) {
    if (BELAY_DEVICE_PRINTS) dumpTensor(api, tensor, label, count, shape);
}

template <Space space, typename T>
BELAY_INLINE void dumpAt(T* pointer, uint32_t label, uint32_t count) {
    dumpIfOn("asc_dump", operandAt(plain(pointer), space, kElementType<Unqualified<T>>), label, count);
}

}  // namespace belay::device

namespace AscendC {

// These do nothing on the chips either.
inline void InitDump(bool /*mixFlag*/, uint32_t /*gmLen*/) {}
inline void InitDump(bool /*mixFlag*/, __gm__ uint8_t* /*dumpStartAddr*/, uint32_t /*gmLen*/) {}

template <typename T>
BELAY_INLINE void DumpTensor(const LocalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize) {
    belay::device::dumpIfOn("DumpTensor", tensor.operand(), desc, dumpSize);
}
template <typename T>
BELAY_INLINE void DumpTensor(const GlobalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize) {
    belay::device::dumpIfOn("DumpTensor", tensor.operand(), desc, dumpSize);
}
template <typename T>
BELAY_INLINE void DumpTensor(const LocalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shape) {
    belay::device::dumpIfOn("DumpTensor", tensor.operand(), desc, dumpSize, &shape);
}
template <typename T>
BELAY_INLINE void DumpTensor(const GlobalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shape) {
    belay::device::dumpIfOn("DumpTensor", tensor.operand(), desc, dumpSize, &shape);
}

template <typename T>
BELAY_INLINE void DumpAccChkPoint(const LocalTensor<T>& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize) {
    belay::device::dumpIfOn("DumpAccChkPoint", tensor.operand(countOff), index, dumpSize);
}
template <typename T>
BELAY_INLINE void DumpAccChkPoint(const GlobalTensor<T>& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize) {
    belay::device::dumpIfOn("DumpAccChkPoint", tensor.operand(countOff), index, dumpSize);
}

BELAY_INLINE void PrintTimeStamp([[maybe_unused]] uint32_t descId) {
#ifdef ASCENDC_TIME_STAMP_ON
    belay::device::printTimeStamp(descId);
#endif
}

}  // namespace AscendC

template <typename T>
BELAY_INLINE void asc_dump_gm(__gm__ T* input, uint32_t desc, uint32_t dumpSize) {
    belay::device::dumpAt<belay::Space::Global>(input, desc, dumpSize);
}
template <typename T>
BELAY_INLINE void asc_dump_ubuf(__ubuf__ T* input, uint32_t desc, uint32_t dumpSize) {
    belay::device::dumpAt<belay::Space::UB>(input, desc, dumpSize);
}
template <typename T>
BELAY_INLINE void asc_dump_l1buf(__cbuf__ T* input, uint32_t desc, uint32_t dumpSize) {
    belay::device::dumpAt<belay::Space::L1>(input, desc, dumpSize);
}
template <typename T>
BELAY_INLINE void asc_dump_cbuf(__cc__ T* input, uint32_t desc, uint32_t dumpSize) {
    belay::device::dumpAt<belay::Space::L0C>(input, desc, dumpSize);
}
// A caller may name the element type, which has no address space.
template <typename Element = void, typename T>
BELAY_INLINE void asc_dump(T* input, uint32_t desc, uint32_t dumpSize) {
    using namespace belay::device;
    if constexpr (Pointed<T>::kSpace != belay::PointerSpace::Private) {
        dumpAt<belay::bufferOf(Pointed<T>::kSpace)>(input, desc, dumpSize);
    } else {
        dumpIfOn("asc_dump", operandAnywhere(input, belay::kElementType<T>), desc, dumpSize);
    }
}
