#include "belay/project/host_helpers.h"

namespace Ops::Base {

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape kOneElement = {1};
    return shape.IsScalar() ? kOneElement : shape;
}

bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

bool IsUnknownShape(const gert::Shape& shape) {
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM) != 0;
}

void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    shape.SetDimNum(std::max<int64_t>(rank, 0));
    std::fill_n(&shape[0], shape.GetDimNum(), ge::UNKNOWN_DIM);
}

bool readIntegers(const gert::ExtendedKernelContext* context, int64_t input, std::vector<int64_t>& values) {
    const gert::Tensor* tensor = context != nullptr ? context->GetInputTensor(input) : nullptr;
    OP_CHECK_IF(tensor == nullptr || tensor->GetAddr() == nullptr,
                OP_LOGE(context, "the host does not have the values of input %" PRId64, input), return false);
    const auto read = [&]<typename T>(T) {
        values.assign(tensor->GetData<T>(), tensor->GetData<T>() + tensor->GetShapeSize());
        return true;
    };
    const ge::DataType type = tensor->GetDataType();
    if (type == ge::DT_INT32) return read(int32_t());
    if (type == ge::DT_UINT32) return read(uint32_t());
    if (type == ge::DT_INT64 || type == ge::DT_UINT64) return read(int64_t());
    OP_LOGE(context, "input %" PRId64 " is %s, not an integer of 32 or 64 bits", input, ToString(type).c_str());
    return false;
}

bool readShape(const gert::ExtendedKernelContext* context, int64_t input, gert::Shape& shape) {
    std::vector<int64_t> values;
    if (!readIntegers(context, input, values) || values.size() > gert::Shape::kMaxDimNum) return false;
    shape.SetScalar();
    for (const int64_t extent : values) shape.AppendDim(extent);
    return true;
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
    if (shapes.empty() || result == nullptr || std::ranges::count(shapes, nullptr) != 0) return false;
    gert::Shape merged;
    for (const gert::Shape* shape : shapes) {
        while (merged.GetDimNum() < shape->GetDimNum()) merged.AppendDim(1);
    }
    for (const gert::Shape* shape : shapes) {
        for (size_t i = 0; i < shape->GetDimNum(); ++i) {
            int64_t& extent = merged[merged.GetDimNum() - shape->GetDimNum() + i];
            if (extent == 1) extent = (*shape)[i];
            if ((*shape)[i] != 1 && (*shape)[i] != extent) return false;
        }
    }
    *result = merged;
    return true;
}

bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result) {
    return BroadcastShape({first, second}, result);
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputCount) {
    std::vector<const gert::Shape*> shapes(inputCount);
    for (size_t i = 0; i < inputCount; ++i) shapes[i] = context->GetInputShape(i);
    if (BroadcastShape(shapes, context->GetOutputShape(0))) return ge::GRAPH_SUCCESS;
    OP_LOGE(context, "the shapes %s do not broadcast", ToString(shapes).c_str());
    return ge::GRAPH_FAILED;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 1); }

ge::graphStatus reduceShape(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keepsAxes,
                            gert::Shape& result) {
    const auto rank = static_cast<int64_t>(shape.GetDimNum());
    const bool isKnown = !IsUnknownRank(shape);
    for (const int64_t axis : axes) {
        OP_CHECK_IF(isKnown && !CheckAxisBounds(std::max<int64_t>(rank, 1), axis),
                    OP_LOGE("reduce", "the shape %s has no axis %" PRId64, ToString(shape).c_str(), axis),
                    return ge::GRAPH_FAILED);
    }
    gert::Shape reduced;
    for (int64_t axis = 0; axis < rank; ++axis) {
        const bool goes = isKnown && std::ranges::count(axes, axis) + std::ranges::count(axes, axis - rank) != 0;
        if (!goes || keepsAxes) reduced.AppendDim(goes ? 1 : shape[axis]);
    }
    result = reduced;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    const gert::Tensor* given = context->GetInputTensor(1);
    const bool* keepsAxes = context->GetAttrs()->GetBool(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, given);
    OP_CHECK_NULL_WITH_CONTEXT(context, keepsAxes);
    OP_CHECK_NULL_WITH_CONTEXT(context, context->GetOutputShape(0));
    std::vector<int64_t> axes;
    if (given->GetShapeSize() != 0 && !readIntegers(context, 1, axes)) return ge::GRAPH_FAILED;
    return reduceShape(*context->GetInputShape(0), axes, *keepsAxes, *context->GetOutputShape(0));
}

ge::graphStatus TilingBaseClass::DoTiling() {
    using Self = TilingBaseClass;
    if (context_ == nullptr) return ge::GRAPH_FAILED;
    for (const auto step : {&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo}) {
        if (const ge::graphStatus failure = (this->*step)()) return failure;
    }
    if (!IsCapable()) return ge::GRAPH_PARAM_INVALID;
    for (const auto step : {&Self::DoOpTiling, &Self::DoLibApiTiling, &Self::GetWorkspaceSize, &Self::PostTiling}) {
        if (const ge::graphStatus failure = (this->*step)()) return failure;
    }
    context_->SetTilingKey(GetTilingKey());
    DumpTilingInfo();
    return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base
