// The chip's library sets memory aside by arithmetic alone, so asking for too much does no harm until it is touched.
#pragma once

#include "machine/core.h"

namespace belay::machine {

// The part of a reservation that its buffer or pool had no room for.
struct Overdraft {
    Space space;
    Span bytes;
    CallSite site;
    const char* api;
    std::vector<Site> buffers;  // those that had taken the room
};

// Core state.
struct Overdrafts {
    std::vector<Overdraft> all;
};

// Warns of the current call's reservation, and keeps it for the report on whatever touches `beyond`.
void overdraw(Core& core, Space space, Span beyond, std::string message, std::string fix,
              std::vector<Site> buffers = {});
// Warns if the bytes reach into the end of UB that the kernel was compiled to leave alone.
void checkReservedUb(Core& core, Space space, Span bytes);
// Does that if memory at an address of the program's choice passes the end of its buffer.
void checkPlace(Core& core, Space space, uint64_t address, uint64_t bytes);

void addSitesOf(const Core& core, const Overdraft& overdraft, Finding& finding);
// Adds the site of the latest reservation that holds some of these bytes without having room for them, if any does.
void addOverdraftSite(Core& core, Space space, Span bytes, Finding& fault);

}  // namespace belay::machine
