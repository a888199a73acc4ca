#include "isa/sync/cross_core_flags.h"
#include <deque>
#include <map>
#include <mutex>
#include <tuple>
#include "isa/sync/flags.h"
#include "machine/scheduler.h"

namespace belay::isa {
namespace {

constexpr uint32_t kCrossCoreIds = 16;
constexpr size_t kCounterLimit = 15;
// A kind of core, an index among those, and a counter. Mode 4 has counters of its own, above the others.
using Counter = std::tuple<CoreKind, uint32_t, uint32_t>;

uint32_t counterIndex(uint8_t mode, uint32_t id) { return mode == kCubeAndOneVector ? kCrossCoreIds + id : id; }

// Who sets a flag together, and whose counters that raises.
struct Route {
    uint32_t firstSetter;
    uint32_t setters;
    CoreKind receiverKind;
    uint32_t firstReceiver;
    uint32_t receivers;
    uint32_t counter;
};

Route routeOf(const Core& core, CrossCoreFlag flag) {
    const device::CorePlace& place = core.place();
    const device::KernelType type = core.launch().kernel.type;
    const uint32_t vectors = coresPerBlock(type, CoreKind::Vector);
    const uint32_t firstVector = place.block * vectors;
    const bool cube = core.kind() == CoreKind::Cube;
    switch (flag.mode) {
        case kAllOfOneKind:
            return {0, place.blocks * place.subBlocks, core.kind(), 0, place.blocks * place.subBlocks, flag.id};
        case kVectorPair:
            return {firstVector, vectors, CoreKind::Vector, firstVector, vectors, flag.id};
        case kCubeAndVectors:
            if (cube) return {place.block, 1, CoreKind::Vector, firstVector, vectors, flag.id};
            return {firstVector, vectors, CoreKind::Cube, place.block, coresPerBlock(type, CoreKind::Cube), flag.id};
        default:
            const uint32_t low = flag.id % kCrossCoreIds;
            if (cube) {
                return {place.block,
                        1,
                        CoreKind::Vector,
                        firstVector + flag.id / kCrossCoreIds,
                        1,
                        counterIndex(flag.mode, low)};
            }
            return {core.index(), 1, CoreKind::Cube,
                    place.block,  1, counterIndex(flag.mode, low + place.subBlock * kCrossCoreIds)};
    }
}

class FlagUnit {
public:
    // On the chip a full counter faults. Whether it fills depends on timing, so here the set waits for room, and only
    // a counter that could never empty ends the launch.
    bool canSet(const Core& core, CrossCoreFlag flag) {
        const Route route = routeOf(core, flag);
        const std::lock_guard lock(mutex_);
        const Group& group = groupOf(core, flag, route);
        const size_t round = group.ahead[core.index() - route.firstSetter];
        if (round > 0) return round < kCounterLimit;
        if ((group.rounds.empty() ? 0 : group.rounds.front()->arrivals) + 1 < route.setters) return true;
        for (uint32_t i = 0; i < route.receivers; ++i) {
            if (counters_[{route.receiverKind, route.firstReceiver + i, route.counter}].size() >= kCounterLimit)
                return false;
        }
        return true;
    }

    void set(Core& core, Pipe pipe, CrossCoreFlag flag) {
        const Route route = routeOf(core, flag);
        std::unique_lock lock(mutex_);
        Group& group = groupOf(core, flag, route);
        const size_t index = group.ahead[core.index() - route.firstSetter]++;
        if (index == group.rounds.size()) group.rounds.push_back(std::make_shared<Round>());
        const std::shared_ptr<Round> round = group.rounds[index];
        core.publish(pipe, round->handoff);
        if (++round->arrivals < route.setters) return;
        group.rounds.pop_front();
        for (size_t& ahead : group.ahead) --ahead;
        for (uint32_t i = 0; i < route.receivers; ++i) {
            counters_[{route.receiverKind, route.firstReceiver + i, route.counter}].push_back(round);
        }
        lock.unlock();
        core.scheduler().signal();
    }

    bool canWait(const Core& core, CrossCoreFlag flag) {
        const std::lock_guard lock(mutex_);
        return !counterOf(core, flag).empty();
    }

    void wait(Core& core, Pipe pipe, CrossCoreFlag flag) {
        const std::lock_guard lock(mutex_);
        Rounds& counter = counterOf(core, flag);
        core.receive(pipe, counter.front()->handoff);
        counter.pop_front();
    }

private:
    struct Round {
        uint32_t arrivals = 0;
        Handoff handoff;
    };
    using Rounds = std::deque<std::shared_ptr<Round>>;

