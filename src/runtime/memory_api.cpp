// The calls that allocate and free.
#include <algorithm>

#include "belay/acl/memory.h"
#include "runtime/context.h"
#include "runtime/lifetimes.h"
#include "runtime/memory.h"
#include "runtime/pages.h"
#include "runtime/session.h"

using namespace belay;
using namespace belay::runtime;

namespace {

void allocateBlock(Location location, void** pointer, size_t size, uint64_t padding) {
    required(pointer, "the output");
    if (size == 0) refuse(ACL_ERROR_INVALID_PARAM, "the size is 0");
    const bool onDevice = location == Location::Device;
    if (onDevice) requireContext();
    // The chip's driver locks whole pages of host memory. The cap only keeps the rounding from overflowing.
    const uint64_t padded = roundUp(std::min<uint64_t>(size, INT64_MAX), onDevice ? 32 : pageSize()) + padding;
    void* const block = allocate(location, size, padded, Call::current().site);
    *pointer = onDevice ? tagged(block) : block;
    if (onDevice && settings().check) noteAllocation(Call::current().site);
}

// A program that has run out of memory must still be able to give some back.
void noteFree(const machine::Allocation& allocation, const Call& call) try {
    const auto all = [allocation](check::SparseBytes& bytes) {
        bytes.add(machine::Span{allocation.begin, allocation.begin + allocation.size});
    };
    noteUses({.api = call.api, .frames = {call.site}, .frees = true},
             {check::Footprint::of(allocation, check::Use::Write, all)});
} catch (const std::bad_alloc&) {
    forgetUsesOf(allocation);
}

void freeBlock(Location location, void* pointer) {
    const Call& call = Call::current();
    const std::optional<Block> block = findBlock(reinterpret_cast<uint64_t>(required(pointer, "the pointer")));
    void* const address = device::withoutTag(pointer);
    const bool isStart =
        block && block->location == location && block->allocation.begin == reinterpret_cast<uint64_t>(address);
    if (isStart && !block->freed() && settings().check) noteFree(block->allocation, call);

    const bool isDevices = location == Location::Device;
    if (isStart && deallocate(location, address, call.site)) return;
    const std::string problem = fmt::format("{} did not come from {}, or has been freed already", pointer,
                                            isDevices ? "aclrtMalloc" : "aclrtMallocHost");
    if (block && !block->freed())
        refuseAloud(ACL_ERROR_RT_PARAM_INVALID, problem, "free each block by its start, with the call of its kind");
    refuseDead(ACL_ERROR_RT_PARAM_INVALID, problem, isStart ? Ending{call.api, block->freeSite} : Ending(), call.api);
}

}  // namespace

// Beyond its effect on the padding, a policy only chooses page sizes and banks on the chip.
aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
    return guarded([&] {
        const int pages = policy & 0xFF;
        const bool padded = pages != ACL_MEM_MALLOC_HUGE1G_ONLY && pages != ACL_MEM_MALLOC_HUGE1G_ONLY_P2P;
        allocateBlock(Location::Device, devPtr, size, padded ? currentSoc().arch->mallocPadding : 0);
    });
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
    return guarded([&] { allocateBlock(Location::Device, devPtr, size, 0); });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    return guarded([&] { allocateBlock(Location::Host, hostPtr, size, 0); });
}

aclError aclrtFree(void* devPtr) {
    return guarded([&] { freeBlock(Location::Device, devPtr); });
}
aclError aclrtFreeHost(void* hostPtr) {
    return guarded([&] { freeBlock(Location::Host, hostPtr); });
}

// Belay has one pool, which answers for every kind of memory.
aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
    return guarded([&] {
        required(free, "free");
        required(total, "total");
        requireContext();
        *total = currentDevice().bytesTotal();
        *free = *total - std::min(*total, currentDevice().bytesInUse.load());
    });
}

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
    return guarded([&] {
        required(ptr, "ptr");
        required(attributes, "attributes");
        const auto address = reinterpret_cast<uint64_t>(device::withoutTag(ptr));
        const std::optional<Block> block = findBlock(reinterpret_cast<uint64_t>(ptr));
        *attributes = {{0, ACL_MEM_LOCATION_TYPE_UNREGISTERED}, 0, {}};
        if (block && !block->freed() && block->allocation.holds(address, address + 1)) {
            attributes->location.type =
                block->location == Location::Device ? ACL_MEM_LOCATION_TYPE_DEVICE : ACL_MEM_LOCATION_TYPE_HOST;
            attributes->location.id = block->location == Location::Device ? block->card : 0;
            attributes->pageSize = pageSize();
        }
    });
}
