// AscendCL: compiles kernels while the program runs. See docs/binaries.md.
#pragma once

#include "belay/acl/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void* aclrtcProg;

// `name` stands for the source in the log and in findings. Each header is found by its include name.
aclError aclrtcCreateProg(aclrtcProg* prog, const char* src, const char* name, int numHeaders, const char** headers,
                          const char** includeNames);
aclError aclrtcDestroyProg(aclrtcProg* prog);

// An expression that names a kernel, such as "add<float>". It is instantiated by the next compile.
aclError aclrtcAddNameExpr(aclrtcProg prog, const char* nameExpression);
aclError aclrtcCompileProg(aclrtcProg prog, int numOptions, const char** options);
// The name for aclrtBinaryGetFunction. It lives until the program is compiled again or destroyed.
aclError aclrtcGetLoweredName(aclrtcProg prog, const char* nameExpression, const char** loweredName);

aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* binDataSizeRet);
aclError aclrtcGetBinData(aclrtcProg prog, char* binData);
// The size counts the closing zero.
aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* logSizeRet);
aclError aclrtcGetCompileLog(aclrtcProg prog, char* log);

#ifdef __cplusplus
}
#endif
