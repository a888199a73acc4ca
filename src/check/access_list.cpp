#include "check/access_list.h"

#include <utility>

namespace belay::check {

Record& AccessList::takeUnused() {
    if (unused_ == nullptr) {
        const size_t count = std::clamp<size_t>(size_, 4, 64);
        Record* const records = storage_.emplace_back(new Record[count]).get();
        for (size_t i = count; i-- > 0;) records[i].next = std::exchange(unused_, &records[i]);
    }
    return *std::exchange(unused_, unused_->next);
}

Record& AccessList::add(const Region& region, Span hull, const Stamp& stamp) {
    Record& record = takeUnused();
    record.shape = Shape(region, hull);
    record.stamp = stamp;
    link(record);
    if (++size_ * size_t{2} > index_.size()) {
        index_.assign(index_.size() * 4, nullptr);
        unusedHashBits_ -= 2;
        for (Record* each = ends_.newer; each != &ends_; each = each->newer) addToIndex(*each);
    } else {
        addToIndex(record);
    }
    return record;
}

void AccessList::addToIndex(Record& record) {
    record.next = std::exchange(index_[slotOf(record.shape.hull())], &record);
}

void AccessList::unindex(const Record& record) {
    Record** link = &index_[slotOf(record.shape.hull())];
    while (*link != &record) link = &(*link)->next;
    *link = record.next;
}

Record* AccessList::extendNewest(const Region& region, Span hull, const Stamp& stamp) {
    Record& newest = *ends_.older;
    if (size_ == 0 || newest.stamp != stamp) return nullptr;
    unindex(newest);
    const bool extended = newest.shape.extend(region.isOneRun(), hull);
    addToIndex(newest);
    return extended ? &newest : nullptr;
}

void AccessList::keepNewest(size_t count, Epoch knownToAll) {
    for (; size_ > count; --size_) {
        Record& oldest = *ends_.newer;
        if (oldest.stamp.epoch > knownToAll) old_.add(oldest.shape, oldest.stamp);
        unindex(oldest);
        unlink(oldest);
        oldest.next = std::exchange(unused_, &oldest);
    }
}

void AccessList::takeUnshared(std::vector<const Record*>& records) {
    const auto first = static_cast<ptrdiff_t>(records.size());
    for (Record* record = ends_.older; !record->shared; record = record->older) {
        record->shared = true;
        records.push_back(record);
    }
    std::reverse(records.begin() + first, records.end());
}

}  // namespace belay::check
