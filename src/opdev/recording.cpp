#include "opdev/recording.h"

#include <cxxabi.h>

namespace belay::opdev {
namespace {

thread_local FirstPhase* innermostPhase = nullptr;

const FirstPhase* outermostPhase() {
    const FirstPhase* phase = innermostPhase;
    while (phase != nullptr && phase->outer != nullptr) phase = phase->outer;
    return phase;
}

void leaveFirstPhase(aclnnStatus status) {
    if (innermostPhase != nullptr) std::longjmp(innermostPhase->escape, status);
}

}  // namespace

FirstPhase::FirstPhase(KernelCall arguments)
    : call(std::move(arguments)), outer(std::exchange(innermostPhase, this)), escape() {}
FirstPhase::~FirstPhase() { innermostPhase = outer; }

const char* currentCallName() { return innermostPhase != nullptr ? outermostPhase()->call.type : "aclnn"; }

Recording& Recording::of(const aclOpExecutor* executor) {
    return *reinterpret_cast<Recording*>(const_cast<aclOpExecutor*>(given(executor)));
}

Operand Recording::operandFor(Operand::Role role, const char* name, const aclTensor* tensor) {
    const TensorState& state = stateOf(given(tensor));
    if (!tensor->extentBytes())
        project::refuse("{} has a negative or oversized dimension, stride or offset, or a type without a size", name);
    if (state.storage->owner != nullptr) objects.push_back(framework::share(*state.storage->owner));
    Operand operand(role, name, Tensor(*tensor));
    operand.source = {std::shared_ptr<void>(), tensor};
    // Until a temporary has memory, this tells it from the others.
    operand.descriptor.data = state.storage->isTemporary ? state.storage.get() : addressOf(tensor);
    return operand;
}

void Recording::addStep(const aclTensor* input, const aclTensor* output, void (*work)(const Tensor&, const Tensor&)) {
    std::vector<Operand> operands = {operandFor(Operand::Role::Input, "a tensor that a step reads", input),
                                     operandFor(Operand::Role::Output, "a tensor that a step writes", output)};
    if (output->empty()) return;
    steps.push_back({api, std::move(operands),
                     [work](std::span<const Tensor> tensors, std::span<std::byte>) { work(tensors[0], tensors[1]); }});
}

aclOpExecutor* beginExecutor() {
    return serveWithResult(nullptr, [] {
        auto recording = std::make_unique<Recording>();
        recording->api = project::interned(currentCallName());
        return reinterpret_cast<aclOpExecutor*>(recording.release());
    });
}

void discardExecutor(aclOpExecutor* executor) { delete reinterpret_cast<Recording*>(executor); }

uint64_t workspaceBytesOf(const aclOpExecutor* executor) {
    uint64_t most = 0;
    for (const framework::Plan& step : Recording::of(executor).steps) most = std::max(most, step.workspaceBytes);
    return most;
}

aclOpExecutor* finishExecutor(aclOpExecutor* executor) {
    Recording& recording = Recording::of(executor);
    aclOpExecutor* finished = nullptr;
    const auto finish = [&] {
        uint64_t bytes = 0;
        const KernelCall call = innermostPhase != nullptr ? outermostPhase()->call : KernelCall();
        framework::makeExecutor(planOf(recording, call), &bytes, &finished);
    };
    const aclnnStatus status = recording.refusal != ACLNN_SUCCESS ? recording.refusal : serve(nullptr, finish);
    if (status != ACLNN_SUCCESS) leaveFirstPhase(status);
    return finished;
}

aclnnStatus runExecutor(const char* api, void* workspace, uint64_t bytes, aclOpExecutor* executor, aclrtStream stream) {
    return framework::runExecutor(project::interned(api), workspace, bytes, executor, stream);
}

aclnnStatus refuseUnit(aclOpExecutor* executor, const char* type, const char* unit) {
    return serve(executor, [&] {
        runtime::refuse(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "with these arguments {} runs on {}, which Belay lacks",
                        type, unit);
    });
}

void refuseHostFunction(const char* symbol) {
    const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                      std::free);
    runtime::refuse(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                    "the call needs {}, and the package was built without a source of it", name ? name.get() : symbol);
}

void refuseFunction(const char* symbol) {
    leaveFirstPhase(serve(nullptr, [&] { refuseHostFunction(symbol); }));
    // No first phase is there to fail.
    std::_Exit(2);
}

}  // namespace belay::opdev
