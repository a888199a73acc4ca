#include "report/whole_file.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <tuple>

namespace belay::report {
namespace {

// A file-size limit or a closed pipe would end the process in the middle of a write, which should fail instead.
class QuietWrites {
public:
    QuietWrites() {
        sigemptyset(&signals_);
        sigaddset(&signals_, SIGXFSZ);
        sigaddset(&signals_, SIGPIPE);
        pthread_sigmask(SIG_BLOCK, &signals_, &before_);
    }
    ~QuietWrites() {
        const timespec now = {};
        while (sigtimedwait(&signals_, nullptr, &now) > 0) continue;
        pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }
    QuietWrites(const QuietWrites&) = delete;
    QuietWrites& operator=(const QuietWrites&) = delete;

private:
    sigset_t signals_ = {};
    sigset_t before_ = {};
};

std::error_code lastError() { return {errno, std::generic_category()}; }

}  // namespace

std::error_code writeWholeFile(const std::string& path, std::string_view text) {
    const QuietWrites quiet;
    std::FILE* file = std::fopen(path.c_str(), "we");
    if (file == nullptr) return lastError();
    std::error_code error;
    if (std::fwrite(text.data(), 1, text.size(), file) != text.size()) error = lastError();
    if (std::fclose(file) != 0 && !error) error = lastError();
    if (error) std::ignore = truncate(path.c_str(), 0);
    return error;
}

}  // namespace belay::report
