// How the C API's cube calls are defined. Each is a builtin, in the form that the chip has for it.
#pragma once

#include "belay/ascendc/builtin_cube.h"
#include "belay/c/types.h"

// Defines a call, and its twin with _sync, which then waits for every pipe.
#define BELAY_C_WITH_SYNC(name, parameters, ...)      \
    BELAY_C_CALL(void, name, parameters, __VA_ARGS__) \
    BELAY_C_CALL(void, name##_sync, parameters, ((__VA_ARGS__), pipe_barrier(PIPE_ALL)))

namespace belay::device {

constexpr uint16_t blocksIn(uint32_t bytes) { return static_cast<uint16_t>(bytes / ASC_C_API_ONE_DATABLOCK_SIZE); }

}  // namespace belay::device
