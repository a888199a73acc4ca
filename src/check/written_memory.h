// Which bytes of device memory hold nothing that the program meant: those that nobody has written since they were
// allocated, and those that were copied or computed from such.
//
// A store through a pointer that has lost its address space is not seen, so a byte counts as undefined only while it
// keeps the value that it had.
#pragma once

#include <atomic>
#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <unordered_map>

#include "check/shape.h"
#include "machine/core_memory.h"
#include "machine/global_memory.h"
#include "os/fork_safe.h"

namespace belay::check {

// One allocation, byte by byte. Thread-safe.
class WrittenBlocks {
public:
    // The call that stored undefined values.
    struct Origin {
        machine::CallSite site;
        const char* api;
        // Where a kernel first read those values. Null for a copy of the host's.
        std::shared_ptr<const std::vector<machine::Site>> cause = {};
    };

    WrittenBlocks(const machine::Allocation& allocation, unsigned char newByte);

    // Whether the user has asked for new memory to be zeros, so that a result is what it was meant to be.
    bool startsAsZeros() const { return newByte_ == 0; }

    // Before the bytes are stored.
    void mark(Span bytes);
    void markRegion(const Region& region);
    // After `mark`, for those of its bytes whose values are undefined.
    void markUndefined(Span bytes, const std::byte* values, const Origin& origin);

    // False only if none of the bytes is undefined.
    bool mayHoldUndefined(Span bytes) const;
    // A quick answer for all that the program asked for. It may be false though nothing is undefined.
    bool isWhollyDefined() const { return complete_ && !hasPages_; }
    // Whether any of the bytes was undefined while they had these values.
    bool wereUndefined(Span bytes, const std::byte* values) const;
    // Calls visit(stretch, how far into the region it begins), in the region's order.
    void forEachUndefined(const Region& region, const std::function<void(Span, uint64_t)>& visit);
    Overlap undefinedIn(const Region& region);
    // Of an undefined byte. Nothing if it was never written.
    std::optional<Origin> originOf(uint64_t address) const;

private:
    static constexpr uint64_t kPageBytes = 1024;

    // Undefined values that were stored.
    struct Page {
        uint64_t bits[kPageBytes / 64] = {};
        std::byte values[kPageBytes] = {};
        Origin origin = {};
    };

    // From calloc, so that the bits of a huge allocation cost nothing until they are used.
    using Bitmap = std::unique_ptr<uint64_t[], decltype(&std::free)>;

    // A line is 64 aligned bytes, and these take and give one bit for each.
    void markInLine(uint64_t line, uint64_t bits);
    uint64_t unmarkedInLine(uint64_t line) const;
    uint64_t undefinedInLine(uint64_t line, uint64_t wanted) const;
    Span offsetsOf(Span bytes) const { return {bytes.begin - allocation_.begin, bytes.end - allocation_.begin}; }
    bool allMarked(Span offsets) const;
    void forgetStored(Span offsets);

    machine::Allocation allocation_;
    unsigned char newByte_;
    // All that the program asked for is written. The padding may not be.
    std::atomic<bool> complete_ = false;
    Bitmap wholeLines_;
    Bitmap bytes_;  // of the lines that are written in part
    std::atomic<bool> hasPages_ = false;
    mutable os::ForkSafe<> mutex_;
    std::map<uint64_t, Page> pages_;
};

class WrittenMemory {
public:
    // `newByte` is what new memory is filled with.
    explicit WrittenMemory(unsigned char newByte = machine::kPoison) : newByte_(newByte) {}

    std::shared_ptr<WrittenBlocks> of(const machine::Allocation& allocation);
    void forget(const machine::Allocation& allocation);

private:
    unsigned char newByte_;
    os::ForkSafe<> mutex_;
    std::unordered_map<uint64_t, std::shared_ptr<WrittenBlocks>> byId_;
};

}  // namespace belay::check
