// Arithmetic, comparisons and functions of half and bfloat16_t.
#include "belay/simt/maths.h"
#include "machine/simt_maths/oracle.h"

namespace belay::test {
namespace {

template <typename T>
struct SimtNarrow : testing::Test {};
using NarrowTypes = testing::Types<half, bfloat16_t>;
TYPED_TEST_SUITE(SimtNarrow, NarrowTypes);

// The partner of a code: a special value, one of about its size, or any.
template <typename T>
T partnerOf(T x, uint32_t salt) {
    const uint32_t mixed = (x.bits + salt) * 2654435761U >> 13;
    const T specials[] = {0.0F, -0.0F, kInfinity, -kInfinity, kNotANumber, x, -x};
    return mixed % 5 == 0 ? specials[mixed % 7] : T::fromBits(mixed % 5 < 3 ? x.bits ^ (mixed & 0x87FF) : mixed);
}

TYPED_TEST(SimtNarrow, ArithmeticRoundsOnce) {
    using T = TypeParam;
    constexpr Format kOwn = kFormat<T>;
    for (const T x : samples<T>()) {
        const T y = partnerOf(x, 1), z = partnerOf(x, 2);
        const Real a = exact(x), b = exact(y), c = exact(z);
        ASSERT_SAME(__hadd(x, y), kOwn.rounded(a + b)) << a << " " << b;
        ASSERT_SAME(__hsub(x, y), kOwn.rounded(a - b)) << a << " " << b;
        ASSERT_SAME(__hmul(x, y), kOwn.rounded(a * b)) << a << " " << b;
        ASSERT_SAME(__hdiv(x, y), kOwn.rounded(withoutSubnormal(withoutSubnormal(a) / withoutSubnormal(b))))
            << a << " " << b;
        ASSERT_SAME(__hneg(x), -a);
        ASSERT_SAME(__habs(x), std::fabs(a));
        // Elsewhere long double would itself round the sum.
        if (const Real sum = a * b + c; !std::isfinite(sum) || (sum - c == a * b && sum - a * b == c)) {
            ASSERT_SAME(__hfma(x, y, z), kOwn.rounded(sum)) << a << " " << b << " " << c;
            ASSERT_SAME(__hfma_relu(x, y, z), sum <= 0 ? 0 : kOwn.rounded(sum));
        }
    }
}

TEST(SimtFma, LetsATinyAddendBreakATie) {
    // 17 * 19 = 323 lies halfway between two bfloat16 numbers, and the even one is above.
    EXPECT_SAME(__hfma(bfloat16_t(17), bfloat16_t(19), bfloat16_t(0)), 324);
    EXPECT_SAME(__hfma(bfloat16_t(17), bfloat16_t(19), bfloat16_t(-0x1p-100)), 322);
    const half2 product = __hcmadd(make_half2(2, 3), make_half2(5, 7), make_half2(100, 200));
    EXPECT_TRUE(product.x == 89 && product.y == 229);
}

TYPED_TEST(SimtNarrow, ComparesAloneAndInPairs) {
    using T = TypeParam;
    using Pair = simt::ShortVector<T, 2>;
    struct Row {
        bool (*one)(T, T);
        bool (*both)(Pair, Pair);
        Pair (*each)(Pair, Pair);
        unsigned (*mask)(Pair, Pair);
        std::string_view holdsFor;  // ? is unordered
    };
#define ROW(stem, holdsFor) \
    { __h##stem, __hb##stem##x2, __h##stem##x2, __h##stem##x2_mask, holdsFor }
    const Row rows[] = {ROW(eq, "="),   ROW(ne, "<>"),   ROW(lt, "<"),   ROW(le, "<="),
                        ROW(gt, ">"),   ROW(ge, ">="),   ROW(equ, "=?"), ROW(neu, "<>?"),
                        ROW(ltu, "<?"), ROW(leu, "<=?"), ROW(gtu, ">?"), ROW(geu, ">=?")};
#undef ROW
    const auto orderOf = [](Real a, Real b) { return a < b ? '<' : a > b ? '>' : a == b ? '=' : '?'; };
    for (uint32_t code = 0; code < 0x10000; code += 23) {
        const T x = T::fromBits(code), y = partnerOf(x, 3), z = partnerOf(x, 4);
        const char low = orderOf(exact(x), exact(y)), high = orderOf(exact(z), exact(x));
        for (const Row& row : rows) {
            const bool first = row.holdsFor.find(low) != std::string_view::npos,
                       second = row.holdsFor.find(high) != std::string_view::npos;
            ASSERT_EQ(row.one(x, y), first || (std::is_same_v<T, half> && row.holdsFor == "<>" && low == '?'));
            ASSERT_EQ(row.both({x, z}, {y, x}), first && second);
            ASSERT_EQ(row.mask({x, z}, {y, x}), (first ? 0xFFFFU : 0) + (second ? 0xFFFF0000U : 0));
            ASSERT_SAME(row.each({x, z}, {y, x}).y, second ? 1 : 0);
        }
        const bool yIsMore = low == '<' || std::isnan(exact(x)) || (low == '=' && std::signbit(exact(x)));
        const bool yIsLess = low == '>' || std::isnan(exact(x)) || (low == '=' && !std::signbit(exact(x)));
        ASSERT_SAME(__hmax(x, y), exact(yIsMore ? y : x));
        ASSERT_SAME(__hmin(x, y), exact(yIsLess ? y : x));
        ASSERT_SAME(__hmax_nan(x, y), low == '?' ? kNotANumber : exact(yIsMore ? y : x));
        ASSERT_SAME(__hminx2(Pair{z, x}, Pair{z, y}).y, low == '?' ? kNotANumber : exact(yIsLess ? y : x));
        ASSERT_EQ(__hisnan(y), std::isnan(exact(y)));
        ASSERT_EQ(__hisinf(y), std::isinf(exact(y)));
        ASSERT_SAME(__isnanx2(Pair{x, y}).y, std::isnan(exact(y)) ? 1 : 0);
    }
}

TYPED_TEST(SimtNarrow, FunctionsAreWithinAUnitInTheLastPlace) {
    using T = TypeParam;
    using Pair = simt::ShortVector<T, 2>;
    struct Row {
        const char* name;
        T (*one)(T);
        Pair (*pair)(Pair);
        Real (*oracle)(Real);
        Real slack;
    };
#define ROW(stem, formula, slack)                                       \
    {                                                                   \
#stem, h##stem, h2##stem, [](Real x) { return formula; }, slack \
    }
    const Row rows[] = {ROW(sin, std::sin(x), 0),
                        ROW(cos, std::cos(x), 0),
                        ROW(tanh, std::tanh(x), 0x1p-22L),
                        ROW(exp, withoutSubnormal(std::exp(x)), 0),
                        ROW(exp2, withoutSubnormal(std::exp2(x)), 0),
                        ROW(exp10, withoutSubnormal(::exp10l(x)), 0),
                        ROW(log, std::log(x), 0),
                        ROW(log2, std::log2(x), 0),
                        ROW(log10, std::log10(x), 0),
                        ROW(sqrt, std::sqrt(withoutSubnormal(x)), 0),
                        ROW(rsqrt, 1 / std::sqrt(withoutSubnormal(x)), 0),
                        ROW(rcp, withoutSubnormal(1 / withoutSubnormal(x)), 0),
                        ROW(floor, std::floor(x), 0),
                        ROW(ceil, std::ceil(x), 0),
                        ROW(rint, std::rint(x), 0),
                        ROW(trunc, std::trunc(x), 0)};
#undef ROW
    for (const Row& row : rows) {
        for (uint32_t code = 0; code < 0x10000; code += code % 128 < 2 ? 1 : 7) {
            const T x = T::fromBits(code);
            const Real found = exact(row.one(x)), truth = row.oracle(exact(x)), nearest = kFormat<T>.rounded(truth);
            const Real unit = std::scalbn(std::fabs(truth), -kFormat<T>.fractionBits);
            ASSERT_TRUE(same(found, nearest) ||
                        (std::isfinite(nearest) && std::fabs(found - truth) <= unit + row.slack))
                << row.name << " of " << exact(x) << " is " << found;
            ASSERT_SAME(row.pair({T(2), x}).y, found);
        }
    }
}

}  // namespace
}  // namespace belay::test
