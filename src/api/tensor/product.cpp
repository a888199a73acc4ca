// The product, and the way of its results out of L0C.
#include <algorithm>

#include "api/tensor/matrix.h"
#include "belay/c/cube_drain.h"
#include "belay/c/cube_product.h"
#include "belay/c/cube_registers.h"
#include "belay/c/sync.h"

namespace belay::tensor {

namespace {

// The columns whose factors fit in the Fixpipe buffer.
constexpr int64_t kScaledColumns = 512;

// The destination as a matrix, in which an image has a row for each pixel.
struct Target {
    Form form;  // ND, DN or NZ
    int64_t rows, columns, stride;
};

Target targetOf(const Matrix& dst, const Matrix& src) {
    const auto& modes = dst.modes;
    if (dst.form == Form::NCHW) return {Form::DN, modes[2].extent * modes[3].extent, modes[1].extent, modes[1].stride};
    if (dst.form == Form::NHWC) return {Form::ND, modes[1].extent * modes[2].extent, modes[3].extent, modes[2].stride};
    if (dst.form == Form::NC1HWC0) {
        return {Form::NZ, modes[2].extent * modes[3].extent, modes[1].extent * modes[4].extent, modes[1].stride};
    }
    const int64_t rows = std::min(dst.rows(), src.rows());
    if (dst.form == Form::NZ) {
        // A batch is one wide matrix.
        return {Form::NZ, rows, std::min(dst.batch().extent * dst.columns(), src.batch().extent * src.columns()),
                dst.outerColumns().stride};
    }
    const int64_t columns = std::min(dst.columns(), src.columns());
    if (isRowMajor(dst.form)) return {Form::ND, rows, columns, dst.outerRows().stride};
    return {Form::DN, rows, columns, dst.outerColumns().stride};
}

void issueDrain(Path path, const Matrix& dst, const Matrix& src, const Target& target, const Drain& drain) {
    const auto columns = field<uint16_t>("the number of columns", target.columns);
    const auto rows = field<uint16_t>("the number of rows", target.rows);
    const uint16_t srcStride = src.outerColumns().stride / kFractalRows;
    const uint8_t unitFlag = drain.params.unitFlag;
    const bool relu = drain.trait.enableRelu;
    const bool split = drain.trait.enableChannelSplit;
    const bool toNd = target.form == Form::ND;
    const bool toDn = target.form == Form::DN;
    if (path == Path::L0C2GM) {
        asc_copy_l0c2gm(dst.pointer(), src.pointer(), columns, rows, target.stride, srcStride, dst.cacheMode, 0,
                        unitFlag, drain.mode, relu, split, toNd, 0, 0, false, 0, false, false, false, toDn);
    } else if (path == Path::L0C2UB) {
        asc_copy_l0c2ub(dst.pointer(), src.pointer(), columns, rows, target.stride, srcStride, drain.trait.dualDstCtl,
                        drain.params.subBlockId, 0, unitFlag, drain.mode, relu, split, toNd, 0, 0, false, 0, false,
                        false, false, toDn);
    } else {
        asc_copy_l0c2l1(dst.pointer(), src.pointer(), columns, rows, target.stride, srcStride, 0, unitFlag, drain.mode,
                        relu, split, false, 0, 0, false, 0, 0, false);
    }
}

void drainMatrices(Path path, const Matrix& dst, const Matrix& src, const Drain& drain, Matrix factors) {
    Target target = targetOf(dst, src);
    if (src.batched && target.form != Form::NZ) {
        asc_set_l0c2gm_nz2nd(src.batch().extent, src.batch().stride / kFractalRows, dst.batch().stride);
    } else {
        asc_set_l0c2gm_nz2nd(1, 0, 0);
    }
    if (target.form == Form::DN)
        asc_set_l0c2gm_channel_para(static_cast<uint64_t>(src.modes[kInnerColumns].stride) << 48);
    if (drain.scaling != Scaling::None) asc_set_l0c_copy_prequant(drain.factor);
    if (drain.scaling != Scaling::PerColumn) return issueDrain(path, dst, src, target, drain);

    const int64_t columns = target.columns;
    if (target.form == Form::NZ && columns > kScaledColumns) {
        device::unsupported("A copy to NZ of more than 512 columns with a factor for each",
                            "is refused: the vendor's library misplaces the later columns, so copy slices");
    }
    const int64_t given = factors.columns();
    factors.modes[kOuterRows].extent = 1;
    Matrix table = factors;
    table.address = 0;
    for (int64_t first = 0; first < columns; first += kScaledColumns) {
        target.columns = std::min(kScaledColumns, columns - first);
        factors.modes[kOuterColumns].extent = std::min(target.columns, given - first);
        // As in Fixpipe, the table is taken to be safe from the results that went before.
        asc_sync_pipe(PIPE_FIX);
        loadFactors(table, factors.advanced(first));
        asc_sync_pipe(PIPE_FIX);
        issueDrain(path, dst.advanced(first * dst.outerColumns().stride),
                   src.advanced(first / kFractalRows * src.outerColumns().stride), target, drain);
    }
}

}  // namespace

}  // namespace belay::tensor

namespace belay::device {

void copyResults(tensor::Path path, const tensor::View& dst, const tensor::View& src, const tensor::Drain& drain) {
    const Dav3510Scope scope(nameOf(path));
    if (!Dav3510Scope::core().serves(CoreKind::Cube)) return;
    const tensor::Matrix to(dst);
    const tensor::Matrix from(src);
    const tensor::Matrix factors(drain.factors);
    const bool oneByOne =
        drain.scaling == tensor::Scaling::PerColumn && (factors.batched || dst.form == tensor::Form::NZ);
    if (!oneByOne) return tensor::drainMatrices(path, to, from, drain, factors);
    for (int64_t index = 0; index < from.batch().extent; ++index) {
        tensor::drainMatrices(path, to.member(index), from.member(index), drain, factors.member(index));
    }
}

void multiplyViews(const tensor::View& c, const tensor::View& a, const tensor::View& b,
                   const tensor::Product& product) {
    const Dav3510Scope scope("Mmad");
    if (!Dav3510Scope::core().serves(CoreKind::Cube)) return;
    // The address of the bias travels above that of the results.
    const tensor::Pointer sums = {static_cast<uint32_t>(c.address) | product.bias << 32, c.type};
    const tensor::Pointer left = {a.address, a.type};
    const tensor::Pointer right = {b.address, b.type};
    const auto& [m, n, k, unitFlag, fromZero] = product.params;
    if (product.type == AscendC::Te::MmadType::MX) {
        asc_mmad_mx(sums, left, right, m, k, n, unitFlag, product.disableGemv, product.fromBiasTable, fromZero);
    } else if (a.type == ElementType::HiFloat8) {
        // The instruction has one type for 8-bit floats, and a mode that says how to read it.
        asc_enable_hif8();
        asc_mmad(sums, tensor::Pointer{a.address, ElementType::Fp8E4M3},
                 tensor::Pointer{b.address, ElementType::Fp8E4M3}, m, k, n, unitFlag, product.disableGemv,
                 product.fromBiasTable, fromZero);
        asc_enable_fp8();
    } else {
        asc_mmad(sums, left, right, m, k, n, unitFlag, product.disableGemv, product.fromBiasTable, fromZero);
    }
}

}  // namespace belay::device
