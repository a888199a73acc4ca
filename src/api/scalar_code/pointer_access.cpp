// Scalar loads and stores through pointers into global and on-chip memory.
#include <cstring>

#include "api/ascendc/copy/in_block.h"
#include "belay/ascendc/in_block.h"
#include "belay/instrumentation.h"
#include "isa/register/function.h"
#include "isa/scalar/store.h"

namespace belay::api {
namespace {

constexpr const char* kApi = "scalar code";

// The allocation that the last pointer led to.
struct LastAllocation {
    Allocation allocation;
};

// Anything else is the core's stack or a constant, or ends in a crash that is reported as such.
bool isDeviceMemory(Core& core, uint64_t address) {
    Allocation& last = core.state<LastAllocation>().allocation;
    if (last.holds(address, address + 1)) return true;
    const std::optional<Allocation> near = core.launch().memory->findNear(address);
    if (near) last = *near;
    return near.has_value();
}

Operand targetOf(Space space, uint64_t address) { return Operand::raw(space, address, ElementType::Uint8); }

void* reach(Core& core, PointerSpace through, uint64_t address, uint64_t bytes, device::ScalarAccess access) {
    if (through == PointerSpace::SharedScalars) return reachSharedScalars(core, address, bytes);
    const Space space = bufferOf(through);
    if (space == Space::Global && !isDeviceMemory(core, address)) return reinterpret_cast<void*>(address);
    if (bytes == 0) return nullptr;
    // A vector function reads and writes in its own order, which is not the scalar unit's.
    if (space == Space::UB && core.state<Traces>().depth > 0) {
        core.check(Region::of("a pointer", targetOf(space, address), Access::Read, bytes).alignedTo(1));
        return core.at(space, address);
    }
    return accessByScalarUnit(core, "a pointer", targetOf(space, address), bytes, access);
}

}  // namespace
}  // namespace belay::api

using belay::PointerSpace;
using namespace belay::api;

void* belayReadThrough(uint32_t space, uint64_t address, uint64_t bytes) {
    return reach(Core::enter(kApi), static_cast<PointerSpace>(space), address, bytes,
                 belay::device::ScalarAccess::Read);
}

void* belayWriteThrough(uint32_t space, uint64_t address, uint64_t bytes) {
    return reach(Core::enter(kApi), static_cast<PointerSpace>(space), address, bytes,
                 belay::device::ScalarAccess::Write);
}

void belayStoreThrough(uint32_t space, uint64_t address, uint64_t bytes, const void* value) {
    Core& core = Core::enter(kApi);
    const auto through = static_cast<PointerSpace>(space);
    if (bytes == 0) return;
    if (through == PointerSpace::Global && isDeviceMemory(core, address))
        return storeByScalarUnit(core, "a pointer", targetOf(belay::Space::Global, address), value, bytes);
    std::memmove(reach(core, through, address, bytes, belay::device::ScalarAccess::Write), value, bytes);
}

void* belayHostAddress(uint32_t space, uint64_t address) {
    Core& core = Core::enter(kApi);
    const auto through = static_cast<PointerSpace>(space);
    if (through == PointerSpace::SharedScalars) return reachSharedScalars(core, address, 0);
    const belay::Space buffer = belay::bufferOf(through);
    core.memory().reach(buffer, core.memory().capacity(buffer));
    // Nothing sees what is written through the result.
    core.expose(targetOf(buffer, address));
    return core.at(buffer, address);
}

uint64_t belayBufferAddress(uint32_t space, const void* pointer) {
    Core& core = Core::enter(kApi);
    const auto through = static_cast<PointerSpace>(space);
    const auto address = reinterpret_cast<uint64_t>(pointer);
    if (through == PointerSpace::SharedScalars)
        return address - reinterpret_cast<uint64_t>(reachSharedScalars(core, 0, 0));
    const Mapping& buffer = core.memory().buffer(belay::bufferOf(through));
    return buffer.surrounds(address) ? address - buffer.address() : address;
}
