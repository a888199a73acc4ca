#include "cli/package/checkout.h"

#include "cli/package/bundle.h"
#include "cli/package/cmake_calls.h"
#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/toolchain.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLevelsBelowRoot = 4;
// The vendor's build copies each op_kernel to a folder of its operator's name, and kernels include each other there.
constexpr const char* kFlattenedDepths[] = {"kernels/any", "kernels/any/any", "kernels/any/any/any"};

constexpr const char* kCommonFolders[] = {"",
                                          "common/inc",
                                          "common/inc/external",
                                          "common/inc/op_api",
                                          "common/inc/op_host",
                                          "common/include",
                                          "common/include/external",
                                          "common/stub/op_api",
                                          "common/stub/op_tiling",
                                          "utils/inc"};

bool isLibrary(const fs::path& folder) {
    std::error_code ignored;
    return fs::is_directory(folder / "common/inc", ignored) || fs::is_directory(folder / "common/include", ignored);
}

bool isOpbase(const fs::path& folder) {
    std::error_code ignored;
    return fs::is_directory(folder / "pkg_inc/op_common/atvoss", ignored);
}

// Belay has these steps itself.
bool isBasicStep(const fs::path& header) {
    return compiler::isOneOf(header.stem().string(), {"broadcast_to", "cast", "contiguous", "expand", "fill",
                                                      "ones_like", "pad", "reshape", "slice", "squeeze", "tensor_move",
                                                      "transdata", "transpose", "unsqueeze", "view_copy", "zero_op"});
}

Paths foldersIn(const fs::path& parent) {
    std::error_code ignored;
    Paths found;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
        if (entry.is_directory(ignored) && !isPassedOver(entry)) found.insert(entry);
    }
    return found;
}

fs::path firstFile(const std::vector<fs::path>& folders, const fs::path& name) {
    for (const fs::path& folder : folders) {
        if (compiler::isRegularFile(folder / name)) return (folder / name).lexically_normal();
    }
    return {};
}

fs::path lookUp(const std::map<std::string, fs::path>& table, const std::string& name) {
    const auto found = table.find(name);
    return found != table.end() ? found->second : fs::path();
}

bool hasPart(const fs::path& path, const char* part) { return std::ranges::count(path, fs::path(part)) != 0; }

fs::path withoutParents(const fs::path& name) {
    fs::path inside;
    for (const fs::path& part : name.lexically_normal()) {
        if (part != "..") inside /= part;
    }
    return inside;
}

// Calls visit(includer, name) for each include, and goes on with the files that it gives.
template <typename Visit>
void followIncludes(const Paths& start, const Visit& visit) {
    Paths seen = start;
    for (std::vector<fs::path> pending(start.begin(), start.end()); !pending.empty();) {
        const fs::path file = pending.back();
        pending.pop_back();
        const std::string text = compiler::readFile(file);
        for (const std::string_view name : includedNamesIn(text)) {
            for (const fs::path& next : visit(file, fs::path(name))) {
                if (!next.empty() && seen.insert(next).second) pending.push_back(next);
            }
        }
    }
}

}  // namespace

bool isPassedOver(const fs::directory_entry& folder) {
    const std::string name = folder.path().filename();
    return folder.is_symlink() || name.starts_with('.') ||
           compiler::isOneOf(name, {"tests", "test", "build", "build_out"}) ||
           compiler::isRegularFile(folder.path() / "CMakeCache.txt");
}

Paths filesUnder(const fs::path& folder, std::initializer_list<std::string_view> extensions) {
    std::error_code absent;
    Paths found;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        if (!entry.is_directory() && compiler::isOneOf(entry.path().extension().string(), extensions))
            found.insert(entry);
    }
    for (const fs::path& inner : foldersIn(folder)) found.merge(filesUnder(inner, extensions));
    return found;
}

bool isInAclnnLayer(const fs::path& file) { return hasPart(file.parent_path(), "op_api"); }

