#include "os/interrupt.h"

#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

#include "os/fork_safe.h"

namespace belay::os {
namespace {

// Also stands for a handler of one parameter, which ignores the others.
using Handler = void (*)(int, siginfo_t*, void*);

constexpr size_t kMostHandlers = 4;

std::array<std::atomic<Handler>, kMostHandlers> handlers;
sem_t interrupts;
pid_t followingProcess = 0;

// Each of the program's handlers has a relay of its own, so the program may save one, restore it or chain to it.
template <size_t Index>
void relay(int signal, siginfo_t* info, void* context) {
    const int error = errno;
    sem_post(&interrupts);
    errno = error;
    handlers[Index].load()(signal, info, context);
}

constexpr std::array<Handler, kMostHandlers> kRelays = {relay<0>, relay<1>, relay<2>, relay<3>};

void startFollower(void (*action)()) {
    if (followingProcess == getpid()) return;
    sem_init(&interrupts, 0, 0);
    std::thread([action] {
        while (TEMP_FAILURE_RETRY(sem_wait(&interrupts)) == 0) action();
    }).detach();
    followingProcess = getpid();
}

}  // namespace

void followInterrupts(void (*action)()) noexcept try {
    struct sigaction current = {};
    sigaction(SIGINT, nullptr, &current);
    if (current.sa_handler == SIG_DFL || current.sa_handler == SIG_IGN) return;
    static auto* const mutex = new ForkSafe<>;
    const std::lock_guard lock(*mutex);
    startFollower(action);

    const Handler handler = current.sa_sigaction;
    auto* const slot = std::ranges::find_if(handlers, [&](Handler kept) { return kept == nullptr || kept == handler; });
    if (std::ranges::count(kRelays, handler) != 0 || slot == handlers.end()) return;
    *slot = handler;
    current.sa_sigaction = kRelays[slot - handlers.begin()];
    struct sigaction replaced = {};
    sigaction(SIGINT, &current, &replaced);
    // The program has just installed another.
    if (replaced.sa_sigaction != handler) sigaction(SIGINT, &replaced, nullptr);
} catch (const std::exception&) {
    // Without a thread, Ctrl-C stops nothing.
    return;
}

}  // namespace belay::os
