#include "machine/crash.h"

#include <sys/mman.h>

#include <mutex>

#include <algorithm>
#include <array>
#include <atomic>
#include "machine/fiber.h"
#include "machine/reservations.h"

namespace belay::machine {
namespace {

using enum Crash::Cause;

// The compiler's trap is SIGILL on x86-64 and SIGTRAP on AArch64.
constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
// A stack may overflow in malloc or under a lock. The core then gets this much of the guard to finish its call in.
constexpr size_t kStackReserve = size_t{256} << 10;
// How close to the stack's end the system can fail to deliver a signal.
constexpr size_t kSignalFrameBytes = size_t{16} << 10;

std::atomic<bool (*)(const siginfo_t&, void*)> hostHandler = nullptr;

bool protectReserve(const Mapping& stack, int protection) {
    return mprotect(stack.data() - kStackReserve, kStackReserve, protection) == 0;
}

Crash::Cause causeOf(const siginfo_t& info, const void* context, const Mapping& stack) {
    if (info.si_signo == SIGFPE) return Division;
    if (info.si_signo == SIGILL || info.si_signo == SIGTRAP) return Trap;
    const auto address = reinterpret_cast<uint64_t>(info.si_addr);
    const bool hasAddress = info.si_code != SI_KERNEL;
    if (hasAddress && address == programCounterOf(context)) return BadCall;
    // Code built without stack probes can step over the guard.
    const uint64_t top = stackPointerOf(context);
    if (top < stack.address() + kSignalFrameBytes && (top < stack.address() || !hasAddress)) return StackOverflow;
    if (stack.surrounds(address) && address < stack.address()) return StackOverflow;
    return hasAddress ? BadAccess : BadPointer;
}

void onSignal(int signal, siginfo_t* info, void* context) {
    Fiber* fiber = Fiber::running();
    const bool sentByProcess = info->si_code <= 0;
    if (const auto handler = hostHandler.load();
        fiber == nullptr && !sentByProcess && handler != nullptr && handler(*info, context))
        return;
    if (fiber == nullptr || sentByProcess) return passOn(signal, info, context);
    // The reserve has run out too, or the unwinder has met a ruined stack.
    if (fiber->crash()) fiber->end();

    const Mapping& stack = fiber->core().memory().stack();
    const auto address = reinterpret_cast<uint64_t>(info->si_addr);
    Crash& crash = fiber->crash().emplace(Crash{causeOf(*info, context, stack), address, {}});
    if (crash.cause == BadCall) returnToCaller(context);
    // Sites are return addresses, which point just past their instruction.
    crash.trace = Trace(programCounterOf(context) + (crash.cause == BadCall ? 0 : 1));
    crash.trace.unwind(context);

    const bool inReserve = crash.cause == StackOverflow && stack.address() - address <= kStackReserve;
    if (!inReserve || !protectReserve(stack, PROT_READ | PROT_WRITE)) fiber->end();
    fiber->stopAtNextCall();
}

void installHandlers() {
    static std::once_flag once;
    std::call_once(once, [] {
        for (const int signal : kSignals) installHandler(signal, onSignal, SA_ONSTACK);
    });
}

// A handler needs a stack of its own to report that the core's has overflowed.
class SignalStack {
public:
    SignalStack() {
        stack_t current = {};
        sigaltstack(nullptr, &current);
        if ((current.ss_flags & SS_DISABLE) == 0) return;
        mapping_ = Mapping(size_t{128} << 10, 1);
        const stack_t ours = {.ss_sp = mapping_.data(), .ss_flags = 0, .ss_size = mapping_.size()};
        sigaltstack(&ours, nullptr);
    }
    ~SignalStack() {
        const stack_t none = {.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
        if (mapping_.data() != nullptr) sigaltstack(&none, nullptr);
    }

private:
    Mapping mapping_;
};

void describeBadAccess(uint64_t address, Core& core, Finding& finding) {
    if (core.memory().stack().surrounds(address)) {
        finding.message = "a pointer reaches past the top of the kernel's stack";
        return;
    }
    for (size_t i = 0; i < kSpaceCount; ++i) {
        const auto space = static_cast<Space>(i);
        if (!core.memory().buffer(space).surrounds(address)) continue;
        finding.message = fmt::format("a pointer reaches byte {} of {}, which holds {} bytes",
                                      static_cast<int64_t>(address - core.memory().base(space)), nameOf(space),
                                      core.memory().capacity(space));
        const uint64_t offset = address - core.memory().base(space);
        addOverdraftSite(core, space, {offset, offset + 1}, finding);
        return;
    }
    if (const std::optional<Allocation> near = core.launch().memory->findNear(address)) {
        finding.message = fmt::format("a pointer reaches byte {} of {} of {} bytes",
                                      static_cast<int64_t>(address - near->begin), near->noun(), near->requested);
        if (near->site != 0) finding.sites.push_back(near->origin(core.launch().frontEnd.allocation));
        return;
    }
    finding.message = fmt::format("a pointer reaches address {:#x}, which is not device memory", address);
}

}  // namespace

void catchKernelCrashes() {
    installHandlers();
    static thread_local const SignalStack stack;
}

void catchHostSignals(bool (*handler)(const siginfo_t& info, void* context)) {
    hostHandler = handler;
    installHandlers();
}

bool getsHostSignals() {
    return std::ranges::all_of(std::array{SIGSEGV, SIGTRAP}, [](int signal) {
        struct sigaction current = {};
        return sigaction(signal, nullptr, &current) == 0 && current.sa_sigaction == onSignal;
    });
}

Finding concludeCrash(const Crash& crash, Core& core) {
    Finding finding{.kind = Kind::OutOfBounds, .kernel = core.launch().kernel.name};
    const std::span frames = crash.trace.frames();
    finding.sites.push_back({{frames.begin(), frames.end()}, "scalar code", core.name(), "S"});
    switch (crash.cause) {
        case BadAccess:
            describeBadAccess(crash.address, core, finding);
            break;
        case BadPointer:
            finding.message = "a pointer holds a value that cannot be an address, or is misaligned for its type";
            break;
        case BadCall:
            finding.message = fmt::format("the kernel jumps to address {:#x}, which holds no code", crash.address);
            finding.fix = "check the function pointer, and look for an overrun of an array on the stack";
            break;
        case StackOverflow:
            protectReserve(core.memory().stack(), PROT_NONE);
            finding.kind = Kind::Capacity;
            finding.message = fmt::format("the kernel overflows its stack of {} bytes", core.memory().stack().size());
            finding.fix = "look for endless recursion, and keep large arrays in UB or global memory";
            break;
        case Division:
            finding.kind = Kind::BadParameter;
            finding.message = "an integer is divided by zero, or the quotient overflows";
            break;
        case Trap:
            finding.kind = Kind::Assert;
            finding.message = "the kernel reaches a trap that the compiler put where its behaviour is undefined";
            finding.fix = "look for a division by zero, a null pointer or a missing return; -O0 may tell which";
            break;
    }
    return finding;
}

}  // namespace belay::machine
