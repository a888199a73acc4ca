// aclop*: running an operator of a package by its name.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "framework/package/call.h"
#include "framework/package/kernel_types.h"
#include "framework/package/tensor_descriptions.h"
#include "runtime/binary/scratch_folder.h"

namespace belay::package {
namespace {

using nlohmann::json;

struct SingleOpTensors {
    std::span<const aclTensorDesc* const> descriptions;
    std::span<const aclDataBuffer* const> buffers;
};

SingleOpTensors singleOpTensors(int count, const aclTensorDesc* const* descriptions,
                                const aclDataBuffer* const* buffers) {
    if (count < 0) runtime::refuse(ACL_ERROR_INVALID_PARAM, "a count of tensors is {}", count);
    if (count == 0) return {};
    return {{runtime::required(descriptions, "the descriptions"), static_cast<size_t>(count)},
            {runtime::required(buffers, "the buffers"), static_cast<size_t>(count)}};
}

struct Models {
    os::ForkSafe<> mutex;
    std::optional<std::vector<json>> all;
};

// A size of -1 stands for any, and a shape of [-2] for any rank.
bool fitsModel(const json& listed, const SingleOpTensors& given) {
    const auto fits = [](const json& model, const aclTensorDesc* description) {
        const framework::Tensor& tensor = live(description).tensor;
        if (tensor.dataType == ACL_DT_UNDEFINED) return true;
        const std::string type = model.value("type", "");
        const auto shape = model.value("shape", framework::Dims());
        return (type == "float" ? "float32" : type) == buildNameOf(static_cast<ge::DataType>(tensor.dataType)) &&
               (shape == framework::Dims{ge::UNKNOWN_DIM_NUM} ||
                std::ranges::equal(shape, tensor.storageShape, [](int64_t wanted, int64_t size) {
                    return wanted == ge::UNKNOWN_DIM || wanted == size;
                }));
    };
    return std::equal(listed.begin(), listed.end(), given.descriptions.begin(), given.descriptions.end(), fits);
}

void requireModel(const char* type, const SingleOpTensors& inputs, const SingleOpTensors& outputs) {
    auto& models = runtime::immortal<Models>();
    const std::lock_guard lock(models.mutex);
    if (!models.all) runtime::refuse(ACL_ERROR_OP_NOT_FOUND, "no models are loaded; call aclopSetModelDir first");
    const bool isKnown = std::ranges::any_of(*models.all, [&](const json& model) {
        return model.value("op", "") == type && fitsModel(model.value("input_desc", json::array()), inputs) &&
               fitsModel(model.value("output_desc", json::array()), outputs);
    });
    if (!isKnown)
        runtime::refuse(ACL_ERROR_OP_NOT_FOUND,
                        "no model of {} has these types and shapes; make one with `atc --singleop`", type);
}

// A dynamic parameter takes the tensors that the others leave.
std::vector<project::KernelArgument> singleOpArguments(const std::vector<project::Parameter>& declared,
                                                       const SingleOpTensors& given, framework::Operand::Role role) {
    if (std::ranges::count(declared, ops::DYNAMIC, &project::Parameter::option) > 1)
        runtime::refuse(ACL_ERROR_FEATURE_UNSUPPORTED,
                        "Belay runs an operator with several dynamic parameters only through aclnn");
    std::vector<project::KernelArgument> arguments;
    size_t next = 0;
    for (const project::Parameter& parameter : declared) {
        const char* const name = project::interned(parameter.name);
        project::KernelArgument& argument = arguments.emplace_back();
        argument.isList = parameter.option == ops::DYNAMIC;
        const size_t count =
            argument.isList ? std::max(given.buffers.size() + 1, declared.size()) - declared.size() : 1;
        for (const size_t end = std::min(next + count, given.buffers.size()); next < end; ++next) {
            const aclTensorDesc& description = live(given.descriptions[next]);
            const aclDataBuffer& buffer = live(given.buffers[next]);
            framework::Tensor tensor = description.tensor;
            if (tensor.dataType == ACL_DT_UNDEFINED) continue;
            const std::span bytes = description.constant
                                        ? std::span<const std::byte>(*description.constant)
                                        : std::span(static_cast<const std::byte*>(buffer.data), buffer.size);
            if (bytes.size() < tensor.extentBytes().value_or(0))
                runtime::refuse(ACL_ERROR_INVALID_PARAM, "{} takes {} bytes, but its buffer has {}", name,
                                *tensor.extentBytes(), bytes.size());
            tensor.data = buffer.data;
            if ((description.constant || description.isOnHost) && !argument.isList) {
                argument = hostArgument(name, tensor.dataType, tensor.viewShape, bytes);
            } else {
                argument.tensors.emplace_back(role, name, tensor);
            }
        }
    }
    if (next != given.buffers.size())
        runtime::refuse(ACL_ERROR_INVALID_PARAM, "the definition takes {} of the call's {} tensors", next,
                        given.buffers.size());
    return arguments;
}

void runSingleOp(const char* type, const SingleOpTensors& inputs, const SingleOpTensors& outputs,
                 const aclopAttr* attributes, aclrtStream stream) {
    const PackagedOperator& packaged = findOperator(type, nullptr);
    const project::Parameters declared =
        project::parametersOn(runtime::currentSoc(), *packaged.registry->findDefinition(type));
    using enum framework::Operand::Role;
    framework::runLater(
        planCall(
            project::interned(type), packaged,
            {singleOpArguments(declared.inputs, inputs, Input), singleOpArguments(declared.outputs, outputs, Output)},
            attributes != nullptr ? live(attributes).values : aclopAttr().values, project::WorkspaceFrom::Job),
        stream);
}

void loadModels(const std::string& folder) {
    auto& models = runtime::immortal<Models>();
    const std::lock_guard lock(models.mutex);
    if (models.all) runtime::refuse(ACL_ERROR_REPEAT_INITIALIZE, "a folder of models has been set already");
    if (!std::filesystem::is_directory(folder)) runtime::refuse(ACL_ERROR_INVALID_FILE, "{} is not a folder", folder);
    std::vector<json> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(
             folder, std::filesystem::directory_options::skip_permission_denied)) {
        if (entry.path().extension() != ".om") continue;
        found.push_back(json::parse(runtime::contentsOf(entry.path()).value_or(""), nullptr, false));
        if (!found.back().is_object())
            runtime::refuse(ACL_ERROR_INVALID_FILE, "Belay's atc did not make {}; make it again",
                            entry.path().string());
    }
    models.all = std::move(found);
}

}  // namespace
}  // namespace belay::package

