// The temporary buffers of the vendor's maths functions, for the host queries and for the check in a kernel.
#pragma once

#include "belay/library/math_function.h"
#include "chip/chip.h"

namespace belay::library {

struct MathRoom {
    uint64_t minimum = 0;
    uint64_t maximum = 0;
    // What GetXxxTmpBufferFactorSize gives.
    uint32_t liveTensors = 0;
    uint32_t extraBytes = 0;
};

struct MathOperands {
    chip::Arch arch;
    uint64_t count;
    uint64_t typeSize;
    bool reusesSource = false;
    bool wholeRange = false;  // Sin and Cos with RADIAN_REDUCTION
    bool integers = false;    // Power
    bool withScalar = false;  // Power
};

MathRoom mathRoom(MathFunction function, const MathOperands& operands);
MathRoom cumSumRoom(uint64_t rows, uint64_t columns, uint64_t typeSize, bool lastAxis);

// CumSum transposes this many rows at a time.
inline constexpr uint64_t kCumSumRows = 16;

}  // namespace belay::library
