// Contexts made by hand, so that a test can call an operator's tiling and inference functions.
#pragma once

#include "belay/project/context.h"

namespace belay {
namespace project {

// What a context refers to.
struct BuiltNode {
    template <typename T>
    T* keep(T value) {
        const std::shared_ptr<T> kept = std::make_shared<T>(std::move(value));
        owned.push_back(kept);
        return kept.get();
    }
    template <typename T>
    gert::ContinuousVector listOf(const std::vector<T>& values) {
        return {keep(values)->data(), values.size()};
    }

    Node node;
    std::vector<const void*> attributes;
    std::vector<std::shared_ptr<void>> owned;
};

}  // namespace project
}  // namespace belay

// Fakers count on this.
using ge::AscendString;

namespace gert {

template <typename Context>
class ContextHolder {
public:
    ContextHolder() = default;
    ContextHolder(std::shared_ptr<void> owner, Context* context) : owner_(std::move(owner)), context_(context) {}

    // Null if the builder lacked something.
    Context* GetContext() const { return context_; }

private:
    std::shared_ptr<void> owner_;
    Context* context_ = nullptr;
};

template <typename Builder>
class OpContextBuilderBase {
public:
    virtual ~OpContextBuilderBase() = default;

    Builder& OpType(const ge::AscendString& type) { return set(built_.node.type, belay::Text(type.GetString())); }
    Builder& OpName(const ge::AscendString& name) { return set(built_.node.name, belay::Text(name.GetString())); }
    // One tensor for each parameter. It has no effect once the numbers of tensors are stated.
    Builder& IONum(size_t inputs, size_t outputs) {
        if (!built_.node.inputs.parameters.empty() || !built_.node.outputs.parameters.empty()) return self();
        return IOInstanceNum(std::vector<uint32_t>(inputs, 1), std::vector<uint32_t>(outputs, 1));
    }
    Builder& IOInstanceNum(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs) {
        divide(built_.node.inputs, inputs);
        divide(built_.node.outputs, outputs);
        return self();
    }

    Builder& AppendAttr(bool value) { return append(built_.keep(value)); }
    Builder& AppendAttr(int64_t value) { return append(built_.keep(value)); }
    Builder& AppendAttr(float value) { return append(built_.keep(value)); }
    Builder& AppendAttr(const ge::AscendString& text) { return append(built_.keep(text)->GetString()); }
    Builder& AppendAttr(const std::vector<bool>& list) {
        return appendList(std::vector<uint8_t>(list.begin(), list.end()));
    }
    Builder& AppendAttr(const std::vector<int64_t>& list) { return appendList(list); }
    Builder& AppendAttr(const std::vector<float>& list) { return appendList(list); }
    // The texts follow one another, each with its closing zero.
    Builder& AppendAttr(const std::vector<ge::AscendString>& texts) {
        std::vector<char> joined;
        for (const ge::AscendString& text : texts)
            joined.insert(joined.end(), text.GetString(), text.GetString() + text.GetLength() + 1);
        return append(built_.keep(ContinuousVector(built_.keep(joined)->data(), texts.size())));
    }
    Builder& AppendAttr(const std::vector<std::vector<int64_t>>& lists) {
        std::vector<ContinuousVector> rows;
        for (const std::vector<int64_t>& list : lists) rows.push_back(built_.listOf(list));
        return append(built_.keep(ContinuousVectorVector(rows)));
    }

    // An earlier release of the toolkit has these, and some libraries' fakers are written for it.
    Builder& MutableOpInfo() { return self(); }
    template <typename Value>
    Builder& Attr(const ge::AscendString& /*name*/, const Value& value) {
        return AppendAttr(value);
    }
    Builder& SetInputTd(size_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                        const StorageShape& shape = {}) {
        return state(inputs(), index, {shape, {type, {origin, storage}}, nullptr});
    }
    Builder& SetOutputTd(size_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                         const StorageShape& shape = {}) {
        return state(outputs(), index, {shape, {type, {origin, storage}}, nullptr});
    }

protected:
    using Side = belay::project::Side;

