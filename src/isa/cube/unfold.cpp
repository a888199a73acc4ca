#include "isa/cube/unfold.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "numeric/scratch.h"

namespace belay::isa::cube {
namespace {

constexpr int64_t kOutsideMap = -1;

// Offsets of the pieces that an instruction reads: whole blocks of channels, and the narrower last ones.
struct SourceLists {
    std::vector<uint32_t> blocks;
    std::vector<uint32_t> remainders;
};

// Calls visit(row, offset) for each row of the tile, with what one tap of the filter sees in one plane of channels.
template <typename Visit>
void forEachRow(const Unfolding& unfolding, int64_t tap, int64_t planeStart, int64_t pixelBytes, Visit&& visit) {
    const Unfolding::Dimension& height = unfolding.height;
    const Unfolding::Dimension& width = unfolding.width;
    const int64_t top = tap / width.taps * height.dilation - height.padBefore;
    const int64_t left = tap % width.taps * width.dilation - width.padBefore;
    const Unfolding::Extent& rows = unfolding.rows;
    for (int64_t repeat = 0; repeat < rows.repeats; ++repeat) {
        const int64_t first = rows.first + repeat * rows.repeatStride;
        const int64_t tileRow = repeat * blocksOf(rows.count, kRows) * kRows;
        int64_t down = first / width.positions;
        int64_t across = first % width.positions;
        for (int64_t row = 0; row < rows.count; ++row) {
            const int64_t y = top + down * height.stride;
            const int64_t x = left + across * width.stride;
            const bool inside = down < height.positions && y >= 0 && y < height.size && x >= 0 && x < width.size;
            visit(tileRow + row, inside ? planeStart + (y * width.size + x) * pixelBytes : kOutsideMap);
            if (++across == width.positions) across = 0, ++down;
        }
    }
}

// Calls visit(block, byte, row, bytes, offset) for each piece of the tile that lies within the matrix. Channels that
// do not fill a block are packed, in L1 pixel after pixel and in the matrix tap after tap.
template <typename Visit>
void forEachPiece(const Unfolding& unfolding, uint64_t start, Visit&& visit) {
    const int64_t taps = int64_t{unfolding.height.taps} * unfolding.width.taps;
    const int64_t planeBytes = int64_t{unfolding.height.size} * unfolding.width.size * kRowBytes;
    const int64_t planes = unfolding.channelBytes / kRowBytes;
    const int64_t remainder = unfolding.channelBytes % kRowBytes;
    const Unfolding::Extent& blocks = unfolding.blocks;
    for (int64_t block = 0; block < unfolding.tileAcross(); ++block) {
        const int64_t column = blocks.first + block / blocks.count * blocks.repeatStride + block % blocks.count;
        const int64_t plane = std::min(column / taps, planes);
        const int64_t bytes = plane < planes ? kRowBytes : remainder;
        if (bytes == 0) continue;
        int64_t tap = (column - plane * taps) * (kRowBytes / bytes);
        for (int64_t byte = 0; byte < kRowBytes && tap < taps; byte += bytes, ++tap) {
            forEachRow(unfolding, tap, plane * planeBytes, bytes, [&](int64_t row, int64_t offset) {
                if (unfolding.boundary != 0 && offset != kOutsideMap) {
                    offset = static_cast<int64_t>((start + offset) % unfolding.boundary);
                }
                visit(block, byte, row, bytes, offset);
            });
        }
    }
}

struct Parameters {
    Unfolding unfolding;
    uint64_t start;  // of the feature map. With a boundary, the source's regions start at 0 instead.
};

void listSources(Instruction& load, Core& core) {
    const auto& [unfolding, start] = load.parameters<Parameters>();
    auto& lists = core.state<SourceLists>();
    lists.blocks.clear();
    lists.remainders.clear();
    forEachPiece(unfolding, start, [&](int64_t, int64_t, int64_t, int64_t bytes, int64_t offset) {
        if (offset == kOutsideMap) return;
        (bytes == kRowBytes ? lists.blocks : lists.remainders)
            .push_back(static_cast<uint32_t>(std::min<int64_t>(offset, std::numeric_limits<uint32_t>::max())));
    });
    load.region(1).scatteredAt(lists.blocks.data(), static_cast<uint32_t>(lists.blocks.size()));
    load.region(2).scatteredAt(lists.remainders.data(), static_cast<uint32_t>(lists.remainders.size()));
}

void executeUnfolding(const Instruction& load, Core& core) {
    const Unfolding& unfolding = load.parameters<Parameters>().unfolding;
    const Square square = unfolding.transposedBits != 0 ? Square::of(unfolding.transposedBits) : Square{1, 1};
    const int64_t down = blocksOf(unfolding.tileDown(), square.down) * square.down;
    const int64_t across = blocksOf(unfolding.tileAcross(), square.across) * square.across;
    const int64_t tileBytes = down * across * kFractal;
    const FractalWalk::Grid grid{kFractal, down * kFractal};

    thread_local numeric::Scratch scratch;
    auto* tile = scratch.reserve<std::byte>(2 * tileBytes);
    std::memset(tile, 0, tileBytes);
    uint32_t padding[kRowBytes / sizeof(uint32_t)];
    std::ranges::fill(padding, unfolding.padding);
    const std::byte* map = core.at(load.region(1));
    forEachPiece(unfolding, load.parameters<Parameters>().start,
                 [&](int64_t block, int64_t byte, int64_t row, int64_t bytes, int64_t offset) {
                     std::byte* to = tile + block * grid.across + row * kRowBytes + byte;
                     const void* from = offset == kOutsideMap ? static_cast<const void*>(padding) : map + offset;
                     if (bytes == kRowBytes) {
                         std::memcpy(to, from, kRowBytes);
                     } else {
                         std::memcpy(to, from, bytes);
                     }
                 });

    FractalWalk::Grid finished = grid;
    if (unfolding.transposedBits != 0) {
        finished.across = unfolding.dstDown() * kFractal;
        FractalWalk::ofMatrix(down, across, finished, grid, unfolding.transposedBits).run(tile + tileBytes, tile);
        tile += tileBytes;
    }
    FractalWalk::ofMatrix(unfolding.dstDown(), unfolding.dstAcross(), unfolding.dst, finished, 0)
        .run(core.at(load.region(0)), tile);
}

constexpr Operation kUnfold{.name = "load3d",
                            .cost = CostClass::ConvolutionLoad,
                            .flow = Flow::Moved,
                            .execute = executeUnfolding,
                            .resolve = listSources};
constexpr Operation kUnfoldMatrix{
    .name = "load3d", .cost = CostClass::ConvolutionLoad, .flow = Flow::Moved, .execute = executeWalk};

// Whether the tile is just whole fractals of an Nz matrix, as it is when a kernel loads a plain matrix this way.
bool isWholeFractals(const Unfolding& unfolding) {
    const Unfolding::Extent& rows = unfolding.rows;
    const Unfolding::Extent& blocks = unfolding.blocks;
    const Square square = unfolding.transposedBits != 0 ? Square::of(unfolding.transposedBits) : Square{1, 1};
    return unfolding.height.isIdentity() && unfolding.width.isIdentity() && unfolding.boundary == 0 &&
           rows.repeats == 1 && blocks.repeats == 1 && rows.count % (kRows * square.down) == 0 &&
           blocks.count % square.across == 0 &&
           rows.first + rows.count <= int64_t{unfolding.height.size} * unfolding.width.size &&
           blocks.first + blocks.count <= unfolding.channelBytes / kRowBytes;
}

// By the reference's table, from the stride and from how many rows of the map the 16 positions of a fractal span.
int64_t readsPerFractal(const Unfolding& unfolding) {
    const int32_t stride = unfolding.width.stride;
    if (!std::has_single_bit(static_cast<uint32_t>(stride))) return kRows;
    const int64_t rows = blocksOf(kRows, std::max(unfolding.width.positions, 1));
    return std::min<int64_t>(2 * stride + (rows > 1 ? rows : 0), kRows);
}

}  // namespace

int64_t Unfolding::dstDown() const {
    return transposedBits == 0 ? tileDown() : blocksOf(tileAcross() * kRowBytes * 8 / transposedBits, kRows);
}

int64_t Unfolding::dstAcross() const {
    if (transposedBits == 0) return tileAcross();
    const int64_t usedRows = (tileDown() - blocksOf(rows.count, kRows)) * kRows + rows.count;
    return blocksOf(usedRows * transposedBits, kRowBytes * 8);
}

void issueUnfolding(Core& core, const Operand& dst, const Operand& src, const Unfolding& unfolding) {
    if (isWholeFractals(unfolding)) {
        const int64_t planeBytes = int64_t{unfolding.height.size} * unfolding.width.size * kRowBytes;
        Instruction instruction(kUnfoldMatrix, Pipe::MTE1);
        FractalWalk::ofMatrix(unfolding.tileDown(), unfolding.tileAcross(), unfolding.dst, {kFractal, planeBytes},
                              unfolding.transposedBits)
            .describe(instruction, dst,
                      src.advanced(unfolding.blocks.first * planeBytes + unfolding.rows.first * kRowBytes), "src");
        return core.issue(instruction);
    }
    Instruction instruction(kUnfold, Pipe::MTE1);
    instruction.beats =
        static_cast<uint32_t>(unfolding.tileDown() * unfolding.tileAcross() * readsPerFractal(unfolding));
    instruction.writes("dst", dst, kFractal)
        .times(unfolding.dstDown(), unfolding.dst.down)
        .times(unfolding.dstAcross(), unfolding.dst.across);
    // These two checks bound the work of listing the sources, even when strides make the fractals overlap.
    core.check(instruction.region(0));
    core.requireRange("the number of fractals to load", unfolding.dstDown() * unfolding.dstAcross(), 0,
                      core.memory().capacity(dst.space) / kFractal);
    Operand map = src;
    // A misaligned address stays, so that it is reported.
    if (unfolding.boundary != 0 && src.address % kRowBytes == 0) map.address = 0;
    instruction.reads("src", map, kRowBytes);
    instruction.reads("src", map, unfolding.channelBytes % kRowBytes);
    instruction.setParameters(Parameters{unfolding, src.address});
    core.issue(instruction);
}

}  // namespace belay::isa::cube
