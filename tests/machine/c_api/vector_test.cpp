// The C API's vector calls on memory.
#include <algorithm>
#include <numeric>

#include "belay/c/vector_cast.h"
#include "belay/c/vector_math.h"
#include "belay/c/vector_rearrange.h"
#include "belay/c/vector_reduce.h"
#include "machine/builtin/pointers.h"
#include "machine/builtin/rounding.h"
#include "support/estimates.h"

namespace belay::test {
namespace {

constexpr uintptr_t kA = 0, kB = 4096, kOut = 8192, kBits = 12288;
// More than a repeat of any type, and not whole blocks.
constexpr uint32_t kRagged = 150;

Device unaudited(Arch arch = Arch::Dav2201) {
    Device device(arch);
    device.audit = false;
    return device;
}

template <typename To, typename From>
struct Counted {
    const char* name;
    void (*call)(To* dst, From* a, From* b);
    double (*oracle)(double a, double b, double held);
};

// The form with a count goes through the one with strides, so a row covers both.
template <typename To, typename From = To>
void expectCounted(std::initializer_list<Counted<To, From>> rows, double scale, double first, double relative = 0) {
    const auto a = shuffled<From>(kRagged, 1237, scale, first), b = shuffled<From>(kRagged, 577, scale / 2, first / 2);
    const auto held = shuffled<To>(kRagged + 10, 911, 1.0 / 64, 1);
    for (const Counted<To, From>& row : rows) {
        std::vector<double> expected(held.begin(), held.end());
        for (size_t i = 0; i < kRagged; ++i)
            expected[i] = row.oracle(static_cast<double>(a[i]), static_cast<double>(b[i]), expected[i]);
        EXPECT_TRUE(unaudited().runs([&] {
            put(kA, a), put(kB, b), put(kOut, held);
            row.call(at<To>(kOut), at<From>(kA), at<From>(kB));
            EXPECT_TRUE(near(get<To>(kOut, held.size()), expected, relative, relative)) << row.name;
        }));
    }
}

// clang-format off
#define ROW(name, arguments, ...) {#name, [](auto* dst, [[maybe_unused]] auto* a, [[maybe_unused]] auto* b) { name arguments; }, \
    []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double held) -> double { return __VA_ARGS__; }}
// clang-format on
#define UNARY(name, ...) ROW(name, (dst, a, kRagged), __VA_ARGS__)
#define SCALAR(name, ...) ROW(name, (dst, a, 3, kRagged), __VA_ARGS__)
#define BINARY(name, ...) ROW(name, (dst, a, b, kRagged), __VA_ARGS__)

TEST(CVectors, ComputeTheFirstElements) {
    expectCounted<float>({UNARY(asc_abs, std::abs(a)),
                          UNARY(asc_exp, std::exp(a)),
                          UNARY(asc_rcp, reciprocalEstimate(a)),
                          UNARY(asc_relu_sync, std::max(a, 0.0)),
                          SCALAR(asc_add_scalar, a + 3),
                          SCALAR(asc_sub_scalar, a - 3),
                          SCALAR(asc_mul_scalar, a * 3),
                          SCALAR(asc_max_scalar, std::max(a, 3.0)),
                          SCALAR(asc_min_scalar, std::min(a, 3.0)),
                          SCALAR(asc_axpy, 3 * a + held),
                          SCALAR(asc_leakyrelu_sync, a < 0 ? 3 * a : a),
                          ROW(asc_duplicate, (dst, 7, kRagged), 7),
                          BINARY(asc_add, a + b),
                          BINARY(asc_sub_sync, a - b),
                          BINARY(asc_mul, a * b),
                          BINARY(asc_div, a / b),
                          BINARY(asc_max, std::max(a, b)),
                          BINARY(asc_min, std::min(a, b)),
                          BINARY(asc_add_relu, std::max(a + b, 0.0)),
                          BINARY(asc_sub_relu, std::max(a - b, 0.0)),
                          BINARY(asc_fma, a * b + held),
                          BINARY(asc_mul_add, a * held + b),
                          BINARY(asc_mul_add_relu, std::max(a * held + b, 0.0))},
                         1.0 / 32, -64 + 1.0 / 64, 1e-6);
    expectCounted<float>(
        {UNARY(asc_log, std::log(a)), UNARY(asc_sqrt, std::sqrt(a)), UNARY(asc_rsqrt_sync, inverseRootEstimate(a))}, 1,
        2, 1e-6);
    expectCounted<int32_t>({UNARY(asc_copy, a), SCALAR(asc_shiftleft, a * 8), SCALAR(asc_shiftright, std::floor(a / 8)),
                            SCALAR(asc_shiftright_round, std::floor(a / 8 + 0.5)),
                            ROW(asc_sub_scalar, (dst, a, (1 << 24) + 1, kRagged), a - (1 << 24))},
                           1, -2000);
    expectCounted<uint16_t>(
        {UNARY(asc_not, 65535 - a), BINARY(asc_and, int(a) & int(b)), BINARY(asc_or, int(a) | int(b))}, 13, 0);
}

