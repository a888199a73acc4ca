#include "cli/package/symbols.h"

#include <fmt/format.h>

#include "compiler/error.h"
#include "compiler/toolchain.h"

namespace belay::cli {

std::set<std::string> symbolsOf(const std::string& library, const char* kind) {
    const compiler::ToolResult listed = compiler::runToolForOutput({"nm", "-D", "-j", kind, library});
    if (listed.status != 0) throw compiler::Error("nm cannot read {}", library);
    const std::vector<std::string_view> names = compiler::split(listed.text, '\n');
    return {names.begin(), names.end()};
}

std::set<std::string> missingSymbolsOf(const std::string& library) {
    const std::set<std::string> belays =
        symbolsOf(compiler::Installation::ofThisProgram().libraries() + "/libbelay.so.0", "--defined-only");
    std::set<std::string> missing = symbolsOf(library, "--undefined-only");
    // The system's have versions.
    std::erase_if(
        missing, [&](const std::string& symbol) { return belays.contains(symbol) || compiler::contains(symbol, "@"); });
    return missing;
}

std::string refusingSource(const std::set<std::string>& symbols, const char* refusal) {
    std::string source = "#include \"belay/opdev/handles.h\"\n";
    for (const std::string& symbol : symbols)
        source +=
            fmt::format("extern \"C\" [[gnu::visibility(\"hidden\")]] void {0}() {{ belay::opdev::{1}(\"{0}\"); }}\n",
                        symbol, refusal);
    return source;
}

}  // namespace belay::cli
