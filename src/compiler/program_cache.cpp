#include "compiler/program_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstring>
#include <filesystem>
#include <set>

#include "compiler/driver.h"
#include "compiler/error.h"

namespace belay::compiler {
namespace {

namespace fs = std::filesystem;

constexpr size_t kEntryNameLength = 16;

int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

// Differs after any change to the file, even one that restores its modification time.
std::string stampOf(const std::string& path) {
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) return "absent";
    return fmt::format("{} {} {} {}", status.st_ino, status.st_size, nanoseconds(status.st_mtim),
                       nanoseconds(status.st_ctim));
}

// Waits for the clock that stamps files to tick. Files changed earlier have earlier times than the result.
int64_t nextFileTime() {
    const auto now = [] {
        timespec time = {};
        clock_gettime(CLOCK_REALTIME_COARSE, &time);
        return nanoseconds(time);
    };
    timespec exact = {};
    clock_gettime(CLOCK_REALTIME, &exact);
    for (int attempt = 0; attempt < 100 && now() <= nanoseconds(exact); ++attempt) usleep(500);
    return now();
}

bool changedSince(const std::string& path, int64_t time) {
    struct stat status = {};
    return stat(path.c_str(), &status) == 0 && nanoseconds(status.st_ctim) >= time;
}

// The cache holds programs that will be run, so nobody else may be able to write to it.
std::string whyUnusable(const std::string& folder) {
    std::error_code ignored;
    fs::create_directories(folderOf(folder), ignored);
    struct stat status = {};
    if ((mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) || lstat(folder.c_str(), &status) != 0 ||
        access(folder.c_str(), W_OK) != 0) {
        return std::strerror(errno);
    }
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid()) return "it is not a folder that belongs to you";
    return (status.st_mode & 077) == 0 || chmod(folder.c_str(), 0700) == 0 ? "" : std::strerror(errno);
}

std::string openCacheFolder() {
    Words candidates;
    if (const std::string chosen = environmentVariable("BELAY_CACHE_DIR"); !chosen.empty()) {
        candidates = {chosen + "/programs"};
    } else {
        for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", ""}, std::pair{"HOME", "/.cache"}}) {
            const std::string base = environmentVariable(variable);
            if (!base.empty()) candidates.push_back(base + below + "/belay/programs");
        }
        candidates.push_back(fmt::format("/tmp/belay-programs-{}", geteuid()));
    }
    std::string reason;
    for (const std::string& folder : candidates) {
        reason = whyUnusable(folder);
        if (reason.empty()) return folder;
    }
    throw Error("cannot keep a cache in {}: {}; set BELAY_CACHE_DIR to another folder", candidates.back(), reason);
}

uint64_t cacheLimitBytes() {
    const std::string text = environmentVariable("BELAY_CACHE_MB");
    uint32_t megabytes = 512;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), megabytes);
    if (!text.empty() && (error != std::errc() || end != text.data() + text.size())) {
        throw Error("BELAY_CACHE_MB is '{}'; it must be a number of megabytes", text);
    }
    return uint64_t{megabytes} << 20;
}

