#include "check/scratch_watch.h"

#include <algorithm>

#include "isa/vector/library_scratch.h"

namespace belay::check {

using machine::Access;

ScratchWatch::ScratchWatch(machine::Core& core, Findings& findings)
    : core_(core),
      findings_(findings),
      begin_(core.arch().scratchBytes != 0 ? isa::libraryScratchBegin(core.arch()) : UINT64_MAX) {}

bool ScratchWatch::reaches(const Region& region) const {
    return region.space == Space::UB && region.run != 0 && !isBelow(region.hull().end);
}

template <typename Visit>
void ScratchWatch::forEachRun(const Region& region, Visit&& visit) {
    bytes_.resize(core_.arch().scratchBytes);
    const auto at = [&](uint64_t address) {
        return bytes_.data() + (std::clamp<uint64_t>(address, begin_, begin_ + bytes_.size()) - begin_);
    };
    region.forEachRun([&](uint64_t address, uint64_t bytes) { visit(at(address), at(address + bytes)); });
}

void ScratchWatch::follow(const machine::Instruction& instruction) {
    if (core_.arch().scratchBytes == 0) return;
    for (const Region& region : instruction.regions()) {
        const bool reads = region.access == Access::Read || region.access == Access::Update;
        if (reads && destroyer_ != nullptr && region.name != isa::kLibraryScratch && reaches(region))
            checkRead(instruction, region);
    }
    for (const Region& region : instruction.regions()) {
        if (!machine::writes(region.access) || !reaches(region)) continue;
        forEachRun(region, [&](Byte* first, Byte* last) {
            if (region.name != isa::kLibraryScratch) return std::fill(first, last, Byte::Kept);
            if (std::find(first, last, Byte::Kept) == last) return;
            std::replace(first, last, Byte::Kept, Byte::Lost);
            destroyer_ = instruction.api;
            destroyedAt_ = instruction.site;
        });
    }
}

void ScratchWatch::checkRead(const machine::Instruction& instruction, const Region& region) {
    int64_t lost = 0;
    forEachRun(region, [&](const Byte* first, const Byte* last) { lost += std::count(first, last, Byte::Lost); });
    if (lost == 0) return;
    findings_.add(Kind::Capacity, Severity::Error, instruction.site, destroyedAt_, idOf(core_), [&] {
        Finding finding{
            .message = fmt::format("{}: {} bytes of {} were overwritten by {}, which on {} uses UB from byte {} as "
                                   "scratch",
                                   instruction.api, lost, region.name, destroyer_, core_.arch().name, begin_),
            .fix = fmt::format("keep what must outlive line $1 in the first {} KiB of UB", begin_ / 1024),
            .sites = {core_.here(), {{destroyedAt_}, destroyer_, core_.name(), "V", "overwrites them"}}};
        Place::of(region).addAllocationSite(finding);
        return finding;
    });
}

}  // namespace belay::check
