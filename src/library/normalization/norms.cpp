// The normalisations, which differ in what they take a mean over and in what gamma and beta go by.
#include "belay/library/normalization.h"
#include "library/normalization/room.h"
#include "library/rows/arguments.h"
#include "library/rows/grid.h"

namespace belay::device {

using namespace library;
using namespace library::rows;

namespace {

using enum ElementType;

// Variances in place of rstd, and the moments of a single row at any address.
constexpr chip::PerArch<bool> kHasNewerOptions{false, true};

// Either may be null.
struct Weights {
    const Operand* gamma;
    const Operand* beta;
};

Weights weightsOf(const Normalization& norm, bool noGamma = false, bool noBeta = false) {
    return {noGamma ? nullptr : &norm.gamma, noBeta ? nullptr : &norm.beta};
}

NormSize checkedSize(Core& core, const Normalization& norm, Weights weights, uint64_t rowCount, uint64_t columns,
                     const chip::PerArch<TypeSet>& types = kReals) {
    core.requireType(norm.src.type, types);
    if (norm.gamma.type != norm.src.type && norm.gamma.type != Float)
        core.unsupported(fmt::format("{} with gamma and beta in {}", nameOf(norm.src.type), nameOf(norm.gamma.type)));
    requireTensors(core,
                   {{"output", &norm.dst}, {"inputX", &norm.src}, {"gamma", weights.gamma}, {"beta", weights.beta}});
    return {rowCount, columns, static_cast<uint32_t>(bytesOf(norm.src.type)), norm.reusesSource};
}

// For the tilings of [B, S, H].
template <typename Tiling>
NormSize checkedRows(Core& core, const Normalization& norm, Weights weights, const Tiling& tiling) {
    const NormSize size = checkedSize(core, norm, weights, uint64_t{tiling.bLength} * tiling.sLength, tiling.hLength);
    requireLength(core, "bLength times sLength in the tiling", size.rows);
    requireRow(core, norm.src.type, "hLength", tiling.hLength, "originalHLength", tiling.originalHLength);
    return size;
}

// For [A, R].
template <typename Shape, typename Config>
NormSize checkedMatrix(Core& core, const Normalization& norm, const Shape& shape, const Config& config) {
    const Weights weights = weightsOf(norm, config.isNoGamma, config.isNoBeta);
    const NormSize size = checkedSize(core, norm, weights, shape.aLength, shape.rLength, kRealsAndBFloat16);
    if (config.isOnlyOutput) core.unsupported("isOnlyOutput");
    requireLength(core, "aLength", shape.aLength, 0);
    requireRow(core, norm.src.type, "rLengthWithPadding", shape.rLengthWithPadding, "rLength", shape.rLength);
    return size;
}

void requireMoments(Core& core, const Moments& moments) {
    requireTensors(core, {{"the tensor of means", &moments.mean}, {"the tensor of variances", &moments.spread}});
}

Grid::Slots slotsByRow(const NormSize& size) { return {size.isHalf() ? 3U : 2U, 4, size.isHalf() ? 1U : 0U}; }

Array weightedByColumn(Array x, Weights weights) {
    Grid& grid = x.grid();
    if (weights.gamma != nullptr) x = std::move(x) * grid.loadPerColumn(*weights.gamma);
    if (weights.beta != nullptr) x = std::move(x) + grid.loadPerColumn(*weights.beta);
    return x;
}

Array weightedByRow(Array x, const Operand& gamma, const Operand& beta) {
    Grid& grid = x.grid();
    x = std::move(x) * grid.loadPerRow(gamma, Packing::Elements);
    return std::move(x) + grid.loadPerRow(beta, Packing::Elements);
}

struct Statistics {
    Array mean;
    Array variance;
    Array rstd;
};

// Calls finish() with each tile of the band, centred and divided by the standard deviation. `share` is 1 / count.
template <typename Source, typename Finish>
Statistics standardize(Grid& grid, double share, float epsilon, const Source& source, const Finish& finish) {
    Shared x(grid, source);
    Array mean = grid.sum(x) * share;
    Shared centred(grid, [&] { return x() - mean; });
    Array variance = grid.sum([&] { return square(centred()); }) * share;
    Array rstd = inverseRoot(variance + epsilon);
    grid.forEachTile([&] { finish(centred() * rstd); });
    return {std::move(mean), std::move(variance), std::move(rstd)};
}

// Gamma and beta go by column.
template <typename Source>
void normalizeRows(Grid& grid, const Normalization& norm, Weights weights, const Moments& moments, uint64_t stride,
                   double share, bool givesRstd, const Source& source) {
    while (grid.advance()) {
        const Statistics found = standardize(grid, share, norm.epsilon, source, [&](Array x) {
            grid.store({norm.dst, stride}, weightedByColumn(std::move(x), weights));
        });
        grid.storePerRow(moments.mean, found.mean, Packing::Elements);
        grid.storePerRow(moments.spread, givesRstd ? found.rstd : found.variance, Packing::Elements);
    }
}

}  // namespace

void layerNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp, const LayerNormTiling& tiling) {
    const Call call("LayerNorm");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const NormSize size = checkedRows(core, norm, weightsOf(norm), tiling);
    requireMoments(core, moments);
    Grid grid(scratchUnlessInRegisters(core, tmp, layerNormRoom(size).minimum, "GetLayerNormMaxMinTmpSize"),
              {size.rows, size.columns}, tiling.originalHLength, slotsByRow(size));
    normalizeRows(grid, norm, weightsOf(norm), moments, size.columns, tiling.lastDimValueBack, false, [&] {
        return grid.load({norm.src, size.columns});
    });
}

void layerNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp,
               const LayerNormSeparateTiling& tiling, const AscendC::LayerNormPara& shape,
               const AscendC::LayerNormConfig& config) {
    const Call call("LayerNorm");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const NormSize size = checkedMatrix(core, norm, shape, config);
    requireMoments(core, moments);
    if (!config.isOutputRstd && !kHasNewerOptions[core.arch().id]) core.unsupported("isOutputRstd = false");
    if (tiling.rLength != shape.rLength)
        core.refuse(Kind::BadParameter, "rLength is {}, but the tiling is for {}", shape.rLength, tiling.rLength);
    Grid grid(
        {core, tmp, separateNormRoom(core.arch().id, size, config.isOutputRstd).minimum, "GetLayerNormMaxMinTmpSize"},
        {size.rows, size.columns}, size.columns, slotsByRow(size));
    normalizeRows(grid, norm, weightsOf(norm, config.isNoGamma, config.isNoBeta), moments, shape.rLengthWithPadding,
                  1.0 / shape.rLength, config.isOutputRstd, [&] {
                      return grid.load({norm.src, shape.rLengthWithPadding});
                  });
}

void normalize(const Normalization& norm, const Moments& given, const Operand& rstdTensor, const Temporary& tmp,
               const AscendC::NormalizePara& shape, const AscendC::NormalizeConfig& config) {
    const Call call("Normalize");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const NormSize size = checkedMatrix(core, norm, shape, config);
    if (config.reducePattern != AscendC::ReducePattern::AR) core.unsupported("a reducePattern other than AR");
    if (config.aLength != -1 && static_cast<uint32_t>(config.aLength) != shape.aLength)
        core.refuse(Kind::BadParameter, "aLength is {}, but the config says {}", shape.aLength, config.aLength);
    if (config.aLength != 1 || !kHasNewerOptions[core.arch().id]) {
        requireMoments(core, given);
        requireTensors(core, {{"outputRstd", &rstdTensor}});
    }
    const Room room = normalizeRoom(core.arch().id, size, bytesOf(norm.gamma.type));
    const Scratch scratch(core, tmp, room.minimum, "GetNormalizeMaxMinTmpSize");
    for (Grid grid(scratch, {size.rows, size.columns}, size.columns, {1, 3, 1}); grid.advance();) {
        const Array mean = grid.loadPerRow(given.mean, Packing::Elements);
        const Array rstd = inverseRoot(grid.loadPerRow(given.spread, Packing::Elements) + norm.epsilon);
        grid.forEachTile([&] {
            grid.store({norm.dst, shape.rLengthWithPadding},
                       weightedByColumn((grid.load({norm.src, shape.rLengthWithPadding}) - mean) * rstd,
                                        weightsOf(norm, config.isNoGamma, config.isNoBeta)));
        });
        grid.storePerRow(rstdTensor, rstd, Packing::Elements);
    }
}

