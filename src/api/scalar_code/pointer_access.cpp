// Scalar loads and stores through pointers into global and on-chip memory.
#include <cstring>

#include "api/ascendc/copy/in_block.h"
#include "api/scalar_code/host_memory.h"
#include "api/scalar_code/pointer_owner.h"
#include "belay/ascendc/in_block.h"
#include "belay/instrumentation.h"
#include "belay/project/kernel.h"
#include "isa/register/function.h"
#include "isa/scalar/store.h"
#include "machine/exposed_tensors.h"

namespace belay::api {
namespace {

using device::ScalarAccess;

constexpr const char* kApi = "scalar code";
constexpr const char* kName = "a pointer";

// The allocation that the last pointer led to.
struct LastAllocation {
    Allocation allocation;
};

bool isDeviceMemory(Core& core, uint64_t pointer) {
    if (device::tagOf(pointer) != 0) return true;
    Allocation& last = core.state<LastAllocation>().allocation;
    if (last.holds(pointer, pointer + 1)) return true;
    const std::optional<Allocation> near = core.launch().memory->findNear(pointer);
    if (near) last = *near;
    return near.has_value();
}

Operand inGlobalMemory(uint64_t pointer) { return Operand::raw(Space::Global, pointer, ElementType::Uint8); }

void* reachOnChip(Core& core, Space space, uint64_t pointer, uint64_t bytes, ScalarAccess access) {
    const Operand target =
        Operand::raw(space, instrumentation::offsetOf(pointer), ElementType::Uint8, ownerOfPointer(core, pointer));
    if (space != Space::UB || core.state<Traces>().depth == 0)
        return accessByScalarUnit(core, kName, target, bytes, access);
    // A vector function reads and writes in its own order, which is not the scalar unit's.
    core.check(Region::of(kName, target, Access::Read, bytes).alignedTo(1));
    if (access == ScalarAccess::Write)
        core.tell([&](CoreObserver& observer) {
            observer.overwritten(space, {target.address, target.address + bytes});
        });
    return core.at(target);
}

// A plain pointer may have been made from any other.
PointerSpace spaceOfPlain(Core& core, uint64_t& address) {
    if (core.memory().stack().surrounds(address)) return PointerSpace::Private;
    if (const Mapping& ub = core.memory().buffer(Space::UB); ub.surrounds(address)) {
        address -= ub.address();
        return PointerSpace::UB;
    }
    return isDeviceMemory(core, address) ? PointerSpace::Global : PointerSpace::Private;
}

void* reach(Core& core, uint32_t space, uint64_t address, uint64_t bytes, ScalarAccess access) {
    auto through = static_cast<PointerSpace>(space % instrumentation::kVolatile);
    if (through == PointerSpace::Private) through = spaceOfPlain(core, address);
    if (through == PointerSpace::Private || bytes == 0) return reinterpret_cast<void*>(address);
    if (through == PointerSpace::SharedScalars) {
        void* const onHost = reachSharedScalars(core, address, bytes);
        const SharedAccess seen = {"the SSBuffer",
                                   {address, address + bytes},
                                   access == ScalarAccess::Write,
                                   (space & instrumentation::kVolatile) != 0};
        core.tell([&](CoreObserver& observer) { observer.sharedWithBlock(seen); });
        return onHost;
    }
    if (through != PointerSpace::Global) return reachOnChip(core, bufferOf(through), address, bytes, access);
    if (!isDeviceMemory(core, address) && isKernelsOwn(core, address)) return reinterpret_cast<void*>(address);
    return accessByScalarUnit(core, kName, inGlobalMemory(address), bytes, access);
}

}  // namespace

device::Owner ownerOfPointer(Core& core, uint64_t pointer) {
    using namespace instrumentation;
    if (!hasOrigin(pointer) || !core.isObserved()) return {};
    const uint64_t origin = originOf(pointer);
    if ((origin & kOfArray) != 0) {
        const auto blocks = static_cast<uint32_t>(origin % (1U << kBlockCountBits));
        return {((origin - kOfArray) >> kBlockCountBits) * kBlockBytes, blocks * kBlockBytes, 0, 0, 0};
    }
    const device::Owner* const owner = core.state<ExposedTensors>().ownerAt(origin);
    return owner != nullptr ? *owner : device::Owner{};
}

}  // namespace belay::api

using belay::PointerSpace;
using namespace belay::api;

// A kernel may load its largest record before it looks at the key, so only the start has to have been written.
void belay::device::readTiling(void* record, const void* tiling, size_t bytes) {
    Core& core = Core::enter("GET_TILING_DATA");
    const auto pointer = reinterpret_cast<uint64_t>(tiling);
    if (pointer < kNullPageBytes) core.refuse(Kind::OutOfBounds, "the tiling pointer is null");
    if (isDeviceMemory(core, pointer) || !isKernelsOwn(core, pointer)) {
        core.check(Region::of("the tiling data", inGlobalMemory(pointer), Access::Read, bytes).alignedTo(1));
        accessByScalarUnit(core, "the tiling data", inGlobalMemory(pointer), std::min(bytes, sizeof(uint32_t)),
                           ScalarAccess::Read);
    }
    std::memcpy(record, withoutTag(tiling), bytes);
}

void* belayReadThrough(uint32_t space, uint64_t address, uint64_t bytes) {
    return reach(Core::enter(kApi), space, address, bytes, ScalarAccess::Read);
}

void* belayWriteThrough(uint32_t space, uint64_t address, uint64_t bytes) {
    return reach(Core::enter(kApi), space, address, bytes, ScalarAccess::Write);
}

void belayStoreThrough(uint32_t space, uint64_t address, uint64_t bytes, const void* value) {
    Core& core = Core::enter(kApi);
    const auto through = static_cast<PointerSpace>(space % belay::instrumentation::kVolatile);
    if (bytes == 0) return;
    if (through <= PointerSpace::Global && !core.memory().stack().surrounds(address) && isDeviceMemory(core, address))
        return storeByScalarUnit(core, kName, inGlobalMemory(address), value, bytes);
    std::memmove(reach(core, space, address, bytes, ScalarAccess::Write), value, bytes);
}

void* belayHostAddress(uint32_t space, uint64_t address) {
    Core& core = Core::enter(kApi);
    const auto through = static_cast<PointerSpace>(space);
    if (through == PointerSpace::SharedScalars) return reachSharedScalars(core, address, 0);
    const belay::Space buffer = belay::bufferOf(through);
    core.memory().reach(buffer, core.memory().capacity(buffer));
    return core.at(buffer, belay::instrumentation::offsetOf(address));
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
