#include "isa/register/simd.h"

#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/register/simd.cpp"
#include <hwy/foreach_target.h>

#include "isa/vector/elementwise_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::isa::HWY_NAMESPACE {

using device::kRegisterBytes;
using ByteTag = hn::CappedTag<uint8_t, 64>;

// Registers of any type are read and written through these.
template <typename T>
using Lane [[gnu::may_alias, gnu::aligned(1)]] = T;

void blend(void* to, const void* on, const void* off, const vector_bool& bits) {
    const ByteTag d;
    for (size_t i = 0; i < kRegisterBytes; i += hn::MaxLanes(d)) {
        const uint64_t chunk = bits.words[i / 64] >> (i % 64);
        const auto chosen = hn::IfThenElse(hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&chunk)),
                                           hn::LoadU(d, static_cast<const uint8_t*>(on) + i),
                                           hn::LoadU(d, static_cast<const uint8_t*>(off) + i));
        hn::StoreU(chosen, d, static_cast<uint8_t*>(to) + i);
    }
}

vector_bool nonZero(const void* bytes) {
    const ByteTag d;
    vector_bool bits{};
    for (size_t i = 0; i < kRegisterBytes; i += hn::MaxLanes(d)) {
        uint64_t chunk = 0;
        const auto zero = hn::LoadU(d, static_cast<const uint8_t*>(bytes) + i) == hn::Zero(d);
        hn::StoreMaskBits(d, hn::Not(zero), reinterpret_cast<uint8_t*>(&chunk));
        bits.words[i / 64] |= chunk << (i % 64);
    }
    return bits;
}

// Results pass through local arrays, which lets them replace their sources and lets the loops vectorise.
template <typename Wide, typename Narrow>
void resizeAs(bool widens, void* to, const void* from, uint32_t position) {
    constexpr size_t kLanes = kRegisterBytes / sizeof(Wide);
    const uint32_t shift = position * 8 * sizeof(Narrow);
    if (widens) {
        Wide wide[kLanes];
        for (size_t i = 0; i < kLanes; ++i)
            wide[i] = static_cast<Wide>(Wide{static_cast<const Lane<Narrow>*>(from)[i]} << shift);
        std::memcpy(to, wide, sizeof(wide));
    } else {
        Narrow narrow[kLanes];
        for (size_t i = 0; i < kLanes; ++i)
            narrow[i] = static_cast<Narrow>(static_cast<const Lane<Wide>*>(from)[i] >> shift);
        std::memcpy(to, narrow, sizeof(narrow));
    }
}

void resize(bool widens, void* to, const void* from, uint32_t wideBytes, uint32_t narrowBytes, uint32_t position) {
    if (wideBytes == 8) return resizeAs<uint64_t, uint32_t>(widens, to, from, position);
    if (wideBytes == 2) return resizeAs<uint16_t, uint8_t>(widens, to, from, position);
    if (narrowBytes == 2) return resizeAs<uint32_t, uint16_t>(widens, to, from, position);
    resizeAs<uint32_t, uint8_t>(widens, to, from, position);
}

template <typename T>
void zipAs(void* to, const void* even, const void* odd) {
    constexpr size_t kLanes = kRegisterBytes / sizeof(T);
    T both[2 * kLanes];
    for (size_t i = 0; i < kLanes; ++i) {
        both[2 * i] = static_cast<const Lane<T>*>(even)[i];
        both[2 * i + 1] = static_cast<const Lane<T>*>(odd)[i];
    }
    std::memcpy(to, both, sizeof(both));
}

template <typename T>
void unzipAs(void* even, void* odd, const void* from) {
    constexpr size_t kLanes = kRegisterBytes / sizeof(T);
    T parts[2][kLanes];
    for (size_t i = 0; i < kLanes; ++i) {
        parts[0][i] = static_cast<const Lane<T>*>(from)[2 * i];
        parts[1][i] = static_cast<const Lane<T>*>(from)[2 * i + 1];
    }
    std::memcpy(even, parts[0], kRegisterBytes);
    std::memcpy(odd, parts[1], kRegisterBytes);
}

void zip(void* to, const void* even, const void* odd, uint32_t laneBytes) {
    static constexpr std::array kByWidth = {zipAs<uint8_t>, zipAs<uint16_t>, zipAs<uint32_t>, zipAs<uint64_t>};
    kByWidth[std::countr_zero(laneBytes)](to, even, odd);
}

void unzip(void* even, void* odd, const void* from, uint32_t laneBytes) {
    static constexpr std::array kByWidth = {unzipAs<uint8_t>, unzipAs<uint16_t>, unzipAs<uint32_t>, unzipAs<uint64_t>};
    kByWidth[std::countr_zero(laneBytes)](even, odd, from);
}

template <typename T>
void multiplyAddAs(void* dst, const void* a, const void* b, const void* c, bool saturates) {
    for (size_t i = 0; i < kRegisterBytes / sizeof(T); i += hn::MaxLanes(hn::ScalableTag<float>())) {
        const Floats sum =
            fusedFor<T>(loadAsFloats(static_cast<const T*>(a) + i), loadAsFloats(static_cast<const T*>(b) + i),
                        loadAsFloats(static_cast<const T*>(c) + i));
        storeFromFloats(sum, saturates, static_cast<T*>(dst) + i);
    }
}

void fuse(void* dst, const void* a, const void* b, const void* c, const KernelMode& mode) {
    if (mode.dst == ElementType::Float) return multiplyAddAs<float>(dst, a, b, c, false);
    if (mode.dst == ElementType::Half) return multiplyAddAs<Half>(dst, a, b, c, mode.saturates);
    multiplyAddAs<BFloat16>(dst, a, b, c, mode.saturates);
}

}  // namespace belay::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::isa {

HWY_EXPORT(blend);
HWY_EXPORT(nonZero);
HWY_EXPORT(resize);
HWY_EXPORT(zip);
HWY_EXPORT(unzip);
HWY_EXPORT(fuse);

void blendBytes(void* to, const void* on, const void* off, const vector_bool& bits) {
    HWY_DYNAMIC_DISPATCH(blend)(to, on, off, bits);
}

vector_bool nonZeroBytes(const void* bytes) { return HWY_DYNAMIC_DISPATCH(nonZero)(bytes); }

void narrowLanes(void* to, const void* from, uint32_t wideBytes, uint32_t narrowBytes, uint32_t position) {
    HWY_DYNAMIC_DISPATCH(resize)(false, to, from, wideBytes, narrowBytes, position);
}

void widenLanes(void* to, const void* from, uint32_t wideBytes, uint32_t narrowBytes, uint32_t position) {
    HWY_DYNAMIC_DISPATCH(resize)(true, to, from, wideBytes, narrowBytes, position);
}

void zipLanes(void* to, const void* even, const void* odd, uint32_t laneBytes) {
    HWY_DYNAMIC_DISPATCH(zip)(to, even, odd, laneBytes);
}

void unzipLanes(void* even, void* odd, const void* from, uint32_t laneBytes) {
    HWY_DYNAMIC_DISPATCH(unzip)(even, odd, from, laneBytes);
}

void multiplyAdd(void* dst, const void* a, const void* b, const void* c, const KernelMode& mode) {
    HWY_DYNAMIC_DISPATCH(fuse)(dst, a, b, c, mode);
}

}  // namespace belay::isa
#endif
