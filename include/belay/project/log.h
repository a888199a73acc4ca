// The messages by which operators' host code refuses an argument, and the spelling of types and shapes in them.
#pragma once

#include "belay/acl/log.h"

#ifdef __cplusplus
#include <cinttypes>
#include <sstream>

#include "belay/project/system_log.h"
#include "belay/project/tensor.h"

#define OPBASE_API __attribute__((visibility("default")))
#define OP_SUBMOD_NAME "OPS_BASE"
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

namespace Ops {
namespace Base {

inline std::string ToString(ge::DataType type) { return ge::GetDataTypeName(type); }
inline std::string ToString(ge::Format format) { return ge::GetFormatName(format); }

// "[2, 3]"
inline std::string ToString(const gert::Shape& shape) {
    std::string text = "[";
    for (size_t i = 0; i < shape.GetDimNum(); ++i) text += (i != 0 ? ", " : "") + std::to_string(shape[i]);
    return text + "]";
}

inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text;
    for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + (shape ? ToString(*shape) : "null");
    return "[" + text + "]";
}

}  // namespace Base
}  // namespace Ops

namespace belay {
namespace log {

template <typename... Parts>
std::string join(const Parts&... parts) {
    std::ostringstream text;
    static_cast<void>(std::initializer_list<int>{(static_cast<void>(text << parts), 0)...});
    return text.str();
}

}  // namespace log
}  // namespace belay

#define BELAY_REFUSE(subject, ...) OP_LOGE(subject, "%s", ::belay::log::join(__VA_ARGS__).c_str())
#define BELAY_EXPECTED(what, subject, name, given, expected) \
    BELAY_REFUSE(subject, "the " what " of ", name, " is ", given, ", but must be ", expected)
#define BELAY_BECAUSE(what, subject, name, given, reason) \
    BELAY_REFUSE(subject, "invalid " what " of ", name, " (", given, "): ", reason)

#define OP_LOGE_WITHOUT_REPORT(...) OP_LOGE(__VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(...) OP_LOGE(__VA_ARGS__)
#define D_OP_LOGD(...) OP_LOGD(__VA_ARGS__)
#define D_OP_LOGI(...) OP_LOGI(__VA_ARGS__)
#define D_OP_LOGW(subject, ...) BELAY_LOG("WARNING", subject, __VA_ARGS__)
#define D_OP_LOGE(...) OP_LOGE(__VA_ARGS__)
#define OP_LOGE_FOR_FILE_PATH(subject, path, reason) BELAY_REFUSE(subject, "invalid path ", path, ": ", reason)
#define OP_LOGE_FOR_FILE_OPEN(subject, path, reason) BELAY_REFUSE(subject, "cannot open ", path, ": ", reason)
#define OP_LOGE_FOR_FILE_PARSE(subject, path, reason) BELAY_REFUSE(subject, "cannot read ", path, ": ", reason)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(subject, reason) BELAY_REFUSE(subject, "invalid node: ", reason)
#define OP_LOGE_WITH_INVALID_INPUT(subject, name) BELAY_REFUSE(subject, name, " is missing")
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(subject, name, reason) \
    BELAY_REFUSE(subject, "invalid ", name, ": ", reason)
#define OP_LOGE_WITH_INVALID_ATTR(...) BELAY_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) BELAY_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) BELAY_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) BELAY_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) BELAY_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(...) BELAY_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) BELAY_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) BELAY_BECAUSE("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) BELAY_BECAUSE("types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) BELAY_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) BELAY_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) BELAY_BECAUSE("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) BELAY_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) BELAY_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) BELAY_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) BELAY_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) BELAY_BECAUSE("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) BELAY_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) BELAY_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) BELAY_BECAUSE("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) BELAY_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) BELAY_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) BELAY_BECAUSE("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) BELAY_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) BELAY_EXPECTED("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) BELAY_BECAUSE("tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) BELAY_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) BELAY_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) BELAY_BECAUSE("values", __VA_ARGS__)
#endif
