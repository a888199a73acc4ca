#include "belay/ascendc/copy.h"

#include <random>

#include "belay/ascendc/core_info.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/sync.h"
#include "support/compare.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum TPosition;
using enum ElementType;
using Bytes = std::vector<uint8_t>;
using device::Operand;

constexpr uint32_t kSize = 16384;
constexpr ElementType kWidths[] = {Int8, Half, Int32, Int64};

Bytes noise(uint32_t seed) {
    std::mt19937 random(seed);
    Bytes bytes(kSize);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random());
    return bytes;
}

const Bytes kSource = noise(1);
const Bytes kBackground = noise(2);

// What the destination should hold, built from the reference's own description of each call.
struct Expected : Bytes {
    Expected() : Bytes(kBackground) {}
    void copy(size_t to, size_t from, size_t bytes) {
        for (size_t i = 0; i < bytes; ++i) at(to + i) = kSource.at(from + i);
    }
    void fill(size_t to, size_t bytes, const void* element, size_t size) {
        for (size_t i = 0; i < bytes; ++i) at(to + i) = static_cast<const uint8_t*>(element)[i % size];
    }
    void zero(size_t to, size_t bytes) { fill(to, bytes, "", 1); }
};

struct Path {
    Arch arch;
    TPosition to;
    TPosition from;
    ElementType type = Half;
};

using Call = std::function<void(Operand dst, Operand src)>;

bool onCube(TPosition position) { return position != GM && device::spaceOf(position) != Space::UB; }
bool isCube() { return device::coreKind() == device::CoreKind::Cube; }

// Runs the call from kSource onto kBackground and compares every byte of the destination.
testing::AssertionResult gives(const Path& path, const Bytes& expected, const Call& call) {
    Device device(path.arch, onCube(path.to) || onCube(path.from) ? KernelType::Cube : KernelType::Vector);
    const uint32_t size = path.to == C2 || path.to == C2PIPE2GM ? 1024 : kSize;
    const auto source = device.upload(kSource);
    const auto target = device.upload(kBackground);
    Bytes result;
    const auto ran = device.runs([&] {
        const LocalTensor<uint8_t> localSource(path.from, kSize, kSize);
        const LocalTensor<uint8_t> localTarget(path.to, 0, size);
        if (path.from != GM) poke(localSource, kSource);
        if (path.to != GM) poke(localTarget, Bytes(kBackground.begin(), kBackground.begin() + size));
        Operand dst = path.to == GM ? target.operand() : localTarget.operand();
        Operand src = path.from == GM ? source.operand() : localSource.operand();
        dst.type = src.type = path.type;
        call(dst, src);
        result = path.to == GM ? Device::download(target) : peek(localTarget, size);
    });
    return ran ? sameBits(result, Bytes(expected.begin(), expected.begin() + size)) : ran;
}

size_t blocksUp(size_t bytes) { return (bytes + 31) / 32 * 32; }

struct PlainPath {
    Path path;
    size_t unit;
};
constexpr Arch k2201 = Arch::Dav2201;
constexpr Arch k3510 = Arch::Dav3510;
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

Expected inNz(const Nd2NzParams& p, size_t size, size_t c0, bool transposed = false) {
    Expected expected;
    for (size_t m = 0; m < p.ndNum; ++m) {
        for (size_t n = 0; n < p.nValue; ++n) {
            for (size_t d = 0; d < blocksUp(p.dValue * size) / size; ++d) {
                const size_t to =
                    (m * p.dstNzMatrixStride + d % c0) * size + (d / c0 * p.dstNzC0Stride + n * p.dstNzNStride) * 32;
                const size_t from = m * p.srcNdMatrixStride + (transposed ? d * p.srcDValue + n : n * p.srcDValue + d);
                d < p.dValue ? expected.copy(to, from * size, size) : expected.zero(to, size);
            }
        }
    }
    return expected;
}

const Nd2NzParams kMatrices[] = {{1, 16, 23, 0, 32, 16, 1, 0},   {2, 8, 23, 384, 32, 37, 2, 640},
                                 {1, 19, 64, 0, 71, 40, 2, 0},   {3, 5, 3, 50, 9, 1, 2, 320},
                                 {1, 1, 45, 99999, 0, 3, 0, 77}, {0, 4, 4, 0, 4, 4, 2, 0}};

TEST(DataCopy, ConvertsNdToNz) {
    for (const Arch arch : kArchs) {
        for (const TPosition to : {A1, VECIN}) {
            for (const ElementType type : {Int4, Int8, Half, Int32, Float}) {
                const size_t size = bytesOf(type);
                const size_t c0 = arch == k2201 && to == VECIN && type == Float ? 16 : 32 / size;
                for (Nd2NzParams p : kMatrices) {
                    if (p.ndNum == 2) p.dstNzMatrixStride = 4096 / size;
                    if (to == VECIN) {
                        const auto blocks = static_cast<uint16_t>(c0 * size / 32);
                        p = {std::min<uint16_t>(p.ndNum, 1),
                             p.nValue,
                             p.dValue,
                             0,
                             p.srcDValue,
                             static_cast<uint16_t>(blocks * p.nValue + 1),
                             blocks,
                             0};
                    }
                    EXPECT_TRUE(gives({arch, to, GM, type}, inNz(p, size, c0),
                                      [&](Operand dst, Operand src) { device::copyNdToNz(dst, src, p, false); }))
                        << nameOf(type) << " " << p.nValue << "x" << p.dValue;
                }
            }
        }
    }
}

