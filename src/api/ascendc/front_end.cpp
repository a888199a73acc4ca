// What the engine and the headers ask about a core as a whole.
#include "api/ascendc/front_end.h"
#include "api/ascendc/buffers/pipe_state.h"
#include "api/ascendc/kernel_end.h"
#include "api/ascendc/sync/auto_sync.h"
#include "belay/ascendc/core_info.h"
#include "machine/reservations.h"

namespace belay::api {

constinit const FrontEnd kAscendC = {
    .autoSync = [](Core& core, Instruction& instruction) { core.state<AutoSync>().prepare(core, instruction); },
    .checkEnd = checkKernelEnd,
    .adviseOnRace = adviseOnQueueRace,
    .unsetOperand = "a LocalTensor that was never given a buffer",
    .allocation = "aclrtMalloc",
    .fixForStrayAddress = "pass memory from aclrtMalloc that has not been freed, and call SetGlobalBuffer before use",
    .fixForMissingCore = "declare the kernel __{}__, or __mix__(1, 2) if it needs both kinds"};

}  // namespace belay::api

namespace belay::device {

bool insideCore() { return Core::running() != nullptr; }
CoreKind coreKind() { return Core::enter("ASCEND_IS_AIC").kind(); }
const CorePlace& corePlace() { return Core::enter("GetBlockIdx").place(); }
void resetControlRegisters() { resetControl(Core::enter("InitSocState")); }

void unsupported(const char* api, const char* problem) {
    Core& core = Core::enter(api);
    core.fault(Kind::Unsupported, fmt::format("{} {} on {}", api, problem, core.arch().name));
}

[[gnu::noinline]] uintptr_t placeTensor(AscendC::TPosition position, uint32_t address, uint32_t bytes) {
    if (Core::running() == nullptr) return 0;
    Core& core = Core::enter("LocalTensor");
    checkPlace(core, spaceOf(position), address, bytes);
    return core.site();
}

}  // namespace belay::device
