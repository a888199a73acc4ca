// The builder and the registry with which the vendor's manual calls a tiling function from a program of its own.
#pragma once

#include <iostream>

#include "belay/project/context_builders.h"
#include "belay/project/registry.h"

namespace belay {
namespace project {

// Each of these that fails says why on standard error.

// A null name stands for the current SoC. Null for an unknown one.
const chip::Soc* socForTrial(const char* name);
bool loadTilingLibrary(const char* path);
// Null unless it is registered with a definition or a TilingParse function, as the vendor's lookup demands.
TilingFunction tilingFunctionOf(const char* type);
// Whether it has elements, and their size is in range.
bool hasValidSize(const gert::Tensor& tensor);
// These fill the tensor's own memory. Values for half and bfloat16 come as floats, but a file has the tensor's type.
bool fillFromValues(gert::Tensor& tensor, const void* values);
bool fillFromFile(gert::Tensor& tensor, const char* path);

}  // namespace project
}  // namespace belay

namespace context_ascendc {

using TilingFunc = belay::project::TilingFunction;

class OpTilingRegistry {
public:
    bool LoadTilingLibrary(const char* path) const { return belay::project::loadTilingLibrary(path); }
    TilingFunc GetTilingFunc(const char* type) const { return belay::project::tilingFunctionOf(type); }
};

struct KernelRunContextHolder {
    template <typename Context>
    Context* GetContext() const {
        return static_cast<Context*>(context);
    }
    gert::ComputeNodeInfo* MutableComputeNodeInfo() const { return GetContext<gert::ExtendedKernelContext>(); }

    std::vector<std::shared_ptr<void>> valueHolder;
    KernelRunContext* context = nullptr;
};

class ContextBuilder {
public:
    using Self = ContextBuilder;
    using Holder = std::shared_ptr<KernelRunContextHolder>;

    ContextBuilder() { SetOpNameType("default_name", "default_type").CompileInfo(keep(uint64_t{})); }

    Self& SetOpNameType(const std::string& name, const std::string& type) {
        tiling_.OpName(name.c_str()).OpType(type.c_str());
        parse_.OpName(name.c_str()).OpType(type.c_str());
        return *this;
    }
    Self& NodeIoNum(size_t inputs, size_t outputs) {
        outputs_.resize(outputs);
        return IrInstanceNum(std::vector<uint32_t>(inputs, 1));
    }
    Self& IrInstanceNum(const std::vector<uint32_t>& counts) {
        inputs_.resize(std::accumulate(counts.begin(), counts.end(), size_t{0}));
        return after(tiling_.IOInstanceNum(counts, std::vector<uint32_t>(outputs_.size(), 1)));
    }

