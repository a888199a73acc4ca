// The C API's copies, and what it does on the scalar unit.
#include "belay/c/copy.h"

#include "belay/c/atomic.h"
#include "belay/c/cache.h"
#include "belay/c/scalar.h"
#include "belay/c/sync.h"
#include "belay/c/system.h"
#include "machine/builtin/pointers.h"

namespace belay::test {
namespace {

static_assert(asc_popc(0xF00D) == 7 && asc_zero_bits_cnt(0xF00D) == 57 && asc_ffs(0x50) == 4 && asc_ffz(0x17) == 3);
static_assert(asc_clz(0x0F00) == 52 && asc_sflbits(0x0F00000000000000) == 3 && asc_sflbits(-1) == -1);
static_assert(asc_set_nthbit(5, -4) == 0x1000000000000005 && asc_clear_nthbit(7, 65) == 5);
static_assert(asc_get_vf_len() == 256 && asc_get_phy_buf_addr(96) == 96 &&
              ASC_DEFAULT_LOAD3D_V2_CONFIG.config == 0x10000);

using Elements = std::vector<int16_t>;
const Elements kSource = shuffled<int16_t>(600, 1237), kHeld = shuffled<int16_t>(600, 577, -1, -1);

// Everything counts elements, and strides run from start to start.
struct Rows {
    size_t count, length, srcStride, dstStride;
    size_t src = 0, dst = 0;
};

Elements moved(std::initializer_list<Rows> moves, Elements to = kHeld) {
    for (const Rows& rows : moves) {
        for (size_t i = 0; i < rows.count; ++i)
            std::copy_n(&kSource[rows.src + i * rows.srcStride], rows.length, &to[rows.dst + i * rows.dstStride]);
    }
    return to;
}

Elements filled(int16_t value, size_t rows, size_t length, size_t stride) {
    Elements to = kHeld;
    for (size_t i = 0; i < rows; ++i) std::fill_n(&to[i * stride], length, value);
    return to;
}

struct Copy {
    Arch arch;
    void (*call)(int16_t* dst, int16_t* src);
    Elements expected;
};

#define COPY(arch, ...) Arch::Dav##arch, [](int16_t* dst, int16_t* src) { __VA_ARGS__; }

TEST(CCopies, FillUb) {
    using enum asc_load_l2_cache_mode;
    const Copy rows[] = {
        {COPY(2201, asc_copy_gm2ub_sync(dst, src, 96)), moved({{1, 48, 0, 0}})},
        {COPY(2201, asc_copy_gm2ub(dst, src, 3, 2, 1, 4)), moved({{3, 32, 48, 96}})},
        {COPY(2201, asc_copy_gm2ub_align(dst, src, 42)), moved({{1, 21, 0, 0}}, filled(kSource[0], 1, 32, 0))},
        {COPY(2201, asc_set_copy_pad_val(int16_t{-7}), asc_copy_gm2ub_align(dst, src, 3, 42, 2, 1, 6, 1)),
         moved({{3, 21, 24, 48, 0, 2}}, filled(-7, 3, 32, 48))},
        {COPY(3510, asc_copy_gm2ub(dst, src, 3, 64, 70, 96)), moved({{3, 32, 35, 48}})},
        {COPY(3510, asc_copy_gm2ub_align_sync(dst, src, 42)), moved({{1, 21, 0, 0}}, filled(kSource[0], 1, 32, 0))},
        {COPY(3510, asc_set_gm2ub_pad(9), asc_copy_gm2ub_align(dst, src, 3, 42, 2, 1, true, NOTALLOC_DROP, 50, 96)),
         moved({{3, 21, 25, 48, 0, 2}}, filled(9, 3, 32, 48))},
        {COPY(3510, asc_set_copy_pad_val(int16_t{-7}), asc_copy_gm2ub_align(dst, src, 3, 14, 0, 0, true, 0, 50, 14)),
         moved({{3, 7, 25, 7}}, filled(-7, 1, 32, 0))},
        {COPY(3510, asc_set_gm2ub_loop_size(3, 2), asc_set_gm2ub_loop1_stride(38, 64),
              asc_set_gm2ub_loop2_stride(202, 320), asc_copy_gm2ub(dst, src, 32)),
         moved({{3, 16, 19, 32}, {3, 16, 19, 32, 101, 160}})},
        // Three rows of five are transposed, with padding before each new row and a row of it after the last.
        {COPY(3510, asc_ndim_pad_count_config counts; counts.loop1_rp_count = 1;
              asc_set_ndim_pad_count(counts), asc_set_ndim_pad_value(int16_t{-7}), asc_set_ndim_loop0_stride(1, 11),
              asc_set_ndim_loop1_stride(8, 1), asc_ndim_copy_dci(),
              asc_ndim_copy_gm2ub(dst, src, 3, 5, 1, 1, 1, 2, 0, true, NORMAL_LAST_VICTIM)),
         moved({{5, 1, 1, 8, 0, 2}, {5, 1, 1, 8, 11, 3}, {5, 1, 1, 8, 22, 4}}, filled(-7, 6, 5, 8))},
        {COPY(3510, asc_set_ndim_loop2_stride(1, 7), asc_set_ndim_loop3_stride(3, 30),
              asc_set_ndim_loop4_stride(10, 100), asc_ndim_copy_gm2ub(dst, src, 1, 1, 3, 2, 2, 0, 0, false, 0)),
         moved({{3, 1, 7, 1}, {3, 1, 7, 1, 30, 3}, {3, 1, 7, 1, 100, 10}, {3, 1, 7, 1, 130, 13}})},
        {COPY(3510, asc_set_ndim_loop0_stride(1, 1), asc_ndim_copy_gm2ub(dst, src, 4, 1, 1, 1, 1, 1, 2, false, 0)),
         moved({{1, 1, 0, 0}, {1, 4, 0, 0, 0, 1}, {2, 1, 0, 1, 3, 5}})}};
    for (const Copy& row : rows) {
        Device device(row.arch);
        const auto in = device.upload(kSource);
        EXPECT_TRUE(device.runs([&] {
            put(0, kHeld);
            row.call(at<int16_t>(0), in.GetPhyAddr(0));
            EXPECT_TRUE(sameBits(get<int16_t>(0, kHeld.size()), row.expected)) << &row - rows;
        })) << &row - rows;
    }
}

TEST(CCopies, EmptyUb) {
    const Copy rows[] = {
        {COPY(2201, asc_copy_ub2gm_sync(dst, src, 96)), moved({{1, 48, 0, 0}})},
        {COPY(2201, asc_copy_ub2gm(dst, src, 3, 2, 1, 4)), moved({{3, 32, 48, 96}})},
        {COPY(2201, asc_copy_ub2gm_align(dst, src, 3, 42, 0, 0, 1, 6)), moved({{3, 21, 48, 24}})},
        {COPY(2201, asc_copy_ub2ub(src + 1024, src, 3, 2, 1, 0), asc_copy_ub2gm_align(dst, src + 1024, 190)),
         moved({{2, 32, 48, 32}, {1, 31, 0, 0, 96, 64}})},
        {COPY(3510, asc_copy_ub2ub_sync(src + 1024, src, 64), asc_copy_ub2gm(dst, src + 1024, 42)),
         moved({{1, 21, 0, 0}})},
        {COPY(3510, asc_copy_ub2gm(dst, src, 3, 42, 50, 96)), moved({{3, 21, 48, 25}})},
        {COPY(3510, asc_copy_ub2gm_align(dst, src, 3, 14, asc_store_l2_cache_mode::NOTALLOC_CLEAN, 50, 14)),
         moved({{3, 7, 7, 25}})},
        {COPY(3510, asc_set_ub2gm_loop_size(3, 2), asc_set_ub2gm_loop1_stride(64, 38),
              asc_set_ub2gm_loop2_stride(320, 202), asc_copy_ub2gm_align_sync(dst, src, 10)),
         moved({{3, 5, 32, 19}, {3, 5, 32, 19, 160, 101}})}};
    for (const Copy& row : rows) {
        Device device(row.arch);
        const auto out = device.upload(kHeld);
        EXPECT_TRUE(device.runs([&] { put(0, kSource), row.call(out.GetPhyAddr(0), at<int16_t>(0)); })) << &row - rows;
        EXPECT_TRUE(sameBits(Device::download(out), row.expected)) << &row - rows;
    }
}

template <typename T>
void expectCombined(void (*setMode)(), const std::vector<double>& expected) {
    Device device;
    device.audit = false;
    const auto out = device.upload<T>({1, 50, -7, 20});
    EXPECT_TRUE(device.runs([&] {
        put<T>(0, {30, -2, -9, 21});
        setMode();
        asc_copy_ub2gm_align(out.GetPhyAddr(0), at<T>(0), 4 * sizeof(T));
    }));
    EXPECT_TRUE(near(Device::download(out), expected, 0)) << nameOf(kElementType<T>);
}

TEST(CCopies, CombineWithGlobalMemory) {
    expectCombined<float>(asc_set_atomic_add_float, {31, 48, -16, 41});
    expectCombined<half>(asc_set_atomic_max_float16, {30, 50, -7, 21});
    expectCombined<bfloat16_t>(asc_set_atomic_min_bfloat, {1, -2, -9, 20});
    expectCombined<int32_t>(asc_set_atomic_min_int, {1, -2, -9, 20});
    expectCombined<int16_t>(asc_set_atomic_add_int16, {31, 48, -16, 41});
    expectCombined<int8_t>(asc_set_atomic_max_int8, {30, 50, -7, 21});
    expectCombined<float>([] { asc_set_atomic_add_float(), asc_set_atomic_none(); }, {30, -2, -9, 21});
    expectCombined<float>([] { asc_set_atomic_add_float(), asc_init(); }, {30, -2, -9, 21});
}

// Each call returns what the one before it left.
TEST(CScalars, UpdateGlobalMemory) {
    Device device(Arch::Dav3510);
    const auto reals = device.upload<float>({1.5});
    const auto longs = device.upload<int64_t>({0});
    const auto counter = device.upload<uint32_t>({1});
    EXPECT_TRUE(device.runs([&] {
        float* const x = reals.GetPhyAddr(0);
        EXPECT_TRUE(
            sameBits<float>({asc_atomic_add(x, 2), asc_atomic_sub(x, 8), asc_atomic_max(x, -1), asc_atomic_min(x, -3),
                             asc_atomic_exch(x, 9), asc_atomic_cas(x, 8, 5), asc_atomic_cas(x, 9, 6), *x},
                            {1.5, 3.5, -4.5, -1, -3, 9, 9, 6}));
        int64_t* const n = longs.GetPhyAddr(0);
        asc_store_dev(n, -6);
        EXPECT_TRUE(sameBits<int64_t>({asc_atomic_and(n, 0x3F), asc_atomic_or(n, 0x103), asc_atomic_xor(n, 0xF),
                                       asc_atomic_sub(n, 0x135), ld_dev(n + 2, -16)},
                                      {-6, 0x3A, 0x13B, 0x134, -1}));
        uint32_t* const turn = counter.GetPhyAddr(0);
        EXPECT_TRUE(sameBits<uint32_t>({asc_atomic_inc(turn, 2), asc_atomic_inc(turn, 2), asc_atomic_dec(turn, 7),
                                        asc_atomic_dec(turn, 7), asc_atomic_dec(turn, 4), *turn},
                                       {1, 2, 0, 7, 6, 4}));
        EXPECT_TRUE(sameBits<int32_t>(
            {asc_float2int32_rn(2.5), asc_float2int32_rna(2.5), asc_float2int32_rd(-2.25), asc_float2int32_ru(-2.75)},
            {2, 3, -3, -2}));
    }));
}

TEST(CScalars, ReadTheSystemsRegisters) {
    Device device(Arch::Dav2201, KernelType::Mixed1To2, 3);
    const auto seen = device.upload(std::vector<int64_t>(6 * 4));
    EXPECT_TRUE(device.runs([&] {
        if ASC_IS_AIC {
            return;
        }
        std::ranges::copy(
            std::array{asc_get_block_idx(), asc_get_block_num(), asc_get_sub_block_id(), asc_get_sub_block_num()},
            seen.GetPhyAddr(4 * asc_get_core_id()));
    }));
    EXPECT_TRUE(
        sameBits(Device::download(seen), {0, 3, 0, 2, 0, 3, 1, 2, 1, 3, 0, 2, 1, 3, 1, 2, 2, 3, 0, 2, 2, 3, 1, 2}));
    EXPECT_TRUE(Device().runs([] {
        uint32_t version = 0;
        asc_get_arch_ver(version);
        EXPECT_EQ(version, 0x220U);
        asc_set_ffts_base_addr(0x1234);
        EXPECT_EQ(asc_get_ffts_base_addr(), 0x1234);
        asc_store_atomic_config config;
        asc_set_store_atomic_config_v1(6, 0), asc_get_store_atomic_config(config);
        EXPECT_EQ(config.config, 6U);
        asc_set_ctrl(asc_set_nthbit(asc_get_ctrl(), 56));
        EXPECT_EQ(asc_get_ctrl() >> 56 & 1, 1);
        asc_init();
        EXPECT_EQ(asc_get_ctrl() >> 56 & 1, 0);
    }));
}

}  // namespace
}  // namespace belay::test
