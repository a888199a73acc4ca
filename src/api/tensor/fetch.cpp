// From global memory to L1.
#include "api/tensor/matrix.h"
#include "belay/c/cube_copy.h"
#include "belay/c/cube_registers.h"

namespace belay::tensor {

namespace {

void fetchRuns(const Matrix& dst, const Matrix& src, const Runs& runs) {
    asc_copy_gm2l1_align(dst.words(), src.words(), field<uint32_t>("the number of runs", runs.count),
                         field<uint32_t>("the bytes of a run", src.bytes(runs.length)), 0, 0, true, src.cacheMode,
                         src.bytes(runs.srcStride), dst.bytes(runs.dstStride));
}

// Matrices that become panels of 32-byte rows. The source's strides count bytes, and the destination's blocks.
struct Panels {
    bool byColumns;  // whether the source is DN
    int64_t count, rows, columns;
    int64_t srcLineStride, srcMatrixStride;
    int64_t dstPanelStride, dstMatrixStride;
};

void fetchPanels(Pointer dst, Pointer src, uint8_t cacheMode, const Panels& panels) {
    const auto strideOf = [](int64_t blocks) -> uint64_t { return static_cast<uint16_t>(blocks); };
    asc_set_gm2l1_nz_para(field<uint16_t>("the number of matrices", panels.count) | strideOf(1) << 16 |
                          strideOf(panels.dstPanelStride) << 32 | strideOf(panels.dstMatrixStride) << 48);
    const auto rows = field<uint16_t>("the rows of a panel", panels.rows);
    const auto columns = field<uint32_t>("the columns of a matrix", panels.columns);
    if (panels.byColumns) {
        asc_copy_gm2l1_dn2nz(dst, src, panels.srcLineStride, cacheMode, rows, columns, panels.srcMatrixStride, false);
    } else {
        asc_copy_gm2l1_nd2nz(dst, src, panels.srcLineStride, cacheMode, rows, columns, panels.srcMatrixStride, false);
    }
}

// The columns of a 4-bit matrix go in pairs.
int64_t wordsIn(const Matrix& matrix, int64_t elements) { return bitsOf(matrix.type) == 4 ? elements / 2 : elements; }

void fetchDense(const Matrix& dst, const Matrix& src, Runs runs) {
    const int64_t whole = runs.count * runs.length;
    if (src.batched) {
        runs = {src.batch().extent, whole, src.batch().stride, dst.batch().stride};
    } else if (runs.count == 1 || runs.length == 1 ||
               (runs.srcStride == runs.length && runs.dstStride == runs.length && dst.columns() == runs.length)) {
        runs = {1, whole, 0, whole};
    }
    fetchRuns(dst, src, runs);
}

void fetchAsNz(const Matrix& dst, const Matrix& src, bool byColumns) {
    const Mode& lines = byColumns ? src.outerColumns() : src.outerRows();
    fetchPanels(dst.words(), src.words(), src.cacheMode,
                {byColumns, src.batch().extent, src.rows(), wordsIn(src, src.columns()), src.bytes(lines.stride),
                 src.bytes(src.batch().stride), dst.outerColumns().stride / dst.perBlock(),
                 dst.batch().stride / dst.perBlock()});
}

// With each pair of scales as one element of 16 bits, ZZ is the NZ of the transpose.
void fetchScales(const Matrix& dst, const Matrix& src, bool byRows) {
    const Mode& lines = byRows ? src.outerRows() : src.outerColumns();
    fetchPanels({dst.address, ElementType::Uint16}, {src.address, ElementType::Uint16}, src.cacheMode,
                {byRows, src.batch().extent, src.columns() / 2, src.rows(), lines.stride, src.batch().stride,
                 dst.outerRows().stride / kBlockBytes, dst.batch().stride / kBlockBytes});
}

void fetchArrangedScales(const Matrix& dst, const Matrix& src) {
    const int64_t fractal = src.modes[kInnerRows].extent * src.modes[kInnerRows].stride;
    for (int64_t index = 0; index < src.batch().extent; ++index) {
        fetchRuns(dst.member(index), src.member(index),
                  {src.outerRows().extent, src.outerColumns().extent * fractal, src.outerRows().stride,
                   dst.outerRows().stride});
    }
}

// One image, whatever its N. Each row of pixels is a matrix of pixels by channels.
void fetchImage(const Matrix& dst, const Matrix& src) {
    const auto& [images, groups, height, width, lanes] = dst.modes;
    if (src.form == Form::NC1HWC0) {
        const bool whole = src.modes[2].stride == height.stride;
        for (int64_t row = 0; row < (whole ? 1 : height.extent); ++row) {
            fetchRuns(dst.advanced(row * height.stride), src.advanced(row * src.modes[2].stride),
                      {groups.extent, whole ? groups.stride : height.stride, src.modes[1].stride, groups.stride});
        }
        return;
    }
    const bool planar = src.form == Form::NCHW;
    const Mode& channels = src.modes[planar ? 1 : 3];
    const Mode& rows = src.modes[planar ? 2 : 1];
    const Mode& pixels = src.modes[planar ? 3 : 2];
    fetchPanels(dst.words(), src.words(), src.cacheMode,
                {planar, rows.extent, pixels.extent, wordsIn(src, channels.extent),
                 src.bytes(planar ? channels.stride : pixels.stride), src.bytes(rows.stride),
                 height.extent * width.extent, width.extent});
}

}  // namespace

void fetch(const Transfer& transfer) {
    const auto& [turned, dst, src, form] = transfer;
    const bool same = dst.form == src.form;
    if (form == Form::NC1HWC0) {
        fetchImage(dst, src);
    } else if (form == Form::ZZ) {
        same ? fetchArrangedScales(dst, src) : fetchScales(dst, src, uprightOf(src.form) == Form::ScaleAND);
    } else if (form != Form::NZ) {
        fetchDense(dst, src, runsOf(transfer));
    } else if (same) {
        // The panels of a batch are taken to follow each other evenly, and each row to be a block.
        Runs panels = runsOf(transfer);
        panels.count *= src.batch().extent;
        panels.length = src.rows() * src.perBlock();
        fetchRuns(dst, src, panels);
    } else {
        fetchAsNz(dst, src, isColumnMajor(src.form) != turned);
    }
}

}  // namespace belay::tensor
