#include "cli/clangd.h"

#include <nlohmann/json.hpp>

#include "cli/package/checkout.h"
#include "cli/target.h"
#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kClangdHelp = R"(Usage: belay clangd [--arch ARCH] [FLAGS]

Writes a .clangd into the current folder, with which clangd reads Ascend C and completes its API. It takes the flags of
`belay cc`, such as -I and -D. Run it again if Belay moves.

Examples:
  belay clangd
  belay clangd --arch dav-3510 -Iinclude -DDTYPE_X=half
)";

constexpr std::string_view kFirstLine = "# Written by `belay clangd`, which replaces it.\n";

// A package's build defines these for each set of types.
Words typeMacrosUnder(const fs::path& folder, const Words& flags) {
    const Words given = compiler::valuesOf(flags, "-D");
    std::set<std::string> names;
    std::string texts;
    for (const fs::path& file : filesUnder(folder, {".cpp", ".h", ".asc"})) {
        if (std::ranges::count(file, fs::path("op_kernel")) != 0) texts += compiler::readFile(file);
    }
    const auto isInName = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    for (auto next = texts.begin(); next != texts.end();) {
        const auto start = std::find_if(next, texts.end(), isInName);
        next = std::find_if_not(start, texts.end(), isInName);
        if (std::string_view(start, next).starts_with("DTYPE_")) names.emplace(start, next);
    }
    Words macros;
    for (const std::string& name : names) {
        const bool isGiven =
            std::ranges::any_of(given, [&](const std::string& macro) { return macro.starts_with(name + "="); });
        if (!isGiven && !compiler::contains(texts, name + " =") && !compiler::contains(texts, "define " + name))
            macros.push_back("-D" + name + "=half");
    }
    return macros;
}

// clangd runs in each file's own folder.
Words withAbsoluteFolders(Words flags) {
    for (size_t i = 0; i < flags.size(); ++i) {
        const bool followsFlag = i != 0 && compiler::isOneOf(flags[i - 1], {"-I", "-isystem", "-iquote", "-include"});
        if (followsFlag) flags[i] = fs::absolute(flags[i]);
        if (flags[i].starts_with("-I") && flags[i] != "-I") flags[i] = "-I" + fs::absolute(flags[i].substr(2)).string();
    }
    return flags;
}

}  // namespace

void writeClangdFile(const std::string& folder, const Words& flags) {
    const std::string path = folder + "/.clangd";
    if (!compiler::tryReadFile(path).value_or(std::string(kFirstLine)).starts_with(kFirstLine))
        throw compiler::Error("{} is there already, and Belay did not write it; move it away first", path);
    const Words all = toolchainFor(withAbsoluteFolders(flags) + typeMacrosUnder(folder, flags)).editorFlags();
    // JSON is YAML too.
    compiler::writeFile(path, fmt::format(R"({}If:
  PathMatch: '.*\.(asc|cce|cpp|cc|h|hpp)'
CompileFlags:
  Compiler: clang++
  Remove: [-x, '--npu-*', '--cce-*', '--asc-*', '--kernel-*', '--tiling-data*', '--enable-simt', '-Xhost-*', '-Xaicore-*', -mllvm]
  Add: {}
)",
                                          kFirstLine, nlohmann::json(all).dump()));
}

void writeClangdSettings(const Words& words) {
    Words flags;
    for (const std::string& word : words) {
        if (compiler::isOneOf(word, {"--help", "-h"})) return fmt::print("{}", kClangdHelp);
        flags.push_back(compiler::startsWithOneOf(word, {"--arch", "--soc"}) ? "--npu-" + word.substr(2) : word);
    }
    writeClangdFile(".", flags);
    fmt::print("Wrote .clangd\n");
}

}  // namespace belay::cli