Checkout::Checkout(Paths operators, const Words& userFlags, fs::path generated)
    : operators_(std::move(operators)), generated_(std::move(generated)) {
    fs::path above = *operators_.begin();
    for (int level = 0; level < kMostLevelsBelowRoot; ++level) {
        if (isLibrary(above = above.parent_path())) root_ = above;
    }
    const std::string named = compiler::environmentVariable("OPBASE_SOURCE_PATH");
    if (!named.empty() && !isOpbase(named))
        throw compiler::Error("OPBASE_SOURCE_PATH is {}, which has no atvoss", named);
    std::vector<fs::path> candidates = {named};
    for (const std::string& flag : userFlags) {
        const fs::path given = flag.starts_with("-I") ? flag.substr(2) : flag;
        candidates.insert(candidates.end(), {given, given / "..", given / "../.."});
    }
    if (!root_.empty()) {
        index(root_);
        candidates.push_back(root_ / "third_party/opbase");
        for (const fs::path& sibling : foldersIn(root_.parent_path())) {
            candidates.push_back(sibling);
            if (sibling != root_ && isLibrary(sibling)) index(sibling);
        }
        for (const fs::path& file : filesUnder(root_ / "common/src", {".cpp"}))
            commonSources_.emplace(file.filename(), file);
        for (const std::string& flag :
             interfaceDefinitionsIn(root_ / "common") + interfaceDefinitionsIn(root_ / "utils")) {
            const auto nameOf = [](const std::string& each) { return each.substr(0, each.find('=')); };
            const Words earlier = userFlags + commonDefinitions_;
            if (std::ranges::count(earlier, nameOf(flag), nameOf) == 0) commonDefinitions_.push_back(flag);
        }
    }
    if (const auto found = std::ranges::find_if(candidates, isOpbase); found != candidates.end()) {
        opbase_ = fs::canonical(*found);
        for (const fs::path& file : filesUnder(opbase_ / "src/op_common/atvoss", {".cpp"}))
            commonSources_.emplace(file.filename(), file);
    }
}

// The first of a name wins.
void Checkout::index(const fs::path& root) {
    Paths folders;
    for (const fs::path& category : foldersIn(root)) {
        if (!compiler::isOneOf(category.filename().string(), {"common", "examples", "experimental"}))
            folders.merge(foldersIn(category));
    }
    for (const Paths& group : {operators_, folders}) {
        for (const fs::path& folder : group) {
            operatorsByName_.emplace(folder.filename(), folder);
            for (const char* layer : {"op_api", "op_host/op_api"}) {
                for (const fs::path& file : filesUnder(folder / layer, {".h", ".cpp"}))
                    layerFiles_.emplace(file.filename(), file);
            }
        }
    }
}

fs::path Checkout::operatorAround(const fs::path& file) const {
    for (fs::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
        // opbase has a folder of that name too.
        if (fs::is_directory(folder / "op_host")) return folder.parent_path() != opbase_ / "src" ? folder : fs::path();
    }
    return {};
}

fs::path Checkout::libraryOf(const fs::path& folder) const {
    const fs::path above = folder.parent_path().parent_path();
    return root_.empty() || !isLibrary(above) ? root_ : above;
}

std::vector<fs::path> Checkout::hostFolders(const Paths& operators) const {
    if (root_.empty()) return {};
    std::vector<fs::path> folders;
    Paths libraries;
    for (const fs::path& folder : operators) {
        folders.insert(folders.end(), {folder / "op_host", folder / "op_api", folder / "op_host/op_api", folder,
                                       folder.parent_path(), folder.parent_path() / "common"});
        libraries.insert(folder.parent_path().parent_path());
    }
    libraries.erase(root_);
    std::vector<fs::path> roots = {root_};
    std::ranges::copy_if(libraries, std::back_inserter(roots), isLibrary);
    for (const fs::path& root : roots) {
        for (const char* part : kCommonFolders) folders.push_back(root / part);
    }
    std::erase_if(folders, [](const fs::path& folder) { return !fs::is_directory(folder); });
    return folders;
}

Words Checkout::hostFlags(const Paths& operators) const {
    Words flags = commonDefinitions_;
    for (const fs::path& folder : hostFolders(operators)) flags.push_back("-I" + folder.string());
    for (const fs::path& folder : operators) flags += {"-idirafter", folder / "op_kernel"};
    if (!root_.empty()) flags += {"-idirafter", generated_ / "host"};
    // Belay's own headers stand for the parts of opbase that are not atvoss, so they come first.
    const std::string belays = compiler::Installation::ofThisProgram().headers();
    // atvoss uses size_t without a header for it.
    if (!opbase_.empty()) flags += {"-include", "stddef.h"};
    if (!opbase_.empty() && belays != "/usr/include") flags += {"-isystem", belays};
    for (const char* part : {"pkg_inc/op_common", "pkg_inc", "include/op_common", "include"}) {
        if (!opbase_.empty()) flags += {"-idirafter", opbase_ / part};
    }
    return flags;
}

