#include "machine/sync/mutex.h"

#include <utility>

#include "belay/ascendc/mutex.h"
#include "machine/sync/flags.h"

namespace belay::machine {
namespace {

// The releases of one lock by one pipe.
struct Releases {
    uint32_t issued = 0;
    uint32_t done = 0;
    Handoff last;
};

struct Lock {
    uint32_t unacquired = 0;             // the pipes that have released it since it was last acquired
    uint32_t releases[kPipeCount] = {};  // 1 + an index in Locks::releases, or 0
};

struct Locks {
    std::vector<Lock> locks;
    std::vector<Releases> releases;
};

struct Ticket {
    uint32_t lock;
    Pipe releaser;
    uint32_t releases;
    uint32_t number;

    Releases& of(Core& core) const { return core.state<Locks>().releases[releases]; }
};

constexpr Operation kRelease{.name = "Unlock",
                             .execute =
                                 [](const Instruction& unlock, Core& core) {
                                     Releases& releases = unlock.parameters<Ticket>().of(core);
                                     releases.last = {};
                                     core.publish(unlock.pipe, releases.last);
                                     ++releases.done;
                                 },
                             .role = Role::BetweenCores};

constexpr Operation kAcquire{
    .name = "Lock",
    .execute = [](const Instruction& lock,
                  Core& core) { core.receive(lock.pipe, lock.parameters<Ticket>().of(core).last); },
    .role = Role::BetweenCores,
    .ready =
        [](const Instruction& lock, Core& core) {
            const auto& ticket = lock.parameters<Ticket>();
            return static_cast<int32_t>(ticket.of(core).done - ticket.number) >= 0;
        },
    .awaited =
        [](const Instruction& lock, Core&) {
            const auto& ticket = lock.parameters<Ticket>();
            return fmt::format("PIPE_{} to unlock {}", nameOf(ticket.releaser),
                               ticket.lock < kMutexIds ? fmt::format("mutex {}", ticket.lock) : "the queue's buffer");
        }};

void issue(Core& core, const Operation& operation, Pipe pipe, const Ticket& ticket) {
    Instruction instruction(operation, pipe);
    instruction.setParameters(ticket);
    core.issueInFull(instruction);
}

MutexUse& mutexesOf(Core& core) {
    if (!kHasMutexes[core.arch().id]) core.unsupported("mutexes", "order the pipes with SetFlag and WaitFlag");
    return core.state<MutexUse>();
}

// Null if the core lacks the pipe: both kinds run the whole of a mixed kernel.
MutexUse::Holder* holderOf(Core& core, Pipe pipe, int64_t id) {
    MutexUse& use = mutexesOf(core);
    if (pipe == Pipe::All) core.refuse(Kind::BadParameter, "a mutex is held by one pipe, and PIPE_ALL is not one");
    core.requireRange("id", id, 0, kMutexIds - 1);
    use.everLocked = true;
    return core.hasPipe(pipe) ? &use.holders[id] : nullptr;
}

void misuse(Core& core, const MutexUse::Holder& holder, const std::string& problem, std::string fix) {
    std::vector<Site> locked;
    if (holder.api != nullptr)
        locked.push_back({{holder.site}, holder.api, core.name(), nameOf(holder.pipe), "locked here"});
    core.notice(Kind::FlagMisuse, Severity::Error, fmt::format("{} {}; the chip may hang", core.api(), problem),
                std::move(fix), std::move(locked));
}

}  // namespace

void reserveMutexIds(Core& core, uint32_t count) {
    if (!kHasMutexes[core.arch().id]) return;
    uint32_t& allocated = core.state<MutexUse>().allocated;
    for (uint32_t i = 0; i < count; ++i) allocated |= allocated + 1;
}

void freeMutexIds(Core& core) {
    if (kHasMutexes[core.arch().id]) core.state<MutexUse>().allocated = 0;
}

void release(Core& core, uint32_t lock, Pipe pipe) {
    if (core.quiet()) return;
    auto& [locks, releases] = core.state<Locks>();
    if (lock >= locks.size()) locks.resize(lock + 1);
    uint32_t& index = locks[lock].releases[indexOf(pipe)];
    if (index == 0) {
        releases.emplace_back();
        index = static_cast<uint32_t>(releases.size());
    }
    locks[lock].unacquired |= bitOf(pipe);
    issue(core, kRelease, pipe, {lock, pipe, index - 1, ++releases[index - 1].issued});
}

void acquire(Core& core, uint32_t lock, Pipe pipe) {
    if (core.quiet()) return;
    auto& [locks, releases] = core.state<Locks>();
    if (lock >= locks.size()) return;
    // A pipe does not wait for its own unlock, so locking again is no barrier.
    uint32_t others = std::exchange(locks[lock].unacquired, 0) & ~bitOf(pipe);
    for (; others != 0; others &= others - 1) {
        const int releaser = std::countr_zero(others);
        const uint32_t index = locks[lock].releases[releaser] - 1;
        issue(core, kAcquire, pipe, {lock, static_cast<Pipe>(releaser), index, releases[index].issued});
    }
}

bool passesLock(const Instruction& instruction) {
    return instruction.operation == &kRelease || instruction.operation == &kAcquire;
}

}  // namespace belay::machine

