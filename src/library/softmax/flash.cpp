// Softmax of rows that arrive in blocks. Each block rescales the totals of those before it.
#include "library/rows/arguments.h"
#include "library/softmax/problem.h"

namespace belay::device {

using namespace library;
using namespace library::rows;

namespace {

// SoftmaxFlashV3 shifts this many segments of a row, each by a mean of its own.
constexpr uint32_t kSegments = 8;

// On dav-3510 programs size one buffer by the query for an update and use it for the first block too, and an update
// with totals in blocks touches none of it.
uint64_t flashV2Minimum(chip::Arch arch, const SoftmaxProblem& problem, const SoftmaxSource& src, bool continues) {
    constexpr chip::PerArch<bool> kUpdatesInRegisters{false, true};
    const bool packed = problem.packing() == Packing::Elements;
    if (kUpdatesInRegisters[arch] && continues && !packed && !src.isNz) return 0;
    const auto minimum = [&](bool update) {
        return flashV2Room(arch, problem.size(), update, src.basicBlocks, packed).minimum;
    };
    return std::min(minimum(continues), minimum(true));
}

// Lane j of a row's block: the mean that the algorithm assigns to segment j. It is over the j-th of the first eight
// repeats and the j-th block of each later one, so it has a segment's number of elements but not the same ones.
template <typename Source>
Array segmentMeans(Grid& grid, Source& source, uint64_t segment) {
    Array sums = grid.unset(Varies::ByRow);
    const Array more = grid.unset(Varies::ByRow);
    grid.forEachTile([&] {
        const Array x = source();
        const auto [height, width] = grid.tile();
        for (uint64_t column = 0; column < width; column += kRepeatFloats) {
            const uint64_t repeat = (grid.firstColumn() + column) / kRepeatFloats;
            const Plane strip = x.plane().at(0, column);
            if (repeat < kSegments) {
                reduceRows(VectorOp::Add, from(sums.plane().origin, repeat), strip, {height, kRepeatFloats}, {},
                           kBlockFloats);
            } else {
                sumBlocks(more.plane().origin, strip, height);
                sums = std::move(sums) + more;
            }
        }
    });
    return std::move(sums) * (1.0 / static_cast<double>(segment));
}

// The current tile, with lane j of each row's block all along segment j.
Array overSegments(Grid& grid, const Array& lanes, uint64_t segment) {
    const auto [height, width] = grid.tile();
    const Array slot = grid.unset(Varies::ByColumn);
    const Operand offsets = viewedAs(ElementType::Int32, slot.plane().origin);
    for (uint64_t column = 0, length = 0; column < width; column += length) {
        const uint64_t inRow = grid.firstColumn() + column;
        length = std::min(segment - inRow % segment, width - column);
        fillWithBits(from(offsets, column), inRow / segment * sizeof(float), length);
    }
    Array result = grid.unset(Varies::ByBoth);
    for (uint64_t row = 0; row < height; ++row)
        rows::gather(result.plane().at(row, 0).origin, lanes.plane().at(row, 0).origin, offsets, width);
    return result;
}

// Stores the exponentials, and gives their sum.
template <typename Exponent>
Array storeWeights(Grid& grid, const Matrix& dst, const Exponent& exponent) {
    return grid.sum([&] {
        Array weight = exp(exponent());
        grid.store(dst, weight);
        return weight;
    });
}

void requireV3(Core& core, const SoftmaxProblem& problem, const SoftmaxSource& src, ElementType totalsType,
               const AscendC::SoftMaxParams& params) {
    if (src.operand.type != ElementType::Half || totalsType != ElementType::Float)
        core.unsupported(fmt::format("{} with totals in {}", nameOf(src.operand.type), nameOf(totalsType)));
    if (src.isNz) core.unsupported("NZ");
    const uint64_t columns = problem.size().columns;
    if (columns < uint64_t{kSegments} * kRepeatFloats || columns % kRepeatFloats != 0 || problem.counted() != columns) {
        core.refuse(Kind::BadParameter, "srcK is {} and oriSrcK {}, but they must be one multiple of 64, from 512 on",
                    columns, problem.counted());
    }
    core.requireRange("splitMeanCnt", params.splitMeanCnt, kSegments, kSegments);
}

}  // namespace

void flashSoftmax(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src, const Temporary& tmp,
                  const SoftmaxHistory& history) {
    const Call call("SoftmaxFlash");
    if (!call.runsHere()) return;
    if (!history.continues) return softmax(dst, totals, src, tmp);
    Core& core = call.core();
    const SoftmaxProblem problem(core, dst, &totals, src);
    requireHistory(core, history);
    const Scratch scratch(core, tmp, flashRoom(core.arch().id, problem.size(), true).minimum,
                          "GetSoftMaxFlashMinTmpSize");
    for (Grid grid = problem.grid(scratch, {2, 6, 0}); grid.advance();) {
        Shared x(grid, [&] { return grid.load(problem.matrixOf(src.operand)); });
        const Array before = grid.loadPerRow(history.totals.max, Packing::Blocks);
        const Array largest = max(grid.reduce(VectorOp::Max, x), before);
        const Array carried = exp(before - largest) * grid.loadPerRow(history.totals.sum, Packing::Blocks);
        Shared weight(grid, [&] { return exp(x() - largest); });
        const Array sum = grid.sum(weight) + carried;
        grid.forEachTile([&] { grid.store(problem.matrixOf(dst), weight() / sum); });
        grid.storePerRow(history.expMax, carried / sum, Packing::Blocks);
        problem.store(grid, totals, sum, largest);
    }
}

void flashSoftmaxV2(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src, const Temporary& tmp,
                    const SoftmaxHistory& history, const Operand* blockMax) {
    const Call call("SoftmaxFlashV2");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const SoftmaxProblem problem(core, dst, &totals, src, SoftmaxProblem::Family::FlashV2);
    const Packing packing = problem.packing();
    requireHistory(core, history);
    if (blockMax != nullptr && packing != Packing::Elements)
        core.refuse(Kind::BadParameter, "with outReduceMax, the chip does nothing but in SOFTMAX_OUTPUT_WITHOUT_BRC");
    if (history.continues) requireTensors(core, {{"outReduceMax", blockMax}});
    const Scratch scratch(core, tmp, flashV2Minimum(core.arch().id, problem, src, history.continues),
                          "GetSoftMaxFlashV2MinTmpSize");
    for (Grid grid = problem.grid(scratch, {1, 5, 0}); grid.advance();) {
        Shared x(grid, [&] { return grid.load(problem.matrixOf(src.operand)); });
        Array largest = grid.reduce(VectorOp::Max, x);
        std::optional<Array> rescale;
        if (history.continues) {
            if (blockMax != nullptr) grid.storePerRow(*blockMax, largest, packing);
            const Array before = grid.loadPerRow(history.totals.max, packing);
            largest = max(std::move(largest), before);
            rescale = exp(before - largest);
        }
        Array sum = storeWeights(grid, problem.matrixOf(dst), [&] { return x() - largest; });
        if (rescale) {
            sum = std::move(sum) + *rescale * grid.loadPerRow(history.totals.sum, packing);
            grid.storePerRow(history.expMax, *rescale, packing);
        }
        problem.store(grid, totals, sum, largest);
    }
}

void flashSoftmaxV3(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src, const Temporary& tmp,
                    const SoftmaxHistory& history, const Operand& meanTensor, const Operand& meanBefore,
                    const AscendC::SoftMaxParams& params) {
    const Call call("SoftmaxFlashV3");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const SoftmaxProblem problem(core, dst, &totals, src);
    requireV3(core, problem, src, totals.sum.type, params);
    requireHistory(core, history);
    requireTensors(core, {{"meanTensor", &meanTensor}, {"inMeanTensor", history.continues ? &meanBefore : nullptr}});
    if (history.continues) core.requireRange("loopCnt", params.loopCnt, 1, UINT32_MAX);
    const Scratch scratch(core, tmp, flashV3Room(core.arch().id, problem.size(), history.continues).minimum,
                          "GetSoftMaxFlashV3MaxMinTmpSize");
    const uint64_t segment = problem.size().columns / kSegments;
    const double gain = params.alpha / (1 - params.alpha);
    for (Grid grid = problem.grid(scratch, {2, 8, 1}); grid.advance();) {
        Shared x(grid, [&] { return grid.load(problem.matrixOf(src.operand)); });
        Array mean = grid.sum(x) * (1.0 / static_cast<double>(problem.size().columns));
        const Array shifts = (mean - segmentMeans(grid, x, segment)) * gain;
        Shared shifted(grid, [&] { return x() - overSegments(grid, shifts, segment); });
        Array largest = grid.reduce(VectorOp::Max, shifted);
        Array base = largest;
        std::optional<Array> rescale;
        if (history.continues) {
            const Array earlier = grid.loadPerRow(meanBefore, Packing::Blocks);
            Array running = (earlier * (params.loopCnt - 1.0) + mean) * (1.0 / params.loopCnt);
            const Array drift = (std::move(mean) - running) * gain;
            Array before = (earlier - running) * gain + grid.loadPerRow(history.totals.max, Packing::Blocks);
            largest = max(std::move(largest) + drift, before);
            base = largest - drift;
            rescale = exp(std::move(before) - largest);
            mean = std::move(running);
        }
        Array sum = storeWeights(grid, problem.matrixOf(dst), [&] { return shifted() - base; });
        if (rescale) {
            sum = std::move(sum) + *rescale * grid.loadPerRow(history.totals.sum, Packing::Blocks);
            grid.storePerRow(history.expMax, *rescale, Packing::Blocks);
        }
        grid.storePerRow(meanTensor, mean, Packing::Blocks);
        problem.store(grid, totals, sum, largest);
    }
}

}  // namespace belay::device
