// The calls of the runtime below AscendCL that operators use.
#pragma once

#include "belay/acl/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t rtError_t;
#define RT_ERROR_NONE 0

typedef enum {
    SYS_OPT_DETERMINISTIC,
    SYS_OPT_ENABLE_DEBUG_KERNEL,
    SYS_OPT_STRONG_CONSISTENCY,
    SYS_OPT_ENABLE_KERNEL_EARLY_START
} rtSysParamOpt;

// The address through which cores synchronise.
rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len);
// An entry of the SoC's description, as text.
rtError_t rtGetSocSpec(const char* label, const char* key, char* val, uint32_t maxLen);
rtError_t rtCtxGetSysParamOpt(rtSysParamOpt configOpt, int64_t* configVal);

#ifdef __cplusplus
}
#endif
