// Starting a kernel by a plain call, and waiting for it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "belay/project/operator.h"
#include "framework/executor.h"
#include "runtime/errors.h"
#include "runtime/keyed_launch.h"

namespace belay::project {

// The whole body of a C++ function that the program calls. A refusal leaves it as an OperatorError.
template <typename Body>
auto throwing(const char* name, const Body& body, void* site = __builtin_return_address(0)) try {
    const runtime::Call call(name, reinterpret_cast<machine::CallSite>(site));
    return body();
} catch (const runtime::Failure& failure) {
    throw OperatorError(failure.what());
}

// Gives this thread a context on device 0 unless it has one.
void requireDevice();

// Padded as by aclrtMalloc, so that a kernel gets away with no more and no less than on the chip.
void* allocateOnDevice(size_t bytes, machine::CallSite site);

// Waits for it. Refuses after a fault, or errors that the checker found.
void runAndJudge(framework::Plan plan);

}  // namespace belay::project
