#include "runtime/context.h"

#include <algorithm>
#include <array>
#include <utility>

#include "belay/acl/device.h"
#include "belay/acl/stream.h"
#include "runtime/handle_table.h"
#include "runtime/memory.h"
#include "runtime/model/hooks.h"
#include "runtime/session.h"

namespace belay::runtime {
namespace {

struct Context {
    Device* device = nullptr;
    uint32_t card = 0;
    aclrtStream defaultStream = nullptr;
    // Guarded by deviceMutex.
    std::vector<aclrtStream> streams;
    std::array<std::optional<int64_t>, 3> options;
};

struct OwnedStream {
    std::shared_ptr<Stream> stream;
    aclrtContext context;
    Device* device;
    bool isPersistent;
};

os::ForkSafe<>& deviceMutex = immortal<os::ForkSafe<>>();
// By architecture, so that libraries for different chips leave each other's alone.
thread_local aclrtContext threadContexts[std::size(chip::kArchs)];

HandleTable<Context>& contexts() { return HandleTable<Context>::instance(); }
HandleTable<OwnedStream>& streams() { return HandleTable<OwnedStream>::instance(); }

aclrtContext& threadContextOn(const Device& device) { return threadContexts[chip::indexOf(device.soc->arch->id)]; }

// The one on the caller's device, or else any: a library may rely on its host to have set a device. Null if none.
aclrtContext threadContext() {
    if (aclrtContext own = threadContextOn(currentDevice()); contexts().find(own)) return own;
    const auto* other =
        std::ranges::find_if(threadContexts, [](aclrtContext handle) { return contexts().find(handle) != nullptr; });
    return other != std::end(threadContexts) ? *other : nullptr;
}

std::shared_ptr<Context> currentContext() {
    if (auto context = contexts().find(threadContext())) return context;
    refuse(ACL_ERROR_RT_CONTEXT_NULL,
           "this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext on it first");
}

std::shared_ptr<Context> contextOf(aclrtContext handle) {
    if (auto context = contexts().find(required(handle, "context"))) return context;
    refuseDead(ACL_ERROR_RT_CONTEXT_NULL, fmt::format("there is no context {}", handle), contexts().endingOf(handle),
               "aclrtDestroyContext");
}

std::shared_ptr<OwnedStream> streamOf(aclrtStream handle) {
    if (auto owned = streams().find(handle)) return owned;
    refuseDead(ACL_ERROR_RT_INVALID_HANDLE,
               fmt::format("the stream {} was never created, or has been destroyed", handle),
               streams().endingOf(handle), "aclrtDestroyStream");
}

// These two need deviceMutex.
aclrtStream addStream(aclrtContext handle, Context& context, bool isPersistent = false) {
    context.streams.reserve(context.streams.size() + 1);
    const std::shared_ptr<Stream> stream = Stream::create();
    try {
        if (isPersistent) stream->setRecorder(recorderOfUnboundStream());
        return context.streams.emplace_back(
            streams().add(std::make_shared<OwnedStream>(OwnedStream{stream, handle, context.device, isPersistent})));
    } catch (const std::bad_alloc&) {
        stream->close();
        throw;
    }
}

aclrtContext addContext(Device& device, uint32_t card) {
    session().verdict.noteDeviceUse();
    const auto context = std::make_shared<Context>();
    context->device = &device;
    context->card = card;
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

void closeStream(aclrtStream handle) {
    const auto owned = streams().remove(handle);
    if (!owned) return;
    owned->stream->close();
    owned->stream->place.noteClosed();
    collectFreedBlocks();
}

void createStream(aclrtStream* stream, bool isPersistent) {
    required(stream, "stream");
    const std::lock_guard lock(deviceMutex);
    const auto context = currentContext();
    *stream = addStream(threadContextOn(*context->device), *context, isPersistent);
}

void destroyStream(aclrtStream handle, bool force) {
    required(handle, "stream");
    requireMayWait();
    const auto context = contextOf(streamOf(handle)->context);
    if (context->defaultStream == handle)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "a default stream lives as long as its context");
    const std::shared_ptr<Stream> stream = findStreamToSubmit(handle);
    requireOutsideModels(*stream);
    if (force) stream->abandon("the program destroys the stream by force");
    closeStream(handle);
    const std::lock_guard lock(deviceMutex);
    std::erase(context->streams, handle);
}

void closeContext(aclrtContext handle) {
    const auto context = contexts().remove(handle);
    if (!context) return;
    std::unique_lock lock(deviceMutex);
    const std::vector<aclrtStream> owned = std::exchange(context->streams, {});
    lock.unlock();
    for (aclrtStream stream : owned) closeStream(stream);
}

void resetDevice(int32_t deviceId, bool force) {
    requireDevice(deviceId);
    requireMayWait();
    Device::Card& device = (hasContext() ? requireContext() : currentDevice()).cards[deviceId];
    std::unique_lock lock(deviceMutex);
    if (device.references == 0)
        refuse(ACL_ERROR_RT_CONTEXT_RELEASE_ERROR, "the device has been reset as often as it was set");
    device.references = force ? 0 : device.references - 1;
    aclrtContext released = device.references == 0 ? std::exchange(device.defaultContext, nullptr) : nullptr;
    lock.unlock();
    closeContext(released);
}

void requireOption(int option) {
    if (option < ACL_OPT_DETERMINISTIC || option > ACL_OPT_STRONG_CONSISTENCY)
        refuse(ACL_ERROR_INVALID_PARAM, "the option is {}, but must be 0 to 2", option);
}

}  // namespace

Device& requireContext() { return *currentContext()->device; }
bool hasContext() { return threadContext() != nullptr; }

aclrtContext currentContextHandle() { return threadContextOn(requireContext()); }

void requireDevice(int64_t deviceId) {
    if (deviceId >= 0 && deviceId < settings().cards) return;
    refuse(ACL_ERROR_RT_INVALID_DEVICEID, "there is no device {}; they are 0 to {}, as BELAY_DEVICES says", deviceId,
           settings().cards - 1);
}

uint32_t currentCard() {
    if (const Task* task = runningTask()) return task->card;
    const auto context = contexts().find(threadContext());
    return context ? context->card : 0;
}

std::shared_ptr<Stream> findStream(aclrtStream handle) {
    return streamOf(handle != nullptr ? handle : currentContext()->defaultStream)->stream;
}

std::shared_ptr<Stream> findStreamToSubmit(aclrtStream handle) {
    const auto context = currentContext();
    const auto owned = streamOf(handle != nullptr ? handle : context->defaultStream);
    if (owned->context != threadContextOn(*owned->device))
        refuse(ACL_ERROR_RT_STREAM_CONTEXT, "the stream belongs to another context than this thread's");
    return owned->stream;
}

bool isDefaultStream(aclrtStream handle) { return handle == nullptr || handle == currentContext()->defaultStream; }

bool isPersistentStream(aclrtStream handle) { return handle != nullptr && streamOf(handle)->isPersistent; }

void synchronize(Stream& stream, Deadline deadline) {
    requireNotCapturing(stream);
    const Ticket last = stream.lastTicket();
    if (!stream.wait(last, deadline))
        refuse(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "the work did not end within the timeout");
    stream.place.tellHost();
    collectFreedBlocks();
    if (Outcome failure = stream.takeFailure()) throw std::move(*failure);
}

void synchronizeContext(int32_t timeout) {
    const Deadline deadline = deadlineAfter(timeout);
    Outcome latest;
    for (aclrtStream handle : streamsOf(*currentContext())) {
        try {
            if (const auto owned = streams().find(handle)) synchronize(*owned->stream, deadline);
        } catch (Failure& failure) {
            if (latest) setLastError(std::move(*latest));
            latest = std::move(failure);
        }
    }
    if (latest) throw std::move(*latest);
}

}  // namespace belay::runtime

