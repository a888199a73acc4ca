// What the library does for the classes and macros of a hand-written aclnn layer. No function here throws: one that
// refuses says why on standard error and in aclGetRecentErrMsg, and gives null or a status.
#pragma once

#include <csetjmp>
#include <optional>

#include "belay/acl/tensor.h"
#include "belay/opdev/fast_vector.h"
#include "belay/project/registry.h"

namespace belay::opdev {

struct TensorFacts {
    ge::DataType type = ge::DT_UNDEFINED;
    gert::Shape viewShape = {};
    gert::Shape storageShape = {};
    gert::Shape originalShape = {};
    op::Strides strides = {};
    int64_t offset = 0;
    ge::Format viewFormat = ge::FORMAT_ND;
    ge::Format storageFormat = ge::FORMAT_ND;
    ge::Format originalFormat = ge::FORMAT_ND;
};

// A tensor shares it with its views.
struct Storage {
    bool isTemporary = false;
    bool isOnHost = false;
    // One of the caller's tensors, whose address is read at each run.
    const aclTensor* owner = nullptr;
    void* address = nullptr;  // without an owner
    int64_t offset = 0;       // in elements
    std::vector<std::byte> hostValues = {};
};

template <typename T>
struct Values {
    T* data;
    uint64_t size;
};

const TensorFacts& factsOf(const aclTensor* tensor);
void changeFacts(const aclTensor* tensor, const TensorFacts& facts);
Storage& storageOf(const aclTensor* tensor);
void* addressOf(const aclTensor* tensor);
void changeAddress(const aclTensor* tensor, void* address);
std::vector<int64_t> denseStridesOf(const gert::Shape& shape);
bool isContiguous(const aclTensor* tensor);

Values<int64_t> valuesOf(const aclIntArray* array);
Values<float> valuesOf(const aclFloatArray* array);
Values<bool> valuesOf(const aclBoolArray* array);
Values<const aclTensor*> valuesOf(const aclTensorList* list);
Values<const aclScalar*> valuesOf(const aclScalarList* list);
ge::DataType typeOf(const aclScalar* scalar);
const void* bytesOf(const aclScalar* scalar);
bool convertValues(const void* from, ge::DataType fromType, uint64_t count, void* to, ge::DataType toType);

fe::PlatFormInfos* currentPlatform();

// What a call gives for one parameter. An absent one has no tensors.
struct TensorParameter {
    std::vector<const aclTensor*> tensors = {};
    const aclTensorList* list = nullptr;
};

struct KernelCall {
    const char* type = nullptr;  // lies in the library of the calling package
    std::vector<TensorParameter> inputs = {};
    std::vector<TensorParameter> outputs = {};
    std::vector<std::optional<project::Attribute>> attributes = {};
    const char* unsupported = nullptr;
};

// While one lives, its thread is in that call's GetWorkspaceSize function.
struct FirstPhase {
    explicit FirstPhase(KernelCall arguments);
    FirstPhase(const FirstPhase&) = delete;
    FirstPhase& operator=(const FirstPhase&) = delete;
    ~FirstPhase();

    KernelCall call;
    FirstPhase* outer;
    // For a refusal that has no result to travel in: an exception would pass the function and reach its C caller.
    std::jmp_buf escape;
};

// Until it is finished, an executor collects steps and owns what was allocated from it.
aclOpExecutor* beginExecutor();
void discardExecutor(aclOpExecutor* executor);
uint64_t workspaceBytesOf(const aclOpExecutor* executor);
aclOpExecutor* finishExecutor(aclOpExecutor* executor);
aclnnStatus runExecutor(const char* api, void* workspace, uint64_t bytes, aclOpExecutor* executor, aclrtStream stream);

aclTensor* allocateTensor(aclOpExecutor* executor, const TensorFacts& facts, bool isOnHost);
// With `showsStrides`, tiling functions are told of the strides, and kernels get the elements where they lie.
aclTensor* makeView(aclOpExecutor* executor, const aclTensor* of, const TensorFacts& facts, bool showsStrides);
aclScalar* allocateScalar(aclOpExecutor* executor, const void* value, ge::DataType type);
aclIntArray* allocateArray(aclOpExecutor* executor, const int64_t* values, uint64_t size);
aclFloatArray* allocateArray(aclOpExecutor* executor, const float* values, uint64_t size);
aclBoolArray* allocateArray(aclOpExecutor* executor, const bool* values, uint64_t size);
aclTensorList* allocateArray(aclOpExecutor* executor, const aclTensor* const* values, uint64_t size);
aclScalarList* allocateArray(aclOpExecutor* executor, const aclScalar* const* values, uint64_t size);

aclnnStatus addKernel(aclOpExecutor* executor, const KernelCall& call);
aclnnStatus addCopy(aclOpExecutor* executor, const aclTensor* from, const aclTensor* to);
aclnnStatus inferShapes(const KernelCall& call);
// For an operator that runs on a unit which Belay lacks.
aclnnStatus refuseUnit(aclOpExecutor* executor, const char* type, const char* unit);
// The body of a function that a package calls and has no source of.
[[noreturn]] void refuseFunction(const char* symbol);
// The same in tiling and inference code, whose caller catches the refusal.
[[noreturn]] void refuseHostFunction(const char* symbol);

}  // namespace belay::opdev
