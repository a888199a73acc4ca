#include "check/call_chains.h"

#include <unwind.h>

#include <algorithm>
#include <array>

namespace belay::check {
namespace {

using machine::CallSite;

constexpr size_t kMostFrames = 32;
constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;

// Not instrumented, since a slot of another chain may lie between two variables.
[[gnu::no_sanitize_address]] bool holds(const CallSite* slot, CallSite value) {
    return slot != nullptr && *slot == value;
}

}  // namespace

CallChains::Chain CallChains::unwindFrom(CallSite site) {
    struct Walk {
        CallSite site;
        std::array<Frame, kMostFrames> frames = {};
        size_t count = 0;
    } walk = {site};
    const auto visit = [](_Unwind_Context* context, void* state) {
        Walk& seen = *static_cast<Walk*>(state);
        const CallSite address = _Unwind_GetIP(context);
        if (address == 0 || (seen.count == 0 && address != seen.site)) return _URC_NO_REASON;
        const CallSite* slot = reinterpret_cast<const CallSite*>(_Unwind_GetCFA(context)) - 1;
        seen.frames[seen.count++] = {holds(slot, address) ? slot : nullptr, address};
        return seen.count < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &walk);
    return {walk.frames.begin(), walk.frames.begin() + walk.count};
}

uint64_t CallChains::idOf(CallSite site) {
    const auto idOfChain = [](const Chain& chain) {
        uint64_t id = 0;
        for (const Frame& frame : chain) id = (id + frame.returnAddress) * kMultiplier;
        return id;
    };
    const auto isOnStack = [](const Chain& chain) {
        return std::ranges::all_of(chain, [](const Frame& frame) { return holds(frame.slot, frame.returnAddress); });
    };
    std::vector<Chain>& chains = known_[{site, __builtin_frame_address(0)}];
    if (const auto found = std::ranges::find_if(chains, isOnStack); found != chains.end()) return idOfChain(*found);
    Chain chain = unwindFrom(site);
    const uint64_t id = idOfChain(chain);
    if (!chain.empty() && isOnStack(chain)) chains.push_back(std::move(chain));
    return id;
}

}  // namespace belay::check
