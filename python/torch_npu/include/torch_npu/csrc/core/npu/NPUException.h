#pragma once

#include <c10/util/Exception.h>

#include "acl/acl.h"
#include "torch_npu/csrc/core/npu/npu_log.h"

namespace c10_npu {

inline const char* acl_error_message() {
    const char* const message = aclGetRecentErrMsg();
    return message != nullptr ? message : "";
}

inline void checkStatus(aclError status) {
    TORCH_CHECK(status == ACL_SUCCESS, acl_error_message(), " (AscendCL error ", status, ")");
}

}  // namespace c10_npu

#define NPU_CHECK_ERROR(status, ...) ::c10_npu::checkStatus(status)

enum class ErrCode : uint8_t {
    SUC,
    PARAM,
    TYPE,
    VALUE,
    PTR,
    INTERNAL,
    MEMORY,
    NOT_SUPPORT,
    NOT_FOUND,
    UNAVAIL,
    SYSCALL,
    TIMEOUT,
    PERMISSION,
    ACL = 100
};

// The last part of an error's message.
#define PTA_ERROR(code) " [" #code "]"
#define OPS_ERROR(code) " [" #code "]"
