#include "cube_products.h"

#include <ATen/Parallel.h>
#include <ATen/native/Resize.h>
#include <ATen/ops/empty.h>

#include "belay/embedding.h"
#include "torch_npu/csrc/framework/utils/CalcuOpUtil.h"

namespace belay::torch_npu {
namespace {

constexpr int64_t kRowsOfTask = 240;

bool suitsCube(const at::Tensor& left, const at::Tensor& right, int64_t rank) {
    const c10::ScalarType type = left.scalar_type();
    return (type == at::kHalf || type == at::kBFloat16 || type == at::kFloat) && right.scalar_type() == type &&
           left.dim() == rank && right.dim() == rank && left.size(-1) == right.size(-2) &&
           (rank == 2 || left.size(0) == right.size(0)) && left.numel() != 0 && right.numel() != 0;
}

at::Tensor batchedSums(const at::Tensor& left, const at::Tensor& right) {
    const int64_t m = left.size(1);
    const int64_t n = right.size(2);
    const int64_t parts = (m + kRowsOfTask - 1) / kRowsOfTask;
    const aclDataType type = at_npu::native::CalcuOpUtil::ConvertToAclDataType(left.scalar_type());
    const auto addressOf = [](const at::Tensor& tensor, int64_t matrix, int64_t row) {
        return static_cast<const char*>(tensor.const_data_ptr()) +
               (matrix * tensor.stride(0) + row * tensor.stride(1)) * tensor.element_size();
    };
    at::Tensor sums = at::empty({left.size(0), m, n}, at::kFloat);
    at::parallel_for(0, left.size(0) * parts, 1, [&](int64_t first, int64_t end) {
        for (int64_t task = first; task < end; ++task) {
            const int64_t matrix = task / parts;
            const int64_t row = task % parts * kRowsOfTask;
            c10_npu::checkStatus(belayMultiplyAsCube(type, std::min(kRowsOfTask, m - row), n, left.size(2),
                                                     {addressOf(left, matrix, row), left.stride(1), left.stride(2)},
                                                     {addressOf(right, matrix, 0), right.stride(2), right.stride(1)},
                                                     sums.data_ptr<float>() + (matrix * m + row) * n));
        }
    });
    return sums;
}

}  // namespace

bool multiplyAsCube(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const auto& [name, overload] = op.operator_name();
    const int64_t rank = name == "aten::mm" ? 2 : name == "aten::bmm" ? 3 : 0;
    if (rank == 0 || (!overload.empty() && overload != "out")) return false;
    const size_t count = op.schema().arguments().size();
    const at::Tensor left = torch::jit::peek(*stack, 0, count).toTensor().resolve_neg();
    const at::Tensor right = torch::jit::peek(*stack, 1, count).toTensor().resolve_neg();
    const at::Tensor result = overload.empty() ? at::empty({0}, left.options()) : stack->back().toTensor();
    if (!suitsCube(left, right, rank) || result.scalar_type() != left.scalar_type()) return false;
    const at::Tensor sums =
        rank == 3 ? batchedSums(left, right) : batchedSums(left.unsqueeze(0), right.unsqueeze(0))[0];
    at::native::resize_output(result, sums.sizes());
    torch::jit::drop(*stack, count);
    stack->emplace_back(result.copy_(sums));
    return true;
}

}  // namespace belay::torch_npu
