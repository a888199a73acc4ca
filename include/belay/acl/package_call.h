// What the generated aclnn functions of an operator package call.
#pragma once

#include "belay/acl/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum belayArgumentKind {
    BELAY_TENSOR,
    BELAY_TENSOR_LIST,
    BELAY_SCALAR,
    BELAY_SCALAR_LIST,
    BELAY_BOOL_ARRAY,
    BELAY_INT_ARRAY,
    BELAY_FLOAT_ARRAY,
    BELAY_BOOL,
    BELAY_INT,
    BELAY_FLOAT,
    BELAY_STRING,
} belayArgumentKind;

typedef enum belayArgumentRole { BELAY_INPUT, BELAY_OUTPUT, BELAY_ATTRIBUTE } belayArgumentRole;

typedef struct belayArgument {
    belayArgumentRole role;
    const char* name;  // in the definition
    belayArgumentKind kind;
    const void* value;  // the handle or the string; else the address of a bool, an int64_t or a double
} belayArgument;

// `api` is the name of the second phase, and must lie in the package's library.
aclnnStatus belayPlanOperator(const char* api, const char* type, const belayArgument* arguments, size_t count,
                              uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus belayRunOperator(const char* api, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                             aclrtStream stream);

// For a package that is one library: its kernel's sources for a family of chips. The bytes must stay.
bool belayEmbedKernel(const char* type, const char* family, const char* begin, const char* end);

// Loads libraries of host code, and describes their operators as JSON. The text lives until the next call. Null, and a
// text for aclGetRecentErrMsg, if that fails.
const char* belayDescribeOperators(const char* const* libraries, size_t count);

#ifdef __cplusplus
}
#endif
