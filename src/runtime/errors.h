// How host code refuses: it throws a Failure. The function that the program called catches it and answers in the way
// of its own interface, which for C is a code and a text for aclGetRecentErrMsg.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

#include "belay/acl/base.h"
#include "belay/acl/operator_codes.h"
#include "machine/finding.h"

namespace belay::runtime {

struct Failure : std::exception {
    Failure(aclError itsCode, std::string text) : code(itsCode), message(std::move(text)) {}
    const char* what() const noexcept override {
        return message.empty() ? "the host is out of memory" : message.c_str();
    }

    aclError code;
    std::string message;
};

// What queued work leaves: nothing when it went well.
using Outcome = std::optional<Failure>;

// While one lives, its thread is serving that call of the program.
struct Call {
    explicit Call(const char* name, machine::CallSite from = 0);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    // The innermost.
    static const Call& current();

    const char* api;
    machine::CallSite site;
    const Call* outer;
};

[[noreturn]] void refuseFormatted(aclError code, fmt::string_view format, fmt::format_args args);

// The text gets the name of the call in front. The code survives even with no memory left.
template <typename... Args>
[[noreturn]] void refuse(aclError code, fmt::format_string<Args...> format, Args&&... args) {
    refuseFormatted(code, format, fmt::make_format_args(args...));
}

template <typename T>
T* required(T* argument, const char* name, aclError code = ACL_ERROR_INVALID_PARAM) {
    if (argument == nullptr) refuse(code, "{} is null", name);
    return argument;
}

// `noMemory` is the code for a failed allocation.
Failure failureOf(std::exception& error, aclError noMemory = ACL_ERROR_RT_MEMORY_ALLOCATION) noexcept;
// Makes it this thread's last error, and returns its code.
aclError setLastError(Failure failure) noexcept;

// The whole body of a C function. The default arguments are evaluated in that function.
template <typename Body>
aclError guarded(const Body& body, aclError noMemory = ACL_ERROR_RT_MEMORY_ALLOCATION,
                 const char* api = __builtin_FUNCTION(), void* site = __builtin_return_address(0)) {
    static_assert(std::is_void_v<decltype(body())>, "it fails by refusing");
    const Call call(api, reinterpret_cast<machine::CallSite>(site));
    try {
        body();
        return ACL_SUCCESS;
    } catch (std::exception& error) {
        return setLastError(failureOf(error, noMemory));
    }
}

// The same for aclnn, which has its own code for a lack of memory.
template <typename Body>
aclError guardedAclnn(const Body& body, const char* api = __builtin_FUNCTION(),
                      void* site = __builtin_return_address(0)) {
    return guarded(body, ACL_ERROR_BAD_ALLOC, api, site);
}

[[noreturn]] void exitRefused(const Failure& failure);

// For what runs before main, where nobody can be told: the process ends.
template <typename Body>
void atStart(const Body& body) try {
    body();
} catch (const Failure& failure) {
    exitRefused(failure);
}

}  // namespace belay::runtime
