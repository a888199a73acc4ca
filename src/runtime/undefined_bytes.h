// The checker's view of what the host and the operators do to device memory: which bytes they define, carry along or
// read while those are undefined.
#pragma once

#include <functional>

#include "runtime/executor.h"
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

// For an operator's job, before it runs. The tensor lies inside a live allocation.
void checkOperatorInput(const Operand& operand, const Tensor& tensor);
void noteOperatorOutput(const Tensor& tensor);

// Work that stops early leaves its outputs unwritten, which then needs no finding of its own.
void noteWorkFailed();

}  // namespace belay::runtime