TEST(CVectors, StepByTheWidthOfEachOperand) {
    expectCounted<float, half>({SCALAR(asc_axpy, 3 * a + held), BINARY(asc_fma, a * b + held)}, 1.0 / 32, -64, 1e-6);
    expectCounted<half, float>({BINARY(asc_add_relu, std::max(a + b, 0.0)), BINARY(asc_sub_relu, std::max(a - b, 0.0))},
                               0.25, -500, 1e-3);
    expectCounted<int8_t, int16_t>(
        {BINARY(asc_add_relu, std::max(a + b, 0.0)), BINARY(asc_sub_relu, std::max(a - b, 0.0))}, 1.0 / 32, -64);
    expectCounted<int8_t, half>({BINARY(asc_add_relu, std::rint(std::max<double>(half(a + b), 0))),
                                 BINARY(asc_sub_relu, std::rint(std::max<double>(half(a - b), 0))),
                                 BINARY(asc_mul_cast_half2int8, std::clamp<double>(std::rint(half(a * b)), -128, 127))},
                                1.0 / 128, -16);
    expectCounted<uint8_t, half>({BINARY(asc_mul_cast_half2uint8, std::clamp<double>(std::rint(half(a * b)), 0, 255))},
                                 1.0 / 128, 0);
}

TEST(CVectors, ObeyStridesAndTheMask) {
    constexpr uint64_t kMask = 0xB0F3'5A01'C7FF'0E6DU;
    const auto laneAt = [](size_t i, size_t block, size_t repeat) {
        return (i / 64 * repeat + i % 64 / 8 * block) * 8 + i % 8;
    };
    const auto a = shuffled(1024, 1237), b = shuffled(1024, 577), held = shuffled(1024, 911);
    std::vector<float> expected = held;
    for (size_t i = 0; i < 3 * 64; ++i) {
        if ((kMask >> i % 64 & 1) == 0) continue;
        expected[laneAt(i, 2, 17)] = a[laneAt(i, 3, 25)] - b[laneAt(i, 1, 9)];
        expected[512 + laneAt(i, 2, 18)] = 3 * a[laneAt(i, 3, 24)];
    }
    EXPECT_TRUE(Device().runs([&] {
        put(kA, a), put(kB, b), put(kOut, held);
        asc_set_vector_mask(0, kMask);
        asc_sub(at<float>(kOut), at<float>(kA), at<float>(kB), 3, 2, 3, 1, 17, 25, 9);
        asc_mul_scalar(at<float>(kOut + 2048), at<float>(kA), 3, 3, 2, 3, 18, 24);
        // A count stays in the register, where it now stands for lanes 0 and 2.
        asc_abs(at<float>(kBits), at<float>(kA), 5);
        asc_duplicate(at<float>(kOut + 4000), -1, 1, 1, 8);
        asc_set_mask_count();
        asc_duplicate(at<float>(kOut + 4032), -2, 1, 1, 8);
        asc_set_mask_norm();
        expected[1000] = expected[1002] = -1;
        std::fill_n(expected.begin() + 1008, 5, -2);
        EXPECT_TRUE(sameBits(get<float>(kOut, 1024), expected));
    }));
}

template <typename To, typename From>
using Conversion = void (*)(To*, From*, uint32_t);

