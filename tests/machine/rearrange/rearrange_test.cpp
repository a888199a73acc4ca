#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_select.h"
#include "belay/ascendc/vector_sort.h"
#include "belay/ascendc/vector_transpose.h"
#include "image.h"

namespace belay::test {
namespace {

using namespace AscendC;
using device::Strides;

// Distinct offsets that count from 64 bytes into the indexed tensor; some are negative if the chip allows it.
template <typename T>
Image withOffsets(Arch arch) {
    Image image(arch);
    const uint32_t back = arch == Arch::Dav2201 ? 64 : 0;
    for (uint32_t i = 0; i < 509; ++i) image.set<uint32_t>(kSecond, i, i * 211 % 509 * sizeof(T) - back);
    return image;
}

template <typename T>
void checkGatherCount(Arch arch, uint32_t count) {
    Image image = withOffsets<T>(arch);
    for (uint32_t i = 0; i < count; ++i)
        image.expect(kDst, i, image.get<T>(kSrc + 64 + image.get<uint32_t>(kSecond, i)));
    EXPECT_TRUE(image.matchesAfter([&] { Gather(ub<T>(kDst), ub<T>(kSrc), ub<uint32_t>(kSecond), 64, count); }));
}

template <typename T>
void checkGatherAndScatter(Arch arch, const Masking& masking, Strides strides) {
    constexpr uint32_t kLanes = 256 / sizeof(T);
    Image gathered = withOffsets<T>(arch);
    Image scattered = gathered;
    masking.forEachLane(kLanes, [&](uint32_t repeat, uint32_t lane) {
        const uint32_t listed = 64 + gathered.get<uint32_t>(kSecond, repeat * kLanes + lane);
        const size_t inOrder = laneAt({1, strides.repeat}, repeat, lane, sizeof(T));
        gathered.expect(kDst + inOrder, 0, gathered.get<T>(kSrc + listed));
        scattered.expect(kDst + listed, 0, scattered.get<T>(kSrc + inOrder));
    });
    EXPECT_TRUE(gathered.matchesAfter([&] {
        Gather(ub<T>(kDst), ub<T>(kSrc), ub<uint32_t>(kSecond), 64, masking.argument(), masking.repeatTime,
               strides.repeat);
    }));
    if (arch == Arch::Dav2201) return;
    EXPECT_TRUE(scattered.matchesAfter([&] {
        Scatter(ub<T>(kDst), ub<T>(kSrc), ub<uint32_t>(kSecond), 64, masking.argument(), masking.repeatTime,
                strides.repeat);
    }));
}

TEST(Gather, ElementsByOffset) {
    for (const uint32_t count : {0, 1, 67, 509}) {
        checkGatherCount<half>(Arch::Dav2201, count);
        checkGatherCount<float>(Arch::Dav2201, count);
        checkGatherCount<int8_t>(Arch::Dav3510, count);
        checkGatherCount<int64_t>(Arch::Dav3510, count);
    }
    sweep(checkGatherAndScatter<half>);
    sweep(checkGatherAndScatter<float>);
}

template <typename T>
void checkWholeBlocks(Arch arch, Strides strides) {
    Image broadcast(arch);
    for (uint32_t i = 0; i < 24; ++i) broadcast.set<uint32_t>(kSecond, i, i * 7 % 24 * 32);
    Image gathered = broadcast;
    constexpr uint32_t kPerBlock = 32 / sizeof(T);
    for (uint32_t i = 0; i < 24 * kPerBlock; ++i) {
        const uint32_t block = i / kPerBlock;
        const size_t at = kDst + laneAt(strides, block / 8, i % (8 * kPerBlock), sizeof(T));
        broadcast.expect(at, 0, broadcast.get<T>(kSrc, block));
        gathered.expect(at, 0, gathered.get<T>(kSrc + gathered.get<uint32_t>(kSecond, block), i % kPerBlock));
    }
    EXPECT_TRUE(broadcast.matchesAfter([&] { Brcb(ub<T>(kDst), ub<T>(kSrc), 3, {strides.block, strides.repeat}); }));
    EXPECT_TRUE(gathered.matchesAfter([&] {
        Gatherb(ub<T>(kDst), ub<T>(kSrc), ub<uint32_t>(kSecond), 3, GatherRepeatParams(strides.block, strides.repeat));
    }));
}

TEST(Gather, WholeBlocks) {
    for (const Strides strides : kStrides) {
        checkWholeBlocks<uint16_t>(Arch::Dav2201, strides);
        checkWholeBlocks<uint32_t>(Arch::Dav2201, strides);
        checkWholeBlocks<uint8_t>(Arch::Dav3510, strides);
        checkWholeBlocks<uint64_t>(Arch::Dav3510, strides);
    }
}

// Pattern 0 stands for a tensor, and length 0 for normal mode.
template <typename T>
void checkGatherMask(Arch arch, uint8_t pattern, uint32_t length, Strides strides, uint32_t dst) {
    constexpr uint8_t kPatterns[] = {0, 0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
    Image image(arch);
    uint64_t kept = 0;
    for (uint32_t repeat = 0; repeat < 3; ++repeat) {
        for (uint32_t lane = 0; lane < (length != 0 ? length : 256 / sizeof(T)); ++lane) {
            const bool keeps = pattern != 0 ? ((kPatterns[pattern] >> (lane % 8)) & 1) != 0
                                            : bitAt(image, kSecond + 64 * repeat, lane);
            if (keeps) image.expect(dst, kept++, image.get<T>(kSrc + laneAt(strides, repeat, lane, sizeof(T))));
        }
    }
    uint64_t reported = 0;
    const GatherMaskParams params(strides.block, 3, strides.repeat, 2);
    EXPECT_TRUE(image.matchesAfter([&] {
        if (pattern != 0) return GatherMask(ub<T>(dst), ub<T>(kSrc), pattern, length != 0, length, params, reported);
        GatherMask(ub<T>(dst), ub<T>(kSrc), ub<T>(kSecond), length != 0, length, params, reported);
    })) << "pattern "
        << int{pattern} << ", length " << length;
    EXPECT_EQ(reported, kept);
}

TEST(Gather, ByPattern) {
    for (uint8_t pattern = 0; pattern < 8; ++pattern) {
        for (const uint32_t length : {0, 2, 4, 70, 141}) {
            checkGatherMask<uint16_t>(Arch::Dav2201, pattern, length, {1, 11}, kDst);
            checkGatherMask<uint32_t>(Arch::Dav2201, pattern, length, {2, 19}, kDst);
        }
        checkGatherMask<uint8_t>(Arch::Dav3510, pattern, 0, {}, kDst);
        checkGatherMask<uint32_t>(Arch::Dav2201, pattern, 0, {}, kSrc);
    }
}

template <typename T>
void checkCopy(Arch arch, const Masking& masking, Strides strides) {
    Image image(arch);
    const bool counter = masking.form == Masking::Counter;
    const auto copy = [&](uint32_t repeat, uint32_t lane) {
        image.expect(kDst + laneAt({strides.block, 60}, repeat, lane, sizeof(T)), 0,
                     image.get<T>(kSrc + laneAt({1, strides.repeat}, repeat, lane, sizeof(T))));
    };
    if (!counter) masking.forEachLane(256 / sizeof(T), copy);
    for (uint32_t i = 0; counter && i < 2 * masking.mask[0]; ++i) copy(i / masking.mask[0], i % masking.mask[0]);
    EXPECT_TRUE(image.matchesAfter([&] {
        Copy(ub<T>(kDst), ub<T>(kSrc), masking.argument(), counter ? 2 : masking.repeatTime,
             {strides.block, 1, 60, strides.repeat});
    }));
}

TEST(Copy, MasksAndRows) {
    sweep(checkCopy<bfloat16_t>);
    sweep(checkCopy<int32_t>);
    Image image(Arch::Dav3510);
    for (uint32_t i = 0; i < 301; ++i) image.expect(kDst, i, image.get<int8_t>(kSrc, i));
    EXPECT_TRUE(image.matchesAfter([&] { Copy(ub<int8_t>(kDst), ub<int8_t>(kSrc), 301); }));
}

template <typename T>
void checkBlockLists(Arch arch, const TransDataTo5HDParams& params) {
    constexpr uint32_t kColumns = sizeof(T) == 4 ? 8 : 16;
    const auto dstAt = [](uint32_t i) { return kDst + (15 - i) * 32; };
    const auto srcAt = [](uint32_t i) { return kSrc + i * 5 % 16 * 128; };
    Image image(arch);
    for (uint32_t i = 0; i < params.repeatTimes * 16 * kColumns; ++i) {
        const uint32_t steps = params.repeatTimes == 1 ? 1 : i / (16 * kColumns);
        const uint32_t row = i % 16;
        const uint32_t column = i / 16 % kColumns;
        const T value =
            image.get<T>(srcAt(row) + steps * params.srcRepStride * 32, column + (params.srcHighHalf ? 16 : 0));
        image.expect(dstAt(sizeof(T) == 4 ? 2 * column + row / 8 : column) + steps * params.dstRepStride * 32,
                     row % kColumns + (params.dstHighHalf ? 16 : 0), value);
    }
    for (int form = 0; form < 3; ++form) {
        EXPECT_TRUE(image.matchesAfter(
            [&] {
                LocalTensor<T> tensors[2][16];
                std::vector<uint64_t> addresses;
                for (uint32_t i = 0; i < 32; ++i) {
                    tensors[i / 16][i % 16] = ub<T>(i < 16 ? dstAt(i) : srcAt(i - 16));
                    addresses.push_back(tensors[i / 16][i % 16].GetPhyAddr());
                }
                poke(ub<uint64_t>(kWork), addresses);
                if (form == 0) TransDataTo5HD(tensors[0], tensors[1], params);
                if (form == 1) TransDataTo5HD<T>(&addresses[0], &addresses[16], params);
                if (form == 2) TransDataTo5HD<T>(ub<uint64_t>(kWork), ub<uint64_t>(kWork + 128), params);
            },
            256))
            << "form " << form;
    }
}

TEST(Transpose, ListsOfBlocks) {
    for (const Arch arch : kArchs) {
        for (const uint8_t repeats : {1, 3}) {
            checkBlockLists<half>(arch, {false, false, repeats, 17, 1});
            checkBlockLists<float>(arch, {false, false, repeats, 16, 1});
            checkBlockLists<int8_t>(arch, {repeats == 1, repeats == 3, repeats, 16, 1});
        }
    }
}

template <typename T>
void checkImages(Arch arch) {
    constexpr uint32_t kChannels = 3;
    constexpr uint32_t kPixels = 96 / sizeof(T);
    for (const bool toLast : {true, false}) {
        Image image(arch);
        for (uint32_t first = 0; first < 2 * kChannels * kPixels; ++first) {
            const uint32_t last = first / (kChannels * kPixels) * kChannels * kPixels + first % kPixels * kChannels +
                                  first / kPixels % kChannels;
            image.expect(kDst, toLast ? last : first, image.get<T>(kSrc, toLast ? first : last));
        }
        const TransposeType type = toLast ? TransposeType::TRANSPOSE_NCHW2NHWC : TransposeType::TRANSPOSE_NHWC2NCHW;
        EXPECT_TRUE(image.matchesAfter(
            [&] {
                Transpose(ub<T>(kDst), ub<T>(kSrc), ub<uint8_t>(kWork), {2, kChannels, 3, kPixels / 3, type});
            },
            (toLast ? 5 : 7) * (sizeof(T) == 1 ? 1024 : 512)));
    }
}

TEST(Transpose, TilesAndImages) {
    for (const Arch arch : kArchs) {
        Image image(arch);
        for (uint32_t i = 0; i < 256; ++i) image.expect(kSrc, i, image.get<half>(kSrc, i % 16 * 16 + i / 16));
        EXPECT_TRUE(image.matchesAfter([&] { Transpose(ub<half>(kSrc), ub<half>(kSrc)); }));
        EXPECT_TRUE(image.matchesAfter([&] {
            Transpose(ub<uint16_t>(kSrc), ub<uint16_t>(kSrc), {}, {0, 0, 16, 16, TransposeType::TRANSPOSE_ND2ND_B16});
        }));
        checkImages<uint8_t>(arch);
        checkImages<half>(arch);
        checkImages<float>(arch);
    }
}

// The indices of `count` scores, largest first within each `length` of them.
template <typename T>
std::vector<uint32_t> ranking(const Image& image, uint32_t count, uint32_t length) {
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
        return a / length != b / length ? a < b : image.get<T>(kSrc, a) > image.get<T>(kSrc, b);
    });
    return order;
}

template <typename T>
void checkSort(Arch arch, uint32_t repeats, bool full) {
    constexpr uint32_t kRecords = 20480;
    const uint32_t count = 32 * repeats;
    Image image(arch, kRecords + 16384);
    image.setNumbers<T>(kSrc, count, 40, 0.125);
    const std::vector<uint32_t> order = ranking<T>(image, count, full ? count : 32);
    for (uint32_t i = 0; i < count; ++i) {
        const T score = image.get<T>(kSrc, order[i]);
        const auto index = image.get<uint32_t>(kDst, order[i]);
        image.expect<uint64_t>(kRecords, i, uint64_t{index} << 32 | device::scalarBits(score));
        image.expect(kSrc, i, score);
        image.expect(kDst, i, index);
    }
    // There Extract goes on through as many records again.
    for (uint32_t i = count; i < 2 * count && sizeof(T) == 2 && arch == Arch::Dav2201; ++i)
        image.expect(kDst, i, image.get<uint32_t>(kRecords, 2 * i + 1));
    EXPECT_TRUE(image.matchesAfter(
        [&] {
            LocalTensor<T> scores;
            Concat(scores, ub<T>(kSrc), ub<T>(kWork), repeats);
            if (full) Sort<T, true>(ub<T>(kRecords), scores, ub<uint32_t>(kDst), ub<T>(kWork), repeats);
            if (!full) Sort32(ub<T>(kRecords), scores, ub<uint32_t>(kDst), repeats);
            Extract(scores, ub<uint32_t>(kDst), ub<T>(kRecords), repeats);
        },
        full ? GetSortLen<T>(count) * sizeof(T) : 0))
        << repeats;
}

TEST(Sort, IsStableAndDescending) {
    for (const uint32_t repeats : {1, 2, 5, 11, 16, 17, 31}) {
        checkSort<half>(Arch::Dav2201, repeats, true);
        checkSort<float>(kArchs[repeats % 2], repeats, true);
    }
    checkSort<half>(Arch::Dav3510, 3, false);
    checkSort<float>(Arch::Dav2201, 3, false);
}

TEST(Sort, MergeMayStopWhenAListEnds) {
    const std::vector<std::vector<float>> lists = {{9, 7, 1}, {8, 7, 6, 5}, {7, 5, 4, 3, 2}};
    // List, then place in it.
    const uint32_t merged[] = {00, 010, 01, 011, 020, 012, 013, 021, 022, 023, 024, 02};
    for (const bool suspends : {false, true}) {
        Image image(Arch::Dav2201);
        for (uint32_t i = 0; i < 12; ++i) {
            image.set(kSrc + 8 * merged[i], 0, lists[merged[i] / 8][merged[i] % 8]);
            if (!suspends || i < 7) image.expect(kDst, i, image.get<uint64_t>(kSrc, merged[i]));
        }
        const uint16_t lengths[] = {3, 4, 5, 99};
        std::vector<uint16_t> taken(4);
        EXPECT_TRUE(image.matchesAfter([&] {
            MrgSort(ub<float>(kDst), {ub<float>(kSrc), ub<float>(kSrc + 64), ub<float>(kSrc + 128), {}},
                    {lengths, suspends, 7, 1});
            GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
        }));
        if (suspends) {
            EXPECT_EQ(taken, (std::vector<uint16_t>{2, 4, 1, 0}));
        }
    }
}

TEST(Rearrange, Refusals) {
    const auto a = ub<float>(0);
    const auto b = ub<float>(kSrc);
    const auto words = ub<uint32_t>(kWork);
    const auto bytes = ub<uint8_t>(kWork);
    const uint16_t lengths[] = {8, 8, 8, 7};
    uint64_t kept = 0;
    const auto gatherAt = [&](uint32_t offset) {
        words.SetValue(0, offset);
        Gather(a, b, words, 0, 1);
    };
    const std::tuple<Kind, const char*, std::function<void()>> cases[] = {
        {Kind::Misaligned, "value 0 of srcOffset is 6", [&] { gatherAt(6); }},
        {Kind::OutOfBounds, "Gather: src reads", [&] { gatherAt(1U << 30); }},
        {Kind::BadParameter, "count is 16384", [&] { Gather(a, b, words, 0, 16384); }},
        {Kind::Unsupported, "Scatter", [&] { Scatter(a, b, words, 0, 8); }},
        {Kind::BadParameter, "src1Pattern is 8",
         [&] {
             GatherMask(a, b, 8, false, 0, {1, 1, 8, 0}, kept);
         }},
        {Kind::OutOfBounds, "dst writes",
         [&] {
             GatherMask(a, b, 7, true, UINT32_MAX, {0, 65535, 0, 0}, kept);
         }},
        {Kind::Misaligned, "src0",
         [&] {
             GatherMask(a, b[1], 1, false, 0, {1, 1, 8, 0}, kept);
         }},
        {Kind::Unsupported, "any mode but EQ", [&] { Compares(bytes, ub<int32_t>(0), 1, CMPMODE::LT, 64); }},
        {Kind::BadParameter, "src1 is a tensor", [&] { Select(a, bytes, a, b, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8); }},
        {Kind::Unsupported, "with a count", [&] { Copy(a, b, 8); }},
        {Kind::Unsupported, "float", [&] { Transpose(a, b); }},
        {Kind::BadParameter, "overlap",
         [&] {
             Transpose(a, a, bytes, {1, 2, 1, 8, TransposeType::TRANSPOSE_NCHW2NHWC});
         }},
        {Kind::BadParameter, "validBit is 5",
         [&] {
             MrgSort(a, {b, b, b, b}, {lengths, false, 5, 1});
         }},
        {Kind::BadParameter, "four adjacent lists",
         [&] {
             MrgSort(a, {b, b, b, b}, {lengths, false, 15, 2});
         }},
        {Kind::Unsupported, "RpSort16 does not exist", [&] { RpSort16(a, b, 1); }}};
    for (const auto& [kind, text, call] : cases) EXPECT_TRUE(Device().faults(kind, text, call));
}

}  // namespace
}  // namespace belay::test