    Builder& self() { return static_cast<Builder&>(*this); }
    template <typename T>
    Builder& set(T& field, const T& value) {
        field = value;
        return self();
    }
    Builder& describe(Side& side, size_t index, ge::DataType type, ge::Format origin, ge::Format storage) {
        if (index >= side.tensors.size()) side.tensors.resize(index + 1);
        return set<CompileTimeTensorDesc>(side.tensors[index], {type, {origin, storage}});
    }
    Builder& state(Side& side, size_t index, const Tensor& tensor) {
        const bool hasShape = index < side.tensors.size() && side.tensors[index].GetStorageShape().GetDimNum() != 0;
        describe(side, index, tensor.GetDataType(), tensor.GetOriginFormat(), tensor.GetStorageFormat());
        return hasShape ? self() : set(side.tensors[index].GetShape(), tensor.GetShape());
    }
    // The tensors are copied now, but their values stay the caller's.
    Builder& fill(Side& side, const std::vector<Tensor*>& tensors) {
        if (side.tensors.size() < tensors.size()) side.tensors.resize(tensors.size());
        for (size_t i = 0; i < tensors.size(); ++i) {
            if (tensors[i] == nullptr) continue;
            side.tensors[i] = *tensors[i];
            side.tensors[i].SetData({tensors[i]->GetAddr(), nullptr, tensors[i]->GetSize(), kOnHost});
        }
        return self();
    }
    Side& inputs() { return built_.node.inputs; }
    Side& outputs() { return built_.node.outputs; }

    template <typename Context, typename... Arguments>
    ContextHolder<Context> build(Arguments... arguments) const {
        if (built_.node.type.empty()) return {};
        const auto copy = std::make_shared<belay::project::BuiltNode>(built_);
        belay::project::Node& node = copy->node;
        node.attributes = RuntimeAttrs(copy->attributes);
        const auto context = std::make_shared<Context>(node, arguments...);
        copy->owned.push_back(context);
        std::vector<AsyncAnyValue*> slots;
        for (Tensor& input : node.inputs.tensors) slots.push_back(copy->keep(AsyncAnyValue{{&input}}));
        context->input_size = slots.size();
        context->values = copy->keep(slots)->data();
        return {copy, context.get()};
    }

private:
    static void divide(Side& side, const std::vector<uint32_t>& counts) {
        side.parameters.clear();
        size_t start = 0;
        for (const uint32_t count : counts) {
            side.parameters.emplace_back(start, count);
            start += count;
        }
        side.tensors.resize(start);
    }
    Builder& append(const void* attribute) {
        built_.attributes.push_back(attribute);
        return self();
    }
    template <typename T>
    Builder& appendList(const std::vector<T>& list) {
        return append(built_.keep(built_.listOf(list)));
    }

    belay::project::BuiltNode built_;
};

class OpTilingContextBuilder : public OpContextBuilderBase<OpTilingContextBuilder> {
public:
    using Self = OpTilingContextBuilder;

    Self& CompileInfo(const void* compileInfo) { return set(compileInfo_, compileInfo); }
    Self& PlatformInfo(const void* platform) {
        return set(platform_, static_cast<fe::PlatFormInfos*>(const_cast<void*>(platform)));
    }
    Self& Deterministic(int32_t deterministic) { return set(deterministic_, deterministic); }
    Self& DeterministicLevel(int32_t level) { return set(level_, level); }
    Self& TilingData(const gert::TilingData* data) { return set(data_, const_cast<gert::TilingData*>(data)); }
    Self& TilingDataSize(size_t capacity) {
        ownData_.reset(gert::TilingData::CreateCap(capacity).release(), std::default_delete<uint8_t[]>());
        return TilingData(reinterpret_cast<gert::TilingData*>(ownData_.get()));
    }
    Self& Workspace(const ContinuousVector* sizes) { return set(workspaces_, const_cast<ContinuousVector*>(sizes)); }
    Self& InputTensors(const std::vector<Tensor*>& tensors) { return fill(inputs(), tensors); }
    Self& OutputTensors(const std::vector<Tensor*>& tensors) { return fill(outputs(), tensors); }

