#include "machine/signals.h"

#include <unwind.h>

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

std::span<const uint64_t> generalRegistersOf(const void* context) {
    return {reinterpret_cast<const uint64_t*>(registersOf(context).gregs), REG_RSP};
}

bool isFaultOfWrite(const void* context) { return (registersOf(context).gregs[REG_ERR] & 2) != 0; }

bool setStepping(void* context, bool on) {
    constexpr greg_t kTrapFlag = 0x100;
    greg_t& flags = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
    flags = on ? flags | kTrapFlag : flags & ~kTrapFlag;
    return true;
}

void returnToCaller(void* context) {
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    registers[REG_RIP] = *reinterpret_cast<const greg_t*>(registers[REG_RSP]);
    registers[REG_RSP] += sizeof(greg_t);
}

#else

uintptr_t programCounterOf(const void* context) { return registersOf(context).pc; }
uintptr_t stackPointerOf(const void* context) { return registersOf(context).sp; }

std::span<const uint64_t> generalRegistersOf(const void* context) {
    return {reinterpret_cast<const uint64_t*>(registersOf(context).regs), std::size(registersOf(context).regs)};
}

bool isFaultOfWrite(const void* context) {
    constexpr uint64_t kWriteBit = 1 << 6;
    const unsigned char* record = registersOf(context).__reserved;
    for (const _aarch64_ctx* head; (head = reinterpret_cast<const _aarch64_ctx*>(record))->size != 0;
         record += head->size) {
        if (head->magic == ESR_MAGIC) return (reinterpret_cast<const esr_context*>(record)->esr & kWriteBit) != 0;
    }
    // Only a write faults on a page that may be read, and a copy that writes races with either.
    return true;
}

bool setStepping(void* /*context*/, bool /*on*/) { return false; }

void returnToCaller(void* context) {
    constexpr int kLinkRegister = 30;
    mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
    registers.pc = registers.regs[kLinkRegister];
}

#endif

// Each frame is kept as it is found, since a ruined stack may end the walk with a signal.
void Trace::unwind(const void* context) {
    struct Walk {
        Trace& trace;
        uint64_t interrupted;
        bool hasLeftHandler = false;
        size_t depth = 0;
    } state = {*this, programCounterOf(context)};
    const auto visit = [](_Unwind_Context* frame, void* argument) {
        Walk& walk = *static_cast<Walk*>(argument);
        Trace& trace = walk.trace;
        const CallSite site = _Unwind_GetIP(frame);
        if (!walk.hasLeftHandler) {
            walk.hasLeftHandler = site == walk.interrupted;
        } else if (site != 0 && std::ranges::count(trace.frames(), site) == 0) {
            // A recursive call is listed once.
            trace.frames_[trace.count_++] = site;
        }
        return ++walk.depth < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &state);
    isWhole_ = state.hasLeftHandler && state.depth < kMaxFrames;
}

}  // namespace belay::machine
