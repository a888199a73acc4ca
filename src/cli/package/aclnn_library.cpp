#include "cli/package/aclnn_library.h"

#include <fmt/format.h>

#include "cli/commands.h"
#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/toolchain.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFirstPhase = "GetWorkspaceSize";

std::set<std::string> symbolsOf(const std::string& library, const char* kind) {
    const compiler::ToolResult listed = compiler::runToolForOutput({"nm", "-D", "-j", kind, library});
    if (listed.status != 0) throw compiler::Error("nm cannot read {}", library);
    const std::vector<std::string_view> names = compiler::split(listed.text, '\n');
    return {names.begin(), names.end()};
}

// A layer may mention operators that have no public source. Only a call that reaches one fails.
std::string refusalsFor(const std::string& library) {
    const std::set<std::string> belays =
        symbolsOf(compiler::Installation::ofThisProgram().libraries() + "/libbelay.so.0", "--defined-only");
    std::string source;
    for (const std::string& symbol : symbolsOf(library, "--undefined-only")) {
        if (!compiler::startsWithOneOf(symbol, {"_ZN4l0op", "_ZN2op", "_ZN3Ops", "aclnn", "Nnopbase"}) ||
            belays.contains(symbol))
            continue;
        source += fmt::format(
            "extern \"C\" [[gnu::visibility(\"hidden\")]] void {0}() {{ belay::opdev::refuseFunction(\"{0}\"); }}\n",
            symbol);
    }
    return source.empty() ? "" : "#include \"belay/opdev/handles.h\"\n" + source;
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
        } else if (described.value("isAskedFor", true) &&
                   !compiler::contains(written, fmt::format("aclnn{}{}(", type, kFirstPhase))) {
            sources += writeAclnnSources(described, headers);
        }
    }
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
