#include "runtime/errors.h"

#include <pthread.h>

#include <deque>
#include <stdexcept>
#include <utility>

#include "belay/acl/device.h"

namespace belay::runtime {
namespace {

// A program that never asks must not pile them up.
constexpr size_t kMostTexts = 16;
constexpr const char* kNoRoomForText = "the host is out of memory";

thread_local aclError lastCode = ACL_SUCCESS;
thread_local bool textWasLost = false;

struct ThreadErrors {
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
    if (pthread_getspecific(key) == nullptr) {
        auto* errors = new ThreadErrors;
        if (pthread_setspecific(key, errors) != 0) {
            delete errors;
            throw std::bad_alloc();
        }
    }
    return *static_cast<ThreadErrors*>(pthread_getspecific(key));
}

}  // namespace

aclError refuse(Failure failure) noexcept {
    textWasLost = failure.message.empty();
    try {
        std::deque<std::string>& texts = threadErrors().texts;
        if (!textWasLost) texts.push_front(std::move(failure.message));
        if (texts.size() > kMostTexts) texts.pop_back();
    } catch (const std::bad_alloc&) {
        textWasLost = true;
    }
    return lastCode = failure.code;
}

aclError refuseFormatted(aclError code, fmt::string_view format, fmt::format_args args) noexcept try {
    return refuse({code, fmt::vformat(format, args)});
} catch (const std::exception&) {
    return refuse({code, {}});
}

std::string lastRefusal() { return textWasLost ? kNoRoomForText : threadErrors().texts.front(); }

Failure failureOf(const char* api, const std::exception& error, aclError noMemory) noexcept {
    const bool tooLarge = dynamic_cast<const std::length_error*>(&error) != nullptr;
    const bool outOfMemory = tooLarge || dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const aclError code = outOfMemory ? noMemory : ACL_ERROR_RT_INTERNAL_ERROR;
    try {
        return {code, fmt::format("{}: {}", api, outOfMemory ? kNoRoomForText : error.what())};
    } catch (const std::exception&) {
        return {code, {}};
    }
}

aclError refuseException(const char* api, const std::exception& error, aclError noMemory) noexcept {
    return refuse(failureOf(api, error, noMemory));
}

aclError refuseNull(const char* api, const char* parameter) {
    return refuse(ACL_ERROR_INVALID_PARAM, "{}: {} is null", api, parameter);
}

}  // namespace belay::runtime

using namespace belay::runtime;

const char* aclGetRecentErrMsg() try {
    ThreadErrors& errors = threadErrors();
    if (errors.texts.empty() && !textWasLost) return nullptr;
    errors.handedOut = textWasLost ? kNoRoomForText : "";
    for (const std::string& text : errors.texts) {
        if (!errors.handedOut.empty() && errors.handedOut.back() != '\n') errors.handedOut += '\n';
        errors.handedOut += text;
    }
    errors.texts.clear();
    textWasLost = false;
    return errors.handedOut.c_str();
} catch (const std::bad_alloc&) {
    return kNoRoomForText;
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level) {
    if (level != ACL_RT_THREAD_LEVEL) {
        return refuse(ACL_ERROR_INVALID_PARAM, "the only level of the last error is ACL_RT_THREAD_LEVEL");
    }
    return lastCode;
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
    const aclError code = aclrtPeekAtLastError(level);
    lastCode = ACL_SUCCESS;
    return code;
}
