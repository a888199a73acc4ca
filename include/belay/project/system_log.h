// The toolkit's own log and error reports, as operators' host code uses them. Errors and warnings go to standard error.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <vector>

#include "belay/acl/log.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10

// The modules that operators log under.
enum : int32_t { TBE = 57, OP = 63 };
constexpr int32_t OP_MODULE_ID = OP;

extern "C" {

inline int32_t CheckLogLevel(int32_t /*module*/, int32_t level) {
    return level == DLOG_WARN || level == DLOG_ERROR ? 1 : 0;
}

inline int32_t AlogCheckDebugLevel(uint32_t module, int32_t level) {
    return CheckLogLevel(static_cast<int32_t>(module), level);
}

inline void DlogRecord(int32_t module, int32_t level, const char* format, ...) {
    if (CheckLogLevel(module, level) == 0) return;
    fputs(level == DLOG_WARN ? "[WARNING] " : "[ERROR] ", stderr);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
}
}

#define DLOG_TYPE_DEBUG 0
// In the library, since projects declare it themselves.
extern "C" void DlogFlush();

#define AlogRecord(module, type, level, ...) DlogRecord(static_cast<int32_t>(module), level, __VA_ARGS__)
#define dlog_debug(module, ...) DlogRecord(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) DlogRecord(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) DlogRecord(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) DlogRecord(module, DLOG_ERROR, __VA_ARGS__)
#define OpLogSub(module, level, subject, ...) \
    OP_CHECK_IF(CheckLogLevel(module, level) != 0, BELAY_LOG(#level, subject, __VA_ARGS__), (void)0)
#define OpLogErrSub(...) OpLogSub(__VA_ARGS__)
#define DlogSub(module, part, level, ...) DlogRecord(module, level, __VA_ARGS__)

namespace belay {
namespace log {

inline void reportFields(const char* code, const std::vector<const char*>& names,
                         const std::vector<const char*>& values) {
    fprintf(stderr, "[ERROR] %s:", code);
    for (size_t i = 0; i < names.size() && i < values.size(); ++i) fprintf(stderr, " %s=%s", names[i], values[i]);
    fputc('\n', stderr);
}

}  // namespace log
}  // namespace belay

#define REPORT_INNER_ERR_MSG(code, ...) OP_LOGE(code, __VA_ARGS__)
#define REPORT_INNER_ERROR(code, ...) OP_LOGE(code, __VA_ARGS__)
#define REPORT_CALL_ERROR(code, ...) OP_LOGE(code, __VA_ARGS__)
#define REPORT_PREDEFINED_ERR_MSG(...) ::belay::log::reportFields(__VA_ARGS__)

namespace Ops {
namespace Base {

inline uint64_t GetTid() { return static_cast<uint64_t>(syscall(SYS_gettid)); }
inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }

template <typename Subject>
const char* GetOpInfo(const Subject& subject) {
    return belay::log::nameOf(subject);
}

}  // namespace Base
}  // namespace Ops
