#include "machine/core_memory.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "machine/memory_at_hand.h"
#include "numeric/arithmetic.h"
#include "os/fork_safe.h"

namespace belay::machine {
namespace {

// Far more than the chip's 32 KiB: unoptimised code and the library run on this stack too.
constexpr size_t kStackBytes = size_t{1} << 20;
constexpr uint64_t kPoisonStep = 2048;
// Kernels cast on-chip pointers to 32-bit integers. With this alignment they get the chip's address.
constexpr size_t kBufferAlignment = size_t{1} << 32;

struct Cache {
    os::ForkSafe<> mutex;
    std::vector<std::unique_ptr<CoreMemory>> spare;
};

// Never destroyed: exit handlers still run kernels.
Cache& cache() {
    static auto* instance = new Cache;
    return *instance;
}

// The last memory of each kind that this thread used is still in its CPU's cache.
thread_local const CoreMemory* lastUsed[2];
[[gnu::tls_model("initial-exec")]] constinit thread_local MemoryAtHand* atHand = nullptr;

void putInCache(std::unique_ptr<CoreMemory> memory) {
    const std::lock_guard lock(cache().mutex);
    try {
        cache().spare.push_back(std::move(memory));
    } catch (const std::bad_alloc&) {
        memory.reset();
    }
}

}  // namespace

MemoryAtHand::MemoryAtHand() : outer_(std::exchange(atHand, this)) {}

MemoryAtHand::~MemoryAtHand() {
    atHand = outer_;
    for (std::unique_ptr<CoreMemory>& memory : kept_) {
        if (memory) putInCache(std::move(memory));
    }
}

CoreMemory::CoreMemory(const chip::Architecture& arch, device::CoreKind kind)
    : stack_(kStackBytes, 1), arch_(arch.id), kind_(kind) {
    for (size_t i = 0; i < kSpaceCount; ++i) {
        const bool present = (static_cast<Space>(i) == Space::UB) == (kind == device::CoreKind::Vector);
        if (!present || arch.capacity[i] == 0) continue;
        buffers_[i] = Mapping(arch.capacity[i], kBufferAlignment);
        if (kind == device::CoreKind::Vector) buffers_[i].openInGuard(kRegisterFileAddress, kRegisterFileBytes);
        bases_[i] = buffers_[i].address();
        capacities_[i] = arch.capacity[i];
    }
}

std::unique_ptr<CoreMemory> CoreMemory::acquire(const chip::Architecture& arch, device::CoreKind kind) {
    const auto suits = [&](const std::unique_ptr<CoreMemory>& memory) {
        return memory && memory->arch_ == arch.id && memory->kind_ == kind;
    };
    if (atHand != nullptr) {
        if (auto* kept = std::ranges::find_if(atHand->kept_, suits); kept != std::end(atHand->kept_))
            return std::move(*kept);
    }
    std::unique_lock lock(cache().mutex);
    auto& spare = cache().spare;
    auto best = spare.rend();
    for (auto candidate = spare.rbegin(); candidate != spare.rend(); ++candidate) {
        if (!suits(*candidate)) continue;
        const bool warm = candidate->get() == lastUsed[static_cast<int>(kind)];
        if (warm || best == spare.rend()) best = candidate;
        if (warm) break;
    }
    if (best == spare.rend()) {
        lock.unlock();
        return std::make_unique<CoreMemory>(arch, kind);
    }
    std::unique_ptr<CoreMemory> memory = std::move(*best);
    spare.erase(std::next(best).base());
    return memory;
}

void CoreMemory::release(std::unique_ptr<CoreMemory> memory) {
    std::fill(std::begin(memory->reached_), std::end(memory->reached_), 0);
    lastUsed[static_cast<int>(memory->kind_)] = memory.get();
    if (atHand != nullptr) {
        for (std::unique_ptr<CoreMemory>& kept : atHand->kept_) {
            if (!kept) return kept.swap(memory);
        }
    }
    putInCache(std::move(memory));
}

void CoreMemory::reach(Space space, uint64_t end) {
    uint32_t& mark = reached_[indexOf(space)];
    const auto wanted = static_cast<uint32_t>(std::min<uint64_t>(roundUp(end, kPoisonStep), capacity(space)));
    if (wanted <= mark) return;
    std::memset(buffer(space).data() + mark, kPoison, wanted - mark);
    mark = wanted;
}

}  // namespace belay::machine
