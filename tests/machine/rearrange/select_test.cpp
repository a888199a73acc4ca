#include "belay/ascendc/vector_select.h"
#include "image.h"

namespace belay::test {
namespace {

using namespace AscendC;
using device::Strides;

template <typename T>
bool holds(CMPMODE mode, T a, T b) {
    const bool truths[] = {a<b, a> b, a == b, a <= b, a >= b, a != b};
    return truths[static_cast<int>(mode)];
}

template <typename T>
Image comparable(Arch arch) {
    Image image(arch);
    for (const uint32_t address : {kSrc, kSecond}) image.setNumbers<T>(address, 3072 / sizeof(T), 2, 0.5);
    if constexpr (!std::is_integral_v<T>) image.set(kSrc, 5, T(NAN));
    return image;
}

void expectBits(Image& image, size_t count, const std::function<bool(uint32_t)>& bit) {
    for (uint32_t first = 0; first < count; first += 8) {
        uint8_t byte = 0;
        for (uint32_t i = 0; i < 8 && first + i < count; ++i) byte |= (bit(first + i) ? 1 : 0) << i;
        image.expect(kDst, first / 8, byte);
    }
}

template <typename T>
void checkCompareCount(Arch arch, CMPMODE mode) {
    const size_t compared = arch == Arch::Dav2201 ? 256 : 301;
    Image image = comparable<T>(arch);
    expectBits(image, compared,
               [&](uint32_t i) { return holds(mode, image.get<T>(kSrc, i), image.get<T>(kSecond, i)); });
    EXPECT_TRUE(image.matchesAfter([&] { Compare(ub<uint8_t>(kDst), ub<T>(kSrc), ub<T>(kSecond), mode, 301); }));
    expectBits(image, compared, [&](uint32_t i) { return holds(mode, image.get<T>(kSrc, i), T(1)); });
    EXPECT_TRUE(image.matchesAfter([&] { CompareScalar(ub<uint8_t>(kDst), ub<T>(kSrc), T(1), mode, 301); }));
}

template <typename T>
void checkCompareMask(Arch arch, const Masking& masking, Strides strides) {
    constexpr uint32_t kLanes = 256 / sizeof(T);
    const bool whole = arch == Arch::Dav2201;
    Image image = comparable<T>(arch);
    expectBits(image, kLanes * (whole ? masking.repeatTime : masking.repeats(kLanes)), [&](uint32_t i) {
        return (whole || masking.isOn(i / kLanes, i % kLanes, kLanes)) &&
               image.get<T>(kSrc + laneAt(strides, i / kLanes, i % kLanes, sizeof(T))) >= image.get<T>(kSecond, i);
    });
    EXPECT_TRUE(image.matchesAfter([&] {
        Compare(ub<uint8_t>(kDst), ub<T>(kSrc), ub<T>(kSecond), CMPMODE::GE, masking.argument(), masking.repeatTime,
                BinaryRepeatParams(1, strides.block, 1, 8, strides.repeat, 8));
    }));
}

TEST(Compare, EveryModeAndType) {
    for (int i = 0; i < 6; ++i) {
        const auto mode = static_cast<CMPMODE>(i);
        checkCompareCount<half>(Arch::Dav2201, mode);
        checkCompareCount<float>(Arch::Dav2201, mode);
        checkCompareCount<int32_t>(mode == CMPMODE::EQ ? Arch::Dav2201 : Arch::Dav3510, mode);
        checkCompareCount<int8_t>(Arch::Dav3510, mode);
        checkCompareCount<uint64_t>(Arch::Dav3510, mode);
    }
    sweep(checkCompareMask<half>);
    sweep(checkCompareMask<float>);
}

template <typename T>
void checkSelect(Arch arch, const Masking& masking, Strides strides) {
    constexpr uint32_t kLanes = 256 / sizeof(T);
    const BinaryRepeatParams params(strides.block, 1, strides.block, strides.repeat, 9, strides.repeat);
    const T scalar = 2.5;
    const auto dst = ub<T>(kDst);
    const auto bits = ub<uint8_t>(kWork);
    const auto held = ub<uint32_t>(kWork + 1024);
    for (const SELMODE mode :
         {SELMODE::VSEL_CMPMASK_SPR, SELMODE::VSEL_TENSOR_SCALAR_MODE, SELMODE::VSEL_TENSOR_TENSOR_MODE}) {
        const bool withScalar = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE;
        const bool repeatsBits = mode == SELMODE::VSEL_CMPMASK_SPR;
        Image image(arch);
        image.set(kWork + 1024, 0, kWork);
        if (withScalar) image.set(kWork + 1024, 0, scalar);
        masking.forEachLane(kLanes, [&](uint32_t repeat, uint32_t lane) {
            const size_t at = laneAt(strides, repeat, lane, sizeof(T));
            const T other = withScalar ? scalar : image.get<T>(kSecond + at);
            const bool first = bitAt(image, kWork, (repeatsBits ? 0 : repeat * kLanes) + lane);
            image.expect(kDst + at, 0, first ? image.get<T>(kSrc + laneAt({1, 9}, repeat, lane, sizeof(T))) : other);
        });
        EXPECT_TRUE(image.matchesAfter([&] {
            if (withScalar)
                return Select(dst, bits, ub<T>(kSrc), scalar, mode, masking.argument(), masking.repeatTime, params);
            Select(dst, bits, ub<T>(kSrc), ub<T>(kSecond), mode, masking.argument(), masking.repeatTime, params);
        })) << "mode "
            << static_cast<int>(mode);
        if (masking.form != Masking::Bits) continue;
        EXPECT_TRUE(image.matchesAfter([&] {
            SetCmpMask(repeatsBits ? ub<uint32_t>(kWork) : held);
            SetVectorMask<T>(masking.mask[1], masking.mask[0]);
            if (withScalar) return Select(dst, bits, ub<T>(kSrc), masking.repeatTime, params);
            if (repeatsBits)
                return Select<T, SELMODE::VSEL_CMPMASK_SPR>(dst, ub<T>(kSrc), ub<T>(kSecond), masking.repeatTime,
                                                            params);
            Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(dst, ub<T>(kSrc), ub<T>(kSecond), masking.repeatTime, params);
        })) << "by register, mode "
            << static_cast<int>(mode);
    }
}

template <typename T>
void checkSelectCount(Arch arch) {
    Image image(arch);
    for (uint32_t i = 0; i < 301; ++i) image.expect(kSrc, i, image.get<T>(bitAt(image, kWork, i) ? kSrc : kSecond, i));
    EXPECT_TRUE(image.matchesAfter([&] {
        Select(ub<T>(kSrc), ub<uint64_t>(kWork), ub<T>(kSrc), ub<T>(kSecond), SELMODE::VSEL_TENSOR_TENSOR_MODE, 301);
    }));
}

TEST(Select, EveryMode) {
    sweep(checkSelect<half>);
    sweep(checkSelect<float>);
    checkSelectCount<float>(Arch::Dav2201);
    checkSelectCount<int8_t>(Arch::Dav3510);
    checkSelectCount<int64_t>(Arch::Dav3510);
}

TEST(Select, ByAComparisonInTheRegister) {
    Image image = comparable<half>(Arch::Dav2201);
    const auto less = [&](uint32_t i) { return image.get<half>(kSrc, i) < image.get<half>(kSecond, i); };
    expectBits(image, 128, less);
    for (uint32_t i = 0; i < 128; ++i) image.expect(kWork, i, image.get<half>(less(i) ? kSrc : kSecond, i));
    EXPECT_TRUE(image.matchesAfter([&] {
        Compare(ub<half>(kSrc), ub<half>(kSecond), CMPMODE::LT, 128, {});
        GetCmpMask(ub<uint8_t>(kDst));
        Select<half, SELMODE::VSEL_CMPMASK_SPR>(ub<half>(kWork), ub<half>(kSrc), ub<half>(kSecond), 1, {});
    }));
}

TEST(Select, ScalarMayComeFirstOrFromATensorOnDav3510) {
    static constexpr BinaryConfig kFirst{0};
    Image image = comparable<float>(Arch::Dav3510);
    image.set(kSecond, 3, 0.25F);
    const auto above = [&](uint32_t i) { return 0.25F < image.get<float>(kSrc, i); };
    expectBits(image, 77, above);
    for (uint32_t i = 0; i < 77; ++i) image.expect(kWork, i, above(i) ? 0.25F : image.get<float>(kSrc, i));
    const auto bits = ub<uint8_t>(kDst);
    const auto values = ub<float>(kSrc);
    const auto element = ub<float>(kSecond)[3];
    constexpr SELMODE kMode = SELMODE::VSEL_TENSOR_SCALAR_MODE;
    EXPECT_TRUE(image.matchesAfter([&] {
        Compares(bits, 0.25F, values, CMPMODE::LT, 77);
        Select<BinaryDefaultType, uint8_t, kFirst>(ub<float>(kWork), bits, element, values, kMode, 77);
    }));
    const auto fromElement = [&] {
        Compares(bits, values, element, CMPMODE::GT, 77);
        Select<float, uint8_t>(ub<float>(kWork), bits, 0.25, values, kMode, 77);
    };
    EXPECT_TRUE(image.matchesAfter(fromElement));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "a scalar in src0 or in a tensor", fromElement));
}

TEST(Select, OverwritesTheReservedEndOfUbOnDav2201) {
    EXPECT_TRUE(Device().runs([&] {
        Select(ub<float>(kDst), ub<uint8_t>(kWork), ub<float>(kSrc), 7, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);
        EXPECT_EQ(ub<float>(184 * 1024).GetValue(0), 7);
    }));
}

}  // namespace
}  // namespace belay::test