// The reference calls its third result rstd, but the chip gives the variance.
void deepNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp, const DeepNormTiling& tiling,
              const Operand& sublayer, float alpha) {
    const Call call("DeepNorm");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const NormSize size = checkedRows(core, norm, weightsOf(norm), tiling);
    requireMoments(core, moments);
    requireTensors(core, {{"gxLocal", &sublayer}});
    Grid grid(scratchUnlessInRegisters(core, tmp, layerNormRoom(size).minimum, "GetDeepNormMaxMinTmpSize"),
              {size.rows, size.columns}, tiling.originalHLength, {3, 4, 1});
    normalizeRows(grid, norm, weightsOf(norm), moments, size.columns, tiling.lastDimValueBack, false, [&] {
        return grid.load({norm.src, size.columns}) * alpha + grid.load({sublayer, size.columns});
    });
}

void groupNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp, const GroupNormTiling& tiling) {
    const Call call("GroupNorm");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const uint64_t stride = tiling.hwAlignSize;
    const NormSize size = checkedSize(core, norm, weightsOf(norm), uint64_t{tiling.n} * tiling.g, tiling.d * stride);
    requireMoments(core, moments);
    requireLength(core, "n times g in the tiling", size.rows);
    requireLength(core, "d in the tiling", tiling.d);
    requireRow(core, norm.src.type, "hwAlignSize", stride, "hw", tiling.hw);
    const Scratch scratch(core, tmp, layerNormRoom(size).minimum, "GetGroupNormMaxMinTmpSize");
    for (uint64_t group = 0; group < size.rows; ++group) {
        const uint64_t channel = group % tiling.g * tiling.d;
        Grid grid(scratch, {tiling.d, stride}, tiling.hw, {slotsByRow(size).tiles, 4, 0}, Grid::Unit::Whole);
        const Statistics found = standardize(
            grid, tiling.factor, norm.epsilon,
            [&] {
                return grid.load({from(norm.src, group * size.columns), stride});
            },
            [&](Array x) {
                grid.store({from(norm.dst, group * size.columns), stride},
                           weightedByRow(std::move(x), from(norm.gamma, channel), from(norm.beta, channel)));
            });
        grid.storePerRow(from(moments.mean, group), found.mean, Packing::Elements);
        grid.storePerRow(from(moments.spread, group), found.variance, Packing::Elements);
    }
}

void batchNorm(const Normalization& norm, const Moments& moments, const Temporary& tmp, const BatchNormTiling& tiling,
               bool basicBlocks) {
    const Call call("BatchNorm");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const NormSize size = checkedSize(core, norm, weightsOf(norm), tiling.originalBLength, tiling.meanVarSize);
    requireMoments(core, moments);
    requireLength(core, "originalBLength in the tiling", size.rows);
    requireRow(core, norm.src.type, "meanVarSize", size.columns, "meanVarSize", size.columns);
    const Scratch scratch(core, tmp, batchNormRoom(size, basicBlocks).minimum, "GetBatchNormMaxMinTmpSize");
    for (Grid grid(scratch, {size.rows, size.columns}, size.columns, {slotsByRow(size).tiles, 1, 4},
                   Grid::Unit::Columns);
         grid.advance();) {
        const Statistics found = standardize(
            grid, tiling.firstDimValueBack, norm.epsilon,
            [&] {
                return grid.load({norm.src, size.columns});
            },
            [&](Array x) {
                grid.store({norm.dst, size.columns}, weightedByRow(std::move(x), norm.gamma, norm.beta));
            });
        grid.storePerColumn(moments.mean, found.mean);
        grid.storePerColumn(moments.spread, found.variance);
    }
}

