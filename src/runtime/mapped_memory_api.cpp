#include "belay/acl/mapped_memory.h"
#include "runtime/errors.h"

namespace {

aclError refuseMapping(const char* api = __builtin_FUNCTION()) {
    using namespace belay::runtime;
    const auto always = [] { refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Belay does not map memory; use aclrtMalloc"); };
    return guarded(always, ACL_ERROR_RT_MEMORY_ALLOCATION, api);
}

}  // namespace

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp* /*prop*/, aclrtMemGranularityOptions /*option*/,
                                          size_t* /*granularity*/) {
    return refuseMapping();
}
aclError aclrtReserveMemAddress(void** /*virPtr*/, size_t /*size*/, size_t /*alignment*/, void* /*expectPtr*/,
                                uint64_t /*flags*/) {
    return refuseMapping();
}
aclError aclrtReleaseMemAddress(void* /*virPtr*/) { return refuseMapping(); }
aclError aclrtMallocPhysical(aclrtDrvMemHandle* /*handle*/, size_t /*size*/, const aclrtPhysicalMemProp* /*prop*/,
                             uint64_t /*flags*/) {
    return refuseMapping();
}
aclError aclrtFreePhysical(aclrtDrvMemHandle /*handle*/) { return refuseMapping(); }
aclError aclrtMapMem(void* /*virPtr*/, size_t /*size*/, size_t /*offset*/, aclrtDrvMemHandle /*handle*/,
                     uint64_t /*flags*/) {
    return refuseMapping();
}
aclError aclrtUnmapMem(void* /*virPtr*/) { return refuseMapping(); }
