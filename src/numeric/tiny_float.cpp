#include "numeric/tiny_float.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numeric>

#include "numeric/convert.h"

namespace belay::numeric {
namespace {

// A prefix says how many bits the exponent takes. Those are its sign and its magnitude without the leading one.
double hiFloatMagnitude(unsigned code) {
    if (code < 0x08) return code == 0 ? 0 : std::ldexp(1.0, static_cast<int>(code) - 23);
    const int exponentBits = code >= 0x60 ? 4 : code >= 0x40 ? 3 : code >= 0x20 ? 2 : code >= 0x10 ? 1 : 0;
    const int fractionBits = std::min(3, 5 - exponentBits);
    const unsigned fraction = code & ((1U << fractionBits) - 1);
    int exponent = 0;
    if (exponentBits > 0) {
        const unsigned field = code >> fractionBits;
        const unsigned leading = 1U << (exponentBits - 1);
        const auto magnitude = static_cast<int>(leading | (field & (leading - 1)));
        exponent = (field & leading) != 0 ? -magnitude : magnitude;
    }
    return std::ldexp((1U << fractionBits) | fraction, exponent - fractionBits);
}

template <int bias, int fractionBits>
double binaryMagnitude(unsigned code) {
    const auto exponent = static_cast<int>(code >> fractionBits);
    const unsigned significand = (code & ((1U << fractionBits) - 1)) | (exponent != 0 ? 1U << fractionBits : 0);
    return std::ldexp(significand, std::max(exponent, 1) - bias - fractionBits);
}

double scaleMagnitude(unsigned code) { return std::ldexp(1.0, static_cast<int>(code) - 127); }

struct Definition {
    double (*magnitudeOf)(unsigned code);
    unsigned numbers;  // how many codes without the sign are finite
    uint8_t sign;
    uint8_t nan;  // the code that NaN becomes
    // Whether the next code in order of magnitude is what an overflow becomes.
    bool overflows;
    bool hasInfinity;
};

// In the order of ElementType.
constexpr Definition kDefinitions[] = {
    {binaryMagnitude<1, 1>, 8, 0x08, 0, false, false},      {binaryMagnitude<1, 2>, 8, 0x08, 0, false, false},
    {binaryMagnitude<7, 3>, 0x7F, 0x80, 0x7F, true, false}, {binaryMagnitude<15, 2>, 0x7C, 0x80, 0x7F, true, true},
    {scaleMagnitude, 0xFF, 0, 0xFF, false, false},          {hiFloatMagnitude, 0x7F, 0x80, 0x80, true, true},
};
constexpr size_t kTypes = std::size(kDefinitions);

constexpr size_t indexOf(ElementType type) {
    return static_cast<size_t>(type) - static_cast<size_t>(ElementType::Fp4E2M1);
}

class Format {
public:
    explicit Format(ElementType type)
        : is_(kDefinitions[indexOf(type)]), rungs_(is_.numbers + (is_.overflows ? 1 : 0)) {
        for (unsigned code = 0; code < rungs_; ++code) magnitudes_[code] = is_.magnitudeOf(code);
        std::iota(ascending_.begin(), ascending_.end(), 0);
        std::sort(ascending_.begin(), ascending_.begin() + rungs_,
                  [&](uint8_t a, uint8_t b) { return magnitudes_[a] < magnitudes_[b]; });
        for (unsigned code = 0; code < floats.size(); ++code) {
            floats[code] = decode(code & ((1U << bitsOf(type)) - 1));
            halves[code] = floats[code];
            bfloats[code] = floats[code];
        }
    }

    uint8_t encode(double value, Rounding rounding, Overflow overflow) const {
        const bool negative = std::signbit(value) && is_.sign != 0;
        const bool saturates = !is_.overflows || overflow != Overflow::ToInfinity;
        if (std::isnan(value)) {
            if (is_.nan == 0 || (is_.overflows && overflow == Overflow::Saturate)) return 0;
            return negative ? is_.nan | is_.sign : is_.nan;
        }
        const double magnitude = std::abs(value);
        const uint8_t* top = &ascending_[rungs_ - 1];
        const uint8_t* above = std::partition_point(ascending_.data() + 1, top,
                                                    [&](uint8_t code) { return magnitudes_[code] < magnitude; });
        const bool overflowing = is_.overflows && above == top;
        bool outward = goesOutward(magnitude, above[-1], *above, rounding, negative);
        if (overflowing) {
            // As in IEEE 754, a mode that rounds inward, or to odd, stops at the largest number.
            const bool stops = rounding == Rounding::TowardZero || rounding == Rounding::ToOdd ||
                               rounding == (negative ? Rounding::Up : Rounding::Down);
            outward = !saturates && (std::isinf(value) || (outward && !stops));
        }
        const uint8_t code = outward ? *above : above[-1];
        // HiFloat8 has one zero: the other is its NaN.
        return negative && (code != 0 || is_.nan != is_.sign) ? code | is_.sign : code;
    }

