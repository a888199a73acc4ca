// How calls fail: a code for the caller, and a text for aclGetRecentErrMsg.
#pragma once

#include <fmt/core.h>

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

// Makes the failure this thread's last error and returns its code.
aclError refuse(Failure failure);

// return refuse(ACLNN_ERR_PARAM_INVALID, "aclnnMm: self has rank {}, but must have rank 2", rank);
template <typename... Args>
aclError refuse(aclError code, fmt::format_string<Args...> format, Args&&... args) {
    return refuse({code, fmt::format(format, std::forward<Args>(args)...)});
}

// The text of the refusal that this thread has just made.
const std::string& lastRefusal();

// Refuses a null argument of a runtime call.
aclError refuseNull(const char* api, const char* parameter);

}  // namespace belay::runtime
