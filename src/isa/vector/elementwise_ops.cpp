// Compiles the arithmetic of rows.def for each SIMD target.
#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/vector/elementwise_ops.cpp"
#include <hwy/foreach_target.h>

#include "isa/vector/elementwise_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::isa::HWY_NAMESPACE {

// The scalar forms of the same functions.
using isa::inverted, isa::larger, isa::magnitude, isa::negated, isa::positivePart;
using isa::reciprocal, isa::relu, isa::smaller;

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

// clang-format off
#define BELAY_DEFINE(row, op, ...) define<device::VectorOp::op>(row, [](const auto& x) HWY_ATTR { return __VA_ARGS__; });

void describe(ElementwiseTable& table) {
    table.fill = fill;
    // Both estimates take the types of Rsqrt.
    BELAY_DEFINE(table.reciprocalEstimate, Rsqrt, reciprocalEstimate(x.a))
    BELAY_DEFINE(table.inverseRootEstimate, Rsqrt, inverseRootEstimate(x.a))
    BELAY_DEFINE(table.fusedMulAdd, FusedMulAdd, fusedOf(x, x.a, x.dst, x.b))
    BELAY_DEFINE(table.fusedMulAddDst, MulAddDst, fusedOf(x, x.a, x.b, x.dst))
    BELAY_DEFINE(table.fusedMulAddRelu, MulAddRelu, relu(x.rounded(fusedOf(x, x.a, x.dst, x.b))))
#define BELAY_VECTOR_OP(op, mnemonic, inputs, cost, oldest, added, ...) \
    BELAY_DEFINE(table.rows[static_cast<size_t>(device::VectorOp::op)], op, __VA_ARGS__)
#include "isa/vector/rows.def"
}
// clang-format on

}  // namespace belay::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::isa {

HWY_EXPORT(describe);

ElementwiseTable describeElementwise() {
    ElementwiseTable table{};
    HWY_STATIC_DISPATCH(describe)(table);
    HWY_DYNAMIC_DISPATCH(describe)(table);
    return table;
}

}  // namespace belay::isa
#endif
