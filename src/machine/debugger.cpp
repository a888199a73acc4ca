#include "machine/debugger.h"

#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <set>

extern "C" {

void* belayFirstCore = nullptr;
const char* belayFindingText = nullptr;

// A place for a breakpoint.
[[gnu::noinline]] void belayOnFinding() { asm volatile("" ::: "memory"); }
}

namespace belay::machine {
namespace {

std::mutex debuggerMutex;

}  // namespace

bool isDebugged() {
    static const bool isSet = [] {
        const char* value = std::getenv("BELAY_DEBUGGER");
        return value != nullptr && std::string_view(value) == "1";
    }();
    return isSet;
}

DebuggedCore::DebuggedCore(const Core& core) : record_{}, name_(core.name()) {
    record_.name = name_.c_str();
    record_.kernel = core.launch().kernel.name;
    record_.block = core.place().block;
    record_.blocks = core.place().blocks;
    record_.waits = "";
    record_.registers = &registers_.uc_mcontext;
    for (size_t space = 0; space < kSpaceCount; ++space) {
        record_.bases[space] = core.memory().base(static_cast<Space>(space));
        record_.capacities[space] = core.memory().capacity(static_cast<Space>(space));
        // Buffers are otherwise cleared of an earlier core's values only as far as they are used.
        core.memory().reach(static_cast<Space>(space), record_.capacities[space]);
    }
    const std::lock_guard lock(debuggerMutex);
    record_.next = static_cast<Record*>(std::exchange(belayFirstCore, &record_));
}

DebuggedCore::~DebuggedCore() {
    const std::lock_guard lock(debuggerMutex);
    if (belayFirstCore == &record_) belayFirstCore = record_.next;
    for (auto* other = static_cast<Record*>(belayFirstCore); other != nullptr; other = other->next) {
        if (other->next == &record_) other->next = record_.next;
    }
}

void DebuggedCore::noteRunning() {
    record_.state = State::Running;
    record_.thread = gettid();
    record_.waits = "";
}

void DebuggedCore::noteSuspended(const std::vector<Site>& waits) {
    waits_.clear();
    for (const Site& site : waits) waits_ += fmt::format("{}{} {}", waits_.empty() ? "" : "; ", site.pipe, site.note);
    record_.state = State::Suspended;
    record_.waits = waits_.c_str();
}

void showToDebugger(const Finding& finding) {
    if (!isDebugged()) return;
    static std::set<std::pair<Kind, CallSite>> shown;
    const bool hasPlace = finding.kind != Kind::Deadlock && !finding.sites.empty() && !finding.sites[0].frames.empty();
    const std::lock_guard lock(debuggerMutex);
    if (!shown.emplace(finding.kind, hasPlace ? finding.sites[0].frames[0] : 0).second) return;
    belayFindingText = finding.message.c_str();
    belayOnFinding();
}

}  // namespace belay::machine
