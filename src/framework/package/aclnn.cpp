// The calls behind a package's generated aclnn functions.
#include "belay/acl/package_call.h"
#include "framework/package/call.h"
#include "framework/values.h"
#include "runtime/call_site.h"

namespace belay::package {
namespace {

using framework::Operand;
using framework::share;
using project::KernelArgument;

template <typename Object>
std::shared_ptr<const Object> handleIn(const belayArgument& argument) {
    return share(*static_cast<const Object*>(argument.value));
}

class AclnnArguments {
public:
    AclnnArguments(std::span<const belayArgument> given, project::Parameters declared)
        : given_(given), declared_(std::move(declared)) {}

    project::KernelArguments tensors() const {
        project::KernelArguments arguments;
        for (size_t i = 0; i < declared_.inputs.size(); ++i)
            arguments.inputs.push_back(take(BELAY_INPUT, declared_.inputs[i], i));
        for (size_t i = 0; i < declared_.outputs.size(); ++i)
            arguments.outputs.push_back(take(BELAY_OUTPUT, declared_.outputs[i], i));
        return arguments;
    }

    // A null string or list leaves the attribute to its default.
    std::vector<project::NamedAttribute> attributes() const {
        std::vector<project::NamedAttribute> named;
        for (const belayArgument& argument : given_) {
            if (argument.role == BELAY_ATTRIBUTE && argument.value != nullptr)
                named.push_back({argument.name, attributeIn(argument)});
        }
        return named;
    }

private:
    const belayArgument* find(belayArgumentRole role, const Text& name) const {
        const auto found = std::ranges::find_if(
            given_, [&](const belayArgument& each) { return each.role == role && name == each.name; });
        return found != given_.end() ? &*found : nullptr;
    }

    KernelArgument take(belayArgumentRole role, const project::Parameter& parameter, size_t index) const {
        const belayArgument* argument = find(role, parameter.name);
        // An output with an input's name is that input.
        if (argument == nullptr) argument = find(BELAY_INPUT, parameter.name);
        const char* const name = project::interned(parameter.name);
        KernelArgument taken = {.isList = parameter.option == ops::DYNAMIC};
        if (argument == nullptr || argument->value == nullptr) {
            if (parameter.option != ops::OPTIONAL) runtime::refuse(ACLNN_ERR_PARAM_NULLPTR, "{} is null", name);
            return taken;
        }
        const Operand::Role use = role == BELAY_INPUT ? Operand::Role::Input : Operand::Role::Output;
        const auto ofArray = [&](aclDataType type, const auto& array) {
            return hostArgument(name, type, {std::ssize(array->values)}, std::as_bytes(std::span(array->values)));
        };
        switch (argument->kind) {
            case BELAY_TENSOR:
                taken.tensors.emplace_back(use, name, handleIn<aclTensor>(*argument).get());
                return taken;
            case BELAY_TENSOR_LIST:
                for (const auto list = handleIn<aclTensorList>(*argument); const aclTensor* member : list->values) {
                    Operand& operand = taken.tensors.emplace_back(
                        use, name, share(*runtime::required(member, name, ACLNN_ERR_PARAM_NULLPTR)).get());
                    operand.list = list.get();
                    operand.parameterIndex = index;
                }
                return taken;
            case BELAY_SCALAR:
                return ofScalars(parameter, {static_cast<const aclScalar*>(argument->value)}, false);
            case BELAY_SCALAR_LIST:
                return ofScalars(parameter, handleIn<aclScalarList>(*argument)->values, true);
            case BELAY_BOOL_ARRAY:
                return ofArray(ACL_BOOL, handleIn<aclBoolArray>(*argument));
            case BELAY_FLOAT_ARRAY:
                return ofArray(ACL_FLOAT, handleIn<aclFloatArray>(*argument));
            default:
                return ofArray(ACL_INT64, handleIn<aclIntArray>(*argument));
        }
    }

    KernelArgument ofScalars(const project::Parameter& parameter, const std::vector<const aclScalar*>& scalars,
                             bool isList) const {
        const char* const name = project::interned(parameter.name);
        auto type = parameter.scalarType != ge::DT_UNDEFINED ? static_cast<aclDataType>(parameter.scalarType)
                                                             : ACL_DT_UNDEFINED;
        const auto followed = std::ranges::find(declared_.inputs, parameter.scalarFollows, &project::Parameter::name);
        if (followed != declared_.inputs.end() && followed->scalarFollows.empty()) {
            const KernelArgument other = take(BELAY_INPUT, *followed, 0);
            if (!other.tensors.empty()) type = other.tensors[0].descriptor.dataType;
        }
        std::vector<std::byte> values;
        for (const aclScalar* handle : scalars) {
            const auto scalar = share(*runtime::required(handle, name, ACLNN_ERR_PARAM_NULLPTR));
            if (type == ACL_DT_UNDEFINED) type = scalar->type;
            std::ranges::copy(framework::bytesOf(*scalar, type), std::back_inserter(values));
        }
        if (scalars.empty()) return {};
        return hostArgument(name, type, isList ? framework::Dims{std::ssize(scalars)} : framework::Dims(), values);
    }

    static project::Attribute attributeIn(const belayArgument& argument) {
        switch (argument.kind) {
            case BELAY_BOOL:
                return *static_cast<const bool*>(argument.value);
            case BELAY_INT:
                return *static_cast<const int64_t*>(argument.value);
            case BELAY_FLOAT:
                return *static_cast<const double*>(argument.value);
            case BELAY_STRING:
                return static_cast<const char*>(argument.value);
            case BELAY_INT_ARRAY:
                return handleIn<aclIntArray>(argument)->values;
            case BELAY_FLOAT_ARRAY:
                return handleIn<aclFloatArray>(argument)->values;
            default:
                const auto array = handleIn<aclBoolArray>(argument);
                return std::vector<bool>(array->values.begin(), array->values.end());
        }
    }

    std::span<const belayArgument> given_;
    project::Parameters declared_;
};

}  // namespace
}  // namespace belay::package

using namespace belay;

aclnnStatus belayPlanOperator(const char* api, const char* type, const belayArgument* arguments, size_t count,
                              uint64_t* workspaceSize, aclOpExecutor** executor) {
    const auto plan = [&] {
        const package::PackagedOperator& packaged = package::findOperator(type, api);
        const package::AclnnArguments given(
            {arguments, count}, project::parametersOn(runtime::currentSoc(), *packaged.registry->findDefinition(type)));
        framework::makeExecutor(package::planCall(project::interned(api), packaged, given.tensors(), given.attributes(),
                                                  project::WorkspaceFrom::Caller),
                                workspaceSize, executor);
    };
    // The generated function has no line of its own.
    return runtime::guardedAclnn([&] { package::refusingAloud(plan); },
                                 project::interned(std::string(api) + "GetWorkspaceSize"),
                                 reinterpret_cast<void*>(runtime::callerFrames()[2]));
}

aclnnStatus belayRunOperator(const char* api, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                             aclrtStream stream) {
    return framework::runExecutor(project::interned(api), workspace, workspaceSize, executor, stream);
}
