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

struct Call {
    const char* api;
    machine::CallSite site;
    std::optional<aclrtStream> stream = {};  // empty for a synchronous call
};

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
aclError refuseOverrun(const Call& call, const Range& range, uint64_t bytes, const Block& block) {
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
    return refuse({ACL_ERROR_RT_PARAM_INVALID, finding.message});
}

// Leaves `block` empty for the program's own memory.
aclError checkRange(const Call& call, const Transfer& transfer, const Range& range, std::optional<Block>& block) {
    const auto first = reinterpret_cast<uint64_t>(range.pointer);
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(transfer.rows - 1, range.pitch, &bytes) ||
        __builtin_add_overflow(bytes, transfer.width, &bytes)) {
        bytes = UINT64_MAX;
    }
    block = findBlock(first);
    if (block) {
        return !block->freed() && block->allocation.holds(first, first + bytes)
                   ? ACL_SUCCESS
                   : refuseOverrun(call, range, bytes, *block);
    }
    // The address may be that of a block which was freed and unmapped.
    if (first + bytes > first && isMapped(first) && (bytes <= pageSize() || isMapped(first + bytes - 1)))
        return ACL_SUCCESS;
    return refuse(
        hostFault(machine::Kind::OutOfBounds, call.api, {call.site},
                  {ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} {} {} bytes at {}, not all of which are allocated",
                                                           call.api, range.verb, bytes, range.pointer)}));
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

aclError perform(const Call& call, const Transfer& transfer) try {
    std::optional<Block> dst;
    std::optional<Block> src;
    if (const aclError error = checkRange(call, transfer, {"writes", transfer.dst, transfer.dstPitch}, dst))
        return error;
    if (transfer.src != nullptr) {
        if (const aclError error = checkRange(call, transfer, {"reads", transfer.src, transfer.srcPitch}, src))
            return error;
    }
    const HostTransfer seen = {.api = call.api,
                               .site = call.site,
                               .dst = rowsOf(dst, transfer.dst, transfer.dstPitch),
                               .src = rowsOf(src, transfer.src, transfer.srcPitch),
                               .width = transfer.width,
                               .rows = transfer.rows};
    if (call.stream) {
        std::shared_ptr<Stream> stream;
        if (const aclError error = findStreamToSubmit(call.api, *call.stream, stream)) return error;
        checkAgainstLaunches(call, transfer, dst, src, stream.get());
        const Ticket ticket =
            stream->submit({.api = call.api, .frames = {call.site}, .usesMemory = true, .run = [transfer, seen] {
                                carryOut(transfer, seen);
                                return Outcome();
                            }});
        // As on the chip, a transfer with memory that is not page-locked ends before the call returns.
        const bool pageable = !dst || (transfer.src != nullptr && !src);
        if (pageable && !insideQueuedWork() && stream->wait(ticket)) noteSynchronized(*stream, ticket);
        return ACL_SUCCESS;
    }
    checkAgainstLaunches(call, transfer, dst, src, nullptr);
    // The chip would not wait, but there the worst outcome is wrong data.
    const Moment oldest = std::min(dst ? dst->allocatedAt : kNever, src ? src->allocatedAt : kNever);
    if (!insideQueuedWork()) {
        for (const Mark& work : workUsingMemory(oldest)) work.wait();
    }
    carryOut(transfer, seen);
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(call.api, error);
}

aclError refuseTooLong(const Call& call, size_t count, size_t limit) {
    return refuse(ACL_ERROR_RT_PARAM_INVALID, "{}: count is {}, but the destination is said to hold {} bytes", call.api,
                  count, limit);
}

// The direction comes from the pointers, so the kind only has to be a valid one.
aclError copy(const Call& call, void* dst, size_t destMax, const void* src, size_t count, int kind) {
    if (count == 0) return ACL_SUCCESS;
    if (dst == nullptr || src == nullptr) return refuseNull(call.api, dst == nullptr ? "dst" : "src");
    if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE) {
        return refuse(ACL_ERROR_INVALID_PARAM, "{}: kind is {}, but must be 0 to 5", call.api, kind);
    }
    if (count > destMax) return refuseTooLong(call, count, destMax);
    return dst == src ? ACL_SUCCESS : perform(call, {dst, src, count});
}

aclError copyRows(const Call& call, const Transfer& transfer, int kind) {
    if (transfer.width == 0 || transfer.rows == 0) return ACL_SUCCESS;
    if (transfer.dst == nullptr || transfer.src == nullptr)
        return refuseNull(call.api, transfer.dst == nullptr ? "dst" : "src");
    if (transfer.width > std::min(transfer.dstPitch, transfer.srcPitch)) {
        return refuse(ACL_ERROR_INVALID_PARAM, "{}: width is {}, but dpitch is {} and spitch {}", call.api,
                      transfer.width, transfer.dstPitch, transfer.srcPitch);
    }
    if (kind < ACL_MEMCPY_HOST_TO_DEVICE || kind > ACL_MEMCPY_DEFAULT) {
        return refuse(ACL_ERROR_INVALID_PARAM, "{}: kind is {}, but must be 1 to 4", call.api, kind);
    }
    return perform(call, transfer);
}

aclError fill(const Call& call, void* dst, size_t maxCount, int32_t value, size_t count) {
    if (count == 0) return ACL_SUCCESS;
    if (dst == nullptr) return refuseNull(call.api, "devPtr");
    if (count > maxCount) return refuseTooLong(call, count, maxCount);
    return perform(call, {.dst = dst, .src = nullptr, .width = count, .value = value});
}

}  // namespace

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    return copy({__func__, BELAY_API_CALLER}, dst, destMax, src, count, kind);
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return copy({__func__, BELAY_API_CALLER, stream}, dst, destMax, src, count, kind);
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return copyRows({__func__, BELAY_API_CALLER}, {dst, src, width, height, dpitch, spitch}, kind);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    return copyRows({__func__, BELAY_API_CALLER, stream}, {dst, src, width, height, dpitch, spitch}, kind);
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    return fill({__func__, BELAY_API_CALLER}, devPtr, maxCount, value, count);
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return fill({__func__, BELAY_API_CALLER, stream}, devPtr, maxCount, value, count);
}
