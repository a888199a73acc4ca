#include "api/ascendc/buffers/pipe_state.h"

#include <algorithm>

#include <set>
#include "api/ascendc/events.h"
#include "belay/ascendc/pipe.h"
#include "isa/sync/mutex.h"
#include "machine/reservations.h"
#include "numeric/arithmetic.h"

namespace belay::api {
namespace {

using AscendC::HardEvent;
using AscendC::TBufType;
using device::Arena;
using device::Owner;
using device::PipeState;
using device::PoolState;

// On a cube core a TPipe sets these M_MTE1 flags for the Matmul API: one for each half of L0, one for the bias.
constexpr int8_t kPresetMatmulFlags = 3;
// The chip's library keeps a message to the cube core in the last bytes of UB.
constexpr uint32_t kMessageBytes = 128;

void clear(const Core& core, PipeState& pipe) {
    pipe.records.used = 0;
    for (size_t i = 0; i < kSpaceCount; ++i) pipe.arenas[i] = {0, 0, core.arch().capacity[i]};
    pipe.arenas[indexOf(Space::UB)].next = core.launch().kernel.staticUbBytes;
    std::fill(std::begin(pipe.eventsInUse), std::end(pipe.eventsInUse), 0);
}

constexpr const char* kWaysToFit = "use smaller tiles or fewer buffers, or let stages share memory through a TBufPool";

bool hasRoom(const Arena& arena, uint64_t bytes) { return bytes == 0 || arena.next + bytes <= arena.end; }

std::string describeLack(const Core& core, const Arena& arena, Space space, uint64_t bytes, bool inPool) {
    return fmt::format("{} needs {} bytes of {}, but {} of {} {} are taken", core.api(), bytes, nameOf(space),
                       arena.next - arena.begin, inPool ? "the pool's" : "its", arena.end - arena.begin);
}

// What has been set aside, for a report that the room has run out.
struct Reservations {
    struct Entry {
        Space space;
        bool inPool;
        Span bytes;
        const char* api;
        CallSite site;
    };

