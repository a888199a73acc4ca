// The calls that allocate and free.
#include <algorithm>

#include "belay/acl/memory.h"
#include "runtime/call_site.h"
#include "runtime/context.h"
#include "runtime/host_races.h"
#include "runtime/memory.h"
#include "runtime/pages.h"
#include "runtime/settings.h"

using namespace belay;
using namespace belay::runtime;

namespace {

aclError allocateBlock(const char* api, machine::CallSite site, Location location, void** pointer, size_t size,
                       uint64_t padding) {
    if (pointer == nullptr) return refuseNull(api, "the output");
    if (size == 0) return refuse(ACL_ERROR_INVALID_PARAM, "{}: the size is 0", api);
    const bool onDevice = location == Location::Device;
    if (const aclError error = onDevice ? requireContext(api) : ACL_SUCCESS) return error;
    // The chip's driver locks whole pages of host memory. The cap only keeps the rounding from overflowing.
    const uint64_t padded = roundUp(std::min<uint64_t>(size, INT64_MAX), onDevice ? 32 : pageSize()) + padding;
    *pointer = allocate(location, size, padded, site);
    return *pointer != nullptr ? ACL_SUCCESS : refuseAllocation(api, location, size, padded);
}

aclError freeBlock(const char* api, machine::CallSite site, Location location, void* pointer) try {
    if (pointer == nullptr) return refuseNull(api, "the pointer");
    const std::optional<machine::Allocation> onDevice = findAllocation(pointer);
    if (onDevice && location == Location::Device && onDevice->begin == reinterpret_cast<uint64_t>(pointer))
        checkHostAccess({api, site, HostAccess::Action::Free, *onDevice, onDevice->begin, onDevice->size}, nullptr);
    if (deallocate(location, pointer, site)) return ACL_SUCCESS;
    return refuse(ACL_ERROR_RT_PARAM_INVALID, "{}: {} did not come from {}, or has been freed already", api, pointer,
                  location == Location::Device ? "aclrtMalloc" : "aclrtMallocHost");
} catch (const std::exception& error) {
    return refuseException(api, error);
}

}  // namespace

// Beyond its effect on the padding, a policy only chooses page sizes and banks on the chip.
aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
    const int pages = policy & 0xFF;
    const bool padded = pages != ACL_MEM_MALLOC_HUGE1G_ONLY && pages != ACL_MEM_MALLOC_HUGE1G_ONLY_P2P;
    return allocateBlock(__func__, BELAY_API_CALLER, Location::Device, devPtr, size,
                         padded ? currentSoc().arch->mallocPadding : 0);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
    return allocateBlock(__func__, BELAY_API_CALLER, Location::Device, devPtr, size, 0);
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    return allocateBlock(__func__, BELAY_API_CALLER, Location::Host, hostPtr, size, 0);
}

aclError aclrtFree(void* devPtr) { return freeBlock(__func__, BELAY_API_CALLER, Location::Device, devPtr); }
aclError aclrtFreeHost(void* hostPtr) { return freeBlock(__func__, BELAY_API_CALLER, Location::Host, hostPtr); }

// Belay has one pool, which answers for every kind of memory.
aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
    if (free == nullptr || total == nullptr) return refuseNull(__func__, "an output");
    if (const aclError error = requireContext(__func__)) return error;
    *total = deviceBytesTotal();
    *free = *total - std::min(*total, deviceBytesInUse());
    return ACL_SUCCESS;
}

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
    if (ptr == nullptr || attributes == nullptr) return refuseNull(__func__, ptr == nullptr ? "ptr" : "attributes");
    const auto address = reinterpret_cast<uint64_t>(ptr);
    const std::optional<Block> block = findBlock(address);
    *attributes = {{0, ACL_MEM_LOCATION_TYPE_UNREGISTERED}, 0, {}};
    if (block && !block->freed() && block->allocation.holds(address, address + 1)) {
        attributes->location.type =
            block->location == Location::Device ? ACL_MEM_LOCATION_TYPE_DEVICE : ACL_MEM_LOCATION_TYPE_HOST;
        attributes->pageSize = pageSize();
    }
    return ACL_SUCCESS;
}
