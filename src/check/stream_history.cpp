#include "check/stream_history.h"

#include <algorithm>
#include <ranges>

namespace belay::check {
namespace {

// Null if there is none.
SparseBytes* bytesLike(std::vector<Touch>& touches, const Stamp& stamp) {
    const auto found = std::ranges::find_if(
        touches, [&](const Touch& touch) { return touch.stamp.site == stamp.site && touch.stamp.use == stamp.use; });
    return found != touches.end() ? &found->bytes : nullptr;
}

void addAll(std::vector<Touch>& to, const std::vector<Touch>& from) {
    for (const Touch& touch : from) {
        SparseBytes* const like = bytesLike(to, touch.stamp);
        (like != nullptr ? *like : to.emplace_back(Touch{touch.stamp, {}}).bytes).add(touch.bytes);
    }
}

// Which of two races between the same calls is shown must not depend on which call ran first.
auto rankOf(const StreamRace& race) {
    return std::tuple(race.allocation.id, race.earlier.stamp.site, race.later.stamp.site, race.later.stamp.use);
}

}  // namespace

Footprint Footprint::of(const machine::Allocation& allocation, Use use, std::function<void(SparseBytes&)> fill) {
    return {allocation, use != Use::Read, [use, fill = std::move(fill)] {
                std::vector<Touch> touches;
                fill(touches.emplace_back(Touch{{0, 0, "", 0, 0, use, false, false}, {}}).bytes);
                return touches;
            }};
}

std::vector<Touch>& StreamHistory::Visit::touches() {
    if (pending) known = pending();
    pending = nullptr;
    return known;
}

void StreamHistory::Trail::append(Visit visit) {
    if (!visits.empty() && visits.back().deed.task > visit.deed.timeline->lastTold) {
        Visit& last = visits.back();
        addAll(last.touches(), visit.touches());
        last.writes |= visit.writes;
        last.deed = std::move(visit.deed);
        return;
    }
    visits.push_back(std::move(visit));
    if (visits.size() >= 2 * thinnedAt) thin();
}

// Whoever does not know of an earlier touch of a byte does not know of a later one either.
void StreamHistory::Trail::thin() {
    std::vector<Touch> later;
    for (Visit& visit : visits | std::views::reverse) {
        for (Touch& touch : visit.touches()) {
            if (const SparseBytes* again = bytesLike(later, touch.stamp)) touch.bytes.remove(*again);
        }
        std::erase_if(visit.known, [](const Touch& touch) { return touch.bytes.empty(); });
        addAll(later, visit.known);
    }
    std::erase_if(visits, [](const Visit& visit) { return visit.known.empty(); });
    thinnedAt = visits.size() + 1;
}

void StreamHistory::compare(Visit& ours, Visit& theirs, const machine::Allocation& allocation,
                            std::optional<StreamRace>& race) {
    if (!ours.writes && !theirs.writes) return;
    for (const Touch& a : ours.touches()) {
        for (const Touch& b : theirs.touches()) {
            const Overlap overlap = conflict(a.stamp.use, b.stamp.use) ? a.bytes.overlapWith(b.bytes) : Overlap();
            if (overlap.bytes == 0) continue;
            StreamRace found = {{ours.deed, a.stamp}, {theirs.deed, b.stamp}, allocation, overlap};
            if (ours.deed.issuedAt < theirs.deed.issuedAt) std::swap(found.later, found.earlier);
            if (!race || rankOf(found) < rankOf(*race)) race = std::move(found);
        }
    }
}

std::vector<StreamRace> StreamHistory::add(const Deed& deed, const Viewpoint& viewpoint,
                                           std::vector<Footprint> footprints) {
    std::map<Caller, std::optional<StreamRace>> races;
    for (Footprint& footprint : footprints) {
        Visit ours = {deed, footprint.writes, std::move(footprint.touches)};
        std::map<Caller, Trail>& trails = byAllocation_[footprint.allocation.id];
        for (auto& [caller, trail] : trails) {
            if (caller.first == deed.timeline->id) continue;
            for (Visit& theirs : trail.visits | std::views::reverse) {
                if (viewpoint.knows(*theirs.deed.timeline, theirs.deed.task)) break;
                std::optional<StreamRace>& race = races[caller];
                compare(ours, theirs, footprint.allocation, race);
                if (race && race->allocation.id == footprint.allocation.id) break;
            }
        }
        trails[{deed.timeline->id, deed.frames}].append(std::move(ours));
    }
    std::vector<StreamRace> found;
    for (auto& [caller, race] : races) {
        if (race) found.push_back(std::move(*race));
    }
    return found;
}

void StreamHistory::forgetPast(const IsPast& isPast) {
    const auto isOver = [&](const Visit& visit) { return isPast(*visit.deed.timeline, visit.deed.task); };
    for (auto& [allocation, trails] : byAllocation_) {
        for (auto& [caller, trail] : trails)
            trail.visits.erase(trail.visits.begin(), std::ranges::find_if_not(trail.visits, isOver));
        std::erase_if(trails, [](const auto& entry) { return entry.second.visits.empty(); });
    }
    std::erase_if(byAllocation_, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace belay::check
