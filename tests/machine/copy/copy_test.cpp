#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/sync.h"
#include "paths.h"

namespace belay::test {
namespace {

constexpr ElementType kWidths[] = {Int8, Half, Int32, Int64};

struct PlainPath {
    Path path;
    size_t unit;
};
constexpr PlainPath kPlainPaths[] = {
    {{k2201, VECIN, GM}, 32},     {{k3510, VECIN, GM}, 32},     {{k2201, GM, VECOUT}, 32},
    {{k3510, GM, VECOUT}, 32},    {{k2201, VECOUT, VECIN}, 32}, {{k3510, VECOUT, VECIN}, 32},
    {{k2201, A1, GM}, 32},        {{k3510, B1, GM}, 32},        {{k2201, GM, A1}, 32},
    {{k2201, C2, C1}, 64},        {{k3510, C2, C1}, 32},        {{k2201, C2PIPE2GM, C1}, 128},
    {{k3510, C2PIPE2GM, C1}, 128}};

TEST(DataCopy, MovesWholeUnitsByCount) {
    for (const auto& [path, unit] : kPlainPaths) {
        for (const size_t bytes : {0, 30, 128, 670}) {
            Expected expected;
            expected.copy(0, 0, bytes / unit * unit);
            EXPECT_TRUE(gives(path, expected, [&](Operand dst, Operand src) { device::copyBytes(dst, src, bytes); }));
        }
    }
}

TEST(DataCopy, MovesBurstsInTheUnitsOfEachPath) {
    for (const auto& [path, unit] : kPlainPaths) {
        for (const DataCopyParams p :
             {DataCopyParams{2, 2, 1, 2}, {3, 2, 5, 0}, {4, 2, 0, 0}, {0, 2, 1, 1}, {2, 0, 1, 1}}) {
            Expected expected;
            for (size_t i = 0; i < p.blockCount; ++i) {
                expected.copy(i * (p.blockLen + p.dstGap) * unit, i * (p.blockLen * unit + p.srcGap * 32),
                              p.blockLen * unit);
            }
            EXPECT_TRUE(gives(path, expected, [&](Operand dst, Operand src) { device::copyBursts(dst, src, p); }));
            EXPECT_TRUE(
                gives(path, expected, [&](Operand dst, Operand src) { device::copyEnhanced(dst, src, p, {}); }));
        }
    }
}

TEST(DataCopy, CountsElementsOfAnyType) {
    struct Triple {
        int32_t parts[3];
    };
    Device device;
    const auto bytes = device.upload(kSource);
    EXPECT_TRUE(device.runs([&] {
        const LocalTensor<uint8_t> tile(VECIN, 0, 256);
        DataCopy(tile.ReinterpretCast<int4b_t>(), bytes.ReinterpretCast<int4b_t>(), 128);
        DataCopy(tile[128].ReinterpretCast<Triple>(), bytes[64].ReinterpretCast<Triple>(), 8);
        Bytes expected(256, 0xFF);
        std::copy_n(kSource.begin(), 64, expected.begin());
        std::copy_n(kSource.begin() + 64, 96, expected.begin() + 128);
        EXPECT_EQ(peek(tile, 256), expected);
    }));
}

template <typename Narrow>
void expectWidenedBias(Arch arch, uint16_t unitsOf64Bytes) {
    EXPECT_TRUE(Device(arch, KernelType::Cube).runs([&] {
        std::vector<Narrow> values;
        for (int i = 0; i < 80; ++i) values.push_back(0.5F * static_cast<float>(i - 7));
        const LocalTensor<Narrow> inL1(C1, 64, 80);
        const LocalTensor<float> table(C2, 0, 80);
        poke(inL1, values);
        poke(table, std::vector<float>(80, 99));
        DataCopy(table, inL1, {2, unitsOf64Bytes, 1, unitsOf64Bytes});
        std::vector<float> expected(80, 99);
        for (int i = 0; i < 32; ++i) {
            expected[i] = 0.5F * static_cast<float>(i - 7);
            expected[48 + i] = 0.5F * static_cast<float>(48 + i - 7);
        }
        EXPECT_TRUE(sameBits(peek(table, 80), expected));
    }));
}

TEST(DataCopy, WidensBiasToFloat) {
    expectWidenedBias<half>(k2201, 1);
    expectWidenedBias<half>(k3510, 2);
    expectWidenedBias<bfloat16_t>(k3510, 2);
}

TEST(DataCopy, PicksSlices) {
    // The reference's figure, with a third dimension.
    const SliceInfo sparse[] = {{16, 70, 7, 3, 87}, {0, 2, 1, 1, 3}, {1, 4, 2, 1, 5}};
    const SliceInfo dense[] = {{0, 47, 0, 3, 48}, {0, 1, 0, 1, 2}, {0, 1, 0, 1, 2}};
    Expected gathered;
    Expected scattered;
    size_t next = 0;
    for (const size_t plane : {1, 4}) {
        for (const size_t row : {0, 2}) {
            for (const size_t column : {16, 47}) {
                gathered.copy(next, ((plane * 3 + row) * 87 + column) * 4, 96);
                scattered.copy(((plane * 3 + row) * 87 + column) * 4, next, 96);
                next += 96;
            }
        }
    }
    const uint32_t sparseShape[] = {87, 3, 5};
    const uint32_t denseShape[] = {48, 2, 2};
    for (const Arch arch : kArchs) {
        EXPECT_TRUE(gives({arch, VECIN, GM, Float}, gathered,
                          [&](Operand dst, Operand src) { device::copySlices(dst, src, dense, sparse, 3, {}, {}); }));
        EXPECT_TRUE(gives({arch, GM, VECOUT, Float}, scattered, [&](Operand dst, Operand src) {
            const SliceInfo shapeless[] = {{0, 47, 0, 3}, {0, 1, 0, 1}, {0, 1, 0, 1}};
            device::copySlices(dst, src, sparse, shapeless, 3, {3, sparseShape}, {3, denseShape});
        }));
    }
}

void expectPaddedIn(const Path& path, uint32_t elements, const DataCopyPadParams& pad, bool valueFills) {
    const size_t size = bytesOf(path.type);
    const DataCopyExtParams p(3, elements * size, 5, 1, 0);
    const size_t left = pad.leftPadding * size;
    const size_t padded = blocksUp(left + p.blockLen + pad.rightPadding * size);
    const uint64_t fromRegister = 0x5566778855667788;
    Expected expected;
    for (size_t i = 0; i < 3; ++i) {
        const size_t from = i * (p.blockLen + 5);
        const void* value = pad.isPad ? &pad.paddingValue : &fromRegister;
        expected.fill(i * (padded + 32), padded, valueFills ? value : &kSource[from], size);
        expected.copy(i * (padded + 32) + left, from, p.blockLen);
    }
    EXPECT_TRUE(gives(path, expected,
                      [&](Operand dst, Operand src) {
                          SetPadValue(fromRegister);
                          device::copyPaddedIn(dst, src, p, pad, PaddingMode::Normal);
                      }))
        << nameOf(path.type) << " " << elements;
}

TEST(DataCopyPad, PadsEachBurstOnTheWayIn) {
    for (Path path : {Path{k2201, VECIN, GM}, Path{k3510, VECIN, GM}, Path{k3510, A1, GM}}) {
        for (const ElementType type : kWidths) {
            path.type = type;
            const uint64_t value = type == Int64 ? 0 : 0x11223344;
            for (const uint32_t elements : {1, 23, 64}) {
                expectPaddedIn(path, elements, {true, 3, 2, value}, true);
                expectPaddedIn(path, elements, {true, 0, 4, value}, true);
                expectPaddedIn(path, elements, {false, 4, 0, value}, true);
                expectPaddedIn(path, elements, {false, 0, 0, value}, false);
                expectPaddedIn(path, elements, {true, 0, 0, value}, path.arch == k3510);
            }
        }
    }
}

TEST(DataCopyPad, PadsWithNanUntilAValueIsSet) {
    Device device;
    const auto x = device.upload(std::vector<float>{1, 2, 3});
    EXPECT_TRUE(device.runs([&] {
        const LocalTensor<float> tile(VECIN, 0, 8);
        DataCopyPad(tile, x, {1, 12, 0, 0}, {false, 0, 1, 0});
        EXPECT_TRUE(near(peek(tile, 8), std::vector<float>{1, 2, 3, NAN, NAN, NAN, NAN, NAN}, 0));
        DataCopyPad(tile, x, {1, 12, 0, 0, 0}, {true, 1, 0, -2.5F});
        EXPECT_EQ(peek(tile, 8), (std::vector<float>{-2.5, 1, 2, 3, -2.5, -2.5, -2.5, -2.5}));
    }));
}

TEST(DataCopyPad, DropsThePaddingOnTheWayOut) {
    for (const Arch arch : kArchs) {
        for (const uint32_t length : {0, 1, 47, 64}) {
            Expected expected;
            for (size_t i = 0; i < 4; ++i) expected.copy(3 + i * (length + 7), i * (blocksUp(length) + 64), length);
            EXPECT_TRUE(gives({arch, GM, VECOUT, Int8}, expected, [&](Operand dst, Operand src) {
                device::copyPaddedOut(dst.advanced(3), src, {4, length, 2, 7, 0}, PaddingMode::Normal);
            }));
        }
    }
}

TEST(DataCopyPad, PacksAndLoopsOnDav3510) {
    Expected in;
    Expected out;
    Expected repeated;
    for (size_t outer = 0; outer < 2; ++outer) {
        for (size_t inner = 0; inner < 3; ++inner) {
            const size_t local = outer * 512 + inner * 128;
            const size_t global = outer * 1000 + inner * 101;
            in.fill(local, 96, "\x07", 1);
            for (size_t i = 0; i < 2; ++i) {
                in.copy(local + i * 40, global + i * 43, 40);
                out.copy(global + i * 43, local + i * 40, 40);
                repeated.copy(i * 64, 0, 64);
            }
        }
    }
    EXPECT_TRUE(gives({k3510, VECIN, GM, Int8}, in, [](Operand dst, Operand src) {
        SetLoopModePara({3, 2, 101, 128, 1000, 512}, DataCopyMVType::OUT_TO_UB);
        device::copyPaddedIn(dst, src, {2, 40, 3, 0, 0}, {true, 0, 0, 7}, PaddingMode::Compact);
    }));
    EXPECT_TRUE(gives({k3510, GM, VECOUT, Int8}, out, [](Operand dst, Operand src) {
        SetLoopModePara({3, 2, 128, 101, 512, 1000}, DataCopyMVType::UB_TO_OUT);
        device::copyPaddedOut(dst, src, {2, 40, 0, 3, 0}, PaddingMode::Compact);
    }));
    EXPECT_TRUE(gives({k3510, VECIN, GM, Int8}, repeated, [](Operand dst, Operand src) {
        SetLoopModePara({3, 2, 101, 128, 1000, 512}, DataCopyMVType::OUT_TO_UB);
        ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
        device::copyPaddedIn(dst, src, {2, 64, -64, 0, 0}, {}, PaddingMode::Normal);
    }));
}

// Every value and sum is a small integer, so that no type rounds and the order of the blocks does not matter.
template <typename T>
void expectAtomics(Arch arch) {
    constexpr int kCount = 2207;
    constexpr int kBlocks = 7;
    const auto valueOf = [](int block, int i) { return (block * 5 + i * 3 + i / 17) % 19 - 9; };
    std::vector<T> given(kCount * kBlocks);
    std::vector<T> start(3 * kCount);
    std::vector<int> expected(3 * kCount);
    for (int i = 0; i < kCount; ++i) {
        int sum = valueOf(kBlocks, i), highest = sum, lowest = sum;
        start[i] = start[kCount + i] = start[2 * kCount + i] = static_cast<T>(sum);
        for (int block = 0; block < kBlocks; ++block) {
            given[block * kCount + i] = static_cast<T>(valueOf(block, i));
            sum += valueOf(block, i);
            highest = std::max(highest, valueOf(block, i));
            lowest = std::min(lowest, valueOf(block, i));
        }
        expected[i] = sum, expected[kCount + i] = highest, expected[2 * kCount + i] = lowest;
    }
    Device device(arch, KernelType::Vector, kBlocks);
    const auto x = device.upload(given);
    const auto y = device.upload(start);
    ASSERT_TRUE(device.runs([&] {
        const LocalTensor<T> tile(VECIN, 0, kCount);
        const DataCopyExtParams all(1, kCount * sizeof(T), 0, 0, 0);
        SetAtomicAdd<T>();
        DataCopyPad(tile, x[GetBlockIdx() * kCount], all, {});
        DataCopyPad(y, tile, all);
        SetAtomicMax<T>();
        DataCopyPad(y[kCount], tile, all);
        SetAtomicMin<float>();
        SetAtomicType<T>();
        DataCopyPad(y[2 * kCount], tile, all);
    }));
    EXPECT_TRUE(near(Device::download(y), expected, 0)) << nameOf(kElementType<T>);
}

TEST(AtomicCopy, CombinesTheStoresOfAllCores) {
    for (const Arch arch : kArchs) {
        expectAtomics<int8_t>(arch);
        expectAtomics<int16_t>(arch);
        expectAtomics<int32_t>(arch);
        expectAtomics<half>(arch);
        expectAtomics<bfloat16_t>(arch);
        expectAtomics<float>(arch);
    }
}

TEST(AtomicCopy, KeepsTheModeThatItWasIssuedUnder) {
    Device device;
    const auto y = device.upload(std::vector<int32_t>(24, 100));
    ASSERT_TRUE(device.runs([&] {
        const LocalTensor<int32_t> tile(VECOUT, 0, 8);
        poke(tile, std::vector<int32_t>(8, 5));
        WaitFlag<HardEvent::V_MTE3>(0);
        SetAtomicAdd<int32_t>();
        DataCopy(y, tile, 8);
        SetAtomicNone();
        DataCopy(y[8], tile, 8);
        SetAtomicAdd<int32_t>();
        InitSocState();
        DataCopy(y[16], tile, 8);
        SetFlag<HardEvent::V_MTE3>(0);
    }));
    std::vector<int32_t> expected(24, 5);
    std::fill_n(expected.begin(), 8, 105);
    EXPECT_EQ(Device::download(y), expected);
}

TEST(GlobalFill, WritesExactlyItsElements) {
    for (const Arch arch : kArchs) {
        for (const ElementType type : {Half, Int32}) {
            const uint64_t value = 0x12345678;
            Expected expected;
            expected.fill(4, 2501 * bytesOf(type), &value, bytesOf(type));
            EXPECT_TRUE(gives({arch, GM, GM, type}, expected, [&](Operand dst, Operand) {
                device::fillGlobal("Fill", dst.advanced(4), 2501, value, true);
            }));
        }
    }
    Device device;
    auto y = device.upload(std::vector<float>(5, 9));
    EXPECT_TRUE(device.runs([&] {
        Fill(y, 4, 1.5F);
        InitGlobalMemory(y, 2, 2.5F);
        InitOutput(y, 1);
    }));
    EXPECT_EQ(Device::download(y), (std::vector<float>{0, 2.5, 1.5, 1.5, 9}));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "Fill", [&] { Fill(y, ~uint64_t{0}, 0.0F); }));
}