    Self& AddOutputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                      const gert::StorageShape& shape) {
        return needs(place(outputs_, index, {shape, {type, {origin, storage}}, nullptr}));
    }
    Self& AddInputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                     const gert::StorageShape& shape) {
        return needs(place(inputs_, index, {shape, {type, {origin, storage}}, nullptr}));
    }
    Self& AddInputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                     const gert::StorageShape& shape, const void* values) {
        AddInputTd(index, type, origin, storage, shape);
        return needs(isValid_ && belay::project::fillFromValues(withMemory(index), values));
    }
    Self& AddInputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                     const gert::StorageShape& shape, const char* path) {
        AddInputTd(index, type, origin, storage, shape);
        return needs(isValid_ && belay::project::fillFromFile(withMemory(index), path));
    }
    Self& AddInputTd(int32_t index, ge::DataType type, ge::Format origin, ge::Format storage,
                     const gert::StorageShape& shape, const std::string& path) {
        return AddInputTd(index, type, origin, storage, shape, path.c_str());
    }

    // A tiling function reads attributes by position, so their names are only for the reader.
    Self& AddAttr(const std::string& /*name*/, int64_t value) { return after(tiling_.AppendAttr(value)); }
    Self& AddAttr(const std::string& /*name*/, bool value) { return after(tiling_.AppendAttr(value)); }
    Self& AddAttr(const std::string& /*name*/, float value) { return after(tiling_.AppendAttr(value)); }
    Self& AddAttr(const std::string& /*name*/, const std::string& text) {
        return after(tiling_.AppendAttr(ge::AscendString(text.c_str())));
    }
    Self& AddAttr(const std::string& /*name*/, const std::vector<int64_t>& list) {
        return after(tiling_.AppendAttr(list));
    }
    Self& AddAttr(const std::string& /*name*/, const std::vector<bool>& list) {
        return after(tiling_.AppendAttr(list));
    }
    Self& AddAttr(const std::string& /*name*/, const std::vector<float>& list) {
        return after(tiling_.AppendAttr(list));
    }
    Self& AddAttr(const std::string& /*name*/, const std::vector<std::vector<int64_t>>& lists) {
        return after(tiling_.AppendAttr(lists));
    }
    Self& AddAttr(const std::string& /*name*/, const std::vector<std::string>& texts) {
        std::vector<ge::AscendString> converted;
        converted.reserve(texts.size());
        for (const std::string& text : texts) converted.emplace_back(text.c_str());
        return after(tiling_.AppendAttr(converted));
    }

    Self& CompileInfo(void* compileInfo) { return after(tiling_.CompileInfo(compileInfo)); }
    Self& TilingData(void* data) { return after(tiling_.TilingData(static_cast<gert::TilingData*>(data))); }
    Self& Workspace(gert::ContinuousVector* sizes) { return after(tiling_.Workspace(sizes)); }
    Self& PlatformInfo(void* platform) {
        hasPlatform_ = true;
        return after(tiling_.PlatformInfo(platform));
    }
    Self& AddPlatformInfo(const char* socName) {
        const belay::chip::Soc* soc = belay::project::socForTrial(socName);
        return PlatformInfo(keep(fe::PlatFormInfos(soc))).needs(soc != nullptr);
    }
    // Null if a call before it has failed.
    Holder BuildTilingContext() {
        if (!hasPlatform_) AddPlatformInfo(nullptr);
        return isValid_ ? holderOf(tiling_.InputTensors(inputs_).OutputTensors(outputs_).Build()) : nullptr;
    }

    // A TilingParse function's inputs are its JSON and the platform, and its output is what it fills.
    Self& Inputs(std::vector<void*> values) {
        values.resize(2);
        return after(parse_.CompiledJson(static_cast<const char*>(values[0])).PlatformInfo(values[1]));
    }
    Self& Outputs(const std::vector<void*>& values) {
        return after(parse_.CompiledInfo(values.empty() ? nullptr : values[0]));
    }
    Holder BuildKernelRunContext() const { return holderOf(parse_.Build()); }

private:
    template <typename Result>
    Self& after(const Result& /*call*/) {
        return *this;
    }
    Self& needs(bool holds) {
        isValid_ = isValid_ && holds;
        return *this;
    }
    template <typename T>
    T* keep(T value) {
        owned_.push_back(std::make_shared<T>(std::move(value)));
        return static_cast<T*>(owned_.back().get());
    }
    bool place(std::vector<gert::Tensor*>& side, int32_t index, const gert::Tensor& tensor) {
        if (index < 0 || static_cast<size_t>(index) >= side.size()) {
            std::cerr << "belay: ContextBuilder: the index is " << index << ", but NodeIoNum and IrInstanceNum give "
                      << side.size() << " tensors\n";
            return false;
        }
        side[index] = keep(tensor);
        return belay::project::hasValidSize(tensor);
    }
    gert::Tensor& withMemory(int32_t index) {
        gert::Tensor& tensor = *inputs_[index];
        tensor.SetData(
            {keep(std::vector<uint8_t>(tensor.GetSize()))->data(), nullptr, tensor.GetSize(), gert::kOnHost});
        return tensor;
    }
    template <typename Context>
    Holder holderOf(const gert::ContextHolder<Context>& built) const {
        if (built.GetContext() == nullptr) return nullptr;
        const Holder holder = std::make_shared<KernelRunContextHolder>();
        holder->valueHolder = owned_;
        holder->valueHolder.push_back(std::make_shared<gert::ContextHolder<Context>>(built));
        holder->context = built.GetContext();
        return holder;
    }

    gert::OpTilingContextBuilder tiling_;
    gert::OpTilingParseContextBuilder parse_;
    std::vector<gert::Tensor*> inputs_ = {nullptr};
    std::vector<gert::Tensor*> outputs_ = {nullptr};
    std::vector<std::shared_ptr<void>> owned_;
    bool hasPlatform_ = false;
    bool isValid_ = true;
};

}  // namespace context_ascendc
