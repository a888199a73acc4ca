// A queue is a set of buffers and a pair of flags: forward from EnQue to DeQue, back from FreeTensor to AllocTensor.
// On a vector core with mutexes, each buffer's lock stands for both.
#include <algorithm>

#include "api/ascendc/buffers/pipe_state.h"
#include "api/ascendc/events.h"
#include "isa/sync/mutex.h"

namespace belay::api {
namespace {

using AscendC::HardEvent;
using AscendC::INVALID_TEVENTID;
using AscendC::TBufState;
using AscendC::TBufType;
using device::QueueKind;
using device::QueueState;

struct Route {
    Space from;
    Space to;
    HardEvent forward;
    HardEvent back;
};

constexpr Route kRoutes[] = {
    {Space::Global, Space::UB, HardEvent::MTE2_V, HardEvent::V_MTE2},
    {Space::UB, Space::Global, HardEvent::V_MTE3, HardEvent::MTE3_V},
    {Space::Global, Space::L1, HardEvent::MTE2_MTE1, HardEvent::MTE1_MTE2},
    {Space::L1, Space::L0A, HardEvent::MTE1_M, HardEvent::M_MTE1},
    {Space::L1, Space::L0B, HardEvent::MTE1_M, HardEvent::M_MTE1},
    {Space::L0C, Space::Global, HardEvent::M_FIX, HardEvent::FIX_M},
    {Space::UB, Space::UB, HardEvent::MTE2_MTE3, HardEvent::MTE3_MTE2},
    {Space::L1, Space::Bias, HardEvent::MTE1_M, HardEvent::M_MTE1},
    {Space::L1, Space::Fixpipe, HardEvent::MTE1_FIX, HardEvent::FIX_MTE1},
    {Space::UB, Space::L1, HardEvent::MTE3_MTE1, HardEvent::MTE1_MTE3},
    {Space::Global, Space::L0A, HardEvent::MTE2_M, HardEvent::M_MTE2},
    {Space::Global, Space::L0B, HardEvent::MTE2_M, HardEvent::M_MTE2},
};

[[gnu::always_inline]] inline const Route& routeOf(Core& core, const QueueKind& kind) {
    const Space from = device::spaceOf(kind.source);
    const Space to = device::spaceOf(kind.destination);
    for (const Route& route : kRoutes) {
        if (route.from == from && route.to == to) return route;
    }
    core.unsupported(fmt::format("a queue from {} to {}", nameOf(from), nameOf(to)));
}

// It outlives the queues, like Leases.
struct RoutesOfBuffers {
    std::vector<const Route*> bySlot;
};

bool usesLocks(const Core& core) { return core.has(Feature::Mutexes) && core.kind() == CoreKind::Vector; }

uint32_t lockOf(const TBufType& record) { return kMutexIds + record.owner.slot; }

// Sets the event under a reserved ID, unless this core lacks one of its pipes.
[[gnu::always_inline]] inline int8_t raise(Core& core, const TBufType& record, HardEvent event) {
    Flag flag = flagOf(core, event, 0);
    if (!exists(core, flag)) return INVALID_TEVENTID;
    if (usesLocks(core)) {
        release(core, lockOf(record), flag.source);
        return 0;
    }
    const int8_t id = reserveEventId(core, event);
    flag.id = static_cast<uint8_t>(id);
    isa::setFlag(core, flag);
    return id;
}

[[gnu::always_inline]] inline void consume(Core& core, const TBufType& record, HardEvent event, int8_t& id) {
    if (id == INVALID_TEVENTID) return;
    if (usesLocks(core)) {
        acquire(core, lockOf(record), flagOf(core, event, id).destination);
    } else {
        isa::waitFlag(core, flagOf(core, event, id));
        releaseEventId(core, event, id);
    }
    id = INVALID_TEVENTID;
}

void misuse(Core& core, const char* problem, std::string fix, std::vector<Site> more = {}) {
    core.notice(Kind::QueueMisuse, Severity::Error, fmt::format("{} {}", core.api(), problem), std::move(fix),
                std::move(more));
}

void noteAllocation(Core& core, const TBufType& record) {
    Leases& leases = core.state<Leases>();
    const size_t index = size_t{record.owner.slot} - 1;
    if (index < leases.entries.size()) leases.entries[index].given = ++leases.handouts;
}

[[noreturn]] void refuseEmpty(Core& core) {
    core.fault(Kind::BadParameter, fmt::format("{}: the queue has no buffers", core.api()),
               "call InitBuffer for it before line $0");
}

[[gnu::cold]] void reportNotHeld(Core& core, const TBufType* record, bool ours) {
    const std::vector<Leases::Entry>& leases = core.state<Leases>().entries;
    if (ours) {
        return misuse(core, "is given a tensor that was already freed",
                      "free each tensor once, after its last use at line $0",
                      {{{leases[record->owner.slot - 1].freedAt}, "FreeTensor", core.name(), "", "freed here"}});
    }
    const bool known = std::any_of(leases.begin(), leases.end(), [&](const auto& e) { return e.record == record; });
    misuse(core, known ? "is given a tensor of another queue" : "is given a tensor that came from no queue",
           "pass each tensor to the queue whose AllocTensor gave it");
}

// Null, after a report, when the tensor is not one that the queue has given out and not yet taken back.
[[gnu::always_inline]] inline TBufType* heldRecord(Core& core, QueueState& queue, AscendC::TBufHandle handle,
                                                   int32_t lease) {
    auto* record = reinterpret_cast<TBufType*>(handle);
    const bool ours = record >= queue.buffers && record < queue.buffers + queue.count;
    if (ours && record->state != TBufState::FREE && (lease == device::kAnyLease || lease == record->owner.lease))
        return record;
    reportNotHeld(core, record, ours);
    return nullptr;
}

}  // namespace

void prepareRecord(Core& core, const QueueKind& kind, TBufType& record, device::Owner owner) {
    std::vector<Leases::Entry>& leases = core.state<Leases>().entries;
    auto entry = std::find_if(leases.begin(), leases.end(), [&](const auto& e) { return e.record == &record; });
    if (entry == leases.end()) entry = leases.insert(entry, {&record});
    owner.slot = static_cast<uint16_t>(entry - leases.begin() + 1);
    owner.lease = entry->current;
    entry->space = device::spaceOf(device::positionOf(kind));
    entry->bytes = {owner.begin, owner.begin + owner.size};
    const Route& route = routeOf(core, kind);
    if (core.isObserved()) {
        std::vector<const Route*>& routes = core.state<RoutesOfBuffers>().bySlot;
        routes.resize(leases.size());
        routes[owner.slot - 1] = &route;
    }
    record = {owner, -1, TBufState::FREE, route.forward, route.back, INVALID_TEVENTID, INVALID_TEVENTID};
}

RaceAdvice adviseOnQueueRace(Core& core, const device::Owner& owner, Pipe earlier, Pipe later) {
    const std::vector<const Route*>& routes = core.state<RoutesOfBuffers>().bySlot;
    if (owner.slot == 0 || owner.slot > routes.size() || earlier == later || earlier == Pipe::S || later == Pipe::S)
        return {};
    const Route& route = *routes[owner.slot - 1];
    const auto orders = [&](HardEvent event) {
        return kEventPipes[static_cast<size_t>(event)] == std::array{earlier, later};
    };
    if (orders(route.forward)) return {"call EnQue after line $1, and use the tensor of its DeQue at line $0"};
    if (orders(route.back))
        return {"call FreeTensor only after line $1, and use the tensor of a new AllocTensor at line $0"};
    const auto involves = [&](Pipe pipe) { return earlier == pipe || later == pipe; };
    if (route.forward == HardEvent::MTE2_V && involves(Pipe::MTE3)) {
        return {
            "the queue of line $2 is VECIN, which orders only MTE2 and V; keep what is copied out in a "
            "TQue<TPosition::VECOUT>, or in a TQueBind<VECIN, VECOUT> if no vector call touches it",
            true};
    }
    if (route.forward == HardEvent::V_MTE3 && involves(Pipe::MTE2)) {
        return {
            "the queue of line $2 is VECOUT, which orders only V and MTE3; keep what is copied in in a "
            "TQue<TPosition::VECIN>, or in a TQueBind<VECIN, VECOUT> if no vector call touches it",
            true};
    }
    if (route.forward == HardEvent::MTE2_MTE3 && involves(Pipe::V)) {
        return {
            "the queue of line $2 orders only MTE2 and MTE3; give the vector call a TQue<TPosition::VECIN> to read and "
            "a "
            "TQue<TPosition::VECOUT> to write",
            true};
    }
    return {};
}

void consumeFreeFlag(Core& core, TBufType& record) {
    if (record.freeBufEvtID != INVALID_TEVENTID) consume(core, record, record.freeBufEvt, record.freeBufEvtID);
}

}  // namespace belay::api

