#include "compiler/toolchain.h"

#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::compiler {
namespace {

std::string resolveLinks(const std::string& path) {
    char resolved[PATH_MAX];
    if (realpath(path.c_str(), resolved) == nullptr) throw Error("cannot find {}: {}", path, std::strerror(errno));
    return resolved;
}

std::string findHostCompiler() {
    const std::string chosen = environmentVariable("BELAY_CXX");
    std::string path = findProgram(chosen.empty() ? "g++" : chosen);
    if (!path.empty()) return path;
    if (!chosen.empty()) throw Error("BELAY_CXX names {}, which is not a program", chosen);
    throw Error("g++ is not on PATH; install it, or name another compiler in BELAY_CXX");
}

// The last flag with this prefix, or empty.
std::string lastFlag(const Words& flags, std::initializer_list<std::string_view> prefixes) {
    const auto found =
        std::find_if(flags.rbegin(), flags.rend(), [&](auto& f) { return startsWithOneOf(f, prefixes); });
    return found == flags.rend() ? "" : *found;
}

// -fpermissive would also let through mistakes that the chip's compiler refuses, so it is used only when every error
// is about something that compiler accepts.
bool onlyHostObjects(std::string_view diagnostics) {
    bool found = false;
    for (const std::string_view line : split(diagnostics, '\n')) {
        if (!contains(line, "error: ")) continue;
        if (!contains(line, "loses precision") && !contains(line, "loses information") &&
            !contains(line, "changes meaning of")) {
            return false;
        }
        found = true;
    }
    return found;
}

// Turns the "(2 + __belay_name_FORMAT_ND)" of belay/graph/keep_names.h back into FORMAT_ND.
std::string withNamesRestored(std::string_view text) {
    constexpr std::string_view kMarker = " + __belay_name_";
    std::string restored;
    restored.reserve(text.size());
    for (size_t at = text.find(kMarker); at != text.npos; at = text.find(kMarker)) {
        const size_t open = text.rfind('(', at);
        const size_t close = text.find(')', at);
        if (open == text.npos || close == text.npos) break;
        restored.append(text.substr(0, open));
        // Parentheses need no blank to keep them apart from a word.
        if (!restored.empty() && std::isalnum(static_cast<unsigned char>(restored.back()))) restored += ' ';
        restored.append(text.substr(0, close).substr(at + kMarker.size()));
        text.remove_prefix(close + 1);
        if (!text.empty() && std::isalnum(static_cast<unsigned char>(text.front()))) restored += ' ';
    }
    return restored.append(text);
}

}  // namespace

Installation Installation::ofThisProgram() { return {folderOf(folderOf(resolveLinks("/proc/self/exe")))}; }

Toolchain::Toolchain(Installation installation, Target target, Arguments arguments)
    : installation_(std::move(installation)),
      target_(std::move(target)),
      arguments_(std::move(arguments)),
      hostCompiler_(findHostCompiler()),
      headerFolder_(resolveLinks(installation_.headers())),
      isClang_(contains(nameOf(hostCompiler_) + nameOf(resolveLinks(hostCompiler_)), "clang")) {}

