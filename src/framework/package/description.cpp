// Describes a library's operators to the tools that build packages, and refuses bad definitions.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "belay/acl/package_call.h"
#include "belay/project/names.h"
#include "framework/package/catalog.h"
#include "framework/package/kernel_types.h"
#include "runtime/errors.h"

namespace belay::package {
namespace {

using nlohmann::json;
using project::Attribute;
using project::Parameter;

// Only the vendor's older scripts look past the first, and one kernel file serves them all.
constexpr size_t kMostCombinations = 256;

template <typename... Values>
[[noreturn]] void refuseDefinition(const ops::OpDef& definition, fmt::format_string<Values...> text,
                                   Values&&... values) {
    runtime::refuse(ACLNN_ERR_PARAM_INVALID, "the definition of {}: {}", definition.type(),
                    fmt::format(text, std::forward<Values>(values)...));
}

void checkName(const ops::OpDef& definition, std::string_view name) {
    const auto isPlain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 || !std::ranges::all_of(name, isPlain))
        refuseDefinition(definition, "'{}' is not a name that C allows", name);
}

void checkParameters(const ops::OpDef& definition, const project::Parameters& parameters) {
    std::pair<size_t, std::string> rows;
    const auto checkLength = [&](const Parameter& parameter, const char* what, size_t length, bool isFree) {
        if (isFree || length == 0) return;
        const std::string label = fmt::format("{} has {} {}", parameter.name, length, what);
        if (rows.first == 0) rows = {length, label};
        if (rows.first != length)
            refuseDefinition(definition, "{}, but {}; give each list one entry for each combination", label,
                             rows.second);
    };
    for (const auto* side : {&parameters.inputs, &parameters.outputs}) {
        for (const Parameter& parameter : *side) {
            checkName(definition, parameter.name);
            for (const Text* followed : {&parameter.typeFollows, &parameter.formatFollows, &parameter.shapeFollows,
                                         &parameter.scalarFollows}) {
                if (!followed->empty() && std::ranges::count(parameters.inputs, *followed, &Parameter::name) == 0)
                    refuseDefinition(definition, "{} follows {}, which is not an input", parameter.name, *followed);
            }
            if (parameter.types.empty() && parameter.typeFollows.empty() &&
                parameter.passing == project::Passing::Tensor)
                refuseDefinition(definition, "{} has neither a DataType nor a Follow", parameter.name);
            checkLength(parameter, "types", parameter.types.size(), parameter.typesAreFree);
            checkLength(parameter, "formats", parameter.formats.size(), parameter.formatsAreFree);
        }
    }
}

// The kind of array that stands for an input whose values the host reads. Only a generated call needs one.
const char* arrayKindOf(const ops::OpDef& definition, const Parameter& input) {
    const auto isAll = [&](ge::DataType type) {
        return std::ranges::count(input.types, type) == std::ssize(input.types);
    };
    if (input.passing != project::Passing::Tensor)
        refuseDefinition(definition, "{} has both ValueDepend and Scalar", input.name);
    if (isAll(ge::DT_FLOAT)) return "FloatArray";
    if (isAll(ge::DT_BOOL)) return "BoolArray";
    return std::ranges::count(input.types, ge::DT_INT64) != 0 ? "IntArray" : "none";
}

json describeParameters(const ops::OpDef& definition, const std::vector<Parameter>& parameters) {
    json described = json::array();
    for (const Parameter& parameter : parameters) {
        const char* const kind = parameter.passing == project::Passing::Scalar       ? "Scalar"
                                 : parameter.passing == project::Passing::ScalarList ? "ScalarList"
                                 : parameter.option == ops::DYNAMIC                  ? "TensorList"
                                                                                     : "Tensor";
        described.push_back({{"name", parameter.name.str()},
                             {"option", parameter.option == ops::REQUIRED  ? "required"
                                        : parameter.option == ops::DYNAMIC ? "dynamic"
                                                                           : "optional"},
                             {"kind", kind},
                             {"kindOnHost", parameter.isReadOnHost ? arrayKindOf(definition, parameter) : kind},
                             {"shapeIsComputed", parameter.shapeIsComputed},
                             {"version", parameter.version}});
    }
    return described;
}

std::string textOf(const Attribute& value) {
    const auto asWords = [](const std::vector<int64_t>& truths) {
        return fmt::format("{}", fmt::join(std::deque<bool>(truths.begin(), truths.end()), ","));
    };
    switch (value.kind()) {
        case Attribute::Kind::Bool:
            return asWords(value.integers());
        case Attribute::Kind::Int:
            return std::to_string(value.integers()[0]);
        case Attribute::Kind::Float:
            return fmt::format("{}", value.floats()[0]);
        case Attribute::Kind::String:
            return value.text().str();
        case Attribute::Kind::ListBool:
            return "[" + asWords(value.integers()) + "]";
        case Attribute::Kind::ListInt:
            return fmt::format("[{}]", fmt::join(value.integers(), ","));
        default:
            return fmt::format("[{}]", fmt::join(value.floats(), ","));
    }
}

json describeAttributes(const ops::OpDef& definition) {
    constexpr const char* kKinds[] = {"bool", "int", "float", "str", "listBool", "listInt", "listFloat"};
    json described = json::array();
    for (const ops::OpAttrDef& attribute : definition.attributes()) {
        const project::AttributeDeclaration& declared = attribute.declaration();
        checkName(definition, declared.name);
        if (!declared.hasKind)
            refuseDefinition(definition, "the attribute {} has no type, such as Int() or Float()", declared.name);
        described.push_back({{"name", declared.name.str()},
                             {"option", declared.isRequired ? "required" : "optional"},
                             {"kind", kKinds[static_cast<size_t>(declared.kind)]},
                             {"default", declared.byDefault ? json(textOf(*declared.byDefault)) : json()},
                             {"version", declared.version}});
    }
    return described;
}

json describeConfig(const ops::OpDef& definition, const ops::OpAICoreConfig& config) {
    const project::Parameters parameters = project::parametersOf(definition, config);
    checkParameters(definition, parameters);
    const auto setting = [&](const char* key) {
        const auto found = config.settings().find(key);
        return found != config.settings().end() ? found->second.str() : project::inSnakeCase(definition.type());
    };
    json combinations = json::array();
    for (const Combination& combination : combinationsOf(parameters, kMostCombinations)) {
        json& described =
            combinations.emplace_back(json{{"macros", macrosOf(parameters, combination)}, {"types", json::array()}});
        for (const auto [type, format] : combination) {
            described["types"].push_back(buildNameOf(type));
            described["formats"].push_back(ge::GetFormatName(format));
        }
    }
    return {{"file", setting("opFile.value")}, {"entry", setting("opInterface.value")}, {"combinations", combinations}};
}

std::string structOf(const tiling::RecordLayout& record) {
    std::string text = fmt::format("struct alignas(8) {} {{\n", record.name);
    size_t end = 0;
    for (const tiling::FieldLayout& field : record.fields) {
        // A nested record of the library has a smaller alignment in kernels.
        if (field.offset != end) text += fmt::format("    char belayGapAt{}[{}];\n", end, field.offset - end);
        text += fmt::format("    {} {}{};\n", field.type, field.name,
                            field.count != 0 ? fmt::format("[{}]", field.count) : "");
        end = field.offset + field.bytes;
    }
    return text + fmt::format("}};\nstatic_assert(sizeof({0}) == {1}, \"{0} has {1} bytes on the host\");\n",
                              record.name, record.bytes);
}

// The header that gives the kernel its records. Empty if the host has registered none.
std::string recordsOf(const std::string& type, const project::Registry& registry) {
    std::string structs;
    std::string choice;
    std::string usual;
    std::set<std::string_view> written;
    for (const auto& [name, describe] : registry.records) {
        const std::string key = name.starts_with(type + "_") ? name.substr(type.size() + 1) : "";
        if (name != type && (key.empty() || key.find_first_not_of("0123456789") != std::string::npos)) continue;
        const tiling::RecordLayouts layouts = describe();
        for (const tiling::RecordLayout& record : layouts)
            structs += written.insert(record.name).second ? structOf(record) : "";
        const std::string offer = fmt::format("BELAY_DEFAULT_RECORD({});\n", layouts.back().name);
        key.empty() ? usual = offer : choice += fmt::format("#elif TILING_KEY_VAR == {}U\n{}", key, offer);
    }
    if (structs.empty()) return structs;
    return fmt::format(
        "#include \"belay/project/kernel.h\"\n#include \"kernel_tiling/kernel_tiling.h\"\n{0}"
        "#ifdef __CCE_KT_TEST__\n{2}{1}#else\n{2}#endif\n",
        structs, choice, usual);
}

json describeOperator(const ops::OpDef& definition, const project::Registry& registry) {
    if (definition.aiCore().configs().empty())
        refuseDefinition(definition, "it names no chip; call AICore().AddConfig(\"ascend910b\")");
    const project::Parameters parameters =
        project::parametersOf(definition, definition.aiCore().configs().begin()->second);
    json described = {{"type", definition.type().str()},
                      {"snakeName", project::inSnakeCase(definition.type())},
                      {"inputs", describeParameters(definition, parameters.inputs)},
                      {"outputs", describeParameters(definition, parameters.outputs)},
                      {"attributes", describeAttributes(definition)},
                      {"records", recordsOf(definition.type().str(), registry)}};
    for (const auto& [family, config] : definition.aiCore().configs())
        described["families"][family.str()] = describeConfig(definition, config);
    return described;
}

}  // namespace
}  // namespace belay::package

const char* belayDescribeOperators(const char* const* libraries, size_t count) {
    using namespace belay;
    static std::string text;
    const auto describe = [&] {
        project::Registry registry;
        for (const char* library : std::span(libraries, count)) package::loadHostCode(library, registry);
        nlohmann::json operators = nlohmann::json::array();
        for (const std::string& type : registry.types()) {
            if (const ops::OpDef* definition = registry.findDefinition(type))
                operators.push_back(package::describeOperator(*definition, registry));
        }
        text = operators.dump(1, ' ', false, nlohmann::json::error_handler_t::replace);
    };
    return runtime::guarded(describe, ACL_ERROR_BAD_ALLOC, "the host code") == ACL_SUCCESS ? text.c_str() : nullptr;
}