// Converts first, first + step ..., every third negated, with each call, whose roundings are the letters.
template <typename To, typename From, typename Grid = To>
void expectConverted(const char* letters, std::initializer_list<Conversion<To, From>> calls, double first,
                     double step) {
    std::vector<From> values;
    for (uint32_t i = 0; i < kRagged; ++i)
        values.push_back(static_cast<From>(
            (first + i * step) * (std::is_unsigned_v<From> || std::is_unsigned_v<To> || i % 3 != 0 ? 1 : -1)));
    for (const Conversion<To, From> call : calls) {
        std::vector<double> expected;
        for (const From value : values)
            expected.push_back(
                rounded(*letters, static_cast<double>(value), neighboursOf<Grid>(static_cast<double>(value))));
        EXPECT_TRUE(unaudited().runs([&] {
            put(kA, values);
            call(at<To>(kOut), at<From>(kA), kRagged);
            EXPECT_TRUE(near(get<To>(kOut, kRagged), expected, 0))
                << nameOf(kElementType<From>) << " to " << nameOf(kElementType<To>) << ", " << *letters;
        }));
        ++letters;
    }
}

// One macro makes all five roundings of a pair, so a pair's row has one of them.
TEST(CVectors, ConvertWithTheRoundingInTheirName) {
    expectConverted<half, float>("rrfcazo",
                                 {asc_float2half, asc_float2half_rn, asc_float2half_rd, asc_float2half_ru,
                                  asc_float2half_rna, asc_float2half_rz_sync, asc_float2half_ro},
                                 -1500.25, 0.25);
    expectConverted<float, bfloat16_t>("r", {asc_bfloat162float}, -9.25, 0.5);
    expectConverted<float, half>("r", {asc_half2float}, -9.25, 0.5);
    expectConverted<float, int16_t>("r", {asc_int162float}, -3000, 201);
    expectConverted<int16_t, int32_t>("r", {asc_int322int16}, -3000, 201);
    expectConverted<int64_t, int32_t>("r", {asc_int322int64}, -3000, 201);
    expectConverted<int32_t, int64_t>("r", {asc_int642int32}, -3000, 201);
    expectConverted<half, int8_t>("r", {asc_int82half}, -70, 1);
    expectConverted<half, uint8_t>("r", {asc_uint82half}, 90, 1);
    expectConverted<int32_t, bfloat16_t>("f", {asc_bfloat162int32_rd}, -9.25, 0.25);
    expectConverted<bfloat16_t, float>("c", {asc_float2bfloat16_ru}, -200.25, 0.25);
    expectConverted<float, float, int>("a", {asc_float2float_rna}, -9.25, 0.25);
    expectConverted<int16_t, float>("z", {asc_float2int16_rz}, -9.25, 0.25);
    expectConverted<int32_t, float>("r", {asc_float2int32_rn}, -9.25, 0.25);
    expectConverted<int64_t, float>("f", {asc_float2int64_rd}, -9.25, 0.25);
    expectConverted<int16_t, half>("c", {asc_half2int16_ru}, -9.25, 0.25);
    expectConverted<int32_t, half>("a", {asc_half2int32_rna}, -9.25, 0.25);
    expectConverted<float, int64_t>("z", {asc_int642float_rz}, -40000001, 1);
    expectConverted<int8_t, half>("r", {asc_half2int8}, -9.25, 0.25);
    expectConverted<uint8_t, half>("f", {asc_half2uint8_rd}, 1.25, 0.25);
    expectConverted<half, int16_t>("c", {asc_int162half_ru}, -5001, 1);
    expectConverted<float, int32_t>("a", {asc_int322float_rna}, -40000001, 1);
}

