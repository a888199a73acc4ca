#include "numeric/thread_pool.h"

#include <sys/mman.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <memory>

namespace belay::numeric {
namespace {

struct Pool {
    explicit Pool(int threadCount) : threads(threadCount), arena(threadCount) {
        // oneTBB starts no more workers than there are CPUs unless it is told to.
        if (threads > tbb::info::default_concurrency()) {
            oversubscribe =
                std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
        }
    }

    int threads;
    std::unique_ptr<tbb::global_control> oversubscribe;
    tbb::task_arena arena;
};

// Never destroyed: streams are drained by exit handlers, which may run after static destructors.
std::unique_ptr<Pool>& pool() {
    static auto* instance = new std::unique_ptr<Pool>(std::make_unique<Pool>(tbb::info::default_concurrency()));
    return *instance;
}

std::atomic<bool> poolHasStarted = false;
bool poolIsParents = false;

// oneTBB does not recover from a thread that it cannot start, as under an address-space limit.
bool hasRoomForThreads() {
    if (poolHasStarted) return true;
    const size_t bytes = (size_t{8} << 20) * pool()->threads;
    void* room = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room != MAP_FAILED) poolHasStarted = munmap(room, bytes) == 0;
    return poolHasStarted;
}

}  // namespace

int threadCount() { return poolIsParents ? 1 : pool()->threads; }

void setThreadCount(int threads) {
    if (!poolIsParents && threads != threadCount()) pool() = std::make_unique<Pool>(threads);
}

void leaveThreadsToParent() { poolIsParents = poolHasStarted; }

void runTasks(size_t count, void (*task)(const void*, size_t), const void* context) {
    if (count <= 1 || threadCount() == 1 || !hasRoomForThreads()) {
        for (size_t index = 0; index < count; ++index) task(context, index);
        return;
    }
    // Isolation keeps a caller that waits for its own tasks from picking up another stream's long one.
    pool()->arena.execute([&] {
        tbb::this_task_arena::isolate([&] {
            tbb::parallel_for(
                size_t{0}, count, [&](size_t index) { task(context, index); }, tbb::simple_partitioner());
        });
    });
}

}  // namespace belay::numeric
