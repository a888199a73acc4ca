// The tensors, scalars and arrays of hand-written layers.
#include <cstring>

#include "framework/views.h"
#include "opdev/recording.h"
#include "ops/cast/host.h"
#include "runtime/immortal.h"

namespace belay::opdev {
namespace {

struct StateLock {
    os::ForkSafe<> mutex;
};

// The C functions change a descriptor without telling. Nothing is written while all agrees, as threads share weights.
void follow(TensorFacts& facts, const Tensor& tensor, bool isNew) {
    const auto update = [](auto& field, const auto& value) { return field != value && (field = value, true); };
    update(facts.type, op::ToOpDataType(tensor.dataType));
    update(facts.viewShape, shapeWith(tensor.viewShape));
    update(facts.strides, tensor.strides);
    update(facts.offset, tensor.offset);
    update(facts.viewFormat, op::ToOpFormat(tensor.viewFormat));
    const bool isRearranged = update(facts.storageFormat, op::ToOpFormat(tensor.storageFormat));
    if (update(facts.storageShape, shapeWith(tensor.storageShape)) || isRearranged || isNew) {
        const bool wasConverted = tensor.viewFormat != tensor.storageFormat;
        facts.originalShape = wasConverted ? facts.viewShape : facts.storageShape;
        facts.originalFormat = facts.viewFormat;
    }
}

aclTensor* newTensor(aclOpExecutor* executor, const TensorFacts& facts, TensorState state) {
    aclTensor* const tensor = Recording::of(executor).keep(aclTensor());
    tensor->state = std::make_shared<TensorState>(std::move(state));
    changeFacts(tensor, facts);
    return tensor;
}

template <typename Array, typename Value>
Array* newArray(aclOpExecutor* executor, const Value* values, uint64_t size) {
    return serveWithResult(executor, [&] {
        if (size != 0) given(values);
        return Recording::of(executor).keep(Array{{values, values + size}});
    });
}

template <typename Value, typename Array>
Values<Value> spanOf(const Array* array) {
    auto& values = const_cast<Array*>(array)->values;
    return {reinterpret_cast<Value*>(values.data()), values.size()};
}

}  // namespace

gert::Shape shapeWith(const Dims& sizes) {
    gert::Shape shape;
    op::ToShape(sizes, shape);
    return shape;
}

TensorState& stateOf(const aclTensor* tensor) {
    const std::lock_guard lock(runtime::immortal<StateLock>().mutex);
    const bool isNew = !tensor->state;
    if (isNew)
        tensor->state =
            std::make_shared<TensorState>(TensorState{.storage = std::make_shared<Storage>(Storage{.owner = tensor})});
    follow(tensor->state->facts, *tensor, isNew);
    return *tensor->state;
}

const TensorFacts& factsOf(const aclTensor* tensor) { return stateOf(tensor).facts; }
Storage& storageOf(const aclTensor* tensor) { return *stateOf(tensor).storage; }
bool isContiguous(const aclTensor* tensor) {
    return op::IsPrivateFormat(factsOf(tensor).storageFormat) || tensor->contiguous();
}
Dims denseStridesOf(const gert::Shape& shape) { return framework::contiguousStrides(op::ToShapeVector(shape)); }

void changeFacts(const aclTensor* tensor, const TensorFacts& facts) {
    TensorFacts& own = stateOf(tensor).facts = facts;
    own.strides.resize(own.viewShape.GetDimNum());
    const_cast<Tensor&>(static_cast<const Tensor&>(*tensor)) = {
        own.type != ge::DT_UNDEFINED ? static_cast<aclDataType>(own.type) : ACL_DT_UNDEFINED,
        op::ToShapeVector(own.viewShape),
        own.strides,
        own.offset,
        op::ToAclFormat(own.viewFormat),
        op::ToShapeVector(own.storageShape),
        op::ToAclFormat(own.storageFormat),
        tensor->data};
}

void* addressOf(const aclTensor* tensor) {
    Storage& storage = storageOf(tensor);
    if (storage.isOnHost) return storage.hostValues.data();
    return storage.owner != nullptr ? storage.owner->data : storage.address;
}

void changeAddress(const aclTensor* tensor, void* address) {
    Storage& storage = storageOf(tensor);
    (storage.owner != nullptr ? const_cast<aclTensor*>(storage.owner)->data : storage.address) = address;
}

Values<int64_t> valuesOf(const aclIntArray* array) { return spanOf<int64_t>(array); }
Values<float> valuesOf(const aclFloatArray* array) { return spanOf<float>(array); }
Values<bool> valuesOf(const aclBoolArray* array) { return spanOf<bool>(array); }
Values<const aclTensor*> valuesOf(const aclTensorList* list) { return spanOf<const aclTensor*>(list); }
Values<const aclScalar*> valuesOf(const aclScalarList* list) { return spanOf<const aclScalar*>(list); }
ge::DataType typeOf(const aclScalar* scalar) { return op::ToOpDataType(scalar->type); }
const void* bytesOf(const aclScalar* scalar) { return scalar->bytes.data(); }

bool convertValues(const void* from, ge::DataType fromType, uint64_t count, void* to, ge::DataType toType) {
    const auto row = [&](const void* values, ge::DataType type) {
        if (!op::IsNumberType(type) && type != ge::DT_BOOL && type != ge::DT_COMPLEX32)
            project::refuse("values cannot be converted from or to {}", ge::GetDataTypeName(type));
        return framework::denseLike({.dataType = op::ToAclDataType(type), .viewShape = {static_cast<int64_t>(count)}},
                                    const_cast<void*>(given(values)));
    };
    return count == 0 ||
           serve(nullptr, [&] { ops::castOnHost(row(from, fromType), row(to, toType)); }) == ACLNN_SUCCESS;
}

aclTensor* allocateTensor(aclOpExecutor* executor, const TensorFacts& facts, bool isOnHost) {
    return serveWithResult(executor, [&] {
        const auto storage = std::make_shared<Storage>(Storage{.isTemporary = !isOnHost, .isOnHost = isOnHost});
        const int64_t bytes = ge::GetSizeInBytes(facts.storageShape.GetShapeSize(), facts.type);
        if (isOnHost && bytes < 0)
            project::refuse("a constant cannot have the shape {}", Ops::Base::ToString(facts.storageShape));
        if (isOnHost) storage->hostValues.resize(bytes);
        return newTensor(executor, facts, {.storage = storage});
    });
}

aclTensor* makeView(aclOpExecutor* executor, const aclTensor* of, const TensorFacts& facts, bool showsStrides) {
    return serveWithResult(executor, [&] {
        return newTensor(executor, facts, {.storage = stateOf(of).storage, .showsStrides = showsStrides});
    });
}

aclScalar* allocateScalar(aclOpExecutor* executor, const void* value, ge::DataType type) {
    return serveWithResult(executor, [&] {
        aclScalar scalar = {op::ToAclDataType(type), {}};
        std::memcpy(scalar.bytes.data(), given(value), aclDataTypeSize(scalar.type));
        return Recording::of(executor).keep(scalar);
    });
}

#define BELAY_ALLOCATE_ARRAY(Array, Value)                                              \
    Array* allocateArray(aclOpExecutor* executor, Value const* values, uint64_t size) { \
        return newArray<Array>(executor, values, size);                                 \
    }
BELAY_ALLOCATE_ARRAY(aclIntArray, int64_t)
BELAY_ALLOCATE_ARRAY(aclFloatArray, float)
BELAY_ALLOCATE_ARRAY(aclBoolArray, bool)
BELAY_ALLOCATE_ARRAY(aclTensorList, const aclTensor*)
BELAY_ALLOCATE_ARRAY(aclScalarList, const aclScalar*)
#undef BELAY_ALLOCATE_ARRAY

}  // namespace belay::opdev
