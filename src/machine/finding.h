// Something wrong with a program, as data. src/report turns it into text and JSON.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace belay::machine {

enum class Kind : uint8_t {
    OutOfBounds,
    Misaligned,
    BadParameter,
    Capacity,
    Deadlock,
    Assert,
    Unsupported,
    Race,
    StaleCache,
    HostRace,
    FlagMisuse,
    QueueMisuse,
    Uninitialized,
    Timeout,
    LostBits,
    DeadHandle,
    Leak,
    StateLeftOn,
    NotFinite,
};

enum class Severity : uint8_t { Fault, Error, Warning };

// A return address in the program. It becomes a file and line only when something is reported.
using CallSite = uintptr_t;

struct Site {
    // Innermost first. The site is the first of them, inlined calls included, that lies in the user's code.
    std::vector<CallSite> frames = {};
    std::string api = {};
    std::string core = {};  // "vector3", "cube0" or "host"
    std::string pipe = {};  // empty when no pipe is involved
    std::string note = {};  // the part that this site plays, such as "allocated here"
    // It helps to understand the finding, but does not tell it from another. Such sites come last.
    bool isContext = false;
};

struct Finding {
    Kind kind = Kind::BadParameter;
    Severity severity = Severity::Fault;
    std::string kernel = {};
    uint64_t count = 1;
    std::string message = {};
    std::string fix = {};  // may be empty; $0, $1 ... stand for the line numbers of the sites
    std::vector<Site> sites = {};
};

}  // namespace belay::machine