    std::vector<Entry> all;
};

void noteReservation(Core& core, Space space, bool inPool, Span bytes) {
    std::vector<Reservations::Entry>& all = core.state<Reservations>().all;
    std::erase_if(all, [&](const auto& each) {
        return each.space == space && each.inPool == inPool && each.bytes.overlaps(bytes);
    });
    if (bytes.begin != bytes.end) all.push_back({space, inPool, bytes, core.api(), core.site()});
}

std::vector<Site> buffersIn(Core& core, const Arena& arena, Space space, bool inPool) {
    std::vector<Site> sites;
    for (const Reservations::Entry& each : core.state<Reservations>().all) {
        if (each.space == space && each.inPool == inPool && each.bytes.begin >= arena.begin &&
            each.bytes.end <= arena.next)
            sites.push_back({{each.site},
                             each.api,
                             core.name(),
                             "",
                             fmt::format("takes {} bytes", each.bytes.end - each.bytes.begin),
                             true});
    }
    return sites;
}

// The program's own calls, which say why a kind of event has run out.
struct EventCalls {
    CallSite reserved[static_cast<int>(HardEvent::MAX)][kFlagIds] = {};
    CallSite strayRelease = 0;
    HardEvent strayEvent = {};
};

std::string nameOfEvent(Core& core, HardEvent event) {
    const Flag flag = flagOf(core, event, 0);
    return fmt::format("{}_{}", nameOf(flag.source), nameOf(flag.destination));
}

[[noreturn]] void refuseRoom(Core& core, const Arena& arena, Space space, uint64_t bytes, bool inPool) {
    core.fault(Kind::Capacity, describeLack(core, arena, space, bytes, inPool), kWaysToFit,
               buffersIn(core, arena, space, inPool));
}

Owner take(Core& core, Arena& arena, Space space, uint64_t bytes, bool inPool) {
    if (space == Space::Global) core.refuse(Kind::BadParameter, "the position is not on the chip");
    const uint64_t end = arena.next + bytes;
    if (end > UINT32_MAX) refuseRoom(core, arena, space, bytes, inPool);
    // Mixed kernels set a pool up only on the cores that have its buffer, but divide it on all of them.
    if (!hasRoom(arena, bytes) && !(inPool && arena.end == 0 && core.memory().capacity(space) == 0)) {
        overdraw(core, space, {std::max(arena.next, arena.end), end}, describeLack(core, arena, space, bytes, inPool),
                 kWaysToFit, buffersIn(core, arena, space, inPool));
    }
    if (!inPool) checkReservedUb(core, space, {arena.next, end});
    noteReservation(core, space, inPool, {arena.next, end});
    const Owner owner{arena.next, static_cast<uint32_t>(bytes), 0, 0, core.site()};
    // Each Fixpipe reads its parameters from the start of the buffer.
    if (space != Space::Fixpipe) arena.next += owner.size;
    return owner;
}

Owner takeFrom(Core& core, PipeState* pipe, PoolState* pool, Space space, uint64_t bytes) {
    if (pool == nullptr) return take(core, pipe->arenas[indexOf(space)], space, bytes, false);
    if (space != pool->space) {
        core.refuse(Kind::BadParameter, "the pool is in {} and cannot give memory in {}", nameOf(pool->space),
                    nameOf(space));
    }
    return take(core, pool->arena, space, bytes, true);
}

// TSCM buffers come from the top of L1, one set for each vector core unless they share.
Owner takeFromTopOfL1(Core& core, PipeState& pipe, bool shared, uint64_t bytes) {
    Arena& l1 = pipe.arenas[indexOf(Space::L1)];
    const uint32_t sets = shared ? 1 : core.place().subBlocks;
    if (bytes * sets > l1.end) refuseRoom(core, l1, Space::L1, bytes * sets, false);
    if (!hasRoom(l1, bytes * sets)) {
        overdraw(core, Space::L1, {l1.end - bytes * sets, std::min(l1.next, l1.end)},
                 describeLack(core, l1, Space::L1, bytes * sets, false), kWaysToFit,
                 buffersIn(core, l1, Space::L1, false));
    }
    l1.end -= static_cast<uint32_t>(bytes * sets);
    return {l1.end + (shared ? 0 : core.place().subBlock * bytes), static_cast<uint32_t>(bytes), 0, 0, core.site()};
}

Owner handOut(Core& core, Space space, Owner owner) {
    core.state<Leases>().noteHandout(space, {owner.begin, owner.begin + owner.size});
    return owner;
}

uint64_t padded(Space space, uint64_t bytes) { return roundUp(bytes, space == Space::Bias ? 64 : 32); }

TBufType* takeRecords(Core& core, device::Records& records, uint32_t count) {
    if (records.used + count > records.capacity) {
        core.refuse(Kind::Capacity, "{} more buffers do not fit: {} of at most {} are in use", count, records.used,
                    records.capacity);
    }
    records.used += count;
    TBufType* first = records.first + records.used - count;
    for (TBufType* record = first; record != first + count; ++record) record->freeBufEvtID = AscendC::INVALID_TEVENTID;
    return first;
}

void consumeFreeFlags(Core& core, device::Records& records) {
    for (uint32_t i = 0; i < std::min(records.used, records.capacity); ++i) consumeFreeFlag(core, records.first[i]);
}

}  // namespace

PipeState& fallbackPipeOf(Core& core) {
    OpenPipe& open = core.state<OpenPipe>();
    if (!open.fallback) clear(core, open.fallback.emplace());
    return *open.fallback;
}

void refuseAnotherEvent(Core& core, HardEvent event) {
    const EventCalls& calls = core.state<EventCalls>();
    const std::span<const CallSite> reserved = calls.reserved[static_cast<int>(event)];
    std::vector<Site> sites;
    for (const CallSite site : std::set(reserved.begin(), reserved.end())) {
        if (site != 0)
            sites.push_back({{site},
                             "AllocEventID",
                             core.name(),
                             "",
                             fmt::format("holds {} of them", std::ranges::count(reserved, site)),
                             true});
    }
    std::string fix =
        "keep at most 8 buffers in the queues of one position; FreeAllEvent releases those of an idle queue";
    if (!sites.empty())
        fix = fmt::format("give each ID of line $1 back with ReleaseEventID<HardEvent::{}>", nameOfEvent(core, event));
    if (!sites.empty() && calls.strayRelease != 0) {
        sites.push_back({{calls.strayRelease},
                         "ReleaseEventID",
                         core.name(),
                         "",
                         fmt::format("releases a {} ID that is not in use", nameOfEvent(core, calls.strayEvent)),
                         true});
    }
    core.fault(
        Kind::Capacity,
        fmt::format("{} needs a {} event, and all {} are in use", core.api(), nameOfEvent(core, event), kFlagIds),
        std::move(fix), std::move(sites));
}

// The library uses what it takes.
Owner takeBuffer(Core& core, Space space, uint64_t bytes) {
    Arena& arena = pipeStateOf(core).arenas[indexOf(space)];
    if (!hasRoom(arena, padded(space, bytes))) refuseRoom(core, arena, space, padded(space, bytes), false);
    return handOut(core, space, take(core, arena, space, padded(space, bytes), false));
}

}  // namespace belay::api