// As traced through the vendor's source.
TEST(DataCopy, NdToNzIntoUbDepartsFromTheReference) {
    const auto check = [](Arch arch, ElementType type, const Nd2NzParams& p, const Expected& expected) {
        EXPECT_TRUE(gives({arch, VECIN, GM, type}, expected,
                          [&](Operand dst, Operand src) { device::copyNdToNz(dst, src, p, false); }))
            << p.nValue << "x" << p.dValue;
    };
    for (const Arch arch : kArchs) {
        Expected secondOnly;
        for (size_t row = 0; row < 3; ++row) secondOnly.copy(640 + 32 * row, 200 + 42 * row, 32);
        check(arch, Half, {2, 3, 16, 100, 21, 1, 2, 320}, secondOnly);
        Expected manyRows;
        for (size_t row = 0; row < 259; ++row)
            manyRows.copy(32 * row, row < 255 ? 38 * row : 32 * 255 + 38 * (row - 255), 32);
        check(arch, Half, {1, 259, 16, 0, 19, 1, 1, 0}, manyRows);
    }
    Expected packedTail;
    for (size_t row = 0; row < 3; ++row) {
        packedTail.copy(160 * row, 108 * row, 64);
        packedTail.copy(640 + 64 * row, 64 + 108 * row, 32);
    }
    check(k2201, Float, {1, 3, 24, 0, 27, 20, 5, 0}, packedTail);
}

TEST(DataCopy, TransposesAndPacksSmallRowsOnDav3510) {
    for (const ElementType type : {Int8, Half, Float}) {
        const size_t size = bytesOf(type);
        const Path path{k3510, A1, GM, type};
        EXPECT_TRUE(
            gives(path, inNz({2, 9, 23, 400, 13, 19, 2, 2048}, size, 32 / size, true), [](Operand dst, Operand src) {
                device::copyDnToNz(dst, src, {2, 9, 23, 400, 13, 19, 2, 2048}, false);
            }));
        Expected packed;
        packed.zero(0, blocksUp(11 * 4 * size));
        for (size_t n = 0; n < 11; ++n) packed.copy(n * 4 * size, n * 5 * size, 3 * size);
        EXPECT_TRUE(gives(path, packed, [](Operand dst, Operand src) {
            device::copyNdToNz(dst, src, {1, 11, 3, 0, 5, 0, 0, 0}, true);
        }));
    }
}

TEST(DataCopy, ConvertsNzToNd) {
    for (const Arch arch : kArchs) {
        for (const ElementType type : {Half, Float}) {
            for (const Nz2NdParamsFull p : {Nz2NdParamsFull{2, 4, 32, 1, 4, 160, 48}, {1, 19, 53, 1, 21, 57, 1}}) {
                const size_t size = bytesOf(type);
                Expected expected;
                for (size_t i = 0; i < size_t{p.ndNum} * p.nValue * p.dValue; ++i) {
                    const size_t m = i / p.dValue / p.nValue;
                    const size_t n = i / p.dValue % p.nValue;
                    const size_t d = i % p.dValue;
                    expected.copy((m * p.dstNdMatrixStride + n * p.dstDStride + d) * size,
                                  (m * p.srcNdMatrixStride * 256 + (d / 16 * p.srcNStride + n) * 16 + d % 16) * size,
                                  size);
                }
                EXPECT_TRUE(gives({arch, GM, VECOUT, type}, expected,
                                  [&](Operand dst, Operand src) { device::copyNzToNd(dst, src, p); }));
            }
        }
    }
}

TEST(DataCopy, FillsTheCubeCoresL1FromAVectorCore) {
    using Local = LocalTensor<half>;
    Expected plain;
    for (size_t i = 0; i < 2; ++i) plain.copy(i * 288, i * 320, 256);
    const Nd2NzParams matrix{1, 3, 90, 0, 112, 7, 2, 0};
    const std::pair<Expected, std::function<void(Local, Local, GlobalTensor<half>)>> cases[] = {
        {plain,
         [](Local l1, Local ub, auto) {
             DataCopy(l1, ub, {2, 8, 2, 1});
         }},
        {plain,
         [](Local l1, Local, auto gm) {
             DataCopy(l1, gm, {2, 8, 2, 1});
         }},
        {inNz(matrix, 2, 16), [&](Local l1, Local ub, auto) { DataCopy(l1, ub, matrix); }},
        {inNz(matrix, 2, 16), [&](Local l1, Local, auto gm) { DataCopy(l1, gm, matrix); }},
        {inNz(matrix, 2, 16), [](Local l1, Local ub, auto) {
             DataCopyPad(l1, ub, {3, 180, 1, 76, 0}, {1, 3, 90, 0, 128, 7, 2, 0});
         }}};
    for (const Arch arch : kArchs) {
        for (const auto& [expected, call] : cases) {
            Device device(arch, KernelType::Mixed1To1);
            const auto source = device.upload(kSource);
            Bytes result;
            ASSERT_TRUE(device.runs([&] {
                const Local l1(TPosition::TSCM, 4096, kSize / 2);
                const Local ub(VECOUT, 0, kSize / 2);
                if (isCube()) {
                    poke(l1, kBackground);
                    CrossCoreSetFlag<2, PIPE_MTE1>(1);
                    CrossCoreWaitFlag(2);
                    PipeBarrier<PIPE_ALL>();
                    result = peek(l1.ReinterpretCast<uint8_t>(), kSize);
                } else {
                    poke(ub, kSource);
                    CrossCoreWaitFlag(1);
                    call(l1, ub, source.ReinterpretCast<half>());
                    PipeBarrier<PIPE_ALL>();
                    CrossCoreSetFlag<2, PIPE_MTE3>(2);
                }
            }));
            EXPECT_TRUE(sameBits(result, static_cast<const Bytes&>(expected)));
        }
    }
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
