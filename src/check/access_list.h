// The accesses that one lane has made in one way to one buffer or allocation, newest first.
//
// A well-ordered kernel has only a few accesses that another pipe does not know to have finished, so a check looks at
// those few and costs nothing per byte. An access to the same bytes as an earlier one replaces it, and whatever grows
// old without becoming known moves to an IntervalShadow.
#pragma once

#include "check/interval_shadow.h"

namespace belay::check {

struct Record {
    Shape shape;
    Stamp stamp;
    // For global memory: what was known of other cores at the access, and when its cache line was loaded.
    RemoteClock::Pointer remote = {};
    RemoteClock::Pointer remoteAtLoad = {};
    bool shared = true;  // false until other cores can see it
    uint16_t older = 0;
    uint16_t newer = 0;
    uint16_t nextInSlot = 0;
};

class AccessList {
public:
    bool full() const { return size_ >= kMaxRecords; }
    const Record* newest() const { return newest_ != kNone ? &records_[newest_] : nullptr; }

    // The record of an earlier access to exactly these bytes.
    Record* find(const Region& region, Span hull) {
        for (uint16_t i = index_.empty() ? kNone : index_[slotOf(hull)]; i != kNone; i = records_[i].nextInSlot) {
            if (records_[i].shape.matches(region, hull)) return &records_[i];
        }
        return nullptr;
    }
    void renew(Record& record, const Stamp& stamp) {
        record.stamp = stamp;
        const auto index = static_cast<uint16_t>(&record - records_.data());
        if (index == newest_) return;
        unlink(index);
        link(index);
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
        for (uint16_t i = newest_; i != kNone && records_[i].stamp.epoch > known; i = records_[i].older, ++seen) {
            const Record& record = records_[i];
            if (!record.shape.hull().overlaps(hull)) continue;
            if (const Overlap overlap = overlapOf(record.shape.region(), region); overlap.bytes > 0)
                visit(record.stamp, overlap);
        }
        if (old_.newest() > known && old_.mayOverlap(hull)) old_.forEachOverlap(region, hull, known, visit);
        return seen;
    }

    // Appends the records that other cores cannot see yet, oldest first, and marks them as shared.
    void takeUnshared(std::vector<const Record*>& records);

    static constexpr size_t kMaxRecords = 1024;

private:
    static constexpr uint16_t kNone = UINT16_MAX;

    size_t slotOf(Span hull) const {
        return ((hull.begin * 0x9E3779B1 + hull.end) * 0x9E3779B97F4A7C15 >> 40) & (index_.size() - 1);
    }
    void link(uint16_t index) {
        records_[index].older = newest_;
        records_[index].newer = kNone;
        (newest_ != kNone ? records_[newest_].newer : oldest_) = index;
        newest_ = index;
    }
    void unlink(uint16_t index) {
        const Record& record = records_[index];
        (record.older != kNone ? records_[record.older].newer : oldest_) = record.newer;
        (record.newer != kNone ? records_[record.newer].older : newest_) = record.older;
    }
    void addToIndex(uint16_t index);
    void unindex(uint16_t index);

    uint16_t newest_ = kNone;
    uint16_t oldest_ = kNone;
    uint16_t size_ = 0;
    std::vector<Record> records_;
    std::vector<uint16_t> index_;  // by hull
    std::vector<uint16_t> unused_;
    IntervalShadow old_;
};

}  // namespace belay::check
