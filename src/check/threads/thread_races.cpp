#include "check/threads/thread_races.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace belay::check {
namespace {

using Event = ThreadEvent::Kind;

constexpr size_t kAccessKinds = static_cast<size_t>(Event::Swap) + 1;

constexpr bool clash(Event a, Event b) {
    if (a > b) return clash(b, a);
    if (a == Event::Read) return b >= Event::Write;
    return a == Event::Write || (a == Event::Signal && b != Event::Swap);
}

struct Hulled {
    machine::Span hull;
    const ThreadRun* run;
};

// Runs whose hulls overlap, directly or through others.
class Cluster {
public:
    Cluster(std::span<const Hulled> members, uint64_t end)
        : members_(members), begin_(members[0].hull.begin), end_(end) {
        uint64_t sizes = 0;
        for (const auto& [hull, run] : members) {
            sizes |= run->address | run->bytes | static_cast<uint32_t>(run->stride);
            accesses_ += run->count;
            kinds_ |= 1U << static_cast<int>(run->kind);
        }
        unitBits_ = std::countr_zero(sizes);
    }

    bool mayRace() const {
        const auto isOnly = [&](uint32_t kinds) { return (kinds_ & ~kinds) == 0; };
        if (isOnly(1U << static_cast<int>(Event::Read)) ||
            isOnly(1U << static_cast<int>(Event::Atomic) | 1U << static_cast<int>(Event::Swap)))
            return false;
        const ThreadRun& first = *members_[0].run;
        const auto isLikeFirst = [&](const Hulled& each) {
            const ThreadRun& run = *each.run;
            return run.address == first.address && run.stride == first.stride && run.bytes == first.bytes &&
                   run.thread == first.thread && run.threadStep == first.threadStep;
        };
        const bool staysApart = first.threadStep == 0 || static_cast<uint32_t>(std::abs(first.stride)) >= first.bytes;
        if (staysApart && std::ranges::all_of(members_, isLikeFirst)) return false;
        constexpr uint64_t kMostUnitsForEachAccess = 64;
        return (end_ - begin_) >> unitBits_ > accesses_ * kMostUnitsForEachAccess || sharesWrittenUnit();
    }

    // Unit by unit in the order of time, each access is held against the last few of each kind.
    void judge(const WarpOrder& order, const std::function<void(const ThreadRace&)>& report) const {
        std::vector<std::pair<uint64_t, ThreadAccess>> all;
        for (const auto& [hull, run] : members_)
            forEachUnit(*run, [&, run = run](uint64_t unit, uint32_t index) { all.push_back({unit, {run, index}}); });
        std::ranges::sort(all, {}, [](const auto& each) {
            return std::tuple(each.first, each.second.run->time, each.second.run, each.second.index);
        });
        std::array<Latest, kAccessKinds> latest = {};
        for (size_t i = 0; i < all.size(); ++i) {
            const auto& [unit, access] = all[i];
            if (i != 0 && all[i - 1].first != unit) latest = {};
            for (size_t kind = 0; kind < kAccessKinds; ++kind) {
                if (!clash(static_cast<Event>(kind), access.run->kind)) continue;
                for (const ThreadAccess& earlier : latest[kind].accesses) compare(earlier, access, order, report);
            }
            latest[static_cast<size_t>(access.run->kind)].add(access);
        }
    }

private:
    // The very last, the last by another lane of its warp, and the last by another warp.
    struct Latest {
        ThreadAccess accesses[3];

        void add(ThreadAccess access) {
            const ThreadAccess last = std::exchange(accesses[0], access);
            if (last.run != nullptr && last.thread() != access.thread())
                accesses[last.thread() / kWarpSize == access.thread() / kWarpSize ? 1 : 2] = last;
        }
    };

    static void compare(ThreadAccess earlier, ThreadAccess later, const WarpOrder& order,
                        const std::function<void(const ThreadRace&)>& report) {
        if (earlier.run == nullptr || earlier.thread() == later.thread() ||
            order.isOrdered({earlier.thread(), earlier.run->time}, earlier.run->signals(),
                            {later.thread(), later.run->time}))
            return;
        const auto stores = [](ThreadAccess each) {
            return each.run->kind == Event::Write || each.run->kind == Event::Signal;
        };
        report({earlier, later, stores(earlier) && stores(later) && later.index >= later.run->changing});
    }

    template <typename Visit>
    void forEachUnit(const ThreadRun& run, Visit&& visit) const {
        const uint64_t units = run.bytes >> unitBits_;
        for (uint32_t index = 0; index < run.count; ++index) {
            const uint64_t first = (run.addressOf(index) - begin_) >> unitBits_;
            for (uint64_t unit = first; unit < first + units; ++unit) visit(unit, index);
        }
    }

    bool sharesWrittenUnit() const {
        constexpr uint16_t kNobody = UINT16_MAX;
        std::vector<uint16_t> writers((end_ - begin_) >> unitBits_, kNobody);
        bool shares = false;
        for (const bool writes : {true, false}) {
            for (const auto& [hull, run] : members_) {
                if (run->writes() != writes) continue;
                forEachUnit(*run, [&, run = run](uint64_t unit, uint32_t index) {
                    shares |= writers[unit] != kNobody && writers[unit] != run->threadOf(index);
                    if (writes) writers[unit] = static_cast<uint16_t>(run->threadOf(index));
                });
            }
        }
        return shares;
    }

    std::span<const Hulled> members_;
    uint64_t begin_;
    uint64_t end_;
    uint64_t accesses_ = 0;
    uint32_t kinds_ = 0;
    int unitBits_;
};

}  // namespace

void findRaces(std::span<const ThreadRun> runs, const WarpOrder& order,
               const std::function<void(const ThreadRace&)>& report) {
    machine::Span written[2] = {{UINT64_MAX, 0}, {UINT64_MAX, 0}};  // by space
    for (const ThreadRun& run : runs) {
        machine::Span& all = written[indexOf(run.space)];
        if (run.writes()) all = {std::min(all.begin, run.hull().begin), std::max(all.end, run.hull().end)};
    }
    std::vector<Hulled> near;
    for (const ThreadRun& run : runs) {
        if (written[indexOf(run.space)].overlaps(run.hull())) near.push_back({run.hull(), &run});
    }
    std::ranges::sort(near, {}, [](const Hulled& each) { return each.hull.begin; });
    for (auto first = near.begin(), next = first; first != near.end(); first = next) {
        uint64_t end = first->hull.end;
        for (; next != near.end() && next->hull.begin < end; ++next) end = std::max(end, next->hull.end);
        if (const Cluster cluster({first, next}, end); cluster.mayRace()) cluster.judge(order, report);
    }
}

void dropRepeatedRuns(std::vector<ThreadRun>& runs) {
    const auto shapeOf = [](const ThreadRun* run) {
        return std::tuple(run->address, run->stride, run->count, run->bytes, run->kind, run->threadStep);
    };
    std::vector<ThreadRun*> latestFirst;
    latestFirst.reserve(runs.size());
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) latestFirst.push_back(&*run);
    std::ranges::stable_sort(latestFirst, {}, shapeOf);
    for (auto first = latestFirst.begin(), next = first; first != latestFirst.end(); first = next) {
        bool hasSecond = false;
        for (++next; next != latestFirst.end() && shapeOf(*next) == shapeOf(*first); ++next) {
            if ((*next)->thread == (*first)->thread || std::exchange(hasSecond, true)) (*next)->count = 0;
        }
    }
    std::erase_if(runs, [](const ThreadRun& run) { return run.count == 0; });
}

}  // namespace belay::check
