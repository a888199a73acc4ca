#include "library/normalization/room.h"

#include <bit>

#include "numeric/arithmetic.h"

namespace belay::library::rows {
namespace {

uint64_t inBlocks(uint64_t floats) { return roundUp(floats, 8); }
uint64_t paddedColumns(const NormSize& size) { return roundUp(size.columns, 32 / size.typeSize); }
// The sums of a row's repeats.
uint64_t partialSums(uint64_t repeats) { return roundUp(repeats, 128); }

}  // namespace

uint32_t layerNormAreas(const NormSize& size) { return size.savesAreas() ? 2 : 3; }
uint32_t layerNormGradAreas(const NormSize& size) { return size.isHalf() ? 9 : size.savesAreas() ? 4 : 6; }

Room layerNormRoom(const NormSize& size) {
    const auto floats = [&](uint64_t rows) {
        return layerNormAreas(size) * inBlocks(rows * size.columns) + 2 * inBlocks(size.rows);
    };
    return ofFloats(floats(1), floats(size.rows));
}

Room separateNormRoom(chip::Arch arch, const NormSize& size, bool givesRstd) {
    if (chip::architecture(arch).has(chip::Feature::Registers))
        return exactly((partialSums(ceilDiv(size.columns, 64)) + size.rows * (givesRstd ? 1 : 2)) * sizeof(float));
    const Room inner = normalizeRoom(arch, size, size.typeSize);
    const uint64_t variances = inBlocks(size.rows) * sizeof(float);
    return {inner.minimum + variances, inner.maximum + variances};
}

Room normalizeRoom(chip::Arch arch, const NormSize& size, uint32_t weightSize) {
    if (chip::architecture(arch).has(chip::Feature::Registers)) return {};
    const uint64_t columns = paddedColumns(size);
    return ofFloats(std::max(inBlocks(size.rows), columns * (weightSize == sizeof(float) ? 2 : 4)),
                    2 * columns * (inBlocks(size.rows) + 1));
}

Room rmsNormRoom(const NormSize& size) {
    const uint64_t perRow = size.columns * (size.isHalf() ? 2 : 1);
    return ofFloats(perRow + 8, size.rows * perRow + roundUp(size.rows, 32 / size.typeSize));
}

uint32_t batchNormStep(const NormSize& size, bool basicBlocks) { return basicBlocks ? 64 : 32 / size.typeSize; }

Room batchNormRoom(const NormSize& size, bool basicBlocks) {
    const auto floats = [&](uint64_t columns) {
        return 3 * inBlocks(size.rows * columns) + 2 * inBlocks(size.columns);
    };
    return ofFloats(floats(batchNormStep(size, basicBlocks)), floats(size.columns));
}

Room layerNormGradRoom(chip::Arch arch, const NormSize& size) {
    if (chip::architecture(arch).has(chip::Feature::Registers))
        return exactly(size.savesAreas() ? 0 : 2 * inBlocks(size.columns) * sizeof(float));
    const auto bytes = [&](uint64_t rows) {
        return std::min<uint64_t>(rows * size.columns, UINT32_MAX) * layerNormGradAreas(size) * size.typeSize;
    };
    return {bytes(std::min(size.rows, size.columns)), bytes(std::max(size.rows, size.columns))};
}

Room affineGradRoom(const NormSize& size) {
    const uint64_t perRow = size.columns * (size.isHalf() ? 4 : 2);
    return ofFloats(perRow, size.rows * perRow);
}

Room welfordUpdateRoom(chip::Arch arch, const NormSize& size) {
    if (chip::architecture(arch).has(chip::Feature::Registers)) return {};
    const uint64_t areas = size.isHalf() ? 3 : size.savesAreas() ? 1 : 2;
    return ofFloats(areas * 64, areas * roundUp(size.rows * size.columns, 64));
}

Room welfordFinalizeRoom(chip::Arch arch, uint64_t lanes) {
    if (chip::architecture(arch).has(chip::Feature::Registers))
        return exactly((lanes + partialSums(std::bit_floor(lanes) / 64)) * sizeof(float));
    return ofFloats(256, 128 + 2 * std::max<uint64_t>(lanes, 64));
}

}  // namespace belay::library::rows
