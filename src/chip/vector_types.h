// The element types of each element-wise operation on each chip. The compiler and the machine both refuse others.
#pragma once

#include "belay/ascendc/vector_op.h"
#include "belay/element_type.h"
#include "chip/chip.h"

namespace belay::chip::vector_types {

// The type of the sources and, where it differs, that of the destination.
enum Signature : uint8_t {
    F16,
    BF16,
    F32,
    I16,
    U16,
    I32,
    U32,
    F16toF32,
    F32toF16,
    F16toI8,
    F16toU8,
    I16toI8,
    I64toF32,
    // These have no form with a mask.
    I8,
    U8,
    I64,
    U64,
    I64toI32,
    C32,
    C64,
    C32toF16,
    C64toF32,
    NoSignature,
};

struct TypePair {
    ElementType src;
    ElementType dst = src;
};

constexpr TypePair typesOf(Signature signature) {
    using enum ElementType;
    constexpr TypePair kTypes[NoSignature] = {
        {Half},         {BFloat16},    {Float},           {Int16},           {Uint16},      {Int32},
        {Uint32},       {Half, Float}, {Float, Half},     {Half, Int8},      {Half, Uint8}, {Int16, Int8},
        {Int64, Float}, {Int8},        {Uint8},           {Int64},           {Uint64},      {Int64, Int32},
        {Complex32},    {Complex64},   {Complex32, Half}, {Complex64, Float}};
    return kTypes[signature];
}

using SignatureSet = uint32_t;

template <Signature... members>
inline constexpr SignatureSet kOf = (0U | ... | (1U << members));

inline constexpr SignatureSet kNoTypes = 0;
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

// dav-3510 has the signatures of dav-2201 and those that it adds.
inline constexpr auto kSignaturesByOp = [] {
    using enum device::VectorOp;
    std::array<PerArch<SignatureSet>, static_cast<size_t>(Count)> table{};
    const auto add = [&](device::VectorOp op, SignatureSet dav2201, SignatureSet dav3510Adds) {
        table[static_cast<size_t>(op)] = {dav2201, dav2201 | dav3510Adds};
    };
    add(Abs, kReals, kOf<I8, I16, I32, I64, C32toF16, C64toF32>);
    add(Exp, kReals, kNoTypes);
    add(Ln, kReals, kNoTypes);
    add(Neg, kNoTypes, kNumbers | kOf<I8, I64>);
    add(Not, kShorts, kIntegers);
    add(Reciprocal, kReals, kLongs);
    add(Relu, kReals | kOf<I32>, kOf<I64>);
    add(Rsqrt, kReals, kNoTypes);
    add(Sqrt, kReals, kNoTypes);
    add(Truncate, kNoTypes, kReals | kOf<BF16>);
    add(Adds, kNumbers, kFields | kBytes);
    add(Ands, kNoTypes, kShorts | kLongs);
    add(Axpy, kReals | kOf<F16toF32>, kOrdered);
    add(Divs, kNoTypes, kReals | kLongs | kComplex);
    add(LeakyRelu, kReals, kNoTypes);
    add(Maxs, kNumbers, kOrdered | kBytes);
    add(Mins, kNumbers, kOrdered | kBytes);
    add(Muls, kNumbers, kFields);
    add(MulsCast, kNoTypes, kOf<F32toF16>);
    add(Ors, kNoTypes, kShorts | kLongs);
    add(ShiftLeft, kShorts | kWords, kIntegers);
    add(ShiftRight, kShorts | kWords, kIntegers);
    add(Subs, kNoTypes, kNumbers | kFields);
    add(AbsSub, kNoTypes, kReals);
    add(Add, kNumbers, kFields | kIntegers);
    add(AddRelu, kReals | kOf<I16>, kLongs);
    add(AddReluCast, kNarrowing, kFromLongs);
    add(And, kShorts, kIntegers);
    add(Div, kReals, kShorts | kWords | kLongs | kComplex);
    add(ExpSub, kNoTypes, kReals | kOf<F16toF32>);
    add(FusedMulAdd, kReals, kOrdered);
    add(Max, kNumbers, kOrdered | kIntegers);
    add(Min, kNumbers, kOrdered | kIntegers);
    add(Mul, kNumbers, kFields | kUnsigned);
    add(MulAddDst, kReals | kOf<F16toF32>, kLongs);
    add(MulAddRelu, kReals, kLongs);
    add(MulCast, kOf<F16toI8, F16toU8>, kFromLongs);
    add(Or, kShorts, kIntegers);
    add(Prelu, kNoTypes, kReals);
    add(ShiftLeftEach, kNoTypes, kIntegers);
    add(ShiftRightEach, kNoTypes, kIntegers);
    add(Sub, kNumbers, kFields | kIntegers);
    add(SubRelu, kReals | kOf<I16>, kLongs);
    add(SubReluCast, kNarrowing, kFromLongs);
    return table;
}();

constexpr PerArch<SignatureSet> signaturesOf(device::VectorOp op) { return kSignaturesByOp[static_cast<size_t>(op)]; }

}  // namespace belay::chip::vector_types
