// A chunk is widened to a type that holds every value of the source exactly, then narrowed with one rounding.
#include "ops/cast/host.h"

#include <cmath>
#include <limits>

#include "numeric/convert.h"
#include "numeric/tiny_float.h"
#include "ops/common/elements.h"
#include "ops/common/ranges.h"

namespace belay::ops {
namespace {

using framework::Tensor;

constexpr int64_t kChunk = 512;

struct BoolByte {
    uint8_t bits;
};

template <typename Visitor>
void visitScalarType(aclDataType type, const Visitor& visit) {
    switch (type) {
        case ACL_BOOL:
            return visit(BoolByte{});
        case ACL_INT8:
            return visit(int8_t{});
        case ACL_INT4:  // keeps the low bits, as every integer does
        case ACL_UINT8:
            return visit(uint8_t{});
        case ACL_INT16:
            return visit(int16_t{});
        case ACL_UINT16:
            return visit(uint16_t{});
        case ACL_INT32:
            return visit(int32_t{});
        case ACL_UINT32:
            return visit(uint32_t{});
        case ACL_INT64:
            return visit(int64_t{});
        case ACL_UINT64:
            return visit(uint64_t{});
        case ACL_FLOAT4_E2M1:
            return visit(PackedByte<ElementType::Fp4E2M1>{});
        case ACL_FLOAT4_E1M2:
            return visit(PackedByte<ElementType::Fp4E1M2>{});
        case ACL_HIFLOAT8:
            return visit(PackedByte<ElementType::HiFloat8>{});
        case ACL_FLOAT8_E4M3FN:
            return visit(Fp8E4M3{});
        case ACL_FLOAT8_E5M2:
            return visit(Fp8E5M2{});
        case ACL_FLOAT16:
            return visit(Half{});
        case ACL_BF16:
            return visit(BFloat16{});
        case ACL_FLOAT:
            return visit(float{});
        default:
            return visit(double{});
    }
}

// The type of a complex number's parts; any other type is its own.
aclDataType partOf(aclDataType type) {
    return type == ACL_COMPLEX32    ? ACL_FLOAT16
           : type == ACL_COMPLEX64  ? ACL_FLOAT
           : type == ACL_COMPLEX128 ? ACL_DOUBLE
                                    : type;
}

bool hasSimdConversion(aclDataType type) { return type == ACL_FLOAT || type == ACL_FLOAT16 || type == ACL_BF16; }

template <typename T>
constexpr bool kIsTinyFloat = std::is_same_v<T, PackedByte<kElementType<T>>>;

// Bits that a double has no room for are folded into its last place, so that the next rounding is the only one.
template <typename Wide>
double roundedToOdd(Wide value) {
    if constexpr (std::is_integral_v<Wide>) {
        const uint64_t magnitude = value > 0 ? static_cast<uint64_t>(value) : 0 - static_cast<uint64_t>(value);
        const uint64_t kept =
            magnitude >> 53 == 0 || (magnitude & 0x7FF) == 0 ? magnitude : (magnitude & ~uint64_t{0x7FF}) | 0x800;
        return std::copysign(static_cast<double>(kept), static_cast<double>(value));
    } else {
        return value;
    }
}

template <typename T, typename Wide>
T narrowed(Wide value) {
    if constexpr (std::is_same_v<T, BoolByte>) {
        return {value != 0};
    } else if constexpr (std::is_integral_v<T> && std::is_floating_point_v<Wide>) {
        using Limits = std::numeric_limits<T>;
        if (value >= static_cast<Wide>(Limits::max())) return Limits::max();
        if (value <= static_cast<Wide>(Limits::min())) return Limits::min();
        return std::isnan(value) ? 0 : static_cast<T>(value);
    } else if constexpr (std::is_arithmetic_v<T>) {
        return static_cast<T>(value);
    } else if constexpr (kIsTinyFloat<T>) {
        return {numeric::encodeTinyFloat(kElementType<T>, roundedToOdd(value))};
    } else {
        return T(roundedToOdd(value));
    }
}

template <typename Wide>
void widen(aclDataType type, const void* from, Wide* to, int64_t count) {
    if constexpr (std::is_same_v<Wide, float>) {
        if (hasSimdConversion(type)) return numeric::widenToFloat(floatTypeOf(type), from, to, count);
    }
    visitScalarType(type, [&]<typename T>(T) {
        const T* values = static_cast<const T*>(from);
        for (int64_t i = 0; i < count; ++i) {
            if constexpr (std::is_same_v<T, BoolByte>) {
                to[i] = values[i].bits != 0;
            } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, Wide>) {
                to[i] = static_cast<Wide>(values[i]);
            } else if constexpr (std::is_same_v<Wide, float> && kIsTinyFloat<T>) {
                to[i] = numeric::decodeTinyFloat(kElementType<T>, values[i].bits);
            } else if constexpr (std::is_same_v<Wide, float>) {
                to[i] = static_cast<float>(values[i]);
            }
        }
    });
}

template <typename Wide>
void narrow(aclDataType type, const Wide* from, void* to, int64_t count) {
    if constexpr (std::is_same_v<Wide, float>) {
        if (hasSimdConversion(type)) return numeric::narrowFromFloat(floatTypeOf(type), from, to, count);
    }
    if constexpr (std::is_floating_point_v<Wide>) {
        if (type == ACL_INT4) {
            for (int64_t i = 0; i < count; ++i)
                static_cast<int8_t*>(to)[i] = std::clamp<int8_t>(narrowed<int8_t>(from[i]), -8, 7);
            return;
        }
    }
    visitScalarType(type, [&]<typename T>(T) {
        for (int64_t i = 0; i < count; ++i) static_cast<T*>(to)[i] = narrowed<T>(from[i]);
    });
}

// Dense elements, with a byte for each 4-bit one.
template <typename Wide>
void convertChunk(aclDataType fromType, const void* from, aclDataType toType, void* to, int64_t count) {
    const bool fromComplex = partOf(fromType) != fromType;
    const bool toComplex = partOf(toType) != toType;
    Wide wide[2 * kChunk];
    widen(partOf(fromType), from, wide, fromComplex ? 2 * count : count);
    for (int64_t i = 0; i < count && fromComplex && !toComplex; ++i) {
        wide[i] = toType == ACL_BOOL && wide[2 * i] == 0 ? wide[2 * i + 1] : wide[2 * i];
    }
    for (int64_t i = count - 1; i >= 0 && toComplex && !fromComplex; --i) {
        wide[2 * i] = wide[i];
        wide[2 * i + 1] = 0;
    }
    narrow(partOf(toType), wide, to, toComplex ? 2 * count : count);
}

auto chooseConversion(aclDataType from, aclDataType to) {
    const bool shortInteger =
        from == ACL_BOOL || from == ACL_INT8 || from == ACL_UINT8 || from == ACL_INT16 || from == ACL_UINT16;
    if (shortInteger) return hasSimdConversion(partOf(to)) ? convertChunk<float> : convertChunk<int64_t>;
    if (from == ACL_INT32 || from == ACL_UINT32 || from == ACL_INT64) return convertChunk<int64_t>;
    if (from == ACL_UINT64) return convertChunk<uint64_t>;
    return partOf(from) == ACL_DOUBLE ? convertChunk<double> : convertChunk<float>;
}

struct Elements {
    explicit Elements(const Tensor& source)
        : tensor(source), layout(source), bits(framework::bitsOf(source.dataType)) {}

