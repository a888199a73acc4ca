#include "belay/ops/cast.h"

#include "ops/cast/host.h"
#include "ops/common/arguments.h"

namespace belay::ops {
namespace {

constexpr const char* kName = "aclnnCast";

// Each architecture has the first so many of these.
constexpr aclDataType kTypes[] = {ACL_FLOAT16,     ACL_BF16,     ACL_FLOAT,       ACL_DOUBLE,        ACL_INT8,
                                  ACL_UINT8,       ACL_INT16,    ACL_UINT16,      ACL_INT32,         ACL_UINT32,
                                  ACL_INT64,       ACL_UINT64,   ACL_BOOL,        ACL_COMPLEX64,     ACL_COMPLEX128,
                                  ACL_COMPLEX32,   ACL_HIFLOAT8, ACL_FLOAT8_E5M2, ACL_FLOAT8_E4M3FN, ACL_FLOAT4_E2M1,
                                  ACL_FLOAT4_E1M2, ACL_INT4};

constexpr std::span<const aclDataType> typesUpTo(aclDataType last) {
    return {std::begin(kTypes), std::ranges::find(kTypes, last) + 1};
}

constexpr chip::PerArch<std::span<const aclDataType>> kSourceTypes{typesUpTo(ACL_COMPLEX128),
                                                                   typesUpTo(ACL_FLOAT4_E1M2)};
constexpr chip::PerArch<std::span<const aclDataType>> kTargetTypes{typesUpTo(ACL_COMPLEX128), typesUpTo(ACL_INT4)};

framework::Plan planCast(const aclTensor* selfTensor, aclDataType dtype, const aclTensor* outTensor) {
    const Argument self("self", *selfTensor);
    const Argument out("out", *outTensor);
    self.requireType(kSourceTypes[currentArchitecture().id]);
    require(out->dataType == dtype, "out has type {}, but must have dtype, which is {}",
            framework::nameOf(out->dataType), framework::nameOf(dtype));
    out.requireType(kTargetTypes[currentArchitecture().id]);
    self.requireRank(0, 8);
    require(out->viewShape == self->viewShape, "out has shape {}, but must have that of self, {}", out->viewShape,
            self->viewShape);
    self.requireUntiled();
    out.requireUntiled();
    const std::vector<framework::Operand> operands = {{Role::Input, self.name, selfTensor},
                                                      {Role::Output, out.name, outTensor}};
    if (self->empty()) return {kName, operands, {}};

    self.requireInsideAllocation();
    out.requireWritable();
    const auto job = [](std::span<const Tensor> tensors, std::span<std::byte>) { castOnHost(tensors[0], tensors[1]); };
    return {kName, operands, job, 0, InPlace::SameElements};
}

}  // namespace
}  // namespace belay::ops

using namespace belay::ops;

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
    return guardedAclnn([&] {
        requireNonNull({{"self", self}, {"out", out}, {"workspaceSize", workspaceSize}, {"executor", executor}});
        planOnHost(planCast(self, dtype, out), workspaceSize, executor);
    });
}

aclnnStatus aclnnCast(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return belay::framework::runExecutor(__func__, workspace, workspaceSize, executor, stream);
}