TEST(CVectors, ConvertNibblesAndScaledIntegers) {
    EXPECT_TRUE(unaudited().runs([] {
        const auto fractions = shuffled<half>(kRagged, 1237, 1.0 / 300, -7);
        std::vector<double> floors, quarters;
        for (const half value : fractions) floors.push_back(std::floor(static_cast<double>(value)));
        put(kA, fractions);
        asc_half2int4_rd(at<int4b_t>(kB), at<half>(kA), kRagged);
        asc_int42half(at<half>(kOut), at<int4b_t>(kB), kRagged);
        EXPECT_TRUE(near(get<half>(kOut, kRagged), floors, 0));

        const auto sums = shuffled<int32_t>(kRagged, 577, 1, -2048);
        for (const int32_t sum : sums) quarters.push_back(sum / 4.0);
        put(kA, sums);
        asc_set_deq_scale(half(0.25F));
        asc_deq_int322half(at<half>(kOut), at<int32_t>(kA), kRagged);
        EXPECT_TRUE(near(get<half>(kOut, kRagged), quarters, 0, 1e-3));

        put<int16_t>(kA, {12, -50, 8, 20});
        asc_set_deq_scale(0.5F, -3, true);
        asc_deq_int162b8_h(at<int8_t>(kOut), at<int16_t>(kA), 4);
        asc_deq_int162b8_l(at<int8_t>(kOut + 32), at<int16_t>(kA), 4);
        float scales[16] = {0.5, 1, 2, 4};
        int16_t offsets[16] = {1, 2, 3, 4};
        bool isSigned[16] = {true, true, true, true};
        asc_set_deq_scale(at<uint64_t>(kBits), scales, offsets, isSigned);
        asc_vdeq_int162b8_h(at<int8_t>(kOut + 64), at<int16_t>(kA), 4);
        asc_vdeq_int162b8_l(at<int8_t>(kOut + 96), at<int16_t>(kA), 4);
        for (const uintptr_t start : {kOut + 16, kOut + 32})
            EXPECT_TRUE(sameBits(get<int8_t>(start, 4), {3, -28, 1, 7}));
        for (const uintptr_t start : {kOut + 80, kOut + 96})
            EXPECT_TRUE(sameBits(get<int8_t>(start, 4), {7, -48, 19, 84}));
    }));
}

TEST(CVectors, ReduceEachGroup) {
    using Group = std::span<const float>;
    using Results = std::vector<float>;
    static constexpr auto kIndex = [](Group group, Group::iterator at) {
        return std::bit_cast<float>(static_cast<uint32_t>(at - group.begin()));
    };
    const auto sum = [](Group g) { return Results{std::accumulate(g.begin(), g.end(), 0.0F)}; };
    const auto largest = [](Group g) { return Results{std::ranges::max(g)}; };
    const auto least = [](Group g) { return Results{std::ranges::min(g)}; };
    const struct {
        Conversion<float, float> call;
        size_t group;
        Results (*oracle)(Group);
    } rows[] = {
        {asc_pair_reduce_sum, 2, sum},
        {asc_datablock_reduce_sum, 8, sum},
        {asc_datablock_reduce_max, 8, largest},
        {asc_datablock_reduce_min, 8, least},
        {asc_repeat_reduce_sum_sync, 64, sum},
        {asc_repeat_reduce_max_only_value, 64, largest},
        {asc_repeat_reduce_min_only_index, 64, [](Group g) { return Results{kIndex(g, std::ranges::min_element(g))}; }},
        {asc_repeat_reduce_max_value_index, 64,
         [](Group g) {
             return Results{std::ranges::max(g), kIndex(g, std::ranges::max_element(g))};
         }},
        {asc_repeat_reduce_min_index_value, 64, [](Group g) {
             return Results{kIndex(g, std::ranges::min_element(g)), std::ranges::min(g)};
         }}};
    const std::vector<float> values = shuffled(kRagged, 1237, 1, -2000);
    for (const auto& row : rows) {
        Results expected;
        for (size_t i = 0; i < kRagged; i += row.group)
            std::ranges::copy(row.oracle(Group(values).subspan(i, std::min(row.group, kRagged - i))),
                              std::back_inserter(expected));
        EXPECT_TRUE(unaudited().runs([&] {
            put(kA, values);
            row.call(at<float>(kOut), at<float>(kA), kRagged);
            EXPECT_TRUE(sameBits(get<float>(kOut, expected.size()), expected)) << &row - rows;
        }));
    }
    EXPECT_TRUE(unaudited().runs([&] {
        put(kA, values);
        float extreme = 0;
        uint32_t index = 0;
        asc_repeat_reduce_max_only_value(at<float>(kOut), at<float>(kA), 53);
        asc_get_reduce_max_cnt(extreme, index);
        const auto found = std::max_element(values.begin(), values.begin() + 53);
        EXPECT_EQ(std::pair(extreme, index), std::pair(*found, static_cast<uint32_t>(found - values.begin())));
        asc_set_vector_mask(0, 0b10110);
        vcadd(at<float>(kOut), at<float>(kA), 1, 1, 1, 8, true);
        EXPECT_EQ(std::bit_cast<float>(static_cast<uint32_t>(asc_get_acc_val())), values[1] + values[2] + values[4]);
    }));
}

