// Sharing a loop among the pool's threads.
#pragma once

#include <algorithm>
#include <cstdint>

#include "numeric/thread_pool.h"
#include "ops/common/integers.h"

namespace belay::ops {

// Less work than this, in CPU cycles, is done sooner than another thread can take it over.
inline constexpr double kCyclesPerTask = 20000;
// Several tasks for each thread even out threads that start late or run slowly.
inline constexpr int64_t kTasksPerThread = 4;
// Work of many times that length is cut finer still, since the last task keeps every other thread waiting.
inline constexpr double kLongTask = 32;
inline constexpr int64_t kMostTasksPerThread = 32;

// Calls body(first, end) for ranges that cover [0, count) and start at multiples of `granule`.
template <typename Body>
void forEachRange(int64_t count, double cyclesPerItem, int64_t granule, const Body& body) {
    if (count <= 0) return;
    const double worthwhile = static_cast<double>(count) * cyclesPerItem / kCyclesPerTask;
    const double perThread = std::clamp(worthwhile / kLongTask, double{kTasksPerThread}, double{kMostTasksPerThread});
    const int64_t threads = numeric::threadCount();
    const int64_t granules = partsOf(count, granule);
    const auto wanted = static_cast<int64_t>(std::min(worthwhile, static_cast<double>(threads) * perThread));
    const int64_t tasks =
        threads == 1 || wanted < 2 ? 1 : std::min(granules, wanted < threads ? wanted : wanted / threads * threads);
    const auto startOf = [&](int64_t task) {
        return std::min(count, (granules / tasks * task + std::min(task, granules % tasks)) * granule);
    };
    numeric::parallelFor(tasks, [&](size_t task) {
        body(startOf(static_cast<int64_t>(task)), startOf(static_cast<int64_t>(task) + 1));
    });
}

// Calls task(0) ... task(count - 1), on the pool or in order on this thread.
template <typename Task>
void forEachTask(bool parallel, int64_t count, const Task& task) {
    if (parallel) return numeric::parallelFor(count, [&](size_t index) { task(static_cast<int64_t>(index)); });
    for (int64_t index = 0; index < count; ++index) task(index);
}

}  // namespace belay::ops
