#include "runtime/pinned_guards.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include <functional>
#include "os/fork_safe.h"
#include "runtime/immortal.h"
#include "runtime/pages.h"

namespace belay::runtime {
namespace {

constexpr size_t kMostGuards = 4096;
// A long copy gives up the mutex this often.
constexpr uint64_t kPieceBytes = 4 << 20;

Span pagesOf(Span bytes) { return {bytes.begin / pageSize() * pageSize(), roundUp(bytes.end, pageSize())}; }

Span spanAt(const void* first, uint64_t bytes) {
    return {reinterpret_cast<uint64_t>(first), reinterpret_cast<uint64_t>(first) + bytes};
}

// It fails only when the process is out of mappings, and then a race goes unseen.
void protect(Span pages, int protection) {
    if (pages.begin < pages.end) mprotect(reinterpret_cast<void*>(pages.begin), pages.end - pages.begin, protection);
}

Span commonPart(Span a, Span b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }

struct Guards {
    // Sets the protection that the guards ask for in these pages.
    void close(Span pages) const {
        for (const bool copyWrites : {false, true}) {
            for (const Guard& guard : all) {
                if (guard.copyWrites == copyWrites)
                    protect(commonPart(pages, pagesOf(guard.bytes)), copyWrites ? PROT_NONE : PROT_READ);
            }
        }
    }

    void open(Span pages) const {
        for (const Guard& guard : all) protect(commonPart(pages, pagesOf(guard.bytes)), PROT_READ | PROT_WRITE);
    }

    bool blocks(Span bytes, bool writes) const {
        return std::ranges::any_of(all, [&](const Guard& guard) {
            return (writes || guard.copyWrites) && pagesOf(guard.bytes).overlaps(bytes);
        });
    }

    template <typename Predicate>
    void drop(const Predicate& isOver) {
        const auto over = std::ranges::partition(all, std::not_fn(isOver));
        Span reopened = {UINT64_MAX, 0};
        for (const Guard& guard : over) {
            const Span pages = pagesOf(guard.bytes);
            protect(pages, PROT_READ | PROT_WRITE);
            reopened = {std::min(reopened.begin, pages.begin), std::max(reopened.end, pages.end)};
        }
        all.erase(over.begin(), over.end());
        close(reopened);
        count = all.size();
    }

    template <typename Access>
    void withPagesOpen(Span a, Span b, const Access& access) const {
        open(pagesOf(a));
        open(pagesOf(b));
        access();
        close(pagesOf(a));
        close(pagesOf(b));
    }

    os::ForkSafe<> mutex;
    std::vector<Guard> all;
    std::atomic<size_t> count = 0;
};

Guards& guards() { return immortal<Guards>(); }

template <typename Predicate>
void dropGuards(const Predicate& isOver) {
    if (!hasGuards()) return;
    const std::lock_guard lock(guards().mutex);
    guards().drop(isOver);
}

// This file reaches pages whatever their protection, so the host's code never finds them open.
bool moveThroughSystem(void* to, const void* from, uint64_t bytes, bool toIsClosed) {
    const int memory = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
    if (memory < 0) return false;
    const ssize_t moved = toIsClosed ? pwrite(memory, from, bytes, reinterpret_cast<off_t>(to))
                                     : pread(memory, to, bytes, reinterpret_cast<off_t>(from));
    close(memory);
    return moved == static_cast<ssize_t>(bytes);
}

}  // namespace

void placeGuard(const Guard& guard) {
    const std::lock_guard lock(guards().mutex);
    std::vector<Guard>& all = guards().all;
    const auto same = std::ranges::find_if(all, [&](const Guard& other) {
        return other.timeline == guard.timeline && other.copyWrites == guard.copyWrites &&
               other.bytes.begin == guard.bytes.begin && other.bytes.end == guard.bytes.end;
    });
    const bool isNew = guard.ticket == UINT64_MAX;
    if (same != all.end()) {
        *same = guard;
    } else if (isNew && all.size() < kMostGuards) {
        all.push_back(guard);
        guards().count = all.size();
    }
    if (isNew) guards().close(pagesOf(guard.bytes));
}

void dropGuardsKnownTo(const check::Viewpoint& host) {
    dropGuards([&](const Guard& guard) { return host.knows(*guard.timeline, guard.ticket); });
}

void dropGuardsIn(Span bytes) {
    dropGuards([&](const Guard& guard) { return guard.bytes.overlaps(bytes); });
}

void dropAllGuards() { dropGuardsIn({0, UINT64_MAX}); }

bool hasGuards() { return guards().count != 0; }

Span guardedPartOf(Span bytes) {
    const std::lock_guard lock(guards().mutex);
    Span part = {UINT64_MAX, 0};
    for (const Guard& guard : guards().all) {
        const Span common = commonPart(bytes, pagesOf(guard.bytes));
        if (common.begin < common.end) part = {std::min(part.begin, common.begin), std::max(part.end, common.end)};
    }
    return part.begin < part.end ? part : Span{};
}

bool openPages(Span bytes, bool writes) {
    const std::lock_guard lock(guards().mutex);
    // One touch of a copy's own bytes is enough to report.
    guards().drop([&](const Guard& guard) {
        return guard.isDense && guard.bytes.overlaps(bytes) && (writes || guard.copyWrites);
    });
    guards().open(pagesOf(bytes));
    return !guards().blocks(pagesOf(bytes), true);
}

void closePages(Span bytes) {
    const std::lock_guard lock(guards().mutex);
    guards().close(pagesOf(bytes));
}

void movePastGuards(void* to, const void* from, uint64_t bytes) {
    const bool overlap = spanAt(to, bytes).overlaps(spanAt(from, bytes));
    for (uint64_t done = 0, piece = overlap ? bytes : kPieceBytes; done < bytes; done += piece) {
        const uint64_t count = std::min(piece, bytes - done);
        void* const target = static_cast<char*>(to) + done;
        const void* const source = static_cast<const char*>(from) + done;
        const auto move = [&] { std::memmove(target, source, count); };
        const std::lock_guard lock(guards().mutex);
        const bool toIsClosed = guards().blocks(spanAt(target, count), true);
        const bool fromIsClosed = guards().blocks(spanAt(source, count), false);
        if (!toIsClosed && !fromIsClosed) {
            move();
        } else if (overlap || (toIsClosed && fromIsClosed) || !moveThroughSystem(target, source, count, toIsClosed)) {
            guards().withPagesOpen(spanAt(target, count), spanAt(source, count), move);
        }
    }
}

void fillPastGuards(void* to, int value, uint64_t bytes) {
    const std::lock_guard lock(guards().mutex);
    guards().withPagesOpen(spanAt(to, bytes), {}, [&] { std::memset(to, value, bytes); });
}

}  // namespace belay::runtime
