// The aclnn functions of an operator: inputs, attributes and outputs, in the order and with the types of the vendor's.
#include <fmt/format.h>

#include <map>
#include <set>

#include "cli/package/operators.h"
#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

struct AclnnKind {
    const char* type;
    const char* enumerator;
    bool isByValue = false;
};

AclnnKind aclnnKindOf(const std::string& kind) {
    static const std::map<std::string, AclnnKind> kKinds = {{"Tensor", {"aclTensor*", "BELAY_TENSOR"}},
                                                            {"TensorList", {"aclTensorList*", "BELAY_TENSOR_LIST"}},
                                                            {"Scalar", {"aclScalar*", "BELAY_SCALAR"}},
                                                            {"ScalarList", {"aclScalarList*", "BELAY_SCALAR_LIST"}},
                                                            {"BoolArray", {"aclBoolArray*", "BELAY_BOOL_ARRAY"}},
                                                            {"listBool", {"aclBoolArray*", "BELAY_BOOL_ARRAY"}},
                                                            {"IntArray", {"aclIntArray*", "BELAY_INT_ARRAY"}},
                                                            {"listInt", {"aclIntArray*", "BELAY_INT_ARRAY"}},
                                                            {"FloatArray", {"aclFloatArray*", "BELAY_FLOAT_ARRAY"}},
                                                            {"listFloat", {"aclFloatArray*", "BELAY_FLOAT_ARRAY"}},
                                                            {"bool", {"bool", "BELAY_BOOL", true}},
                                                            {"int", {"int64_t", "BELAY_INT", true}},
                                                            {"float", {"double", "BELAY_FLOAT", true}},
                                                            {"str", {"char*", "BELAY_STRING"}}};
    return kKinds.at(kind);
}

struct AclnnParameter {
    std::string declaration;
    std::string argument;  // a belayArgument
};

// `kindField` chooses between the two forms of an input whose values the host reads.
std::vector<AclnnParameter> aclnnParametersOf(const Json& described, uint32_t version, const char* kindField) {
    const auto has = [&](const char* side, const Json& name) {
        return std::ranges::any_of(described.at(side), [&](const Json& each) { return each.at("name") == name; });
    };
    const bool reshapes = std::ranges::any_of(described.at("outputs"),
                                              [](const Json& each) { return each.value("shapeIsComputed", false); });
    constexpr std::pair<std::string_view, const char*> kSides[] = {
        {"inputs", "BELAY_INPUT"}, {"attributes", "BELAY_ATTRIBUTE"}, {"outputs", "BELAY_OUTPUT"}};
    std::vector<AclnnParameter> parameters;
    for (const auto& [side, role] : kSides) {
        const bool isAttribute = side == "attributes";
        const bool isOutput = side == "outputs";
        for (const Json& parameter : described.at(side)) {
            const bool isRef =
                !isAttribute && has("inputs", parameter.at("name")) && has("outputs", parameter.at("name"));
            if (parameter.at("version") > version || (isRef && isOutput)) continue;
            const std::string kind = parameter.at(isAttribute || isOutput ? "kind" : kindField);
            const auto [type, enumerator, isByValue] = aclnnKindOf(kind);
            const bool isChanged = (isRef && kind.starts_with("Tensor")) || (reshapes && kind == "Tensor");
            // The suffix keeps a name apart from the keywords of C++.
            const std::string name = parameter.value("name", "") +
                                     (isRef         ? "Ref"
                                      : isOutput    ? "Out"
                                      : isAttribute ? "Attr"
                                                    : "In") +
                                     (parameter.at("option") == "optional" && !isByValue ? "Optional" : "");
            parameters.push_back(
                {fmt::format("{}{} {}", isByValue || isChanged || kind == "str" ? "" : "const ", type, name),
                 fmt::format("{{{}, {}, {}, {}{}}}", role, parameter.at("name").dump(), enumerator,
                             isByValue ? "&" : "", name)});
        }
    }
    return parameters;
}

struct AclnnFiles {
    std::string header;
    std::string source;

    void add(const std::string& signature, const std::string& body) {
        header += fmt::format("__attribute__((visibility(\"default\"))) aclnnStatus {};\n\n", signature);
        source += fmt::format("\naclnnStatus {} {{\n{}}}\n", signature, body);
    }

    void addFirstPhase(const std::string& name, const std::string& api, const Json& type,
                       const std::vector<AclnnParameter>& parameters) {
        std::string declarations;
        std::string arguments;
        for (const auto& [declaration, argument] : parameters) {
            declarations += "    " + declaration + ",\n";
            arguments += "        " + argument + ",\n";
        }
        add(fmt::format("{}GetWorkspaceSize(\n{}    uint64_t* workspaceSize,\n    aclOpExecutor** executor)", name,
                        declarations),
            fmt::format("    const belayArgument arguments[] = {{\n{}    }};\n    return belayPlanOperator(\"{}\", {}, "
                        "arguments, {}, workspaceSize, executor);\n",
                        arguments, api, type.dump(), parameters.size()));
    }
};

}  // namespace

Words writeAclnnSources(const Json& described, const std::string& folder, const std::string& prefix) {
    std::set<uint32_t> versions = {0};
    for (const char* side : {"inputs", "attributes", "outputs"}) {
        for (const Json& parameter : described.at(side)) versions.insert(parameter.at("version").get<uint32_t>());
    }
    for (const Json& input : described.at("inputs")) {
        if (input.at("kindOnHost") == "none")
            throw compiler::Error(
                "the definition of {}: {} has ValueDepend, so its types must all be float, all be bool, or include "
                "int64",
                described.value("type", ""), input.value("name", ""));
    }
    const bool readsValues = std::ranges::any_of(
        described.at("inputs"), [](const Json& each) { return each.at("kind") != each.at("kindOnHost"); });
    Words sources;
    for (const uint32_t version : versions) {
        const std::string api =
            prefix + described.value("type", "") + (version != 0 ? fmt::format("V{}", version) : "");
        const std::string stem =
            prefix + "_" + described.value("snakeName", "") + (version != 0 ? fmt::format("_v{}", version) : "");
        AclnnFiles files;
        files.addFirstPhase(api, api, described.at("type"), aclnnParametersOf(described, version, "kindOnHost"));
        if (readsValues)
            files.addFirstPhase(api + "Tensor", api, described.at("type"),
                                aclnnParametersOf(described, version, "kind"));
        files.add(
            api + "(\n    void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)",
            fmt::format("    return belayRunOperator(\"{}\", workspace, workspaceSize, executor, stream);\n", api));

        constexpr const char* kNotice = "// Made by Belay from the operator's definition.\n";
        compiler::writeFile(fmt::format("{}/{}.h", folder, stem),
                            fmt::format("{}#pragma once\n\n#include \"aclnn/acl_meta.h\"\n\n#ifdef __cplusplus\nextern "
                                        "\"C\" {{\n#endif\n\n{}#ifdef __cplusplus\n}}\n#endif\n",
                                        kNotice, files.header));
        compiler::writeFile(sources.emplace_back(fmt::format("{}/{}.cpp", folder, stem)),
                            fmt::format("{}#include \"{}.h\"\n\n#include \"belay/acl/package_call.h\"\n{}", kNotice,
                                        stem, files.source));
    }
    return sources;
}

}  // namespace belay::cli
