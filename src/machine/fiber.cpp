#include "machine/fiber.h"

#include <exception>

#include "belay/builtin_values.h"

[[gnu::tls_model("initial-exec")]] __thread int64_t belay::device::block_idx = 0;
[[gnu::tls_model("initial-exec")]] __thread int64_t belay::device::block_num = 0;

namespace belay::machine {
namespace {

// The stack belongs to the core's memory, which outlives the fiber.
struct BorrowedStack {
    const Mapping* mapping;

    boost::context::stack_context allocate() const {
        boost::context::stack_context stack;
        stack.size = mapping->size();
        stack.sp = mapping->data() + mapping->size();
        return stack;
    }
    void deallocate(boost::context::stack_context&) const {}
};

}  // namespace

constinit thread_local Core* Core::callable_ = nullptr;

Fiber::Fiber(Scheduler& scheduler, CoreKind kind, const device::CorePlace& place, StateBag& blockState)
    : core_(scheduler, kind, place, blockState) {
    core_.fiber_ = this;
}

void Fiber::resume() {
    if (!started_) {
        started_ = true;
        self_ = boost::context::fiber(std::allocator_arg, BorrowedStack{&core_.memory().stack()},
                                      [this](boost::context::fiber&& worker) {
                                          worker_ = std::move(worker);
                                          run();
                                          return std::move(worker_);
                                      });
    }
    Core::running_ = Core::callable_ = &core_;
    device::block_idx = core_.place().block;
    device::block_num = core_.place().blocks;
    self_ = std::move(self_).resume();
    Core::running_ = Core::callable_ = nullptr;
    if (outOfMemory_) throw std::bad_alloc();
    if (crash_) fault_ = describe(*crash_, core_);
}

void Fiber::run() {
    if (sigsetjmp(exit_, 0) == 0) {
        try {
            core_.runKernel();
        } catch (const std::bad_alloc&) {
            outOfMemory_ = true;
        } catch (const std::exception& error) {
            fault_ = Finding{.kind = Kind::Unsupported,
                             .kernel = core_.launch().kernel.name,
                             .message = fmt::format("an exception left the kernel: {}", error.what()),
                             .sites = {core_.here()}};
        }
    }
    state_ = State::Ended;
}

void Fiber::cancel() {
    cancelled_ = true;
    if (started_ && state_ != State::Ended) resume();
    state_ = State::Ended;
}

void Fiber::yield(State state) {
    state_ = state;
    worker_ = std::move(worker_).resume();
    if (cancelled_) siglongjmp(exit_, 1);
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

void Fiber::fail(Finding fault) {
    fault_ = std::move(fault);
    siglongjmp(exit_, 1);
}

void Fiber::crash(const Crash& crash) {
    crash_ = crash;
    siglongjmp(exit_, 1);
}

}  // namespace belay::machine
