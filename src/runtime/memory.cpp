#include "runtime/memory.h"

#include <algorithm>
#include <list>
#include <map>
#include <shared_mutex>
#include <utility>

#include "check/written_memory.h"
#include "os/fork_safe.h"
#include "runtime/context.h"
#include "runtime/host_touches.h"
#include "runtime/immortal.h"
#include "runtime/pages.h"
#include "runtime/pinned_guards.h"
#include "runtime/poison_tile.h"
#include "runtime/session.h"
#include "runtime/stream.h"
#include "runtime/variables.h"

namespace belay::runtime {
namespace {

constexpr uint64_t kLargestHostBlock = uint64_t{1} << 46;
// Each bounds the cache of freed blocks, and the bytes also those that queued work holds.
constexpr size_t kMostCachedBlocks = 64;
constexpr uint64_t kMostFreedBytes = 256 << 20;

struct Entry {
    Block block;
    Pages pages;
    std::vector<bool> replacedTiles = {};
};

// A freed block that earlier work may still use.
struct HeldBlock {
    Entry* entry;
    std::vector<Mark> users;
};

// A block is live, then held, then cached, and leaves `entries_` when its memory is unmapped or reused.
class Heap {
public:
    void* allocate(Location location, uint64_t requested, uint64_t size, machine::CallSite site) {
        const bool onDevice = location == Location::Device;
        Device* const device = onDevice ? &currentDevice() : nullptr;
        const uint32_t card = currentCard();
        if (!onDevice && size > kLargestHostBlock) return nullptr;
        if (onDevice) reserve(*device, requested, size);
        collect();
        std::optional<Pages> pages = onDevice ? takeCached(roundUp(size, pageSize())) : std::nullopt;
        if (pages) renew(*pages);
        const auto map = onDevice ? mapDevicePages : mapHostPages;
        if (!pages) pages = map(size);
        if (!pages && dropCache()) pages = map(size);
        if (pages) {
            const uint64_t begin = pages->end - roundUp(size, kBlockAlignment);
            const Moment now = nextMoment();
            const auto tag = static_cast<uint8_t>(onDevice ? tagsGiven_++ % belay::device::kHighestTag + 1 : 0);
            if (enter({{{begin, size, requested, now, site, tag, !onDevice}, location, device, now, kNever, 0, card},
                       *pages}))
                return reinterpret_cast<void*>(begin);
            unmap(*pages);
        }
        if (onDevice) device->bytesInUse -= size;
        return nullptr;
    }

    bool deallocate(Location location, uint64_t address, machine::CallSite site) {
        std::unique_lock lock(mutex_);
        Entry* entry = entryAt(address);
        if (entry == nullptr) return false;
        Block& block = entry->block;
        if (block.allocation.begin != address || block.location != location || block.freed()) return false;
        const Moment now = nextMoment();
        // A task is done with its own blocks, and no other can know of them.
        const bool ownedByTask = runningTask() != nullptr && block.allocatedAt > runningTask()->queuedAt;
        std::vector<Mark> users = ownedByTask ? std::vector<Mark>() : workUsingMemory(block.allocatedAt);
        if (!users.empty()) held_.push_back({entry, users});
        // Nothing below allocates, so a free that fails leaves the block as it was.
        block.freedAt = now;
        block.freeSite = site;
        if (location == Location::Device) block.device->bytesInUse -= block.allocation.size;
        if (users.empty()) {
            retire(*entry);
            return true;
        }
        heldBytes_ += entry->pages.bytes();
        const bool tooMuchHeld = heldBytes_ > kMostFreedBytes && !insideQueuedWork();
        lock.unlock();
        if (tooMuchHeld) {
            for (const Mark& user : users) user.wait();
            collect();
        }
        return true;
    }

    void collect() {
        if (heldBytes_ == 0) return;
        const std::unique_lock lock(mutex_);
        while (!held_.empty() && std::ranges::all_of(held_.front().users, &Mark::reached)) {
            heldBytes_ -= held_.front().entry->pages.bytes();
            retire(*held_.front().entry);
            held_.pop_front();
        }
    }

    std::optional<Block> find(uint64_t address) {
        const std::shared_lock lock(mutex_);
        const Entry* entry = entryAt(address);
        return entry != nullptr ? std::optional(entry->block) : std::nullopt;
    }

    std::vector<Block> live() {
        const std::shared_lock lock(mutex_);
        std::vector<Block> blocks;
        for (const auto& [base, entry] : entries_) {
            if (!entry.block.freed()) blocks.push_back(entry.block);
        }
        return blocks;
    }

    void markAsTensor(uint64_t address, const char* name, std::optional<uint16_t> spareBytes) {
        const std::unique_lock lock(mutex_);
        Entry* const entry = entryAt(address);
        if (entry == nullptr) return;
        entry->block.allocation.tensor = name;
        if (spareBytes) entry->block.allocation.spareBytes = *spareBytes;
    }

    void prepareToOverwrite(uint64_t begin, uint64_t end) {
        const std::unique_lock lock(mutex_);
        if (Entry* entry = entryAt(begin)) replaceTiles(entry->pages, begin, end, entry->replacedTiles);
    }

private:
    static void reserve(Device& device, uint64_t requested, uint64_t size) {
        const uint64_t total = device.bytesTotal();
        uint64_t used = device.bytesInUse;
        do {
            if (size > total || used > total - size)
                refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, "cannot allocate {} bytes; {} of the device's {} are in use",
                       requested, used, total);
        } while (!device.bytesInUse.compare_exchange_weak(used, used + size));
    }

