// Every element-wise operation: what it reads, and its arithmetic.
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
#define BELAY_DEFINE(row, name, inputs, dav2201, dav3510, ...) \
    define<inputs, dav2201, dav3510>(row, name, [](const auto& x) HWY_ATTR { return __VA_ARGS__; })
#define BELAY_VARIANT(row, op, name, inputs, ...) \
    BELAY_DEFINE(row, name, inputs, signaturesOf(device::VectorOp::op).dav2201, signaturesOf(device::VectorOp::op).dav3510, __VA_ARGS__)
#define BELAY_ROW(op, ...) BELAY_VARIANT(table.rows[static_cast<size_t>(device::VectorOp::op)], op, __VA_ARGS__)

void describe(ElementwiseTable& table) {
    table.fill = fill;
    BELAY_DEFINE(table.reciprocalEstimate, "vrec", kUnary, kReals, kReals, reciprocalEstimate(x.a));
    BELAY_DEFINE(table.inverseRootEstimate, "vrsqrt", kUnary, kReals, kReals, inverseRootEstimate(x.a));
    BELAY_VARIANT(table.fusedMulAdd, FusedMulAdd, "vmadd", kBinaryAndDst, fusedOf(x, x.a, x.dst, x.b));
    BELAY_VARIANT(table.fusedMulAddDst, MulAddDst, "vmla", kBinaryAndDst, fusedOf(x, x.a, x.b, x.dst));
    BELAY_VARIANT(table.fusedMulAddRelu, MulAddRelu, "vmaddrelu", kBinaryAndDst, relu(x.rounded(fusedOf(x, x.a, x.dst, x.b))));

    BELAY_ROW(Abs, "vabs", kUnary, magnitude(x.a));
    BELAY_ROW(Exp, "vexp", kUnary, x.flushed(exponential(x.a)));
    BELAY_ROW(Ln, "vln", kUnary, logarithm(x.flushed(x.a)));
    BELAY_ROW(Neg, "vneg", kUnary, negated(x.a));
    BELAY_ROW(Not, "vnot", kUnary, inverted(x.a));
    BELAY_ROW(Reciprocal, "vrec", kUnary, x.flushed(reciprocal(x.flushed(x.a))));
    BELAY_ROW(Relu, "vrelu", kUnary, relu(x.a));
    BELAY_ROW(Rsqrt, "vrsqrt", kUnary, reciprocal(rootOf(x)));
    BELAY_ROW(Sqrt, "vsqrt", kUnary, hn::Sqrt(x.flushed(x.a)));
    BELAY_ROW(Truncate, "vtrc", kUnary, roundToIntegral(x.a, x.mode.rounding));

    BELAY_ROW(Adds, "vadds", kWithScalar, x.a + x.b);
    BELAY_ROW(Ands, "vands", kWithScalar, x.a & x.b);
    BELAY_ROW(Axpy, "vaxpy", kWithScalarAndDst, x.rounded(x.a * x.b) + x.dst);
    BELAY_ROW(Divs, "vdivs", kWithScalar,
              x.flushed(x.flushed(x.mode.scalarFirst ? x.b : x.a) / x.flushed(x.mode.scalarFirst ? x.a : x.b)));
    BELAY_ROW(LeakyRelu, "vlrelu", kWithScalar, leaky(x.a, x.b));
    BELAY_ROW(Maxs, "vmaxs", kWithScalar, larger(x.a, x.b));
    BELAY_ROW(Mins, "vmins", kWithScalar, smaller(x.a, x.b));
    BELAY_ROW(Muls, "vmuls", kWithScalar, x.a * x.b);
    BELAY_ROW(MulsCast, "vmulscvt", kWithScalar, roundToPrecision<Half>(x.a * x.b, Rounding::NearestAway));
    BELAY_ROW(Ors, "vors", kWithScalar, x.a | x.b);
    BELAY_ROW(ShiftLeft, "vshl", kWithScalar, x.shiftedLeft());
    BELAY_ROW(ShiftRight, "vshr", kWithScalar, x.shiftedRight());
    BELAY_ROW(Subs, "vsubs", kWithScalar, x.mode.scalarFirst ? x.b - x.a : x.a - x.b);

    BELAY_ROW(AbsSub, "vabsdif", kBinary, magnitude(x.a - x.b));
    BELAY_ROW(Add, "vadd", kBinary, x.a + x.b);
    BELAY_ROW(AddRelu, "vaddrelu", kBinary, relu(x.rounded(x.a + x.b)));
    BELAY_ROW(AddReluCast, "vaddreluconv", kBinary, positivePart(x.rounded(x.a + x.b)));
    BELAY_ROW(And, "vand", kBinary, x.a & x.b);
    BELAY_ROW(Div, "vdiv", kBinary, x.flushed(x.flushed(x.a) / x.flushed(x.b)));
    BELAY_ROW(ExpSub, "vexpdif", kBinary, x.flushed(exponential(x.a - x.b)));
    BELAY_ROW(FusedMulAdd, "vmadd", kBinaryAndDst, x.rounded(x.a * x.dst) + x.b);
    BELAY_ROW(Max, "vmax", kBinary, larger(x.a, x.b));
    BELAY_ROW(Min, "vmin", kBinary, smaller(x.a, x.b));
    BELAY_ROW(Mul, "vmul", kBinary, x.a * x.b);
    BELAY_ROW(MulAddDst, "vmla", kBinaryAndDst, x.rounded(x.a * x.b) + x.dst);
    BELAY_ROW(MulAddRelu, "vmaddrelu", kBinaryAndDst, relu(x.rounded(x.rounded(x.a * x.dst) + x.b)));
    BELAY_ROW(MulCast, "vmulconv", kBinary, x.rounded(x.a * x.b));
    BELAY_ROW(Or, "vor", kBinary, x.a | x.b);
    BELAY_ROW(Prelu, "vprelu", kBinary, hn::IfThenElse(x.a >= splat(0), x.a, x.a * x.b));
    BELAY_ROW(ShiftLeftEach, "vshl", kBinary, x.shiftedLeft());
    BELAY_ROW(ShiftRightEach, "vshr", kBinary, x.shiftedRight());
    BELAY_ROW(Sub, "vsub", kBinary, x.a - x.b);
    BELAY_ROW(SubRelu, "vsubrelu", kBinary, relu(x.rounded(x.a - x.b)));
    BELAY_ROW(SubReluCast, "vsubreluconv", kBinary, positivePart(x.rounded(x.a - x.b)));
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
