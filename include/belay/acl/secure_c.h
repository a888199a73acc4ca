// The bounds-checked C functions that the vendor's host code uses.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

typedef int errno_t;

#define EOK 0
// The destination was cleared.
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182

#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

#ifdef __cplusplus
extern "C" {
#endif

errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count);
errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count);
errno_t memset_s(void* dest, size_t destMax, int c, size_t count);
errno_t strcpy_s(char* strDest, size_t destMax, const char* strSrc);
errno_t strncpy_s(char* strDest, size_t destMax, const char* strSrc, size_t count);
errno_t strcat_s(char* strDest, size_t destMax, const char* strSrc);
errno_t strncat_s(char* strDest, size_t destMax, const char* strSrc, size_t count);

// These return -1 when the text does not fit. sprintf_s then leaves an empty string, and the others what did fit.
__attribute__((format(printf, 3, 4))) int sprintf_s(char* strDest, size_t destMax, const char* format, ...);
__attribute__((format(printf, 4, 5))) int snprintf_s(char* strDest, size_t destMax, size_t count, const char* format,
                                                     ...);
int vsnprintf_s(char* strDest, size_t destMax, size_t count, const char* format, va_list argList);

#ifdef __cplusplus
}
#endif
