// The C API's loads into L0A and L0B.
#include "machine/c_cube/cube.h"

namespace belay::test {
namespace {

constexpr Move kL0AOf2201{Arch::Dav2201, Space::L0A, Space::L1}, kL0BOf2201{Arch::Dav2201, Space::L0B, Space::L1};
constexpr Move kL0AOf3510{Arch::Dav3510, Space::L0A, Space::L1}, kL0BOf3510{Arch::Dav3510, Space::L0B, Space::L1};

// Transposes a square of elements of `bits` bits. Each list has the fractals that it takes.
void transposeSquare(Bytes& to, const Bytes& from, size_t bits, const std::vector<size_t>& dst,
                     const std::vector<size_t>& src) {
    const size_t side = bits == 32 ? 16 : 256 / bits, width = 256 / bits;
    const auto bitOf = [&](const std::vector<size_t>& fractals, size_t row, size_t column) {
        return fractals[row / 16 + column / width] * 4096 + (row % 16 * width + column % width) * bits;
    };
    for (size_t i = 0; i < side * side * bits; ++i) {
        const size_t row = i / bits / side, column = i / bits % side;
        const size_t a = bitOf(dst, column, row) + i % bits, b = bitOf(src, row, column) + i % bits;
        to[a / 8] = static_cast<uint8_t>((to[a / 8] & ~(1 << a % 8)) | (from[b / 8] >> b % 8 & 1) << a % 8);
    }
}

TEST(CubeLoads, MoveARowOfFractals) {
    const auto expect = runs(3, 512, 1536, 2048, 0, 512);
    EXPECT_TRUE(kL0AOf2201(WITH(half, asc_copy_l12l0a(dst, src, 1, 3, 4, 2)), expect));
    EXPECT_TRUE(kL0BOf2201(WITH(int4b_t, asc_copy_l12l0b_sync(dst, src, 1, 3, 4, 2)), expect));
    EXPECT_TRUE(
        (Move{Arch::Dav2201, Space::L0A, Space::Global})(WITH(float, asc_copy_gm2l0a(dst, src, 1, 3, 4, 2)), expect));
    EXPECT_TRUE(
        (Move{Arch::Dav2201, Space::L0B, Space::Global})(WITH(int4b_t, asc_copy_gm2l0b(dst, src, 1, 3, 4, 2)), expect));
    EXPECT_TRUE(kL0AOf2201(WITH(void, load_cbuf_to_ca_s4(dst, src, 9, 3, 4, 2, 0, false, dec)),
                           runs(3, 512, 1536, -2048, 0, 9 * 512)));
}

TEST(CubeLoads, MoveAMatrixAndItsScales) {
    const auto expect = runs(3, 1024, 2048, 2560, 0, 11 * 512);
    EXPECT_TRUE(kL0AOf3510(WITH(hifloat8_t, asc_copy_l12l0a(dst, src, 1, 2, 2, 3, 5, 4)), expect));
    EXPECT_TRUE(kL0BOf3510(WITH(int4b_t, asc_copy_l12l0b(dst, src, 1, 2, 2, 3, 5, 4)), expect));
    EXPECT_TRUE(
        kL0BOf3510(WITH(float, load_cbuf_to_cb(dst, src, fields(1, 2, 0x0302, 0), fields(5, 4, 0, 0), false)), expect));
    const auto scales = runs(3, 64, 128, 160, 64, 7 * 32);
    EXPECT_TRUE((Move{Arch::Dav3510, Space::L0AMx, Space::L1})(
        WITH(fp8_e8m0_t, asc_copy_l12l0a_mx(64, src, 1, 2, 3, 2, 5, 4)), scales));
    // With a pointer as GetPhyAddr gives it.
    const auto besideTensor = [] {
        return reinterpret_cast<uint64_t>(
                   AscendC::LocalTensor<uint8_t>(AscendC::TPosition::B2, 1024, 512).GetPhyAddr()) /
               16;
    };
    EXPECT_TRUE((Move{Arch::Dav3510, Space::L0BMx, Space::L1})(
        WITH(void, load_cbuf_to_cb_mx(besideTensor(), src, 1, 2, 3, 2, 5, 4)), scales));
}

TEST(CubeLoads, Transpose) {
    const auto halves = [](Bytes& to, const Bytes& from) {
        for (size_t i = 0; i < 6; ++i) transposeSquare(to, from, 16, {i % 2 * 4 + i / 2}, {11 + i % 2 + i / 2 * 5});
    };
    EXPECT_TRUE(kL0AOf3510(WITH(half, asc_copy_l12l0a_transpose(dst, src, 1, 2, 2, 3, 5, 4)), halves));
    EXPECT_TRUE(kL0BOf3510(WITH(int16_t, asc_copy_l12l0b_transpose(dst, src, 1, 2, 2, 3, 5, 4)), halves));
    EXPECT_TRUE(kL0BOf3510(WITH(fp4x2_e2m1_t, asc_copy_l12l0b_trans(dst, src, 1, 2, 9, 0, 2, 1)),
                           [](Bytes& to, const Bytes& from) {
                               transposeSquare(to, from, 4, {0, 3, 6, 9}, {1, 3, 5, 7});
                               transposeSquare(to, from, 4, {1, 4, 7, 10}, {10, 12, 14, 16});
                           }));
    EXPECT_TRUE(kL0BOf2201(WITH(int8_t, asc_copy_l12l0b_trans(dst, src, 1, 2, 3, 0, false, 2)),
                           [](Bytes& to, const Bytes& from) {
                               transposeSquare(to, from, 8, {0, 3}, {2, 3});
                               transposeSquare(to, from, 8, {1, 4}, {8, 9});
                           }));
    EXPECT_TRUE(
        kL0AOf2201(WITH(float, asc_copy_l12l0a_trans(dst, src, 4, 2, 3, 2, true, 0)), [](Bytes& to, const Bytes& from) {
            transposeSquare(to, from, 32, {0, 1}, {8, 9});
            transposeSquare(to, from, 32, {3, 4}, {2, 3});
        }));
}

// A map 5 high and 8 wide of 16 halves, with a column of padding on the left and a row below. A filter 2 high and 2
// wide has 5 by 8 positions, of which these are the last 32.
Move::Expect unfolded(const std::function<size_t(size_t down, size_t across)>& fractalAt) {
    return [=](Bytes& to, const Bytes& from) {
        for (size_t i = 0; i < 32 * 4 * 32; ++i) {
            const size_t row = i / 128 + 8, tap = i / 32 % 4, y = row / 8 + tap / 2, x = row % 8 + tap % 2;
            to[fractalAt(i / 128 / 16, tap) * 512 + i / 128 % 16 * 32 + i % 32] =
                x == 0 || y == 5 ? 0x3E * (i % 2) : from[(y * 8 + x - 1) * 32 + i % 32];
        }
    };
}

TEST(CubeLoads, UnfoldAFeatureMap) {
    asc_l13d_fmatrix_config map;
    map.l1_height = 5;
    map.l1_width = 8;
    map.padding_left_size = map.padding_bottom_size = 1;
    asc_load3d_v2_config twice;
    twice.rpt_stride = 1;
    twice.rpt_time = 2;
    EXPECT_TRUE(
        kL0AOf2201(WITH(half, asc_set_l13d_fmatrix(map), asc_set_l13d_padding(half(1.5)), asc_set_l13d_rpt(twice),
                        asc_set_l13d_size(0),
                        asc_copy_l12l0a(dst, src, 64, 16, 0, 8, 1, 1, 2, 2, 1, 1, false, false, false, false, 16)),
                   unfolded([](size_t down, size_t across) { return down * 4 + across; })));

    const auto strided = unfolded([](size_t down, size_t across) { return 1 + down + across * 3; });
    EXPECT_TRUE(
        kL0AOf3510(WITH(half, asc_set_l13d_fmatrix_b(map), asc_set_l12l0_padding_val(0x3E00),
                        asc_set_l3d_rpt_b(fields(0, 1, 3, 1)), asc_set_l13d_rpt(twice),
                        asc_copy_l12l0a(dst, src, 64, 32, 0, 8, 1, 1, 2, 2, 1, 1, false, false, false, true, 16)),
                   strided));
    constexpr uint64_t kFilter = fields(0, 0, 0, 16) | 1 | 1 << 6 | 2 << 12 | 2 << 20 | 1 << 28 | uint64_t{1} << 36;
    EXPECT_TRUE(
        kL0AOf3510(WITH(half, set_fmatrix(fields(8, 5, 1, 0x100)), set_padding(0x3E00), set_l3d_rpt(fields(0, 1, 3, 1)),
                        img2colv2_cbuf_to_ca(dst, src, fields(64, 32, 0, 8), kFilter)),
                   strided));
    EXPECT_TRUE(
        Device(Arch::Dav3510, KernelType::Cube).faults(Kind::BadParameter, "4 columns of fractals overwrite", [&] {
            asc_set_l13d_fmatrix(map);
            asc_copy_l12l0a(at<half>(0), at<half>(0), 64, 32, 0, 0, 1, 1, 2, 2, 1, 1, false, false, false, false, 16);
        }));
}

}  // namespace
}  // namespace belay::test
