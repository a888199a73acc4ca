#include "library/rows/plane.h"

#include <algorithm>
#include <array>

#include "belay/ascendc/vector_cast.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_gather.h"
#include "isa/vector/reduce.h"
#include "numeric/arithmetic.h"

namespace belay::library::rows {
namespace {

using device::LaneChoice;
using device::Strides;
using device::VectorCall;
using isa::lanesPerRepeat;
using isa::ReduceType;
using machine::kBlockBytes;

// Both are fields of 8 bits.
constexpr uint64_t kMaxRepeats = 255;
constexpr uint64_t kMaxRepeatStride = 255;

uint64_t blocksBetweenRows(const Plane& plane) { return bytesOf(plane.origin.type, plane.stride) / kBlockBytes; }

// A repeat for each row.
Strides downTheRows(const Plane& plane) {
    return {static_cast<uint16_t>(plane.spread ? 0 : 1), static_cast<uint16_t>(blocksBetweenRows(plane))};
}

Strides alongOneRow(const Plane& plane, uint32_t lanes) {
    if (plane.spread) return {0, 0};
    return {1, static_cast<uint16_t>(bytesOf(plane.origin.type, lanes) / kBlockBytes)};
}

// Calls visit(row, column, extent) for parts that are one repeat wide.
template <typename Visit>
void forEachStrip(Extent extent, uint64_t lanes, const Visit& visit) {
    for (uint64_t row = 0; row < extent.rows; row += kMaxRepeats) {
        for (uint64_t column = 0; column < extent.columns; column += lanes) {
            visit(row, column,
                  Extent{std::min(kMaxRepeats, extent.rows - row), std::min(lanes, extent.columns - column)});
        }
    }
}

isa::Lanes lanesOf(Extent strip, uint32_t perRepeat) {
    const machine::LaneMask mask = machine::LaneMask::prefix(strip.columns);
    return {0, strip.rows, perRepeat, mask, mask};
}

// Covers the extent with the fewest instructions: one, one for each row, or one for each strip of columns.
template <size_t n, typename Issue>
void sweep(const std::array<Plane, n>& planes, Extent extent, VectorCall call, const Issue& issue) {
    Core& core = *Core::running();
    const uint32_t lanes = lanesPerRepeat(planes[0].origin.type, planes[1].origin.type);
    bool spread = false;
    bool packed = true;
    bool byRows = extent.rows <= ceilDiv(extent.columns, lanes);
    for (const Plane& plane : planes) {
        spread |= plane.spread;
        packed &= plane.stride == extent.columns;
        byRows |= blocksBetweenRows(plane) > kMaxRepeatStride;
    }
    const auto issueAt = [&](uint64_t row, uint64_t column) {
        std::array<Operand, n> operands;
        for (size_t i = 0; i < n; ++i) operands[i] = planes[i].at(row, column).origin;
        issue(call, operands);
    };
    if (packed && !spread) {
        call.lanes = device::firstLanes(static_cast<int64_t>(extent.rows * extent.columns));
        issueAt(0, 0);
    } else if (byRows) {
        isa::controlOf(core).mask.counter = spread;
        call.lanes = {spread ? LaneChoice::Form::Bits : LaneChoice::Form::Count, 1, {extent.columns, 0}};
        for (size_t i = 0; i < n; ++i) call.strides[i] = alongOneRow(planes[i], lanes);
        for (uint64_t row = 0; row < extent.rows; ++row) issueAt(row, 0);
    } else {
        isa::controlOf(core).mask.counter = false;
        for (size_t i = 0; i < n; ++i) call.strides[i] = downTheRows(planes[i]);
        forEachStrip(extent, lanes, [&](uint64_t row, uint64_t column, Extent strip) {
            call.lanes = {LaneChoice::Form::Prefix, static_cast<uint32_t>(strip.rows), {strip.columns, 0}};
            issueAt(row, column);
        });
    }
    isa::controlOf(core).mask = {};
    settle();
}

// One result for each repeat's worth of each row.
void reduceRepeats(ReduceType type, const Plane& dst, const Plane& src, Extent extent) {
    Core& core = *Core::running();
    const uint32_t lanes = lanesPerRepeat(src.origin.type);
    isa::ReduceStep step{.lanes = {}, .type = type, .order = isa::ReduceOrder::ORDER_ONLY_VALUE};
    if (extent.rows <= ceilDiv(extent.columns, lanes) || blocksBetweenRows(src) > UINT16_MAX) {
        step.lanes = isa::countedLanes(extent.columns, lanes);
        for (uint64_t row = 0; row < extent.rows; ++row) {
            const Operand results = dst.at(row, 0).origin;
            isa::issueReduce(core, step, &results, src.at(row, 0).origin);
        }
    } else {
        step.src = downTheRows(src);
        step.dstRepeatStride = static_cast<uint16_t>(dst.stride);
        forEachStrip(extent, lanes, [&](uint64_t row, uint64_t column, Extent strip) {
            const Operand results = dst.at(row, column / lanes).origin;
            step.lanes = lanesOf(strip, lanes);
            isa::issueReduce(core, step, &results, src.at(row, column).origin);
        });
    }
    isa::controlOf(core).mask = {};
    settle();
}

uint64_t partialsStride(ElementType type, uint64_t columns) {
    return roundUp(ceilDiv(columns, lanesPerRepeat(type)), isa::lanesPerBlock(type));
}

}  // namespace

void apply(VectorOp op, const Plane& dst, const Plane& src, Extent extent, double scalar) {
    sweep<2>({dst, src}, extent, {.api = "", .lanes = {}, .scalar = bitsAs(src.origin.type, scalar)},
             [op](const VectorCall& call, const auto& at) { device::compute(op, call, at[0], at[1]); });
}

void apply(VectorOp op, const Plane& dst, const Plane& src0, const Plane& src1, Extent extent) {
    sweep<3>({dst, src0, src1}, extent, {"", {}},
             [op](const VectorCall& call, const auto& at) { device::compute(op, call, at[0], at[1], at[2]); });
}

void convert(const Plane& dst, const Plane& src, Extent extent) {
    if (dst.origin.type == src.origin.type) return apply(VectorOp::Muls, dst, src, extent, 1);
    VectorCall call{"", {}};
    call.options.roundMode = dst.origin.type == ElementType::Float ? RoundMode::CAST_NONE : RoundMode::CAST_RINT;
    sweep<2>({dst, src}, extent, call,
             [](const VectorCall& each, const auto& at) { device::cast(each, at[0], at[1]); });
}

uint64_t reductionWork(ElementType type, uint64_t columns) {
    const uint32_t lanes = lanesPerRepeat(type);
    uint64_t work = 0;
    for (; columns > lanes; columns = ceilDiv(columns, lanes)) work += partialsStride(type, columns);
    return work;
}

void reduceRows(VectorOp op, const Operand& dst, const Plane& src, Extent extent, const Operand& work,
                uint64_t dstStride) {
    const ReduceType how = op == VectorOp::Add   ? ReduceType::SUM
                           : op == VectorOp::Max ? ReduceType::MAX
                                                 : ReduceType::MIN;
    const ElementType type = src.origin.type;
    const uint32_t lanes = lanesPerRepeat(type);
    if (extent.columns <= lanes) return reduceRepeats(how, {dst, dstStride}, src, extent);
    const Plane partials{viewedAs(type, work), partialsStride(type, extent.columns)};
    reduceRepeats(how, partials, src, extent);
    reduceRows(op, dst, partials, {extent.rows, ceilDiv(extent.columns, lanes)}, partials.at(extent.rows, 0).origin,
               dstStride);
}

void sumBlocks(const Operand& dst, const Plane& src, uint64_t rows) {
    isa::issueReduce(*Core::running(),
                     {.lanes = lanesOf({rows, kRepeatFloats}, kRepeatFloats),
                      .type = ReduceType::SUM,
                      .src = downTheRows(src),
                      .group = isa::ReduceGroup::Block},
                     &dst, src.origin);
    settle();
}

void spreadOverBlocks(const Operand& dst, const Operand& src, uint64_t count) {
    device::broadcastToBlocks(dst, src, static_cast<uint8_t>(ceilDiv(count, kBlockFloats)), {});
    settle();
}

void listOffsets(const Operand& offsets, uint64_t step, uint64_t count) {
    const Operand numbers = viewedAs(ElementType::Int32, offsets);
    device::createIndices({"", device::firstLanes(static_cast<int64_t>(count))}, numbers);
    settle();
    applyScalar(VectorOp::Muls, numbers, numbers, static_cast<double>(step), count);
}

void gather(const Operand& dst, const Operand& src, const Operand& offsets, uint64_t count) {
    const auto inBlock = static_cast<uint32_t>(src.address % kBlockBytes);
    Operand block = src;
    block.address -= inBlock;
    device::gather(dst, block, viewedAs(ElementType::Uint32, offsets), inBlock,
                   device::firstLanes(static_cast<int64_t>(count)), AscendC::DEFAULT_REPEAT_STRIDE);
    settle();
}

}  // namespace belay::library::rows
