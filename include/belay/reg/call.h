// How calls on registers reach the library.
#pragma once

#include "belay/reg/types.h"

namespace belay::device {

// First come the element-wise operations, as in VectorOp. Each of the others has a row in the library's table.
// clang-format off
enum class RegisterOp : uint8_t {
#define BELAY_VECTOR_OP(name, ...) name,
#include "belay/ascendc/vector_rows.def"
    Log, Log2, Log10, MulDstAdd, Xor,
    Mull, AddCarry, SubCarry, AddC, SubC,
    Cast,
    Compare, Compares, Select, Move, Duplicate, Arange,
    ReduceSum, ReduceMax, ReduceMin, BlockSum, BlockMax, BlockMin, PairSum, Histograms,
    Interleave, DeInterleave, Pack, UnPack, Squeeze, Unsqueeze, Permute,
    CreateMask, UpdateMask, MoveMask, MaskFromRegister, MaskMove, MaskNot, MaskAnd, MaskOr, MaskXor, MaskSelect,
    MaskInterleave, MaskDeInterleave, MaskPack, MaskUnPack,
    LoadAlign, LoadBlocks, LoadUnAlign, Load, Gather, GatherB, LoadMask,
    StoreAlign, StoreBlocks, StoreUnAlign, StoreSqueezed, StoreUnAlignPost, Store, Scatter, StoreMask, StoreMaskUnAlign,
    CreateAddrReg, LoadUnAlignPre, LocalMemBar, ClearSpr,
    Count,
};
// clang-format on

struct RegisterShape {
    ElementType type;
    uint8_t registers;  // 0 for a mask
};

struct RegisterOptions {
    bool merges = false;  // lanes that are off keep what the destination held
    uint8_t mode = 0;     // the call's own enumeration, such as a LoadDist or a RoundMode
    uint8_t layout = 0;   // which lane of each group the narrower operand uses; a second mode elsewhere
};

// Unused operands are null.
struct RegisterCall {
    RegisterOp op;
    RegisterShape dst;
    RegisterShape src;
    RegisterOptions options;
    void* out[2];
    const void* in[2];
    const vector_bool* mask;
    uint64_t scalar;  // the bits of an element, a count or a stride
    const vector_bool* carry = nullptr;
    const char* api = nullptr;  // of a builtin or a call of the C API
};

struct UbAddress {
    template <typename T, IfIn<T, PointerSpace::UB> = 0>
    BELAY_INLINE UbAddress(T* pointer) : value(reinterpret_cast<uintptr_t>(pointer)) {}

    uint64_t value;
};

BELAY_ON_VECTOR void compute(const RegisterCall& call);
// `dst` is the register and `src` what the pointer points to. A gather's indices are in[1], and their shape `scalar`.
BELAY_ON_VECTOR void load(const RegisterCall& call, UbAddress from);
// The other way round. `held` is null unless the store is unaligned.
BELAY_ON_VECTOR void store(const RegisterCall& call, UbAddress to, vector_align* held);
void primeLoad(vector_align& ureg, UbAddress from, const char* api = "LoadUnAlignPre");
void loadPrimed(const RegisterCall& call, UbAddress from, vector_align& ureg);
void storeSqueezedRest(const RegisterCall& call, UbAddress to, vector_align& held);
int64_t squeezedBytes();
void clearSqueezedBytes(const char* api = "ClearSpr");
// How many turns the loop around this call has finished, or -1 if there is none. Level 0 is the innermost loop of the
// calling function. The compiler puts a counter in place of the call.
int32_t loopTurns(uint32_t level);

template <typename R>
inline constexpr RegisterShape kShapeOf = {kElementType<typename R::ActualT>, R::REG_NUM};
template <>
inline constexpr RegisterShape kShapeOf<vector_bool> = {ElementType::Uint8, 0};
template <typename T>
inline constexpr RegisterShape kShapeOf<Vector<T>> = {kElementType<T>, 1};
template <typename T>
inline constexpr RegisterShape kShapeOf<T*> = {kElementType<Unqualified<T>>, 1};

// Keeps an overload away from masks and tensors, and from a register whose type is not the one that the call states.
template <typename R, typename Stated = AscendC::Reg::DefaultType>
using IfRegister =
    std::enable_if_t<std::is_same_v<Stated, typename R::ActualT> || std::is_same_v<Stated, AscendC::Reg::DefaultType>,
                     int>;

template <typename Mode = uint8_t, typename Layout = uint8_t>
constexpr RegisterOptions modes(Mode mode = {}, Layout layout = {}) {
    return {false, static_cast<uint8_t>(mode), static_cast<uint8_t>(layout)};
}

constexpr RegisterOptions merging(AscendC::Reg::MaskMergeMode mode, RegisterOptions options = {}) {
    options.merges = mode == AscendC::Reg::MaskMergeMode::MERGING;
    return options;
}

// The mode is 1 for an algorithm that keeps subnormal numbers.
template <typename Mode>
constexpr RegisterOptions merging(const Mode* mode) {
    const VectorOptions chosen = optionsOf(Precision<decltype(mode->algo)>{mode->algo});
    return merging(mode->mrgMode, modes(chosen.subnormals == Subnormals::Keep));
}

template <typename R, typename Scalar>
BELAY_INLINE uint64_t elementBits(const Scalar& value) {
    return scalarBits(static_cast<typename R::ActualT>(value));
}

template <typename D, typename S>
BELAY_INLINE void computeInto(RegisterOp op, RegisterOptions options, D& dst, const S* src0, const void* src1,
                              const vector_bool* mask, uint64_t scalar = 0) {
    compute({op, kShapeOf<D>, kShapeOf<S>, options, {&dst}, {src0, src1}, mask, scalar});
}

}  // namespace belay::device
