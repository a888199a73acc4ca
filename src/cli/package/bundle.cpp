#include "cli/package/bundle.h"

#include <filesystem>

#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/toolchain.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kBundleVersion = 1;
constexpr std::string_view kPathFlags[] = {"-I", "-isystem", "-iquote", "-include"};

std::string wholePath(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

// Any machine that runs the kernel has these.
bool isSystemPath(const std::string& path) {
    std::error_code ignored;
    const std::string real = fs::weakly_canonical(path, ignored);
    return real.starts_with("/usr/include") ||
           real.starts_with(fs::weakly_canonical(compiler::Installation::ofThisProgram().headers()).string());
}

bool takesPath(std::string_view flag) { return std::ranges::count(kPathFlags, flag) != 0; }

// Each path becomes a word of its own, and absolute.
Words withWholePaths(const Words& options) {
    Words result;
    for (const std::string& option : options) {
        const auto* flag = std::ranges::find_if(
            kPathFlags, [&](std::string_view each) { return option.starts_with(each) && option != each; });
        if (!result.empty() && takesPath(result.back())) {
            result.push_back(wholePath(option));
        } else if (flag != std::end(kPathFlags)) {
            result.insert(result.end(), {std::string(*flag), wholePath(option.substr(flag->size()))});
        } else {
            result.push_back(option);
        }
    }
    return result;
}

// Sources may be in any encoding.
Json binaryOf(const std::string& text) { return Json::binary(std::vector<uint8_t>(text.begin(), text.end())); }
std::string textIn(const Json& bytes) { return {bytes.get_binary().begin(), bytes.get_binary().end()}; }

}  // namespace

std::vector<std::string_view> includedNamesIn(std::string_view text) {
    std::vector<std::string_view> names;
    for (const std::string_view line : compiler::split(text, '\n')) {
        const size_t word = line.find("include");
        const size_t opening = line.find_first_of("\"<", word);
        if (opening == line.npos || line.find('#') > word) continue;
        names.push_back(line.substr(opening + 1, line.find_first_of("\">", opening + 1) - opening - 1));
    }
    return names;
}

void Bundle::gatherFiles() {
    source = wholePath(source);
    options = withWholePaths(options);
    Words pending = {source};
    std::vector<fs::path> folders = {""};
    for (size_t i = 1; i < options.size(); ++i) {
        if (!takesPath(options[i - 1]) || isSystemPath(options[i])) continue;
        options[i - 1] == "-include" ? pending.push_back(options[i]) : folders.push_back(options[i]);
    }
    while (!pending.empty()) {
        const std::string path = pending.back();
        pending.pop_back();
        if (files.contains(path)) continue;
        folders[0] = fs::path(path).parent_path();
        for (const std::string_view name : includedNamesIn(files[path] = compiler::readFile(path))) {
            for (const fs::path& folder : folders) {
                if (compiler::isRegularFile(wholePath(folder / name))) pending.push_back(wholePath(folder / name));
            }
        }
    }
}

Words Bundle::optionsUnder(const std::string& root) const {
    Words moved = options;
    for (size_t i = 1; i < moved.size(); ++i) {
        if (takesPath(options[i - 1]) && !isSystemPath(options[i])) moved[i].insert(0, root);
    }
    return moved;
}

std::string Bundle::packed() const {
    Json bundle = {
        {"version", kBundleVersion}, {"type", type},       {"entry", entry},      {"source", binaryOf(source)},
        {"options", Json::array()},  {"records", records}, {"binaries", binaries}};
    for (const std::string& option : options) bundle["options"].push_back(binaryOf(option));
    for (const auto& [path, bytes] : files)
        bundle["files"].push_back({{"path", binaryOf(path)}, {"bytes", binaryOf(bytes)}});
    std::string bytes;
    Json::to_cbor(bundle, bytes);
    return bytes;
}

Bundle Bundle::unpack(const std::string& bytes) try {
    const Json bundle = Json::from_cbor(bytes);
    if (bundle.at("version") != kBundleVersion) throw compiler::Error("a later release of Belay built the package");
    Bundle result = {bundle.at("type"), bundle.at("entry"), textIn(bundle.at("source")), {}, bundle.at("records")};
    for (const Json& option : bundle.at("options")) result.options.push_back(textIn(option));
    for (const Json& file : bundle.at("files")) {
        const std::string path = textIn(file.at("path"));
        if (path != wholePath(path))
            throw compiler::Error("the package's kernel has a file with the bad path {}", path);
        result.files[path] = textIn(file.at("bytes"));
    }
    return result;
} catch (const Json::exception&) {
    throw compiler::Error(
        "the package's kernel is damaged, or was built for a card; build the package again with Belay");
}

}  // namespace belay::cli
