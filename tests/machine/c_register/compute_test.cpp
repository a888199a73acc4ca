// The C API's calls on registers and the builtins beneath them, against the reference's formulas.
#include <cmath>

#include "c_api/reg_compute/reg_convert.h"
#include "c_api/reg_compute/reg_load.h"
#include "c_api/reg_compute/reg_vector.h"
#include "machine/register/registers.h"

namespace belay::test {
namespace {

using device::Vector;

// Every sum and product of these is exact, and no value comes twice in a register.
template <typename T>
struct Operands {
    static constexpr int kLanes = 256 / sizeof(T);

    Operands() {
        constexpr double kUnit = std::is_integral_v<T> ? 1 : 0.25;
        for (int i = 0; i < kLanes; ++i) {
            a.lanes[i] = static_cast<T>((i * 37 % 67 - 30) * kUnit);
            b.lanes[i] = static_cast<T>((i % 9 == 0 ? i * 37 % 67 - 30 : i * 11 % 71 - 80) * kUnit);
            dst.lanes[i] = static_cast<T>((i + 3) * kUnit);
            small.lanes[i] = i % 13;
        }
    }
    bool isOn(int lane) const { return bitOf(mask, lane * sizeof(T)); }

    Vector<T> a, b, dst, second = {};
    vector_s32 small;
    vector_bool mask = randomMask();
    vector_bool result = {};
};

template <typename T>
struct Row {
    const char* name;
    void (*call)(Operands<T>& x);
    // Of lane i, from the operands as they were.
    double (*formula)(const Operands<T>& x, int i, double a, double b, double dst);
};

template <typename T, size_t count, typename Read>
void checkRows(const Row<T> (&rows)[count], Read read, double tolerance = 0) {
    onVectorCore([&] {
        for (const Row<T>& row : rows) {
            const Operands<T> before;
            Operands<T> after = before;
            row.call(after);
            for (int i = 0; i < Operands<T>::kLanes; ++i) {
                const double expected =
                    row.formula(before, i, before.a.lanes[i], before.b.lanes[i], before.dst.lanes[i]);
                ASSERT_NEAR(read(after, i), expected, tolerance * std::abs(expected)) << row.name << ", lane " << i;
            }
        }
    });
}

constexpr auto kDst = [](const auto& x, int i) -> double { return x.dst.lanes[i]; };

// clang-format off
#define FORMULA(...)                                                                                       \
    []([[maybe_unused]] const Operands<T>& x, [[maybe_unused]] int i, [[maybe_unused]] double a,           \
       [[maybe_unused]] double b, [[maybe_unused]] double dst) -> double { return __VA_ARGS__; }
#define ROW(call, ...) {#call, [](Operands<T>& x) { call; }, FORMULA(__VA_ARGS__)}
#define BOTH(c, builtin, arguments, ...) ROW(c arguments, __VA_ARGS__), ROW(builtin arguments, __VA_ARGS__)
#define MASKED(c, builtin, arguments, ...) BOTH(c, builtin, arguments, x.isOn(i) ? (__VA_ARGS__) : 0)
#define UNARY(c, builtin, ...) MASKED(c, builtin, (x.dst, x.a, x.mask), __VA_ARGS__)
#define BINARY(c, builtin, ...) MASKED(c, builtin, (x.dst, x.a, x.b, x.mask), __VA_ARGS__)
#define WITH_THREE(c, builtin, ...) MASKED(c, builtin, (x.dst, x.a, 3, x.mask), __VA_ARGS__)
#define ROUNDING(c, mode, function)                                                                        \
    ROW(c(x.dst, x.a, x.mask), x.isOn(i) ? function(a) : 0),                                               \
    ROW(vtrc(x.dst, x.a, mode, x.mask), x.isOn(i) ? function(a) : 0)
#define COMPARISON(suffix, test)                                                                           \
    MASKED(asc_##suffix, vcmp_##suffix, (x.result, x.a, x.b, x.mask), a test b),                           \
    MASKED(asc_##suffix##_scalar, vcmps_##suffix, (x.result, x.a, 7, x.mask), a test 7)
// clang-format on

TEST(CRegisters, ComputeOnFloats) {
    using T = float;
    constexpr Row<T> kExact[] = {
        UNARY(asc_abs, vabs, std::abs(a)),
        UNARY(asc_neg, vneg, -a),
        UNARY(asc_relu, vrelu, std::max(a, 0.0)),
        BINARY(asc_add, vadd, a + b),
        BINARY(asc_sub, vsub, a - b),
        BINARY(asc_mul, vmul, a * b),
        BINARY(asc_max, vmax, std::max(a, b)),
        BINARY(asc_min, vmin, std::min(a, b)),
        BINARY(asc_abs_sub, vabsdif, std::abs(a - b)),
        BINARY(asc_madd, vmadd, dst * a + b),
        BINARY(asc_prelu, vprelu, a > 0 ? a : a * b),
        ROW(vmula(x.dst, x.a, x.b, x.mask, MODE_ZEROING), x.isOn(i) ? a * b + dst : 0),
        ROW(vadd(x.dst, x.a, x.b, x.mask, MODE_MERGING), x.isOn(i) ? a + b : dst),
        WITH_THREE(asc_add_scalar, vadds, a + 3),
        WITH_THREE(asc_mul_scalar, vmuls, a * 3),
        WITH_THREE(asc_max_scalar, vmaxs, std::max(a, 3.0)),
        WITH_THREE(asc_min_scalar, vmins, std::min(a, 3.0)),
        WITH_THREE(asc_axpy, vaxpy, a * 3 + dst),
        WITH_THREE(asc_leakyrelu, vlrelu, a > 0 ? a : a * 3),
        ROUNDING(asc_ceil, ROUND_C, std::ceil),
        ROUNDING(asc_floor, ROUND_F, std::floor),
        ROUNDING(asc_rint, ROUND_R, std::nearbyint),
        ROUNDING(asc_round, ROUND_A, std::round),
        ROUNDING(asc_trunc, ROUND_Z, std::trunc),
        BOTH(asc_select, vsel, (x.dst, x.a, x.b, x.mask), x.isOn(i) ? a : b),
        MASKED(asc_and, vand, (x.dst, x.a, x.a, x.mask), a),
        ROW(asc_copy(x.dst, x.a, x.mask), x.isOn(i) ? a : dst),
        ROW(vmov(x.dst, x.a), a),
        BOTH(asc_duplicate_scalar, vbr, (x.dst, 2.5F), 2.5),
        MASKED(asc_duplicate_scalar, vdup, (x.dst, 2.5F, x.mask), 2.5),
        ROW(asc_duplicate(x.dst, x.a, x.mask), x.isOn(i) ? x.a.lanes[0] : 0),
        ROW(vdup(x.dst, x.a, x.mask, POS_HIGHEST, MODE_MERGING), x.isOn(i) ? x.a.lanes[63] : dst),
        BOTH(asc_arange, vci, (x.dst, 1.5F), 1.5 + i),
        ROW(asc_arange_descend(x.dst, 1.5F), 64.5 - i),
        BOTH(asc_intlv, vintlv, (x.second, x.dst, x.a, x.b), (i % 2 == 0 ? x.a : x.b).lanes[32 + i / 2]),
        BOTH(asc_deintlv, vdintlv, (x.second, x.dst, x.a, x.b), (i < 32 ? x.a : x.b).lanes[i % 32 * 2 + 1]),
        BOTH(asc_squeeze, vsqz, (x.dst, x.a, pset_b32(PAT_M3)), i < 22 ? x.a.lanes[3 * i] : 0),
        BOTH(asc_pair_reduce_sum, vcpadd, (x.dst, x.a, pset_b32(PAT_H)),
             i < 16 ? x.a.lanes[2 * i] + x.a.lanes[2 * i + 1] : 0),
    };
    checkRows(kExact, kDst);
    constexpr Row<T> kRounded[] = {
        UNARY(asc_exp, vexp, std::exp(a)),
        MASKED(asc_ln, vln, (x.dst, x.dst, x.mask), std::log(dst)),
        MASKED(asc_sqrt, vsqrt, (x.dst, x.dst, x.mask), std::sqrt(dst)),
        MASKED(asc_div, vdiv, (x.dst, x.a, x.dst, x.mask), a / dst),
        ROW(asc_exp_sub(x.dst, x.a, x.b, x.mask), x.isOn(i) ? std::exp(a - b) : 0),
        ROW(vexpdif(x.dst, x.a, x.b, x.mask, PART_EVEN), x.isOn(i) ? std::exp(a - b) : 0),
    };
    checkRows(kRounded, kDst, 0x1p-22);
}

// Of the lanes that are on in a group.
template <typename Fold>
double folded(const Operands<int32_t>& x, int group, int width, double value, Fold fold) {
    for (int i = group * width; i < (group + 1) * width; ++i) value = x.isOn(i) ? fold(value, x.a.lanes[i]) : value;
    return value;
}
double sumOf(const Operands<int32_t>& x, int group, int width) { return folded(x, group, width, 0, std::plus()); }
double maxOf(const Operands<int32_t>& x, int group, int width) { return folded(x, group, width, INT32_MIN, fmax); }
double minOf(const Operands<int32_t>& x, int group, int width) { return folded(x, group, width, INT32_MAX, fmin); }
double laneOf(const Operands<int32_t>& x, double value) {
    return static_cast<double>(std::ranges::find(x.a.lanes, value) - x.a.lanes);
}

TEST(CRegisters, ComputeOnIntegers) {
    using T = int32_t;
    constexpr Row<T> kRows[] = {
        UNARY(asc_not, vnot, -1 - a),
        BINARY(asc_and, vand, x.a.lanes[i] & x.b.lanes[i]),
        BINARY(asc_or, vor, x.a.lanes[i] | x.b.lanes[i]),
        BINARY(asc_xor, vxor, x.a.lanes[i] ^ x.b.lanes[i]),
        WITH_THREE(asc_shiftleft_scalar, vshls, a * 8),
        WITH_THREE(asc_shiftright_scalar, vshrs, std::floor(a / 8)),
        MASKED(asc_shiftleft, vshl, (x.dst, x.a, x.small, x.mask), std::ldexp(a, i % 13)),
        MASKED(asc_shiftright, vshr, (x.dst, x.a, x.small, x.mask), std::floor(std::ldexp(a, -(i % 13)))),
        MASKED(asc_mull, vmull, (x.dst, x.second, x.a, x.b, x.mask), a * b),
        MASKED(asc_mull, vmull, (x.second, x.dst, x.a, x.b, x.mask), a * b < 0 ? -1 : 0),
        MASKED(asc_add, vaddc, (x.result, x.dst, x.a, x.b, x.mask), a + b),
        MASKED(asc_sub, vsubc, (x.result, x.dst, x.a, x.b, x.mask), a - b),
        MASKED(asc_addc, vaddcs, (x.result, x.dst, x.a, x.b, pset_b32(PAT_H), x.mask), a + b + (i < 32)),
        MASKED(asc_subc, vsubcs, (x.result, x.dst, x.a, x.b, pset_b32(PAT_H), x.mask), a - b - (i >= 32)),
        BOTH(asc_gather, vselr, (x.dst, x.a, static_cast<vector_u32>(x.small)), x.a.lanes[i % 13]),
        BOTH(asc_unsqueeze, vusqz, (x.dst, pset_b32(PAT_M4)), std::ceil(i / 4.0)),
        BOTH(asc_reduce_sum, vcadd, (x.dst, x.a, x.mask), i == 0 ? sumOf(x, 0, 64) : 0),
        BOTH(asc_reduce_max, vcmax, (x.dst, x.a, x.mask),
             i == 0   ? maxOf(x, 0, 64)
             : i == 1 ? laneOf(x, maxOf(x, 0, 64))
                      : 0),
        BOTH(asc_reduce_min, vcmin, (x.dst, x.a, x.mask),
             i == 0   ? minOf(x, 0, 64)
             : i == 1 ? laneOf(x, minOf(x, 0, 64))
                      : 0),
        BOTH(asc_reduce_sum_datablock, vcgadd, (x.dst, x.a, x.mask), i < 8 ? sumOf(x, i, 8) : 0),
        BOTH(asc_reduce_max_datablock, vcgmax, (x.dst, x.a, x.mask), i < 8 ? maxOf(x, i, 8) : 0),
        BOTH(asc_reduce_min_datablock, vcgmin, (x.dst, x.a, x.mask), i < 8 ? minOf(x, i, 8) : 0),
    };
    checkRows(kRows, kDst);
    constexpr Row<T> kMasks[] = {
        COMPARISON(eq, ==),
        COMPARISON(ne, !=),
        COMPARISON(lt, <),
        COMPARISON(le, <=),
        COMPARISON(gt, >),
        COMPARISON(ge, >=),
        MASKED(asc_add, vaddc, (x.result, x.dst, x.a, x.b, x.mask),
               static_cast<uint32_t>(x.a.lanes[i]) > ~static_cast<uint32_t>(x.b.lanes[i])),
        MASKED(asc_not, pnot, (x.result, pset_b32(PAT_Q), x.mask), i >= 16),
        MASKED(asc_copy, pmov, (x.result, pset_b32(PAT_VL3), x.mask), i < 3),
        BOTH(asc_copy, pmov, (x.result, x.mask), x.isOn(i)),
        MASKED(asc_and, pand, (x.result, pset_b32(PAT_H), pset_b32(PAT_M3), x.mask), i < 32 && i % 3 == 0),
        MASKED(asc_or, por, (x.result, pset_b32(PAT_H), pset_b32(PAT_M3), x.mask), i < 32 || i % 3 == 0),
        MASKED(asc_xor, pxor, (x.result, pset_b32(PAT_H), pset_b32(PAT_M3), x.mask), (i < 32) != (i % 3 == 0)),
        BOTH(asc_select, psel, (x.result, pset_b32(PAT_H), pset_b32(PAT_M3), x.mask), x.isOn(i) ? i < 32 : i % 3 == 0),
        BOTH(asc_intlv_b32, pintlv_b32, (x.result, x.mask, x.mask, pset_b32(PAT_VL8)),
             i % 2 == 0 ? x.isOn(i / 2) : i < 16),
        BOTH(asc_deintlv_b32, pdintlv_b32, (x.result, x.mask, x.mask, pset_b32(PAT_VL8)),
             i < 32 ? x.isOn(2 * i) : i < 36),
        ROW(asc_pack_to_low(x.result, x.mask), i < 32 && x.isOn(2 * i)),
        ROW(asc_pack_to_high(x.result, x.mask), i >= 32 && x.isOn(2 * i - 64)),
        ROW(ppack(x.result, x.mask, HIGHER), i >= 32 && x.isOn(2 * i - 64)),
        ROW(asc_unpack_lower(x.result, x.mask), bitOf(x.mask, 2 * i)),
        ROW(asc_unpack_upper(x.result, x.mask), bitOf(x.mask, 128 + 2 * i)),
        ROW(punpack(x.result, x.mask, HIGHER), bitOf(x.mask, 128 + 2 * i)),
        BOTH(asc_copy, movvp, (x.result, static_cast<vector_u32>(x.b), 3), x.b.lanes[6 + i / 32] >> i % 32 & 1),
        ROW(x.result = asc_create_mask_b16(PAT_VL32), i < 16),
        ROW(x.result = asc_create_mask_b8(PAT_M3), i % 3 == 0),
    };
    checkRows(kMasks, [](const Operands<T>& x, int i) -> double { return bitOf(x.result, 4 * i); });
}

#undef COMPARISON
#undef ROUNDING
#undef WITH_THREE
#undef BINARY
#undef UNARY
#undef MASKED
#undef BOTH
#undef ROW
#undef FORMULA

TEST(CRegisters, ChangeTheWidthOfLanes) {
    onVectorCore([] {
        const auto shorts = scrambled<RegTensor<int16_t>>();
        const int16_t* const values = shorts.reg[0].lanes;
        auto unsignedShorts = scrambled<RegTensor<uint16_t>>();
        RegTensor<int32_t> words;
        RegTensor<uint8_t> bytes;
        asc_unpack_lower(words, shorts);
        EXPECT_TRUE(holds(words, [&](size_t i) { return values[i]; }));
        asc_unpack_upper(words, shorts);
        EXPECT_TRUE(holds(words, [&](size_t i) { return values[64 + i]; }));
        asc_reduce_sum(words, shorts, asc_create_mask_b16(PAT_VL2));
        EXPECT_TRUE(holds(words, [&](size_t i) { return i == 0 ? values[0] + values[1] : 0; }));
        vunpack(words, shorts, HIGHER);
        EXPECT_TRUE(holds(words, [&](size_t i) { return values[64 + i]; }));
        vpack(bytes, shorts, LOWER);
        EXPECT_TRUE(holds(bytes, [&](size_t i) { return i < 128 ? values[i] : 0; }));
        asc_pack_to_high(bytes, unsignedShorts);
        EXPECT_TRUE(holds(bytes, [&](size_t i) { return i < 128 ? 0 : Lanes(unsignedShorts)[i - 128]; }));

        const Operands<float> x;
        vector_half scaled;
        vector_float powers;
        asc_muls_v2(scaled, x.a, 0.5F, pset_b32(PAT_ALL));
        asc_exp_sub_v2(powers, scaled, {}, pset_b16(PAT_ALL));
        for (size_t i = 0; i < 64; ++i) EXPECT_FLOAT_EQ(powers.lanes[i], std::exp(x.a.lanes[i] / 2));
        asc_muls(scaled, x.a, 3, pset_b32(PAT_ALL));
        for (size_t i = 0; i < 64; ++i) EXPECT_EQ(static_cast<float>(scaled.lanes[2 * i]), x.a.lanes[i] * 3);
    });
}

TEST(CRegisters, CountValuesAndLanes) {
    onVectorCore([] {
        auto values = scrambled<RegTensor<uint8_t>>();
        const auto upTo = [&](size_t limit) {
            return std::count_if(values.reg[0].lanes, values.reg[0].lanes + 199, [&](size_t x) { return x < limit; });
        };
        uint32_t count = 256 + 199;
        asc_update_mask_b16(count);
        plt_b16(count, POST_UPDATE);
        const vector_bool mask = asc_update_mask_b8(count);
        EXPECT_EQ(count, 0U);
        RegTensor<uint16_t> bins[4];
        for (auto& bin : bins) asc_duplicate_scalar(bin, 1);
        asc_frequency_histogram_bin0(bins[0], values, mask);
        dhistv2(bins[1], values, mask, Bin_N1);
        chistv2(bins[2], values, mask, Bin_N0);
        asc_cumulative_histogram_bin1(bins[3], values, mask);
        for (const size_t half : {0, 1}) {
            EXPECT_TRUE(
                holds(bins[half], [&](size_t i) { return 1 + upTo(128 * half + i + 1) - upTo(128 * half + i); }));
            EXPECT_TRUE(holds(bins[2 + half], [&](size_t i) { return 1 + upTo(128 * half + i + 1); }));
        }
    });
}

TEST(CRegisters, FaultsNameTheCall) {
    Operands<float> x;
    vector_u16 bits = {};
    Device device(Arch::Dav3510);
    EXPECT_TRUE(device.faults(Kind::Unsupported, "vmul", [&] { vmul(x.dst, x.a, x.b, x.mask, MODE_MERGING); }));
    EXPECT_TRUE(device.faults(Kind::Unsupported, "vexp", [&] { vexp(bits, bits, x.mask); }));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "asc_copy", [&] { asc_copy(x.result, bits, 16); }));
    EXPECT_TRUE(device.faults(Kind::Unsupported, "plain compiler", [] { asc_update_addr_reg_b16(128); }));
    EXPECT_TRUE(device.faults(Kind::Unsupported, "more strides", [] { vag_b8(1, 2, {}, {}, {{0, -1, -1, -1}}); }));
    EXPECT_TRUE(Device(Arch::Dav2201).faults(Kind::Unsupported, "asc_add needs vector registers", [&] {
        asc_add(x.dst, x.a, x.b, x.mask);
    }));
}

}  // namespace
}  // namespace belay::test
