// Where the chip's value is not the best one: estimates, NaNs, and operands that overlap.
#include <numeric>

#include "belay/ascendc/vector_cast.h"
#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_reduce.h"
#include "belay/ascendc/vector_select.h"
#include "belay/ascendc/vector_transpose.h"
#include "check/checked_device.h"
#include "machine/elementwise/sweep.h"
#include "support/estimates.h"

namespace belay::test {
namespace {

using namespace AscendC;

// The inputs and outputs that the reference prints for half, to the four digits that it shows.
TEST(Estimates, GiveThePublishedValues) {
    EXPECT_TRUE(Device().runs([] {
        const auto tile = tensorAt<half>(0);
        const auto expect = [&](const std::vector<double>& printed) {
            const std::vector<half> got = peek(tile, printed.size());
            for (size_t i = 0; i < printed.size(); ++i) EXPECT_EQ(got[i].bits, half(printed[i]).bits) << printed[i];
        };
        poke(tile, std::vector<half>{-7.152, -7.24, 1.771, -1.339, 4.473});
        Reciprocal(tile, tile, 5);
        expect({-0.1396, -0.1382, 0.5645, -0.748, 0.2231});
        poke(tile, std::vector<half>{0.8335, 2.2, 2.672, 2.312, 5.36});
        Rsqrt(tile, tile, 5);
        expect({1.094, 0.676, 0.6113, 0.6562, 0.4316});
    }));
}

template <typename T>
void expectEstimates(const std::vector<T>& inputs) {
    constexpr size_t kPiece = 16384;
    const LocalTensor<T> src = tensorAt<T>(0, kPiece);
    const LocalTensor<T> dst = tensorAt<T>(kPiece * sizeof(T), kPiece);
    for (size_t first = 0; first < inputs.size(); first += kPiece) {
        poke(src, std::vector<T>(inputs.begin() + first, inputs.begin() + first + kPiece));
        for (const bool root : {false, true}) {
            root ? Rsqrt(dst, src, kPiece) : Reciprocal(dst, src, kPiece);
            const std::vector<T> got = peek(dst, kPiece);
            for (size_t i = 0; i < kPiece; ++i) {
                const float x = inputs[first + i];
                const float want = static_cast<T>(root ? inverseRootEstimate(x) : reciprocalEstimate(x));
                if (!matches(Type::Float, static_cast<float>(got[i]), want)) FAIL() << x << (root ? ", root" : "");
            }
        }
    }
}

TEST(Estimates, FollowArmsRulesInEveryInterval) {
    std::vector<half> halves;
    std::vector<float> floats;
    for (uint32_t bits = 0; bits < 1 << 16; ++bits) halves.push_back(half::fromBits(static_cast<uint16_t>(bits)));
    for (uint32_t top = 0; top < 1 << 17; ++top) floats.push_back(std::bit_cast<float>(top << 15 | top * 77 % 0x8000));
    withEveryKernelSet([&] {
        EXPECT_TRUE(unwatched(Arch::Dav2201).runs([&] {
            expectEstimates(halves);
            expectEstimates(floats);
        }));
    });
}

template <typename T, typename Bits>
void expectChipNan(Bits nan, Bits chips) {
    constexpr uint32_t kCount = 37;
    const auto src = tensorAt<T>(0);
    const auto dst = tensorAt<T>(4096);
    const auto results = [&](size_t count) { return peek(dst.template ReinterpretCast<Bits>(), count); };
    poke(src, std::vector<Bits>(128, nan));
    const std::function<void()> arithmetic[] = {
        [&] { Adds(dst, src, T(0), kCount); }, [&] { Muls(dst, src, T(1), kCount); }, [&] { Abs(dst, src, kCount); },
        [&] { Max(dst, src, src, kCount); },   [&] { Relu(dst, src, kCount); },       [&] { Exp(dst, src, kCount); },
        [&] { Reciprocal(dst, src, kCount); }};
    for (const auto& call : arithmetic) {
        poke(dst, std::vector<Bits>(kCount));
        call();
        EXPECT_EQ(results(kCount), std::vector<Bits>(kCount, chips)) << &call - arithmetic;
    }
    poke(dst, std::vector<Bits>(kCount));
    WholeReduceMax(dst, src, kCount, 1, 1, 1, 8);
    EXPECT_EQ(results(1)[0], chips);
    PairReduceSum(dst, src, 1, 6, 1, 1, 8);
    EXPECT_EQ(results(3), std::vector<Bits>(3, chips));
    Select(dst, tensorAt<uint8_t>(0), src, src, SELMODE::VSEL_TENSOR_TENSOR_MODE, kCount);
    EXPECT_EQ(results(kCount), std::vector<Bits>(kCount, nan));
}

TEST(Nan, LosesItsBitsInArithmeticOnly) {
    withEveryKernelSet([] {
        for (const Arch arch : kArchs) {
            EXPECT_TRUE(unwatched(arch).runs([] {
                expectChipNan<float>(0xFFC12345U, 0x7FFFFFFFU);
                expectChipNan<half>(uint16_t{0xFE12}, uint16_t{0x7FFF});
                for (const RoundMode mode : {RoundMode::CAST_RINT, RoundMode::CAST_ODD}) {
                    poke(tensorAt<float>(0), std::vector<uint32_t>(3, 0xFFC12345));
                    Cast(tensorAt<half>(64), tensorAt<float>(0), mode, 3);
                    EXPECT_EQ(peek(tensorAt<uint16_t>(64), 3), std::vector<uint16_t>(3, 0x7FFF));
                }
            }));
        }
    });
}

constexpr uint32_t kFloats = 600;
using Floats = std::vector<float>;

struct Shifted {
    const char* name;
    uint32_t count;
    uint32_t lanes;  // of each repeat
    uint32_t step;   // between repeats
    void (*call)(const LocalTensor<float>& dst, const LocalTensor<float>& src);
    float (*oracle)(float src, float dst);
};

using Tile = const LocalTensor<float>&;
constexpr auto kPlusOne = [](float src, float) { return src + 1; };
const Shifted kShifted[] = {
    {"Adds", 203, 64, 64, [](Tile dst, Tile src) { Adds(dst, src, 1.0F, 203); }, kPlusOne},
    {"packed repeats", 120, 24, 24,
     [](Tile dst, Tile src) {
         Adds(dst, src, 1.0F, 24, 5, {1, 1, 3, 3});
     },
     kPlusOne},
    {"spaced repeats", 150, 50, 72,
     [](Tile dst, Tile src) {
         Adds(dst, src, 1.0F, 50, 3, {1, 1, 9, 9});
     },
     kPlusOne},
    {"Abs", 131, 64, 64, [](Tile dst, Tile src) { Abs(dst, src, 131); }, [](float src, float) { return src; }},
    {"Add", 131, 64, 64, [](Tile dst, Tile src) { Add(dst, dst, src, 131); }, [](float a, float b) { return a + b; }},
    {"Axpy", 77, 64, 64, [](Tile dst, Tile src) { Axpy(dst, src, 2.0F, 77); },
     [](float src, float dst) { return 2 * src + dst; }},
    {"Cast", 203, 64, 64, [](Tile dst, Tile src) { Cast(dst, src, RoundMode::CAST_RINT, 203); },
     [](float src, float) { return src; }},
    {"Select", 192, 64, 64,
     [](Tile dst, Tile src) {
         poke(tensorAt<uint8_t>(8192), std::vector<uint8_t>(24, 0xFF));
         Select(dst, tensorAt<uint8_t>(8192), src, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 192);
     },
     [](float src, float) { return src; }},
    {"GatherMask", 192, 64, 64,
     [](Tile dst, Tile src) {
         uint64_t kept = 0;
         GatherMask(dst, src, uint8_t{7}, false, 0, {1, 3, 8, 0}, kept);
     },
     [](float src, float) { return src; }},
    {"GatherMask of a count", 141, 64, 64,
     [](Tile dst, Tile src) {
         uint64_t kept = 0;
         poke(tensorAt<uint32_t>(8192), std::vector<uint32_t>(8, ~0U));
         GatherMask(dst, src, tensorAt<uint32_t>(8192), true, 141, {1, 1, 8, 0}, kept);
     },
     [](float src, float) { return src; }},
    {"Gather", 100, 64, 64,
     [](Tile dst, Tile src) {
         std::vector<uint32_t> offsets(100);
         for (uint32_t i = 0; i < offsets.size(); ++i) offsets[i] = 4 * i;
         poke(tensorAt<uint32_t>(8192), offsets);
         Gather(dst, src, tensorAt<uint32_t>(8192), 0, 100);
     },
     [](float src, float) { return src; }},
};

void expectRepeatsReadFirst(const Shifted& test, uint32_t dst, uint32_t src) {
    Floats expected(kFloats);
    std::iota(expected.begin(), expected.end(), 3.0F);
    const auto all = tensorAt<float>(0);
    poke(all, expected);
    for (uint32_t done = 0, at = 0; done < test.count; done += test.lanes, at += test.step) {
        const Floats before = expected;
        for (uint32_t i = at; i < at + std::min(test.lanes, test.count - done); ++i)
            expected[dst + i] = test.oracle(before[src + i], before[dst + i]);
    }
    test.call(all[dst], all[src]);
    EXPECT_EQ(peek(all, kFloats), expected) << test.name << " from " << src << " to " << dst;
}

TEST(Overlap, ARepeatIsReadBeforeItIsWritten) {
    const auto kernel = [] {
        for (const Shifted& test : kShifted) {
            for (const uint32_t dst : {0, 16, 24, 56, 80, 104}) expectRepeatsReadFirst(test, dst, 16);
        }
    };
    withEveryKernelSet([&] {
        for (const Arch arch : kArchs) {
            EXPECT_TRUE(unwatched(arch).runs(kernel));
            EXPECT_FALSE(CheckedDevice(arch).findings(kernel).empty());
        }
    });
}

TEST(Overlap, CopyReadsEightBlocksFirst) {
    EXPECT_TRUE(Device().runs([] {
        Floats before(kFloats);
        std::iota(before.begin(), before.end(), 3.0F);
        const auto all = tensorAt<float>(0);
        poke(all, before);
        SetMaskCount();
        SetVectorMask<float, MaskMode::COUNTER>(61);
        Copy<float, false>(all[8], all, MASK_PLACEHOLDER, 1, {2, 1, 0, 0});
        SetMaskNorm();
        Floats expected = before;
        for (uint32_t i = 0; i < 61; ++i) expected[8 + i / 8 * 16 + i % 8] = before[i];
        EXPECT_EQ(peek(all, kFloats), expected);
    }));
}

// (1 + 2^-12)^2 - 1 needs the product's last bit. 683 * 3 is a tie in half, which the smallest addend breaks.
TEST(MultiplyAdd, RoundsOnceOnlyOnDav3510) {
    const auto result = []<typename T>(T a, T b, T c) {
        poke(tensorAt<T>(0), std::vector<T>{c});
        poke(tensorAt<T>(256), std::vector<T>{a});
        poke(tensorAt<T>(512), std::vector<T>{b});
        MulAddDst(tensorAt<T>(0), tensorAt<T>(256), tensorAt<T>(512), 1);
        return static_cast<float>(peek(tensorAt<T>(0), 1)[0]);
    };
    withEveryKernelSet([&] {
        for (const Arch arch : kArchs) {
            EXPECT_TRUE(unwatched(arch).runs([&] {
                const bool once = arch == Arch::Dav3510;
                EXPECT_EQ(result(1 + 0x1p-12F, 1 + 0x1p-12F, -1.0F), once ? 0x1p-11F + 0x1p-24F : 0x1p-11F);
                EXPECT_EQ(result(half(683), half(3), half(0x1p-24)), once ? 2050 : 2048);
                EXPECT_EQ(result(half(-293), half(7), half(0x1p-24)), once ? -2050 : -2052);
            }));
        }
    });
}

TEST(Overlap, BytesFillAWholeRepeat) {
    EXPECT_TRUE(Device(Arch::Dav3510).runs([] {
        std::vector<int8_t> values(288);
        for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int8_t>(i % 101);
        poke(tensorAt<int8_t>(0), values);
        Adds(tensorAt<int8_t>(32), tensorAt<int8_t>(0), int8_t{0}, 250);
        values.resize(250);
        EXPECT_EQ(peek(tensorAt<int8_t>(32), 250), values);
    }));
}

TEST(AddDeqRelu, OverwritesItsSourcesOnDav2201) {
    for (const Arch arch : kArchs) {
        EXPECT_TRUE(Device(arch).runs([&] {
            poke(tensorAt<int32_t>(256), std::vector<int32_t>{1, -20, 3});
            poke(tensorAt<int32_t>(512), std::vector<int32_t>{4, 5, 6});
            SetDeqScale(half(2));
            AddDeqRelu(tensorAt<half>(0), tensorAt<int32_t>(256), tensorAt<int32_t>(512), 3);
            EXPECT_EQ(static_cast<float>(peek(tensorAt<half>(0), 3)[2]), 18);
            if (arch == Arch::Dav3510) {
                EXPECT_EQ(peek(tensorAt<int32_t>(256), 3), (std::vector<int32_t>{1, -20, 3}));
            } else {
                EXPECT_EQ(peek(tensorAt<float>(256), 3), (Floats{10, -30, 18}));
                EXPECT_EQ(static_cast<float>(peek(tensorAt<half>(512), 3)[1]), -30);
            }
        }));
    }
}

}  // namespace
}  // namespace belay::test
