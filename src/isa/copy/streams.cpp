#include "isa/copy/streams.h"

#include "numeric/arithmetic.h"

namespace belay::isa {
namespace {

using numeric::StreamPlan;

// Shorter copies gain less than following them costs, and in longer ones the host's own prefetcher does as well.
constexpr uint64_t kLeastBytes = 1024;
constexpr uint64_t kMostBytes = 128 << 10;
// A smaller allocation is likely to be in the cache already.
constexpr uint64_t kLeastAllocationBytes = 8 << 20;
// With its inputs, an output of this size is beyond the cache that a core of most hosts can use. The size that the
// system reports may be that of a whole socket.
constexpr uint64_t kUncacheableBytes = 16 << 20;
// A workspace that cores hand to one another goes round a few slots, and must stay in the cache.
constexpr uint32_t kStepsBeforePassingCache = 8;

struct Walk {
    uint64_t last = 0;
    uint64_t stride = 0;
    uint32_t steps = 0;  // in a row at that stride

    // The first copy is taken to have followed the tile before it.
    void stepTo(uint64_t address, uint64_t bytes) {
        const uint64_t step = last == 0 ? bytes : address - last;
        steps = step == stride && step != 0 ? steps + 1 : 0;
        stride = step;
        last = address;
    }
};

struct Stream {
    Span allocation = {};
    Walk reads = {};
    Walk writes = {};
    Span unfetched = {};  // of the tile that is likely to come next
};

class Streams {
public:
    // Null outside device memory, and once the core has touched too many allocations to follow.
    Stream* at(const Core& core, uint64_t address) {
        for (Stream& stream : known()) {
            if (address >= stream.allocation.begin && address < stream.allocation.end) return &stream;
        }
        const auto allocation = count_ < std::size(all_) ? core.launch().memory->findNear(address) : std::nullopt;
        if (!allocation || !allocation->holds(address, address + 1)) return nullptr;
        return &(all_[count_++] = {{allocation->begin, allocation->begin + allocation->size}});
    }

    // Each copy of a round takes an equal share of every tile that the next round needs.
    StreamPlan share(uint64_t bytes) {
        StreamPlan plan;
        plan.linesPerFetch = 0;
        for (const Stream& stream : known())
            plan.linesPerFetch += (stream.reads.steps != 0) + (stream.writes.steps != 0);
        const uint64_t part = ceilDiv(bytes / numeric::kCacheLineBytes, plan.linesPerFetch) * numeric::kCacheLineBytes;
        for (Stream& stream : known()) {
            if (stream.unfetched.begin >= stream.unfetched.end || plan.fetchCount == StreamPlan::kMaxFetches) continue;
            plan.fetches[plan.fetchCount++] = reinterpret_cast<const std::byte*>(stream.unfetched.begin);
            stream.unfetched.begin += part;
        }
        return plan;
    }

private:
    std::span<Stream> known() { return {all_, count_}; }

    size_t count_ = 0;
    Stream all_[8];
};

}  // namespace

std::optional<StreamPlan> followStream(Core& core, uint64_t address, uint64_t bytes, Access access) {
    if (bytes < kLeastBytes || bytes > kMostBytes) return std::nullopt;
    Streams& streams = core.state<Streams>();
    Stream* const stream = streams.at(core, address);
    const uint64_t size = stream != nullptr ? stream->allocation.end - stream->allocation.begin : 0;
    if (size < kLeastAllocationBytes) return std::nullopt;
    Walk& walk = writes(access) ? stream->writes : stream->reads;
    walk.stepTo(address, bytes);
    if (walk.steps == 0) return std::nullopt;

    const bool onlyWritten = stream->reads.last == 0;
    const bool pastCache = onlyWritten && walk.steps >= kStepsBeforePassingCache && size >= kUncacheableBytes;
    const uint64_t next = address + walk.stride;
    if (!pastCache && (onlyWritten || !writes(access)) && next - stream->allocation.begin <= size - bytes)
        stream->unfetched = {next, next + bytes};
    StreamPlan plan = streams.share(bytes);
    plan.pastCache = pastCache;
    return plan;
}

}  // namespace belay::isa
