#include "isa/sync/mutex.h"
#include <utility>
#include "isa/sync/flags.h"

namespace belay::isa {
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
                             .cost = CostClass::Ordering,
                             .execute =
                                 [](const Instruction& unlock, Core& core) {
                                     Releases& releases = unlock.parameters<Ticket>().of(core);
                                     releases.last = {};
                                     core.publish(unlock.pipe, releases.last);
                                     ++releases.done;
                                 },
                             .role = Role::Lock};

constexpr Operation kAcquire{
    .name = "Lock",
    .cost = CostClass::Ordering,
    .execute = [](const Instruction& lock,
                  Core& core) { core.receive(lock.pipe, lock.parameters<Ticket>().of(core).last); },
    .role = Role::Lock,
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

struct Release {
    uint32_t lock;
    Pipe pipe;

    Instruction describe(Core& core, bool) const {
        auto& [locks, releases] = core.state<Locks>();
        if (lock >= locks.size()) locks.resize(lock + 1);
        uint32_t& index = locks[lock].releases[indexOf(pipe)];
        if (index == 0) {
            releases.emplace_back();
            index = static_cast<uint32_t>(releases.size());
        }
        locks[lock].unacquired |= bitOf(pipe);
        Instruction instruction(kRelease, pipe);
        instruction.setParameters(Ticket{lock, pipe, index - 1, ++releases[index - 1].issued});
        return instruction;
    }
};

}  // namespace

void reserveMutexIds(Core& core, uint32_t count) {
    if (!core.has(Feature::Mutexes)) return;
    uint32_t& allocated = core.state<MutexUse>().allocated;
    for (uint32_t i = 0; i < count; ++i) allocated |= allocated + 1;
}

void freeMutexIds(Core& core) {
    if (core.has(Feature::Mutexes)) core.state<MutexUse>().allocated = 0;
}

void release(Core& core, uint32_t lock, Pipe pipe) { core.issue(Release{lock, pipe}); }
void acquire(Core& core, uint32_t lock, Pipe pipe) {
    auto& [locks, releases] = core.state<Locks>();
    if (lock >= locks.size()) return;
    // A pipe does not wait for its own unlock, so locking again is no barrier.
    uint32_t others = std::exchange(locks[lock].unacquired, 0) & ~bitOf(pipe);
    for (; others != 0; others &= others - 1) {
        const int releaser = std::countr_zero(others);
        const uint32_t index = locks[lock].releases[releaser] - 1;
        Instruction instruction(kAcquire, pipe);
        instruction.setParameters(Ticket{lock, static_cast<Pipe>(releaser), index, releases[index].issued});
        core.issue(instruction);
    }
}

}  // namespace belay::isa
