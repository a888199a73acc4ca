// Tensors, scalars and arrays as classes. An object is only its handle: what it stands for is in the library.
#pragma once

#include "belay/opdev/log.h"
#include "belay/opdev/types.h"

namespace op {
using gert::TensorPlacement;
}  // namespace op

namespace belay::opdev {

template <typename T>
constexpr ge::DataType dataTypeOf() {
    using std::is_same_v;
    if constexpr (is_same_v<T, bool>) {
        return ge::DT_BOOL;
    } else if constexpr (std::is_enum_v<T>) {
        return dataTypeOf<std::underlying_type_t<T>>();
    } else if constexpr (std::is_integral_v<T>) {
        constexpr ge::DataType kSigned[] = {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64};
        constexpr ge::DataType kUnsigned[] = {ge::DT_UINT8, ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64};
        return (std::is_signed_v<T> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(T))];
    } else if constexpr (is_same_v<T, float> || is_same_v<T, double>) {
        return is_same_v<T, float> ? ge::DT_FLOAT : ge::DT_DOUBLE;
    } else if constexpr (is_same_v<T, op::fp16_t> || is_same_v<T, op::bfloat16>) {
        return is_same_v<T, op::fp16_t> ? ge::DT_FLOAT16 : ge::DT_BF16;
    } else {
        static_assert(is_same_v<T, std::complex<typename T::value_type>>, "no element type is like this one");
        return sizeof(T) == 8 ? ge::DT_COMPLEX64 : ge::DT_COMPLEX128;
    }
}

struct Handle {
    Handle() = delete;
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
};

template <typename Array, typename T>
struct ArrayHandle : Handle {
    uint64_t Size() const { return values().size; }
    const T* GetData() const { return values().data; }
    const T& operator[](uint64_t index) const { return values().data[index]; }
    T& operator[](uint64_t index) { return values().data[index]; }

    ge::AscendString ToString() const {
        std::string text;
        for (uint64_t i = 0; i < Size(); ++i) text += log::join(i != 0 ? ", " : "", GetData()[i]);
        return ("[" + text + "]").c_str();
    }

private:
    Values<T> values() const { return valuesOf(static_cast<const Array*>(this)); }
};

template <typename List, typename Member>
struct ListHandle : ArrayHandle<List, const Member*> {
    const Member* operator[](uint64_t index) const { return this->GetData()[index]; }
    Member*& operator[](uint64_t index) { return const_cast<Member**>(this->GetData())[index]; }
};

}  // namespace belay::opdev

struct aclIntArray : belay::opdev::ArrayHandle<aclIntArray, int64_t> {};
struct aclFloatArray : belay::opdev::ArrayHandle<aclFloatArray, float> {};
struct aclBoolArray : belay::opdev::ArrayHandle<aclBoolArray, bool> {};
struct aclTensorList : belay::opdev::ListHandle<aclTensorList, aclTensor> {};
struct aclScalarList : belay::opdev::ListHandle<aclScalarList, aclScalar> {};

struct aclScalar : belay::opdev::Handle {
    op::DataType GetDataType() const { return belay::opdev::typeOf(this); }
    const void* GetData() const { return belay::opdev::bytesOf(this); }
    uint64_t Size() const { return op::TypeSize(GetDataType()); }

    // As with the vendor's, a real number below its type's epsilon is false.
    bool ToBool() const {
        const double least = GetDataType() == ge::DT_DOUBLE ? std::numeric_limits<double>::epsilon()
                                                            : std::numeric_limits<float>::epsilon();
        return std::abs(ToDouble()) >= least;
    }
    int8_t ToInt8() const { return as<int8_t>(); }
    int16_t ToInt16() const { return as<int16_t>(); }
    int32_t ToInt32() const { return as<int32_t>(); }
    int64_t ToInt64() const { return as<int64_t>(); }
    uint8_t ToUint8() const { return as<uint8_t>(); }
    uint16_t ToUint16() const { return as<uint16_t>(); }
    uint32_t ToUint32() const { return as<uint32_t>(); }
    uint64_t ToUint64() const { return as<uint64_t>(); }
    op::fp16_t ToFp16() const { return as<op::fp16_t>(); }
    op::bfloat16 ToBf16() const { return as<op::bfloat16>(); }
    float ToFloat() const { return as<float>(); }
    double ToDouble() const { return as<double>(); }
    std::complex<float> ToComplex64() const { return as<std::complex<float>>(); }
    std::complex<double> ToComplex128() const { return as<std::complex<double>>(); }
    ge::AscendString ToString() const { return std::to_string(ToDouble()).c_str(); }

    // Whether the value lies outside the range of T.
    template <typename T>
    bool CheckOverflows() const {
        const std::complex<double> value = ToComplex128();
        if constexpr (belay::opdev::dataTypeOf<T>() == ge::DT_COMPLEX64 ||
                      belay::opdev::dataTypeOf<T>() == ge::DT_COMPLEX128) {
            return exceeds<typename T::value_type>(value.real()) || exceeds<typename T::value_type>(value.imag());
        } else if constexpr (std::is_same_v<T, bool>) {
            return false;
        } else {
            const bool isExact = op::IsIntegralType(GetDataType());
            const long double exact = value.real() < 0 ? static_cast<long double>(ToInt64()) : ToUint64();
            // A negative integer wraps into an unsigned type.
            if (isExact && std::is_unsigned_v<T>) return exceeds<T>(std::abs(exact));
            return value.imag() != 0 || exceeds<T>(isExact ? exact : value.real());
        }
    }

private:
    template <typename T>
    T as() const {
        T value = {};
        belay::opdev::convertValues(GetData(), GetDataType(), 1, &value, belay::opdev::dataTypeOf<T>());
        return value;
    }

