#include "belay/ascendc/scalar.h"

#include <numeric>
#include <random>

#include "belay/ascendc/cache.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/saturation.h"
#include "belay/ascendc/system.h"
#include "belay/ascendc/tensor_list.h"
#include "belay/ascendc/utilities.h"
#include "support/compare.h"
#include "support/device.h"

#undef NDEBUG
#define ASCENDC_TIME_STAMP_ON
#include "belay/ascendc/dump.h"

namespace belay::test {
namespace {

using namespace AscendC;

std::string outputOf(const std::function<void()>& kernel) {
    const machine::LaunchResult result = Device().launch(kernel);
    return result.fault ? result.fault->message : result.output;
}

TEST(Printf, PrintsByTypeUnderAnyQualifier) {
    EXPECT_EQ(outputOf([] { printf("plain\n"); }), "[AIV Block 0/1] plain\n");
    EXPECT_EQ(outputOf([] { AscendC::printf("%d %u %d %ld", int64_t{1} << 40, uint64_t{1} << 63, true, int8_t{-3}); }),
              "[AIV Block 0/1] 1099511627776 9223372036854775808 1 -3");
    EXPECT_EQ(outputOf([] { PRINTF("%f %f %F %d %f", half(1.5), bfloat16_t(-3), 0.25F, 2.5F, 7); }),
              "[AIV Block 0/1] 1.500000 -3.000000 0.250000 2.500000 7.000000");
    EXPECT_EQ(outputOf([] { PRINTF("%f %f", hifloat8_t{0x2E}, fp8_e8m0_t{126}); }),
              "[AIV Block 0/1] 14.000000 0.500000");
    EXPECT_EQ(
        outputOf([] { std::printf("%x %X %p %s %s 100%%", 255, 0xABCU, reinterpret_cast<float*>(64), "text", 5); }),
        "[AIV Block 0/1] ff ABC 0x40 text 5 100%");
    EXPECT_EQ(outputOf([] { printf("%5.2f|%-4d|%04x|%c", 3.14159, 7, 255, 'z'); }),
              "[AIV Block 0/1]  3.14|7   |00ff|z");
}

TEST(Printf, SurvivesABadFormat) {
    EXPECT_EQ(outputOf([] { printf("%d %n %s %d %", 1, static_cast<const char*>(nullptr)); }),
              "[AIV Block 0/1] 1 %n (null) %d %");
}

TEST(Printf, NamesEveryCoreInOrder) {
    EXPECT_EQ(Device(Arch::Dav2201, KernelType::Mixed1To2, 2).launch([] { printf("x\n"); }).output,
              "[AIC Block 0/2] x\n[AIV Block 0/4] x\n[AIV Block 1/4] x\n"
              "[AIC Block 1/2] x\n[AIV Block 2/4] x\n[AIV Block 3/4] x\n");
}

TEST(Printf, IsTheCLibrarysOnTheHost) {
    testing::internal::CaptureStdout();
    EXPECT_EQ(printf("%*d %.1f\n", 3, 7, half(0.5)), 8);
    std::fflush(stdout);
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "  7 0.5\n");
}

void requirePositive(int value) { ascendc_assert(value > 0, "value is %d.\n", value); }
constexpr int kAssertionLine = __LINE__ - 1;

TEST(Assert, EndsTheLaunchWithTheUsersText) {
    Device device;
    EXPECT_TRUE(device.runs([] { requirePositive(1); }));
    EXPECT_TRUE(device.faults(Kind::Assert, "`value > 0' failed: value is -2.", [] { requirePositive(-2); }));
    const std::string output = device.launch([] { requirePositive(-2); }).output;
    EXPECT_TRUE(output.starts_with("[AIV Block 0/1] [ASSERT] " __FILE__ ":" + std::to_string(kAssertionLine) + ": "));
    EXPECT_TRUE(output.ends_with("requirePositive(int): Assertion `value > 0' failed. value is -2.\n")) << output;

    EXPECT_TRUE(device.faults(Kind::Assert, "`7 % 2 == 0' failed", [] { assert(7 % 2 == 0); }));
    EXPECT_TRUE(device.faults(Kind::Assert, "GetBlockNum() == 0", [] { ASSERT(GetBlockNum() == 0 && "no blocks"); }));
    EXPECT_TRUE(device.faults(Kind::Assert, "failed: got 3 of 4",
                              [] { ASCENDC_ASSERT(3 == 4, { KERNEL_LOG(KERNEL_ERROR, "got %d of %d", 3, 4); }); }));
    EXPECT_TRUE(device.faults(Kind::Assert, "Trap", [] { Trap(); }));
}

#include <cassert>

TEST(Assert, OutlivesALaterIncludeOfTheCLibrarys) {
    EXPECT_TRUE(Device().faults(Kind::Assert, "`GetBlockIdx() < 0' failed", [] { assert(GetBlockIdx() < 0); }));
}

TEST(DumpTensor, PrintsAsTheChipsRuntimeDoes) {
    const LocalTensor<int16_t> tile(TPosition::VECIN, 256, 64);
    const auto dumped = [&](const std::function<void()>& dump) {
        return outputOf([&] {
            std::vector<int16_t> values(64);
            std::iota(values.begin(), values.end(), -1);
            poke(tile, values);
            dump();
        });
    };
    const auto shaped = [&](uint32_t count, const std::vector<uint32_t>& shape) {
        const std::string text = dumped([&] { DumpTensor(tile, 0, count, ShapeInfo(shape.size(), shape.data())); });
        return text.substr(text.find('\n') + 1);
    };
    EXPECT_EQ(
        dumped([&] { DumpAccChkPoint(tile, 5, 16, 33); }),
        "[AIV Block 0] DumpTensor: desc=5, addr=0x120, data_type=int16, position=UB, dump_size=33\n"
        "[15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, "
        "41, 42, 43, 44, 45, \n46, 47]\n");
    EXPECT_EQ(shaped(8, {2, 2, 2}), "[[[-1,0],\n[1,2]],\n[[3,4],\n[5,6]]]\n");
    EXPECT_EQ(shaped(8, {2, 3}),
              "shape is [2, 3], dumpSize is 8, dumpSize is greater than shapeSize.\n[[-1,0,1],\n[2,3,4]]\n");
    EXPECT_EQ(shaped(4, {2, 3}), "shape is [2, 3], dumpSize is 4, data is not enough.\n[[-1,0,1],\n[2,-,-]]\n");
    EXPECT_EQ(dumped([&] { asc_dump(reinterpret_cast<int8_t*>(tile.GetPhyAddr()), 1, 3); }),
              "[AIV Block 0] DumpTensor: desc=1, addr=0x100, data_type=int8, position=UB, dump_size=3\n[-1, -1, 0]\n");

    Device device(Arch::Dav2201, KernelType::Cube);
    const auto x = device.upload(std::vector<half>{1.5, -2});
    EXPECT_TRUE(device.launch([&] { DumpTensor(x, 9, 2); })
                    .output.ends_with("data_type=float16, position=GM, dump_size=2\n[1.500000, -2.000000]\n"));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "DumpTensor", [&] { DumpTensor(x, 9, 3); }));
    EXPECT_TRUE(
        device.faults(Kind::Unsupported, "L0A", [] { DumpTensor(LocalTensor<half>(TPosition::A2, 0, 8), 0, 8); }));
}

