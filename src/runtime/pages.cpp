#include "runtime/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "machine/core_memory.h"
#include "runtime/poison_tile.h"
#include "runtime/session.h"

namespace belay::runtime {
namespace {

using Backing = Pages::Backing;

constexpr uint64_t kMiB = 1 << 20;
constexpr uint64_t kHugePage = 2 * kMiB;
constexpr uint64_t kGuard = 64 << 10;
// Tiles have small pages, which are slower to touch and to use. So blocks of modest size are filled at once, while they
// hold little memory together, and the smallest always.
constexpr uint64_t kLargestFilled = 128 * kMiB + kHugePage;
constexpr uint64_t kMostFilledBytes = 512 * kMiB;
constexpr uint64_t kAlwaysFilled = 16 << 10;
// Where the host gives no tiles. Filling more would invite its out-of-memory killer.
constexpr uint64_t kLargestFilledInNeed = 2048 * kMiB;
constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::atomic<uint64_t> mappingsInUse = 0;
std::atomic<uint64_t> filledBytes = 0;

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

// The guards of neighbours merge, so they count as one.
uint64_t mappingsOf(const Pages& pages) {
    return 1 + (pages.backing == Backing::Tiled ? roundUp(pages.bytes(), kTileBytes) / kTileBytes : 1);
}

// Gives the reserved pages their new contents.
bool back(Pages& pages) {
    if (newByte() == 0) return mapAnonymous(pages.begin, pages.end);
    const uint64_t bytes = pages.bytes();
    const bool modest = bytes <= kAlwaysFilled || (bytes <= kLargestFilled && filledBytes + bytes <= kMostFilledBytes);
    pages.backing = Backing::Tiled;
    if (!modest && mapPoisonTiles(pages.begin, pages.end)) return true;
    if (bytes > kLargestFilledInNeed || !mapAnonymous(pages.begin, pages.end)) return false;
    pages.backing = Backing::Filled;
    filledBytes += bytes;
    renew(pages);
    return true;
}

std::optional<Pages> mapGuarded(uint64_t bytes) {
    const uint64_t alignment = bytes >= kHugePage ? kHugePage : pageSize();
    const uint64_t reserved = bytes + 2 * kGuard + alignment;
    void* reservation = mmap(nullptr, reserved, PROT_NONE, kAnonymous, -1, 0);
    if (reservation == MAP_FAILED) return std::nullopt;
    const auto base = reinterpret_cast<uint64_t>(reservation);
    const uint64_t begin = roundUp(base + kGuard, alignment);
    Pages pages = {Backing::Zeros, base, base + reserved, begin, begin + bytes};
    if (!back(pages)) {
        munmap(reservation, reserved);
        return std::nullopt;
    }
    mappingsInUse += mappingsOf(pages);
    return pages;
}

// The margins take small overruns, which would otherwise break the heap.
std::optional<Pages> fromHeap(uint64_t bytes, uint64_t alignment) {
    const uint64_t reserved = roundUp(bytes, alignment) + alignment + kBlockAlignment;
    void* block = nullptr;
    if (posix_memalign(&block, alignment, reserved) != 0) return std::nullopt;
    const auto base = reinterpret_cast<uint64_t>(block);
    return Pages{Backing::Heap, base, base + reserved, base + alignment, base + reserved - kBlockAlignment};
}

}  // namespace

uint64_t pageSize() {
    static const auto size = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
    return size;
}

unsigned char newByte() { return settings().newMemory == NewMemory::Zero ? 0 : machine::kPoison; }

std::optional<Pages> mapDevicePages(uint64_t bytes) {
    // A big block is always mapped, because filling it would make it resident.
    if (mappingsInUse < mappingBudget() || bytes >= kHugePage) {
        if (const auto pages = mapGuarded(roundUp(bytes, pageSize())); pages || bytes >= kHugePage) return pages;
    }
    const std::optional<Pages> pages = fromHeap(bytes, kBlockAlignment);
    if (pages) renew(*pages);
    return pages;
}

// Whole pages, so that they can be protected.
std::optional<Pages> mapHostPages(uint64_t bytes) { return fromHeap(bytes, pageSize()); }

void unmap(const Pages& pages) {
    if (pages.backing == Backing::Heap) return std::free(pointer(pages.base));
    munmap(pointer(pages.base), pages.limit - pages.base);
    mappingsInUse -= mappingsOf(pages);
    if (pages.backing == Backing::Filled) filledBytes -= pages.bytes();
}

void renew(const Pages& pages) { std::memset(pointer(pages.begin), newByte(), pages.bytes()); }

void replaceTiles(const Pages& pages, uint64_t begin, uint64_t end, std::vector<bool>& replaced) {
    if (pages.backing != Backing::Tiled) return;
    replaced.resize(pages.bytes() / kTileBytes);
    const uint64_t last = (end - pages.begin) / kTileBytes;
    for (uint64_t tile = roundUp(begin - pages.begin, kTileBytes) / kTileBytes; tile < last; ++tile) {
        const uint64_t at = pages.begin + tile * kTileBytes;
        if (!replaced[tile]) replaced[tile] = mapAnonymous(at, at + kTileBytes);
    }
}

}  // namespace belay::runtime
