#include "check/written_memory.h"

#include <utility>

#include "check/byte_set.h"

namespace belay::check {
namespace {

constexpr uint64_t kLine = 64;
constexpr uint64_t kAllBits = ~uint64_t{0};

uint64_t* zeroedWords(uint64_t bits) { return static_cast<uint64_t*>(std::calloc(bits / 64 + 1, sizeof(uint64_t))); }

uint64_t load(uint64_t& word) { return std::atomic_ref(word).load(std::memory_order_acquire); }

// Other threads may be writing bytes of the line that the caller has no interest in.
[[gnu::no_sanitize("thread")]] uint64_t changedInLine(uint64_t address, const std::byte* expected, size_t step) {
    uint64_t changed = 0;
    for (uint64_t i = 0; i < kLine / sizeof(uint64_t); ++i) {
        uint64_t before = 0;
        std::memcpy(&before, expected + i * step, sizeof(before));
        changed |= nonZeroBytes(reinterpret_cast<const volatile uint64_t*>(address)[i] ^ before) << (i * 8);
    }
    return changed;
}

uint64_t changedInLine(uint64_t address, unsigned char expected) {
    std::byte word[sizeof(uint64_t)];
    std::memset(word, expected, sizeof(word));
    return changedInLine(address, word, 0);
}

}  // namespace

WrittenBlocks::WrittenBlocks(const machine::Allocation& allocation, unsigned char newByte)
    : allocation_(allocation),
      newByte_(newByte),
      wholeLines_(zeroedWords(allocation.size / kLine), std::free),
      bytes_(zeroedWords(allocation.size), std::free) {
    // Without room for the bits nothing is known to be unwritten.
    if (wholeLines_ && bytes_) return;
    allocation_.requested = allocation_.size;
    complete_ = true;
}

void WrittenBlocks::markInLine(uint64_t line, uint64_t bits) {
    if ((unmarkedInLine(line) & bits) == 0) return;
    if ((std::atomic_ref(bytes_[line]).fetch_or(bits) | bits) == kAllBits)
        std::atomic_ref(wholeLines_[line / 64]).fetch_or(uint64_t{1} << (line % 64));
}

void WrittenBlocks::mark(Span bytes) {
    if (bytes.begin >= bytes.end) return;
    auto [begin, end] = offsetsOf(bytes);
    if (hasPages_) forgetStored({begin, end});
    if (begin == 0 && end >= allocation_.requested) complete_ = true;
    if (complete_) begin = std::max(begin, allocation_.requested);
    if (begin >= end) return;
    const uint64_t first = (begin + kLine - 1) / kLine;
    const uint64_t last = end / kLine;
    if (begin % kLine != 0) markInLine(begin / kLine, bitRange(begin % kLine, std::min(end, first * kLine) - begin));
    if (end % kLine != 0 && last >= first) markInLine(last, bitRange(0, end % kLine));
    if (first >= last) return;
    anyWord(first, last, [&](uint64_t index, uint64_t bits) {
        if ((load(wholeLines_[index]) & bits) != bits) std::atomic_ref(wholeLines_[index]).fetch_or(bits);
        return false;
    });
}

void WrittenBlocks::markRegion(const Region& region) {
    if (!mayHoldUndefined(region.hull())) return;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) { mark({begin, begin + bytes}); });
}

void WrittenBlocks::markUndefined(Span bytes, const std::byte* values, const Origin& origin) {
    const std::lock_guard lock(mutex_);
    for (auto [at, end] = offsetsOf(bytes); at < end;) {
        Page& page = pages_[at / kPageBytes];
        const uint64_t first = at % kPageBytes;
        const uint64_t count = std::min(end - at, kPageBytes - first);
        anyWord(first, first + count, [&](uint64_t index, uint64_t bits) {
            page.bits[index] |= bits;
            return false;
        });
        std::memcpy(page.values + first, values, count);
        page.origin = origin;
        values += count;
        at += count;
    }
    hasPages_ = !pages_.empty();
}

void WrittenBlocks::forgetStored(Span offsets) {
    const std::lock_guard lock(mutex_);
    auto page = pages_.lower_bound(offsets.begin / kPageBytes);
    while (page != pages_.end() && page->first * kPageBytes < offsets.end) {
        const uint64_t start = page->first * kPageBytes;
        auto& words = page->second.bits;
        anyWord(std::max(offsets.begin, start) - start, std::min(offsets.end - start, kPageBytes),
                [&](uint64_t index, uint64_t bits) {
                    words[index] &= ~bits;
                    return false;
                });
        page = std::ranges::all_of(words, std::logical_not()) ? pages_.erase(page) : std::next(page);
    }
    hasPages_ = !pages_.empty();
}

uint64_t WrittenBlocks::unmarkedInLine(uint64_t line) const {
    const uint64_t start = line * kLine;
    const uint64_t known = complete_ && start < allocation_.requested ? allocation_.requested - start : 0;
    if (known >= kLine || start + known >= allocation_.size) return 0;
    if (((load(wholeLines_[line / 64]) >> (line % 64)) & 1) != 0) return 0;
    return ~load(bytes_[line]) & bitRange(known, std::min(kLine, allocation_.size - start) - known);
}