// The values are the reference's examples.
TEST(Scalar, CountsBits) {
    EXPECT_EQ(GetBitCount<1>(0xFFFF), 16);
    EXPECT_EQ(ScalarGetCountOfValue<0>(0xFFFF), 48);
    EXPECT_EQ(CountLeadingZero(0), 64);
    EXPECT_EQ(ScalarCountLeadingZero(0x0100000000000020), 7);
    EXPECT_EQ(GetSFFValue<1>(0), -1);
    EXPECT_EQ(GetSFFValue<0>(0xFF), 8);
    EXPECT_EQ(ScalarGetSFFValue<1>(0x1000000000000100), 8);
    for (const auto& [value, count] :
         {std::pair<int64_t, int>{0, -1}, {-1, -1}, {INT64_MAX, 0}, {INT64_MIN, 0}, {1, 62}}) {
        EXPECT_EQ(CountBitsCntSameAsSignBit(value), count);
    }
}

TEST(Scalar, Converts) {
    using enum RoundMode;
    const auto rounded = [](float x) {
        return std::vector{Cast<float, int32_t, CAST_RINT>(x), Cast<float, int32_t, CAST_FLOOR>(x),
                           Cast<float, int32_t, CAST_CEIL>(x), ScalarCast<float, int32_t, CAST_ROUND>(x)};
    };
    EXPECT_EQ(rounded(1.5F), (std::vector{2, 1, 2, 2}));
    EXPECT_EQ(rounded(2.5F), (std::vector{2, 2, 3, 3}));
    EXPECT_EQ(rounded(-2.5F), (std::vector{-2, -3, -2, -3}));
    EXPECT_EQ(rounded(3e9F), std::vector(4, INT32_MAX));
    EXPECT_EQ(rounded(NAN), std::vector(4, 0));
    EXPECT_EQ((Cast<float, half, CAST_ODD>(3.14159F)), 3.142578125F);
    EXPECT_EQ(Cast(Cast(3.14159F)), 3.140625F);
    EXPECT_EQ(ToFloat(ToBfloat16(3.14159F)), 3.140625F);
}

