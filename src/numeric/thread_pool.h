// The one pool of threads that kernels and operators share.
#pragma once

#include <cstddef>

namespace belay::numeric {

// How many threads parallel work uses, the caller included. The default is the CPUs that the process may use.
int threadCount();
// Not to be called while parallel work runs.
void setThreadCount(int threads);

void runTasks(size_t count, void (*task)(const void* context, size_t index), const void* context);

// Calls task(0) ... task(count - 1) on the pool and returns when all are done. The caller takes part. Tasks may run one
// after another, so none may depend on another having started.
template <typename Task>
void parallelFor(size_t count, const Task& task) {
    runTasks(
        count, [](const void* context, size_t index) { (*static_cast<const Task*>(context))(index); }, &task);
}

}  // namespace belay::numeric
