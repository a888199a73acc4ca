// The oracle is the definition: each code's value from its fields, and rounding as a choice between two neighbours.
#include "belay/narrow_float.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "numeric/convert.h"
#include "numeric/tiny_float.h"
#include "support/simd_sweep.h"

namespace belay {
namespace {

struct Format {
    const char* name;
    int exponentBits;
    int fractionBits;
    uint32_t largest;  // the code of the largest finite value; what follows it is infinity, or else NaN
    bool hasInfinity;
    double largestValue;  // as published
    float (*decode)(uint32_t);
    uint32_t (*encode)(double, Rounding);

    uint32_t sign() const { return 1U << (exponentBits + fractionBits); }
    // One code past the largest gives the value that an unbounded exponent would have.
    double magnitudeOf(uint32_t code) const {
        const int exponent = static_cast<int>(code >> fractionBits);
        const double fraction = std::ldexp(code & ((1U << fractionBits) - 1), -fractionBits);
        const int bias = (1 << (exponentBits - 1)) - 1;
        return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
    }
    bool isNan(uint32_t code) const { return (code & (sign() - 1)) > largest + (hasInfinity ? 1 : 0); }
    bool means(uint32_t code, float value) const {
        if (isNan(code)) return std::isnan(value);
        const uint32_t unsignedCode = code & (sign() - 1);
        return std::signbit(value) == (code >= sign()) &&
               std::abs(value) == (unsignedCode > largest ? INFINITY : magnitudeOf(unsignedCode));
    }
};

template <typename T>
Format formatOf(const char* name, int exponentBits, int fractionBits, uint32_t largest, bool hasInfinity,
                double largestValue) {
    return {name,
            exponentBits,
            fractionBits,
            largest,
            hasInfinity,
            largestValue,
            [](uint32_t code) { return T::decode(static_cast<typename T::Bits>(code)); },
            [](double value, Rounding rounding) -> uint32_t { return T::encode(value, rounding); }};
}

const Format kFormats[] = {formatOf<HalfFormat>("half", 5, 10, 0x7BFF, true, 65504),
                           formatOf<BFloat16Format>("bfloat16", 8, 7, 0x7F7F, true, 0x1.FEp127),
                           formatOf<Fp8E5M2Format>("e5m2", 5, 2, 0x7B, true, 57344),
                           formatOf<Fp8E4M3Format>("e4m3", 4, 3, 0x7E, false, 448)};
const std::pair<ElementType, const Format&> kBulkFormats[] = {{ElementType::Half, kFormats[0]},
                                                              {ElementType::BFloat16, kFormats[1]}};
constexpr Rounding kRoundings[] = {Rounding::NearestEven, Rounding::Down,       Rounding::Up,
                                   Rounding::NearestAway, Rounding::TowardZero, Rounding::ToOdd};

// Whether a magnitude that lies `position` of the way from code `low` to the next becomes the next.
bool roundsOutward(Rounding rounding, bool negative, uint32_t low, double position) {
    if (position == 0) return false;
    switch (rounding) {
        case Rounding::NearestEven:
            return position > 0.5 || (position == 0.5 && low % 2 == 1);
        case Rounding::NearestAway:
            return position >= 0.5;
        case Rounding::Down:
            return negative;
        case Rounding::Up:
            return !negative;
        case Rounding::ToOdd:
            return low % 2 == 0;
        default:
            return false;
    }
}

TEST(NarrowFloat, DecodesEveryCode) {
    for (const Format& format : kFormats) {
        EXPECT_EQ(format.magnitudeOf(format.largest), format.largestValue);
        for (uint32_t code = 0; code < 2 * format.sign(); ++code) {
            ASSERT_TRUE(format.means(code, format.decode(code))) << format.name << " code " << code;
        }
    }
}

TEST(NarrowFloat, RoundsBetweenEveryPairOfNeighboursInEveryMode) {
    for (const Format& format : kFormats) {
        for (uint32_t low = 0; low <= format.largest; ++low) {
            const double first = format.magnitudeOf(low);
            const double gap = format.magnitudeOf(low + 1) - first;
            for (const double position : {0.0, 0x1p-40, 0.5 - 0x1p-40, 0.5, 0.5 + 0x1p-40, 1 - 0x1p-40}) {
                for (const Rounding rounding : kRoundings) {
                    for (const bool negative : {false, true}) {
                        // Rounding to odd never overflows, even where the largest code is even.
                        const bool stays = rounding == Rounding::ToOdd && low == format.largest;
                        const uint32_t code =
                            low + (!stays && roundsOutward(rounding, negative, low, position) ? 1 : 0);
                        const double value = (negative ? -1 : 1) * (first + position * gap);
                        if (format.encode(value, rounding) == (code | (negative ? format.sign() : 0))) continue;
                        FAIL() << format.name << " mode " << static_cast<int>(rounding) << " of " << std::hexfloat
                               << value;
                    }
                }
            }
        }
    }
}

TEST(NarrowFloat, EncodesValuesFarOutOfRange) {
    for (const Format& format : kFormats) {
        for (const Rounding rounding : kRoundings) {
            SCOPED_TRACE(testing::Message() << format.name << " mode " << static_cast<int>(rounding));
            const bool overflows =
                rounding == Rounding::NearestEven || rounding == Rounding::NearestAway || rounding == Rounding::Up;
            EXPECT_EQ(format.encode(1e300, rounding), format.largest + (overflows ? 1 : 0));
            EXPECT_EQ(format.encode(-INFINITY, rounding), format.sign() | (format.largest + 1));
            EXPECT_TRUE(format.isNan(format.encode(NAN, rounding)));
            for (const double tiny : {1e-300, 5e-324}) {
                EXPECT_EQ(format.encode(tiny, rounding),
                          rounding == Rounding::Up || rounding == Rounding::ToOdd ? 1U : 0U);
            }
        }
    }
}

TEST(BulkConversion, WidensEveryCode) {
    std::vector<uint16_t> codes(65536);
    for (size_t i = 0; i < codes.size(); ++i) codes[i] = static_cast<uint16_t>(i);
    test::forEachSimdTarget([&] {
        for (const auto& [type, format] : kBulkFormats) {
            std::vector<float> values(codes.size());
            numeric::widenToFloat(type, codes.data(), values.data(), codes.size());
            for (const uint16_t code : codes)
                ASSERT_TRUE(format.means(code, values[code])) << format.name << " code " << code;
        }
    });
}

TEST(BulkConversion, NarrowsAroundEveryRoundingBoundary) {
    for (const auto& entry : kBulkFormats) {
        const Format& format = entry.second;
        std::vector<float> values;
        std::vector<uint32_t> expected;
        const auto add = [&](float value, uint32_t code) {
            values.insert(values.end(), {value, -value});
            expected.insert(expected.end(), {code, code | format.sign()});
        };
        for (uint32_t low = 0; low <= format.largest; ++low) {
            const auto exact = static_cast<float>(format.magnitudeOf(low));
            const auto middle = static_cast<float>((format.magnitudeOf(low) + format.magnitudeOf(low + 1)) / 2);
            for (const float value : {exact, std::nextafter(exact, INFINITY), std::nextafter(middle, 0.0F)})
                add(value, low);
            add(middle, low + low % 2);
            add(std::nextafter(middle, INFINITY), low + 1);
        }
        for (const float huge : {0x1.FFFFFEp127F, INFINITY}) add(huge, format.largest + 1);
        const size_t numbers = values.size();
        for (const uint32_t nan : {0x7F800001U, 0x7FC00000U, 0x7FFFFFFFU, 0xFF800001U, 0xFFFFFFFFU}) {
            values.push_back(std::bit_cast<float>(nan));
        }
        test::forEachSimdTarget([&] {
            std::vector<uint16_t> codes(values.size());
            numeric::narrowFromFloat(entry.first, values.data(), codes.data(), values.size());
            for (size_t i = 0; i < values.size(); ++i) {
                if (i < numbers ? codes[i] == expected[i] : format.isNan(codes[i])) continue;
                FAIL() << format.name << " of " << std::hexfloat << values[i] << " is " << codes[i];
            }
        });
    }
}

TEST(BulkConversion, TouchesExactlyCountElements) {
    test::forEachSimdTarget([] {
        for (size_t count = 0; count < 35; ++count) {
            std::vector<float> values(40);
            for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i + 1);
            std::vector<Half> halves(40, Half(-1));
            std::vector<float> back(40, -1);
            numeric::narrowFromFloat(values.data(), halves.data(), count);
            numeric::widenToFloat(halves.data(), back.data(), count);
            for (size_t i = 0; i < values.size(); ++i) {
                ASSERT_EQ(static_cast<float>(halves[i]), i < count ? values[i] : -1);
                ASSERT_EQ(back[i], i < count ? values[i] : -1);
            }
        }
    });
}

// The landmarks are those of "Ascend HiFloat8 Format for Deep Learning" and of the OCP microscaling formats.
TEST(TinyFloat, MatchesPublishedValuesAndRoundsToNearest) {
    using enum ElementType;
    struct Case {
        ElementType type;
        double value;
        uint8_t code;
        float decoded;
    };
    const Case cases[] = {{HiFloat8, 1, 0x08, 1},
                          {HiFloat8, 0x1p15, 0x6E, 0x1p15F},
                          {HiFloat8, 0x1p-15, 0x7E, 0x1p-15F},
                          {HiFloat8, 0x1p-16, 0x07, 0x1p-16F},
                          {HiFloat8, -0x1p-22, 0x81, -0x1p-22F},
                          {HiFloat8, 1.0625, 0x09, 1.125F},
                          {HiFloat8, -1e9, 0xEF, -INFINITY},
                          {HiFloat8, -1e-9, 0x00, 0},
                          {Fp4E2M1, 2.5, 4, 2},
                          {Fp4E2M1, 3.5, 6, 4},
                          {Fp4E2M1, -100, 15, -6},
                          {Fp4E2M1, 0.3, 1, 0.5F},
                          {Fp4E1M2, 9, 7, 1.75F},
                          {Fp4E1M2, -0.625, 10, -0.5F}};
    for (const Case& each : cases) {
        EXPECT_EQ(numeric::encodeTinyFloat(each.type, each.value), each.code) << each.value;
        EXPECT_EQ(numeric::decodeTinyFloat(each.type, each.code), each.decoded);
    }
    EXPECT_TRUE(std::isnan(numeric::decodeTinyFloat(HiFloat8, 0x80)));
    for (const ElementType type : {HiFloat8, Fp4E2M1, Fp4E1M2}) {
        for (unsigned code = 0; code < 1U << bitsOf(type); ++code) {
            EXPECT_EQ(numeric::encodeTinyFloat(type, numeric::decodeTinyFloat(type, static_cast<uint8_t>(code))), code);
        }
    }
}

// A type as the reference's tables give it.
struct Tiny {
    ElementType type;
    int fractionBits;
    int minExponent;  // of the normal numbers
    double largest;
    double overflow;  // `largest` where the type always saturates

