// Every element-wise operation: what it reads, its types on each chip, and its arithmetic.
#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/vector/elementwise_ops.cpp"
#include <hwy/foreach_target.h>

#include "machine/vector/elementwise_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::machine::HWY_NAMESPACE {

// The scalar forms of the same functions.
using machine::inverted, machine::larger, machine::magnitude, machine::negated, machine::positivePart;
using machine::reciprocal, machine::relu, machine::smaller;

inline constexpr Inputs kUnary = {1, false, false};
inline constexpr Inputs kWithScalar = {1, true, false};
inline constexpr Inputs kWithScalarAndDst = {1, true, true};
inline constexpr Inputs kBinary = {2, false, false};
inline constexpr Inputs kBinaryAndDst = {2, false, true};

inline constexpr SignatureSet kNone = 0;
inline constexpr SignatureSet kReals = kOf<F16, F32>;
inline constexpr SignatureSet kNumbers = kOf<F16, F32, I16, I32>;
inline constexpr SignatureSet kBytes = kOf<I8, U8>;
inline constexpr SignatureSet kShorts = kOf<I16, U16>;
inline constexpr SignatureSet kWords = kOf<I32, U32>;
inline constexpr SignatureSet kLongs = kOf<I64, U64>;
inline constexpr SignatureSet kUnsigned = kOf<U16, U32>;
inline constexpr SignatureSet kIntegers = kBytes | kShorts | kWords | kLongs;
inline constexpr SignatureSet kComplex = kOf<C32, C64>;
inline constexpr SignatureSet kOrdered = kOf<BF16> | kLongs;
inline constexpr SignatureSet kFields = kOrdered | kComplex;
inline constexpr SignatureSet kNarrowing = kOf<F32toF16, F16toI8, I16toI8>;
inline constexpr SignatureSet kFromLongs = kOf<I64toF32, I64toI32>;

void fill(void* dst, const void*, const void*, size_t count, const uint64_t* scalars) {
    const hn::ScalableTag<uint64_t> d;
    const uint32_t bits = std::max(bitsOf(KernelMode::of(scalars).dst), 8U);
    uint64_t pattern = scalars[0];
    for (uint32_t filled = bits; filled < 64; filled *= 2) pattern |= pattern << filled;
    auto* bytes = static_cast<uint8_t*>(dst);
    uint64_t left = bytesOf(KernelMode::of(scalars).dst, count);
    constexpr size_t kStep = hn::MaxLanes(d) * sizeof(pattern);
    for (; left >= kStep; left -= kStep, bytes += kStep)
        hn::StoreU(hn::Set(d, pattern), d, reinterpret_cast<uint64_t*>(bytes));
    for (size_t i = 0; i < left; ++i) bytes[i] = static_cast<uint8_t>(pattern >> (i % 8 * 8));
}

// Rounded as an instruction of its own would, but never saturated.
template <typename Dst, typename Src>
HWY_INLINE Floats rootOf(FloatLanes<Dst, Src> x) {
    x.mode.saturates = false;
    return x.rounded(hn::Sqrt(x.flushed(x.a)));
}

template <typename Dst, typename Src>
HWY_INLINE Floats fusedOf(const FloatLanes<Dst, Src>&, Floats a, Floats b, Floats c) {
    return fusedFor<Dst>(a, b, c);
}

// Integers have nothing to fuse.
template <typename Value>
HWY_INLINE Value fusedOf(const WideLanes& x, Value a, Value b, Value c) {
    return x.rounded(a * b) + c;
}

// The arithmetic is generic: `x` holds SIMD vectors or single elements.
// clang-format off
#define BELAY_DEFINE(row, name, inputs, dav2201, dav3510Adds, ...) \
    define<inputs, dav2201, dav3510Adds>(row, name, [](const auto& x) HWY_ATTR { return __VA_ARGS__; })
#define BELAY_ROW(op, ...) BELAY_DEFINE(table.rows[static_cast<size_t>(device::VectorOp::op)], __VA_ARGS__)