// Not open if the lock is busy and `flags` say not to wait, or if the entry was evicted meanwhile.
Descriptor tryLock(const std::string& entry, int flags) {
    Descriptor lock(open(entry.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    struct stat held = {};
    struct stat current = {};
    if (!lock.isOpen() || TEMP_FAILURE_RETRY(flock(lock.number(), LOCK_EX | flags)) != 0) return Descriptor();
    if (fstat(lock.number(), &held) != 0 || stat(entry.c_str(), &current) != 0) return Descriptor();
    return held.st_ino == current.st_ino ? std::move(lock) : Descriptor();
}

Descriptor lockEntry(const std::string& entry) {
    for (int attempt = 0; attempt < 100; ++attempt) {
        if (mkdir(entry.c_str(), 0700) != 0 && errno != EEXIST) break;
        if (Descriptor lock = tryLock(entry, 0); lock.isOpen()) return lock;
    }
    throw Error("cannot lock {}: {}", entry, std::strerror(errno));
}

// Everything but files that decides what is built, as fields that end in a zero byte.
std::string keyOf(const Toolchain& toolchain, const Words& commandLine) {
    Words fields = {fs::current_path().string(), toolchain.installation().prefix, toolchain.hostCompiler()};
    for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH"}) {
        fields.push_back(environmentVariable(name));
    }
    fields.push_back(std::to_string(commandLine.size()));
    std::string key;
    for (const std::string& field : fields += commandLine) key.append(field).push_back('\0');
    return key;
}

// A manifest is the key, then a path and a stamp for each file.
bool isCurrent(std::string_view manifest, std::string_view key) {
    if (!manifest.starts_with(key)) return false;
    const std::vector<std::string_view> fields = split(manifest.substr(key.size()), '\0');
    for (size_t i = 0; i + 1 < fields.size(); i += 2) {
        if (stampOf(std::string(fields[i])) != fields[i + 1]) return false;
    }
    return !fields.empty() && fields.size() % 2 == 0;
}

// The files that were used, and the places where a new file would be used in their stead.
std::set<std::string> filesThatMatter(const Toolchain& toolchain, const Words& filesRead) {
    const Arguments& arguments = toolchain.arguments();
    std::set<std::string> files(filesRead.begin(), filesRead.end());
    files.insert({toolchain.installation().command(), toolchain.hostCompiler()});

    Words linkerFlags;
    Words searched;
    for (const Input& input : arguments.inputs) {
        if (input.kind == Input::Kind::LinkerFlag) linkerFlags.push_back(input.word);
        if (input.kind != Input::Kind::LinkerFlag) files.insert(input.word);
        if (input.isSource()) searched.push_back(folderOf(input.word));
    }
    for (const char* flag : {"-iquote", "-I", "-isystem"}) searched += valuesOf(arguments.preprocessorFlags, flag);
    for (const std::string& origin : searched + Words{toolchain.headerFolder()}) {
        const std::string prefix = origin.ends_with('/') ? origin : origin + "/";
        for (const std::string& file : filesRead) {
            if (!file.starts_with(prefix)) continue;
            for (const std::string& folder : searched) files.insert(folder + "/" + file.substr(prefix.size()));
        }
    }
    for (const std::string& folder : valuesOf(linkerFlags, "-L")) {
        for (const std::string& name : valuesOf(linkerFlags, "-l")) {
            if (name.starts_with(':')) files.insert(folder + "/" + name.substr(1));
            for (const char* type : {"a", "so"}) files.insert(fmt::format("{}/lib{}.{}", folder, name, type));
        }
    }
    return files;
}

// Removes the entries that were used longest ago. A locked one is in use, and stays.
void evict(const std::string& cache, uint64_t limit) {
    struct Entry {
        fs::file_time_type used;
        uint64_t bytes;
        std::string path;
    };
    std::vector<Entry> entries;
    uint64_t total = 0;
    // Other processes add and remove files meanwhile, so errors are expected.
    std::error_code error;
    for (fs::directory_iterator folder(cache, error), end; folder != end; folder.increment(error)) {
        if (folder->path().filename().string().size() != kEntryNameLength) continue;
        Entry entry = {folder->last_write_time(error), 4096, folder->path().string()};
        for (fs::recursive_directory_iterator file(entry.path, error), last; file != last; file.increment(error)) {
            const uint64_t size = file->file_size(error);
            if (!error) entry.bytes += size;
        }
        total += entry.bytes;
        entries.push_back(std::move(entry));
    }
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.used < b.used; });
    for (const Entry& entry : entries) {
        if (total <= limit) break;
        const Descriptor lock = tryLock(entry.path, LOCK_NB);
        if (!lock.isOpen()) continue;
        unlink((entry.path + "/manifest").c_str());
        removeTree(entry.path);
        total -= entry.bytes;
    }
}

void rebuild(const Toolchain& toolchain, const std::string& key, const std::string& entry, const std::string& program) {
    unlink((entry + "/manifest").c_str());
    std::error_code ignored;
    for (const auto& leftover : fs::directory_iterator(entry, ignored)) removeTree(leftover.path());

    // A killed build's compiler may still be writing, but to a folder of its own.
    const TemporaryFolder work(entry);
    const int64_t start = nextFileTime();
    const Words filesRead = build(toolchain, work / "program", work.path());
    fs::create_directory(folderOf(program));
    fs::rename(work / "program", program);

    std::string manifest = key;
    for (const std::string& file : filesThatMatter(toolchain, filesRead)) {
        manifest.append(file).append(1, '\0').append(stampOf(file)).append(1, '\0');
        // The compiler may have seen either version.
        if (changedSince(file, start)) return;
    }
    manifest.append(program).append(1, '\0').append(stampOf(program)).append(1, '\0');
    writeFile(work / "manifest", manifest);
    fs::rename(work / "manifest", entry + "/manifest");
}

}  // namespace

CachedProgram buildWithCache(const Toolchain& toolchain, const Words& commandLine) {
    const std::vector<Input>& inputs = toolchain.arguments().inputs;
    const auto source = std::find_if(inputs.begin(), inputs.end(), [](const Input& input) { return input.isSource(); });
    const std::string name = source == inputs.end() ? "" : withExtension(nameOf(source->word), "");

    const uint64_t limit = cacheLimitBytes();
    const std::string cache = openCacheFolder();
    const std::string key = keyOf(toolchain, commandLine);
    const std::string entry = fmt::format("{}/{:0{}x}", cache, std::hash<std::string>()(key), kEntryNameLength);
    CachedProgram program = {entry + "/bin/" + (name.empty() ? "program" : name), lockEntry(entry)};
    if (isCurrent(tryReadFile(entry + "/manifest").value_or(""), key)) {
        futimens(program.lock.number(), nullptr);
    } else {
        evict(cache, limit);
        rebuild(toolchain, key, entry, program.path);
    }
    return program;
}

}  // namespace belay::compiler
