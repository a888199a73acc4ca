// What the C API does on the scalar unit alone: registers, atomic modes, caches and conversions.
#include "belay/c/scalar.h"

#include "api/ascendc/kernel_end.h"
#include "api/builtin/scope.h"
#include "belay/ascendc/system.h"
#include "belay/c/atomic.h"
#include "belay/c/cache.h"
#include "belay/c/system.h"

namespace belay::device {

uint64_t updateElement(const char* api, Uncached how, GmPointer address, uint64_t value, uint64_t expected) {
    using enum ElementType;
    const Dav3510Scope scope(api);
    ElementType type = address.type;
    // An exchange only moves bits.
    if ((how == Uncached::Exchange || how == Uncached::CompareAndSwap) && TypeSet(Int32, Float, Int64).contains(type))
        type = type == Int64 ? Uint64 : Uint32;
    return accessUncached(how, address.address, type, value, expected);
}

}  // namespace belay::device

namespace belay::c_api {
namespace {

using api::BuiltinScope;
using api::Dav2201Scope;
using api::Dav3510Scope;

void setAtomicMode(const BuiltinScope& /*scope*/, void (*setOperation)(), void (*setType)()) {
    api::Core& core = BuiltinScope::core();
    setOperation();
    setType();
    core.state<api::ModeSites>().atomic = {core.api(), core.site(), "asc_set_atomic_none"};
}

void flush(const BuiltinScope& /*scope*/, cache_line_t extent, dcci_dst_t target, const void* address = nullptr) {
    dcci(address, extent, target);
}

int32_t rounded(const Dav3510Scope& /*scope*/, int32_t (*convert)(float), float value) { return convert(value); }

}  // namespace

void asc_init() {
    const BuiltinScope scope(__func__);
    if (BuiltinScope::core().kind() != api::CoreKind::Vector) return;
    set_atomic_none();
    api::controlOf(BuiltinScope::core()).mask = {};
}

void asc_get_arch_ver(uint32_t& version) {
    const BuiltinScope scope(__func__);
    version = device::archVersion();
}

void asc_set_ffts_base_addr(uint64_t address) {
    const Dav2201Scope scope(__func__);
    set_ffts_base_addr(address);
}

int64_t asc_get_ffts_base_addr() {
    const Dav2201Scope scope(__func__);
    return get_ffts_base_addr();
}

#define BELAY_DEFINE_ATOMIC_MODE(op, type, builtinType)                                   \
    void asc_set_atomic_##op##_##type() {                                                 \
        setAtomicMode(BuiltinScope(__func__), set_atomic_##op, set_atomic_##builtinType); \
    }
BELAY_C_ATOMIC_MODES(BELAY_DEFINE_ATOMIC_MODE)

void asc_set_atomic_none() {
    const BuiltinScope scope(__func__);
    set_atomic_none();
}

void asc_set_store_atomic_config_v1(uint16_t type, uint16_t op) {
    const Dav2201Scope scope(__func__);
    set_st_atomic_cfg(type % 8U | op % 4U << 3U);
}

// The vendor's library keeps only the even bits of the type.
void asc_set_store_atomic_config_v2(uint16_t type, uint16_t op) {
    const Dav3510Scope scope(__func__);
    set_st_atomic_cfg((type & 0b10101U) | op % 4U << 4U);
}

void asc_get_store_atomic_config(asc_store_atomic_config& config) {
    const BuiltinScope scope(__func__);
    config.config = get_st_atomic_cfg();
}

void asc_dcci_single(device::GmPointer address) {
    flush(BuiltinScope(__func__), SINGLE_CACHE_LINE, CACHELINE_OUT, address);
}
void asc_ub_dcci_single(device::UbPointer address) {
    flush(BuiltinScope(__func__), SINGLE_CACHE_LINE, CACHELINE_UB, address);
}
void asc_dcci_entire_all() { flush(BuiltinScope(__func__), ENTIRE_DATA_CACHE, CACHELINE_ALL); }
void asc_dcci_entire_out() { flush(BuiltinScope(__func__), ENTIRE_DATA_CACHE, CACHELINE_OUT); }
void asc_dcci_entire_atomic() { flush(BuiltinScope(__func__), ENTIRE_DATA_CACHE, CACHELINE_ATOMIC); }
void asc_dcci_entire_ub() { flush(Dav2201Scope(__func__), ENTIRE_DATA_CACHE, CACHELINE_UB); }

int32_t asc_float2int32_rn(float value) { return rounded(Dav3510Scope(__func__), conv_f322s32r, value); }
int32_t asc_float2int32_rna(float value) { return rounded(Dav3510Scope(__func__), conv_f322s32a, value); }
int32_t asc_float2int32_rd(float value) { return rounded(Dav3510Scope(__func__), conv_f322s32f, value); }
int32_t asc_float2int32_ru(float value) { return rounded(Dav3510Scope(__func__), conv_f322s32c, value); }

}  // namespace belay::c_api
