#include <fmt/format.h>
#include <sys/utsname.h>

#include <filesystem>
#include <set>

#include "chip/families.h"
#include "cli/commands.h"
#include "cli/package/kernel_build.h"
#include "cli/target.h"
#include "compiler/error.h"
#include "compiler/program_cache.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;
using compiler::Error;

constexpr const char* kBuildHelp = R"(Usage: belay build FOLDER... --out OUT [OPTIONS]

Builds the operators under these folders, each of which has an op_host and an op_kernel, whatever build scripts lie
beside them. Writes OUT/op_api/include and OUT/op_api/lib/libcust_opapi.so. The package carries its kernels' sources,
and compiles each on first use for its types and tiling key.

  --out OUT     The package's folder
  --soc SOC     The chip for which each kernel must compile now, with its first set of types (BELAY_SOC)
  --arch ARCH   The same, by its architecture
  -I, -D, -U    For the host code and the kernels
  -l, -L        For the host code. Any other flag of `belay cc` is for the kernels

Examples:
  belay build scaled_add --out package
  belay run main.cpp -Ipackage/op_api/include package/op_api/lib/libcust_opapi.so
)";

struct BuildRequest {
    Words folders;
    std::string out;
    Words hostFlags;
    Words linkFlags;
    Words kernelFlags;
    const chip::Soc* soc = nullptr;
};

BuildRequest parseBuildRequest(const Words& words) {
    BuildRequest request;
    if (const std::string soc = compiler::environmentVariable("BELAY_SOC"); !soc.empty()) request.soc = &socNamed(soc);
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string name = word->starts_with("--") ? word->substr(0, word->find('=')) : *word;
        const bool isOwn = compiler::isOneOf(name, {"--out", "--soc", "--arch"});
        Words flag = {*word};
        if ((isOwn && name == *word) || compiler::takesSeparateValue(*word)) {
            if (word + 1 == words.end()) throw Error("{} needs a value", *word);
            flag.push_back(*++word);
        }
        const std::string value = flag.size() > 1 ? flag[1] : flag[0].substr(flag[0].find('=') + 1);
        if (name == "--out") {
            request.out = value;
        } else if (isOwn) {
            request.soc = name == "--soc" ? &socNamed(value) : &chip::defaultSoc(architectureNamed(value).id);
        } else if (!name.starts_with('-')) {
            request.folders.push_back(name);
        } else if (compiler::startsWithOneOf(name, {"-l", "-L", "-Wl,"})) {
            request.linkFlags += flag;
        } else {
            request.kernelFlags += flag;
            if (compiler::startsWithOneOf(name, {"-I", "-D", "-U", "-i", "-g"})) request.hostFlags += flag;
        }
    }
    if (request.folders.empty() || request.out.empty()) throw Error("the usage is `belay build FOLDER... --out OUT`");
    return request;
}

// Tests, and the copies that builds make.
bool isPassedOver(const fs::directory_entry& folder) {
    const std::string name = folder.path().filename();
    return folder.is_symlink() || name.starts_with('.') ||
           compiler::isOneOf(name, {"tests", "test", "build", "build_out"}) ||
           fs::exists(folder.path() / "CMakeCache.txt");
}

void findOperatorFolders(const fs::path& folder, std::set<fs::path>& found) {
    if (fs::is_directory(folder / "op_host") && fs::is_directory(folder / "op_kernel")) {
        found.insert(fs::canonical(folder));
        return;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (entry.is_directory() && !isPassedOver(entry)) findOperatorFolders(entry, found);
    }
}

void findCppFiles(const fs::path& folder, std::set<std::string>& found) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (entry.is_directory()) {
            if (!isPassedOver(entry) && entry.path().filename() != "op_api") findCppFiles(entry, found);
        } else if (compiler::isOneOf(entry.path().extension().string(), {".cpp", ".cc", ".asc"})) {
            found.insert(entry.path());
        }
    }
}

// The file of the definition's name, or else the only one that mentions the kernel.
std::string findKernelSource(const std::set<std::string>& sources, const Json& described, const Json& config) {
    const std::string file = config.at("file");
    const std::string entry = config.at("entry");
    Words mentioning;
    for (const std::string& source : sources) {
        if (fs::path(source).stem() == file) return source;
        const std::string text = compiler::readFile(source);
        if (compiler::contains(text, "__global__") && compiler::contains(text, " " + entry + "("))
            mentioning.push_back(source);
    }
    if (mentioning.size() == 1) return mentioning[0];
    throw Error("{} has no kernel: no op_kernel folder has a {}.cpp, and {} files define {}",
                described.value("type", ""), file, mentioning.size(), entry);
}

