// The ways to move data that only dav-3510 has.
#include <random>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/copy_nd.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/in_block.h"
#include "belay/ascendc/vector_interleave.h"
#include "belay/ascendc/vector_transpose.h"
#include "support/compare.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using enum TPosition;
using Bytes = std::vector<uint8_t>;

constexpr Arch k3510 = Arch::Dav3510;

Bytes noise(size_t count, uint32_t seed) {
    std::mt19937 random(seed);
    Bytes bytes(count);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random());
    return bytes;
}

// Visits every element of the padded destination by its five indices.
void copyByDefinition(Bytes& dst, const Bytes& src, const device::NdCopy& copy, bool nearest) {
    const auto extent = [&](uint32_t d) { return copy.leftPadding[d] + copy.sizes[d] + copy.rightPadding[d]; };
    uint32_t total = 1;
    for (uint32_t d = 0; d < copy.dimensions; ++d) total *= extent(d);
    for (uint32_t element = 0; element < total; ++element) {
        uint64_t to = 0;
        uint64_t from = 0;
        bool inside = true;
        for (uint32_t d = 0, rest = element; d < copy.dimensions; rest /= extent(d++)) {
            const int64_t index = int64_t{rest % extent(d)} - copy.leftPadding[d];
            const int64_t clamped = std::clamp<int64_t>(index, 0, copy.sizes[d] - 1);
            inside = inside && index == clamped;
            to += uint64_t{rest % extent(d)} * copy.dstStrides[d];
            from += clamped * copy.srcStrides[d];
        }
        for (uint32_t i = 0; i < copy.elementBytes; ++i) {
            dst.at(to * copy.elementBytes + i) =
                inside || nearest ? src.at(from * copy.elementBytes + i) : static_cast<uint8_t>(copy.padValue >> 8 * i);
        }
    }
}

TEST(NdCopy, MatchesItsDefinitionForRandomShapes) {
    constexpr uint32_t kBytes = 40000;
    const Bytes source = noise(kBytes, 1);
    const Bytes background = noise(kBytes, 2);
    Device device(k3510);
    const auto global = device.upload(source);
    std::mt19937 random(3);
    EXPECT_TRUE(device.runs([&] {
        const LocalTensor<uint8_t> local(VECIN, 0, kBytes);
        for (uint32_t round = 0; round < 400; ++round) {
            const uint32_t dimensions = 1 + round % 5;
            const uint32_t bytes = 1U << (round / 5 % 4);
            const bool nearest = bytes < 8 && random() % 2 == 0;
            const bool padded = random() % 3 != 0;
            uint64_t srcStrides[5];
            uint32_t dstStrides[5];
            uint32_t sizes[5];
            uint8_t padding[2][5];
            // Dense or with gaps, broadcast or not, and transposed or not.
            uint64_t srcPitch = 1 + random() % 2;
            for (uint32_t d = 0; d < dimensions; ++d) {
                sizes[d] = dimensions == 5 ? 2 : 1 + random() % (dimensions > 2 ? 3 : 19);
                for (auto& side : padding) side[d] = padded ? random() % (dimensions > 2 ? 2 : 4) : 0;
                srcStrides[d] = random() % 6 == 0 ? 0 : srcPitch;
                srcPitch = srcPitch * sizes[d] + random() % 2;
            }
            uint32_t dstPitch = 1 + random() % 2;
            for (uint32_t i = 0, first = random() % 2 * random() % dimensions; i < dimensions; ++i) {
                const uint32_t d = (first + i) % dimensions;
                dstStrides[d] = dstPitch;
                dstPitch = dstPitch * (padding[0][d] + sizes[d] + padding[1][d]) + random() % 2;
            }
            const device::NdCopy copy{dimensions, bytes,      srcStrides, dstStrides,
                                      sizes,      padding[0], padding[1], bytes < 8 ? random() : 0};
            Bytes expected = background;
            copyByDefinition(expected, source, copy, nearest);
            poke(local, background);
            device::copyNd(local.operand(), global.operand(), copy, {nearest});
            ASSERT_TRUE(peek(local, kBytes) == expected) << "in round " << round;
        }
    }));
}

