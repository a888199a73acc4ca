#include "library/shape/sizes.h"

#include <algorithm>

#include "numeric/arithmetic.h"

namespace belay::library {
namespace {

using AscendC::DataFormat;
using AscendC::TransposeType;

constexpr uint64_t kBlock = 32;
constexpr chip::PerArch<bool> kBroadcastsThroughBuffer{true, false};

}  // namespace

BufferSizes broadcastSizes(chip::Arch arch, uint64_t srcCount, uint64_t rows, uint64_t columns, bool widensRows,
                           uint64_t elementBytes) {
    // Bytes travel as halves, which takes a copy of both tensors.
    const uint64_t size = std::max<uint64_t>(elementBytes, 2);
    const uint64_t copies = elementBytes == 1 ? roundUp(srcCount * 2, kBlock) + roundUp(rows * columns * 2, kBlock) : 0;
    const BufferSizes oneBlock{copies + kBlock, copies + kBlock};
    if (srcCount == 1 || srcCount == rows * columns) return copies != 0 ? oneBlock : BufferSizes{};
    if (!kBroadcastsThroughBuffer[arch]) return {};
    if (!widensRows) return oneBlock;
    // A block for each row, and the row itself if it has to be packed afterwards.
    const uint64_t paddedRow = columns * size % kBlock != 0 ? roundUp(columns * size, kBlock) : 0;
    return {copies + kBlock / size * (kBlock + paddedRow), copies + roundUp(rows, 8) * kBlock + rows * paddedRow};
}

// Two areas with a block for each element, in sixteens.
BufferSizes padSizes(uint64_t count) { return {2 * kFractalSide * kBlock, 2 * roundUp(count, kFractalSide) * kBlock}; }

BufferSizes transposeSizes(TransposeType type, uint64_t sequence, uint64_t elementBytes) {
    const uint64_t fractal = kFractalSide * kFractalSide * elementBytes;
    if (type == TransposeType::TRANSPOSE_NZ2ND_0213 || type == TransposeType::TRANSPOSE_NZ2NZ_0213)
        return {fractal, ceilDiv(sequence, kFractalSide) * fractal};
    if (type >= TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N && type <= TransposeType::TRANSPOSE_NZ2NZ_012_WITHOUT_N)
        return {2 * fractal, 2 * fractal};
    return {};
}

std::optional<Volume> volumeOf(AscendC::TransDataConfig config, std::span<const int64_t> dstShape,
                               std::span<const int64_t> srcShape) {
    const bool packs = config.srcFormat == DataFormat::NCDHW;
    const DataFormat format = packs ? config.dstFormat : config.srcFormat;
    const std::span<const int64_t> plain = packs ? srcShape : dstShape;
    const std::span<const int64_t> packed = packs ? dstShape : srcShape;
    if ((!packs && config.dstFormat != DataFormat::NCDHW) || plain.size() != 5) return {};
    double elements = 1;
    for (const int64_t size : plain) elements *= size > 0 ? static_cast<double>(size) : 0;
    if (elements == 0 || elements > INT32_MAX) return {};

    const int64_t n = plain[0], c = plain[1], d = plain[2], h = plain[3], w = plain[4], side = kFractalSide;
    const int64_t c1 = (c + side - 1) / side, n1 = (n + side - 1) / side;
    const int64_t channelBlocks[] = {n, d, c1, h, w, side};
    const int64_t fractals[] = {d, c1, h, w, n1, side, side};
    const bool agree = (format == DataFormat::NDC1HWC0 && std::ranges::equal(packed, channelBlocks)) ||
                       (format == DataFormat::FRACTAL_Z_3D && std::ranges::equal(packed, fractals));
    if (!agree) return {};
    return Volume{static_cast<uint64_t>(n), static_cast<uint64_t>(c), static_cast<uint64_t>(d),
                  static_cast<uint64_t>(h * w)};
}

uint64_t transDataBytes(AscendC::TransDataConfig config, const Volume& volume) {
    const uint64_t n = roundUp(volume.n, kFractalSide);
    const uint64_t c = roundUp(volume.c, kFractalSide);
    const uint64_t channel = 2 * volume.d * roundUp(volume.hw, kFractalSide);
    if (config.dstFormat == DataFormat::NDC1HWC0) return (c + 1) * channel;
    if (config.srcFormat == DataFormat::NDC1HWC0) return c * channel + 512;
    if (config.dstFormat == DataFormat::FRACTAL_Z_3D)
        return n * c * channel + std::max(volume.c * channel, 2 * volume.d * volume.hw * n);
    return n * c * channel * (n == volume.n && c == volume.c ? 1 : 2);
}

}  // namespace belay::library
