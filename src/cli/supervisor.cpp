#include "cli/supervisor.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "compiler/error.h"
#include "compiler/process.h"
#include "os/tally.h"

namespace belay::cli {
namespace {

// What a shell adds to the number of the signal that ended a process.
constexpr int kSignalStatus = 128;

sigset_t awaitedSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
        sigaddset(&signals, signal);
    return signals;
}

int waitFor(pid_t child) {
    const sigset_t signals = awaitedSignals();
    int status = 0;
    while (waitpid(child, &status, WNOHANG) != child) {
        siginfo_t info = {};
        const int signal = sigwaitinfo(&signals, &info);
        // The terminal's keys have reached the child too.
        const bool fromKeys = info.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
        if (signal > 0 && signal != SIGCHLD && !fromKeys) kill(child, signal);
    }
    return status;
}

[[noreturn]] void endBy(int signal) {
    // The core dump is the child's.
    const rlimit none = {};
    setrlimit(RLIMIT_CORE, &none);
    std::signal(signal, SIG_DFL);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, signal);
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(signal);
    std::exit(kSignalStatus + signal);
}

void writeNoFindings(const std::string& path) {
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored)) return;
    if (!(std::ofstream(path) << "{\n  \"version\": 1,\n  \"findings\": []\n}" << std::endl))
        throw compiler::Error("cannot write the findings to {}: {}", path, std::strerror(errno));
}

}  // namespace

void supervise(const compiler::Words& command, int errorStatus, const std::string& newFindingsFile,
               const std::function<void()>& afterwards) {
    os::openTally();
    const sigset_t signals = awaitedSignals();
    sigset_t maskBefore;
    sigprocmask(SIG_BLOCK, &signals, &maskBefore);
    const auto childActionBefore = std::signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    if (child < 0) throw compiler::Error("cannot run {}: {}", command[0], std::strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGCHLD, childActionBefore);
        sigprocmask(SIG_SETMASK, &maskBefore, nullptr);
        compiler::become(command);
    }
    const int status = waitFor(child);
    if (!newFindingsFile.empty() && !os::wasTold(os::Fact::Started)) writeNoFindings(newFindingsFile);
    afterwards();
    if (WIFSIGNALED(status)) endBy(WTERMSIG(status));
    if (WEXITSTATUS(status) != 0) std::exit(WEXITSTATUS(status));
    if (!os::wasTold(os::Fact::Failed)) {
        if (!os::wasTold(os::Fact::Started)) fmt::print(stderr, "belay: nothing was checked: no process used Belay\n");
        std::exit(0);
    }
    if (errorStatus != 0) fmt::print(stderr, "belay: a process of this run has failed, so it exits {}\n", errorStatus);
    std::exit(errorStatus);
}

}  // namespace belay::cli