// Belay's defaults, then the user's flags, then what findings depend on.
Words Toolchain::codeFlags() const {
    const std::string debug = lastFlag(arguments_.commonFlags, {"-g"});
    const bool wantsDebugInfo = !debug.empty() && debug != "-g0";
    const bool isLibrary = arguments_.goal == Goal::StaticLibrary ||
                           std::any_of(arguments_.inputs.begin(), arguments_.inputs.end(), [](const Input& input) {
                               return isOneOf(input.word, {"-shared", "--shared"});
                           });

    Words flags = {"-std=gnu++17",
                   wantsDebugInfo ? "-O0" : "-O1",
                   "-pthread",
                   "-fno-semantic-interposition",
                   "-fstack-clash-protection",
                   "-Wno-narrowing"};
    // Compilers fuse a product with a sum wherever the CPU can, and results would then depend on the host.
    flags.emplace_back("-ffp-contract=off");
#ifdef __aarch64__
    // This CPU does not trap on a division by zero. libbelay.so answers the call that the check makes.
    flags.emplace_back("-fsanitize=integer-divide-by-zero");
#endif
    if (isLibrary) flags.emplace_back("-fPIC");
    flags += arguments_.languageFlags;
    flags += arguments_.commonFlags;
    if (!wantsDebugInfo) flags.emplace_back(isClang_ ? "-gline-tables-only" : "-g1");
    // Kernels pun types, and carry pragmas for the chip's compiler. Device code is told apart section by section.
    flags += {"-fno-strict-aliasing", "-Wno-unknown-pragmas", "-Wno-psabi",
              "-ffunction-sections",  "-fdata-sections",      "-fno-lto"};
    // A call site is a return address, so every call must return, and to a place of its own.
    flags.emplace_back("-fno-optimize-sibling-calls");
    if (isClang_) {
        flags += {"-mllvm",
                  "-enable-tail-merge=false",
                  "-mllvm",
                  "-simplifycfg-sink-common=false",
                  "-mllvm",
                  "-simplifycfg-hoist-common=false",
                  "-fno-addrsig",
                  "-Qunused-arguments",
                  "-Wno-unused-lambda-capture",
                  "-Wno-parentheses-equality",
                  "-Wno-tautological-compare",
                  "-gdwarf-aranges"};
    } else {
        // The comments that excuse a fall-through are gone after preprocessing.
        flags += {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf", "-Wno-implicit-fallthrough"};
        // With this analysis g++ 12.2 can miss that an argument is read.
        flags.emplace_back("-fno-ipa-modref");
    }
    return flags;
}

Words Toolchain::preprocessCommand(device::CoreKind core) const {
    const char* const kind = core == device::CoreKind::Cube ? "CUBE" : "VEC";
    Words command = {hostCompiler_,
                     "-E",
                     "-D__BELAY_CC__",
                     "-D__CCE__",
                     "-D__CCE_IS_AICORE__",
                     fmt::format("-D__NPU_ARCH__={}", target_.arch),
                     fmt::format("-D__CCE_AICORE__={}", target_.aiCore),
                     fmt::format("-D__DAV_{}__", kind),
                     fmt::format("-D__DAV_C{}_{}__", target_.aiCore, kind),
                     "-include",
                     headerFolder_ + "/belay/language.h",
                     "-include",
                     headerFolder_ + "/belay/builtin_values.h"};
    for (const std::string& macro : target_.macros) command.push_back("-D" + macro);
    if (arguments_.isKernelTest) {
        command += {"-D__CCE_KT_TEST__=1", "-DASCENDC_CPU_DEBUG=1"};
        command += {"-include", headerFolder_ + "/belay/project/kernel_test.h"};
    }
    if (!arguments_.tilingHeaders.empty()) command += {"-include", headerFolder_ + "/belay/project/shared_records.h"};
    for (const std::string& header : arguments_.tilingHeaders) command += {"-include", header};
    // Without these macros, an #if before the kernel's headers would find every type equal to every other.
    const Words defined = valuesOf(arguments_.preprocessorFlags, "-D");
    const bool isOperatorKernel = std::ranges::any_of(defined, [](auto& m) { return m.starts_with("ORIG_DTYPE_"); });
    if (isOperatorKernel) command.emplace_back("-DBELAY_TYPE_ID(number,name)=number");
    if (isOperatorKernel ||
        std::ranges::any_of(defined, [](auto& m) { return contains(m, "=DT_") || contains(m, "=FORMAT_"); })) {
        command += {"-include", headerFolder_ + "/belay/project/type_ids.h"};
    }
    command += codeFlags();
    command += arguments_.preprocessorFlags;
    // Moving /usr/include forward would break the standard library's #include_next.
    if (headerFolder_ != "/usr/include") command += {"-isystem", headerFolder_};
    // Kernels name these headers with and without their folder.
    command += {"-isystem", headerFolder_ + "/basic_api"};
    return command += {"-x", "c++"};
}

Words Toolchain::compileCommand(bool hasTwoBuilds) const {
    Words command = {hostCompiler_};
    // A static variable that one build never reads, or never writes, may still be used by the other.
    if (hasTwoBuilds && !isClang_) command += {"-fno-ipa-reference-addressable", "-fno-ipa-reference"};

    // Diagnostics pass through a pipe, where the compiler would choose no colour.
    if (isatty(STDERR_FILENO) && !isOneOf(environmentVariable("TERM"), {"", "dumb"})) {
        command.emplace_back("-fdiagnostics-color=always");
    }
    command += codeFlags();
    // clang has no flag for that but this one.
    if (hasTwoBuilds && isClang_) command.emplace_back("-O0");
    return command;
}

Words Toolchain::otherSourceCommand() const {
    Words command = {hostCompiler_, "-fPIC"};
    command += arguments_.commonFlags;
    command += arguments_.preprocessorFlags;
    return command += {"-idirafter", headerFolder_};
}

Words Toolchain::partialLinkCommand() const { return {hostCompiler_, "-r", "-nostdlib", "-Wl,--build-id=none"}; }

Words Toolchain::linkCommand(const Words& inputs) const {
    Words command = {hostCompiler_, "-pthread"};
    command += arguments_.commonFlags;
    command += inputs;
    // -Xlinker, because -Wl would split a path at its commas.
    return command += {"-L" + installation_.libraries(),
                       "-L" + installation_.ascendHome() + "/lib64",
                       "-lbelay",
                       "-Xlinker",
                       "-rpath",
                       "-Xlinker",
                       installation_.libraries()};
}

void Toolchain::show(const Words& command) const {
    if (!arguments_.verbose) return;
    std::string line;
    for (const std::string& word : command) line += " " + quoteForShell(word);
    fmt::print(stderr, "{}\n", line);
}

void Toolchain::run(const Words& command) const {
    show(command);
    runTool(command);
}

std::string Toolchain::runPreprocessor(const Words& command) const {
    show(command);
    ToolResult result = runToolForOutput(command);
    if (result.status != 0) throw ToolFailure{result.status};
    return withNamesRestored(result.text);
}

void Toolchain::runLinker(Words command, const std::string& output) const {
    show(command += {"-o", output});
    const ToolResult result = runToolQuietly(command);
    for (const int cause : {ENOSPC, EDQUOT, EFBIG, EROFS}) {
        // clang lets the limit on file size kill its linker.
        const bool isCause = contains(result.text, std::strerror(cause)) ||
                             (cause == EFBIG && contains(result.text, strsignal(SIGXFSZ)));
        if (result.status == 0 || !isCause) continue;
        std::fputs(result.text.c_str(), stderr);
        throw Error("cannot write {}: {}", output, std::strerror(cause));
    }
    report(result);
}

ToolResult Toolchain::runCompiler(Words command) const {
    show(command);
    ToolResult result = runToolQuietly(command);
    if (result.status == 0 || !onlyHostObjects(result.text)) return result;
    show(command += {isClang_ ? "-fms-extensions" : "-fpermissive", "-Wno-error"});
    return runToolQuietly(command);
}

std::string quoteForShell(std::string_view word) {
    const auto isPlain = [](unsigned char c) { return std::isalnum(c) || contains("+,-./:=@_", std::string(1, c)); };
    if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain)) return std::string(word);
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

}  // namespace belay::compiler
