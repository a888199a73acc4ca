#include "machine/signals.h"

#include <execinfo.h>
#include <ucontext.h>

#include <algorithm>

namespace belay::machine {
namespace {

struct sigaction previousActions[NSIG];

const mcontext_t& registersOf(const void* context) { return static_cast<const ucontext_t*>(context)->uc_mcontext; }

}  // namespace

void installHandler(int signal, SignalHandler handler, int flags) {
    // The first backtrace loads the unwinder, which a signal handler must not do.
    void* frame = nullptr;
    backtrace(&frame, 1);
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_NODEFER | flags;
    sigaction(signal, &action, &previousActions[signal]);
}

void passOn(int signal, siginfo_t* info, void* context) {
    const struct sigaction& previous = previousActions[signal];
    if ((previous.sa_flags & SA_SIGINFO) != 0) {
        previous.sa_sigaction(signal, info, context);
    } else if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) {
        previous.sa_handler(signal);
    } else if (signal != SIGURG) {  // which is ignored by default
        sigaction(signal, &previous, nullptr);
        raise(signal);
    }
}

#if defined(__x86_64__)

uintptr_t programCounterOf(const void* context) { return static_cast<uintptr_t>(registersOf(context).gregs[REG_RIP]); }
uintptr_t stackPointerOf(const void* context) { return static_cast<uintptr_t>(registersOf(context).gregs[REG_RSP]); }

void returnToCaller(void* context) {
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    registers[REG_RIP] = *reinterpret_cast<const greg_t*>(registers[REG_RSP]);
    registers[REG_RSP] += sizeof(greg_t);
}

#else

uintptr_t programCounterOf(const void* context) { return registersOf(context).pc; }
uintptr_t stackPointerOf(const void* context) { return registersOf(context).sp; }

void returnToCaller(void* context) {
    constexpr int kLinkRegister = 30;
    mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
    registers.pc = registers.regs[kLinkRegister];
}

#endif

void Trace::unwind(const void* context) {
    void* stack[kMaxFrames];
    void** const end = stack + backtrace(stack, kMaxFrames);
    void** frame = std::find(stack, end, reinterpret_cast<void*>(programCounterOf(context)));
    if (frame == end) return;
    isWhole_ = end != stack + kMaxFrames;
    while (++frame != end) {
        // A recursive call is listed once.
        const auto site = reinterpret_cast<CallSite>(*frame);
        if (std::find(frames_, frames_ + count_, site) == frames_ + count_) frames_[count_++] = site;
    }
}

}  // namespace belay::machine
