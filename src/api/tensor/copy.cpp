// The copies out of L1, and those of the vector core.
#include "belay/c/copy.h"
#include "api/tensor/matrix.h"
#include "belay/c/cube_copy.h"
#include "belay/c/cube_load.h"
#include "belay/c/cube_registers.h"

namespace belay::tensor {

namespace {

// A block of fractals in L1, from `first` along the side where they are neighbours.
struct Fractals {
    int64_t first, neighbours, panels, srcStride;
};

void loadFractals(Path path, const Matrix& dst, const Matrix& src, bool transposes, const Fractals& block) {
    const int64_t fractal = kFractalRows * dst.perBlock();
    const auto load = [&](auto call) {
        call(dst.pointer(), src.pointer(), block.first, 0, field<uint8_t>("the fractals in a panel", block.neighbours),
             field<uint8_t>("the number of panels", block.panels), block.srcStride / fractal,
             dst.outerColumns().stride / fractal);
    };
    if (path == Path::L12L0A) {
        load([&](auto... fields) { transposes ? asc_copy_l12l0a_transpose(fields...) : asc_copy_l12l0a(fields...); });
    } else {
        load([&](auto... fields) { transposes ? asc_copy_l12l0b_transpose(fields...) : asc_copy_l12l0b(fields...); });
    }
}

void loadTransposed(Path path, const Matrix& dst, const Matrix& src) {
    const int64_t stride = src.outerRows().stride;
    if (bitsOf(dst.type) > 8) {
        loadFractals(path, dst, src, true, {0, src.outerColumns().extent, dst.rows() / dst.perBlock(), stride});
        return;
    }
    // Narrow elements turn in squares of several fractals. If those have more rows than the destination, its panels
    // go one by one, so that each covers what the one before spilled.
    const int64_t neighbours = dst.columns() / kFractalRows;
    const int64_t step = src.rows() - dst.rows() < kFractalRows ? neighbours : dst.perBlock() / kFractalRows;
    for (int64_t panel = 0; step > 0 && panel < neighbours / step; ++panel) {
        loadFractals(path, dst.advanced(panel * dst.outerColumns().stride), src, true,
                     {panel * step, step, src.outerRows().extent, stride});
    }
}

// The destination says how much.
void loadMatrix(Path path, const Matrix& dst, const Matrix& src) {
    if (dst.form == src.form) {
        loadFractals(
            path, dst, src, false,
            {0, dst.outerRows().extent, dst.batch().extent * dst.outerColumns().extent, src.outerColumns().stride});
        return;
    }
    for (int64_t index = 0; index < dst.batch().extent; ++index) {
        loadTransposed(path, dst.member(index), src.member(index));
    }
}

void loadScales(Path path, const Matrix& dst, const Matrix& src) {
    const auto rows = field<uint8_t>("the rows of fractals", dst.outerRows().extent);
    const auto pairs = field<uint8_t>("the pairs of scales", dst.outerColumns().extent);
    const int64_t stride = src.outerRows().stride / kBlockBytes;
    for (int64_t index = 0; index < dst.batch().extent; ++index) {
        const uint64_t to = dst.member(index).address;
        const Pointer from = src.member(index).pointer();
        path == Path::L12L0ScaleA ? asc_copy_l12l0a_mx(to, from, 0, 0, rows, pairs, stride, pairs)
                                  : asc_copy_l12l0b_mx(to, from, 0, 0, rows, pairs, stride, pairs);
    }
}

// The bias table is written two blocks at a time.
void loadBias(const Matrix& dst, const Matrix& src, Runs runs) {
    if (src.batched) runs = {src.batch().extent, runs.count * runs.length, src.batch().stride, dst.batch().stride};
    const int64_t blocks = roundUp(ceilDivide(runs.length, src.perBlock()), bitsOf(src.type) == 32 ? 2 : 1);
    asc_copy_l12bt(dst.address, src.pointer(), src.type == ElementType::Half,
                   field<uint16_t>("the number of rows", runs.count), field<uint16_t>("the blocks of a row", blocks),
                   (runs.srcStride - runs.length) / src.perBlock(),
                   roundUp((runs.dstStride - runs.length) / dst.perBlock(), 2));
}

// Whole blocks, with the gaps between the runs.
struct Blocks {
    explicit Blocks(const Transfer& transfer) {
        const Runs runs = runsOf(transfer);
        const int64_t unit = transfer.src.perBlock();
        const int64_t elements = transfer.form == Form::NZ ? transfer.src.rows() * unit : runs.length;
        count = field<uint16_t>("the number of runs", runs.count);
        length = field<uint16_t>("the blocks of a run", ceilDivide(elements, unit));
        srcGap = ceilDivide(runs.srcStride - elements, unit);
        dstGap = ceilDivide(runs.dstStride - elements, unit);
    }

