// What the driver tells the plugin: one NAME=VALUE in each -fplugin-arg-belay-.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "belay/launch_abi.h"
#include "compiler/rules.h"

namespace belay::plugin {

using compiler::Rule;
using compiler::Severity;
using device::CoreKind;
using device::KernelType;

enum class Side : uint8_t { Host, Vector, Cube };

// Each is asked for by a compile that failed without it; see kRetryWith.
namespace leniency {
// A launch passes void* for GM_ADDR.
inline constexpr const char* kVoidArguments = "void-arguments";
// The host calls a kernel without chevrons, under ICPU_RUN_KF.
inline constexpr const char* kDirectCalls = "direct-calls";
// Device code casts a pointer to a narrower integer.
inline constexpr const char* kNarrowAddresses = "narrow-addresses";
// Device code keeps a string literal in a const __gm__ char* or a const __ubuf__ char*.
inline constexpr const char* kPlacedText = "placed-text";
// A kernel's template argument is declared inside a host function.
inline constexpr const char* kHostBodies = "host-bodies";
// A function for both sides constructs a class whose constructor was written for the host.
inline constexpr const char* kHostConstructors = "host-constructors";
// An assertion that the vendor's compiler never reads does not compile.
inline constexpr const char* kUnreadAssertions = "unread-assertions";
// A template names a member that its class lacks, which the vendor's older clang sees only if it instantiates the line.
inline constexpr const char* kLateMembers = "late-members";
}  // namespace leniency

struct Options {
    std::string headers;  // Belay's folder of them, with links resolved
    std::string inputsFile;
    std::string stubHeaders;  // where aclrtlaunch_NAME.h go, if kernels are to have such functions
    uint16_t arch = 0;
    uint64_t ubBytes = 0;              // those that a kernel may use
    std::vector<uint32_t> capacities;  // by Space
    uint64_t stackBytes = 32 << 10;
    bool autoSync = true;
    bool discardsCache = false;
    // The library holds its own kernels for every architecture, so they say nothing about the program.
    bool isLibraryKernel = false;
    // As in the vendor's CPU mode, there are no address spaces, and any function may call any other.
    bool isKernelTest = false;
    // Every kernel is a SIMT function, and any pointer may point to any memory.
    bool isSimt = false;
    bool describesKernels = false;
    bool sanitizesDevice = true;
    bool countsLines = false;
    bool watchesFloats = false;
    std::optional<KernelType> kernelType;
    compiler::Severities severities;
    std::set<std::string> leniencies;
    // By Side, as NAME=VALUE, or -NAME to undefine.
    std::vector<std::string> macros[3];

    bool allows(const char* leniency) const { return leniencies.count(leniency) != 0; }
    // Whether device code may use what was written for the host.
    bool mixesSides() const {
        return severities[Rule::HostCall] != Severity::Error || severities[Rule::HostVariable] != Severity::Error;
    }

    // Returns the first argument that makes no sense, if any.
    std::optional<std::string> parse(const std::vector<std::string>& arguments);
};

// Those of this process, which compiles one source. They do not change once the plugin has started.
Options& options();

}  // namespace belay::plugin
