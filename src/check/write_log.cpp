#include "check/write_log.h"

#include <cstring>
#include <utility>

#include "check/byte_set.h"
#include "machine/instruction.h"

namespace belay::check {
namespace {

// Past these the log stops, and any values count as different.
constexpr size_t kMostEntries = size_t{1} << 17;
constexpr size_t kMostChangedBytes = size_t{16} << 20;

constexpr uint64_t kPageBytes = 4096;

const std::byte* bytesAt(uint64_t address) { return reinterpret_cast<const std::byte*>(address); }

bool knows(const RemoteClock::Pointer& clock, const Stamp& stamp) {
    return RemoteClock::knows(clock.get(), stamp.core, laneOf(pipeOf(stamp.lane)), stamp.epoch);
}

// One bit for each of up to eight bytes that differ.
uint64_t differences(const std::byte* a, const std::byte* b, size_t count) {
    uint64_t x = 0;
    uint64_t y = 0;
    std::memcpy(&x, a, count);
    std::memcpy(&y, b, count);
    return nonZeroBytes(x ^ y);
}

}  // namespace

void WriteLog::Writer::begin(WriteLog& log, std::span<const Region* const> regions, const Stamp& stamp,
                             const RemoteClock::Pointer& known) {
    if (log.overflowed_) return;
    rewrites_.clear();
    std::unique_lock lock(log.mutex_);
    const auto isBusy = [&](const Region* region) { return log.isBeingWritten(*region); };
    log.writeEnded_.wait(lock, [&] { return std::ranges::none_of(regions, isBusy); });
    if (!log.hasRoom()) return;
    log_ = &log;
    entries_ = {log.entries_.size(), log.entries_.size() + regions.size()};
    for (const Region* region : regions) {
        const size_t index = log.entries_.size();
        const Shape& shape = log.entries_.emplace_back(Entry{Shape(*region, region->hull()), stamp, known}).shape;
        log.inProgress_.push_back(index);
        if (!log.written_.add(*region)) continue;
        if (region->bytes() <= kMostChangedBytes) {
            rewrites_.push_back({index, shape});
        } else {
            log.unseen_.add(shape.hull().begin, shape.hull().end);
        }
    }
    lock.unlock();
    before_.clear();
    for (const Rewrite& rewrite : rewrites_) {
        rewrite.shape.region().forEachRun(
            [&](uint64_t at, uint64_t bytes) { before_.insert(before_.end(), bytesAt(at), bytesAt(at + bytes)); });
    }
}

// Leaves `changes_` empty if there are none.
void WriteLog::Writer::findChanges(const Region& region, const std::byte* before) {
    changes_.clear();
    const uint64_t words = region.bytes() / 64 + 2;
    uint64_t position = 0;
    region.forEachRun([&](uint64_t at, uint64_t bytes) {
        const uint64_t start = std::exchange(position, position + bytes);
        if (std::memcmp(bytesAt(at), before + start, bytes) == 0) return;
        changes_.resize(words);
        const auto note = [&](uint64_t offset, size_t count) {
            const uint64_t bit = start + offset;
            const uint64_t bits = differences(bytesAt(at + offset), before + bit, count);
            changes_[bit / 64] |= bits << (bit % 64);
            changes_[bit / 64 + 1] |= bits >> 1 >> (63 - bit % 64);
        };
        for (uint64_t offset = 0; offset + 8 <= bytes; offset += 8) note(offset, 8);
        if (bytes % 8 != 0) note(bytes - bytes % 8, bytes % 8);
    });
}

void WriteLog::Writer::finish() {
    WriteLog& log = *log_;
    const std::byte* before = before_.data();
    for (const Rewrite& rewrite : rewrites_) {
        const Region region = rewrite.shape.region();
        findChanges(region, std::exchange(before, before + region.bytes()));
        if (changes_.empty()) continue;
        const std::lock_guard lock(log.mutex_);
        log.changes_.insert(log.changes_.end(), changes_.begin(), changes_.end());
        log.entries_[rewrite.entry].changes = log.changes_.size() - changes_.size();
    }
    log_ = nullptr;
    const std::lock_guard lock(log.mutex_);
    std::erase_if(log.inProgress_, [&](size_t index) { return index >= entries_.begin && index < entries_.end; });
    log.writeEnded_.notify_all();
}

void WriteLog::clear() {
    written_ = {};
    entries_ = std::vector<Entry>();
    changes_ = std::vector<uint64_t>();
    writeBacks_.clear();
    digested_ = {};
}

bool WriteLog::hasRoom() {
    if (entries_.size() + writeBacks_.size() + digested_.size() >= kMostEntries ||
        changes_.size() * 64 > kMostChangedBytes)
        overflowed_ = true;
    return !overflowed_;
}

bool WriteLog::isBeingWritten(const Region& region) const {
    const Span hull = region.hull();
    return std::ranges::any_of(inProgress_, [&](size_t index) {
        const Shape& other = entries_[index].shape;
        return other.hull().overlaps(hull) && overlapOf(other.region(), region).bytes != 0;
    });
}

void WriteLog::addUnseen(Span bytes) {
    const std::lock_guard lock(mutex_);
    unseen_.add(bytes.begin, bytes.end);
}

void WriteLog::addDigested(Span bytes, uint64_t digest) {
    if (overflowed_) return;
    const std::lock_guard lock(mutex_);
    if (hasRoom()) digested_.emplace_back(bytes.begin, bytes.end, digest);
}

// A digest can be compared only with another of the same bytes.
Overlap WriteLog::disputedOrUnseen() const {
    Overlap disputed = unseen_;
    std::vector sorted = digested_;
    std::ranges::sort(sorted);
    uint64_t reached = 0;
    for (size_t i = 0; i < sorted.size(); ++i) {
        const auto [begin, end, digest] = sorted[i];
        const bool differs = begin < reached && sorted[i] != sorted[i - 1];
        if (differs || !entries_.empty() || !writeBacks_.empty()) disputed.add(begin, end);
        reached = std::max(reached, end);
    }
    return disputed;
}

void WriteLog::addWriteBack(uint64_t line, uint64_t dirty, const Stamp& stamp,
                            const RemoteClock::Pointer& knownAtLoad) {
    if (overflowed_) return;
    const std::lock_guard lock(mutex_);
    if (hasRoom()) writeBacks_.emplace(line, WriteBack{dirty, stamp, knownAtLoad});
}

template <typename Units, typename Visit>
void WriteLog::forEachByteIn(const Entry& entry, Units& units, uint64_t unitBytes, Visit&& visit) const {
    uint64_t position = 0;
    entry.shape.region().forEachRun([&](uint64_t begin, uint64_t bytes) {
        const uint64_t end = begin + bytes;
        for (auto unit = units.lower_bound(begin - begin % unitBytes); unit != units.end() && unit->first < end;
             ++unit) {
            for (uint64_t at = std::max(begin, unit->first); at < std::min(end, unit->first + unitBytes); ++at) {
                const uint64_t bit = position + at - begin;
                const bool changed =
                    entry.changes != kUnchanged && ((changes_[entry.changes + bit / 64] >> (bit % 64)) & 1) != 0;
                visit(unit->second, at, changed);
            }
        }
        position += bytes;
    });
}

// What has happened to a byte: who has written its present value, and who wrote the one before. If all of the first
// are ordered after all of the second at every change, then writes that have no order are of one value.
class WriteLog::Histories {
public:
    static constexpr uint32_t kUnwritten = 0;
    static constexpr uint32_t kDisputed = 1;

