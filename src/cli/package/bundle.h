// A kernel as a package carries it: its sources, and all else that is needed to compile it for any types and key.
#pragma once

#include <map>
#include <string>

#include "cli/package/operators.h"

namespace belay::cli {

// Under any condition.
std::vector<std::string_view> includedNamesIn(std::string_view text);

struct Bundle {
    std::string type;
    std::string entry;
    std::string source;
    Words options;
    std::string records;                            // a header with the host's tiling records
    std::map<std::string, std::string> files = {};  // by absolute path
    Json binaries = {};                             // as in StatedSettings; only the runtime reads them

    // Reads the source and the headers that it may include, under any condition.
    void gatherFiles();
    // As they are where the files have been written below `root`.
    Words optionsUnder(const std::string& root) const;

    std::string packed() const;
    static Bundle unpack(const std::string& bytes);
};

}  // namespace belay::cli
