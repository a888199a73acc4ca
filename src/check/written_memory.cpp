#include "check/written_memory.h"

#include "check/byte_set.h"

namespace belay::check {
namespace {

constexpr uint64_t kBlock = 32;

}  // namespace

WrittenBlocks::WrittenBlocks(const machine::Allocation& allocation)
    : allocation_(allocation),
      words_(static_cast<uint64_t*>(std::calloc(allocation.size / kBlock / 64 + 1, sizeof(uint64_t))), std::free) {
    complete_ = words_ == nullptr;
}

void WrittenBlocks::mark(Span bytes) {
    if (complete_ || bytes.begin >= bytes.end) return;
    const Span offsets{bytes.begin - allocation_.begin, bytes.end - allocation_.begin};
    if (offsets.begin == 0 && offsets.end >= allocation_.requested) {
        complete_ = true;
        return;
    }
    anyWord(offsets.begin / kBlock, (offsets.end + kBlock - 1) / kBlock, [&](uint64_t index, uint64_t bits) {
        const std::atomic_ref word(words_[index]);
        if ((word.load(std::memory_order_relaxed) & bits) != bits) word.fetch_or(bits, std::memory_order_relaxed);
        return false;
    });
}

void WrittenBlocks::markRegion(const Region& region) {
    if (!complete_) region.forEachRun([&](uint64_t begin, uint64_t bytes) { mark({begin, begin + bytes}); });
}

bool WrittenBlocks::allMarked(Span bytes) const {
    const auto lacks = [&](uint64_t index, uint64_t bits) {
        return (std::atomic_ref(words_[index]).load(std::memory_order_relaxed) & bits) != bits;
    };
    return complete_ || !anyWord((bytes.begin - allocation_.begin) / kBlock,
                                 (bytes.end - allocation_.begin + kBlock - 1) / kBlock, lacks);
}

bool WrittenBlocks::isUnwritten(uint64_t address) const {
    if (allMarked({address, address + 1})) return false;
    const auto* block = reinterpret_cast<const uint64_t*>(address / kBlock * kBlock);
    return (block[0] | block[1] | block[2] | block[3]) == 0;
}

bool WrittenBlocks::holdsUnwritten(const Region& region, Span hull) const {
    return !allMarked(hull) && unwrittenIn(region).bytes > 0;
}

Overlap WrittenBlocks::unwrittenIn(const Region& region) const {
    Overlap unwritten;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) {
        const uint64_t end = begin + bytes;
        if (allMarked({begin, end})) return;
        for (uint64_t block = begin / kBlock * kBlock; block < end; block += kBlock) {
            if (isUnwritten(block)) unwritten.add(std::max(block, begin), std::min(block + kBlock, end));
        }
    });
    return unwritten;
}

uint64_t WrittenBlocks::unwrittenBytes(uint64_t address, uint64_t wanted) const {
    uint64_t bytes = 0;
    for (const uint64_t offset : {uint64_t{0}, kBlock}) {
        if ((wanted & bitRange(offset, kBlock)) != 0 && isUnwritten(address + offset))
            bytes |= bitRange(offset, kBlock);
    }
    return bytes;
}

std::shared_ptr<WrittenBlocks> WrittenMemory::of(const machine::Allocation& allocation) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<WrittenBlocks>& blocks = byId_[allocation.id];
    if (!blocks) blocks = std::make_shared<WrittenBlocks>(allocation);
    return blocks;
}

void WrittenMemory::forget(const machine::Allocation& allocation) {
    const std::lock_guard lock(mutex_);
    byId_.erase(allocation.id);
}

}  // namespace belay::check
