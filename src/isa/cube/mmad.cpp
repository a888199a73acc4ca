#include "isa/cube/mmad.h"
#include "isa/cube/product.h"
#include "isa/cube/unit_flag.h"

namespace belay::isa::cube {
namespace {

using enum ElementType;
using numeric::OperandRounding;
using numeric::Start;

constexpr TypeSet kFp8Types{Fp8E4M3, Fp8E5M2};
constexpr chip::PerArch<TypeSet> kFactorTypes{{Int4, Int8, Half, BFloat16, Float},
                                              TypeSet{Int8, Half, BFloat16, Float, HiFloat8} | kFp8Types};

constexpr int64_t kMaxSize = 4095;
// With at least this many whole fractals of sums, the chip orders one Mmad after another.
constexpr int64_t kSelfOrderingFractals = 10;

void executeMmad(const Instruction& instruction, Core& core) {
    compute(instruction.parameters<CubeProduct>(), core);
    passUnitFlags(instruction, core);
}

constexpr Operation kMmad{.name = "mmad",
                          .cost = CostClass::Product,
                          .execute = executeMmad,
                          .ready = unitFlagsAllow,
                          .awaited = awaitedUnitFlags,
                          .skip = passUnitFlags};

constexpr Operation kMmadHf32{.name = "mmad_hf32",
                              .cost = CostClass::Hf32Product,
                              .execute = executeMmad,
                              .ready = unitFlagsAllow,
                              .awaited = awaitedUnitFlags,
                              .skip = passUnitFlags};

constexpr Operation kMmadMx{.name = "mmad_mx",
                            .cost = CostClass::Product,
                            .execute = executeMmad,
                            .ready = unitFlagsAllow,
                            .awaited = awaitedUnitFlags,
                            .skip = passUnitFlags};

// Adds the regions of `rows` rows of `bytes` bytes, kept in blocks that are `blockBytes` wide.
void addMatrix(Instruction& instruction, const char* name, const Operand& operand, Access access, int64_t rows,
               int64_t bytes, int64_t blockBytes, int64_t down, int64_t across) {
    const auto addRows = [&](const Operand& first, int64_t rowsEach, int64_t groups) {
        if (rowsEach * groups == 0) return;
        const int64_t whole = bytes / blockBytes;
        if (whole != 0)
            instruction.add(name, first, access, rowsEach * blockBytes).times(whole, across).times(groups, down);
        if (bytes % blockBytes == 0) return;
        instruction.add(name, first.advanced(whole * across), access, bytes % blockBytes)
            .times(rowsEach, blockBytes)
            .times(groups, down)
            .alignedTo(whole != 0 ? 1 : chip::alignmentOf(operand.space));
    };
    if (down == kRows * blockBytes) return addRows(operand, rows, 1);
    addRows(operand, kRows, rows / kRows);
    addRows(operand.advanced(rows / kRows * down), rows % kRows, 1);
}

// The fractals of scales run along k first. Those of a GEMV's one row are contiguous, like the row itself.
void addScales(Instruction& instruction, const char* name, const Operand& operand, Factor& factor, int64_t rows,
               int64_t k, bool gemv) {
    constexpr int64_t kPairBytes = kScaleFractal / kRows;
    const Operand scales = scalesBeside(operand);
    const int64_t pairs = k / kScaleFractalDepth;
    factor.scales = scales.address;
    factor.scalesAcross = gemv ? kPairBytes : kScaleFractal;
    addMatrix(instruction, name, scales, Access::Read, rows, pairs * kPairBytes, kPairBytes, pairs * kScaleFractal,
              factor.scalesAcross);
}

void requireOperands(Core& core, const Operand& dst, const Operand& fm, const Operand& filter,
                     const AscendC::MmadParams& params, bool scaled) {
    core.requireSpace("dst", dst, Space::L0C);
    core.requireSpace("fm", fm, Space::L0A);
    core.requireSpace("filter", filter, Space::L0B);
    requireFactorType(core, fm.type, scaled ? chip::PerArch<TypeSet>{{}, kScaledTypes} : kFactorTypes);
    const bool matched =
        fm.type == filter.type || (kScaledTypes.contains(fm.type) && kScaledTypes.contains(filter.type) &&
                                   bitsOf(fm.type) == bitsOf(filter.type));
    if (!matched || dst.type != (fm.type == Int8 || fm.type == Int4 ? Int32 : Float)) {
        core.unsupported(fmt::format("{} times {} into {}", nameOf(fm.type), nameOf(filter.type), nameOf(dst.type)),
                         "multiply operands of one type, floats into float and integers into int32_t");
    }
    core.requireRange("m", params.m, 0, kMaxSize);
    core.requireRange("n", params.n, 0, kMaxSize);
    core.requireRange("k", params.k, 0, kMaxSize);
    if (fm.type == Int4 && params.k % 2 != 0) {
        core.refuse(Kind::BadParameter, "k is {}, but must be even for int4b_t", params.k);
    }
    if (scaled && params.k % kScaleFractalDepth != 0) {
        core.fault(Kind::BadParameter,
                   fmt::format("{}: k is {}, but must be a multiple of {}", core.api(), params.k, kScaleFractalDepth),
                   "round k up, and pad both factors with zeros");
    }
}

Factor leftFactor(Core& core, const Operand& fm, const AscendC::MmadParams& params, bool gemv) {
    if (params.m == 1 && params.disableGemv) {
        core.require(Feature::OptionalGemv, "disableGemv", "set m to 2 or more, and copy out one row");
    }
    // GEMV: the one row is contiguous.
    if (gemv) return {fm.address, fm.type, kFractal, kRowBytes};
    // Nz has no stride that depends on k, so kDirectionAlign has nothing to change.
    if (core.arch().l0aLayout == chip::FractalLayout::Nz) {
        return {fm.address, fm.type, kFractal, blocksOf(params.m, kRows) * kFractal};
    }
    const int64_t depth = params.kDirectionAlign && fm.type == Float ? blocksOf(params.k, kRows) * kRows : params.k;
    return {fm.address, fm.type, blocksOf(depth, numeric::fractalColumns(fm.type)) * kFractal, kFractal};
}

OperandRounding roundingOf(Core& core, ElementType type) {
    if (type != Float) return OperandRounding::None;
    const auto& hf32 = controlOf(core).hf32;
    if (!hf32.enabled) return OperandRounding::None;
    return hf32.tiesTowardZero ? OperandRounding::Hf32NearestZero : OperandRounding::Hf32NearestEven;
}

}  // namespace

Operand sumsAt(Core& core, const char* parameter, const Operand& given) {
    if (given.placement != device::Placement::Unset) return given;
    core.warn(std::string(parameter) +
                  " was never given a buffer, so its address is whatever the compiler leaves; Belay takes 0",
              "give the tensor a buffer in L0C");
    return Operand::raw(Space::L0C, given.address, given.type);
}

void multiply(Core& core, const Operand& sums, Operand fm, Operand filter, const Operand* bias,
              const AscendC::MmadParams& params, ProductForm form) {
    const Operand dst = sumsAt(core, "dst", sums);
    const bool scaled = form == ProductForm::Scaled;
    const bool gemv = params.m == 1 && !params.disableGemv && form != ProductForm::Sparse;
    requireOperands(core, dst, fm, filter, params, scaled);
    if (!scaled && kFp8Types.contains(fm.type) && controlOf(core).product.hiFloat8) fm.type = filter.type = HiFloat8;
    if (params.m == 0 || params.n == 0 || params.k == 0) return;
    // A bias in L0C only says that the sums continue from dst.
    if (bias != nullptr && bias->space != Space::L0C) core.requireSpace("bias", *bias, Space::Bias);
    const bool fromTable = bias != nullptr ? bias->space == Space::Bias : params.cmatrixSource;
    const bool fromZero = params.cmatrixInitVal && !params.isBias;
    if (bias != nullptr && fromTable && fromZero) warnOfNoEffect(core, "bias", "while cmatrixInitVal is true");
    const Operand table = bias != nullptr ? *bias : Operand::raw(Space::Bias, 0, dst.type);

    Instruction instruction(scaled ? kMmadMx : kMmad, Pipe::M);
    auto& product = instruction.setParameters(
        CubeProduct{.m = params.m,
                    .n = params.n,
                    .k = params.k,
                    .a = leftFactor(core, fm, params, gemv),
                    .b = {filter.address, filter.type, kFractal, blocksOf(params.n, kRows) * kFractal},
                    .sums = dst.address,
                    .bias = table.address,
                    .start = fromZero ? Start::Zero : (fromTable ? Start::Bias : Start::Sums),
                    .rounding = roundingOf(core, fm.type),
                    .sparse = form == ProductForm::Sparse,
                    .scaled = scaled,
                    .saturates = dst.type == Float && controlOf(core).saturation.narrowFloats});
    addMatrix(instruction, "dst", dst, product.start == Start::Sums ? Access::Update : Access::Write, product.m,
              product.n * kSumBytes, kSumRowBytes, kSumFractal, product.sumsAcross());
    instruction.region(0).alignedTo(kSumFractal);
    addMatrix(instruction, "fm", fm, Access::Read, product.m, static_cast<int64_t>(bytesOf(fm.type, product.k)),
              kRowBytes, product.a.down, product.a.across);
    addMatrix(instruction, "filter", filter, Access::Read, product.n,
              static_cast<int64_t>(bytesOf(filter.type, product.storedDepthOfB())), kRowBytes, product.b.down,
              product.b.across);
    if (scaled) {
        // A fractal of scales goes with 64 elements along k, which are two fractals of fp8.
        for (size_t i = 0; i < instruction.regions().size(); ++i) {
            Region& region = instruction.region(i);
            if (region.space != Space::L0C) region.alignedTo(kRows * bytesOf(region.type, kScaleFractalDepth));
        }
        addScales(instruction, "the scale of fm", fm, product.a, product.m, product.k, gemv);
        addScales(instruction, "the scale of filter", filter, product.b, product.n, product.k, false);
    }
    if (product.start == Start::Bias) instruction.reads("bias", table, product.n * kSumBytes);
    if (product.rounding != OperandRounding::None) instruction.operation = &kMmadHf32;
    instruction.beats = static_cast<uint32_t>(blocksOf(product.m, kRows) * blocksOf(product.n, kRows) *
                                              blocksOf(product.k, numeric::fractalColumns(fm.type)));
    instruction.orderedOnPipe = (product.m / kRows) * (product.n / kSumColumns) >= kSelfOrderingFractals;
    issueWithUnitFlag(core, instruction, params.unitFlag);
}

}  // namespace belay::isa::cube
