// CumSum. Sums are always taken down the rows and in float, so the last axis is transposed first.
#include <algorithm>

#include "belay/ascendc/vector_transpose.h"
#include "belay/library/math.h"
#include "isa/vector/lanes.h"
#include "library/compose/steps.h"
#include "library/math/room.h"
#include "numeric/arithmetic.h"

namespace belay::library {
namespace {

using AscendC::CumSumAlgorithm;
using enum ElementType;

constexpr chip::PerArch<TypeSet> kTypes{{Half, Float}, {Half, Float}};
constexpr chip::PerArch<bool> kHasSklansky{false, true};

struct Matrix {
    Operand operand;
    uint64_t rows;
    uint64_t columns;

    Operand at(uint64_t row, uint64_t column = 0) const { return from(operand, row * columns + column); }
    uint64_t size() const { return rows * columns; }
};

void accumulateRows(const Matrix& sums, CumSumAlgorithm algorithm) {
    const auto add = [&](uint64_t row, uint64_t earlier) {
        apply(VectorOp::Add, sums.at(row), sums.at(row), sums.at(earlier), sums.columns);
    };
    if (algorithm == CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE) {
        for (uint64_t row = 1; row < sums.rows; ++row) add(row, row - 1);
        return;
    }
    for (uint64_t span = 1; span < sums.rows; span *= 2) {
        for (uint64_t row = span; row < sums.rows; ++row) {
            if ((row & span) != 0) add(row, (row & ~(span - 1)) - 1);
        }
    }
}

void sumDown(Scratch scratch, const Matrix& dst, const Operand& src, CumSumAlgorithm algorithm) {
    const Operand sums = src.type == Float ? dst.operand : scratch.take(Float, dst.size());
    convert(sums, src, dst.size());
    accumulateRows({sums, dst.rows, dst.columns}, algorithm);
    convert(dst.operand, sums, dst.size());
}

// Moves the 16 rows of `plain` from `firstRow` to or from the same columns of `turned`. The last row stands in for
// any that are missing.
void transposeRows(const Matrix& plain, const Matrix& turned, uint64_t firstRow, bool back) {
    constexpr uint64_t kMaxRepeats = 255;
    const uint64_t perBlock = isa::lanesPerBlock(plain.operand.type);
    // With floats, TransDataTo5HD makes two neighbouring blocks of the output from the two halves of the input.
    const uint64_t halves = kCumSumRows / perBlock;
    for (uint64_t column = 0; column < plain.columns; column += kMaxRepeats * perBlock) {
        Operand rows[kCumSumRows];
        Operand columns[kCumSumRows];
        for (uint64_t i = 0; i < kCumSumRows; ++i) {
            const uint64_t row = back ? i / halves + i % halves * perBlock : i;
            rows[i] = plain.at(std::min(firstRow + row, plain.rows - 1), column);
            const uint64_t offset = back ? i % perBlock : i / halves;
            const uint64_t half = back ? i / perBlock : i % halves;
            columns[i] = turned.at(column + offset, firstRow + half * perBlock);
        }
        const auto repeats = static_cast<uint8_t>(std::min(kMaxRepeats, (plain.columns - column) / perBlock));
        // A lone repeat would be moved by its stride.
        const uint16_t rowStride = repeats > 1 ? 1 : 0;
        const auto columnStride = static_cast<uint16_t>(rowStride * turned.columns);
        if (back) {
            device::transposeBlocks(rows, columns, {false, false, repeats, rowStride, columnStride});
        } else {
            device::transposeBlocks(columns, rows, {false, false, repeats, columnStride, rowStride});
        }
        settle();
    }
}

void sumAcross(Scratch scratch, const Matrix& dst, const Matrix& src, CumSumAlgorithm algorithm) {
    const ElementType type = src.operand.type;
    const uint64_t bytesOfRow = bytesOf(type, src.columns) + (type == Float ? 0 : bytesOf(Float, src.columns));
    const uint64_t atOnce = scratch.elementsAtOnce(src.rows, bytesOfRow, kCumSumRows);
    const Operand room = scratch.take(type, atOnce * src.columns);
    for (uint64_t first = 0; first < src.rows; first += atOnce) {
        const uint64_t rows = std::min(atOnce, src.rows - first);
        const Matrix turned{room, src.columns, roundUp(rows, kCumSumRows)};
        for (uint64_t row = 0; row < rows; row += kCumSumRows)
            transposeRows({src.at(first), rows, src.columns}, turned, row, false);
        sumDown(scratch, turned, room, algorithm);
        for (uint64_t row = 0; row < rows; row += kCumSumRows)
            transposeRows({dst.at(first), rows, src.columns}, turned, row, true);
    }
}

}  // namespace
}  // namespace belay::library

namespace belay::device {

void cumSum(const Operand& dst, const Operand& lastRow, const Operand& src, const Temporary& temporary,
            AscendC::CumSumInfo shape, AscendC::CumSumConfig config) {
    using namespace library;
    const Call call("CumSum");
    if (!call.runsHere()) return;
    Core& core = call.core();
    core.requireType(src.type, kTypes);
    core.requireRange("config.algorithm", static_cast<int>(config.algorithm), 0, 1);
    if (config.algorithm != CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE && !kHasSklansky[core.arch().id])
        core.unsupported("CUMSUM_ALGORITHM_SKLANSKY");
    const auto most = static_cast<int64_t>(core.memory().capacity(Space::UB) / bytesOf(src.type));
    core.requireRange("cumSumInfo.inner", shape.inner, 1, most);
    core.requireRange("cumSumInfo.outter", shape.outter, 1, most / shape.inner);
    if (bytesOf(src.type, shape.inner) % machine::kBlockBytes != 0) {
        core.refuse(Kind::BadParameter, "cumSumInfo.inner is {}, but a row of {} bytes is not a multiple of 32",
                    shape.inner, bytesOf(src.type, shape.inner));
    }
    const uint64_t minimum = cumSumRoom(shape.outter, shape.inner, bytesOf(src.type), config.isLastAxis).minimum;
    const Scratch scratch(core, temporary, minimum, "GetCumSumMaxMinTmpSize");
    const Matrix sums{dst, shape.outter, shape.inner};
    if (config.isLastAxis) {
        sumAcross(scratch, sums, {src, shape.outter, shape.inner}, config.algorithm);
    } else {
        sumDown(scratch, sums, src, config.algorithm);
    }
    if (config.outputLastRow) copy(lastRow, sums.at(sums.rows - 1), sums.columns);
}

}  // namespace belay::device