    ContextHolder<TilingContext> Build() const {
        if (compileInfo_ == nullptr || platform_ == nullptr) return {};
        const auto made = build<TilingContext>(platform_, compileInfo_, data_, workspaces_, deterministic_, level_);
        return {std::make_shared<std::pair<decltype(made), decltype(ownData_)>>(made, ownData_), made.GetContext()};
    }

private:
    const void* compileInfo_ = nullptr;
    fe::PlatFormInfos* platform_ = nullptr;
    gert::TilingData* data_ = nullptr;
    std::shared_ptr<uint8_t> ownData_;
    ContinuousVector* workspaces_ = nullptr;
    int32_t deterministic_ = 0;
    int32_t level_ = 0;
};

// A builder whose tensors have a type and formats, but no shape.
template <typename Builder>
class DescribingContextBuilder : public OpContextBuilderBase<Builder> {
public:
    Builder& InputTensorDesc(size_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                             const ExpandDimsType& = {}) {
        return this->describe(this->inputs(), index, type, origin, storage);
    }
    Builder& OutputTensorDesc(size_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                              const ExpandDimsType& = {}) {
        return this->describe(this->outputs(), index, type, origin, storage);
    }
};

class OpTilingParseContextBuilder : public DescribingContextBuilder<OpTilingParseContextBuilder> {
public:
    using Self = OpTilingParseContextBuilder;

    Self& CompiledJson(const char* json) { return set(json_, json); }
    Self& CompiledInfo(const void* compileInfo) { return set(compileInfo_, const_cast<void*>(compileInfo)); }
    Self& PlatformInfo(const void* platform) {
        return set(platform_, static_cast<fe::PlatFormInfos*>(const_cast<void*>(platform)));
    }

    ContextHolder<TilingParseContext> Build() const {
        return build<TilingParseContext>(platform_, compileInfo_, json_);
    }

private:
    const char* json_ = "{}";
    void* compileInfo_ = nullptr;
    fe::PlatFormInfos* platform_ = nullptr;
};

class OpInferShapeContextBuilder : public DescribingContextBuilder<OpInferShapeContextBuilder> {
public:
    OpInferShapeContextBuilder& InputTensors(const std::vector<Tensor*>& tensors) { return fill(inputs(), tensors); }
    OpInferShapeContextBuilder& OutputShapes(const std::vector<StorageShape*>& shapes) {
        if (outputs().tensors.size() < shapes.size()) outputs().tensors.resize(shapes.size());
        for (size_t i = 0; i < shapes.size(); ++i) {
            if (shapes[i] != nullptr) outputs().tensors[i].GetShape() = *shapes[i];
        }
        return *this;
    }
    ContextHolder<InferShapeContext> Build() const { return build<InferShapeContext>(); }
};

class OpInferDataTypeContextBuilder : public DescribingContextBuilder<OpInferDataTypeContextBuilder> {
public:
    OpInferDataTypeContextBuilder& OutputTensorDesc(size_t index, ge::Format origin, ge::Format storage,
                                                    const ExpandDimsType& = {}) {
        return describe(outputs(), index, ge::DT_MAX, origin, storage);
    }
    OpInferDataTypeContextBuilder& Inputs(const std::vector<ge::DataType*>& types) { return retype(inputs(), types); }
    OpInferDataTypeContextBuilder& Outputs(const std::vector<ge::DataType*>& types) { return retype(outputs(), types); }
    ContextHolder<InferDataTypeContext> Build() const { return build<InferDataTypeContext>(); }

private:
    OpInferDataTypeContextBuilder& retype(Side& side, const std::vector<ge::DataType*>& types) {
        if (side.tensors.size() < types.size()) side.tensors.resize(types.size());
        for (size_t i = 0; i < types.size(); ++i) {
            if (types[i] != nullptr) side.tensors[i].SetDataType(*types[i]);
        }
        return *this;
    }
};

class OpInferShapeRangeContextBuilder : public DescribingContextBuilder<OpInferShapeRangeContextBuilder> {
public:
    OpInferShapeRangeContextBuilder& InputTensorsRange(const std::vector<TensorRange*>& ranges) {
        ranges_.clear();
        std::vector<Tensor*> largest;
        for (const TensorRange* range : ranges) {
            ranges_.push_back(range != nullptr ? *range : TensorRange());
            largest.push_back(ranges_.back().GetMax());
        }
        return fill(inputs(), largest);
    }
    OpInferShapeRangeContextBuilder& InputTensors(const std::vector<TensorRange*>& ranges) {
        return InputTensorsRange(ranges);
    }
    // The context has the results, so only their number counts.
    OpInferShapeRangeContextBuilder& OutputShapes(const std::vector<Range<Shape>*>& ranges) {
        if (outputs().tensors.size() < ranges.size()) outputs().tensors.resize(ranges.size());
        return *this;
    }
    ContextHolder<InferShapeRangeContext> Build() const { return build<InferShapeRangeContext>(ranges_); }

private:
    std::vector<TensorRange> ranges_;
};

}  // namespace gert
