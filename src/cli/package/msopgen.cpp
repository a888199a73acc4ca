// msopgen gen: the skeleton of a package, from a JSON list of operators.
#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "belay/project/names.h"
#include "chip/families.h"
#include "cli/commands.h"
#include "cli/package/operators.h"
#include "cli/package/vendor_options.h"
#include "compiler/files.h"
#include "compiler/toolchain.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;
using Blanks = std::map<std::string, std::string>;

constexpr const char* kMsopgenHelp =
    R"(Usage: msopgen gen -i OPERATORS.json -c ai_core-SOC [-lan cpp] [-out FOLDER] [-op TYPE] [-m 1]

Writes a project with a build.sh that makes an installer. Each operator gets its definition, and a tiling function and a
kernel to fill in. With -m 1 the operators are added to a project that is there.
)";

std::string inCase(std::string text, int (*change)(int)) {
    for (char& letter : text) letter = static_cast<char>(change(static_cast<unsigned char>(letter)));
    return text;
}

std::string checkedName(const Json& object, const char* field) {
    std::string name = object.at(field);
    if (name.empty() ||
        !std::ranges::all_of(name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }))
        throw compiler::Error("'{}' is not a name that C allows", name);
    return name;
}

// From "ai_core-Ascend910B2,ai_core-ascend310p".
Words familiesNamedBy(const std::string& units) {
    std::set<std::string> families;
    for (const std::string_view unit : compiler::split(units, ',')) {
        if (!compiler::startsWithOneOf(unit, {"ai_core-", "vector_core-"}))
            throw compiler::Error("-c is '{}', but must be like ai_core-Ascend910B2", unit);
        const std::string name(unit.substr(unit.find('-') + 1));
        const chip::Soc* soc = chip::findSoc(name);
        const auto* known = std::ranges::find_if(
            chip::kFamilies, [&](const auto& each) { return soc != nullptr && chip::isOfFamily(*soc, each.first); });
        families.insert(known != std::end(chip::kFamilies) ? std::string(known->first) : inCase(name, std::tolower));
    }
    return {families.begin(), families.end()};
}

Words listOrOne(const Json& value) { return value.is_array() ? value.get<Words>() : Words{value.get<std::string>()}; }

std::string tensorDeclarationOf(const char* side, const Json& tensor) {
    static const Blanks kOtherNames = {{"FP16", "FLOAT16"},  {"HALF", "FLOAT16"},  {"FP32", "FLOAT"},
                                       {"FLOAT32", "FLOAT"}, {"BFLOAT16", "BF16"}, {"FLOAT64", "DOUBLE"}};
    Words types = listOrOne(tensor.at("type"));
    Words formats = listOrOne(tensor.value("format", Json("ND")));
    if (formats.size() == 1) formats.resize(types.size(), std::string(formats[0]));
    for (std::string& format : formats) format.insert(0, "ge::FORMAT_");
    for (std::string& type : types) {
        type = inCase(type, std::toupper);
        type = "ge::DT_" + (kOtherNames.contains(type) ? kOtherNames.at(type) : type);
    }
    return fmt::format(
        "        {}(\"{}\")\n            .ParamType({})\n            .DataType({{{}}})\n            .Format({{{}}});\n",
        side, checkedName(tensor, "name"), inCase(tensor.value("param_type", "required"), std::toupper),
        fmt::join(types, ", "), fmt::join(formats, ", "));
}

std::string attributeDeclarationOf(const Json& attribute) {
    static const Blanks kKinds = {
        {"int", "Int"},       {"float", "Float"},     {"bool", "Bool"},           {"str", "String"},
        {"string", "String"}, {"listint", "ListInt"}, {"listfloat", "ListFloat"}, {"listbool", "ListBool"}};
    std::string type = inCase(compiler::replaced(attribute.value("type", ""), "_", ""), std::tolower);
    // Every integer attribute has 64 bits and every real one 32, whatever width the type's name gives.
    type.erase(type.find_last_not_of("0123456789") + 1);
    const auto kind = kKinds.find(type);
    if (kind == kKinds.end())
        throw compiler::Error("the attribute {} has the unknown type '{}'", checkedName(attribute, "name"),
                              attribute.value("type", ""));
    const Json given = attribute.value("default_value", Json());
    std::string value = given.is_null()                                 ? ""
                        : given.is_string() && kind->second != "String" ? inCase(given, std::tolower)
                                                                        : given.dump();
    if (kind->second.starts_with("List") && value.size() >= 2) value = "{" + value.substr(1, value.size() - 2) + "}";
    return fmt::format("        Attr(\"{}\").AttrType({}).{}({});\n", checkedName(attribute, "name"),
                       inCase(attribute.value("param_type", "required"), std::toupper), kind->second, value);
}

