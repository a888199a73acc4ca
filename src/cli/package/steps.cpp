// `belay package STEP`: what the npu_op_* functions, tikicpulib, Python and the runtime call. It is not for people to
// type.
#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "chip/families.h"
#include "cli/commands.h"
#include "cli/package/kernel_build.h"
#include "cli/target.h"
#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/process.h"
#include "compiler/program_cache.h"

namespace belay::cli {
namespace {

// What npu_op_kernel_sources and npu_op_kernel_options have said of one kernel. Their file has a line for each call,
// whose fields are the target, the operator, the families, "source" or "options", and the values.
struct KernelSettings {
    std::string folder;
    std::string file;
    Words options;

    KernelSettings(const std::string& settings, const std::string& target, const std::string& type,
                   const std::string& family) {
        for (const std::string_view line : compiler::split(settings, '\n')) {
            const std::vector<std::string_view> fields = compiler::split(line, '\t');
            if (fields.size() < 4 || !compiler::isOneOf(fields[0], {target, "ALL"}) ||
                !compiler::isOneOf(fields[1], {type, "ALL"}) ||
                (!fields[2].empty() && std::ranges::count(compiler::split(fields[2], ','), family) == 0))
                continue;
            if (fields[3] == "options") {
                options.insert(options.end(), fields.begin() + 4, fields.end());
            } else if (fields[1] == type || file.empty()) {
                folder = fields.size() > 4 ? fields[4] : "";
                file = fields.size() > 5 ? fields[5] : "";
            }
        }
    }
};

std::string embeddingOf(const Bundle& bundle, const std::string& family) {
    std::string bytes;
    for (const unsigned char byte : bundle.packed()) bytes += fmt::format("\\{:03o}", byte);
    return fmt::format(
        "static const char k{0}{1}[] = \"{2}\";\n__attribute__((unused)) static const bool kHas{0}{1} =\n"
        "    belayEmbedKernel(\"{0}\", \"{1}\", k{0}{1}, k{0}{1} + sizeof k{0}{1} - 1);\n",
        bundle.type, family, bytes);
}

// TARGET SETTINGS FAMILIES BASE OUT LIBRARY...
// Writes the kernels below OUT/kernel, and the same as source into OUT/embedded.cpp.
void packKernels(const Words& words) {
    const std::string& out = words.at(4);
    const std::string settings = compiler::readFile(words[1]);
    compiler::removeTree(out + "/kernel");
    std::filesystem::create_directories(out + "/kernel");
    std::string embedded = "#include \"belay/acl/package_call.h\"\n";
    for (const Json& described : describeOperators({words.begin() + 5, words.end()})) {
        for (const std::string_view listed : compiler::split(words[2], ',')) {
            const std::string family(listed);
            if (!described.at("families").contains(family)) continue;
            if (chip::socOfFamily(family) == nullptr) {
                fmt::print(stderr, "belay: {} gets no kernel for {}, since Belay has no such chip\n",
                           described.value("type", ""), family);
                continue;
            }
            const Json& config = described.at("families").at(family);
            const KernelSettings chosen(settings, words[0], described.at("type"), family);
            const auto source = std::filesystem::path(words[3]) / chosen.folder /
                                (chosen.file.empty() ? config.value("file", "") + ".cpp" : chosen.file);
            const Bundle bundle = bundleOf(described, family, source, chosen.options);
            checkKernel(bundle, family, config.at("combinations").at(0));
            storeKernel(bundle, family, out + "/kernel");
            embedded += embeddingOf(bundle, family);
        }
    }
    if (compiler::tryReadFile(out + "/embedded.cpp") != embedded) compiler::writeFile(out + "/embedded.cpp", embedded);
}

// COMPILER FLAG...
// A source of a target that links tikicpulib has kernels for the vendor's CPU mode, which no plain compiler can build.
void compileForTikicpulib(const Words& command) {
    constexpr std::string_view kMark = "-D__BELAY_TIKICPULIB__=";
    const auto mark = std::ranges::find_if(command, [&](const std::string& word) { return word.starts_with(kMark); });
    if (mark == command.end()) compiler::become(command);
    compile(Words{"--kernel-test", "--npu-soc=" + mark->substr(kMark.size())} +
            Words(command.begin() + 1, command.end()));
}

// OUTPUT FLAG...
void buildThroughCache(const Words& words) {
    const Words flags(words.begin() + 1, words.end());
    compiler::writeFile(words[0], compiler::readFile(compiler::buildWithCache(toolchainFor(flags), flags).path));
}

// Gives standard input a file of that name in the cache, so that findings can show its lines, and prints the path.
void keepSource(const std::string& name) {
    const std::string text(std::istreambuf_iterator<char>(std::cin), {});
    const compiler::CacheEntry entry(name + '\n' + text);
    const std::string path = entry / compiler::nameOf(name);
    if (compiler::tryReadFile(path) != text) {
        entry.beginChange();
        compiler::writeFile(path, text);
        entry.endChange();
    }
    entry.markUsed();
    fmt::print("{}", path);
}

}  // namespace

void runPackageStep(const Words& words) {
    const std::string step = words.empty() ? "" : words[0];
    const Words rest(words.begin() + (words.empty() ? 0 : 1), words.end());
    if (step == "kernels" && rest.size() > 5) return packKernels(rest);
    if (step == "tikicpulib" && !rest.empty()) return compileForTikicpulib(rest);
    if (step == "cached" && rest.size() > 1) return buildThroughCache(rest);
    if (step == "source" && rest.size() == 1) return keepSource(rest[0]);
    if (step != "kernel" || rest.size() < 4)
        throw compiler::Error("`belay package` is for Belay's own use; see `belay build`");
    // BUNDLE OUTPUT ARCH KEY MACRO...
    compiler::writeFile(rest[1], buildKernel(Bundle::unpack(compiler::readFile(rest[0])),
                                             {rest[2], {rest.begin() + 4, rest.end()}, std::stoull(rest[3])}));
}

}  // namespace belay::cli
