#include "belay/library/reduce.h"

#include "isa/moves.h"
#include "library/reduce/fold.h"
#include "library/reduce/room.h"
#include "library/rows/arguments.h"
#include "library/rows/grid.h"
#include "library/rows/room.h"
#include "numeric/arithmetic.h"

namespace belay::device {

using namespace library;
using namespace library::rows;

namespace {

using enum ElementType;
using machine::kBlockBytes;

struct AxisRule {
    const char* api;
    const char* query;
    VectorOp op;
    chip::PerArch<TypeSet> types;
    bool takesPackedRows;  // on a chip that does not pad them
};

constexpr TypeSet kFloat{Float};
constexpr TypeSet kTruths{Uint8, Float};
constexpr chip::PerArch<TypeSet> kOrdered{kHalfAndFloat, isa::kMovedTypes.newest()};
constexpr chip::PerArch<TypeSet> kSummed{kFloat, {Float, Int32, Uint32, Int64, Uint64}};

// By AxisReduction.
constexpr AxisRule kRules[] = {
    {"ReduceSum", "GetReduceSumMaxMinTmpSize", VectorOp::Add, kSummed, true},
    {"ReduceMean", "GetReduceMeanMaxMinTmpSize", VectorOp::Add, {kFloat, kFloat}, true},
    {"ReduceMax", "GetReduceMaxMaxMinTmpSize", VectorOp::Max, kOrdered, true},
    {"ReduceMin", "GetReduceMinMaxMinTmpSize", VectorOp::Min, kOrdered, true},
    {"ReduceAny", "GetReduceAnyMaxMinTmpSize", VectorOp::Max, {kTruths, kTruths}, false},
    {"ReduceAll", "GetReduceAllMaxMinTmpSize", VectorOp::Min, {kTruths, kTruths}, false},
    {"ReduceProd", "GetReduceProdMaxMinTmpSize", VectorOp::Mul, {kFloat, kFloat}, false},
};

struct Habits {
    bool padsRows;  // to whole blocks; otherwise a row follows the last element of the one before
    bool ordersBytes;
    bool holdsRowInRegister;
};
constexpr chip::PerArch<Habits> kHabits{{true, false, false}, {false, true, true}};

uint64_t rowStride(Core& core, const AxisRule& rule, const AxisRequest& request, const AxisProblem& problem) {
    const uint64_t padded = roundUp(problem.columns, isa::lanesPerBlock(problem.type));
    if (padded == problem.columns || problem.rows == 1) return padded;
    if (kHabits[core.arch().id].padsRows) {
        if (!request.padded) core.unsupported("srcInnerPad = false with rows that are not whole blocks");
        return padded;
    }
    const bool copies = problem.reduction == AxisReduction::Prod && problem.alongRows && problem.columns == 1;
    if (!rule.takesPackedRows && !copies) {
        core.refuse(Kind::Misaligned, "{} does not pad rows, and one of {} elements is not a multiple of {} bytes",
                    core.arch().name, problem.columns, kBlockBytes);
    }
    return problem.columns;
}

// In the source's own type, and in the order in which the reducing instruction combines neighbours.
void reduceByTree(Scratch scratch, VectorOp op, const Operand& dst, const Plane& src, Extent extent) {
    const uint64_t perRow = reductionWork(dst.type, extent.columns);
    const uint64_t band = std::clamp<uint64_t>(
        bytesToPlanWith(scratch) / std::max<uint64_t>(bytesOf(dst.type, perRow), 1), 1, extent.rows);
    const Operand work = scratch.take(dst.type, band * perRow);
    for (uint64_t row = 0; row < extent.rows; row += band)
        reduceRows(op, from(dst, row), src.at(row, 0), {std::min(band, extent.rows - row), extent.columns}, work);
}

void requireRows(Core& core, const Operand& dst, const Operand& src, const AscendC::SumParams& params, int32_t axis) {
    core.requireType(src.type, kReals);
    if (axis != -1) core.unsupported("a reduceDim other than -1");
    // The sums are written one by one, so they may start at any element.
    core.requireSpace("dstTensor", dst, Space::UB);
    requireTensors(core, {{"srcTensor", &src}});
    requireLength(core, "outter", params.outter);
    requireRow(core, src.type, "inner", params.inner, "n", params.n);
}

}  // namespace

void reduceAxis(const Operand& dst, const Operand& src, const Temporary& tmp, const AxisRequest& request) {
    const AxisRule& rule = kRules[static_cast<int>(request.reduction)];
    const Call call(rule.api);
    if (!call.runsHere()) return;
    call.checkApart(dst, src);
    Core& core = call.core();
    core.requireType(src.type, rule.types);
    if (request.pattern > AscendC::ReducePattern::RA) core.unsupported("a pattern other than AR and RA");
    requireTensors(core, {{"dstTensor", &dst}, {"srcTensor", &src}});
    if (request.shape == nullptr) core.refuse(Kind::BadParameter, "srcShape is null");
    const Extent extent{request.shape[0], request.shape[1]};
    requireLength(core, "srcShape[0]", extent.rows);
    requireLength(core, "srcShape[1]", extent.columns);
    const bool alongRows = request.pattern == AscendC::ReducePattern::AR;
    const AxisProblem problem{request.reduction, src.type,  extent.rows,
                              extent.columns,    alongRows, request.reusesSource};
    const uint64_t stride = rowStride(core, rule, request, problem);

    const Habits& habits = kHabits[core.arch().id];
    const bool aligned = bytesOf(src.type, stride) % kBlockBytes == 0;
    const bool inRegister =
        habits.holdsRowInRegister && alongRows && bytesOf(src.type, stride) <= machine::kRepeatBytes;
    const Scratch scratch(core, tmp, aligned && !inRegister ? axisReductionBytes(problem) : 0, rule.query);
    const bool hasTree = rule.op != VectorOp::Mul && TypeSet(Half, Float, Int32, Uint32).contains(src.type);
    if (alongRows && aligned && hasTree) {
        reduceByTree(scratch, rule.op, dst, {src, stride}, extent);
    } else {
        Fold fold(scratch, rule.op, src.type == Uint8 && !habits.ordersBytes ? Half : src.type);
        alongRows ? fold.eachRow(dst, src, stride, extent) : fold.eachColumn(dst, src, stride, extent);
    }
    if (request.reduction != AxisReduction::Mean) return;
    const auto [results, terms] = alongRows ? extent : Extent{extent.columns, extent.rows};
    applyScalar(VectorOp::Muls, dst, dst, 1.0 / static_cast<double>(terms), results);
}

void sumOfRows(const Operand& dst, const Operand& src, const Temporary& tmp, const AscendC::SumParams& params,
               int32_t axis) {
    const Call call("Sum");
    if (!call.runsHere()) return;
    call.checkApart(dst, src);
    requireRows(call.core(), dst, src, params, axis);
    reduceByTree({call.core(), tmp, sumBytes(params.n, bytesOf(src.type)), "GetSumMaxMinTmpSize"}, VectorOp::Add, dst,
                 {src, params.inner}, {params.outter, params.n});
}

void meanOfRows(const Operand& dst, const Operand& src, const Temporary& tmp, const AscendC::SumParams& params,
                int32_t axis, ElementType accumulator) {
    const Call call("Mean");
    if (!call.runsHere()) return;
    call.checkApart(dst, src);
    Core& core = call.core();
    requireRows(core, dst, src, params, axis);
    if (accumulator != src.type && accumulator != Float)
        core.unsupported(fmt::format("{} added up in {}", nameOf(src.type), nameOf(accumulator)));
    const Scratch scratch(core, tmp, meanBytes(params.n, bytesOf(src.type), bytesOf(accumulator)),
                          "GetMeanMaxMinTmpSize");
    const Extent extent{params.outter, params.n};
    const float share = 1.0F / static_cast<float>(params.n);
    if (accumulator == src.type) {
        reduceByTree(scratch, VectorOp::Add, dst, {src, params.inner}, extent);
        return applyScalar(VectorOp::Muls, dst, dst, share, params.outter);
    }
    for (Grid grid(scratch, extent, params.n, {1, 2, 0}); grid.advance();)
        grid.storePerRow(dst, grid.sum([&] { return grid.load({src, params.inner}); }) * share, Packing::Elements);
}

// The sum is in float, as on the chip, and its conversion saturates.
void sumOfXor(const Operand& dst, const Operand& src0, const Operand& src1, const Temporary& tmp, uint32_t count,
              bool reusesSource) {
    const Call call("ReduceXorSum");
    if (!call.runsHere()) return;
    call.checkApart(dst, src0);
    call.checkApart(dst, src1);
    Core& core = call.core();
    core.requireType(dst.type, {{Int16}, {Int16}});
    requireTensors(core, {{"dstTensor", &dst}, {"src0Tensor", &src0}, {"src1Tensor", &src1}});
    requireLength(core, "calCount", count);
    Grid grid(scratchUnlessInRegisters(core, tmp, xorSumBytes(count, sizeof(int16_t), reusesSource),
                                       "GetReduceXorSumMaxMinTmpSize"),
              {1, count}, count, {2, 2, 0}, Grid::Unit::Whole);
    const Array sum = grid.sum([&] {
        const uint64_t length = grid.tile().columns;
        const Operand a = from(src0, grid.firstColumn());
        const Operand b = from(src1, grid.firstColumn());
        const Array spare = grid.unset(Varies::ByBoth);
        Array result = grid.unset(Varies::ByBoth);
        const Operand either = viewedAs(Int16, spare.plane().origin);
        const Operand both = viewedAs(Int16, result.plane().origin);
        // The bits of either, less those of both.
        library::apply(VectorOp::Or, either, a, b, length);
        library::apply(VectorOp::And, both, a, b, length);
        library::apply(VectorOp::Not, both, both, length);
        library::apply(VectorOp::And, either, either, both, length);
        library::convert(result.plane().origin, either, length);
        return result;
    });
    library::convert(dst, sum.plane().origin, RoundMode::CAST_RINT, 1);
}

}  // namespace belay::device
