// Mutex::Lock, Mutex::Unlock and their IDs.
#include "belay/ascendc/mutex.h"
#include "api/ascendc/events.h"
#include "isa/sync/mutex.h"

namespace belay::device {
namespace {

MutexUse& mutexesOf(Core& core) {
    core.require(Feature::Mutexes, "mutexes", "order the pipes with SetFlag and WaitFlag");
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
