// The builtins for registers and ordering.
#include "api/builtin/scope.h"
#include "belay/ascendc/cache.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/lanes.h"
#include "belay/ascendc/system.h"
#include "belay/reg/call.h"

namespace belay::builtin {
namespace {

using api::BuiltinScope;
using api::Core;
using AscendC::AtomicDtype;

constexpr int kCounterMaskBit = 56;
constexpr uint32_t kIntraBlockMode = 4;
enum AtomicOperation : uint8_t { kAdd, kMax, kMin };

struct SyncBase {
    uint64_t address = 0;
};

[[noreturn]] void refuseAbsent(Core& core, const char* reason, const char* fix = "") {
    core.fault(api::Kind::Unsupported, fmt::format("{} is not implemented: {}", core.api(), reason), fix);
}

[[noreturn]] void refuseStatus(Core& core) {
    refuseAbsent(core, "Belay keeps no flags for overflow and NaN", "test the results themselves");
}

void setAtomicType(const BuiltinScope& /*scope*/, AtomicDtype type) {
    device::setControlBits(6, 8, static_cast<int64_t>(type));
}

void setAtomicOperation(const BuiltinScope& /*scope*/, AtomicOperation operation) {
    device::setControlBits(9, 10, operation);
}

}  // namespace

int64_t get_block_idx() { return Core::enter(__func__).place().block; }
int64_t get_block_num() { return Core::enter(__func__).place().blocks; }
int64_t get_subblockid() { return Core::enter(__func__).place().subBlock; }
int64_t get_subblockdim() { return Core::enter(__func__).place().subBlocks; }

int64_t get_sys_cnt() {
    const BuiltinScope scope(__func__);
    return device::systemCycle();
}

int64_t get_coreid() {
    const Core& core = Core::enter(__func__);
    const chip::Soc& soc = *core.launch().soc;
    return core.index() % (core.kind() == api::CoreKind::Cube ? soc.cubeCores : soc.vectorCores);
}

int64_t get_arch_ver() {
    const BuiltinScope scope(__func__);
    return int64_t{device::archVersion()} << 32;
}

int64_t get_pc() { return static_cast<int64_t>(Core::enter(__func__).site()); }

int64_t get_ar() {
    const api::Dav3510Scope scope(__func__);
    return device::squeezedBytes();
}

uint64_t get_para_base() {
    refuseAbsent(Core::enter(__func__), "a launch in Belay has no block of arguments", "use the kernel's parameters");
}

int64_t get_status() { refuseStatus(Core::enter(__func__)); }
uint64_t get_overflow_status() { refuseStatus(Core::enter(__func__)); }
int64_t get_stack_phy_base() { refuseAbsent(Core::enter(__func__), "a kernel's stack is the host's memory"); }
int64_t get_sys_va_base() { refuseAbsent(Core::enter(__func__), "Belay has no system address space"); }
int64_t get_smmu_tag_ver() { refuseAbsent(Core::enter(__func__), "Belay has no SMMU"); }

void dci() {
    const BuiltinScope scope(__func__);
    device::discardCache();
}

void pipe_barrier(pipe_t pipe) {
    const BuiltinScope scope(__func__);
    device::pipeBarrier(pipe);
}

// As with DataSyncBarrier, every scope gets the strongest form.
void dsb(mem_dsb_t /*scope*/) {
    const BuiltinScope scope(__func__);
    device::dataBarrier();
}

void dcci(device::PointerInto<PointerSpace::Global, PointerSpace::UB> address, uint64_t extent, uint64_t target) {
    const BuiltinScope scope(__func__);
    BuiltinScope::core().requireRange("the extent", static_cast<int64_t>(extent), 0, ENTIRE_DATA_CACHE);
    BuiltinScope::core().requireRange("the target", static_cast<int64_t>(target), 0, CACHELINE_ATOMIC);
    const Space space = target == CACHELINE_UB ? Space::UB : Space::Global;
    device::flushCache(device::operandAt(address, space, ElementType::Uint8), static_cast<AscendC::CacheLine>(extent),
                       static_cast<AscendC::DcciDst>(target));
}

void ffts_cross_core_sync(pipe_t pipe, uint64_t config) {
    const BuiltinScope scope(__func__);
    if ((config & ~uint64_t{0xF30}) != 1) {
        BuiltinScope::core().unsupported(fmt::format("the config {:#x}", config), "pass 1 | mode << 4 | flag << 8");
    }
    device::setCrossCoreFlag(config >> 4 & 3, pipe, config >> 8 & 15);
}

void wait_flag_dev(int64_t id) {
    const api::Dav2201Scope scope(__func__);
    device::waitCrossCoreFlag(0, PIPE_S, static_cast<uint32_t>(id));
}

void wait_flag_dev(pipe_t pipe, int64_t id) {
    const BuiltinScope scope(__func__);
    if (!BuiltinScope::core().arch().crossCoreWaitPerPipe)
        BuiltinScope::core().unsupported("a pipe", "pass the ID alone");
    device::waitCrossCoreFlag(0, pipe, static_cast<uint32_t>(id));
}

void set_intra_block(pipe_t pipe, int64_t id) {
    const BuiltinScope scope(__func__);
    device::setCrossCoreFlag(kIntraBlockMode, pipe, static_cast<uint32_t>(id));
}

void wait_intra_block(pipe_t pipe, int64_t id) {
    const BuiltinScope scope(__func__);
    if (!BuiltinScope::core().arch().crossCoreWaitPerPipe)
        BuiltinScope::core().unsupported("mode 4", "use wait_flag_dev");
    device::waitCrossCoreFlag(kIntraBlockMode, pipe, static_cast<uint32_t>(id));
}

void set_ffts_base_addr(uint64_t address) { Core::enter(__func__).state<SyncBase>().address = address; }
int64_t get_ffts_base_addr() { return static_cast<int64_t>(Core::enter(__func__).state<SyncBase>().address); }

void set_vector_mask(uint64_t high, uint64_t low) { api::controlOf(Core::enter(__func__)).mask.bits = {{low, high}}; }
void set_mask_norm() { api::controlOf(Core::enter(__func__)).mask.counter = false; }
void set_mask_count() { api::controlOf(Core::enter(__func__)).mask.counter = true; }

int64_t get_ctrl() {
    const BuiltinScope scope(__func__);
    return device::controlBits(0, 63);
}

void set_ctrl(uint64_t value) {
    const BuiltinScope scope(__func__);
    device::setCounterMode((value >> kCounterMaskBit & 1) != 0);
    device::setControlBits(0, 63, static_cast<int64_t>(value));
}

void set_atomic_none() { setAtomicType(BuiltinScope(__func__), AtomicDtype::ATOMIC_NONE); }
void set_atomic_f32() { setAtomicType(BuiltinScope(__func__), AtomicDtype::ATOMIC_F32); }
void set_atomic_f16() { setAtomicType(BuiltinScope(__func__), AtomicDtype::ATOMIC_F16); }
void set_atomic_bf16() { setAtomicType(BuiltinScope(__func__), AtomicDtype::ATOMIC_BF16); }
void set_atomic_s8() { setAtomicType(BuiltinScope(__func__), AtomicDtype::ATOMIC_S8); }
void set_atomic_s16() { setAtomicType(BuiltinScope(__func__), AtomicDtype::ATOMIC_S16); }
void set_atomic_s32() { setAtomicType(BuiltinScope(__func__), AtomicDtype::ATOMIC_S32); }
void set_atomic_add() { setAtomicOperation(BuiltinScope(__func__), kAdd); }
void set_atomic_max() { setAtomicOperation(BuiltinScope(__func__), kMax); }
void set_atomic_min() { setAtomicOperation(BuiltinScope(__func__), kMin); }

// Its fields end at bit 5.
void set_st_atomic_cfg(uint64_t config) { device::storeAtomicType(__func__) = static_cast<uint8_t>(config); }
int64_t get_st_atomic_cfg() { return device::storeAtomicType(__func__); }

}  // namespace belay::builtin
