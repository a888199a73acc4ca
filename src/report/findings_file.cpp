#include "report/findings_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "report/whole_file.h"

namespace belay::report {
namespace {

// Two bytes of the file serve as locks: one for whoever rewrites it, and one that all its users share until they end.
constexpr off_t kWriterByte = 0;
constexpr off_t kUsersByte = 1;
constexpr mode_t kReadWriteForAll = 0666;

struct flock byteLock(short type, off_t byte) {
    return {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1, .l_pid = 0};
}

// A file system without locks still gets the findings.
void lock(int file, short type, off_t byte) {
    struct flock request = byteLock(type, byte);
    TEMP_FAILURE_RETRY(fcntl(file, F_OFD_SETLKW, &request));
}

bool hasOtherUsers(int file) {
    struct flock request = byteLock(F_WRLCK, kUsersByte);
    return fcntl(file, F_OFD_GETLK, &request) == 0 && request.l_type != F_UNLCK;
}

class WriterLock {
public:
    explicit WriterLock(const std::string& path)
        : file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kReadWriteForAll)) {
        lock(file_, F_WRLCK, kWriterByte);
    }
    ~WriterLock() {
        // A child that was forked meanwhile would keep it.
        lock(file_, F_UNLCK, kWriterByte);
        close(file_);
    }
    WriterLock(const WriterLock&) = delete;
    WriterLock& operator=(const WriterLock&) = delete;

    int file() const { return file_; }

private:
    int file_;
};

std::string contentsOf(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

bool canBeRewritten(const std::string& path) {
    // These name a stream of the process even when it goes to a file.
    if (path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/")) return false;
    std::error_code ignored;
    return !std::filesystem::exists(path, ignored) || std::filesystem::is_regular_file(path, ignored);
}

}  // namespace

FindingsFile::FindingsFile(std::string path, std::string run)
    : path_(std::move(path)), run_(std::move(run)), rewritable_(canBeRewritten(path_)) {}

std::error_code FindingsFile::join() const {
    if (!rewritable_) return writeWholeFile(path_, "");
    const WriterLock writer(path_);
    const std::string text = contentsOf(path_);
    const bool keeps = hasOtherUsers(writer.file()) || holdsFindingsOf(text, run_);
    // The copy stays open, and clear of the standard streams.
    lock(fcntl(writer.file(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1), F_RDLCK, kUsersByte);
    return writeWholeFile(path_, withFindings(keeps ? text : "", {}, run_));
}

std::error_code FindingsFile::add(std::span<const Contribution> contributions) const {
    if (!rewritable_) return writeWholeFile(path_, withFindings("", contributions, run_));
    const WriterLock writer(path_);
    const std::string text = contentsOf(path_);
    const std::string updated = withFindings(text, contributions, run_);
    return updated == text ? std::error_code() : writeWholeFile(path_, updated);
}

}  // namespace belay::report
