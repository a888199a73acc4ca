// Synchronisation that the chip's library does by polling a workspace. Here a core sleeps until its turn has come, so
// a deadlock is certain when it is reported and the order that observers see does not depend on timing.
#include <map>
#include <mutex>
#include "api/entry.h"
#include "belay/ascendc/cross_core.h"
#include "isa/sync/flags.h"
#include "isa/sync/signals.h"
#include "machine/scheduler.h"

namespace belay::device {
namespace {

constexpr uint64_t kSlotBytes = 32;

// A place in a workspace, and which use of it.
using MeetingKey = std::pair<uint64_t, uint64_t>;

class Meetings {
public:
    void arrive(Core& core, Pipe pipe, MeetingKey key) {
        {
            const std::lock_guard lock(mutex_);
            Meeting& meeting = meetings_[key];
            core.publish(pipe, meeting.handoff);
            ++meeting.arrivals;
        }
        core.scheduler().signal();
    }

    uint32_t arrivals(MeetingKey key) {
        const std::lock_guard lock(mutex_);
        const auto found = meetings_.find(key);
        return found == meetings_.end() ? 0 : found->second.arrivals;
    }

    // The meeting is forgotten when all of its waiters have left.
    void leave(Core& core, MeetingKey key, uint32_t waiters) {
        const std::lock_guard lock(mutex_);
        const auto found = meetings_.find(key);
        if (found == meetings_.end()) return;
        core.receive(Pipe::S, found->second.handoff);
        if (++found->second.departures >= waiters) meetings_.erase(found);
    }

    void await(Core& core, MeetingKey key, uint32_t arrivers, uint32_t waiters, const char* what) {
        core.waitUntil([&] { return arrivals(key) >= arrivers; },
                       [&] { return fmt::format("{} ({} of {} have)", what, arrivals(key), arrivers); });
        leave(core, key, waiters);
    }

private:
    struct Meeting {
        uint32_t arrivals = 0;
        uint32_t departures = 0;
        Handoff handoff;
    };

