// The executor of a hand-written aclnn layer, which collects the steps of a call in its first phase.
#pragma once

#include "belay/opdev/objects.h"

struct aclOpExecutor : belay::opdev::Handle {
    aclTensor* AllocTensor(const op::Shape& storageShape, const op::Shape& shape, op::DataType type,
                           op::Format storageFormat, op::Format format) {
        return belay::opdev::allocateTensor(this, factsFor(storageShape, shape, type, storageFormat, format), false);
    }
    aclTensor* AllocTensor(const op::Shape& shape, op::DataType type, op::Format format = ge::FORMAT_ND) {
        return AllocTensor(shape, shape, type, format, format);
    }
    // INFER_SHAPE gives it its shape.
    aclTensor* AllocTensor(op::DataType type, op::Format storageFormat, op::Format format) {
        return AllocTensor({}, {}, type, storageFormat, format);
    }

    aclTensor* AllocHostTensor(const op::Shape& storageShape, const op::Shape& shape, op::DataType type,
                               op::Format storageFormat, op::Format format) {
        return belay::opdev::allocateTensor(this, factsFor(storageShape, shape, type, storageFormat, format), true);
    }
    aclTensor* AllocHostTensor(const op::Shape& shape, op::DataType type, op::Format format = ge::FORMAT_ND) {
        return AllocHostTensor(shape, shape, type, format, format);
    }
    template <typename T>
    aclTensor* AllocHostTensor(const T* values, uint64_t count, op::DataType type) {
        return constant({static_cast<int64_t>(count)}, values, belay::opdev::dataTypeOf<T>(), type);
    }

    template <typename T>
    const aclTensor* ConvertToTensor(const T* values, uint64_t count, op::DataType type) {
        return AllocHostTensor(values, count, type);
    }
    template <typename Array, typename T>
    const aclTensor* ConvertToTensor(const belay::opdev::ArrayHandle<Array, T>* array, op::DataType type) {
        return array != nullptr ? AllocHostTensor(array->GetData(), array->Size(), type) : nullptr;
    }
    const aclTensor* ConvertToTensor(const aclScalar* scalar, op::DataType type) {
        return scalar != nullptr ? constant({}, scalar->GetData(), scalar->GetDataType(), type) : nullptr;
    }

    aclTensor* CreateView(const aclTensor* of, const op::Shape& shape, int64_t offset) {
        return view(of, shape, shape, belay::opdev::denseStridesOf(shape), offset, false);
    }
    aclTensor* CreateView(const aclTensor* of, const op::Shape& shape, const op::Shape& storageShape,
                          const op::Strides& strides, int64_t offset) {
        return view(of, shape, storageShape, strides, offset, true);
    }

    aclScalar* AllocScalar(const void* value, op::DataType type) {
        return belay::opdev::allocateScalar(this, value, type);
    }
    template <typename T>
    aclScalar* AllocScalar(T value) {
        return AllocScalar(&value, belay::opdev::dataTypeOf<T>());
    }
    aclIntArray* AllocIntArray(const int64_t* values, uint64_t size) { return array(values, size); }
    aclFloatArray* AllocFloatArray(const float* values, uint64_t size) { return array(values, size); }
    aclBoolArray* AllocBoolArray(const bool* values, uint64_t size) { return array(values, size); }
    aclTensorList* AllocTensorList(const aclTensor* const* values, uint64_t size) { return array(values, size); }
    aclScalarList* AllocScalarList(const aclScalar* const* values, uint64_t size) { return array(values, size); }

    // From now on `follower` lies where `tensor` does, also when that gets another address.
    void AddTensorRelation(const aclTensor* tensor, const aclTensor* follower) {
        belay::opdev::storageOf(follower).owner = belay::opdev::storageOf(tensor).owner;
    }
    // No call is cached here.
    void AbandonCache(bool /*disablesRepeat*/ = false) {}
    uint64_t GetWorkspaceSize() const { return belay::opdev::workspaceBytesOf(this); }

private:
    static aclTensor::Facts factsFor(const op::Shape& storageShape, const op::Shape& shape, op::DataType type,
                                     op::Format storageFormat, op::Format format) {
        return {type, shape,  storageShape,  shape, belay::opdev::denseStridesOf(shape),
                0,    format, storageFormat, format};
    }

    aclTensor* constant(const op::Shape& shape, const void* values, op::DataType from, op::DataType type) {
        aclTensor* const tensor = AllocHostTensor(shape, type);
        const bool isFilled =
            tensor && belay::opdev::convertValues(values, from, shape.GetShapeSize(), tensor->GetData(), type);
        return isFilled ? tensor : nullptr;
    }

    aclTensor* view(const aclTensor* of, const op::Shape& shape, const op::Shape& storageShape,
                    const op::Strides& strides, int64_t offset, bool showsStrides) {
        if (of == nullptr) return nullptr;
        return belay::opdev::makeView(this, of,
                                      {of->GetDataType(), shape, storageShape, shape, strides, offset,
                                       of->GetViewFormat(), of->GetStorageFormat(), of->GetOriginalFormat()},
                                      showsStrides);
    }

    template <typename T>
    auto array(const T* values, uint64_t size) -> decltype(belay::opdev::allocateArray(this, values, size)) {
        return belay::opdev::allocateArray(this, values, size);
    }
};

class UniqueExecutor {
public:
    explicit UniqueExecutor(const char* /*function*/) : executor_(belay::opdev::beginExecutor()) {}
    UniqueExecutor(const UniqueExecutor&) = delete;
    UniqueExecutor& operator=(const UniqueExecutor&) = delete;
    ~UniqueExecutor() { belay::opdev::discardExecutor(executor_); }

    aclOpExecutor* get() const { return executor_; }
    aclOpExecutor* operator->() const { return executor_; }
    void ReleaseTo(aclOpExecutor** executor) {
        if (executor != nullptr) *executor = belay::opdev::finishExecutor(executor_);
    }

private:
    aclOpExecutor* executor_;
};

#define CREATE_EXECUTOR() UniqueExecutor(__func__)

// Always inlined, so that findings give the line that called the second phase.
[[gnu::always_inline]] inline aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t bytes, aclOpExecutor* executor,
                                                              aclrtStream stream,
                                                              const char* api = __builtin_FUNCTION()) {
    return belay::opdev::runExecutor(api, workspace, bytes, executor, stream);
}

namespace op {

inline const aclTensor* CopyToNpu(const aclTensor* tensor, aclOpExecutor* executor) {
    aclTensor* const copy =
        executor->AllocTensor(tensor->GetViewShape(), tensor->GetDataType(), tensor->GetViewFormat());
    return belay::opdev::addCopy(executor, tensor, copy) == ACLNN_SUCCESS ? copy : nullptr;
}

inline aclnnStatus CopyNpuToNpu(const aclTensor* from, const aclTensor* to, aclOpExecutor* executor) {
    return belay::opdev::addCopy(executor, from, to);
}

}  // namespace op
