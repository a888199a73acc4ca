// AscendCL: the C++ forms of calls that have a longer name in C. They are inlined so that findings name the caller.
#pragma once

#include "belay/acl/device.h"
#include "belay/acl/stream.h"

#ifdef __cplusplus
#define BELAY_OVERLOAD __attribute__((always_inline)) inline aclError
extern "C++" {
BELAY_OVERLOAD aclrtSynchronizeDevice(int32_t timeout) { return aclrtSynchronizeDeviceWithTimeout(timeout); }
BELAY_OVERLOAD aclrtSynchronizeStream(aclrtStream stream, int32_t timeout) {
    return aclrtSynchronizeStreamWithTimeout(stream, timeout);
}
BELAY_OVERLOAD aclrtSynchronizeEvent(aclrtEvent event, int32_t timeout) {
    return aclrtSynchronizeEventWithTimeout(event, timeout);
}
BELAY_OVERLOAD aclrtCreateStream(aclrtStream* stream, uint32_t priority, uint32_t flag) {
    return aclrtCreateStreamWithConfig(stream, priority, flag);
}
BELAY_OVERLOAD aclrtSetOpExecuteTimeOut(uint64_t timeout, uint64_t* actualTimeout) {
    return aclrtSetOpExecuteTimeOutV2(timeout, actualTimeout);
}
BELAY_OVERLOAD aclrtCreateEvent(aclrtEvent* event, uint32_t flag) { return aclrtCreateEventExWithFlag(event, flag); }
}
#undef BELAY_OVERLOAD
#endif
