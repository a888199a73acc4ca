// The calls that allocate and free.
#include <algorithm>

#include "belay/acl/memory.h"
#include "runtime/context.h"
#include "runtime/host_races.h"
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
    *pointer = allocate(location, size, padded, Call::current().site);
}

void freeBlock(Location location, void* pointer) {
    required(pointer, "the pointer");
    const Call& call = Call::current();
    const std::optional<machine::Allocation> onDevice = findAllocation(pointer);
    if (onDevice && location == Location::Device && onDevice->begin == reinterpret_cast<uint64_t>(pointer))
        checkHostAccess({call.api, call.site, HostAccess::Action::Free, *onDevice, onDevice->begin, onDevice->size},
                        nullptr);
    if (deallocate(location, pointer, call.site)) return;
    refuse(ACL_ERROR_RT_PARAM_INVALID, "{} did not come from {}, or has been freed already", pointer,
           location == Location::Device ? "aclrtMalloc" : "aclrtMallocHost");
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
        const auto address = reinterpret_cast<uint64_t>(ptr);
        const std::optional<Block> block = findBlock(address);
        *attributes = {{0, ACL_MEM_LOCATION_TYPE_UNREGISTERED}, 0, {}};
        if (block && !block->freed() && block->allocation.holds(address, address + 1)) {
            attributes->location.type =
                block->location == Location::Device ? ACL_MEM_LOCATION_TYPE_DEVICE : ACL_MEM_LOCATION_TYPE_HOST;
            attributes->pageSize = pageSize();
        }
    });
}
