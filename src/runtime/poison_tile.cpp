#include "runtime/poison_tile.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "machine/core_memory.h"

namespace belay::runtime {
namespace {

constexpr int kSeals = F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE;

int makeTile() {
    // A write beyond this limit would end the program with a signal.
    rlimit fileSize{};
    if (getrlimit(RLIMIT_FSIZE, &fileSize) != 0 || fileSize.rlim_cur < kTileBytes) return -1;
    const int file = memfd_create("belay-poison", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0) return -1;
    std::array<unsigned char, 32 << 10> piece{};
    piece.fill(machine::kPoison);
    uint64_t size = 0;
    while (size < kTileBytes && write(file, piece.data(), piece.size()) == std::ssize(piece)) size += piece.size();
    if (size == kTileBytes && fcntl(file, F_ADD_SEALS, kSeals) == 0) return file;
    close(file);
    return -1;
}

// The program may have closed the descriptor, and another file may have its number.
bool isTile(int file) {
    struct stat status {};
    return fcntl(file, F_GET_SEALS) == kSeals && fstat(file, &status) == 0 && status.st_size == kTileBytes;
}

// Takes no lock, which a forked child could find held.
int tile() {
    static std::atomic<int> shared = -1;
    int known = shared;
    if (isTile(known)) return known;
    const int made = makeTile();
    if (made < 0 || shared.compare_exchange_strong(known, made)) return made;
    if (made != known) close(made);
    return known;
}

}  // namespace

bool mapPoisonTiles(uint64_t begin, uint64_t end) {
    const int file = tile();
    if (file < 0) return false;
    for (uint64_t at = begin; at < end; at += kTileBytes) {
        if (mmap(reinterpret_cast<void*>(at), std::min(kTileBytes, end - at), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) == MAP_FAILED) {
            return false;
        }
    }
    return true;
}

}  // namespace belay::runtime
