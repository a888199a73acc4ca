#include <fmt/format.h>
#include <sys/utsname.h>

#include <filesystem>

#include "chip/families.h"
#include "cli/commands.h"
#include "cli/package/aclnn_library.h"
#include "cli/package/kernel_build.h"
#include "cli/package/sources.h"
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
and compiles each on first use for its types and tiling key. Hand-written op_api layers are built too. In a checkout of
an operator library, its common headers, the operators that are called, and a checkout of opbase beside it are found.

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
    Paths operators;
    std::string out;
    Words hostFlags;
    Words linkFlags;
    Words kernelFlags;
    const chip::Soc* soc = nullptr;
    Paths ofOneChip;

    const chip::Soc& chosenSoc() const { return soc != nullptr ? *soc : chip::defaultSoc(chip::kArchs[0]); }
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

void findOperatorFolders(const fs::path& folder, Paths& found) {
    const auto has = [&](const char* part) { return fs::is_directory(folder / part); };
    if (has("op_host") && (has("op_kernel") || has("op_api") || has("op_host/op_api"))) {
        found.insert(fs::canonical(folder));
        return;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (entry.is_directory() && !isPassedOver(entry)) findOperatorFolders(entry, found);
    }
}

// The file of the definition's name, first in the chip's folder, or else the only one that mentions the kernel. Empty
// if there is none.
std::string findKernelSource(const Paths& sources, const Json& config, chip::Arch arch) {
    const std::string file = config.at("file");
    const std::string entry = config.at("entry");
    Words named;
    Words mentioning;
    for (const fs::path& source : sources) {
        if (source.stem() == file && isFolderOf(source.parent_path(), arch)) return source;
        if (source.stem() == file)
            named.insert(source.parent_path().filename() == "op_kernel" ? named.begin() : named.end(), source);
        const std::string text = compiler::readFile(source);
        if (compiler::contains(text, "__global__") && compiler::contains(text, " " + entry + "("))
            mentioning.push_back(source);
    }
    if (!named.empty()) return named[0];
    return mentioning.size() == 1 ? mentioning[0] : "";
}

// True if it is one of the operators that were asked for, whose kernels must compile now.
bool packKernelsOf(const Json& described, const Paths& sources, const BuildRequest& request, const Checkout& checkout,
                   const std::string& folder) {
    const chip::Soc& chosen = request.chosenSoc();
    std::optional<std::pair<Bundle, std::string>> toCheck;
    std::string missing;
    for (const auto& [family, config] : described.at("families").items()) {
        if (chip::socOfFamily(family) == nullptr) continue;
        const std::string source = findKernelSource(sources, config, chip::socOfFamily(family)->arch->id);
        if (source.empty()) {
            missing = fmt::format("no op_kernel folder has a {}.cpp, and not just one file defines {}",
                                  config.value("file", ""), config.value("entry", ""));
            continue;
        }
        const bool isOtherChips = chip::socOfFamily(family)->arch != chosen.arch;
        if (isOtherChips && request.ofOneChip.contains(checkout.operatorAround(source))) continue;
        const Bundle bundle = bundleOf(described, family, source, request.kernelFlags + checkout.kernelFlags(source));
        storeKernel(bundle, family, folder);
        if (!toCheck || chip::isOfFamily(chosen, family)) toCheck = {bundle, family};
    }
    const std::string type = described.at("type");
    const auto definesIt = [&](const fs::path& file) {
        const std::string text = compiler::readFile(file);
        return compiler::contains(text, "OP_ADD(" + type + ")") || compiler::contains(text, "OP_ADD(" + type + ",");
    };
    const bool isAskedFor = toCheck ? request.operators.contains(checkout.operatorAround(toCheck->first.source))
                                    : std::ranges::any_of(sourcesOf(request.operators, "op_host", false), definesIt);
    if (!isAskedFor) return false;
    if (!toCheck || (request.soc != nullptr && !chip::isOfFamily(chosen, toCheck->second))) {
        if (!missing.empty()) throw Error("{} has no kernel: {}", type, missing);
        throw Error("the definition of {} has no AddConfig for {}", type,
                    request.soc != nullptr ? chosen.name : "a chip that Belay has");
    }
    checkKernel(toCheck->first, toCheck->second, described.at("families").at(toCheck->second).at("combinations").at(0));
    return true;
}

