// While a queued copy uses page-locked memory, its pages are protected, so that host code which touches them shows.
#pragma once

#include "check/timeline.h"
#include "machine/region.h"

namespace belay::runtime {

using machine::Span;

struct Guard {
    Span bytes;
    bool isDense;
    bool copyWrites;
    std::shared_ptr<const check::Timeline> timeline;
    uint64_t ticket = UINT64_MAX;  // until the copy has one
};

// Once before the copy is queued, and again with its ticket.
void placeGuard(const Guard& guard);
void dropGuardsKnownTo(const check::Viewpoint& host);
void dropGuardsIn(Span bytes);
void dropAllGuards();
bool hasGuards();

// The bytes from the first guarded page to the last that the span touches, or an empty span.
Span guardedPartOf(Span bytes);
// Lets an access of the host go ahead. Returns false if a guard of these pages still has something to show.
bool openPages(Span bytes, bool writes);
void closePages(Span bytes);

// memmove and memset for the runtime's own use of page-locked memory.
void movePastGuards(void* to, const void* from, uint64_t bytes);
void fillPastGuards(void* to, int value, uint64_t bytes);

}  // namespace belay::runtime
