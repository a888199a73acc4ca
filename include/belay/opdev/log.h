// The messages and checks of hand-written aclnn layers. Unlike tiling code, they name no subject.
#pragma once

#include "belay/acl/operator_codes.h"
#include "belay/project/log.h"

#undef OP_LOGW
#define OP_LOGW(...) BELAY_LOG("WARNING", "aclnn", __VA_ARGS__)
#define OP_EVENT(...) OP_LOGI(__VA_ARGS__)
#define REPORT_ERROR_MESSAGE(...) OP_LOGE(__VA_ARGS__)

#define OP_CHECK(condition, report, action) OP_CHECK_IF(!(condition), report, action)
#define OP_CHECK_NO_RETURN(condition, report) OP_CHECK(condition, report, (void)0)
#define CHECK_COND(condition, result, ...) OP_CHECK(condition, OP_LOGE(result, __VA_ARGS__), return result)
#define CHECK_RET(condition, result) \
    OP_CHECK(condition, OP_LOGE("aclnn", "%s does not hold", #condition), return result)
#define OP_CHECK_NOTNULL(pointer) CHECK_COND((pointer) != nullptr, ACLNN_ERR_INNER_NULLPTR, "%s is null", #pointer)
#define CHECK_RET_CODE(call, ...)                                           \
    do {                                                                    \
        const aclnnStatus belayStatus = (call);                             \
        CHECK_COND(belayStatus == ACLNN_SUCCESS, belayStatus, __VA_ARGS__); \
    } while (0)
