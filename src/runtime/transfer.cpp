#include "runtime/transfer.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "belay/device_pointer.h"
#include "runtime/context.h"
#include "runtime/host_touches.h"
#include "runtime/lifetimes.h"
#include "runtime/model/hooks.h"
#include "runtime/pages.h"
#include "runtime/pinned_guards.h"
#include "runtime/process.h"
#include "runtime/session.h"
#include "runtime/undefined_bytes.h"

namespace belay::runtime {
namespace {

bool isMapped(uint64_t address) {
    unsigned char resident = 0;
    return mincore(reinterpret_cast<void*>(address / pageSize() * pageSize()), 1, &resident) == 0 || errno != ENOMEM;
}

// Programs often ignore what a copy returns, so this is also a finding.
[[noreturn]] void refuseOverrun(const char* verb, uint64_t first, uint64_t bytes, const Block& block) {
    const Call& call = Call::current();
    const machine::Allocation& allocation = block.allocation;
    machine::Finding finding = {
        .kind = machine::Kind::OutOfBounds,
        .message = fmt::format("{} {} {} bytes at offset {} of a {}{} allocation of {} bytes", call.api, verb, bytes,
                               static_cast<int64_t>(first - allocation.begin), block.freed() ? "freed " : "",
                               block.location == Location::Device ? "device" : "host", allocation.requested),
        .sites = {{.frames = {call.site}, .api = call.api, .core = "host"},
                  {.frames = {allocation.site}, .core = "host", .note = "allocated here"}}};
    if (block.freeSite != 0)
        finding.sites.push_back({.frames = {block.freeSite}, .core = "host", .note = "freed here"});
    reportFinding(finding);
    throw Failure(ACL_ERROR_RT_PARAM_INVALID, finding.message);
}

check::Region regionOf(const Transfer& transfer, const Transfer::End& end) {
    return check::runAt(Space::Global, end.address, transfer.width)
        .times(transfer.rows, static_cast<int64_t>(end.pitch));
}

void announce(const Transfer& transfer, const char* api, machine::CallSite site) {
    if (!settings().check) return;
    std::vector<check::Footprint> footprints;
    for (const Transfer::End* end : {&transfer.dst, &transfer.src}) {
        if (!end->block) continue;
        const check::Use use = end == &transfer.dst ? check::Use::Write : check::Use::Read;
        const auto fill = [region = regionOf(transfer, *end)](check::SparseBytes& bytes) { bytes.add(region); };
        footprints.push_back(check::Footprint::of(end->block->allocation, use, fill));
    }
    noteUses({api, {site}}, std::move(footprints));
}

void moveBytes(const Transfer& transfer) {
    const auto& [dst, src, width, rows, value] = transfer;
    const bool mayBeGuarded = settings().check && (dst.isIn(Location::Host) || src.isIn(Location::Host));
    for (uint64_t row = 0; row < rows; ++row) {
        auto* const to = reinterpret_cast<void*>(dst.address + row * dst.pitch);
        const auto* const from = reinterpret_cast<const void*>(src.address + row * src.pitch);
        if (mayBeGuarded) {
            src.address == 0 ? fillPastGuards(to, value, width) : movePastGuards(to, from, width);
        } else {
            src.address == 0 ? std::memset(to, value, width) : std::memmove(to, from, width);
        }
    }
}

void carryOut(const Transfer& transfer, const char* api, machine::CallSite site) {
    const auto rowsOf = [](const Transfer::End& end) {
        return Rows{end.isIn(Location::Device) ? std::optional(end.block->allocation) : std::nullopt, end.address,
                    end.pitch};
    };
    const HostTransfer seen = {api, site, rowsOf(transfer.dst), rowsOf(transfer.src), transfer.width, transfer.rows};
    followTransfer(seen, [&] {
        const std::optional<machine::Allocation>& to = seen.dst.allocation;
        const bool dense = transfer.rows == 1 || seen.dst.pitch == transfer.width;
        if (to && dense && !to->holds(seen.src.address, seen.src.address))
            prepareToOverwrite(reinterpret_cast<void*>(seen.dst.address), transfer.rows * transfer.width);
        moveBytes(transfer);
    });
}

// The block as it is now, unless its memory has been given back or used again.
std::optional<Block> blockNow(const Transfer::End& end) {
    const std::optional<Block> block = findBlock(end.address);
    return block && block->allocation.id == end.block->allocation.id ? block : std::nullopt;
}

void keepInModel(Stream& stream, const Transfer& transfer) {
    const Call& call = Call::current();
    const auto kept = std::make_shared<const Transfer>(transfer);
    stream.submit({.api = call.api,
                   .frames = {call.site},
                   .run = [kept] { performKept(*kept); },
                   .kind = Task::Kind::Copy,
                   .transfer = kept});
}

}  // namespace

std::optional<Guard> guardFor(const Transfer& transfer, const Stream& stream) {
    const bool writes = transfer.dst.isIn(Location::Host);
    const Transfer::End& pinned = writes ? transfer.dst : transfer.src;
    if (!settings().check || !pinned.isIn(Location::Host) || !watchPinnedPages()) return std::nullopt;
    if (const std::optional<Block> block = blockNow(pinned); !block || block->freed()) return std::nullopt;
    const check::Region bytes = regionOf(transfer, pinned);
    return Guard{bytes.hull(), bytes.isOneRun(), writes, stream.place.timeline()};
}

Transfer::End Transfer::locate(const char* verb, const void* pointer, uint64_t width, uint64_t rows, uint64_t pitch) {
    const Call& call = Call::current();
    const auto given = reinterpret_cast<uint64_t>(pointer);
    const uint64_t first = device::withoutTag(given);
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(rows - 1, pitch, &bytes) || __builtin_add_overflow(bytes, width, &bytes))
        bytes = UINT64_MAX;
    if (const std::optional<Block> block = findBlock(given)) {
        if (block->freed() || !block->allocation.holds(first, first + bytes)) refuseOverrun(verb, first, bytes, *block);
        return {first, pitch, block};
    }
    // The address may be that of a block which was freed and unmapped.
    if (given == first && first + bytes > first && isMapped(first) &&
        (bytes <= pageSize() || isMapped(first + bytes - 1)))
        return {first, pitch};
    throw hostFault(machine::Kind::OutOfBounds, call.api, {call.site},
                    {ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} {} {} bytes at {}, not all of which are allocated",
                                                             call.api, verb, bytes, pointer)});
}

