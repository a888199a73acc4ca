// What the register builtins and the C API share: each call is one instruction, reported under the call's own name.
#pragma once

#include "belay/reg/memory.h"

#if defined(__NPU_ARCH__) && __NPU_ARCH__ < 3510
#define BELAY_NEEDS_REGISTERS __attribute__((unavailable("this chip has no vector registers; build for dav-3510")))
#else
#define BELAY_NEEDS_REGISTERS
#endif
#define BELAY_REG_CALL BELAY_INLINE BELAY_NEEDS_REGISTERS

namespace belay::device {

using AscendC::Reg::HighLowPart, AscendC::Reg::LoadDist, AscendC::Reg::MaskDist, AscendC::Reg::StoreDist;

// Of a RegTensor, these calls take the first register.
template <typename R>
struct RegisterOf {};
template <typename T>
struct RegisterOf<Vector<T>> {
    using Lane = T;
};
template <typename T, const AscendC::Reg::RegTrait& trait>
struct RegisterOf<AscendC::Reg::RegTensor<T, trait>> {
    using Lane = T;
};
template <typename R>
using LaneOf = typename RegisterOf<R>::Lane;
template <typename R>
using VectorOf = Vector<LaneOf<R>>;
template <typename R>
using IfVector = decltype(static_cast<int>(sizeof(LaneOf<R>)));

template <typename R>
inline constexpr RegisterShape kOneShape = kShapeOf<VectorOf<R>>;
template <>
inline constexpr RegisterShape kOneShape<vector_bool> = kShapeOf<vector_bool>;

// By the width of a lane: 1, 2, or more bytes.
template <typename R, typename Choice>
constexpr Choice byWidth(Choice b8, Choice b16, Choice b32) {
    return sizeof(LaneOf<R>) == 1 ? b8 : sizeof(LaneOf<R>) == 2 ? b16 : b32;
}

// Some instructions know only the width of their lanes.
template <typename R>
constexpr RegisterShape shapeFor(RegisterOp op) {
    using Op = RegisterOp;
    if constexpr (!std::is_same_v<R, vector_bool>) {
        if (op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Not || op == Op::Squeeze ||
            op == Op::LoadBlocks || op == Op::StoreBlocks) {
            return {byWidth<R>(ElementType::Uint8, ElementType::Uint16, ElementType::Uint32), 1};
        }
    }
    return kOneShape<R>;
}

template <RegisterOp op, typename D, typename S>
BELAY_INLINE void step(const char* api, RegisterOptions options, D& dst, const S* src0, const void* src1,
                       const vector_bool* mask, uint64_t scalar = 0, void* second = nullptr,
                       const vector_bool* carry = nullptr) {
    constexpr RegisterShape kDst = shapeFor<D>(op);
    constexpr RegisterShape kSrc = shapeFor<S>(op);
    compute({op, kDst, kSrc, options, {&dst, second}, {src0, src1}, mask, scalar, carry, api});
}

// For a call that has no source register.
template <typename R>
inline constexpr const R* kNoSource = nullptr;

// T is the type of the lanes that the masks govern.
template <typename T>
BELAY_INLINE void maskStep(const char* api, RegisterOp op, uint64_t scalar, vector_bool& dst0,
                           vector_bool* dst1 = nullptr, const vector_bool* src0 = nullptr,
                           const vector_bool* src1 = nullptr) {
    const RegisterShape src = {kElementType<T>, static_cast<uint8_t>(src0 == nullptr)};
    compute({op, {kElementType<T>, 0}, src, {}, {&dst0, dst1}, {src0, src1}, nullptr, scalar, nullptr, api});
}

template <typename T>
BELAY_INLINE vector_bool newMask(const char* api, RegisterOp op, uint64_t scalar = 0) {
    vector_bool mask;
    maskStep<T>(api, op, scalar, mask);
    return mask;
}

template <typename T>
BELAY_INLINE vector_bool countedMask(const char* api, uint32_t& count) {
    constexpr uint32_t kLanes = kRegisterBytes / sizeof(T);
    const uint32_t taken = count < kLanes ? count : kLanes;
    count -= taken;
    return newMask<T>(api, RegisterOp::UpdateMask, taken);
}

struct Barrier {
    AscendC::Reg::MemType earlier;
    AscendC::Reg::MemType later;
};

BELAY_INLINE void barrierStep(const char* api, Barrier kind) {
    compute({RegisterOp::LocalMemBar, {}, {}, modes(kind.earlier, kind.later), {}, {}, nullptr, 0, nullptr, api});
}

// An address register moves by one stride for each turn of a loop around it. The last stride is the innermost loop's.
struct LoopStride {
    constexpr LoopStride() = default;
    constexpr LoopStride(uint32_t stride) : elements(stride), given(true) {}

