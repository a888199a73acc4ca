#include "runtime/lifetimes.h"

#include <map>

#include "runtime/memory.h"
#include "runtime/process.h"
#include "runtime/session.h"

namespace belay::runtime {
namespace {

// A small program may well leave its few buffers to the end of the process.
constexpr uint64_t kFewestLeaked = 20;

[[noreturn]] void refuseWith(aclError code, machine::Finding finding) {
    const Call& call = Call::current();
    finding.message = fmt::format("{}: {}", call.api, finding.message);
    finding.sites.insert(finding.sites.begin(), {{call.site}, call.api, "host"});
    // A launch has no site of its own here, and reports every refusal itself.
    if (settings().check && call.site != 0) reportFinding(finding);
    throw Failure(code, finding.message);
}

}  // namespace

void refuseDead(aclError code, const std::string& problem, const Ending& ending, const char* ender) {
    const std::string_view api = Call::current().api;
    // Cleaning up in the wrong order loses nothing.
    const bool wentWithOwner = ending.api != nullptr && std::string_view(ending.api) != ender;
    const bool isHarmless = wentWithOwner && (api == ender || api.starts_with("aclrtSynchronize"));
    machine::Finding finding = {.kind = machine::Kind::DeadHandle,
                                .severity = isHarmless ? machine::Severity::Warning : machine::Severity::Error,
                                .message = problem};
    if (ending.api != nullptr) {
        finding.sites.push_back({{ending.site}, ending.api, "host", "", "ended it"});
        finding.fix = api == ender && !wentWithOwner ? "remove line $0 or line $1" : "move line $0 before line $1";
    }
    refuseWith(code, std::move(finding));
}

void refuseAloud(aclError code, const std::string& problem, std::string fix) {
    refuseWith(code, {.kind = machine::Kind::BadParameter,
                      .severity = machine::Severity::Warning,
                      .message = fmt::format("{}, so the call does nothing and returns {}", problem, code),
                      .fix = std::move(fix)});
}

void reportLeaks() {
    struct Total {
        uint64_t blocks = 0;
        uint64_t bytes = 0;
    };
    std::map<std::pair<machine::CallSite, Location>, Total> totals;
    for (const Block& block : liveBlocks()) {
        if (block.allocation.tensor != nullptr) continue;
        Total& total = totals[{block.allocation.site, block.location}];
        ++total.blocks;
        total.bytes += block.allocation.requested;
    }
    for (const auto& [origin, total] : totals) {
        if (total.blocks < kFewestLeaked) continue;
        const bool onDevice = origin.second == Location::Device;
        reportFinding({.kind = machine::Kind::Leak,
                       .severity = machine::Severity::Warning,
                       .message = fmt::format("{} blocks of {} memory from one call, {} bytes in all, are never freed",
                                              total.blocks, onDevice ? "device" : "page-locked", total.bytes),
                       .fix = fmt::format("call {} for each block of line $0, or allocate one and use it again",
                                          onDevice ? "aclrtFree" : "aclrtFreeHost"),
                       .sites = {{{origin.first}, onDevice ? "aclrtMalloc" : "aclrtMallocHost", "host"}}});
    }
}

}  // namespace belay::runtime
