#include "ops/solver/handle.h"

#include <map>
#include <mutex>

#include "ops/common/arguments.h"

namespace belay::ops {
namespace {

// A handle is a number that is never reused, so a destroyed one is recognised and never followed.
struct Handles {
    std::mutex mutex;
    std::map<aclsolverHandle_t, aclrtStream> streams;
    uintptr_t last = 0;
};

Handles& handles() {
    static auto* instance = new Handles;  // outlives static destructors, which may destroy handles
    return *instance;
}

template <typename Action>
void withStream(aclsolverHandle_t handle, aclError unknownCode, const Action& act) {
    const std::lock_guard lock(handles().mutex);
    const auto found = handles().streams.find(handle);
    requireOr(unknownCode, found != handles().streams.end(),
              "handle is {}, but must come from aclsolverCreate and not be destroyed", handle);
    act(found->second);
}

template <typename Action>
aclsolverStatus_t handleCall(const char* api, aclsolverHandle_t handle, const Action& act) {
    return static_cast<aclsolverStatus_t>(guardedAclnn(
        [&] {
            requireNonNull({{"handle", handle}}, ACLSOLVER_STATUS_HANDLE_IS_NULLPTR);
            withStream(handle, ACLSOLVER_STATUS_NOT_INITIALIZED, act);
        },
        api));
}

}  // namespace

aclrtStream streamOf(aclsolverHandle_t handle) {
    aclrtStream result = nullptr;
    if (handle != nullptr) withStream(handle, ACL_ERROR_INVALID_PARAM, [&](aclrtStream stream) { result = stream; });
    return result;
}

}  // namespace belay::ops

using namespace belay::ops;

aclsolverStatus_t aclsolverCreate(aclsolverHandle_t* handle) {
    return static_cast<aclsolverStatus_t>(guardedAclnn([&] {
        requireNonNull({{"handle", handle}}, ACLSOLVER_STATUS_HANDLE_IS_NULLPTR);
        requireOr(ACLSOLVER_STATUS_INVALID_VALUE, *handle == nullptr, "*handle is {}, but must be null on entry",
                  *handle);
        const std::lock_guard lock(handles().mutex);
        *handle = reinterpret_cast<aclsolverHandle_t>(++handles().last);
        handles().streams[*handle] = nullptr;
    }));
}

aclsolverStatus_t aclsolverDestroy(aclsolverHandle_t handle) {
    return handleCall(__func__, handle, [&](aclrtStream) { handles().streams.erase(handle); });
}

aclsolverStatus_t aclsolverSetStream(aclsolverHandle_t handle, aclrtStream stream) {
    return handleCall(__func__, handle, [&](aclrtStream& held) { held = stream; });
}

aclsolverStatus_t aclsolverGetStream(aclsolverHandle_t handle, aclrtStream* stream) {
    return handleCall(__func__, handle, [&](aclrtStream held) {
        requireNonNull({{"stream", stream}}, ACLSOLVER_STATUS_INVALID_VALUE);
        *stream = held;
    });
}