    bool enter(const Entry& entry) try {
        const std::unique_lock lock(mutex_);
        cache_.reserve(kMostCachedBlocks + 1);
        entries_.emplace(entry.pages.base, entry);
        return true;
    } catch (const std::bad_alloc&) {
        return false;
    }

    // Whether that gave anything back to the host.
    bool dropCache() {
        const std::unique_lock lock(mutex_);
        for (const Pages& pages : cache_) discard(pages);
        cache_.clear();
        return std::exchange(cachedBytes_, 0) != 0;
    }

    Entry* entryAt(uint64_t address) {
        const auto next = entries_.upper_bound(address);
        if (next == entries_.begin()) return nullptr;
        Entry& entry = std::prev(next)->second;
        return address < entry.pages.limit ? &entry : nullptr;
    }

    std::optional<Pages> takeCached(uint64_t bytes) {
        const std::unique_lock lock(mutex_);
        const auto cached = std::ranges::find(cache_, bytes, &Pages::bytes);
        if (cached == cache_.end()) return std::nullopt;
        const Pages pages = *cached;
        cache_.erase(cached);
        cachedBytes_ -= bytes;
        entries_.erase(pages.base);
        return pages;
    }

    void retire(const Entry& entry) {
        writtenMemory().forget(entry.block.allocation);
        forgetUsesOf(entry.block.allocation);
        dropGuardsIn({entry.pages.begin, entry.pages.end});
        // Tiles are cheaper to map again than to fill.
        const bool reusable =
            entry.pages.backing != Pages::Backing::Heap && entry.pages.backing != Pages::Backing::Tiled;
        if (!reusable || entry.pages.bytes() > kMostFreedBytes / 2) return discard(entry.pages);
        cache_.push_back(entry.pages);
        cachedBytes_ += entry.pages.bytes();
        while (cache_.size() > kMostCachedBlocks || cachedBytes_ > kMostFreedBytes) {
            cachedBytes_ -= cache_.front().bytes();
            discard(cache_.front());
            cache_.erase(cache_.begin());
        }
    }

    void discard(Pages pages) {
        entries_.erase(pages.base);
        unmap(pages);
    }

    os::ForkSafe<std::shared_mutex> mutex_;  // taken before those of the streams
    std::map<uint64_t, Entry> entries_;
    std::list<HeldBlock> held_;
    std::vector<Pages> cache_;  // oldest first
    uint64_t cachedBytes_ = 0;
    std::atomic<uint64_t> heldBytes_ = 0;
    std::atomic<uint64_t> tagsGiven_ = 0;
};

Heap& heap() { return immortal<Heap>(); }

}  // namespace

void* allocate(Location location, uint64_t requested, uint64_t size, machine::CallSite site) {
    if (void* block = heap().allocate(location, requested, size, site)) return block;
    refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, "cannot allocate {} bytes; the host is out of memory", requested);
}

bool deallocate(Location location, const void* address, machine::CallSite site) {
    return heap().deallocate(location, reinterpret_cast<uint64_t>(address), site);
}

void markAsTensor(const void* address, const char* name, std::optional<uint16_t> spareBytes) {
    heap().markAsTensor(device::withoutTag(reinterpret_cast<uint64_t>(address)), name, spareBytes);
}

void collectFreedBlocks() { heap().collect(); }

std::optional<Block> findBlock(uint64_t pointer) {
    const std::optional<Block> block = heap().find(device::withoutTag(pointer));
    return block && block->allocation.fitsTagOf(pointer) ? block : std::nullopt;
}

std::vector<Block> liveBlocks() { return heap().live(); }

void* tagged(void* block) {
    watchDevicePointers();
    const auto address = reinterpret_cast<uint64_t>(block);
    return reinterpret_cast<void*>(address | uint64_t{findBlock(address).value().allocation.tag} << device::kTagShift);
}

std::optional<machine::Allocation> findAllocation(const void* address) {
    const auto first = reinterpret_cast<uint64_t>(device::withoutTag(address));
    const auto allocation = MemorySnapshot(kNever - 1, kNever).findNear(reinterpret_cast<uint64_t>(address));
    return allocation && allocation->holds(first, first + 1) ? allocation : std::nullopt;
}

void noteWritten(const void* address, uint64_t bytes) {
    if (!settings().check) return;
    const auto begin = reinterpret_cast<uint64_t>(address);
    const std::optional<Block> block = findBlock(begin);
    if (block && block->location == Location::Device && block->allocation.holds(begin, begin + bytes)) {
        writtenMemory().of(block->allocation)->mark({begin, begin + bytes});
    }
}

void prepareToOverwrite(const void* address, uint64_t bytes) {
    const auto begin = reinterpret_cast<uint64_t>(address);
    if (bytes >= kTileBytes) heap().prepareToOverwrite(begin, begin + bytes);
}

check::WrittenMemory& writtenMemory() {
    struct OfNewBytes : check::WrittenMemory {
        OfNewBytes() : WrittenMemory(newByte()) {}
    };
    return immortal<OfNewBytes>();
}

MemorySnapshot::MemorySnapshot(Moment queuedAt, Moment allocatedBefore)
    : queuedAt_(queuedAt), allocatedBefore_(allocatedBefore), cards_(1U << currentCard()) {
    for (const chip::Arch arch : chip::kArchs) cards_ |= session().deviceOf(arch).cards[currentCard()].peers;
}

std::optional<machine::Allocation> MemorySnapshot::findNear(uint64_t address) const {
    const std::optional<Block> block = findBlock(address);
    if (!block) return findVariable(address);
    if (block->location != Location::Device || block->allocatedAt >= allocatedBefore_ || block->freedAt <= queuedAt_ ||
        (cards_ >> block->card & 1) == 0) {
        return std::nullopt;
    }
    return block->allocation;
}

}  // namespace belay::runtime
