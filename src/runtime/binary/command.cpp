#include "runtime/binary/command.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "runtime/errors.h"

namespace belay::runtime {
namespace {

// PREFIX/bin/belay for PREFIX/lib/libbelay.so. The build tree has the same shape.
std::string belayCommand() {
    Dl_info info = {};
    dladdr(reinterpret_cast<void*>(&belayCommand), &info);
    std::error_code seenWhenItRuns;
    return std::filesystem::weakly_canonical(info.dli_fname, seenWhenItRuns).parent_path().parent_path() / "bin" /
           "belay";
}

// Found while the library loads, since the loader's path may be relative to a folder that the program leaves.
const std::string& kBelayCommand = *new std::string(belayCommand());

}  // namespace

bool runBelay(std::vector<std::string> command, const std::string& logPath, aclError code) {
    command.insert(command.begin(), kBelayCommand);
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, logPath.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    // A compiler that inherited an ignored SIGCHLD could not wait for its own tools.
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGCHLD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    const int error = posix_spawn(&child, arguments[0], &files, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) refuse(code, "cannot run {}: {}", command[0], std::strerror(error));
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status == 0;
}

}  // namespace belay::runtime