// Empty without sources.
Json buildHostCode(const Paths& sources, const Words& flags, const Checkout& checkout, const fs::path& package) {
    if (sources.empty()) return Json::array();
    utsname system = {};
    uname(&system);
    const fs::path library =
        package / "op_impl/ai_core/tbe/op_tiling/lib/linux" / system.machine / "libcust_opmaster_rt2.0.so";
    fs::create_directories(library.parent_path());
    std::map<Words, Words> byLibrary;
    for (const fs::path& source : sources) byLibrary[checkout.flagsOfOtherLibrary(source)].push_back(source);
    const Words asHostCode = {"-g1", "-fvisibility=hidden", "-x", "host-c++"};
    Words command = {"-shared"};
    const compiler::TemporaryFolder others;
    for (const auto& [itsFlags, itsSources] : byLibrary) {
        if (itsFlags.empty()) continue;
        const std::string objects = others / fmt::format("{}.a", command.size());
        compile(Words{"-lib", "-o", objects} + itsFlags + flags + asHostCode + itsSources);
        command += {"-Wl,--whole-archive", objects, "-Wl,--no-whole-archive"};
    }
    command += asHostCode + byLibrary[{}] + flags;
    compiler::writeFile(library, compiler::readFile(compiler::buildWithCache(toolchainFor(command), command).path));
    return describeOperators({library});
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
    for (const std::string& folder : request.folders) {
        if (!fs::is_directory(folder)) throw Error("{} is not a folder", folder);
        Paths found;
        findOperatorFolders(folder, found);
        if (found.empty()) throw Error("no folder under {} has both an op_host and an op_kernel", folder);
        request.operators.merge(found);
    }
    const Checkout checkout(request.operators, request.hostFlags,
                            fs::weakly_canonical(fs::absolute(request.out)) / "op_impl/headers");
    Paths ownLayers = sourcesOf(request.operators, "op_host", true);
    ownLayers.merge(sourcesOf(request.operators, "op_api", true));
    AclnnLibrary api = {.layers = checkout.withNeededSources(ownLayers, true)};
    const Paths operators = operatorsBehind(api.layers, request.operators, checkout, request.soc);
    const auto [hostSources, ofOneChip] = hostSourcesFor(operators, checkout, request.chosenSoc().arch->id);
    request.ofOneChip = ofOneChip;
    if (hostSources.empty() && api.layers.empty()) throw Error("no op_host folder has a C++ source");

    const auto flagsFor = [&](const Paths& sources) {
        Paths involved = request.operators;
        for (const fs::path& source : sources) involved.insert(checkout.operatorAround(source));
        involved.erase(fs::path());
        return request.hostFlags + checkout.hostFlags(involved) + request.linkFlags;
    };
    const compiler::TemporaryFolder built;
    api.operators = buildHostCode(hostSources, flagsFor(hostSources), checkout, built.path());
    const Paths kernelSources = sourcesOf(operators, "op_kernel", false);
    for (Json& described : api.operators)
        described["isAskedFor"] =
            packKernelsOf(described, kernelSources, request, checkout, built / "op_impl/ai_core/tbe/kernel");
    for (const fs::path& layer : ownLayers) {
        const fs::path header = fs::path(layer).replace_extension(".h");
        if (header.filename().string().starts_with("aclnn") && fs::exists(header)) api.publicHeaders.insert(header);
    }
    if (!api.layers.empty()) api.flags = flagsFor(api.layers);
    const Words calls = api.build(built / "op_api");
    publishPackage(built.path(), request.out);
    fmt::print("Built {} into {}\n", fmt::join(calls, ", "), request.out);
}

}  // namespace belay::cli
