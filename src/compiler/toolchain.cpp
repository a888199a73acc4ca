#include "compiler/toolchain.h"

#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/plugin_protocol.h"

namespace belay::compiler {
namespace {

std::string resolveLinks(const std::string& path) {
    char resolved[PATH_MAX];
    if (realpath(path.c_str(), resolved) == nullptr) throw Error("cannot find {}: {}", path, std::strerror(errno));
    return resolved;
}

std::string findFrontEnd() {
    std::string path = findProgram("clang++-19");
    if (path.empty()) throw Error("clang++-19 is not on PATH; install the package clang-19");
    return path;
}

// What one compiler instruments needs that compiler's libraries, and g++ refuses the flags that only clang has.
bool needsClangThroughout(const Words& flags) {
    return std::ranges::any_of(flags, [](const std::string& flag) {
        return startsWithOneOf(
                   flag, {"-fsanitize=", "--coverage", "-coverage", "-fprofile-arcs", "-fprofile-instr-", "-MJ"}) ||
               startsWithOneOf(
                   flag, {"-ferror-limit", "-fcolor-diagnostics", "-fno-color-diagnostics", "-fno-crash-diagnostics",
                          "-fconstexpr-steps", "-fbracket-depth", "-fmacro-backtrace-limit", "-ftime-trace",
                          "-Qunused-arguments", "-Xclang", "-Weverything"});
    });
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

// Diagnostics pass through a pipe, where a compiler would choose no colour.
Words colourFlags() {
    const bool hasColour = isatty(STDERR_FILENO) && !isOneOf(environmentVariable("TERM"), {"", "dumb"});
    return hasColour ? Words{"-fdiagnostics-color=always"} : Words{};
}

}  // namespace

Installation Installation::ofThisProgram() { return {folderOf(folderOf(resolveLinks("/proc/self/exe")))}; }

Toolchain::Toolchain(Installation installation, Target target, Arguments arguments)
    : installation_(std::move(installation)),
      target_(std::move(target)),
      arguments_(std::move(arguments)),
      frontEnd_(findFrontEnd()),
      hostCompiler_(needsClangThroughout(arguments_.commonFlags) ? frontEnd_ : findHostCompiler()),
      headerFolder_(resolveLinks(installation_.headers())) {}

// Belay's defaults, then the user's flags, then what findings depend on.
Words Toolchain::codeFlags(bool isClang) const {
    const std::string debug = lastFlag(arguments_.commonFlags, {"-g"});
    const bool wantsDebugInfo = !debug.empty() && debug != "-g0";
    const bool isLibrary = arguments_.goal == Goal::StaticLibrary || arguments_.isDeviceOnly ||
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
    // Cores run on several threads.
    if (!lastFlag(arguments_.commonFlags, {"--coverage", "-coverage", "-fprofile-"}).empty())
        flags.emplace_back("-fprofile-update=atomic");
    // A kernel may declare `inline` twice, and the flags may have been written for g++.
    if (isClang)
        flags += {"-Qunused-arguments",
                  "-Wno-duplicate-decl-specifier",
                  "-Wno-missing-template-arg-list-after-template-kw",
                  "-Wno-enum-constexpr-conversion",
                  "-Wno-unknown-warning-option",
                  "-Wno-ignored-optimization-argument"};
    if (isLibrary) flags.emplace_back("-fPIC");
    flags += colourFlags();
    flags += arguments_.languageFlags;
    flags += arguments_.commonFlags;
    // Without the second, clang names only the functions in which it has inlined others.
    if (!wantsDebugInfo) flags += isClang ? Words{"-gline-tables-only", "-fdebug-info-for-profiling"} : Words{"-g1"};
    // Kernels pun types, and carry pragmas for the chip's compiler.
    flags += {"-fno-strict-aliasing", "-Wno-unknown-pragmas", "-Wno-psabi", "-fno-lto"};
    // A call site is a return address, so every call must return, and to a place of its own.
    flags.emplace_back("-fno-optimize-sibling-calls");
    if (!isClang) return flags += {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"};
    return flags +=
           {"-mllvm",          "-enable-tail-merge=false",        "-mllvm",       "-simplifycfg-sink-common=false",
            "-mllvm",          "-simplifycfg-hoist-common=false", "-fno-addrsig", "-gdwarf-aranges",
            "-Wno-pass-failed"};
}

Words Toolchain::coreMacros(device::CoreKind core) const {
    const char* const kind = core == device::CoreKind::Cube ? "CUBE" : "VEC";
    return {fmt::format("__DAV_{}__", kind), fmt::format("__DAV_C{}_{}__", target_.aiCore, kind)};
}

// The macros and headers of Ascend C, and the user's.
Words Toolchain::dialectFlags() const {
    const bool isArchStated = !arguments_.arch.empty() || !arguments_.soc.empty();
    Words command = {"-D__BELAY_CC__",
                     "-D__CCE__",
                     "-D__CCE_IS_AICORE__",
                     fmt::format("-D__NPU_ARCH__={}", target_.arch),
                     fmt::format("-D__BELAY_STATED_ARCH__={}", isArchStated ? target_.arch : 0),
                     fmt::format("-D__BELAY_STATED_SOC__=\"{}\"", arguments_.soc),
                     fmt::format("-D__CCE_AICORE__={}", target_.aiCore),
                     "-include",
                     headerFolder_ + "/belay/language.h",
                     "-include",
                     headerFolder_ + "/belay/builtin_values.h"};
    for (const std::string& macro : target_.macros + coreMacros(device::CoreKind::Vector))
        command.push_back("-D" + macro);
    if (!arguments_.stubHeaders.empty()) command.emplace_back("-D__BELAY_LAUNCH_STUBS__");
    if (arguments_.isSimt) command.emplace_back("-D__NPU_COMPILER_INTERNAL_PURE_SIMT__");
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
    command += arguments_.preprocessorFlags;
    // Moving /usr/include forward would break the standard library's #include_next.
    if (headerFolder_ != "/usr/include") command += {"-isystem", headerFolder_};
    // Kernels name these headers with and without their folder.
    command += {"-isystem", headerFolder_ + "/basic_api", "-idirafter", headerFolder_ + "/adv_api"};
    return command += {"-x", "c++"};
}

Words Toolchain::pluginOptions() const {
    const bool isLibraryKernel = std::ranges::count(arguments_.preprocessorFlags, "-DBELAY_LIBRARY_KERNEL") != 0;
    Words options = {"headers=" + headerFolder_,
                     fmt::format("arch={}", target_.arch),
                     fmt::format("ub-bytes={}", target_.ubBytes),
                     fmt::format("auto-sync={:d}", arguments_.autoSync),
                     fmt::format("discard-cache={:d}", arguments_.discardsCache),
                     fmt::format("library-kernel={:d}", isLibraryKernel),
                     fmt::format("kernel-test={:d}", arguments_.isKernelTest),
                     fmt::format("simt={:d}", arguments_.isSimt),
                     fmt::format("count-lines={:d}", arguments_.countsLines && !isLibraryKernel),
                     fmt::format("watch-floats={:d}", arguments_.watchesFloats && !isLibraryKernel),
                     fmt::format("sanitize-device={:d}", arguments_.sanitizesDevice)};
    for (const uint32_t bytes : target_.capacities) options.push_back(fmt::format("capacity={}", bytes));
    if (!arguments_.stubHeaders.empty()) options.push_back("stub-headers=" + arguments_.stubHeaders);
    if (arguments_.describesKernels) options.emplace_back("describe-kernels=1");
    if (arguments_.stackBytes) options.push_back(fmt::format("stack-bytes={}", *arguments_.stackBytes));
    if (arguments_.kernelType)
        options.push_back(fmt::format("kernel-type={}", static_cast<int>(*arguments_.kernelType)));
    // The vendor compiles a kernel test with the host's compiler, which has none of the rules.
    for (const std::string_view rule : kRuleNames) {
        if (arguments_.isKernelTest) options.push_back(fmt::format("{}={}", rule, static_cast<int>(Severity::Off)));
    }
    for (const auto& [rule, severity] : arguments_.severities)
        options.push_back(fmt::format("{}={}", nameOf(rule), static_cast<int>(severity)));

    for (const std::string& macro : coreMacros(device::CoreKind::Vector)) options.push_back("cube-macro=-" + macro);
    for (const std::string& macro : coreMacros(device::CoreKind::Cube)) options.push_back("cube-macro=" + macro);
    for (const std::string& macro : Words{"__NPU_DEVICE__"} + arguments_.deviceMacros)
        options += {"vector-macro=" + macro, "cube-macro=" + macro};
    return options;
}

Words Toolchain::frontEndCommand() const {
    Words command = {frontEnd_, "-fplugin=" + installation_.plugin(), "-D__BELAY_FRONT_END__"};
#ifdef BELAY_TARGET_TRIPLE
    command.emplace_back("--target=" BELAY_TARGET_TRIPLE);
#endif
    return command;
}

Words Toolchain::deviceSourceCommand() const {
    Words command = frontEndCommand();
    if (!arguments_.isKernelTest) command.emplace_back("-D__BELAY_ADDRESS_SPACES__");
    for (const std::string& option : pluginOptions()) command.push_back(pluginFlag(option));
    return command + codeFlags(true) + dialectFlags();
}

Words Toolchain::hostSourceCommand() const {
    const bool isClang = contains(nameOf(hostCompiler_) + nameOf(resolveLinks(hostCompiler_)), "clang");
    return Words{hostCompiler_} + codeFlags(isClang) + dialectFlags();
}

Words Toolchain::scanCommand(Input::Kind kind) const {
    Words command = frontEndCommand() + Words{"-fsyntax-only", "-w", "-Xclang", "-plugin", "-Xclang", "belay-scan"};
    // The other flags may be ones that only the host compiler knows.
    const Words& flags = arguments_.commonFlags;
    for (const std::string& folder : valuesOf(flags, "--sysroot"))
        command.push_back("--sysroot" + (folder.starts_with('=') ? folder : "=" + folder));
    std::ranges::copy_if(flags, std::back_inserter(command), [](auto& flag) {
        return startsWithOneOf(flag, {"-O", "--include"});
    });
    if (kind == Input::Kind::OtherSource)
        return command + arguments_.preprocessorFlags + Words{"-idirafter", headerFolder_};
    return command + Words{"-std=gnu++17"} + arguments_.languageFlags + dialectFlags();
}

// clangd cannot load the plugin. Its HIP mode reads launches, and belay/editor.h does the rest.
Words Toolchain::editorFlags() const {
    return Words{"-std=gnu++17",
                 "-Wno-narrowing",
                 "-Wno-unknown-pragmas",
                 "-Wno-duplicate-decl-specifier",
                 "-Wno-attributes",
                 "-ferror-limit=0",
                 "-include",
                 headerFolder_ + "/belay/editor.h"} +
           arguments_.languageFlags + dialectFlags() + Words{"-xhip", "--cuda-host-only", "-nogpuinc", "-nogpulib"};
}

Words Toolchain::otherSourceCommand() const {
    Words command = Words{hostCompiler_, "-fPIC"} + colourFlags();
    command += arguments_.commonFlags;
    command += arguments_.preprocessorFlags;
    return command += {"-idirafter", headerFolder_};
}

Words Toolchain::linkCommand(const Words& inputs) const {
    Words command = {hostCompiler_, "-pthread"};
    command += arguments_.commonFlags;
    // Such a binary stands alone, whatever the program that loads it defines.
    if (arguments_.isDeviceOnly) command += {"-shared", "-Wl,-Bsymbolic"};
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

ToolResult Toolchain::runQuietly(const Words& command) const {
    show(command);
    return runToolQuietly(command);
}

void Toolchain::make(Words command, const std::string& output) const {
    const ToolResult result = runQuietly(command);
    const size_t flags = command.size();
    for (const std::string_view line : split(result.text, '\n')) {
        if (!line.starts_with(kRetryWith)) continue;
        const std::string flag = pluginFlag(line.substr(kRetryWith.size()));
        if (std::ranges::count(command, flag) == 0) command.push_back(flag);
    }
    if (command.size() != flags) return make(std::move(command), output);

    for (const int cause : {ENOSPC, EDQUOT, EFBIG, EROFS}) {
        // clang lets the limit on file size kill its linker.
        const bool isCause = contains(result.text, std::strerror(cause)) ||
                             (cause == EFBIG && contains(result.text, strsignal(SIGXFSZ)));
        if (result.status == 0 || !isCause) continue;
        std::fputs(result.text.c_str(), stderr);
        throw Error("cannot write {}: {}", output.empty() ? "standard output" : output, std::strerror(cause));
    }
    report(result);
}

std::string pluginFlag(std::string_view option) { return fmt::format("-fplugin-arg-belay-{}", option); }

std::string quoteForShell(std::string_view word) {
    const auto isPlain = [](unsigned char c) { return std::isalnum(c) || contains("+,-./:=@_", std::string(1, c)); };
    if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain)) return std::string(word);
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

}  // namespace belay::compiler
