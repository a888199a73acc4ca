#include "cli/package/host_library.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/package/symbols.h"
#include "cli/target.h"
#include "compiler/files.h"
#include "compiler/program_cache.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

// Such as "Save(". Empty for a variable.
std::string lastNameOf(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> whole(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                       std::free);
    std::string_view name = whole ? whole.get() : "";
    if (!compiler::contains(name, "(")) return "";
    name = name.substr(0, name.find_first_of("(["));
    return std::string(name.substr(name.rfind(':') + 1)) + "(";
}

// Of the functions in the libraries' own namespaces.
std::set<std::string> missingFunctionsOf(const fs::path& library) {
    std::set<std::string> missing = missingSymbolsOf(library);
    std::erase_if(missing, [](const std::string& symbol) {
        return lastNameOf(symbol).empty() ||
               !compiler::startsWithOneOf(symbol, {"_ZN8optiling", "_ZNK8optiling", "_ZN3Ops", "_ZNK3Ops", "_ZN3ops",
                                                   "_ZN12tuningtiling", "_ZNK12tuningtiling"});
    });
    return missing;
}

}  // namespace

void buildHostLibrary(const Paths& sources, const Words& flags, const Checkout& checkout, const fs::path& library) {
    fs::create_directories(library.parent_path());
    std::map<Words, Words> byLibrary;
    for (const fs::path& source : sources) byLibrary[checkout.flagsOfOtherLibrary(source)].push_back(source);
    const Words asHostCode = {"-g1", "-x", "host-c++"};
    // The cache knows a command by its words, so what differs from link to link goes into archives that keep their
    // names.
    const compiler::CacheEntry archives("archives for " + checkout.generatedFolder().string());
    archives.beginChange();
    Words command = {"-shared"};
    for (const auto& [itsFlags, itsSources] : byLibrary) {
        if (itsFlags.empty()) continue;
        const std::string objects = archives / fmt::format("{}.a", command.size());
        compile(Words{"-lib", "-o", objects} + itsFlags + flags + asHostCode + itsSources);
        command += {"-Wl,--whole-archive", objects, "-Wl,--no-whole-archive"};
    }
    const std::string spare = archives / "spare.a";
    command += asHostCode + byLibrary[{}] + flags + Words{"-x", "none", spare};
    const auto link = [&] {
        compiler::writeFile(library, compiler::readFile(compiler::buildWithCache(toolchainFor(command), command).path));
        return missingFunctionsOf(library);
    };
    const compiler::TemporaryFolder scratch;
    const auto addToSpare = [&](const fs::path& source) {
        const std::string object = scratch / (source.stem().string() + ".o");
        const Words compiling = Words{compiler::Installation::ofThisProgram().command(), "cc", "-c", "-o", object};
        if (compiler::runToolQuietly(compiling + flags + asHostCode + Words{source}).status != 0) return false;
        compiler::runTool({"ar", "rs", spare, object});
        return true;
    };

    compiler::writeFile(spare, "!<arch>\n");
    std::set<std::string> missing = link();
    // Some common sources are only for a library's other ways to build, so one that does not compile is left out.
    bool isAdded = false;
    for (const fs::path& source : missing.empty() ? Paths() : checkout.commonHostSources()) {
        const std::string text = compiler::readFile(source);
        const auto mayDefine = [&](const std::string& symbol) { return compiler::contains(text, lastNameOf(symbol)); };
        if (!sources.contains(source) && std::ranges::any_of(missing, mayDefine)) isAdded |= addToSpare(source);
    }
    if (isAdded) missing = link();
    if (!missing.empty() && !checkout.libraryOf(sources.begin()->parent_path()).empty()) {
        compiler::writeFile(scratch / "refusals.cpp", refusingSource(missing, "refuseHostFunction"));
        if (addToSpare(scratch / "refusals.cpp")) link();
    }
    archives.endChange();
    archives.markUsed();
}

}  // namespace belay::cli
