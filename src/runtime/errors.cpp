#include "runtime/errors.h"

#include <pthread.h>

#include <deque>
#include <utility>

#include "belay/acl/device.h"

namespace belay::runtime {
namespace {

// A program that never asks must not pile them up.
constexpr size_t kMostTexts = 16;

struct ThreadErrors {
    aclError last = ACL_SUCCESS;
    std::deque<std::string> texts;
    std::string handedOut;
};

// Not a thread_local object: the main thread's would be gone when static destructors call the runtime.
ThreadErrors& threadErrors() {
    static const pthread_key_t key = [] {
        pthread_key_t created = 0;
        pthread_key_create(&created, [](void* errors) { delete static_cast<ThreadErrors*>(errors); });
        return created;
    }();
    if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new ThreadErrors);
    return *static_cast<ThreadErrors*>(pthread_getspecific(key));
}

}  // namespace

aclError refuse(Failure failure) {
    ThreadErrors& errors = threadErrors();
    errors.texts.push_front(std::move(failure.message));
    if (errors.texts.size() > kMostTexts) errors.texts.pop_back();
    return errors.last = failure.code;
}

const std::string& lastRefusal() { return threadErrors().texts.front(); }

aclError refuseNull(const char* api, const char* parameter) {
    return refuse(ACL_ERROR_INVALID_PARAM, "{}: {} is null", api, parameter);
}

}  // namespace belay::runtime

using namespace belay::runtime;

const char* aclGetRecentErrMsg() {
    ThreadErrors& errors = threadErrors();
    if (errors.texts.empty()) return nullptr;
    errors.handedOut.clear();
    for (const std::string& text : std::exchange(errors.texts, {})) {
        if (!errors.handedOut.empty() && errors.handedOut.back() != '\n') errors.handedOut += '\n';
        errors.handedOut += text;
    }
    return errors.handedOut.c_str();
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level) {
    if (level != ACL_RT_THREAD_LEVEL) {
        return refuse(ACL_ERROR_INVALID_PARAM, "the only level of the last error is ACL_RT_THREAD_LEVEL");
    }
    return threadErrors().last;
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
    const aclError code = aclrtPeekAtLastError(level);
    threadErrors().last = ACL_SUCCESS;
    return code;
}
