// Transform applies one register call to every element of tensors in UB. It takes them to be dense, as the vendor's
// does, and the first destination says how many there are.
#pragma once

#include "belay/c/reg_compute.h"
#include "belay/c/reg_convert.h"
#include "belay/c/reg_load.h"
#include "belay/c/reg_store.h"
#include "belay/tensor/atom.h"

namespace belay::tensor {

// What an instruction is given, after its destination.
enum class Takes : uint8_t { Tensor, Tensors, Scalar, OwnValueAndScalar, SecondDestination, OtherType, Nothing };

template <AscendC::RoundMode mode>
struct Rounding {
    static constexpr AscendC::RoundMode kMode = mode;
};

}  // namespace belay::tensor

namespace AscendC::Te {

namespace Inst {

#define BELAY_INSTRUCTION(Name, call, takes)                                        \
    struct Name {                                                                   \
        static constexpr belay::tensor::Takes kTakes = belay::tensor::Takes::takes; \
        template <typename... Operands>                                             \
        BELAY_INLINE static void Run(Operands&&... operands) {                      \
            call(operands...);                                                      \
        }                                                                           \
    }
BELAY_INSTRUCTION(Abs, asc_abs, Tensor);
BELAY_INSTRUCTION(Exp, asc_exp, Tensor);
BELAY_INSTRUCTION(Ln, asc_ln, Tensor);
BELAY_INSTRUCTION(Not, asc_not, Tensor);
BELAY_INSTRUCTION(Sqrt, asc_sqrt, Tensor);
BELAY_INSTRUCTION(AbsSub, asc_abs_sub, Tensors);
BELAY_INSTRUCTION(Add, asc_add, Tensors);
BELAY_INSTRUCTION(And, asc_and, Tensors);
BELAY_INSTRUCTION(Div, asc_div, Tensors);
BELAY_INSTRUCTION(ExpSubEven, asc_exp_sub, Tensors);
BELAY_INSTRUCTION(ExpSubOdd, asc_exp_sub, Tensors);  // for float, which has no odd half
BELAY_INSTRUCTION(Max, asc_max, Tensors);
BELAY_INSTRUCTION(Min, asc_min, Tensors);
BELAY_INSTRUCTION(Mul, asc_mul, Tensors);
BELAY_INSTRUCTION(Or, asc_or, Tensors);
BELAY_INSTRUCTION(Prelu, asc_prelu, Tensors);
BELAY_INSTRUCTION(Select, asc_select, Tensors);
BELAY_INSTRUCTION(ShiftLeft, asc_shiftleft, Tensors);
BELAY_INSTRUCTION(ShiftRight, asc_shiftright, Tensors);
BELAY_INSTRUCTION(Sub, asc_sub, Tensors);
BELAY_INSTRUCTION(Xor, asc_xor, Tensors);
BELAY_INSTRUCTION(AddScalar, asc_add_scalar, Scalar);
BELAY_INSTRUCTION(MaxScalar, asc_max_scalar, Scalar);
BELAY_INSTRUCTION(MinScalar, asc_min_scalar, Scalar);
BELAY_INSTRUCTION(MulScalar, asc_mul_scalar, Scalar);
BELAY_INSTRUCTION(ShiftLeftScalar, asc_shiftleft_scalar, Scalar);
BELAY_INSTRUCTION(ShiftRightScalar, asc_shiftright_scalar, Scalar);
BELAY_INSTRUCTION(Axpy, asc_axpy, OwnValueAndScalar);
BELAY_INSTRUCTION(Mull, asc_mull, SecondDestination);
// Between two types, the trait says how these round, and not their names.
BELAY_INSTRUCTION(Ceil, asc_ceil, OtherType);
BELAY_INSTRUCTION(Floor, asc_floor, OtherType);
BELAY_INSTRUCTION(Rint, asc_rint, OtherType);
BELAY_INSTRUCTION(Round, asc_round, OtherType);
BELAY_INSTRUCTION(Trunc, asc_trunc, OtherType);
// The vendor's loop never loads the destination of the first, and stores the results of the others over each other.
BELAY_INSTRUCTION(Madd, asc_madd, Nothing);
BELAY_INSTRUCTION(MulsEven, asc_muls, Nothing);
BELAY_INSTRUCTION(MulsOdd, asc_muls_v2, Nothing);
#undef BELAY_INSTRUCTION

struct Cast {
    static constexpr belay::tensor::Takes kTakes = belay::tensor::Takes::OtherType;
};

}  // namespace Inst

namespace CastRoundMode {
using RD = belay::tensor::Rounding<AscendC::RoundMode::CAST_FLOOR>;
using RH = belay::tensor::Rounding<AscendC::RoundMode::CAST_HYBRID>;
using RN = belay::tensor::Rounding<AscendC::RoundMode::CAST_RINT>;
using RNA = belay::tensor::Rounding<AscendC::RoundMode::CAST_ROUND>;
using RO = belay::tensor::Rounding<AscendC::RoundMode::CAST_ODD>;
using RU = belay::tensor::Rounding<AscendC::RoundMode::CAST_CEIL>;
using RZ = belay::tensor::Rounding<AscendC::RoundMode::CAST_TRUNC>;
}  // namespace CastRoundMode

namespace CastSatMode {
struct Sat {};
struct NoSat {};
}  // namespace CastSatMode

namespace CastIndexPos {
struct Even {};
struct Odd {};
struct PartP0 {};
struct PartP1 {};
struct PartP2 {};
struct PartP3 {};
}  // namespace CastIndexPos

struct CastTraitDefault {
    using roundMode = Std::ignore_t;
    using satMode = Std::ignore_t;
    using indexPos = Std::ignore_t;
};

}  // namespace AscendC::Te

