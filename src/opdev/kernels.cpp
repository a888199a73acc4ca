// The steps of hand-written layers that launch a package's kernel.
#include "framework/views.h"
#include "opdev/recording.h"

namespace belay::opdev {
namespace {

using project::Attribute;
using project::KernelArgument;

// Tiling functions see the shapes that the layer gave the storage.
void showStorage(const Operand& operand, TensorArgument& described) {
    const TensorState& state = stateOf(operand.source.get());
    const TensorFacts& facts = state.facts;
    described.shape = op::ToShapeVector(facts.originalShape);
    described.storageShape = facts.storageShape != facts.originalShape ? op::ToShapeVector(facts.storageShape) : Dims();
    if (state.showsStrides) described.strides = facts.strides;
}

std::shared_ptr<const std::vector<std::byte>> valuesOnHost(const Tensor& view) {
    const auto values = std::make_shared<std::vector<std::byte>>(*framework::denseLike(view, nullptr).extentBytes());
    framework::copyView(framework::denseLike(view, values->data()), view);
    return values;
}

std::vector<KernelArgument> argumentsFor(Recording& recording, Operand::Role role, std::vector<TensorParameter> given,
                                         const std::vector<project::Parameter>& declared) {
    while (given.size() > declared.size() && given.back().tensors.empty()) given.pop_back();
    if (given.size() > declared.size())
        project::refuse("the layer passes {} tensors where the definition has {}", given.size(), declared.size());
    given.resize(declared.size());
    std::vector<KernelArgument> arguments(declared.size());
    for (size_t index = 0; index < declared.size(); ++index) {
        KernelArgument& argument = arguments[index];
        argument.isList = declared[index].option == ::ops::DYNAMIC;
        argument.adjust = showStorage;
        for (const aclTensor* tensor : given[index].tensors) {
            if (tensor == nullptr) continue;
            const Operand& operand = argument.tensors.emplace_back(
                recording.operandFor(role, project::interned(declared[index].name), tensor));
            argument.showsStrides |= stateOf(tensor).showsStrides;
            const Storage& storage = storageOf(tensor);
            if (!storage.isOnHost || argument.isList) continue;
            if (*tensor->extentBytes() > storage.hostValues.size())
                project::refuse("{} reaches beyond the values of its constant", operand.name);
            argument.hostValues = valuesOnHost(operand.descriptor);
        }
    }
    return arguments;
}

// The vendor's executor passes the bytes, whatever their declared type.
Attribute asDeclared(const Attribute& value, Attribute::Kind declared) {
    if (declared == Attribute::Kind::Bool && value.kind() == Attribute::Kind::Int) return value.integers()[0] != 0;
    if (declared == Attribute::Kind::Int && value.kind() == Attribute::Kind::Bool) return value.integers()[0];
    return value;
}

// Without a definition, there is a parameter for each that the layer passes.
std::vector<project::Parameter> parametersLike(const std::vector<TensorParameter>& given) {
    std::vector<project::Parameter> parameters(given.size());
    for (size_t index = 0; index < given.size(); ++index) {
        parameters[index].name = fmt::format("tensor {}", index);
        if (given[index].list != nullptr) parameters[index].option = ::ops::DYNAMIC;
    }
    return parameters;
}

struct PackagedCall {
    PackagedCall(Recording& recording, const KernelCall& call, project::Registry& registry) {
        const ::ops::OpDef* definition = registry.findDefinition(call.type);
        const project::Parameters declared =
            definition != nullptr ? project::parametersToInfer(runtime::currentSoc(), *definition)
                                  : project::Parameters{parametersLike(call.inputs), parametersLike(call.outputs)};
        arguments = {argumentsFor(recording, Operand::Role::Input, call.inputs, declared.inputs),
                     argumentsFor(recording, Operand::Role::Output, call.outputs, declared.outputs)};
        if (definition != nullptr) {
            nameAttributes(call, *definition, *registry.findHostFunctions(call.type));
            return;
        }
        for (const std::optional<Attribute>& value : call.attributes)
            attributes.push_back({fmt::format("attribute {}", attributes.size()), value.value_or(0)});
    }

    void nameAttributes(const KernelCall& call, const ::ops::OpDef& definition,
                        const project::HostFunctions& functions) {
        std::vector<std::pair<Text, Attribute::Kind>> positions;
        for (const ::ops::OpAttrDef& each : definition.attributes())
            positions.emplace_back(each.declaration().name, each.declaration().kind);
        for (const auto& [name, value] : functions.privateAttributes) positions.emplace_back(name, value.kind());
        for (size_t index = 0; index < call.attributes.size(); ++index) {
            const std::optional<Attribute>& value = call.attributes[index];
            if (!value) continue;
            // Functions read attributes by position, also beyond those of the definition.
            attributes.push_back(
                index < positions.size()
                    ? project::NamedAttribute{positions[index].first, asDeclared(*value, positions[index].second)}
                    : project::NamedAttribute{{}, *value});
        }
    }

    project::KernelArguments arguments;
    std::vector<project::NamedAttribute> attributes;
};

// Its refusals name the operator, which may be one of several in the call.
template <typename Body>
void forOperator(const KernelCall& call, const Body& body) {
    const runtime::Call named(project::interned(fmt::format("{}, in {}", currentCallName(), call.type)));
    if (call.unsupported != nullptr) project::refuse("Belay does not support {}", call.unsupported);
    body();
}

}  // namespace

aclnnStatus addKernel(aclOpExecutor* executor, const KernelCall& call) {
    const auto add = [&] {
        Recording& recording = Recording::of(executor);
        const package::PackagedOperator& packaged = package::findOperator(call.type, call.type);
        PackagedCall bound(recording, call, *packaged.registry);
        framework::Plan step = package::planCall(recording.api, packaged, std::move(bound.arguments),
                                                 std::move(bound.attributes), project::WorkspaceFrom::Caller);
        if (step.job) recording.steps.push_back(std::move(step));
    };
    return serve(executor, [&] { forOperator(call, add); });
}

aclnnStatus inferShapes(const KernelCall& call) {
    const auto infer = [&] {
        Recording scratch;
        project::Registry* alone = package::findInferenceAlone(call.type, call.type);
        project::Registry& registry = alone != nullptr ? *alone : *package::findOperator(call.type, call.type).registry;
        PackagedCall bound(scratch, call, registry);
        Operator::Call described = project::callOf(call.type, bound.arguments, registry);
        described.attributes = std::move(bound.attributes);
        const std::vector<TensorArgument> inferred =
            project::BoundCall(described, project::BoundCall::Purpose::Inference, registry).inferOutputs();
        size_t index = 0;
        for (const KernelArgument& output : bound.arguments.outputs) {
            for (const Operand& operand : output.tensors) {
                TensorFacts facts = factsOf(operand.source.get());
                facts.viewShape = facts.storageShape = facts.originalShape = shapeWith(inferred[index++].shape);
                facts.strides = denseStridesOf(facts.viewShape);
                changeFacts(operand.source.get(), facts);
            }
        }
    };
    return serve(nullptr, [&] { forOperator(call, infer); });
}

}  // namespace belay::opdev
