#include "belay/ascendc/saturation.h"
#include "belay/ascendc/vector_reduce.h"
#include "image.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum ReduceType;

template <typename T>
constexpr uint32_t kLanes = 256 / sizeof(T);
template <typename T>
using IndexOf = std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

// Neighbours first, rounding to T after each addition.
template <typename T>
T treeSum(std::vector<T> values) {
    values.resize(std::bit_ceil(values.size()), T(0));
    for (size_t count = values.size() / 2; count > 0; count /= 2) {
        for (size_t i = 0; i < count; ++i) values[i] = values[2 * i] + values[2 * i + 1];
    }
    return values[0];
}

template <typename T>
size_t firstExtreme(ReduceType type, const std::vector<T>& values) {
    const auto less = [&](T a, T b) { return type == MAX ? a < b : b < a; };
    return std::max_element(values.begin(), values.end(), less) - values.begin();
}

template <typename T>
T reduced(ReduceType type, const std::vector<T>& values) {
    return type == SUM ? treeSum(values) : values[firstExtreme(type, values)];
}

template <typename T>
Image numbers(Arch arch, size_t count = 8192 / sizeof(T)) {
    Image image(arch, kSrc + std::max<size_t>(count * sizeof(T), 8192) + 32 - count * sizeof(T) % 32);
    image.setNumbers<T>(kSrc, count, 20000, 1 / 2999.0);
    return image;
}

template <typename T>
std::vector<T> lanesOf(const Image& image, ReduceType type, const Masking& masking, device::Strides strides,
                       uint32_t repeat, uint32_t first, uint32_t count) {
    std::vector<T> values;
    for (uint32_t lane = first; lane < first + count; ++lane) {
        values.push_back(masking.isOn(repeat, lane, kLanes<T>)
                             ? image.get<T>(kSrc + laneAt(strides, repeat, lane, sizeof(T)))
                             : T(type == SUM   ? 0
                                 : type == MAX ? -INFINITY
                                               : INFINITY));
    }
    return values;
}

template <typename T>
void checkGroups(Arch arch, const Masking& masking, device::Strides strides) {
    const int step = strides.block;
    const std::tuple<ReduceType, uint32_t, std::function<void()>> calls[] = {
        {SUM, 2,
         [&] {
             ReducePairElem<SUM>(ub<T>(kDst), ub<T>(kSrc), masking.argument(), masking.repeatTime, step, strides.block,
                                 strides.repeat);
         }},
        {SUM, kLanes<T> / 8,
         [&] {
             BlockReduceSum(ub<T>(kDst), ub<T>(kSrc), masking.repeatTime, masking.argument(), step, strides.block,
                            strides.repeat);
         }},
        {MAX, kLanes<T> / 8,
         [&] {
             BlockReduceMax(ub<T>(kDst), ub<T>(kSrc), masking.repeatTime, masking.argument(), step, strides.block,
                            strides.repeat);
         }},
        {MIN, kLanes<T> / 8,
         [&] {
             ReduceDataBlock<MIN>(ub<T>(kDst), ub<T>(kSrc), masking.argument(), masking.repeatTime, step, strides.block,
                                  strides.repeat);
         }},
        {SUM, kLanes<T>,
         [&] {
             WholeReduceSum(ub<T>(kDst), ub<T>(kSrc), masking.argument(), masking.repeatTime, step, strides.block,
                            strides.repeat);
         }},
        {SUM, kLanes<T>, [&] {
             RepeatReduceSum(ub<T>(kDst), ub<T>(kSrc), masking.repeatTime, masking.argument(), 0, strides.block, step,
                             strides.repeat);
         }}};
    const Image start = numbers<T>(arch, 3072 / sizeof(T));
    for (const auto& [type, width, call] : calls) {
        Image image = start;
        const uint32_t groups = kLanes<T> / width;
        for (uint32_t i = 0; i < masking.repeats(kLanes<T>) * groups; ++i) {
            const uint32_t repeat = i / groups;
            const uint32_t first = i % groups * width;
            bool written = arch == Arch::Dav3510;
            for (uint32_t lane = first; lane < first + width; ++lane) written |= masking.isOn(repeat, lane, kLanes<T>);
            if (!written) continue;
            image.expect(kDst, repeat * step * groups + i % groups,
                         reduced(type, lanesOf<T>(image, type, masking, strides, repeat, first, width)));
        }
        EXPECT_TRUE(image.matchesAfter(call)) << "groups of " << width << ", type " << static_cast<int>(type);
    }
}