#define BELAY_TRANSFORM_PROBLEMS(X)                                                                                    \
    X(Instruction, "Transform cannot do Madd, MulsEven or MulsOdd: the vendor's loop gives no usable result for them") \
    X(Operands, "Transform needs this instruction's operands: tensors in UB of one type, and then any scalar")         \
    X(Lanes, "Transform converts only to and from 32 bits, at Even or PartP0: the vendor's loop skips other lanes")    \
    X(Conversion, "the chip has no conversion between these types with this rounding and saturation")

namespace belay::tensor {

#define BELAY_TENSOR_NAME(name, message) name,
enum class TransformProblem : uint8_t { None, BELAY_TRANSFORM_PROBLEMS(BELAY_TENSOR_NAME) };
#undef BELAY_TENSOR_NAME

template <typename Tensor>
using ElementOf = device::Unqualified<typename Tensor::elementType>;

template <typename Trait,
          typename Given = std::conditional_t<std::is_same_v<Trait, Std::ignore_t>, Te::CastTraitDefault, Trait>>
struct CastModes {
    using Named = typename Given::roundMode;
    static constexpr AscendC::RoundMode kRounding =
        std::conditional_t<std::is_same_v<Named, Std::ignore_t>, Rounding<AscendC::RoundMode::CAST_NONE>, Named>::kMode;
    static constexpr bool kSaturates = std::is_same_v<typename Given::satMode, Te::CastSatMode::Sat>;
    static constexpr bool kFirstLanes =
        Std::is_one_of_v<typename Given::indexPos, Std::ignore_t, Te::CastIndexPos::Even, Te::CastIndexPos::PartP0>;
};

template <typename To, typename From>
using Converter = void (*)(device::Vector<To>&, const device::Vector<From>&, const vector_bool&);

// The call of the C API that converts like this, or null.
template <typename To, typename From>
constexpr Converter<To, From> converterFor(AscendC::RoundMode rounding, bool saturates) {
#define BELAY_CONVERSION(name, Result, Source, mode, saturating, part)                            \
    if constexpr ((part) == 0 && std::is_same_v<void(Result&, const Source&, const vector_bool&), \
                                                std::remove_pointer_t<Converter<To, From>>>) {    \
        if (rounding == AscendC::RoundMode::mode && saturates == (saturating)) return name;       \
    }
#include "belay/c/reg_conversions.def"
    return nullptr;
}

template <typename T, typename Operand>
constexpr bool isUbTensorOf() {
    if constexpr (Te::IsAttrTensorV<Operand>) {
        return kLiesIn<Operand, At::UB> && (std::is_void_v<T> || std::is_same_v<T, ElementOf<Operand>>);
    } else {
        return false;
    }
}

template <typename Op, typename Trait, typename Dst, typename Src, typename... Rest>
constexpr TransformProblem transformProblem() {
    using P = TransformProblem;
    constexpr Takes kTakes = Op::kTakes;
    if constexpr (kTakes == Takes::Nothing) {
        return P::Instruction;
    } else if constexpr (!isUbTensorOf<void, Dst>() || !isUbTensorOf<void, Src>()) {
        return P::Operands;
    } else if constexpr (kTakes == Takes::OtherType) {
        using To = ElementOf<Dst>;
        using From = ElementOf<Src>;
        using Modes = CastModes<Trait>;
        if (sizeof...(Rest) != 0) return P::Operands;
        if ((Std::max)(sizeof(To), sizeof(From)) != 4 || !Modes::kFirstLanes) return P::Lanes;
        if (std::is_same_v<To, From>) {
            return std::is_same_v<Op, Te::Inst::Cast> || Modes::kSaturates ? P::Conversion : P::None;
        }
        return converterFor<To, From>(Modes::kRounding, Modes::kSaturates) != nullptr ? P::None : P::Conversion;
    } else {
        using T = ElementOf<Dst>;
        const bool scalar = isAnyOf(kTakes, Takes::Scalar, Takes::OwnValueAndScalar);
        const size_t count = kTakes == Takes::Tensor ? 0 : kTakes == Takes::SecondDestination ? 2 : 1;
        const bool fit = ((scalar ? !Te::IsAttrTensorV<Rest> : isUbTensorOf<T, Rest>()) && ...);
        return fit && sizeof...(Rest) == count && isUbTensorOf<T, Src>() && sizeof(T) <= 4 ? P::None : P::Operands;
    }
}

template <typename Tensor>
BELAY_INLINE auto* elementAt(const Tensor& tensor, uint32_t index) {
    return reinterpret_cast<__ubuf__ ElementOf<Tensor>*>(addressOf(tensor.Data())) + index;
}

// A tensor's next lanes as a register, or a scalar as it is.
template <typename Operand>
BELAY_INLINE auto lanesAt(const Operand& operand, uint32_t index) {
    if constexpr (Te::IsAttrTensorV<Operand>) {
        device::Vector<ElementOf<Operand>> lanes;
        asc_loadalign(lanes, elementAt(operand, index));
        return lanes;
    } else {
        return operand;
    }
}

// Each element of either side has a lane of 32 bits.
template <typename Trait, typename Dst, typename Src>
BELAY_INLINE void convertLanes(const Dst& dst, const Src& src, uint32_t index, const vector_bool& mask) {
    using To = ElementOf<Dst>;
    using From = ElementOf<Src>;
    device::Vector<From> lanes;
    device::Vector<To> result;
    if constexpr (sizeof(From) == 1) {
        asc_loadalign_unpack4(lanes, elementAt(src, index));
    } else if constexpr (sizeof(From) == 2) {
        asc_loadalign_unpack(lanes, elementAt(src, index));
    } else {
        asc_loadalign(lanes, elementAt(src, index));
    }
    constexpr auto kConvert = converterFor<To, From>(CastModes<Trait>::kRounding, CastModes<Trait>::kSaturates);
    kConvert(result, lanes, mask);
    auto* to = reinterpret_cast<__ubuf__ uint32_t*>(elementAt(dst, index));
    const auto& words = reinterpret_cast<const vector_u32&>(result);
    if constexpr (sizeof(To) == 1) {
        asc_storealign_pack_quarter(to, words, mask);
    } else if constexpr (sizeof(To) == 2) {
        asc_storealign_pack(to, words, mask);
    } else {
        asc_storealign(to, words, mask);
    }
}

template <typename Op, typename Trait, typename Dst, typename Next, typename... Rest>
BELAY_INLINE void transformLanes(uint32_t index, const vector_bool& mask, const Dst& dst, const Next& next,
                                 const Rest&... rest) {
    if constexpr (!std::is_same_v<ElementOf<Dst>, ElementOf<Next>>) {
        convertLanes<Trait>(dst, next, index, mask);
    } else {
        device::Vector<ElementOf<Dst>> result;
        if constexpr (Op::kTakes == Takes::SecondDestination) {
            device::Vector<ElementOf<Dst>> second;
            Op::Run(result, second, lanesAt(rest, index)..., mask);
            asc_storealign(elementAt(next, index), second, mask);
        } else {
            if constexpr (Op::kTakes == Takes::OwnValueAndScalar) asc_loadalign(result, elementAt(dst, index));
            Op::Run(result, lanesAt(next, index), lanesAt(rest, index)..., mask);
        }
        asc_storealign(elementAt(dst, index), result, mask);
    }
}

}  // namespace belay::tensor

