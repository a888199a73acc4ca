#include "machine/crash.h"

#include <execinfo.h>
#include <ucontext.h>

#include <csignal>
#include <mutex>

#include "machine/fiber.h"

namespace belay::machine {
namespace {

constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
struct sigaction previousActions[NSIG];

uintptr_t programCounter(const void* context) {
    const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
    return static_cast<uintptr_t>(registers.gregs[REG_RIP]);
#else
    return registers.pc;
#endif
}

void passOn(int signal, siginfo_t* info, void* context) {
    const struct sigaction& previous = previousActions[signal];
    if ((previous.sa_flags & SA_SIGINFO) != 0) {
        previous.sa_sigaction(signal, info, context);
    } else if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) {
        previous.sa_handler(signal);
    } else {
        sigaction(signal, &previous, nullptr);
        raise(signal);
    }
}

void onSignal(int signal, siginfo_t* info, void* context) {
    Fiber* fiber = Fiber::running();
    const bool sentByProcess = info->si_code <= 0;
    if (fiber == nullptr || sentByProcess) return passOn(signal, info, context);

    // Sites are return addresses, which point just past their instruction.
    const uintptr_t pc = programCounter(context);
    Crash crash{signal, reinterpret_cast<uint64_t>(info->si_addr), 1, {pc + 1}};
    // The unwinder reads the code at an address that it has no table for, so a wild jump must not reach it.
    if (signal != SIGSEGV || crash.address != pc) {
        void* stack[Crash::kMaxFrames];
        const int depth = backtrace(stack, Crash::kMaxFrames);
        bool pastHandler = false;
        for (int i = 0; i < depth; ++i) {
            if (pastHandler) crash.frames[crash.frameCount++] = reinterpret_cast<CallSite>(stack[i]);
            pastHandler = pastHandler || reinterpret_cast<uintptr_t>(stack[i]) == pc;
        }
    }
    fiber->crash(crash);
}

void installHandlers() {
    // The first backtrace loads the unwinder, which a signal handler must not do.
    void* frame = nullptr;
    backtrace(&frame, 1);
    struct sigaction action = {};
    action.sa_sigaction = onSignal;
    // The handler jumps out and never returns, so the signal must stay unblocked.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : kSignals) sigaction(signal, &action, &previousActions[signal]);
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
    finding.kind = Kind::OutOfBounds;
    if (core.memory().stack().surrounds(address)) {
        finding.kind = Kind::Capacity;
        finding.message = fmt::format("the kernel overflows its stack of {} bytes", core.memory().stack().size());
        finding.fix = "look for endless recursion, and keep large arrays in UB or global memory";
        return;
    }
    for (size_t i = 0; i < kSpaceCount; ++i) {
        const auto space = static_cast<Space>(i);
        if (!core.memory().buffer(space).surrounds(address)) continue;
        finding.message = fmt::format("a pointer reaches byte {} of {}, which holds {} bytes",
                                      static_cast<int64_t>(address - core.memory().base(space)), nameOf(space),
                                      core.memory().capacity(space));
        return;
    }
    if (const std::optional<Allocation> near = core.launch().memory->findNear(address)) {
        finding.message = fmt::format("a pointer reaches byte {} of a device allocation of {} bytes",
                                      static_cast<int64_t>(address - near->begin), near->requested);
        if (near->site != 0) finding.sites.push_back({{near->site}, "aclrtMalloc", "host", "", "allocated here"});
        return;
    }
    finding.message = fmt::format("a pointer reaches address {:#x}, which is not device memory", address);
}

}  // namespace

void catchKernelCrashes() {
    static std::once_flag once;
    std::call_once(once, installHandlers);
    static thread_local const SignalStack stack;
}

Finding describe(const Crash& crash, Core& core) {
    Finding finding{.kernel = core.launch().kernel.name};
    finding.sites.push_back({{crash.frames, crash.frames + crash.frameCount}, "scalar code", core.name(), "S"});
    if (crash.signal == SIGFPE) {
        finding.message = "an integer is divided by zero, or the quotient overflows";
    } else if (crash.signal == SIGILL) {
        finding.kind = Kind::Assert;
        finding.message = "the kernel reaches a trap that the compiler put where its behaviour is undefined";
    } else {
        describeBadAccess(crash.address, core, finding);
    }
    return finding;
}

}  // namespace belay::machine
