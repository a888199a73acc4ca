// The mask register, its mode and the control bits that each call leaves, as traced through the vendor's source.
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/pipe.h"
#include "belay/ascendc/saturation.h"
#include "belay/ascendc/system.h"
#include "belay/ascendc/vector_cast.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_reduce.h"
#include "belay/ascendc/vector_select.h"
#include "belay/ascendc/vector_sort.h"
#include "isa/control.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;

struct Left {
    uint64_t low;
    uint64_t high = 0;
    bool counter = false;

    bool operator==(const Left&) const = default;
    friend std::ostream& operator<<(std::ostream& out, const Left& left) {
        return out << std::hex << left.high << ':' << left.low << (left.counter ? " in Counter mode" : "");
    }
};

constexpr Left kHeld{0x2D};
constexpr Left kCounting{0x2D, 0, true};
constexpr Left kFull{FULL_MASK, FULL_MASK};
constexpr uint64_t kBits[] = {0x96, 0};
constexpr uint32_t kElements = 8192;

template <typename T = float>
LocalTensor<T> tile(uint32_t index) {
    return {TPosition::VECCALC, index * kElements * 4, kElements};
}

struct Row {
    const char* name;
    Left before;
    void (*call)();
    chip::PerArch<Left> after;
};

// clang-format off
#define ROW(before, call, ...) {#call, before, [] { \
    [[maybe_unused]] const LocalTensor<float> dst = tile(0), src = tile(1), work = tile(2); \
    [[maybe_unused]] const auto zeros = tile<uint32_t>(1); \
    [[maybe_unused]] uint64_t kept = 0; \
    call; }, {__VA_ARGS__}}

const Row kRows[] = {
    ROW(kHeld, Exp(dst, src, 70), kFull, kHeld),
    ROW(kCounting, Duplicate(dst, 1.0F, 70), kFull, kCounting),
    ROW(kHeld, (Muls<float, false>(dst, src, 1.0F, 70)), kHeld, kHeld),
    ROW(kHeld, Sub(dst, src, src, 5, 2, {}), {0x1F}, kHeld),
    ROW(kHeld, Sub(dst, src, src, kBits, 2, {}), {0x96}, {0x96}),
    ROW(kCounting, Sub(dst, src, src, 5, 2, {}), {0x1F, 0, true}, kCounting),
    ROW(kCounting, Sub(dst, src, src, kBits, 2, {}), {0x96, 0, true}, kCounting),
    ROW(kCounting, SetVectorMask<float>(6), {0x3F, 0, true}, {0x3F, 0, true}),
    ROW(kHeld, Cast(tile<half>(0), src, RoundMode::CAST_NONE, 70), kFull, kHeld),
    ROW(kHeld, Compare(tile<uint8_t>(0), src, src, CMPMODE::EQ, kBits, 1, {}), kHeld, {0x96}),
    ROW(kHeld, (Compare<float, uint8_t, false>(tile<uint8_t>(0), src, src, CMPMODE::EQ, kBits, 1, {})), kHeld, kHeld),
    ROW(kHeld, Select(dst, zeros, src, 1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 70), kFull, kHeld),
    ROW(kCounting, (Select<float, uint32_t, false>(dst, zeros, src, src, SELMODE::VSEL_TENSOR_TENSOR_MODE, kBits, 1, {})),
        {0x96, 0, true}, {0x96, 0, true}),
    ROW(kHeld, (AddDeqRelu<false>(tile<half>(0), tile<int32_t>(1), tile<int32_t>(2), MASK_PLACEHOLDER, 1, {})), kFull, kHeld),
    ROW(kCounting, Brcb(dst, src, 1, {1, 8}), {FULL_MASK, FULL_MASK, true}, kCounting),
    ROW(kHeld, Gatherb(tile<uint32_t>(0), zeros, zeros, 1, {1, 8}), kFull, kHeld),
    ROW(kHeld, Gather(dst, src, zeros, 0, 133), {0x1F}, kHeld),
    ROW(kHeld, Gather(dst, src, zeros, 0, 128), {FULL_MASK}, kHeld),
    ROW(kHeld, Gather(dst, src, zeros, 0, 5, 1, 8), {0x1F}, {0x1F}),
    ROW(kCounting, GatherMask(dst, src, uint8_t{4}, false, 0, {1, 1, 8, 0}, kept), {0}, {0x2222222222222222, 0, true}),
    ROW(kHeld, GatherMask(dst, src, zeros, true, 70, {1, 1, 8, 0}, kept), {70}, kHeld),
    ROW(kHeld, Extract(dst, tile<uint32_t>(2), src, 1), {0}, kHeld),
    ROW(kHeld, CreateVecIndex(dst, 0.0F, 8), kHeld, kHeld),
    ROW(kHeld, CreateVecIndex(dst, 0.0F, 27), {0x7}, kHeld),
    ROW(kHeld, CreateVecIndex(dst, 0.0F, 64), {0xFF}, kHeld),
    ROW(kHeld, CreateVecIndex(dst, 0.0F, 140), {0xFFF}, kHeld),
    ROW(kHeld, CreateVecIndex(dst, 0.0F, 20, 2, 1, 8), {0xFFFFF}, kHeld),
    ROW(kHeld, CreateVecIndex(dst, 0.0F, kBits, 1, 1, 8), kHeld, {0x96}),
    ROW(kCounting, WholeReduceSum(dst, src, kBits, 1, 1, 1, 8), {0x96, 0, true}, {0x96, 0, true}),
    ROW(kCounting, ReduceSum(dst, src, work, 70), kFull, kCounting),
    ROW(kHeld, ReduceSum(dst, src, work, 9, 1, 8), {0x1FF}, kHeld),
    ROW(kHeld, ReduceSum(dst, src, work, 9, 11, 8), {11}, kHeld),
    ROW(kHeld, ReduceSum(dst, src, work, 9, 130, 1), {0x7}, kHeld),
    ROW(kHeld, ReduceMax(dst, src, work, 9), {0x1FF}, kHeld),
    ROW(kHeld, ReduceMax(dst, src, work, 200, true), {0x3}, kHeld),
    ROW(kHeld, ReduceMin(dst, src, work, 192), {0x1}, kHeld),
    ROW(kHeld, ReduceMin(dst, src, work, 192, true), {0x15}, kHeld),
    ROW(kHeld, ReduceMin(dst, src, work, 9, 70, 8, true), {0x15}, kHeld),
    ROW(kCounting, TPipe pipe, kFull, kFull),
};
// clang-format on

