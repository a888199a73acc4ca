#include "check/access_list.h"

#include <utility>

namespace belay::check {

Record& AccessList::add(const Region& region, Span hull, const Stamp& stamp) {
    auto index = static_cast<uint16_t>(records_.size());
    if (unused_.empty()) {
        records_.push_back({{region, hull}, stamp});
    } else {
        index = unused_.back();
        unused_.pop_back();
        records_[index] = {{region, hull}, stamp};
    }
    link(index);
    if (++size_ * size_t{2} > index_.size()) {
        index_.assign(std::max<size_t>(32, index_.size() * 4), kNone);
        for (uint16_t i = oldest_; i != kNone; i = records_[i].newer) addToIndex(i);
    } else {
        addToIndex(index);
    }
    return records_[index];
}

void AccessList::addToIndex(uint16_t index) {
    records_[index].nextInSlot = std::exchange(index_[slotOf(records_[index].shape.hull())], index);
}

void AccessList::unindex(uint16_t index) {
    uint16_t* link = &index_[slotOf(records_[index].shape.hull())];
    while (*link != index) link = &records_[*link].nextInSlot;
    *link = records_[index].nextInSlot;
}

Record* AccessList::extendNewest(const Region& region, Span hull, const Stamp& stamp) {
    if (newest_ == kNone || records_[newest_].stamp != stamp) return nullptr;
    unindex(newest_);
    const bool extended = records_[newest_].shape.extend(region.isOneRun(), hull);
    addToIndex(newest_);
    return extended ? &records_[newest_] : nullptr;
}

void AccessList::keepNewest(size_t count, Epoch knownToAll) {
    for (; size_ > count; --size_) {
        const uint16_t index = oldest_;
        if (records_[index].stamp.epoch > knownToAll) old_.add(records_[index].shape, records_[index].stamp);
        unindex(index);
        unlink(index);
        unused_.push_back(index);
    }
}

void AccessList::takeUnshared(std::vector<const Record*>& records) {
    const auto first = static_cast<ptrdiff_t>(records.size());
    for (uint16_t i = newest_; i != kNone && !records_[i].shared; i = records_[i].older) {
        records_[i].shared = true;
        records.push_back(&records_[i]);
    }
    std::reverse(records.begin() + first, records.end());
}

}  // namespace belay::check