using namespace belay;

aclError aclopSetModelDir(const char* modelDir) {
    return runtime::guarded([&] { package::loadModels(runtime::required(modelDir, "the folder")); });
}

aclError aclopExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputs[],
                        int numOutputs, aclTensorDesc* outputDesc[], aclDataBuffer* outputs[], aclopAttr* attr,
                        aclrtStream stream) {
    return runtime::guarded([&] {
        package::refusingAloud([&] {
            const auto in = package::singleOpTensors(numInputs, inputDesc, inputs);
            const auto out = package::singleOpTensors(numOutputs, outputDesc, outputs);
            package::requireModel(runtime::required(opType, "the type"), in, out);
            package::runSingleOp(opType, in, out, attr, stream);
        });
    });
}

aclError aclopCompileAndExecute(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[],
                                const aclDataBuffer* const inputs[], int numOutputs,
                                const aclTensorDesc* const outputDesc[], aclDataBuffer* const outputs[],
                                const aclopAttr* attr, aclopEngineType /*engineType*/, aclopCompileType compileFlag,
                                const char* /*opPath*/, aclrtStream stream) {
    return runtime::guarded([&] {
        package::refusingAloud([&] {
            if (compileFlag != ACL_COMPILE_SYS)
                runtime::refuse(ACL_ERROR_FEATURE_UNSUPPORTED, "only the operators of installed packages can run");
            package::runSingleOp(runtime::required(opType, "the type"),
                                 package::singleOpTensors(numInputs, inputDesc, inputs),
                                 package::singleOpTensors(numOutputs, outputDesc, outputs), attr, stream);
        });
    });
}

aclError aclopCompileAndExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[],
                                  aclDataBuffer* inputs[], int numOutputs, aclTensorDesc* outputDesc[],
                                  aclDataBuffer* outputs[], aclopAttr* attr, aclopEngineType engineType,
                                  aclopCompileType compileFlag, const char* opPath, aclrtStream stream) {
    return aclopCompileAndExecute(opType, numInputs, inputDesc, inputs, numOutputs, outputDesc, outputs, attr,
                                  engineType, compileFlag, opPath, stream);
}
