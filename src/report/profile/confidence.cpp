#include "report/profile/confidence.h"

namespace belay::report {
namespace {

constexpr double kShortTask = 20;

// The measured time over the predicted one, for four in five of the published kernels of each kind. docs/timing.md has
// the method.
constexpr Range kOfThreads = {"SIMT", 0.74, 1.66};
constexpr Range kOfShortTasks = {"short", 1.0, 1.79};
constexpr Range kOfCubeKernels = {"cube", 0.8, 1.16};
constexpr Range kOfVectorKernels = {"vector", 0.92, 1.31};

}  // namespace

Range rangeOf(const Summary& summary) {
    const Range& factors = summary.profile.runsThreads      ? kOfThreads
                           : summary.time < kShortTask      ? kOfShortTasks
                           : summary.profile.cubeCycles > 0 ? kOfCubeKernels
                                                            : kOfVectorKernels;
    return {factors.kind, factors.low * summary.time, factors.high * summary.time};
}

std::vector<std::string> caveatsFor(const Summary& summary) {
    if (!summary.profile.emulates) return {};
    return {
        "the chip does 64-bit arithmetic in software, at a cost that is not published; the model has only a rough "
        "guess"};
}

}  // namespace belay::report
