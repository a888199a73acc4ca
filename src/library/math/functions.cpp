#include "library/math/functions.h"

#include "library/math/formulas.h"

namespace belay::library {
namespace {

using enum ElementType;
using Types = chip::PerArch<TypeSet>;

constexpr TypeSet kReal = {Half, Float};
constexpr TypeSet kFloating = kReal | TypeSet{BFloat16};
constexpr TypeSet kNarrowIntegers = {Int8, Uint8, Int16, Uint16, Int32, Uint32};
constexpr TypeSet kIntegers = kNarrowIntegers | TypeSet{Int64, Uint64};

constexpr Types kBoth = {kReal, kReal};
constexpr Types kNewer = {{}, kReal};
constexpr Types kNewerFloating = {{}, kFloating};
constexpr Types kBitwise = {{}, kIntegers};
constexpr Types kOrdered = {{}, kIntegers | kFloating};
constexpr Types kLogical = {{}, kOrdered.newest() | TypeSet{Bool}};
constexpr Types kPowers = {kReal | TypeSet{Int32}, kFloating | kNarrowIntegers};
constexpr Types kSigned = {kReal, kReal | TypeSet{Int64}};
constexpr Types kAllFloating = {kFloating, kFloating};
constexpr Types kShorts = {{Int16, Uint16}, {Int16, Uint16}};

#define BELAY_ROW_BY(Name, query, ...) \
    { MathFunction::Name, #Name, query, __VA_ARGS__ }
#define BELAY_ROW(Name, ...) BELAY_ROW_BY(Name, "Get" #Name "MaxMinTmpSize", __VA_ARGS__)

// The sizes that do not follow from the live tensors are in room.cpp.
constexpr Function kFunctions[] = {
    BELAY_ROW(Acos, kBoth, {6, 2}, formulas::acos, 7),
    BELAY_ROW(Acosh, kBoth, {2, 1}, formulas::acosh, 7),
    BELAY_ROW(Asin, kBoth, {6, 2}, formulas::asin, 6),
    BELAY_ROW(Asinh, kBoth, {3, 3}, formulas::asinh, 7),
    BELAY_ROW(Atan, kBoth, {12, 5}, formulas::atan, 8),
    BELAY_ROW(Atanh, kBoth, {4, 1}, formulas::atanh, 7),
    BELAY_ROW(Axpy, kBoth, {4, 1}, formulas::axpy, 3),
    BELAY_ROW(BitwiseAnd, kBitwise, {0, 0}, nullptr, 0),
    BELAY_ROW(BitwiseNot, kBitwise, {0, 0}, nullptr, 0),
    BELAY_ROW(BitwiseOr, kBitwise, {0, 0}, nullptr, 0),
    BELAY_ROW(BitwiseXor, kBitwise, {0, 0}, nullptr, 0),
    BELAY_ROW(Ceil, kBoth, {2, 1}, formulas::ceil, 1),
    BELAY_ROW(Clamp, kOrdered, {1, 1}, nullptr, 0),
    BELAY_ROW_BY(ClampMax, "GetClampMaxMinTmpSize", kBoth, {1, 1}, nullptr, 0),
    BELAY_ROW_BY(ClampMin, "GetClampMaxMinTmpSize", kBoth, {1, 1}, nullptr, 0),
    BELAY_ROW(Cos, kBoth, {8, 3, 1}, formulas::cos, 7),
    BELAY_ROW(Cosh, kBoth, {6, 2}, formulas::cosh, 4),
    BELAY_ROW(Digamma, kBoth, {16, 7, 1}, formulas::digamma, 9),
    BELAY_ROW(Erf, kBoth, {8, 3}, formulas::erf, 7),
    BELAY_ROW(Erfc, kBoth, {16, 7}, formulas::erfc, 7),
    BELAY_ROW(Exp, kBoth, {8, 3, 1}, formulas::exp, 6),
    BELAY_ROW_BY(FasterGelu, "GetGeluMaxMinTmpSize", kBoth, {6, 3}, formulas::fasterGelu, 3),
    BELAY_ROW_BY(FasterGeluV2, "GetGeluMaxMinTmpSize", kBoth, {6, 3}, formulas::fasterGeluV2, 4),
    BELAY_ROW(Floor, kBoth, {2, 0}, formulas::floor, 1),
    BELAY_ROW(Fma, kNewer, {0, 0}, formulas::fma, 3),
    BELAY_ROW(Fmod, kBoth, {8, 1}, formulas::fmod, 9),
    BELAY_ROW(Frac, kBoth, {4, 0}, formulas::frac, 2),
    BELAY_ROW(GeGLU, kBoth, {4, 0}, formulas::geGlu, 4),
    BELAY_ROW(Gelu, kBoth, {6, 3}, formulas::gelu, 3),
    BELAY_ROW(Hypot, kNewerFloating, {0, 0}, formulas::hypot, 7),
    BELAY_ROW(IsFinite, kNewerFloating, {0, 0}, nullptr, 0),
    BELAY_ROW(IsInf, kNewer, {0, 0}, nullptr, 0),
    BELAY_ROW(IsNan, kNewer, {0, 0}, nullptr, 0),
    BELAY_ROW(Lgamma, kBoth, {26, 8, 1}, formulas::lgamma, 9),
    BELAY_ROW(Log, kBoth, {0, 0}, formulas::log, 1),
    BELAY_ROW(Log10, kBoth, {0, 0}, formulas::log10, 1),
    BELAY_ROW(Log2, kBoth, {2, 0}, formulas::log2, 1),
    BELAY_ROW(LogicalAnd, kLogical, {0, 0}, nullptr, 0),
    BELAY_ROW(LogicalAnds, kLogical, {0, 0}, nullptr, 0),
    BELAY_ROW(LogicalNot, kLogical, {0, 0}, nullptr, 0),
    BELAY_ROW(LogicalOr, kLogical, {0, 0}, nullptr, 0),
    BELAY_ROW(LogicalOrs, kLogical, {0, 0}, nullptr, 0),
    BELAY_ROW(LogicalXor, kLogical, {0, 0}, nullptr, 0),
    BELAY_ROW(Power, kPowers, {14, 4}, formulas::power, 8),
    BELAY_ROW(ReGlu, kAllFloating, {6, 0}, formulas::reGlu, 2),
    BELAY_ROW(Rint, kNewer, {0, 0}, formulas::rint, 1),
    BELAY_ROW(Round, kBoth, {1, 0}, formulas::rint, 1),
    BELAY_ROW(Sigmoid, kBoth, {1, 1}, formulas::sigmoid, 2),
    BELAY_ROW(Sign, kSigned, {3, 3}, formulas::sign, 5),
    BELAY_ROW_BY(Silu, "GetSiluTmpSize", kBoth, {0, 0}, formulas::silu, 2),
    BELAY_ROW(Sin, kBoth, {8, 3, 1}, formulas::sin, 7),
    BELAY_ROW(SinCos, kNewer, {4, 2}, nullptr, 13),
    BELAY_ROW(Sinh, kBoth, {4, 1}, formulas::sinh, 6),
    BELAY_ROW(SwiGLU, kBoth, {6, 0}, formulas::swiGlu, 4),
    BELAY_ROW_BY(Swish, "GetSwishTmpSize", kBoth, {0, 0}, formulas::swish, 2),
    BELAY_ROW(Tan, kBoth, {10, 4}, formulas::tan, 8),
    BELAY_ROW(Tanh, kBoth, {4, 1}, formulas::tanh, 6),
    BELAY_ROW(Trunc, kBoth, {2, 1}, formulas::trunc, 1),
    BELAY_ROW(Where, kLogical, {0, 0}, nullptr, 0),
    BELAY_ROW(Xor, kShorts, {1, 1}, nullptr, 0),
};

constexpr bool rowsAreInOrder() {
    size_t index = 0;
    for (const Function& row : kFunctions) {
        if (static_cast<size_t>(row.id) != index++) return false;
    }
    return index == static_cast<size_t>(MathFunction::Count);
}
static_assert(rowsAreInOrder());

}  // namespace

const Function& describe(MathFunction function) { return kFunctions[static_cast<size_t>(function)]; }

Value Inputs::operator[](size_t index) const {
    return sources[index].form == Source::Form::Scalar ? piece.constant(scalar(index))
                                                       : piece.load(sources[index].operand);
}

double Inputs::scalar(size_t index) const {
    const Source& source = sources[index];
    const auto narrow = static_cast<uint16_t>(source.bits);
    if (source.operand.type == Half) return static_cast<float>(std::bit_cast<belay::Half>(narrow));
    if (source.operand.type == BFloat16) return static_cast<float>(std::bit_cast<belay::BFloat16>(narrow));
    return std::bit_cast<float>(static_cast<uint32_t>(source.bits));
}

}  // namespace belay::library
