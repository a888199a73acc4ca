// Random programs of copies, launches, events and waits, against a brute-force search that shares no code with the
// runtime.
#include <bitset>
#include <optional>
#include <random>

#include "belay/ascendc/all.h"
#include "fixture.h"
#include "runtime/session.h"

namespace belay::test {
namespace {

constexpr size_t kStreams = 3;
constexpr size_t kEvents = 2;
constexpr size_t kHost = kStreams;
constexpr uint32_t kCellBytes = 32;
constexpr size_t kMostSteps = 256;

struct Step {
    enum Kind : uint8_t { Fill, Copy, KernelReads, KernelWrites, Record, Wait, SyncEvent, SyncStream, SyncDevice };

    Kind kind;
    size_t actor;       // a stream, or the host
    size_t object = 0;  // the event, the stream waited for, or the cell
    size_t source = 0;  // the cell that a copy reads

    bool writes(size_t cell) const { return kind <= KernelWrites && kind != KernelReads && object == cell; }
    bool reads(size_t cell) const { return kind == Copy ? source == cell : kind == KernelReads && object == cell; }
};

struct Recipe {
    size_t steps;
    size_t cells;
};

// What comes before each step, by the rules of the vendor's manual.
class Precedence {
public:
    bool races(const Step& step, size_t cells) const {
        const Steps before = predecessorsOf(step);
        for (size_t i = 0; i < steps_.size(); ++i) {
            const Step& other = steps_[i];
            for (size_t cell = 0; cell < cells && !before[i]; ++cell) {
                if (step.writes(cell) ? other.writes(cell) || other.reads(cell)
                                      : step.reads(cell) && other.writes(cell))
                    return true;
            }
        }
        return false;
    }

    void add(const Step& step) {
        latest_[step.actor] = predecessorsOf(step).set(steps_.size());
        if (step.kind == Step::Record) records_[step.object] = latest_[step.actor];
        steps_.push_back(step);
    }

    bool isRecorded(size_t event) const { return records_[event].any(); }
    const std::vector<Step>& steps() const { return steps_; }

private:
    using Steps = std::bitset<kMostSteps>;

    Steps predecessorsOf(const Step& step) const {
        Steps before = latest_[kHost] | latest_[step.actor];
        if (step.kind == Step::Wait || step.kind == Step::SyncEvent) before |= records_[step.object];
        for (size_t stream = 0; stream < kStreams; ++stream) {
            if (step.kind == Step::SyncDevice || (step.kind == Step::SyncStream && step.object == stream))
                before |= latest_[stream];
        }
        return before;
    }

    std::vector<Step> steps_;
    Steps latest_[kStreams + 1];
    Steps records_[kEvents];
};

Step randomStep(std::mt19937& random, size_t cells) {
    const size_t stream = random() % kStreams;
    const size_t roll = random() % 40;
    if (roll == 0) return {Step::SyncDevice, kHost};
    if (roll == 1) return {Step::SyncStream, kHost, stream};
    if (roll == 2) return {Step::SyncEvent, kHost, random() % kEvents};
    if (roll < 22) return {roll % 2 == 0 ? Step::Record : Step::Wait, stream, random() % kEvents};
    const auto kind = static_cast<Step::Kind>(random() % 4);
    const size_t cell = random() % cells;
    return {kind, kind <= Step::Copy && roll % 4 == 0 ? kHost : stream, cell,
            (cell + 1 + random() % (cells - 1)) % cells};
}

// Every step is free of races, but for one at `racingStep` or soon after it.
std::vector<Step> generate(std::mt19937& random, const Recipe& recipe, std::optional<size_t>& racingStep) {
    Precedence order;
    bool hasRace = false;
    while (order.steps().size() < recipe.steps) {
        const Step step = randomStep(random, recipe.cells);
        if ((step.kind == Step::Wait || step.kind == Step::SyncEvent) && !order.isRecorded(step.object)) continue;
        if (order.races(step, recipe.cells)) {
            if (hasRace || !racingStep || order.steps().size() < *racingStep) continue;
            hasRace = true;
        }
        order.add(step);
    }
    if (!hasRace) racingStep.reset();
    return order.steps();
}

class StreamOrder : public Runtime {
protected:
    bool isReported(const std::vector<Step>& steps, size_t cells) {
        memory_ = deviceArray(cells * kCellBytes);
        aclrtMemset(memory_, cells * kCellBytes, 0, cells * kCellBytes);
        for (aclrtStream& each : streams_) aclrtCreateStream(&each);
        for (aclrtEvent& each : events_) aclrtCreateEvent(&each);
        const uint64_t before = runtime::session().verdict.reported();
        for (const Step& step : steps) EXPECT_EQ(perform(step), 0) << recentError();
        EXPECT_EQ(aclrtSynchronizeDevice(), 0);
        aclrtFree(memory_);
        for (aclrtEvent each : events_) aclrtDestroyEvent(each);
        for (aclrtStream each : streams_) aclrtDestroyStream(each);
        return runtime::session().verdict.reported() != before;
    }

