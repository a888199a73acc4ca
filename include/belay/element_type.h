// The element types of tensors, as values.
#pragma once

#include <cstdint>
#include <type_traits>

#include "belay/narrow_float.h"

namespace belay {

enum class ElementType : uint8_t {
    Bool,
    Int4,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Fp4E2M1,
    Fp4E1M2,
    Fp8E4M3,
    Fp8E5M2,
    Fp8E8M0,
    HiFloat8,
    Half,
    BFloat16,
    Float,
    Double,
    Complex32,
    Complex64,
    Other,  // a struct: only whole bytes of it can be moved
};

// A type that scalar code can only store and move. The 4-bit ones hold two elements, the first in the low nibble.
template <ElementType type>
struct PackedByte {
    uint8_t bits;
};

// As a scalar it is one number, in the low nibble.
template <>
struct PackedByte<ElementType::Int4> {
    PackedByte() = default;
    constexpr PackedByte(int32_t value) : bits(value & 0xF) {}

    uint8_t bits;
};

template <typename Part>
struct Complex {
    using EleType = Part;
    Part real;
    Part imag;

    Complex() = default;
    constexpr Complex(Part realPart, Part imagPart) : real(realPart), imag(imagPart) {}
    template <typename T, std::enable_if_t<std::is_convertible_v<T, Part>, int> = 0>
    constexpr Complex(T realPart) : real(realPart), imag(0) {}
    constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
};

// Not local to bitsOf, where the compiler would build it on the stack for every look-up.
inline constexpr uint8_t kElementBits[] = {8, 4, 8, 8, 16, 16, 32, 32, 64, 64, 4, 4,
                                           8, 8, 8, 8, 16, 16, 32, 64, 32, 64, 8};
static_assert(sizeof(kElementBits) == static_cast<int>(ElementType::Other) + 1);

constexpr uint32_t bitsOf(ElementType type) { return kElementBits[static_cast<int>(type)]; }

// The bytes that `count` elements take.
constexpr uint64_t bytesOf(ElementType type, uint64_t count = 1) { return (count * bitsOf(type) + 7) / 8; }

// The type as Ascend C spells it.
const char* nameOf(ElementType type);

template <typename T>
constexpr ElementType scalarElementType() {
    using E = ElementType;
    if constexpr (std::is_same_v<T, bool>) {
        return E::Bool;
    } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
        return sizeof(T) == 1 ? E::Int8 : sizeof(T) == 2 ? E::Int16 : sizeof(T) == 4 ? E::Int32 : E::Int64;
    } else if constexpr (std::is_integral_v<T>) {
        return sizeof(T) == 1 ? E::Uint8 : sizeof(T) == 2 ? E::Uint16 : sizeof(T) == 4 ? E::Uint32 : E::Uint64;
    } else {
        return std::is_same_v<T, float> ? E::Float : std::is_same_v<T, double> ? E::Double : E::Other;
    }
}

template <typename T>
inline constexpr ElementType kElementType = scalarElementType<T>();
template <typename T>
inline constexpr ElementType kElementType<const T> = kElementType<T>;
template <ElementType type>
inline constexpr ElementType kElementType<PackedByte<type>> = type;
template <>
inline constexpr ElementType kElementType<Half> = ElementType::Half;
template <>
inline constexpr ElementType kElementType<BFloat16> = ElementType::BFloat16;
template <>
inline constexpr ElementType kElementType<Fp8E4M3> = ElementType::Fp8E4M3;
template <>
inline constexpr ElementType kElementType<Fp8E5M2> = ElementType::Fp8E5M2;
template <>
inline constexpr ElementType kElementType<Complex<Half>> = ElementType::Complex32;
template <>
inline constexpr ElementType kElementType<Complex<float>> = ElementType::Complex64;

// The bytes that `count` elements of T take.
template <typename T>
constexpr uint64_t bytesOf(uint64_t count) {
    return bitsOf(kElementType<T>) == 4 ? count / 2 : count * sizeof(T);
}

// A set of element types, for the tables that say what an instruction supports.
class TypeSet {
public:
    template <typename... Types, std::enable_if_t<(std::is_same_v<Types, ElementType> && ...), int> = 0>
    constexpr TypeSet(Types... types) : members_((0U | ... | (1U << static_cast<int>(types)))) {}
    constexpr bool contains(ElementType type) const { return ((members_ >> static_cast<int>(type)) & 1U) != 0; }
    constexpr TypeSet operator|(TypeSet other) const {
        other.members_ |= members_;
        return other;
    }

private:
    uint32_t members_;
};

}  // namespace belay