namespace belay::device {

TBufType& allocBuffer(QueueState& queue) {
    Core& core = Core::enter("AllocTensor");
    if (queue.count == 0) refuseEmpty(core);
    for (uint32_t tried = 0; tried < queue.count; ++tried) {
        TBufType& record = queue.buffers[queue.cursor];
        queue.cursor = queue.cursor + 1 == queue.count ? 0 : queue.cursor + 1;
        if (record.state != TBufState::FREE) continue;
        record.state = TBufState::OCCUPIED;
        noteAllocation(core, record);
        consumeFreeFlag(core, record);
        return record;
    }
    core.fault(Kind::Deadlock,
               fmt::format("AllocTensor waits for ever: all {} buffers of the queue are in use", queue.count),
               "call FreeTensor before line $0, or give the queue more buffers in InitBuffer");
}

bool enqueueBuffer(QueueState& queue, const QueueKind& route, AscendC::TBufHandle handle, int32_t lease) {
    Core& core = Core::enter("EnQue");
    TBufType* record = heldRecord(core, queue, handle, lease);
    if (record == nullptr) return false;
    if (record->state == TBufState::ENQUE) {
        misuse(core, "is given a tensor that is already in the queue", "call DeQue before line $0");
        return false;
    }
    if (queue.kind.depth > 0) {
        if (queue.queued >= queue.kind.depth) {
            misuse(core, "adds to a full queue",
                   fmt::format("raise the queue's depth from {}, or call DeQue before line $0", queue.kind.depth));
        }
        queue.order[(queue.head + queue.queued++) % kMaxBuffers] = static_cast<uint8_t>(record - queue.buffers);
    }
    record->state = TBufState::ENQUE;
    record->enQueEvt = routeOf(core, route).forward;
    record->enQueEvtID = raise(core, *record, record->enQueEvt);
    return true;
}

TBufType& dequeueBuffer(QueueState& queue, AscendC::TBufHandle handle) {
    Core& core = Core::enter("DeQue");
    if (queue.count == 0) refuseEmpty(core);
    TBufType* record = nullptr;
    if (handle != nullptr) {
        record = heldRecord(core, queue, handle, kAnyLease);
    } else if (queue.queued > 0) {
        record = &queue.buffers[queue.order[queue.head]];
        queue.head = (queue.head + 1) % kMaxBuffers;
        --queue.queued;
    }
    if (record == nullptr || (handle != nullptr && record->state != TBufState::ENQUE)) {
        misuse(core, "takes from an empty queue", "call EnQue before line $0");
        // The chip gives the buffer that was last in the queue.
        return record != nullptr ? *record : queue.buffers[queue.order[(queue.head + kMaxBuffers - 1) % kMaxBuffers]];
    }
    if (record->state == TBufState::ENQUE) record->state = TBufState::DEQUE;
    consume(core, *record, record->enQueEvt, record->enQueEvtID);
    return *record;
}

void freeBuffer(QueueState& queue, AscendC::TBufHandle handle, int32_t lease) {
    Core& core = Core::enter("FreeTensor");
    TBufType* record = heldRecord(core, queue, handle, lease);
    if (record == nullptr) return;
    if (record->state == TBufState::ENQUE) {
        misuse(core, "is given a tensor that is still in the queue", "call DeQue before line $0");
        consume(core, *record, record->enQueEvt, record->enQueEvtID);
    }
    record->state = TBufState::FREE;
    Leases& leases = core.state<Leases>();
    Leases::Entry& entry = leases.entries[record->owner.slot - 1];
    entry.freed = leases.handouts;
    record->owner.lease = ++entry.current;
    entry.freedAt = core.site();
    record->freeBufEvtID = raise(core, *record, record->freeBufEvt);
}

void freeAllEvents(QueueState& queue) {
    Core& core = Core::enter("FreeAllEvent");
    for (uint32_t i = 0; i < queue.count; ++i) consumeFreeFlag(core, queue.buffers[i]);
}

bool hasIdleBuffer(const QueueState& queue) {
    return std::any_of(queue.buffers, queue.buffers + queue.count,
                       [](const TBufType& record) { return record.state == TBufState::FREE; });
}

}  // namespace belay::device
