#include "runtime/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

namespace belay::runtime {
namespace {

using Backing = Pages::Backing;

constexpr uint64_t kMiB = 1 << 20;
constexpr uint64_t kHugePage = 2 * kMiB;
constexpr uint64_t kGuard = 64 << 10;
constexpr uint64_t kMappingsPerBlock = 2;
constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::atomic<uint64_t> mappingsInUse = 0;

void* pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

// The other half is left to threads, fibers and the program.
uint64_t mappingBudget() {
    static const uint64_t budget = [] {
        char digits[32] = "65530";
        if (std::FILE* file = std::fopen("/proc/sys/vm/max_map_count", "re")) {
            std::ignore = std::fgets(digits, sizeof(digits), file);
            std::fclose(file);
        }
        return std::strtoull(digits, nullptr, 10) / 2;
    }();
    return budget;
}

bool mapAnonymous(uint64_t begin, uint64_t end) {
    if (mmap(pointer(begin), end - begin, kReadWrite, kAnonymous | MAP_FIXED, -1, 0) == MAP_FAILED) return false;
    if (end - begin >= kHugePage) madvise(pointer(begin), end - begin, MADV_HUGEPAGE);
    return true;
}

std::optional<Pages> mapGuarded(uint64_t bytes) {
    const uint64_t alignment = bytes >= kHugePage ? kHugePage : pageSize();
    const uint64_t reserved = bytes + 2 * kGuard + alignment;
    void* reservation = mmap(nullptr, reserved, PROT_NONE, kAnonymous, -1, 0);
    if (reservation == MAP_FAILED) return std::nullopt;
    const auto base = reinterpret_cast<uint64_t>(reservation);
    const uint64_t begin = roundUp(base + kGuard, alignment);
    if (!mapAnonymous(begin, begin + bytes)) {
        munmap(reservation, reserved);
        return std::nullopt;
    }
    mappingsInUse += kMappingsPerBlock;
    return Pages{Backing::Guarded, base, base + reserved, begin, begin + bytes};
}

// The margins take small overruns, which would otherwise break the heap.
std::optional<Pages> fromHeap(uint64_t bytes) {
    const uint64_t reserved = roundUp(bytes, kBlockAlignment) + 2 * kBlockAlignment;
    const auto base = reinterpret_cast<uint64_t>(std::aligned_alloc(kBlockAlignment, reserved));
    if (base == 0) return std::nullopt;
    return Pages{Backing::Heap, base, base + reserved, base + kBlockAlignment, base + reserved - kBlockAlignment};
}

}  // namespace

uint64_t pageSize() {
    static const auto size = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
    return size;
}

std::optional<Pages> mapDevicePages(uint64_t bytes) {
    // A big block is always mapped, because clearing it would make it resident.
    if (mappingsInUse < mappingBudget() || bytes >= kHugePage) {
        if (const auto pages = mapGuarded(roundUp(bytes, pageSize())); pages || bytes >= kHugePage) return pages;
    }
    const std::optional<Pages> pages = fromHeap(bytes);
    if (pages) clear(*pages);
    return pages;
}

std::optional<Pages> mapHostPages(uint64_t bytes) { return fromHeap(bytes); }

void unmap(const Pages& pages) {
    if (pages.backing == Backing::Heap) return std::free(pointer(pages.base));
    munmap(pointer(pages.base), pages.limit - pages.base);
    mappingsInUse -= kMappingsPerBlock;
}

void clear(const Pages& pages) { std::memset(pointer(pages.begin), 0, pages.bytes()); }

}  // namespace belay::runtime
