// Barriers and fences between SIMT threads, accesses with cache hints, and which memory a pointer leads to.
#pragma once

#include "belay/ascendc/pointer.h"
#include "belay/simt/built_in.h"

namespace belay::simt {

void fence(bool reachesOtherBlocks);
// In scalar code it flushes the scalar unit's cache.
void dropCached(const char* api, const void* pointer);
PointerSpace spaceOf(const void* pointer);
uint64_t addressIn(PointerSpace space, const void* pointer);
void* pointerInto(PointerSpace space, uint64_t address);

BELAY_INLINE void fenceInStep(const char* api, bool reachesOtherBlocks) {
    belayStop(device::StopKind::Converge, api);
    fence(reachesOtherBlocks);
}

template <typename T>
using IfGlobal = device::IfIn<T, PointerSpace::Global, PointerSpace::Private>;

}  // namespace belay::simt

BELAY_INLINE void asc_syncthreads() { belayStop(belay::device::StopKind::Barrier, "asc_syncthreads"); }
BELAY_INLINE void asc_threadfence() { belay::simt::fenceInStep("asc_threadfence", true); }
BELAY_INLINE void asc_threadfence_block() { belay::simt::fenceInStep("asc_threadfence_block", false); }
BELAY_INLINE void asc_nop() {}

// A thread here always sees memory itself, so a hint changes nothing and there is no line to drop.
template <typename T, belay::simt::IfGlobal<T> = 0>
BELAY_INLINE belay::device::Unqualified<T> asc_ldcg(T* address) {
    return *address;
}
template <typename T, belay::simt::IfGlobal<T> = 0>
BELAY_INLINE belay::device::Unqualified<T> asc_ldca(T* address) {
    return *address;
}
template <typename T, belay::simt::IfGlobal<T> = 0>
BELAY_INLINE void asc_stcg(T* address, belay::device::Unqualified<T> val) {
    *address = val;
}
template <typename T, belay::simt::IfGlobal<T> = 0>
BELAY_INLINE void asc_stwt(T* address, belay::device::Unqualified<T> val) {
    *address = val;
}
template <typename T, belay::simt::IfGlobal<T> = 0>
BELAY_INLINE void asc_dcci_single(T* dst) {
    belay::simt::dropCached("asc_dcci_single", (const void*)dst);
}
template <typename T, belay::simt::IfGlobal<T> = 0>
BELAY_INLINE void asc_dcci_entire(T* dst) {
    belay::simt::dropCached("asc_dcci_entire", (const void*)dst);
}

// Elsewhere a pointer's type tells its memory.
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#define BELAY_GENERIC_POINTERS(Name, name, space)                               \
    BELAY_INLINE unsigned int __is##Name(const void* ptr) {                     \
        return belay::simt::spaceOf(ptr) == belay::PointerSpace::space ? 1 : 0; \
    }                                                                           \
    BELAY_INLINE size_t __cvta_generic_to_##name(const void* ptr) {             \
        return belay::simt::addressIn(belay::PointerSpace::space, ptr);         \
    }                                                                           \
    BELAY_INLINE void* __cvta_##name##_to_generic(size_t rawbits) {             \
        return belay::simt::pointerInto(belay::PointerSpace::space, rawbits);   \
    }
BELAY_GENERIC_POINTERS(Global, global, Global)
BELAY_GENERIC_POINTERS(Ubuf, ubuf, UB)
BELAY_GENERIC_POINTERS(Local, local, Private)
#undef BELAY_GENERIC_POINTERS
#endif