Blanks blanksOf(const Json& described, const Words& families) {
    Blanks blanks = {{"@Type@", checkedName(described, "op")}, {"@declarations@", ""}, {"@parameters@", ""}};
    blanks["@name@"] = project::inSnakeCase(blanks["@Type@"]);
    std::set<std::string> taken;
    for (const auto& [field, side] :
         {std::pair<const char*, const char*>("input_desc", "Input"), {"output_desc", "Output"}}) {
        for (const Json& tensor : described.value(field, Json::array())) {
            blanks["@declarations@"] += tensorDeclarationOf(side, tensor);
            const std::string name = checkedName(tensor, "name");
            blanks["@parameters@"] += fmt::format("GM_ADDR {}{}, ", name, taken.insert(name).second ? "" : "_ref");
        }
    }
    for (const Json& attribute : described.value("attr", Json::array()))
        blanks["@declarations@"] += attributeDeclarationOf(attribute);
    for (const std::string& family : families)
        blanks["@declarations@"] += fmt::format("        AICore().AddConfig({});\n", Json(family).dump());
    return blanks;
}

// By the paths that the files will have. The template's files end in .in.
void fillTemplate(const std::string& name, const Blanks& blanks, const fs::path& out, Blanks& files) {
    const fs::path source = compiler::Installation::ofThisProgram().libraries() + "/belay/templates/" + name;
    const auto filled = [&](std::string text) {
        for (const auto& [blank, value] : blanks) text = compiler::replaced(text, blank, value);
        return text;
    };
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source)) {
        if (entry.is_regular_file())
            files[out / filled(entry.path().lexically_relative(source).replace_extension())] =
                filled(compiler::readFile(entry.path()));
    }
}

}  // namespace

void runMsopgen(const Words& words) {
    if (words.empty() || std::ranges::count(words, "-h") + std::ranges::count(words, "--help") != 0)
        return fmt::print("{}", kMsopgenHelp);
    const VendorOptions options("msopgen", words,
                                {"-i", "--input", "-c", "--compute_unit", "-lan", "--language", "-out", "--output",
                                 "-f", "--framework", "-m", "--mode", "-op", "--operator"});
    if (options.plainWords != Words{"gen"}) throw compiler::Error("Belay's msopgen has only the command gen");
    if (inCase(options.valueOr({"-lan", "--language"}, "cpp"), std::tolower) != "cpp")
        throw compiler::Error("Belay's msopgen has only -lan cpp");
    const Words families = familiesNamedBy(options.value({"-c", "--compute_unit"}));
    const fs::path out = options.valueOr({"-out", "--output"}, ".");
    const std::string input = options.value({"-i", "--input"});
    const std::string only = options.valueOr({"-op", "--operator"}, "");

    Blanks files;
    try {
        const Json listed = Json::parse(compiler::readFile(input));
        for (const Json& described : listed.is_array() ? listed : Json::array({listed})) {
            if (only.empty() || described.at("op") == only)
                fillTemplate("package_operator", blanksOf(described, families), out, files);
        }
    } catch (const Json::exception& error) {
        throw compiler::Error("{} is not a list of operators: {}", input, error.what());
    }
    if (files.empty()) throw compiler::Error("{} has no operator {}", input, only);
    if (options.valueOr({"-m", "--mode"}, "0") != "1")
        fillTemplate("package", {{"@families@", fmt::format("{}", fmt::join(families, ";"))}}, out, files);
    for (const auto& [path, text] : files) {
        if (fs::exists(path)) throw compiler::Error("{} is there already, and msopgen never overwrites", path);
    }
    for (const auto& [path, text] : files) {
        fs::create_directories(compiler::folderOf(path));
        compiler::writeFile(path, text);
        if (path.ends_with(".sh"))
            fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec, fs::perm_options::add);
        fmt::print("Wrote {}\n", path);
    }
}

}  // namespace belay::cli