TEST(Scalar, FindsTheMagicOfADivision) {
    EXPECT_TRUE(Device().runs([] {
        std::mt19937_64 random(1);
        const auto expectQuotient = []<typename T>(T x, T divisor) {
            T magic = 0;
            T shift = 0;
            GetUintDivMagicAndShift(magic, shift, divisor);
            EXPECT_EQ(static_cast<T>(((__uint128_t{x} * magic >> 8 * sizeof(T)) + x) >> shift), x / divisor);
        };
        for (int i = 0; i < 640; ++i) {
            expectQuotient(random(), std::max<uint64_t>(random() >> i % 64, 1));
            expectQuotient(static_cast<uint32_t>(random()), std::max<uint32_t>(random() >> (32 + i % 32), 1));
        }
    }));
}

template <typename T>
std::vector<uint64_t> limitsOf() {
    using L = NumericLimits<T>;
    std::vector<uint64_t> bits;
    for (const T value : {L::Max(), L::Lowest(), L::Min(), L::Infinity(), L::NegativeInfinity(), L::QuietNaN(),
                          L::SignalingNaN(), L::DeNormMin()}) {
        bits.push_back(device::scalarBits(value));
    }
    return bits;
}

TEST(Scalar, KnowsTheLimitsOfTypes) {
    using Bits = std::vector<uint64_t>;
    EXPECT_EQ(limitsOf<half>(), (Bits{0x7BFF, 0xFBFF, 0x400, 0x7C00, 0xFC00, 0x7E00, 0x7D00, 1}));
    EXPECT_EQ(limitsOf<bfloat16_t>(), (Bits{0x7F7F, 0xFF7F, 0x80, 0x7F80, 0xFF80, 0x7FC0, 0x7FA0, 1}));
    EXPECT_EQ(limitsOf<float>(),
              (Bits{0x7F7FFFFF, 0xFF7FFFFF, 0x800000, 0x7F800000, 0xFF800000, 0x7FC00000, 0x7FA00000, 1}));
    EXPECT_EQ(NumericLimits<int8_t>::Min(), -128);
}

