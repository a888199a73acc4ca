// The scalar unit's instructions that go past its cache. Execution has none: every access reaches memory.
#pragma once

#include "belay/ascendc/cache.h"
#include "isa/control.h"

namespace belay::isa {

void issueFlush(Core& core, const CacheFlush& flush, bool holdsData);

// Returns what the element held.
uint64_t issueUncached(Core& core, device::Uncached access, Access how, const Operand& element, uint64_t value,
                       uint64_t expected);

// The caller reads the bytes afterwards.
void issueReadPastCache(Core& core, const char* name, const Operand& operand, uint64_t bytes);

}  // namespace belay::isa
