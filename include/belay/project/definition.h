// An operator's prototype: its inputs, outputs, attributes and chips, registered with OP_ADD.
#pragma once

#include <deque>

#include "belay/project/registry.h"

namespace ge {
class Operator;
}  // namespace ge

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"

namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator& op, ge::AscendString& result);

// Registers a function that only a graph compiler asks.
struct OpCheckFuncHelper {
    OpCheckFuncHelper(const ge::AscendString& /*kind*/, const ge::AscendString& /*type*/, OP_CHECK_FUNC /*check*/) {}
};

}  // namespace optiling

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
    template <typename T>
    ScalarVar(ScalarType scalarType, T value) : type(scalarType), number(value) {}

    ScalarType type;
    long double number;  // holds any 64-bit integer
};

}  // namespace ops

namespace belay {
namespace project {

// What an aclnn call takes for an input.
enum class Passing : uint8_t { Tensor, Scalar, ScalarList };
// What becomes of an input that is not contiguous.
enum class Gaps : uint8_t { Unstated, Closed, Kept };

struct Parameter {
    Text name;
    ops::Option option = ops::REQUIRED;
    // Entry i of every parameter makes up the operator's i-th combination, unless the list is free to combine.
    std::vector<ge::DataType> types;
    std::vector<ge::Format> formats;
    bool typesAreFree = false;
    bool formatsAreFree = false;
    bool isReadOnHost = false;
    bool shapeIsComputed = false;
    Text typeFollows;
    Text formatFollows;
    Text shapeFollows;
    // What an output holds before the kernel runs: one value, or one for each combination.
    std::vector<ops::ScalarVar> initialValues;
    Passing passing = Passing::Tensor;
    // A scalar is converted to this type, or to that of this input.
    ge::DataType scalarType = ge::DT_UNDEFINED;
    Text scalarFollows;
    Gaps gaps = Gaps::Unstated;
    uint32_t version = 0;
};

struct AttributeDeclaration {
    Text name;
    bool isRequired = true;
    bool hasKind = false;
    Attribute::Kind kind = Attribute::Kind::Int;
    std::shared_ptr<const Attribute> byDefault;
    uint32_t version = 0;
};

}  // namespace project
}  // namespace belay

// For what steers only the vendor's packaging, its graph compiler or its generated documentation.
#define BELAY_WITHOUT_EFFECT(Class, Name)      \
    template <typename... Values>              \
    Class& Name(const Values&... /*values*/) { \
        return *this;                          \
    }

namespace ops {

class OpParamDef {
public:
    explicit OpParamDef(const char* name) { parameter_.name = name; }

    OpParamDef& ParamType(Option option);
    OpParamDef& DataType(const std::vector<ge::DataType>& types);
    OpParamDef& DataTypeList(const std::vector<ge::DataType>& types);
    OpParamDef& Format(const std::vector<ge::Format>& formats);
    OpParamDef& FormatList(const std::vector<ge::Format>& formats);
    OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL);
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
    OpParamDef& OutputShapeDependOnCompute();
    OpParamDef& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
    OpParamDef& InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>(1, value)); }
    OpParamDef& InitValue(const std::vector<ScalarVar>& values);
    OpParamDef& AutoContiguous();
    OpParamDef& IgnoreContiguous();
    OpParamDef& Scalar();
    OpParamDef& ScalarList();
    OpParamDef& To(ge::DataType type);
    OpParamDef& To(const char* input);
    OpParamDef& Version(uint32_t version);

    // Shapes are always known here, and a kernel is compiled for the types that it gets.
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
    BELAY_WITHOUT_EFFECT(OpParamDef, Comment)

    const belay::project::Parameter& parameter() const { return parameter_; }

private:
    belay::project::Parameter parameter_;
};

#define BELAY_ATTRIBUTE_KIND(Name, Value)                                        \
    OpAttrDef& Name() { return declare(belay::project::Attribute::Kind::Name); } \
    OpAttrDef& Name(Value value) { return declare(belay::project::Attribute(value)); }

class OpAttrDef {
public:
    explicit OpAttrDef(const char* name) { declaration_.name = name; }

    OpAttrDef& AttrType(Option option);
    BELAY_ATTRIBUTE_KIND(Bool, bool)
    BELAY_ATTRIBUTE_KIND(Int, int64_t)
    BELAY_ATTRIBUTE_KIND(Float, float)
    BELAY_ATTRIBUTE_KIND(String, const char*)
    BELAY_ATTRIBUTE_KIND(ListBool, const std::vector<bool>&)
    BELAY_ATTRIBUTE_KIND(ListInt, const std::vector<int64_t>&)
    BELAY_ATTRIBUTE_KIND(ListFloat, const std::vector<float>&)
    OpAttrDef& Version(uint32_t version);
    BELAY_WITHOUT_EFFECT(OpAttrDef, Comment)

