#include "runtime/undefined_bytes.h"

#include <algorithm>
#include <utility>

#include "check/findings.h"
#include "runtime/process.h"
#include "runtime/session.h"
#include "runtime/stream.h"

namespace belay::runtime {
namespace {

using check::Overlap;
using check::WrittenBlocks;
using machine::Allocation;
using machine::Span;

std::atomic<Moment> lastFailure = 0;

check::Region regionOf(const HostTransfer& transfer, const Rows& side) {
    return check::runAt(Space::Global, side.address, transfer.width)
        .times(transfer.rows, static_cast<int64_t>(side.pitch));
}

// The undefined bytes of the source, at the addresses that they are copied to.
std::vector<Span> carriedBy(const HostTransfer& transfer) {
    std::vector<Span> carried;
    const auto carry = [&](Span stretch, uint64_t position) {
        for (const uint64_t end = position + stretch.end - stretch.begin; position < end;) {
            const uint64_t column = position % transfer.width;
            const uint64_t count = std::min(end - position, transfer.width - column);
            const uint64_t to = transfer.dst.address + position / transfer.width * transfer.dst.pitch + column;
            carried.push_back({to, to + count});
            position += count;
        }
    };
    writtenMemory().of(*transfer.src.allocation)->forEachUndefined(regionOf(transfer, transfer.src), carry);
    return carried;
}

}  // namespace

void followTransfer(const HostTransfer& transfer, const std::function<void()>& move) {
    const std::optional<Allocation>& src = transfer.src.allocation;
    if (!settings().check || (!src && !transfer.dst.allocation)) return move();
    if (!transfer.dst.allocation) {
        const std::shared_ptr<WrittenBlocks> written = writtenMemory().of(*src);
        const Overlap undefined = written->undefinedIn(regionOf(transfer, transfer.src));
        if (undefined.bytes != 0) {
            reportUndefined({transfer.api,
                             {transfer.site},
                             fmt::format("{} downloads", transfer.api),
                             "download only the part that holds results"},
                            *src, *written, undefined);
        }
        return move();
    }
    const std::vector<Span> carried = src ? carriedBy(transfer) : std::vector<Span>();
    const std::shared_ptr<WrittenBlocks> written = writtenMemory().of(*transfer.dst.allocation);
    written->markRegion(regionOf(transfer, transfer.dst));
    move();
    for (const Span& bytes : carried)
        written->markUndefined(bytes, reinterpret_cast<const std::byte*>(bytes.begin), {transfer.site, transfer.api});
}

void noteWorkFailed() { lastFailure = nextMoment(); }

void reportUndefined(const UndefinedRead& read, const Allocation& allocation, const WrittenBlocks& written,
                     const Overlap& undefined) {
    // An allocation's id is the moment at which it was made.
    if (undefined.bytes == 0 || allocation.id < lastFailure) return;
    // A kernel that stores such bytes has had its own finding.
    const auto isFromKernel = [&](uint64_t address) {
        const auto origin = written.originOf(address);
        return origin && origin->cause;
    };
    if (isFromKernel(undefined.span.begin) && isFromKernel(undefined.span.end - 1)) return;
    const check::Place place = check::Place::of(allocation);
    machine::Finding finding = {
        .kind = machine::Kind::Uninitialized,
        .severity = machine::Severity::Warning,
        .message = fmt::format("{} {} bytes of global memory that were never written, or were computed from such bytes",
                               read.action, undefined.bytes),
        .fix = fmt::format("{}; write them before line $0, or {}", place.whyUndefined(), read.otherFix),
        .sites = {{read.frames, read.api, "host", "", "reads " + place.describe(undefined.span)}}};
    if (const auto origin = written.originOf(undefined.span.begin)) {
        finding.sites.push_back({.frames = {origin->site}, .api = origin->api, .note = "stored the first of them"});
        finding.fix = fmt::format("write all that line $1 copies, or {}", read.otherFix);
    }
    place.addAllocationSite(finding);
    reportFinding(std::move(finding));
}

}  // namespace belay::runtime