    // The history of a byte after one more write. Bytes that had the same history share the new one.
    uint32_t after(uint32_t history, const Entry& write, bool changed) {
        if (history == kDisputed) return history;
        if (std::exchange(current_, &write) != &write) made_.clear();
        const auto [made, isNew] = made_.try_emplace({history, changed});
        if (isNew) made->second = extend(history, write, changed);
        return made->second;
    }

private:
    struct Node {
        const Entry* write;
        uint32_t sameValue;
        uint32_t earlierValue;
    };

    uint32_t extend(uint32_t history, const Entry& write, bool changed) {
        Node node{&write, changed ? kUnwritten : history, changed ? history : nodes_[history].earlierValue};
        for (uint32_t other = node.earlierValue; other != kUnwritten; other = nodes_[other].sameValue) {
            const Stamp& theirs = nodes_[other].write->stamp;
            if (theirs.core != write.stamp.core && !knows(write.known, theirs)) return kDisputed;
        }
        // Whatever is ordered after this write is ordered after those that it follows.
        while (node.sameValue != kUnwritten && follows(write, nodes_[node.sameValue].write->stamp))
            node.sameValue = nodes_[node.sameValue].sameValue;
        nodes_.push_back(node);
        return static_cast<uint32_t>(nodes_.size() - 1);
    }

