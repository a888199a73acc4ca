#include "framework/package/call.h"

#include "framework/package/kernel_types.h"
#include "framework/package/kernels.h"
#include "framework/views.h"

namespace belay::package {
namespace {

// An absent tensor has the form that the definition pairs with the others.
Combination formsOf(project::BoundCall& call, const project::Parameters& parameters) {
    Combination forms;
    for (const auto& [declared, side] :
         {std::pair(&parameters.inputs, &call.node().inputs), std::pair(&parameters.outputs, &call.node().outputs)}) {
        for (size_t i = 0; i < declared->size(); ++i) {
            const project::Parameter& parameter = (*declared)[i];
            TensorForm& form = forms.emplace_back(declaredForm(parameters, parameter, call.combination()));
            const gert::Tensor* given = side->at(side->indexOf(i, 0));
            if (given == nullptr) continue;
            form.type = given->GetDataType();
            const bool isNamed =
                parameter.formatsAreFree && std::ranges::count(parameter.formats, given->GetStorageFormat()) != 0;
            if (isNamed || framework::isTiled(static_cast<aclFormat>(given->GetStorageFormat())))
                form.format = given->GetStorageFormat();
        }
    }
    return forms;
}

bool hasOnlyEmptyOutputs(const project::KernelArguments& arguments) {
    size_t tensors = 0;
    for (const project::KernelArgument& output : arguments.outputs) {
        for (const framework::Operand& operand : output.tensors) {
            if (!operand.descriptor.empty()) return false;
            ++tensors;
        }
    }
    return tensors != 0;
}

}  // namespace

framework::Plan planCall(const char* api, const PackagedOperator& packaged, project::KernelArguments arguments,
                         std::vector<project::NamedAttribute> attributes, project::WorkspaceFrom workspaceFrom) {
    Operator::Call described = project::callOf(packaged.type, arguments, *packaged.registry);
    described.attributes = std::move(attributes);
    const std::optional<Combination> listed = listedFormsFor(described, packaged.binaries);
    using enum project::BoundCall::Purpose;
    project::BoundCall call(described, listed ? ListedTiling : Tiling, *packaged.registry);
    if (hasOnlyEmptyOutputs(arguments)) return {api, {}, {}};
    const auto tiling = call.tile(nullptr);
    const project::Parameters parameters = {call.inputs(), call.outputs()};
    Kernel::Instance kernel =
        kernelOf(packaged, macrosOf(parameters, listed ? *listed : formsOf(call, parameters)), tiling.key);
    return project::planKernel(api, call, std::move(arguments), tiling, std::move(kernel), workspaceFrom);
}

project::KernelArgument hostArgument(const char* name, aclDataType type, const framework::Dims& shape,
                                     std::span<const std::byte> values) {
    return {{{framework::Operand::Role::Input, name,
              framework::denseLike({.dataType = type, .viewShape = shape}, nullptr)}},
            false,
            std::make_shared<std::vector<std::byte>>(values.begin(), values.end())};
}

}  // namespace belay::package
