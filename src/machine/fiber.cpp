#include "machine/fiber.h"

#include <execinfo.h>

#include <cstring>
#include <exception>
#include <utility>

#include "belay/builtin_values.h"

[[gnu::tls_model("initial-exec")]] __thread int64_t belay::device::block_idx = 0;
[[gnu::tls_model("initial-exec")]] __thread int64_t belay::device::block_num = 0;

namespace belay::machine {

// ThreadSanitizer blocks every signal while a handler runs, so a jump out of one has to restore the mask.
#ifdef __SANITIZE_THREAD__
constexpr int kSavesSignalMask = 1;
#else
constexpr int kSavesSignalMask = 0;
#endif

constinit thread_local Core* Core::callable_ = nullptr;

void Fiber::resume() {
    if (!stack_)
        stack_.emplace(
            memory_, [](void* fiber) { static_cast<Fiber*>(fiber)->run(); }, this);
    core_.fiber_ = this;
    Core::running_ = &core_;
    Core::callable_ = crash_ ? nullptr : &core_;
    device::block_idx = core_.place().block;
    device::block_num = core_.place().blocks;
    device::threadBlock = threads_;
    if (debugged_) debugged_->noteRunning();
    stack_->enter();
    threads_ = std::exchange(device::threadBlock, nullptr);
    Core::running_ = Core::callable_ = nullptr;
    core_.tell([](CoreObserver& observer) { observer.paused(); });
    if (debugged_ && state_ == State::Ended) debugged_->noteEnded();
    if (debugged_ && state_ != State::Ended)
        debugged_->noteSuspended(state_ == State::Ready ? core_.waitingSites() : waitingSites());
    if (outOfMemory_) throw std::bad_alloc();
    if (crash_ && state_ == State::Ended) fault_ = concludeCrash(*crash_, core_);
}

void Fiber::run() {
    if (sigsetjmp(exit_, kSavesSignalMask) == 0) {
        try {
            body_(core_);
        } catch (const std::bad_alloc&) {
            outOfMemory_ = true;
        } catch (const std::exception& error) {
            fault_ = Finding{.kind = Kind::Unsupported,
                             .kernel = core_.launch().kernel.name,
                             .message = fmt::format("an exception left the kernel: {}", error.what()),
                             .sites = {core_.here()}};
        }
    } else if (Fiber& self = *running(); self.crash_) {
        // An overrun may have ruined this frame and those above it.
        self.state_ = State::Ended;
        self.stack_->leaveForGood();
    }
    state_ = State::Ended;
}

void Fiber::cancel() {
    cancelled_ = true;
    if (started() && state_ != State::Ended) resume();
    state_ = State::Ended;
}

void Fiber::yield(State state) {
    state_ = state;
    debugged_ ? leaveInSightOfDebugger() : stack_->leave();
    if (cancelled_) end();
}

void Fiber::leaveInSightOfDebugger() {
    getcontext(debugged_->registers());
    stack_->leave();
}

void Fiber::wait(const std::function<bool()>& ready, const std::function<std::string()>& awaited) {
    ready_ = &ready;
    awaited_ = &awaited;
    yield(State::Waiting);
}

std::vector<Site> Fiber::waitingSites() {
    std::vector<Site> sites = core_.waitingSites();
    const std::string awaited = state_ == State::Waiting
                                    ? (*awaited_)()
                                    : fmt::format("the value at {:#x} in global memory to change", core_.lastPoll_[0]);
    if (!awaited.empty()) sites.push_back({{core_.site()}, core_.api(), core_.name(), "S", "waits for " + awaited});
    return sites;
}

std::vector<Site> Fiber::currentSites() {
    if (state_ == State::Spinning ? !core_.canPump() : state_ == State::Waiting && !canRun()) return waitingSites();
    Site running = {{core_.site()}, core_.api(), core_.name(), "S", "still runs"};
    if (interruptedIn_ != nullptr) {
        running.frames.assign(interruptedAt_.begin(), interruptedAt_.end());
        running.api = interruptedIn_;
    }
    std::vector<Site> sites = core_.canPump() ? std::vector<Site>() : core_.waitingSites();
    sites.insert(sites.begin(), std::move(running));
    return sites;
}

void Fiber::fail(Finding fault) {
    showToDebugger(fault);
    fault_ = std::move(fault);
    end();
}

void Fiber::stop(const char* api) {
    if (crash_) end();
    constexpr int kMaxFrames = 48;
    void* stack[kMaxFrames];
    CallSite frames[kMaxFrames];
    const auto depth = static_cast<size_t>(backtrace(stack, kMaxFrames));
    std::memcpy(frames, stack, depth * sizeof(CallSite));
    interruptedAt_ = {frames, depth};
    interruptedIn_ = core_.routineCall() != 0 ? core_.api() : api;
    yield(State::Stopped);
    end();
}

void Fiber::interrupt(const Trace& trace, State state) {
    interruptedAt_ = trace.frames();
    interruptedIn_ = "scalar code";
    yield(state);
    interruptedIn_ = nullptr;
}

void Fiber::end() {
    stack_->abandonFrames();
    siglongjmp(exit_, 1);
}

}  // namespace belay::machine
