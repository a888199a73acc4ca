#include "compiler/dependencies.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>

#include "compiler/files.h"

namespace belay::compiler {
namespace {

using Kind = Dependency::Kind;

// 0 if there is nothing.
mode_t typeOf(const std::string& path) {
    struct stat status = {};
    return stat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

// An empty entry is the current folder.
Words foldersIn(std::string_view list) {
    Words folders;
    for (const std::string_view folder : split(list, ':')) folders.emplace_back(folder.empty() ? "." : folder);
    return folders;
}

// From a line of -print-search-dirs, such as "programs: =/a:/b".
Words foldersAfter(std::string_view label, std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with(label)) return foldersIn(line.substr(label.size()));
    }
    return {};
}

// The flags as the tool behind the compiler gets them.
Words unwrapped(const Words& flags, std::string_view listFlag, std::string_view wordFlag) {
    Words words;
    for (const std::string& flag : flags) {
        if (flag == wordFlag) continue;
        for (const std::string_view part : split(flag, flag.starts_with(listFlag) ? ',' : '\0')) {
            const std::string word(part);
            words += word.starts_with('@') && isRegularFile(word.substr(1)) ? expandResponseFiles({word}) : Words{word};
        }
    }
    return words;
}

Words valuesOfAny(const Words& flags, std::initializer_list<std::string_view> names) {
    Words values;
    for (const std::string_view name : names) values += valuesOf(flags, name);
    for (std::string& value : values) value.erase(0, value.starts_with('=') ? 1 : 0);
    return values;
}

bool makesAssemblerRead(std::string_view text) {
    return contains(text, ".incbin") || contains(text, ".include \"") || contains(text, ".include \\\"");
}

// Its members stay in their own files.
bool isThinArchive(const std::string& path) {
    constexpr std::string_view kMagic = "!<thin>";
    std::string start(kMagic.size(), '\0');
    return std::ifstream(path).read(start.data(), kMagic.size()) && start == kMagic;
}

}  // namespace

std::string stampOf(const std::string& path) {
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) return "absent";
    return fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::optional<std::string> stampOf(const Dependency& dependency) {
    switch (dependency.kind) {
        case Kind::Contents:
            return stampOf(dependency.subject);
        case Kind::Presence:
            return std::to_string(typeOf(dependency.subject));
        case Kind::Program:
            return stampOf(findProgram(dependency.subject));
        default:
            return std::nullopt;
    }
}

Words withWordsPassedOn(const Words& commandLine) { return unwrapped(commandLine, "-W", ""); }

DependencyFinder::DependencyFinder(const Toolchain& toolchain) : toolchain_(toolchain) {
    const Words& flags = toolchain.arguments().commonFlags;
    const std::string folders =
        runToolForOutput(Words{toolchain.hostCompiler(), "-E", "-print-search-dirs"} + flags).text;
    libraryFolders_ = foldersAfter("libraries: =", folders);
    tools_ = {{Kind::Contents, toolchain.installation().command()},
              {Kind::Contents, toolchain.installation().plugin()},
              {Kind::Contents, toolchain.hostCompiler()}};
    for (const std::string& folder : foldersAfter("programs: =", folders)) {
        for (const char* name : {"cc1", "cc1plus", "as", "collect2", "ld", "specs"})
            tools_.insert({Kind::Contents, folder + "/" + name});
    }
    // The host compiler may be a wrapper.
    for (const char* name : {"g++", "clang++", "clang++-19", "as", "ld"}) tools_.insert({Kind::Program, name});
    // Such as -specs=FILE and -fplugin=FILE.
    for (const std::string& flag : flags) {
        const std::string value = flag.substr(flag.rfind('=') + 1);
        if (isRegularFile(value)) tools_.insert({Kind::Contents, value});
    }
}

Dependencies DependencyFinder::ofObject(const Translation& translation) const {
    if (!translation.filesRead) return {{Kind::Unknown, translation.source.word}};
    Dependencies found = tools_;
    for (const std::string& path : translation.pathsProbed) found.insert({Kind::Presence, path});
    for (const std::string& file : std::set(translation.filesRead->begin(), translation.filesRead->end())) {
        const std::string text = isRegularFile(file) ? tryReadFile(file).value_or("") : "";
        found.insert({makesAssemblerRead(text) ? Kind::Unknown : Kind::Contents, file});
    }
    return found;
}

Dependencies DependencyFinder::ofLink(std::string_view rule, const std::string& objectFolder) const {
    Dependencies found = tools_;
    Words inputs;
    for (const Input& input : toolchain_.arguments().inputs) inputs.push_back(input.word);
    const Words flags = unwrapped(toolchain_.linkCommand(inputs), "-Wl,", "-Xlinker");
    for (const std::string& name : valuesOf(flags, "-fuse-ld=")) found.insert({Kind::Program, "ld." + name});
    // Linker scripts also look in the current folder.
    const Words folders = valuesOfAny(flags, {"-L", "--library-path"}) + libraryFolders_ +
                          foldersIn(environmentVariable("LIBRARY_PATH")) + Words{"."};
    const Words files = filesInRule(rule);
    if (files.empty()) found.insert({Kind::Unknown, "the linker"});
    for (const std::string& file : files) {
        if (file.starts_with(objectFolder)) continue;
        found.insert({isThinArchive(file) ? Kind::Unknown : Kind::Contents, file});
        const std::string name = nameOf(file);
        const bool isLibrary = isOneOf(extensionOf(name), {".a", ".so"});
        const Words names = isLibrary ? Words{withExtension(name, ".a"), withExtension(name, ".so")} : Words{name};
        for (const std::string& folder : folders + Words{folderOf(file)}) {
            for (const std::string& namesake : names) found.insert({Kind::Presence, folder + "/" + namesake});
        }
    }
    return found;
}

}  // namespace belay::compiler
