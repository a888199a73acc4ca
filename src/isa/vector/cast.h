// The kernels of Cast.
#pragma once

#include "isa/vector/lanewise.h"

namespace belay::isa {

// The SIMD kernels, null for the rare pairs. They cannot round to odd, and integer results always saturate.
// int32_t to half multiplies by the half in scalars[0].
ByTypes<LaneKernel> describeSimdCasts();

void chooseCastKernels();

struct CastPlan {
    LaneKernel kernel;
    KernelMode mode;
};

// Refuses a conversion or a rounding mode that the chip lacks.
CastPlan planCast(Core& core, ElementType dst, ElementType src, AscendC::RoundMode roundMode,
                  const Saturation& saturation);
// Whether the conversion takes any mode but CAST_NONE.
bool castRounds(const Core& core, ElementType dst, ElementType src);

inline constexpr Operation kCast{"vconv", CostClass::Arithmetic, Flow::Lanewise, executeLanewise};

// Whether it multiplies by the factor of the DEQSCALE register.
bool castScales(ElementType dst, ElementType src);

}  // namespace belay::isa
