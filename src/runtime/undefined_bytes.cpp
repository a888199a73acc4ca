#include "runtime/undefined_bytes.h"

#include <algorithm>
#include <utility>

#include "check/findings.h"
#include "check/written_memory.h"
#include "runtime/process.h"
#include "runtime/settings.h"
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

struct Read {
    const char* api;
    std::vector<machine::CallSite> frames;
    std::string action;  // "aclrtMemcpy downloads"
    const char* otherFix;
};

void report(const Read& read, const Allocation& allocation, const WrittenBlocks& written, const Overlap& undefined) {
    // An allocation's id is the moment at which it was made.
    if (undefined.bytes == 0 || allocation.id < lastFailure) return;
    const check::Place place = check::Place::of(allocation);
    machine::Finding finding = {
        .kind = machine::Kind::Uninitialized,
        .severity = machine::Severity::Warning,
        .message = fmt::format("{} {} bytes of global memory that were never written, or were computed from such bytes",
                               read.action, undefined.bytes),
        .fix = fmt::format("aclrtMalloc does not clear memory; write them before line $0, or {}", read.otherFix),
        .sites = {{read.frames, read.api, "host", "", "reads " + place.describe(undefined.span)}}};
    if (const auto origin = written.originOf(undefined.span.begin)) {
        finding.sites.push_back({.frames = {origin->site}, .api = origin->api, .note = "stored the first of them"});
        finding.fix = fmt::format("write all that line $1 copies, or {}", read.otherFix);
    }
    place.addAllocationSite(finding);
    reportFinding(std::move(finding));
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

// Calls visit(bytes) for runs that together are the tensor's elements, in no particular order.
void forEachRun(const Tensor& tensor, const std::function<void(Span)>& visit) {
    struct Axis {
        int64_t stride;
        int64_t count;
    };
    int64_t run = 1;
    std::vector<Axis> axes;
    if (isTiled(tensor.storageFormat)) {
        run = *elementCount(tensor.storageShape);
    } else {
        for (size_t i = 0; i < tensor.rank(); ++i) {
            if (tensor.strides[i] != 0 && tensor.viewShape[i] > 1)
                axes.push_back({tensor.strides[i], tensor.viewShape[i]});
        }
    }
    std::ranges::sort(axes, {}, &Axis::stride);
    for (; !axes.empty() && axes.front().stride <= run; axes.erase(axes.begin()))
        run += (axes.front().count - 1) * axes.front().stride;
    int64_t runs = 1;
    for (const Axis& axis : axes) runs *= axis.count;
    const auto start = reinterpret_cast<uint64_t>(tensor.data);
    const uint64_t bits = bitsOf(tensor.dataType);
    for (int64_t index = 0; index < runs; ++index) {
        int64_t first = tensor.offset;
        int64_t rest = index;
        for (const Axis& axis : axes) first += std::exchange(rest, rest / axis.count) % axis.count * axis.stride;
        visit({start + first * bits / 8, start + ((first + run) * bits + 7) / 8});
    }
}

void forEachRun(const Tensor& tensor, MatrixPart part, const std::function<void(Span)>& visit) {
    if (part == MatrixPart::Whole) return forEachRun(tensor, visit);
    const size_t down = tensor.rank() - 2;
    const size_t across = down + 1;
    Tensor row = tensor;
    row.viewShape[down] = 1;
    for (int64_t i = 0; i < tensor.viewShape[down]; ++i) {
        const int64_t first = part == MatrixPart::Lower ? 0 : i;
        row.viewShape[across] = part == MatrixPart::Lower ? i + 1 : tensor.viewShape[across] - i;
        row.offset = tensor.offset + i * tensor.strides[down] + first * tensor.strides[across];
        forEachRun(row, visit);
    }
}

// Nothing if all of the tensor is plainly defined. The block may have been freed since the job was queued.
std::optional<Allocation> doubtfulAllocationOf(const Tensor& tensor) {
    if (!settings().check || tensor.empty()) return std::nullopt;
    const auto first = reinterpret_cast<uint64_t>(tensor.data);
    const Allocation allocation = findBlock(first).value().allocation;
    const Span extent = {first + tensor.offset * uint64_t{bitsOf(tensor.dataType)} / 8, first + *tensor.extentBytes()};
    return writtenMemory().of(allocation)->mayHoldUndefined(extent) ? std::optional(allocation) : std::nullopt;
}

}  // namespace

void followTransfer(const HostTransfer& transfer, const std::function<void()>& move) {
    const std::optional<Allocation>& src = transfer.src.allocation;
    if (!settings().check || (!src && !transfer.dst.allocation)) return move();
    if (!transfer.dst.allocation) {
        const std::shared_ptr<WrittenBlocks> written = writtenMemory().of(*src);
        const Overlap undefined = written->undefinedIn(regionOf(transfer, transfer.src));
        if (undefined.bytes != 0) {
            report({transfer.api,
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

void checkOperatorInput(const Operand& operand, const Tensor& tensor) {
    const std::optional<Allocation> allocation = doubtfulAllocationOf(tensor);
    if (!allocation) return;
    const std::shared_ptr<WrittenBlocks> written = writtenMemory().of(*allocation);
    Overlap undefined;
    forEachRun(tensor, operand.read, [&](Span run) {
        written->forEachUndefined(check::runAt(Space::Global, run.begin, run.end - run.begin),
                                  [&](Span stretch, uint64_t) { undefined.add(stretch.begin, stretch.end); });
    });
    const Task& task = *runningTask();
    report({task.api,
            {task.frames.begin(), task.frames.end()},
            fmt::format("{}: {} holds", task.api, operand.name),
            "give it a view of only the part that holds values"},
           *allocation, *written, undefined);
}

void noteOperatorOutput(const Tensor& tensor) {
    const std::optional<Allocation> allocation = doubtfulAllocationOf(tensor);
    if (!allocation) return;
    const std::shared_ptr<WrittenBlocks> written = writtenMemory().of(*allocation);
    forEachRun(tensor, [&](Span run) { written->mark(run); });
}

void noteWorkFailed() { lastFailure = nextMoment(); }

}  // namespace belay::runtime
