#include "cli/package/sources.h"

#include <fmt/format.h>

#include "chip/families.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

bool says(const fs::path& source, std::string_view text) {
    return compiler::contains(compiler::readFile(source), text);
}
bool registersTiling(const fs::path& source) { return says(source, "IMPL_OP") && says(source, ".Tiling("); }

// Those of Belay's that the definitions name.
std::set<std::string_view> familiesOf(const Paths& operators) {
    std::set<std::string_view> families;
    for (const fs::path& source : sourcesOf(operators, "op_host", false)) {
        const std::string text = compiler::readFile(source);
        for (const auto& [family, socs] : chip::kFamilies) {
            if (compiler::contains(text, "AddConfig") && compiler::contains(text, fmt::format("\"{}\"", family)))
                families.insert(family);
        }
    }
    return families;
}

// Such as op_host/arch35. Empty for a source that serves all chips.
fs::path chipFolderOf(const fs::path& source) {
    for (fs::path folder = source.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
        if (folder.parent_path().filename() == "op_host" && folder.filename().string().starts_with("arch"))
            return folder;
    }
    return {};
}

// The vendor builds a library for each chip, from only that chip's folder.
void dropOtherChips(HostSources& sources, const Checkout& checkout, chip::Arch chosen) {
    Paths registering;
    for (const fs::path& source : sources.files) {
        if (const fs::path folder = chipFolderOf(source); !folder.empty() && registersTiling(source))
            registering.insert(folder);
    }
    for (const fs::path& own : registering) {
        if (!isFolderOf(own, chosen)) continue;
        const auto isRivals = [&](const fs::path& source) {
            const fs::path folder = chipFolderOf(source);
            return folder != own && folder.parent_path() == own.parent_path() && registering.contains(folder);
        };
        if (std::erase_if(sources.files, isRivals) != 0) sources.ofOneChip.insert(checkout.operatorAround(own));
    }
}

}  // namespace

bool isFolderOf(const fs::path& folder, chip::Arch arch) {
    const std::string name = folder.filename();
    return arch == chip::Arch::Dav3510 ? name == "arch35" : compiler::isOneOf(name, {"arch22", "arch32"});
}

Paths sourcesOf(const Paths& operators, const char* part, bool isLayer) {
    Paths sources;
    for (const fs::path& folder : operators) {
        for (const fs::path& file : filesUnder(folder / part, {".cpp", ".cc", ".asc"})) {
            if (isInAclnnLayer(file.lexically_relative(folder)) == isLayer) sources.insert(file);
        }
    }
    return sources;
}

std::string findKernelSource(const Paths& sources, const std::string& file, const std::string& entry, chip::Arch arch) {
    compiler::Words named;
    compiler::Words mentioning;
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

Paths operatorsBehind(const Paths& layers, const Paths& askedFor, const Checkout& checkout, const chip::Soc* soc) {
    const std::set<std::string_view> own = familiesOf(askedFor);
    const auto counts = [&](std::string_view family) {
        return soc != nullptr ? chip::isOfFamily(*soc, family) : own.empty() || own.contains(family);
    };
    Paths found = askedFor;
    for (const fs::path& layer : layers) {
        for (const fs::path& folder : checkout.operatorsOf(layer)) {
            if (!sourcesOf({folder}, "op_kernel", false).empty() && std::ranges::any_of(familiesOf({folder}), counts))
                found.insert(folder);
        }
    }
    return found;
}

Paths inferenceBehind(const Paths& layers, const Paths& launched, const Checkout& checkout) {
    Paths found;
    for (const fs::path& layer : layers) {
        const Paths named = checkout.operatorsOf(layer);
        const auto isLaunched = [&](const fs::path& folder) { return launched.contains(folder); };
        if (std::ranges::any_of(named, isLaunched) && says(layer, "INFER_SHAPE("))
            found.merge(sourcesOf(named, "op_host", false));
    }
    std::erase_if(found, [](const fs::path& source) { return !source.stem().string().ends_with("_infershape"); });
    return found;
}

// An operator may share another's tiling code, which is then needed whole, or leave all of its tiling to another.
HostSources hostSourcesFor(Paths operators, const Checkout& checkout, chip::Arch chosen) {
    for (const fs::path& folder : Paths(operators)) {
        const Paths own = filesUnder(folder / "op_host", {".cpp", ".h"});
        const bool tiles = std::ranges::any_of(
            own, [](const fs::path& file) { return !isInAclnnLayer(file) && says(file, "Tiling("); });
        for (const fs::path& other : checkout.statedDependencies(folder)) {
            const std::string itsHeaders = fmt::format("/{}/op_host/", other.filename().string());
            if (!tiles || std::ranges::any_of(own, [&](const fs::path& file) { return says(file, itsHeaders); }))
                operators.insert(other);
        }
    }
    HostSources sources;
    for (size_t known = 0; known != operators.size();) {
        known = operators.size();
        Paths own = sourcesOf(operators, "op_host", false);
        std::erase_if(own, [&](const fs::path& source) { return checkout.isOnlyBuiltIfStated(source); });
        for (const fs::path& folder : operators) own.merge(checkout.statedSources(folder));
        // Only a graph calls such a function.
        std::erase_if(own, [](const fs::path& source) { return says(source, ".OpExecuteFunc("); });
        sources.files = checkout.withNeededSources(own, false);
        for (const fs::path& source : sources.files) operators.insert(checkout.operatorAround(source));
        operators.erase(fs::path());
    }
    dropOtherChips(sources, checkout, chosen);
    return sources;
}

}  // namespace belay::cli
