// A model keeps the work of some streams, one lane for each, and replays it on streams of its own.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <thread>
#include <utility>

#include "belay/acl/model.h"
#include "runtime/event.h"
#include "runtime/handle_table.h"
#include "runtime/transfer.h"

namespace belay::runtime {

class Replay;
struct Model;

// Guards every model. Nothing waits for a stream while it is held.
std::mutex& modelMutex();

struct Step {
    aclmdlRITaskType type;
    Task task;
    // In place of the task's own function, for a step that steers the replay.
    std::function<void(Replay&)> steer = {};
    bool mayEndLane = false;  // it says itself whether the steps after it run
    bool isDisabled = false;
    bool willBeDisabled = false;
    uint32_t number = 0;  // in the order of the whole model
    aclmdlRITask handle = nullptr;
};

// The record of an event that orders two lanes of one capture.
struct CapturedRecord {
    std::weak_ptr<Model> model;
    Latch latch;
    bool isAwaited = false;
};

struct Lane {
    std::weak_ptr<Stream> source;
    aclrtStream handle;  // for aclmdlRIGetStreams
    bool startsAtOnce;
    std::shared_ptr<Stream> stream;
    std::deque<Step> steps = {};
    std::shared_ptr<CapturedRecord> closingRecord = {};  // if that is its last step
};

struct TaskGroup {
    std::shared_ptr<Model> model;
    std::vector<Step*> steps = {};
    bool wasInterrupted = false;
    bool isBeingUpdated = false;
};

// Eight bytes of device memory that choose among some models.
struct Condition {
    const Model* model;
    void* pointer;
    Transfer::End place;
    std::optional<uint64_t> initialValue;
    std::shared_ptr<Stream> accessor;
    std::vector<std::shared_ptr<Model>> branches = {};
};

struct Model : std::enable_shared_from_this<Model> {
    enum class Kind : uint8_t { Captured, Branch, Built };
    enum class State : uint8_t { Empty, Open, Invalidated, Complete };

    // It belongs to this thread's context.
    static std::shared_ptr<Model> create(Kind kind);

    bool isCapturing() const { return kind != Kind::Built && (state == State::Open || state == State::Invalidated); }
    std::shared_ptr<Stream> addStream();
    Lane& addLane(const std::shared_ptr<Stream>& source, bool startsAtOnce);
    // The handle ends with the model.
    template <typename Object>
    void* addHandle(std::shared_ptr<Object> object) {
        void* const added = HandleTable<Object>::instance().add(std::move(object));
        atEnd.emplace_back([added] { HandleTable<Object>::instance().remove(added); });
        return added;
    }
    // Needs the mutex to be free, and no replay to be running.
    void destroy();

    Kind kind;
    State state = State::Empty;
    aclmdlRI handle = nullptr;
    aclrtContext context = nullptr;
    uint32_t id = 0;
    std::string name;

    std::deque<Lane> lanes;  // a capture began on the first
    uint32_t stepCount = 0;
    bool hasEndTask = false;
    bool isSpoilt = false;  // a branch whose capture has failed
    std::vector<std::shared_ptr<CapturedRecord>> records;
    std::vector<std::shared_ptr<Event>> externalRecords;
    std::vector<std::shared_ptr<Event>> externalWaits;
    std::vector<std::shared_ptr<Condition>> conditions;

    // Of the capture.
    aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
    std::thread::id thread;

    // Replays of one model take turns.
    os::ForkSafe<> turnMutex;
    std::optional<Mark> lastReplay;
    std::shared_ptr<Stream> ownStream;  // for aclmdlRIExecute

    std::vector<std::pair<aclrtCallback, void*>> destroyCallbacks;
    std::vector<std::function<void()>> atEnd;
};

// The recorder of a stream that is capturing or bound.
struct LaneRecorder final : Recorder {
    LaneRecorder(std::shared_ptr<Model> itsModel, Lane& itsLane) : model(std::move(itsModel)), lane(itsLane) {}

    void take(Task task) override;
    // These need the mutex.
    Step& add(Step step);
    // Null if the stream has no such recorder.
    static std::shared_ptr<LaneRecorder> of(const Stream& stream);
    // Refuses a stream that is not capturing.
    static std::shared_ptr<LaneRecorder> ofCapturing(const Stream& stream);

    std::shared_ptr<Model> model;
    Lane& lane;
    std::shared_ptr<TaskGroup> group;  // the one that is open
};

// What a handle of a model, or of some part of one, stands for.
template <typename Object>
std::shared_ptr<Object> findPart(void* handle, const char* noun) {
    HandleTable<Object>& table = HandleTable<Object>::instance();
    if (auto found = table.find(required(handle, noun))) return found;
    refuseDead(ACL_ERROR_RT_INVALID_HANDLE, fmt::format("{} {} was never created, or has been destroyed", noun, handle),
               table.endingOf(handle), "aclmdlRIDestroy");
}

// Refuses one of another context.
std::shared_ptr<Model> findModel(aclmdlRI handle);

// Refuses a stream that cannot be captured.
void requireCapturable(aclrtStream handle, const Stream& stream);

}  // namespace belay::runtime