    void expectExactVerdicts(uint32_t seed, int programs, const Recipe& recipe) {
        std::mt19937 random(seed);
        int racing = 0;
        for (int i = 0; i < programs; ++i) {
            std::optional<size_t> racingStep;
            if (i % 2 == 1) racingStep = random() % recipe.steps;
            const std::vector<Step> steps = generate(random, recipe, racingStep);
            ASSERT_EQ(isReported(steps, recipe.cells), racingStep.has_value()) << "program " << i;
            racing += racingStep ? 1 : 0;
        }
        EXPECT_GT(racing, programs / 4);
    }

private:
    aclError perform(const Step& step) {
        uint8_t* const cell = memory_ + step.object * kCellBytes;
        const uint8_t* const source = memory_ + step.source * kCellBytes;
        aclrtStream own = step.actor == kHost ? nullptr : streams_[step.actor];
        switch (step.kind) {
            case Step::Fill:
                return own == nullptr ? aclrtMemset(cell, kCellBytes, 7, kCellBytes)
                                      : aclrtMemsetAsync(cell, kCellBytes, 7, kCellBytes, own);
            case Step::Copy:
                return own == nullptr ? aclrtMemcpy(cell, kCellBytes, source, kCellBytes, ACL_MEMCPY_DEFAULT)
                                      : aclrtMemcpyAsync(cell, kCellBytes, source, kCellBytes, ACL_MEMCPY_DEFAULT, own);
            case Step::KernelReads:
            case Step::KernelWrites:
                enqueue(own, [cell, writes = step.kind == Step::KernelWrites] { touch(cell, writes); });
                return 0;
            case Step::Record:
                return aclrtRecordEvent(events_[step.object], own);
            case Step::Wait:
                return aclrtStreamWaitEvent(own, events_[step.object]);
            case Step::SyncEvent:
                return aclrtSynchronizeEvent(events_[step.object]);
            case Step::SyncStream:
                return aclrtSynchronizeStream(streams_[step.object]);
            default:
                return aclrtSynchronizeDevice();
        }
    }

    static void touch(uint8_t* cell, bool writes) {
        using namespace AscendC;
        constexpr uint32_t kCount = kCellBytes / sizeof(int32_t);
        GlobalTensor<int32_t> global;
        global.SetGlobalBuffer(reinterpret_cast<int32_t*>(cell), kCount);
        const LocalTensor<int32_t> local(TPosition::VECCALC, 0, kCount);
        if (!writes) return DataCopy(local, global, kCount);
        Duplicate(local, 5, kCount);
        PipeBarrier<PIPE_ALL>();
        DataCopy(global, local, kCount);
    }

    uint8_t* memory_ = nullptr;
    aclrtStream streams_[kStreams] = {};
    aclrtEvent events_[kEvents] = {};
};

TEST_F(StreamOrder, RacesExactlyWhereNoPathOrdersTheWork) {
    if (kSanitized) GTEST_SKIP() << "the programs race on purpose";
    expectExactVerdicts(1, 600, {24, 4});
}

TEST_F(StreamOrder, StaysExactOverLongHistories) {
    if (kSanitized) GTEST_SKIP() << "the programs race on purpose";
    expectExactVerdicts(2, 80, {kMostSteps, 24});
}

}  // namespace
}  // namespace belay::test