void packKernelsOf(const Json& described, const std::set<std::string>& sources, const BuildRequest& request,
                   const std::string& folder) {
    std::optional<std::pair<Bundle, std::string>> toCheck;
    for (const auto& [family, config] : described.at("families").items()) {
        if (chip::socOfFamily(family) == nullptr) continue;
        const Bundle bundle =
            bundleOf(described, family, findKernelSource(sources, described, config), request.kernelFlags);
        storeKernel(bundle, family, folder);
        if (!toCheck ||
            chip::isOfFamily(request.soc != nullptr ? *request.soc : chip::defaultSoc(chip::kArchs[0]), family))
            toCheck = {bundle, family};
    }
    if (!toCheck || (request.soc != nullptr && !chip::isOfFamily(*request.soc, toCheck->second)))
        throw Error("the definition of {} has no AddConfig for {}", described.value("type", ""),
                    request.soc != nullptr ? request.soc->name : "a chip that Belay has");
    checkKernel(toCheck->first, toCheck->second, described.at("families").at(toCheck->second).at("combinations").at(0));
}

// A program may be using the old files, so they are replaced and not rewritten.
void publishPackage(const fs::path& built, const fs::path& out) {
    compiler::removeTree(out / "op_impl/ai_core/tbe/kernel");
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(built)) {
        const fs::path target = out / entry.path().lexically_relative(built);
        if (entry.is_directory()) {
            fs::create_directories(target);
        } else if (entry.path().extension() != ".cpp") {
            fs::remove(target);
            fs::copy_file(entry, target);
        }
    }
}

}  // namespace

void buildPackage(const Words& words) {
    if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") != 0) return fmt::print("{}", kBuildHelp);
    BuildRequest request = parseBuildRequest(words);
    std::set<fs::path> folders;
    for (const std::string& folder : request.folders) {
        if (!fs::is_directory(folder)) throw Error("{} is not a folder", folder);
        std::set<fs::path> found;
        findOperatorFolders(folder, found);
        if (found.empty()) throw Error("no folder under {} has both an op_host and an op_kernel", folder);
        folders.merge(found);
    }
    std::set<std::string> hostSources;
    std::set<std::string> kernelSources;
    for (const fs::path& folder : folders) {
        findCppFiles(folder / "op_host", hostSources);
        findCppFiles(folder / "op_kernel", kernelSources);
        request.hostFlags += {"-idirafter", folder / "op_kernel"};
    }
    if (hostSources.empty()) throw Error("no op_host folder has a C++ source");

    const compiler::TemporaryFolder built;
    utsname system = {};
    uname(&system);
    const std::string hostLibrary = fmt::format(
        "{}/op_impl/ai_core/tbe/op_tiling/lib/linux/{}/libcust_opmaster_rt2.0.so", built.path(), system.machine);
    for (const std::string& folder : {compiler::folderOf(hostLibrary), built / "op_api/include", built / "op_api/lib"})
        fs::create_directories(folder);
    const Words command = Words{"-shared", "-g1", "-fvisibility=hidden"} + request.hostFlags + Words{"-x", "host-c++"} +
                          Words(hostSources.begin(), hostSources.end()) + request.linkFlags;
    compiler::writeFile(hostLibrary, compiler::readFile(compiler::buildWithCache(toolchainFor(command), command).path));

    Words apiSources;
    Words calls;
    for (const Json& described : describeOperators({hostLibrary})) {
        packKernelsOf(described, kernelSources, request, built / "op_impl/ai_core/tbe/kernel");
        apiSources += writeAclnnSources(described, built / "op_api/include");
        calls.push_back("aclnn" + described.value("type", ""));
    }
    compile(Words{"-shared", "-O2", "-o", built / "op_api/lib/libcust_opapi.so", "-x", "host-c++"} + apiSources);
    publishPackage(built.path(), request.out);
    fmt::print("Built {} into {}\n", fmt::join(calls, ", "), request.out);
}

}  // namespace belay::cli
