#include "check/conflicts.h"

#include "isa/sync/flags.h"
#include "machine/thread_event.h"

namespace belay::check {
namespace {

const char* does(Use use) { return use == Use::Read ? "reads" : use == Use::Atomic ? "atomically updates" : "writes"; }
const char* doing(Use use) { return use == Use::Read ? "reading" : use == Use::Atomic ? "updating" : "writing"; }

bool isByThreads(const Stamp& stamp) { return stamp.api == std::string_view(machine::kThreadCode); }

// Empty for other work than SIMT's.
std::string threadOf(const Stamp& stamp, const Conflict& conflict) {
    if (!isByThreads(stamp)) return {};
    const uint64_t rank =
        ((conflict.overlap.span.begin >> (stamp.threadShift % 64)) + stamp.threadAtZero) % device::kMostThreads;
    return fmt::format("{} of {}", stamp.threadShift != Stamp::kNoThread ? fmt::format("thread {}", rank) : "a thread",
                       stamp.core != kSomeCore ? fmt::format("block {}", stamp.core / 2) : "another block");
}

Finding withSites(const Conflict& conflict, std::string message, std::string fix) {
    Finding finding{.message = std::move(message), .fix = std::move(fix)};
    for (const Stamp* stamp : {&conflict.later, &conflict.earlier}) {
        const std::string thread = threadOf(*stamp, conflict);
        finding.sites.push_back(
            siteOf(*stamp, fmt::format("{}{}{} {}", thread, thread.empty() ? "" : " ", does(stamp->use),
                                       conflict.place.describe(conflict.overlap.span))));
    }
    conflict.place.addAllocationSite(finding);
    return finding;
}

std::string who(const Stamp& stamp, const Conflict& conflict) {
    return isByThreads(stamp) ? threadOf(stamp, conflict) : fmt::format("{} on {}", stamp.api, coreName(stamp.core));
}

bool isOfCApi(const Stamp& stamp) { return std::string_view(stamp.api).starts_with("asc_"); }

// In the words of the API that made the two accesses.
std::string orderingCall(const Conflict& conflict, Pipe from, Pipe to) {
    const bool takesFlag = from != to && isa::hasEvent(from, to);
    if (isOfCApi(conflict.earlier) || isOfCApi(conflict.later)) {
        return takesFlag
                   ? fmt::format("asc_sync_notify and asc_sync_wait(PIPE_{}, PIPE_{}, id)", nameOf(from), nameOf(to))
               : from == to ? fmt::format("asc_sync_pipe(PIPE_{})", nameOf(from))
                            : "asc_sync()";
    }
    return takesFlag ? fmt::format("SetFlag and WaitFlag<HardEvent::{}_{}>", nameOf(from), nameOf(to))
                     : fmt::format("PipeBarrier<PIPE_{}>()", from == to ? nameOf(from) : "ALL");
}

constexpr const char* kCacheCall = "DataCacheCleanAndInvalid";

}  // namespace

Finding describeRaceInCore(const Conflict& conflict, bool usesMutexes) {
    const Pipe from = pipeOf(conflict.earlier.lane);
    const Pipe to = pipeOf(conflict.later.lane);
    const bool inLoop = conflict.later.site == conflict.earlier.site;
    std::string fix = fmt::format("put {} {}", orderingCall(conflict, from, to),
                                  inLoop ? "between one pass of line $0 and the next" : "between lines $1 and $0");
    if (usesMutexes && from != to) {
        fix = fmt::format(
            "put line $1 between Mutex::Lock and Unlock<PIPE_{}>, and line $0 between Mutex::Lock and Unlock<PIPE_{}> "
            "with the same ID",
            nameOf(from), nameOf(to));
    }
    return withSites(conflict,
                     fmt::format("{} {} {} bytes of {} that {} may still be {}", conflict.later.api,
                                 does(conflict.later.use), conflict.overlap.bytes, nameOf(conflict.place.space),
                                 conflict.earlier.api, doing(conflict.earlier.use)),
                     std::move(fix));
}

Finding describeRaceBetweenCores(const Conflict& conflict) {
    // Which of the two ran first is chance, so the reader or else the higher core leads.
    const auto rank = [](const Stamp& stamp) { return std::pair(stamp.use == Use::Read, stamp.core); };
    if (rank(conflict.later) < rank(conflict.earlier)) {
        return describeRaceBetweenCores({conflict.earlier, conflict.later, conflict.overlap, conflict.place});
    }
    const Pipe writer = pipeOf(conflict.earlier.lane);
    std::string fix = "give each core its own bytes, or put SyncAll() between the two accesses";
    if (conflict.place.space != Space::Global) {
        fix =
            "order lines $1 and $0: CrossCoreSetFlag on the pipe of the one that should come first, and "
            "CrossCoreWaitFlag before the other";
    } else if (isByThreads(conflict.later) && isByThreads(conflict.earlier)) {
        fix =
            "give each block its own bytes, or use an atomic; to hand data over, call asc_threadfence() after the "
            "write, "
            "and then signal with an atomic";
    } else if (conflict.later.use == Use::Read) {
        fix = fmt::format(
            "order lines $1 and $0: SyncAll() on every core, or CrossCoreSetFlag on PIPE_{} after the first and "
            "CrossCoreWaitFlag before the second",
            writer == Pipe::S ? "MTE3" : nameOf(writer));
    }
    return withSites(
        conflict,
        fmt::format("{} {} {} bytes of {} that {} {}, and nothing orders the two cores", who(conflict.later, conflict),
                    does(conflict.later.use), conflict.overlap.bytes, nameOf(conflict.place.space),
                    who(conflict.earlier, conflict), does(conflict.earlier.use)),
        std::move(fix));
}

Finding describeEqualWrites(const Conflict& conflict) {
    if (conflict.later.core < conflict.earlier.core)
        return describeEqualWrites({conflict.earlier, conflict.later, conflict.overlap, conflict.place});
    const bool cached = std::max(conflict.later.use, conflict.earlier.use) == Use::DirtyLine;
    return withSites(conflict,
                     fmt::format("{} writes the same values as {} to {} of {}, and nothing orders {}; other values "
                                 "would race",
                                 who(conflict.later, conflict), who(conflict.earlier, conflict),
                                 cached ? "a cache line" : fmt::format("{} bytes", conflict.overlap.bytes),
                                 nameOf(conflict.place.space), cached ? "its flush" : "the two cores"),
                     "let one core write them, or give each core its own bytes");
}

Finding describeStaleCache(const Conflict& conflict) {
    const Stamp& first = conflict.later;
    const Stamp& second = conflict.earlier;
    const auto cached = [](const Stamp& stamp) { return stamp.use == Use::DirtyBytes || stamp.use == Use::DirtyLine; };
    if (cached(first) && (!cached(second) || first.core < second.core)) {
        return describeStaleCache({second, first, conflict.overlap, conflict.place});
    }
    if (second.use == Use::DirtyBytes) {
        return withSites(conflict,
                         fmt::format("{} reads {} bytes that {} wrote only to its data cache", who(first, conflict),
                                     conflict.overlap.bytes, who(second, conflict)),
                         fmt::format("call {} on them after line $1, before anything else may read them", kCacheCall));
    }
    if (second.use == Use::DirtyLine) {
        return withSites(
            conflict,
            fmt::format("what {} writes can be lost when the 64-byte cache line that {} changed is written back",
                        who(first, conflict), who(second, conflict)),
            first.core == second.core ? fmt::format("call {} between lines $1 and $0", kCacheCall)
                                      : "give each core whole 64-byte lines, or write through UB with DataCopyPad");
    }
    return withSites(conflict,
                     fmt::format("{} may read {} bytes from a cache line that it loaded before {} wrote them",
                                 who(first, conflict), conflict.overlap.bytes, who(second, conflict)),
                     fmt::format("call {} on them before line $0", kCacheCall));
}

}  // namespace belay::check
