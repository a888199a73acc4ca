#include "isa/cube/drain.h"

#include <cstring>

#include "isa/copy/to_cube.h"
#include "isa/cube/unit_flag.h"
#include "numeric/rows_ahead.h"

namespace belay::isa::cube {
namespace {

constexpr int64_t kRowCapacity = blocksOf(kMaxDrainColumns, kSumColumns) * kSumColumns;

void gatherRow(const Drain& drain, const std::byte* from, std::byte* to) {
    const int64_t panels = drain.columns / kSumColumns;
    for (int64_t i = 0; i < panels; ++i) std::memcpy(to + i * kSumRowBytes, from + i * drain.srcPanel, kSumRowBytes);
    const int64_t spare = drain.columns % kSumColumns;
    if (spare != 0) std::memcpy(to + panels * kSumRowBytes, from + panels * drain.srcPanel, spare * kSumBytes);
}

void moveMatrices(const Drain& drain, std::byte* to, const std::byte* from, const uint64_t* table) {
    const Conversion& conversion = drain.conversion;
    const int64_t size = bitsOf(conversion.to) / 8;
    const int64_t groups = drain.columns / drain.groupColumns;
    const int64_t groupBytes = drain.groupColumns * size;
    const int64_t spareBytes = drain.columns % drain.groupColumns * size;
    const bool direct = drain.groupColumns == drain.columns && !drain.atomic.enabled();

    alignas(64) float sums[kRowCapacity];
    alignas(64) std::byte converted[sizeof(sums)];
    std::memset(sums + (drain.columns - 1) / kSumColumns * kSumColumns, 0, kSumRowBytes);
    for (int64_t matrix = 0; matrix < drain.matrices; ++matrix) {
        std::byte* dst = to + matrix * drain.dstMatrix;
        const std::byte* src = from + matrix * drain.srcMatrix;
        numeric::RowsAhead<true> ahead(dst, drain.dstRow, groupBytes, direct ? drain.rows : 0);
        for (int64_t row = 0; row < drain.rows; ++row, src += drain.srcRow) {
            ahead.fetchPast(row + 1);
            std::byte* out = direct ? dst + row * drain.dstRow : converted;
            if (conversion.changesNothing()) {
                gatherRow(drain, src, out);
            } else {
                gatherRow(drain, src, reinterpret_cast<std::byte*>(sums));
                conversion.apply(sums, table, out, drain.columns);
            }
            if (direct) continue;
            for (int64_t i = 0; i < groups; ++i) {
                drain.atomic.store(dst + i * drain.dstGroup + row * drain.dstRow, out + i * groupBytes, groupBytes);
            }
            if (spareBytes != 0) {
                drain.atomic.store(dst + groups * drain.dstGroup + row * spareBytes, out + groups * groupBytes,
                                   spareBytes);
            }
        }
    }
}

void executeDrain(const Instruction& instruction, Core& core) {
    const auto& drain = instruction.parameters<Drain>();
    const auto* table = drain.conversion.perColumn ? core.at<const uint64_t>(instruction.region(2)) : nullptr;
    for (int64_t half = 0; half < drain.halves; ++half) {
        const Operand dst = inUbOf(half, instruction.region(0));
        moveMatrices(drain, core.holderOf(dst).at(dst), core.at(instruction.region(1)) + half * drain.srcHalf, table);
    }
    passUnitFlags(instruction, core);
}

constexpr Operation kDrain{.name = "fixpipe",
                           .cost = CostClass::Move,
                           .execute = executeDrain,
                           .ready = unitFlagsAllow,
                           .awaited = awaitedUnitFlags,
                           .skip = passUnitFlags,
                           .writesOnce = true};

// One side of the transfer: groups of columns, and then a narrower one.
struct Side {
    const char* name;
    Operand operand;
    Access access;
    int64_t elementBytes;
    int64_t groupColumns;
    int64_t group;
    int64_t row;
    int64_t matrix;

    void add(Instruction& instruction, const Drain& drain, bool spare) const {
        const int64_t groups = drain.columns / groupColumns;
        const int64_t spareColumns = drain.columns % groupColumns;
        // With no whole group, the narrow one comes first, so that the first regions start where the operands do.
        if (spare && (groups == 0 || spareColumns == 0)) return;
        const bool narrow = spare || groups == 0;
        const int64_t bytes = (narrow ? spareColumns : groupColumns) * elementBytes;
        Region& region = instruction.add(name, operand.advanced(spare ? groups * group : 0), access, bytes);
        region.times(drain.rows, narrow && access != Access::Read ? bytes : row)
            .times(narrow ? 1 : groups, group)
            .times(drain.matrices, matrix);
        if (spare) region.alignedTo(1);
    }
};

}  // namespace

void issueDrain(Core& core, const Operand& dst, const Operand& src, const Operand& table, const Drain& drain,
                uint8_t unitFlag) {
    Instruction instruction(kDrain, Pipe::FIX);
    for (int64_t half = 0; half < drain.halves; ++half) {
        const Side to{
            "dst",          inUbOf(half, dst), drain.atomic.access(), bitsOf(dst.type) / 8, drain.groupColumns,
            drain.dstGroup, drain.dstRow,      drain.dstMatrix};
        const Side from{"src",        src.advanced(half * drain.srcHalf),
                        Access::Read, kSumBytes,
                        kSumColumns,  drain.srcPanel,
                        drain.srcRow, drain.srcMatrix};
        to.add(instruction, drain, false);
        from.add(instruction, drain, false);
        if (drain.conversion.perColumn) instruction.reads("quantPre", table, drain.columns * sizeof(uint64_t));
        to.add(instruction, drain, true);
        from.add(instruction, drain, true);
    }
    instruction.setParameters(drain);
    issueWithUnitFlag(core, instruction, unitFlag);
}

}  // namespace belay::isa::cube