Words Checkout::flagsOfOtherLibrary(const fs::path& source) const {
    const fs::path library = operatorAround(source).parent_path().parent_path();
    if (root_.empty() || library.empty() || !isLibrary(library) || library.parent_path() != root_.parent_path() ||
        library == root_)
        return {};
    Words flags;
    for (const char* part : kCommonFolders) flags.push_back("-I" + (library / part).string());
    return flags;
}

// Empty for one of Belay's or the system's.
fs::path Checkout::hostHeader(const fs::path& includer, const fs::path& name) const {
    std::vector<fs::path> folders = hostFolders({operatorAround(includer), *operators_.begin()});
    folders.insert(folders.begin(), includer.parent_path());
    if (fs::path own = firstFile(folders, name); !own.empty()) return own;
    if (compiler::isRegularFile(compiler::Installation::ofThisProgram().headers() / name)) return {};
    if (!opbase_.empty()) {
        if (fs::path shared = firstFile({opbase_ / "pkg_inc/op_common", opbase_ / "pkg_inc"}, name); !shared.empty())
            return shared;
    } else if (hasPart(name, "atvoss")) {
        throw compiler::Error(
            "{} needs atvoss: put a checkout of opbase beside the library, or name it in "
            "OPBASE_SOURCE_PATH",
            includer.string());
    }
    // Such a path counts from some folder of another operator.
    if (const fs::path inside = withoutParents(name); inside != name && !inside.empty()) {
        const fs::path first = *inside.begin();
        if (fs::path others = firstFile({lookUp(operatorsByName_, first)}, inside.lexically_relative(first));
            !others.empty())
            return others;
    }
    // An installed toolkit has the headers of all layers, under these names.
    const bool isInstalledName =
        compiler::isOneOf(name.parent_path().string(), {"aclnnop", "aclnnop/level2", "level0", "level2"});
    const bool isBare =
        !name.has_parent_path() && isInAclnnLayer(includer) && !compiler::isRegularFile("/usr/include" / name);
    fs::path header = isInstalledName || isBare ? lookUp(layerFiles_, name.filename()) : fs::path();
    if (!header.empty()) forward("host" / name, header);
    return header;
}

fs::path Checkout::sourceOf(const fs::path& header, bool isLayer) const {
    if (header.empty() || root_.empty() || hasPart(header, "op_kernel")) return {};
    const fs::path beside = fs::path(header).replace_extension(".cpp");
    const bool isCommon = operatorAround(header).empty();
    if (isLayer && isBasicStep(header)) return {};
    if (!isCommon) return compiler::isRegularFile(beside) && isInAclnnLayer(beside) == isLayer ? beside : fs::path();
    if (isLayer && hasPart(header, "level0")) return lookUp(layerFiles_, beside.filename());
    return compiler::isRegularFile(beside) ? beside : lookUp(commonSources_, beside.filename());
}

Paths Checkout::withNeededSources(const Paths& sources, bool isLayer) const {
    Paths all = sources;
    followIncludes(sources, [&](const fs::path& includer, const fs::path& name) {
        const fs::path header = hostHeader(includer, name);
        const fs::path source = sourceOf(header, isLayer);
        if (!source.empty()) all.insert(source);
        return std::vector{header, source};
    });
    return all;
}

Paths Checkout::statedDependencies(const fs::path& folder) const {
    Paths found;
    for (const fs::path& part : {folder, folder / "op_host"}) {
        for (const CMakeCall& call : cmakeCallsIn(part, [](const Words&) { return true; })) {
            for (const std::string& name : Words(call.byKeyword({"DEPENDENCIES"})["DEPENDENCIES"]))
                found.insert(lookUp(operatorsByName_, name));
            if (call.name != "set" || call.arguments.empty() || !call.arguments[0].ends_with("_depends")) continue;
            for (const fs::path other : call.arguments) found.insert(lookUp(operatorsByName_, other.filename()));
        }
    }
    found.erase(fs::path());
    return found;
}

// The libraries' scripts pick sources by their names, and no pattern takes these.
bool Checkout::isOnlyBuiltIfStated(const fs::path& source) const {
    return !root_.empty() && source.filename().string().ends_with("_proto.cpp");
}

