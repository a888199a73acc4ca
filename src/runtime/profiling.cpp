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
#include "timing/chip_schedule.h"

namespace belay::runtime {
namespace {

constexpr auto kQuietStart = std::chrono::seconds(1);
constexpr auto kProgressInterval = std::chrono::milliseconds(200);

struct Chip {
    timing::L2Cache cache;
    timing::ChipSchedule schedule = {};
};

// A kernel's last report.
struct Reported {
    double cycles = 0;
    std::vector<timing::Remedy> remedies;
};

struct Profiles {
    os::ForkSafe<> mutex;
    report::ProfileFolder folder{settings().profile.folder, settings().profile.layout};
    std::map<std::pair<uint32_t, const chip::Soc*>, Chip> chips;  // by card
    std::map<std::pair<std::string, size_t>, Reported> reports;   // by kernel, and its number of calls
    uint64_t launches = 0;
    uint64_t matched = 0;
    uint64_t reported = 0;
    double microseconds = 0;
    double lastEnd = 0;
    bool failed = false;

    // Whether the next launch of that kernel is in the summary.
    bool selects(std::string_view kernel) {
        const ProfileSettings& wanted = settings().profile;
        ++launches;
        return kernel.starts_with(wanted.kernel) && ++matched > wanted.skip;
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

void writeOrSayWhyNot(Profiles& state, const std::function<void()>& write) try {
    write();
} catch (const std::runtime_error& error) {
    if (!std::exchange(state.failed, true))
        printAfterOutput(fmt::format("belay: {}\n", report::printable(error.what())));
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

ProfiledLaunch::ProfiledLaunch(machine::LaunchRequest& request)
    : request_(request), profiler_(request, settings().profile.clockMhz) {
    request.observers.push_back(&profiler_);
    request.skipsArithmetic = settings().profile.timingOnly;
    if (isatty(STDERR_FILENO) != 0) progress_ = std::jthread(showProgress, request.kernel.name, std::cref(profiler_));
}

void ProfiledLaunch::report() {
    Profiles& state = profiles();
    const std::lock_guard lock(state.mutex);
    const ProfileSettings& wanted = settings().profile;
    const Task& task = *runningTask();
    const bool isListed = wanted.on() && state.selects(request_.kernel.name);
    const bool isReported = isListed && state.reported < wanted.launches;
    const bool isAskedFor = task.script != nullptr && task.script->wantsProfile;
    const std::pair card(task.card, request_.soc);
    if (!state.chips.contains(card)) state.chips.emplace(card, Chip{timing::L2Cache(*request_.soc)});
    Chip& chip = state.chips.at(card);
    // A script compares its profiles with each other, so they all start alike.
    std::optional<timing::Profile> profile =
        profiler_.predict({isReported ? wanted.slices : 0, isReported || isAskedFor},
                          wanted.startsCold || isAskedFor ? nullptr : &chip.cache);
    bool repeats = false;
    if (profile && (isReported || isAskedFor)) {
        Reported& last = state.reports[{profile->kernel, profile->calls.size()}];
        repeats = std::exchange(last.cycles, profile->cycles) == profile->cycles;
        if (!repeats) last.remedies = profiler_.remediesFor(*profile);
        profile->remedies = last.remedies;
    }
    progress_ = {};
    if (!profile) {
        state.failed = true;
        return printAfterOutput(fmt::format(
            "belay: {}: no prediction, since the launch has more than {} instructions; profile a smaller case\n",
            report::printable(request_.kernel.name), timing::Profiler::kMostInstructions));
    }
    state.microseconds += profile->microseconds(profile->cycles);
    const double end = chip.schedule.book(*profile, task.place->predictedTime());
    task.place->reach(end);
    state.lastEnd = std::max(state.lastEnd, end);
    if (isAskedFor) task.script->profile = report::summaryJson(report::Summary(*profile));
    if (isListed && !isReported) state.folder.list(*profile);
    if (!isReported) return;
    ++state.reported;
    const report::Summary summary(*profile);
    // A launch like the kernel's last one gets one line.
    printAfterOutput(repeats ? fmt::format("belay: {}\n", report::headlineOf(summary)) : report::textOf(summary));
    if (profile->slicesLeftOut != 0 && !repeats && wanted.layout != report::ProfileLayout::Summary) {
        printAfterOutput(
            fmt::format("  note: the timeline is cut to the first {} of {} slices; --trace-limit sets that\n",
                        profile->slices.size(), profile->slices.size() + profile->slicesLeftOut));
    }
    writeOrSayWhyNot(state, [&] { state.folder.add(summary); });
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
    writeOrSayWhyNot(state, [&] { state.folder.writeSummary(); });
    constexpr double kNoOverlap = 0.999;
    if (state.launches == 0) {
        printAfterOutput(
            "belay: there is no profile, since no kernel ran to its end; operators have kernels only with --engine "
            "npu\n");
    } else if (state.launches > 1) {
        printAfterOutput(fmt::format(
            "belay: {} launches, {} predicted in all{}{}\n", state.launches, report::formatTime(state.microseconds),
            state.lastEnd < kNoOverlap * state.microseconds
                ? fmt::format(", or {} as their streams overlap", report::formatTime(state.lastEnd))
                : "",
            state.reported < state.launches ? fmt::format("; {} of them reported", state.reported) : ""));
    }
    if (state.reported != 0 && !state.failed) {
        printAfterOutput(fmt::format("belay: the profile is in {}\n",
                                     report::printable(report::shortPath(settings().profile.folder))));
    }
    return !state.failed;
}

}  // namespace belay::runtime
