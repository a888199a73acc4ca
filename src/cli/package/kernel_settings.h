// What an operator's build files say of its kernel. They are read and not run, since they need the vendor's toolkit.
#pragma once

#include <filesystem>

#include "cli/package/operators.h"

namespace belay::cli {

struct StatedSettings {
    Words options;
    std::filesystem::path source;  // empty unless stated
    Json binaries;                 // the types and formats that op_host/config lists, if any
};

// Those among a build file's words that can change what a kernel does.
Words optionsThatCount(const Words& stated);

// `library` is empty for an operator outside one.
StatedSettings kernelSettingsOf(const std::string& type, const std::string& family, const std::filesystem::path& folder,
                                const std::filesystem::path& library);

}  // namespace belay::cli