    // The distance between the numbers around `magnitude`.
    double stepAt(double magnitude) const {
        const int exponent = std::max(std::ilogb(magnitude), minExponent);
        if (type != ElementType::HiFloat8) return std::ldexp(1.0, exponent - fractionBits);
        const int distance = std::abs(exponent);
        return std::ldexp(1.0, exponent - (exponent < -15 ? 0 : distance <= 3 ? 3 : distance <= 7 ? 2 : 1));
    }

    double rounded(double value, Rounding rounding) const {
        if (!std::isfinite(value)) return value;
        const double step = stepAt(std::abs(value));
        const double low = std::floor(std::abs(value) / step);
        const bool outward =
            roundsOutward(rounding, value < 0, static_cast<uint32_t>(low), std::abs(value) / step - low);
        const double magnitude = (low + (outward ? 1 : 0)) * step;
        const bool stops = rounding == Rounding::ToOdd || !roundsOutward(rounding, value < 0, 0, 0.75);
        return std::copysign(stops ? std::min(magnitude, largest) : magnitude, value);
    }

    bool holds(uint8_t code, double rounded, numeric::Overflow mode) const {
        const bool saturates = mode != numeric::Overflow::ToInfinity;
        double want = rounded;
        if (std::abs(want) > largest) want = std::copysign(saturates ? largest : overflow, want);
        if (std::isnan(rounded) && (bitsOf(type) == 4 || mode == numeric::Overflow::Saturate)) want = 0;
        if (type == ElementType::HiFloat8) want += 0;
        const float got = numeric::decodeTinyFloat(type, code);
        return std::isnan(want) ? std::isnan(got) : got == want && std::signbit(got) == std::signbit(want);
    }
};

const Tiny kHiFloat = {ElementType::HiFloat8, 0, -22, 0x1p15, INFINITY};
const Tiny kTinies[] = {kHiFloat,
                        {ElementType::Fp4E2M1, 1, 0, 6, 6},
                        {ElementType::Fp4E1M2, 2, 0, 1.75, 1.75},
                        {ElementType::Fp8E4M3, 3, -6, 448, NAN},
                        {ElementType::Fp8E5M2, 2, -14, 57344, INFINITY}};

TEST(TinyFloat, DecodesEveryCode) {
    std::vector<uint8_t> codes(256);
    std::iota(codes.begin(), codes.end(), 0);
    const auto decoded = [&](ElementType type, size_t count) {
        std::vector<float> floats(count);
        numeric::decodeTinyFloats(type, codes.data(), ElementType::Float, floats.data(), count);
        std::vector<BFloat16> narrow(count);
        numeric::decodeTinyFloats(type, codes.data(), ElementType::BFloat16, narrow.data(), count);
        for (size_t i = 0; i < count; ++i) EXPECT_TRUE(kFormats[1].means(narrow[i].bits, floats[i])) << i;
        return floats;
    };
    const auto e5m2 = decoded(ElementType::Fp8E5M2, 256);
    const auto e4m3 = decoded(ElementType::Fp8E4M3, 256);
    const auto scales = decoded(ElementType::Fp8E8M0, 256);
    for (int code = 0; code < 256; ++code) {
        EXPECT_TRUE(kFormats[2].means(code, e5m2[code]) && kFormats[3].means(code, e4m3[code])) << code;
        EXPECT_TRUE(code == 255 ? std::isnan(scales[code]) : scales[code] == std::ldexp(1.0F, code - 127)) << code;
    }
    const auto e2m1 = decoded(ElementType::Fp4E2M1, 511);
    const auto e1m2 = decoded(ElementType::Fp4E1M2, 511);
    for (size_t i = 0; i < 511; ++i) {
        const size_t nibble = (i / 2 >> (i % 2 * 4)) & 15;
        const float sign = nibble < 8 ? 1 : -1;
        EXPECT_EQ(e2m1[i], (sign * std::array{0.0F, 0.5F, 1.0F, 1.5F, 2.0F, 3.0F, 4.0F, 6.0F}[nibble % 8]));
        EXPECT_EQ(e1m2[i], sign * static_cast<float>(nibble % 8) / 4);
    }

    // The codes of HiFloat8 in order: after the subnormals, each exponent with its fractions.
    std::vector<float> magnitudes = {0, 0x1p-22, 0x1p-21, 0x1p-20, 0x1p-19, 0x1p-18, 0x1p-17, 0x1p-16};
    for (const int exponent : {0, 1,  -1, 2,  3,  -2, -3, 4,  5,  6,   7,   -4,  -5,  -6,  -7, 8,
                               9, 10, 11, 12, 13, 14, 15, -8, -9, -10, -11, -12, -13, -14, -15}) {
        const double first = std::ldexp(1.0, exponent);
        const double step = kHiFloat.stepAt(first);
        for (int i = 0; i * step < first; ++i) magnitudes.push_back(static_cast<float>(first + i * step));
    }
    magnitudes[0x6F] = INFINITY;
    const auto hiFloats = decoded(ElementType::HiFloat8, 256);
    for (size_t code = 0; code < 128; ++code) {
        EXPECT_EQ(hiFloats[code], magnitudes.at(code));
        EXPECT_TRUE(code == 0 ? std::isnan(hiFloats[128]) : hiFloats[128 + code] == -magnitudes[code]) << code;
    }
}

// Every half, every bfloat16, and the floats on either side of each bfloat16 that could be a number or a tie.
std::vector<float> everySource() {
    std::vector<float> values;
    for (uint32_t bits = 0; bits < 0x10000; ++bits) {
        values.push_back(Half::fromBits(static_cast<uint16_t>(bits)));
        values.push_back(std::bit_cast<float>(bits << 16));
        if (bits % 8 != 0) continue;
        for (const uint32_t beside : {(bits << 16) - 1, (bits << 16) + 1})
            values.push_back(std::bit_cast<float>(beside));
    }
    values.push_back(3);
    return values;
}

TEST(TinyFloat, EncodesEveryValueInEveryMode) {
    using enum numeric::Overflow;
    const std::vector<float> values = everySource();
    std::vector<uint8_t> codes(values.size());
    std::vector<double> rounded(values.size());
    for (const Tiny& tiny : kTinies) {
        for (const Rounding rounding : kRoundings) {
            // Where the fraction vanishes, HiFloat8 has no even and odd numbers.
            if (tiny.type == kHiFloat.type && (rounding == Rounding::NearestEven || rounding == Rounding::ToOdd))
                continue;
            for (size_t i = 0; i < values.size(); ++i) rounded[i] = tiny.rounded(values[i], rounding);
            for (const auto overflow : {ToInfinity, Saturate, SaturateKeepingNan}) {
                numeric::encodeTinyFloats(ElementType::Float, values.data(), tiny.type, codes.data(), values.size(),
                                          rounding, overflow);
                for (size_t i = 0; i < values.size(); ++i) {
                    const auto code =
                        static_cast<uint8_t>(bitsOf(tiny.type) == 4 ? codes[i / 2] >> (i % 2 * 4) : codes[i]);
                    if (tiny.holds(code, rounded[i], overflow)) continue;
                    FAIL() << values[i] << " to " << nameOf(tiny.type) << " in mode " << static_cast<int>(rounding);
                }
            }
        }
    }
}

TEST(TinyFloat, ScalesAreExponentFields) {
    for (const float value : everySource()) {
        const uint32_t field = (std::bit_cast<uint32_t>(value) >> 23) & 0xFF;
        const bool between = std::isnormal(value) && (std::bit_cast<uint32_t>(value) & 0x7FFFFF) != 0;
        ASSERT_EQ(numeric::encodeTinyFloat(ElementType::Fp8E8M0, value, Rounding::TowardZero),
                  std::isinf(value) ? 254 : field);
        if (between) {
            ASSERT_EQ(numeric::encodeTinyFloat(ElementType::Fp8E8M0, value, Rounding::Up), std::min(field + 1, 254U));
        }
    }
}

// The part of a step that is dropped, cut to 14 or 2 bits, must reach a threshold made of the source's last bits.
double hybrid(double value, bool fromHalf) {
    const int exponent = std::isnormal(value) ? std::ilogb(value) : 0;
    if (std::abs(exponent) <= 3 || exponent < -23) return kHiFloat.rounded(value, Rounding::NearestAway);
    const auto significand = static_cast<int>(std::ldexp(std::abs(value), (fromHalf ? 10 : 23) - exponent));
    const double threshold = fromHalf ? (significand % 2 == 1 ? 0.75 : 0.25) : significand % 16384 / 16384.0;
    const double step = kHiFloat.stepAt(std::abs(value));
    const double steps = std::abs(value) / step;
    return std::copysign((std::floor(steps) + (steps - std::floor(steps) >= threshold ? 1 : 0)) * step, value);
}

TEST(TinyFloat, RoundsHybridByTheSourcesLastBits) {
    std::vector<Half> halves(0x10000);
    std::vector<float> floats(halves.size());
    for (uint32_t i = 0; i < halves.size(); ++i) {
        halves[i] = Half::fromBits(static_cast<uint16_t>(i));
        floats[i] = std::bit_cast<float>(i << 16 | (i * 40503 & 0xFFFF));
    }
    std::vector<uint8_t> codes(halves.size());
    for (const auto overflow : {numeric::Overflow::ToInfinity, numeric::Overflow::Saturate}) {
        numeric::encodeHiFloatsHybrid(ElementType::Half, halves.data(), codes.data(), codes.size(), overflow);
        for (size_t i = 0; i < codes.size(); ++i)
            ASSERT_TRUE(kHiFloat.holds(codes[i], hybrid(halves[i], true), overflow)) << i;
        numeric::encodeHiFloatsHybrid(ElementType::Float, floats.data(), codes.data(), codes.size(), overflow);
        for (size_t i = 0; i < codes.size(); ++i)
            ASSERT_TRUE(kHiFloat.holds(codes[i], hybrid(floats[i], false), overflow)) << floats[i];
    }
}

}  // namespace
}  // namespace belay
