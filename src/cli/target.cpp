#include "cli/target.h"

#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

using compiler::Error;

constexpr chip::PerArch<uint16_t> kAiCoreVersion = {220, 310};
// Macros that do not depend on the kind of core.
constexpr chip::PerArch<const char*> kFamilyMacro = {nullptr, "__DAV_C310__"};

// What the vendor's built-in size constants leave out of UB and L1, and the reserved parts of UB that a flag gives
// back.
constexpr chip::PerArch<uint32_t> kWithheldBytes = {256, 0};
constexpr chip::PerArch<uint32_t> kApiUbBytes = {0, 2048};
constexpr chip::PerArch<uint32_t> kStackUbBytes = {0, 6144};

compiler::Target targetFor(const chip::Architecture& architecture, const compiler::Arguments& arguments) {
    const chip::Arch arch = architecture.id;
    const uint32_t released =
        (arguments.releasesApiUb ? kApiUbBytes[arch] : 0) + (arguments.releasesStackUb ? kStackUbBytes[arch] : 0);
    const std::pair<const char*, uint32_t> sizes[] = {
        {"UB", architecture.ubReported - kWithheldBytes[arch] + released},
        {"L1", architecture.l1Reported - kWithheldBytes[arch]},
        {"L0A", architecture.capacityOf(Space::L0A)},
        {"L0B", architecture.capacityOf(Space::L0B)},
        {"L0C", architecture.capacityOf(Space::L0C)},
        {"BT", architecture.capacityOf(Space::Bias)},
    };
    compiler::Target target = {static_cast<uint16_t>(arch),
                               kAiCoreVersion[arch],
                               sizes[0].second,
                               {architecture.capacity.begin(), architecture.capacity.end()},
                               {}};
    if (const char* family = kFamilyMacro[arch]) target.macros.emplace_back(family);
    if (arguments.releasesApiUb) target.macros.emplace_back("__ASC_DISABLE_RESERVED_UBUF__");
    if (arguments.releasesStackUb && kStackUbBytes[arch] != 0)
        target.macros.emplace_back("__ASC_DISABLE_VF_STACK_RESERVED__");
    for (const auto& [name, bytes] : sizes) target.macros.push_back(fmt::format("__BELAY_{}_SIZE__={}", name, bytes));
    return target;
}

}  // namespace

const chip::Architecture& architectureNamed(const std::string& name) {
    if (const chip::Architecture* found = chip::findArchitecture(name)) return *found;
    throw Error("unknown architecture '{}'; the choices are {}", name,
                compiler::listNames(chip::architectures(), [](const auto& entry) { return entry.name; }));
}

const chip::Soc& socNamed(const std::string& name, const chip::Architecture* architecture) {
    const auto isAllowed = [&](const chip::Soc& soc) { return architecture == nullptr || soc.arch == architecture; };
    const chip::Soc* found = chip::findSoc(name);
    if (found != nullptr && isAllowed(*found)) return *found;
    std::vector<chip::Soc> allowed;
    std::copy_if(chip::socs().begin(), chip::socs().end(), std::back_inserter(allowed), isAllowed);
    const std::string choices = compiler::listNames(allowed, [](const chip::Soc& soc) { return soc.name; });
    if (found == nullptr) throw Error("unknown SoC '{}'; the choices are {}", name, choices);
    throw Error("{} is a {} SoC; the choices for {} are {}", found->name, found->arch->name, architecture->name,
                choices);
}

compiler::Toolchain toolchainFor(const compiler::Words& commandLine) {
    compiler::Arguments arguments = compiler::parseArguments(commandLine);
    // These reach the kernels that are built while a program runs, too.
    arguments.countsLines |= !compiler::environmentVariable("BELAY_COVERAGE").empty();
    arguments.watchesFloats = compiler::environmentVariable("BELAY_TRACE_NAN") == "1";
    if (compiler::environmentVariable("BELAY_DEBUGGER") == "1")
        arguments.commonFlags.insert(arguments.commonFlags.begin(), "-g");
    const chip::Architecture* architecture = &chip::architectures().front();
    while (arguments.isSimt && !architecture->has(chip::Feature::Threads)) ++architecture;
    if (!arguments.soc.empty()) architecture = socNamed(arguments.soc).arch;
    if (!arguments.arch.empty()) architecture = &architectureNamed(arguments.arch);
    return {compiler::Installation::ofThisProgram(), targetFor(*architecture, arguments), std::move(arguments)};
}

}  // namespace belay::cli
