#include "framework/operand_bytes.h"
#include <algorithm>
#include <utility>
#include "framework/overlap.h"
#include "runtime/session.h"
#include "runtime/stream.h"
#include "runtime/undefined_bytes.h"

namespace belay::framework {
namespace {

using check::Overlap;
using check::WrittenBlocks;
using machine::Allocation;
using machine::Span;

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

check::Footprint footprintOf(const Tensor& tensor, check::Use use, MatrixPart part) {
    const auto fill = [tensor, part](check::SparseBytes& bytes) {
        forEachRun(tensor, part, [&](Span run) { bytes.add(run); });
    };
    return check::Footprint::of(findBlock(reinterpret_cast<uint64_t>(tensor.data)).value().allocation, use, fill);
}

}  // namespace

void noteTensorUse(const Tensor& tensor, Operand::Role role) {
    if (!settings().check || tensor.empty()) return;
    const Task& task = *runningTask();
    const check::Use use = role == Operand::Role::Input ? check::Use::Read : check::Use::Write;
    noteUses({task.api, {task.frames.begin(), task.frames.end()}}, {footprintOf(tensor, use, MatrixPart::Whole)});
}

void noteOperatorUses(const Plan& plan, std::span<const Tensor> tensors, std::span<std::byte> workspace) {
    if (!settings().check || tensors.empty()) return;
    std::vector<check::Footprint> footprints;
    const auto add = [&](const Tensor& tensor, check::Use use, MatrixPart part) {
        if (!tensor.empty()) footprints.push_back(footprintOf(tensor, use, part));
    };
    for (size_t i = 0; i < tensors.size(); ++i) {
        const Operand& operand = plan.operands[i];
        add(tensors[i], operand.role == Operand::Role::Input ? check::Use::Read : check::Use::Write, operand.read);
    }
    add(bytesAt(workspace.data(), workspace.size()), check::Use::Write, MatrixPart::Whole);
    Task& task = *runningTask();
    task.hasNotedUses = true;
    noteUses({task.api, {task.frames.begin(), task.frames.end()}}, std::move(footprints));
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
    reportUndefined({task.api,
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

}  // namespace belay::framework
