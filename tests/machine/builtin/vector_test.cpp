#include <algorithm>
#include <numeric>

#include "belay/ascendc/builtin_vector.h"
#include "machine/builtin/pointers.h"
#include "machine/builtin/rounding.h"
#include "support/estimates.h"

namespace belay::test {
namespace {

constexpr uintptr_t kA = 0, kB = 8192, kOut = 16384, kBits = 24576;
constexpr uint64_t kMask = 0xB0F3'5A01'C7FF'0E6DU;
constexpr size_t kCount = 1024;

// Where a lane of 32-bit elements lies.
size_t laneAt(size_t repeat, size_t lane, size_t blockStride, size_t repeatStride) {
    return (repeat * repeatStride + lane / 8 * blockStride) * 8 + lane % 8;
}

bool isOn(size_t lane) { return (kMask >> lane & 1) != 0; }

#define ONE_SOURCE 3, 2, 3, 17, 25
#define TWO_SOURCES 3, 2, 3, 1, 17, 25, 9

// `call` runs three repeats with the strides above, and `oracle` gives a lane from src0, src1 and what dst held.
template <typename T>
struct Lanewise {
    const char* name;
    void (*call)(T* dst, T* a, T* b);
    double (*oracle)(double a, double b, double held);
};

template <typename T>
void expectLanes(std::initializer_list<Lanewise<T>> rows, const std::vector<T>& a, const std::vector<T>& b) {
    const std::vector<T> held = shuffled<T>(kCount, 911, 1, -2000);
    for (const Lanewise<T>& row : rows) {
        std::vector<double> expected(held.begin(), held.end());
        for (size_t i = 0; i < 3 * 64; ++i) {
            double& lane = expected[laneAt(i / 64, i % 64, 2, 17)];
            if (isOn(i % 64))
                lane = row.oracle(a[laneAt(i / 64, i % 64, 3, 25)], b[laneAt(i / 64, i % 64, 1, 9)], lane);
        }
        EXPECT_TRUE(Device().runs([&] {
            put(kA, a), put(kB, b), put(kOut, held);
            set_vector_mask(0, kMask);
            row.call(at<T>(kOut), at<T>(kA), at<T>(kB));
            EXPECT_TRUE(near(get<T>(kOut, kCount), expected, 0, 1e-6)) << row.name;
        }));
    }
}

// clang-format off
#define ROW(name, arguments, ...) {#name, [](auto* dst, [[maybe_unused]] auto* a, [[maybe_unused]] auto* b) { name arguments; }, \
    []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double held) -> double { return __VA_ARGS__; }}
// clang-format on
#define UNARY(name, ...) ROW(name, (dst, a, ONE_SOURCE), __VA_ARGS__)
#define SCALAR(name, ...) ROW(name, (dst, a, 3, ONE_SOURCE), __VA_ARGS__)
#define BINARY(name, ...) ROW(name, (dst, a, b, TWO_SOURCES), __VA_ARGS__)

TEST(VectorBuiltins, ComputeTheMaskedLanesOfStridedOperands) {
    const std::vector<float> b = shuffled(kCount, 577, 0.25, -500.125);
    expectLanes<float>({UNARY(vabs, std::abs(a)),
                        UNARY(vexp, std::exp(a)),
                        UNARY(vrec, reciprocalEstimate(a)),
                        UNARY(vrelu, std::max(a, 0.0)),
                        SCALAR(vadds, a + 3),
                        SCALAR(vaxpy, 3 * a + held),
                        SCALAR(vlrelu, a < 0 ? 3 * a : a),
                        SCALAR(vmaxs, std::max(a, 3.0)),
                        SCALAR(vmins, std::min(a, 3.0)),
                        SCALAR(vmuls, a * 3),
                        ROW(vector_dup, (dst, 7, ONE_SOURCE), 7),
                        UNARY(vcopy, a),
                        BINARY(vadd, a + b),
                        BINARY(vaddrelu, std::max(a + b, 0.0)),
                        BINARY(vdiv, a / b),
                        BINARY(vmadd, a * held + b),
                        BINARY(vmaddrelu, std::max(a * held + b, 0.0)),
                        BINARY(vmax, std::max(a, b)),
                        BINARY(vmin, std::min(a, b)),
                        BINARY(vmla, a * b + held),
                        BINARY(vmul, a * b),
                        BINARY(vsub, a - b),
                        BINARY(vsubrelu, std::max(a - b, 0.0))},
                       shuffled(kCount, 1237, 1.0 / 32, -64 + 1.0 / 64), b);
    expectLanes<float>({UNARY(vln, std::log(a)), UNARY(vsqrt, std::sqrt(a)), UNARY(vrsqrt, inverseRootEstimate(a))},
                       shuffled(kCount, 1237, 1, 2), b);
    expectLanes<int32_t>({SCALAR(vshl, a * 8), SCALAR(vshr, std::floor(a / 8)),
                          ROW(vshr, (dst, a, 3, ONE_SOURCE, true), std::floor(a / 8 + 0.5)), BINARY(vsub, a - b)},
                         shuffled<int32_t>(kCount, 1237, 1, -2000), shuffled<int32_t>(kCount, 577));
}

