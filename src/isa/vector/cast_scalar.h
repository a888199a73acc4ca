// Conversions of single elements, in every rounding and saturation mode.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "isa/vector/elementwise_kernel.h"

namespace belay::isa {

// Operands of several types share their memory, so elements move as bytes.
template <typename T>
T loadElement(const void* elements, size_t index) {
    T value;
    std::memcpy(&value, static_cast<const std::byte*>(elements) + index * sizeof(T), sizeof(T));
    return value;
}

template <typename T>
void storeElement(T value, void* elements, size_t index) {
    std::memcpy(static_cast<std::byte*>(elements) + index * sizeof(T), &value, sizeof(T));
}

// Arithmetic keeps neither the sign nor the payload of a NaN. This one narrows to 0x7FFF.
inline constexpr int32_t kChipNan = 0x7FFFFFFF;

inline float withChipNan(float value) { return std::isnan(value) ? std::bit_cast<float>(kChipNan) : value; }

inline double roundToIntegral(double value, Rounding rounding) {
    switch (rounding) {
        case Rounding::Down:
            return std::floor(value);
        case Rounding::Up:
            return std::ceil(value);
        case Rounding::NearestAway:
            return std::round(value);
        case Rounding::TowardZero:
            return std::trunc(value);
        default:
            return std::nearbyint(value);
    }
}

// `value` is an integer. The caller keeps the low bits of the result.
inline int64_t toInteger(double value, int64_t lowest, int64_t highest, bool saturates) {
    if (std::isnan(value)) return 0;
    if (!saturates && std::isfinite(value)) {
        const auto low = static_cast<uint64_t>(std::fmod(std::abs(value), 0x1p64));
        return static_cast<int64_t>(value < 0 ? 0 - low : low);
    }
    if (value <= static_cast<double>(lowest)) return lowest;
    return value >= static_cast<double>(highest) ? highest : static_cast<int64_t>(value);
}

template <typename T>
T toNarrowFloat(double value, const KernelMode& mode) {
    using Format = typename T::Format;
    if (mode.saturates) {
        if (std::isnan(value) && !mode.keepsNan) return T::fromBits(0);
        const double largest = Format::decode(Format::kLargest);
        value = std::clamp(value, -largest, largest);
    }
    return T::fromBits(std::isnan(value) ? Format::kNan : Format::encode(value, mode.rounding));
}

// To float or double, from an integer or a double.
template <typename T, typename From>
T toWideFloat(From value, Rounding rounding) {
    // Holds both `value` and its neighbours exactly.
    using Exact = std::conditional_t<std::is_integral_v<From>, __int128_t, double>;
    const auto nearest = static_cast<T>(value);
    const auto error = static_cast<Exact>(nearest) - static_cast<Exact>(value);
    if (rounding == Rounding::NearestEven || !(error < 0 || error > 0)) return nearest;
    constexpr T kInfinity = std::numeric_limits<T>::infinity();
    const T other = std::nextafter(nearest, error > 0 ? -kInfinity : kInfinity);
    if (rounding == Rounding::NearestAway && static_cast<Exact>(value) - static_cast<Exact>(other) != error) {
        return nearest;
    }
    const bool up = rounding == Rounding::Up || rounding == (value > 0 ? Rounding::NearestAway : Rounding::TowardZero);
    return up ? std::max(nearest, other) : std::min(nearest, other);
}

template <typename To, typename From>
To convertElement(From value, const KernelMode& mode) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
        return static_cast<To>(mode.saturates ? std::clamp<int64_t>(value, Limits::min(), Limits::max()) : value);
    } else if constexpr (std::is_integral_v<To>) {
        const double integral = roundToIntegral(value, mode.rounding);
        return static_cast<To>(toInteger(integral, Limits::min(), Limits::max(), mode.saturates));
    } else if constexpr (!std::is_floating_point_v<To>) {
        return toNarrowFloat<To>(value, mode);
    } else if constexpr (std::is_same_v<To, From>) {
        // The chip drops the sign of a zero here.
        return static_cast<To>(roundToIntegral(value, mode.rounding)) + 0.0F;
    } else if constexpr (sizeof(From) < sizeof(float)) {
        return value;
    } else {
        return toWideFloat<To>(value, mode.rounding);
    }
}

template <typename To, typename From>
void castKernel(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars) {
    const KernelMode mode = KernelMode::of(scalars);
    for (size_t i = 0; i < count; ++i) {
        To value = convertElement<To>(loadElement<From>(src, i), mode);
        if constexpr (std::is_same_v<To, float>) value = withChipNan(value);
        storeElement(value, dst, i);
    }
}

}  // namespace belay::isa
