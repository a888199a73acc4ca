// What an operator's tiling and inference functions are given. A tensor or attribute that is not there is null.
#pragma once

// Programs written for the vendor's headers count on getting these.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "belay/acl/secure_c.h"
#include "belay/project/tensor.h"
#include "belay/tiling/platform.h"
#include "belay/tiling/tiling_data.h"

namespace optiling {}

// The vendor's contexts start with this. A test may clear a pointer, and that input is then not there.
struct AsyncAnyValue {
    struct {
        void* pointer;
    } data;
};
struct KernelRunContext {
    size_t input_size = 0;
    AsyncAnyValue** values = nullptr;
};

namespace gert {

// The tensors given for one parameter of the definition: none for an absent one, any number for a dynamic one.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}

    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};

}  // namespace gert

namespace belay {
namespace project {

// The inputs or the outputs of a call.
struct Side {
    std::vector<gert::Tensor> tensors;
    std::vector<gert::AnchorInstanceInfo> parameters;

    const gert::Tensor* at(size_t index) const { return index < tensors.size() ? &tensors[index] : nullptr; }
    const gert::AnchorInstanceInfo* parameter(size_t index) const {
        return index < parameters.size() ? &parameters[index] : nullptr;
    }
    // An index for at(), which is out of range if there is no such tensor.
    size_t indexOf(size_t parameterIndex, size_t instance) const;
};

struct Node {
    Text type;
    Text name;  // empty for the type
    Side inputs;
    Side outputs;
    gert::RuntimeAttrs attributes;
};

}  // namespace project
}  // namespace belay

// GetInputX counts the tensors that are there. The Required, Optional and Dynamic forms count parameters.
#define BELAY_INPUT_BY_PARAMETER(Result, What)                                                            \
    Result GetDynamicInput##What(size_t parameter, size_t instance) const {                               \
        return GetInput##What(node_.inputs.indexOf(parameter, instance));                                 \
    }                                                                                                     \
    Result GetRequiredInput##What(size_t parameter) const { return GetDynamicInput##What(parameter, 0); } \
    Result GetOptionalInput##What(size_t parameter) const { return GetDynamicInput##What(parameter, 0); }

namespace gert {

class ComputeNodeInfo {
public:
    explicit ComputeNodeInfo(belay::project::Node& node) : node_(node) {}

    const char* GetNodeType() const { return node_.type.data(); }
    const char* GetNodeName() const { return node_.name.empty() ? GetNodeType() : node_.name.data(); }
    const RuntimeAttrs* GetAttrs() const { return &node_.attributes; }
    size_t GetInputsNum() const { return node_.inputs.tensors.size(); }
    size_t GetOutputsNum() const { return node_.outputs.tensors.size(); }
    size_t GetIrInputsNum() const { return node_.inputs.parameters.size(); }
    size_t GetIrOutputsNum() const { return node_.outputs.parameters.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t index) const { return node_.inputs.parameter(index); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t index) const { return node_.outputs.parameter(index); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return node_.inputs.at(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return node_.outputs.at(index); }

protected:
    belay::project::Node& node_;
};

class ExtendedKernelContext : public KernelRunContext, public ComputeNodeInfo {
public:
    explicit ExtendedKernelContext(belay::project::Node& node) : ComputeNodeInfo(node) {}

    const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t index) const { return GetInputInstanceInfo(index); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t index) const { return GetOutputInstanceInfo(index); }

    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTdInfo(index); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return GetOutputTdInfo(index); }
    const Tensor* GetInputTensor(size_t index) const {
        return index < input_size && values[index]->data.pointer == nullptr ? nullptr : node_.inputs.at(index);
    }
    BELAY_INPUT_BY_PARAMETER(const CompileTimeTensorDesc*, Desc)
    BELAY_INPUT_BY_PARAMETER(const Tensor*, Tensor)
};