using namespace belay::runtime;

aclError aclrtSetDevice(int32_t deviceId) {
    return guarded([&] {
        requireDevice(deviceId);
        Device& device = currentDevice();
        const std::lock_guard lock(deviceMutex);
        Device::Card& card = device.cards[deviceId];
        if (card.references == 0) card.defaultContext = addContext(device, deviceId);
        ++card.references;
        threadContextOn(device) = card.defaultContext;
    });
}

aclError aclrtResetDevice(int32_t deviceId) {
    return guarded([&] { resetDevice(deviceId, false); });
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
    return guarded([&] { resetDevice(deviceId, true); });
}

aclError aclrtSynchronizeDevice() {
    return guarded([] { synchronizeContext(); });
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) {
    return guarded([&] { synchronizeContext(timeout); });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
    return guarded([&] {
        required(context, "context");
        requireDevice(deviceId);
        Device& device = currentDevice();
        const std::lock_guard lock(deviceMutex);
        *context = threadContextOn(device) = addContext(device, deviceId);
    });
}

aclError aclrtDestroyContext(aclrtContext context) {
    return guarded([&] {
        Device& device = *contextOf(context)->device;
        requireMayWait();
        std::unique_lock lock(deviceMutex);
        aclrtContext fallback = device.cards[contextOf(context)->card].defaultContext;
        lock.unlock();
        if (context == fallback)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "only aclrtResetDevice releases the default context");
        closeContext(context);
        if (threadContextOn(device) == context) threadContextOn(device) = fallback;
    });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    return guarded([&] { threadContextOn(*contextOf(context)->device) = context; });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
    return guarded([&] {
        required(context, "context");
        requireContext();
        *context = threadContext();
    });
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) {
    return guarded([&] {
        required(stream, "stream");
        *stream = currentContext()->defaultStream;
    });
}

// The options are only stored: Belay is deterministic whatever they say.
aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
    return guarded([&] {
        requireOption(opt);
        const int64_t highest = opt == ACL_OPT_DETERMINISTIC ? 3 : 1;
        if (value < 0 || value > highest)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the value is {}, but must be 0 to {}", value, highest);
        const std::lock_guard lock(deviceMutex);
        currentContext()->options[opt] = value;
    });
}

aclError aclrtCtxGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
    return guarded([&] {
        required(value, "value");
        requireOption(opt);
        const std::lock_guard lock(deviceMutex);
        const std::optional<int64_t> stored = currentContext()->options[opt];
        if (!stored) refuse(ACL_ERROR_RT_SYSPARAMOPT_NOT_SET, "option {} has not been set", int{opt});
        *value = *stored;
    });
}

aclError aclrtCreateStream(aclrtStream* stream) {
    return guarded([&] { createStream(stream, false); });
}

// The priority and the other flags only tune speed on the chip.
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t flag) {
    return guarded([&] {
        if ((flag & ~(ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC | ACL_STREAM_HUGE | ACL_STREAM_PERSISTENT)) != 0) {
            refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                   "the flag is {:#x}, but Belay has only ACL_STREAM_FAST_LAUNCH, _FAST_SYNC, _HUGE and _PERSISTENT",
                   flag);
        }
        createStream(stream, (flag & ACL_STREAM_PERSISTENT) != 0);
    });
}

aclError aclrtDestroyStream(aclrtStream stream) {
    return guarded([&] { destroyStream(stream, false); });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
    return guarded([&] { destroyStream(stream, true); });
}
