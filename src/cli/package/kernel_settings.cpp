#include "cli/package/kernel_settings.h"

#include "chip/families.h"
#include "cli/package/checkout.h"
#include "cli/package/cmake_calls.h"
#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

// Build files name a family or one of its SoCs.
bool namesFamily(std::string_view unit, std::string_view family) {
    const std::string name = inLowerCase(unit);
    const chip::Soc& soc = *chip::socOfFamily(family);
    return chip::isOfFamily(soc, name) || std::ranges::any_of(chip::socs(), [&](const chip::Soc& other) {
               return chip::isOfFamily(other, family) && inLowerCase(other.name) == name;
           });
}

bool listsFamily(const Words& units, std::string_view family) {
    return std::ranges::any_of(units, [&](const std::string& unit) { return namesFamily(unit, family); });
}

Json readJsonFile(const fs::path& file) try {
    return Json::parse(compiler::readFile(file));
} catch (const Json::exception& error) {
    throw compiler::Error("{} is not JSON: {}", file.string(), error.what());
}

// The library's list of all operators, which an operator's own files override.
Words optionsInLibraryList(const std::string& type, const std::string& family, const fs::path& file) {
    if (!compiler::isRegularFile(file)) return {};
    const auto forFamily = [&](const Json& setting) {
        for (const auto& [unit, value] : setting.items()) {
            if (setting.is_object() && namesFamily(unit, family)) return value;
        }
        return setting;
    };
    Words options;
    for (const Json& entry : readJsonFile(file)) {
        if (entry.value("name", "") != type || !listsFamily(entry.value("compute_units", Words()), family)) continue;
        if (forFamily(entry.value("auto_sync", Json())) == false) options.emplace_back("--cce-auto-sync=off");
        if (const Json stated = forFamily(entry.value("compile_options", Json())); stated.is_array())
            options += optionsThatCount(stated);
    }
    return options;
}

// A condition on anything but the chip chooses among a library's ways to build, of which the first is taken.
bool holdsFor(const Words& condition, const std::string& family, bool isInLibrary) {
    const auto isAboutChip = [](const std::string& word) { return compiler::contains(word, "ASCEND_COMPUTE_UNIT"); };
    if (std::ranges::none_of(condition, isAboutChip)) return isInLibrary;
    return listsFamily(condition, family) != (condition[0] == "NOT");
}

void takeCall(const CMakeCall& call, const std::string& type, const std::string& family, const fs::path& folder,
              StatedSettings& settings) {
    std::map<std::string, Words> parts = call.byKeyword({"OP_NAME", "OPTIONS", "COMPUTE_UNIT", "COMPUTE_UNITS",
                                                         "KERNEL_SRC", "AUTO_SYNC", "SIMPLIFIED_KEY", "IMPL_MODE"});
    const Words units = parts["COMPUTE_UNIT"] + parts["COMPUTE_UNITS"];
    if (!units.empty() && !listsFamily(units, family)) return;
    if (call.name == "add_kernel_sources") {
        for (const std::string& name : parts["KERNEL_SRC"])
            settings.source = (folder / "op_kernel" / name).replace_extension(".cpp").lexically_normal();
        for (const std::string& value : parts["AUTO_SYNC"])
            settings.options.push_back("--cce-auto-sync=" + inLowerCase(value));
    } else if (!compiler::isOneOf(call.name, {"add_ops_compile_options", "npu_op_kernel_options"}) ||
               std::ranges::none_of(parts[""] + parts["OP_NAME"], [&](const std::string& name) {
                   return compiler::isOneOf(name, {"ALL", type});
               })) {
        return;
    }
    settings.options += optionsThatCount(parts["OPTIONS"]);
}

// Each is a list of the inputs and then the outputs, with null for one that is absent.
Json binariesIn(const fs::path& file, const std::string& type) {
    const Json config = readJsonFile(file);
    Json binaries = Json::array();
    if (config.value("op_type", "") != type) return binaries;
    for (const Json& binary : config.at("op_list")) {
        Json& forms = binaries.emplace_back(Json::array());
        for (const char* side : {"inputs", "outputs"}) {
            for (const Json& parameter : binary.value(side, Json::array())) {
                const Json& tensor = parameter.is_array() && !parameter.empty() ? parameter[0] : parameter;
                forms.push_back(
                    !tensor.contains("dtype")
                        ? Json()
                        : Json{{"type", tensor.at("dtype")},
                               {"format", tensor.value("format", "ND")},
                               {"takesAnyFormat", tensor.value("format_match_mode", "") == "FormatAgnostic"},
                               {"takesSameSize", tensor.value("dtype_match_mode", "") == "DtypeByte"}});
            }
        }
    }
    return binaries;
}

}  // namespace

Words optionsThatCount(const Words& stated) {
    Words kept;
    for (const std::string& group : stated) {
        for (const std::string_view option : compiler::split(group, ' ')) {
            if (compiler::contains(option, "${") || option == "-I") continue;
            if (option.starts_with("-cce-")) kept.emplace_back("-mllvm");
            if (compiler::startsWithOneOf(option, {"-D", "-U", "-I", "--cce-", "-cce-", "--tiling_key="}))
                kept.emplace_back(option);
        }
    }
    return kept;
}

StatedSettings kernelSettingsOf(const std::string& type, const std::string& family, const fs::path& folder,
                                const fs::path& library) try {
    StatedSettings settings;
    if (!library.empty())
        settings.options =
            optionsInLibraryList(type, family, library / "scripts/kernel/binary_config/ascendc_config.json");
    const auto holds = [&](const Words& condition) { return holdsFor(condition, family, !library.empty()); };
    for (const fs::path& part : {folder, folder / "op_host", folder / "op_kernel"}) {
        for (const CMakeCall& call : cmakeCallsIn(part, holds)) takeCall(call, type, family, folder, settings);
    }
    for (const fs::path& file : filesUnder(folder / "op_host/config", {".json"})) {
        if (settings.binaries.empty() && file.stem().string().ends_with("_binary") &&
            namesFamily(file.parent_path().filename().string(), family))
            settings.binaries = binariesIn(file, type);
    }
    return settings;
} catch (const Json::exception& error) {
    throw compiler::Error("a JSON file that configures the kernel of {} has an unknown form: {}", type, error.what());
}

}  // namespace belay::cli