// The bytes that the kernel's tiling parameter will point to. They start as zeros.
class TilingData {
public:
    TilingData(size_t capacity, void* bytes) : bytes_(static_cast<uint8_t*>(bytes)), capacity_(capacity) {}

    // The bytes of an empty one, and then room for its data.
    static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity) {
        if (capacity > UINT32_MAX) return nullptr;
        std::unique_ptr<uint8_t[]> memory(new uint8_t[sizeof(TilingData) + capacity]());
        new (memory.get()) TilingData(capacity, memory.get() + sizeof(TilingData));
        return memory;
    }

    void* GetData() { return bytes_; }
    const void* GetData() const { return bytes_; }
    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }

    // Null if the bytes do not fit.
    void* Expand(size_t bytes);
    template <typename T>
    ge::graphStatus Append(const T* values, size_t count) {
        void* place = count <= GetCapacity() ? Expand(count * sizeof(T)) : nullptr;
        if (place != nullptr && count != 0) std::memcpy(place, values, count * sizeof(T));
        return place != nullptr ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
    template <typename T>
    ge::graphStatus Append(const T& value) {
        return Append(&value, 1);
    }

private:
    uint8_t* bytes_;
    size_t capacity_;
    size_t size_ = 0;
};

class TilingParseContext : public ExtendedKernelContext {
public:
    TilingParseContext(belay::project::Node& node, fe::PlatFormInfos* platform, void* compileInfo,
                       const char* json = "{}")
        : ExtendedKernelContext(node), platform_(platform), compileInfo_(compileInfo), json_(json) {}

    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
    template <typename T>
    T* GetCompiledInfo() {
        return static_cast<T*>(compileInfo_);
    }
    // Only the vendor's Python operators have anything in it.
    const char* GetCompiledJson() const { return json_; }

private:
    fe::PlatFormInfos* platform_;
    void* compileInfo_;
    const char* json_;
};

using KernelContext = TilingParseContext;

class TilingContext : public ExtendedKernelContext {
public:
    static constexpr size_t kMaxWorkspaces = 16;

    TilingContext(belay::project::Node& node, fe::PlatFormInfos* platform, const void* compileInfo, TilingData* data,
                  ContinuousVector* workspaces, int32_t deterministic = 0, int32_t level = 0)
        : ExtendedKernelContext(node),
          platform_(platform),
          compileInfo_(compileInfo),
          data_(data),
          workspaces_(workspaces),
          deterministic_(deterministic),
          deterministicLevel_(level) {}

    const StorageShape* GetInputShape(size_t index) const { return shapeOf(node_.inputs.at(index)); }
    const StorageShape* GetOutputShape(size_t index) const { return shapeOf(node_.outputs.at(index)); }
    BELAY_INPUT_BY_PARAMETER(const StorageShape*, Shape)

