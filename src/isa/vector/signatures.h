// The element types of each element-wise operation on each chip. The compiler and the machine both refuse others.
#pragma once

#include "belay/ascendc/vector_op.h"
#include "belay/element_type.h"
#include "chip/timing.h"

// Not in belay::isa, which would hide clang's isa<> from the plugin.
namespace belay::vector_types {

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

// What an operation reads.
struct Inputs {
    uint8_t sources;
    bool scalar;
    bool dst;
};

inline constexpr Inputs kUnary = {1, false, false};
inline constexpr Inputs kWithScalar = {1, true, false};
inline constexpr Inputs kWithScalarAndDst = {1, true, true};
inline constexpr Inputs kBinary = {2, false, false};
inline constexpr Inputs kBinaryAndDst = {2, false, true};

// A row of rows.def, without its arithmetic.
struct Facts {
    const char* name;
    const char* mnemonic;
    Inputs inputs;
    chip::CostClass cost;
    chip::PerArch<SignatureSet> signatures;
};

inline constexpr Facts kFacts[] = {
#define BELAY_VECTOR_OP(name, mnemonic, inputs, cost, oldest, added, ...) \
    {#name, mnemonic, inputs, chip::CostClass::cost, {oldest, (oldest) | (added)}},
#include "isa/vector/rows.def"
};

constexpr const Facts& factsOf(device::VectorOp op) { return kFacts[static_cast<size_t>(op)]; }

}  // namespace belay::vector_types
