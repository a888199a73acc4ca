#include "runtime/stream_order.h"

#include <algorithm>
#include <cmath>

#include "os/fork_safe.h"
#include "runtime/immortal.h"
#include "runtime/pinned_guards.h"
#include "runtime/process.h"
#include "runtime/session.h"
#include "runtime/stream.h"
#include "runtime/stream_findings.h"

namespace belay::runtime {

using check::Deed;
using check::Knowledge;
using check::Timeline;

// The timing model's clock is like a timeline with a task for each picosecond, so it passes from streams to events and
// to the host with the rest of what they know.
constexpr uint64_t kPredictedTime = UINT64_MAX;
constexpr double kPicosecondsInMicrosecond = 1e6;

class Order {
public:
    struct Gatherer {
        Deed deed;
        Gathering gathering;
    };

    Viewpoint hostView() const { return {hostKnows, hostStep}; }

    // Leaves out the streams that are gone, unless work from before then may ask about them.
    SharedKnowledge join(const SharedKnowledge& a, const SharedKnowledge& b, bool keepsClosed) const {
        if (!b || a == b) return a;
        Knowledge joined = a ? *a : Knowledge();
        for (const auto& [id, task] : *b) joined[id] = std::max(joined[id], task);
        if (!keepsClosed)
            std::erase_if(joined, [&](const auto& entry) {
                return entry.first != kPredictedTime && !open.contains(entry.first);
            });
        return std::make_shared<const Knowledge>(std::move(joined));
    }

    bool isPast(const Timeline& timeline, uint64_t task) const {
        const auto knows = [&](const auto& entry) {
            const StreamPlace& place = *entry.second;
            return place.unfinished_ == 0 || entry.first == timeline.id || place.host_.knows(timeline, task);
        };
        return hostView().knows(timeline, task) && std::ranges::all_of(open, knows);
    }

    void forgetPast() {
        history.forgetPast([&](const Timeline& timeline, uint64_t task) { return isPast(timeline, task); });
        std::erase_if(gatherers, [&](const Gatherer& each) { return isPast(*each.deed.timeline, each.deed.task); });
    }

    void forgetAll() {
        history.clear();
        gatherers.clear();
    }

    std::pair<Deed, Viewpoint> deedOf(Caller caller) {
        Deed deed = {nullptr,     hostStep, nextMoment(), caller.api, caller.kernel, std::move(caller.frames),
                     caller.frees};
        const Task* const task = runningTask();
        if (task == nullptr) {
            deed.timeline = {std::shared_ptr<void>(), &host};
            return {std::move(deed), hostView()};
        }
        deed.timeline = task->place->timeline_;
        deed.task = task->ticket;
        deed.issuedAt = task->queuedAt;
        return {std::move(deed), Viewpoint{task->place->known_, task->host.hostStep}};
    }

