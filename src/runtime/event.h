// Events, as streams and models share them.
#pragma once

#include <condition_variable>
#include <utility>

#include "belay/acl/stream.h"
#include "runtime/stream.h"

namespace belay::runtime {

// What a stream notes when it passes a record.
struct Passing {
    std::chrono::steady_clock::time_point time;
    SharedKnowledge known;

    // From the task of the record.
    static Passing now();
};

struct Record {
    Mark mark;
    std::shared_ptr<Passing> passing;

    // From a task of the stream that waits.
    void follow() const;
};

// How long a stream waits for a record that the program has not even asked for, and the fault that follows.
inline constexpr std::chrono::seconds kLongestWaitForRecord(5);
[[noreturn]] void refuseEndlessWait();

// An event as the chip keeps it: tasks set, clear and await it when their turns come, whenever they were queued.
class Latch {
public:
    void set(SharedKnowledge known);
    void clear();
    // If nobody may ever set it, a long time in which no stream does any work is a fault.
    void await(bool mayStayClear);

private:
    os::ForkSafe<> mutex_;
    std::condition_variable_any wasSet_;
    std::optional<SharedKnowledge> known_;
};

struct CapturedRecord;

struct Event {
    enum class Maker : uint8_t { Plain, WithFlag, ExWithFlag };
    // For the waits that came before a record.
    struct NextRecord {
        std::optional<Record> record;
    };

    bool isExternal() const { return flag == ACL_EVENT_EXTERNAL; }
    // Only these can be used on a model's bound streams.
    bool hasLatch() const { return maker == Maker::WithFlag || isExternal(); }
    std::optional<Record> latestRecord();
    // Later waits and queries are about this record.
    void publish(Record record);

    Maker maker;
    uint32_t flag;
    Latch latch;
    std::shared_ptr<CapturedRecord> captured;  // guarded by the mutex of the models

    os::ForkSafe<> mutex;
    std::condition_variable_any recorded;
    std::optional<Record> latest;
    std::shared_ptr<NextRecord> next;
};

}  // namespace belay::runtime