    uint32_t elements = 0;
    bool given = false;
};
struct LoopTurns {
    int32_t fromInnermost[4];
};
BELAY_ON_VECTOR vector_address addressInLoops(const char* api, uint32_t elementBytes, const LoopStride (&strides)[4],
                                              const LoopTurns& turns);

// A default argument is evaluated by the caller, which is where the loops are.
#define BELAY_REG_ADDRESS(name, elementBytes)                                                                   \
    BELAY_REG_CALL vector_address name(                                                                         \
        uint32_t stride0, belay::device::LoopStride stride1 = {}, belay::device::LoopStride stride2 = {},       \
        belay::device::LoopStride stride3 = {},                                                                 \
        belay::device::LoopTurns turns = {{belay::device::loopTurns(0), belay::device::loopTurns(1),            \
                                           belay::device::loopTurns(2), belay::device::loopTurns(3)}}) {        \
        return belay::device::addressInLoops(#name, elementBytes, {stride0, stride1, stride2, stride3}, turns); \
    }

// Returns where the pointer was.
template <typename P>
BELAY_INLINE P* advance(P*& pointer, int64_t bytes) {
    return postAddress<AscendC::Reg::PostLiteral::POST_MODE_UPDATE>(pointer, bytes);
}

template <RegisterOp op, typename R, typename P>
BELAY_INLINE RegisterCall loadCall(const char* api, RegisterOptions options, R& dst, P*, void* second = nullptr,
                                   const vector_bool* mask = nullptr, uint64_t scalar = 0) {
    static_assert(sizeof(P) == bytesOf(kOneShape<R>.type) || op == RegisterOp::LoadMask,
                  "the pointer is to elements of the register's type");
    constexpr RegisterShape kDst = shapeFor<R>(op);
    return {op, kDst, kShapeOf<P*>, options, {&dst, second}, {}, mask, scalar, nullptr, api};
}

template <RegisterOp op, typename R, typename P>
BELAY_INLINE void loadStep(const char* api, RegisterOptions options, R& dst, P* from, void* second = nullptr) {
    load(loadCall<op>(api, options, dst, from, second), from);
}

template <typename R, typename P>
BELAY_INLINE void loadBlocks(const char* api, R& dst, P* from, uint16_t blockStride, const vector_bool& mask) {
    constexpr RegisterShape kShape = shapeFor<R>(RegisterOp::LoadBlocks);
    load({RegisterOp::LoadBlocks, kShape, kShape, {}, {&dst}, {}, &mask, blockStride, nullptr, api}, from);
}

template <typename R, typename P>
BELAY_INLINE void loadUnaligned(const char* api, R& dst, vector_align& ureg, P* from, uint32_t increment = 0) {
    if (increment != 0) unsupported(api, "with an inc other than 0 is not supported");
    loadPrimed(loadCall<RegisterOp::LoadUnAlign>(api, {}, dst, from), from, ureg);
}

// Gathered bytes take lanes of 16 bits.
template <RegisterOp op, typename R, typename P, typename Index>
BELAY_INLINE void gatherStep(const char* api, R& dst, P* base, const Index& index, const vector_bool& mask) {
    constexpr bool kWidens = op == RegisterOp::Gather && sizeof(LaneOf<R>) == 1;
    constexpr RegisterShape kDst = kWidens ? kOneShape<vector_u16> : kOneShape<R>;
    load({op, kDst, kShapeOf<P*>, {}, {&dst}, {nullptr, &index}, &mask, scalarBits(kOneShape<Index>), nullptr, api},
         base);
}

BELAY_INLINE vector_bool everyLane() { return {{~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}, ~uint64_t{0}}}; }

template <RegisterOp op, typename R, typename P>
BELAY_INLINE void storeStep(const char* api, RegisterOptions options, P* to, const R& src, const void* second,
                            const vector_bool* mask, uint64_t scalar = 0, vector_align* held = nullptr) {
    static_assert(sizeof(P) == bytesOf(kOneShape<R>.type) || kOneShape<R>.registers == 0,
                  "the pointer is to elements of the register's type");
    constexpr RegisterShape kSrc = shapeFor<R>(op);
    store({op, kShapeOf<P*>, kSrc, options, {}, {&src, second}, mask, scalar, nullptr, api}, to, held);
}

template <typename R, typename P, typename Index>
BELAY_INLINE void scatterStep(const char* api, P* base, const R& src, const Index& index, const vector_bool& mask) {
    storeStep<RegisterOp::Scatter>(api, {}, base, src, &index, &mask, scalarBits(kOneShape<Index>));
}

// Stores a whole register, and moves the offset past it.
template <typename R, typename P>
BELAY_INLINE void storeUnalignedAt(const char* api, P* base, vector_address& offset, const R& src, vector_align& held) {
    storeStep<RegisterOp::StoreUnAlign>(api, {}, movedBy(base, offset.bytes), src, nullptr, nullptr,
                                        kRegisterBytes / sizeof(P), &held);
    offset.bytes += static_cast<int32_t>(kRegisterBytes);
}

// One bit for each lane of the pointer's width.
template <typename P>
BELAY_INLINE void storeMaskUnaligned(const char* api, P* to, const vector_bool& mask, vector_align& held) {
    storeStep<RegisterOp::StoreMaskUnAlign>(api, {}, to, mask, nullptr, nullptr, 0, &held);
}

template <typename P>
BELAY_INLINE RegisterCall restCall(const char* api, P*) {
    return {RegisterOp::StoreUnAlignPost, kShapeOf<P*>, kShapeOf<P*>, {}, {}, {}, nullptr, 0, nullptr, api};
}

template <typename P>
BELAY_INLINE void storeRest(const char* api, P* end, vector_align& held) {
    store(restCall(api, end), end, &held);
}

}  // namespace belay::device
