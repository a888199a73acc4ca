#include "check/interval_shadow.h"

#include <map>
#include <ranges>
#include <tuple>
#include <unordered_map>

namespace belay::check {
namespace {

constexpr size_t kMostCompared = 64;
constexpr uint64_t kRunsWorthKeeping = 4;
constexpr size_t kSmallestCrowd = 64;
constexpr size_t kMostCrowds = 32;

bool isSmall(const Shape& shape) { return shape.isOneRun() && shape.hull().end - shape.hull().begin <= 64; }

// A shadow of known epochs is one core's. In the others, which core made an access matters only to its report.
using CrowdKey = std::tuple<Epoch, machine::CallSite, Lane, bool>;

CrowdKey crowdKeyOf(const Stamp& stamp) { return {stamp.epoch, stamp.site, stamp.lane, stamp.handshake}; }

// Keeps the last of each set of equal shapes.
void dropRepeats(std::vector<std::pair<Shape, Stamp>>& accesses) {
    std::unordered_map<uint64_t, size_t> latestAt;
    size_t kept = accesses.size();
    for (size_t i = accesses.size(); i-- > 0;) {
        const Shape& shape = accesses[i].first;
        const auto [latest, isNew] = latestAt.try_emplace(shape.hull().begin * 31 + shape.hull().end, kept - 1);
        if (!isNew && accesses[latest->second].first.matches(shape.region(), shape.hull())) continue;
        if (--kept != i) accesses[kept] = std::move(accesses[i]);
    }
    accesses.erase(accesses.begin(), accesses.begin() + static_cast<ptrdiff_t>(kept));
}

}  // namespace

void IntervalShadow::add(const Shape& shape, const Stamp& stamp) {
    hull_ = {std::min(hull_.begin, shape.hull().begin), std::max(hull_.end, shape.hull().end)};
    newest_ = std::max(newest_, stamp.epoch);
    if (inLog_) shape.isOneRun() ? inLog_->add(shape.hull()) : inLog_->add(shape.region());
    const bool continues = !log_.empty() && log_.back().second == stamp;
    if (continues && log_.back().first.extend(shape.isOneRun(), shape.hull())) return;
    log_.emplace_back(shape, stamp);
    if (log_.size() >= logLimit_) shortenLog();
}

void IntervalShadow::shortenLog() {
    gatherCrowds();
    dropRepeats(log_);
    if (log_.size() <= logLimit_ / 2) return;
    uint64_t runs = 0;
    for (const auto& [shape, stamp] : log_) runs += shape.isOneRun() ? 1 : shape.region().bytes() / shape.region().run;
    // Accesses of many runs take less room as they are.
    if (runs <= kRunsWorthKeeping * log_.size()) return settle();
    logLimit_ *= 2;
}

void IntervalShadow::gatherCrowds() {
    std::map<CrowdKey, size_t> sizes;
    const auto forEachSmall = [&](auto&& visit) {
        auto size = sizes.end();
        for (auto& access : log_) {
            if (!isSmall(access.first)) continue;
            const CrowdKey key = crowdKeyOf(access.second);
            if (size == sizes.end() || size->first != key) size = sizes.try_emplace(key).first;
            visit(access, size->second);
        }
    };
    forEachSmall([](const auto&, size_t& size) { ++size; });
    forEachSmall([&](std::pair<Shape, Stamp>& access, size_t size) {
        if (size >= kSmallestCrowd) crowdOf(access.second).add(std::exchange(access.first, Shape(Span{})).hull());
    });
    std::erase_if(log_, [](const auto& access) { return access.first.hull().end == 0; });
}

SparseBytes& IntervalShadow::crowdOf(const Stamp& stamp) {
    for (Crowd& crowd : crowds_ | std::views::reverse) {
        if (crowdKeyOf(crowd.stamp) != crowdKeyOf(stamp)) continue;
        if (crowd.stamp.core != stamp.core) crowd.stamp.core = kSomeCore;
        return crowd.bytes;
    }
    if (crowds_.size() == kMostCrowds) {
        crowds_[0].bytes.forEachStretch([&](Span bytes) { oldCrowds_.assign(bytes, crowds_[0].stamp); });
        crowds_.erase(crowds_.begin());
    }
    Crowd& crowd = crowds_.emplace_back(Crowd{stamp, {}});
    crowd.stamp.threadShift = Stamp::kNoThread;
    return crowd.bytes;
}

void IntervalShadow::absorb(IntervalShadow& other) {
    const auto neverKnown = [](Stamp stamp) {
        stamp.epoch = kNeverKnown;
        return stamp;
    };
    for (const StampMap* map : {&other.oldCrowds_, &other.settled_})
        map->forEachIn(other.hull_, [&](Span bytes, const Stamp& stamp) { add(Shape(bytes), neverKnown(stamp)); });
    for (const auto& [shape, stamp] : other.log_) add(shape, neverKnown(stamp));
    for (const Crowd& crowd : other.crowds_) crowdOf(neverKnown(crowd.stamp)).add(crowd.bytes);
    hull_ = {std::min(hull_.begin, other.hull_.begin), std::max(hull_.end, other.hull_.end)};
    newest_ = kNeverKnown;
    other = {};
}

void IntervalShadow::settle() {
    for (const auto& access : log_) {
        access.first.region().forEachRun([&](uint64_t at, uint64_t bytes) {
            settled_.assign({at, at + bytes}, access.second);
        });
    }
    log_.clear();
    inLog_.reset();
}

bool IntervalShadow::logMayTouch(const Region& region, Span hull) {
    if (!inLog_ && log_.size() <= kMostCompared) {
        return std::ranges::any_of(log_, [&](const auto& access) {
            return access.first.hull().overlaps(hull) && overlapOf(access.first.region(), region).bytes > 0;
        });
    }
    if (!inLog_) {
        inLog_.emplace();
        for (const auto& [shape, stamp] : log_) inLog_->add(shape.region());
    }
    return inLog_->hasAny(region);
}

void IntervalShadow::forEachOverlap(const Region& region, Span hull, Epoch known, const Visitor& visit) {
    if (newest_ <= known || !mayOverlap(hull)) return;
    if (logMayTouch(region, hull)) settle();

    std::map<std::pair<CoreId, machine::CallSite>, std::pair<Stamp, Overlap>> found;
    const auto overlapBy = [&](const Stamp& stamp) -> Overlap& {
        auto& [newest, overlap] = found[{stamp.core, stamp.site}];
        if (stamp.epoch > newest.epoch) newest = stamp;
        return overlap;
    };
    for (const Crowd& crowd : crowds_) {
        if (crowd.stamp.epoch > known && crowd.bytes.hasAny(region))
            overlapBy(crowd.stamp) = crowd.bytes.overlapWith(region);
    }
    const StampMap::Visitor note = [&](Span bytes, const Stamp& stamp) {
        if (stamp.epoch > known) overlapBy(stamp).add(bytes.begin, bytes.end);
    };
    for (const StampMap* map : {&oldCrowds_, &settled_}) {
        if (map->hasAny(hull))
            region.forEachRun([&](uint64_t at, uint64_t bytes) { map->forEachIn({at, at + bytes}, note); });
    }
    for (const auto& [who, access] : found) visit(access.first, access.second);
}

void IntervalShadow::sortInto(const std::function<SparseBytes&(const Stamp&)>& setOf) const {
    for (const StampMap* map : {&oldCrowds_, &settled_})
        map->forEachIn(hull_, [&](Span bytes, const Stamp& stamp) { setOf(stamp).add(bytes); });
    for (const auto& [shape, stamp] : log_) setOf(stamp).add(shape.region());
    for (const Crowd& crowd : crowds_) setOf(crowd.stamp).add(crowd.bytes);
}

}  // namespace belay::check
