#include <fmt/core.h>

#include "cli/commands.h"
#include "compiler/toolchain.h"

namespace belay::cli {

void printEnvironment(const Words&) {
    const auto installation = compiler::Installation::ofThisProgram();
    const std::string home = installation.ascendHome();
    const std::pair<const char*, std::string> values[] = {
        {"ASCEND_HOME_PATH", home},
        {"ASCEND_TOOLKIT_HOME", home},
        {"ASCEND_INSTALL_PATH", home},
        {"ASCEND_OPP_PATH", home + "/opp"},
    };
    for (const auto& [name, value] : values) fmt::print("export {}={}\n", name, compiler::quoteForShell(value));

    const std::pair<const char*, std::string> searchPaths[] = {
        {"PATH", home + "/bin"},
        {"CMAKE_PREFIX_PATH", home},
        {"PKG_CONFIG_PATH", installation.libraries() + "/pkgconfig"},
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
