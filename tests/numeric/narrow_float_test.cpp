// The oracle is the definition: each code's value from its fields, and rounding as a choice between two neighbours.
#include "belay/narrow_float.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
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

}  // namespace
}  // namespace belay
