// The library of operators around the folders of a build: its common headers, and what its operators need of each
// other.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "compiler/text.h"

namespace belay::cli {

using Paths = std::set<std::filesystem::path>;

// Tests, and the copies that builds make.
bool isPassedOver(const std::filesystem::directory_entry& folder);
// The files under a folder, which need not exist, that have one of these extensions.
Paths filesUnder(const std::filesystem::path& folder, std::initializer_list<std::string_view> extensions);
bool isInAclnnLayer(const std::filesystem::path& file);

class Checkout {
public:
    // Headers that stand in for the vendor's build layout are written under `generated`.
    Checkout(Paths operators, const compiler::Words& userFlags, std::filesystem::path generated);

    compiler::Words hostFlags(const Paths& operators) const;
    // Libraries have common headers of the same names, so these go first. Empty for a source of this library.
    compiler::Words flagsOfOtherLibrary(const std::filesystem::path& source) const;
    compiler::Words kernelFlags(const std::filesystem::path& source) const;
    // These sources and those of the headers that they include, all in an aclnn layer or all outside one.
    Paths withNeededSources(const Paths& sources, bool isLayer) const;
    // The operators that an operator's CMakeLists.txt names.
    Paths statedDependencies(const std::filesystem::path& folder) const;
    bool isOnlyBuiltIfStated(const std::filesystem::path& source) const;
    // The host sources that it names, and that would not be built otherwise.
    Paths statedSources(const std::filesystem::path& folder) const;
    // The operator that a layer belongs to, and those whose types it registers.
    Paths operatorsOf(const std::filesystem::path& layer) const;
    // Empty for a file that belongs to none.
    std::filesystem::path operatorAround(const std::filesystem::path& file) const;
    Paths commonHostSources() const;
    const std::filesystem::path& generatedFolder() const { return generated_; }
    // Empty outside a library.
    std::filesystem::path libraryOf(const std::filesystem::path& folder) const;

private:
    using Path = std::filesystem::path;

    void index(const Path& root);
    std::vector<Path> hostFolders(const Paths& operators) const;
    Path hostHeader(const Path& includer, const Path& name) const;
    Path sourceOf(const Path& header, bool isLayer) const;
    Path flattenedHeader(const Path& includer, const Path& name) const;
    void forward(const Path& name, const Path& target) const;

    Paths operators_;
    Path generated_;
    Path root_;    // empty outside a library
    Path opbase_;  // empty if there is none
    compiler::Words commonDefinitions_;
    std::map<std::string, Path> operatorsByName_;
    std::map<std::string, Path> layerFiles_;
    std::map<std::string, Path> commonSources_;
};

}  // namespace belay::cli
