// A queue of work that runs in order, beside the program.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "chip/chip.h"
#include "os/fork_safe.h"
#include "runtime/call_site.h"
#include "runtime/errors.h"
#include "runtime/moment.h"
#include "runtime/stream_order.h"

namespace belay::runtime {

// A task's place in its stream, counted from 1.
using Ticket = uint64_t;
using Deadline = std::optional<std::chrono::steady_clock::time_point>;

struct Transfer;

// A launch whose script waits for it, and turns its findings into an exception.
struct ScriptLaunch {
    const chip::Soc* soc;
    bool wantsProfile;
    // As JSON. The findings are those that count.
    std::string profile = {};
    std::vector<std::string> findings = {};
};

struct Task {
    // The last kind only orders other work, or waits for it.
    enum class Kind : uint8_t { Compute, Copy, HostFunction, Control };

    const char* api;
    Frames frames = {};
    bool usesMemory = false;  // whether frees and synchronous copies have to wait for it
    std::function<void()> run;
    Kind kind = Kind::Compute;
    // What a model needs to know of the work that it keeps: a launch's kernel and its arguments, or a copy.
    const char* kernel = nullptr;
    std::string_view arguments = {};
    std::shared_ptr<const Transfer> transfer = {};
    ScriptLaunch* script = nullptr;
    uint32_t card = 0;
    Moment queuedAt = 0;
    Outcome nestedFailure = {};  // that of the first kernel which failed inside this task
    std::stop_token stop = {};
    StreamPlace* place = nullptr;
    Ticket ticket = 0;
    Viewpoint host = {};        // when it was queued
    bool hasNotedUses = false;  // those of its kernels too
};

// For the current call of the program.
inline Task controlTask(std::function<void()> run) {
    const Call& call = Call::current();
    return {.api = call.api, .frames = {call.site}, .run = std::move(run), .kind = Task::Kind::Control};
}

// The task that this thread is running, or null.
Task* runningTask();

// Takes a stream's work in place of its queue.
class Recorder {
public:
    virtual ~Recorder() = default;
    virtual void take(Task task) = 0;
};

// The stream's own thread gives the program a short head start. A program that waits within that time runs the work
// itself, so a launch with its synchronise wakes no thread.
class Stream {
public:
    static std::shared_ptr<Stream> create();

    // Gives the task to the stream's recorder, which makes the ticket 0, or else queues it.
    Ticket submit(Task task);
    // Waits while the queue is full.
    Ticket enqueue(Task task);
    // Queues a part of another task, as if the program had asked for both at once. It never waits. Without a thread,
    // the part runs when someone waits for it.
    void enqueuePartOf(const Task& whole, Task part, bool wantsThread);
    std::shared_ptr<Recorder> recorder() const;
    void setRecorder(std::shared_ptr<Recorder> recorder);
    Ticket lastTicket() const;
    // That of the last unfinished task which uses memory, if it was queued after the moment; otherwise 0.
    Ticket lastMemoryUseAfter(Moment moment) const;

    bool reached(Ticket ticket) const;
    // False when the deadline came first. The work up to the ticket is then overdue.
    bool wait(Ticket ticket, Deadline deadline = {});
    // The same for the runtime's own waits, which make nothing overdue.
    bool reachedBy(Ticket ticket, std::chrono::steady_clock::time_point time);
    // Gives overdue work a last while, and says whether it is still unfinished.
    bool staysOverdue();
    // Stops the running kernel and drops the queued work, and says that it does so for this reason.
    void abandon(const char* reason);
    // The latest failure, which is then forgotten.
    Outcome takeFailure();
    // Finishes the queued work, or abandons it if it stays overdue, and ends the thread.
    void close();
    // For a forked child, which has neither the thread nor the unfinished work.
    void restart();

    StreamPlace place;

private:
    Task& append(Task task, bool wantsThread);
    void serve();
    void runNext(std::unique_lock<std::mutex>& lock);
    bool canRunNext() const { return !busy_ && !queue_.empty(); }

    mutable os::ForkSafe<> mutex_;
    std::condition_variable progress_;
    std::condition_variable wakeServer_;
    std::deque<Task> queue_;
    std::shared_ptr<Recorder> recorder_;
    Ticket submitted_ = 0;
    Ticket completed_ = 0;
    Ticket abandoned_ = 0;
    Ticket overdue_ = 0;
    std::chrono::steady_clock::time_point overdueSince_;
    std::stop_source stop_;
    Ticket lastMemoryUse_ = 0;
    Moment lastMemoryUseAt_ = 0;
    Outcome failure_;
    bool busy_ = false;
    bool serverAsleep_ = false;
    bool givesHeadStart_ = true;
    bool closed_ = false;
    std::thread server_;
};

// A point in a stream.
struct Mark {
    std::shared_ptr<Stream> stream;
    Ticket ticket = 0;

    bool reached() const { return stream->reached(ticket); }
    bool wait(Deadline deadline = {}) const { return stream->wait(ticket, deadline); }
};

// The ends of the unfinished work, on any stream, that may use memory which was allocated at the moment.
std::vector<Mark> workUsingMemory(Moment allocatedAt);

// Waits for every stream, and runs nothing on the calling thread, which may be exiting. If work stays overdue, all
// work is abandoned.
void drainStreams();
// Waits a short while for every stream, and says whether their work has ended.
bool streamsSettle() noexcept;
void restartStreamsInChild();
// No later synchronise returns a failure that has happened so far.
void forgetFailures();

// Changes whenever a stream has been doing more than waiting.
uint64_t workHeartbeat();

// Whether the caller is itself queued work, which would wait for ever for its own stream.
bool insideQueuedWork();

void requireMayWait();
// Nothing for -1. Refuses lower values, and a caller that may not wait.
Deadline deadlineAfter(int32_t milliseconds);

}  // namespace belay::runtime