    uint16_t count, length, srcGap, dstGap;
};

}  // namespace

// The Fixpipe buffer counts 64 bytes and is written 128 at a time. The pitch of a row stands in for its gap, as it does
// on the card.
void loadFactors(const Matrix& dst, const Matrix& src) {
    const auto units = [&](int64_t elements) { return roundUp(src.bytes(elements), 128) / 64; };
    asc_copy_l12fb(dst.pointer(), src.pointer(), field<uint16_t>("the number of rows", src.rows()),
                   field<uint16_t>("the length of a row", units(src.columns())),
                   ceilDivide(src.outerRows().stride, src.perBlock()), units(dst.outerRows().stride));
}

}  // namespace belay::tensor

namespace belay::device {

using tensor::Path, tensor::Transfer, tensor::View;

void copyOnCube(Path path, const View& dst, const View& src) {
    const Dav3510Scope scope(nameOf(path));
    if (!Dav3510Scope::core().serves(CoreKind::Cube)) return;
    const Transfer transfer(dst, src);
    switch (path) {
        case Path::GM2L1:
            return fetch(transfer);
        case Path::L12L0A:
        case Path::L12L0B:
            return tensor::loadMatrix(path, transfer.dst, transfer.src);
        case Path::L12L0ScaleA:
        case Path::L12L0ScaleB:
            return tensor::loadScales(path, transfer.dst, transfer.src);
        case Path::L12BT:
            return tensor::loadBias(transfer.dst, transfer.src, runsOf(transfer));
        case Path::L12FB:
            return loadFactors(transfer.dst, transfer.src);
        default:
            const tensor::Blocks blocks(transfer);
            asc_copy_l12ub(transfer.dst.words(), transfer.src.words(), false, blocks.count, blocks.length,
                           blocks.srcGap, blocks.dstGap);
    }
}

void copyOnVector(Path path, const View& dst, const View& src) {
    using tensor::field;
    const Dav3510Scope scope(nameOf(path));
    if (!Dav3510Scope::core().serves(CoreKind::Vector)) return;
    const Transfer transfer(dst, src);
    const auto& [turned, to, from, form] = transfer;
    tensor::Runs runs = runsOf(transfer);
    if (path == Path::UB2GM && form != tensor::Form::NZ) runs.length = std::min(runs.length, to.columns());
    const auto count = field<uint16_t>("the number of runs", runs.count);
    const auto bytes = field<uint32_t>("the bytes of a run", from.bytes(runs.length));
    if (path == Path::GM2UB) {
        asc_copy_gm2ub_align(to.words(), from.words(), count, bytes, 0, 0, true, src.cacheMode,
                             from.bytes(runs.srcStride), to.bytes(runs.dstStride));
    } else if (path == Path::UB2GM) {
        asc_copy_ub2gm_align(to.words(), from.words(), count, bytes, dst.cacheMode, to.bytes(runs.dstStride),
                             from.bytes(runs.srcStride));
    } else if (path == Path::UB2L1) {
        const tensor::Blocks blocks(transfer);
        asc_copy_ub2l1(to.words(), from.words(), blocks.count, blocks.length, blocks.srcGap, blocks.dstGap);
    } else {
        if (count > 1) {
            unsupported("CopyUB2UB of more than one row or panel",
                        "is refused: the vendor's library passes the strides as gaps, so use asc_copy_ub2ub");
        }
        asc_copy_ub2ub(to.words(), from.words(), count,
                       field<uint16_t>("the blocks of a run", bytes / tensor::kBlockBytes), 0, 0);
    }
}

void copyPatches(const View& dst, const View& src, const AscendC::Te::Img2ColWindow& window, uint16_t padding) {
    using tensor::field;
    const Dav3510Scope scope(nameOf(Path::L12L0A));
    if (!Dav3510Scope::core().serves(CoreKind::Cube)) return;
    const auto& [images, groups, height, width, lanes] = src.modes;
    const auto& [left, right, top, bottom] = window.padList;

    asc_l13d_fmatrix_config map;
    map.l1_height = field<uint16_t>("the height of the image", height.extent);
    map.l1_width = field<uint16_t>("the width of the image", width.extent);
    map.padding_left_size = left;
    map.padding_right_size = right;
    map.padding_top_size = top;
    map.padding_bottom_size = bottom;
    asc_set_l13d_fmatrix(map);
    asc_set_l13d_padding(padding);
    // One repeat, whose panels are as tall as the rows that it makes.
    asc_load3d_v2_config repeat;
    repeat.config |= static_cast<uint64_t>(tensor::ceilDivide(window.mExtension, tensor::kFractalRows)) << 32;
    asc_set_l13d_rpt(repeat);
    asc_copy_l12l0a(tensor::Matrix(dst).pointer(), tensor::Matrix(src).pointer(), window.kExtension, window.mExtension,
                    0, 0, window.strideW, window.strideH, window.filterW, window.filterH, window.dilationFilterW,
                    window.dilationFilterH, window.filterSizeW, window.filterSizeH, window.transpose,
                    window.fMatrixCtrl, field<uint16_t>("the number of channels", groups.extent * lanes.extent));
}

}  // namespace belay::device
