// Softmax of whole rows, and its gradient.
#include <numbers>

#include "api/ascendc/events.h"
#include "isa/moves.h"
#include "library/rows/arguments.h"
#include "library/softmax/problem.h"

namespace belay::device {

using namespace library;
using namespace library::rows;

namespace {

void softmaxOfRows(Core& core, const Operand& dst, const SoftmaxTotals* totals, const SoftmaxSource& src,
                   const Temporary& tmp, bool logarithm) {
    const SoftmaxProblem problem(core, dst, totals, src);
    const Scratch scratch(core, tmp, softmaxRoom(core.arch().id, problem.size()).minimum,
                          logarithm ? "GetLogSoftMaxMinTmpSize" : "GetSoftMaxMinTmpSize");
    for (Grid grid = problem.grid(scratch, {2, 3, 0}); grid.advance();) {
        Shared x(grid, [&] { return grid.load(problem.matrixOf(src.operand)); });
        const Array largest = grid.reduce(VectorOp::Max, x);
        Shared weight(grid, [&] { return exp(x() - largest); });
        const Array sum = grid.sum(weight);
        grid.forEachTile([&] {
            grid.store(problem.matrixOf(dst), logarithm ? log(weight() / sum) * std::numbers::log10e : weight() / sum);
        });
        if (totals != nullptr) problem.store(grid, *totals, sum, largest);
    }
}

}  // namespace

void softmax(const Operand& dst, const SoftmaxSource& src, const Temporary& tmp) {
    const Call call("SoftMax");
    if (call.runsHere()) softmaxOfRows(call.core(), dst, nullptr, src, tmp, false);
}

void softmax(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src, const Temporary& tmp) {
    const Call call("SoftMax");
    if (call.runsHere()) softmaxOfRows(call.core(), dst, &totals, src, tmp, false);
}

void logSoftmax(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src, const Temporary& tmp) {
    const Call call("LogSoftMax");
    if (call.runsHere()) softmaxOfRows(call.core(), dst, &totals, src, tmp, true);
}

void softmaxByTotals(const Operand& dst, const SoftmaxTotals& totals, const SoftmaxSource& src, const Temporary& tmp) {
    const Call call("SimpleSoftMax");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const SoftmaxProblem problem(core, dst, &totals, src);
    const Scratch scratch = scratchUnlessInRegisters(core, tmp, softmaxRoom(core.arch().id, problem.size()).minimum,
                                                     "GetSoftMaxMinTmpSize");
    for (Grid grid = problem.grid(scratch, {1, 2, 0}); grid.advance();) {
        const Array largest = grid.loadPerRow(totals.max, Packing::Blocks);
        const Array sum = grid.loadPerRow(totals.sum, Packing::Blocks);
        grid.forEachTile(
            [&] { grid.store(problem.matrixOf(dst), exp(grid.load(problem.matrixOf(src.operand)) - largest) / sum); });
    }
}

void softmaxGradient(const char* api, const Operand& dst, const Operand& grad, const SoftmaxSource& src,
                     const Temporary& tmp, bool frontOnly) {
    const Call call(api);
    if (!call.runsHere()) return;
    Core& core = call.core();
    const SoftmaxProblem problem(core, dst, nullptr, src);
    requireTensors(core, {{"gradTensor", &grad}});
    const uint64_t minimum = softmaxGradRoom(core.arch().id, problem.size(), frontOnly).minimum;
    constexpr const char* kQuery = "GetSoftMaxGradMinTmpSize";
    const Scratch scratch =
        src.isNz ? Scratch(core, tmp, minimum, kQuery) : scratchUnlessInRegisters(core, tmp, minimum, kQuery);
    for (Grid grid = problem.grid(scratch, {1, 2, 0}); grid.advance();) {
        const auto dy = [&] { return grid.load(problem.matrixOf(grad)); };
        const auto y = [&] { return grid.load(problem.matrixOf(src.operand)); };
        const Array sum = grid.sum([&] { return dy() * y(); });
        if (frontOnly) {
            grid.storePerRow(dst, sum, Packing::Blocks);
        } else {
            grid.forEachTile([&] { grid.store(problem.matrixOf(dst), (dy() - sum) * y()); });
        }
    }
}

bool replaceRows(const Operand& results, const Operand& max, uint32_t maxBits, uint64_t valueBits,
                 const AscendC::SoftMaxShapeInfo& shape, bool isNz, bool packed) {
    const Call call("AdjustSoftMaxRes");
    if (!call.runsHere()) return false;
    Core& core = call.core();
    core.requireType(results.type, kReals);
    core.requireType(max.type, kReals);
    requireTensors(core, {{"softMaxRes", &results}, {"maxTensor", &max}});
    requireLength(core, "srcM", shape.srcM, 0);
    requireRow(core, results.type, "srcK", shape.srcK, "srcK", shape.srcK);
    if (isNz) requirePanels(core, shape.srcK);
    if (isNz && packed) core.unsupported("a stepSizeMode other than 0 with NZ");

    const auto size = static_cast<uint32_t>(bytesOf(max.type));
    const uint64_t width = isNz ? kPanelColumns : shape.srcK;
    bool replaced = false;
    api::orderPipes(core, AscendC::HardEvent::V_S);
    for (uint64_t row = 0; row < shape.srcM; ++row) {
        const Operand element = max.advanced(row * (packed ? size : machine::kBlockBytes));
        if (std::memcmp(accessScalar(core.api(), element, size, ScalarAccess::Read), &maxBits, size) != 0) continue;
        for (uint64_t column = 0; column < shape.srcK; column += width)
            fillWithBits(from(results, column * shape.srcM + row * width), valueBits, width);
        replaced = true;
    }
    return replaced;
}

}  // namespace belay::device
