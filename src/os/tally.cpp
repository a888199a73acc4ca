// A tally is a file in memory with a byte for each fact. Processes below find it among their ancestors' descriptors,
// so it needs no variable that a script could drop, and leaves nothing behind.
#include "os/tally.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <functional>

#include "os/lineage.h"

namespace belay::os {
namespace {

namespace fs = std::filesystem;

constexpr size_t kFacts = size_t{1} << 16;
constexpr const char* kName = "belay-tally";
constexpr std::string_view kLink = "/memfd:belay-tally (deleted)";

using Flag = std::atomic<bool>;

// Serves where the system gives no shared one.
Flag privateTally[kFacts];
Flag* ownTally = privateTally;

Flag* mapTally(int file) {
    struct stat status = {};
    if (fstat(file, &status) != 0 || status.st_size != kFacts) return nullptr;
    void* flags = mmap(nullptr, kFacts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return flags != MAP_FAILED ? static_cast<Flag*>(flags) : nullptr;
}

Flag* createTally() {
    rlimit fileSize = {};
    if (getrlimit(RLIMIT_FSIZE, &fileSize) != 0 || fileSize.rlim_cur < kFacts) return nullptr;
    const int created = memfd_create(kName, MFD_CLOEXEC);
    if (created < 0) return nullptr;
    // It must not take the place of a closed standard stream, and it stays open.
    const int file = fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(created);
    return ftruncate(file, kFacts) == 0 ? mapTally(file) : nullptr;
}

void tellProcess(const std::string& process, Fact fact) {
    std::error_code error;
    for (fs::directory_iterator entry(process + "/fd", error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (std::error_code ignored; fs::read_symlink(*entry, ignored).native() != kLink) continue;
        const int file = open(entry->path().c_str(), O_RDWR | O_CLOEXEC);
        if (file < 0) continue;
        if (Flag* tally = mapTally(file)) {
            tally[static_cast<size_t>(fact)] = true;
            munmap(tally, kFacts);
        }
        close(file);
    }
}

}  // namespace

Fact factNamed(std::string_view name) {
    constexpr auto kFirst = static_cast<size_t>(Fact::FirstNamed);
    return static_cast<Fact>(kFirst + std::hash<std::string_view>()(name) % (kFacts - kFirst));
}

void openTally() noexcept {
    Flag* const created = createTally();
    if (created == nullptr) std::fill_n(privateTally, kFacts, false);
    ownTally = created != nullptr ? created : privateTally;
}

void tell(Fact fact) noexcept try {
    if (wasTold(fact)) return;
    ownTally[static_cast<size_t>(fact)] = true;
    for (const std::string& process : lineage()) tellProcess(process, fact);
} catch (const std::exception&) {
    // Without memory, only this process knows.
    return;
}

bool wasTold(Fact fact) noexcept { return ownTally[static_cast<size_t>(fact)]; }

}  // namespace belay::os
