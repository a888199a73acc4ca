// Turns the events of one core into steps that have run.
#pragma once

#include "trace/step.h"

namespace belay::trace {

class Follower : public machine::CoreObserver {
public:
    explicit Follower(Core& core) : core_(core) {}

    void observe(const machine::Instruction& instruction, bool wasQueued) override;
    void step(const machine::RegisterStep& step) override;
    void followThreads(std::span<const machine::ThreadEvent> events) override;
    void executed() override {
        if (running_ && running_->run) settle();
    }
    void paused() override { settle(); }
    void publish(machine::Pipe /*pipe*/, machine::Note& /*note*/) override { settle(); }
    void enterThreads() override { settle(); }
    void finish() override { settle(); }

protected:
    virtual bool wants(CallSite /*site*/) { return true; }
    // Vector instructions whose result stays in a register of the core.
    virtual bool wantsReaders() const { return false; }
    virtual void follow(Step step) = 0;
    // The results of brief work and of scalar code are in memory only when the next event comes.
    void settle();

    Core& core() const { return core_; }

private:
    Core& core_;
    std::optional<Step> running_;
};

}  // namespace belay::trace
