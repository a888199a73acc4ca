// Converts a matrix to another type, with two additions or multiplications on the way.
#pragma once

#include "belay/library/quantize.h"
#include "library/compose/tiler.h"

namespace belay::library {

using device::Factor;

inline constexpr TypeSet kFloat8{ElementType::Fp8E4M3, ElementType::Fp8E5M2};
inline constexpr TypeSet kFloat4{ElementType::Fp4E2M1, ElementType::Fp4E1M2};
inline constexpr uint64_t kWholeAxis = UINT32_MAX;

// How many rows and columns share one element of a factor.
struct Sharing {
    uint64_t rows;
    uint64_t columns;
};

inline constexpr Sharing kPerChannel{kWholeAxis, 1};
inline constexpr Sharing kPerToken{1, kWholeAxis};

struct ScalingStep {
    bool multiplies;
    Factor factor;
};

struct Scaling {
    PitchedRows dst;
    PitchedRows src;
    uint64_t rows;
    uint64_t columns;
    ElementType arithmetic;  // each step rounds to this type
    ScalingStep steps[2];
    Sharing sharing = kPerChannel;
    uint64_t factorPitch = 0;  // 0 when the rows of a factor follow one another
    RoundMode rounding = RoundMode::CAST_RINT;
};

// A factor of Uint64 has floats in its low halves. A rounding mode that dst's type lacks becomes that type's default.
void scaleMatrix(Scratch scratch, const Scaling& scaling);

}  // namespace belay::library
