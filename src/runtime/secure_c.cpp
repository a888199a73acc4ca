#include "belay/acl/secure_c.h"

#include <algorithm>
#include <cstdint>

namespace {

errno_t checkDestination(const void* dest, size_t destMax) {
    if (destMax == 0 || destMax > SECUREC_MEM_MAX_LEN) return ERANGE;
    return dest == nullptr ? EINVAL : EOK;
}

// A failed move clears `clearBytes` of the destination.
errno_t move(void* dest, size_t destMax, const void* src, size_t count, size_t clearBytes) {
    if (const errno_t error = checkDestination(dest, destMax)) return error;
    if (src == nullptr || count > destMax) {
        memset(dest, 0, clearBytes);
        return src == nullptr ? EINVAL_AND_RESET : ERANGE_AND_RESET;
    }
    memmove(dest, src, count);
    return EOK;
}

}  // namespace

errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
    return move(dest, destMax, src, count, destMax);
}

errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
    if (const errno_t error = memmove_s(dest, destMax, src, count)) return error;
    const uintptr_t distance = reinterpret_cast<uintptr_t>(dest) - reinterpret_cast<uintptr_t>(src);
    if (distance == 0 || std::min(distance, -distance) >= count) return EOK;
    memset(dest, 0, destMax);
    return EOVERLAP_AND_RESET;
}

errno_t memset_s(void* dest, size_t destMax, int c, size_t count) {
    if (const errno_t error = checkDestination(dest, destMax)) return error;
    memset(dest, c, std::min(count, destMax));
    return count > destMax ? ERANGE_AND_RESET : EOK;
}

errno_t strncpy_s(char* strDest, size_t destMax, const char* strSrc, size_t count) {
    const size_t length = strSrc != nullptr ? strnlen(strSrc, std::min(count, destMax)) : 0;
    // A string that fills the destination leaves no room for its end.
    const errno_t error = move(strDest, destMax, strSrc, length < destMax ? length : SIZE_MAX, 1);
    if (error == EOK) strDest[length] = '\0';
    return error;
}

errno_t strcpy_s(char* strDest, size_t destMax, const char* strSrc) {
    return strncpy_s(strDest, destMax, strSrc, destMax);
}

errno_t strncat_s(char* strDest, size_t destMax, const char* strSrc, size_t count) {
    if (const errno_t error = checkDestination(strDest, destMax)) return error;
    const size_t length = strnlen(strDest, destMax);
    const errno_t error =
        length < destMax ? strncpy_s(strDest + length, destMax - length, strSrc, count) : EINVAL_AND_RESET;
    if (error != EOK) strDest[0] = '\0';
    return error;
}

errno_t strcat_s(char* strDest, size_t destMax, const char* strSrc) {
    return strncat_s(strDest, destMax, strSrc, destMax);
}

int vsnprintf_s(char* strDest, size_t destMax, size_t count, const char* format, va_list argList) {
    if (checkDestination(strDest, destMax) != EOK) return -1;
    strDest[0] = '\0';
    const size_t room = std::min(count, destMax - 1);
    const int length = format != nullptr ? vsnprintf(strDest, room + 1, format, argList) : -1;
    return length >= 0 && static_cast<size_t>(length) <= room ? length : -1;
}

int snprintf_s(char* strDest, size_t destMax, size_t count, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(strDest, destMax, count, format, arguments);
    va_end(arguments);
    return length;
}

int sprintf_s(char* strDest, size_t destMax, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(strDest, destMax, destMax, format, arguments);
    va_end(arguments);
    if (length < 0 && checkDestination(strDest, destMax) == EOK) strDest[0] = '\0';
    return length;
}