TEST(VectorBuiltins, CountElementsInCounterMode) {
    const auto a = shuffled<uint16_t>(300, 1237, 13), b = shuffled<uint16_t>(300, 577, 11),
               c = shuffled<uint16_t>(300, 911, 7);
    std::vector<uint16_t> expected(304, 0xFFFF);
    for (size_t i = 0; i < 291; ++i) expected[i] = static_cast<uint16_t>(~(a[i] & b[i]) | c[i]);
    EXPECT_TRUE(Device().runs([&] {
        const AscendC::LocalTensor<uint16_t> out(AscendC::TPosition::VECCALC, kOut, 304);
        auto* const dst = reinterpret_cast<uint16_t*>(out.GetPhyAddr());
        put(kA, a), put(kB, b), put(kBits, c);
        set_mask_count();
        set_vector_mask(0, 291);
        vand(dst, at<uint16_t>(kA), at<uint16_t>(kB), 1, 1, 1, 1, 8, 8, 8);
        vnot(dst, dst, 1, 1, 1, 8, 8);
        vor(dst, dst, at<uint16_t>(kBits), 1, 1, 1, 1, 8, 8, 8);
        EXPECT_TRUE(sameBits(peek(out, 304), expected));
        EXPECT_EQ(get_ctrl() >> 56 & 1, 1);
        set_mask_norm();
        EXPECT_EQ(get_ctrl() >> 56 & 1, 0);
    }));
}

template <typename To, typename From>
using Conversion = void (*)(To*, const From*, uint8_t, uint16_t, uint16_t, uint16_t, uint16_t);

// Converts first, first + step ..., every third negated, with each builtin, whose roundings are the letters.
template <typename To, typename From, typename Grid = To>
void expectConversions(const char* letters, std::initializer_list<Conversion<To, From>> builtins, double first,
                       double step) {
    std::vector<From> values;
    for (int i = 0; i < 29; ++i)
        values.push_back(static_cast<From>(
            (first + i * step) * (!std::is_unsigned_v<From> && !std::is_unsigned_v<To> && i % 3 == 0 ? -1 : 1)));
    for (const Conversion<To, From> builtin : builtins) {
        std::vector<double> expected;
        for (const From value : values) {
            const auto x = static_cast<double>(value);
            expected.push_back(rounded(*letters, x, neighboursOf<Grid>(x)));
        }
        EXPECT_TRUE(Device().runs([&] {
            put(kA, values);
            set_vector_mask(0, (1U << 29) - 1);
            builtin(at<To>(kOut), at<From>(kA), 1, 1, 1, 8, 8);
            EXPECT_TRUE(near(get<To>(kOut, 29), expected, 0))
                << nameOf(kElementType<From>) << " to " << nameOf(kElementType<To>) << ", " << *letters;
        }));
        ++letters;
    }
}

