#include "runtime/stream.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "belay/launch_abi.h"
#include "os/interrupt.h"
#include "runtime/context.h"

namespace belay::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kQueueDepth = 2048;
constexpr std::chrono::microseconds kHeadStart(500);
// How long a kernel that may be endless can hold up a fork, a dlclose or Ctrl-C, and the end of a program that has
// given up waiting for it.
constexpr std::chrono::seconds kSettlingTime(1);
constexpr std::chrono::seconds kOverdueTime(2);
constexpr const char* kOverdueReason = "a synchronise has timed out on it, and the program is ending its use";

thread_local Task* currentTask = nullptr;
std::atomic<uint64_t> workStarted = 0;
std::atomic<uint64_t> workEnded = 0;

struct OpenStreams {
    os::ForkSafe<> mutex;
    std::vector<std::shared_ptr<Stream>> all;
};

OpenStreams& openStreams() {
    static auto* streams = new OpenStreams;
    return *streams;
}

std::vector<std::shared_ptr<Stream>> allStreams() {
    const std::lock_guard lock(openStreams().mutex);
    return openStreams().all;
}

void abandonStreams(const char* reason) {
    for (const auto& stream : allStreams()) stream->abandon(reason);
}

void onInterrupt() try {
    if (!streamsSettle()) abandonStreams("the program was interrupted");
} catch (const std::bad_alloc&) {
    std::fputs("belay: cannot stop the queued work: the host is out of memory\n", stderr);
}

Outcome execute(Task& task) {
    Task* const outer = std::exchange(currentTask, &task);
    const Call call(task.api, task.frames[0]);
    const bool isWork = task.kind != Task::Kind::Control;
    workStarted += isWork ? 1 : 0;
    Outcome outcome;
    try {
        if (!task.run) refuse(ACL_ERROR_RT_INTERNAL_ERROR, "the work was abandoned before its turn");
        task.place->noteStarted(task.host);
        task.run();
    } catch (std::exception& error) {
        outcome = failureOf(error);
    }
    workEnded += isWork ? 1 : 0;
    task.run = nullptr;
    task.place->noteFinished(task.ticket);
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
    task.card = currentCard();
    const std::shared_ptr<Recorder> taker = recorder();
    if (!taker) return enqueue(std::move(task));
    taker->take(std::move(task));
    return 0;
}

Task& Stream::append(Task task, bool wantsThread) {
    Task& queued = queue_.emplace_back(std::move(task));
    queued.ticket = ++submitted_;
    queued.place = &place;
    if (wantsThread && !closed_ && !server_.joinable()) {
        try {
            server_ = std::thread(&Stream::serve, this);
        } catch (const std::exception&) {
            // Without a thread, whoever waits does the work.
        }
    }
    return queued;
}

Ticket Stream::enqueue(Task task) {
    std::unique_lock<std::mutex> lock(mutex_);
    task.queuedAt = nextMoment();
    Task& queued = append(std::move(task), true);
    const Ticket ticket = queued.ticket;
    queued.host = place.noteQueued();
    if (queued.usesMemory) {
        lastMemoryUse_ = ticket;
        lastMemoryUseAt_ = queued.queuedAt;
    }
    const bool wake = std::exchange(serverAsleep_, false);
    const bool full = queue_.size() >= kQueueDepth && !insideQueuedWork();
    const Ticket awaited = !server_.joinable() ? ticket : full ? ticket - kQueueDepth / 2 : 0;
    lock.unlock();
    if (wake) wakeServer_.notify_one();
    if (awaited != 0) wait(awaited);
    return ticket;
}

void Stream::enqueuePartOf(const Task& whole, Task part, bool wantsThread) {
    const std::lock_guard lock(mutex_);
    part.queuedAt = whole.queuedAt;
    part.host = whole.host;
    append(std::move(part), wantsThread);
    place.noteQueuedWith(whole.host);
    // Whoever waits for the whole can run only one of its parts, which may itself be waiting for this one.
    givesHeadStart_ = false;
    serverAsleep_ = false;
    wakeServer_.notify_one();
}

std::shared_ptr<Recorder> Stream::recorder() const {
    const std::lock_guard lock(mutex_);
    return recorder_;
}