Transfer::End Transfer::locateOnDevice(const char* name, const void* pointer, uint64_t bytes) {
    const End end = locate("reads", required(pointer, name), bytes, 1, 0);
    if (end.isIn(Location::Device)) return end;
    refuseAloud(ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} is not device memory", name),
                "take that memory from aclrtMalloc");
}

void performNow(const Transfer& transfer) {
    const Call& call = Call::current();
    announce(transfer, call.api, call.site);
    // The chip would not wait, but there the worst outcome is wrong data.
    const auto allocatedAt = [](const Transfer::End& end) { return end.block ? end.block->allocatedAt : kNever; };
    if (!insideQueuedWork()) {
        for (const Mark& work : workUsingMemory(std::min(allocatedAt(transfer.dst), allocatedAt(transfer.src))))
            work.wait();
    }
    carryOut(transfer, call.api, call.site);
}

void performKept(const Transfer& transfer) {
    const Task& task = *runningTask();
    for (const Transfer::End* end : {&transfer.dst, &transfer.src}) {
        if (!end->block) continue;
        const std::optional<Block> now = blockNow(*end);
        if (now && now->freedAt > task.queuedAt) continue;
        Block gone = now.value_or(*end->block);
        gone.freedAt = 0;
        noteWorkFailed();
        refuseOverrun(end == &transfer.dst ? "writes" : "reads", end->address,
                      (transfer.rows - 1) * end->pitch + transfer.width, gone);
    }
    announce(transfer, task.api, task.frames[0]);
    carryOut(transfer, task.api, task.frames[0]);
}

void performOn(aclrtStream handle, const Transfer& transfer) {
    const Call& call = Call::current();
    const std::shared_ptr<Stream> stream = findStreamToSubmit(handle);
    const bool isPageable = !transfer.dst.block || (transfer.src.address != 0 && !transfer.src.block);
    const bool isRecording = stream->recorder() != nullptr;
    if (isRecording && !isPageable) return keepInModel(*stream, transfer);
    if (isRecording && isCapturing(*stream)) {
        refuseAloud(ACL_ERROR_RT_STREAM_CAPTURED, "a capture cannot keep a copy whose host memory is not page-locked",
                    "take the host memory of line $0 from aclrtMallocHost");
    }
    // With memory that is not page-locked, the vendor's runtime synchronises the stream and then copies.
    const bool waits = isPageable && !insideQueuedWork();
    if (waits) {
        requireCapturesAllow(ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC);
        synchronize(*stream);
    }
    if (isRecording) return performNow(transfer);
    const auto run = [transfer] {
        announce(transfer, runningTask()->api, runningTask()->frames[0]);
        carryOut(transfer, runningTask()->api, runningTask()->frames[0]);
    };
    Task task = {.api = call.api, .frames = {call.site}, .usesMemory = true, .run = run, .kind = Task::Kind::Copy};
    std::optional<Guard> guard = waits ? std::nullopt : guardFor(transfer, *stream);
    if (guard) placeGuard(*guard);
    const Ticket ticket = stream->submit(std::move(task));
    if (guard) {
        guard->ticket = ticket;
        placeGuard(*guard);
    }
    if (waits && stream->wait(ticket)) stream->place.tellHost();
}

}  // namespace belay::runtime