    // Where a chunk lies if it is dense as it is, or null.
    void* inPlace(int64_t first) const {
        return layout.isDense() && bits >= 8 ? firstElement(tensor) + first * (bits / 8) : nullptr;
    }

    void stage(int64_t first, int64_t count, void* staged, bool toTensor) const {
        const int64_t spacing = bits == 4 ? 2 : 1;
        layout.forEachRun(first, count, [&](int64_t before, int64_t offset, int64_t length) {
            const Run own{tensor.data, tensor.offset + offset, layout.innerStride()};
            const Run dense{staged, before * spacing, spacing};
            toTensor ? copyRun(bits, dense, own, length) : copyRun(bits, own, dense, length);
        });
    }

    const Tensor& tensor;
    Layout layout;
    uint32_t bits;
};

}  // namespace

void castOnHost(const Tensor& self, const Tensor& out) {
    const Elements source(self);
    const Elements target(out);
    const auto convert = chooseConversion(self.dataType, out.dataType);
    // Chunks of 4-bit elements may share a byte, so those stay on one thread.
    const bool sharesBytes = target.bits == 4 && (!target.layout.isDense() || out.offset % 2 != 0);
    forEachRange(source.layout.count(), sharesBytes ? 0 : 0.5, kChunk, [&](int64_t first, int64_t end) {
        alignas(64) std::byte stagedIn[16 * kChunk] = {};
        alignas(64) std::byte stagedOut[16 * kChunk];
        for (; first < end; first += kChunk) {
            const int64_t count = std::min(kChunk, end - first);
            void* from = source.inPlace(first);
            if (from == nullptr) source.stage(first, count, from = stagedIn, false);
            if (self.dataType == out.dataType) {
                target.stage(first, count, from, true);
            } else if (void* to = target.inPlace(first)) {
                convert(self.dataType, from, out.dataType, to, count);
            } else {
                convert(self.dataType, from, out.dataType, stagedOut, count);
                target.stage(first, count, stagedOut, true);
            }
        }
    });
}

}  // namespace belay::ops
