#include "check/operand_rules.h"

#include "machine/reservations.h"

namespace belay::check {

void reportOverrun(machine::Core& core, const Region& region, Span hull, Severity severity, Findings& findings) {
    findings.add(Kind::OutOfBounds, severity, core.site(), region.owner.site, idOf(core), [&] {
        const Place place = Place::of(region);
        const char* verb = region.access == machine::Access::Read ? "reads" : "writes";
        Finding finding{
            .message = fmt::format("{}: {} {} bytes {} to {} of a tensor that was given {} bytes", core.api(),
                                   region.name, verb, static_cast<int64_t>(hull.begin - region.owner.begin),
                                   static_cast<int64_t>(hull.end - 1 - region.owner.begin), region.owner.size),
            .fix = "check the count and the strides at line $0",
            .sites = {core.here()}};
        if (region.owner.site != 0 && hull.begin >= region.owner.begin) {
            finding.fix += fmt::format(", or give the buffer {} bytes at line $1", hull.end - region.owner.begin);
        }
        finding.sites[0].note = fmt::format("{} {}", verb, place.describe(hull));
        place.addAllocationSite(finding);
        return finding;
    });
}

void checkOverdrafts(machine::Core& core, const Region& region, Span hull, Findings& findings) {
    for (const machine::Overdraft& overdraft : core.state<machine::Overdrafts>().all) {
        const Span beyond = overdraft.bytes;
        if (overdraft.site != region.owner.site || overdraft.space != region.space || !beyond.overlaps(hull)) continue;
        const Overlap overlap = overlapOf(region, runAt(region.space, beyond.begin, beyond.end - beyond.begin));
        if (overlap.bytes == 0) continue;
        findings.add(Kind::OutOfBounds, Severity::Error, core.site(), overdraft.site, idOf(core), [&] {
            const char* verb = region.access == machine::Access::Read ? "reads" : "writes";
            Finding finding{.message = fmt::format("{}: {} {} {}, for which {} had no room", core.api(), region.name,
                                                   verb, Place::of(region).describe(overlap.span), overdraft.api),
                            .fix = "make room for the buffer of line $1, or use less of it at line $0",
                            .sites = {core.here()}};
            machine::addSitesOf(core, overdraft, finding);
            return finding;
        });
    }
}

// Until the buffer has another owner it still holds its bytes. A use that the next owner can overtake is a race.
void reportFreed(machine::Core& core, const Region& region, Findings& findings) {
    const auto& leases = core.state<machine::Leases>();
    const machine::Leases::Entry& entry = leases.entries[region.owner.slot - 1];
    const bool taken = leases.hasSuccessor(region);
    findings.add(
        Kind::QueueMisuse, taken ? Severity::Error : Severity::Warning, core.site(), entry.freedAt, idOf(core), [&] {
            return Finding{
                .message = fmt::format("{}: {} is used after FreeTensor gave it back to its queue{}", core.api(),
                                       region.name, taken ? ", and its buffer has been handed out again" : ""),
                .fix = "move the FreeTensor at line $1 after line $0",
                .sites = {core.here(), {{entry.freedAt}, "FreeTensor", core.name(), "", "freed here"}}};
        });
}

}  // namespace belay::check