TEST(Reduce, PairsBlocksAndRepeats) {
    sweep(checkGroups<half>);
    sweep(checkGroups<float>);
}

template <typename T>
void checkOrders(Arch arch, const Masking& masking, device::Strides strides) {
    Image start(arch);
    start.setNumbers<T>(kSrc, 3072 / sizeof(T), 20, 0.25);  // with many ties
    for (int order = 0; order < 4; ++order) {
        Image image = start;
        const ReduceType type = order % 2 == 0 ? MAX : MIN;
        for (uint32_t repeat = 0; repeat < masking.repeats(kLanes<T>); ++repeat) {
            const std::vector<T> values = lanesOf<T>(image, type, masking, strides, repeat, 0, kLanes<T>);
            const auto index = static_cast<IndexOf<T>>(firstExtreme(type, values));
            if (order < 2) {
                image.expect(kDst, 6 * repeat + order, values[index]);
                image.expect(kDst, 6 * repeat + 1 - order, index);
            }
            if (order == 2) image.expect(kDst, 3 * repeat, values[index]);
            if (order == 3) image.expect<uint32_t>(kDst, 3 * repeat, index);
        }
        EXPECT_TRUE(image.matchesAfter([&] {
            const auto chosen = static_cast<ReduceOrder>(order);
            const auto [block, repeat] = strides;
            if (type == MAX)
                WholeReduceMax(ub<T>(kDst), ub<T>(kSrc), masking.argument(), masking.repeatTime, 3, block, repeat,
                               chosen);
            if (type == MIN)
                ReduceRepeat<MIN>(ub<T>(kDst), ub<T>(kSrc), masking.argument(), masking.repeatTime, 3, block, repeat,
                                  chosen);
        })) << "order "
            << order;
    }
}

TEST(Reduce, ExtremesOfRepeatsInEachOrder) {
    sweep(checkOrders<half>);
    sweep(checkOrders<float>);
}

template <typename T>
std::vector<T> sumsOfRepeats(const std::vector<T>& values) {
    std::vector<T> sums;
    for (size_t i = 0; i < values.size(); i += kLanes<T>) {
        sums.push_back(
            treeSum<T>({values.begin() + i, values.begin() + std::min<size_t>(i + kLanes<T>, values.size())}));
    }
    return sums;
}

template <typename T>
T sumOfCount(Arch arch, std::vector<T> values) {
    if (arch == Arch::Dav2201) {
        const std::vector<T> sums = sumsOfRepeats(values);
        return std::accumulate(sums.begin(), sums.end(), T(0));
    }
    if (values.size() > 4 * kLanes<T>) return treeSum(values);
    values.resize(4 * kLanes<T>, T(0));
    std::vector<T> lanes;
    for (size_t i = 0; i < kLanes<T>; ++i) {
        lanes.push_back(
            treeSum<T>({values[i], values[i + kLanes<T>], values[i + 2 * kLanes<T>], values[i + 3 * kLanes<T>]}));
    }
    return treeSum(lanes);
}