TEST(MaskState, IsWhatTheVendorsLibraryLeaves) {
    for (const Arch arch : kArchs) {
        Device device(arch);
        device.audit = false;
        for (const Row& row : kRows) {
            EXPECT_TRUE(device.runs([&] {
                poke(tile(1), std::vector<float>(kElements));
                isa::MaskRegister& mask = isa::controlOf(*machine::Core::running()).mask;
                mask = {{{row.before.low, row.before.high}}, row.before.counter};
                row.call();
                EXPECT_EQ((Left{mask.bits.words[0], mask.bits.words[1], mask.counter}), row.after[arch])
                    << row.name << " on " << device.soc->name;
            })) << row.name;
        }
    }
}

TEST(MaskState, DecidesHowManyLanesACallWrites) {
    const auto written = [](Arch arch, void (*call)()) {
        int64_t count = 0;
        EXPECT_TRUE(Device(arch).runs([&] {
            poke(tile(0), std::vector<float>(300));
            poke(tile(1), std::vector<float>(300, 2));
            SetMaskCount();
            SetVectorMask<float, MaskMode::COUNTER>(90);
            call();
            count = std::ranges::count(peek(tile(0), 300), 6.0F);
        }));
        return count;
    };
    const auto counted = [] { Muls<float, false>(tile(0), tile(1), 3.0F, 201); };
    EXPECT_EQ(written(Arch::Dav2201, counted), 90);
    EXPECT_EQ(written(Arch::Dav3510, counted), 201);
    const auto masked = [] { Muls(tile(0), tile(1), 3.0F, 7, 1, {}); };
    EXPECT_EQ(written(Arch::Dav2201, masked), 127);
    EXPECT_EQ(written(Arch::Dav3510, masked), 7);
    EXPECT_TRUE(Device().faults(Kind::BadParameter, "the bits of a mask's length", [] {
        SetMaskCount();
        Muls(tile(0), tile(1), 3.0F, 200, 1, {});
    }));
}

TEST(SocState, IsResetAsOnEachChip) {
    const std::function<void(TPipe&)> resets[] = {[](TPipe&) { InitSocState(); }, [](TPipe& pipe) { pipe.Reset(); },
                                                  [](TPipe& pipe) {
                                                      pipe.Destroy();
                                                      const TPipe next;
                                                  }};
    for (const Arch arch : kArchs) {
        for (const auto& reset : resets) {
            EXPECT_TRUE(Device(arch).runs([&] {
                TPipe pipe;
                SetSaturationFlag<SaturationMode::FLOAT>(true);
                SetSaturationFlag<SaturationMode::INT>(true);
                SetSaturationFlag<SaturationMode::CAST>(false);
                SetDeqScale(half(0.5));
                reset(pipe);
                const bool keeps = arch == Arch::Dav2201;
                EXPECT_TRUE(GetSaturationFlag<SaturationMode::FLOAT>());
                EXPECT_EQ(GetSaturationFlag<SaturationMode::INT>(), keeps);
                EXPECT_EQ(GetSaturationFlag<SaturationMode::CAST>(), !keeps);
                poke(tile<int32_t>(0), std::vector<int32_t>{14});
                Cast(tile<half>(0)[16], tile<int32_t>(0), RoundMode::CAST_NONE, 1);
                EXPECT_EQ(static_cast<float>(peek(tile<half>(0)[16], 1)[0]), keeps ? 7 : 14);
            }));
        }
    }
}

}  // namespace
}  // namespace belay::test