    std::mutex mutex_;
    std::map<MeetingKey, Meeting> meetings_;
};

Meetings& meetingsOf(Core& core) { return core.scheduler().sharedState<Meetings>(); }

// Drains the core, then takes the UB scratch and checks the workspace as the chip's polling would.
void begin(Core& core, const Operand& workspace, uint64_t bytes, const Operand& scratch, uint64_t scratchBytes) {
    barrier(core, Pipe::All);
    core.requireSpace("ubWorkspace", scratch, Space::UB);
    issuePoll(core, scratch, scratchBytes, workspace, bytes);
    barrier(core, Pipe::All);
}

void store(Core& core, const Operand& slot, int32_t value) {
    issueSignal(core, slot, value);
    barrier(core, Pipe::All);
    core.scheduler().signal();
}

uint32_t coreCount(const Core& core, bool mixed) { return core.place().blocks * (mixed ? core.place().subBlocks : 1); }

// Blocks take turns in a ring: turn n belongs to block n mod the block count.
struct BlockOrder {
    uint64_t rounds = 0;
};

uint64_t beginTurn(Core& core, const Operand& workspace, const Operand& scratch) {
    const uint64_t bytes = core.place().blocks * kSlotBytes;
    begin(core, workspace, bytes, scratch, bytes + kSlotBytes);
    return core.state<BlockOrder>().rounds * core.place().blocks + core.index();
}

void checkGroup(Core& core, const device::BarrierGroup& group, const char* name, uint32_t index, uint32_t size) {
    core.requireRange(name, index, 0, int64_t{size} - 1);
    const auto workspace = Operand::raw(Space::Global, reinterpret_cast<uint64_t>(group.workspace), ElementType::Int32);
    core.check(Region::of("groupWorkspace", workspace, Access::Write, group.bytes()));
}

}  // namespace

void syncAllInWorkspace(const Operand& workspace, const Operand& scratch, bool mixed, int32_t usedCores) {
    Core& core = Core::enter("SyncAll");
    if (!core.serves(CoreKind::Vector)) return;
    core.requireRange("usedCores", usedCores, 0, coreCount(core, true));
    const uint32_t cores = usedCores != 0 ? usedCores : coreCount(core, mixed);
    const uint32_t index = mixed ? core.index() : core.place().block;
    const uint64_t bytes = std::max(cores, index + 1) * kSlotBytes;
    begin(core, workspace, bytes, scratch, bytes);
    core.scheduler().noteGathering(core);
    const Operand slot = workspace.advanced(index * kSlotBytes);
    const uint32_t round = static_cast<uint32_t>(wordAt(core, slot)) + 1;
    store(core, slot, static_cast<int32_t>(round));
    // A core beyond the count only watches the others' slots.
    const MeetingKey key{workspace.address, round};
    if (index < cores) meetingsOf(core).arrive(core, Pipe::S, key);
    meetingsOf(core).await(core, key, cores, coreCount(core, true),
                           "every core to reach this SyncAll with a workspace that started as zeros");
}

void passToken(const Operand& workspace, const Operand& scratch, bool mixed, int32_t block, int32_t event, bool give) {
    Core& core = Core::enter(give ? "IBSet" : "IBWait");
    if (!core.serves(CoreKind::Vector)) return;
    const int64_t cores = int64_t{core.place().blocks} * (mixed ? 2 : 1);
    core.requireRange("blockIdx", block, 0, std::max<int64_t>(cores, coreCount(core, true)) - 1);
    core.requireRange("eventID", event, 0, INT32_MAX);
    const Operand slot = workspace.advanced((cores * event + block) * kSlotBytes);
    begin(core, slot, kSlotBytes, scratch, kSlotBytes);
    const int32_t awaited = give ? 0 : 1;
    core.waitUntil([&] { return wordAt(core, slot) == awaited; },
                   [&] {
                       return fmt::format("{} of block {}, event {} (its workspace word is {}, not {})",
                                          give ? "IBWait" : "IBSet", block, event, wordAt(core, slot).load(), awaited);
                   });
    meetingsOf(core).leave(core, {slot.address, awaited}, 1);
    meetingsOf(core).arrive(core, Pipe::S, {slot.address, 1 - awaited});
    store(core, slot, 1 - awaited);
}

void initBlockOrder(const Operand& workspace, const Operand& scratch) {
    Core& core = Core::enter("InitDetermineComputeWorkspace");
    if (!core.serves(CoreKind::Vector)) return;
    beginTurn(core, workspace, scratch);
    // Here and in NotifyNextBlock, the chip's library calls Duplicate with a count.
    if (core.arch().callsLoadMask && core.index() == 0) controlOf(core).mask = {};
}

void waitPreviousBlock(const Operand& workspace, const Operand& scratch) {
    Core& core = Core::enter("WaitPreBlock");
    if (!core.serves(CoreKind::Vector)) return;
    const uint64_t turn = beginTurn(core, workspace, scratch);
    if (turn > 0)
        meetingsOf(core).await(core, {workspace.address, turn}, 1, 1, "the block before it to call NotifyNextBlock");
}

void notifyNextBlock(const Operand& workspace, const Operand& scratch) {
    Core& core = Core::enter("NotifyNextBlock");
    if (!core.serves(CoreKind::Vector)) return;
    meetingsOf(core).arrive(core, Pipe::S, {workspace.address, beginTurn(core, workspace, scratch) + 1});
    ++core.state<BlockOrder>().rounds;
    if (core.arch().callsLoadMask) controlOf(core).mask = {};
}

void arriveAtGroup(BarrierGroup& group, uint32_t index) {
    Core& core = Core::enter("GroupBarrier::Arrive");
    if (!core.serves(CoreKind::Vector)) return;
    checkGroup(core, group, "arriveIndex", index, group.arrivers);
    core.drain(Pipe::MTE3);
    meetingsOf(core).arrive(core, Pipe::MTE3, {reinterpret_cast<uint64_t>(group.workspace), group.arrivals++});
}

void waitForGroup(BarrierGroup& group, uint32_t index) {
    Core& core = Core::enter("GroupBarrier::Wait");
    if (!core.serves(CoreKind::Vector)) return;
    checkGroup(core, group, "waitIndex", index, group.waiters);
    meetingsOf(core).await(core, {reinterpret_cast<uint64_t>(group.workspace), group.waits++}, group.arrivers,
                           group.waiters, "every core of the group to call Arrive");
}

}  // namespace belay::device
