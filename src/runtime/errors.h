// How calls fail: a code for the caller, and a text for aclGetRecentErrMsg.
#pragma once

#include <fmt/core.h>

#include <exception>
#include <optional>
#include <string>

#include "belay/acl/base.h"
#include "belay/acl/operator_codes.h"

namespace belay::runtime {

struct Failure {
    aclError code;
    std::string message;
};

// What queued work returns: nothing when it went well.
using Outcome = std::optional<Failure>;

// Makes the failure this thread's last error and returns its code. Every way to refuse works with no memory left.
aclError refuse(Failure failure) noexcept;
aclError refuseFormatted(aclError code, fmt::string_view format, fmt::format_args args) noexcept;

// return refuse(ACLNN_ERR_PARAM_INVALID, "aclnnMm: self has rank {}, but must have rank 2", rank);
template <typename... Args>
aclError refuse(aclError code, fmt::format_string<Args...> format, Args&&... args) {
    return refuseFormatted(code, format, fmt::make_format_args(args...));
}

// The text of the refusal that this thread has just made.
std::string lastRefusal();

// No exception may leave a C function or queued work. `noMemory` is the code for a failed allocation.
Failure failureOf(const char* api, const std::exception& error,
                  aclError noMemory = ACL_ERROR_RT_MEMORY_ALLOCATION) noexcept;
aclError refuseException(const char* api, const std::exception& error,
                         aclError noMemory = ACL_ERROR_RT_MEMORY_ALLOCATION) noexcept;

// Refuses a null argument of a runtime call.
aclError refuseNull(const char* api, const char* parameter);

}  // namespace belay::runtime
