#include "framework/project/bound_call.h"

#include <fmt/format.h>

#include "belay/project/log.h"
#include "belay/tiling/tiling_data.h"
#include "framework/tensor.h"
#include "runtime/session.h"

namespace belay::project {
namespace {

using Kind = Attribute::Kind;

constexpr const char* kKindNames[] = {"Bool", "Int", "Float", "String", "ListBool", "ListInt", "ListFloat"};

template <typename T>
bool allows(const std::vector<T>& list, bool isFree, size_t combination, T value) {
    if (list.empty()) return true;
    return isFree || combination >= list.size() ? std::ranges::count(list, value) != 0 : list[combination] == value;
}

}  // namespace

BoundCall::BoundCall(const Operator::Call& call, Purpose purpose, Registry& registry)
    : functions_(registry.findHostFunctions(call.type)),
      definition_(registry.findDefinition(call.type)),
      node_{call.type, {}, {}, {}, {}} {
    if (functions_ == nullptr) {
        refuse("no such operator is registered; the program has [{}]. Is the operator's host code linked in?",
               fmt::join(registry.types(), ", "));
    }
    if (definition_ != nullptr) {
        Parameters parameters =
            (purpose == Purpose::Inference ? parametersToInfer : parametersOn)(runtime::currentSoc(), *definition_);
        inputs_ = std::move(parameters.inputs);
        outputs_ = std::move(parameters.outputs);
    }
    std::vector<Operator::Argument> outputs = call.outputs;
    const size_t outputCount = definition_ != nullptr ? outputs_.size() : 1;
    while (purpose == Purpose::Inference && outputs.size() < outputCount) {
        const bool isList = definition_ != nullptr && outputs_[outputs.size()].option == ops::DYNAMIC;
        outputs.push_back({{{.shape = {}, .type = ge::DT_UNDEFINED}}, isList});
    }
    node_.inputs = bindSide("input", call.inputs, inputs_, true);
    node_.outputs = bindSide("output", std::move(outputs), outputs_, false);
    if (purpose != Purpose::Inference) findCombination(purpose == Purpose::Tiling);
    bindAttributes(call.attributes);
}

Tiling BoundCall::tile(const void* compileInfo) {
    const HostFunctions& functions = *functions_;
    if (functions.tiling == nullptr) refuse("no tiling function is registered");
    fe::PlatFormInfos platform(&runtime::currentSoc());
    std::shared_ptr<void> parsed;
    if (compileInfo == nullptr && functions.parse != nullptr) {
        parsed = functions.makeCompileInfo();
        gert::TilingParseContext context(node_, &platform, parsed.get());
        if (const ge::graphStatus status = functions.parse(&context)) {
            runtime::refuse(ACLNN_ERR_INNER_TILING_ERROR, "the TilingParse function failed with status {:#x}", status);
        }
        compileInfo = parsed.get();
    }

    std::vector<uint8_t> record(functions.tilingCapacity);
    gert::TilingData data(record.size(), record.data());
    size_t sizes[gert::TilingContext::kMaxWorkspaces] = {};
    gert::ContinuousVector workspaces(sizes, std::size(sizes));
    workspaces.SetSize(0);
    gert::TilingContext context(node_, &platform, compileInfo, &data, &workspaces);
    const ge::graphStatus status = functions.tiling(&context);
    belay::tiling::forgetMirrors();
    if (status != ge::GRAPH_SUCCESS)
        runtime::refuse(ACLNN_ERR_INNER_TILING_ERROR, "the tiling function failed with status {:#x}", status);
    if (data.GetDataSize() > data.GetCapacity()) {
        refuse("the tiling data has {} bytes, but the capacity is {}", data.GetDataSize(), data.GetCapacity());
    }
    const auto* bytes = static_cast<const uint8_t*>(data.GetData());
    return {.key = context.GetTilingKey(),
            .blocks = context.GetBlockDim(),
            .workspaceSizes = {sizes, sizes + context.GetWorkspaceNum()},
            .data = {bytes, bytes + data.GetDataSize()},
            .dynamicUbBytes = context.GetLocalMemorySize(),
            .fillsOutputs = context.NeedAtomic(),
            .isBatched = context.GetScheduleMode() == 1};
}

std::vector<TensorArgument> BoundCall::inferOutputs() {
    Side& outputs = node_.outputs;
    const HostFunctions& functions = *functions_;
    if (functions.inferShape == nullptr && outputs_.empty()) refuse("no InferShape function is registered");
    for (size_t i = 0; i < outputs_.size(); ++i) {
        const Parameter& output = outputs_[i];
        if (functions.inferShape == nullptr && output.shapeFollows.empty()) {
            refuse("no InferShape function is registered, and output {} follows no input", output.name);
        }
        for (size_t instance = 0; instance < outputs.parameters[i].GetInstanceNum(); ++instance) {
            gert::Tensor& tensor = outputs.tensors[outputs.indexOf(i, instance)];
            const auto followed = [&](const Text& name) { return name.empty() ? tensor : inputNamed(name); };
            tensor = {followed(output.shapeFollows).GetShape(),
                      {followed(output.typeFollows).GetDataType(), followed(output.formatFollows).GetFormat()},
                      nullptr};
        }
    }
    gert::InferShapeContext shapes(node_);
    gert::InferDataTypeContext types(node_);
    if (functions.inferShape != nullptr && functions.inferShape(&shapes) != ge::GRAPH_SUCCESS) {
        refuse("the InferShape function failed");
    }
    if (functions.inferType != nullptr && functions.inferType(&types) != ge::GRAPH_SUCCESS) {
        refuse("the InferDataType function failed");
    }

    std::vector<TensorArgument> result;
    for (const gert::Tensor& tensor : outputs.tensors) {
        const gert::Shape& shape = tensor.GetOriginShape();
        result.push_back({.shape = {&shape[0], &shape[0] + shape.GetDimNum()},
                          .type = tensor.GetDataType(),
                          .format = tensor.GetOriginFormat()});
    }
    return result;
}

gert::Shape BoundCall::shapeOf(const std::string& label, const std::vector<int64_t>& dims) const {
    gert::Shape shape;
    for (const int64_t dim : dims) shape.AppendDim(dim);
    if (dims.size() > gert::Shape::kMaxDimNum || std::ranges::any_of(dims, [](int64_t dim) { return dim < 0; }) ||
        shape.GetShapeSize() < 0) {
        refuse("{} has the shape [{}]; it may have at most {} dimensions, none negative, and fewer than 2^63 elements",
               label, fmt::join(dims, ", "), gert::Shape::kMaxDimNum);
    }
    return shape;
}

Side BoundCall::bindSide(const char* role, std::vector<Operator::Argument> arguments,
                         const std::vector<Parameter>& declared, bool areInputs) const {
    while (arguments.size() < declared.size() && declared[arguments.size()].option == ops::OPTIONAL) {
        arguments.emplace_back();
    }
    if (definition_ != nullptr && arguments.size() != declared.size()) {
        refuse("the definition has {} {}s, but the call has {}", declared.size(), role, arguments.size());
    }
    Side side;
    for (size_t index = 0; index < arguments.size(); ++index) {
        const auto& [tensors, isList] = arguments[index];
        const Parameter* parameter = index < declared.size() ? &declared[index] : nullptr;
        const std::string label = fmt::format("{} {}", role, parameter ? parameter->name.str() : std::to_string(index));
        if (parameter != nullptr && isList != (parameter->option == ops::DYNAMIC)) {
            refuse("{} is {}DYNAMIC, so give it with {}{}()", label, isList ? "not " : "", role, isList ? "" : "List");
        }
        if (parameter != nullptr && parameter->option == ops::REQUIRED && tensors.empty()) {
            refuse("{} is REQUIRED, but absent", label);
        }
        const bool isReadOnHost = areInputs && ((parameter != nullptr && parameter->isReadOnHost) ||
                                                std::ranges::count(functions_->inputsReadOnHost, index) != 0);
        side.parameters.emplace_back(side.tensors.size(), tensors.size());
        for (const TensorArgument& tensor : tensors) {
            gert::StorageShape shape;
            shape.MutableOriginShape() = shapeOf(label, tensor.shape);
            shape.MutableStorageShape() =
                shapeOf(label, tensor.storageShape.empty() ? tensor.shape : tensor.storageShape);
            const ge::Format origin = tensor.storageShape.empty() ? tensor.format : ge::FORMAT_ND;
            side.tensors.emplace_back(shape, gert::CompileTimeTensorDesc(tensor.type, {origin, tensor.format}),
                                      isReadOnHost ? tensor.data : nullptr);
            for (const int64_t step : tensor.strides) side.tensors.back().MutableStride().AppendStride(step);
        }
    }
    return side;
}

const gert::Tensor& BoundCall::inputNamed(const Text& name) const {
    const size_t parameter = std::ranges::find(inputs_, name, &Parameter::name) - inputs_.begin();
    const gert::Tensor* tensor = node_.inputs.at(node_.inputs.indexOf(parameter, 0));
    if (tensor == nullptr) refuse("an output follows the input {}, which the call does not have", name);
    return *tensor;
}

void BoundCall::findCombination(bool mustExist) {
    std::vector<std::pair<const Parameter*, const gert::Tensor*>> given;
    size_t combinations = 1;
    for (const auto& [declared, side] : {std::pair(&inputs_, &node_.inputs), std::pair(&outputs_, &node_.outputs)}) {
        for (size_t index = 0; index < declared->size(); ++index) {
            const Parameter& parameter = (*declared)[index];
            combinations = std::max({combinations, parameter.types.size(), parameter.formats.size()});
            for (size_t i = 0; i < side->parameters[index].GetInstanceNum(); ++i) {
                given.emplace_back(&parameter, side->at(side->indexOf(index, i)));
            }
        }
    }
    const auto fits = [&](const auto& pair) {
        const auto& [parameter, tensor] = pair;
        const ge::DataType type = tensor->GetDataType();
        // ND stands for any format without blocks.
        const bool isPlain = tensor->GetStorageShape() == tensor->GetOriginShape() ||
                             !framework::isTiled(static_cast<aclFormat>(tensor->GetStorageFormat()));
        const auto allowsFormat = [&](ge::Format format) {
            return allows(pair.first->formats, pair.first->formatsAreFree, combination_, format);
        };
        return allows(parameter->types, parameter->typesAreFree, combination_, type) &&
               (parameter->typeFollows.empty() || inputNamed(parameter->typeFollows).GetDataType() == type) &&
               (allowsFormat(tensor->GetStorageFormat()) || (isPlain && allowsFormat(ge::FORMAT_ND)));
    };
    for (combination_ = 0; combination_ < combinations; ++combination_) {
        if (std::ranges::all_of(given, fits)) return;
    }
    combination_ = 0;
    if (!mustExist) return;
    std::vector<std::string> parts;
    for (const auto& [parameter, tensor] : given) {
        parts.push_back(fmt::format("{} {} {}", parameter->name, Ops::Base::ToString(tensor->GetDataType()),
                                    ge::GetFormatName(tensor->GetStorageFormat())));
    }
    refuse("the definition has no combination of types and formats with {}", fmt::join(parts, ", "));
}

void BoundCall::bindAttributes(const std::vector<NamedAttribute>& given) {
    std::vector<AttributeDeclaration> declared;
    if (definition_ != nullptr) {
        for (const ops::OpAttrDef& attribute : definition_->attributes()) declared.push_back(attribute.declaration());
    } else {
        for (const NamedAttribute& attribute : given) declared.emplace_back().name = attribute.name;
    }
    for (const auto& [name, value] : functions_->privateAttributes) {
        if (std::ranges::count(declared, name, &AttributeDeclaration::name) == 0) {
            declared.push_back({name, false, true, value.kind(), std::make_shared<Attribute>(value)});
        }
    }

    std::vector<const void*> values;
    std::vector<std::string_view> names;
    for (const auto& [name, isRequired, hasKind, kind, byDefault, version] : declared) {
        names.push_back(name);
        const auto found = std::ranges::find(given, name, &NamedAttribute::name);
        if (found == given.end() && isRequired && !byDefault)
            refuse("the attribute {} is REQUIRED, but not given", name);
        const Attribute* value = found != given.end() ? &found->value : byDefault.get();
        values.push_back(value != nullptr ? store(*value, hasKind ? kind : value->kind(), name) : nullptr);
    }
    for (const NamedAttribute& attribute : given) {
        if (attribute.name.empty() && definition_ != nullptr) {
            values.push_back(store(attribute.value, attribute.value.kind(), attribute.name));
        } else if (std::ranges::count(names, std::string_view(attribute.name)) == 0) {
            refuse("there is no attribute {}; the definition has [{}]", attribute.name, fmt::join(names, ", "));
        }
    }
    node_.attributes = gert::RuntimeAttrs(values);
}

const void* BoundCall::store(const Attribute& value, Kind kind, const Text& name) {
    const auto keep = [&]<typename T>(T object) {
        const auto owner = std::make_shared<const T>(std::move(object));
        attributeStorage_.push_back(owner);
        return owner.get();
    };
    const auto keepList = [&](auto list) { return keep(gert::ContinuousVector(keep(list)->data(), list.size())); };
    const std::vector<int64_t>& integers = value.integers();

    if (kind == Kind::Float && value.kind() == Kind::Int) return keep(static_cast<float>(integers[0]));
    if (kind != value.kind()) {
        refuse("the attribute {} is declared as {}, but given as {}", name, kKindNames[static_cast<int>(kind)],
               kKindNames[static_cast<int>(value.kind())]);
    }
    switch (kind) {
        case Kind::Bool:
            return keep(integers[0] != 0);
        case Kind::Int:
            return keep(integers[0]);
        case Kind::Float:
            if (!value.doubles().empty()) return keep(value.doubles()[0]);
            return keep(value.floats()[0]);
        case Kind::String:
            return keep(value.text())->data();
        case Kind::ListBool:
            return keepList(std::vector<uint8_t>(integers.begin(), integers.end()));
        case Kind::ListInt:
            return keepList(integers);
        default:
            return keepList(value.floats());
    }
}

}  // namespace belay::project
