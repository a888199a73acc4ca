#include "library/matmul/problem.h"

#include <algorithm>
#include <tuple>

#include "isa/copy/to_cube.h"

namespace belay::matmul {
namespace {

using enum ElementType;

constexpr TypeSet kFp8Types{Fp8E4M3, Fp8E5M2};
constexpr chip::PerArch<TypeSet> kFactorTypes{{Int4, Int8, Half, BFloat16, Float},
                                              TypeSet{Int8, Half, BFloat16, Float, HiFloat8} | kFp8Types};
constexpr TypeSet kScaledTypes = kFp8Types | TypeSet{Fp4E2M1, Fp4E1M2};
// The longest row that one ND to NZ copy can step over.
constexpr chip::PerArch<int64_t> kMaxPitch{65535, INT32_MAX};
// Whether the MDL template takes the shape of a matrix in L1 from SetOrgShape.
constexpr chip::PerArch<bool> kOrgShapeInL1{false, true};
// The options that only the later chip has.
constexpr chip::PerArch<bool> kHasLaterOptions{false, true};
constexpr int64_t kMaxBase = 4080;

bool loadsWholeBuffers(const MatmulConfig& config) { return config.doMultiDataLoad || config.doSpecialMDL; }

void requireFormat(Core& core, const char* matrix, CubeFormat format, std::initializer_list<CubeFormat> allowed) {
    constexpr const char* kNames[] = {"ND", "NZ", "ZN", "ZZ", "NN", "ND_ALIGN", "SCALAR", "VECTOR", "COLUMN_MAJOR"};
    core.requireRange("the CubeFormat", static_cast<int>(format), 0, static_cast<int>(CubeFormat::COLUMN_MAJOR));
    const bool tooNew = format == CubeFormat::COLUMN_MAJOR && !kHasLaterOptions[core.arch().id];
    if (tooNew || std::ranges::find(allowed, format) == allowed.end()) {
        core.unsupported(fmt::format("CubeFormat::{} for {}", kNames[static_cast<int>(format)], matrix));
    }
}

void requireScaled(Core& core, const Descriptor& d) {
    using enum CubeFormat;
    if (!kHasLaterOptions[core.arch().id]) core.unsupported("MatmulTypeWithScale", "build for dav-3510");
    if (d.a.scales.present != d.b.scales.present) core.unsupported("MatmulTypeWithScale for only one of A and B");
    if (!kScaledTypes.contains(d.a.element)) core.unsupported(fmt::format("scales for {}", nameOf(d.a.element)));
    if (bitsOf(d.c.element) == 8) core.unsupported(fmt::format("a scaled product into {}", nameOf(d.c.element)));
    requireFormat(core, "an A with scales", d.a.format, {ND, NZ, VECTOR});
    requireFormat(core, "a B with scales", d.b.format, {ND, NZ});
    requireFormat(core, "scaleA", d.a.scales.format, {ND, NZ, VECTOR});
    requireFormat(core, "scaleB", d.b.scales.format, {ND, NZ});
    for (const ScaleType& scales : {d.a.scales, d.b.scales}) {
        if (device::spaceOf(scales.position) == Space::L1) requireFormat(core, "scales in L1", scales.format, {NZ});
    }
}

void requireSupported(Core& core, const Descriptor& d) {
    using enum CubeFormat;
    if (d.a.scales.present || d.b.scales.present) {
        requireScaled(core, d);
    } else if (bitsOf(d.a.element) == 4 && d.a.element != Int4) {
        core.unsupported(fmt::format("{} without scales", nameOf(d.a.element)), "declare it with MatmulTypeWithScale");
    } else {
        core.requireType(d.a.element, kFactorTypes);
    }
    const bool akin = kScaledTypes.contains(d.a.element) && kScaledTypes.contains(d.b.element) &&
                      bitsOf(d.a.element) == bitsOf(d.b.element);
    if (d.a.element != d.b.element && !akin) {
        core.unsupported(fmt::format("{} times {}", nameOf(d.a.element), nameOf(d.b.element)));
    }
    requireFormat(core, "A", d.a.format, {ND, NZ, SCALAR, VECTOR, COLUMN_MAJOR});
    requireFormat(core, "B", d.b.format, {ND, NZ, SCALAR, COLUMN_MAJOR});
    requireFormat(core, "C", d.c.format, {ND, NZ, ND_ALIGN, COLUMN_MAJOR});
    const MatmulConfig& config = d.constants.cfg;
    const bool later = kHasLaterOptions[core.arch().id];
    const std::pair<bool, const char*> refusals[] = {
        {d.a.sparse, "a sparse A"},
        {d.b.sparse && d.served, "a sparse B without ASCENDC_CUBE_ONLY"},
        {d.b.sparse && (d.b.format != ND || d.b.position != AscendC::TPosition::GM), "a sparse B that is not ND in GM"},
        {d.halving != Halving::None && !later, "SplitMMatmulPolicy or SplitNMatmulPolicy"},
        {d.halving != Halving::None && !(d.a.shared && d.b.shared), "a split result without IBSHARE on both A and B"},
        {d.halving != Halving::None && device::spaceOf(d.c.position) != Space::UB, "a split result outside UB"},
        {d.halving == Halving::ByColumns && d.c.format == NZ, "SplitNMatmulPolicy with a C in NZ"},
        {config.intraBlockPartSum, "intraBlockPartSum"},
        {config.isCO1Shared, "isCO1Shared"},
        {config.enableRelu && !later, "enableRelu"},
        {config.decompMode != DecompressionMode::DECOMP_NONE, "decompMode"},
        {config.isEnableChannelSplit && (d.c.format != NZ || d.c.element != Float),
         "isEnableChannelSplit unless C is NZ and float"},
    };
    for (const auto& [applies, what] : refusals) {
        if (applies) core.unsupported(what);
    }
}

void requireFit(Core& core, const char* what, int64_t buffers, int64_t bytes, Space space) {
    if (buffers * bytes <= core.arch().capacityOf(space)) return;
    core.fault(Kind::Capacity,
               fmt::format("{}: the tiling needs {} x {} bytes of {} for {}, but there are {}", core.api(), buffers,
                           bytes, nameOf(space), what, core.arch().capacityOf(space)),
               "choose a smaller base block, or lower its depth or double buffering");
}

SidePlan planSide(Factor factor, int64_t base, int64_t baseK, Steps steps, int64_t depth, bool blockwise) {
    // A tiling that was edited by hand may promise more steps than its depth has room for.
    steps.k = std::clamp<int64_t>(steps.k, 1, depth);
    steps.outer = std::clamp<int64_t>(steps.outer, 1, depth / steps.k);
    steps.buffers = std::min<int64_t>(depth / (steps.outer * steps.k), 2);
    const bool aligned = base % factor.outerUnit() == 0 && baseK % factor.kUnit() == 0;
    return {factor, base, baseK, steps, blockwise && aligned && !factor.isVector};
}

// mxTypePara counts only in the MDL template.
SidePlan planScales(const SidePlan& side, const TCubeTiling& tiling, bool left, bool blockwise) {
    const auto factorAlong = [&](ScaleAxis axis) { return blockwise ? scaleFactorOf(tiling, axis) : 1; };
    const Steps steps = scaleStepsOf(side.steps, factorAlong(left ? ScaleAxis::M : ScaleAxis::N),
                                     factorAlong(left ? ScaleAxis::Ka : ScaleAxis::Kb),
                                     piecesOf(std::max(left ? tiling.singleCoreM : tiling.singleCoreN, 1), side.base),
                                     piecesOf(std::max(tiling.singleCoreK, 1), side.baseK));
    return {side.factor.scales(), side.base, side.baseK, steps, blockwise && side.base % kFractalRows == 0};
}

struct SideShape {
    const char* name;
    int64_t outer;
    int64_t orgOuter;
    int64_t orgK;
};

bool hasOrgShape(const Core& core, const Problem& problem, const Source& source) {
    if (source.packed) return false;
    return source.tensor.space != Space::L1 || (kOrgShapeInL1[core.arch().id] && loadsWholeBuffers(problem.config()));
}

void prepareScales(Core& core, Problem& problem, Input input, const SideShape& shape) {
    Source& source = problem.sourceOf(input);
    if (!source.present()) {
        core.refuse(Kind::BadParameter, "scale{0} has not been set: call SetTensorScale{0} first", shape.name);
    }
    Factor& factor = (isLeft(input) ? problem.plan.scaleA : problem.plan.scaleB).factor = problem.factorOf(input);
    const bool inFractals = typeOf(*problem.descriptor, input).format == CubeFormat::NZ;
    const int64_t pairs = piecesOf(hasOrgShape(core, problem, source) ? shape.orgK : problem.single.k, kScalePairDepth);
    // Rows in UB are padded to 32 scales.
    if (factor.rowsAlongK) {
        source.pitch = source.packed ? roundUp(shape.outer, 2 * kFractalRows) : shape.orgOuter;
    } else {
        source.pitch = roundUp(pairs, source.packed && !inFractals ? kFractalRows : 1);
    }
}

void prepareSide(Core& core, const Problem& problem, Source& source, const MatrixType& type, const SidePlan& plan,
                 const SideShape& shape) {
    const char* const name = shape.name;
    const Factor& factor = plan.factor;
    if (!source.present()) core.refuse(Kind::BadParameter, "{0} has not been set: call SetTensor{0} first", name);
    if (type.format == CubeFormat::VECTOR && shape.outer != 1) {
        core.refuse(Kind::BadParameter, "A is a CubeFormat::VECTOR, but singleCoreM is {} and not 1", shape.outer);
    }
    if (source.form == Source::Form::Scalar) return;

    const int64_t k = problem.single.k;
    const int64_t width = fractalWidth(factor.type);
    if (factor.inL1) {
        const bool byOrg = hasOrgShape(core, problem, source);
        const int64_t rows = factor.rowsAlongK ? (byOrg ? shape.orgK : k) : (byOrg ? shape.orgOuter : shape.outer);
        source.pitch = factor.isVector ? 1 : roundUp(rows, factor.rowsAlongK ? factor.kUnit() : kFractalRows);
    } else if (type.format == CubeFormat::NZ) {
        const int64_t rows = factor.rowsAlongK ? shape.orgK : shape.orgOuter;
        source.pitch = roundUp(source.packed ? (factor.rowsAlongK ? k : shape.outer) : rows, kFractalRows);
    } else if (source.packed) {
        source.pitch = roundUp(factor.rowsAlongK ? shape.outer : k, width);
    } else {
        source.pitch = factor.rowsAlongK ? shape.orgOuter : shape.orgK / (factor.isSparse ? 2 : 1);
        if (source.pitch > kMaxPitch[core.arch().id] && !factor.isVector && !problem.config().intrinsicsCheck) {
            core.refuse(Kind::BadParameter, "a row of {} has {} elements: beyond {}, set intrinsicsCheck", name,
                        source.pitch, kMaxPitch[core.arch().id]);
        }
    }
    const int64_t columns = factor.rowsAlongK ? shape.outer : k;
    if (bitsOf(factor.type) == 4 && (columns % 2 != 0 || source.pitch % 2 != 0)) {
        core.refuse(Kind::BadParameter, "the rows of {} hold {} of {} {}, but both must be even", name, columns,
                    source.pitch, nameOf(factor.type));
    }
    // Nothing pads a factor that is in L1 already.
    if (factor.isScaled && factor.inL1 && piecesOf(k, kScaleGroup) % 2 != 0) {
        core.refuse(Kind::BadParameter, "singleCoreK is {}, but must take an even number of scales while {} is in L1",
                    k, name);
    }
    // A matrix that is in fractals already can be cut only between them.
    const bool inFractals = factor.inL1 || type.format == CubeFormat::NZ || factor.isSparse;
    const bool cutsOuter = shape.outer > plan.base && plan.base % factor.outerUnit() != 0;
    if (inFractals && (cutsOuter || (k > plan.baseK && plan.baseK % factor.kUnit() != 0))) {
        core.refuse(Kind::BadParameter, "the base block of {} is {} by {} along K, but must be a multiple of {} by {}",
                    name, plan.base, plan.baseK, factor.outerUnit(), factor.kUnit());
    }
}

}  // namespace

bool Plan::takesSameRoomAs(const Plan& other) const {
    const auto room = [](const Plan& p) {
        return std::tuple(p.a.bufferBytes(), p.a.steps.buffers, p.b.bufferBytes(), p.b.steps.buffers,
                          p.scaleA.bufferBytes(), p.scaleA.steps.buffers, p.scaleB.bufferBytes(),
                          p.scaleB.steps.buffers, p.l0Buffers, p.accumulators, p.accumulatorBytes, p.biasBytes,
                          p.quantBytes);
    };
    return room(*this) == room(other);
}

const SidePlan& Plan::sideOf(Input input) const {
    return isScale(input) ? (isLeft(input) ? scaleA : scaleB) : (isLeft(input) ? a : b);
}

Source& Problem::sourceOf(Input input) {
    Source* const sources[] = {&a, &b, &bias, &quant, &index, &scaleA, &scaleB};
    return *sources[static_cast<int>(input)];
}

Factor Problem::factorOf(Input input) const {
    const MatrixType type = typeOf(*descriptor, input);
    const Source& source = sourceOf(input);
    Factor factor = matmul::factorOf(type, isLeft(input), source.transposed);
    // The fractals of scales are the same whichever way they are said to lie.
    if (isScale(input) && type.format != CubeFormat::ND) factor = {.type = type.element, .inL1 = factor.inL1};
    factor.inL1 |= source.form == Source::Form::Tensor && source.tensor.space == Space::L1;
    return factor;
}

MatrixType typeOf(const Descriptor& descriptor, Input input) {
    const MatrixType& type = isLeft(input) ? descriptor.a : descriptor.b;
    if (!isScale(input)) return type;
    return {type.scales.position, type.scales.format, Fp8E8M0, type.layout, true, false, false};
}

bool reachesUb(const Core& core) { return core.has(chip::Feature::PathsInBlock); }

ElementType Problem::sumType() const {
    return descriptor->a.element == Int8 || descriptor->a.element == Int4 ? Int32 : Float;
}

int64_t Problem::tiles() const {
    return piecesOf(single.m, tiling.baseM) * piecesOf(single.n, tiling.baseN) *
           (config().isPartialOutput ? piecesOf(single.k, tiling.baseK) : 1);
}

// The order is M first or N first, but across the blocks of the other axis that L1 holds before either.
Tile Problem::tileAt(int64_t ordinal) const {
    Tile tile{.endK = piecesOf(single.k, tiling.baseK)};
    if (config().isPartialOutput) {
        tile.firstK = ordinal % tile.endK;
        ordinal /= tile.endK;
        tile.endK = tile.firstK + 1;
    }
    const IterateOrder order = config().iterateOrder;
    const bool nFirst = order == IterateOrder::UNDEF ? tiling.iterateOrder == 1 : order == IterateOrder::ORDER_N;
    const int64_t rows = piecesOf(single.m, tiling.baseM);
    const int64_t columns = piecesOf(single.n, tiling.baseN);
    const int64_t along = nFirst ? columns : rows;
    const int64_t across = nFirst ? rows : columns;
    const int64_t step = std::clamp<int64_t>(nFirst ? tiling.stepM : tiling.stepN, 1, across);
    const int64_t band = ordinal / (step * along) * step;
    const int64_t inBand = ordinal % (step * along);
    const int64_t bandWidth = std::min(step, across - band);
    (nFirst ? tile.column : tile.row) = inBand / bandWidth;
    (nFirst ? tile.row : tile.column) = band + inBand % bandWidth;

    tile.height = std::min<int64_t>(tiling.baseM, single.m - tile.row * tiling.baseM);
    tile.width = std::min<int64_t>(tiling.baseN, single.n - tile.column * tiling.baseN);
    tile.skipped = (descriptor->coverage == Coverage::UpperTriangle && tile.row > tile.column) ||
                   (descriptor->coverage == Coverage::LowerTriangle && tile.row < tile.column);
    return tile;
}

uint64_t nextSerial(Core& core) {
    struct Serials {
        uint64_t last = 0;
    };
    return ++core.block().state.get<Serials>().last;
}

TCubeTiling mergeTiling(Core& core, const Descriptor& descriptor, const TCubeTiling* given) {
    requireSupported(core, descriptor);
    const TCubeTiling& constants = descriptor.constants;
    if (given == nullptr && constants.singleCoreM < 0) {
        core.refuse(Kind::BadParameter, "the tiling is null, and the object's type has no constant tiling");
    }
    TCubeTiling tiling = given != nullptr ? *given : TCubeTiling{};
#define BELAY_FIELD(name) tiling.name = constants.name != -1 ? constants.name : tiling.name;
    BELAY_CUBE_TILING_FIELDS(BELAY_FIELD)
#undef BELAY_FIELD

    const std::tuple<const char*, int64_t, int64_t> bases[] = {
        {"baseM", tiling.baseM, descriptor.a.format == CubeFormat::VECTOR ? 1 : kFractalRows},
        {"baseN", tiling.baseN, kFractalRows},
        {"baseK", tiling.baseK,
         descriptor.a.scales.present ? kScalePairDepth : std::min(fractalWidth(descriptor.a.element), kFractalRows)}};
    for (const auto& [name, value, unit] : bases) {
        core.requireRange(name, value, unit, kMaxBase);
        if (value % unit != 0) core.refuse(Kind::BadParameter, "{} is {}, not a multiple of {}", name, value, unit);
    }
    core.requireRange("depthA1", tiling.depthA1, 1, INT32_MAX);
    core.requireRange("depthB1", tiling.depthB1, 1, INT32_MAX);
    return tiling;
}

Plan planFor(Core& core, const Descriptor& descriptor, const TCubeTiling& tiling, Factor a, Factor b) {
    const MatmulConfig& config = descriptor.constants.cfg;
    const bool blockwise = loadsWholeBuffers(config);
    Plan plan;
    plan.a = planSide(a, tiling.baseM, tiling.baseK, {tiling.stepM, tiling.stepKa}, tiling.depthA1, blockwise);
    plan.b = planSide(b, tiling.baseN, tiling.baseK, {tiling.stepN, tiling.stepKb}, tiling.depthB1, blockwise);
    if (a.isScaled) {
        plan.scaleA = planScales(plan.a, tiling, true, blockwise);
        plan.scaleB = planScales(plan.b, tiling, false, blockwise);
    }
    // L0A and L0B change halves together.
    plan.l0Buffers = tiling.dbL0A == 2 && tiling.dbL0B == 2 ? 2 : 1;
    plan.accumulators = tiling.dbL0C == 2 ? 2 : 1;
    if (descriptor.c.position != AscendC::TPosition::CO1) {
        plan.accumulatorBytes = accumulatorBytes(tiling.baseM, tiling.baseN, plan.a.factor, plan.b.factor);
    }
    if (tiling.isBias != 0 && config.enableSetBias && device::spaceOf(descriptor.bias.position) != Space::L1) {
        plan.biasBytes = biasBytes(tiling.baseN, descriptor.bias.element);
    }
    if (mayBeQuantised(a, descriptor.c.element)) plan.quantBytes = quantBytes(tiling.baseN);
    requireFit(core, "A", plan.l0Buffers, plan.a.l0Bytes(), Space::L0A);
    requireFit(core, "B", plan.l0Buffers, plan.b.l0Bytes(), Space::L0B);
    requireFit(core, "C", plan.accumulators, plan.accumulatorBytes, Space::L0C);
    return plan;
}

void requireShapes(Core& core, const Problem& problem) {
    core.requireRange("singleCoreM", problem.single.m, 1, INT32_MAX);
    core.requireRange("singleCoreN", problem.single.n, 1, INT32_MAX);
    core.requireRange("singleCoreK", problem.single.k, 1, INT32_MAX);
    core.requireRange("the least of M, N, Ka and Kb",
                      std::min({problem.orgM, problem.orgN, problem.orgKa, problem.orgKb}), 1, INT32_MAX);
    // The blocks that a triangle skips touch no memory, so no bounds check would end a wild number of them.
    if (problem.descriptor->coverage != Coverage::Whole) {
        core.requireRange(
            "the number of base blocks of a triangular C",
            piecesOf(problem.single.m, problem.tiling.baseM) * piecesOf(problem.single.n, problem.tiling.baseN), 1,
            1 << 20);
    }
}

void prepare(Core& core, Problem& problem) {
    const Descriptor& d = *problem.descriptor;
    problem.plan = planFor(core, d, problem.tiling, problem.factorOf(Input::A), problem.factorOf(Input::B));
    // A tiling that was written by hand leaves no room for a quantisation that it does not use.
    const bool unused = !problem.quant.present() && !isQuantised(d.a.element, d.c.element);
    if (unused && problem.plan.l1Bytes() > core.arch().capacityOf(Space::L1)) problem.plan.quantBytes = 0;
    if (!problem.bias.present()) problem.plan.biasBytes = 0;
    const Plan& plan = problem.plan;
    const SideShape left{"A", problem.single.m, problem.orgM, problem.orgKa};
    const SideShape right{"B", problem.single.n, problem.orgN, problem.orgKb};
    prepareSide(core, problem, problem.a, d.a, plan.a, left);
    prepareSide(core, problem, problem.b, d.b, plan.b, right);
    if (d.a.scales.present) {
        prepareScales(core, problem, Input::ScaleA, left);
        prepareScales(core, problem, Input::ScaleB, right);
    }
    if (d.a.element == Int4 && plan.a.factor.rowsAlongK) core.unsupported("a transposed A of int4b_t");
    if (d.b.sparse) {
        if (plan.b.factor.rowsAlongK) core.unsupported("a sparse B that is not transposed");
        if (!problem.index.present()) core.refuse(Kind::BadParameter, "B is sparse: call SetSparseIndex first");
        problem.index.pitch = roundUp(problem.orgN, kFractalRows);
    }
    if (problem.bias.present()) {
        if (problem.tiling.isBias == 0) core.refuse(Kind::BadParameter, "a bias is set, but the tiling's isBias is 0");
        if ((problem.sumType() == Int32) != (d.bias.element == Int32)) {
            core.unsupported(
                fmt::format("a bias of {} for a product of {}", nameOf(d.bias.element), nameOf(d.a.element)));
        }
    }
    if (d.c.format == CubeFormat::NZ || d.c.format == CubeFormat::COLUMN_MAJOR) {
        problem.pitchC = roundUp(problem.orgM, problem.config().isEnableChannelSplit ? kFractalRows : 1);
    } else {
        problem.pitchC = paddedColumns(d, problem.orgKc != 0 ? problem.orgKc : problem.orgN);
    }
    problem.pass = nextSerial(core);
}

int64_t resultFractalWidth(const Descriptor& descriptor) {
    const int64_t width = fractalWidth(descriptor.c.element);
    return descriptor.constants.cfg.isEnableChannelSplit ? width : std::max(width, kFractalRows);
}

int64_t paddedColumns(const Descriptor& descriptor, int64_t columns) {
    if (descriptor.c.format == CubeFormat::ND_ALIGN) return roundUp(columns, fractalWidth(descriptor.c.element));
    if (descriptor.c.format != CubeFormat::NZ) return columns;
    return roundUp(columns, std::min(resultFractalWidth(descriptor), kFractalRows));
}

}  // namespace belay::matmul
