// The one pool of threads that kernels and operators share.
#pragma once

#include <cstddef>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace belay::numeric {

// How many threads parallel work uses, the caller included. The default is the CPUs that the process may use.
int threadCount();
// Not to be called while parallel work runs.
void setThreadCount(int threads);
// For a forked child. oneTBB cannot start again there, so if it had started, the child works on one thread.
void leaveThreadsToParent();

void runTasks(size_t count, void (*task)(const void* context, size_t index), const void* context);

// Calls task(0) ... task(count - 1) on the pool and returns when all are done. The caller takes part. Tasks may run one
// after another, so none may depend on another having started.
template <typename Task>
void parallelFor(size_t count, const Task& task) {
#ifdef __SANITIZE_THREAD__
    // ThreadSanitizer cannot see the pool hand tasks over and back. It learns that order and none between the tasks.
    struct Call {
        const Task* task;
        char ended;
    } call{&task, 0};
    const auto run = [](const void* context, size_t index) {
        auto* started = static_cast<Call*>(const_cast<void*>(context));
        __tsan_acquire(started);
        (*started->task)(index);
        __tsan_release(&started->ended);
    };
    __tsan_release(&call);
    runTasks(count, run, &call);
    __tsan_acquire(&call.ended);
#else
    runTasks(
        count, [](const void* context, size_t index) { (*static_cast<const Task*>(context))(index); }, &task);
#endif
}

}  // namespace belay::numeric
