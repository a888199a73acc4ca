// The table of element-wise operations: for each, its types on every chip and a kernel for each of them.
#pragma once

#include <array>

#include "belay/ascendc/vector_call.h"
#include "chip/chip.h"
#include "machine/vector/elementwise_kernel.h"

namespace belay::machine {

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

// What an operation reads.
struct Inputs {
    uint8_t sources;
    bool scalar;
    bool dst;
};

struct ElementwiseRow {
    const char* name;
    Inputs inputs;
    chip::PerArch<SignatureSet> signatures;
    std::array<LaneKernel, NoSignature> kernels;
    // For integers of any type when they saturate.
    LaneKernel wideKernel;
};

inline constexpr size_t kVectorOps = static_cast<size_t>(device::VectorOp::Count);

struct ElementwiseTable {
    std::array<ElementwiseRow, kVectorOps> rows;
    // In place of Reciprocal and Rsqrt, on a chip that estimates them.
    ElementwiseRow reciprocalEstimate;
    ElementwiseRow inverseRootEstimate;
    // In place of FusedMulAdd, MulAddDst and MulAddRelu, on a chip that does not round their products.
    ElementwiseRow fusedMulAdd;
    ElementwiseRow fusedMulAddDst;
    ElementwiseRow fusedMulAddRelu;
    // Writes scalars[0] to every element.
    LaneKernel fill;
};

ElementwiseTable describeElementwise();
// Filled in by chooseVectorKernels.
extern ElementwiseTable elementwiseTable;

}  // namespace belay::machine