TEST(DataCopy, RefusesWhatTheChipCannotDo) {
    using enum Kind;
    struct Case {
        Arch arch;
        Kind kind;
        const char* text;
        std::function<void()> kernel;
    };
    GlobalTensor<float> gm;
    const LocalTensor<float> ub(VECIN, 0, 64);
    const LocalTensor<float> l1(A1, 0, 64);
    const LocalTensor<float> bias(C2, 0, 64);
    const SliceInfo backwards[] = {{9, 2, 0, 1, 16}};
    const Case cases[] = {
        {k2201, OutOfBounds, "bytes 32 to 287", [&] { DataCopy(ub, gm[8], 64); }},
        {k2201, Misaligned, "byte 4 of UB", [&] { DataCopy(ub[1], gm, 8); }},
        {k2201, OutOfBounds, "which holds 1024", [&] { DataCopy(bias, l1, 272); }},
        {k2201, OutOfBounds, "of L1, which holds 524288", [&] { DataCopy(l1[131064], ub, 16); }},
        {k2201, OutOfBounds, "src reads",
         [&] {
             DataCopyPad(ub, gm, {2, 8, -8, 0, 0}, {});
         }},
        {k2201, BadParameter, "blockCount is 4096",
         [&] {
             DataCopy(ub, gm, {4096, 1, 0, 0});
         }},
        {k2201, BadParameter, "never given a buffer", [&] { DataCopy(LocalTensor<float>(), gm, 8); }},
        {k2201, BadParameter, "rightPadding is 9",
         [&] {
             DataCopyPad(ub, gm, {1, 8, 0, 0, 0}, {true, 0, 9, 0});
         }},
        {k2201, BadParameter, "must be in UB",
         [&] {
             DataCopyPad(l1, gm, {1, 8, 0, 0, 0}, {});
         }},
        {k2201, BadParameter, "srcDValue is 65536",
         [&] {
             DataCopy(l1, gm, {1, 2, 8, 0, 65536, 1, 1, 0});
         }},
        {k2201, BadParameter, "dstNzNStride is 1", [&] { DataCopy(ub, gm, Nd2NzParams(1, 2, 16, 0, 16, 4, 1, 0)); }},
        {k2201, BadParameter, "do not line up",
         [&] {
             DataCopyPad(l1, ub, {2, 20, 0, 0, 0}, {1, 2, 8, 0, 8, 2, 1, 0});
         }},
        {k2201, BadParameter, "runs from 9 to 2", [&] { DataCopy(ub, gm, backwards, backwards); }},
        {k3510, BadParameter, "must be even", [&] { DataCopy(bias, l1, 8); }},
        {k3510, Misaligned, "loop1DstStride is 8",
         [] {
             SetLoopModePara({1, 1, 8, 8, 0, 0}, DataCopyMVType::OUT_TO_UB);
         }},
        {k3510, Unsupported, "from L1 to global memory on dav-3510", [&] { DataCopy(gm, l1, 8); }},
        {k2201, Unsupported, "from L1 to UB", [&] { DataCopy(ub, l1, 8); }},
        {k2201, Unsupported, "converting bfloat16_t",
         [&] {
             DataCopy(bias, l1.ReinterpretCast<bfloat16_t>(), {1, 1, 0, 0});
         }},
        {k2201, Unsupported, "Compact",
         [&] {
             DataCopyPad<float, PaddingMode::Compact>(gm, ub, {1, 8, 0, 0, 0});
         }},
        {k2201, Unsupported, "Dn2NzParams", [&] { DataCopy(l1, gm, Dn2NzParams()); }},
        {k2201, Unsupported, "loop mode", [] { ResetLoopModePara(DataCopyMVType::OUT_TO_UB); }},
        {k2201, Unsupported, "isRelu",
         [&] {
             DataCopy(ub, gm, {1, 1, 0, 0}, {{}, {}, 0, 0, true, PAD_NONE, 0});
         }},
        {k2201, Unsupported, "SetAtomicAdd does not support uint32_t", [] { SetAtomicAdd<uint32_t>(); }}};
    for (const Case& refused : cases) {
        Device device(refused.arch, KernelType::Mixed1To1);
        gm = device.upload(std::vector<float>(64));
        EXPECT_TRUE(device.faults(refused.kind, refused.text, refused.kernel)) << refused.text;
    }
    EXPECT_TRUE(Device().faults(Unsupported, "needs a cube core", [&] { DataCopy(l1, ub, 8); }));
}

