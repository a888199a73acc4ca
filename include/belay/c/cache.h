// The C API's control of the scalar unit's caches.
#pragma once

#include "belay/ascendc/builtin_scalar.h"
#include "belay/c/types.h"

namespace belay::c_api {

void asc_dcci_single(device::GmPointer address);
void asc_ub_dcci_single(device::UbPointer address);
void asc_dcci_entire_all();
void asc_dcci_entire_out();
void asc_dcci_entire_atomic();
void asc_dcci_entire_ub();
// The builtin refuses the call.
BELAY_C_CALL(void, asc_dci, (), dci())

BELAY_INLINE void asc_datacache_preload(__gm__ uint64_t* address, int64_t offset) { dc_preload(address, offset); }
BELAY_INLINE void asc_icache_preload(const void* code, int64_t length) { preload(code, length); }
BELAY_INLINE int64_t asc_get_icache_preload_status() { return get_icache_prl_st(); }

}  // namespace belay::c_api
