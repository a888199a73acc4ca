#include "ops/matmul/npu.h"

#include "ops/matmul/tiling.h"
#include "ops/staging/npu.h"
#include "ops/weight_layout/tiling.h"

namespace belay::ops {
namespace {

using framework::Tensor;

// An operand on its way to the kernel, which reads it where it lies if either axis is contiguous, and else from a copy.
class Input {
public:
    Input(const numeric::Operand& operand, int64_t outers, int64_t depth, bool depthIsLast, const Tensor& tensor,
          WorkspaceLayout& workspace)
        : outers_(outers), depth_(depth) {
        if (!operand.outer.isLinear()) {
            layout_ = {.pitch = operand.outer.blockStride / kFractalHeight, .isNz = true, .rowsAreDepth = true};
        } else if (!operand.depth.isLinear()) {
            layout_ = {.pitch = operand.depth.blockStride / kFractalHeight, .isNz = true};
        } else if (operand.depth.stride == 1 && (outers == 1 || operand.outer.stride >= depth)) {
            layout_ = {.pitch = outers == 1 ? depth : operand.outer.stride};
        } else if (operand.outer.stride == 1 && operand.depth.stride >= outers) {
            layout_ = {.pitch = operand.depth.stride, .rowsAreDepth = true};
        } else {
            layout_ = {.pitch = depthIsLast ? depth : outers, .rowsAreDepth = !depthIsLast};
            copy_.emplace(tensor, tensor.dataType, workspace);
        }
    }

    // Has the vector cores pack an ND operand as NZ first, if that saves time. Each core loads `loadedOuters` of it.
    void considerPacking(int64_t loadedOuters, WorkspaceLayout& workspace) {
        const auto [rows, columns] = layout_.rowsAreDepth ? std::pair(depth_, outers_) : std::pair(outers_, depth_);
        const int64_t rowBytes = columns * kMatmulElementBytes;
        if (layout_.isNz || layout_.pitch != columns || !canPack(rows, rowBytes)) return;
        const double shareOfEachCore = static_cast<double>(loadedOuters) / static_cast<double>(outers_);
        if (!packingSavesTime(rows, rowBytes, shareOfEachCore, runtime::currentSoc())) return;
        packing_ = tilePack(1, rows, rowBytes, runtime::currentSoc());
        packed_ = workspace.reserve(packing_->nzBytes());
        layout_.pitch = padTo(rows, kFractalHeight);
        layout_.isNz = true;
    }

    const OperandLayout& layout() const { return layout_; }

    uint8_t* read(const Tensor& tensor, std::span<std::byte> workspace) const {
        uint8_t* const matrix = copy_ ? copy_->read(tensor, workspace) : deviceAddress(tensor);
        if (!packing_) return matrix;
        onCurrentChip([&](auto stream) { launchPackNz(stream, matrix, packed_.in(workspace), *packing_); });
        return packed_.in(workspace);
    }

private:
    int64_t outers_;
    int64_t depth_;
    OperandLayout layout_;
    std::optional<DenseArray> copy_;
    std::optional<PackTiling> packing_;
    WorkspaceLayout::Part packed_;
};

}  // namespace

std::string lackedByMatmulKernel(const Matmul& matmul, aclDataType outType) {
    if (matmul.a.type == ElementType::Float || matmul.b.type == ElementType::Float) return "for ACL_FLOAT operands";
    if (matmul.a.type != matmul.b.type || (outType != ACL_FLOAT && floatTypeOf(outType) != matmul.a.type)) {
        return "for a mix of ACL_FLOAT16 and ACL_BF16";
    }
    if (matmul.aBatch.count() > 1) return "for a batch of products";
    if (matmul.k == 0) return "for k = 0";
    if (std::max({matmul.m, matmul.n, matmul.k}) > INT32_MAX) return "for sizes beyond 31 bits";
    return "";
}

void planMatmulOnNpu(const Matmul& matmul, framework::Plan& plan) {
    const Tensor& out = plan.operands[2].descriptor;
    const MatmulTiling tiling = tileMatmul(matmul.m, matmul.n, matmul.k, runtime::currentSoc());
    WorkspaceLayout layout;
    Input a(matmul.a, matmul.m, matmul.k, true, plan.operands[0].descriptor, layout);
    Input b(matmul.b, matmul.n, matmul.k, false, plan.operands[1].descriptor, layout);
    const int64_t turns = partsOf(tiling.tiles(), tiling.blocks);
    a.considerPacking(turns * std::min(tiling.cube.tileRows, matmul.m), layout);
    b.considerPacking(turns * std::min(tiling.cube.tileColumns, matmul.n), layout);
    const DenseArray c(out, out.dataType, layout);
    const MatmulFormats formats = {.a = a.layout(),
                                   .b = b.layout(),
                                   .isBFloat16 = matmul.a.type == ElementType::BFloat16,
                                   .floatResult = out.dataType == ACL_FLOAT};

    plan.workspaceBytes = layout.bytes();
    plan.job = [=](std::span<const Tensor> tensors, std::span<std::byte> workspace) {
        const MatmulAddresses at = {a.read(tensors[0], workspace), b.read(tensors[1], workspace),
                                    c.address(tensors[2], workspace)};
        onCurrentChip([&](auto stream) { launchMatmul(stream, at, formats, tiling); });
        c.writeBack(tensors[2], workspace);
    };
}

}  // namespace belay::ops
