#include "machine/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>
#include <utility>

#include "numeric/arithmetic.h"

namespace belay::machine {

Mapping::Mapping(size_t bytes, size_t alignment) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    size_ = roundUp(bytes, page);
    for (const size_t wanted : {roundUp(alignment, page), page}) {
        const size_t reserved = size_ + 2 * kGuardBytes + wanted;
        void* area = mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (area == MAP_FAILED) continue;
        auto* first = static_cast<std::byte*>(area);
        const size_t skipped = roundUp(reinterpret_cast<uint64_t>(first) + kGuardBytes, wanted) - kGuardBytes -
                               reinterpret_cast<uint64_t>(first);
        const size_t kept = size_ + 2 * kGuardBytes;
        if (skipped > 0) munmap(first, skipped);
        munmap(first + skipped + kept, reserved - skipped - kept);
        if (mprotect(first + skipped + kGuardBytes, size_, PROT_READ | PROT_WRITE) == 0) {
            data_ = first + skipped + kGuardBytes;
            return;
        }
        munmap(first + skipped, kept);
    }
    throw std::bad_alloc();
}

void Mapping::openInGuard(size_t offset, size_t bytes) {
    if (mprotect(data_ + offset, bytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
}

Mapping::Mapping(Mapping&& other) noexcept { *this = std::move(other); }

Mapping& Mapping::operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
}

Mapping::~Mapping() {
    if (data_ != nullptr) munmap(data_ - kGuardBytes, size_ + 2 * kGuardBytes);
}

}  // namespace belay::machine