// clang-format off
#define COMPARISON(suffix, op) {[] {                                                         \
    asc_##suffix(at<uint8_t>(kBits), at<float>(kA), at<float>(kB), 1, 1, 1, 1, 8, 8, 8);     \
    asc_##suffix##_scalar_sync(at<uint8_t>(kBits + 32), at<float>(kA), 2, 1, 1, 1, 8, 8);    \
    asc_##suffix(at<float>(kB), at<float>(kA), 3, 1, 1, 1, 8, 8, 8);                         \
}, [](float a, float b) { return a op b; }}
// clang-format on

TEST(CVectors, CompareAndSelect) {
    std::vector<float> a = shuffled(64, 1237), b = shuffled(64, 577);
    for (size_t i = 0; i < 64; ++i) a[i] = std::fmod(a[i], 5.0F), b[i] = std::fmod(b[i], 5.0F);
    const std::pair<void (*)(), bool (*)(float, float)> rows[] = {COMPARISON(eq, ==), COMPARISON(ne, !=),
                                                                  COMPARISON(lt, <),  COMPARISON(le, <=),
                                                                  COMPARISON(gt, >),  COMPARISON(ge, >=)};
    for (const auto& row : rows) {
        uint64_t bits[3] = {};
        std::vector<float> chosen;
        for (size_t i = 0; i < 64; ++i) {
            bits[0] |= uint64_t{row.second(a[i], b[i])} << i;
            bits[1] |= uint64_t{row.second(a[i], 2)} << i;
            bits[2] |= uint64_t{row.second(b[i], a[i])} << i;
            if (i < 53) chosen.push_back(row.second(a[i], 2) ? a[i] : b[i]);
        }
        EXPECT_TRUE(unaudited().runs([&] {
            put(kA, a), put(kB, b);
            row.first();
            asc_get_cmp_mask(at<void>(kBits + 64));
            for (size_t i = 0; i < 3; ++i) EXPECT_EQ(get<uint64_t>(kBits + 32 * i, 1)[0], bits[i]);
            asc_set_cmp_mask(at<void>(kBits + 32));
            asc_select(at<float>(kOut), at<float>(kA), at<float>(kB), 53);
            EXPECT_TRUE(sameBits(get<float>(kOut, 53), chosen));
        }));
    }
}

TEST(CVectors, GatherAndPack) {
    const auto values = shuffled<uint32_t>(512, 1237), bits = shuffled<uint32_t>(8, 577, 1000003);
    std::vector<uint32_t> offsets, gathered, kept, odd, blocks, spread;
    for (uint32_t i = 0; i < kRagged; ++i) {
        offsets.push_back(i * 37 % 512 * 4), gathered.push_back(values[i * 37 % 512]);
        if ((bits[i / 32] >> i % 32 & 1) != 0) kept.push_back(values[i]);
    }
    for (uint32_t i = 0; i < 64; ++i)
        odd.push_back(values[2 * i + 1]), blocks.push_back(values[i / 8 * 24 % 64 + i % 8]),
            spread.push_back(values[i / 8]);
    EXPECT_TRUE(Device().runs([&] {
        auto *const dst = at<uint32_t>(kOut), *const src = at<uint32_t>(kB), *const list = at<uint32_t>(kBits);
        put(kB, values), put(kBits, offsets);
        asc_gather(dst, src, list, kRagged);
        EXPECT_TRUE(sameBits(get<uint32_t>(kOut, kRagged), gathered));
        put(kBits, bits);
        asc_reduce(dst, src, list, kRagged);
        EXPECT_TRUE(sameBits(get<uint32_t>(kOut, asc_get_rsvd_count()), kept));
        asc_squeeze(dst, src, list, 2, 1, 1, 2, 8, 8, 8);
        EXPECT_TRUE(sameBits(get<uint32_t>(kOut, asc_get_rsvd_count()), odd));
        put<uint32_t>(kBits, {0, 96, 192, 32, 128, 224, 64, 160});
        asc_gather_datablock(dst, src, list, 8, 1, 1);
        EXPECT_TRUE(sameBits(get<uint32_t>(kOut, 64), blocks));
        asc_brcb_sync(dst, src, 1, 8, 1);
        EXPECT_TRUE(sameBits(get<uint32_t>(kOut, 64), spread));
    }));
}

