#include "runtime/context.h"

#include <algorithm>
#include <array>
#include <utility>

#include "belay/acl/device.h"
#include "belay/acl/stream.h"
#include "runtime/handle_table.h"
#include "runtime/host_races.h"
#include "runtime/memory.h"
#include "runtime/verdict.h"

namespace belay::runtime {
namespace {

struct Context {
    aclrtStream defaultStream = nullptr;
    // Guarded by deviceMutex.
    std::vector<aclrtStream> streams;
    std::array<std::optional<int64_t>, 3> options;
};

struct OwnedStream {
    std::shared_ptr<Stream> stream;
    aclrtContext context;
};

os::ForkSafe<>& deviceMutex = immortal<os::ForkSafe<>>();
aclrtContext defaultContext = nullptr;
uint64_t deviceReferences = 0;
thread_local aclrtContext threadContext = nullptr;

HandleTable<Context>& contexts() { return HandleTable<Context>::instance(); }
HandleTable<OwnedStream>& streams() { return HandleTable<OwnedStream>::instance(); }

aclError refuseNoContext(const char* api) {
    return refuse(ACL_ERROR_RT_CONTEXT_NULL,
                  "{}: this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext on it first", api);
}

aclError refuseUnknownStream(const char* api, aclrtStream handle) {
    return refuse(ACL_ERROR_RT_INVALID_HANDLE, "{}: the stream {} was never created, or has been destroyed", api,
                  handle);
}

// These two need deviceMutex.
aclrtStream addStream(aclrtContext handle, Context& context) {
    context.streams.reserve(context.streams.size() + 1);
    const std::shared_ptr<Stream> stream = Stream::create();
    try {
        return context.streams.emplace_back(streams().add(std::make_shared<OwnedStream>(OwnedStream{stream, handle})));
    } catch (const std::bad_alloc&) {
        stream->close();
        throw;
    }
}

aclrtContext addContext() {
    noteDeviceUse();
    const auto context = std::make_shared<Context>();
    aclrtContext handle = contexts().add(context);
    try {
        context->defaultStream = addStream(handle, *context);
    } catch (const std::bad_alloc&) {
        contexts().remove(handle);
        throw;
    }
    return handle;
}

std::vector<aclrtStream> streamsOf(const Context& context) {
    const std::lock_guard lock(deviceMutex);
    return context.streams;
}

bool closeStream(aclrtStream handle) {
    const auto owned = streams().remove(handle);
    if (!owned) return false;
    owned->stream->close();
    noteSynchronized(*owned->stream, owned->stream->lastTicket());
    forgetStream(*owned->stream);
    collectFreedBlocks();
    return true;
}

bool closeContext(aclrtContext handle) {
    const auto context = contexts().remove(handle);
    if (!context) return false;
    std::unique_lock lock(deviceMutex);
    const std::vector<aclrtStream> owned = std::exchange(context->streams, {});
    lock.unlock();
    for (aclrtStream stream : owned) closeStream(stream);
    return true;
}

// Closing a stream waits for it.
aclError requireMayWait(const char* api) {
    Deadline never;
    return deadlineAfter(api, -1, never);
}

aclError resetDevice(const char* api, int32_t deviceId, bool force) try {
    if (const aclError error = requireDevice(api, deviceId)) return error;
    if (const aclError error = requireMayWait(api)) return error;
    std::unique_lock lock(deviceMutex);
    deviceReferences = force || deviceReferences == 0 ? 0 : deviceReferences - 1;
    aclrtContext released = deviceReferences == 0 ? std::exchange(defaultContext, nullptr) : nullptr;
    lock.unlock();
    closeContext(released);
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(api, error);
}

aclError synchronizeContext(const char* api, int32_t timeout) try {
    Deadline deadline;
    if (const aclError error = deadlineAfter(api, timeout, deadline)) return error;
    const auto context = contexts().find(threadContext);
    if (!context) return refuseNoContext(api);
    aclError result = ACL_SUCCESS;
    for (aclrtStream handle : streamsOf(*context)) {
        const auto owned = streams().find(handle);
        if (const aclError error = owned ? synchronize(api, *owned->stream, deadline) : ACL_SUCCESS) result = error;
    }
    return result;
} catch (const std::exception& error) {
    return refuseException(api, error);
}

aclError requireOption(const char* api, int option) {
    if (option >= ACL_OPT_DETERMINISTIC && option <= ACL_OPT_STRONG_CONSISTENCY) return ACL_SUCCESS;
    return refuse(ACL_ERROR_INVALID_PARAM, "{}: the option is {}, but must be 0 to 2", api, option);
}

}  // namespace

aclError requireContext(const char* api) { return contexts().find(threadContext) ? ACL_SUCCESS : refuseNoContext(api); }

aclError requireDevice(const char* api, int64_t deviceId) {
    if (deviceId == 0) return ACL_SUCCESS;
    return refuse(ACL_ERROR_RT_INVALID_DEVICEID, "{}: there is no device {}; the only one is 0", api, deviceId);
}

aclError findStream(const char* api, aclrtStream handle, std::shared_ptr<Stream>& stream) {
    if (handle == nullptr) return findStreamToSubmit(api, handle, stream);
    const auto owned = streams().find(handle);
    if (!owned) return refuseUnknownStream(api, handle);
    stream = owned->stream;
    return ACL_SUCCESS;
}

aclError findStreamToSubmit(const char* api, aclrtStream handle, std::shared_ptr<Stream>& stream) {
    const auto context = contexts().find(threadContext);
    if (!context) return refuseNoContext(api);
    const auto owned = streams().find(handle != nullptr ? handle : context->defaultStream);
    if (!owned) return refuseUnknownStream(api, handle);
    if (owned->context != threadContext) {
        return refuse(ACL_ERROR_RT_STREAM_CONTEXT, "{}: the stream belongs to another context than this thread's", api);
    }
    stream = owned->stream;
    return ACL_SUCCESS;
}

aclError submit(aclrtStream handle, Task task) {
    noteOperator();
    std::shared_ptr<Stream> stream;
    if (const aclError error = findStreamToSubmit(task.api, handle, stream)) return error;
    stream->submit(std::move(task));
    return ACL_SUCCESS;
}

aclError synchronize(const char* api, Stream& stream, Deadline deadline) {
    const Ticket last = stream.lastTicket();
    if (!stream.wait(last, deadline)) {
        return refuse(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "{}: the work did not end within the timeout", api);
    }
    noteSynchronized(stream, last);
    collectFreedBlocks();
    Outcome failure = stream.takeFailure();
    return failure ? refuse(std::move(*failure)) : ACL_SUCCESS;
}

}  // namespace belay::runtime

