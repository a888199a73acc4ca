// Facts that a process tells to every process above it, however many others lie between them.
#pragma once

#include <cstdint>
#include <string_view>

namespace belay::os {

enum class Fact : uint16_t {
    Started,   // the runtime has been loaded
    Launched,  // a kernel has run
    Failed,    // there is a finding that counts
    FirstNamed,
};

// One of many further facts. Two names may, rarely, give the same.
Fact factNamed(std::string_view name);

// Starts to listen, with no fact known. A forked child calls it again.
void openTally() noexcept;

void tell(Fact fact) noexcept;
// By this process or one below it. Safe in a signal handler.
bool wasTold(Fact fact) noexcept;

}  // namespace belay::os
