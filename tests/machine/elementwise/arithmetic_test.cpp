#include <fmt/core.h>

#include <algorithm>

#include "belay/ascendc/tensor_operators.h"
#include "belay/ascendc/vector_bilinear.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_math.h"
#include "machine/elementwise/sweep.h"
#include "support/compare.h"
#include "support/estimates.h"

namespace belay::test {
namespace {

using namespace AscendC;
using device::Operand;
using device::VectorCall;
using device::VectorOp;

struct Types {
    Type src;
    Type dst = src;
};
using List = std::vector<Types>;

List operator+(List first, const List& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

const List kReals = {{Type::Half}, {Type::Float}};
const List kNumbers = kReals + List{{Type::Int16}, {Type::Int32}};
const List kBytes = {{Type::Int8}, {Type::Uint8}};
const List kShorts = {{Type::Int16}, {Type::Uint16}};
const List kWords = {{Type::Int32}, {Type::Uint32}};
const List kLongs = {{Type::Int64}, {Type::Uint64}};
const List kUnsigned = {{Type::Uint16}, {Type::Uint32}};
const List kBrain = {{Type::BFloat16}};
const List kWidening = {{Type::Half, Type::Float}};
const List kNarrowing = {{Type::Float, Type::Half}, {Type::Half, Type::Int8}, {Type::Int16, Type::Int8}};
const List kFromLongs = {{Type::Int64, Type::Float}, {Type::Int64, Type::Int32}};

// What an oracle knows about one lane.
struct Lane {
    Exact a;
    Exact b;
    Exact dst;
    Types types;
    bool saturates;
    bool flushes;

    bool integer() const { return formatOf(types.src).integer(); }
    Exact rounded(Exact value) const {
        const Type wider = bitsOf(types.dst) > bitsOf(types.src) ? types.dst : types.src;
        return fitted(wider, value, saturates || (integer() && types.dst != types.src));
    }
    // Sums and products of 64-bit integers have more digits than Exact.
    Exact combined(__uint128_t bits, Exact estimate) const {
        if (bitsOf(types.src) < 64 || saturates || types.dst != types.src) return rounded(estimate);
        return fitted(types.src, static_cast<uint64_t>(bits), false);
    }
    static __uint128_t bits(Exact value) { return std::abs(value) < 0x1p65L ? static_cast<__int128_t>(value) : 0; }
    Exact sum(Exact x, Exact y) const { return combined(bits(x) + bits(y), x + y); }
    Exact product(Exact x, Exact y) const { return combined(bits(x) * bits(y), x * y); }
    // dav-3510, which is the chip that flushes, does not round the product.
    Exact multiplyAdd(Exact x, Exact y, Exact z) const {
        if (!flushes || integer()) return sum(product(x, y), z);
        const Exact nearest = std::fma(x, y, z);
        // What even Exact cannot hold decides a tie.
        const Exact lost = (x * y - nearest) + z;
        const bool breaksTie = std::isfinite(nearest) && nearest == x * y && lost != 0;
        return rounded(breaksTie ? std::nextafter(nearest, lost * kInf) : nearest);
    }
    Exact flushed(Exact value) const {
        if (!flushes || integer()) return value;
        const bool tiny = std::abs(fitted(types.dst, value, false)) < std::ldexp(1.0L, formatOf(types.dst).minExponent);
        return tiny ? std::copysign(0, value) : value;
    }
    Exact quotient(Exact x, Exact y) const {
        if (!integer()) return flushed(flushed(x) / flushed(y));
        const __int128_t quotient = y == 0 ? -1 : static_cast<__int128_t>(x) / static_cast<__int128_t>(y);
        return static_cast<Exact>(quotient);
    }
    Exact pattern(__uint128_t value) const { return fitted(types.src, static_cast<uint64_t>(value), false); }
    Exact shiftedLeft() const { return fitted(types.src, std::ldexp(a, static_cast<int>(b)), false); }
    Exact shiftedRight() const { return std::floor(std::ldexp(a, -static_cast<int>(b))); }
};

Exact relu(Exact x) { return x <= 0 ? 0 : x; }
Exact larger(Exact x, Exact y) {
    return std::isnan(x + 0 * std::atan(y)) ? kNan : x > y || (x == y && std::signbit(y)) ? x : y;
}
Exact smaller(Exact x, Exact y) { return -larger(-x, -y); }

enum class Shape : uint8_t { Unary, Scalar, Binary };

struct Row {
    const char* name;
    VectorOp op;
    Shape shape;
    List dav2201;
    List dav3510Adds;
    Exact (*oracle)(const Lane&);
    // Makes the call by its public name, for the first types of the row.
    void (*byName)(const VectorCall&, const Operand*);
    Exact places = 0;
};

BinaryRepeatParams binaryParams(const VectorCall& call) {
    const auto block = [&](size_t i) { return static_cast<uint8_t>(call.strides[i].block); };
    const auto repeat = [&](size_t i) { return static_cast<uint8_t>(call.strides[i].repeat); };
    return {block(0), block(1), block(2), repeat(0), repeat(1), repeat(2)};
}

// `api` takes the operands, then a count or, if it has that form, a mask, repeats and strides.
template <Shape shape, typename Src, typename Dst, typename Api>
void callByName(const VectorCall& call, const Operand* operands, Api api) {
    const auto dst = tensorAt<Dst>(operands[0].address);
    const auto src = tensorAt<Src>(operands[1].address);
    const auto withSources = [&](auto params, auto... sources) {
        if (call.lanes.form == Form::Count) return api(dst, sources..., static_cast<int32_t>(call.lanes.mask[0]));
        if constexpr (requires { api(dst, sources..., maskOf(call), 1, params); }) {
            api(dst, sources..., maskOf(call), call.lanes.repeats, params);
        }
    };
    if constexpr (shape == Shape::Unary) withSources(unaryParams(call), src);
    if constexpr (shape == Shape::Scalar) withSources(unaryParams(call), src, isa::scalarOf<Src>(&call.scalar));
    if constexpr (shape == Shape::Binary) withSources(binaryParams(call), src, tensorAt<Src>(operands[2].address));
}

#define NAMED_ROW(Name, op, shape, Src, Dst, dav2201, dav3510Adds, result, ...)                           \
    Row {                                                                                                 \
#Name, VectorOp::op, Shape::shape, dav2201, dav3510Adds, [](const Lane& x) -> Exact { return result; }, \
        [](const VectorCall& call, const Operand* operands) { \
            callByName<Shape::shape, Src, Dst>(call, operands, [](auto... all) -> decltype(Name(all...)) { Name(all...); }); \
        }, __VA_ARGS__ \
    }
#define ROW(Name, shape, T, ...) NAMED_ROW(Name, Name, shape, T, T, __VA_ARGS__)

void floorOf(const LocalTensor<half>& dst, const LocalTensor<half>& src, int32_t count) {
    Truncate<half, RoundMode::CAST_FLOOR>(dst, src, count);
}

// clang-format off
const Row kRows[] = {
    ROW(Abs, Unary, half, kReals, (List{{Type::Int8}, {Type::Int16}, {Type::Int32}, {Type::Int64}}), std::abs(x.a)),
    ROW(Exp, Unary, half, kReals, {}, x.flushed(std::exp(x.a)), 1),
    ROW(Ln, Unary, half, kReals, {}, std::log(x.flushed(x.a)), 1),
    ROW(Neg, Unary, half, {}, (kNumbers + List{{Type::Int8}, {Type::Int64}}), -x.a),
    ROW(Not, Unary, int16_t, kShorts, kBytes + kWords + kLongs, x.pattern(~x.bits(x.a))),
    ROW(Reciprocal, Unary, half, kReals, kLongs, x.flushes ? x.quotient(1, x.a) : reciprocalEstimate(x.a)),
    ROW(Relu, Unary, half, kReals + List{{Type::Int32}}, List{{Type::Int64}}, relu(x.a)),
    ROW(Rsqrt, Unary, half, kReals, {}, x.flushes ? 1 / fitted(x.types.dst, std::sqrt(x.flushed(x.a)), false) : inverseRootEstimate(x.a)),
    ROW(Sqrt, Unary, half, kReals, {}, std::sqrt(x.flushed(x.a))),
    NAMED_ROW(floorOf, Truncate, Unary, half, half, {}, kReals + kBrain, std::floor(x.a)),

    ROW(Adds, Scalar, half, kNumbers, kBytes + kBrain + kLongs, x.sum(x.a, x.b)),
    ROW(Ands, Scalar, int16_t, {}, kShorts + kLongs, x.pattern(x.bits(x.a) & x.bits(x.b))),
    ROW(Axpy, Scalar, half, kReals + kWidening, kBrain + kLongs, x.sum(x.product(x.a, x.b), x.dst)),
    ROW(Divs, Scalar, half, {}, kReals + kLongs, x.quotient(x.a, x.b)),
    ROW(LeakyRelu, Scalar, half, kReals, {}, std::signbit(x.a) ? x.a * x.b : x.a),
    ROW(Maxs, Scalar, half, kNumbers, kBytes + kBrain + kLongs, larger(x.a, x.b)),
    ROW(Mins, Scalar, half, kNumbers, kBytes + kBrain + kLongs, smaller(x.a, x.b)),
    ROW(Muls, Scalar, half, kNumbers, kBrain + kLongs, x.product(x.a, x.b)),
    NAMED_ROW(MulsCast, MulsCast, Scalar, float, half, {}, (List{{Type::Float, Type::Half}}),
              fitted(Type::Half, x.product(x.a, x.b), false, RoundMode::CAST_ROUND)),
    ROW(Ors, Scalar, int16_t, {}, kShorts + kLongs, x.pattern(x.bits(x.a) | x.bits(x.b))),
    ROW(ShiftLeft, Scalar, int16_t, kShorts + kWords, kBytes + kLongs, x.shiftedLeft()),
    ROW(ShiftRight, Scalar, int16_t, kShorts + kWords, kBytes + kLongs, x.shiftedRight()),
    ROW(Subs, Scalar, half, {}, kNumbers + kBrain + kLongs, x.sum(x.a, -x.b)),

    ROW(AbsSub, Binary, half, {}, kReals, std::abs(x.a - x.b)),
    ROW(Add, Binary, half, kNumbers, kBytes + kUnsigned + kBrain + kLongs, x.sum(x.a, x.b)),
    ROW(AddRelu, Binary, half, kReals + List{{Type::Int16}}, kLongs, relu(x.sum(x.a, x.b))),
    NAMED_ROW(AddReluCast, AddReluCast, Binary, float, half, kNarrowing, kFromLongs, std::fmax(relu(x.sum(x.a, x.b)), 0)),
    ROW(And, Binary, int16_t, kShorts, kBytes + kWords + kLongs, x.pattern(x.bits(x.a) & x.bits(x.b))),
    ROW(Div, Binary, half, kReals, kShorts + kWords + kLongs, x.quotient(x.a, x.b)),
    ROW(ExpSub, Binary, half, {}, kReals + kWidening, x.flushed(std::exp(fitted(Type::Float, x.a - x.b, false))), 1),
    ROW(FusedMulAdd, Binary, half, kReals, kBrain + kLongs, x.multiplyAdd(x.a, x.dst, x.b)),
    NAMED_ROW(FusedMulAddRelu, MulAddRelu, Binary, half, half, kReals, {}, relu(x.multiplyAdd(x.a, x.dst, x.b))),
    ROW(Max, Binary, half, kNumbers, kBytes + kUnsigned + kBrain + kLongs, larger(x.a, x.b)),
    ROW(Min, Binary, half, kNumbers, kBytes + kUnsigned + kBrain + kLongs, smaller(x.a, x.b)),
    ROW(Mul, Binary, half, kNumbers, kUnsigned + kBrain + kLongs, x.product(x.a, x.b)),
    ROW(MulAddDst, Binary, half, kReals + kWidening, kLongs, x.multiplyAdd(x.a, x.b, x.dst)),
    ROW(MulAddRelu, Binary, half, kReals, kLongs, relu(x.multiplyAdd(x.a, x.dst, x.b))),
    NAMED_ROW(MulCast, MulCast, Binary, half, int8_t, (List{{Type::Half, Type::Int8}, {Type::Half, Type::Uint8}}), kFromLongs,
              x.product(x.a, x.b)),
    ROW(Or, Binary, int16_t, kShorts, kBytes + kWords + kLongs, x.pattern(x.bits(x.a) | x.bits(x.b))),
    ROW(Prelu, Binary, half, {}, kReals, x.a >= 0 ? x.a : x.a * x.b),
    NAMED_ROW(ShiftLeft, ShiftLeftEach, Binary, int16_t, int16_t, {}, kShorts + kBytes + kWords + kLongs, x.shiftedLeft()),
    NAMED_ROW(ShiftRight, ShiftRightEach, Binary, int16_t, int16_t, {}, kShorts + kBytes + kWords + kLongs, x.shiftedRight()),
    ROW(Sub, Binary, half, kNumbers, kBytes + kUnsigned + kBrain + kLongs, x.sum(x.a, -x.b)),
    ROW(SubRelu, Binary, half, kReals + List{{Type::Int16}}, kLongs, relu(x.sum(x.a, -x.b))),
    NAMED_ROW(SubReluCast, SubReluCast, Binary, float, half, kNarrowing, kFromLongs, std::fmax(relu(x.sum(x.a, -x.b)), 0)),
};
// clang-format on

Sweep sweepOf(const Row& row, Types types, Arch arch, bool saturates) {
    Sweep sweep{types.dst, types.src,
                [=, &row](Exact a, Exact b, Exact dst) {
                    const bool converts = types.dst != types.src && formatOf(types.dst).integer();
                    return fitted(types.dst, row.oracle({a, b, dst, types, saturates, arch == Arch::Dav3510}),
                                  saturates || converts);
                },
                row.shape == Shape::Scalar, row.places};
    if (std::string_view(row.name).starts_with("Shift")) {
        sweep.second = [=](Exact value) { return std::fmod(std::abs(value), bitsOf(types.src) + 1); };
    }
    return sweep;
}

Sweep::Call erased(const Row& row) {
    return [&row](VectorCall call, const Operand* operands) {
        if (row.op == VectorOp::Truncate) call.options.roundMode = RoundMode::CAST_FLOOR;
        if (row.shape == Shape::Binary) return device::compute(row.op, call, operands[0], operands[1], operands[2]);
        device::compute(row.op, call, operands[0], operands[1]);
    };
}

void forEachRowAndType(Device device, const std::function<void(const Row&, Types)>& test) {
    const bool newer = device.soc->arch->id == Arch::Dav3510;
    EXPECT_TRUE(device.runs([&] {
        for (const Row& row : kRows) {
            for (const Types types : newer ? row.dav2201 + row.dav3510Adds : row.dav2201) {
                SCOPED_TRACE(fmt::format("{} from {} to {}", row.name, nameOf(types.src), nameOf(types.dst)));
                test(row, types);
            }
        }
    }));
}

TEST(Elementwise, EveryOperationHasARow) {
    for (size_t op = 0; op < static_cast<size_t>(VectorOp::Count); ++op) {
        EXPECT_TRUE(std::ranges::any_of(kRows, [&](const Row& row) { return row.op == static_cast<VectorOp>(op); }))
            << op;
    }
}

TEST(Elementwise, ComputesEveryTypeOnEveryTarget) {
    withEveryKernelSet([] {
        for (const Arch arch : kArchs) {
            forEachRowAndType(unwatched(arch), [&](const Row& row, Types types) {
                Sweep sweep = sweepOf(row, types, arch, false);
                sweep.check({{Form::Count, 1, {301}}}, erased(row));
                for (uint64_t count = 1; count < 40 && sweep.takesScalar; count += 5)
                    sweep.check({{Form::Count, 1, {count}}}, erased(row));
            });
        }
    });
}

TEST(Elementwise, Saturates) {
    forEachRowAndType(unwatched(Arch::Dav3510), [](const Row& row, Types types) {
        SetSaturationFlag<SaturationMode::FLOAT>(true);
        SetSaturationFlag<SaturationMode::INT>(true);
        sweepOf(row, types, Arch::Dav3510, true).check(kCounted[1], erased(row));
    });
}

TEST(Elementwise, FollowsMasksAndStrides) {
    forEachRowAndType(Device(), [](const Row& row, Types types) {
        Sweep sweep = sweepOf(row, types, Arch::Dav2201, false);
        for (const Layout& layout : kMasked) sweep.check(layout, erased(row));
    });
}

TEST(Elementwise, NamesReachTheirOperations) {
    EXPECT_TRUE(Device(Arch::Dav3510).runs([] {
        for (const Row& row : kRows) {
            SCOPED_TRACE(row.name);
            Sweep sweep = sweepOf(row, (row.dav2201 + row.dav3510Adds).front(), Arch::Dav3510, false);
            sweep.check(kCounted[1], row.byName);
            if (row.dav2201.empty()) continue;
            sweep.check(kMasked[2], row.byName);
            sweep.check(kMasked[3], row.byName);
        }
    }));
}

TEST(Elementwise, ExpAndLnAreWithinOnePlaceOverAllFloats) {
    constexpr uint32_t kCount = 20011;
    std::vector<float> anywhere(kCount);
    std::vector<float> moderate(kCount);
    std::vector<float> nearOne(kCount);
    for (uint32_t i = 0; i < kCount; ++i) {
        anywhere[i] = std::bit_cast<float>(i * 214631);
        moderate[i] = static_cast<float>(-105 + 195.0 * i / kCount);
        nearOne[i] = static_cast<float>(0.3 + 2.5 * i / kCount);
    }
    const auto check = [](const std::vector<float>& inputs, bool exponential) {
        const auto tensor = tensorAt<float>(0, kCount);
        poke(tensor, inputs);
        exponential ? Exp(tensor, tensor, kCount) : Ln(tensor, tensor, kCount);
        const std::vector<float> results = peek(tensor, kCount);
        for (uint32_t i = 0; i < kCount; ++i) {
            const double exact = exponential ? std::exp(double{inputs[i]}) : std::log(double{inputs[i]});
            ASSERT_TRUE(matches(Type::Float, results[i], exact > 0x1p128 ? kInf : exact, 1))
                << inputs[i] << " gives " << results[i];
        }
    };
    withEveryKernelSet([&] {
        EXPECT_TRUE(unwatched(Arch::Dav2201).runs([&] {
            check(anywhere, true);
            check(moderate, true);
            check(anywhere, false);
            check(nearOne, false);
        }));
    });
}

// Runs `call` on three tensors, of which the last two hold these values, and returns the start of the first.
template <typename T, typename Call>
std::vector<T> resultOf(Arch arch, const std::vector<T>& first, const std::vector<T>& second, const Call& call) {
    std::vector<T> result;
    EXPECT_TRUE(Device(arch).runs([&] {
        const auto size = static_cast<uint32_t>(first.size());
        const auto dst = tensorAt<T>(0, size);
        poke(dst, std::vector<T>(size));
        poke(tensorAt<T>(1024), first);
        poke(tensorAt<T>(2048), second);
        call(dst, tensorAt<T>(1024, size), tensorAt<T>(2048, size));
        result = peek(dst, size);
    }));
    return result;
}

#define EXPECT_RESULT(T, arch, first, second, statement, ...)                                  \
    EXPECT_TRUE(sameBits(resultOf<T>(Arch::arch, first, second,                                \
                                     [](LocalTensor<T> dst, [[maybe_unused]] LocalTensor<T> a, \
                                        [[maybe_unused]] LocalTensor<T> b) { statement; }),    \
                         std::vector<T>{__VA_ARGS__}))

TEST(Elementwise, ShiftsAsTheReferenceShows) {
    const std::vector<int16_t> values = {static_cast<int16_t>(0b1010101010101010), 17};
    EXPECT_RESULT(int16_t, Dav2201, values, {}, ShiftRight(dst, a, 3, 2), static_cast<int16_t>(0b1111010101010101), 2);
    EXPECT_RESULT(int16_t, Dav2201, values, {}, ShiftRight(dst, a, 5, 2, 1, {}, true), -683, 1);
    EXPECT_RESULT(int16_t, Dav3510, values, {}, ShiftLeft(dst, a, 300, 2), 0, 0);
    EXPECT_RESULT(int16_t, Dav3510, values, {}, ShiftRight(dst, a, 300, 2), -1, 0);
}

TEST(Elementwise, ShiftsExtendTheSignOfAByte) {
    const std::vector<int16_t> values = {128, -129, 255};
    EXPECT_RESULT(int16_t, Dav2201, values, {}, (ShiftLeft(b, a, 8, 3), ShiftRight(dst, b, 8, 3)), -128, 127, -1);
}

constexpr BinaryConfig kScalarFirst = {0};
constexpr DivConfig kKeepSubnormals = {DivAlgo::PRECISION_0ULP_FTZ_FALSE};
constexpr DivConfig kCompensated = {DivAlgo::DIFF_COMPENSATION};

TEST(Elementwise, TakesTheScalarOnEitherSideAndFromATensor) {
    const std::vector<float> values = {1, 2, 8};
    const std::vector<float> others = {16, 4, 32};
    EXPECT_RESULT(float, Dav3510, values, others, Subs(dst, 10, a, 3), 9, 8, 2);
    EXPECT_RESULT(float, Dav3510, values, others, Divs(dst, 4.0F, a, 2, 1, {}), 4, 2, 0);
    EXPECT_RESULT(float, Dav3510, values, others, Subs(dst, a, b[1], 3), -3, -2, 4);
    EXPECT_RESULT(float, Dav3510, values, others, (Divs<BinaryDefaultType, true, kScalarFirst>(dst, b[2], a, 3)), 32,
                  16, 4);
    EXPECT_RESULT(float, Dav3510, values, others, Muls(dst, a, b[1], std::array<uint64_t, 1>{0b101}.data(), 1, {}), 4,
                  0, 32);
    EXPECT_RESULT(float, Dav3510, values, others, Duplicate(dst, b[2], 2), 32, 32, 0);
    EXPECT_RESULT(float, Dav2201, values, others, (Adds<float, float, true>(dst, a, 1, 3)), 2, 3, 9);
}

TEST(Elementwise, KeepsSubnormalsWhereTheChipOrTheAlgorithmDoes) {
    const std::vector<float> values = {0x1p-130F, 0x1p-120F};
    const std::vector<float> divisors = {0x1p-30F, 0x1p20F};
    EXPECT_RESULT(float, Dav2201, values, divisors, Div(dst, a, b, 2), 0x1p-100F, 0x1p-140F);
    EXPECT_RESULT(float, Dav3510, values, divisors, Div(dst, a, b, 2), 0, 0);
    EXPECT_RESULT(float, Dav3510, values, divisors, (Div<float, kCompensated>(dst, a, b, 2)), 0, 0);
    EXPECT_RESULT(float, Dav3510, values, divisors, (Div<float, kKeepSubnormals>(dst, a, b, 2)), 0x1p-100F, 0x1p-140F);
}

TEST(Elementwise, ComputesWithComplexNumbers) {
    const std::vector<complex64> values = {{3, 4}, {-5, 12}};
    const std::vector<complex64> others = {{1, 2}, {0, 2}};
    EXPECT_RESULT(complex64, Dav3510, values, others, Mul(dst, a, b, 2), {-5, 10}, {-24, -10});
    EXPECT_RESULT(complex64, Dav3510, values, others, Divs(dst, a, complex64(0, 2), 2), {2, -1.5F}, {6, 2.5F});
    EXPECT_RESULT(complex64, Dav3510, values, others, Abs(dst.ReinterpretCast<float>(), a, 2), {5, 13}, {0, 0});
    const std::vector<complex32> halves = {{1, 2}, {3, 5}};
    EXPECT_RESULT(complex32, Dav3510, halves, halves, Add(dst, a, b, 2), {2, 4}, {6, 10});
}

TEST(Elementwise, MullSplitsTheProduct) {
    const std::vector<int32_t> values = {-3, 1 << 30};
    const std::vector<int32_t> others = {5, 22};
    EXPECT_RESULT(int32_t, Dav3510, values, others, Mull(dst, a, a, b, 2), -15, INT32_MIN);
    EXPECT_RESULT(int32_t, Dav3510, values, others, Mull(b, dst, a, b, 2), -1, 5);
}

TEST(Elementwise, LogicOnOtherTypesFollowsTheChip) {
    const std::vector<int32_t> values = {0x12345678, 0x7F00FF00};
    const std::vector<int32_t> others = {0x0F0F0F0F, 0x11111111};
    EXPECT_RESULT(int32_t, Dav2201, values, others, And(dst, a, b, 3), 0x02040608, 0x00001100);
    EXPECT_RESULT(float, Dav3510, {-1}, {}, Not(dst, a, 1), std::bit_cast<float>(0x407FFFFF));
}

TEST(Elementwise, OperatorsWorkOnTheWholeDestination) {
    const std::vector<float> values = {6, 8, 10};
    const std::vector<float> others = {3, 2, 20};
    EXPECT_RESULT(float, Dav2201, values, others, dst = a + b, 9, 10, 30);
    EXPECT_RESULT(float, Dav2201, values, others, dst = a - b, 3, 6, -10);
    EXPECT_RESULT(float, Dav2201, values, others, dst = a * b, 18, 16, 200);
    EXPECT_RESULT(float, Dav2201, values, others, dst = a / b, 2, 4, 0.5F);
    const std::vector<int32_t> bits = {0x30003, 0x50005};
    const std::vector<int32_t> moreBits = {0x60006, 0x90009};
    EXPECT_RESULT(int32_t, Dav2201, bits, moreBits, dst = a & b, 0x20002, 0x10001);
    EXPECT_RESULT(int32_t, Dav3510, bits, moreBits, dst = a | b, 0x70007, 0xD000D);
}

TEST(Elementwise, ComparisonOperatorsWriteOneBitForEachSource) {
    std::vector<float> values(64);
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i);
    EXPECT_TRUE(Device().runs([&] {
        const auto a = tensorAt<float>(1024, 64);
        const auto b = tensorAt<float>(2048, 64);
        const auto bits = tensorAt<uint8_t>(0);
        poke(a, values);
        poke(b, std::vector<float>(64, 4));
        bits[0] = a < b;
        bits[32] = a > b;
        bits[64] = a == b;
        bits[96] = a <= b;
        bits[128] = a >= b;
        bits[160] = a != b;
        const uint64_t expected[] = {0xF, ~0x1FUL, 0x10, 0x1F, ~0xFUL, ~0x10UL};
        for (uint32_t i = 0; i < 6; ++i) EXPECT_EQ(peek(tensorAt<uint64_t>(32 * i), 1)[0], expected[i]) << i;
    }));
}

TEST(MaskRegister, KeepsAMaskUntilACountResetsIt) {
    const std::vector<float> values = {1, 2, 3, 4};
    EXPECT_RESULT(float, Dav2201, values, {},
                  (Adds(b, a, 0, 2, 1, {}), Adds<float, false>(dst, a, 1, MASK_PLACEHOLDER, 1, {})), 2, 3, 0, 0);
    EXPECT_RESULT(float, Dav2201, values, {}, (SetVectorMask<float>(0, 0b1010), Adds<float, false>(dst, a, 1, 1)), 0, 3,
                  0, 5);
    EXPECT_RESULT(float, Dav2201, values, {},
                  (SetMaskCount(), SetVectorMask<float, MaskMode::COUNTER>(3), Muls<float, false>(dst, a, 2, 1)), 2, 4,
                  6, 0);
    EXPECT_RESULT(
        float, Dav2201, values, {},
        (SetMaskCount(), SetVectorMask<float>(0, 1), Abs(b, a, 1), Abs<float, false>(dst, a, MASK_PLACEHOLDER, 1, {})),
        1, 2, 3, 4);
    EXPECT_RESULT(float, Dav2201, values, {}, (Abs(dst, a, 0), Abs(dst, a, 0, 1, {}), Abs(dst, a, 4, 0, {})), 0, 0, 0,
                  0);
}

TEST(Elementwise, AccumulatesOverRepeatsOfStrideZero) {
    const std::vector<float> rows = {1, 2, 0, 0, 0, 0, 0, 0, 10, 20, 0, 0, 0, 0, 0, 0, 100, 200};
    std::vector<float> sums(rows.size());
    sums[0] = 111;
    sums[1] = 222;
    EXPECT_RESULT(float, Dav2201, rows, {}, Add(dst, a, dst, 2, 3, {1, 1, 1, 0, 1, 0}), sums);
}

TEST(Duplicate, FillsEveryWidth) {
    const auto fill = [](const VectorCall& call, const Operand* operands) { device::duplicate(call, operands[0]); };
    const auto byName = [](const VectorCall& call, const Operand*) {
        Duplicate(tensorAt<half>(0), isa::scalarOf<half>(&call.scalar), maskOf(call), call.lanes.repeats,
                  call.strides[0].block, call.strides[0].repeat);
    };
    withEveryKernelSet([&] {
        EXPECT_TRUE(Device(Arch::Dav3510).runs([&] {
            for (const Types types : kNumbers + kBrain + kBytes + kLongs) {
                Sweep sweep{types.dst, types.src, [](Exact, Exact scalar, Exact) { return scalar; }, true};
                for (const uint64_t count : {1, 31, 333}) sweep.check({{Form::Count, 1, {count}}}, fill);
                if (bitsOf(types.dst) % 16 != 0 || bitsOf(types.dst) == 64) continue;
                for (const Layout& layout : kMasked) sweep.check(layout, fill);
                if (types.dst == Type::Half) sweep.check(kMasked[3], byName);
            }
        }));
    });
}

TEST(CreateVecIndex, CountsLanesWhetherOrNotTheyAreOn) {
    std::vector<int32_t> counted(150);
    std::vector<int32_t> masked(150);
    for (int32_t i = 0; i < 141; ++i) counted[i] = i - 7;
    for (const int32_t repeat : {0, 1}) {
        masked[24 * repeat + 1] = 5 + 64 * repeat + 1;
        masked[24 * repeat + 16 + 2] = 5 + 64 * repeat + 10;
    }
    EXPECT_RESULT(int32_t, Dav2201, counted, {}, CreateVecIndex(dst, -7, 141), counted);
    EXPECT_RESULT(int32_t, Dav3510, masked, {}, CreateVecIndex(dst, 5, std::array<uint64_t, 1>{0x402}.data(), 2, 2, 3),
                  masked);
    EXPECT_RESULT(half, Dav2201, std::vector<half>(4), {}, CreateVecIndex(dst, 0.5, 3, 1, 1, 8), 0.5, 1.5, 2.5, 0);
    EXPECT_RESULT(int64_t, Dav3510, std::vector<int64_t>(2), {}, CreateVecIndex(dst, 1L << 40, 2), 1L << 40,
                  (1L << 40) + 1);
}

TEST(BilinearInterpolation, SumsWeightedBlocks) {
    constexpr uint32_t kTerms = 3, kRepeats = 2, kBlocks = kTerms * kRepeats * 8, kMask = 100, kPitch = 272;
    std::vector<half> source(kBlocks * 16);
    std::vector<half> weights(kBlocks);
    std::vector<uint32_t> offsets(kBlocks);
    for (uint32_t i = 0; i < source.size(); ++i) source[i] = i * 7 % 23;
    for (uint32_t i = 0; i < kBlocks; ++i) {
        weights[i] = static_cast<int>(i) - 20;
        offsets[i] = i * 11 % kBlocks * 32;
    }
    for (const auto& [arch, perBlock] :
         {std::pair{Arch::Dav2201, true}, {Arch::Dav2201, false}, {Arch::Dav3510, true}}) {
        std::vector<float> expected(kRepeats * kPitch);
        for (uint32_t step = 0; step < kTerms * kRepeats; ++step) {
            for (uint32_t lane = 0; lane < kMask; ++lane) {
                const uint32_t block = step * 8 + lane / 16;
                expected[step / kTerms * kPitch + lane / 16 * 32 + lane % 16] +=
                    source[offsets[block] / 2 + lane % 16] * weights[perBlock ? block : step];
            }
        }
        EXPECT_TRUE(Device(arch).runs([&] {
            poke(tensorAt<half>(0), std::vector<half>(expected.size()));
            poke(tensorAt<half>(2048), source);
            poke(tensorAt<uint32_t>(4096), offsets);
            poke(tensorAt<half>(4608), weights);
            BilinearInterpolation(tensorAt<half>(0), tensorAt<half>(2048), tensorAt<uint32_t>(4096),
                                  tensorAt<half>(4608), kMask, kTerms, perBlock, 2, kPitch, kRepeats,
                                  tensorAt<uint8_t>(5120));
            EXPECT_TRUE(near(peek(tensorAt<half>(0), expected.size()), expected, 0));
        }));
    }
}

TEST(Elementwise, RefusesWhatTheChipDoes) {
    const auto floats = [](uint32_t address = 0) { return tensorAt<float>(address); };
    const auto bytes = [] { return tensorAt<int8_t>(0); };
    const auto words = [] { return tensorAt<int32_t>(0); };
    Device older = unwatched(Arch::Dav2201);
    Device newer = unwatched(Arch::Dav3510);
    EXPECT_TRUE(older.faults(Kind::Unsupported, "Add does not support int8_t on dav-2201",
                             [&] { Add(bytes(), bytes(), bytes(), 8); }));
    EXPECT_TRUE(
        newer.faults(Kind::Unsupported, "int8_t with a mask", [&] { Add(bytes(), bytes(), bytes(), 8, 1, {}); }));
    EXPECT_TRUE(
        older.faults(Kind::Unsupported, "int32_t with a mask", [&] { Or(words(), words(), words(), 8, 1, {}); }));
    EXPECT_TRUE(
        older.faults(Kind::Unsupported, "Subs does not support float", [&] { Subs(floats(), floats(), 1, 8); }));
    EXPECT_TRUE(older.faults(Kind::Unsupported, "before the vector", [&] { Adds(floats(), 1, floats(), 8); }));
    EXPECT_TRUE(
        older.faults(Kind::Unsupported, "a tensor as the scalar", [&] { Adds(floats(), floats(), floats(), 8); }));
    EXPECT_TRUE(older.faults(Kind::Unsupported, "algorithm",
                             [&] { Div<float, kCompensated>(floats(), floats(), floats(), 8); }));
    EXPECT_TRUE(
        older.faults(Kind::Unsupported, "Duplicate does not support int8_t", [&] { Duplicate(bytes(), 1, 8); }));
    EXPECT_TRUE(newer.faults(Kind::Unsupported, "roundEn", [&] { ShiftRight(words(), words(), 1, 8, 1, {}, true); }));
    EXPECT_TRUE(older.faults(Kind::BadParameter, "33", [&] { ShiftLeft(words(), words(), 33, 8); }));
    EXPECT_TRUE(newer.faults(Kind::BadParameter, "-1", [&] { ShiftRight(words(), words(), -1, 8); }));
    EXPECT_TRUE(older.faults(Kind::BadParameter, "-5", [&] { Abs(floats(), floats(), -5); }));
    EXPECT_TRUE(older.faults(Kind::Misaligned, "src1",
                             [&] { Abs(floats(), floats(), 64), Mul(floats(), floats(), floats(4), 8); }));
    EXPECT_TRUE(older.faults(Kind::OutOfBounds, "dst",
                             [&] { Duplicate(floats(), 0, 49152), Abs(floats(32), floats(), 49145); }));
    EXPECT_TRUE(older.faults(Kind::OutOfBounds, "src", [&] { Abs(floats(), floats(), 64, 1, {1, 60000, 8, 8}); }));
    EXPECT_TRUE(older.faults(Kind::Misaligned, "src0Offset[1] is 2", [&] {
        poke(tensorAt<uint32_t>(512), std::vector<uint32_t>{0, 2});
        const auto halves = tensorAt<half>(0);
        BilinearInterpolation(halves, halves, tensorAt<uint32_t>(512), halves, 128, 1, false, 1, 128, 1,
                              tensorAt<uint8_t>(1024));
    }));
}

}  // namespace
}  // namespace belay::test
