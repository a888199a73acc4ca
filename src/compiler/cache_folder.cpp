#include "compiler/cache_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstring>
#include <filesystem>

#include "compiler/error.h"
#include "compiler/text.h"

namespace belay::compiler {
namespace {

namespace fs = std::filesystem;

constexpr size_t kEntryNameLength = 16;
// The size of a settled entry, which saves measuring thousands of them on every edit.
constexpr const char* kSizeNote = "/bytes";

bool isEntryName(const std::string& name) {
    return name.size() == kEntryNameLength && name.find_first_not_of("0123456789abcdef") == name.npos;
}

// The cache holds programs that will be run, so nobody else may be able to write to it.
bool isOwnFolder(const struct stat& status) { return S_ISDIR(status.st_mode) && status.st_uid == geteuid(); }

// Whether another user could put a folder of theirs in the place of `path`, as in a home that sudo has kept.
bool othersCanReplace(const std::string& path) {
    struct stat status = {};
    std::string parent = folderOf(path);
    while (stat(parent.c_str(), &status) != 0 && parent != folderOf(parent)) parent = folderOf(parent);
    return (status.st_uid != geteuid() && status.st_uid != 0) || (status.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH;
}

bool makeFolders(const std::string& path) {
    const auto make = [&] { return mkdir(path.c_str(), 0700) == 0 || errno == EEXIST; };
    return make() || (errno == ENOENT && folderOf(path) != path && makeFolders(folderOf(path)) && make());
}

std::string whyUnusable(const std::string& folder) {
    struct stat status = {};
    if (!makeFolders(folder) || lstat(folder.c_str(), &status) != 0) return std::strerror(errno);
    if (!isOwnFolder(status)) return "it is not a folder that belongs to you";
    if (access(folder.c_str(), W_OK) != 0) return std::strerror(errno);
    return (status.st_mode & 077) == 0 || chmod(folder.c_str(), 0700) == 0 ? "" : std::strerror(errno);
}

std::string openCacheFolder() {
    Words candidates;
    if (const std::string chosen = environmentVariable("BELAY_CACHE_DIR"); !chosen.empty()) {
        candidates = {chosen + "/programs"};
    } else {
        for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", ""}, std::pair{"HOME", "/.cache"}}) {
            const std::string base = environmentVariable(variable);
            const std::string folder = base + below + "/belay/programs";
            if (!base.empty() && !othersCanReplace(folder)) candidates.push_back(folder);
        }
        const std::string temporary = environmentVariable("TMPDIR");
        const std::string name = fmt::format("/belay-programs-{}", geteuid());
        if (!temporary.empty() && !othersCanReplace(temporary + name)) candidates.push_back(temporary + name);
        candidates.push_back("/tmp" + name);
    }
    std::string reason;
    for (const std::string& folder : candidates) {
        reason = whyUnusable(folder);
        if (reason.empty()) return folder;
    }
    throw Error("cannot keep a cache in {}: {}; set BELAY_CACHE_DIR to another folder", candidates.back(), reason);
}

template <typename Number>
std::optional<Number> wholeNumber(const std::string& text) {
    Number number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

uint64_t cacheLimitBytes() {
    const std::string text = environmentVariable("BELAY_CACHE_MB");
    const std::optional<uint32_t> megabytes = text.empty() ? 512 : wholeNumber<uint32_t>(text);
    if (!megabytes) throw Error("BELAY_CACHE_MB is '{}'; it must be a number of megabytes", text);
    return uint64_t{*megabytes} << 20;
}

// Not open if the lock is busy and `flags` say not to wait, or if the entry was evicted meanwhile.
Descriptor tryLock(const std::string& entry, int flags) {
    Descriptor lock(open(entry.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat held = {};
    struct stat current = {};
    if (!lock.isOpen() || TEMP_FAILURE_RETRY(flock(lock.number(), LOCK_EX | flags)) != 0) return Descriptor();
    if (fstat(lock.number(), &held) != 0 || stat(entry.c_str(), &current) != 0) return Descriptor();
    return held.st_ino == current.st_ino ? std::move(lock) : Descriptor();
}

Descriptor lockEntry(const std::string& entry) {
    // Such an entry dates from a time when the cache was open to others, and may hold anything.
    const auto isExposed = [&] {
        struct stat status = {};
        return lstat(entry.c_str(), &status) == 0 && (!isOwnFolder(status) || (status.st_mode & 022) != 0);
    };
    if (isExposed()) removeTree(entry);
    if (isExposed()) throw Error("others can write to {}; remove it, or set BELAY_CACHE_DIR to another folder", entry);
    for (int attempt = 0; attempt < 100; ++attempt) {
        makePrivateFolder(entry);
        if (Descriptor lock = tryLock(entry, 0); lock.isOpen()) return lock;
    }
    throw Error("cannot lock {}: {}", entry, std::strerror(errno));
}

// Other processes add and remove files meanwhile, so errors are expected.
uint64_t measure(const std::string& entry) {
    constexpr uint64_t kBlock = 4096;
    uint64_t bytes = 2 * kBlock;  // the folder and its note
    std::error_code error;
    for (fs::recursive_directory_iterator file(entry, error), end; file != end; file.increment(error)) {
        const uint64_t size = file->file_size(error);
        bytes += error ? kBlock : (size + kBlock - 1) / kBlock * kBlock;
    }
    return bytes;
}

// A locked entry is in use, and stays.
void evict(const std::string& cache, uint64_t limit) {
    struct Entry {
        std::string path;
        uint64_t bytes;
        fs::file_time_type used = {};
    };
    std::vector<Entry> entries;
    uint64_t total = 0;
    std::error_code error;
    for (fs::directory_iterator folder(cache, error), end; folder != end; folder.increment(error)) {
        const std::string& path = folder->path().native();
        if (!isEntryName(nameOf(path))) continue;
        const auto noted = wholeNumber<uint64_t>(tryReadFile(path + kSizeNote).value_or(""));
        entries.push_back({path, noted ? *noted : measure(path)});
        total += entries.back().bytes;
    }
    if (total <= limit) return;
    for (Entry& entry : entries) entry.used = fs::last_write_time(entry.path, error);
    std::ranges::sort(entries, {}, &Entry::used);
    for (const Entry& entry : entries) {
        if (total <= limit) break;
        const Descriptor lock = tryLock(entry.path, LOCK_NB);
        if (!lock.isOpen()) continue;
        removeTree(entry.path);
        total -= entry.bytes;
    }
}

}  // namespace

CacheEntry::CacheEntry(const std::string& key)
    : limit_(cacheLimitBytes()),
      path_(fmt::format("{}/{:0{}x}", openCacheFolder(), std::hash<std::string>()(key), kEntryNameLength)),
      lock_(lockEntry(path_)) {}

void CacheEntry::markUsed() const { futimens(lock_.number(), nullptr); }

void CacheEntry::beginChange() const {
    // Builds that fail or are killed never reach endChange, and must not pile up.
    const bool wasSettled = unlink((path_ + kSizeNote).c_str()) == 0;
    if (!wasSettled) evict(folderOf(path_), limit_);
}

void CacheEntry::endChange() const {
    writeFile(path_ + kSizeNote, std::to_string(measure(path_)));
    evict(folderOf(path_), limit_);
}

}  // namespace belay::compiler
