#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "compiler/error.h"
#include "compiler/toolchain.h"

namespace belay::cli {
namespace {

constexpr const char* kLinkHelp = R"(Usage: belay link [--undo] [--root FOLDER]

Makes /usr/local/Ascend and /etc/Ascend links to Belay, for scripts that name the vendor's usual places. It changes
nothing if either is there already and is not a link to Belay. It usually needs root.

  --undo         Remove those links
  --root FOLDER  Work under this folder, in place of /

Examples:
  sudo belay link
  sudo belay link --undo
)";

constexpr std::string_view kLinkedFolders[] = {"usr/local/Ascend", "etc/Ascend"};
constexpr std::string_view kSystemFolder = "/lib/belay/system/";

// To this installation or to another, which may be gone.
bool isLinkToBelay(const std::filesystem::path& path, std::string_view folder) {
    std::error_code notALink;
    return std::filesystem::read_symlink(path, notALink).string().ends_with(fmt::format("{}{}", kSystemFolder, folder));
}

}  // namespace

void linkIntoSystem(const Words& words) {
    namespace fs = std::filesystem;
    fs::path root = "/";
    bool undoes = false;
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (compiler::isOneOf(*word, {"--help", "-h"})) return fmt::print("{}", kLinkHelp);
        if (*word == "--undo") {
            undoes = true;
        } else if (*word == "--root" && word + 1 != words.end()) {
            root = *++word;
        } else {
            throw compiler::Error("`belay link` does not take '{}'; `belay link --help` lists what it takes", *word);
        }
    }
    for (const std::string_view folder : kLinkedFolders) {
        if (!undoes && fs::exists(fs::symlink_status(root / folder)) && !isLinkToBelay(root / folder, folder))
            throw compiler::Error("{} is there already and is not a link to Belay, so nothing was changed",
                                  (root / folder).string());
    }
    for (const std::string_view folder : kLinkedFolders) {
        const fs::path link = root / folder;
        const bool wasLinked = isLinkToBelay(link, folder) && fs::remove(link);
        if (undoes) {
            fmt::print("{} {}\n", wasLinked ? "Removed" : "There is no link to Belay at", link.string());
            continue;
        }
        fs::create_directories(link.parent_path());
        fs::create_directory_symlink(
            fmt::format("{}{}{}", compiler::Installation::ofThisProgram().prefix, kSystemFolder, folder), link);
        fmt::print("Linked {}\n", link.string());
    }
}

}  // namespace belay::cli
