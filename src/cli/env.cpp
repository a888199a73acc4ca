#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "cli/commands.h"
#include "compiler/files.h"
#include "compiler/toolchain.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

// Packages install into ASCEND_HOME_PATH/opp. Where the user cannot write that, they get a home of their own, in which
// all else is a link.
std::string writableHome(const std::string& installed) {
    if (access((installed + "/opp").c_str(), W_OK) == 0) return installed;
    std::string data = compiler::environmentVariable("XDG_DATA_HOME");
    if (!data.starts_with('/')) data = compiler::environmentVariable("HOME") + "/.local/share";
    const fs::path own = fmt::format("{}/belay/ascend-{:016x}", data, std::hash<std::string>()(installed));
    std::error_code failure;
    fs::create_directories(own / "opp", failure);
    if (failure) {
        fmt::print(stderr, "belay: cannot make {}: {}; install packages with --install-path\n", own.string(),
                   failure.message());
        return installed;
    }
    std::error_code isThereAlready;
    for (const fs::directory_entry& entry : fs::directory_iterator(installed))
        fs::create_symlink(entry, own / entry.path().filename(), isThereAlready);
    return own;
}

}  // namespace

void printEnvironment(const Words&) {
    const auto installation = compiler::Installation::ofThisProgram();
    const std::string home = writableHome(installation.ascendHome());
    const std::pair<const char*, std::string> values[] = {
        {"ASCEND_HOME_PATH", home},  {"ASCEND_TOOLKIT_HOME", home},      {"ASCEND_INSTALL_PATH", home},
        {"ASCEND_AICPU_PATH", home}, {"ASCEND_OPP_PATH", home + "/opp"},
    };
    for (const auto& [name, value] : values) fmt::print("export {}={}\n", name, compiler::quoteForShell(value));

    const std::pair<const char*, std::string> searchPaths[] = {
        {"PATH", home + "/bin"},
        {"CMAKE_PREFIX_PATH", home},
        {"PKG_CONFIG_PATH", installation.libraries() + "/pkgconfig"},
        {"PYTHONPATH", installation.libraries() + "/belay/python"},
        {"LIBRARY_PATH", home + "/lib64"},
        {"LD_LIBRARY_PATH", home + "/lib64"},
    };
    for (const auto& [name, folder] : searchPaths) {
        // Evaluating the output twice leaves each list as it was.
        fmt::print("case \"${{{0}-}}:\" in {1}:*) ;; *) export {0}={1}\"${{{0}:+:${0}}}\" ;; esac\n", name,
                   compiler::quoteForShell(folder));
    }
}

}  // namespace belay::cli
