#include "framework/package/catalog.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <ranges>
#include <set>

#include "belay/acl/package_call.h"
#include "chip/families.h"
#include "runtime/binary/scratch_folder.h"
#include "runtime/immortal.h"
#include "runtime/session.h"

namespace belay::package {
namespace {

namespace fs = std::filesystem;

struct EmbeddedKernel {
    std::string type;
    std::string family;
    std::string_view sources;
};

struct Catalog {
    os::ForkSafe<> mutex;
    std::map<fs::path, project::Registry> registries;
    std::map<std::string, PackagedOperator> found;  // by all that the search depends on
};

// Filled before main, or while a library loads.
std::vector<EmbeddedKernel>& embeddedKernels() { return runtime::immortal<std::vector<EmbeddedKernel>>(); }

std::string variableOrEmpty(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::vector<std::string> partsOf(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (const auto part : std::views::split(text, separator)) {
        if (!part.empty()) parts.emplace_back(part.begin(), part.end());
    }
    return parts;
}

// In the order of their names. None if the folder is not there.
std::vector<fs::path> entriesOf(const fs::path& folder) {
    std::error_code absent;
    std::vector<fs::path> entries(fs::directory_iterator(folder, absent), {});
    std::ranges::sort(entries);
    return entries;
}

// Its library is PACKAGE/op_api/lib/libcust_opapi.so.
std::optional<fs::path> packageOf(const void* caller) {
    Dl_info library = {};
    if (caller == nullptr || dladdr(caller, &library) == 0) return {};
    return fs::weakly_canonical(library.dli_fname).parent_path().parent_path().parent_path();
}

std::vector<fs::path> packageFolders(const void* caller) {
    std::vector<fs::path> folders;
    for (const std::string& folder : partsOf(variableOrEmpty("ASCEND_CUSTOM_OPP_PATH"), ':'))
        folders.emplace_back(folder);
    if (const std::optional own = packageOf(caller)) folders.push_back(*own);
    const std::string opp = variableOrEmpty("ASCEND_OPP_PATH");
    if (opp.empty()) return folders;
    constexpr std::string_view kOrder = "load_priority=";
    for (const std::string& line : partsOf(runtime::contentsOf(opp + "/vendors/config.ini").value_or(""), '\n')) {
        if (!line.starts_with(kOrder)) continue;
        for (const std::string& name : partsOf(line.substr(kOrder.size()), ','))
            folders.push_back(fs::path(opp) / "vendors" / name);
    }
    return folders;
}

// By family. A kernel is FAMILY/OPERATOR/TYPE_SUFFIX.o, and all those of one build hold the same sources.
std::map<std::string, fs::path> kernelFilesIn(const fs::path& package, const std::string& type) {
    std::map<std::string, fs::path> files;
    for (const fs::path& family : entriesOf(package / "op_impl/ai_core/tbe/kernel")) {
        for (const fs::path& folder : entriesOf(family)) {
            for (const fs::path& file : entriesOf(folder)) {
                const std::string name = file.filename();
                if (file.extension() != ".o" || name.substr(0, name.rfind('_')) != type) continue;
                fs::path& newest = files[family.filename()];
                if (newest.empty() || fs::last_write_time(file) > fs::last_write_time(newest)) newest = file;
            }
        }
    }
    return files;
}

project::Registry& registryOf(Catalog& catalog, const fs::path& package) {
    const auto [entry, isNew] = catalog.registries.try_emplace(fs::weakly_canonical(package));
    // The tiling library comes last, so that its functions win.
    for (const char* part : {"op_proto/lib/linux", "op_impl/ai_core/tbe/op_tiling/lib/linux"}) {
        for (const fs::path& platform : entriesOf(package / part)) {
            for (const fs::path& library : entriesOf(platform)) loadHostCode(library, entry->second);
        }
    }
    return entry->second;
}

PackagedOperator searchFor(Catalog& catalog, const std::string& type, const void* caller) {
    const chip::Soc& soc = runtime::currentSoc();
    std::set<std::string> otherFamilies;
    for (const EmbeddedKernel& kernel : embeddedKernels()) {
        if (kernel.type != type) continue;
        if (chip::isOfFamily(soc, kernel.family))
            return {type, &project::Registry::ofProgram(), std::string(kernel.sources)};
        otherFamilies.insert(kernel.family);
    }
    std::vector<std::string> searched;
    for (const fs::path& package : packageFolders(caller)) {
        searched.push_back(package);
        for (const auto& [family, file] : kernelFilesIn(package, type)) {
            otherFamilies.insert(family);
            if (!chip::isOfFamily(soc, family)) continue;
            project::Registry& own = registryOf(catalog, package);
            // A program may have linked the package's host code itself.
            return {type, own.findDefinition(type) != nullptr ? &own : &project::Registry::ofProgram(),
                    runtime::contentsOf(file).value_or("")};
        }
    }
    if (!otherFamilies.empty()) {
        runtime::refuse(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                        "{} has kernels for {}, but the device is {}; BELAY_SOC chooses another", type,
                        fmt::join(otherFamilies, ", "), soc.name);
    }
    runtime::refuse(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                    "no package has a kernel of {}; build one with its binaries and install it, or name it in "
                    "ASCEND_CUSTOM_OPP_PATH. Searched: [{}]",
                    type, fmt::join(searched, ", "));
}

}  // namespace

void loadHostCode(const std::string& library, project::Registry& into) {
    into.collect([&] {
        if (dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) == nullptr)
            runtime::refuse(ACLNN_ERR_INNER, "cannot load the operators' host code: {}", dlerror());
    });
}

const PackagedOperator& findOperator(const std::string& type, const void* caller) {
    const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}", type, caller, runtime::currentSoc().name,
                                        variableOrEmpty("ASCEND_CUSTOM_OPP_PATH"), variableOrEmpty("ASCEND_OPP_PATH"));
    auto& catalog = runtime::immortal<Catalog>();
    const std::lock_guard lock(catalog.mutex);
    if (const auto known = catalog.found.find(key); known != catalog.found.end()) return known->second;
    PackagedOperator found = searchFor(catalog, type, caller);
    if (found.registry->findDefinition(type) == nullptr)
        runtime::refuse(ACLNN_ERR_INNER, "the package has a kernel of {}, but its host code has no OP_ADD for it",
                        type);
    found.binaries = binariesIn(found.kernelSources);
    return catalog.found[key] = std::move(found);
}

project::Registry* findInferenceAlone(const std::string& type, const void* caller) {
    const std::optional own = packageOf(caller);
    const auto isForThisSoc = [](const auto& kernel) { return chip::isOfFamily(runtime::currentSoc(), kernel.first); };
    if (!own || std::ranges::any_of(kernelFilesIn(*own, type), isForThisSoc)) return nullptr;
    auto& catalog = runtime::immortal<Catalog>();
    const std::lock_guard lock(catalog.mutex);
    project::Registry& registry = registryOf(catalog, *own);
    return registry.findHostFunctions(type) != nullptr ? &registry : nullptr;
}

}  // namespace belay::package

bool belayEmbedKernel(const char* type, const char* family, const char* begin, const char* end) {
    belay::package::embeddedKernels().push_back({type, family, {begin, end}});
    return true;
}
