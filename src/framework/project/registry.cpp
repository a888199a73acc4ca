#include "framework/project/registry.h"

#include <fmt/format.h>

#include <utility>

#include "belay/acl/operator_codes.h"
#include "chip/families.h"
#include "runtime/errors.h"

namespace belay::project {
namespace {

thread_local Registry* collectingRegistry = nullptr;

Registry& openRegistry() { return collectingRegistry != nullptr ? *collectingRegistry : Registry::ofProgram(); }

std::vector<Parameter> merge(const std::deque<ops::OpParamDef>& general, const std::deque<ops::OpParamDef>& special) {
    std::vector<Parameter> parameters;
    // A definition may leave all its parameters to its configurations.
    for (const ops::OpParamDef& one : general.empty() ? special : general) {
        Parameter& parameter = parameters.emplace_back(one.parameter());
        for (const ops::OpParamDef& other : special) {
            if (other.parameter().name != parameter.name) continue;
            const Parameter before = std::exchange(parameter, other.parameter());
            parameter.isReadOnHost |= before.isReadOnHost;
            parameter.shapeIsComputed |= before.shapeIsComputed;
            if (parameter.initialValues.empty()) parameter.initialValues = before.initialValues;
            if (parameter.gaps == Gaps::Unstated) parameter.gaps = before.gaps;
            if (parameter.passing != Passing::Tensor) continue;
            parameter.passing = before.passing;
            parameter.scalarType = before.scalarType;
            parameter.scalarFollows = before.scalarFollows;
        }
    }
    return parameters;
}

}  // namespace

Registry& Registry::ofProgram() {
    static auto* registry = new Registry;
    return *registry;
}

void Registry::collect(const std::function<void()>& load) {
    struct Restore {
        Registry* outer;
        ~Restore() { collectingRegistry = outer; }
    } const restore{std::exchange(collectingRegistry, this)};
    load();
}

// Making the definition may register more functions.
const Registry::Entry* Registry::findComplete(const std::string& type) {
    const auto found = entries.find(type);
    if (found == entries.end()) return nullptr;
    Entry& entry = found->second;
    if (entry.make != nullptr)
        std::call_once(entry.made, [&] { collect([&] { entry.definition = entry.make(type.c_str()); }); });
    return &entry;
}

const HostFunctions* Registry::findHostFunctions(const std::string& type) {
    const Entry* entry = findComplete(type);
    return entry != nullptr ? &entry->functions : nullptr;
}

const ops::OpDef* Registry::findDefinition(const std::string& type) {
    const Entry* entry = findComplete(type);
    return entry != nullptr && entry->definition ? &*entry->definition : nullptr;
}

std::vector<std::string> Registry::types() const {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const auto& [type, entry] : entries) names.push_back(type);
    return names;
}

HostFunctions& hostFunctionsOf(const char* type) { return openRegistry().entries[type].functions; }

const HostFunctions* findHostFunctions(const char* type) { return Registry::ofProgram().findHostFunctions(type); }

bool registerDefinition(const char* type, ops::OpDef (*make)(const char* type)) {
    openRegistry().entries[type].make = make;
    return true;
}

Parameters parametersOf(const ops::OpDef& definition, const ops::OpAICoreConfig& config) {
    return {merge(definition.inputs(), config.inputs()), merge(definition.outputs(), config.outputs())};
}

Parameters parametersToInfer(const chip::Soc& soc, const ops::OpDef& definition) {
    for (const auto& [family, config] : definition.aiCore().configs()) {
        if (chip::isOfFamily(soc, family)) return parametersOf(definition, config);
    }
    return parametersOf(definition, {});
}

Parameters parametersOn(const chip::Soc& soc, const ops::OpDef& definition) {
    std::vector<std::string_view> families;
    for (const auto& [family, config] : definition.aiCore().configs()) families.push_back(family);
    const auto isOwn = [&](std::string_view family) { return chip::isOfFamily(soc, family); };
    if (families.empty() || std::ranges::any_of(families, isOwn)) return parametersToInfer(soc, definition);
    runtime::refuse(ACLNN_ERR_PARAM_INVALID, "the definition has no AddConfig for {}, only for {}", soc.name,
                    fmt::join(families, ", "));
}

}  // namespace belay::project

bool belay::tiling::registerRecord(const char* type, RecordLayouts (*describe)()) {
    project::openRegistry().records[type] = describe;
    return true;
}

namespace gert {

OpImplRegisterV2& OpImplRegisterV2::Tiling(belay::project::TilingFunction function, size_t capacity) {
    functions_->tiling = function;
    if (capacity != 0) functions_->tilingCapacity = capacity;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferShape(belay::project::ShapeFunction function) {
    functions_->inferShape = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) {
        for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i)
            context->SetOutputDataType(i, context->GetInputDataType(0));
        return ge::GRAPH_SUCCESS;
    });
}