#define ROUNDED(name) \
    "rfcaz", { name##r, name##f, name##c, name##a, name##z }
#define PLAIN_OR_ROUNDED(name) \
    "rrfcaz", { name, name##r, name##f, name##c, name##a, name##z }

TEST(VectorBuiltins, ConvertWithTheRoundingInTheirName) {
    expectConversions<float, bfloat16_t>("r", {vconv_bf162f32}, -9.25, 0.5);
    expectConversions<float, half>("r", {vconv_f162f32}, -9.25, 0.5);
    expectConversions<float, int16_t>("r", {vconv_s162f32}, -3000, 201);
    expectConversions<int16_t, int32_t>("r", {vconv_s322s16}, -3000, 201);
    expectConversions<int64_t, int32_t>("r", {vconv_s322s64}, -3000, 201);
    expectConversions<int32_t, int64_t>("r", {vconv_s642s32}, -3000, 201);
    expectConversions<half, int8_t>("r", {vconv_s82f16}, -120, 7);
    expectConversions<half, uint8_t>("r", {vconv_u82f16}, 3, 9);
    expectConversions<int32_t, bfloat16_t>(ROUNDED(vconv_bf162s32), -9.25, 0.25);
    expectConversions<int16_t, half>(ROUNDED(vconv_f162s16), -9.25, 0.25);
    expectConversions<int32_t, half>(ROUNDED(vconv_f162s32), -9.25, 0.25);
    expectConversions<bfloat16_t, float>(ROUNDED(vconv_f322bf16), -200.25, 0.25);
    expectConversions<float, float, int>(ROUNDED(vconv_f322f32), -9.25, 0.25);
    expectConversions<int16_t, float>(ROUNDED(vconv_f322s16), -9.25, 0.25);
    expectConversions<int32_t, float>(ROUNDED(vconv_f322s32), -9.25, 0.25);
    expectConversions<int64_t, float>(ROUNDED(vconv_f322s64), -9.25, 0.25);
    expectConversions<float, int64_t>(ROUNDED(vconv_s642f32), -40000001, 1);
    expectConversions<int8_t, half>(PLAIN_OR_ROUNDED(vconv_f162s8), -9.25, 0.25);
    expectConversions<uint8_t, half>(PLAIN_OR_ROUNDED(vconv_f162u8), 1.25, 0.25);
    expectConversions<half, float>(PLAIN_OR_ROUNDED(vconv_f322f16), -1500.25, 0.25);
    expectConversions<half, float>("o", {vconv_f322f16o}, -1500.25, 0.25);
    expectConversions<half, int16_t>(PLAIN_OR_ROUNDED(vconv_s162f16), -5001, 1);
    expectConversions<float, int32_t>(PLAIN_OR_ROUNDED(vconv_s322f32), -40000001, 1);
}

TEST(VectorBuiltins, ConvertNibblesAndScaledIntegers) {
    EXPECT_TRUE(Device().runs([] {
        set_vector_mask(0, 0xF);
        put<half>(kA, {-7.5F, 2.5F, 0.75F, -1.25F});
        const std::pair<Conversion<void, half>, std::vector<double>> rows[] = {
            {vconv_f162s4, {-8, 2, 1, -1}},  {vconv_f162s4r, {-8, 2, 1, -1}}, {vconv_f162s4f, {-8, 2, 0, -2}},
            {vconv_f162s4c, {-7, 3, 1, -1}}, {vconv_f162s4a, {-8, 3, 1, -1}}, {vconv_f162s4z, {-7, 2, 0, -1}}};
        for (const auto& [narrow, expected] : rows) {
            narrow(at<void>(kB), at<half>(kA), 1, 1, 1, 2, 8);
            vconv_s42f16(at<half>(kOut), at<void>(kB), 1, 1, 1, 8, 2);
            EXPECT_TRUE(near(get<half>(kOut, 4), expected, 0));
        }
        put<int32_t>(kA, {12, -50, 7, 300});
        set_deqscale(half(0.25F));
        vconv_deq(at<half>(kOut), at<int32_t>(kA), 1, 1, 1, 4, 8);
        EXPECT_TRUE(near(get<half>(kOut, 4), std::vector{3.0, -12.5, 1.75, 75.0}, 0));
        // A float scale of 0.5, and bit 46 for a signed result.
        put<int16_t>(kA, {12, -50, 8, 200});
        set_deqscale(uint64_t{0x3F000000} | uint64_t{1} << 46);
        vconv_deqs162b8h(at<int8_t>(kBits), at<int16_t>(kA), 1, 1, 1, 8, 8);
        vconv_deqs162b8l(at<int8_t>(kBits + 32), at<int16_t>(kA), 1, 1, 1, 8, 8);
        for (const uintptr_t start : {kBits + 16, kBits + 32}) {
            EXPECT_TRUE(sameBits(get<int8_t>(start, 4), {6, -25, 4, 100}));
        }
    }));
}

// clang-format off
#define COMPARISON(suffix, op) {[] {                                                    \
    vcmpv_##suffix(at<void>(kOut), at<float>(kA), at<float>(kB), TWO_SOURCES);          \
    vcmpvs_##suffix(at<void>(kOut + 32), at<float>(kA), 2, ONE_SOURCE);                 \
    vcmp_##suffix(at<float>(kA), at<float>(kB), 1, 2, 3, 1, 17, 25, 9);                 \
}, [](float a, float b) { return a op b; }}
// clang-format on

