// What a build depends on besides its command line: the files that its tools read, and the places where a new file
// would be read in their stead.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "compiler/translate.h"

namespace belay::compiler {

struct Dependency {
    enum class Kind : char {
        Contents = 'c',
        Presence = 'p',
        Program = 'r',  // the one of this name on PATH
        Unknown = 'u',  // this file makes a tool read others without saying which
    };

    Kind kind;
    std::string subject;

    bool operator<(const Dependency& other) const {
        return std::tie(kind, subject) < std::tie(other.kind, other.subject);
    }
};

using Dependencies = std::set<Dependency>;

// Differs after any change to the file, even one that restores its modification time.
std::string stampOf(const std::string& path);
// Differs after any change that matters. Nothing if that cannot be known.
std::optional<std::string> stampOf(const Dependency& dependency);

// With the words of the response files that flags such as -Wl,@FILE pass on to a tool.
Words withWordsPassedOn(const Words& commandLine);

// Asks the host compiler for its search paths.
class DependencyFinder {
public:
    explicit DependencyFinder(const Toolchain& toolchain);

    Dependencies ofObject(const Translation& translation) const;
    // `rule` is what the linker wrote for --dependency-file. The build's own objects are left out.
    Dependencies ofLink(std::string_view rule, const std::string& objectFolder) const;

private:
    const Toolchain& toolchain_;
    Dependencies tools_;
    Words libraryFolders_;
};

}  // namespace belay::compiler
