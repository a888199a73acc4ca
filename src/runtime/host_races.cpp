#include "runtime/host_races.h"

#include <map>

#include "os/fork_safe.h"
#include "runtime/immortal.h"
#include "runtime/process.h"

namespace belay::runtime {

class WatchedLaunch {
public:
    const char* kernel;
    Frames frames;
    Moment queuedAt = nextMoment();
    Ticket ticket = 0;
    std::unique_ptr<check::Checker> checker = {};  // null until the launch has ended
    std::vector<HostAccess> early = {};            // the calls made before that
};

namespace {

// Both keep a program that never synchronises from growing. The oldest launches and the latest calls go unchecked.
constexpr size_t kMostWatchedPerStream = 64;
constexpr size_t kMostEarlyCalls = 1024;

struct StreamWatch {
    std::deque<std::shared_ptr<WatchedLaunch>> launches;
    std::map<const Stream*, Ticket> waitsFor;
};

struct Watches {
    os::ForkSafe<> mutex;
    std::map<const Stream*, StreamWatch> byStream;

    void dropUpTo(const Stream* stream, Ticket ticket) {
        const auto watch = byStream.find(stream);
        if (watch == byStream.end()) return;
        std::erase_if(watch->second.launches, [&](const auto& launch) { return launch->ticket <= ticket; });
    }
};

Watches& watches() { return immortal<Watches>(); }

void compare(const HostAccess& access, const WatchedLaunch& launch) {
    using Action = HostAccess::Action;
    for (uint64_t row = 0; row < access.rows; ++row) {
        const uint64_t begin = access.address + row * access.pitch;
        const auto conflict = launch.checker->findHostConflict(access.allocation.id, {begin, begin + access.width},
                                                               access.action != Action::Read);
        if (!conflict) continue;
        const char* verb = access.action == Action::Free    ? "frees"
                           : access.action == Action::Write ? "writes"
                                                            : "reads";
        return reportFinding(
            {.kind = machine::Kind::HostRace,
             .severity = machine::Severity::Error,
             .kernel = launch.kernel,
             .message = fmt::format("{} {} device memory that {} {} in a launch which has not been synchronised",
                                    access.api, verb, conflict->site.api, conflict->writes ? "writes" : "reads"),
             .fix = "call aclrtSynchronizeStream on the launch's stream before line $0",
             .sites = {{{access.site}, access.api, "host"},
                       conflict->site,
                       {{access.allocation.site}, "aclrtMalloc", "host", "", "allocated here"}}},
            launch.frames);
    }
}

}  // namespace

std::shared_ptr<WatchedLaunch> makeWatch(const char* kernel, const Frames& frames) {
    return std::make_shared<WatchedLaunch>(WatchedLaunch{kernel, frames});
}

void startWatching(const Mark& queuedAt, std::shared_ptr<WatchedLaunch> launch) try {
    const std::lock_guard lock(watches().mutex);
    auto& launches = watches().byStream[queuedAt.stream.get()].launches;
    launch->ticket = queuedAt.ticket;
    launches.push_back(std::move(launch));
    if (launches.size() > kMostWatchedPerStream) launches.pop_front();
} catch (const std::bad_alloc&) {
    // The launch is queued already, so it runs, and only the host's calls go unchecked.
    return;
}

void noteLaunchEnded(WatchedLaunch& launch, std::unique_ptr<check::Checker> checker) {
    const std::lock_guard lock(watches().mutex);
    launch.checker = std::move(checker);
    for (const HostAccess& access : launch.early) compare(access, launch);
    launch.early = {};
}

void noteSynchronized(const Stream& stream, Ticket ticket) {
    const std::lock_guard lock(watches().mutex);
    const auto watch = watches().byStream.find(&stream);
    if (watch == watches().byStream.end()) return;
    watches().dropUpTo(&stream, ticket);
    for (const auto& [other, awaited] : watch->second.waitsFor) watches().dropUpTo(other, awaited);
}

void noteStreamWaits(const Stream& stream, const Mark& mark) {
    const std::lock_guard lock(watches().mutex);
    // A stream that has been destroyed must not come back: another may get its address.
    const auto awaited = watches().byStream.find(mark.stream.get());
    if (awaited == watches().byStream.end()) return;
    std::map<const Stream*, Ticket> inherited = awaited->second.waitsFor;
    inherited[mark.stream.get()] = mark.ticket;
    auto& waitsFor = watches().byStream[&stream].waitsFor;
    for (const auto& [other, ticket] : inherited) waitsFor[other] = std::max(waitsFor[other], ticket);
}

void forgetStream(const Stream& stream) {
    const std::lock_guard lock(watches().mutex);
    watches().byStream.erase(&stream);
    for (auto& [other, watch] : watches().byStream) watch.waitsFor.erase(&stream);
}

void forgetLaunches() {
    const std::lock_guard lock(watches().mutex);
    for (auto& [stream, watch] : watches().byStream) watch.launches.clear();
}

void checkHostAccess(const HostAccess& access, const Stream* stream) {
    if (insideQueuedWork()) return;
    const std::lock_guard lock(watches().mutex);
    const auto own = watches().byStream.find(stream);
    for (const auto& [other, watch] : watches().byStream) {
        if (other == stream) continue;
        const bool waits = own != watches().byStream.end() && own->second.waitsFor.contains(other);
        const Ticket awaited = waits ? own->second.waitsFor.at(other) : 0;
        for (const std::shared_ptr<WatchedLaunch>& launch : watch.launches) {
            // An allocation's id is the moment at which it was made.
            if (launch->ticket <= awaited || launch->queuedAt < access.allocation.id) continue;
            if (launch->checker) {
                compare(access, *launch);
            } else if (launch->early.size() < kMostEarlyCalls) {
                launch->early.push_back(access);
            }
        }
    }
}

}  // namespace belay::runtime