    const Stride* GetInputStride(size_t index) const { return strideOf(node_.inputs.at(index)); }
    const Stride* GetOutputStride(size_t index) const { return strideOf(node_.outputs.at(index)); }
    BELAY_INPUT_BY_PARAMETER(const Stride*, Stride)
    bool InputIsView(size_t index) const { return isView(GetInputStride(index)); }
    bool OutputIsView(size_t index) const { return isView(GetOutputStride(index)); }
    bool RequiredInputIsView(size_t parameter) const { return isView(GetRequiredInputStride(parameter)); }
    bool OptionalInputIsView(size_t parameter) const { return isView(GetOptionalInputStride(parameter)); }
    bool DynamicInputIsView(size_t parameter, size_t instance) const {
        return isView(GetDynamicInputStride(parameter, instance));
    }

    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
    template <typename T = void>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(compileInfo_);
    }
    // Only a test asks for determinism. A call does not, as by default on the chip.
    int32_t GetDeterministic() const { return deterministic_; }
    int32_t GetDeterministicLevel() const { return deterministicLevel_; }

    TilingData* GetRawTilingData() { return data_; }
    // Also sets the size of the data. Null if T does not fit.
    template <typename T>
    T* GetTilingData() {
        if (data_ == nullptr || sizeof(T) > data_->GetCapacity()) return nullptr;
        data_->SetDataSize(sizeof(T));
        return static_cast<T*>(data_->GetData());
    }

    // Also sets their number. Null if there is no room for so many.
    size_t* GetWorkspaceSizes(size_t count);
    size_t GetWorkspaceNum() const { return workspaces_ != nullptr ? workspaces_->GetSize() : 0; }

    ge::graphStatus SetTilingKey(uint64_t key) { return set(key_, key); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return set(blocks_, blocks); }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    ge::graphStatus SetNeedAtomic(bool fillsOutputs) { return set(fillsOutputs_, fillsOutputs); }
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return set(ubBytes_, bytes); }
    ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }
    ge::graphStatus SetTilingCond(int32_t condition) { return set(condition_, condition); }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return set(scheduleMode_, mode); }

    uint64_t GetTilingKey() const { return key_; }
    uint32_t GetBlockDim() const { return blocks_; }
    uint32_t GetSimdNumBlocks() const { return blocks_; }
    int32_t GetTilingCond() const { return condition_; }
    bool NeedAtomic() const { return fillsOutputs_; }
    uint32_t GetLocalMemorySize() const { return ubBytes_; }
    uint32_t GetScheduleMode() const { return scheduleMode_; }

private:
    static const StorageShape* shapeOf(const Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }
    static const Stride* strideOf(const Tensor* tensor) { return tensor ? &tensor->GetStride() : nullptr; }
    static bool isView(const Stride* stride) { return stride != nullptr && stride->GetDimNum() != 0; }
    template <typename T>
    static ge::graphStatus set(T& field, T value) {
        field = value;
        return ge::GRAPH_SUCCESS;
    }

    fe::PlatFormInfos* platform_;
    const void* compileInfo_;
    TilingData* data_;
    ContinuousVector* workspaces_;
    int32_t deterministic_;
    int32_t deterministicLevel_;
    uint64_t key_ = 0;
    uint32_t blocks_ = 0;
    uint32_t ubBytes_ = 0;
    uint32_t scheduleMode_ = 0;
    int32_t condition_ = 0;
    bool fillsOutputs_ = true;
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    const Shape* GetInputShape(size_t index) const;
    Shape* GetOutputShape(size_t index);
    BELAY_INPUT_BY_PARAMETER(const Shape*, Shape)
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    // DT_UNDEFINED for a tensor that is not there.
    ge::DataType GetInputDataType(size_t index) const;
    ge::DataType GetOutputDataType(size_t index) const;
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type);
    BELAY_INPUT_BY_PARAMETER(ge::DataType, DataType)
};

// Ranges matter only while a graph's shapes are unknown, so only tests make one.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    InferShapeRangeContext(belay::project::Node& node, const std::vector<TensorRange>& inputs);

    const Range<Shape>* GetInputShapeRange(size_t index) const {
        return index < inputs_.size() ? &inputs_[index] : nullptr;
    }
    const TensorRange* GetInputTensorRange(size_t index) const {
        return index < tensors_.size() ? &tensors_[index] : nullptr;
    }
    Range<Shape>* GetOutputShapeRange(size_t index) { return index < outputs_.size() ? &outputs_[index] : nullptr; }
    BELAY_INPUT_BY_PARAMETER(const Range<Shape>*, ShapeRange)
    BELAY_INPUT_BY_PARAMETER(const TensorRange*, TensorRange)

private:
    std::vector<TensorRange> tensors_;
    std::vector<Range<Shape>> inputs_;
    std::vector<Range<Shape>> outputs_;
    std::vector<Shape> outputBounds_;
};

}  // namespace gert

#undef BELAY_INPUT_BY_PARAMETER