Paths Checkout::statedSources(const fs::path& folder) const {
    Paths found;
    if (root_.empty()) return found;
    for (const CMakeCall& call : cmakeCallsIn(folder / "op_host", [](const Words&) { return true; })) {
        for (const std::string& name : call.name == "target_sources" ? call.arguments : Words()) {
            const fs::path source = (folder / "op_host" / name).lexically_normal();
            if (source.extension() != ".cpp" || !compiler::isRegularFile(source)) continue;
            if (operatorAround(source) != folder || isOnlyBuiltIfStated(source)) found.insert(source);
        }
    }
    return found;
}

Paths Checkout::commonHostSources() const {
    return root_.empty() ? Paths() : filesUnder(root_ / "common/src", {".cpp"});
}

Paths Checkout::operatorsOf(const fs::path& layer) const {
    const auto letters = [](std::string text) {
        std::erase_if(text, [](char c) { return c == '_' || c == ' '; });
        return inLowerCase(text);
    };
    const std::string text = letters(compiler::readFile(layer));
    Paths found = {operatorAround(layer)};
    for (const auto& [name, folder] : operatorsByName_) {
        if (compiler::contains(text, letters("OP_TYPE_REGISTER(" + name + ")"))) found.insert(folder);
    }
    return found;
}

fs::path Checkout::flattenedHeader(const fs::path& includer, const fs::path& name) const {
    const fs::path inside = withoutParents(name);
    if (inside.empty()) return {};
    const std::string first = *inside.begin();
    std::vector<fs::path> folders = {lookUp(operatorsByName_, first) / "op_kernel"};
    if (first == "inc") folders = {root_ / "common/inc/op_kernel"};
    if (first == "common") {
        folders = {operatorAround(includer).parent_path() / "common/op_kernel", root_ / "common/include/kernel",
                   opbase_ / "pkg_inc/op_common", opbase_ / "include/op_common"};
    }
    fs::path header = firstFile(folders, inside.lexically_relative(first));
    if (!header.empty()) forward("kernels" / inside, header);
    return header;
}

Words Checkout::kernelFlags(const fs::path& source) const {
    std::vector<fs::path> folders;
    if (!opbase_.empty()) folders = {opbase_ / "pkg_inc/op_common", opbase_ / "include/op_common"};
    if (!root_.empty()) {
        const fs::path own = operatorAround(source);
        folders.insert(folders.begin(),
                       {own / "op_kernel", own.parent_path() / "common", own.parent_path() / "common/op_kernel",
                        root_ / "common/inc", root_ / "common/include/kernel"});
        for (const fs::path& category : foldersIn(root_)) {
            if (category != own.parent_path()) folders.push_back(category / "common");
        }
        for (const fs::path& other : foldersIn(root_ / "third_party")) folders.push_back(other / "include");
    }
    std::erase_if(folders, [](const fs::path& folder) { return !fs::is_directory(folder); });
    Words flags;
    for (const fs::path& folder : folders) flags.push_back("-I" + folder.string());
    if (root_.empty()) return flags;

    followIncludes({source}, [&](const fs::path& includer, const fs::path& name) {
        fs::path header = firstFile({includer.parent_path()}, name);
        if (header.empty()) header = firstFile(folders, name);
        return std::vector{header.empty() && name.string().starts_with("..") ? flattenedHeader(includer, name)
                                                                             : header};
    });
    // A path goes up only through folders that exist, and a package keeps only files.
    const fs::path deepest = generated_ / std::end(kFlattenedDepths)[-1] / "empty.h";
    fs::create_directories(deepest.parent_path());
    if (!fs::exists(deepest)) compiler::writeFile(deepest, "");
    for (const char* depth : kFlattenedDepths) flags.push_back("-I" + (generated_ / depth).string());
    return flags + Words{"-include", deepest};
}

// By a relative path, which stays right where a package's sources are unpacked.
void Checkout::forward(const fs::path& name, const fs::path& target) const {
    const fs::path file = generated_ / name;
    const std::string text = "#include \"" + target.lexically_relative(file.parent_path()).string() + "\"\n";
    fs::create_directories(file.parent_path());
    if (compiler::tryReadFile(file) != text) compiler::writeFile(file, text);
}

}  // namespace belay::cli