void rmsNorm(const Normalization& norm, const Temporary& tmp, const RmsNormTiling& tiling) {
    const Call call("RmsNorm");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const Weights weights{&norm.gamma, nullptr};
    const NormSize size = checkedRows(core, norm, weights, tiling);
    const Scratch scratch(core, tmp, rmsNormRoom(size).minimum, "GetRmsNormMaxMinTmpSize");
    const uint32_t widened = size.isHalf() ? 1 : 0;
    for (Grid grid(scratch, {size.rows, size.columns}, tiling.originalHLength, {1 + widened, 2, widened});
         grid.advance();) {
        Shared x(grid, [&] { return grid.load({norm.src, size.columns}); });
        const Array scale =
            inverseRoot(grid.sum([&] { return square(x()); }) * tiling.reciprocalOfHLength + norm.epsilon);
        grid.forEachTile([&] { grid.store({norm.dst, size.columns}, weightedByColumn(x() * scale, weights)); });
    }
}

void layerNormGradient(const Normalization& norm, const Moments& given, const Operand& standardized, const Operand& dy,
                       const Temporary& tmp, const LayerNormGradTiling& tiling, AscendC::DataFormat format) {
    const Call call("LayerNormGrad");
    if (!call.runsHere()) return;
    Core& core = call.core();
    const Weights weights{&norm.gamma, nullptr};
    const NormSize size = checkedRows(core, norm, weights, tiling);
    requireMoments(core, given);
    requireTensors(core, {{"resForGamma", &standardized}, {"inputDy", &dy}});
    if (format != AscendC::DataFormat::ND) core.unsupported("a format other than ND");
    const Scratch scratch(core, tmp, layerNormGradRoom(core.arch().id, size).minimum, "GetLayerNormGradMaxMinTmpSize");
    const double share = 1.0 / tiling.originalHLength;
    for (Grid grid(scratch, {size.rows, size.columns}, tiling.originalHLength, {4, 7, 1}); grid.advance();) {
        const Array mean = grid.loadPerRow(given.mean, Packing::Elements);
        const Array rstd = inverseRoot(grid.loadPerRow(given.spread, Packing::Elements) + norm.epsilon);
        Shared scaled(grid, [&] { return weightedByColumn(grid.load({dy, size.columns}), weights); });
        Shared unit(grid, [&] { return (grid.load({norm.src, size.columns}) - mean) * rstd; });
        // The given mean may be rounded, so the standardized values need not add up to zero.
        const Array slope = grid.sum([&] { return scaled() * unit(); }) * share;
        const Array offset = (grid.sum(scaled) - grid.sum(unit) * slope) * share;
        grid.forEachTile([&] {
            const Array x = unit();
            const Array dx = (scaled() - offset - x * slope) * rstd;
            grid.store({standardized, size.columns}, x);
            grid.store({norm.dst, size.columns}, dx);
        });
    }
}

void affineGradient(const Operand& gamma, const Operand& beta, const Operand& standardized, const Operand& dy,
                    const Temporary& tmp, const LayerNormGradBetaTiling& tiling) {
    const Call call("LayerNormGradBeta");
    if (!call.runsHere()) return;
    Core& core = call.core();
    core.requireType(dy.type, kReals);
    requireTensors(
        core, {{"outputPdGamma", &gamma}, {"outputPdBeta", &beta}, {"resForGamma", &standardized}, {"inputDy", &dy}});
    const NormSize size{tiling.bsLength, tiling.hLength, static_cast<uint32_t>(bytesOf(dy.type))};
    requireLength(core, "bsLength in the tiling", size.rows);
    requireRow(core, dy.type, "hLength", size.columns, "hLength", size.columns);
    const Scratch scratch =
        scratchUnlessInRegisters(core, tmp, affineGradRoom(size).minimum, "GetLayerNormGradBetaMaxMinTmpSize");
    for (Grid grid(scratch, {size.rows, size.columns}, size.columns, {2, 0, 3}, Grid::Unit::Columns); grid.advance();) {
        const auto gradient = [&] { return grid.load({dy, size.columns}); };
        const Array ofGamma = grid.sum([&] { return gradient() * grid.load({standardized, size.columns}); });
        const Array ofBeta = grid.sum(gradient);
        grid.storePerColumn(gamma, ofGamma);
        grid.storePerColumn(beta, ofBeta);
    }
}

}  // namespace belay::device