// Allocations of this size have their next tiles fetched, and are written past the cache.
TEST(LargeAllocations, AreCopiedWholeAtAnyStrideAndAlignment) {
    constexpr uint32_t kTile = 777;
    constexpr uint32_t kTiles = 5501;
    std::vector<int32_t> values(size_t{kTile} * kTiles + 1);
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int32_t>(i * 2654435761U);
    Device device(Arch::Dav2201, KernelType::Vector, 3);
    const auto from = device.upload(values);
    const auto to = device.upload(std::vector<int32_t>(values.size(), values[0]));
    ASSERT_TRUE(device.runs([&] {
        const LocalTensor<int32_t> tile(VECIN, 0, kTile + 7);
        // The blocks take tiles in turn, and the second goes backwards.
        const auto block = static_cast<uint32_t>(GetBlockIdx());
        const uint32_t count = (kTiles - block + 2) / 3;
        for (uint32_t i = 0; i < count; ++i) {
            const uint32_t at = 1 + ((block == 1 ? count - 1 - i : i) * 3 + block) * kTile;
            const DataCopyExtParams whole{1, kTile * sizeof(int32_t), 0, 0, 0};
            DataCopy(tile, from[at], kTile - 1);
            tile.SetValue(kTile - 1, values[at + kTile - 1]);
            DataCopyPad(to[at], tile, whole);
        }
    }));
    EXPECT_TRUE(Device::download(to) == values);
}

}  // namespace
}  // namespace belay::test
