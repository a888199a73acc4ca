// What all cores have done to one device allocation.
//
// A core adds its accesses in batches, at the latest when it publishes to another core or ends. So of two ordered
// accesses the first is always here before the second, and of two unordered ones whichever comes last finds the other.
#pragma once

#include <mutex>
#include <span>

#include "check/access_list.h"
#include "check/conflicts.h"
#include "check/stream_history.h"
#include "check/write_log.h"
#include "check/written_memory.h"

namespace belay::check {

class SharedShadow {
public:
    // `onlyThroughCache` says that the accesses are ordered, but the cache line was loaded too early.
    using OnConflict =
        std::function<void(const Record& ours, const Stamp& theirs, const Overlap&, bool onlyThroughCache)>;

    SharedShadow(const machine::Allocation& allocation, std::shared_ptr<WrittenBlocks> written)
        : allocation_(allocation), written_(std::move(written)) {}

    const machine::Allocation& allocation() const { return allocation_; }
    WrittenBlocks& written() const { return *written_; }
    WriteLog& log() { return log_; }

    // `last` says that the core has ended, so nothing can ever be ordered after these accesses.
    // Other cores can only learn of all scalar accesses from `scalarBatch` on, or of none.
    void add(CoreId core, std::span<const Record* const> records, bool last, Epoch scalarBatch,
             const OnConflict& onConflict);
    // The core has ended without ever publishing: its earlier batches are as good as last ones.
    void retire(CoreId core);

    // From within `onConflict`: two cores write the same bytes or cache line. How grave that is depends on the values.
    void noteOverwrite(Kind kind, const Conflict& conflict);
    // After the launch.
    void reportOverwrites(Findings& findings);

    bool wasWritten() const { return wasWritten_; }
    std::vector<Touch> touches() const;

private:
    struct Holder {
        CoreId core;
        Lane lane;
        Use use;
        IntervalShadow shadow = {};
    };

    // Of one kind, between two sites.
    struct Overwrites {
        Conflict shown;
        uint64_t count = 0;
        Overlap bytes = {};
        std::set<uint64_t> lines = {};
    };

    void check(CoreId core, const Record& record, const OnConflict& onConflict);

    const machine::Allocation allocation_;
    const std::shared_ptr<WrittenBlocks> written_;
    WriteLog log_;
    std::mutex mutex_;
    std::map<std::tuple<Kind, CallSite, CallSite>, Overwrites> overwrites_;
    bool wasWritten_ = false;
    std::vector<Holder> holders_;
    // One access of each use for a byte is enough here, whichever core made it.
    IntervalShadow neverOrdered_[kUseCount];
};

}  // namespace belay::check
