// The accesses that one lane has made in one way to one buffer or allocation, newest first.
//
// A well-ordered kernel has only a few accesses that another pipe does not know to have finished, so a check looks at
// those few and costs nothing per byte. An access to the same bytes as an earlier one replaces it, and whatever grows
// old without becoming known moves to an IntervalShadow.
#pragma once

#include "check/interval_shadow.h"

namespace belay::check {

struct Record {
    Shape shape = Shape(Span{});
    Record* older = this;
    Record* newer = this;
    Record* next = nullptr;  // in its slot of the index, or among the unused
    Stamp stamp = {};
    bool shared = true;  // false until other cores can see it
    // For global memory: what was known of other cores at the access, and when its cache line was loaded.
    RemoteClock::Pointer remote = {};
    RemoteClock::Pointer remoteAtLoad = {};
};

class AccessList {
public:
    static constexpr size_t kMaxRecords = 1024;

    AccessList() : index_(size_t{1} << kFirstIndexBits) {}
    AccessList(const AccessList&) = delete;
    AccessList& operator=(const AccessList&) = delete;

    bool full() const { return size_ >= kMaxRecords; }
    const Record* newest() const { return size_ != 0 ? ends_.older : nullptr; }

    // The record of an earlier access to exactly these bytes.
    [[gnu::always_inline]] Record* find(const Region& region, Span hull) {
        Record* record = index_[slotOf(hull)];
        while (record != nullptr && !record->shape.matches(region, hull)) record = record->next;
        return record;
    }
    [[gnu::always_inline]] Record* findRun(Span run) {
        Record* record = index_[slotOf(run)];
        while (record != nullptr && !record->shape.isRun(run)) record = record->next;
        return record;
    }
    [[gnu::always_inline]] void renew(Record& record, const Stamp& stamp) {
        record.stamp = stamp;
        makeNewest(record);
    }
    [[gnu::always_inline]] void makeNewest(Record& record) {
        if (&record == ends_.older) return;
        unlink(record);
        link(record);
    }
    Record& add(const Region& region, Span hull, const Stamp& stamp);
    // The newest record, grown by the region, if that follows on from it under the same stamp.
    Record* extendNewest(const Region& region, Span hull, const Stamp& stamp);

    // Keeps the newest `count` records. Of the others it remembers those after `knownToAll`.
    void keepNewest(size_t count, Epoch knownToAll);

    // Calls visit(stamp, overlap) for accesses after `known` that share bytes with the region. Returns how many records
    // it had to look at.
    template <typename Visit>
    size_t forEachOverlap(const Region& region, Span hull, Epoch known, Visit&& visit) {
        size_t seen = 0;
        for (const Record* record = ends_.older; record->stamp.epoch > known; record = record->older, ++seen) {
            if (!record->shape.hull().overlaps(hull)) continue;
            if (const Overlap overlap = overlapOf(record->shape.region(), region); overlap.bytes > 0)
                visit(record->stamp, overlap);
        }
        if (old_.newest() > known && old_.mayOverlap(hull)) old_.forEachOverlap(region, hull, known, visit);
        return seen;
    }

    // Whether a look at the newest few records shows that no access after `known` comes near these bytes.
    bool plainlyMisses(Span hull, Epoch known) const {
        constexpr int kMostLooks = 16;
        int looks = 0;
        for (const Record* record = ends_.older; record->stamp.epoch > known; record = record->older) {
            if (record->shape.hull().overlaps(hull) || ++looks > kMostLooks) return false;
        }
        return old_.newest() <= known || !old_.mayOverlap(hull);
    }

    // Appends the records that other cores cannot see yet, oldest first, and marks them as shared.
    void takeUnshared(std::vector<const Record*>& records);

private:
    static constexpr uint32_t kFirstIndexBits = 5;

    size_t slotOf(Span hull) const { return (hull.begin * 2 + hull.end) * 0x9E3779B97F4A7C15 >> unusedHashBits_; }
    void link(Record& record) {
        record.older = ends_.older;
        record.newer = &ends_;
        ends_.older->newer = &record;
        ends_.older = &record;
    }
    static void unlink(const Record& record) {
        record.older->newer = record.newer;
        record.newer->older = record.older;
    }
    Record& takeUnused();
    void addToIndex(Record& record);
    void unindex(const Record& record);

    std::vector<Record*> index_;  // by hull
    uint32_t unusedHashBits_ = 64 - kFirstIndexBits;
    uint32_t size_ = 0;
    // Closes the ring: its `older` is the newest record. It is shared and of epoch 0, so every walk stops at it.
    Record ends_;
    Record* unused_ = nullptr;
    std::vector<std::unique_ptr<Record[]>> storage_;
    IntervalShadow old_;
};

}  // namespace belay::check