    template <typename T>
    static bool exceeds(long double value) {
        using Limits = std::numeric_limits<T>;
        if (!std::isfinite(value)) return !Limits::has_infinity;
        return value < static_cast<long double>(Limits::lowest()) || value > static_cast<long double>(Limits::max());
    }
};

struct aclTensor : belay::opdev::Handle {
    using Facts = belay::opdev::TensorFacts;

    op::DataType GetDataType() const { return facts().type; }
    const op::Shape& GetViewShape() const { return facts().viewShape; }
    const op::Shape& GetStorageShape() const { return facts().storageShape; }
    const op::Shape& GetOriginalShape() const { return facts().originalShape; }
    const op::Strides& GetViewStrides() const { return facts().strides; }
    int64_t GetViewOffset() const { return facts().offset; }
    op::Format GetViewFormat() const { return facts().viewFormat; }
    op::Format GetStorageFormat() const { return facts().storageFormat; }
    op::Format GetOriginalFormat() const { return facts().originalFormat; }
    int64_t Size() const { return GetStorageShape().GetShapeSize(); }
    int64_t Numel() const { return GetViewShape().GetShapeSize(); }
    bool IsEmpty() const { return Numel() == 0; }

    void SetDataType(op::DataType type) { change(&Facts::type, type); }
    void SetViewShape(const op::Shape& shape) {
        Facts changed = facts();
        changed.strides = belay::opdev::denseStridesOf(changed.viewShape = shape);
        belay::opdev::changeFacts(this, changed);
    }
    void SetStorageShape(const op::Shape& shape) const { change(&Facts::storageShape, shape); }
    void SetOriginalShape(const op::Shape& shape) const { change(&Facts::originalShape, shape); }
    void SetViewStrides(const op::Strides& strides) { change(&Facts::strides, strides); }
    void SetViewOffset(int64_t offset) const { change(&Facts::offset, offset); }
    void SetViewFormat(op::Format format) { change(&Facts::viewFormat, format); }
    void SetStorageFormat(op::Format format) { change(&Facts::storageFormat, format); }
    void SetOriginalFormat(op::Format format) { change(&Facts::originalFormat, format); }

    // The same for tensors that share their memory.
    const belay::opdev::Storage* GetStorage() const { return &storage(); }
    op::TensorPlacement GetPlacement() const { return storage().isOnHost ? gert::kOnHost : gert::kOnDeviceHbm; }
    bool IsFromWorkspace() const { return storage().isTemporary; }
    void SetFromWorkspace(bool isTemporary) const { storage().isTemporary = isTemporary; }
    int64_t GetStorageOffset() const { return storage().offset; }
    void SetStorageOffset(int64_t offset) { storage().offset = offset; }
    void* GetStorageAddr() const { return belay::opdev::addressOf(this); }
    void SetStorageAddr(void* address) const { belay::opdev::changeAddress(this, address); }
    // Null for a temporary, which has memory only while the executor runs.
    void* GetData() const {
        char* const start = static_cast<char*>(GetStorageAddr());
        return start ? start + op::CalcShapeBytes(GetViewOffset() + GetStorageOffset(), GetDataType()) : nullptr;
    }

    // For a tensor on the host. Values beyond its end are left out.
    template <typename T>
    void SetData(const T* values, uint64_t count, op::DataType type) {
        store(0, values, count, type);
    }
    template <typename T>
    void SetData(int64_t index, T value, op::DataType type) {
        store(index, &value, 1, type);
    }

    ge::AscendString ToString() const {
        return belay::log::join(op::ToString(GetDataType()).GetString(), op::ToString(GetViewShape()).GetString())
            .c_str();
    }

private:
    const Facts& facts() const { return belay::opdev::factsOf(this); }
    belay::opdev::Storage& storage() const { return belay::opdev::storageOf(this); }

    template <typename T>
    void change(T Facts::*field, const T& value) const {
        Facts changed = facts();
        changed.*field = value;
        belay::opdev::changeFacts(this, changed);
    }

    template <typename T>
    void store(uint64_t first, const T* values, uint64_t count, op::DataType type) {
        std::vector<std::byte>& bytes = storage().hostValues;
        const uint64_t room = bytes.size() / op::TypeSize(type);
        if (first >= room) return;
        belay::opdev::convertValues(values, belay::opdev::dataTypeOf<T>(), std::min(count, room - first),
                                    &bytes[first * op::TypeSize(type)], type);
    }
};

template <typename Object, std::enable_if_t<std::is_base_of_v<belay::opdev::Handle, Object>, int> = 0>
ge::AscendString ToString(const Object* object) {
    return object != nullptr ? object->ToString() : "null";
}
inline ge::AscendString ToString(aclDataType type) { return op::ToString(op::ToOpDataType(type)); }
