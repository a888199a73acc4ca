#include "machine/thread_event.h"

#include <fmt/core.h>

#include <algorithm>

[[gnu::tls_model("initial-exec")]] __thread belay::device::ThreadBlock* belay::device::threadBlock = nullptr;

namespace belay::machine {
namespace {

std::string placeIn(uint32_t rank, const dim3& size) {
    if (size.y <= 1 && size.z <= 1) return std::to_string(rank);
    return fmt::format("({}, {}, {})", rank % size.x, rank / size.x % size.y, rank / size.x / size.y);
}

}  // namespace

uint64_t countOf(const dim3& size) {
    return std::min<uint64_t>(std::min<uint64_t>(uint64_t{size.x} * size.y, UINT32_MAX) * size.z, UINT32_MAX);
}

std::string threadName(uint32_t rank, const dim3& blockSize) { return "thread " + placeIn(rank, blockSize); }
std::string blockName(uint32_t rank, const dim3& grid) { return "block " + placeIn(rank, grid); }

}  // namespace belay::machine
