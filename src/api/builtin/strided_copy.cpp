// dav-3510's copies between global memory and UB, which take strides, and the registers that they obey.
#include "api/ascendc/kernel_end.h"
#include "api/builtin/scope.h"
#include "belay/ascendc/builtin_copy.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/copy_nd.h"
#include "isa/copy/padded.h"
#include "numeric/arithmetic.h"

namespace belay::builtin {
namespace {

using api::BuiltinScope;
using api::Dav3510Scope;
using AscendC::PaddingMode;
using chip::kBlockBytes;

constexpr uint64_t bitsAt(uint64_t word, int first, int width) { return word >> first & ((uint64_t{1} << width) - 1); }

constexpr uint8_t kFirstModePastL2 = 4;
constexpr uint8_t kLastLoadMode = 6;

device::Operand cachedBy(uint8_t mode, uint8_t lastMode, const void* address, ElementType type) {
    if (mode == kFirstModePastL2 - 1 || mode > lastMode)
        BuiltinScope::core().unsupported(fmt::format("the L2 cache mode {}", mode));
    device::Operand operand = device::operandAt(address, Space::Global, type);
    operand.bypassL2 = mode >= kFirstModePastL2;
    return operand;
}

// The strides of a copy as the gaps of DataCopyPad.
struct Gaps {
    int64_t global = 0;
    int64_t local = 0;
    PaddingMode mode = PaddingMode::Normal;
};

Gaps gapsOf(uint32_t bursts, uint32_t length, uint32_t padding, uint64_t globalStride, uint32_t localStride) {
    api::Core& core = BuiltinScope::core();
    core.requireRange("the number of bursts", bursts, 0, api::kMaxBursts);
    core.requireRange("the length of a burst", length, 0, (1 << 21) - 1);
    if (bursts <= 1) return {};
    core.requireRange("the stride in global memory", static_cast<int64_t>(globalStride), 0, (int64_t{1} << 40) - 1);
    core.requireRange("the stride in UB", localStride, 0, (1 << 21) - 1);
    const int64_t global = static_cast<int64_t>(globalStride) - length;
    if (localStride == length) {
        if (padding != 0) core.unsupported("padding between packed bursts", "make the stride in UB cover the padding");
        return {global, 0, PaddingMode::Compact};
    }
    if (localStride % kBlockBytes != 0) {
        core.refuse(api::Kind::Misaligned, "the stride in UB is {}, but must be a multiple of 32 or the length, {}",
                    localStride, length);
    }
    const auto padded = static_cast<int64_t>(roundUp(length + padding, kBlockBytes));
    return {global, (localStride - padded) / kBlockBytes};
}

// Only the width of an element matters, as the unit of the padding.
ElementType wordOf(ElementType type) {
    if (type == ElementType::Other) return ElementType::Uint8;
    if (bitsOf(type) > 32) BuiltinScope::core().unsupported(nameOf(type), "cast the pointers to uint32_t");
    return bitsOf(type) == 32 ? ElementType::Uint32 : bitsOf(type) == 16 ? ElementType::Uint16 : ElementType::Uint8;
}

enum Direction : bool { kOutward, kInward };

api::Loop* loopsOf(Direction direction) {
    api::Control& control = api::controlOf(BuiltinScope::core());
    return direction == kInward ? control.inward : control.outward;
}

void setLoopSizes(const Dav3510Scope& /*scope*/, Direction direction, uint64_t sizes) {
    api::Core& core = BuiltinScope::core();
    loopsOf(direction)[0].count = bitsAt(sizes, 0, 21);
    loopsOf(direction)[1].count = bitsAt(sizes, 21, 21);
    if (loopsOf(direction)[0].count != 1 || loopsOf(direction)[1].count != 1)
        core.state<api::ModeSites>().loops = {core.api(), core.site(), "it again with sizes of 1"};
}

void setLoopStrides(const Dav3510Scope& /*scope*/, Direction direction, int level, uint64_t strides) {
    const auto global = static_cast<int64_t>(bitsAt(strides, 0, 40));
    const auto local = static_cast<int64_t>(bitsAt(strides, 40, 21));
    if (local % kBlockBytes != 0)
        BuiltinScope::core().refuse(api::Kind::Misaligned, "the stride in UB is {}, not a multiple of 32", local);
    api::Loop& loop = loopsOf(direction)[level];
    loop.dstStride = direction == kInward ? local : global;
    loop.srcStride = direction == kInward ? global : local;
}

constexpr uint32_t kNdDimensions = 5;

struct NdRegisters {
    uint64_t srcStrides[kNdDimensions] = {};
    uint32_t dstStrides[kNdDimensions] = {};
    uint8_t left[kNdDimensions] = {};
    uint8_t right[kNdDimensions] = {};
    uint64_t padValue = api::PadRegister{}.bits;
};

NdRegisters& ndRegisters(const Dav3510Scope& /*scope*/) { return BuiltinScope::core().state<NdRegisters>(); }

void setNdStrides(const Dav3510Scope& scope, int dimension, uint64_t strides) {
    ndRegisters(scope).dstStrides[dimension] = static_cast<uint32_t>(bitsAt(strides, 0, 20));
    ndRegisters(scope).srcStrides[dimension] = bitsAt(strides, 20, 40);
}

}  // namespace

void copy_gm_to_ubuf_align_v2(device::UbPointer dst, device::GmPointer src, uint8_t sid, uint32_t bursts,
                              uint32_t length, uint8_t left, uint8_t right, bool padsWithValue, uint8_t cacheMode,
                              uint64_t srcStride, uint32_t dstStride) {
    const Dav3510Scope scope(__func__);
    const ElementType type = wordOf(dst.type);
    const Gaps gaps = gapsOf(bursts, length, (left + right) * bytesOf(type), srcStride, dstStride);
    device::copyPaddedIn(device::operandAt(dst, Space::UB, type), cachedBy(cacheMode, kLastLoadMode, src, type),
                         {static_cast<uint16_t>(bursts), length, gaps.global, gaps.local, sid},
                         {padsWithValue, left, right, BuiltinScope::core().state<api::PadRegister>().bits}, gaps.mode);
}

void copy_ubuf_to_gm_align_v2(device::GmPointer dst, device::UbPointer src, uint8_t sid, uint32_t bursts,
                              uint32_t length, uint8_t cacheMode, uint64_t dstStride, uint32_t srcStride) {
    const Dav3510Scope scope(__func__);
    const ElementType type = src.type == ElementType::Other ? ElementType::Uint8 : src.type;
    const Gaps gaps = gapsOf(bursts, length, 0, dstStride, srcStride);
    device::copyPaddedOut(cachedBy(cacheMode, kFirstModePastL2, dst, type), device::operandAt(src, Space::UB, type),
                          {static_cast<uint16_t>(bursts), length, gaps.local, gaps.global, sid}, gaps.mode);
}

void set_pad_val_outtoub(uint64_t bits) {
    const Dav3510Scope scope(__func__);
    set_mov_pad_val(bits);
}

void set_loop_size_outtoub(uint64_t sizes) { setLoopSizes(Dav3510Scope(__func__), kInward, sizes); }
void set_loop1_stride_outtoub(uint64_t strides) { setLoopStrides(Dav3510Scope(__func__), kInward, 0, strides); }
void set_loop2_stride_outtoub(uint64_t strides) { setLoopStrides(Dav3510Scope(__func__), kInward, 1, strides); }
void set_loop_size_ubtoout(uint64_t sizes) { setLoopSizes(Dav3510Scope(__func__), kOutward, sizes); }
void set_loop1_stride_ubtoout(uint64_t strides) { setLoopStrides(Dav3510Scope(__func__), kOutward, 0, strides); }
void set_loop2_stride_ubtoout(uint64_t strides) { setLoopStrides(Dav3510Scope(__func__), kOutward, 1, strides); }

#define BELAY_DEFINE_ND_COPY(suffix, type)                                                                            \
    BELAY_ND_COPY(nddma_out_to_ub_##suffix) {                                                                         \
        const Dav3510Scope scope(__func__);                                                                           \
        NdRegisters held = ndRegisters(scope);                                                                        \
        held.left[0] = left0;                                                                                         \
        held.right[0] = right0;                                                                                       \
        const uint32_t sizes[] = {size0, size1, size2, size3, size4};                                                 \
        device::copyNd(device::operandAt(dst, Space::UB, type), cachedBy(cacheMode, kLastLoadMode, src, type),        \
                       {kNdDimensions, static_cast<uint32_t>(bytesOf(type)), held.srcStrides, held.dstStrides, sizes, \
                        held.left, held.right, held.padValue},                                                        \
                       {.isNearestValueMode = !padsWithValue});                                                       \
    }
BELAY_DEFINE_ND_COPY(b8, ElementType::Uint8)
BELAY_DEFINE_ND_COPY(b16, ElementType::Uint16)
BELAY_DEFINE_ND_COPY(b32, ElementType::Uint32)

void set_loop0_stride_nddma(uint64_t strides) { setNdStrides(Dav3510Scope(__func__), 0, strides); }
void set_loop1_stride_nddma(uint64_t strides) { setNdStrides(Dav3510Scope(__func__), 1, strides); }
void set_loop2_stride_nddma(uint64_t strides) { setNdStrides(Dav3510Scope(__func__), 2, strides); }
void set_loop3_stride_nddma(uint64_t strides) { setNdStrides(Dav3510Scope(__func__), 3, strides); }
void set_loop4_stride_nddma(uint64_t strides) { setNdStrides(Dav3510Scope(__func__), 4, strides); }

void set_pad_cnt_nddma(uint64_t counts) {
    NdRegisters& held = ndRegisters(Dav3510Scope(__func__));
    for (uint32_t i = 1; i < kNdDimensions; ++i, counts >>= 16) {
        held.left[i] = static_cast<uint8_t>(counts);
        held.right[i] = static_cast<uint8_t>(counts >> 8);
    }
}

void set_pad_val_nddma(uint64_t bits) { ndRegisters(Dav3510Scope(__func__)).padValue = bits; }

void nd_dma_dci() {
    const Dav3510Scope scope(__func__);
    device::invalidateNdCache();
}

}  // namespace belay::builtin
