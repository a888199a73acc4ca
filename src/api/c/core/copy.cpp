#include "belay/c/copy.h"

#include "api/builtin/scope.h"

namespace belay::c_api {
namespace {

using api::BuiltinScope;
using api::Dav2201Scope;
using api::Dav3510Scope;
using chip::kBlockBytes;
using device::GmPointer;
using device::L1Pointer;
using device::UbPointer;

bool takesStrides() { return BuiltinScope::core().has(api::Feature::Registers); }

template <typename Pointer>
Pointer untyped(Pointer pointer) {
    pointer.type = ElementType::Uint8;
    return pointer;
}

// A size as the 16-bit length of one burst. The vendor's library drops whatever does not fit in that.
uint16_t lengthOf(uint32_t bytes, uint32_t unit) {
    const auto length = static_cast<uint16_t>(bytes / unit);
    if (length * unit == bytes) [[likely]]
        return length;
    api::Core& core = BuiltinScope::core();
    const bool tooLong = bytes / unit > length;
    core.notice(api::Kind::BadParameter, tooLong || length == 0 ? api::Severity::Error : api::Severity::Warning,
                fmt::format("{} moves only {} of its {} bytes: {}", core.api(), length * unit, bytes,
                            tooLong ? "its length has 16 bits" : "it copies whole blocks of 32"),
                "to or from global memory, use the call that ends in _align");
    return length;
}

void copyIn(UbPointer dst, GmPointer src, uint32_t bytes) {
    asc_copy_gm2ub(dst, src, 1, lengthOf(bytes, takesStrides() ? 1 : kBlockBytes), 0, 0);
}

void copyOut(GmPointer dst, UbPointer src, uint32_t bytes) {
    asc_copy_ub2gm(dst, src, 1, lengthOf(bytes, takesStrides() ? 1 : kBlockBytes), 0, 0);
}

void copyWithin(UbPointer dst, UbPointer src, uint32_t bytes) {
    asc_copy_ub2ub(dst, src, 1, lengthOf(bytes, kBlockBytes), 0, 0);
}
void copyToL1(L1Pointer dst, UbPointer src, uint32_t bytes) {
    asc_copy_ub2l1(dst, src, 1, lengthOf(bytes, kBlockBytes), 0, 0);
}

void copyRaggedIn(UbPointer dst, GmPointer src, uint32_t bytes) {
    takesStrides() ? asc_copy_gm2ub_align(dst, src, 1, bytes, 0, 0, false, 0, 0, 0)
                   : asc_copy_gm2ub_align(dst, src, 1, bytes, 0, 0, 0, 0);
}

void copyRaggedOut(GmPointer dst, UbPointer src, uint32_t bytes) {
    takesStrides() ? asc_copy_ub2gm_align(dst, src, 1, bytes, 0, 0, 0)
                   : asc_copy_ub2gm_align(dst, src, 1, bytes, 0, 0, 0, 0);
}

using enum ElementType;
constexpr TypeSet kPlainTypes = {Int8, Uint8, Int16, Uint16, Half, BFloat16, Int32, Uint32, Float};
constexpr TypeSet kWithFloat8 = kPlainTypes | TypeSet{HiFloat8, Fp8E4M3, Fp8E5M2};
constexpr chip::PerArch<TypeSet> kLoadedTypes = {kPlainTypes, kWithFloat8};
constexpr chip::PerArch<TypeSet> kStoredTypes = {kPlainTypes | TypeSet{Int64, Uint64, Double}, kWithFloat8};
constexpr chip::PerArch<TypeSet> kNdTypes = {{}, kPlainTypes | TypeSet{Fp8E4M3, Fp8E5M2, Fp8E8M0, Fp4E2M1, Fp4E1M2}};

// Returns the bits of an element.
uint32_t requireOneType(device::TypedPointer dst, device::TypedPointer src, const chip::PerArch<TypeSet>& types) {
    api::requireSameType(dst, src);
    BuiltinScope::core().requireType(dst.type, types);
    return bitsOf(dst.type);
}

template <typename Builtin>
Builtin* byWidth(uint32_t bits, Builtin* b8, Builtin* b16, Builtin* b32) {
    return bits <= 8 ? b8 : bits == 16 ? b16 : b32;
}

uint64_t fieldOf(const char* name, uint64_t value, int first, int width) {
    BuiltinScope::core().requireRange(name, static_cast<int64_t>(value), 0, (int64_t{1} << width) - 1);
    return value << first;
}

// A cube core keeps its own registers for its copies to L1.
void setOnVector(void (*setter)(uint64_t), uint64_t value) {
    if (BuiltinScope::core().kind() == api::CoreKind::Vector) setter(value);
}

void setSizes(const Dav3510Scope& /*scope*/, void (*setter)(uint64_t), uint64_t inner, uint64_t outer) {
    setOnVector(setter, fieldOf("loop1_size", inner, 0, 21) | fieldOf("loop2_size", outer, 21, 21));
}

void setStrides(const Dav3510Scope& /*scope*/, void (*setter)(uint64_t), uint64_t global, uint64_t local) {
    setOnVector(setter,
                fieldOf("the stride in global memory", global, 0, 40) | fieldOf("the stride in UB", local, 40, 21));
}

}  // namespace

#define BELAY_DEFINE_SIZED_COPY(name, To, From, copy)    \
    void name(To dst, From src, uint32_t bytes) {        \
        const BuiltinScope scope(__func__);              \
        copy(dst, src, bytes);                           \
    }                                                    \
    void name##_sync(To dst, From src, uint32_t bytes) { \
        const BuiltinScope scope(__func__);              \
        copy(dst, src, bytes);                           \
        pipe_barrier(PIPE_ALL);                          \
    }