bool WrittenBlocks::allMarked(Span offsets) const {
    const uint64_t begin = complete_ ? std::max(offsets.begin, allocation_.requested) : offsets.begin;
    const uint64_t end = offsets.end;
    if (begin >= end) return true;
    const uint64_t first = begin / kLine;
    const uint64_t last = (end - 1) / kLine;
    if ((unmarkedInLine(first) & bitRange(begin % kLine, std::min(end, (first + 1) * kLine) - begin)) != 0)
        return false;
    if (last > first && (unmarkedInLine(last) & bitRange(0, end - last * kLine)) != 0) return false;
    const auto lacks = [&](uint64_t index, uint64_t bits) { return (load(wholeLines_[index]) & bits) != bits; };
    return last <= first + 1 || !anyWord(first + 1, last, lacks);
}

bool WrittenBlocks::wereUndefined(Span bytes, const std::byte* values) const {
    const auto [begin, end] = offsetsOf(bytes);
    bool any = false;
    const std::lock_guard lock(mutex_);
    for (uint64_t at = begin; at < end; ++at) {
        const std::byte value = values[at - begin];
        const auto page = pages_.find(at / kPageBytes);
        const bool isStored =
            page != pages_.end() && ((page->second.bits[at % kPageBytes / kLine] >> (at % kLine)) & 1) != 0;
        if (!isStored && ((unmarkedInLine(at / kLine) >> (at % kLine)) & 1) == 0) continue;
        if (value != (isStored ? page->second.values[at % kPageBytes] : std::byte{newByte_})) return false;
        any = true;
    }
    return any;
}

bool WrittenBlocks::mayHoldUndefined(Span bytes) const {
    const Span offsets = offsetsOf(bytes);
    if (!allMarked(offsets)) return true;
    if (!hasPages_) return false;
    const std::lock_guard lock(mutex_);
    const auto page = pages_.lower_bound(offsets.begin / kPageBytes);
    return page != pages_.end() && page->first * kPageBytes < offsets.end;
}

uint64_t WrittenBlocks::undefinedInLine(uint64_t line, uint64_t wanted) const {
    const uint64_t address = allocation_.begin + line * kLine;
    uint64_t undefined = unmarkedInLine(line) & wanted;
    if (undefined != 0 && (changedInLine(address, newByte_) & undefined) != 0) undefined = 0;
    if (!hasPages_) return undefined;
    const std::lock_guard lock(mutex_);
    const auto page = pages_.find(line * kLine / kPageBytes);
    if (page == pages_.end()) return undefined;
    const uint64_t offset = line * kLine % kPageBytes;
    const uint64_t stored = page->second.bits[offset / kLine] & wanted;
    const bool kept = (changedInLine(address, page->second.values + offset, sizeof(uint64_t)) & stored) == 0;
    return kept ? undefined | stored : undefined;
}

void WrittenBlocks::forEachUndefined(const Region& region, const std::function<void(Span, uint64_t)>& visit) {
    uint64_t position = 0;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) {
        const uint64_t start = std::exchange(position, position + bytes);
        if (!mayHoldUndefined({begin, begin + bytes})) return;
        Span stretch = {};
        const auto flush = [&] {
            if (stretch.end != 0) visit(stretch, start + stretch.begin - begin);
        };
        const Span offsets = offsetsOf({begin, begin + bytes});
        anyWord(offsets.begin, offsets.end, [&](uint64_t line, uint64_t wanted) {
            forEachStretch(undefinedInLine(line, wanted), [&](uint64_t offset, uint64_t count) {
                const uint64_t address = allocation_.begin + line * kLine + offset;
                if (address != stretch.end) {
                    flush();
                    stretch.begin = address;
                }
                stretch.end = address + count;
            });
            return false;
        });
        flush();
    });
}

Overlap WrittenBlocks::undefinedIn(const Region& region) {
    Overlap undefined;
    forEachUndefined(region, [&](Span stretch, uint64_t) { undefined.add(stretch.begin, stretch.end); });
    return undefined;
}

std::optional<WrittenBlocks::Origin> WrittenBlocks::originOf(uint64_t address) const {
    const uint64_t offset = address - allocation_.begin;
    const std::lock_guard lock(mutex_);
    const auto page = pages_.find(offset / kPageBytes);
    if (page == pages_.end() || ((page->second.bits[offset % kPageBytes / 64] >> (offset % 64)) & 1) == 0)
        return std::nullopt;
    return page->second.origin;
}

std::shared_ptr<WrittenBlocks> WrittenMemory::of(const machine::Allocation& allocation) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<WrittenBlocks>& blocks = byId_[allocation.id];
    if (!blocks) blocks = std::make_shared<WrittenBlocks>(allocation, newByte_);
    return blocks;
}

void WrittenMemory::forget(const machine::Allocation& allocation) {
    const std::lock_guard lock(mutex_);
    byId_.erase(allocation.id);
}

}  // namespace belay::check