template <typename T>
void checkCount(Arch arch, int count) {
    SCOPED_TRACE(count);
    const Image start = numbers<T>(arch, count);
    std::vector<T> values;
    for (int i = 0; i < count; ++i) values.push_back(start.get<T>(kSrc, i));
    Image image = start;
    const T sum = sumOfCount(arch, values);
    image.expect(kDst, 1, sum);
    EXPECT_TRUE(image.matchesAfter(
        [&] {
            ReduceSum(ub<T>(kDst)[1], ub<T>(kSrc), ub<T>(kWork), count);
            if (!std::is_integral_v<T>) {
                EXPECT_EQ(GetAccVal<T>(), sum);
            }
        },
        arch == Arch::Dav2201 ? 0 : 4096));
    // The sizes that the reference asks for.
    const auto pairBytes = [](size_t pairs) { return (2 * pairs * sizeof(T) + 31) / 32 * 32; };
    const size_t repeats = std::max<size_t>(count / kLanes<T>, 1);
    const size_t second = (2 * repeats + kLanes<T> - 1) / kLanes<T>;
    for (const bool withIndex : {false, true}) {
        const ReduceType type = count % 2 == 0 ? MAX : MIN;
        const size_t index = firstExtreme(type, values);
        const size_t work = pairBytes(repeats) + (withIndex ? pairBytes(second) + (second > 1 ? 32 : 0) : 0);
        image = start;
        image.expect(kDst, 0, values[index]);
        if (withIndex) image.expect(kDst, 1, static_cast<IndexOf<T>>(index));
        EXPECT_TRUE(image.matchesAfter(
            [&] {
                if (type == MAX) return ReduceMax(ub<T>(kDst), ub<T>(kSrc), ub<T>(kWork), count, withIndex);
                ReduceMin(ub<T>(kDst), ub<T>(kSrc), ub<T>(kWork), count, withIndex);
            },
            arch == Arch::Dav2201 ? work : 0));
    }
}

TEST(Reduce, WholeTensorsByCount) {
    for (const int count : {1, 7, 64, 65, 190, 256, 257, 1023, 2100, 9001}) {
        for (const Arch arch : kArchs) {
            checkCount<half>(arch, count);
            checkCount<float>(arch, count);
        }
    }
    for (const int count : {5, 300, 1001}) {
        checkCount<int32_t>(Arch::Dav3510, count);
        checkCount<uint64_t>(Arch::Dav3510, count);
    }
}

TEST(Reduce, WholeTensorsByMask) {
    for (const Arch arch : kArchs) {
        for (const int repeats : {1, 5, 70}) {
            const Masking& masking = kMaskings[2];
            Image image = numbers<float>(arch, 72 * repeats);
            std::vector<float> sums;
            std::vector<float> all;
            for (int repeat = 0; repeat < repeats; ++repeat) {
                sums.push_back(treeSum(lanesOf<float>(image, SUM, masking, {1, 9}, repeat, 0, 64)));
                for (const float value : lanesOf<float>(image, MAX, masking, {1, 9}, repeat, 0, 64))
                    all.push_back(value);
                all.resize(all.size() + 8, -INFINITY);
            }
            image.expect(kDst, 0, treeSum(sums));
            image.expect(kDst, 2, reduced(MAX, all));
            image.expect<uint32_t>(kDst, 3, firstExtreme(MAX, all));
            EXPECT_TRUE(image.matchesAfter(
                [&] {
                    ReduceSum(ub<float>(kDst), ub<float>(kSrc), ub<float>(kWork), masking.mask, repeats, 9);
                    ReduceMax(ub<float>(kDst)[2], ub<float>(kSrc), ub<float>(kWork), masking.mask, repeats, 9, true);
                },
                1024))
                << repeats;
        }
    }
}

TEST(Reduce, OneTensorMayBeDstSrcAndWork) {
    std::vector<float> values(700);
    std::iota(values.begin(), values.end(), -100.0F);
    values[333] = 1000;
    for (const Arch arch : kArchs) {
        EXPECT_TRUE(Device(arch).runs([&] {
            const auto all = ub<float>(0);
            poke(all, values);
            ReduceSum(all, all, all, 700);
            EXPECT_EQ(all.GetValue(0), std::accumulate(values.begin(), values.end(), 0.0F));
            poke(all, values);
            ReduceMax(all, all, all, 700, true);
            EXPECT_EQ(all.GetValue(0), 1000);
            EXPECT_EQ(ub<uint32_t>(0).GetValue(1), 333U);
        }));
    }
}

