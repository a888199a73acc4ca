// An executor in its first phase: the steps so far, and the objects that they use.
#pragma once

#include "belay/opdev/types.h"
#include "framework/package/call.h"
#include "framework/values.h"

namespace belay::opdev {

using framework::Dims;
using framework::Operand;
using framework::Tensor;

struct TensorState {
    TensorFacts facts = {};
    std::shared_ptr<Storage> storage = {};
    bool showsStrides = false;
};

TensorState& stateOf(const aclTensor* tensor);
gert::Shape shapeWith(const Dims& sizes);

struct Recording {
    static Recording& of(const aclOpExecutor* executor);

    template <typename Object>
    Object* keep(Object object) {
        const auto kept = std::make_shared<Object>(std::move(object));
        objects.push_back(kept);
        return kept.get();
    }
    // Keeps the caller's tensor behind it alive.
    Operand operandFor(Operand::Role role, const char* name, const aclTensor* tensor);
    // A step on the host, whose last tensor is its output.
    void addStep(const aclTensor* input, const aclTensor* output, void (*work)(const Tensor& in, const Tensor& out));

    const char* api = "aclnn";
    std::vector<framework::Plan> steps;
    std::vector<std::shared_ptr<const void>> objects;
    // Some layers do not look at the result of adding a step.
    aclnnStatus refusal = ACLNN_SUCCESS;
};

// The name of the first phase that the thread is in, for messages.
const char* currentCallName();

// The body of a function that a layer calls.
template <typename Body>
aclnnStatus serve(const aclOpExecutor* executor, const Body& body) {
    const aclnnStatus status = runtime::guardedAclnn([&] { package::refusingAloud(body); }, currentCallName());
    if (status != ACLNN_SUCCESS && executor != nullptr) Recording::of(executor).refusal = status;
    return status;
}

// The same for one that gives a pointer, which is null after a refusal.
template <typename Body>
auto serveWithResult(const aclOpExecutor* executor, const Body& body) {
    decltype(body()) result = nullptr;
    serve(executor, [&] { result = body(); });
    return result;
}

template <typename T>
T* given(T* argument) {
    return runtime::required(argument, "an argument of a step", ACLNN_ERR_INNER_NULLPTR);
}

// The steps as one plan, whose operands are the tensors of `call` and then any others of the caller.
framework::Plan planOf(Recording recording, const KernelCall& call);

}  // namespace belay::opdev
