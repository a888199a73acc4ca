#include "cli/package/operators.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "belay/acl/device.h"
#include "belay/acl/package_call.h"
#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/toolchain.h"

namespace belay::cli {
namespace {

std::string columnOf(const Json& family, const char* field, size_t index) {
    Words column;
    for (const Json& combination : family.at("combinations")) column.push_back(combination.at(field).at(index));
    return fmt::format("{}", fmt::join(column, ","));
}

// An operator's section of the list from which the vendor's older scripts decide what to compile.
std::string infoSectionOf(const Json& described, const Json& family) {
    std::string text = fmt::format("[{}]\n", described.value("type", ""));
    size_t index = 0;
    for (const std::string side : {"input", "output"}) {
        size_t number = 0;
        for (const Json& parameter : described.at(side + "s")) {
            text += fmt::format(
                "{0}{1}.name={2}\n{0}{1}.dtype={3}\n{0}{1}.format={4}\n{0}{1}.unknownshape_format={4}\n{0}{1}.shape="
                "all\n{0}{1}.paramType={5}\n",
                side, number++, parameter.value("name", ""), columnOf(family, "types", index),
                columnOf(family, "formats", index), parameter.value("option", ""));
            ++index;
        }
    }
    Words names;
    std::string attributes;
    for (const Json& attribute : described.at("attributes")) {
        names.push_back(attribute.at("name"));
        attributes += fmt::format("attr_{0}.type={1}\nattr_{0}.value=all\nattr_{0}.paramType={2}\n", names.back(),
                                  attribute.value("kind", ""), attribute.value("option", ""));
        if (!attribute.at("default").is_null())
            attributes += fmt::format("attr_{}.defaultValue={}\n", names.back(), attribute.value("default", ""));
    }
    if (!names.empty()) text += fmt::format("attr.list={}\n{}", fmt::join(names, ","), attributes);
    for (const char* flag :
         {"dynamicCompileStatic", "dynamicFormat", "dynamicRankSupport", "dynamicShapeSupport", "precision_reduce"})
        text += fmt::format("{}.flag=true\n", flag);
    return text + fmt::format("needCheckSupport.flag=false\nopFile.value={}\nopInterface.value={}\n",
                              family.value("file", ""), family.value("entry", ""));
}

}  // namespace

Json describeOperators(const Words& libraries) {
    // The host code names it without a path.
    const std::string path = compiler::Installation::ofThisProgram().libraries() + "/libbelay.so.0";
    void* const runtime = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (runtime == nullptr) throw compiler::Error("cannot load the runtime: {}", dlerror());
    Words paths(libraries.size());
    std::vector<const char*> pointers(libraries.size());
    for (size_t i = 0; i < paths.size(); ++i)
        pointers[i] = (paths[i] = std::filesystem::absolute(libraries[i])).c_str();
    const char* const text = reinterpret_cast<decltype(&belayDescribeOperators)>(
        dlsym(runtime, "belayDescribeOperators"))(pointers.data(), pointers.size());
    if (text == nullptr)
        throw compiler::Error("{}",
                              reinterpret_cast<decltype(&aclGetRecentErrMsg)>(dlsym(runtime, "aclGetRecentErrMsg"))());
    Json operators = Json::parse(text);
    if (operators.empty()) throw compiler::Error("the host code defines no operator; each needs an OpDef and OP_ADD");
    return operators;
}

void writeGeneratedFiles(const Json& operators, const std::string& folder) {
    std::filesystem::create_directories(folder);
    std::map<std::string, std::string> infoByFamily;
    for (const Json& described : operators) {
        writeAclnnSources(described, folder);
        for (const auto& [name, family] : described.at("families").items())
            infoByFamily[name] += infoSectionOf(described, family);
    }
    for (const auto& [family, text] : infoByFamily)
        compiler::writeFile(fmt::format("{}/aic-{}-ops-info.ini", folder, family), text);
    for (const char* name : {"op_proto.h", "op_proto.cc"})
        compiler::writeFile(folder + "/" + name, "// Belay runs no graph, so there is no prototype to register.\n");
    compiler::writeFile(folder + "/" + kDescriptionFile, operators.dump(1));
}

}  // namespace belay::cli