void describe(ElementwiseTable& table) {
    table.fill = fill;
    BELAY_DEFINE(table.reciprocalEstimate, "vrec", kUnary, kReals, kNone, reciprocalEstimate(x.a));
    BELAY_DEFINE(table.inverseRootEstimate, "vrsqrt", kUnary, kReals, kNone, inverseRootEstimate(x.a));
    BELAY_DEFINE(table.fusedMulAdd, "vmadd", kBinaryAndDst, kReals, kOrdered, fusedOf(x, x.a, x.dst, x.b));
    BELAY_DEFINE(table.fusedMulAddDst, "vmla", kBinaryAndDst, kReals | kOf<F16toF32>, kLongs, fusedOf(x, x.a, x.b, x.dst));
    BELAY_DEFINE(table.fusedMulAddRelu, "vmaddrelu", kBinaryAndDst, kReals, kLongs, relu(x.rounded(fusedOf(x, x.a, x.dst, x.b))));

    BELAY_ROW(Abs, "vabs", kUnary, kReals, (kOf<I8, I16, I32, I64, C32toF16, C64toF32>), magnitude(x.a));
    BELAY_ROW(Exp, "vexp", kUnary, kReals, kNone, x.flushed(exponential(x.a)));
    BELAY_ROW(Ln, "vln", kUnary, kReals, kNone, logarithm(x.flushed(x.a)));
    BELAY_ROW(Neg, "vneg", kUnary, kNone, (kNumbers | kOf<I8, I64>), negated(x.a));
    BELAY_ROW(Not, "vnot", kUnary, kShorts, kIntegers, inverted(x.a));
    BELAY_ROW(Reciprocal, "vrec", kUnary, kReals, kLongs, x.flushed(reciprocal(x.flushed(x.a))));
    BELAY_ROW(Relu, "vrelu", kUnary, kReals | kOf<I32>, kOf<I64>, relu(x.a));
    BELAY_ROW(Rsqrt, "vrsqrt", kUnary, kReals, kNone, reciprocal(rootOf(x)));
    BELAY_ROW(Sqrt, "vsqrt", kUnary, kReals, kNone, hn::Sqrt(x.flushed(x.a)));
    BELAY_ROW(Truncate, "vtrc", kUnary, kNone, kReals | kOf<BF16>, roundToIntegral(x.a, x.mode.rounding));

    BELAY_ROW(Adds, "vadds", kWithScalar, kNumbers, kFields | kBytes, x.a + x.b);
    BELAY_ROW(Ands, "vands", kWithScalar, kNone, kShorts | kLongs, x.a & x.b);
    BELAY_ROW(Axpy, "vaxpy", kWithScalarAndDst, kReals | kOf<F16toF32>, kOrdered, x.rounded(x.a * x.b) + x.dst);
    BELAY_ROW(Divs, "vdivs", kWithScalar, kNone, kReals | kLongs | kComplex,
              x.flushed(x.flushed(x.mode.scalarFirst ? x.b : x.a) / x.flushed(x.mode.scalarFirst ? x.a : x.b)));
    BELAY_ROW(LeakyRelu, "vlrelu", kWithScalar, kReals, kNone, leaky(x.a, x.b));
    BELAY_ROW(Maxs, "vmaxs", kWithScalar, kNumbers, kOrdered | kBytes, larger(x.a, x.b));
    BELAY_ROW(Mins, "vmins", kWithScalar, kNumbers, kOrdered | kBytes, smaller(x.a, x.b));
    BELAY_ROW(Muls, "vmuls", kWithScalar, kNumbers, kFields, x.a * x.b);
    BELAY_ROW(MulsCast, "vmulscvt", kWithScalar, kNone, kOf<F32toF16>, roundToPrecision<Half>(x.a * x.b, Rounding::NearestAway));
    BELAY_ROW(Ors, "vors", kWithScalar, kNone, kShorts | kLongs, x.a | x.b);
    BELAY_ROW(ShiftLeft, "vshl", kWithScalar, kShorts | kWords, kIntegers, x.shiftedLeft());
    BELAY_ROW(ShiftRight, "vshr", kWithScalar, kShorts | kWords, kIntegers, x.shiftedRight());
    BELAY_ROW(Subs, "vsubs", kWithScalar, kNone, kNumbers | kFields, x.mode.scalarFirst ? x.b - x.a : x.a - x.b);

    BELAY_ROW(AbsSub, "vabsdif", kBinary, kNone, kReals, magnitude(x.a - x.b));
    BELAY_ROW(Add, "vadd", kBinary, kNumbers, kFields | kIntegers, x.a + x.b);
    BELAY_ROW(AddRelu, "vaddrelu", kBinary, kReals | kOf<I16>, kLongs, relu(x.rounded(x.a + x.b)));
    BELAY_ROW(AddReluCast, "vaddreluconv", kBinary, kNarrowing, kFromLongs, positivePart(x.rounded(x.a + x.b)));
    BELAY_ROW(And, "vand", kBinary, kShorts, kIntegers, x.a & x.b);
    BELAY_ROW(Div, "vdiv", kBinary, kReals, kShorts | kWords | kLongs | kComplex, x.flushed(x.flushed(x.a) / x.flushed(x.b)));
    BELAY_ROW(ExpSub, "vexpdif", kBinary, kNone, kReals | kOf<F16toF32>, x.flushed(exponential(x.a - x.b)));
    BELAY_ROW(FusedMulAdd, "vmadd", kBinaryAndDst, kReals, kOrdered, x.rounded(x.a * x.dst) + x.b);
    BELAY_ROW(Max, "vmax", kBinary, kNumbers, kOrdered | kIntegers, larger(x.a, x.b));
    BELAY_ROW(Min, "vmin", kBinary, kNumbers, kOrdered | kIntegers, smaller(x.a, x.b));
    BELAY_ROW(Mul, "vmul", kBinary, kNumbers, kFields | kUnsigned, x.a * x.b);
    BELAY_ROW(MulAddDst, "vmla", kBinaryAndDst, kReals | kOf<F16toF32>, kLongs, x.rounded(x.a * x.b) + x.dst);
    BELAY_ROW(MulAddRelu, "vmaddrelu", kBinaryAndDst, kReals, kLongs, relu(x.rounded(x.rounded(x.a * x.dst) + x.b)));
    BELAY_ROW(MulCast, "vmulconv", kBinary, (kOf<F16toI8, F16toU8>), kFromLongs, x.rounded(x.a * x.b));
    BELAY_ROW(Or, "vor", kBinary, kShorts, kIntegers, x.a | x.b);
    BELAY_ROW(Prelu, "vprelu", kBinary, kNone, kReals, hn::IfThenElse(x.a >= splat(0), x.a, x.a * x.b));
    BELAY_ROW(ShiftLeftEach, "vshl", kBinary, kNone, kIntegers, x.shiftedLeft());
    BELAY_ROW(ShiftRightEach, "vshr", kBinary, kNone, kIntegers, x.shiftedRight());
    BELAY_ROW(Sub, "vsub", kBinary, kNumbers, kFields | kIntegers, x.a - x.b);
    BELAY_ROW(SubRelu, "vsubrelu", kBinary, kReals | kOf<I16>, kLongs, relu(x.rounded(x.a - x.b)));
    BELAY_ROW(SubReluCast, "vsubreluconv", kBinary, kNarrowing, kFromLongs, positivePart(x.rounded(x.a - x.b)));
}
// clang-format on

}  // namespace belay::machine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::machine {

HWY_EXPORT(describe);

ElementwiseTable describeElementwise() {
    ElementwiseTable table{};
    HWY_STATIC_DISPATCH(describe)(table);
    HWY_DYNAMIC_DISPATCH(describe)(table);
    return table;
}

}  // namespace belay::machine
#endif