    std::array<float, 256> floats{};
    std::array<belay::Half, 256> halves{};
    std::array<belay::BFloat16, 256> bfloats{};

private:
    float decode(unsigned code) const {
        const unsigned unsignedCode = code & ~unsigned{is_.sign};
        auto magnitude = static_cast<float>(magnitudes_[unsignedCode]);
        if (is_.overflows && unsignedCode == ascending_[rungs_ - 1]) magnitude = is_.hasInfinity ? INFINITY : NAN;
        if (unsignedCode >= rungs_) magnitude = NAN;
        if (is_.nan != 0 && code == is_.nan) return NAN;
        return code != unsignedCode ? -magnitude : magnitude;
    }

    bool goesOutward(double magnitude, uint8_t below, uint8_t above, Rounding rounding, bool negative) const {
        if (magnitude <= magnitudes_[below]) return false;
        if (magnitude >= magnitudes_[above]) return true;
        const double middle = (magnitudes_[below] + magnitudes_[above]) / 2;
        switch (rounding) {
            case Rounding::NearestEven:
                return magnitude > middle || (magnitude == middle && below % 2 == 1);
            case Rounding::NearestAway:
                return magnitude >= middle;
            case Rounding::ToOdd:
                return below % 2 == 0;
            default:
                return rounding == (negative ? Rounding::Down : Rounding::Up);
        }
    }

    Definition is_;
    unsigned rungs_;  // the numbers and the code for overflow, which counts as the number that it would be
    std::array<double, 256> magnitudes_{};
    std::array<uint8_t, 256> ascending_{};
};

const Format& formatOf(ElementType type) {
    static const Format kFormats[kTypes] = {Format(ElementType::Fp4E2M1), Format(ElementType::Fp4E1M2),
                                            Format(ElementType::Fp8E4M3), Format(ElementType::Fp8E5M2),
                                            Format(ElementType::Fp8E8M0), Format(ElementType::HiFloat8)};
    return kFormats[indexOf(type)];
}

// No type has more than 3 fraction bits, so a float's code depends on its sign, its exponent, its first 4 fraction
// bits, and whether any other is set.
class Encoder {
public:
    static const Encoder& of(ElementType type, Rounding rounding, Overflow overflow) {
        constexpr size_t kRoundings = static_cast<size_t>(Rounding::ToOdd) + 1;
        constexpr size_t kOverflows = static_cast<size_t>(Overflow::SaturateKeepingNan) + 1;
        static Encoder encoders[kTypes][kRoundings][kOverflows];
        Encoder& encoder = encoders[indexOf(type)][static_cast<size_t>(rounding)][static_cast<size_t>(overflow)];
        std::call_once(encoder.filled_, [&] {
            for (uint32_t key = 0; key < encoder.codes_.size(); ++key)
                encoder.codes_[key] = formatOf(type).encode(std::bit_cast<float>(key << kDropped), rounding, overflow);
        });
        return encoder;
    }

    uint8_t operator()(float value) const {
        const auto bits = std::bit_cast<uint32_t>(value);
        return codes_[bits >> kDropped | ((bits & ((1U << kDropped) - 1)) != 0 ? 1 : 0)];
    }

private:
    static constexpr int kDropped = 18;