using namespace belay::runtime;

aclError aclrtSetDevice(int32_t deviceId) try {
    if (const aclError error = requireDevice(__func__, deviceId)) return error;
    const std::lock_guard lock(deviceMutex);
    if (deviceReferences == 0) defaultContext = addContext();
    ++deviceReferences;
    threadContext = defaultContext;
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}

aclError aclrtResetDevice(int32_t deviceId) { return resetDevice(__func__, deviceId, false); }
aclError aclrtResetDeviceForce(int32_t deviceId) { return resetDevice(__func__, deviceId, true); }
aclError aclrtSynchronizeDevice() { return synchronizeContext(__func__, -1); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) { return synchronizeContext(__func__, timeout); }

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) try {
    if (context == nullptr) return refuseNull(__func__, "context");
    if (const aclError error = requireDevice(__func__, deviceId)) return error;
    const std::lock_guard lock(deviceMutex);
    *context = threadContext = addContext();
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}

aclError aclrtDestroyContext(aclrtContext context) try {
    if (context == nullptr) return refuseNull(__func__, "context");
    if (const aclError error = requireMayWait(__func__)) return error;
    std::unique_lock lock(deviceMutex);
    aclrtContext fallback = defaultContext;
    lock.unlock();
    if (context == fallback) {
        return refuse(ACL_ERROR_RT_PARAM_INVALID, "{}: only aclrtResetDevice releases the default context", __func__);
    }
    if (!closeContext(context))
        return refuse(ACL_ERROR_RT_CONTEXT_NULL, "{}: there is no context {}", __func__, context);
    if (threadContext == context) threadContext = fallback;
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    if (context == nullptr) return refuseNull(__func__, "context");
    if (!contexts().find(context))
        return refuse(ACL_ERROR_RT_CONTEXT_NULL, "{}: there is no context {}", __func__, context);
    threadContext = context;
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
    if (context == nullptr) return refuseNull(__func__, "context");
    if (const aclError error = requireContext(__func__)) return error;
    *context = threadContext;
    return ACL_SUCCESS;
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) {
    if (stream == nullptr) return refuseNull(__func__, "stream");
    const auto context = contexts().find(threadContext);
    if (!context) return refuseNoContext(__func__);
    *stream = context->defaultStream;
    return ACL_SUCCESS;
}

// The options are only stored: Belay is deterministic whatever they say.
aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
    if (const aclError error = requireOption(__func__, opt)) return error;
    const int64_t highest = opt == ACL_OPT_DETERMINISTIC ? 3 : 1;
    if (value < 0 || value > highest) {
        return refuse(ACL_ERROR_RT_PARAM_INVALID, "{}: the value is {}, but must be 0 to {}", __func__, value, highest);
    }
    const auto context = contexts().find(threadContext);
    if (!context) return refuseNoContext(__func__);
    const std::lock_guard lock(deviceMutex);
    context->options[opt] = value;
    return ACL_SUCCESS;
}

aclError aclrtCtxGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
    if (value == nullptr) return refuseNull(__func__, "value");
    if (const aclError error = requireOption(__func__, opt)) return error;
    const auto context = contexts().find(threadContext);
    if (!context) return refuseNoContext(__func__);
    const std::lock_guard lock(deviceMutex);
    if (!context->options[opt]) {
        return refuse(ACL_ERROR_RT_SYSPARAMOPT_NOT_SET, "{}: option {} has not been set", __func__, int{opt});
    }
    *value = *context->options[opt];
    return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream* stream) try {
    if (stream == nullptr) return refuseNull(__func__, "stream");
    const std::lock_guard lock(deviceMutex);
    const auto context = contexts().find(threadContext);
    if (!context) return refuseNoContext(__func__);
    *stream = addStream(threadContext, *context);
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}

aclError aclrtDestroyStream(aclrtStream stream) try {
    if (stream == nullptr) return refuseNull(__func__, "stream");
    if (const aclError error = requireMayWait(__func__)) return error;
    const auto owned = streams().find(stream);
    const auto context = owned ? contexts().find(owned->context) : nullptr;
    if (context && context->defaultStream == stream) {
        return refuse(ACL_ERROR_RT_PARAM_INVALID, "{}: a default stream lives as long as its context", __func__);
    }
    if (!context || !closeStream(stream)) return refuseUnknownStream(__func__, stream);
    const std::lock_guard lock(deviceMutex);
    std::erase(context->streams, stream);
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}
