#include "framework/project/registry.h"

#include <mutex>

namespace belay::project {
namespace {

struct Entry {
    HostFunctions functions;
    ops::OpDef (*make)(const char* type) = nullptr;
    std::optional<ops::OpDef> definition;
    std::once_flag made;
};

std::map<std::string, Entry>& entries() {
    static auto* table = new std::map<std::string, Entry>;
    return *table;
}

// Making the definition may register more functions.
const Entry* findComplete(const std::string& type) {
    const auto found = entries().find(type);
    if (found == entries().end()) return nullptr;
    Entry& entry = found->second;
    if (entry.make != nullptr) std::call_once(entry.made, [&] { entry.definition = entry.make(type.c_str()); });
    return &entry;
}

}  // namespace

HostFunctions& hostFunctionsOf(const std::string& type) { return entries()[type].functions; }

bool registerDefinition(const char* type, ops::OpDef (*make)(const char* type)) {
    entries()[type].make = make;
    return true;
}

const HostFunctions* findHostFunctions(const std::string& type) {
    const Entry* entry = findComplete(type);
    return entry != nullptr ? &entry->functions : nullptr;
}

const ops::OpDef* findDefinition(const std::string& type) {
    const Entry* entry = findComplete(type);
    return entry != nullptr && entry->definition ? &*entry->definition : nullptr;
}

std::vector<std::string> registeredTypes() {
    std::vector<std::string> types;
    for (const auto& [type, entry] : entries()) types.push_back(type);
    return types;
}

}  // namespace belay::project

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

OpAttrDef& OpAttrDef::AttrType(Option option) {
    declaration_.isRequired = option == REQUIRED;
    return *this;
}

OpAttrDef& OpAttrDef::declare(belay::project::Attribute::Kind kind) {
    declaration_.kind = kind;
    return *this;
}

OpAttrDef& OpAttrDef::declare(const belay::project::Attribute& byDefault) {
    declaration_.byDefault = byDefault;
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
    gert::OpImplRegisterV2(type_.c_str()).InferShape(function);
    return *this;
}

OpDef& OpDef::SetInferDataType(belay::project::TypeFunction function) {
    gert::OpImplRegisterV2(type_.c_str()).InferDataType(function);
    return *this;
}

}  // namespace ops