BELAY_DEFINE_SIZED_COPY(asc_copy_gm2ub, UbPointer, GmPointer, copyIn)
BELAY_DEFINE_SIZED_COPY(asc_copy_ub2gm, GmPointer, UbPointer, copyOut)
BELAY_DEFINE_SIZED_COPY(asc_copy_ub2ub, UbPointer, UbPointer, copyWithin)
BELAY_DEFINE_SIZED_COPY(asc_copy_ub2l1, L1Pointer, UbPointer, copyToL1)
BELAY_DEFINE_SIZED_COPY(asc_copy_gm2ub_align, UbPointer, GmPointer, copyRaggedIn)
BELAY_DEFINE_SIZED_COPY(asc_copy_ub2gm_align, GmPointer, UbPointer, copyRaggedOut)

void asc_copy_ub2ub(UbPointer dst, UbPointer src, uint16_t bursts, uint16_t length, uint16_t srcGap, uint16_t dstGap) {
    const BuiltinScope scope(__func__);
    copy_ubuf_to_ubuf(dst, src, 0, bursts, length, srcGap, dstGap);
}

void asc_copy_ub2l1(L1Pointer dst, UbPointer src, uint16_t bursts, uint16_t length, uint16_t srcGap, uint16_t dstGap) {
    const BuiltinScope scope(__func__);
    copy_ubuf_to_cbuf(dst, src, 0, bursts, length, srcGap, dstGap);
}

void asc_copy_gm2ub(UbPointer dst, GmPointer src, uint16_t bursts, uint16_t length, uint16_t first, uint16_t second) {
    const BuiltinScope scope(__func__);
    takesStrides()
        ? copy_gm_to_ubuf_align_v2(untyped(dst), untyped(src), 0, bursts, length, 0, 0, false, 0, first, second)
        : copy_gm_to_ubuf(dst, src, 0, bursts, length, first, second);
}

void asc_copy_ub2gm(GmPointer dst, UbPointer src, uint16_t bursts, uint16_t length, uint16_t first, uint16_t second) {
    const BuiltinScope scope(__func__);
    takesStrides() ? copy_ubuf_to_gm_align_v2(untyped(dst), untyped(src), 0, bursts, length, 0, first, second)
                   : copy_ubuf_to_gm(dst, src, 0, bursts, length, first, second);
}

void asc_copy_gm2ub_align(UbPointer dst, GmPointer src, uint16_t bursts, uint32_t length, uint8_t left, uint8_t right,
                          uint32_t srcGap, uint32_t dstGap) {
    const Dav2201Scope scope(__func__);
    byWidth(requireOneType(dst, src, kLoadedTypes), copy_gm_to_ubuf_align_b8, copy_gm_to_ubuf_align_b16,
            copy_gm_to_ubuf_align_b32)(dst, src, 0, bursts, length, left, right, srcGap, dstGap);
}