void Stream::setRecorder(std::shared_ptr<Recorder> recorder) {
    const std::lock_guard lock(mutex_);
    recorder_.swap(recorder);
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
    std::unique_lock<std::mutex> lock(mutex_);
    // A thread with a deadline takes no task, because it could not leave one half done.
    if (deadline) {
        if (progress_.wait_until(lock, *deadline, [&] { return completed_ >= ticket; })) return true;
        overdue_ = std::max(overdue_, ticket);
        overdueSince_ = *deadline;
        return false;
    }
    while (completed_ < ticket) {
        if (canRunNext()) {
            runNext(lock);
        } else {
            os::followInterrupts(onInterrupt);
            progress_.wait(lock);
        }
    }
    return true;
}

bool Stream::reachedBy(Ticket ticket, Clock::time_point time) {
    std::unique_lock<std::mutex> lock(mutex_);
    return progress_.wait_until(lock, time, [&] { return completed_ >= ticket; });
}

bool Stream::staysOverdue() {
    std::unique_lock<std::mutex> lock(mutex_);
    return !progress_.wait_until(lock, overdueSince_ + kOverdueTime, [&] { return completed_ >= overdue_; });
}

void Stream::abandon(const char* reason) {
    std::unique_lock<std::mutex> lock(mutex_);
    if (std::max(completed_, abandoned_) == submitted_) return;
    std::stop_source running = std::exchange(stop_, {});
    abandoned_ = submitted_;
    lock.unlock();
    std::fprintf(stderr, "belay: a stream's unfinished work is abandoned: %s\n", reason);
    running.request_stop();
}

void Stream::restart() {
    // Their destructors would wait for the parent's threads.
    new (&server_) std::thread;
    new (&progress_) std::condition_variable;
    new (&wakeServer_) std::condition_variable;
    stop_ = {};
    busy_ = serverAsleep_ = false;
    place.dropUnfinished();
    if (std::exchange(completed_, submitted_) == submitted_) return;
    queue_.clear();
    failure_.emplace(ACL_ERROR_RT_INTERNAL_ERROR,
                     "work that was unfinished at the fork goes on only in the parent process");
}

Outcome Stream::takeFailure() {
    const std::lock_guard lock(mutex_);
    return std::exchange(failure_, std::nullopt);
}

void Stream::close() {
    if (staysOverdue()) abandon(kOverdueReason);
    std::unique_lock<std::mutex> lock(mutex_);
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
    std::unique_lock<std::mutex> lock(mutex_);
    while (!closed_) {
        const Ticket seen = submitted_;
        wakeServer_.wait_for(lock, kHeadStart, [&] { return closed_ || (!givesHeadStart_ && canRunNext()); });
        if (completed_ < seen) {
            os::followInterrupts(onInterrupt);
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
    task.stop = stop_.get_token();
    const bool abandoned = completed_ < abandoned_;
    lock.unlock();
    if (abandoned) task.run = nullptr;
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
    const auto streams = allStreams();
    // An overdue stream may only be waiting for the one that is stuck.
    if (std::ranges::any_of(streams, &Stream::staysOverdue)) abandonStreams(kOverdueReason);
    for (const auto& stream : streams) stream->reachedBy(stream->lastTicket(), Clock::time_point::max());
}

bool streamsSettle() noexcept try {
    if (insideQueuedWork()) return false;
    std::vector<Mark> ends;
    for (const auto& stream : allStreams()) ends.push_back({stream, stream->lastTicket()});
    const Clock::time_point limit = Clock::now() + kSettlingTime;
    return std::ranges::all_of(ends, [&](const Mark& end) { return end.stream->reachedBy(end.ticket, limit); });
} catch (const std::bad_alloc&) {
    return false;
}

void restartStreamsInChild() {
    forgetUses();
    workEnded = workStarted.load();
    for (const auto& stream : openStreams().all) stream->restart();
}

void forgetFailures() {
    for (const auto& stream : allStreams()) stream->takeFailure();
}

uint64_t workHeartbeat() {
    // Work that is under way counts as a beat of its own.
    if (workEnded != workStarted) {
        ++workStarted;
        ++workEnded;
    }
    return workStarted;
}

void requireMayWait() {
    if (insideQueuedWork())
        refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "work that runs on a stream may not wait for streams");
}

Deadline deadlineAfter(int32_t milliseconds) {
    requireMayWait();
    if (milliseconds < -1)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the timeout is {} ms, but must be -1 or more", milliseconds);
    return milliseconds == -1 ? Deadline() : Clock::now() + std::chrono::milliseconds(milliseconds);
}

}  // namespace belay::runtime
