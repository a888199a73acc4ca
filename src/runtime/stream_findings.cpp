#include "runtime/stream_findings.h"

#include "runtime/process.h"

namespace belay::runtime {
namespace {

using check::Deed;
using check::StreamRace;
using machine::Site;

bool isHosts(const Deed& deed) { return deed.timeline->id == 0; }

const char* verbOf(const StreamRace::Side& side) {
    return side.deed.frees ? "frees" : side.stamp.use == check::Use::Read ? "reads" : "writes";
}

std::string nameOf(const StreamRace::Side& side) {
    const Deed& deed = side.deed;
    return deed.kernel != nullptr ? fmt::format("{} in kernel {}", side.stamp.api, deed.kernel) : deed.api;
}

Site siteOf(const StreamRace::Side& side, const std::string& bytes) {
    std::string note = fmt::format("{} {}", verbOf(side), bytes);
    if (side.deed.kernel != nullptr) return check::siteOf(side.stamp, std::move(note));
    return {side.deed.frames, side.deed.api, "host", "", std::move(note)};
}

Site launchSiteOf(const Deed& launch) {
    return {launch.frames, "", "host", "", fmt::format("launches {}", launch.kernel)};
}

}  // namespace

bool isEarlyFreeOfTiling(const StreamRace& race) {
    constexpr uint64_t kSmallBytes = 256;
    return race.later.deed.frees && race.earlier.stamp.use == check::Use::Read && !race.allocation.isPinned &&
           race.allocation.requested < kSmallBytes;
}

void reportRace(const StreamRace& race, machine::CallSite reuse) {
    const auto& [later, earlier, allocation, overlap] = race;
    const std::string bytes = check::Place::of(allocation).describe(overlap.span);
    const Deed& launch = earlier.deed.kernel != nullptr ? earlier.deed : later.deed;
    machine::Finding finding = {
        .kind = machine::Kind::HostRace,
        .severity = isEarlyFreeOfTiling(race) && reuse == 0 ? machine::Severity::Warning : machine::Severity::Error,
        .kernel = launch.kernel != nullptr ? launch.kernel : "",
        .message = fmt::format("{} {} {} memory that {} {} {}", nameOf(later), verbOf(later),
                               allocation.isPinned ? "page-locked" : "device", nameOf(earlier), verbOf(earlier),
                               isHosts(later.deed) ? "on a stream which has not been synchronised"
                                                   : "on another stream, and no event orders the two"),
        .sites = {siteOf(later, bytes), siteOf(earlier, bytes),
                  allocation.origin(allocation.isPinned ? "aclrtMallocHost" : "aclrtMalloc")}};
    if (later.deed.kernel != nullptr) finding.sites.push_back(launchSiteOf(later.deed));
    if (reuse != 0) finding.sites.push_back({{reuse}, "aclrtMalloc", "host", "", "may get the same bytes"});
    const char* const first = earlier.deed.kernel != nullptr ? "the launch of line $1's kernel" : "line $1";
    const char* const second = later.deed.kernel != nullptr ? "line $3" : "line $0";
    finding.fix = isHosts(later.deed)
                      ? fmt::format("call aclrtSynchronizeStream between {} and {}", first, second)
                      : fmt::format(
                            "call aclrtRecordEvent after {} and aclrtStreamWaitEvent before {}, or use one "
                            "stream for both",
                            first, second);
    reportFinding(std::move(finding),
                  earlier.deed.kernel != nullptr ? earlier.deed.frames : std::vector<machine::CallSite>());
}

void reportStarvation(const Deed& a, const Gathering& ofA, const Deed& b, const Gathering& ofB) {
    if (b.frames < a.frames) return reportStarvation(b, ofB, a, ofA);
    const int kind = ofA.cores[0] + ofB.cores[0] > ofA.capacity[0] ? 0 : 1;
    reportFinding({.kind = machine::Kind::Deadlock,
                   .severity = machine::Severity::Warning,
                   .kernel = a.kernel,
                   .message = fmt::format("{} waits for all {} {} cores of its launch, and kernel {} on another stream "
                                          "for its {}; the chip has {}, and may give each launch some of them",
                                          ofA.site.api, ofA.cores[kind], kind == 0 ? "cube" : "vector", b.kernel,
                                          ofB.cores[kind], ofA.capacity[kind]),
                   .fix =
                       "mark both kernels __schedmode__(1), or call SetScheduleMode(1) in their tiling functions, so "
                       "that a launch waits until all its cores are free",
                   .sites = {ofA.site, ofB.site, launchSiteOf(a), launchSiteOf(b)}});
}

}  // namespace belay::runtime
