// The system counter, the control register and the other special registers.
#pragma once

#include "belay/ascendc/operand.h"

namespace AscendC {

enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };
enum class OverrideStrategy : uint8_t { USE_API, USE_GLOBAL };

struct CheckLocalMemoryIAParam {
    constexpr CheckLocalMemoryIAParam() {}
    constexpr CheckLocalMemoryIAParam(uint8_t watch, uint32_t start, uint32_t end, bool scalarReads, bool scalarWrites,
                                      bool vectorReads, bool vectorWrites, bool copyReads, bool copyWrites, bool enable)
        : enableBit(watch),
          startAddr(start),
          endAddr(end),
          isScalarRead(scalarReads),
          isScalarWrite(scalarWrites),
          isVectorRead(vectorReads),
          isVectorWrite(vectorWrites),
          isMteRead(copyReads),
          isMteWrite(copyWrites),
          isEnable(enable) {}

    uint8_t enableBit = 0;
    uint32_t startAddr = 0;
    uint32_t endAddr = 0;
    bool isScalarRead = false;
    bool isScalarWrite = false;
    bool isVectorRead = false;
    bool isVectorWrite = false;
    bool isMteRead = false;
    bool isMteWrite = false;
    bool isEnable = false;
    uint32_t reserved = 0;
};

}  // namespace AscendC

namespace belay::device {

int64_t systemCycle();
uint32_t archVersion();

// Bits `first` to `last` of CTRL, both included.
int64_t controlBits(int first, int last);
void setControlBits(int first, int last, int64_t value);
void resetControlBits(int first, int last);

uint8_t& storeAtomicType(const char* api);

}  // namespace belay::device

namespace AscendC {

BELAY_INLINE int64_t GetSystemCycle() { return belay::device::systemCycle(); }
BELAY_INLINE void GetArchVersion(uint32_t& coreVersion) { coreVersion = belay::device::archVersion(); }
BELAY_INLINE int64_t GetProgramCounter() { return static_cast<int64_t>(belay::device::callSite()); }

template <int8_t startBit, int8_t endBit>
BELAY_INLINE int64_t GetCtrlSpr() {
    return belay::device::controlBits(startBit, endBit);
}
template <int8_t startBit, int8_t endBit>
BELAY_INLINE void SetCtrlSpr(int64_t value) {
    belay::device::setControlBits(startBit, endBit, value);
}
template <int8_t startBit, int8_t endBit>
BELAY_INLINE void ResetCtrlSpr() {
    belay::device::resetControlBits(startBit, endBit);
}

// CTRL[60]: whether a cast saturates as the call says, or as SetSaturationFlag does.
template <OverrideStrategy strategy>
BELAY_INLINE void SetSaturationStrategy() {
    const belay::device::Routine routine("SetSaturationStrategy");
    SetCtrlSpr<60, 60>(static_cast<int64_t>(strategy));
}
BELAY_INLINE OverrideStrategy GetSaturationStrategy() { return static_cast<OverrideStrategy>(GetCtrlSpr<60, 60>()); }

// Only the st_atomic builtin obeys this register.
template <AtomicDtype type, AtomicOp op>
BELAY_INLINE void SetStoreAtomicConfig() {
    belay::device::storeAtomicType("SetStoreAtomicConfig") = static_cast<uint8_t>(type);
}
BELAY_INLINE void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp) {
    atomicType = static_cast<uint16_t>(belay::device::storeAtomicType("GetStoreAtomicConfig"));
    atomicOp = static_cast<uint16_t>(AtomicOp::ATOMIC_SUM);
}

BELAY_INLINE void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& checkParams) {
    if (checkParams.isEnable) belay::device::unsupported("CheckLocalMemoryIA", "cannot watch a range of UB in Belay");
}

// Marks for the vendor's profiler, and a delay. None has an effect on results.
BELAY_INLINE void MetricsProfStart() {}
BELAY_INLINE void MetricsProfStop() {}
template <pipe_t pipe, uint16_t index>
BELAY_INLINE void MarkStamp() {}
template <pipe_t pipe>
BELAY_INLINE void MarkStamp(uint16_t /*index*/) {}
template <int count = 1>
BELAY_INLINE void Nop() {}

}  // namespace AscendC