    const belay::project::AttributeDeclaration& declaration() const { return declaration_; }

private:
    OpAttrDef& declare(belay::project::Attribute::Kind kind);
    OpAttrDef& declare(const belay::project::Attribute& byDefault);

    belay::project::AttributeDeclaration declaration_;
};

// Naming a parameter for the second time returns the first.
class OpParameters {
public:
    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);

    const std::deque<OpParamDef>& inputs() const { return inputs_; }
    const std::deque<OpParamDef>& outputs() const { return outputs_; }

private:
    std::deque<OpParamDef> inputs_;
    std::deque<OpParamDef> outputs_;
};

// The parameters that differ on one family of chips.
class OpAICoreConfig : public OpParameters {
public:
    OpAICoreConfig() = default;
    OpAICoreConfig(const char*) {}

    BELAY_WITHOUT_EFFECT(OpAICoreConfig, DynamicCompileStaticFlag)
    BELAY_WITHOUT_EFFECT(OpAICoreConfig, DynamicFormatFlag)
    BELAY_WITHOUT_EFFECT(OpAICoreConfig, DynamicRankSupportFlag)
    BELAY_WITHOUT_EFFECT(OpAICoreConfig, DynamicShapeSupportFlag)
    BELAY_WITHOUT_EFFECT(OpAICoreConfig, NeedCheckSupportFlag)
    BELAY_WITHOUT_EFFECT(OpAICoreConfig, PrecisionReduceFlag)
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);

    const std::map<belay::Text, belay::Text>& settings() const { return settings_; }

private:
    std::map<belay::Text, belay::Text> settings_;
};

class OpAICoreDef {
public:
    explicit OpAICoreDef(const char* type) : functions_(type) {}

    OpAICoreDef& SetTiling(belay::project::TilingFunction function);
    // `family` is a name such as "ascend910b".
    OpAICoreDef& AddConfig(const char* family, const OpAICoreConfig& config = OpAICoreConfig());
    // Only a graph compiler asks these.
    OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC check) {
        checkSupport_ = check;
        return *this;
    }
    optiling::OP_CHECK_FUNC GetCheckSupport() const { return checkSupport_; }
    BELAY_WITHOUT_EFFECT(OpAICoreDef, SetOpSelectFormat)
    BELAY_WITHOUT_EFFECT(OpAICoreDef, SetOpSupportInfo)
    BELAY_WITHOUT_EFFECT(OpAICoreDef, SetOpSpecInfo)
    BELAY_WITHOUT_EFFECT(OpAICoreDef, SetParamGeneralize)

    const std::map<belay::Text, OpAICoreConfig>& configs() const { return configs_; }

private:
    gert::OpImplRegisterV2 functions_;
    std::map<belay::Text, OpAICoreConfig> configs_;
    optiling::OP_CHECK_FUNC checkSupport_ = nullptr;
};

class OpDef : public OpParameters {
public:
    explicit OpDef(const char* type) : type_(type), aiCore_(type) {}

    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore() { return aiCore_; }
    OpDef& SetInferShape(belay::project::ShapeFunction function);
    OpDef& SetInferDataType(belay::project::TypeFunction function);
    // See InferShapeRangeContext.
    BELAY_WITHOUT_EFFECT(OpDef, SetInferShapeRange)
    BELAY_WITHOUT_EFFECT(OpDef, FormatMatchMode)
    BELAY_WITHOUT_EFFECT(OpDef, EnableFallBack)
    BELAY_WITHOUT_EFFECT(OpDef, Comment)

    const belay::Text& type() const { return type_; }
    const std::deque<OpAttrDef>& attributes() const { return attributes_; }
    const OpAICoreDef& aiCore() const { return aiCore_; }

private:
    belay::Text type_;
    std::deque<OpAttrDef> attributes_;
    OpAICoreDef aiCore_;
};

}  // namespace ops

#undef BELAY_ATTRIBUTE_KIND
#undef BELAY_WITHOUT_EFFECT

namespace belay {
namespace project {

// The definition is made when it is first needed, since it may read the static variables of any file.
bool registerDefinition(const char* type, ops::OpDef (*make)(const char* type));

}  // namespace project
}  // namespace belay

#define OP_ADD(Type, ...)                                                                \
    __attribute__((unused)) static const bool BELAY_JOIN(belayDefinition, __COUNTER__) = \
        ::belay::project::registerDefinition(#Type, [](const char* type) -> ::ops::OpDef { return Type(type); })
