#include "check/overlap_rules.h"

#include <algorithm>
#include <array>

#include "check/sparse_bytes.h"
#include "numeric/arithmetic.h"

namespace belay::check {
namespace {

using machine::InPlace;
using machine::Instruction;

// False only if no byte can be in the region twice.
bool mayRepeatBytes(const Region& region) {
    if (region.offsets != nullptr) return true;
    std::array<machine::Axis, Region::kMaxAxes> axes = {};
    std::copy_n(region.axes, region.rank, axes.begin());
    std::ranges::sort(axes, {}, [](const machine::Axis& axis) { return std::abs(axis.stride); });
    uint64_t extent = region.run;
    for (const machine::Axis& axis : axes) {
        if (axis.count <= 1) continue;
        if (static_cast<uint64_t>(std::abs(axis.stride)) < extent) return true;
        extent += (axis.count - 1) * std::abs(axis.stride);
    }
    return false;
}

Overlap repeatedBytes(const Region& region) {
    Overlap repeated;
    if (!mayRepeatBytes(region)) return repeated;
    SparseBytes seen;
    region.forEachRun([&](uint64_t at, uint64_t bytes) {
        if (seen.add(Span{at, at + bytes})) repeated.add(at, at + bytes);
    });
    return repeated;
}

bool staysInPlace(const Region& region) {
    return region.rank != 0 && region.axes[region.rank - 1].stride == 0 && region.axes[region.rank - 1].count > 1;
}

// The runs of each repeat.
std::vector<std::vector<Span>> repeatsOf(const Region& region, uint64_t bytesPerRepeat) {
    std::vector<std::vector<Span>> repeats(region.masked ? region.axes[1].count
                                                         : ceilDiv(region.bytes(), bytesPerRepeat));
    const auto add = [&](uint64_t repeat, uint64_t at, uint64_t bytes) {
        std::vector<Span>& runs = repeats[repeat];
        if (runs.empty() || runs.back().end != at) runs.push_back({at, at});
        runs.back().end += bytes;
    };
    if (region.masked) {
        for (uint64_t i = 0; i < repeats.size(); ++i)
            region.forEachRunOfRepeat(i, [&](uint64_t at, uint64_t bytes) { add(i, at, bytes); });
        return repeats;
    }
    uint64_t position = 0;
    region.forEachRun([&](uint64_t at, uint64_t bytes) {
        for (const uint64_t end = at + bytes; at < end;) {
            const uint64_t count = std::min(end - at, bytesPerRepeat - position % bytesPerRepeat);
            add(position / bytesPerRepeat, at, count);
            at += count;
            position += count;
        }
    });
    return repeats;
}

struct Sharing {
    bool feedsLaterRepeat = false;
    bool isShiftedInRepeat = false;
};

Sharing sharingOf(const Instruction& instruction, const Region& dst, const Region& src) {
    const uint64_t widest = std::max(dst.bytes(), src.bytes());
    const auto split = [&](const Region& region) {
        const uint64_t each = instruction.beats != 0 && region.bytes() % instruction.beats == 0
                                  ? region.bytes() / instruction.beats
                                  : region.bytes() * machine::kRepeatBytes / widest;
        return repeatsOf(region, std::max<uint64_t>(each, 1));
    };
    const auto writes = split(dst);
    const auto reads = split(src);
    Sharing sharing;
    SparseBytes written;
    for (size_t i = 0; i < std::min(writes.size(), reads.size()); ++i) {
        bool meet = false;
        for (const Span& read : reads[i]) {
            sharing.feedsLaterRepeat |= written.hasAny(runAt(Space::UB, read.begin, read.end - read.begin));
            meet |= std::ranges::any_of(writes[i], [&](const Span& write) { return write.overlaps(read); });
        }
        const auto isSame = [](const Span& a, const Span& b) { return a.begin == b.begin && a.end == b.end; };
        sharing.isShiftedInRepeat |= meet && !std::ranges::equal(writes[i], reads[i], isSame);
        for (const Span& write : writes[i]) written.add(write);
    }
    return sharing;
}

void checkPair(machine::Core& core, const Instruction& instruction, size_t index, Findings& findings) {
    const Region& dst = instruction.region(0);
    const Region& src = instruction.region(index);
    const bool coincide = Shape::sameLayout(dst, src);
    const bool mayCoincide = instruction.operation->inPlace != InPlace::Never;
    if (coincide ? mayCoincide && !mayRepeatBytes(dst) : overlapOf(dst, src).bytes == 0) return;
    // The second source of a sum or the like may be the place where it accumulates.
    const bool accumulates = mayCoincide && (staysInPlace(dst) || staysInPlace(src));
    if (accumulates && index == 2) return;

    const Sharing sharing = sharingOf(instruction, dst, src);
    const bool widens = bitsOf(dst.type) > bitsOf(src.type);
    const bool oneWidth = bitsOf(dst.type) == bitsOf(src.type);
    const bool breaksRule =
        !mayCoincide || (oneWidth ? sharing.isShiftedInRepeat : widens && dst.address == src.address);
    if (!sharing.feedsLaterRepeat && !breaksRule) return;
    const bool keepsOrder = accumulates || (core.arch().vectorPipeInOrder && mayCoincide && oneWidth);
    const Severity severity = sharing.feedsLaterRepeat && !keepsOrder ? Severity::Error : Severity::Warning;
    findings.add(Kind::Race, severity, instruction.site, 0, idOf(core), [&] {
        const std::string places =
            fmt::format("{}: {} at byte {} of UB {}overlaps {} at byte {}", core.api(), dst.name, dst.address,
                        coincide || !mayCoincide ? "" : "partly ", src.name, src.hull().begin);
        return Finding{
            .message = sharing.feedsLaterRepeat ? places + ", so a repeat reads what an earlier one writes" : places,
            .fix = accumulates                            ? "pass the tensor that accumulates as src1"
                   : mayCoincide && oneWidth && !coincide ? "make them the same bytes or separate ones"
                                                          : "give dst bytes of its own",
            .sites = {core.here()}};
    });
}

}  // namespace

void checkInPlace(machine::Core& core, const Instruction& instruction, const Span* hulls, Findings& findings) {
    const machine::Operation& operation = *instruction.operation;
    if (operation.inPlace == InPlace::ByFlow && operation.flow != machine::Flow::Lanewise) return;
    const std::span<const Region> regions = instruction.regions();
    if (regions.empty() || regions[0].run == 0 || regions[0].access == machine::Access::Read) return;
    for (size_t i = 1; i < regions.size(); ++i) {
        const bool isSource = regions[i].run != 0 && regions[i].access == machine::Access::Read;
        if (isSource && regions[i].space == regions[0].space && hulls[i].overlaps(hulls[0]))
            checkPair(core, instruction, i, findings);
    }
}

void checkWritesOnce(machine::Core& core, const Instruction& instruction, Findings& findings) {
    for (const Region& region : instruction.regions()) {
        const Overlap repeated = region.access == machine::Access::Write ? repeatedBytes(region) : Overlap();
        if (repeated.bytes == 0) continue;
        // Lanes that nobody cares about are often sent to one place.
        const Severity severity = region.offsets != nullptr ? Severity::Warning : Severity::Error;
        findings.add(Kind::Race, severity, instruction.site, 0, idOf(core), [&] {
            return Finding{
                .message = fmt::format("{} writes bytes {} to {} of {} more than once, in an order that the "
                                       "chip does not promise",
                                       core.api(), static_cast<int64_t>(repeated.span.begin - region.address),
                                       static_cast<int64_t>(repeated.span.end - 1 - region.address), region.name),
                .fix = region.offsets != nullptr ? "give each element an offset of its own"
                                                 : "make each stride of dst at least as long as what it steps over",
                .sites = {core.here()}};
        });
    }
}

}  // namespace belay::check