TEST(CVectors, SortOnBothChips) {
    const std::vector<float> scores = shuffled(96, 1237, 1, -2000);
    std::vector<uint32_t> order(96);
    std::iota(order.begin(), order.end(), 0);
    const std::vector<uint32_t> indices = order;
    std::ranges::sort(order, std::greater(), [&](uint32_t i) { return scores[i]; });
    std::vector<uint32_t> records;
    for (const uint32_t i : order) records.insert(records.end(), {std::bit_cast<uint32_t>(scores[i]), i});
    for (const Arch arch : kArchs) {
        EXPECT_TRUE(Device(arch).runs([&] {
            put(kA, scores), put(kBits, indices);
            asc_bitsort(at<float>(kB), at<float>(kA), at<uint32_t>(kBits), 3);
            float* lists[] = {at<float>(kB), at<float>(kB + 256), at<float>(kB + 512), nullptr};
            asc_mrgsort4_sync(at<float>(kOut), lists, 1, 32, 32, 32, 0, false, 0b111);
            EXPECT_TRUE(sameBits(get<uint32_t>(kOut, 192), records));
            if (arch != Arch::Dav2201) return;
            // The merge stops when the second list has given its five records.
            vmrgsort4(at<float>(kOut), lists, 32 | 5 << 16, 1 | 0b11 << 8 | 1 << 12);
            const float fifth = get<float>(kB + 256, 10)[8];
            uint16_t taken[4];
            asc_get_vms4_sr(taken);
            EXPECT_EQ(taken[0], std::count_if(scores.begin(), scores.begin() + 32, [&](float x) { return x > fifth; }));
            EXPECT_EQ(taken[1], 5);
        }));
    }
}

// Sets a register and the next to 16 blocks.
void listBlocks(ub_addr8_t first, uintptr_t start, uintptr_t step) {
    uint8_t* blocks[16];
    for (size_t i = 0; i < 16; ++i) blocks[i] = at<uint8_t>(start + i * step);
    asc_set_va_reg(first, blocks);
    asc_set_va_reg(static_cast<ub_addr8_t>(first + 1), blocks + 8);
}

// The source has 16 rows of two blocks.
template <typename T>
void expectColumns(size_t columns, size_t firstColumn, size_t dstPitch, size_t dstStart) {
    const std::vector<T> from = get<T>(kA, 1024 / sizeof(T)), to = get<T>(kOut, 1024 / sizeof(T));
    for (size_t i = 0; i < columns * 16; ++i)
        ASSERT_EQ(to[i / 16 * dstPitch + dstStart + i % 16], from[i % 16 * 64 / sizeof(T) + firstColumn + i / 16])
            << sizeof(T);
}

TEST(CVectors, TransposeOnBothChips) {
    const auto values = shuffled<uint16_t>(512, 1237, 13);
    for (const Arch arch : kArchs) {
        EXPECT_TRUE(Device(arch).runs([&] {
            put(kA, values);
            asc_transpose(at<uint16_t>(kOut), at<uint16_t>(kA));
            for (size_t i = 0; i < 256; ++i) ASSERT_EQ(get<uint16_t>(kOut + 2 * i, 1)[0], values[i % 16 * 16 + i / 16]);
            listBlocks(VA0, kOut, 32), listBlocks(VA6, kA, 64);
            asc_transto5hd_b16(VA0, VA6, 2, 16, 1);
            expectColumns<uint16_t>(32, 0, 16, 0);
            asc_transto5hd_b32_sync(VA0, VA6, 2, 16, 1);
            expectColumns<uint32_t>(16, 0, 16, 0);
            asc_transto5hd_b8(VA0, VA6, 1, 0, 0, true, false);
            expectColumns<uint8_t>(16, 0, 32, 16);
        }));
    }
    EXPECT_TRUE(Device().faults(Kind::BadParameter, "asc_transto5hd_b16: VA2 has not been given", [] {
        listBlocks(VA0, kOut, 32);
        asc_transto5hd_b16(VA0, VA2, 1, 0, 0);
    }));
}

}  // namespace
}  // namespace belay::test
