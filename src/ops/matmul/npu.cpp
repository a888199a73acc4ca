#include "ops/matmul/npu.h"

#include "ops/matmul/tiling.h"
#include "ops/staging/npu.h"

namespace belay::ops {
namespace {

using runtime::Tensor;

// An operand as the kernel reads it: where it lies if either axis is contiguous, and else from a dense copy.
class Input {
public:
    Input(const numeric::Operand& operand, int64_t outers, int64_t depth, bool depthIsLast, const Tensor& tensor,
          WorkspaceLayout& workspace) {
        if (!operand.outer.isLinear()) {
            layout_ = {operand.outer.blockStride / kFractalHeight, true, true};
        } else if (!operand.depth.isLinear()) {
            layout_ = {operand.depth.blockStride / kFractalHeight, true, false};
        } else if (operand.depth.stride == 1 && operand.outer.stride >= depth) {
            layout_ = {operand.outer.stride, false, false};
        } else if (operand.outer.stride == 1 && operand.depth.stride >= outers) {
            layout_ = {operand.depth.stride, false, true};
        } else {
            layout_ = {depthIsLast ? depth : outers, false, !depthIsLast};
            copy_.emplace(tensor, tensor.dataType, workspace);
        }
    }

    const OperandLayout& layout() const { return layout_; }
    uint8_t* read(const Tensor& tensor, std::span<std::byte> workspace) const {
        return copy_ ? copy_->read(tensor, workspace) : deviceAddress(tensor);
    }

private:
    OperandLayout layout_;
    std::optional<DenseArray> copy_;
};

}  // namespace

std::string lackedByMatmulKernel(const Matmul& matmul, aclDataType outType) {
    if (matmul.a.type == ElementType::Float || matmul.b.type == ElementType::Float) return "for ACL_FLOAT operands";
    if (matmul.a.type != matmul.b.type || (outType != ACL_FLOAT && floatTypeOf(outType) != matmul.a.type)) {
        return "for a mix of ACL_FLOAT16 and ACL_BF16";
    }
    if (matmul.aBatch.count() > 1) return "for a batch of products";
    if (matmul.k == 0) return "for k = 0";
    if (matmul.n > UINT32_MAX) return "for n beyond 32 bits";
    return "";
}

void planMatmulOnNpu(const Matmul& matmul, runtime::Plan& plan) {
    const Tensor& out = plan.operands[2].descriptor;
    WorkspaceLayout layout;
    const Input a(matmul.a, matmul.m, matmul.k, true, plan.operands[0].descriptor, layout);
    const Input b(matmul.b, matmul.n, matmul.k, false, plan.operands[1].descriptor, layout);
    const DenseArray c(out, out.dataType, layout);
    const MatmulTiling tiling = tileMatmul({.m = matmul.m,
                                            .n = matmul.n,
                                            .k = matmul.k,
                                            .a = a.layout(),
                                            .b = b.layout(),
                                            .isBFloat16 = matmul.a.type == ElementType::BFloat16,
                                            .floatResult = out.dataType == ACL_FLOAT},
                                           runtime::currentSoc());
    plan.workspaceBytes = layout.bytes();
    plan.job = [=](std::span<const Tensor> tensors, std::span<std::byte> workspace) {
        uint8_t* const left = a.read(tensors[0], workspace);
        uint8_t* const right = b.read(tensors[1], workspace);
        onCurrentChip(
            [&](auto stream) { launchMatmul(stream, left, right, c.address(tensors[2], workspace), tiling); });
        c.writeBack(tensors[2], workspace);
        return runtime::Outcome();
    };
}

}  // namespace belay::ops
