#include "cli/package/aclnn_library.h"

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/package/symbols.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFirstPhase = "GetWorkspaceSize";

// A layer may mention operators that have no public source.
std::string refusalsFor(const std::string& library) {
    std::set<std::string> missing = missingSymbolsOf(library);
    std::erase_if(missing, [](const std::string& symbol) {
        return !compiler::startsWithOneOf(symbol, {"_ZN4l0op", "_ZN2op", "_ZN3Ops", "aclnn", "Nnopbase"});
    });
    return missing.empty() ? "" : refusingSource(missing, "refuseFunction");
}

// The vendor generates no call for such an operator either, so its library writes one.
bool canBeGenerated(const Json& described) {
    return std::ranges::none_of(described.at("inputs"),
                                [](const Json& input) { return input.at("kindOnHost") == "none"; });
}

// Programs include these by their names alone, or as an installed toolkit has them.
void publishHeaders(const Paths& headers, const fs::path& folder) {
    for (const fs::path& header : headers) {
        for (const fs::path& target : {folder, folder / "aclnnop"}) {
            fs::create_directories(target);
            compiler::writeFile(target / header.filename(), compiler::readFile(header));
        }
    }
}

}  // namespace

Words AclnnLibrary::build(const fs::path& folder) const {
    const fs::path headers = folder / "include";
    const std::string library = folder / "lib/libcust_opapi.so";
    const compiler::TemporaryFolder inner;
    for (const fs::path& each : {headers, folder / "lib"}) fs::create_directories(each);
    std::string written;
    for (const fs::path& layer : layers) written += compiler::readFile(layer);

    Words sources(layers.begin(), layers.end());
    for (const Json& described : operators) {
        const std::string type = described.at("type");
        // Its parameters depend on the chip, so only a layer can call it.
        if (described.at("inputs").empty() && described.at("outputs").empty()) continue;
        if (compiler::contains(written, "aclnnInner" + type)) {
            sources += writeAclnnSources(described, inner.path(), "aclnnInner");
        } else if (described.value("isAskedFor", true) && (!isInLibrary || canBeGenerated(described)) &&
                   !compiler::contains(written, fmt::format("aclnn{}{}(", type, kFirstPhase))) {
            sources += writeAclnnSources(described, headers);
        }
    }
    if (sources.empty()) return {};
    const std::string objects = inner / "layers.a";
    compile(Words{"-lib", layers.empty() ? "-O2" : "-g1", "-o", objects} + flags +
            Words{"-I" + inner.path(), "-idirafter", headers, "-x", "host-c++"} + sources);
    const Words link = Words{"-shared", "-Wl,-Bsymbolic-functions", "-o", library} +
                       Words{"-Wl,--whole-archive", objects, "-Wl,--no-whole-archive"} + flags;
    compile(link);
    if (const std::string refusals = refusalsFor(library); !refusals.empty()) {
        compiler::writeFile(inner / "refusals.cpp", refusals);
        compile(link + Words{"-x", "host-c++", inner / "refusals.cpp"});
    }
    publishHeaders(publicHeaders, headers);
    publishHeaders(filesUnder(headers, {".h"}), headers);

    Words calls;
    for (const std::string& symbol : symbolsOf(library, "--defined-only")) {
        if (symbol.starts_with("aclnn") && symbol.ends_with(kFirstPhase) && !symbol.starts_with("aclnnInner"))
            calls.push_back(symbol.substr(0, symbol.size() - kFirstPhase.size()));
    }
    return calls;
}

}  // namespace belay::cli
