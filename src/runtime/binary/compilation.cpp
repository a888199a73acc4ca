#include "runtime/binary/compilation.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "runtime/binary/command.h"
#include "runtime/binary/scratch_folder.h"
#include "runtime/errors.h"

namespace belay::runtime {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The directive that gives the text after it that name.
std::string lineOneOf(std::string_view name) {
    std::string directive = "#line 1 \"";
    for (const char c : name) {
        const bool isPlain = static_cast<uint8_t>(c) >= ' ' && c != '"' && c != '\\';
        directive += isPlain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<uint8_t>(c));
    }
    return directive + "\"\n";
}

std::string fileOf(const SourceText& source) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    return lineOneOf(source.name) + source.text.substr(source.text.starts_with(kByteOrderMark) ? 3 : 0);
}

// Taking a kernel's address instantiates it, and the compiler notes which kernel each of these variables got.
std::string namingCode(const Words& expressions) {
    std::string code = "\n\n#ifndef __BELAY_DEVICE_PASS__\n";
    for (size_t index = 0; index < expressions.size(); ++index) {
        code += fmt::format("{}extern \"C\" {{ __attribute__((used)) auto* {}{} = {}; }}\n",
                            lineOneOf("name expression"), device::kNamingVariable, index + 1, expressions[index]);
    }
    return code + "#endif\n";
}

// Returns the path of the first. They lie so deep that no `..` in a name leads out of the folder.
fs::path writeSources(const SourceProgram& program, const ScratchFolder& folder) {
    ptrdiff_t depth = 0;
    for (const SourceText& header : std::span(program.sources).subspan(1)) {
        const fs::path name = header.name;
        depth = std::max(depth, std::count(name.begin(), name.end(), ".."));
    }
    fs::path base = "sources";
    while (depth-- > 0) base /= "below";
    for (const SourceText& header : std::span(program.sources).subspan(1))
        folder.write(base / header.name, fileOf(header));
    return folder.write(base / "belay program.asc", fileOf(program.sources[0]) + namingCode(program.nameExpressions));
}

void checkCompileOptions(const Words& options, std::string& log) {
    for (const std::string& option : options) {
        const bool stopsEarly = option == "-c" || option == "-S" || option == "-E" || option == "-M" ||
                                option == "-MM" || option == "-dc" || option == "-lib" || option == "-fsyntax-only";
        if (!option.empty() && !stopsEarly && !option.starts_with("-o")) continue;
        log = fmt::format("error: '{}' is not an option for a compile that gives a binary in memory\n", option);
        refuse(rtc_code::kInvalidOption, "{}", log);
    }
}

aclError codeOfLog(std::string_view log) {
    const auto says = [&](std::string_view part) { return log.find(part) != std::string_view::npos; };
    if (says("undefined reference to") || says("linker command failed")) return rtc_code::kLinking;
    // The driver and clang speak of their command lines without a place in the source.
    const bool isOfCommand =
        log.starts_with("belay: error: ") || log.starts_with("clang") || log.starts_with("error: ");
    if (!isOfCommand) return rtc_code::kCompilation;
    return says("not on PATH") || says("cannot ") || says("signal") ? rtc_code::kFailure : rtc_code::kInvalidOption;
}

}  // namespace

std::string compileProgram(const SourceProgram& program, const Words& options, std::string& log) {
    if (program.sources[0].name.ends_with(".aicpu") || std::ranges::count(options, "-xaicpu") != 0) {
        log = "error: AI CPU kernels cannot be compiled at run time\n";
        refuse(rtc_code::kCompilation, "{}", log);
    }
    checkCompileOptions(options, log);
    const ScratchFolder folder(rtc_code::kFailure);
    const fs::path source = writeSources(program, folder);
    // Line tables keep the sources' names as they were given.
    Words command = {"cc",
                     "--aicore-only",
                     "-Wl,-z,defs",
                     "-std=c++17",
                     "-Xclang",
                     "-fdebug-compilation-dir=.",
                     "-I" + source.parent_path().string(),
                     "-x",
                     "asc",
                     source,
                     "-o",
                     folder / "kernels.o"};
    command.insert(command.end(), options.begin(), options.end());
    const bool succeeded = runBelay(command, folder / "log", rtc_code::kFailure);
    log = contentsOf(folder / "log").value_or("");
    std::optional<std::string> image = contentsOf(folder / "kernels.o");
    if (!succeeded || !image) refuse(codeOfLog(log), "{} does not compile:\n{}", program.sources[0].name, log);
    appendSources(*image, program.sources);
    return std::move(*image);
}

}  // namespace belay::runtime
