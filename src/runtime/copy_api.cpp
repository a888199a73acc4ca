// The calls that copy and fill. Each becomes one Transfer.
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "belay/acl/memory.h"
#include "runtime/call_site.h"
#include "runtime/context.h"
#include "runtime/host_races.h"
#include "runtime/memory.h"
#include "runtime/pages.h"
#include "runtime/process.h"
#include "runtime/undefined_bytes.h"

using namespace belay;
using namespace belay::runtime;

namespace {

// Empty for a synchronous call.
using Queue = std::optional<aclrtStream>;

struct Transfer {
    void* dst;
    const void* src;  // null for a fill
    uint64_t width;
    uint64_t rows = 1;
    uint64_t dstPitch = 0;
    uint64_t srcPitch = 0;
    int value = 0;

    void run() const {
        for (uint64_t row = 0; row < rows; ++row) {
            char* to = static_cast<char*>(dst) + row * dstPitch;
            if (src == nullptr) {
                std::memset(to, value, width);
            } else {
                std::memmove(to, static_cast<const char*>(src) + row * srcPitch, width);
            }
        }
    }
};

// One side of a transfer.
struct Range {
    const char* verb;
    const void* pointer;
    uint64_t pitch;
};

bool isMapped(uint64_t address) {
    unsigned char resident = 0;
    return mincore(reinterpret_cast<void*>(address / pageSize() * pageSize()), 1, &resident) == 0 || errno != ENOMEM;
}

// Programs often ignore what a copy returns, so this is also a finding.
[[noreturn]] void refuseOverrun(const Range& range, uint64_t bytes, const Block& block) {
    const Call& call = Call::current();
    const machine::Allocation& allocation = block.allocation;
    const auto offset = static_cast<int64_t>(reinterpret_cast<uint64_t>(range.pointer) - allocation.begin);
    machine::Finding finding = {
        .kind = machine::Kind::OutOfBounds,
        .message = fmt::format("{} {} {} bytes at offset {} of a {}{} allocation of {} bytes", call.api, range.verb,
                               bytes, offset, block.freed() ? "freed " : "",
                               block.location == Location::Device ? "device" : "host", allocation.requested),
        .sites = {{.frames = {call.site}, .api = call.api, .core = "host"},
                  {.frames = {allocation.site}, .core = "host", .note = "allocated here"}}};
    if (block.freed()) finding.sites.push_back({.frames = {block.freeSite}, .core = "host", .note = "freed here"});
    reportFinding(finding);
    throw Failure(ACL_ERROR_RT_PARAM_INVALID, finding.message);
}

// Empty for the program's own memory.
std::optional<Block> checkRange(const Transfer& transfer, const Range& range) {
    const Call& call = Call::current();
    const auto first = reinterpret_cast<uint64_t>(range.pointer);
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(transfer.rows - 1, range.pitch, &bytes) ||
        __builtin_add_overflow(bytes, transfer.width, &bytes)) {
        bytes = UINT64_MAX;
    }
    if (const std::optional<Block> block = findBlock(first)) {
        if (block->freed() || !block->allocation.holds(first, first + bytes)) refuseOverrun(range, bytes, *block);
        return block;
    }
    // The address may be that of a block which was freed and unmapped.
    if (first + bytes > first && isMapped(first) && (bytes <= pageSize() || isMapped(first + bytes - 1)))
        return std::nullopt;
    throw hostFault(machine::Kind::OutOfBounds, call.api, {call.site},
                    {ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} {} {} bytes at {}, not all of which are allocated",
                                                             call.api, range.verb, bytes, range.pointer)});
}

void checkAgainstLaunches(const Call& call, const Transfer& transfer, const std::optional<Block>& dst,
                          const std::optional<Block>& src, const Stream* stream) {
    const auto check = [&](const std::optional<Block>& block, HostAccess::Action action, const void* at,
                           uint64_t pitch) {
        if (!block || block->location != Location::Device) return;
        checkHostAccess({call.api, call.site, action, block->allocation, reinterpret_cast<uint64_t>(at), transfer.width,
                         transfer.rows, pitch},
                        stream);
    };
    check(dst, HostAccess::Action::Write, transfer.dst, transfer.dstPitch);
    check(src, HostAccess::Action::Read, transfer.src, transfer.srcPitch);
}

Rows rowsOf(const std::optional<Block>& block, const void* address, uint64_t pitch) {
    const bool onDevice = block && block->location == Location::Device;
    return {onDevice ? std::optional(block->allocation) : std::nullopt, reinterpret_cast<uint64_t>(address), pitch};
}