TEST(Scalar, HasTheCompilersOwnFunctions) {
    EXPECT_EQ(min(3, int64_t{-5}), -5);
    EXPECT_EQ(max(half(1.5), half(-2)), 1.5F);
    EXPECT_EQ(abs(-2.5F), 2.5F);
    EXPECT_EQ(abs(half(-2.5)), 2.5F);
    EXPECT_EQ(sqrt(half(6.25)), 2.5F);
    static_assert(std::is_same_v<decltype(sqrt(2.0F)), float>);
    EXPECT_EQ(Std::sqrt(int64_t{3037000499} * 3037000499 - 1), 3037000498);
    static_assert(DivCeil(33, 32) == 2 && AlignUp(33, 32) == 64 && CeilDivision(7, 0) == 0 && CeilDivision(7, 2) == 4);
    static_assert(SupportType<half, float, half>() && !SupportType<Tuple<int, half>, Tuple<half, int>>());
    static_assert(IsSameType<Conditional<false, int, half>::type, half>::value && Std::is_floating_point_v<half>);
}

// The last block starts the chain, so that every other has to wait.
TEST(Cache, LetsCoresWaitForEachOther) {
    for (const bool bypass : {true, false}) {
        Device device(Arch::Dav2201, KernelType::Vector, 6);
        std::vector<int32_t> start(7 * 16);
        start[6 * 16] = 1;
        const auto flags = device.upload(start);
        ASSERT_TRUE(device.runs([&] {
            const auto mine = flags[GetBlockIdx() * 16];
            int32_t seen = 0;
            while (seen == 0) {
                if (!bypass) DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(mine[16]);
                seen = bypass ? ReadGmByPassDCache(mine.GetPhyAddr(16)) : mine.GetValue(16);
            }
            bypass ? WriteGmByPassDCache(mine.GetPhyAddr(0), 3 * seen) : mine.SetValue(0, 3 * seen);
            DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE, DcciDst::CACHELINE_OUT>(mine);
        }));
        EXPECT_EQ(Device::download(flags)[0], 729);
    }
}

TEST(Cache, UpdatesScalarsAtomically) {
    Device device(Arch::Dav3510, KernelType::Vector, 20);
    const auto signs = device.upload(std::vector<int32_t>{0, -100, 100});
    const auto reals = device.upload(std::vector<float>{0.5, -100});
    const auto words = device.upload(std::vector<uint64_t>{7, 0});
    ASSERT_TRUE(device.runs([&] {
        const auto block = static_cast<int32_t>(GetBlockIdx());
        for (int i = 0; i < 100; ++i) AtomicAdd(signs.GetPhyAddr(0), -block);
        AtomicMax(signs.GetPhyAddr(1), block - 10);
        AtomicMin(signs.GetPhyAddr(2), block - 10);
        AtomicAdd(reals.GetPhyAddr(0), static_cast<float>(block));
        AtomicMax(reals.GetPhyAddr(1), static_cast<float>(-block - 1));
        // A lock around a plain update.
        while (AtomicCas<uint64_t>(words.GetPhyAddr(0), 7, 8) != 7) continue;
        words.SetValue(1, words.GetValue(1) + block);
        EXPECT_EQ(AtomicExch<uint64_t>(words.GetPhyAddr(0), 7), 8U);
    }));
    EXPECT_EQ(Device::download(signs), (std::vector{-19000, 9, -10}));
    EXPECT_EQ(Device::download(reals), (std::vector{190.5F, -1.0F}));
    EXPECT_EQ(Device::download(words), (std::vector<uint64_t>{7, 190}));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "AtomicAdd", [&] { AtomicAdd(signs.GetPhyAddr(3), 1); }));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "AtomicAdd does not support int32_t on dav-2201",
                                [&] { AtomicAdd(signs.GetPhyAddr(0), 1); }));
}