namespace AscendC::Te {

#define BELAY_REFUSE_TRANSFORM(name, message) BELAY_REFUSE_IF(problem == belay::tensor::TransformProblem::name, message)

template <typename Op, typename Trait = Std::ignore_t, typename Dst, typename Next, typename... Rest,
          belay::tensor::TransformProblem problem = belay::tensor::transformProblem<Op, Trait, Dst, Next, Rest...>()>
BELAY_INLINE BELAY_TRANSFORM_PROBLEMS(BELAY_REFUSE_TRANSFORM) void Transform(const Dst& dst, const Next& next,
                                                                             const Rest&... rest) {
    using namespace belay::tensor;
    static_assert(problem == TransformProblem::None, "Transform does not take these operands");
    constexpr size_t kWidth = (Std::max)(sizeof(ElementOf<Dst>), sizeof(ElementOf<Next>));
    const belay::device::Routine routine("Transform");
    __VEC_SCOPE__ {
        uint32_t left = dst.Size();
        for (uint32_t index = 0; left > 0; index += belay::device::kRegisterBytes / kWidth) {
            const vector_bool mask = kWidth == 4   ? asc_update_mask_b32(left)
                                     : kWidth == 2 ? asc_update_mask_b16(left)
                                                   : asc_update_mask_b8(left);
            transformLanes<Op, Trait>(index, mask, dst, next, rest...);
        }
    }
}

#undef BELAY_REFUSE_TRANSFORM

}  // namespace AscendC::Te
