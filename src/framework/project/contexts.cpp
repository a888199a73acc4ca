#include <fmt/core.h>

#include "belay/project/context.h"
#include "belay/project/template_arguments.h"

namespace belay::project {

size_t Side::indexOf(size_t parameterIndex, size_t instance) const {
    const gert::AnchorInstanceInfo* given = parameter(parameterIndex);
    return given != nullptr && instance < given->GetInstanceNum() ? given->GetInstanceStart() + instance : SIZE_MAX;
}

uint64_t encodeTilingKey(const TemplateArguments& declared, const uint64_t* values, size_t count) {
    constexpr uint32_t kKeyBits = 64;
    uint64_t key = 0;
    uint32_t used = 0;
    for (size_t i = 0; i < std::min(count, declared.size); ++i) {
        const TemplateArgument& argument = declared.list[i];
        const uint64_t code = argument.encode(values[i]);
        const bool fits = used < kKeyBits && argument.bits <= kKeyBits - used &&
                          (argument.bits == kKeyBits || code >> argument.bits == 0);
        if (code == INVALID_TILING_KEY || !fits) {
            fmt::print(stderr, "belay: GET_TPL_TILING_KEY: {} = {} {}\n", argument.name, values[i],
                       code == INVALID_TILING_KEY
                           ? "is not among the declared values"
                           : fmt::format("does not fit in {} bits from bit {} of the key", argument.bits, used));
            return INVALID_TILING_KEY;
        }
        key |= code << used;
        used += argument.bits;
    }
    return key;
}

uint64_t encodeTilingKey(const TemplateArguments& declared, std::initializer_list<KeyValue> values) {
    std::vector<uint64_t> plain;
    for (const KeyValue given : values) plain.push_back(given.value);
    return encodeTilingKey(declared, plain.data(), plain.size());
}

}  // namespace belay::project

namespace gert {

size_t Shape::checked(size_t index) {
    if (index < kMaxDimNum) return index;
    throw std::out_of_range(
        fmt::format("dimension {} of a gert::Shape, which has at most {}", static_cast<int64_t>(index), kMaxDimNum));
}

void Shape::SetDim(size_t index, int64_t value) {
    if (index >= kMaxDimNum) return;
    dims_[index] = value;
    rank_ = std::max(rank_, index + 1);
}

int64_t Shape::GetShapeSize() const {
    int64_t size = 1;
    for (size_t i = 0; i < rank_; ++i) {
        if (ge::MulOverflow(size, dims_[i], size)) return kInvalidDimValue;
    }
    return size;
}

bool Shape::operator==(const Shape& other) const {
    return std::equal(dims_, dims_ + rank_, other.dims_, other.dims_ + other.rank_);
}

void* TilingData::Expand(size_t bytes) {
    if (size_ > GetCapacity() || bytes > GetCapacity() - size_) return nullptr;
    size_ += bytes;
    return bytes_ + size_ - bytes;
}

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
    if (workspaces_ == nullptr || workspaces_->SetSize(count) != ge::GRAPH_SUCCESS) return nullptr;
    return static_cast<size_t*>(workspaces_->MutableData());
}

const Shape* InferShapeContext::GetInputShape(size_t index) const {
    const Tensor* tensor = GetInputTensor(index);
    return tensor != nullptr ? &tensor->GetOriginShape() : nullptr;
}

Shape* InferShapeContext::GetOutputShape(size_t index) {
    return index < GetOutputsNum() ? &node_.outputs.tensors[index].GetShape().MutableOriginShape() : nullptr;
}

ge::DataType InferDataTypeContext::GetInputDataType(size_t index) const {
    return index < GetInputsNum() ? GetInputDesc(index)->GetDataType() : ge::DT_UNDEFINED;
}

ge::DataType InferDataTypeContext::GetOutputDataType(size_t index) const {
    return index < GetOutputsNum() ? GetOutputDesc(index)->GetDataType() : ge::DT_UNDEFINED;
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType type) {
    if (index >= GetOutputsNum()) return ge::GRAPH_PARAM_INVALID;
    node_.outputs.tensors[index].SetDataType(type);
    return ge::GRAPH_SUCCESS;
}

InferShapeRangeContext::InferShapeRangeContext(belay::project::Node& node, const std::vector<TensorRange>& inputs)
    : ExtendedKernelContext(node), tensors_(inputs), outputBounds_(2 * GetOutputsNum()) {
    for (const TensorRange& range : tensors_)
        inputs_.emplace_back(&range.GetMin()->MutableOriginShape(), &range.GetMax()->MutableOriginShape());
    for (size_t i = 0; i < outputBounds_.size(); i += 2)
        outputs_.emplace_back(&outputBounds_[i], &outputBounds_[i + 1]);
}

}  // namespace gert
