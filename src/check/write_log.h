// The plain writes of one launch to one allocation, in the order in which they were made, and which bytes each changed.
// It tells afterwards whether the cores that wrote the same bytes without an order wrote the same values.
#pragma once

#include <condition_variable>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <span>

#include "check/sparse_bytes.h"

namespace belay::check {

class WriteLog {
public:
    // Follows the writes of one core, one instruction at a time.
    class Writer {
    public:
        // Before the instruction runs, with its regions in the log's allocation. Waits for another thread that is in
        // the middle of writing any of these bytes.
        void begin(WriteLog& log, std::span<const Region* const> regions, const Stamp& stamp,
                   const RemoteClock::Pointer& known);
        // After it has run.
        void end() {
            if (log_ != nullptr) finish();
        }
        void abandon() {
            rewrites_.clear();
            end();
        }

    private:
        // A region of which some bytes may have been written before.
        struct Rewrite {
            size_t entry;
            Shape shape;
        };

        void finish();
        void findChanges(const Region& region, const std::byte* before);

        WriteLog* log_ = nullptr;
        Span entries_ = {};
        std::vector<Rewrite> rewrites_;
        std::vector<std::byte> before_;
        std::vector<uint64_t> changes_;
    };

    // A write whose values cannot be seen.
    void addUnseen(Span bytes);
    // One of which only a digest is known.
    void addDigested(Span bytes, uint64_t digest);
    // The scalar cache writes back a line of which it has stored to the `dirty` bytes.
    void addWriteBack(uint64_t line, uint64_t dirty, const Stamp& stamp, const RemoteClock::Pointer& knownAtLoad);

    // After the launch.

    // Spans all bytes of `asked` that cores with no order between them may have given different values.
    Span findDisputed(Span asked) const;
    // Those of the lines whose contents may depend on when a cache writes them back.
    std::set<uint64_t> findLossy(const std::set<uint64_t>& lines) const;
    // Gives back its memory.
    void clear();

private:
    static constexpr size_t kUnchanged = ~size_t{0};

    struct Entry {
        Shape shape;
        Stamp stamp;
        RemoteClock::Pointer known;
        // Where its bits start in `changes_`: one for each byte of its region, in the region's order.
        size_t changes = kUnchanged;
    };
    struct WriteBack {
        uint64_t dirty;
        Stamp stamp;
        RemoteClock::Pointer knownAtLoad;
    };
    class Histories;

    bool hasRoom();
    Overlap disputedOrUnseen() const;
    bool isBeingWritten(const Region& region) const;
    // Calls visit(address, whether the write changed it) for each of its bytes that lies in one of the `units`, which
    // is keyed by multiples of `unitBytes`.
    template <typename Units, typename Visit>
    void forEachByteIn(const Entry& entry, Units& units, uint64_t unitBytes, Visit&& visit) const;

    std::mutex mutex_;
    std::condition_variable writeEnded_;
    std::vector<size_t> inProgress_;
    SparseBytes written_;
    std::vector<Entry> entries_;
    std::vector<uint64_t> changes_;
    std::multimap<uint64_t, WriteBack> writeBacks_;
    std::vector<std::tuple<uint64_t, uint64_t, uint64_t>> digested_;  // begin, end and digest
    Overlap unseen_;
    std::atomic<bool> overflowed_ = false;
};

}  // namespace belay::check
