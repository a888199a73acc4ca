// Sharing a loop among the pool's threads.
#pragma once

#include <algorithm>
#include <cstdint>

#include "numeric/thread_pool.h"

namespace belay::ops {

// Less work than this, in CPU cycles, is done sooner than another thread can take it over.
inline constexpr double kCyclesPerTask = 20000;
// Several tasks for each thread even out threads that start late or run slowly.
inline constexpr int64_t kTasksPerThread = 4;

constexpr int64_t partsOf(int64_t total, int64_t part) { return (total + part - 1) / part; }
constexpr int64_t padTo(int64_t total, int64_t multiple) { return partsOf(total, multiple) * multiple; }

// Calls body(first, end) for ranges that cover [0, count) and start at multiples of `granule`.
template <typename Body>
void forEachRange(int64_t count, double cyclesPerItem, int64_t granule, const Body& body) {
    if (count <= 0) return;
    const auto most = static_cast<double>(numeric::threadCount() == 1 ? 1 : kTasksPerThread * numeric::threadCount());
    const double tasks = std::clamp(static_cast<double>(count) * cyclesPerItem / kCyclesPerTask, 1.0, most);
    const int64_t step = padTo(partsOf(count, static_cast<int64_t>(tasks)), granule);
    numeric::parallelFor(partsOf(count, step), [&](size_t task) {
        const int64_t first = static_cast<int64_t>(task) * step;
        body(first, std::min(count, first + step));
    });
}

// Calls task(0) ... task(count - 1), on the pool or in order on this thread.
template <typename Task>
void forEachTask(bool parallel, int64_t count, const Task& task) {
    if (parallel) return numeric::parallelFor(count, [&](size_t index) { task(static_cast<int64_t>(index)); });
    for (int64_t index = 0; index < count; ++index) task(index);
}

}  // namespace belay::ops
