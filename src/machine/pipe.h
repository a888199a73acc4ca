#pragma once

#include <cstddef>
#include <cstdint>

#include "belay/element_type.h"
#include "belay/space.h"

namespace belay::machine {

using belay::indexOf;
using belay::nameOf;

// All is not a pipe: it marks the barrier that drains every one.
enum class Pipe : uint8_t { S, V, M, MTE1, MTE2, MTE3, FIX, All };

inline constexpr size_t kPipeCount = 7;

constexpr size_t indexOf(Pipe pipe) { return static_cast<size_t>(pipe); }
constexpr uint32_t bitOf(Pipe pipe) { return 1U << indexOf(pipe); }

constexpr const char* nameOf(Pipe pipe) {
    constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
    return kNames[indexOf(pipe)];
}

inline constexpr uint32_t kFlagIds = 8;
// A front end that adds ordering has an ID of its own, so that it never disturbs a program that uses all eight.
inline constexpr uint8_t kFrontEndFlagId = kFlagIds;
inline constexpr uint32_t kFlagSlots = kFlagIds + 1;

// One pipe raises it when its work so far is done, and another waits for that.
struct Flag {
    Pipe source;
    Pipe destination;
    uint8_t id;

    bool operator==(const Flag&) const = default;
};

}  // namespace belay::machine
