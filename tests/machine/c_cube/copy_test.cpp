// The C API's copies into and out of L1, and its fills.
#include "belay/c/copy.h"
#include "machine/c_cube/cube.h"

namespace belay::test {
namespace {

constexpr Move kIntoL1Of2201{Arch::Dav2201, Space::L1, Space::Global};
constexpr Move kIntoL1Of3510{Arch::Dav3510, Space::L1, Space::Global};

TEST(CubeCopies, CountGapsOnOneChipAndStridesOnTheOther) {
    EXPECT_TRUE(kIntoL1Of2201(WITH(void, asc_copy_gm2l1(dst, src, 3, 5, 1, 2)), runs(3, 160, 224, 192)));
    EXPECT_TRUE(kIntoL1Of2201(WITH(int16_t, asc_copy_gm2l1(dst, src, 3, 5, 1, 2)), runs(3, 160, 224, 192)));
    EXPECT_TRUE(kIntoL1Of2201(WITH(void, asc_copy_gm2l1_sync(dst, src, 100)), runs(1, 96, 0, 0)));
    EXPECT_TRUE(kIntoL1Of3510(WITH(void, asc_copy_gm2l1(dst, src, 3, 5, 0, 6, 7)), runs(3, 160, 224, 192)));
    EXPECT_TRUE((Move{Arch::Dav2201, Space::Global, Space::L1})(WITH(void, asc_copy_l12gm(dst, src, 3, 5, 1, 2)),
                                                                runs(3, 160, 224, 192)));
}

TEST(CubeCopies, LoadFractalsFromGlobalMemory) {
    EXPECT_TRUE(kIntoL1Of2201(WITH(half, asc_copy_gm2l1(dst, src, 3, 5, 2, 3)), runs(5, 512, 2048, 1024, 0, 1536)));
    EXPECT_TRUE(kIntoL1Of3510(WITH(half, set_mte2_src_para(5), asc_copy_gm2l1(dst, src, 1, 2, 4, 2, 3, 0, 4)),
                              runs(3, 1024, 2048, 2560, 0, 11 * 512)));
    EXPECT_TRUE(kIntoL1Of3510(WITH(void, asc_copy_gm2l1(dst, src, 3, 0, 1, 2, 1, 0, 0)), runs(1, 1024, 0, 0, 0, 1536)));
}

TEST(CubeCopies, WidenAndNarrowChannels) {
    using Call = void (*)(device::L1Pointer, device::GmPointer, uint16_t, uint16_t, uint16_t, uint16_t);
    const Call calls[] = {asc_copy_gm2l1_pad1, asc_copy_gm2l1_pad2, asc_copy_gm2l1_pad3, asc_copy_gm2l1_pad4,
                          asc_copy_gm2l1_pad5, asc_copy_gm2l1_pad6, asc_copy_gm2l1_pad7, asc_copy_gm2l1_pad8};
    const int widths[] = {1, 2, 4, 8, 16, 4, 8, 16};
    for (uint8_t mode = 1; mode <= 8; ++mode) {
        SCOPED_TRACE(int{mode});
        const int width = widths[mode - 1];
        const uint16_t length = mode <= 5 ? 1 : 3, value = mode == 1 ? 0x7A7A : 0x7B7A;
        const auto expect = [&](Bytes& to, const Bytes& from) {
            for (int burst = 0; burst < 5; ++burst) {
                if (mode > 5) runs(3, width, width, 32, burst * 3 * width, burst * 128)(to, from);
                for (int i = 0; mode <= 5 && i < 32; ++i) {
                    to[burst * 96 + i] = i < width ? from[burst * width + i] : static_cast<uint8_t>(value >> i % 2 * 8);
                }
            }
        };
        EXPECT_TRUE(
            kIntoL1Of2201(WITH(void, asc_set_l13d_padding(value), calls[mode - 1](dst, src, 5, length, 1, 2)), expect));
        EXPECT_TRUE(kIntoL1Of3510(
            WITH(void, asc_set_l13d_padding(value), asc_copy_gm2l1(dst, src, 5, length, mode, 4, 3)), expect));
    }
}

TEST(CubeCopies, PadRaggedBursts) {
    // Bursts of 11 halves, 50 bytes apart.
    const auto padded = [](int left, int written, bool withFirst) {
        return [=](Bytes& to, const Bytes& from) {
            for (int i = 0; i < 3 * written; ++i) {
                const int burst = i / written, at = i % written;
                to[burst * 96 + at] = withFirst ? from[burst * 50 + at % 2] : 0x34 - 0x22 * (at % 2);
            }
            runs(3, 22, 96, 50, left)(to, from);
        };
    };
    const auto copy = [](uint8_t left, uint8_t right, bool withValue, uint32_t dstStride) {
        return [=](void* dst, void* src) {
            asc_set_gm2l1_pad(0x1234);
            asc_copy_gm2l1_align(static_cast<half*>(dst), static_cast<half*>(src), 3, 22, left, right, withValue, 0, 50,
                                 dstStride);
        };
    };
    EXPECT_TRUE(kIntoL1Of3510(copy(0, 0, false, 96), padded(0, 32, true)));
    EXPECT_TRUE(kIntoL1Of3510(copy(0, 0, true, 96), padded(0, 32, false)));
    EXPECT_TRUE(kIntoL1Of3510(copy(3, 4, false, 96), padded(6, 64, false)));
    EXPECT_TRUE(kIntoL1Of3510(copy(0, 0, true, 22), [](Bytes& to, const Bytes& from) {
        runs(3, 22, 22, 50)(to, from);
        for (int i = 66; i < 96; ++i) to[i] = 0x34 - 0x22 * (i % 2);
    }));
}

TEST(CubeCopies, RepeatInTwoLoops) {
    EXPECT_TRUE(kIntoL1Of3510(
        WITH(float, asc_set_gm2l1_loop_size(3, 2), asc_set_gm2l1_loop1_stride(300, 192),
             asc_set_gm2l1_loop2_stride(1004, 1024), asc_copy_gm2l1_align(dst, src, 2, 64, 0, 0, false, 0, 100, 96)),
        [](Bytes& to, const Bytes& from) {
            for (int i = 0; i < 6; ++i) {
                runs(2, 64, 96, 100, i % 3 * 192 + i / 3 * 1024, i % 3 * 300 + i / 3 * 1004)(to, from);
            }
        }));
}

TEST(CubeCopies, ChangeToNz) {
    // Two matrices of 5 by 19 halves, into panels of 13 blocks with every second one used.
    const auto expect = [](size_t rowStep, size_t columnStep) {
        return [=](Bytes& to, const Bytes& from) {
            for (size_t i = 0; i < 2 * 5 * 64; ++i) {
                const size_t matrix = i / 320, row = i / 64 % 5, byte = i % 64;
                to[matrix * 960 + nzIndex(2 * row, byte, 13, 32)] =
                    byte < 38 ? from[matrix * 1000 + row * rowStep + byte / 2 * columnStep + byte % 2] : 0;
            }
        };
    };
    constexpr uint64_t kLayout = fields(2, 2, 13, 30);
    EXPECT_TRUE(
        kIntoL1Of2201(WITH(half, asc_copy_gm2l1_nd2nz(dst, src, 2, 5, 19, 500, 23, 13, 2, 480)), expect(46, 2)));
    EXPECT_TRUE(kIntoL1Of3510(
        WITH(half, asc_set_gm2l1_nz_para(kLayout), asc_copy_gm2l1_nd2nz(dst, src, 46, 0, 5, 19, 1000, false)),
        expect(46, 2)));
    EXPECT_TRUE(kIntoL1Of3510(
        WITH(half, asc_set_gm2l1_nz_para(kLayout), asc_copy_gm2l1_dn2nz(dst, src, 14, 0, 5, 19, 1000, false)),
        expect(2, 14)));
    EXPECT_TRUE(
        kIntoL1Of3510(WITH(half, asc_set_gm2l1_nz_para(1), asc_copy_gm2l1_nd2nz(dst, src, 10, 0, 8, 3, 0, true)),
                      [](Bytes& to, const Bytes& from) {
                          std::fill_n(to.begin(), 64, 0);
                          runs(8, 6, 8, 10)(to, from);
                      }));
}

TEST(CubeCopies, FillTheTablesInEachChipsUnits) {
    const auto toBias = WITH(float, asc_copy_l12bt(64, src, 0, 2, 2, 1, 2));
    const auto toFixpipe = WITH(void, asc_copy_l12fb(dst, src, 2, 2, 1, 2));
    EXPECT_TRUE((Move{Arch::Dav2201, Space::Bias, Space::L1})(toBias, runs(2, 128, 256, 160, 64)));
    EXPECT_TRUE((Move{Arch::Dav3510, Space::Bias, Space::L1})(toBias, runs(2, 64, 128, 96, 64)));
    EXPECT_TRUE((Move{Arch::Dav2201, Space::Fixpipe, Space::L1})(toFixpipe, runs(2, 256, 512, 288)));
    EXPECT_TRUE((Move{Arch::Dav3510, Space::Fixpipe, Space::L1})(toFixpipe, runs(2, 128, 256, 160)));
    EXPECT_TRUE(Device(Arch::Dav3510, KernelType::Cube).runs([] {
        const auto halves = shuffled<half>(48, 37, 0.5);
        const auto bfloats = shuffled<bfloat16_t>(48, 41, 3);
        put(0, halves, Space::L1);
        put(512, bfloats, Space::L1);
        asc_copy_l12bt(0, at<half>(0), 1, 1, 3, 0, 0);
        asc_copy_l12bt_sync(256, at<bfloat16_t>(512), 96);
        EXPECT_TRUE(near(get<float>(0, 48, Space::Bias), halves, 0));
        EXPECT_TRUE(near(get<float>(256, 48, Space::Bias), bfloats, 0));
    }));
}

TEST(CubeCopies, FillWithTheBitsOfTheValue) {
    asc_fill_value_config config;
    config.repeat = 3;
    config.blk_num = 2;
    config.dst_gap = 1;
    const auto filled = [](int unit, uint32_t bits) {
        return [=](Bytes& to, const Bytes&) {
            for (int i = 0; i < 6 * unit; ++i) to[i + i / (2 * unit) * unit] = static_cast<uint8_t>(bits >> i % 4 * 8);
        };
    };
    EXPECT_TRUE(kIntoL1Of3510(WITH(float, asc_fill_l1(dst, half(1.5), config)), filled(32, 0x3E003E00)));
    EXPECT_TRUE(kIntoL1Of2201(WITH(uint16_t, asc_fill_l1(dst, 0x11223344, config)), filled(32, 0x11223344)));
    EXPECT_TRUE((Move{Arch::Dav2201, Space::L0A, Space::L1})(
        WITH(bfloat16_t, asc_fill_l0a(dst, bfloat16_t(-3), config)), filled(512, 0xC040C040)));
    EXPECT_TRUE((Move{Arch::Dav2201, Space::L0B, Space::L1})(WITH(half, asc_fill_l0b(dst, half(1.5), config)),
                                                             filled(512, 0x3E003E00)));
}

TEST(CubeCopies, PassBetweenTheCoresOfABlock) {
    const Bytes source = noise(1024, 3);
    Bytes returned;
    EXPECT_TRUE(Device(Arch::Dav3510, KernelType::Mixed1To2).runs([&] {
        if (g_coreType == AscendC::AIC) {
            wait_intra_block(PIPE_MTE1, 1);
            asc_copy_l12ub(at<void>(2048), at<void>(64), true, 3, 2, 2, 0);
            set_intra_block(PIPE_MTE1, 16 + 2);
        } else if (get_subblockid() == 0) {
            put(0, source);
            asc_copy_ub2l1(at<void>(64), at<void>(0), 3, 2, 1, 2);
            set_intra_block(PIPE_MTE3, 1);
        } else {
            wait_intra_block(PIPE_S, 2);
            returned = get<uint8_t>(2048, 192);
        }
    }));
    Bytes expected(192);
    runs(3, 64, 64, 96)(expected, source);
    EXPECT_TRUE(sameBits(returned, expected));
}

TEST(CubeCopies, AreCheckedUnderTheirOwnNames) {
    CheckedDevice device(Arch::Dav3510, KernelType::Cube);
    const auto in = device.upload(noise(512, 4));
    EXPECT_TRUE(device.needsRepair(Kind::Race, Severity::Error, "asc_copy_gm2l1", [&](bool repaired) {
        if (repaired) asc_copy_gm2l1_sync(at<void>(0), as<void>(in), 1, 16, 0, 0, 0);
        if (!repaired) asc_copy_gm2l1(at<void>(0), as<void>(in), 1, 16, 0, 0, 0);
        asc_copy_l12l0a(at<half>(0), at<half>(0), 0, 0, 1, 1, 1, 1);
    }));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "asc_copy_gm2l1_nd2nz", [&] {
        asc_set_gm2l1_nz_para(fields(1, 1, 16, 0));
        asc_copy_gm2l1_nd2nz(at<half>(0), as<half>(in), 32, 0, 17, 16, 0, false);
    }));
}

