// Calling a vector function, and what orders and steers the calls inside one.
#pragma once

#include "belay/ascendc/dump.h"
#include "belay/reg/call.h"

namespace belay::device {

void dumpRegister(const void* lanes, ElementType type, uint32_t capacity, uint32_t label, uint32_t count);

}  // namespace belay::device

template <auto funcPtr, typename... Args>
BELAY_INLINE void asc_vf_call(Args&&... args) {
    __VEC_SCOPE__ { funcPtr(args...); }
}

template <typename T = AscendC::Reg::DefaultType, typename U, belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void asc_dump_reg(U& input, uint32_t desc, uint32_t dumpSize) {
    using Element = typename U::ActualT;
    if (BELAY_DEVICE_PRINTS)
        belay::device::dumpRegister(&input, belay::kElementType<Element>, sizeof(U) / sizeof(Element), desc, dumpSize);
}
template <typename T = AscendC::Reg::DefaultType, typename U, belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void asc_dump(U& input, uint32_t desc, uint32_t dumpSize) {
    asc_dump_reg(input, desc, dumpSize);
}

namespace AscendC {

template <auto funcPtr, typename... Args>
BELAY_INLINE void VF_CALL(Args&&... args) {
    asc_vf_call<funcPtr>(args...);
}

template <SpecialPurposeReg spr>
BELAY_INLINE int64_t GetSpr() {
    return belay::device::squeezedBytes();
}

template <SpecialPurposeReg spr>
BELAY_INLINE void ClearSpr() {
    belay::device::clearSqueezedBytes();
}

namespace Reg {

using AscendC::ClearSpr, AscendC::GetSpr;

template <MemType src, MemType dst>
BELAY_INLINE void LocalMemBar() {
    using namespace belay::device;
    compute({RegisterOp::LocalMemBar, {}, {}, modes(src, dst), {}, {}, nullptr, 0});
}

template <typename T>
BELAY_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                                   uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0,
                                   uint32_t stride3 = 0) {
    using namespace belay::device;
    const uint32_t elements = index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3;
    compute({RegisterOp::CreateAddrReg, kShapeOf<T*>, kShapeOf<T*>, {}, {}, {}, nullptr, 0});
    return {static_cast<int32_t>(elements * sizeof(T))};
}

}  // namespace Reg
}  // namespace AscendC
