// The parts of the vendor's operator library that most tiling and inference functions lean on.
#pragma once

#include "belay/project/log.h"
#include "belay/project/registry.h"
#include "belay/project/rounding.h"

namespace Ops {
namespace Base {

template <typename Context>
uint32_t GetAivCoreNum(const Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}

template <typename Context>
uint32_t GetAicCoreNum(const Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic();
}

template <typename Context>
uint32_t GetUbSize(const Context* context) {
    uint64_t bytes = 0;
    platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
        .GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    return static_cast<uint32_t>(bytes);
}

template <typename Context>
uint32_t GetWorkspaceSize(const Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
}

// Whether the vector unit computes in registers.
template <typename Context>
bool IsRegbaseSocVersion(const Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetVecRegLen() != 0;
}

template <typename Context>
constexpr uint32_t GetCacheLineSize(const Context*) {
    return 256;
}

template <typename Context>
constexpr uint32_t GetSectorCacheLineSize(const Context*) {
    return 128;
}

template <typename Context>
constexpr uint32_t GetNddmaDcacheSize(const Context*) {
    return 8 << 10;
}

template <typename Context>
constexpr uint32_t GetSimtMaxThreadNum(const Context*) {
    return 2048;
}

template <typename Context>
constexpr uint32_t GetSimtMaxDCacheSize(const Context*) {
    return 128 << 10;
}

// They differ by at most the type's epsilon. An infinity equals any number of its sign.
template <typename T>
bool IsFloatEqual(T a, T b) {
    if (std::isunordered(a, b)) return false;
    if (std::isinf(a) || std::isinf(b)) return std::signbit(a) == std::signbit(b);
    return std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

// Negative axes count from the end. A scalar has the axis 0.
template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
    const auto count = static_cast<int64_t>(rank);
    const auto index = static_cast<int64_t>(axis);
    return index == 0 || (index >= -count && index < count);
}

// [1] for a scalar.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);
bool IsUnknownRank(const gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);
void SetUnknownRank(gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);

// The elements of an integer input whose values the operator depends on. False, and a message, for any other input.
bool readIntegers(const gert::ExtendedKernelContext* context, int64_t input, std::vector<int64_t>& values);
bool readShape(const gert::ExtendedKernelContext* context, int64_t input, gert::Shape& shape);

template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t input, gert::Shape& shape) {
    return readShape(context, input, shape);
}

template <typename T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    const T* values = tensor->GetData<T>();
    if (values == nullptr) return false;
    shape.SetDimNum(0);
    for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) shape.AppendDim(values[i]);
    return true;
}

template <typename T>
bool GetConstInt(const gert::ExtendedKernelContext* context, int64_t input, T& value) {
    std::vector<int64_t> values;
    if (!readIntegers(context, input, values) || values.empty()) return false;
    value = static_cast<T>(values[0]);
    return true;
}

// By NumPy's rule. False if the shapes do not agree.
bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result);
bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result);

// The first output has the shape of the first input, or the broadcast shape of the first `inputCount`, or of two.
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputCount);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);

// The shape without these axes, or with 1 in their place.
ge::graphStatus reduceShape(const gert::Shape& shape, const std::vector<int64_t>& axes, bool keepsAxes,
                            gert::Shape& result);
// The second input has the axes, and the first attribute says whether they stay.
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result) {
    return reduceShape(*shape, std::vector<int64_t>(axes, axes + count), true, *result);
}

template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result) {
    return reduceShape(*shape, std::vector<int64_t>(axes, axes + count), false, *result);
}

template <typename T>
ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count, bool keepsAxes,
                           gert::Shape* result) {
    return reduceShape(*shape, std::vector<int64_t>(axes->GetData<T>(), axes->GetData<T>() + count), keepsAxes,
                       *result);
}

struct AiCoreParams {
    uint64_t ubSize = 0, numBlocks = 0, aicNum = 0, l1Size = 0, l0aSize = 0, l0bSize = 0, l0cSize = 0;
};

struct CompileInfoCommon {
    uint32_t aivNum, aicNum;
    uint64_t ubSize, l1Size, l0aSize, l0bSize, l0cSize, l2CacheSize;
    int64_t coreNum;
    int32_t socVersion;
    uint32_t rsvd;
};

// A tiling function in steps. GRAPH_PARAM_INVALID says that another class should try.
class TilingBaseClass {
public:
    explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
    virtual ~TilingBaseClass() = default;

    ge::graphStatus DoTiling();
    virtual void Reset(gert::TilingContext* context) { context_ = context; }

protected:
    virtual ge::graphStatus GetShapeAttrsInfo() = 0;
    virtual ge::graphStatus GetPlatformInfo() = 0;
    virtual bool IsCapable() = 0;
    virtual ge::graphStatus DoOpTiling() = 0;
    virtual ge::graphStatus DoLibApiTiling() = 0;
    virtual ge::graphStatus GetWorkspaceSize() = 0;
    virtual ge::graphStatus PostTiling() = 0;
    virtual uint64_t GetTilingKey() const = 0;
    virtual void DumpTilingInfo() {}

    gert::TilingContext* context_;
    std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
    uint32_t blockDim_ = 0;
    uint64_t workspaceSize_ = 0;
    uint64_t tilingKey_ = 0;
    AiCoreParams aicoreParams_;
};

}  // namespace Base
}  // namespace Ops