TEST(CubeCalls, RefuseByNameWhatTheyCannotDo) {
    struct Row {
        Arch arch;
        Kind kind;
        const char* text;
        void (*call)();
    };
    static half* const h = nullptr;
    static float* const f = nullptr;
    static void* const v = nullptr;
    using enum Arch;
    constexpr Kind kLacks = Kind::Unsupported, kBad = Kind::BadParameter;
    const Row rows[] = {
        {Dav3510, kLacks, "asc_copy_gm2l1 does not exist in this form", [] { asc_copy_gm2l1(v, v, 32); }},
        {Dav2201, kLacks, "asc_copy_l12l0a does not exist in this form",
         [] { asc_copy_l12l0a(h, h, 0, 0, 1, 1, 1, 1); }},
        {Dav2201, kLacks, "asc_enable_hif8 does not exist", [] { asc_enable_hif8(); }},
        {Dav2201, kLacks, "asc_copy_l12l0c is not implemented", [] { asc_copy_l12l0c(f, f, 1, 1, 0, 0); }},
        {Dav3510, kLacks, "asc_fill_l0a does not support", [] { asc_fill_l0a(h, 0U, {}); }},
        {Dav3510, kLacks, "float to half", [] { asc_copy_l12l0b(h, f, 0, 0, 1, 1, 1, 1); }},
        {Dav3510, kLacks, "decompression", [] { asc_copy_gm2l1(h, h, 0, 0, 1, 1, 1, 1, 0); }},
        {Dav2201, kLacks, "an offset", [] { asc_mmad(f, h, h, 16, 16, 16, 0, 0, 0, false, true, false, true); }},
        {Dav2201, kLacks, "4-bit results", [] { asc_copy_l0c2l1(v, f, 16, 16, 16, 16, 0, 26, 0, false, false); }},
        {Dav2201, kLacks, "a slope for each column",
         [] { asc_copy_l0c2gm(f, f, 16, 16, 16, 16, 0, 0, 3, false, false); }},
        {Dav3510, kLacks, "quant_post",
         [] { asc_copy_l0c2l1(f, f, 16, 16, 256, 16, 0, 0, 0, 0, false, false, 2, 0, false, 0, 0, false); }},
        {Dav2201, kBad, "number of matrices has not been set",
         [] { asc_copy_l0c2gm(f, f, 16, 16, 16, 16, 0, 0, 0, false, true); }},
        {Dav3510, kBad, "layout in L1 has not been set", [] { asc_copy_gm2l1_nd2nz(h, h, 32, 0, 1, 16, 0, false); }},
        {Dav3510, kBad, "stride along k has not been set", [] { asc_copy_gm2l1(h, h, 0, 0, 1, 1, 2, 0, 0); }},
        {Dav3510, kBad, "inserts padding", [] { asc_copy_gm2l1(v, v, 1, 2, 1, 0, 0); }},
        {Dav3510, Kind::Misaligned, "stride is 40", [] { asc_copy_gm2l1_align(h, h, 2, 22, 0, 0, true, 0, 22, 40); }},
    };
    for (const Row& row : rows) EXPECT_TRUE(Device(row.arch, KernelType::Cube).faults(row.kind, row.text, row.call));
}

}  // namespace
}  // namespace belay::test
