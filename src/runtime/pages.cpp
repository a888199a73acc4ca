#include "runtime/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <span>
#include <vector>

#include "machine/global_memory.h"

namespace belay::runtime {
namespace {

using Backing = Pages::Backing;

constexpr uint64_t kMiB = 1 << 20;
constexpr uint64_t kHugePage = 2 * kMiB;
constexpr uint64_t kGuard = 64 << 10;
constexpr uint64_t kPoisonFileBytes = 8 * kMiB;
// Writing the poison buys huge pages, but makes the block resident. These bound what that may cost.
constexpr uint64_t kLargestWrittenBlock = 128 * kMiB;
constexpr uint64_t kMostWrittenBytes = 512 * kMiB;
constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::atomic<uint64_t> mappingsInUse = 0;
std::atomic<uint64_t> writtenBytes = 0;

std::span<const std::byte> poisonPiece() {
    static const auto* words = new std::vector<uint64_t>(2048, machine::kUnwrittenWord);
    return std::as_bytes(std::span(*words));
}

void* pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

// The other half is left to threads, fibers and the program.
uint64_t mappingBudget() {
    static const uint64_t budget = [] {
        uint64_t limit = 65530;
        std::ifstream("/proc/sys/vm/max_map_count") >> limit;
        return limit / 2;
    }();
    return budget;
}

uint64_t mappingsOf(Backing backing, uint64_t bytes) {
    return backing == Backing::PoisonFile ? 3 + bytes / kPoisonFileBytes : 2;
}

// -1 where the system has no such files.
int poisonFile() {
    static const int file = [] {
        const int created = memfd_create("belay-poison", MFD_CLOEXEC);
        const std::span<const std::byte> piece = poisonPiece();
        for (uint64_t done = 0; done < kPoisonFileBytes; done += piece.size()) {
            if (write(created, piece.data(), piece.size()) == static_cast<ssize_t>(piece.size())) continue;
            close(created);
            return -1;
        }
        return created;
    }();
    return file;
}

bool mapAnonymous(uint64_t begin, uint64_t end) {
    if (mmap(pointer(begin), end - begin, kReadWrite, kAnonymous | MAP_FIXED, -1, 0) == MAP_FAILED) return false;
    if (end - begin >= kHugePage) madvise(pointer(begin), end - begin, MADV_HUGEPAGE);
    return true;
}

bool mapPoisonFile(uint64_t begin, uint64_t end) {
    for (uint64_t at = begin; at < end; at += kPoisonFileBytes) {
        if (mmap(pointer(at), std::min(kPoisonFileBytes, end - at), kReadWrite, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
                 poisonFile(), 0) == MAP_FAILED) {
            return false;
        }
    }
    return true;
}

std::optional<Pages> mapGuarded(Backing backing, uint64_t bytes) {
    const uint64_t alignment = bytes >= kHugePage ? kHugePage : pageSize();
    const uint64_t reserved = bytes + 2 * kGuard + alignment;
    void* reservation = mmap(nullptr, reserved, PROT_NONE, kAnonymous, -1, 0);
    if (reservation == MAP_FAILED) return std::nullopt;
    const auto base = reinterpret_cast<uint64_t>(reservation);
    const uint64_t begin = roundUp(base + kGuard, alignment);
    if (!(backing == Backing::PoisonFile ? mapPoisonFile : mapAnonymous)(begin, begin + bytes)) {
        munmap(reservation, reserved);
        return std::nullopt;
    }
    mappingsInUse += mappingsOf(backing, bytes);
    if (backing == Backing::Anonymous) writtenBytes += bytes;
    return Pages{backing, base, base + reserved, begin, begin + bytes};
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
    const uint64_t whole = roundUp(bytes, pageSize());
    const bool costly =
        whole > kLargestWrittenBlock || (whole >= kHugePage && writtenBytes + whole > kMostWrittenBytes);
    // A big block is never written out, whatever it takes in mappings.
    if (costly && poisonFile() >= 0) return mapGuarded(Backing::PoisonFile, whole);
    if (mappingsInUse < mappingBudget()) {
        if (const auto pages = mapGuarded(Backing::Anonymous, whole)) return pages;
    }
    return fromHeap(bytes);
}

std::optional<Pages> mapHostPages(uint64_t bytes) { return fromHeap(bytes); }

void unmap(const Pages& pages) {
    if (pages.backing == Backing::Heap) return std::free(pointer(pages.base));
    munmap(pointer(pages.base), pages.limit - pages.base);
    mappingsInUse -= mappingsOf(pages.backing, pages.bytes());
    if (pages.backing == Backing::Anonymous) writtenBytes -= pages.bytes();
}

void poison(const Pages& pages) {
    if (pages.backing == Backing::PoisonFile) return;
    for (uint64_t at = pages.begin; at < pages.end; at += poisonPiece().size()) {
        std::memcpy(pointer(at), poisonPiece().data(), std::min<uint64_t>(poisonPiece().size(), pages.end - at));
    }
}

void discardPoison(Pages& pages, uint64_t begin, uint64_t end) {
    if (pages.backing != Backing::PoisonFile) return;
    // Whole views only, so that the number of mappings never grows.
    const uint64_t first = pages.begin + roundUp(std::max(begin, pages.discardedEnd) - pages.begin, kPoisonFileBytes);
    const uint64_t last = pages.begin + (end - pages.begin) / kPoisonFileBytes * kPoisonFileBytes;
    if (first < last && mapAnonymous(first, last)) pages.discardedEnd = last;
}

}  // namespace belay::runtime
