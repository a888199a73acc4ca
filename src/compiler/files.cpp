#include "compiler/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "compiler/error.h"

namespace belay::compiler {
namespace {

bool writeAll(int file, std::string_view contents) {
    while (!contents.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(file, contents.data(), contents.size()));
        if (count < 0) return false;
        contents.remove_prefix(count);
    }
    return true;
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
}

Descriptor::~Descriptor() { close(); }

bool Descriptor::close() { return !isOpen() || ::close(std::exchange(number_, -1)) == 0 || errno == EINTR; }

std::optional<std::string> Descriptor::readToEnd() const {
    std::string contents;
    char buffer[1 << 16];
    while (const ssize_t count = TEMP_FAILURE_RETRY(read(number_, buffer, sizeof buffer))) {
        if (count < 0) return std::nullopt;
        contents.append(buffer, count);
    }
    return contents;
}

bool isRegularFile(const std::string& path) {
    struct stat status = {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

std::optional<std::string> tryReadFile(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file.isOpen() ? file.readToEnd() : std::nullopt;
}

std::string readFile(const std::string& path) {
    std::optional<std::string> contents = tryReadFile(path);
    if (!contents) throw Error("cannot read {}: {}", path, std::strerror(errno));
    return std::move(*contents);
}

void writeFile(const std::string& path, std::string_view contents) {
    Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file.isOpen()) throw Error("cannot write {}: {}", path, std::strerror(errno));
    if (writeAll(file.number(), contents) && file.close()) return;
    const int reason = errno;
    // Half an object file would look up to date to make. Only a regular file can be truncated, so a device stays.
    if (truncate(path.c_str(), 0) == 0) unlink(path.c_str());
    throw Error("cannot write {}: {}", path, std::strerror(reason));
}

void writeStandardOutput(std::string_view contents) {
    if (!writeAll(STDOUT_FILENO, contents)) throw Error("cannot write to standard output: {}", std::strerror(errno));
}

void moveFile(const std::string& from, const std::string& to) {
    if (rename(from.c_str(), to.c_str()) != 0) throw Error("cannot write {}: {}", to, std::strerror(errno));
}

void makePrivateFolder(const std::string& path) {
    if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST)
        throw Error("cannot make {}: {}", path, std::strerror(errno));
}

void removeTree(const std::string& path) {
    const auto removeOne = [](const char* entry, const struct stat*, int, FTW*) {
        std::remove(entry);
        return 0;
    };
    nftw(path.c_str(), removeOne, 16, FTW_DEPTH | FTW_PHYS);
}

std::string folderOf(std::string_view path) {
    const size_t slash = path.rfind('/');
    return slash == path.npos ? "." : std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string nameOf(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string extensionOf(std::string_view path) {
    const std::string name = nameOf(path);
    return name.substr(std::min(name.rfind('.'), name.size()));
}

std::string withExtension(std::string_view path, std::string_view extension) {
    return std::string(path.substr(0, path.size() - extensionOf(path).size())).append(extension);
}

// Some linkers escape the names for make, and others do not.
Words filesInRule(std::string_view rule) {
    Words files;
    for (const std::string_view line : split(rule, '\n')) {
        if (!line.ends_with(':')) continue;
        const std::string name(line.substr(0, line.size() - 1));
        files.push_back(isRegularFile(name) ? name
                                            : replaced(replaced(replaced(name, "\\ ", " "), "\\#", "#"), "$$", "$"));
    }
    return files;
}

std::string environmentVariable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

TemporaryFolder::TemporaryFolder(const std::string& parent) {
    std::string folder = parent.empty() ? environmentVariable("TMPDIR") : parent;
    if (folder.empty()) folder = "/tmp";
    path_ = folder + "/belay-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) throw Error("cannot make a folder in {}: {}", folder, std::strerror(errno));
}

}  // namespace belay::compiler
