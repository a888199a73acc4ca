// This test program replaces operator new, so that a test can make the host run out of memory at any point.
#pragma once

#include <cstdint>

namespace belay::test {

// While one lives, this thread gets so many more allocations, and then none.
class MemoryRunsOut {
public:
    explicit MemoryRunsOut(int64_t allocations);
    ~MemoryRunsOut();
    MemoryRunsOut(const MemoryRunsOut&) = delete;
    MemoryRunsOut& operator=(const MemoryRunsOut&) = delete;
};

}  // namespace belay::test
