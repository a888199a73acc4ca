#include "timing/launch_replay.h"

#include <algorithm>
#include <queue>
#include <tuple>

#include "timing/core_replay.h"

namespace belay::timing {
namespace {

// A core's share of the timeline is never smaller than this; cores past the limit then get none.
constexpr size_t kFewestSlices = 64;

class LaunchReplay : Surroundings {
public:
    LaunchReplay(Profile& profile, const Tapes& tapes, const SignalList& signals, L2Cache& cache, Detail detail)
        : timing_(chip::timingOf(profile.soc->arch->id)),
          tapes_(tapes),
          signals_(signals),
          memory_(*profile.soc, profile.clockMhz, cache),
          coresPerBlock_(static_cast<uint32_t>(tapes.size() / profile.blocks)),
          slicesLeft_(detail.slices),
          followsPath_(detail.hasCriticalPath),
          profile_(profile),
          cores_(tapes.size()),
          ends_(tapes.size()) {
        for (const auto& tape : tapes) {
            profile_.cores.push_back({tape->kind, tape->place.block, tape->place.subBlock});
            ops_ = opsLeft_ += tape->ops.size();
        }
    }

    void run() && {
        const bool vectorOnly = profile_.type == device::KernelType::Vector;
        const uint32_t slots =
            std::min(vectorOnly ? profile_.soc->vectorCores : profile_.soc->cubeCores, profile_.blocks);
        const double start = timing_.launch.overhead + (coresPerBlock_ > 1 ? timing_.launch.mixedStart.value : 0);
        lastSteps_.resize(slots);
        for (uint32_t slot = 0; slot < slots; ++slot) events_.emplace(start, slot, kSlotIsFree);
        while (!events_.empty() || running_ != 0) {
            events_.empty() ? relaxAll() : takeEvent();
            while (!movable_.empty()) {
                const uint32_t core = movable_.back();
                movable_.pop_back();
                advance(core);
            }
        }
        profile_.traffic = memory_.traffic();
        profile_.cycles = end_.time;
        path_.follow(end_, profile_.calls);
        // Which signal wakes a core first follows the order in which the host's threads got there.
        std::ranges::stable_sort(profile_.slices, {}, [](const Slice& s) { return std::pair(s.core, s.pipe); });
        std::ranges::stable_sort(profile_.arrows, {}, [](const Arrow& a) { return std::pair(a.to.core, a.to.pipe); });
    }

private:
    static constexpr Pipe kSlotIsFree = Pipe::All;
    // A core's pipe asks for global memory, or a slot has room for the next block.
    using Event = std::tuple<double, uint32_t, Pipe>;

    void request(uint32_t core, Pipe pipe, double time) override { events_.push({time, core, pipe}); }
    void fire(uint32_t signal, const Arrow::End& source) override {
        for (const uint32_t core : signals_.fire(signal, source)) movable_.push_back(core);
    }
    std::optional<Arrow::End> arrival(uint32_t signal, uint32_t core) override {
        return signals_.arrival(signal, core);
    }

    void takeEvent() {
        const auto [time, index, pipe] = events_.top();
        events_.pop();
        if (pipe == kSlotIsFree) return startBlock(index, time);
        cores_[index]->serve(pipe, memory_);
        movable_.push_back(index);
    }

    void relaxAll() {
        for (uint32_t core = 0; core < cores_.size(); ++core) {
            if (!cores_[core]) continue;
            cores_[core]->relax();
            movable_.push_back(core);
        }
    }

    void startBlock(uint32_t slot, double time) {
        if (nextBlock_ == profile_.blocks) return;
        const double start = std::max(time, nextDispatch_);
        nextDispatch_ = start + timing_.launch.blockInterval;
        const uint32_t first = nextBlock_++ * coresPerBlock_;
        const Moment ready = {start + timing_.launch.blockStart,
                              followsPath_ ? path_.add({time, lastSteps_[slot]}, CriticalPath::Doing::Start, 0) : 0};
        for (uint32_t core = first; core < first + coresPerBlock_; ++core) {
            const Tape& tape = *tapes_[core];
            profile_.cores[core].slot = slot * tape.place.subBlocks + tape.place.subBlock;
            profile_.cores[core].start = start;
            cores_[core] = std::make_unique<CoreReplay>(tape, timing_, static_cast<Surroundings&>(*this), core, ready,
                                                        timelineFor(tape));
            movable_.push_back(core);
            ++running_;
        }
    }

    // A timeline that cannot hold everything shows the start of every core.
    Timeline timelineFor(const Tape& tape) {
        const size_t ops = tape.ops.size();
        const size_t share = opsLeft_ <= slicesLeft_ ? ops : std::max(slicesLeft_ * ops / opsLeft_, kFewestSlices);
        const size_t given = std::min({share, ops, slicesLeft_});
        opsLeft_ -= ops;
        slicesLeft_ -= given;
        const size_t steps = std::max(CriticalPath::kMostSteps * ops / std::max<size_t>(ops_, 1), kFewestSlices);
        return {&profile_, given, &path_, followsPath_ ? steps : 0};
    }

    void advance(uint32_t core) {
        if (!cores_[core]) return;
        cores_[core]->advance();
        if (!cores_[core]->finished()) return;
        gather(core);
        cores_[core].reset();
        --running_;
        const uint32_t first = core - core % coresPerBlock_;
        Moment end;
        for (uint32_t other = first; other < first + coresPerBlock_; ++other) {
            if (cores_[other]) return;
            end = later(end, ends_[other]);
        }
        end_ = later(end_, end);
        // The first core of a block is the only one of its kind, or the cube core.
        lastSteps_[profile_.cores[first].slot] = end.step;
        events_.emplace(end.time, profile_.cores[first].slot, kSlotIsFree);
    }

    void gather(uint32_t core) {
        const Tape& tape = *tapes_[core];
        CoreProfile& result = profile_.cores[core];
        result.end = (ends_[core] = cores_[core]->end()).time;
        for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
            result.pipes[pipe] = cores_[core]->useOf(pipe);
            result.pipes[pipe].bytes = tape.bytes[pipe];
        }
        result.pipes[indexOf(Pipe::S)].busy += timing_.launch.blockStart;
        for (size_t i = 0; i < tape.calls.size(); ++i) {
            Call& call = profile_.calls[tape.callNumbers[i]];
            call.busy += cores_[core]->callTimes()[i].busy;
            call.waited += cores_[core]->callTimes()[i].waited;
            call.lead += cores_[core]->callTimes()[i].lead;
        }
    }

    const chip::Timing& timing_;
    const Tapes& tapes_;
    Signals signals_;
    MemorySystem memory_;
    uint32_t coresPerBlock_;
    size_t slicesLeft_;
    bool followsPath_;
    size_t ops_ = 0;
    size_t opsLeft_ = 0;
    Profile& profile_;

    std::vector<std::unique_ptr<CoreReplay>> cores_;  // null before a core starts and after it ends
    std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
    std::vector<uint32_t> movable_;
    uint32_t nextBlock_ = 0;
    uint32_t running_ = 0;
    double nextDispatch_ = 0;

    CriticalPath path_;
    std::vector<Moment> ends_;         // by core
    std::vector<uint32_t> lastSteps_;  // by slot
    Moment end_;
};

}  // namespace

void replayLaunch(Profile& profile, const Tapes& tapes, const SignalList& signals, L2Cache& cache, Detail detail) {
    cache.beginLaunch();
    LaunchReplay(profile, tapes, signals, cache, detail).run();
}

}  // namespace belay::timing
