// Turns the arithmetic of an operation into a kernel for each of its types. Include after hwy/foreach_target.h.
#if defined(BELAY_ISA_ELEMENTWISE_LOOP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_ISA_ELEMENTWISE_LOOP_INL_H
#undef BELAY_ISA_ELEMENTWISE_LOOP_INL_H
#else
#define BELAY_ISA_ELEMENTWISE_LOOP_INL_H
#endif

#include "isa/vector/elementwise_math-inl.h"
#include "isa/vector/elementwise_scalar.h"
#include "isa/vector/elementwise_table.h"

HWY_BEFORE_NAMESPACE();
namespace belay::isa::HWY_NAMESPACE {

// The argument of an operation's arithmetic, like WideLanes and ComplexLanes: `a` is the first source, `b` the second
// or the scalar, and `dst` what the destination held.
template <typename Dst, typename Src>
struct FloatLanes {
    using Tag = hn::ScalableTag<float>;
    using Wider = std::conditional_t<(sizeof(Dst) > sizeof(Src)), Dst, Src>;

    Floats a;
    Floats b;
    Floats dst;
    KernelMode mode;

    template <typename T>
    static HWY_INLINE Floats load(const T* from) {
        return loadAsFloats(from);
    }
    static HWY_INLINE Floats broadcast(Src scalar) { return splat(scalar); }
    HWY_INLINE void store(Floats result, Dst* to) const { storeFromFloats(result, mode.saturates, to); }

    // Unless it fuses a multiply-add, the chip rounds every intermediate result to the wider of the two types.
    HWY_INLINE Floats rounded(Floats value) const {
        if constexpr (std::is_same_v<Wider, float>) return value;
        Wider lanes[hn::MaxLanes(Tag())];
        storeFromFloats(value, mode.saturates, lanes);
        return loadAsFloats(lanes);
    }
    HWY_INLINE Floats flushed(Floats value) const {
        if (!mode.flushesSubnormals) return value;
        return hn::IfThenElse(magnitude(value) < splat(kSmallestNormal<Wider>), hn::And(value, splat(-0.0F)), value);
    }
};

template <typename T>
struct IntegerLanes {
    using Tag = hn::ScalableTag<T>;
    using V = hn::Vec<Tag>;
    static constexpr int kBits = 8 * sizeof(T);

    V a;
    V b;
    V dst;
    KernelMode mode;

    static HWY_INLINE V load(const T* from) { return hn::LoadU(Tag(), from); }
    static HWY_INLINE V broadcast(T scalar) { return hn::Set(Tag(), scalar); }
    HWY_INLINE void store(V result, T* to) const { hn::StoreU(result, Tag(), to); }

    HWY_INLINE V rounded(V value) const { return value; }

    // The reference says that a signed number keeps its sign bit, but the vendor's own operators shift bits into it
    // to extend the sign of a byte.
    HWY_INLINE V shiftedLeft() const {
        const int places = placesToShift();
        return places >= kBits ? hn::Zero(Tag()) : hn::ShiftLeftSame(a, places);
    }
    HWY_INLINE V shiftedRight() const {
        const int places = placesToShift();
        if (!mode.roundsShift || places == 0) return movedRight(places);
        return movedRight(places) + hn::And(movedRight(places - 1), broadcast(1));
    }

    HWY_INLINE int placesToShift() const {
        return static_cast<int>(std::min<uint32_t>(static_cast<std::make_unsigned_t<T>>(hn::GetLane(b)), kBits + 1));
    }
    HWY_INLINE V movedRight(int places) const {
        if (places >= kBits && std::is_unsigned_v<T>) return hn::Zero(Tag());
        return hn::ShiftRightSame(a, std::min(places, kBits - 1));
    }
};

template <typename Dst, typename Src, typename Arithmetic, Inputs inputs>
HWY_FLATTEN void simdKernel(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars) {
    using Lanes = std::conditional_t<std::is_integral_v<Src>, IntegerLanes<Src>, FloatLanes<Dst, Src>>;
    constexpr size_t kLanes = hn::MaxLanes(typename Lanes::Tag());
    const auto scalar = Lanes::broadcast(inputs.scalar ? scalarOf<Src>(scalars) : Src{});
    Lanes x{scalar, scalar, scalar, KernelMode::of(scalars)};
    const size_t whole = count / kLanes * kLanes;
    for (size_t i = 0; i < whole; i += kLanes) {
        x.a = Lanes::load(static_cast<const Src*>(src0) + i);
        if constexpr (inputs.sources == 2) x.b = Lanes::load(static_cast<const Src*>(src1) + i);
        if constexpr (inputs.dst) x.dst = Lanes::load(static_cast<const Dst*>(dst) + i);
        x.store(Arithmetic{}(x), static_cast<Dst*>(dst) + i);
    }
    if (whole != count)
        runRaggedEnd(simdKernel<Dst, Src, Arithmetic, inputs>, kLanes, whole, dst, src0, src1, count, scalars);
}

// Floats run on SIMD, and so do the integers that dav-2201 has. The scalar kernels are the same for every target.
template <typename Arithmetic, Inputs inputs, SignatureSet oldest, SignatureSet newest>
struct RowBuilder {
    ElementwiseRow& row;

    template <Signature signature, SignatureSet fast, typename Src, typename Dst = Src>
    HWY_INLINE void offer() const {
        if constexpr ((fast & kOf<signature>) != 0) row.kernels[signature] = simdKernel<Dst, Src, Arithmetic, inputs>;
    }

    HWY_INLINE void build() const {
        constexpr SignatureSet kAll = oldest | newest;
        constexpr SignatureSet kComplex = kOf<C32, C64, C32toF16, C64toF32>;
        constexpr SignatureSet kIntegers = kOf<I8, U8, I16, U16, I32, U32, I64, U64, I16toI8, I64toI32, I64toF32>;
        if constexpr (HWY_TARGET == HWY_STATIC_TARGET) {
            if constexpr ((kAll & kIntegers) != 0) row.wideKernel = scalarKernel<WideLanes, Arithmetic, inputs.dst>;
            row.kernels.fill(row.wideKernel);
            if constexpr ((kAll & kComplex) != 0) {
                std::fill(&row.kernels[C32], row.kernels.end(), scalarKernel<ComplexLanes, Arithmetic, inputs.dst>);
            }
        }
        offer<F16, kAll, Half>();
        offer<BF16, kAll, BFloat16>();
        offer<F32, kAll, float>();
        offer<F16toF32, kAll, Half, float>();
        offer<F32toF16, kAll, float, Half>();
        offer<F16toI8, kAll, Half, int8_t>();
        offer<F16toU8, kAll, Half, uint8_t>();
        offer<I16, oldest, int16_t>();
        offer<U16, oldest, uint16_t>();
        offer<I32, oldest, int32_t>();
        offer<U32, oldest, uint32_t>();
    }
};

// The kernels for the inputs and types of `op`.
template <device::VectorOp op, typename Arithmetic>
HWY_INLINE void define(ElementwiseRow& row, Arithmetic) {
    constexpr Facts kRow = factsOf(op);
    RowBuilder<Arithmetic, kRow.inputs, kRow.signatures.oldest(), kRow.signatures.newest()>{row}.build();
}

}  // namespace belay::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
