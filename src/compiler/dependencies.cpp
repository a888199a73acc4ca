#include "compiler/dependencies.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>

#include "compiler/files.h"
#include "compiler/header_names.h"

namespace belay::compiler {
namespace {

using Kind = Dependency::Kind;

// 0 if there is nothing.
mode_t typeOf(const std::string& path) {
    struct stat status = {};
    return stat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

bool isFile(const std::string& path) { return typeOf(path) == S_IFREG; }

// Each lacks its input.
std::vector<Words> preprocessCommands(const Toolchain& toolchain, const Input& source) {
    if (source.kind == Input::Kind::AscendC) {
        return {toolchain.preprocessCommand(device::CoreKind::Vector),
                toolchain.preprocessCommand(device::CoreKind::Cube)};
    }
    Words command = toolchain.otherSourceCommand();
    command.insert(command.begin() + 1, "-E");
    const char* const byName = source.word.ends_with(".c") ? "c" : "assembler-with-cpp";
    return {command + Words{"-x", source.language.empty() ? byName : source.language}};
}

std::optional<std::string> stampOfText(const Toolchain& toolchain, const std::string& source) {
    const std::vector<Input>& inputs = toolchain.arguments().inputs;
    const auto input = std::ranges::find(inputs, source, &Input::word);
    if (input == inputs.end()) return std::nullopt;
    std::string stamp;
    for (const Words& command : preprocessCommands(toolchain, *input))
        stamp += fmt::format("{:x} ", std::hash<std::string>()(runToolForOutput(command + Words{"-w", source}).text));
    return stamp;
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
            words += word.starts_with('@') && isFile(word.substr(1)) ? expandResponseFiles({word}) : Words{word};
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

// Where #include_next starts depends on how its own file was found, so that looks everywhere.
void addPlacesOf(const HeaderName& header, const Words& folders, Dependencies& found) {
    for (const std::string& folder : folders) {
        const std::string path = header.name.starts_with('/') ? header.name : folder + "/" + header.name;
        found.insert({Kind::Presence, path});
        if (!header.isNext && isFile(path)) return;
    }
}

bool makesAssemblerRead(std::string_view text) {
    return contains(text, ".incbin") || contains(text, ".include \"") || contains(text, ".include \\\"");
}

// Every input has an empty rule of its own. Some linkers escape the names for make, and others do not.
Words filesInRule(std::string_view rule) {
    Words files;
    for (const std::string_view line : split(rule, '\n')) {
        if (!line.ends_with(':')) continue;
        const std::string name(line.substr(0, line.size() - 1));
        files.push_back(isFile(name) ? name : replaced(replaced(replaced(name, "\\ ", " "), "\\#", "#"), "$$", "$"));
    }
    return files;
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

std::optional<std::string> stampOf(const Dependency& dependency, const Toolchain& toolchain) {
    switch (dependency.kind) {
        case Kind::Contents:
            return stampOf(dependency.subject);
        case Kind::Presence:
            return std::to_string(typeOf(dependency.subject));
        case Kind::Program:
            return stampOf(findProgram(dependency.subject));
        case Kind::Preprocessed:
            return stampOfText(toolchain, dependency.subject);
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
    tools_ = {{Kind::Contents, toolchain.installation().command()}, {Kind::Contents, toolchain.hostCompiler()}};
    for (const std::string& folder : foldersAfter("programs: =", folders)) {
        for (const char* name : {"cc1", "cc1plus", "as", "collect2", "ld", "specs"})
            tools_.insert({Kind::Contents, folder + "/" + name});
    }
    // The host compiler may be a wrapper.
    for (const char* name : {"g++", "clang++", "as", "ld"}) tools_.insert({Kind::Program, name});
    // Such as -specs=FILE and -fplugin=FILE.
    for (const std::string& flag : flags) {
        const std::string value = flag.substr(flag.rfind('=') + 1);
        if (isFile(value)) tools_.insert({Kind::Contents, value});
    }
}

const DependencyFinder::HeaderPath& DependencyFinder::headerPathOf(const Input& source) {
    const Words command = preprocessCommands(toolchain_, source).front() + Words{"-v", "/dev/null", "-o", "/dev/null"};
    const auto [entry, isNew] = headerPaths_.try_emplace(command);
    HeaderPath& path = entry->second;
    if (!isNew) return path;
    constexpr std::string_view kMissing = "ignoring nonexistent directory \"";
    const std::string text = runToolQuietly(command).text;
    Words* list = nullptr;
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with(kMissing)) {
            path.missing.emplace_back(line.substr(kMissing.size(), line.size() - kMissing.size() - 1));
        } else if (!line.starts_with(' ')) {
            list = line.starts_with("#include \"")  ? &path.quoted
                   : line.starts_with("#include <") ? &path.bracketed
                                                    : nullptr;
        } else if (list != nullptr) {
            list->emplace_back(line.substr(1));
        }
    }
    return path;
}

Dependencies DependencyFinder::ofObject(const Translation& translation) {
    const std::string& source = translation.source.word;
    if (source == "-") return {{Kind::Unknown, source}};
    const HeaderPath& path = headerPathOf(translation.source);
    const auto quotedFrom = [&](const std::string& folder) { return Words{folder} + path.quoted + path.bracketed; };
    Dependencies found = tools_;
    for (const std::string& folder : path.missing) found.insert({Kind::Presence, folder});

    const Arguments& arguments = toolchain_.arguments();
    const Words flags = unwrapped(arguments.preprocessorFlags + arguments.commonFlags, "-Wp,", "-Xpreprocessor");
    for (const std::string& name : valuesOfAny(flags, {"-include", "--include", "-imacros"}) + arguments.tilingHeaders)
        addPlacesOf({name}, quotedFrom("."), found);

    std::set<std::string> files(translation.filesRead.begin(), translation.filesRead.end());
    files.insert(source);
    bool hasOtherNames = std::ranges::any_of(flags, [](auto& flag) { return contains(flag, "__has_include"); });
    for (const std::string& file : files) {
        const std::string text = isFile(file) ? tryReadFile(file).value_or("") : "";
        found.insert({makesAssemblerRead(text) ? Kind::Unknown : Kind::Contents, file});
        const HeaderNames names = headerNamesIn(text);
        hasOtherNames |= names.hasOthers;
        for (const HeaderName& header : names.spelled)
            addPlacesOf(header, header.isQuoted ? quotedFrom(folderOf(file)) : path.bracketed, found);
    }
    if (hasOtherNames) found.insert({Kind::Preprocessed, source});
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
