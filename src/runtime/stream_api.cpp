// The calls on streams.
#include "belay/acl/stream.h"
#include "runtime/context.h"
#include "runtime/model/hooks.h"
#include "runtime/modules.h"

using namespace belay::runtime;

namespace {

void synchronizeStream(aclrtStream handle, int32_t timeout) {
    const Deadline deadline = deadlineAfter(timeout);
    synchronize(*findStream(handle), deadline);
}

}  // namespace

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
    return guarded([&] {
        findStream(stream);
        if (mode == ACL_CONTINUE_ON_FAILURE) return;
        refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the mode is {}, but Belay has only ACL_CONTINUE_ON_FAILURE", mode);
    });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    return guarded([&] { synchronizeStream(stream, -1); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
    return guarded([&] { synchronizeStream(stream, timeout); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
    return guarded([&] {
        required(status, "status");
        const auto found = findStream(stream);
        requireNotCapturing(*found);
        const bool isIdle = found->reached(found->lastTicket());
        if (isIdle) found->place.tellHost();
        *status = isIdle ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    });
}

// The function may tell the program's other threads that the stream has got this far.
aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
    return guarded([&] {
        required(fn, "fn");
        const auto queue = findStreamToSubmit(stream);
        holdModuleOf(reinterpret_cast<const void*>(fn));
        if (queue->recorder()) keepModuleOf(reinterpret_cast<const void*>(fn));
        const auto run = [fn, args] {
            runningTask()->place->tellHost();
            fn(args);
        };
        queue->submit({.api = Call::current().api,
                       .frames = {Call::current().site},
                       .run = run,
                       .kind = Task::Kind::HostFunction});
    });
}
