// How an operator's host functions are registered under its type: IMPL_OP_OPTILING and its kin.
#pragma once

#include "belay/graph/operator.h"
#include "belay/project/context.h"

#define FMK_FUNC_HOST_VISIBILITY __attribute__((visibility("default")))
#define FMK_FUNC_DEV_VISIBILITY FMK_FUNC_HOST_VISIBILITY

namespace belay {
namespace project {

// A number, a truth value, a string or a list.
class Attribute {
public:
    enum class Kind : uint8_t { Bool, Int, Float, String, ListBool, ListInt, ListFloat };

    Attribute(bool value) : kind_(Kind::Bool), integers_{value} {}
    template <typename T, typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value, int>::type = 0>
    Attribute(T value) : kind_(Kind::Int), integers_{static_cast<int64_t>(value)} {}
    Attribute(double value) : kind_(Kind::Float), floats_{static_cast<float>(value)} {}
    Attribute(const char* text) : kind_(Kind::String), text_(text) {}
    Attribute(const std::string& text) : kind_(Kind::String), text_(text) {}
    Attribute(const std::vector<bool>& list) : kind_(Kind::ListBool), integers_(list.begin(), list.end()) {}
    Attribute(const std::vector<int64_t>& list) : kind_(Kind::ListInt), integers_(list) {}
    Attribute(const std::vector<float>& list) : kind_(Kind::ListFloat), floats_(list) {}
    // A hand-written layer's double reaches the host functions as eight bytes, whatever the definition says.
    static Attribute keptAsDouble(double value) {
        Attribute attribute(value);
        attribute.doubles_ = {value};
        return attribute;
    }

    Kind kind() const { return kind_; }
    const std::vector<int64_t>& integers() const { return integers_; }
    const std::vector<float>& floats() const { return floats_; }
    const std::vector<double>& doubles() const { return doubles_; }
    const Text& text() const { return text_; }

private:
    Kind kind_;
    std::vector<int64_t> integers_;
    std::vector<float> floats_;
    std::vector<double> doubles_;
    Text text_;
};

struct NamedAttribute {
    Text name;
    Attribute value;
};

using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);
using ParseFunction = ge::graphStatus (*)(gert::TilingParseContext*);
using ShapeFunction = ge::graphStatus (*)(gert::InferShapeContext*);
using ShapeRangeFunction = ge::graphStatus (*)(gert::InferShapeRangeContext*);
using TypeFunction = ge::graphStatus (*)(gert::InferDataTypeContext*);
using KeyFunction = ge::graphStatus (*)(gert::TilingContext*, char* key);

constexpr size_t kDefaultTilingCapacity = size_t{64} << 10;

struct HostFunctions {
    TilingFunction tiling = nullptr;
    size_t tilingCapacity = kDefaultTilingCapacity;
    ParseFunction parse = nullptr;
    std::shared_ptr<void> (*makeCompileInfo)() = nullptr;
    ShapeFunction inferShape = nullptr;
    TypeFunction inferType = nullptr;
    // Only tests call these two.
    ShapeRangeFunction inferRange = nullptr;
    KeyFunction simplifyKey = nullptr;
    std::vector<int32_t> inputsReadOnHost;
    std::vector<NamedAttribute> privateAttributes;
};

// Made on first use. Registration is for the time when a program or a package is loaded.
HostFunctions& hostFunctionsOf(const char* type);
// Among those that the program has linked or loaded itself. Null if there are none.
const HostFunctions* findHostFunctions(const char* type);

}  // namespace project
}  // namespace belay

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
public:
    explicit OpImplRegisterV2(const char* type) : functions_(&belay::project::hostFunctionsOf(type)) {}

    OpImplRegisterV2& Tiling(belay::project::TilingFunction function, size_t capacity = 0);
    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(belay::project::ParseFunction function) {
        functions_->parse = function;
        functions_->makeCompileInfo = []() -> std::shared_ptr<void> { return std::make_shared<CompileInfo>(); };
        return *this;
    }
    OpImplRegisterV2& InferShape(belay::project::ShapeFunction function);
    OpImplRegisterV2& InferDataType(belay::project::TypeFunction function);
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput();
    OpImplRegisterV2& InferShapeRange(belay::project::ShapeRangeFunction function) {
        functions_->inferRange = function;
        return *this;
    }
    OpImplRegisterV2& GenSimplifiedKey(belay::project::KeyFunction function) {
        functions_->simplifyKey = function;
        return *this;
    }
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs);
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs) {
        return InputsDataDependency(inputs);
    }
    // Tiling always runs on the host here.
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                                 std::initializer_list<TilingPlacement> /*placements*/) {
        return InputsDataDependency(inputs);
    }
    OpImplRegisterV2& PrivateAttr(const char* name, const belay::project::Attribute& value);

private:
    belay::project::HostFunctions* functions_;
};

}  // namespace gert

#define IMPL_OP(type)                                                                      \
    __attribute__((unused)) static const auto BELAY_JOIN(belayRegistration, __COUNTER__) = \
        ::gert::OpImplRegisterV2(#type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
#define DEVICE_IMPL_OP_OPTILING(type) IMPL_OP(type)