void asc_copy_ub2gm_align(GmPointer dst, UbPointer src, uint16_t bursts, uint32_t length, uint8_t left, uint8_t right,
                          uint32_t srcGap, uint32_t dstGap) {
    const Dav2201Scope scope(__func__);
    byWidth(requireOneType(dst, src, kStoredTypes), copy_ubuf_to_gm_align_b8, copy_ubuf_to_gm_align_b16,
            copy_ubuf_to_gm_align_b32)(dst, src, 0, bursts, length, left, right, srcGap, dstGap);
}

void asc_copy_gm2ub_align(UbPointer dst, GmPointer src, uint16_t bursts, uint32_t length, uint8_t left, uint8_t right,
                          bool padsWithValue, device::LoadMode mode, uint64_t srcStride, uint32_t dstStride) {
    const Dav3510Scope scope(__func__);
    requireOneType(dst, src, kLoadedTypes);
    copy_gm_to_ubuf_align_v2(dst, src, 0, bursts, length, left, right, padsWithValue, mode.number, srcStride,
                             dstStride);
}

void asc_copy_ub2gm_align(GmPointer dst, UbPointer src, uint16_t bursts, uint32_t length, device::StoreMode mode,
                          uint64_t dstStride, uint32_t srcStride) {
    const Dav3510Scope scope(__func__);
    requireOneType(dst, src, kStoredTypes);
    copy_ubuf_to_gm_align_v2(dst, src, 0, bursts, length, mode.number, dstStride, srcStride);
}

void asc_set_copy_pad_val(device::PadValue value) {
    const BuiltinScope scope(__func__);
    setOnVector(set_mov_pad_val, value.bits);
}

void asc_set_gm2ub_pad(uint32_t bits) {
    const Dav3510Scope scope(__func__);
    setOnVector(set_pad_val_outtoub, bits);
}

void asc_set_gm2ub_loop_size(uint64_t inner, uint64_t outer) {
    setSizes(Dav3510Scope(__func__), set_loop_size_outtoub, inner, outer);
}
void asc_set_ub2gm_loop_size(uint32_t inner, uint32_t outer) {
    setSizes(Dav3510Scope(__func__), set_loop_size_ubtoout, inner, outer);
}

#define BELAY_DEFINE_LOOP_STRIDES(loop)                                                        \
    void asc_set_gm2ub_##loop##_stride(uint64_t srcStride, uint64_t dstStride) {               \
        setStrides(Dav3510Scope(__func__), set_##loop##_stride_outtoub, srcStride, dstStride); \
    }                                                                                          \
    void asc_set_ub2gm_##loop##_stride(uint64_t srcStride, uint64_t dstStride) {               \
        setStrides(Dav3510Scope(__func__), set_##loop##_stride_ubtoout, dstStride, srcStride); \
    }
BELAY_DEFINE_LOOP_STRIDES(loop1)
BELAY_DEFINE_LOOP_STRIDES(loop2)

void asc_ndim_copy_gm2ub(UbPointer dst, GmPointer src, uint32_t size0, uint32_t size1, uint32_t size2, uint32_t size3,
                         uint32_t size4, uint8_t left0, uint8_t right0, bool padsWithValue, device::LoadMode mode) {
    const Dav3510Scope scope(__func__);
    byWidth(requireOneType(dst, src, kNdTypes), nddma_out_to_ub_b8, nddma_out_to_ub_b16, nddma_out_to_ub_b32)(
        dst, src, 0, size0, size1, size2, size3, size4, left0, right0, padsWithValue, mode.number);
}

#define BELAY_DEFINE_ND_STRIDES(loop)                                                                                  \
    void asc_set_ndim_##loop##_stride(uint64_t dstStride, uint64_t srcStride) {                                        \
        const Dav3510Scope scope(__func__);                                                                            \
        set_##loop##_stride_nddma(fieldOf("dst_stride", dstStride, 0, 20) | fieldOf("src_stride", srcStride, 20, 40)); \
    }
BELAY_DEFINE_ND_STRIDES(loop0)
BELAY_DEFINE_ND_STRIDES(loop1)
BELAY_DEFINE_ND_STRIDES(loop2)
BELAY_DEFINE_ND_STRIDES(loop3)
BELAY_DEFINE_ND_STRIDES(loop4)

}  // namespace belay::c_api
