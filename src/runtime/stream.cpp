#include "runtime/stream.h"

#include <algorithm>
#include <utility>

#include "belay/launch_abi.h"

namespace belay::runtime {
namespace {

constexpr size_t kQueueDepth = 2048;
constexpr std::chrono::microseconds kHeadStart(500);

thread_local Task* currentTask = nullptr;

struct OpenStreams {
    std::mutex mutex;
    std::vector<std::shared_ptr<Stream>> all;
};

OpenStreams& openStreams() {
    static auto* streams = new OpenStreams;
    return *streams;
}

Outcome execute(Task& task) {
    Task* const outer = std::exchange(currentTask, &task);
    Outcome outcome;
    try {
        outcome = task.run();
    } catch (const std::exception& error) {
        outcome = failureOf(task.api, error);
    }
    task.run = nullptr;
    currentTask = outer;
    return std::move(task.nestedFailure ? task.nestedFailure : outcome);
}

}  // namespace

Task* runningTask() { return currentTask; }

bool insideQueuedWork() { return currentTask != nullptr || device::insideCore(); }

std::shared_ptr<Stream> Stream::create() {
    const std::lock_guard lock(openStreams().mutex);
    return openStreams().all.emplace_back(std::make_shared<Stream>());
}

Ticket Stream::submit(Task task) {
    std::unique_lock lock(mutex_);
    task.queuedAt = nextMoment();
    const Task& queued = queue_.emplace_back(std::move(task));
    const Ticket ticket = ++submitted_;
    if (queued.usesMemory) {
        lastMemoryUse_ = ticket;
        lastMemoryUseAt_ = queued.queuedAt;
    }
    if (!closed_ && !server_.joinable()) {
        try {
            server_ = std::thread(&Stream::serve, this);
        } catch (const std::exception&) {
            // Without a thread, the caller does the work below.
        }
    }
    const bool wake = std::exchange(serverAsleep_, false);
    const bool full = queue_.size() >= kQueueDepth && !insideQueuedWork();
    const Ticket awaited = !server_.joinable() ? ticket : full ? ticket - kQueueDepth / 2 : 0;
    lock.unlock();
    if (wake) wakeServer_.notify_one();
    if (awaited != 0) wait(awaited);
    return ticket;
}

Ticket Stream::lastTicket() const {
    const std::lock_guard lock(mutex_);
    return submitted_;
}

Ticket Stream::lastMemoryUseAfter(Moment moment) const {
    const std::lock_guard lock(mutex_);
    return lastMemoryUse_ > completed_ && lastMemoryUseAt_ > moment ? lastMemoryUse_ : 0;
}

bool Stream::reached(Ticket ticket) const {
    const std::lock_guard lock(mutex_);
    return completed_ >= ticket;
}

bool Stream::wait(Ticket ticket, Deadline deadline) {
    std::unique_lock lock(mutex_);
    // A thread with a deadline takes no task, because it could not leave one half done.
    if (deadline) return progress_.wait_until(lock, *deadline, [&] { return completed_ >= ticket; });
    while (completed_ < ticket) {
        if (canRunNext()) {
            runNext(lock);
        } else {
            progress_.wait(lock);
        }
    }
    return true;
}

Outcome Stream::takeFailure() {
    const std::lock_guard lock(mutex_);
    return std::exchange(failure_, std::nullopt);
}

void Stream::close() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    std::thread server = std::move(server_);
    lock.unlock();
    wakeServer_.notify_one();
    wait(lastTicket());
    if (server.joinable()) server.join();
    const std::lock_guard streamsLock(openStreams().mutex);
    std::erase_if(openStreams().all, [&](const auto& stream) { return stream.get() == this; });
}

void Stream::serve() {
    std::unique_lock lock(mutex_);
    while (!closed_) {
        const Ticket seen = submitted_;
        wakeServer_.wait_for(lock, kHeadStart, [&] { return closed_; });
        if (completed_ < seen) {
            while (canRunNext()) runNext(lock);
        }
        if (submitted_ == seen && queue_.empty()) {
            serverAsleep_ = true;
            wakeServer_.wait(lock, [&] { return closed_ || !serverAsleep_; });
        }
    }
}

void Stream::runNext(std::unique_lock<std::mutex>& lock) {
    Task task = std::move(queue_.front());
    queue_.pop_front();
    busy_ = true;
    lock.unlock();
    Outcome outcome = execute(task);
    lock.lock();
    if (outcome) failure_ = std::move(outcome);
    busy_ = false;
    ++completed_;
    progress_.notify_all();
}

std::vector<Mark> workUsingMemory(Moment allocatedAt) {
    std::vector<Mark> marks;
    const std::lock_guard lock(openStreams().mutex);
    for (const auto& stream : openStreams().all) {
        if (const Ticket ticket = stream->lastMemoryUseAfter(allocatedAt)) marks.push_back({stream, ticket});
    }
    return marks;
}

void drainStreams() {
    if (insideQueuedWork()) return;
    std::unique_lock lock(openStreams().mutex);
    const auto streams = openStreams().all;
    lock.unlock();
    for (const auto& stream : streams) stream->wait(stream->lastTicket(), std::chrono::steady_clock::time_point::max());
}

aclError deadlineAfter(const char* api, int32_t milliseconds, Deadline& deadline) {
    if (insideQueuedWork()) {
        return refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "{}: work that runs on a stream may not wait for streams", api);
    }
    if (milliseconds < -1) {
        return refuse(ACL_ERROR_RT_PARAM_INVALID, "{}: the timeout is {} ms, but must be -1 or more", api,
                      milliseconds);
    }
    if (milliseconds != -1) deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
    return ACL_SUCCESS;
}

}  // namespace belay::runtime
