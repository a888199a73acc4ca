#include <fmt/core.h>

#include "belay/ascendc/system.h"
#include "belay/ascendc/tiny_float.h"
#include "belay/ascendc/vector_cast.h"
#include "machine/elementwise/sweep.h"
#include "support/compare.h"

namespace belay::test {
namespace {

using namespace AscendC;
using device::Operand;
using device::VectorCall;
using enum RoundMode;
using Modes = std::vector<RoundMode>;

const Modes kExact = {CAST_NONE};
const Modes kRounding = {CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC};
const Modes kAny = {CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC};
const Modes kAnyOrOdd = {CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD};

struct CastRow {
    Type src;
    Modes modes;
    std::vector<Type> onBoth;
    std::vector<Type> onDav3510 = {};
};

const CastRow kCasts[] = {
    {Type::Int4, kExact, {Type::Half}, {Type::Int16, Type::BFloat16}},
    {Type::Int8, kExact, {Type::Half}, {Type::Int16, Type::Int32}},
    {Type::Uint8, kExact, {Type::Half}, {Type::Uint16, Type::Uint32}},
    {Type::Fp8E4M3, kExact, {}, {Type::Float}},
    {Type::Fp8E5M2, kExact, {}, {Type::Float}},
    {Type::Int16, kExact, {Type::Float}, {Type::Int4, Type::Uint8, Type::Int32, Type::Uint32}},
    {Type::Int16, kAny, {Type::Half}},
    {Type::Uint16, kExact, {}, {Type::Uint8, Type::Uint32}},
    {Type::Half, kExact, {Type::Float}},
    {Type::Half, kAny, {Type::Int4, Type::Int8, Type::Uint8}},
    {Type::Half, kRounding, {Type::Int16, Type::Int32}, {Type::BFloat16}},
    {Type::BFloat16, kExact, {Type::Float}},
    {Type::BFloat16, kRounding, {Type::Int32}, {Type::Half}},
    {Type::Int32, kExact, {Type::Int16, Type::Int64}, {Type::Uint8, Type::Uint16}},
    {Type::Int32, kAny, {Type::Float}},
    {Type::Uint32, kExact, {}, {Type::Uint8, Type::Int16, Type::Uint16}},
    {Type::Float, {CAST_RINT}, {}, {Type::Fp8E4M3, Type::Fp8E5M2}},
    {Type::Float, kRounding, {Type::Int16, Type::Int32, Type::Int64, Type::BFloat16, Type::Float}},
    {Type::Float, kAnyOrOdd, {Type::Half}},
    {Type::Int64, kExact, {Type::Int32}},
    {Type::Int64, kRounding, {Type::Float}, {Type::Double}},
    {Type::Double, {CAST_TRUNC}, {}, {Type::Int32, Type::Int64}},
    {Type::Double, kRounding, {}, {Type::BFloat16, Type::Float}},
};

Sweep::Call erased(RoundMode mode) {
    return [mode](const VectorCall& call, const Operand* operands) {
        device::cast(device::with({{}, mode}, call), operands[0], operands[1]);
    };
}

// `flipped` turns both saturation flags away from their defaults.
Sweep sweepOf(Type dst, Type src, const RoundMode& mode, bool flipped = false) {
    return {dst, src, [=, &mode](Exact value, Exact, Exact) {
                if (dst == src) return integral(value, mode) + 0;
                return fitted(dst, value, formatOf(dst).integer() != flipped, mode);
            }};
}

void checkEveryPair(Device device, std::span<const Layout> layouts, bool everyMode, bool flipped = false) {
    const bool newer = device.soc->arch->id == Arch::Dav3510;
    EXPECT_TRUE(device.runs([&] {
        if (flipped) SetSaturationFlag<SaturationMode::FLOAT>(true);
        if (flipped) SetSaturationFlag<SaturationMode::CAST>(false);
        for (const CastRow& row : kCasts) {
            std::vector<Type> targets = row.onBoth;
            if (newer) targets.insert(targets.end(), row.onDav3510.begin(), row.onDav3510.end());
            for (const Type dst : targets) {
                RoundMode mode{};
                Sweep sweep = sweepOf(dst, row.src, mode, flipped);
                for (size_t i = everyMode ? 0 : row.modes.size() - 1; i < row.modes.size(); ++i) {
                    mode = row.modes[i];
                    SCOPED_TRACE(
                        fmt::format("{} to {} in mode {}", nameOf(row.src), nameOf(dst), static_cast<int>(mode)));
                    for (const Layout& layout : layouts) sweep.check(layout, erased(mode));
                }
            }
        }
    }));
}

TEST(Cast, RoundsEveryPairInEveryModeOnEveryTarget) {
    withEveryKernelSet([] {
        for (const Arch arch : kArchs) checkEveryPair(unwatched(arch), kCounted, true);
    });
}

TEST(Cast, ObeysTheSaturationFlags) { checkEveryPair(unwatched(Arch::Dav3510), kCounted, true, true); }

TEST(Cast, SaturatesOnceTheFlagsNoLongerRule) {
    EXPECT_TRUE(Device(Arch::Dav3510).runs([] {
        const auto narrowed = [] {
            poke(tensorAt<float>(1024), std::vector{-1e6F});
            Cast(tensorAt<half>(0), tensorAt<float>(1024), CAST_RINT, 1);
            return static_cast<float>(peek(tensorAt<half>(0), 1)[0]);
        };
        EXPECT_EQ(GetSaturationStrategy(), OverrideStrategy::USE_GLOBAL);
        EXPECT_EQ(narrowed(), -INFINITY);
        SetSaturationStrategy<OverrideStrategy::USE_API>();
        EXPECT_EQ(narrowed(), -65504);
    }));
}

TEST(Cast, FollowsMasksAndStrides) { checkEveryPair(Device(), kMasked, false); }

TEST(Cast, TakesItsMaskFromTheWiderType) {
    const RoundMode mode = CAST_CEIL;
    EXPECT_TRUE(Device().runs([&] {
        for (const Layout& layout : {kMasked[2], kMasked[3]}) {
            sweepOf(Type::Int32, Type::Half, mode).check(layout, [&](const VectorCall& call, const Operand* operands) {
                Cast(tensorAt<int32_t>(0), tensorAt<half>(operands[1].address), mode, maskOf(call), call.lanes.repeats,
                     unaryParams(call));
            });
        }
    }));
}

template <typename To, typename From>
std::vector<To> converted(const std::vector<From>& values, RoundMode mode, Arch arch = Arch::Dav2201,
                          uint32_t srcAddress = 1024) {
    std::vector<To> result;
    EXPECT_TRUE(Device(arch).runs([&] {
        poke(tensorAt<From>(srcAddress), values);
        Cast(tensorAt<To>(0), tensorAt<From>(srcAddress), mode, values.size());
        result = peek(tensorAt<To>(0), values.size());
    }));
    return result;
}

TEST(Cast, GivesTheExamplesOfTheReference) {
    const bool roundsUp[] = {false, false, false, true, true, false, true};
    for (const RoundMode mode : kAnyOrOdd) {
        const float expected = roundsUp[static_cast<int>(mode)] ? 0.5F + 0x1p-11F : 0.5F;
        EXPECT_TRUE(near(converted<half, float>({0.5F + 0x1p-12F}, mode), std::vector{expected}, 0));
    }
    EXPECT_EQ((converted<float, int32_t>({(1 << 25) + 3}, CAST_FLOOR)), std::vector{0x1p25F});
    EXPECT_EQ((converted<float, int64_t>({(1L << 35) + (1 << 12) + (1 << 11)}, CAST_ROUND)),
              std::vector{0x1p35F + 0x1p13F});
    EXPECT_EQ((converted<int8_t, half>({127.5, -1.5}, CAST_ROUND)), (std::vector<int8_t>{127, -2}));
}

TEST(Cast, ConvertsBothPartsOfComplexNumbers) {
    EXPECT_TRUE(sameBits(converted<complex32, complex64>({{2049, -1}, {3, -2049}}, CAST_CEIL, Arch::Dav3510),
                         {{2050, -1}, {3, -2048}}));
}

// The conversions themselves are checked over all values in tests/numeric.
TEST(Cast, ReachesTheTinyFloats) {
    constexpr Arch kArch = Arch::Dav3510;
    const std::vector<bfloat16_t> values = {2.5, -0.3, 100, -1.25};
    const std::pair<RoundMode, std::vector<float>> pairs[] = {{CAST_RINT, {2, -0.5, 6, -1}},
                                                              {CAST_FLOOR, {2, -0.5, 6, -1.5}},
                                                              {CAST_CEIL, {3, -0.0, 6, -1}},
                                                              {CAST_ROUND, {3, -0.5, 6, -1.5}},
                                                              {CAST_TRUNC, {2, -0.0, 6, -1}}};
    EXPECT_TRUE(Device(kArch).runs([&] {
        const auto wide = tensorAt<bfloat16_t>(0);
        for (const auto& [mode, expected] : pairs) {
            poke(wide, values);
            Cast(tensorAt<fp4x2_e2m1_t>(1024), wide, mode, 4);
            Cast(wide, tensorAt<fp4x2_e2m1_t>(1024), CAST_NONE, 4);
            EXPECT_TRUE(near(peek(wide, 4), expected, 0));
        }
        // Only the second pair is on.
        poke(wide, values);
        poke(tensorAt<uint8_t>(1024), std::vector{0x21, 0});
        const uint64_t mask[] = {0xC, 0};
        Cast(tensorAt<fp4x2_e1m2_t>(1024), wide, CAST_RINT, mask, 1, {1, 1, 2, 8});
        Cast(wide, tensorAt<fp4x2_e1m2_t>(1024), CAST_NONE, 4);
        EXPECT_TRUE(near(peek(wide, 4), std::vector{0.25F, 0.5F, 1.75F, -1.25F}, 0));
    }));

    const auto roundTrip = [](auto value, RoundMode mode) {
        using T = decltype(value);
        return static_cast<float>(converted<T>(converted<hifloat8_t, T>({value}, mode, kArch), CAST_NONE, kArch)[0]);
    };
    EXPECT_EQ(roundTrip(17.0F, CAST_ROUND), 16);
    EXPECT_EQ(roundTrip(17.0F, CAST_HYBRID), 20);
    EXPECT_EQ(roundTrip(half(-18), CAST_ROUND), -20);
    EXPECT_EQ(roundTrip(half(18 + 0x1p-6), CAST_HYBRID), 16);
    EXPECT_EQ(Cast(hifloat8_t{0x2E}), 14);
    EXPECT_EQ(ToFloat(fp4x2_e2m1_t{0x1F}), -6);
    EXPECT_TRUE(Device(kArch).faults(Kind::BadParameter, "pairs", [] {
        Cast(tensorAt<fp4x2_e2m1_t>(1024), tensorAt<bfloat16_t>(0), CAST_RINT, 7);
    }));
}

TEST(Cast, WidensOneRepeatInPlace) {
    std::vector<half> values(61);
    for (size_t i = 0; i < values.size(); ++i) values[i] = i + 1;
    EXPECT_TRUE(near(converted<float, half>(values, CAST_NONE, Arch::Dav2201, 0), values, 0));
}

TEST(Dequantize, ScalesWordsToHalves) {
    constexpr Exact kScale = 0.0625L * 3;
    const auto scaled = [=](Exact value) {
        return fitted(Type::Half, fitted(Type::Float, fitted(Type::Float, value, false) * kScale, false), false);
    };
    const auto src = [] { return tensorAt<int32_t>(Sweep::kOperandBytes); };
    EXPECT_TRUE(Device().runs([&] {
        SetDeqScale(half(kScale));
        Sweep plain{Type::Half, Type::Int32, [&](Exact value, Exact, Exact) { return scaled(value); }};
        plain.check(kMasked[3], erased(CAST_CEIL));
        plain.check(kCounted[1], [&](const VectorCall& call, const Operand*) {
            CastDeq(tensorAt<half>(0), src(), call.lanes.mask[0]);
        });
        Sweep summed{Type::Half, Type::Int32, [&](Exact a, Exact b, Exact) {
                         return scaled(std::max(fitted(Type::Int32, a + b, false), 0.0L));
                     }};
        summed.check(kCounted[1], [&](const VectorCall& call, const Operand* operands) {
            AddDeqRelu(tensorAt<half>(0), src(), tensorAt<int32_t>(operands[2].address), call.lanes.mask[0]);
        });
        summed.check(kMasked[2], [&](const VectorCall& call, const Operand* operands) {
            AddDeqRelu<true>(tensorAt<half>(0), src(), tensorAt<int32_t>(operands[2].address), maskOf(call), 2,
                             {2, 0, 3, 17, 1, 5});
        });
    }));
}

TEST(Dequantize, WritesHalfOfEachBlock) {
    constexpr int kCount = 150;
    std::vector<int16_t> values(256);
    for (int i = 0; i < 256; ++i) values[i] = static_cast<int16_t>(i * 37 % 1400 - 700);
    VdeqInfo info;
    for (int i = 0; i < 16; ++i) {
        info.vdeqScale[i] = 0.125F * static_cast<float>(i + 1);
        info.vdeqOffset[i] = static_cast<int16_t>(30 * i - 220);
        info.vdeqSignMode[i] = true;
    }
    const auto quantized = [](double product, int offset, int lowest) {
        return static_cast<uint8_t>(std::clamp(
            static_cast<int>(std::clamp(std::nearbyint(product), -256.0, 255.0)) + offset, lowest, lowest + 255));
    };
    std::vector<uint8_t> expected(512, 9);
    for (int i = 0; i < kCount; ++i) expected[i / 16 * 32 + i % 16] = quantized(values[i] * 0.5, 40, 0);
    for (const int lane : {0, 5, 17, 127}) {
        for (const int i : {lane, lane + 128}) {
            expected[i / 16 * 32 + 16 + i % 16] =
                quantized(values[i] * info.vdeqScale[i % 16], info.vdeqOffset[i % 16], -128);
        }
    }
    for (const Arch arch : kArchs) {
        EXPECT_TRUE(Device(arch).runs([&] {
            const auto src = tensorAt<int16_t>(1024);
            poke(tensorAt<uint8_t>(0), std::vector<uint8_t>(512, 9));
            poke(src, values);
            // The register keeps 10 bits of the fraction.
            SetDeqScale(0.5F + 0x1.8p-12F, 40, false);
            CastDequant<uint8_t, int16_t, false, false>(tensorAt<uint8_t>(0), src, kCount);
            SetDeqScale(tensorAt<uint64_t>(2048), info);
            const uint64_t mask[] = {1 | 1 << 5 | 1 << 17, uint64_t{1} << 63};
            CastDequant(tensorAt<int8_t>(0), src, mask, 2, {});
            EXPECT_TRUE(sameBits(peek(tensorAt<uint8_t>(0), 512), expected));
        }));
    }
}

TEST(Saturation, StartsWithInfinitiesAndClampedCasts) {
    EXPECT_TRUE(Device().runs([] {
        EXPECT_FALSE(GetSaturationFlag<SaturationMode::FLOAT>());
        EXPECT_FALSE(GetSaturationFlag<SaturationMode::INT>());
        EXPECT_TRUE(GetSaturationFlag<SaturationMode::CAST>());
    }));
}

TEST(Cast, RefusesWhatTheChipDoes) {
    const auto halves = [] { return tensorAt<half>(0); };
    const auto floats = [] { return tensorAt<float>(1024); };
    Device device;
    EXPECT_TRUE(device.faults(Kind::Unsupported, "Cast does not support float to int8_t on dav-2201",
                              [&] { Cast(tensorAt<int8_t>(0), floats(), CAST_RINT, 8); }));
    EXPECT_TRUE(device.faults(Kind::Unsupported, "CAST_RINT from half to float",
                              [&] { Cast(floats(), halves(), CAST_RINT, 8); }));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "255", [&] { Cast(floats(), halves(), UNKNOWN, 8); }));
    EXPECT_TRUE(
        device.faults(Kind::BadParameter, "pairs", [&] { Cast(tensorAt<int4b_t>(1024), halves(), CAST_RINT, 7); }));
    EXPECT_TRUE(device.faults(Kind::Unsupported, "float to half", [&] { CastDequant(halves(), floats(), 8); }));
    EXPECT_TRUE(
        device.faults(Kind::Misaligned, "dst", [&] { CastDequant(tensorAt<int8_t>(16), tensorAt<int16_t>(1024), 8); }));
    EXPECT_TRUE(device.faults(Kind::Unsupported, "FLOAT8", [] { SetSaturationFlag<SaturationMode::FLOAT8>(true); }));
    EXPECT_TRUE(Device(Arch::Dav3510).faults(Kind::Unsupported, "double with a mask", [&] {
        Cast(floats(), tensorAt<double>(0), CAST_RINT, 8, 1, {});
    }));
}

}  // namespace
}  // namespace belay::test
