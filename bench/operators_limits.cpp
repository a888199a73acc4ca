// What memory allows at best, on the threads that the entrants get.
#include <cstring>

#include "operators.h"

namespace belay::bench::operators {
namespace {

using Line [[gnu::vector_size(64)]] = uint64_t;

std::shared_ptr<Line> linesFor(size_t bytes) {
    const std::shared_ptr<void> memory = allocate(bytes);
    std::memset(memory.get(), 1, bytes);
    return {memory, static_cast<Line*>(memory.get())};
}

// Memory delivers several streams faster than one.
void readLines(const Line* first, size_t count) {
    constexpr size_t kStreams = 4;
    constexpr size_t kLead = 32;
    const size_t length = count / kStreams;
    Line sum = {};
    for (size_t i = 0; i < length; ++i) {
        for (size_t stream = 0; stream < kStreams; ++stream) {
            __builtin_prefetch(first + stream * length + i + kLead, 0, 2);
            sum += first[stream * length + i];
        }
    }
    [[maybe_unused]] const volatile Line kept = sum;
}

}  // namespace

std::function<void()> plainRead(size_t bytes) {
    const auto copies =
        std::make_shared<Rotation<std::shared_ptr<Line>>>(copiesPastCache(bytes), [&] { return linesFor(bytes); });
    return [copies, share = bytes / sizeof(Line) / threads()] {
        const Line* lines = copies->next().get();
        acrossBatch(threads(), [&](int thread, int) { readLines(lines + thread * share, share); });
    };
}

std::function<void()> plainCopy(size_t bytes) {
    return [from = linesFor(bytes), to = linesFor(bytes), share = bytes / sizeof(Line) / threads()] {
        acrossBatch(threads(), [&](int thread, int) {
            std::memcpy(to.get() + thread * share, from.get() + thread * share, share * sizeof(Line));
        });
    };
}

}  // namespace belay::bench::operators
