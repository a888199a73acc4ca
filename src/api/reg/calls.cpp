// The calls on registers.
#include <utility>
#include "api/entry.h"
#include "belay/reg/function.h"
#include "isa/register/function.h"
#include "isa/register/transfer.h"

namespace belay::device {
namespace {

// An offset, or without address spaces a host pointer from GetPhyAddr.
[[gnu::always_inline]] inline uint64_t addressOf(UbAddress pointer, Core& core) {
    const Mapping& buffer = core.memory().buffer(Space::UB);
    return pointer.value > UINT32_MAX && buffer.surrounds(pointer.value) ? pointer.value - buffer.address()
                                                                         : pointer.value;
}

}  // namespace

bool enterVectorFunction() {
    Core& core = Core::enter("a vector function");
    if (!admit(core)) return false;
    enterFunction(core);
    return true;
}

void leaveVectorFunction() { leaveFunction(*Core::running()); }

void compute(const RegisterCall& call) {
    Core& core = Core::enter(apiOf(call));
    if (admit(core)) issueStep(core, call);
}

int64_t squeezedBytes() {
    Core& core = Core::enter("GetSpr");
    return admit(core) ? static_cast<int64_t>(core.state<Squeezed>().bytes) : 0;
}

void clearSqueezedBytes(const char* api) {
    Core& core = Core::enter(api);
    if (!admit(core)) return;
    core.state<Squeezed>() = {};
    if (core.isObserved()) observeStep(core, {RegisterOp::ClearSpr, {}, {}, {}, {}, {}, nullptr, 0, nullptr, api});
}

int32_t loopTurns(uint32_t) {
    Core::enter("an address register").unsupported("code that a plain compiler has built", "build it with belay cc");
}

void load(const RegisterCall& call, UbAddress from) {
    Core& core = Core::enter(apiOf(call));
    if (admit(core)) issueLoad(core, call, addressOf(from, core), nullptr);
}

void store(const RegisterCall& call, UbAddress to, vector_align* held) {
    Core& core = Core::enter(apiOf(call));
    if (admit(core)) issueStore(core, call, addressOf(to, core), held);
}

void primeLoad(vector_align& ureg, UbAddress from, const char* api) {
    Core& core = Core::enter(api);
    ureg.primed = true;
    if (!admit(core)) return;
    ureg.fetched = static_cast<uint16_t>(addressOf(from, core) / kBlockBytes + 1);
    if (core.isObserved()) observeStep(core, {RegisterOp::LoadUnAlignPre, {}, {}, {}, {}, {}, nullptr, 0}, &ureg);
}

void loadPrimed(const RegisterCall& call, UbAddress from, vector_align& ureg) {
    Core& core = Core::enter(apiOf(call));
    if (!admit(core)) return;
    const uint64_t address = addressOf(from, core);
    const char* const primer = spelledLike(call, "LoadUnAlignPre", "vldas", "asc_loadunalign_pre");
    if (!ureg.primed && address % kBlockBytes != 0) {
        core.fault(
            Kind::BadParameter,
            fmt::format("{} starts inside a block, at byte {} of UB, but ureg holds nothing", core.api(), address),
            fmt::format("call {} with the same ureg and address first", primer));
    }
    const uint64_t fetched = std::exchange(ureg.fetched, 0);
    if (fetched != 0 && fetched != address / kBlockBytes + 1 && address % kBlockBytes != 0) {
        core.fault(Kind::BadParameter,
                   fmt::format("{} starts at byte {} of UB, but ureg holds the block at byte {}", core.api(), address,
                               (fetched - 1) * kBlockBytes),
                   fmt::format("give {} the same address", primer));
    }
    issueLoad(core, call, address, &ureg);
}

void storeSqueezedRest(const RegisterCall& call, UbAddress to, vector_align& held) {
    Core& core = Core::enter(apiOf(call));
    if (admit(core)) issueStore(core, call, addressOf(to, core) + core.state<Squeezed>().stored, &held);
}

}  // namespace belay::device
