#include "report/profile/advice.h"

#include <fmt/format.h>

#include <set>

#include "chip/timing.h"

namespace belay::report {
namespace {

using timing::Call;
using timing::Profile;
using timing::Remedy;

std::string lineOf(machine::CallSite site) { return placeOf(locationOf(site)); }
std::string callAt(const Call& call) { return fmt::format("{} at {}", call.api, lineOf(call.site)); }

template <typename Test>
std::string linesOfCalls(const Profile& profile, Test test) {
    std::set<std::string> lines;
    for (const Call& call : profile.calls) {
        if (test(call)) lines.insert(lineOf(call.site));
    }
    return fmt::format("{}", fmt::join(lines, " and "));
}

std::string secondBuffers(const Profile& profile, const Call& costliest) {
    std::set<std::string> queues;
    std::set<std::pair<uint64_t, uint32_t>> inUb;
    for (const Call& call : profile.calls) {
        if (!call.hasOneBuffer()) continue;
        if (call.buffer.slot != 0 && call.buffer.site != 0) queues.insert(lineOf(call.buffer.site));
        if (call.kind == device::CoreKind::Vector) inUb.emplace(call.buffer.begin, call.buffer.size);
    }
    uint64_t needed = profile.bytesUsedOf(Space::UB);
    for (const auto& [begin, size] : inUb) needed += size;
    const std::string fix = queues.empty() ? fmt::format("let the copies at {} alternate between two buffers",
                                                         linesOfCalls(profile, std::mem_fn(&Call::hasOneBuffer)))
                                           : fmt::format("give the queue{} at {} two buffers",
                                                         queues.size() > 1 ? "s" : "", fmt::join(queues, " and "));
    return fmt::format(
        "{} and {} never overlap: {}{}", nameOf(costliest.pipe), costliest.kind == device::CoreKind::Cube ? "M" : "V",
        fix, needed > profile.soc->arch->capacityOf(Space::UB) ? ", with smaller tiles so that they fit" : "");
}

std::string changeOf(const Remedy& remedy, const Summary& summary) {
    const Profile& profile = summary.profile;
    const char* const kind = nameOf(summary.bound.kind);
    using enum Remedy::Kind;
    if (remedy.kind == MoreBlocks)
        return fmt::format("the launch uses {} of the {} {} cores of {}: share the work among {} blocks",
                           profile.blocks, remedy.amount, kind, profile.soc->name, remedy.amount);
    if (remedy.kind == EvenShares)
        return fmt::format("some {} cores finish long before others: share the work evenly among {} blocks", kind,
                           remedy.amount);
    const Call& call = profile.calls[remedy.call];
    switch (remedy.kind) {
        case SecondBuffers:
            return secondBuffers(profile, call);
        case FlagsForBarriers:
            return fmt::format(
                "{} stops every pipe: order only the pipes that share data, there and at each other such barrier",
                callAt(call));
        case NoScalarWait:
            return fmt::format("the scalar unit waits for another pipe at {}: keep such values in vectors",
                               lineOf(call.site));
        case Prefetch:
            return fmt::format(
                "no copy starts while the scalar unit waits at {}: prefetch the next tile before that line",
                lineOf(call.site));
        case RunAhead:
            return fmt::format(
                "cube and vector cores take turns at {}: let the cube core work one tile ahead, in a second buffer",
                lineOf(call.site));
        case LargerTiles:
            return fmt::format("{} moves {} at a time, and UB has room: make the tiles {} times as large", callAt(call),
                               formatBytes(static_cast<double>(call.bytes) / static_cast<double>(call.count)),
                               remedy.amount);
        case LongerVectors:
            return fmt::format(
                "{} is so short that starting it costs more than its arithmetic: do a whole loop's rows in one call",
                callAt(call));
        case LongerBursts:
            return fmt::format("{} moves bursts of {} bytes: copy {} or more at a time", callAt(call),
                               call.bytes / call.bursts, chip::kL2LineBytes);
        case AlignedRows:
            return fmt::format("the bursts at {} are not aligned to {:.0f} bytes in global memory: pad the rows",
                               linesOfCalls(profile, [](const Call& each) { return each.misalignedBytes != 0; }),
                               chip::timingOf(profile.soc->arch->id).memory.preferredAlignment.value);
        case NoBankConflicts:
            return fmt::format("{} has bank conflicts in UB: shift an operand by 256 bytes, or make a block stride odd",
                               callAt(call));
        case KeepInL2:
            return fmt::format("{} are read from HBM a second time: work in pieces that fit the {} of L2",
                               formatBytes(static_cast<double>(profile.traffic.fromHbm - profile.traffic.distinct)),
                               formatBytes(static_cast<double>(profile.soc->l2Bytes)));
        case BypassL2:
            return "inputs that are read once push the results out of L2: give them "
                   "SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE)";
        default:
            return fmt::format("the kernel is scalar-bound at {}: do that work in vectors", lineOf(call.site));
    }
}

}  // namespace

std::vector<std::string> adviceFor(const Summary& summary) {
    std::vector<std::string> advice;
    for (const Remedy& remedy : summary.profile.remedies) {
        advice.push_back(fmt::format("{}, to save {}{}", changeOf(remedy, summary), remedy.isBound() ? "up to " : "",
                                     formatTime(summary.profile.microseconds(remedy.saved))));
    }
    constexpr double kSaturated = 0.85;
    if (summary.profile.traffic.hbmBusy > kSaturated * summary.profile.cycles)
        advice.emplace_back("HBM is the limit, so faster work on the cores will not help");
    return advice;
}

}  // namespace belay::report
