// op_build, opc and atc, as far as projects' scripts need them.
#include <fmt/format.h>

#include <filesystem>

#include "chip/families.h"
#include "cli/commands.h"
#include "cli/package/kernel_build.h"
#include "cli/package/vendor_options.h"
#include "cli/target.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

// The build folder in which op_build has run. opc is called somewhere below it.
fs::path buildFolderAbove(const fs::path& start) {
    for (fs::path folder = start; folder != folder.root_path(); folder = folder.parent_path()) {
        if (fs::exists(folder / "autogen" / kDescriptionFile)) return folder;
    }
    throw compiler::Error("there is no autogen/{} above {}; Belay's op_build must run before its opc", kDescriptionFile,
                          start.string());
}

// A line of the file is OPERATOR,FAMILIES,OPTIONS, and the last two are lists with semicolons.
Words optionsInBuild(const fs::path& build, const std::string& type, const std::string& family) {
    const std::string text = compiler::tryReadFile(build / "autogen/custom_compile_options.ini").value_or("");
    Words options;
    for (const std::string_view line : compiler::split(text, '\n')) {
        const std::vector<std::string_view> fields = compiler::split(line, ',');
        if (fields.size() < 3 || !compiler::isOneOf(fields[0], {type, "ALL"})) continue;
        if (!fields[1].empty() && std::ranges::count(compiler::split(fields[1], ';'), family) == 0) continue;
        for (const std::string_view option : compiler::split(line.substr(fields[2].data() - line.data()), ';'))
            options.emplace_back(option);
    }
    return options;
}

// The scripts compile a copy. Findings should name the file that the user edits.
std::string kernelSourceOf(const fs::path& script, const fs::path& build, const std::string& file) {
    std::string copy = compiler::environmentVariable("BUILD_KERNEL_SRC");
    if (!compiler::isRegularFile(copy)) copy = script.parent_path() / file;
    const std::string original = build.parent_path() / "op_kernel" / file;
    return compiler::isRegularFile(copy) && compiler::tryReadFile(original) == compiler::readFile(copy) ? original
                                                                                                        : copy;
}

const Json& combinationWithTypes(const Json& combinations, const Json& request) {
    Json types = Json::array();
    for (const char* side : {"inputs", "outputs"}) {
        for (const Json& tensor : request.value(side, Json::array()))
            types.push_back((tensor.is_array() ? tensor.at(0) : tensor).value("dtype", ""));
    }
    const auto found = std::ranges::find_if(combinations, [&](const Json& each) { return each.at("types") == types; });
    return found != combinations.end() ? *found : combinations.at(0);
}

}  // namespace

void runOpBuild(const Words& words) {
    if (words.size() < 2 || words[0].starts_with('-')) throw compiler::Error("the usage is `op_build LIBRARY FOLDER`");
    writeGeneratedFiles(describeOperators({words[0]}), words[1]);
}

void runOpc(const Words& words) {
    const VendorOptions options(
        "opc", words,
        {"--main_func", "--input_param", "--soc_version", "--output", "--impl_mode", "--simplified_key_mode",
         "--op_mode", "--op_debug_config", "--op_debug_level", "--tiling_key", "--deterministic", "--log"});
    if (options.plainWords.empty()) throw compiler::Error("opc needs the operator's .py file");
    const fs::path script = fs::absolute(options.plainWords[0]);
    const fs::path build = buildFolderAbove(script.parent_path());
    const Json request = Json::parse(compiler::readFile(options.value({"--input_param"})));
    const std::string type = request.at("op_type");
    const Json operators = Json::parse(compiler::readFile(build / "autogen" / kDescriptionFile));
    const auto described = std::ranges::find_if(operators, [&](const Json& each) { return each.at("type") == type; });
    if (described == operators.end()) throw compiler::Error("the host code does not define {}", type);

    const chip::Soc* const soc = chip::findSoc(options.value({"--soc_version"}));
    std::string family;
    for (const auto& [name, config] : described->at("families").items()) {
        if (soc != nullptr && chip::isOfFamily(*soc, name)) family = name;
    }
    for (Json one : request.at("op_list")) {
        const std::string name = one.at("bin_filename");
        const std::string output = options.value({"--output"}) + "/" + name;
        // The scripts stop unless every chip of theirs has both files.
        std::string binary;
        if (family.empty()) {
            fmt::print(stderr, "belay: {} gets no kernel for {}, since Belay has no such chip\n", type,
                       options.value({"--soc_version"}));
        } else {
            const Json& config = described->at("families").at(family);
            Words flags = optionsInBuild(build, type, family);
            if (const std::string keys = options.valueOr({"--tiling_key"}, ""); !keys.empty())
                flags.push_back("--tiling_key=" + keys);
            const Bundle bundle =
                bundleOf(*described, family, kernelSourceOf(script, build, config.value("file", "") + ".cpp"), flags);
            checkKernel(bundle, family, combinationWithTypes(config.at("combinations"), one));
            binary = bundle.packed();
        }
        one["staticKey"] = name;
        one["simplifiedKey"] = Json::array({name});
        one["simplifiedKeyMode"] = 0;
        compiler::writeFile(output + ".o", binary);
        compiler::writeFile(output + ".json", Json{{"binFileName", name},
                                                   {"binFileSuffix", ".o"},
                                                   {"kernelName", name},
                                                   {"coreType", "AiCore"},
                                                   {"supportInfo", one}}
                                                  .dump(2));
    }
}

// A model only records the types and shapes that aclopExecuteV2 may be given.
void runAtc(const Words& words) {
    if (std::ranges::none_of(words, [](const std::string& word) { return word.starts_with("--singleop"); }))
        throw compiler::Error("Belay's atc has only --singleop, since Belay runs no graph");
    const VendorOptions options("atc", words, {"--singleop", "--output", "--soc_version", "--log"});
    socNamed(options.value({"--soc_version"}));
    const std::string path = options.value({"--singleop"});
    const Json models = Json::parse(compiler::readFile(path), nullptr, false);
    if (!models.is_array() ||
        !std::ranges::all_of(models, [](const Json& model) { return model.contains("op") && model["op"].is_string(); }))
        throw compiler::Error("{} is not a JSON list of operators, each with an \"op\"", path);
    fs::create_directories(options.value({"--output"}));
    for (const Json& model : models)
        compiler::writeFile(
            fmt::format("{}/{}_{:016x}.om", options.value({"--output"}), compiler::nameOf(model.value("op", "")),
                        std::hash<std::string>()(model.dump())),
            model.dump(2));
    fmt::print("ATC run success\n");
}

}  // namespace belay::cli
