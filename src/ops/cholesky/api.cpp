#include "belay/ops/cholesky.h"

#include "ops/cholesky/host.h"
#include "ops/cholesky/npu.h"
#include "ops/common/arguments.h"
#include "ops/common/elements.h"

namespace belay::ops {
namespace {

constexpr const char* kName = "aclnnLinalgCholesky";
constexpr aclDataType kTypes[] = {ACL_FLOAT, ACL_BF16, ACL_FLOAT16};
constexpr int64_t kMaxOrder = 8192;

// Programs match on this text, so it is the vendor's.
std::string describe(const NotPositiveDefinite& failure, int64_t matrices) {
    return fmt::format(
        "{}The factorization could not be completed because the input is not positive-definite (the leading "
        "minor of order {} is not positive-definite).\n",
        matrices > 1 ? fmt::format("(Batch element {}): ", failure.matrix) : "", failure.order);
}

framework::Plan planCholesky(const aclTensor* selfTensor, bool upper, const aclTensor* outTensor) {
    const Argument self("self", *selfTensor);
    const Argument out("out", *outTensor);
    self.requireType(kTypes);
    require(out->dataType == self->dataType, "out has type {}, but must have that of self, {}",
            framework::nameOf(out->dataType), framework::nameOf(self->dataType));
    self.requireRank(2, 8);
    require(out->viewShape == self->viewShape, "out has shape {}, but must have that of self, {}", out->viewShape,
            self->viewShape);
    self.requireUntiled();
    require(out->storageFormat == self->storageFormat, "out has format {}, but must have that of self, {}",
            static_cast<int>(out->storageFormat), static_cast<int>(self->storageFormat));
    std::vector<framework::Operand> operands = {{Role::Input, self.name, selfTensor},
                                                {Role::Output, out.name, outTensor}};
    operands[0].read = upper ? framework::MatrixPart::Upper : framework::MatrixPart::Lower;
    if (self->empty()) return {kName, operands, {}};

    const int64_t n = self->viewShape.back();
    require(self->viewShape[self->rank() - 2] == n, "self has shape {}, but its last two axes must be equal",
            self->viewShape);
    require(n <= kMaxOrder, "self has order {}, but at most {} is allowed", n, kMaxOrder);
    self.requireInsideAllocation();
    out.requireWritable();

    const int64_t matrices = Layout::ofBatch(self.tensor).count();
    const auto planWith = [&](const auto& factor, uint64_t workspaceBytes) -> framework::Plan {
        const auto job = [=](std::span<const Tensor> tensors, std::span<std::byte> workspace) {
            const std::optional<NotPositiveDefinite> failure = factor(tensors[0], tensors[1], workspace);
            if (failure)
                framework::jobFault(machine::Kind::Assert, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                                    describe(*failure, matrices));
        };
        return {kName, operands, job, workspaceBytes, InPlace::SameElements};
    };
    if (runsOnNpu(kName)) {
        const CholeskyOnNpu onNpu(self.tensor, upper, out.tensor);
        return planWith(onNpu, onNpu.workspaceBytes());
    }
    const auto onHost = [upper](const Tensor& from, const Tensor& to, std::span<std::byte> workspace) {
        return choleskyOnHost(from, upper, to, workspace);
    };
    return planWith(onHost, choleskyHostWorkspace(n, matrices));
}

}  // namespace
}  // namespace belay::ops

using namespace belay::ops;

aclnnStatus aclnnLinalgCholeskyGetWorkspaceSize(const aclTensor* self, bool upper, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
    return guardedAclnn([&] {
        requireNonNull({{"self", self}, {"out", out}, {"workspaceSize", workspaceSize}, {"executor", executor}});
        return belay::framework::makeExecutor(planCholesky(self, upper, out), workspaceSize, executor);
    });
}

aclnnStatus aclnnLinalgCholesky(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return belay::framework::runExecutor(__func__, workspace, workspaceSize, executor, stream);
}
