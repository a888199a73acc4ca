// The element types, memory formats and status codes of operators' host code.
#pragma once

#include <cstdint>
#include <string>

// clang-format off
#include "belay/graph/keep_names.h"
#include "belay/graph/enumerations.h"
// clang-format on
#include "belay/text.h"

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;

constexpr int32_t kDataTypeSizeBitOffset = 1000;

// Bytes per element; kDataTypeSizeBitOffset plus the bits for a type narrower than a byte; -1 for one without a size.
int GetSizeByDataType(DataType type);
// -1 for a negative count, a type without a size, or an overflow.
int64_t GetSizeInBytes(int64_t count, DataType type);

const char* GetDataTypeName(DataType type);
const char* GetFormatName(Format format);
constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
constexpr int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xFFFF; }

class AscendString {
public:
    AscendString() = default;
    AscendString(const char* text) : text_(text) {}
    AscendString(const char* text, size_t length) : text_(text, length) {}

    const char* GetString() const { return text_.data(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }

private:
    belay::Text text_;
};

class TypeUtils {
public:
    // "DT_FLOAT" and "FRACTAL_NZ".
    static std::string DataTypeToSerialString(DataType type) { return GetDataTypeName(type); }
    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static AscendString DataTypeToAscendString(DataType type) { return GetDataTypeName(type); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
    static bool GetDataTypeLength(DataType type, uint32_t& length);
};

// True if the exact result does not fit.
template <typename A, typename B, typename Result>
bool AddOverflow(A a, B b, Result& sum) {
    return __builtin_add_overflow(a, b, &sum);
}

template <typename A, typename B, typename Result>
bool MulOverflow(A a, B b, Result& product) {
    return __builtin_mul_overflow(a, b, &product);
}

}  // namespace ge
