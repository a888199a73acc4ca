// What the C API's vector calls do around their builtins.
#include "api/ascendc/kernel_end.h"
#include "api/builtin/scope.h"
#include "belay/ascendc/vector_cast.h"
#include "belay/c/vector_cast.h"
#include "belay/c/vector_math.h"
#include "belay/c/vector_rearrange.h"
#include "belay/c/vector_reduce.h"

namespace belay {
namespace {

// Null on a cube core, which leaves the mask alone.
api::MaskRegister* vectorMask() {
    api::Core& core = api::BuiltinScope::core();
    return core.kind() == api::CoreKind::Vector ? &api::controlOf(core).mask : nullptr;
}

bool readsResults(const api::Dav2201Scope& /*scope*/) {
    return api::BuiltinScope::core().serves(api::CoreKind::Vector);
}

}  // namespace

namespace device {

CountedCall::CountedCall(const char* api, uint32_t count)
    : routine_(api, reinterpret_cast<uintptr_t>(__builtin_return_address(0))) {
    if (MaskRegister* mask = vectorMask()) *mask = {{{count, 0}}, true};
}

CountedCall::~CountedCall() {
    if (MaskRegister* mask = vectorMask()) mask->counter = false;
}

FinishingCall::FinishingCall(const char* api)
    : routine_(api, reinterpret_cast<uintptr_t>(__builtin_return_address(0))) {}

FinishingCall::~FinishingCall() { pipeBarrier(PIPE_ALL); }

void setScaleTable(UbPointer table, const float* scales, const int16_t* offsets, const bool* isSigned) {
    const Dav2201Scope scope("asc_set_deq_scale");
    setDeqScale(operandIn(Space::UB, table), {scales, offsets, isSigned});
}

void readExtreme(void* value, size_t bytes, uint32_t& index) {
    if (!readsResults(Dav2201Scope("get_max_min_cnt"))) return;
    const int64_t held = get_max_min_cnt();
    std::memcpy(value, &held, bytes);
    index = static_cast<uint32_t>(held >> 32);
}

uint32_t offsetInUb(UbPointer pointer) { return static_cast<uint32_t>(operandIn(Space::UB, pointer).address); }

void sortByBuiltin(UbPointer dst, UbPointer scores, UbPointer indices, int32_t repeats) {
    Core& core = Core::enter("asc_bitsort");
    core.requireRange("repeat", repeats, 0, UINT8_MAX);
    core.has(Feature::Registers) ? vbs(dst, scores, indices, static_cast<uint64_t>(repeats) << 56)
                                 : vbitsort(dst, scores, indices, static_cast<uint8_t>(repeats));
}

}  // namespace device

namespace c_api {

using api::Dav2201Scope;

void asc_set_mask_count() {
    const Dav2201Scope scope(__func__);
    api::Core& core = Dav2201Scope::core();
    if (api::MaskRegister* mask = vectorMask()) mask->counter = true;
    core.state<api::ModeSites>().counter = {core.api(), core.site(), "asc_set_mask_norm"};
}

void asc_set_mask_norm() {
    const Dav2201Scope scope(__func__);
    if (api::MaskRegister* mask = vectorMask()) mask->counter = false;
}

void asc_set_vector_mask(uint64_t high, uint64_t low) {
    const Dav2201Scope scope(__func__);
    if (api::MaskRegister* mask = vectorMask()) mask->bits = {{low, high}};
}

void asc_set_deq_scale(float scale, int16_t offset, bool isSigned) {
    const Dav2201Scope scope(__func__);
    device::setDeqScale(scale, offset, isSigned);
}

int64_t asc_get_acc_val() {
    const Dav2201Scope scope(__func__);
    return readsResults(scope) ? get_acc_val() : 0;
}

int64_t asc_get_rsvd_count() {
    const Dav2201Scope scope(__func__);
    return readsResults(scope) ? get_rsvd_cnt() : 0;
}

void asc_get_vms4_sr(uint16_t* taken) {
    const Dav2201Scope scope(__func__);
    if (!readsResults(scope)) return;
    const int64_t counts = get_vms4_sr();
    std::memcpy(taken, &counts, sizeof(counts));
}

}  // namespace c_api
}  // namespace belay
