#include <fmt/format.h>
#include <sys/utsname.h>

#include <filesystem>

#include "chip/families.h"
#include "cli/commands.h"
#include "cli/package/aclnn_library.h"
#include "cli/package/build_request.h"
#include "cli/package/host_library.h"
#include "cli/package/kernel_build.h"
#include "cli/package/kernel_settings.h"
#include "cli/package/sources.h"
#include "compiler/error.h"
#include "compiler/files.h"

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

// True if it is one of the operators that were asked for, whose kernels must compile now.
bool packKernelsOf(const Json& described, const Paths& sources, const BuildRequest& request, const Checkout& checkout,
                   const std::string& folder) {
    const chip::Soc& chosen = request.chosenSoc();
    std::optional<std::pair<Bundle, std::string>> toCheck;
    std::string missing;
    for (const auto& [family, config] : described.at("families").items()) {
        if (chip::socOfFamily(family) == nullptr) continue;
        std::string source =
            findKernelSource(sources, config.at("file"), config.at("entry"), chip::socOfFamily(family)->arch->id);
        if (source.empty()) {
            missing = fmt::format("no op_kernel folder has a {}.cpp, and not just one file defines {}",
                                  config.value("file", ""), config.value("entry", ""));
            continue;
        }
        const fs::path home = checkout.operatorAround(source);
        const StatedSettings settings = kernelSettingsOf(described.at("type"), family, home, checkout.libraryOf(home));
        if (sources.contains(settings.source)) source = settings.source;
        const bool isOtherChips = chip::socOfFamily(family)->arch != chosen.arch;
        if (isOtherChips && request.ofOneChip.contains(home)) continue;
        Bundle bundle =
            bundleOf(described, family, source, settings.options + request.kernelFlags + checkout.kernelFlags(source));
        bundle.binaries = settings.binaries;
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
    if (request.operators.empty() || request.out.empty()) throw Error("the usage is `belay build FOLDER... --out OUT`");
    const Checkout checkout(request.operators, request.hostFlags,
                            fs::weakly_canonical(fs::absolute(request.out)) / "op_impl/headers");
    Paths ownLayers = sourcesOf(request.operators, "op_host", true);
    ownLayers.merge(sourcesOf(request.operators, "op_api", true));
    AclnnLibrary api = {.layers = checkout.withNeededSources(ownLayers, true)};
    const Paths operators = operatorsBehind(api.layers, request.operators, checkout, request.soc);
    auto [hostSources, ofOneChip] = hostSourcesFor(operators, checkout, request.chosenSoc().arch->id);
    hostSources.merge(checkout.withNeededSources(inferenceBehind(api.layers, operators, checkout), false));
    request.ofOneChip = ofOneChip;
    if (hostSources.empty() && api.layers.empty()) throw Error("no op_host folder has a C++ source");

    const compiler::TemporaryFolder built;
    api.operators = Json::array();
    if (!hostSources.empty()) {
        utsname system = {};
        uname(&system);
        const fs::path library =
            fs::path(built / "op_impl/ai_core/tbe/op_tiling/lib/linux") / system.machine / "libcust_opmaster_rt2.0.so";
        buildHostLibrary(hostSources, request.hostFlagsFor(hostSources, checkout) + Words{"-fvisibility=hidden"},
                         checkout, library);
        api.operators = describeOperators({library});
    }
    const Paths kernelSources = sourcesOf(operators, "op_kernel", false);
    for (Json& described : api.operators)
        described["isAskedFor"] =
            packKernelsOf(described, kernelSources, request, checkout, built / "op_impl/ai_core/tbe/kernel");
    for (const fs::path& layer : ownLayers) {
        for (const fs::path& header : filesUnder(layer.parent_path(), {".h"})) {
            if (header.filename().string().starts_with("aclnn")) api.publicHeaders.insert(header);
        }
    }
    api.isInLibrary = !checkout.libraryOf(*request.operators.begin()).empty();
    if (!api.layers.empty()) api.flags = request.hostFlagsFor(api.layers, checkout);
    const Words calls = api.build(built / "op_api");
    publishPackage(built.path(), request.out);
    fmt::print("Built {} into {}\n", fmt::join(calls.empty() ? Words{"the kernels"} : calls, ", "), request.out);
}

}  // namespace belay::cli
