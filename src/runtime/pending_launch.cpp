// Lives in the library so that a launch in one shared object reaches a kernel in another.
#include <fmt/core.h>

#include <cstdlib>
#include <exception>

#include "belay/kernel_launch.h"

namespace belay::device {
namespace {

thread_local PendingLaunch* innermostLaunch = nullptr;

// For mistakes that the chip's toolchain refuses to build.
[[noreturn]] void refuseProgram(const std::string& reason) {
    fmt::print(stderr, "belay: {}\n", reason);
    std::fflush(nullptr);
    std::abort();
}

}  // namespace

PendingLaunch::PendingLaunch(const LaunchConfig& config)
    : config_(config), outer_(innermostLaunch), exceptionsInFlight_(std::uncaught_exceptions()) {
    if (insideCore()) refuseProgram("a kernel cannot launch another with <<<>>>");
    innermostLaunch = this;
}

PendingLaunch::~PendingLaunch() {
    innermostLaunch = outer_;
    if (!taken_ && std::uncaught_exceptions() == exceptionsInFlight_) {
        refuseProgram("<<<>>> was used on a function that is not a __global__ kernel built by `belay cc`");
    }
}

LaunchConfig PendingLaunch::take(const char* kernel) {
    if (innermostLaunch == nullptr || innermostLaunch->taken_) {
        refuseProgram(
            fmt::format("the host called kernel {0} like a function; launch it as {0}<<<blocks>>>(...)", kernel));
    }
    innermostLaunch->taken_ = true;
    return innermostLaunch->config_;
}

void reportMissingCubeBuild() {
    refuseProgram("a kernel that runs on cube cores is defined only under a vector-core macro such as __DAV_VEC__");
}

}  // namespace belay::device