TEST(NdCopy, PadsEveryDimensionAsTheConfigSays) {
    Device device(k3510);
    const auto global = device.upload(std::vector<int16_t>{1, 2, 3, 4});
    EXPECT_TRUE(device.runs([&] {
        static constexpr NdDmaConfig kOneOnTheLeft = {false, 1, 0};
        const LocalTensor<int16_t> local(VECIN, 0, 16);
        NdDmaDci();
        DataCopy<int16_t, 2, kOneOnTheLeft>(local[1], global, {{{2, 1}, {1, 3}, {2, 2}, {7, 7}, {7, 7}}, -9});
        EXPECT_EQ(peek(local[1], 9), (std::vector<int16_t>{-9, -9, -9, -9, 1, 3, -9, 2, 4}));
    }));
}

TEST(NdCopy, RefusesWhatTheChipDoes) {
    Device device(k3510);
    const auto global = device.upload(std::vector<int64_t>(64));
    const auto copying = [&](const NdDmaLoopInfo<2>& loops, int64_t value = 0) {
        return [&global, loops, value] {
            DataCopy(LocalTensor<int64_t>(VECIN, 0, 64), global, NdDmaParams<int64_t, 2>{loops, value});
        };
    };
    EXPECT_TRUE(device.runs(copying({{1, ~0ULL}, {1, ~0U}, {8, 1}})));
    EXPECT_TRUE(device.runs(copying({{1, 800}, {1, 8}, {0, 8}})));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "src reads", copying({{1, 57}, {1, 8}, {8, 2}})));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "UB holds", copying({{0, 0}, {0, 0}, {30000, 1000000}})));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "loopSize", copying({{1, 8}, {1, 8}, {1 << 20, 1}})));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "loopSrcStride", copying({{1, 1ULL << 40}, {1, 8}, {8, 2}})));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "constantValue of 0", copying({{1, 8}, {1, 9}, {8, 2}, {1, 0}}, 5)));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "multi-dimensional", copying({{1, 8}, {1, 8}, {8, 2}})));
}

template <typename T>
void checkInterleaving(uint32_t count) {
    std::vector<T> values(2 * count);
    std::memcpy(values.data(), noise(values.size() * sizeof(T), count).data(), values.size() * sizeof(T));
    std::vector<T> zipped;
    for (uint32_t i = 0; i < count; ++i) zipped.insert(zipped.end(), {values[i], values[count + i]});
    const auto part = [&](const std::vector<T>& whole, uint32_t first, uint32_t length) {
        return std::vector<T>(whole.begin() + first, whole.begin() + first + length);
    };
    const auto tensor = [&](uint32_t i) { return LocalTensor<T>(VECCALC, i * 4096, count); };
    poke(tensor(0), part(values, 0, count));
    poke(tensor(1), part(values, count, count));
    Interleave(tensor(2), tensor(3), tensor(0), tensor(1), count);
    EXPECT_EQ(peek(tensor(2), count), part(zipped, 0, count));
    EXPECT_EQ(peek(tensor(3), count), part(zipped, count, count));
    DeInterleave(tensor(4), tensor(5), tensor(2), tensor(3), count);
    EXPECT_EQ(peek(tensor(4), count), part(values, 0, count));
    EXPECT_EQ(peek(tensor(5), count), part(values, count, count));
    DeInterleave(tensor(6), tensor(7), tensor(3), count);
    EXPECT_EQ(peek(tensor(6), count / 2), part(values, count / 2, count / 2));
    EXPECT_EQ(peek(tensor(7), count / 2), part(values, count + count / 2, count / 2));
    if (count * sizeof(T) > 256) return;
    Interleave(tensor(0), tensor(1), tensor(0), tensor(1), count);
    EXPECT_EQ(peek(tensor(1), count), part(zipped, count, count));
}

TEST(Interleave, ZipsAndUnzipsEveryWidth) {
    EXPECT_TRUE(Device(k3510).runs([] {
        for (const uint32_t count : {2, 30, 334}) {
            checkInterleaving<int8_t>(count);
            checkInterleaving<uint16_t>(count);
            checkInterleaving<int32_t>(count);
            checkInterleaving<uint64_t>(count);
        }
    }));
    const auto zipping = [](uint32_t src0, int32_t count) {
        return [=] {
            const LocalTensor<float> ub(VECCALC, 0, 4096);
            Interleave(ub, ub[1024], ub[src0], ub[3072], count);
        };
    };
    EXPECT_TRUE(Device(k3510).faults(Kind::BadParameter, "must be even", zipping(2048, 7)));
    EXPECT_TRUE(Device(k3510).faults(Kind::BadParameter, "dst1 at byte 4096 of UB overlaps src0", zipping(1088, 66)));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "Interleave", zipping(2048, 8)));
}

