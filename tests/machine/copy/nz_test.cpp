// Copies into and out of the NZ layout, and from a vector core into L1.
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/sync.h"
#include "paths.h"

namespace belay::test {
namespace {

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
                                 {1, 1, 45, 99999, 0, 3, 0, 77}, {0, 4, 4, 0, 4, 4, 2, 0},
                                 {1, 0, 256, 0, 512, 0, 1, 0},   {1, 7, 0, 0, 512, 16, 0, 0}};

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

}  // namespace
}  // namespace belay::test