    struct Group {
        Rounds rounds;              // begun and not complete
        std::vector<size_t> ahead;  // in how many of them each core has set the flag
    };

    Group& groupOf(const Core& core, CrossCoreFlag flag, const Route& route) {
        Group& group = groups_[{core.kind(), route.firstSetter, flag.mode * 2 * kCrossCoreIds + flag.id}];
        group.ahead.resize(route.setters);
        return group;
    }
    Rounds& counterOf(const Core& core, CrossCoreFlag flag) {
        return counters_[{core.kind(), core.index(), counterIndex(flag.mode, flag.id)}];
    }

    std::mutex mutex_;
    std::map<Counter, Group> groups_;
    std::map<Counter, Rounds> counters_;
};

struct Parameters {
    FlagUnit* unit;
    CrossCoreFlag flag;
};

constexpr Operation kSet{
    .name = "CrossCoreSetFlag",
    .cost = CostClass::Ordering,
    .execute =
        [](const Instruction& set, Core& core) {
            set.parameters<Parameters>().unit->set(core, set.pipe, set.parameters<Parameters>().flag);
        },
    .role = Role::BetweenCores,
    .ready =
        [](const Instruction& set, Core& core) {
            return set.parameters<Parameters>().unit->canSet(core, set.parameters<Parameters>().flag);
        },
    .awaited =
        [](const Instruction& set, Core&) {
            return fmt::format("room in the counter of cross-core flag {}, which was set {} times without a wait",
                               set.parameters<Parameters>().flag.id, kCounterLimit);
        }};

constexpr Operation kWait{
    .name = "CrossCoreWaitFlag",
    .cost = CostClass::Ordering,
    .execute =
        [](const Instruction& wait, Core& core) {
            wait.parameters<Parameters>().unit->wait(core, wait.pipe, wait.parameters<Parameters>().flag);
        },
    .role = Role::BetweenCores,
    .ready =
        [](const Instruction& wait, Core& core) {
            return wait.parameters<Parameters>().unit->canWait(core, wait.parameters<Parameters>().flag);
        },
    .awaited =
        [](const Instruction& wait, Core&) {
            return fmt::format("every core of its group to set cross-core flag {}",
                               wait.parameters<Parameters>().flag.id);
        }};

// How often a core has set each flag since it last waited for any.
struct SetsInARow {
    std::array<uint8_t, 2 * kCrossCoreIds> byId = {};
};

void countSets(Core& core, bool sets, CrossCoreFlag flag) {
    auto& counts = core.state<SetsInARow>().byId;
    if (!sets) return counts.fill(0);
    if (counts[flag.id] > kCounterLimit || ++counts[flag.id] <= kCounterLimit) return;
    core.notice(
        Kind::FlagMisuse, Severity::Warning,
        fmt::format("{} sets flag {} more than {} times with no wait between; the chip stops if the other core falls "
                    "that far behind",
                    core.api(), flag.id, kCounterLimit),
        fmt::format("let the other core set a flag back at least every {} rounds, and wait for it before line $0",
                    kCounterLimit));
}

}  // namespace

void issueCrossCore(Core& core, bool sets, Pipe pipe, CrossCoreFlag flag) {
    if (core.isObserved()) countSets(core, sets, flag);
    if (sets && flag.mode == kAllOfOneKind) core.scheduler().noteGathering(core);
    // A pipe that this core lacks has nothing to wait for.
    Instruction instruction(sets ? kSet : kWait, core.hasPipe(pipe) ? pipe : Pipe::S);
    instruction.setParameters(Parameters{&core.scheduler().sharedState<FlagUnit>(), flag});
    core.issue(instruction);
}

CrossCoreFlag checkedFlag(Core& core, uint32_t mode, uint32_t id) {
    if (mode >= 8 || ((core.arch().crossCoreModes >> mode) & 1) == 0) core.unsupported(fmt::format("mode {}", mode));
    if (mode != kCubeAndOneVector) return {static_cast<uint8_t>(mode), static_cast<uint8_t>(id % kCrossCoreIds)};
    if (core.launch().kernel.type != device::KernelType::Mixed1To2) {
        core.refuse(Kind::BadParameter, "mode 4 needs a __mix__(1, 2) kernel");
    }
    core.requireRange("flagId", id, 0, (core.kind() == CoreKind::Cube ? 2 : 1) * kCrossCoreIds - 1);
    return {kCubeAndOneVector, static_cast<uint8_t>(id)};
}

}  // namespace belay::isa
