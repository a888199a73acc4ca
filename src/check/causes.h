// Where the undefined values in each block of a core's buffers come from.
#pragma once

#include <map>
#include <memory>

#include <functional>
#include "check/findings.h"

namespace belay::check {

// The call that first read bytes which nothing had written, and then the one that allocated them.
using Cause = std::shared_ptr<const std::vector<Site>>;

class Causes {
public:
    // Null for a block that nothing undefined has been stored to. It may be stale for one that is defined.
    const Cause* at(Space space, uint64_t address) const {
        const std::vector<const Cause*>& blocks = byBlock_[indexOf(space)];
        return address / chip::kBlockBytes < blocks.size() ? blocks[address / chip::kBlockBytes] : nullptr;
    }
    void set(Space space, Span bytes, const Cause* cause);

    // That of the core's current call, which reads these bytes.
    const Cause* ofFirstRead(machine::Core& core, const Place& place, const std::function<Span()>& bytes);
    // One from another launch.
    const Cause* keep(const Cause& cause) { return &kept_.try_emplace(cause.get(), cause).first->second; }

private:
    std::vector<const Cause*> byBlock_[kSpaceCount];
    std::map<std::pair<CallSite, CallSite>, Cause> made_;
    std::map<const void*, Cause> kept_;
};

}  // namespace belay::check
