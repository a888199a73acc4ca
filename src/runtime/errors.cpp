#include "runtime/errors.h"

#include <pthread.h>

#include <deque>
#include <stdexcept>
#include <utility>

#include <unistd.h>
#include "belay/acl/device.h"
#include "report/source_text.h"

namespace belay::runtime {
namespace {

// A program that never asks must not pile them up.
constexpr size_t kMostTexts = 16;
constexpr const char* kNoRoomForText = "the host is out of memory";

thread_local aclError lastCode = ACL_SUCCESS;
thread_local bool textWasLost = false;
thread_local const Call* innermostCall = nullptr;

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

// Empty if there is no room for it.
std::string worded(fmt::string_view format, fmt::format_args args) noexcept try {
    const std::string text = fmt::vformat(format, args);
    return innermostCall != nullptr ? fmt::format("{}: {}", innermostCall->api, text) : text;
} catch (const std::exception&) {
    return {};
}

}  // namespace

Call::Call(const char* name, machine::CallSite from)
    : api(name), site(from), outer(std::exchange(innermostCall, this)) {}
Call::~Call() { innermostCall = outer; }
const Call& Call::current() { return *innermostCall; }

aclError setLastError(Failure failure) noexcept {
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

void refuseFormatted(aclError code, fmt::string_view format, fmt::format_args args) {
    throw Failure(code, worded(format, args));
}

Failure failureOf(std::exception& error, aclError noMemory) noexcept {
    if (auto* failure = dynamic_cast<Failure*>(&error)) return std::move(*failure);
    const bool tooLarge = dynamic_cast<const std::length_error*>(&error) != nullptr;
    const bool outOfMemory = tooLarge || dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const char* const reason = outOfMemory ? kNoRoomForText : error.what();
    return {outOfMemory ? noMemory : ACL_ERROR_RT_INTERNAL_ERROR, worded("{}", fmt::make_format_args(reason))};
}

void exitRefused(const Failure& failure) {
    constexpr int kUsageStatus = 2;
    std::fprintf(stderr, "belay: %s\n", report::printable(failure.message).c_str());
    std::fflush(nullptr);
    _exit(kUsageStatus);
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
    guarded([&] {
        if (level != ACL_RT_THREAD_LEVEL) refuse(ACL_ERROR_INVALID_PARAM, "the only level is ACL_RT_THREAD_LEVEL");
    });
    return lastCode;
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
    const aclError code = aclrtPeekAtLastError(level);
    lastCode = ACL_SUCCESS;
    return code;
}