TEST(Transpose, MovesPairsOf4BitValues) {
    EXPECT_TRUE(Device(k3510).runs([] {
        const Bytes planes = noise(64, 5);
        Bytes pixels;
        for (size_t i = 0; i < 32; ++i) pixels.insert(pixels.end(), {planes[i], planes[32 + i]});
        poke(LocalTensor<uint8_t>(VECIN, 256, 64), planes);
        Transpose(LocalTensor<fp4x2_e2m1_t>(VECIN, 0, 128), LocalTensor<fp4x2_e2m1_t>(VECIN, 256, 128),
                  LocalTensor<uint8_t>(VECIN, 1024, 4096), {1, 2, 4, 8, TransposeType::TRANSPOSE_NCHW2NHWC});
        EXPECT_EQ(peek(LocalTensor<uint8_t>(VECIN, 0, 64), 64), pixels);
    }));
}

TEST(InBlock, DataGoesFromOneUbThroughL1ToEither) {
    const Bytes values = noise(256, 4);
    Bytes expected[2] = {{values.begin(), values.begin() + 96}, Bytes(96, 7)};
    std::copy_n(values.begin() + 32, 32, expected[1].begin());
    std::copy_n(values.begin() + 128, 32, expected[1].begin() + 64);
    Device device(k3510, KernelType::Mixed1To2);
    device.audit = false;
    const LocalTensor<uint8_t> ub(VECIN, 512, 256);
    const LocalTensor<uint8_t> inbox(VECIN, 1024, 96);
    const LocalTensor<uint8_t> l1(A1, 64, 256);
    EXPECT_TRUE(device.runs([&] {
        const bool cube = device::coreKind() == device::CoreKind::Cube;
        if (cube) {
            CrossCoreWaitFlag<2, PIPE_MTE1>(0);
        } else {
            poke(ub, values);
            poke(inbox, Bytes(96, 7));
            if (GetSubBlockIdx() == 1) DataCopy(l1, ub, 256);
            CrossCoreSetFlag<2, PIPE_MTE3>(0);
        }
        DataCopyL1ToUB(inbox, l1, 100);
        DataCopyL1ToUB<uint8_t, 1>(inbox, l1[32], DataCopyParams{2, 1, 2, 1});
        if (cube) return CrossCoreSetFlag<2, PIPE_MTE1>(1);
        CrossCoreWaitFlag(1);
        EXPECT_TRUE(sameBits(peek(inbox, 96), expected[GetSubBlockIdx()]));
    }));
    EXPECT_TRUE(
        device.faults(Kind::BadParameter, "subBlockId is 2", [&] { DataCopyL1ToUB<uint8_t, 2>(inbox, l1, 32); }));
    EXPECT_TRUE(Device(k3510, KernelType::Cube).faults(Kind::Unsupported, "needs a vector core", [&] {
        DataCopyL1ToUB(inbox, l1, 32);
    }));
}

TEST(InBlock, EachBlockHasItsOwnSsBuffer) {
    Device device(k3510, KernelType::Mixed1To2, 3);
    const auto seen = device.upload(std::vector<int64_t>(6));
    EXPECT_TRUE(device.runs([&] {
        auto* last = static_cast<int64_t*>(GetSsbufBaseAddr()) + 3072 / 8 - 1;
        if (device::coreKind() == device::CoreKind::Cube) {
            *last = 10 + GetBlockIdx();
            return CrossCoreSetFlag<2, PIPE_FIX>(0);
        }
        CrossCoreWaitFlag(0);
        seen.SetValue(GetBlockIdx(), *last);
    }));
    EXPECT_EQ(Device::download(seen), (std::vector<int64_t>{10, 10, 11, 11, 12, 12}));
    const auto pastAThird = [] { static_cast<volatile char*>(GetSsbufBaseAddr())[1024] = 1; };
    EXPECT_TRUE(Device(k3510).faults(Kind::OutOfBounds, "a pointer reaches", pastAThird));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "SSBuffer", pastAThird));
}

}  // namespace
}  // namespace belay::test
