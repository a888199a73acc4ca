// The checker's view of what the host does to device memory: which bytes it defines, carries along or reads while
// those are undefined.
#pragma once

#include <functional>

#include "check/written_memory.h"
#include "runtime/memory.h"

namespace belay::runtime {

// Rows of bytes on one side of a copy or fill.
struct Rows {
    std::optional<machine::Allocation> allocation;  // empty unless they are device memory
    uint64_t address;
    uint64_t pitch;
};

struct HostTransfer {
    const char* api;
    machine::CallSite site;
    Rows dst;
    Rows src;
    uint64_t width;
    uint64_t rows;
};

// Calls `move` to carry out the transfer. A download of undefined bytes is a finding.
void followTransfer(const HostTransfer& transfer, const std::function<void()>& move);

struct UndefinedRead {
    const char* api;
    std::vector<machine::CallSite> frames;
    std::string action;  // "aclrtMemcpy downloads"
    const char* otherFix;
};

void reportUndefined(const UndefinedRead& read, const machine::Allocation& allocation,
                     const check::WrittenBlocks& written, const check::Overlap& undefined);

// Work that stops early leaves its outputs unwritten, which then needs no finding of its own.
void noteWorkFailed();

}  // namespace belay::runtime
