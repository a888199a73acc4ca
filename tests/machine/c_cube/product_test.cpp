// The C API's products, and its ways out of L0C.
#include "machine/c_cube/cube.h"

namespace belay::test {
namespace {

constexpr size_t kM = 13, kN = 19;

int leftAt(size_t row, size_t k) { return static_cast<int>((row * 5 + k * 3 + row * k) % 7) - 3; }
int rightAt(size_t column, size_t k) { return static_cast<int>((column * 3 + k * k + column * k) % 9) - 4; }

// One row of fractals on the left, whose layout is then the same on both chips, and two on the right.
template <typename T>
void putFactors(
    size_t depth, const std::function<T(int)>& encode = [](int value) { return static_cast<T>(value); }) {
    std::vector<T> left(16 * depth), right(32 * depth);
    for (size_t i = 0; i < left.size(); ++i)
        left[nzIndex(i / depth, i % depth, 16, 32 / sizeof(T))] = encode(leftAt(i / depth, i % depth));
    for (size_t i = 0; i < right.size(); ++i)
        right[nzIndex(i / depth, i % depth, 32, 32 / sizeof(T))] = encode(rightAt(i / depth, i % depth));
    put(0, left, Space::L0A);
    put(0, right, Space::L0B);
}

template <typename T>
testing::AssertionResult holdsSums(size_t depth, const std::function<double(size_t row, size_t column, size_t k)>& term,
                                   const std::vector<T>& bias = std::vector<T>(kN)) {
    const auto held = get<T>(1024, 512, Space::L0C);
    std::vector<double> actual, expected;
    for (size_t i = 0; i < kM * kN; ++i) {
        actual.push_back(held[nzIndex(i / kN, i % kN, 16, 16)]);
        expected.push_back(bias[i % kN]);
        for (size_t k = 0; k < depth; ++k) expected.back() += term(i / kN, i % kN, k);
    }
    return near(actual, expected, 0);
}

double plainTerm(size_t row, size_t column, size_t k) { return leftAt(row, k) * rightAt(column, k); }

TEST(CubeProducts, FindTheBiasInTheHighHalfOfTheResultsPointer) {
    for (const Arch arch : kArchs) {
        EXPECT_TRUE(Device(arch, KernelType::Cube).runs([] {
            const auto bias = shuffled<float>(32, 577);
            putFactors<half>(48);
            put(192, bias, Space::Bias);
            asc_mmad(at<float>(uint64_t{192} << 32 | 1024), at<half>(0), at<half>(0), kM, 35, kN, 0, false, true,
                     false);
            EXPECT_TRUE(holdsSums(35, plainTerm, bias));
            const AscendC::LocalTensor<float> sums(AscendC::TPosition::CO1, 1024, 512);
            asc_mmad_sync(reinterpret_cast<float*>(sums.GetPhyAddr()), at<half>(0), at<half>(0), kM, 35, kN, 0, false,
                          false, false);
            EXPECT_TRUE(holdsSums(
                35, [](auto... at) { return 2 * plainTerm(at...); }, bias));
        }));
    }
}

TEST(CubeProducts, ReadTheirFlagAsEachChipDoes) {
    // With the flag, a single row is in fractals, where it would otherwise be contiguous.
    EXPECT_TRUE(Device(Arch::Dav3510, KernelType::Cube).runs([] {
        putFactors<int8_t>(64);
        mad(at<int32_t>(0), at<int8_t>(0), at<int8_t>(0), uint64_t{0b101} << 61 | kN << 24 | 50 << 12 | 1);
        int32_t expected = 0;
        for (size_t k = 0; k < 50; ++k) expected += leftAt(0, k) * rightAt(3, k);
        asc_mmad(at<int32_t>(2048), at<int8_t>(0), at<int8_t>(0), 1, 50, kN, 0, true, false, true);
        EXPECT_EQ(get<int32_t>(12, 1, Space::L0C)[0], expected);
        EXPECT_EQ(get<int32_t>(2048 + 12, 1, Space::L0C)[0], expected);
    }));
    // With it, a row of float fractals is padded to an even number.
    EXPECT_TRUE(Device(Arch::Dav2201, KernelType::Cube).runs([] {
        const auto left = shuffled<float>(384, 37);
        put(0, left, Space::L0A);
        put(0, std::vector<float>(128, 1), Space::L0B);
        asc_mmad(at<float>(0), at<float>(0), at<float>(0), 17, 1, 1, 0, 0, 0, true, false, false, true);
        EXPECT_EQ(get<float>(1024, 1, Space::L0C)[0], left[256]);
    }));
}

TEST(CubeProducts, ObeyTheirModes) {
    EXPECT_TRUE(Device(Arch::Dav3510, KernelType::Cube).runs([] {
        const auto product = []<typename T>(T left, T right) {
            put(0, std::vector{left}, Space::L0A);
            put(0, std::vector{right}, Space::L0B);
            asc_mmad(at<float>(0), at<T>(0), at<T>(0), 1, 1, 1, 0, false, false, true);
            return get<float>(0, 1, Space::L0C)[0];
        };
        // Halfway between 1 + 2^-10, which is odd, and 1 + 2^-9.
        constexpr float kTie = 1 + 0x3p-11F;
        asc_enable_hf32();
        EXPECT_EQ(product(kTie, 1.0F), 1 + 0x1p-9F);
        asc_enable_hf32_trans(1);
        EXPECT_EQ(product(kTie, 1.0F), 1 + 0x1p-10F);
        asc_set_mmad_direction_n();
        EXPECT_EQ(get_ctrl() >> 45 & 0b1000111, 0b1000110);
        asc_set_fp32_mode();
        EXPECT_EQ(product(kTie, 1.0F), kTie);

        // This code is 1.5 in HiFloat8, and 1.5 * 2^-6 in E4M3.
        const auto code = std::bit_cast<fp8_e4m3fn_t>(uint8_t{0x0C});
        asc_enable_hif8();
        EXPECT_EQ(product(code, code), 2.25F);
        asc_enable_fp8();
        EXPECT_EQ(product(code, code), 2.25F / 4096);
    }));
}

TEST(CubeProducts, ScaleGroupsOf32) {
    EXPECT_TRUE(Device(Arch::Dav3510, KernelType::Cube).runs([] {
        putFactors<fp8_e4m3fn_t>(64, [](int value) { return fp8_e4m3fn_t(static_cast<float>(value)); });
        Bytes scales;
        for (size_t i = 0; i < 96; ++i) scales.push_back(static_cast<uint8_t>(125 + i % 5));
        put(0, scales, Space::L1);
        asc_copy_l12l0a_mx(0, at<fp8_e8m0_t>(0), 0, 0, 1, 1, 1, 1);
        asc_copy_l12l0b_mx(0, at<fp8_e8m0_t>(0), 1, 0, 2, 1, 1, 1);
        asc_mmad_mx(at<float>(1024), at<fp8_e4m3fn_t>(0), at<fp8_e4m3fn_t>(0), kM, 64, kN, 0, false, false, true);
        EXPECT_TRUE(holdsSums<float>(64, [&](size_t row, size_t column, size_t k) {
            return std::ldexp(plainTerm(row, column, k),
                              scales[2 * row + k / 32] + scales[32 + 2 * column + k / 32] - 254);
        }));
    }));
}

TEST(CubeProducts, TakeNibblesAndSparseMatrices) {
    EXPECT_TRUE(Device(Arch::Dav2201, KernelType::Cube).runs([] {
        // Each byte is a value in its low nibble and 1 in its high one.
        putFactors<int8_t>(32, [](int value) { return static_cast<int8_t>(0x10 | (value & 15)); });
        asc_mmad_s4(at<int32_t>(1024), at<int4b_t>(0), at<int4b_t>(0), kM, 42, kN, 0, false, false, true);
        EXPECT_TRUE(holdsSums<int32_t>(21, [](auto... at) { return plainTerm(at...) + 1; }));

        // The indices 1 and 2 pick the second and the fourth of four.
        putFactors<int8_t>(64);
        put(2048, get<int8_t>(0, 1024, Space::L0B), Space::L1);
        put(8192, Bytes(256, 0b10'01'10'01), Space::L1);
        asc_copy_l12l0b_sparse(at<int8_t>(4096), at<int8_t>(2048), at<int8_t>(8192), 0, 2);
        asc_mmad_sparse(at<int32_t>(1024), at<int8_t>(0), at<int8_t>(4096), kM, 64, kN, 0, false, true);
        EXPECT_TRUE(holdsSums<int32_t>(
            32, [](size_t row, size_t column, size_t k) { return leftAt(row, 2 * k + 1) * rightAt(column, k); }));
    }));
}

// Drains sums of S into 2048 elements of T, in global memory or L1. `place` and `value` say what each sum becomes.
template <typename T, typename S = float>
testing::AssertionResult drains(Arch arch, Space to, size_t rows, size_t columns,
                                std::type_identity_t<void (*)(T*, S*)> call,
                                const std::function<size_t(size_t row, size_t column)>& place,
                                const std::function<double(double sum, size_t column)>& value) {
    const auto sums = shuffled<S>(1024, 37, 1, -2040);
    std::vector<T> actual(2048, T(7));
    std::vector<double> expected(2048, 7);
    for (size_t i = 0; i < rows * columns; ++i) {
        expected[place(i / columns, i % columns)] = value(sums[nzIndex(i / columns, i % columns, 32, 16)], i % columns);
    }
    Device device(arch, KernelType::Cube);
    const auto out = device.upload(actual);
    const testing::AssertionResult ran = device.runs([&] {
        put(0, sums, Space::L0C);
        put(0, actual, Space::L1);
        call(to == Space::Global ? out.GetPhyAddr(0) : nullptr, nullptr);
        actual = to == Space::Global ? Device::download(out) : get<T>(0, actual.size(), to);
    });
    return ran ? near(actual, expected, 0, std::is_same_v<T, half> ? 0x1p-11 : 0) : ran;
}

double unchanged(double sum, size_t /*column*/) { return sum; }
size_t inRowsOf23(size_t row, size_t column) { return row * 23 + column; }

TEST(CubeDrains, WriteEachLayout) {
    using enum Arch;
    using enum Space;
    // The second matrix starts 16 rows down in L0C.
    const auto twoMatrices = [](size_t row, size_t column) { return row / 16 * 500 + inRowsOf23(row % 16, column); };
    EXPECT_TRUE(drains<float>(
        Dav2201, Global, 32, kN,
        [](float* dst, float* src) {
            asc_set_l0c_copy_params(2, 1, 500);
            asc_copy_l0c2gm(dst, src, kN, 16, 23, 32, 0, NoQuant, 0, false, true);
        },
        twoMatrices, unchanged));
    EXPECT_TRUE(drains<float>(
        Dav3510, Global, 32, kN,
        [](float* dst, float* src) {
            asc_set_l0c2gm_nz2nd(2, 16, 500);
            asc_copy_l0c2gm(dst, src, kN, 16, 23, 32, 0, 0, 0, NoQuant, 0, false, true, 0, 0, false, 0, false, false,
                            false, false);
        },
        twoMatrices, unchanged));
    EXPECT_TRUE(drains<float>(
        Dav3510, Global, kM, kN,
        [](float* dst, float* src) {
            asc_set_l0c2gm_nz2nd(1, 0, 0);
            asc_set_l0c2gm_channel_para(fields(0, 0, 0, 1));
            asc_copy_l0c2gm(dst, src, kN, kM, 23, 32, 0, 0, 0, NoQuant, 0, false, false, 0, 0, false, 0, false, false,
                            false, true);
        },
        [](size_t row, size_t column) { return inRowsOf23(column, row); }, unchanged));

    const auto inPanelsOf = [](size_t width) {
        return [=](size_t row, size_t column) { return nzIndex(row, column, 14, width); };
    };
    EXPECT_TRUE(drains<half>(
        Dav2201, L1, kM, 32,
        [](half* dst, float* src) { asc_copy_l0c2l1(dst, src, 32, kM, 14, 32, 0, F322F16, 0, false, false); },
        inPanelsOf(16), unchanged));
    EXPECT_TRUE(drains<float>(
        Dav3510, L1, kM, 24,
        [](float* dst, float* src) {
            asc_copy_l0c2l1(dst, src, 24, kM, 14 * 8, 32, 0, 0, NoQuant, 0, true, false, 0, 0, false, 0, 0, false);
        },
        inPanelsOf(8), unchanged));
}

TEST(CubeDrains, ScaleAndRectify) {
    using enum Arch;
    EXPECT_TRUE((drains<half, int32_t>(
        Dav2201, Space::Global, kM, kN,
        [](half* dst, int32_t* src) {
            std::vector<uint64_t> scales;
            for (size_t i = 0; i < kN; ++i)
                scales.push_back(std::bit_cast<uint32_t>(0.25F * static_cast<float>(i + 1)));
            put(384, scales, Space::Fixpipe);
            asc_set_l0c2gm_config(5, 3, true);
            EXPECT_EQ(std::tuple(asc_get_l0c2gm_relu(), asc_get_l0c2gm_prequant(), asc_get_l0c2gm_unitflag()),
                      std::tuple(5U, 3U, 1U));
            asc_set_l0c_copy_params(1, 0, 0);
            asc_copy_l0c2gm(dst, src, kN, kM, 23, 32, 0, VDEQF16, 1, false, true);
        },
        inRowsOf23,
        [](double sum, size_t column) { return std::max(sum, 0.0) * 0.25 * static_cast<double>(column + 1); })));
    // Alpha takes the place of the scale.
    EXPECT_TRUE((drains<half, int32_t>(
        Dav2201, Space::Global, kM, kN,
        [](half* dst, int32_t* src) {
            asc_set_l0c_copy_prequant(std::bit_cast<uint32_t>(3.0F));
            asc_set_l0c2gm_lrelu_alpha(0.125F);
            asc_set_l0c_copy_params(1, 0, 0);
            asc_copy_l0c2gm(dst, src, kN, kM, 23, 32, 0, DEQF16, 2, false, true);
        },
        inRowsOf23, [](double sum, size_t) { return sum * (sum < 0 ? 0.125 : 3); })));
    EXPECT_TRUE(drains<half>(
        Dav3510, Space::Global, kM, kN,
        [](half* dst, float* src) {
            asc_set_l0c2gm_relu_alpha(std::bit_cast<uint32_t>(0.5F) | 0x1FFF);
            asc_set_l0c2gm_nz2nd(1, 0, 0);
            asc_copy_l0c2gm(dst, src, kN, kM, 23, 32, 0, 0, 0, F322F16, 2, false, true, 0, 0, false, 0, false, false,
                            false, false);
        },
        inRowsOf23, [](double sum, size_t) { return sum < 0 ? sum / 2 : sum; }));
}

TEST(CubeDrains, ShareRowsBetweenTheVectorCores) {
    const auto sums = shuffled<float>(256, 37);
    int checked = 0;
    EXPECT_TRUE(Device(Arch::Dav3510, KernelType::Mixed1To2).runs([&] {
        if (g_coreType == AscendC::AIC) put(0, sums, Space::L0C);
        asc_set_l0c2gm_nz2nd(1, 0, 0);
        asc_copy_l0c2ub(at<float>(64), at<float>(0), 16, 10, 16, 16, 1, false, 0, 0, NoQuant, 0, false, true, 0, 0,
                        false, 0, false, false, false, false);
        if (g_coreType == AscendC::AIC) {
            for (const int id : {1, 16 + 1}) set_intra_block(PIPE_FIX, id);
            return;
        }
        wait_intra_block(PIPE_S, 1);
        const auto first = sums.begin() + get_subblockid() * 80;
        EXPECT_TRUE(sameBits(get<float>(64, 80), {first, first + 80}));
        ++checked;
    }));
    EXPECT_EQ(checked, 2);
}

}  // namespace
}  // namespace belay::test