    os::ForkSafe<> mutex;
    std::map<uint64_t, StreamPlace*> open;
    uint64_t lastId = 0;
    Timeline host;
    uint64_t hostStep = 1;
    uint64_t lastClosedAt = 0;
    SharedKnowledge hostKnows;
    std::vector<check::StreamRace> earlyFrees;
    machine::CallSite lastAllocation = 0;
    Moment lastAllocatedAt = 0;
    check::StreamHistory history;
    std::vector<Gatherer> gatherers;
};

namespace {

Order& order() { return immortal<Order>(); }

bool isFollowed() { return settings().check || settings().profile.on(); }

bool mayStarve(const Gathering& a, const Gathering& b) {
    const auto exceeds = [&](int kind) { return a.cores[kind] + b.cores[kind] > a.capacity[kind]; };
    return (exceeds(0) || exceeds(1)) && !(a.isBatched && b.isBatched);
}

}  // namespace

StreamPlace::StreamPlace() : timeline_(std::make_shared<Timeline>()) {
    const std::lock_guard lock(order().mutex);
    timeline_->id = ++order().lastId;
    order().open.emplace(timeline_->id, this);
}

StreamPlace::~StreamPlace() {
    const std::lock_guard lock(order().mutex);
    order().open.erase(timeline_->id);
}

Viewpoint StreamPlace::noteQueued() noexcept {
    const std::lock_guard lock(order().mutex);
    Viewpoint host = order().hostView();
    order().host.lastTold = order().hostStep++;
    if (unfinished_++ == 0) host_ = host;
    return host;
}

void StreamPlace::noteQueuedWith(const Viewpoint& host) noexcept {
    const std::lock_guard lock(order().mutex);
    if (unfinished_++ == 0) host_ = host;
}

void StreamPlace::noteStarted(const Viewpoint& host) {
    if (!isFollowed()) return;
    const std::lock_guard lock(order().mutex);
    // Work that was queued after a stream had gone has nothing to ask about it.
    known_ = order().join(known_, host.streams, host.hostStep < order().lastClosedAt);
    host_ = host;
}

void StreamPlace::noteFinished(uint64_t ticket) noexcept {
    const std::lock_guard lock(order().mutex);
    finished_ = ticket;
    --unfinished_;
}

SharedKnowledge StreamPlace::tell() {
    if (!isFollowed()) return nullptr;
    const std::lock_guard lock(order().mutex);
    Knowledge told = known_ ? *known_ : Knowledge();
    told[timeline_->id] = timeline_->lastTold = finished_;
    return std::make_shared<const Knowledge>(std::move(told));
}

void StreamPlace::learn(const SharedKnowledge& knowledge) {
    const std::lock_guard lock(order().mutex);
    known_ = order().join(known_, knowledge, true);
}

double StreamPlace::predictedTime() const {
    const std::lock_guard lock(order().mutex);
    const bool isKnown = known_ && known_->contains(kPredictedTime);
    return isKnown ? static_cast<double>(known_->at(kPredictedTime)) / kPicosecondsInMicrosecond : 0;
}

void StreamPlace::reach(double microseconds) {
    const auto picoseconds = static_cast<uint64_t>(std::ceil(microseconds * kPicosecondsInMicrosecond)) + 1;
    learn(std::make_shared<const Knowledge>(Knowledge{{kPredictedTime, picoseconds}}));
}

// Without room to note an order, it is better to forget what it would have covered.
void StreamPlace::tellHost() noexcept try { teachHost(tell()); } catch (const std::bad_alloc&) {
    forgetUses();
}

void StreamPlace::noteClosed() noexcept {
    tellHost();
    const std::lock_guard lock(order().mutex);
    timeline_->closedAt = order().lastClosedAt = order().hostStep;
    order().open.erase(timeline_->id);
}

void teachHost(const SharedKnowledge& knowledge) noexcept try {
    if (!knowledge) return;
    std::unique_lock lock(order().mutex);
    order().hostKnows = order().join(order().hostKnows, knowledge, false);
    order().forgetPast();
    const Viewpoint host = order().hostView();
    lock.unlock();
    dropGuardsKnownTo(host);
} catch (const std::bad_alloc&) {
    forgetUses();
}

void noteUses(Caller caller, std::vector<check::Footprint> footprints) {
    if (footprints.empty()) return;
    std::unique_lock lock(order().mutex);
    const auto [deed, viewpoint] = order().deedOf(std::move(caller));
    const std::vector<check::StreamRace> races = order().history.add(deed, viewpoint, std::move(footprints));
    // The work may run, and so be compared with the free, only after the next allocation.
    std::vector<machine::CallSite> reuses;
    for (const check::StreamRace& race : races) {
        const bool isTiling = isEarlyFreeOfTiling(race);
        const bool isReused = isTiling && order().lastAllocatedAt > race.later.deed.issuedAt;
        reuses.push_back(isReused ? order().lastAllocation : 0);
        if (isTiling && !isReused) order().earlyFrees.push_back(race);
    }
    lock.unlock();
    for (size_t i = 0; i < races.size(); ++i) reportRace(races[i], reuses[i]);
}

void noteAllocation(machine::CallSite site) {
    std::unique_lock lock(order().mutex);
    order().lastAllocation = site;
    order().lastAllocatedAt = nextMoment();
    std::vector<check::StreamRace> races = std::exchange(order().earlyFrees, {});
    std::erase_if(races, [](const check::StreamRace& race) {
        return order().hostView().knows(*race.earlier.deed.timeline, race.earlier.deed.task);
    });
    lock.unlock();
    for (const check::StreamRace& race : races) reportRace(race, site);
}

void noteGathering(Caller launch, Gathering gathering) {
    std::unique_lock lock(order().mutex);
    const auto [deed, viewpoint] = order().deedOf(std::move(launch));
    Order::Gatherer ours = {deed, std::move(gathering)};
    std::vector<Order::Gatherer> rivals;
    std::ranges::copy_if(order().gatherers, std::back_inserter(rivals), [&, &view = viewpoint](const auto& theirs) {
        return theirs.deed.timeline != ours.deed.timeline && !view.knows(*theirs.deed.timeline, theirs.deed.task) &&
               mayStarve(ours.gathering, theirs.gathering);
    });
    std::erase_if(order().gatherers, [&](const Order::Gatherer& earlier) {
        return earlier.deed.timeline == ours.deed.timeline && earlier.deed.frames == ours.deed.frames &&
               std::ranges::equal(earlier.gathering.cores, ours.gathering.cores);
    });
    order().gatherers.push_back(ours);
    lock.unlock();
    for (const Order::Gatherer& theirs : rivals)
        reportStarvation(ours.deed, ours.gathering, theirs.deed, theirs.gathering);
}

void forgetUsesOf(const machine::Allocation& allocation) {
    const std::lock_guard lock(order().mutex);
    order().history.forget(allocation.id);
}

void forgetUses() {
    dropAllGuards();
    const std::lock_guard lock(order().mutex);
    order().forgetAll();
}

}  // namespace belay::runtime
