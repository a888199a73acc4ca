#include "check/conflicts.h"

#include "isa/sync/flags.h"

namespace belay::check {
namespace {

const char* does(Use use) { return use == Use::Read ? "reads" : use == Use::Atomic ? "atomically updates" : "writes"; }
const char* doing(Use use) { return use == Use::Read ? "reading" : use == Use::Atomic ? "updating" : "writing"; }

Finding withSites(const Conflict& conflict, std::string message, std::string fix) {
    Finding finding{.message = std::move(message), .fix = std::move(fix)};
    for (const Stamp* stamp : {&conflict.later, &conflict.earlier}) {
        finding.sites.push_back(
            siteOf(*stamp, fmt::format("{} {}", does(stamp->use), conflict.place.describe(conflict.overlap.span))));
    }
    conflict.place.addAllocationSite(finding);
    return finding;
}

std::string who(const Stamp& stamp) { return fmt::format("{} on {}", stamp.api, coreName(stamp.core)); }

constexpr const char* kCacheCall = "DataCacheCleanAndInvalid";

}  // namespace

Finding describeRaceInCore(const Conflict& conflict, bool usesMutexes) {
    const Pipe from = pipeOf(conflict.earlier.lane);
    const Pipe to = pipeOf(conflict.later.lane);
    std::string remedy = fmt::format("PipeBarrier<PIPE_{}>()", from == to ? nameOf(from) : "ALL");
    if (from != to && isa::hasEvent(from, to)) {
        remedy = fmt::format("SetFlag and WaitFlag<HardEvent::{}_{}>", nameOf(from), nameOf(to));
    }
    const bool inLoop = conflict.later.site == conflict.earlier.site;
    std::string fix = fmt::format("put {} {}", remedy,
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
    } else if (conflict.later.use == Use::Read) {
        fix = fmt::format(
            "order lines $1 and $0: SyncAll() on every core, or CrossCoreSetFlag on PIPE_{} after the first and "
            "CrossCoreWaitFlag before the second",
            writer == Pipe::S ? "MTE3" : nameOf(writer));
    }
    return withSites(conflict,
                     fmt::format("{} {} {} bytes of {} that {} {}, and nothing orders the two cores",
                                 who(conflict.later), does(conflict.later.use), conflict.overlap.bytes,
                                 nameOf(conflict.place.space), who(conflict.earlier), does(conflict.earlier.use)),
                     std::move(fix));
}

Finding describeEqualWrites(const Conflict& conflict) {
    if (conflict.later.core < conflict.earlier.core)
        return describeEqualWrites({conflict.earlier, conflict.later, conflict.overlap, conflict.place});
    const bool cached = std::max(conflict.later.use, conflict.earlier.use) == Use::DirtyLine;
    return withSites(conflict,
                     fmt::format("{} writes the same values as {} to {} of {}, and nothing orders {}; other values "
                                 "would race",
                                 who(conflict.later), who(conflict.earlier),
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
                         fmt::format("{} reads {} bytes that {} wrote only to its data cache", who(first),
                                     conflict.overlap.bytes, who(second)),
                         fmt::format("call {} on them after line $1, before anything else may read them", kCacheCall));
    }
    if (second.use == Use::DirtyLine) {
        return withSites(
            conflict,
            fmt::format("what {} writes can be lost when the 64-byte cache line that {} changed is written back",
                        who(first), who(second)),
            first.core == second.core ? fmt::format("call {} between lines $1 and $0", kCacheCall)
                                      : "give each core whole 64-byte lines, or write through UB with DataCopyPad");
    }
    return withSites(conflict,
                     fmt::format("{} may read {} bytes from a cache line that it loaded before {} wrote them",
                                 who(first), conflict.overlap.bytes, who(second)),
                     fmt::format("call {} on them before line $0", kCacheCall));
}

}  // namespace belay::check