namespace belay::device {

using namespace machine;

void lockMutex(const char* api, pipe_t name, int64_t id, bool blocks) {
    Core& core = Core::enter(api);
    const Pipe pipe = pipeOf(core, name);
    MutexUse::Holder* holder = holderOf(core, pipe, id);
    if (holder == nullptr) return;
    if (holder->api != nullptr) {
        misuse(
            core, *holder, fmt::format("takes mutex {}, which PIPE_{} has not unlocked", id, nameOf(holder->pipe)),
            fmt::format("put Mutex::Unlock<PIPE_{}> between lines $1 and $0, or use another ID", nameOf(holder->pipe)));
        // Going on as if the unlock were there keeps one mistake to one finding.
        release(core, static_cast<uint32_t>(id), holder->pipe);
    }
    *holder = {core.api(), core.site(), pipe, blocks};
    if (blocks) acquire(core, static_cast<uint32_t>(id), pipe);
}

void unlockMutex(const char* api, pipe_t name, int64_t id, bool blocks) {
    Core& core = Core::enter(api);
    const Pipe pipe = pipeOf(core, name);
    MutexUse::Holder* holder = holderOf(core, pipe, id);
    if (holder == nullptr) return;
    if (holder->api == nullptr) {
        misuse(core, *holder, fmt::format("releases mutex {}, which is not locked", id),
               fmt::format("put Mutex::Lock<PIPE_{}> ahead of the work that line $0 ends", nameOf(pipe)));
    } else if (holder->pipe != pipe || holder->blocks != blocks) {
        misuse(core, *holder, fmt::format("releases mutex {} with another pipe or mode than locked it", id),
               "name the same pipe and mode at lines $1 and $0");
    }
    *holder = {};
    release(core, static_cast<uint32_t>(id), pipe);
}

uint8_t allocMutexId() {
    Core& core = Core::enter("AllocMutexID");
    const int id = std::countr_one(mutexesOf(core).allocated);
    if (id > AscendC::MAX_MUTEXID) {
        core.fault(Kind::Capacity, fmt::format("AllocMutexID finds all {} IDs in use", AscendC::MAX_MUTEXID + 1),
                   "call ReleaseMutexID sooner, or use fewer buffers: each one of a queue in UB takes an ID");
    }
    reserveMutexIds(core, 1);
    return static_cast<uint8_t>(id);
}

void releaseMutexId(uint8_t id) {
    Core& core = Core::enter("ReleaseMutexID");
    core.requireRange("id", id, 0, AscendC::MAX_MUTEXID);
    mutexesOf(core).allocated &= ~(1U << id);
}

}  // namespace belay::device
