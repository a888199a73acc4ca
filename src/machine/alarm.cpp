#include "machine/alarm.h"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

#include "machine/fiber.h"
#include "machine/signals.h"

namespace belay::machine {
namespace {

using std::chrono::nanoseconds;

// Debuggers pass it on silently, and a stray one does nothing.
constexpr int kSignal = SIGURG;
constexpr auto kTick = std::chrono::microseconds(200);
// In case a sanitizer or a debugger swallows a signal.
constexpr auto kRetry = std::chrono::milliseconds(20);
// Counted in ticks and not in time, so that a busy host takes nothing away.
constexpr int kGraceTicks = 10;
// The library calls the program's code for a callback, but also for its operator new, which soon returns.
constexpr int kMostDoubtfulTicks = 200;

[[gnu::tls_model("initial-exec")]] thread_local std::atomic<Alarm*> alarmOfThread = nullptr;
// Its address marks the signals of Belay's timers.
char timerMark;

// The loaded segment that holds an address.
Span segmentOf(uint64_t address) {
    Span segment = {address, address};
    const auto search = [](dl_phdr_info* module, size_t, void* result) {
        Span& wanted = *static_cast<Span*>(result);
        for (const ElfW(Phdr) & header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
            const uint64_t begin = module->dlpi_addr + header.p_vaddr;
            if (header.p_type != PT_LOAD || wanted.begin - begin >= header.p_memsz) continue;
            wanted = {begin, begin + header.p_memsz};
            return 1;
        }
        return 0;
    };
    dl_iterate_phdr(search, &segment);
    return segment;
}

// Returns whether it was blocked before.
bool maskSignal(int how) {
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    sigaddset(&signals, kSignal);
    pthread_sigmask(how, &signals, &before);
    return sigismember(&before, kSignal) == 1;
}

void ringAfter(timer_t timer, nanoseconds delay) {
    const auto whole = std::chrono::floor<std::chrono::seconds>(delay);
    const itimerspec times = {.it_interval = {0, nanoseconds(kRetry).count()},
                              .it_value = {whole.count(), (delay - whole).count()}};
    timer_settime(timer, 0, &times, nullptr);
}

}  // namespace

Alarm::Alarm(const LaunchRequest& request) : request_(request), thread_(gettid()) {
    alarmOfThread.store(this, std::memory_order_release);
}

Alarm::~Alarm() {
    alarmOfThread.store(nullptr, std::memory_order_release);
    if (deadlineTimer_) timer_delete(*deadlineTimer_);
    if (turnTimer_) timer_delete(*turnTimer_);
    if (signalWasBlocked_) maskSignal(SIG_BLOCK);
}

bool Alarm::createTimer(clockid_t clock, std::optional<timer_t>& timer) {
    static std::once_flag once;
    std::call_once(once, [] { installHandler(kSignal, onSignal, SA_RESTART); });
    // The operators' kernels are part of the library, and stop at calls only.
    const Span code = segmentOf(reinterpret_cast<uint64_t>(request_.body.run[0]));
    if (code.begin != segmentOf(reinterpret_cast<uint64_t>(&onSignal)).begin) kernelCode_ = code;

    sigevent event = {};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = kSignal;
    event.sigev_value.sival_ptr = &timerMark;
    event._sigev_un._tid = thread_;
    timer_t created = {};
    if (timer_create(clock, &event, &created) != 0) return false;
    timer = created;
    return true;
}

bool Alarm::createOwnTimer(clockid_t clock, std::optional<timer_t>& timer) {
    if (!createTimer(clock, timer)) return false;
    signalWasBlocked_ |= maskSignal(SIG_UNBLOCK);
    return true;
}

bool Alarm::setDeadline(Clock::time_point deadline) {
    deadline_ = deadline;
    if (!createOwnTimer(CLOCK_MONOTONIC, deadlineTimer_)) return false;
    ringAfter(*deadlineTimer_, std::max<nanoseconds>(deadline - Clock::now(), kTick));
    return true;
}

void Alarm::expireNow() {
    if (!deadlineTimer_ && !createTimer(CLOCK_MONOTONIC, deadlineTimer_)) return;
    deadline_ = Clock::now();
    ringAfter(*deadlineTimer_, kTick);
}

void Alarm::grantGrace() {
    graceTicks_ = kGraceTicks;
    doubtfulTicks_ = 0;
}

// The thread's own clock stands still in a debugger.
void Alarm::shareThread() {
    Alarm& alarm = *alarmOfThread;
    if (!alarm.turnTimer_ && alarm.createOwnTimer(CLOCK_THREAD_CPUTIME_ID, alarm.turnTimer_))
        ringAfter(*alarm.turnTimer_, kTick);
}

void Alarm::onSignal(int signal, siginfo_t* info, void* context) {
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &timerMark) return passOn(signal, info, context);
    const int error = errno;
    if (Alarm* alarm = alarmOfThread) alarm->ring(context);
    errno = error;
}

void Alarm::ring(const void* context) {
    const bool late = Clock::now() >= deadline_.load();
    expired_ = late;
    Fiber* fiber = Fiber::running();
    const bool due = fiber != nullptr && (late ? --graceTicks_ < 0 : turnTimer_.has_value());
    if (due && late) fiber->stopAtNextCall();

    // Sites are return addresses, which point just past their instruction.
    Trace trace(programCounterOf(context) + 1);
    const auto inKernel = [&](CallSite site) { return site > kernelCode_.begin && site <= kernelCode_.end; };
    bool suspend = due && inKernel(trace.frames()[0]);
    if (suspend) {
        trace.unwind(context);
        const bool calledByMachine = trace.isWhole() && !inKernel(trace.frames().back()) &&
                                     std::ranges::is_partitioned(trace.frames(), inKernel);
        suspend = calledByMachine || (late && ++doubtfulTicks_ > kMostDoubtfulTicks);
    }
    // Set only now, so that signals cannot pile up on a slow host.
    if (late || turnTimer_) ringAfter(late ? *deadlineTimer_ : *turnTimer_, kTick);
    if (suspend) fiber->interrupt(trace, late ? Fiber::State::Stopped : Fiber::State::Ready);
}

}  // namespace belay::machine
