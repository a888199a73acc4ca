#include "check/shared_scalars.h"

namespace belay::check {
namespace {

const char* verbOf(const Stamp& stamp) { return stamp.use == Use::Read ? "reads" : "writes"; }

void reportRace(const machine::SharedAccess& access, const Stamp& ours, const Stamp& theirs, Findings& findings) {
    findings.add(Kind::Race, Severity::Error, ours.site, theirs.site, ours.core, [&] {
        const std::string bytes =
            fmt::format("bytes {} to {} of {}", access.bytes.begin, access.bytes.end - 1, access.memory);
        return Finding{
            .message = fmt::format("{} {} {} that {} {}, and nothing orders the two cores", coreName(ours.core),
                                   verbOf(ours), bytes, coreName(theirs.core), verbOf(theirs)),
            .fix = "order lines $1 and $0 with a cross-core flag, or poll through a volatile pointer",
            .sites = {siteOf(ours, verbOf(ours)), siteOf(theirs, verbOf(theirs))}};
    });
}

}  // namespace

void SharedScalars::access(machine::Core& core, const machine::SharedAccess& access, const Stamp& stamp,
                           const RemoteClock* remote, Findings& findings) {
    if (bytes_.size() < access.bytes.end) bytes_.resize(access.bytes.end);
    std::optional<Stamp> rival;
    const auto compare = [&](const Stamp& theirs) {
        if (theirs.core != stamp.core && !(theirs.handshake && stamp.handshake) &&
            !RemoteClock::knows(remote, theirs.core, kScalarLane, theirs.epoch))
            rival = theirs;
    };
    bool isUnwritten = false;
    for (Byte& byte : std::span(bytes_).subspan(access.bytes.begin, access.bytes.end - access.bytes.begin)) {
        if (byte.write) compare(*byte.write);
        if (access.writes) {
            std::ranges::for_each(byte.reads, compare);
            byte = {stamp, {}};
            continue;
        }
        isUnwritten |= !byte.write;
        std::erase_if(byte.reads, [&](const Stamp& read) { return read.core == stamp.core; });
        byte.reads.push_back(stamp);
    }
    if (rival) reportRace(access, stamp, *rival, findings);
    // A poll may well come before the first write.
    if (!isUnwritten || access.isVolatile) return;
    findings.add(Kind::Uninitialized, Severity::Error, stamp.site, 0, stamp.core, [&] {
        return Finding{.message = fmt::format("{} reads bytes {} to {} of {}, which were never written", stamp.api,
                                              access.bytes.begin, access.bytes.end - 1, access.memory),
                       .fix = "write them before line $0",
                       .sites = {core.here()}};
    });
}

}  // namespace belay::check