void carryOut(const Transfer& transfer, const HostTransfer& seen) {
    followTransfer(seen, [&] {
        const std::optional<machine::Allocation>& to = seen.dst.allocation;
        const bool dense = transfer.rows == 1 || transfer.dstPitch == transfer.width;
        if (to && dense && !to->holds(seen.src.address, seen.src.address))
            prepareToOverwrite(transfer.dst, transfer.rows * transfer.width);
        transfer.run();
    });
}

void perform(Queue queue, const Transfer& transfer) {
    const Call& call = Call::current();
    const std::optional<Block> dst = checkRange(transfer, {"writes", transfer.dst, transfer.dstPitch});
    const std::optional<Block> src =
        transfer.src != nullptr ? checkRange(transfer, {"reads", transfer.src, transfer.srcPitch}) : std::nullopt;
    const HostTransfer seen = {.api = call.api,
                               .site = call.site,
                               .dst = rowsOf(dst, transfer.dst, transfer.dstPitch),
                               .src = rowsOf(src, transfer.src, transfer.srcPitch),
                               .width = transfer.width,
                               .rows = transfer.rows};
    if (queue) {
        const std::shared_ptr<Stream> stream = findStreamToSubmit(*queue);
        checkAgainstLaunches(call, transfer, dst, src, stream.get());
        const Ticket ticket =
            stream->submit({.api = call.api, .frames = {call.site}, .usesMemory = true, .run = [transfer, seen] {
                                carryOut(transfer, seen);
                            }});
        // As on the chip, a transfer with memory that is not page-locked ends before the call returns.
        const bool pageable = !dst || (transfer.src != nullptr && !src);
        if (pageable && !insideQueuedWork() && stream->wait(ticket)) noteSynchronized(*stream, ticket);
        return;
    }
    checkAgainstLaunches(call, transfer, dst, src, nullptr);
    // The chip would not wait, but there the worst outcome is wrong data.
    const Moment oldest = std::min(dst ? dst->allocatedAt : kNever, src ? src->allocatedAt : kNever);
    if (!insideQueuedWork()) {
        for (const Mark& work : workUsingMemory(oldest)) work.wait();
    }
    carryOut(transfer, seen);
}

void requireRoom(size_t count, size_t limit) {
    if (count > limit)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "count is {}, but the destination is said to hold {} bytes", count, limit);
}

// The direction comes from the pointers, so the kind only has to be a valid one.
void copy(Queue queue, void* dst, size_t destMax, const void* src, size_t count, int kind) {
    if (count == 0) return;
    required(dst, "dst");
    required(src, "src");
    if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE)
        refuse(ACL_ERROR_INVALID_PARAM, "kind is {}, but must be 0 to 5", kind);
    requireRoom(count, destMax);
    if (dst != src) perform(queue, {dst, src, count});
}

void copyRows(Queue queue, const Transfer& transfer, int kind) {
    if (transfer.width == 0 || transfer.rows == 0) return;
    required(transfer.dst, "dst");
    required(transfer.src, "src");
    if (transfer.width > std::min(transfer.dstPitch, transfer.srcPitch)) {
        refuse(ACL_ERROR_INVALID_PARAM, "width is {}, but dpitch is {} and spitch {}", transfer.width,
               transfer.dstPitch, transfer.srcPitch);
    }
    if (kind < ACL_MEMCPY_HOST_TO_DEVICE || kind > ACL_MEMCPY_DEFAULT)
        refuse(ACL_ERROR_INVALID_PARAM, "kind is {}, but must be 1 to 4", kind);
    perform(queue, transfer);
}

void fill(Queue queue, void* dst, size_t maxCount, int32_t value, size_t count) {
    if (count == 0) return;
    required(dst, "devPtr");
    requireRoom(count, maxCount);
    perform(queue, {.dst = dst, .src = nullptr, .width = count, .value = value});
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    return guarded([&] { copy(std::nullopt, dst, destMax, src, count, kind); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return guarded([&] { copy(stream, dst, destMax, src, count, kind); });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return guarded([&] { copyRows(std::nullopt, {dst, src, width, height, dpitch, spitch}, kind); });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    return guarded([&] { copyRows(stream, {dst, src, width, height, dpitch, spitch}, kind); });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    return guarded([&] { fill(std::nullopt, devPtr, maxCount, value, count); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return guarded([&] { fill(stream, devPtr, maxCount, value, count); });
}