TEST(System, ShowsTheMachinesStateInTheControlRegister) {
    Device device(Arch::Dav3510);
    const auto y = device.upload(std::vector<int32_t>{1, 9, 1, 9, 1, 9, 1, 9});
    EXPECT_TRUE(device.runs([&] {
        SetAtomicMin<half>();
        EXPECT_EQ((GetCtrlSpr<6, 10>()), 0b10'010);
        DisableDmaAtomic();
        SetCtrlSpr<9, 10>(1);
        SetCtrlSpr<6, 8>(4);
        const LocalTensor<int32_t> tile(TPosition::VECOUT, 0, 8);
        poke(tile, std::vector<int32_t>(8, 5));
        DataCopy(y, tile, 8);
        SetCtrlSpr<59, 59>(1);
        EXPECT_FALSE(GetSaturationFlag<SaturationMode::CAST>());
        ResetCtrlSpr<59, 60>();
        EXPECT_EQ((GetCtrlSpr<59, 60>()), 0b10);
        SetStoreAtomicConfig<AtomicDtype::ATOMIC_F16, AtomicOp::ATOMIC_SUM>();
        uint16_t type = 9;
        uint16_t op = 9;
        GetStoreAtomicConfig(type, op);
        EXPECT_EQ(type * 10 + op, 20);
    }));
    EXPECT_EQ(Device::download(y), (std::vector{5, 9, 5, 9, 5, 9, 5, 9}));
    EXPECT_TRUE(device.faults(Kind::Unsupported, "CTRL[45]", [] { SetCtrlSpr<45, 45>(1); }));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "CTRL[8:6] is 7", [] { SetCtrlSpr<6, 8>(7); }));
    EXPECT_TRUE(device.faults(Kind::Unsupported, "CheckLocalMemoryIA", [] {
        CheckLocalMemoryIA({0, 0, 8, false, false, false, true, false, false, true});
    }));
}

TEST(System, HasACounterThatAdvancesAndRepeats) {
    const auto kernel = [] {
        const int64_t start = GetSystemCycle();
        while (GetSystemCycle() - start < 5000) continue;
        PrintTimeStamp(65577);
    };
    const std::string output = outputOf(kernel);
    EXPECT_TRUE(output.starts_with("descId is 65577, rsv is 0, timeStamp is ")) << output;
    EXPECT_EQ(output, outputOf(kernel));
}

TEST(ListTensorDesc, DecodesShapesAndPointers) {
    Device device;
    const auto a = device.upload(std::vector<float>{1, 2, 3, 4, 5, 6});
    const auto b = device.upload(std::vector<float>{7, 8, 9, 10});
    const auto at = [](const GlobalTensor<float>& tensor) { return reinterpret_cast<uint64_t>(tensor.GetPhyAddr()); };
    const auto shaped = device.upload(std::vector<uint64_t>{56, 2, 2, 3, 2 | uint64_t{1} << 32, 4, 1, at(a), at(b)});
    const auto bare = device.upload(std::vector<uint64_t>{24, uint64_t{2} << 32, 0xFFFFFFFF, at(a), at(b)});
    EXPECT_TRUE(device.runs([&] {
        const ListTensorDesc list(shaped.GetPhyAddr(0), 72, 2);
        uint64_t shape[2];
        TensorDesc<float> desc;
        desc.SetShapeAddr(shape);
        list.GetDesc(desc, 1);
        EXPECT_EQ(
            (std::vector<uint64_t>{list.GetSize(), desc.GetDim(), desc.GetIndex(), desc.GetShape(0), desc.GetShape(1)}),
            (std::vector<uint64_t>{2, 2, 1, 4, 1}));
        EXPECT_EQ(desc.GetDataObj().GetValue(2), 9);
        EXPECT_EQ(ListTensorDesc(bare.GetPhyAddr(0)).GetDataPtr<float>(1), b.GetPhyAddr());
    }));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "index is 2, in a list of 2",
                              [&] { ListTensorDesc(bare.GetPhyAddr(0)).GetDataPtr<float>(2); }));
    EXPECT_TRUE(
        device.faults(Kind::BadParameter, "length is 64", [&] { ListTensorDesc(shaped.GetPhyAddr(0), 64, 2); }));
}

}  // namespace
}  // namespace belay::test
