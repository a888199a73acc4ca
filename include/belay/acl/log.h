// The logging and checking macros of operators' host code. Errors and warnings go to standard error. Lower levels are
// off, as in the vendor's default set-up.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C++" {
#include <string>

namespace belay {
namespace log {

// A message's subject is a name, a context that has one, or an aclnn status.
inline const char* nameOf(long long /*status*/) { return "aclnn"; }
inline const char* nameOf(const char* name) { return name != nullptr ? name : "(null)"; }
inline const char* nameOf(const std::string& name) { return name.c_str(); }
template <typename Context>
auto nameOf(const Context* context) -> decltype(context->GetNodeName()) {
    return nameOf(context != nullptr ? context->GetNodeName() : nullptr);
}

// The values of a message that is not shown count as used.
template <typename... Values>
void pass(const Values&...) {}

// A message may be all subject.
inline void print() {}
__attribute__((format(printf, 1, 2))) inline void print(const char* format, ...) {
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
}

}  // namespace log
}  // namespace belay
}

#define BELAY_LOG_SUBJECT(subject) ::belay::log::nameOf(subject)
#define BELAY_LOG_TEXT(...) ::belay::log::print(__VA_ARGS__)
#define BELAY_LOG_NOTHING(...) (false ? ::belay::log::pass(__VA_ARGS__) : void())
#else
#define BELAY_LOG_SUBJECT(subject) (subject)
#define BELAY_LOG_TEXT(...) fprintf(stderr, __VA_ARGS__)
#define BELAY_LOG_NOTHING(subject, ...) ((void)(subject), (void)sizeof(printf(__VA_ARGS__)))
#endif

#define BELAY_LOG(level, subject, ...)                                                             \
    do {                                                                                           \
        fprintf(stderr, "[" level "] %s:%d %s: ", __FILE__, __LINE__, BELAY_LOG_SUBJECT(subject)); \
        BELAY_LOG_TEXT(__VA_ARGS__);                                                               \
        fputc('\n', stderr);                                                                       \
    } while (0)

#define OP_LOGD(...) BELAY_LOG_NOTHING(__VA_ARGS__)
#define OP_LOGI(...) BELAY_LOG_NOTHING(__VA_ARGS__)
#define OP_LOGW(subject, ...) BELAY_LOG("WARNING", subject, __VA_ARGS__)
#define OP_LOGE(subject, ...) BELAY_LOG("ERROR", subject, __VA_ARGS__)

#define OP_CHECK_IF(condition, report, action) \
    do {                                       \
        if (condition) {                       \
            report;                            \
            action;                            \
        }                                      \
    } while (0)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