TEST(Reduce, HalfSaturatesAtEachLevelWhenAsked) {
    EXPECT_TRUE(Device().runs([&] {
        poke(ub<half>(kSrc), std::vector<half>{60000, 60000, -30000, 100});
        BlockReduceSum(ub<half>(kDst), ub<half>(kSrc), 1, 4, 1, 1, 8);
        EXPECT_EQ(ub<half>(kDst).GetValue(0), INFINITY);
        SetSaturationFlag<SaturationMode::FLOAT>(true);
        BlockReduceSum(ub<half>(kDst), ub<half>(kSrc), 1, 4, 1, 1, 8);
        EXPECT_EQ(ub<half>(kDst).GetValue(0), half(65504) + half(-29900));
    }));
}

TEST(Reduce, RegisterHoldsTheFirstExtremeOfAllRepeatsAndNanWins) {
    EXPECT_TRUE(Device().runs([&] {
        std::vector<float> values(192, -3);
        values[70] = values[140] = 5;
        for (const uint32_t expected : {70, 131}) {
            poke(ub<float>(kSrc), values);
            SetVectorMask<float>(64);
            WholeReduceMax<float, false>(ub<float>(kDst), ub<float>(kSrc), MASK_PLACEHOLDER, 3, 1, 1, 8);
            float value = 0;
            float index = 0;
            GetReduceMaxMinCount(value, index);
            EXPECT_EQ(std::bit_cast<uint32_t>(index), expected);
            EXPECT_EQ(std::bit_cast<uint32_t>(value), expected == 70 ? std::bit_cast<uint32_t>(5.0F) : 0x7FFFFFFFU);
            values[131] = values[133] = NAN;
        }
    }));
}

TEST(Reduce, ShortIntegersSumIntoWideOnes) {
    EXPECT_TRUE(Device(Arch::Dav3510).runs([&] {
        poke(ub<int16_t>(kSrc), std::vector<int16_t>{-30000, -30001, 7});
        ReduceRepeat<SUM>(ub<int32_t>(kDst), ub<int16_t>(kSrc), 3, 1, 1, 1, 8);
        EXPECT_EQ(ub<int32_t>(kDst).GetValue(0), -59994);
    }));
}

TEST(Reduce, Refusals) {
    Device device;
    const auto tensor = ub<float>(0);
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "ReduceMax: sharedTmpBuffer writes",
                              [&] { ReduceMax(tensor, tensor, ub<float>(192 * 1024 - 32), 320); }));
    EXPECT_TRUE(
        device.faults(Kind::OutOfBounds, "sharedTmpBuffer", [&] { ReduceSum(tensor, tensor, tensor, 64, 100000, 0); }));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "count is -1", [&] { ReduceSum(tensor, tensor, tensor, -1); }));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "repeatTime is 256",
                              [&] { WholeReduceSum(tensor, tensor, 64, 256, 1, 1, 8); }));
    EXPECT_TRUE(
        device.faults(Kind::Misaligned, "multiple of 8", [&] { WholeReduceMin(tensor[1], tensor, 64, 1, 1, 1, 8); }));
    EXPECT_TRUE(
        device.faults(Kind::BadParameter, "reduceType", [&] { ReducePairElem<MAX>(tensor, tensor, 64, 1, 1, 1, 8); }));
    EXPECT_TRUE(device.faults(Kind::Unsupported, "int32_t",
                              [&] { ReduceSum(ub<int32_t>(0), ub<int32_t>(0), ub<int32_t>(0), 8); }));
}

}  // namespace
}  // namespace belay::test
