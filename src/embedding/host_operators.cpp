// The operators that a tensor library computes on the host.
#include "belay/embedding.h"
#include "embedding/devices.h"
#include "framework/operand_bytes.h"
#include "framework/overlap.h"
#include "framework/project/kernel_plan.h"
#include "numeric/gemm.h"
#include "runtime/memory.h"

namespace belay::embedding {
namespace {

thread_local bool isReplaying = false;

// As bytes, with one more axis for those of an element.
framework::Operand operandOf(const belayTensorUse& use) {
    framework::Tensor tensor = {.dataType = ACL_UINT8,
                                .viewShape = {use.sizes, use.sizes + use.rank},
                                .strides = {use.strides, use.strides + use.rank},
                                .data = const_cast<void*>(device::withoutTag(use.first))};
    for (int64_t& stride : tensor.strides) stride *= use.elementBytes;
    tensor.viewShape.push_back(use.elementBytes);
    tensor.strides.push_back(1);
    const auto first = reinterpret_cast<uint64_t>(tensor.data);
    const auto block = runtime::findBlock(reinterpret_cast<uint64_t>(use.first));
    if (!tensor.empty() &&
        (!block || block->freed() || !block->allocation.holds(first, first + tensor.extentBytes().value())))
        runtime::refuse(ACL_ERROR_INVALID_PARAM, "{} does not lie in live device memory", use.name);
    using enum framework::Operand::Role;
    return {use.access == BELAY_READS ? Input : Output, use.name, tensor};
}

void beginHostOperator(const char* name, std::span<const belayTensorUse> uses) {
    framework::Plan plan = {.name = name, .operands = {}, .job = {}};
    std::vector<framework::Tensor> tensors;
    for (const belayTensorUse& use : uses) tensors.push_back(plan.operands.emplace_back(operandOf(use)).descriptor);
    const auto follow = [&] {
        framework::noteOperatorUses(plan, tensors, {});
        for (size_t i = 0; i < uses.size(); ++i) {
            if (uses[i].access == BELAY_READS) framework::checkOperatorInput(plan.operands[i], tensors[i]);
        }
        for (size_t i = 0; i < uses.size(); ++i) {
            if (uses[i].access != BELAY_READS) framework::noteOperatorOutput(tensors[i]);
            const auto overlaps = [&](const framework::Tensor& other) { return framework::overlap(tensors[i], other); };
            if (uses[i].access == BELAY_OVERWRITES && tensors[i].contiguous() &&
                std::ranges::count_if(tensors, overlaps) == 1)
                runtime::prepareToOverwrite(tensors[i].data, *tensors[i].extentBytes());
        }
    };
    if (isReplaying) return follow();
    const std::shared_ptr<runtime::Stream> stream = currentStream();
    if (stream->recorder())
        runtime::refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Belay cannot capture an operator that the CPU computes");
    runtime::session().verdict.noteOperator();
    // The program has not waited, as far as the checker is concerned.
    stream->wait(
        stream->submit({.api = name, .frames = {runtime::currentScriptLine()}, .usesMemory = true, .run = follow}));
}

void captureHostOperator(const char* name, const char* (*run)(void*), const std::shared_ptr<void>& work) {
    const auto replay = [=] {
        isReplaying = true;
        const char* const problem = run(work.get());
        isReplaying = false;
        if (problem != nullptr) runtime::refuse(ACL_ERROR_RT_AICORE_EXCEPTION, "{}", problem);
    };
    runtime::session().verdict.noteOperator();
    currentStream()->submit({.api = name, .frames = {runtime::currentScriptLine()}, .usesMemory = true, .run = replay});
}

numeric::Operand operandOf(aclDataType type, const belayFactor& factor) {
    using enum ElementType;
    return {factor.first,
            type == ACL_FLOAT16 ? Half
            : type == ACL_BF16  ? BFloat16
                                : Float,
            numeric::Axis::linear(factor.outerStride), numeric::Axis::linear(factor.depthStride)};
}

}  // namespace
}  // namespace belay::embedding

using namespace belay;

aclError belayBeginHostOperator(const char* name, const belayTensorUse* uses, size_t count) {
    return runtime::guarded(
        [&] {
            embedding::beginHostOperator(project::interned(name), {uses, count});
        },
        ACL_ERROR_RT_MEMORY_ALLOCATION, name);
}

aclError belayCaptureHostOperator(const char* name, const char* (*run)(void*), void (*release)(void*), void* work) {
    return runtime::guarded([&] {
        const std::shared_ptr<void> owned(work, release);
        embedding::captureHostOperator(project::interned(name), run, owned);
    });
}

aclError belayMultiplyAsCube(aclDataType type, int64_t m, int64_t n, int64_t k, belayFactor a, belayFactor b,
                             float* sums) {
    return runtime::guarded([&] {
        numeric::multiply({.m = m,
                           .n = n,
                           .k = k,
                           .a = embedding::operandOf(type, a),
                           .b = embedding::operandOf(type, b),
                           .c = {sums, n},
                           .addsByFractals = true});
    });
}
