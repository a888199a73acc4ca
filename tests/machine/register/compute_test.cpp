// Calls between registers, against scalar oracles.
#include "belay/ascendc/system.h"
#include "registers.h"
#include "support/simd_sweep.h"

namespace belay::test {
namespace {

using AscendC::CMPMODE;
using AscendC::RoundMode;
using device::scalarBits;
using Wide = __int128_t;
using enum ElementType;

constexpr auto kMerging = MaskMergeMode::MERGING;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool isReal(ElementType type) { return type == Half || type == BFloat16 || type == Float; }

Wide integerOf(ElementType type, uint64_t bits) {
    const int unused = 64 - static_cast<int>(bitsOf(type));
    return TypeSet(Int8, Int16, Int32, Int64).contains(type) ? Wide{static_cast<int64_t>(bits << unused) >> unused}
                                                             : bits;
}

double realOf(ElementType type, uint64_t bits) {
    if (type == Float) return std::bit_cast<float>(static_cast<uint32_t>(bits));
    return type == Half ? HalfFormat::decode(static_cast<uint16_t>(bits))
                        : BFloat16Format::decode(static_cast<uint16_t>(bits));
}

uint64_t bitsOfReal(ElementType type, double value) {
    return type == Float  ? scalarBits(static_cast<float>(value))
           : type == Half ? half(value).bits
                          : bfloat16_t(value).bits;
}

// Special values first, in an order that differs with `turn`. Small integers serve as divisors and shift counts.
void fill(const Lanes& lanes, ElementType type, size_t turn) {
    constexpr double kSpecial[] = {0.0, -0.0, 1, -1, kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN(),
                                   8};
    lanes.scramble();
    for (size_t i = 0; i < lanes.count(); ++i) {
        const double ordinary = static_cast<double>(random()() % 16001) / 1000 - 8;
        if (isReal(type)) lanes.set(i, bitsOfReal(type, i < 32 ? kSpecial[(i + i / 8 * turn) % 8] : ordinary));
        if (!isReal(type) && i % 2 == 0) lanes.set(i, i < 4 ? uint64_t{1} << (bitsOf(type) - 1) : random()() % 70);
    }
}

struct Oracle {
    double (*real)(double a, double b, double dst);
    Wide (*integer)(Wide a, Wide b, Wide dst) = nullptr;
    int64_t ulps = 0;
    bool scalar = false;  // b is the same in every lane
    bool merges = false;
};

void checkLanewise(const char* name, ElementType type, const Oracle& oracle, Lanes dst, Lanes a, Lanes b,
                   const std::function<void(MaskReg&)>& call) {
    for (MaskReg mask : {maskWhere([](size_t) { return true; }), randomMask()}) {
        fill(a, type, 0);
        fill(b, type, 1 + random()() % 7);
        fill(dst, type, 3);
        for (size_t i = 0; i < b.count() && oracle.scalar; ++i) b.set(i, isReal(type) ? bitsOfReal(type, -2.3) : 5);
        std::vector<uint64_t> before;
        for (size_t i = 0; i < dst.count(); ++i) before.push_back(dst[i]);
        call(mask);
        EXPECT_TRUE(holds(
            dst,
            [&](size_t i) -> uint64_t {
                if (!bitOf(mask, i * dst.stride())) return oracle.merges ? before[i] : 0;
                if (!isReal(type))
                    return oracle.integer(integerOf(type, a[i]), integerOf(type, b[i]), integerOf(type, before[i]));
                const double exact = oracle.real(realOf(type, a[i]), realOf(type, b[i]), realOf(type, before[i]));
                const uint64_t nearest = bitsOfReal(type, exact);
                const bool close =
                    std::isnan(exact)
                        ? std::isnan(realOf(type, dst[i]))
                        : std::isfinite(exact) && std::abs(static_cast<int64_t>(nearest - dst[i])) <= oracle.ulps;
                return close ? dst[i] : nearest;
            }))
            << name << " of " << nameOf(type);
    }
}

template <typename... Registers, typename Call>
void sweep(const char* name, const Oracle& oracle, Call call) {
    const auto one = [&]<typename R>(R&& dst) {
        R a, b;
        checkLanewise(name, kElementType<typename R::ActualT>, oracle, dst, a, b,
                      [&](MaskReg& m) { call(dst, a, b, m); });
    };
    (one(Registers()), ...);
}

using F32 = RegTensor<float>;
using F16 = RegTensor<half>;
using B16 = RegTensor<bfloat16_t>;
using I8 = RegTensor<int8_t>;
using U8 = RegTensor<uint8_t>;
using I16 = RegTensor<int16_t>;
using U16 = RegTensor<uint16_t>;
using I32 = RegTensor<int32_t>;
using U32 = RegTensor<uint32_t>;
using I64 = RegTensor<int64_t>;
using U64 = RegTensor<uint64_t>;

#define CALL(...) [](auto& d, auto& a, [[maybe_unused]] auto& b, MaskReg& m) { __VA_ARGS__; }
#define ORACLE(T, ...) []([[maybe_unused]] T a, [[maybe_unused]] T b, [[maybe_unused]] T d) -> T { return __VA_ARGS__; }
#define REAL(...) ORACLE(double, __VA_ARGS__)
#define INTEGER(...) ORACLE(Wide, __VA_ARGS__)
#define BOTH(...) REAL(__VA_ARGS__), INTEGER(__VA_ARGS__)
#define SCALAR(call) CALL(call(d, a, b.reg[0].lanes[0], m))

double larger(double a, double b) { return std::isnan(a) ? a : a == b ? (std::signbit(a) ? b : a) : a > b ? a : b; }
double smaller(double a, double b) { return -larger(-a, -b); }
Wide wrappedProduct(Wide a, Wide b) { return static_cast<uint64_t>(a) * static_cast<uint64_t>(b); }
Wide places(Wide count) { return count < 0 || count > 64 ? 64 : count; }

TEST(Registers, ComputeLaneByLane) {
    onVectorCore([] {
        sweep<F32, F16, I8, I32, I64>("Abs", {REAL(std::abs(a)), INTEGER(a < 0 ? -a : a)}, CALL(Abs(d, a, m)));
        sweep<F32, I16, Two<int64_t>>("Neg", {BOTH(-a)}, CALL(Neg(d, a, m)));
        sweep<F16, I32>("Relu", {REAL(larger(a, 0)), INTEGER(a < 0 ? 0 : a)}, CALL(Relu(d, a, m)));
        sweep<F32, F16>("Exp", {REAL(std::exp(a)), nullptr, 1}, CALL(Exp(d, a, m)));
        sweep<F32, F16>("Ln", {REAL(std::log(a)), nullptr, 1}, CALL(Ln(d, a, m)));
        sweep<F32>("Log", {REAL(std::log(a)), nullptr, 1}, CALL(Log(d, a, m)));
        sweep<F32, F16>("Log2", {REAL(std::log2(a))}, CALL(Log2(d, a, m)));
        sweep<F32, F16>("Log10", {REAL(std::log10(a))}, CALL(Log10(d, a, m)));
        sweep<F32, F16>("Sqrt", {REAL(std::sqrt(a))}, CALL(Sqrt(d, a, m)));
        sweep<F32, B16>("Truncate", {REAL(std::floor(a))}, CALL(Truncate<DefaultType, RoundMode::CAST_FLOOR>(d, a, m)));

        sweep<F32, F16, B16, U8, U16, U32, I64, Two<uint64_t>>("Add", {BOTH(a + b)}, CALL(Add(d, a, b, m)));
        sweep<F32, Two<int64_t>>("merging Add", {BOTH(a + b), 0, false, true},
                                 CALL(Add<DefaultType, kMerging>(d, a, b, m)));
        sweep<F32, I8, U32>("Sub", {BOTH(a - b)}, CALL(Sub(d, a, b, m)));
        sweep<F32, B16, U16, U64>("Mul", {REAL(a * b), INTEGER(wrappedProduct(a, b))}, CALL(Mul(d, a, b, m)));
        sweep<F32, F16, I16, U32, Two<int64_t>>("Div", {REAL(a / b), INTEGER(b == 0 ? -1 : a / b)},
                                                CALL(Div(d, a, b, m)));
        sweep<F32, U8, U32, I64>("Max", {REAL(larger(a, b)), INTEGER(std::max(a, b))}, CALL(Max(d, a, b, m)));
        sweep<B16, I16>("Min", {REAL(smaller(a, b)), INTEGER(std::min(a, b))}, CALL(Min(d, a, b, m)));
        sweep<F32, F16>("Prelu", {REAL(a >= 0 ? a : a * b)}, CALL(Prelu(d, a, b, m)));
        sweep<F32, I64>("AbsSub", {REAL(std::abs(a - b)), INTEGER(static_cast<int64_t>(a - b) < 0 ? b - a : a - b)},
                        CALL(FusedAbsSub(d, a, b, m)));
        sweep<F32>("ExpSub", {REAL(std::exp(static_cast<float>(a - b))), nullptr, 1}, CALL(ExpSub(d, a, b, m)));
        forEachSimdTarget([] {
            sweep<F32, F16, I32>("MulAddDst", {BOTH(a * b + d)}, CALL(MulAddDst(d, a, b, m)));
            sweep<F32, B16>("MulDstAdd", {REAL(d * a + b)}, CALL(MulDstAdd(d, a, b, m)));
        });

        sweep<U8, I32, Two<int64_t>>("And", {nullptr, INTEGER(a & b)}, CALL(And(d, a, b, m)));
        sweep<U16>("Or", {nullptr, INTEGER(a | b)}, CALL(Or(d, a, b, m)));
        sweep<U64>("Xor", {nullptr, INTEGER(a ^ b)}, CALL(Xor(d, a, b, m)));
        sweep<I16>("Not", {nullptr, INTEGER(~a)}, CALL(Not(d, a, m)));
        sweep<I8, I32>("ShiftLeft", {nullptr, INTEGER(a << places(b))}, CALL(ShiftLeft(d, a, b, m)));
        sweep<I16, I64>("ShiftRight", {nullptr, INTEGER(a >> places(b))}, CALL(ShiftRight(d, a, b, m)));

        sweep<F32, F16, U32>("Adds", {BOTH(a + b), 0, true}, SCALAR(Adds));
        sweep<F32, I64>("Muls", {BOTH(a * b), 0, true}, SCALAR(Muls));
        sweep<F16, U16>("Maxs", {REAL(larger(a, b)), INTEGER(std::max(a, b)), 0, true}, SCALAR(Maxs));
        sweep<F32, I8>("Mins", {REAL(smaller(a, b)), INTEGER(std::min(a, b)), 0, true}, SCALAR(Mins));
        sweep<F32>("LeakyRelu", {REAL(std::signbit(a) ? a * b : a), nullptr, 0, true}, SCALAR(LeakyRelu));
        sweep<F32, U64>("Axpy", {REAL(static_cast<float>(a * b) + d), INTEGER(a * b + d), 0, true}, SCALAR(Axpy));
        sweep<U8, I32>("ShiftLefts", {nullptr, INTEGER(a << b), 0, true}, SCALAR(ShiftLefts));
        sweep<I8, U32>("ShiftRights", {nullptr, INTEGER(a >> b), 0, true}, SCALAR(ShiftRights));
        sweep<U8>("a long shift", {nullptr, INTEGER(0)}, CALL(ShiftRights(d, a, int16_t{257}, m)));

        sweep<F16, Two<int64_t>>("Move", {BOTH(a), 0, false, true}, CALL(Copy(d, a, m)));
        sweep<F32, U8>("Duplicate", {BOTH(b), 0, true}, CALL(Duplicate(d, b.reg[0].lanes[0], m), (void)a));
        sweep<I16, Two<int64_t>>("Duplicate of a lane", {BOTH(b), 0, true, true},
                                 CALL(Duplicate<DefaultType, HighLowPart::LOWEST, kMerging>(d, b, m), (void)a));
    });
}

TEST(Registers, FlushSubnormalsUnlessAskedNotTo) {
    static constexpr DivSpecificMode kDivKeeps = {MaskMergeMode::ZEROING, true, DivAlgo::PRECISION_0ULP_FTZ_FALSE};
    static constexpr Log2SpecificMode kLogKeeps = {MaskMergeMode::ZEROING, Log2Algo::PRECISION_1ULP_FTZ_FALSE};
    onVectorCore([] {
        MaskReg all = CreateMask<float>();
        F32 tiny, two, results[4];
        Duplicate(tiny, 0x1p-130F);
        Duplicate(two, 2);
        Div(results[0], tiny, two, all);
        Div<float, &kDivKeeps>(results[1], tiny, two, all);
        Log2(results[2], tiny, all);
        Log2<float, &kLogKeeps>(results[3], tiny, all);
        const double expected[] = {0, 0x1p-131, -kInfinity, -130};
        for (size_t i = 0; i < 4; ++i) EXPECT_EQ(results[i].reg[0].lanes[63], expected[i]);
    });
}

TEST(Registers, ComputeWithComplexNumbers) {
    onVectorCore([] {
        Two<complex64> a, b, product;
        F32 modulus;
        MaskReg all = CreateMask<complex64, MaskPattern::ALL, RegTraitNumTwo>();
        Duplicate(a, complex64(3, 4));
        Duplicate(b, complex64(1, -2));
        Mul(product, a, b, all);
        Abs(modulus, a, all);
        EXPECT_TRUE(holds(product, [](size_t) { return scalarBits(complex64(11, -2)); }));
        EXPECT_TRUE(holds(modulus, [](size_t) { return scalarBits(5.0F); }));
    });
}

TEST(Registers, CarryAndMultiplyLong) {
    onVectorCore([] {
        auto a = scrambled<I32>(), b = scrambled<I32>();
        const Lanes x = a, y = b;
        I32 low, high;
        MaskReg mask = randomMask(), carryIn = randomMask(), carry;
        const auto check = [&](const std::function<uint64_t(size_t)>& sum) {
            EXPECT_TRUE(holds(low, [&](size_t i) { return bitOf(mask, 4 * i) ? sum(i) : 0; }));
            EXPECT_TRUE(
                holds(carry, [&](size_t bit) { return bit % 4 == 0 && bitOf(mask, bit) && sum(bit / 4) >> 32 != 0; }));
        };
        Add(carry, low, a, b, mask);
        check([&](size_t i) { return x[i] + y[i]; });
        AddC(carry, low, a, b, carryIn, mask);
        check([&](size_t i) { return x[i] + y[i] + bitOf(carryIn, 4 * i); });
        Sub(carry, low, a, b, mask);
        check([&](size_t i) { return x[i] - y[i] + (uint64_t{1} << 32); });
        SubC(carry, low, a, b, carryIn, mask);
        check([&](size_t i) { return x[i] - y[i] + UINT32_MAX + bitOf(carryIn, 4 * i); });
        Mull(low, high, a, b, mask);
        const auto product = [&](size_t i) {
            return bitOf(mask, 4 * i) ? integerOf(Int32, x[i]) * integerOf(Int32, y[i]) : 0;
        };
        EXPECT_TRUE(holds(low, product));
        EXPECT_TRUE(holds(high, [&](size_t i) { return product(i) >> 32; }));
    });
}

template <typename R>
void checkComparisons() {
    constexpr ElementType kType = kElementType<typename R::ActualT>;
    R a, b, chosen;
    const Lanes x = a, y = b;
    fill(x, kType, 0);
    fill(y, kType, 1);
    MaskReg mask = randomMask(), results[7];
    Compare<DefaultType, CMPMODE::LT>(results[0], a, b, mask);
    Compare<DefaultType, CMPMODE::GT>(results[1], a, b, mask);
    Compare(results[2], a, b, mask);
    Compare<DefaultType, CMPMODE::LE>(results[3], a, b, mask);
    Compare<DefaultType, CMPMODE::GE>(results[4], a, b, mask);
    Compare<DefaultType, CMPMODE::NE>(results[5], a, b, mask);
    CompareScalar<DefaultType, CMPMODE::GT>(results[6], a, 1, mask);
    const auto value = [](uint64_t bits) -> long double {
        return isReal(kType) ? realOf(kType, bits) : static_cast<long double>(integerOf(kType, bits));
    };
    for (size_t mode = 0; mode < std::size(results); ++mode) {
        EXPECT_TRUE(holds(results[mode],
                          [&](size_t bit) {
                              const auto p = value(x[bit / x.stride()]), q = value(y[bit / x.stride()]);
                              const bool expected[] = {(p < q), (p > q), p == q, p <= q, p >= q, p != q, p > 1};
                              return bit % x.stride() == 0 && bitOf(mask, bit) && expected[mode];
                          }))
            << nameOf(kType) << " in mode " << mode;
    }
    Select(chosen, a, b, mask);
    EXPECT_TRUE(holds(chosen, [&](size_t i) { return bitOf(mask, i * x.stride()) ? x[i] : y[i]; }));
}

TEST(Registers, CompareAndSelect) {
    forEachSimdTarget([] {
        onVectorCore([] {
            for (const auto check :
                 {checkComparisons<F32>, checkComparisons<F16>, checkComparisons<B16>, checkComparisons<I8>,
                  checkComparisons<U32>, checkComparisons<U64>, checkComparisons<Two<int64_t>>})
                check();
        });
    });
}

template <RegLayout layout, RoundMode round = RoundMode::UNKNOWN, SatMode sat = SatMode::SAT>
constexpr CastTrait kTrait = {layout, sat, MaskMergeMode::ZEROING, round};

// The narrower operand uses the lane at `position` of each group, and the mask is that of the source.
// A NaN's payload depends on the host.
void checkConversion(Lanes dst, ElementType type, Lanes src, const MaskReg& mask, size_t position,
                     const std::function<uint64_t(size_t)>& convert) {
    EXPECT_TRUE(holds(
        dst,
        [&](size_t i) -> uint64_t {
            const size_t spacing = std::max<size_t>(dst.count() / src.count(), 1);
            const size_t from = src.count() > dst.count() ? i * (src.count() / dst.count()) + position : i / spacing;
            if ((spacing != 1 && i % spacing != position) || !bitOf(mask, from * src.stride())) return 0;
            const auto isNan = [&](uint64_t bits) { return isReal(type) && std::isnan(realOf(type, bits)); };
            return isNan(convert(from)) && isNan(dst[i]) ? dst[i] : convert(from);
        }))
        << src.width << " bytes to " << dst.width;
}

template <typename D, typename S, const CastTrait& trait>
void checkCast(uint64_t (*convert)(uint64_t bits)) {
    auto dst = scrambled<D>();
    S src;
    const Lanes lanes = src;
    fill(lanes, kElementType<typename S::ActualT>, 0);
    MaskReg mask = randomMask();
    Cast<DefaultType, DefaultType, trait>(dst, src, mask);
    checkConversion(dst, kElementType<typename D::ActualT>, src, mask, std::max(static_cast<int>(trait.layoutMode), 0),
                    [&](size_t i) { return convert(lanes[i]); });
}

#define BITS(...) [](uint64_t x) -> uint64_t { return __VA_ARGS__; }

int64_t saturated(double value, double lowest, double highest) {
    return std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp(value, lowest, highest));
}

TEST(Registers, CastWithLayouts) {
    using enum RegLayout;
    using RoundMode::CAST_CEIL, RoundMode::CAST_RINT, RoundMode::CAST_ROUND, RoundMode::CAST_TRUNC;
    onVectorCore([] {
        checkCast<F32, F16, kTrait<ONE, CAST_RINT>>(BITS(bitsOfReal(Float, realOf(Half, x))));
        checkCast<F16, F32, kTrait<ONE, CAST_RINT>>(BITS(bitsOfReal(Half, realOf(Float, x))));
        checkCast<B16, F32, kTrait<ZERO, CAST_TRUNC>>(BITS(x >> 16));
        checkCast<I32, F32, kTrait<RegLayout::UNKNOWN, CAST_CEIL>>(
            BITS(saturated(std::ceil(realOf(Float, x)), INT32_MIN, INT32_MAX)));
        checkCast<I8, F16, kTrait<ZERO, CAST_ROUND>>(BITS(saturated(std::round(realOf(Half, x)), -128, 127)));
        checkCast<I32, I8, kTrait<THREE>>(BITS(integerOf(Int8, x)));
        checkCast<I64, I32, kTrait<ONE>>(BITS(integerOf(Int32, x)));
        checkCast<Two<int64_t>, I32, kTrait<ZERO>>(BITS(integerOf(Int32, x)));
        checkCast<F32, Two<int64_t>, kTrait<ZERO, CAST_RINT>>(
            BITS(scalarBits(static_cast<float>(static_cast<int64_t>(x)))));
        // SatMode counts only once the control register lets it.
        checkCast<U8, U32, kTrait<TWO, RoundMode::UNKNOWN, SatMode::NO_SAT>>(BITS(std::min<uint64_t>(x, 255)));
        AscendC::SetCtrlSpr<60, 60>(0);
        checkCast<U8, U32, kTrait<TWO, RoundMode::UNKNOWN, SatMode::NO_SAT>>(BITS(x));
        checkCast<F16, F32, kTrait<ZERO, CAST_RINT>>(
            BITS(std::isnan(realOf(Float, x)) ? 0 : bitsOfReal(Half, std::clamp(realOf(Float, x), -65504.0, 65504.0))));
    });
}

TEST(Registers, CastNarrowTypes) {
    using enum RegLayout;
    onVectorCore([] {
        MaskReg all = CreateMask<uint8_t>();
        // These are the values of fp4 e2m1, in the order of their codes.
        constexpr double kValues[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6};
        auto codes = scrambled<RegTensor<fp4x2_e2m1_t>>();
        RegTensor<fp4x2_e2m1_t> back;
        B16 wide;
        Cast<bfloat16_t, fp4x2_e2m1_t, kTrait<TWO>>(wide, codes, all);
        EXPECT_TRUE(holds(wide, [&](size_t i) {
            return bitsOfReal(BFloat16, kValues[Lanes(codes)[i / 2 * 4 + 2] >> (i % 2 * 4) & 15]);
        }));
        Cast<fp4x2_e2m1_t, bfloat16_t, kTrait<ONE, RoundMode::CAST_RINT>>(back, wide, all);
        EXPECT_TRUE(holds(back, [&](size_t i) { return i % 4 == 1 ? Lanes(codes)[i + 1] : 0; }));

        RegTensor<fp8_e8m0_t> scales;
        Duplicate(wide, 7.5);
        Cast<fp8_e8m0_t, bfloat16_t, kTrait<ZERO>>(scales, wide, all);
        EXPECT_TRUE(holds(scales, [](size_t i) { return i % 2 == 0 ? 127 + 2 : 0; }));
        Cast<bfloat16_t, fp8_e8m0_t, kTrait<ZERO>>(wide, scales, all);
        EXPECT_TRUE(holds(wide, [](size_t) { return bitsOfReal(BFloat16, 4); }));

        F32 floats;
        RegTensor<fp8_e4m3fn_t> bytes;
        Duplicate(floats, -1.3F);
        Cast<fp8_e4m3fn_t, float, kTrait<THREE, RoundMode::CAST_RINT>>(bytes, floats, all);
        EXPECT_TRUE(holds(bytes, [](size_t i) { return i % 4 == 3 ? 0b1'0111'010 : 0; }));
    });
}

TEST(Registers, FuseConversions) {
    onVectorCore([] {
        MaskReg mask = randomMask();
        F16 a, b;
        F32 wide;
        Arange(a, -3);
        Arange<half, IndexOrder::DECREASE_ORDER>(b, 2);
        EXPECT_TRUE(holds(b, [](size_t i) { return bitsOfReal(Half, 129.0 - static_cast<double>(i)); }));
        Adds(b, a, 1.5, mask);
        FusedExpSub<float, half, RegLayout::ONE>(wide, a, b, mask);
        for (size_t i = 0; i < 64; ++i)
            EXPECT_NEAR(wide.reg[0].lanes[i], bitOf(mask, 4 * i + 2) ? std::exp(-1.5) : 0, 3e-8);
        // From 2048 on, half has even numbers only, and ties go away from zero.
        Arange(wide, 4096);
        MulsCast<half, float, float, RegLayout::ONE>(a, wide, 0.5F, mask);
        checkConversion(a, Half, wide, mask, 1,
                        [](size_t i) { return bitsOfReal(Half, 2 * std::round(1024 + static_cast<double>(i) / 4)); });
    });
}

// Neighbours first, with every sum rounded.
double treeSum(ElementType type, const std::function<double(size_t)>& value, size_t first, size_t count) {
    if (count == 1) return value(first);
    return realOf(type, bitsOfReal(type, treeSum(type, value, first, count / 2) +
                                             treeSum(type, value, first + count / 2, count / 2)));
}

template <typename R>
void checkRealReductions() {
    constexpr ElementType kType = kElementType<typename R::ActualT>;
    R src, dst;
    const Lanes x = src;
    fill(x, kType, 0);
    MaskReg mask = randomMask();
    mask.words[0] = mask.words[1] = 0;
    const auto value = [&](double off) {
        return [&, off](size_t i) { return bitOf(mask, i * x.width) ? realOf(kType, x[i]) : off; };
    };
    const auto sums = [&](size_t width) {
        return holds(dst, [&](size_t i) {
            return i * width < x.count() ? bitsOfReal(kType, treeSum(kType, value(0), i * width, width)) : 0;
        });
    };
    ReduceSum(dst, src, mask);
    EXPECT_TRUE(sums(x.count()));
    ReduceDataBlock(dst, src, mask);
    EXPECT_TRUE(sums(x.count() / 8));
    PairReduceElem(dst, src, mask);
    EXPECT_TRUE(sums(2));

    const auto firstLargest = [&](size_t first, size_t count) {
        size_t best = first;
        for (size_t i = first; i < first + count; ++i) best = value(-kInfinity)(i) > value(-kInfinity)(best) ? i : best;
        return best;
    };
    ReduceMax(dst, src, mask);
    const size_t best = firstLargest(0, x.count());
    EXPECT_TRUE(holds(dst, [&](size_t i) { return i == 0 ? x[best] : i == 1 ? best : 0; }));
    ReduceMaxWithDataBlock(dst, src, mask);
    EXPECT_TRUE(holds(dst, [&](size_t i) {
        return i < 8 ? bitsOfReal(kType, value(-kInfinity)(firstLargest(i * x.count() / 8, x.count() / 8))) : 0;
    }));
    // The lanes start with 0, -0, 1, -1, two infinities and NaN.
    Reduce<ReduceType::MIN>(dst, src, CreateMask<typename R::ActualT, MaskPattern::VL3>());
    EXPECT_TRUE(holds(dst, [&](size_t i) { return i == 0 ? bitsOfReal(kType, -0.0) : i == 1; }));
    Reduce<ReduceType::MIN>(dst, src, CreateMask<uint8_t>());
    EXPECT_TRUE(std::isnan(realOf(kType, Lanes(dst)[0])));
    EXPECT_EQ(Lanes(dst)[1], 6);
}

TEST(Registers, Reduce) {
    onVectorCore([] {
        checkRealReductions<F32>();
        checkRealReductions<F16>();
        MaskReg mask = randomMask();
        auto shorts = scrambled<I16>();
        I32 total;
        Reduce(total, shorts, mask);
        int64_t sum = 0;
        for (size_t i = 0; i < 128; ++i) sum += bitOf(mask, 2 * i) ? shorts.reg[0].lanes[i] : 0;
        EXPECT_TRUE(holds(total, [&](size_t i) { return i == 0 ? sum : 0; }));

        Two<int64_t> longs, least;
        Arange<int64_t, IndexOrder::DECREASE_ORDER>(longs, -(int64_t{1} << 40));
        ReduceMin(least, longs, CreateMask<int64_t, MaskPattern::ALL, RegTraitNumTwo>());
        EXPECT_TRUE(holds(least, [](size_t i) { return i == 0 ? -(int64_t{1} << 40) : i == 1 ? 63 : 0; }));

        auto bytes = scrambled<U8>();
        U16 counts, below;
        Duplicate(counts, 7);
        Duplicate(below, 0);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(counts, bytes, mask);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(below, bytes, mask);
        const auto between = [&](size_t lowest, size_t highest) {
            size_t count = 0;
            for (size_t i = 0; i < 256; ++i) count += bitOf(mask, i) && Lanes(bytes)[i] - lowest <= highest - lowest;
            return count;
        };
        EXPECT_TRUE(holds(counts, [&](size_t i) { return 7 + between(i, i); }));
        EXPECT_TRUE(holds(below, [&](size_t i) { return between(0, 128 + i); }));
    });
}

template <typename R>
void checkShuffles() {
    auto a = scrambled<R>(), b = scrambled<R>();
    const Lanes x = a, y = b;
    R first = a, second = b;
    Interleave(first, second, first, second);
    EXPECT_TRUE(holds(first, [&](size_t i) { return (i % 2 == 0 ? x : y)[i / 2]; }));
    EXPECT_TRUE(holds(second, [&](size_t i) { return (i % 2 == 0 ? x : y)[(x.count() + i) / 2]; }));
    DeInterleave(first, second, first, second);
    EXPECT_TRUE(holds(first, [&](size_t i) { return x[i]; }));
    EXPECT_TRUE(holds(second, [&](size_t i) { return y[i]; }));
}

TEST(Registers, Rearrange) {
    onVectorCore([] {
        for (const auto check :
             {checkShuffles<U8>, checkShuffles<F16>, checkShuffles<F32>, checkShuffles<Two<int64_t>>})
            check();
        auto words = scrambled<I32>();
        auto shorts = scrambled<I16>();
        auto indices = scrambled<U16>();
        U16 packed;
        Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(packed, words);
        EXPECT_TRUE(holds(packed, [&](size_t i) { return i < 64 ? 0 : Lanes(words)[i - 64]; }));
        Two<int64_t> longs;
        UnPack(longs, words);
        EXPECT_TRUE(holds(longs, [&](size_t i) { return words.reg[0].lanes[i]; }));
        UnPack<int32_t, int16_t, HighLowPart::HIGHEST>(words, shorts);
        EXPECT_TRUE(holds(words, [&](size_t i) { return shorts.reg[0].lanes[64 + i]; }));

        I16 result;
        Gather(result, shorts, indices);
        EXPECT_TRUE(holds(result, [&](size_t i) { return Lanes(shorts)[Lanes(indices)[i] % 128]; }));
        MaskReg mask = randomMask();
        std::vector<size_t> on;
        for (size_t i = 0; i < 128; ++i) {
            if (bitOf(mask, 2 * i)) on.push_back(i);
        }
        GatherMask(result, shorts, mask);
        EXPECT_TRUE(holds(result, [&](size_t i) { return i < on.size() ? Lanes(shorts)[on[i]] : 0; }));
        Unsqueeze(result, mask);
        EXPECT_TRUE(holds(result, [&](size_t i) { return std::ranges::lower_bound(on, i) - on.begin(); }));
        I8 bytes;
        Arange(bytes, 100);
        EXPECT_TRUE(holds(bytes, [](size_t i) { return 100 + i; }));
    });
}

TEST(Registers, MakeAndCombineMasks) {
    onVectorCore([] {
        using enum MaskPattern;
        EXPECT_TRUE(holds(CreateMask<half, M3>(), [](size_t i) { return i % 6 == 0; }));
        EXPECT_TRUE(holds(CreateMask<int64_t, Q>(), [](size_t i) { return i % 8 == 0 && i < 64; }));
        EXPECT_TRUE(holds(CreateMask<float, VL128>(), [](size_t i) { return i % 4 == 0; }));
        EXPECT_TRUE(holds(CreateMask<int8_t, ALLF>(), [](size_t) { return false; }));
        uint32_t count = 64 + 17;
        for (const size_t lanes : {64, 17, 0})
            EXPECT_TRUE(holds(UpdateMask<int64_t, RegTraitNumTwo>(count),
                              [&](size_t i) { return i % 4 == 0 && i < 4 * lanes; }));

        MaskReg a = randomMask(), b = randomMask(), on = randomMask(), r, s;
        const auto logic = [&](bool (*expected)(bool, bool, bool)) {
            return holds(r, [&](size_t i) { return expected(bitOf(a, i), bitOf(b, i), bitOf(on, i)); });
        };
        Not(r, a, on);
        EXPECT_TRUE(logic([](bool p, bool, bool m) { return !p && m; }));
        MaskAnd(r, a, b, on);
        EXPECT_TRUE(logic([](bool p, bool q, bool m) { return p && q && m; }));
        Or(r, a, b, on);
        EXPECT_TRUE(logic([](bool p, bool q, bool m) { return (p || q) && m; }));
        Xor(r, a, b, on);
        EXPECT_TRUE(logic([](bool p, bool q, bool m) { return p != q && m; }));
        Select(r, a, b, on);
        EXPECT_TRUE(logic([](bool p, bool q, bool m) { return m ? p : q; }));
        Move(r, a, on);
        EXPECT_TRUE(logic([](bool p, bool, bool m) { return p && m; }));

        Interleave<float>(r, s, a, b);
        EXPECT_TRUE(holds(s, [&](size_t i) { return bitOf(i / 4 % 2 == 0 ? a : b, 128 + i / 8 * 4 + i % 4); }));
        MaskDeInterleave<half>(r, s, a, b);
        EXPECT_TRUE(holds(r, [&](size_t i) { return bitOf(i < 128 ? a : b, i % 128 / 2 * 4 + i % 2); }));
        Pack<HighLowPart::HIGHEST>(r, a);
        EXPECT_TRUE(holds(r, [&](size_t i) { return i >= 128 && bitOf(a, 2 * (i - 128)); }));
        MaskUnPack(r, a);
        EXPECT_TRUE(holds(r, [&](size_t i) { return i % 2 == 0 && bitOf(a, i / 2); }));

        auto words = scrambled<U32>();
        MaskGenWithRegTensor<uint32_t, 5>(r, words);
        EXPECT_TRUE(holds(r, [&](size_t i) { return (Lanes(words)[10 + i / 128] >> (i / 4 % 32) & 1) != 0; }));
        AscendC::SetVectorMask<half>(a.words[1], a.words[0]);
        EXPECT_TRUE(holds(MoveMask<half>(), [&](size_t i) { return bitOf(a, i / 2); }));
    });
}

TEST(Registers, RefuseWhatTheChipLacks) {
    const auto refuses = [](const char* text, void (*call)(MaskReg&), Arch arch = Arch::Dav3510) {
        MaskReg mask = randomMask();
        EXPECT_TRUE(Device(arch).faults(Kind::Unsupported, text, [&] { call(mask); }));
    };
    static F32 floats;
    static I32 words;
    static I8 bytes;
    refuses(
        "Add needs vector registers", [](MaskReg& m) { Add(floats, floats, floats, m); }, Arch::Dav2201);
    refuses("registers of int8_t", [](MaskReg& m) { Mul(bytes, bytes, bytes, m); });
    refuses("MERGING", [](MaskReg& m) { Mul<float, MaskMergeMode::MERGING>(floats, floats, floats, m); });
    refuses("float to int8_t", [](MaskReg& m) { Cast(bytes, floats, m); });
    refuses("CAST_NONE", [](MaskReg& m) { Cast(words, floats, m); });
    refuses("MemTypes", [](MaskReg&) { LocalMemBar<MemType::VEC_LOAD, MemType::VEC_LOAD>(); });
}

}  // namespace
}  // namespace belay::test
