#include "isa/register/traces.h"
#include "isa/register/function.h"
#include "isa/register/transfer.h"

namespace belay::isa {
namespace {

// About 2 MiB.
constexpr size_t kMostSteps = 16384;

uint64_t hashOf(std::initializer_list<uint64_t> words) {
    uint64_t hash = 0;
    for (const uint64_t word : words) hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 29);
    return hash;
}

}  // namespace

void Traces::begin(Core& core) {
    if (stepCount_ >= kMostSteps) {
        traces_.resize(1);
        branches_.clear();
        stepCount_ = 0;
    }
    current_ = 0;
    next_ = end_ = traces_[0].data();
    mode_ = Mode::Following;
    holding_ = true;
    core.beforeShowing = [](Core& on) { on.state<Traces>().abandon(on); };
}

void Traces::showHeld(Core& core) {
    if (!std::exchange(holding_, false)) return;
    const char* const api = core.api();
    const CallSite site = core.site();
    for (const TracedStep& step : std::span(traces_[current_].data(), next_ - traces_[current_].data())) {
        Core::enter(apiOf(step.call), reinterpret_cast<void*>(step.site));
        if (step.run.bytes != 0) showAgain(core, step.call, step.run);
        announce(core, step.call, nullptr, &step.mask);
    }
    Core::enter(api, reinterpret_cast<void*>(site));
}

void Traces::abandon(Core& core) {
    core.beforeShowing = nullptr;
    showHeld(core);
    if (mode_ == Mode::Recording) traces_.pop_back();
    mode_ = Mode::Abandoned;
    next_ = end_;
}

bool Traces::branch(Core& core, const RegisterCall* call, const TracedRun& run) {
    if (mode_ == Mode::Abandoned) return false;
    const Mask mask = call != nullptr && call->mask != nullptr ? *call->mask : Mask{};
    if (mode_ == Mode::Following) {
        const auto place = static_cast<size_t>(next_ - traces_[current_].data());
        newBranch_ = call == nullptr
                         ? hashOf({current_, place})
                         : hashOf({current_, place, core.site(), run.address, run.bytes,
                                   reinterpret_cast<uint64_t>(call->out[0]), reinterpret_cast<uint64_t>(call->in[0]),
                                   mask.words[0], mask.words[1], mask.words[2], mask.words[3]});
        if (const auto known = branches_.find(newBranch_); known != branches_.end()) {
            const std::vector<TracedStep>& steps = traces_[known->second];
            if (call == nullptr ? steps.size() == place
                                : steps.size() > place && steps[place].matches(*call, core.site(), run)) {
                core.tell([&](CoreObserver& observer) {
                    if (holding_ && !observer.canRepeat(known->second)) showHeld(core);
                });
                current_ = known->second;
                next_ = steps.data() + place + (call != nullptr ? 1 : 0);
                end_ = steps.data() + steps.size();
                return holding_;
            }
        }
        showHeld(core);
        std::vector<TracedStep> steps(traces_[current_].cbegin(),
                                      traces_[current_].cbegin() + static_cast<ptrdiff_t>(place));
        current_ = static_cast<uint32_t>(traces_.size());
        traces_.push_back(std::move(steps));
        mode_ = Mode::Recording;
        next_ = end_ = nullptr;
    }
    if (call != nullptr) traces_.back().push_back({*call, mask, core.site(), run});
    if (traces_.back().size() > kMostSteps) abandon(core);
    return false;
}

FunctionRun Traces::end(Core& core) {
    if (next_ != end_) branch(core, nullptr, {});
    core.beforeShowing = nullptr;
    if (mode_ == Mode::Abandoned || current_ == 0) return {};
    if (mode_ == Mode::Recording) {
        branches_[newBranch_] = current_;
        stepCount_ += traces_.back().size();
    }
    return {current_, holding_};
}

}  // namespace belay::isa