    static bool follows(const Entry& write, const Stamp& other) {
        return (other.core == write.stamp.core && other.lane == write.stamp.lane) || knows(write.known, other);
    }

    std::vector<Node> nodes_ = std::vector<Node>(kDisputed + 1);
    const Entry* current_ = nullptr;
    std::map<std::pair<uint32_t, bool>, uint32_t> made_;
};

Span WriteLog::findDisputed(Span asked) const {
    if (overflowed_) return asked;
    // Only bytes that some write changed can be in dispute.
    std::map<uint64_t, std::vector<uint32_t>> pages;
    for (const Entry& entry : entries_) {
        if (entry.changes == kUnchanged) continue;
        entry.shape.region().forEachRun([&](uint64_t begin, uint64_t bytes) {
            const uint64_t first = std::max(begin, asked.begin);
            const uint64_t end = std::min(begin + bytes, asked.end);
            for (uint64_t page = first - first % kPageBytes; first < end && page < end; page += kPageBytes)
                pages.try_emplace(page, kPageBytes, Histories::kUnwritten);
        });
    }
    Histories histories;
    Overlap disputed = disputedOrUnseen();
    for (const Entry& entry : entries_) {
        forEachByteIn(entry, pages, kPageBytes, [&](std::vector<uint32_t>& page, uint64_t at, bool changed) {
            uint32_t& history = page[at % kPageBytes];
            history = histories.after(history, entry, changed);
            if (history == Histories::kDisputed) disputed.add(at, at + 1);
        });
    }
    return disputed.span;
}

// A line is safe if each cache has itself stored every byte that anyone writes meanwhile, and all have one value.
std::set<uint64_t> WriteLog::findLossy(const std::set<uint64_t>& lines) const {
    if (overflowed_ || lines.empty()) return lines;
    constexpr uint64_t kLineBytes = machine::kCacheLineBytes;
    struct Facts {
        std::vector<const WriteBack*> writeBacks;
        uint64_t written = 0;
        bool varies = false;
        const Entry* last = nullptr;
        bool lastMatters = false;
    };
    std::map<uint64_t, Facts> facts;
    for (const uint64_t line : lines) {
        Facts& ofLine = facts[line];
        for (auto [each, end] = writeBacks_.equal_range(line); each != end; ++each)
            ofLine.writeBacks.push_back(&each->second);
    }
    for (const Entry& entry : entries_) {
        const auto precedes = [&](const WriteBack* back) { return knows(back->knownAtLoad, entry.stamp); };
        const auto follows = [&](const WriteBack* back) { return knows(entry.known, back->stamp); };
        forEachByteIn(entry, facts, kLineBytes, [&](Facts& line, uint64_t at, bool changed) {
            if (std::exchange(line.last, &entry) != &entry) {
                line.lastMatters =
                    pipeOf(entry.stamp.lane) == Pipe::S ||
                    !(std::ranges::all_of(line.writeBacks, precedes) || std::ranges::all_of(line.writeBacks, follows));
            }
            const uint64_t bit = line.lastMatters ? uint64_t{1} << (at % kLineBytes) : 0;
            line.varies |= changed && (line.written & bit) != 0;
            line.written |= bit;
        });
    }
    std::set<uint64_t> lossy;
    const Span unseen = disputedOrUnseen().span;
    for (const auto& [address, line] : facts) {
        const auto lacks = [written = line.written](const WriteBack* back) { return back->dirty != written; };
        if (line.varies || std::ranges::any_of(line.writeBacks, lacks) ||
            unseen.overlaps({address, address + kLineBytes})) {
            lossy.insert(address);
        }
    }
    return lossy;
}

}  // namespace belay::check