namespace belay::device {

void openPipe(PipeState& pipe, void* object) {
    Core& core = Core::enter("TPipe");
    if (pipe.open) closePipe(pipe, false);
    OpenPipe& open = core.state<OpenPipe>();
    if (open.state != nullptr) {
        core.notice(Kind::BadParameter, Severity::Warning,
                    "a second TPipe is made while another lives, and hands out the same memory and event IDs",
                    "pass the TPipe of line $1 by pointer, or call its Destroy before line $0",
                    {{{open.openedAt}, "TPipe", core.name(), "", "the first is made here"}});
    }
    resetControl(core);
    clear(core, pipe);
    freeMutexIds(core);
    pipe.open = true;
    open.state = &pipe;
    open.object = object;
    open.openedAt = core.site();
    if (core.kind() != CoreKind::Cube) return;
    for (int8_t i = 0; i < kPresetMatmulFlags; ++i) {
        isa::setFlag(core, flagOf(core, HardEvent::M_MTE1, reserveEventId(core, HardEvent::M_MTE1)));
    }
}

void closePipe(PipeState& pipe, bool drain) {
    if (!pipe.open) return;
    Core& core = Core::enter("~TPipe");
    pipe.open = false;
    consumeFreeFlags(core, pipe.records);
    for (int8_t id = 0; id < kPresetMatmulFlags; ++id) isa::waitFlag(core, flagOf(core, HardEvent::M_MTE1, id));
    if (OpenPipe& open = core.state<OpenPipe>(); open.state == &pipe) {
        open.state = nullptr;
        open.object = nullptr;
    }
    if (drain) barrier(core, Pipe::All);
}

void resetPipe(PipeState& pipe) {
    Core& core = Core::enter("TPipe::Reset");
    consumeFreeFlags(core, pipe.records);
    resetControl(core);
    clear(core, pipe);
    freeMutexIds(core);
    if (core.kind() == CoreKind::Cube)
        pipe.eventsInUse[static_cast<int>(HardEvent::M_MTE1)] = (1 << kPresetMatmulFlags) - 1;
}

void* openPipeObject() { return Core::enter("GetTPipePtr").state<OpenPipe>().object; }

void initQueue(PipeState* pipe, PoolState* pool, QueueState& queue, uint32_t count, uint32_t bytes) {
    Core& core = Core::enter("InitBuffer");
    core.requireRange("num", count, 1, kMaxBuffers);
    const Space space = spaceOf(positionOf(queue.kind));
    const uint64_t each = padded(space, bytes);
    Owner owner = queue.kind.destination == AscendC::TPosition::TSCM && pipe != nullptr
                      ? takeFromTopOfL1(core, *pipe, queue.kind.sharedByVectorCores, each * count)
                      : takeFrom(core, pipe, pool, space, each * count);
    queue = {queue.kind, takeRecords(core, pool != nullptr ? pool->records : pipe->records, count),
             static_cast<uint8_t>(count)};
    if (pool == nullptr && space == Space::UB) reserveMutexIds(core, count);
    owner.size = static_cast<uint32_t>(each);
    for (uint32_t i = 0; i < count; ++i, owner.begin += each) prepareRecord(core, queue.kind, queue.buffers[i], owner);
}

void initQueueAt(PipeState& pipe, QueueState& queue, uint32_t count, const uint32_t* places) {
    Core& core = Core::enter("InitBuffer");
    queue = {queue.kind, takeRecords(core, pipe.records, count), static_cast<uint8_t>(count)};
    for (size_t i = 0; i < count; ++i) {
        checkPlace(core, spaceOf(positionOf(queue.kind)), places[2 * i], places[2 * i + 1]);
        prepareRecord(core, queue.kind, queue.buffers[i], {places[2 * i], places[2 * i + 1], 0, 0, core.site()});
    }
}

void initBufferRecord(QueueState& queue, TBufType& record, uint32_t address, uint32_t bytes) {
    Core& core = Core::enter("InitBufHandle");
    checkPlace(core, spaceOf(positionOf(queue.kind)), address, bytes);
    prepareRecord(core, queue.kind, record, {address, static_cast<uint32_t>(roundUp(bytes, 32)), 0, 0, core.site()});
}

Owner initPlainBuffer(PipeState* pipe, PoolState* pool, AscendC::TPosition position, uint32_t bytes) {
    Core& core = Core::enter("InitBuffer");
    takeRecords(core, pool != nullptr ? pool->records : pipe->records, 1);
    const Space space = spaceOf(position);
    return handOut(core, space, takeFrom(core, pipe, pool, space, padded(space, bytes)));
}

void initPool(PipeState* pipe, PoolState* parent, PoolState& pool, uint32_t bytes, const PoolState* shared) {
    Core& core = Core::enter("InitBufPool");
    const uint64_t size = padded(pool.space, bytes);
    Arena arena = shared != nullptr ? shared->arena : Arena{};
    if (shared == nullptr) {
        arena.begin = static_cast<uint32_t>(takeFrom(core, pipe, parent, pool.space, size).begin);
        // A buffer that the pool gives from what it had no room for is then overdrawn itself.
        const uint32_t limit = (parent != nullptr ? parent->arena : pipe->arenas[indexOf(pool.space)]).end;
        arena.end = std::clamp(limit, arena.begin, arena.begin + static_cast<uint32_t>(size));
    } else if (shared->space != pool.space) {
        core.refuse(Kind::BadParameter, "a pool in {} cannot share one in {}", nameOf(pool.space),
                    nameOf(shared->space));
    } else if (size > arena.end - arena.begin) {
        core.notice(
            Kind::Capacity, Severity::Warning,
            fmt::format("{}: {} bytes do not fit in the shared pool of {}", core.api(), size, arena.end - arena.begin),
            "let the smaller pool share the larger one");
    }
    pool.arena = {arena.begin, arena.begin, arena.end};
    // A pool with a policy of its own may count records that it never prepares.
    for (uint32_t i = pool.records.used; i < pool.records.capacity; ++i) {
        pool.records.first[i].freeBufEvtID = AscendC::INVALID_TEVENTID;
    }
}

void resetPool(PoolState& pool) {
    consumeFreeFlags(Core::enter("TBufPool::Reset"), pool.records);
    pool.records.used = 0;
    pool.arena.next = pool.arena.begin;
}

Owner unusedMemory(AscendC::TPosition position) {
    Core& core = Core::enter("PopStackBuffer");
    if (spaceOf(position) != Space::UB) core.unsupported("a position outside UB");
    const uint32_t next = pipeStateOf(core).arenas[indexOf(Space::UB)].next;
    const uint32_t end = core.arch().ubReported - kMessageBytes;
    return {next, end > next ? end - next : 0, 0, 0, core.site()};
}

int8_t allocEventId(HardEvent event, bool reserve) {
    Core& core = Core::enter(reserve ? "AllocEventID" : "FetchEventID");
    if (!reserve) return lowestFreeId(core, event, eventsInUse(core, event));
    const int8_t id = reserveEventId(core, event);
    core.state<EventCalls>().reserved[static_cast<int>(event)][id] = core.site();
    return id;
}

void releaseEventId(HardEvent event, int8_t id) {
    Core& core = Core::enter("ReleaseEventID");
    api::releaseEventId(core, event, id);
    auto& calls = core.state<EventCalls>();
    if (std::exchange(calls.reserved[static_cast<int>(event)][id], 0) != 0) return;
    calls.strayRelease = core.site();
    calls.strayEvent = event;
}

uint8_t* systemWorkspace() { return Core::enter("GetSysWorkSpacePtr").state<OpenPipe>().workspace; }
void setSystemWorkspace(uint8_t* workspace) { Core::enter("SetSysWorkspace").state<OpenPipe>().workspace = workspace; }

}  // namespace belay::device