OpImplRegisterV2& OpImplRegisterV2::InferDataType(belay::project::TypeFunction function) {
    functions_->inferType = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> inputs) {
    functions_->inputsReadOnHost.insert(functions_->inputsReadOnHost.end(), inputs);
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char* name, const belay::project::Attribute& value) {
    functions_->privateAttributes.push_back({name, value});
    return *this;
}

}  // namespace gert

namespace ops {
namespace {

OpParamDef& parameterNamed(std::deque<OpParamDef>& list, const char* name) {
    const auto found = std::ranges::find_if(list, [&](const OpParamDef& one) { return one.parameter().name == name; });
    return found != list.end() ? *found : list.emplace_back(name);
}

}  // namespace

OpParamDef& OpParamDef::ParamType(Option option) {
    parameter_.option = option;
    return *this;
}

OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& types) {
    parameter_.types = types;
    parameter_.typesAreFree = false;
    return *this;
}

OpParamDef& OpParamDef::DataTypeList(const std::vector<ge::DataType>& types) {
    DataType(types).parameter_.typesAreFree = true;
    return *this;
}

OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& formats) {
    parameter_.formats = formats;
    parameter_.formatsAreFree = false;
    return *this;
}

OpParamDef& OpParamDef::FormatList(const std::vector<ge::Format>& formats) {
    Format(formats).parameter_.formatsAreFree = true;
    return *this;
}

// Either scope includes the tiling function.
OpParamDef& OpParamDef::ValueDepend(Option option, DependScope) {
    parameter_.isReadOnHost = option != IGNORE;
    return *this;
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
    if (what == FollowType::ALL || what == FollowType::DTYPE) parameter_.typeFollows = input;
    if (what == FollowType::ALL || what == FollowType::FORMAT) parameter_.formatFollows = input;
    if (what == FollowType::ALL || what == FollowType::SHAPE) parameter_.shapeFollows = input;
    return *this;
}

OpParamDef& OpParamDef::OutputShapeDependOnCompute() {
    parameter_.shapeIsComputed = true;
    return *this;
}

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values) {
    parameter_.initialValues = values;
    return *this;
}

OpParamDef& OpParamDef::AutoContiguous() {
    parameter_.gaps = belay::project::Gaps::Closed;
    return *this;
}

OpParamDef& OpParamDef::IgnoreContiguous() {
    parameter_.gaps = belay::project::Gaps::Kept;
    return *this;
}

OpParamDef& OpParamDef::Scalar() {
    parameter_.passing = belay::project::Passing::Scalar;
    return *this;
}

OpParamDef& OpParamDef::ScalarList() {
    parameter_.passing = belay::project::Passing::ScalarList;
    return *this;
}

OpParamDef& OpParamDef::To(ge::DataType type) {
    parameter_.scalarType = type;
    return *this;
}

OpParamDef& OpParamDef::To(const char* input) {
    parameter_.scalarFollows = input;
    return *this;
}

OpParamDef& OpParamDef::Version(uint32_t version) {
    parameter_.version = version;
    return *this;
}

OpAttrDef& OpAttrDef::Version(uint32_t version) {
    declaration_.version = version;
    return *this;
}

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
    settings_[key] = value;
    return *this;
}

OpAttrDef& OpAttrDef::AttrType(Option option) {
    declaration_.isRequired = option == REQUIRED;
    return *this;
}

OpAttrDef& OpAttrDef::declare(belay::project::Attribute::Kind kind) {
    declaration_.hasKind = true;
    declaration_.kind = kind;
    return *this;
}

OpAttrDef& OpAttrDef::declare(const belay::project::Attribute& byDefault) {
    declaration_.byDefault = std::make_shared<belay::project::Attribute>(byDefault);
    return declare(byDefault.kind());
}

OpParamDef& OpParameters::Input(const char* name) { return parameterNamed(inputs_, name); }
OpParamDef& OpParameters::Output(const char* name) { return parameterNamed(outputs_, name); }

OpAICoreDef& OpAICoreDef::SetTiling(belay::project::TilingFunction function) {
    functions_.Tiling(function);
    return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* family, const OpAICoreConfig& config) {
    configs_[family] = config;
    return *this;
}

OpAttrDef& OpDef::Attr(const char* name) {
    const auto found =
        std::ranges::find_if(attributes_, [&](const OpAttrDef& one) { return one.declaration().name == name; });
    return found != attributes_.end() ? *found : attributes_.emplace_back(name);
}

OpDef& OpDef::SetInferShape(belay::project::ShapeFunction function) {
    gert::OpImplRegisterV2(type_.data()).InferShape(function);
    return *this;
}

OpDef& OpDef::SetInferDataType(belay::project::TypeFunction function) {
    gert::OpImplRegisterV2(type_.data()).InferDataType(function);
    return *this;
}

}  // namespace ops
