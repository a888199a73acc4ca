// Lives in the library so that a launch in one shared object reaches a kernel in another.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <utility>

#include "belay/kernel_launch.h"
#include "machine/thread_event.h"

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

void PendingLaunch::begin(uint64_t dynamicUbBytes, void* stream) {
    if (insideCore()) refuseProgram("a kernel cannot launch another with <<<>>>");
    config_.dynamicUbBytes = dynamicUbBytes;
    config_.stream = stream;
    exceptionsInFlight_ = std::uncaught_exceptions();
    outer_ = std::exchange(innermostLaunch, this);
    isWaiting_ = true;
}

void PendingLaunch::begin(const dim3& threads, uint64_t dynamicUbBytes, void* stream) {
    if (config_.blocks != 0) config_.grid = static_cast<uint32_t>(std::min<uint64_t>(config_.blocks, UINT32_MAX));
    if (config_.blocks == 0) config_.blocks = machine::countOf(config_.grid);
    config_.threads = threads;
    begin(dynamicUbBytes, stream);
}

PendingLaunch::~PendingLaunch() {
    if (!isWaiting_) return;
    innermostLaunch = outer_;
    if (std::uncaught_exceptions() == exceptionsInFlight_) {
        refuseProgram("<<<>>> was used on a function that is not a __global__ kernel built by `belay cc`");
    }
}

LaunchConfig PendingLaunch::take(const char* kernel) {
    if (innermostLaunch == nullptr) {
        refuseProgram(
            fmt::format("the host called kernel {0} like a function; launch it as {0}<<<blocks>>>(...)", kernel));
    }
    PendingLaunch& taken = *std::exchange(innermostLaunch, innermostLaunch->outer_);
    taken.isWaiting_ = false;
    return taken.config_;
}

}  // namespace belay::device