TEST(VectorBuiltins, CompareIntoBits) {
    std::vector<float> a = shuffled(kCount, 1237), b = shuffled(kCount, 577);
    for (size_t i = 0; i < kCount; ++i) a[i] = std::fmod(a[i], 5.0F), b[i] = std::fmod(b[i], 5.0F);
    const std::pair<void (*)(), bool (*)(float, float)> rows[] = {COMPARISON(eq, ==), COMPARISON(ne, !=),
                                                                  COMPARISON(lt, <),  COMPARISON(le, <=),
                                                                  COMPARISON(gt, >),  COMPARISON(ge, >=)};
    for (const auto& row : rows) {
        std::vector<uint64_t> vectors(3), scalar(3);
        for (size_t i = 0; i < 3 * 64; ++i) {
            const float left = a[laneAt(i / 64, i % 64, 3, 25)];
            vectors[i / 64] |= uint64_t{row.second(left, b[laneAt(i / 64, i % 64, 1, 9)])} << i % 64;
            scalar[i / 64] |= uint64_t{row.second(left, 2)} << i % 64;
        }
        EXPECT_TRUE(Device().runs([&] {
            put(kA, a), put(kB, b);
            row.first();
            get_cmpmask(at<void>(kBits));
            EXPECT_TRUE(sameBits(get<uint64_t>(kOut, 3), vectors));
            EXPECT_TRUE(sameBits(get<uint64_t>(kOut + 32, 3), scalar));
            EXPECT_EQ(get<uint64_t>(kBits, 1)[0], vectors[0]);
        }));
    }
}

TEST(VectorBuiltins, SelectInEveryMode) {
    const std::vector<float> a = shuffled(128, 1237), b = shuffled(128, 577, -1);
    const std::vector<uint64_t> bits = {kMask, ~kMask << 3};
    const std::vector<uint64_t> registers[] = {bits, {std::bit_cast<uint32_t>(0.5F), 0}, {kBits, 0}};
    for (uint8_t mode = 0; mode < 3; ++mode) {
        std::vector<float> expected;
        for (size_t i = 0; i < 128; ++i) {
            expected.push_back((bits[mode == 0 ? 0 : i / 64] >> i % 64 & 1) != 0 ? a[i] : mode == 1 ? 0.5F : b[i]);
        }
        EXPECT_TRUE(Device().runs([&] {
            put(kA, a), put(kB, b), put(kBits, bits), put(kBits + 64, registers[mode]);
            set_cmpmask(at<void>(kBits + 64));
            vsel(at<float>(kOut), at<float>(kA), at<void>(mode == 1 ? kBits : kB), 2, 1, 1, 1, 8, 8, 8, mode);
            EXPECT_TRUE(sameBits(get<float>(kOut, 128), expected)) << int{mode};
        }));
    }
}

TEST(VectorBuiltins, ReducePairsBlocksAndRepeats) {
    const std::vector<float> a = shuffled(kCount, 1237, 1, -2000);
    // Three repeats of 56 lanes, reduced in groups. The results of one repeat are `pitch` apart from the next's.
    const auto expect = [&](size_t group, size_t pitch, auto oracle) {
        const std::vector<float> out = get<float>(kOut, 256);
        for (size_t i = 0; i < 3 * 56; i += group) {
            std::vector<float> lanes;
            for (size_t j = 0; j < group; ++j) lanes.push_back(a[laneAt(i / 56, i % 56 + j, 3, 25)]);
            EXPECT_EQ(out[i / 56 * pitch + i % 56 / group], oracle(lanes)) << group << " lanes from " << i;
        }
    };
    const auto sum = [](const std::vector<float>& lanes) { return std::accumulate(lanes.begin(), lanes.end(), 0.0F); };
    const auto most = [](const std::vector<float>& lanes) { return std::ranges::max(lanes); };
    const auto least = [](const std::vector<float>& lanes) { return std::ranges::min(lanes); };
    EXPECT_TRUE(Device().runs([&] {
        float *dst = at<float>(kOut), *src = at<float>(kA);
        put(kA, a);
        set_vector_mask(0, (uint64_t{1} << 56) - 1);
        vcpadd(dst, src, 3, 2, 3, 25), expect(2, 64, sum);
        vcgadd(dst, src, 3, 2, 3, 25), expect(8, 16, sum);
        vcgmax(dst, src, 3, 2, 3, 25), expect(8, 16, most);
        vcgmin(dst, src, 3, 2, 3, 25), expect(8, 16, least);
        vcmax(dst, src, 3, 2, 3, 25, VALUE_INDEX), expect(56, 4, most);
        vcmin(dst, src, 3, 2, 3, 25, ONLY_VALUE), expect(56, 2, least);
        vcadd(dst, src, 3, 2, 3, 25, false), expect(56, 2, sum);
        const std::vector<float> sums = get<float>(kOut, 5);
        vcadd(dst, src, 3, 2, 3, 25, true);
        EXPECT_EQ(std::bit_cast<float>(static_cast<uint32_t>(get_acc_val())), sums[0] + sums[2] + sums[4]);

        const auto largest = std::max_element(a.begin(), a.begin() + 56);
        const std::vector<uint32_t> found = {static_cast<uint32_t>(largest - a.begin()),
                                             std::bit_cast<uint32_t>(*largest)};
        vcmax(dst, src, 1, 1, 1, 8, INDEX_VALUE);
        EXPECT_TRUE(sameBits(get<uint32_t>(kOut, 2), found));
        EXPECT_EQ(static_cast<uint64_t>(get_max_min_cnt()), uint64_t{found[0]} << 32 | found[1]);
    }));
}

