// A set of addresses within one allocation or buffer. A page that is in it in part takes a bit for each byte.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "check/shape.h"

namespace belay::check {

class SparseBytes {
public:
    // These two return whether any of the bytes was in the set already.
    bool add(Span bytes);
    bool add(const Region& region);
    void add(const SparseBytes& other);
    void remove(const SparseBytes& other);

    bool hasAny(const Region& region) const;
    Overlap overlapWith(const Region& region) const;
    Overlap overlapWith(const SparseBytes& other) const;
    bool empty() const;
    // In order of address. A stretch may go on in the next one.
    void forEachStretch(const std::function<void(Span)>& visit) const;

private:
    static constexpr uint64_t kPageBytes = 4096;
    static constexpr uint64_t kPagesPerChunk = 128;

    using Page = std::array<uint64_t, kPageBytes / 64>;
    struct FreeUnlessFull {
        void operator()(Page* page) const;
    };
    // Null for an empty page. Those that were added whole are one shared page.
    using Slot = std::unique_ptr<Page, FreeUnlessFull>;
    using Chunk = std::array<Slot, kPagesPerChunk>;

    static Page* fullPage();
    const Page* find(uint64_t page) const;
    Slot& slotOf(uint64_t page);
    // Calls visit(page, slot) for those that are not null.
    template <typename Visit>
    void forEachPage(Visit&& visit) const;
    // Calls visit(address of 64 bytes, those of them that are in both the set and the region).
    template <typename Visit>
    void forEachCommonWord(const Region& region, Visit&& visit) const;

    std::vector<std::unique_ptr<Chunk>> chunks_;
    uint64_t firstChunk_ = 0;
};

}  // namespace belay::check
