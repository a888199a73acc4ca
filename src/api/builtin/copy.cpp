// The builtins that move data into and out of UB.
#include "belay/ascendc/copy.h"

#include "api/builtin/scope.h"
#include "belay/ascendc/builtin_copy.h"

namespace belay::builtin {
namespace {

using api::BuiltinScope;
using api::Dav2201Scope;
using device::operandAt;
using enum ElementType;

void copyBlocks(const BuiltinScope& /*scope*/, Space to, const void* dst, Space from, const void* src,
                const AscendC::DataCopyParams& params) {
    device::copyBursts(operandAt(dst, to, Uint8), operandAt(src, from, Uint8), params);
}

}  // namespace

#define BELAY_DEFINE_COPY(name, from, to)                                                                              \
    void name(device::PointerInto<PointerSpace::to> dst, device::PointerInto<PointerSpace::from> src, uint8_t /*sid*/, \
              uint16_t bursts, uint16_t length, uint16_t srcGap, uint16_t dstGap) {                                    \
        copyBlocks(BuiltinScope(#name), Space::to, dst, Space::from, src, {bursts, length, srcGap, dstGap});           \
    }
BELAY_DEFINE_COPY(copy_gm_to_ubuf, Global, UB)
BELAY_DEFINE_COPY(copy_ubuf_to_gm, UB, Global)
BELAY_DEFINE_COPY(copy_ubuf_to_ubuf, UB, UB)

void copy_ubuf_to_cbuf(device::L1Pointer dst, device::UbPointer src, uint8_t /*sid*/, uint16_t bursts, uint16_t length,
                       uint16_t srcGap, uint16_t dstGap) {
    copyBlocks(api::Dav3510Scope(__func__), Space::L1, dst, Space::UB, src, {bursts, length, srcGap, dstGap});
}

#define BELAY_DEFINE_ALIGNED_COPIES(suffix, type)                                                   \
    BELAY_ALIGNED_COPY(copy_gm_to_ubuf_align_##suffix, UbPointer, GmPointer) {                      \
        const Dav2201Scope scope(__func__);                                                         \
        device::copyPaddedIn(operandAt(dst, Space::UB, type), operandAt(src, Space::Global, type),  \
                             {bursts, length, srcGap, dstGap, sid}, {false, left, right, 0},        \
                             AscendC::PaddingMode::Normal);                                         \
    }                                                                                               \
    BELAY_ALIGNED_COPY(copy_ubuf_to_gm_align_##suffix, GmPointer, UbPointer) {                      \
        const Dav2201Scope scope(__func__);                                                         \
        if (left != 0 || right != 0) BuiltinScope::core().unsupported("padding");                   \
        device::copyPaddedOut(operandAt(dst, Space::Global, type), operandAt(src, Space::UB, type), \
                              {bursts, length, srcGap, dstGap, sid}, AscendC::PaddingMode::Normal); \
    }
BELAY_DEFINE_ALIGNED_COPIES(b8, Uint8)
BELAY_DEFINE_ALIGNED_COPIES(b16, Uint16)
BELAY_DEFINE_ALIGNED_COPIES(b32, Uint32)

void set_mov_pad_val(uint64_t bits) {
    const BuiltinScope scope(__func__);
    device::setPadValue(bits, AscendC::TPosition::MAX);
}

}  // namespace belay::builtin
