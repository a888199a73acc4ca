#include "runtime/profiling.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "os/fork_safe.h"
#include "report/profile/folder.h"
#include "report/profile/formats.h"
#include "report/source_text.h"
#include "runtime/session.h"
#include "runtime/stream.h"

namespace belay::runtime {
namespace {

constexpr auto kQuietStart = std::chrono::seconds(1);
constexpr auto kProgressInterval = std::chrono::milliseconds(200);

struct Profiles {
    os::ForkSafe<> mutex;
    report::ProfileFolder folder{settings().profile.folder, settings().profile.asSimulator};
    std::map<std::string, double> lastTimes;  // by kernel
    uint64_t launches = 0;
    uint64_t matched = 0;
    uint64_t reported = 0;
    double microseconds = 0;
    bool failed = false;

    // Whether the next launch of that kernel gets a report.
    bool selects(std::string_view kernel) {
        const ProfileSettings& wanted = settings().profile;
        ++launches;
        return kernel.starts_with(wanted.kernel) && ++matched > wanted.skip && matched - wanted.skip <= wanted.launches;
    }
};

// Never destroyed: exit handlers still launch kernels.
Profiles*& latestProfiles() {
    static auto* instance = new Profiles;
    return instance;
}

Profiles& profiles() { return *latestProfiles(); }

void printAfterOutput(const std::string& text) {
    std::fflush(stdout);
    std::fputs(text.c_str(), stderr);
}

void showProgress(const std::stop_token& stop, const char* kernel, const timing::Profiler& profiler) {
    std::mutex mutex;
    std::condition_variable_any wake;
    std::unique_lock lock(mutex);
    const auto stopsWithin = [&](auto time) {
        return wake.wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
    };
    if (stopsWithin(kQuietStart)) return;
    do {
        const auto [instructions, ended, cores] = profiler.progress();
        fmt::print(stderr, "\r\033[Kbelay: {:.30}: {:.1f} million instructions, {}", report::printable(kernel),
                   static_cast<double>(instructions) / 1e6,
                   ended == cores ? "timing them" : fmt::format("{} of {} cores done", ended, cores));
    } while (!stopsWithin(kProgressInterval));
    std::fputs("\r\033[K", stderr);
}

}  // namespace

ProfiledLaunch::ProfiledLaunch(machine::LaunchRequest& request) : request_(request), profiler_(request) {
    request.observers.push_back(&profiler_);
    request.skipsArithmetic = settings().profile.timingOnly;
    if (isatty(STDERR_FILENO) != 0) progress_ = std::jthread(showProgress, request.kernel.name, std::cref(profiler_));
}

void ProfiledLaunch::report() {
    Profiles& state = profiles();
    const std::lock_guard lock(state.mutex);
    const bool selected = settings().profile.on() && state.selects(request_.kernel.name);
    const std::optional<timing::Profile> profile = profiler_.predict(selected ? settings().profile.slices : 0);
    progress_ = {};
    if (!profile) {
        state.failed = true;
        return printAfterOutput(fmt::format(
            "belay: {}: no prediction, since the launch has more than {} instructions; profile a smaller case\n",
            report::printable(request_.kernel.name), timing::Profiler::kMostInstructions));
    }
    const double time = profile->microseconds(profile->cycles);
    state.microseconds += time;
    if (ScriptLaunch* script = runningTask()->script; script != nullptr && script->wantsProfile)
        script->profile = report::summaryJson(report::Summary(*profile));
    if (!selected) return;
    ++state.reported;
    const report::Summary summary(*profile);
    // A launch like the kernel's last one gets one line.
    const bool repeats = std::exchange(state.lastTimes[profile->kernel], time) == time;
    printAfterOutput(repeats ? fmt::format("belay: {}\n", report::headlineOf(summary)) : report::textOf(summary));
    if (profile->slicesLeftOut != 0 && !repeats) {
        printAfterOutput(
            fmt::format("  note: the timeline is cut to the first {} of {} slices; --trace-limit sets that\n",
                        profile->slices.size(), profile->slices.size() + profile->slicesLeftOut));
    }
    try {
        state.folder.add(summary);
    } catch (const std::runtime_error& error) {
        if (!std::exchange(state.failed, true))
            printAfterOutput(fmt::format("belay: {}\n", report::printable(error.what())));
    }
}

std::chrono::nanoseconds predictedTime() {
    const std::lock_guard lock(profiles().mutex);
    return std::chrono::nanoseconds(std::llround(profiles().microseconds * 1000));
}

void restartProfiling() {
    latestProfiles() = new Profiles;
    startProfiling();
}

void startProfiling() {
    try {
        profiles().folder.prepare();
    } catch (const std::runtime_error& error) {
        refuse(ACL_ERROR_INVALID_PARAM, "{}", error.what());
    }
}

bool finishProfiling() {
    Profiles& state = profiles();
    const std::lock_guard lock(state.mutex);
    if (state.launches == 0) {
        printAfterOutput(
            "belay: there is no profile, since no kernel ran to its end; operators have kernels only with --engine "
            "npu\n");
    } else if (state.launches > 1) {
        printAfterOutput(fmt::format(
            "belay: {} launches, {} predicted in all{}\n", state.launches, report::formatTime(state.microseconds),
            state.reported < state.launches ? fmt::format("; {} of them reported", state.reported) : ""));
    }
    if (state.reported != 0 && !state.failed) {
        printAfterOutput(fmt::format("belay: the profile is in {}\n",
                                     report::printable(report::shortPath(settings().profile.folder))));
    }
    return !state.failed;
}

}  // namespace belay::runtime
