#include "numeric/host_cpu.h"

#include <unistd.h>

#include <algorithm>

#include "numeric/simd_targets.h"

#ifdef __x86_64__
#include <asm/prctl.h>
#include <sys/syscall.h>
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/host_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

int64_t floatLanes() { return hwy::HWY_NAMESPACE::MaxLanes(hwy::HWY_NAMESPACE::ScalableTag<float>()); }

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(floatLanes);

namespace {

SimdLevel highestAllowed = SimdLevel::Amx;

#ifdef __x86_64__
// Linux hands out the tile registers on request, since they enlarge every signal frame.
bool mayUseTiles() {
    constexpr int kTileData = 18;
    static const bool granted = syscall(SYS_arch_prctl, ARCH_REQ_XCOMP_PERM, kTileData) == 0;
    return granted;
}
#endif

}  // namespace

int64_t vectorFloats() { return HWY_DYNAMIC_DISPATCH(floatLanes)(); }

SimdLevel simdLevel() {
#ifdef __x86_64__
    const int64_t bytes = vectorFloats() * int64_t{sizeof(float)};
    if (bytes < 64) return bytes < 32 ? SimdLevel::Base : SimdLevel::Avx2;
    if (highestAllowed < SimdLevel::Avx512Dot || !__builtin_cpu_supports("avx512vnni")) return SimdLevel::Avx512;
    const bool tiles = highestAllowed == SimdLevel::Amx && __builtin_cpu_supports("amx-bf16") &&
                       __builtin_cpu_supports("amx-int8") && __builtin_cpu_supports("avx512bf16") && mayUseTiles();
    return tiles ? SimdLevel::Amx : SimdLevel::Avx512Dot;
#else
    return SimdLevel::Base;
#endif
}

void limitSimd(SimdLevel highest) {
    highestAllowed = highest;
    hwy::DisableTargets((highest < SimdLevel::Avx512 ? HWY_AVX3 : 0) | (highest < SimdLevel::Avx2 ? HWY_AVX2 : 0));
}

DotUnit dotUnitForBytes() {
    const SimdLevel level = simdLevel();
    return level == SimdLevel::Amx ? DotUnit::Tiles : level == SimdLevel::Avx512Dot ? DotUnit::Vector : DotUnit::None;
}

DotUnit dotUnitForBFloat16() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bf16")) return dotUnitForBytes();
#endif
    return DotUnit::None;
}

bool vectorDotsOutrunFloats() {
#ifdef __x86_64__
    return __builtin_cpu_is("amd");
#else
    return false;
#endif
}

Caches hostCaches() {
    // The C library answers 0 where it does not know, and some virtual machines invent a size.
    static const Caches caches{std::clamp<int64_t>(sysconf(_SC_LEVEL1_DCACHE_SIZE), 32 << 10, 128 << 10),
                               std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 512 << 10, 2 << 20)};
    return caches;
}

}  // namespace belay::numeric
#endif
