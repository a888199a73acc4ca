#include "framework/values.h"

#include <cmath>
#include <cstring>

#include "belay/narrow_float.h"
#include "framework/descriptors.h"

namespace belay::framework {
namespace {

// Calls visit with a value of the type's C++ form.
template <typename Visit>
void withNumberType(aclDataType type, const Visit& visit) {
    switch (type) {
        case ACL_BOOL:
            return visit(bool());
        case ACL_INT8:
            return visit(int8_t());
        case ACL_INT16:
            return visit(int16_t());
        case ACL_INT32:
            return visit(int32_t());
        case ACL_INT64:
            return visit(int64_t());
        case ACL_UINT8:
            return visit(uint8_t());
        case ACL_UINT16:
            return visit(uint16_t());
        case ACL_UINT32:
            return visit(uint32_t());
        case ACL_UINT64:
            return visit(uint64_t());
        case ACL_FLOAT16:
            return visit(Half());
        case ACL_BF16:
            return visit(BFloat16());
        case ACL_FLOAT:
            return visit(float());
        case ACL_DOUBLE:
            return visit(double());
        default:
            refuse(ACLNN_ERR_PARAM_INVALID, "a scalar cannot be converted from or to {}", nameOf(type));
    }
}

template <typename To, typename From>
To convertedNumber(From value) {
    if constexpr (std::is_class_v<From>) {
        return convertedNumber<To>(static_cast<float>(value));
    } else if constexpr (std::is_class_v<To>) {
        return To(static_cast<float>(value));
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
        using Limits = std::numeric_limits<To>;
        return std::isnan(value) ? 0 : static_cast<To>(std::clamp<long double>(value, Limits::min(), Limits::max()));
    } else {
        return static_cast<To>(value);
    }
}

template <typename Array, typename Value>
Array* createArray(const Value* values, uint64_t size, const char* api = __builtin_FUNCTION()) {
    Array* made = nullptr;
    const auto create = [&] {
        if (values == nullptr && size != 0) refuse(ACLNN_ERR_PARAM_NULLPTR, "an argument is null");
        const auto array = std::make_shared<Array>();
        // Before the end pointer is formed, which an impossible size would wrap around.
        array->values.resize(size);
        std::copy_n(values, size, array->values.begin());
        made = Descriptors<Array>::instance().add(array);
    };
    guardedAclnn(create, api);
    return made;
}

template <typename Array>
void giveSize(const Array* array, uint64_t* size) {
    if (array == nullptr || size == nullptr) refuse(ACLNN_ERR_PARAM_NULLPTR, "an argument is null");
    *size = share(*array)->values.size();
}

template <typename Object>
void destroyValue(const Object* object) {
    if (object != nullptr) Descriptors<Object>::instance().destroy(object);
}

template <typename List>
void destroyList(const List* list) {
    if (list == nullptr) return;
    const auto shared = share(*list);
    destroyValue(list);
    for (const auto* member : shared->values) destroyValue(member);
}

}  // namespace

#define BELAY_SHARE(Name)                                                            \
    std::shared_ptr<const acl##Name> share(const acl##Name& object) {                \
        return Descriptors<acl##Name>::instance().find(&object, "aclDestroy" #Name); \
    }
BELAY_SHARE(IntArray)
BELAY_SHARE(FloatArray)
BELAY_SHARE(BoolArray)
BELAY_SHARE(Scalar)
BELAY_SHARE(TensorList)
BELAY_SHARE(ScalarList)
#undef BELAY_SHARE

std::vector<std::byte> bytesOf(const aclScalar& scalar, aclDataType type) {
    std::vector<std::byte> bytes(scalar.bytes.begin(), scalar.bytes.begin() + aclDataTypeSize(type));
    if (type == scalar.type) return bytes;
    withNumberType(scalar.type, [&](auto from) {
        std::memcpy(static_cast<void*>(&from), scalar.bytes.data(), sizeof from);
        withNumberType(type, [&](auto to) {
            to = convertedNumber<decltype(to)>(from);
            std::memcpy(bytes.data(), &to, sizeof to);
        });
    });
    return bytes;
}

}  // namespace belay::framework

using namespace belay::framework;

#define BELAY_ARRAY(Name, Value, destroy)                                                                         \
    acl##Name* aclCreate##Name(Value const* value, uint64_t size) { return createArray<acl##Name>(value, size); } \
    aclnnStatus aclGet##Name##Size(const acl##Name* array, uint64_t* size) {                                      \
        return guardedAclnn([&] { giveSize(array, size); });                                                      \
    }                                                                                                             \
    aclnnStatus aclDestroy##Name(const acl##Name* array) {                                                        \
        return guardedAclnn([&] { destroy(array); });                                                             \
    }
BELAY_ARRAY(IntArray, int64_t, destroyValue)
BELAY_ARRAY(FloatArray, float, destroyValue)
BELAY_ARRAY(BoolArray, bool, destroyValue)
BELAY_ARRAY(TensorList, const aclTensor*, destroyList)
BELAY_ARRAY(ScalarList, const aclScalar*, destroyList)
#undef BELAY_ARRAY

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
    aclScalar* made = nullptr;
    guardedAclnn([&] {
        required(value, "the value", ACLNN_ERR_PARAM_NULLPTR);
        if (bitsOf(dataType) == 0) refuse(ACLNN_ERR_PARAM_INVALID, "{} has no size", nameOf(dataType));
        const auto scalar = std::make_shared<aclScalar>(aclScalar{dataType, {}});
        std::memcpy(scalar->bytes.data(), value, aclDataTypeSize(dataType));
        made = Descriptors<aclScalar>::instance().add(scalar);
    });
    return made;
}

aclnnStatus aclDestroyScalar(const aclScalar* scalar) {
    return guardedAclnn([&] { destroyValue(scalar); });
}
