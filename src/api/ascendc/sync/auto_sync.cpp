#include "api/ascendc/sync/auto_sync.h"

#include <algorithm>

namespace belay::api {
namespace {

constexpr Pipe kCoveredPipes[] = {Pipe::V, Pipe::MTE2, Pipe::MTE3};

// Offsets in UB and host addresses of global memory never meet, so one cover can hold both.
bool isCovered(const Region& region) {
    return region.viaTensor && (region.space == Space::UB || region.space == Space::Global);
}

Span reachOf(const Instruction& instruction, const Region& region) {
    if (instruction.operation->resolve == nullptr) return region.hull();
    // Which bytes it touches is not known yet, and the compiler never knows.
    return {region.address, region.owner.size != 0 ? region.owner.begin + region.owner.size : UINT32_MAX};
}

void insertFlag(Core& core, Pipe source, Pipe destination) {
    isa::setFlag(core, {source, destination, kFrontEndFlagId});
    isa::waitFlag(core, {source, destination, kFrontEndFlagId});
}

}  // namespace

void AutoSync::Cover::grow(Span span) {
    uint32_t nearest = 0;
    uint64_t nearestGap = ~uint64_t{0};
    for (uint32_t i = 0; i < count_ && nearestGap != 0; ++i) {
        const uint64_t from = std::min(spans_[i].end, span.end);
        const uint64_t to = std::max(spans_[i].begin, span.begin);
        if (const uint64_t gap = to > from ? to - from : 0; gap < nearestGap) {
            nearest = i;
            nearestGap = gap;
        }
    }
    if (nearestGap != 0 && count_ < kMaxSpans) {
        spans_[count_++] = span;
    } else {
        spans_[nearest] = {std::min(spans_[nearest].begin, span.begin), std::max(spans_[nearest].end, span.end)};
    }
}

void AutoSync::prepareScalar(Core& core, const Instruction& instruction) {
    for (const Region& region : instruction.regions()) {
        // GlobalTensor::SetValue is missing from the compiler's list of covered calls.
        if (!isCovered(region) || (region.space == Space::Global && region.access == Access::Write)) continue;
        const Span span = reachOf(instruction, region);
        for (const Pipe pipe : kCoveredPipes) {
            if (aheadOfScalar_[indexOf(pipe)].conflictsWith(span, writes(region.access)))
                insertFlag(core, pipe, Pipe::S);
            if (writes(region.access)) scalarWrites_[indexOf(pipe)].add(span);
        }
    }
}

void AutoSync::prepareWork(Core& core, Instruction& instruction) {
    const size_t pipe = indexOf(instruction.pipe);
    for (const Region& region : instruction.regions()) {
        if (!isCovered(region)) continue;
        instruction.afterBarrier = needsBarrier(core, instruction);
        const Span span = reachOf(instruction, region);
        if (scalarWrites_[pipe].overlaps(span)) insertFlag(core, Pipe::S, instruction.pipe);
        aheadOfScalar_[pipe].add(span, writes(region.access));
    }
}

void AutoSync::noteOrdering(const Instruction& instruction) {
    const Role role = instruction.operation->role;
    if (role == Role::Await) {
        // Work issued between a set and its wait is not ordered, so only a wait right after its set clears anything.
        const Flag flag = instruction.parameters<Flag>();
        if (flag.destination == Pipe::S && justSet_ == flag) aheadOfScalar_[indexOf(flag.source)].clear();
        if (flag.source == Pipe::S && justSet_ == flag) scalarWrites_[indexOf(flag.destination)].clear();
    } else if (role == Role::Barrier && instruction.pipe == Pipe::All) {
        for (Pending& pending : aheadOfScalar_) pending.clear();
        for (Cover& written : scalarWrites_) written.clear();
    }
    justSet_ = role == Role::Raise ? std::optional(instruction.parameters<Flag>()) : std::nullopt;
}

}  // namespace belay::api