TEST(VectorBuiltins, MoveElementsAndBlocks) {
    const auto source = shuffled<uint32_t>(kCount, 1237);
    const auto expect = [&](size_t count, auto place, auto origin) {
        const auto out = get<uint32_t>(kOut, 2 * kCount);
        for (size_t i = 0; i < count; ++i) ASSERT_EQ(out[place(i)], source[origin(i)]) << i << " of " << count;
    };
    EXPECT_TRUE(Device().runs([&] {
        uint32_t *dst = at<uint32_t>(kOut), *src = at<uint32_t>(kB);
        put(kB, source);
        std::vector<uint32_t> offsets;
        for (uint32_t i = 0; i < 128; ++i) offsets.push_back(i * 37 % 128 * 32);
        put(kA, offsets);
        const auto strided = [](size_t i) { return laneAt(i / 64, i % 64, 2, 17); };
        vgather(dst, at<uint32_t>(kA), kB + 4, 11, 2);
        expect(
            128, [](size_t i) { return laneAt(i / 64, i % 64, 1, 11); }, [&](size_t i) { return offsets[i] / 4 + 1; });
        vgatherb(dst, at<uint32_t>(kA), kB, 17, 2, 3);
        expect(192, strided, [&](size_t i) { return offsets[i / 8] / 4 + i % 8; });
        vbrcb(dst, src, 2, 17, 4);
        expect(256, strided, [](size_t i) { return i / 8; });

        vreducev2(dst, src, src, 3, 1, 2, 9, 0);
        EXPECT_EQ(get_rsvd_cnt(), 96);
        expect(96, std::identity(), [](size_t i) { return laneAt(i / 32, i % 32 * 2 + 1, 1, 9); });
        std::vector<size_t> kept;
        for (size_t i = 0; i < 128; ++i) {
            if (isOn(i % 64)) kept.push_back(laneAt(i / 64, i % 64, 2, 17));
        }
        put<uint64_t>(kBits, {kMask});
        vreducev2(dst, src, at<uint32_t>(kBits), 2, 2, 0, 17, 0);
        EXPECT_EQ(get_rsvd_cnt(), 2 * bcnt1(kMask));
        expect(kept.size(), std::identity(), [&](size_t i) { return kept[i]; });

        const auto tile = shuffled<uint16_t>(256, 577);
        put(kA, tile);
        vtranspose(at<uint16_t>(kOut), at<uint16_t>(kA));
        const auto turned = get<uint16_t>(kOut, 256);
        for (size_t i = 0; i < 256; ++i) ASSERT_EQ(turned[i], tile[i % 16 * 16 + i / 16]);
    }));
}

TEST(VectorBuiltins, AreRefusedUnderTheirOwnName) {
    float* const x = at<float>(0);
    const auto add = [&](auto* dst) { return [=] { vadd(dst, x, x, 1, 1, 1, 1, 8, 8, 8); }; };
    EXPECT_TRUE(Device(Arch::Dav3510).faults(Kind::Unsupported, "vadd does not exist", add(x)));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "vadd", add(at<int32_t>(256))));
    EXPECT_TRUE(Device().faults(Kind::Misaligned, "vadd", add(at<float>(260))));
    EXPECT_TRUE(Device().faults(Kind::OutOfBounds, "vadd", add(at<float>(192 * 1024 - 32))));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "vbrcb", [&] { vbrcb(at<half>(256), x, 1, 8, 1); }));
    EXPECT_TRUE(Device().faults(Kind::Unsupported, "vcmp_lt", [&] { vcmp_lt(x, x, 2, 1, 1, 1, 8, 8, 8); }));
    EXPECT_TRUE(Device().faults(Kind::BadParameter, "vsel", [&] { vsel(x, x, x, 1, 1, 1, 1, 8, 8, 8, 3); }));
    EXPECT_TRUE(Device().faults(Kind::BadParameter, "vreducev2", [&] { vreducev2(x, x, x, 1, 1, 8, 8, 0); }));
}

}  // namespace
}  // namespace belay::test