    std::once_flag filled_;
    std::array<uint8_t, size_t{1} << (32 - kDropped)> codes_{};
};

template <typename Wide>
void lookUp(const std::array<Wide, 256>& values, bool nibbles, const uint8_t* codes, void* to, size_t count) {
    const auto store = [&](size_t i, unsigned code) {
        std::memcpy(static_cast<std::byte*>(to) + i * sizeof(Wide), &values[code], sizeof(Wide));
    };
    if (nibbles) {
        for (size_t i = 0; i < count; ++i) store(i, codes[i / 2] >> (i % 2 * 4));
    } else {
        for (size_t i = 0; i < count; ++i) store(i, codes[i]);
    }
}

// Calls visit(floats, first, count) on pieces of even length, but for the last. A zero follows each piece.
template <typename Visit>
void asFloats(ElementType wide, const void* from, size_t count, const Visit& visit) {
    constexpr size_t kPiece = 256;
    float floats[kPiece + 1];
    for (size_t first = 0; first < count; first += kPiece) {
        const size_t length = std::min(kPiece, count - first);
        widenToFloat(wide, static_cast<const std::byte*>(from) + bytesOf(wide, first), floats, length);
        floats[length] = 0;
        visit(floats, first, length);
    }
}

// The number of HiFloat8 that CAST_HYBRID takes for `value`, or `value` where that mode rounds to nearest.
float hybridChoice(float value, bool fromHalf) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const int exponent = static_cast<int>((bits >> 23) & 0xFF) - 127;
    if (std::abs(exponent) < 4 || exponent > 15 || exponent < -23) return value;
    // At 2^-23 the leading one is dropped too.
    const int kept = exponent == -23 ? -1 : exponent < -15 ? 0 : std::abs(exponent) < 8 ? 2 : 1;
    const int thresholdBits = fromHalf ? 2 : 14;
    const uint32_t threshold = fromHalf ? ((bits >> 12) & 2) | 1 : bits & 0x3FFF;
    const uint32_t lastPlace = 1U << (23 - kept);
    const uint32_t significand = (bits & 0x7FFFFF) | 0x800000;
    const uint32_t dropped = significand & (lastPlace - 1);
    const uint32_t chosen =
        significand - dropped + (dropped >> (23 - kept - thresholdBits) >= threshold ? lastPlace : 0);
    const auto unit = std::bit_cast<float>((bits & 0xFF800000) - (23U << 23));
    return static_cast<float>(chosen) * unit;
}

}  // namespace

const std::array<float, 256>& tinyFloatValues(ElementType type) { return formatOf(type).floats; }

uint8_t encodeTinyFloat(ElementType type, double value, Rounding rounding, Overflow overflow) {
    return formatOf(type).encode(value, rounding, overflow);
}

uint8_t encodeTinyFloat(ElementType type, double value) {
    return encodeTinyFloat(type, value, type == ElementType::HiFloat8 ? Rounding::NearestAway : Rounding::NearestEven);
}

void decodeTinyFloats(ElementType type, const void* from, ElementType wide, void* to, size_t count) {
    const Format& format = formatOf(type);
    const auto* codes = static_cast<const uint8_t*>(from);
    const bool nibbles = bitsOf(type) == 4;
    if (wide == ElementType::Half) return lookUp(format.halves, nibbles, codes, to, count);
    if (wide == ElementType::BFloat16) return lookUp(format.bfloats, nibbles, codes, to, count);
    lookUp(format.floats, nibbles, codes, to, count);
}

void encodeTinyFloats(ElementType wide, const void* from, ElementType type, void* to, size_t count, Rounding rounding,
                      Overflow overflow) {
    const Encoder& encode = Encoder::of(type, rounding, overflow);
    asFloats(wide, from, count, [&](const float* floats, size_t first, size_t length) {
        uint8_t* codes = static_cast<uint8_t*>(to) + bytesOf(type, first);
        if (bitsOf(type) == 4) {
            for (size_t i = 0; i < length; i += 2)
                codes[i / 2] = static_cast<uint8_t>(encode(floats[i]) | encode(floats[i + 1]) << 4);
        } else {
            for (size_t i = 0; i < length; ++i) codes[i] = encode(floats[i]);
        }
    });
}

void encodeHiFloatsHybrid(ElementType wide, const void* from, void* to, size_t count, Overflow overflow) {
    const Encoder& encode = Encoder::of(ElementType::HiFloat8, Rounding::NearestAway, overflow);
    asFloats(wide, from, count, [&](const float* floats, size_t first, size_t length) {
        for (size_t i = 0; i < length; ++i)
            static_cast<uint8_t*>(to)[first + i] = encode(hybridChoice(floats[i], wide == ElementType::Half));
    });
}

}  // namespace belay::numeric
