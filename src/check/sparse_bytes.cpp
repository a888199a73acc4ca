#include "check/sparse_bytes.h"

#include <algorithm>
#include <utility>

#include "check/byte_set.h"

namespace belay::check {
namespace {

void addWord(Overlap& overlap, uint64_t address, uint64_t bits) {
    forEachStretch(bits,
                   [&](uint64_t first, uint64_t count) { overlap.add(address + first, address + first + count); });
}

}  // namespace

SparseBytes::Page* SparseBytes::fullPage() {
    static constinit Page full = [] {
        Page page = {};
        page.fill(~uint64_t{0});
        return page;
    }();
    return &full;
}

void SparseBytes::FreeUnlessFull::operator()(Page* page) const {
    if (page != fullPage()) delete page;
}

[[gnu::always_inline]] inline const SparseBytes::Page* SparseBytes::find(uint64_t page) const {
    const uint64_t chunk = page / kPagesPerChunk - firstChunk_;
    return chunk < chunks_.size() && chunks_[chunk] ? (*chunks_[chunk])[page % kPagesPerChunk].get() : nullptr;
}

[[gnu::always_inline]] inline SparseBytes::Slot& SparseBytes::slotOf(uint64_t page) {
    const uint64_t number = page / kPagesPerChunk;
    if (chunks_.empty()) firstChunk_ = number;
    if (number < firstChunk_) [[unlikely]] {
        // Twice as much as is needed, so that a walk downwards stays linear.
        const uint64_t added = std::min(firstChunk_, std::max(firstChunk_ - number, chunks_.size()));
        chunks_.resize(chunks_.size() + added);
        std::ranges::rotate(chunks_, chunks_.end() - static_cast<ptrdiff_t>(added));
        firstChunk_ -= added;
    }
    if (number - firstChunk_ >= chunks_.size()) chunks_.resize(number - firstChunk_ + 1);
    std::unique_ptr<Chunk>& chunk = chunks_[number - firstChunk_];
    if (!chunk) chunk = std::make_unique<Chunk>();
    return (*chunk)[page % kPagesPerChunk];
}

template <typename Visit>
void SparseBytes::forEachPage(Visit&& visit) const {
    for (size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
        for (size_t page = 0; chunks_[chunk] && page < kPagesPerChunk; ++page) {
            if (Slot& slot = (*chunks_[chunk])[page]) visit((firstChunk_ + chunk) * kPagesPerChunk + page, slot);
        }
    }
}

template <typename Visit>
void SparseBytes::forEachCommonWord(const Region& region, Visit&& visit) const {
    region.forEachRun([&](uint64_t at, uint64_t bytes) {
        for (const uint64_t end = at + bytes; at < end; at = at - at % kPageBytes + kPageBytes) {
            const Page* const page = find(at / kPageBytes);
            if (page == nullptr) continue;
            const uint64_t start = at - at % kPageBytes;
            anyWord(at - start, std::min(end - start, kPageBytes), [&](uint64_t word, uint64_t bits) {
                if (const uint64_t common = (*page)[word] & bits) visit(start + word * 64, common);
                return false;
            });
        }
    });
}

bool SparseBytes::add(Span bytes) {
    uint64_t known = 0;
    for (uint64_t at = bytes.begin; at < bytes.end; at = at - at % kPageBytes + kPageBytes) {
        Slot& slot = slotOf(at / kPageBytes);
        const uint64_t first = at % kPageBytes;
        const uint64_t end = std::min(bytes.end - (at - first), kPageBytes);
        if (end - first == kPageBytes || slot.get() == fullPage()) {
            known |= slot ? 1 : 0;
            slot = Slot(fullPage());
            continue;
        }
        if (!slot) slot = Slot(new Page());
        anyWord(first, end, [&, &page = *slot](uint64_t word, uint64_t bits) {
            known |= std::exchange(page[word], page[word] | bits) & bits;
            return false;
        });
    }
    return known != 0;
}

bool SparseBytes::add(const Region& region) {
    bool known = false;
    region.forEachRun([&](uint64_t at, uint64_t bytes) { known |= add(Span{at, at + bytes}); });
    return known;
}

void SparseBytes::add(const SparseBytes& other) {
    other.forEachPage([&](uint64_t page, const Slot& theirs) {
        Slot& ours = slotOf(page);
        if (theirs.get() == fullPage() || ours.get() == fullPage()) {
            ours = Slot(fullPage());
            return;
        }
        if (!ours) ours = Slot(new Page());
        std::ranges::transform(*ours, *theirs, ours->begin(), std::bit_or());
    });
}

void SparseBytes::remove(const SparseBytes& other) {
    forEachPage([&](uint64_t page, Slot& ours) {
        const Page* const theirs = other.find(page);
        if (theirs == nullptr) return;
        Page rest = {};
        std::ranges::transform(*ours, *theirs, rest.begin(), [](uint64_t a, uint64_t b) { return a & ~b; });
        ours = Slot(rest != Page{} ? new Page(rest) : nullptr);
    });
}

bool SparseBytes::hasAny(const Region& region) const {
    bool found = false;
    forEachCommonWord(region, [&](uint64_t, uint64_t) { found = true; });
    return found;
}

Overlap SparseBytes::overlapWith(const Region& region) const {
    Overlap overlap;
    forEachCommonWord(region, [&](uint64_t address, uint64_t bits) { addWord(overlap, address, bits); });
    return overlap;
}

Overlap SparseBytes::overlapWith(const SparseBytes& other) const {
    Overlap overlap;
    forEachPage([&](uint64_t page, const Slot& ours) {
        const Page* const theirs = other.find(page);
        for (size_t word = 0; theirs != nullptr && word < ours->size(); ++word)
            addWord(overlap, page * kPageBytes + word * 64, (*ours)[word] & (*theirs)[word]);
    });
    return overlap;
}

bool SparseBytes::empty() const {
    bool found = false;
    forEachPage([&](uint64_t, const Slot&) { found = true; });
    return !found;
}

void SparseBytes::forEachStretch(const std::function<void(Span)>& visit) const {
    forEachPage([&](uint64_t page, const Slot& slot) {
        for (size_t word = 0; word < slot->size(); ++word) {
            const uint64_t address = page * kPageBytes + word * 64;
            check::forEachStretch((*slot)[word], [&](uint64_t first, uint64_t count) {
                visit({address + first, address + first + count});
            });
        }
    });
}

}  // namespace belay::check
