// The names that calls on registers had first, which most production kernels still use.
#pragma once

#include "belay/reg/arithmetic.h"
#include "belay/reg/memory.h"
#include "belay/reg/rearrange.h"

namespace AscendC::Reg {

// An older name takes whatever `call` takes. The template parameters come last, since they hold commas.
#define BELAY_REG_FORWARD(name, call, ...)                                                  \
    template <__VA_ARGS__, typename... Args>                                                \
    BELAY_INLINE auto name(Args&&... args)->decltype(Reg::BELAY_REG_UNWRAP call(args...)) { \
        Reg::BELAY_REG_UNWRAP call(args...);                                                \
    }
#define BELAY_REG_UNWRAP(...) __VA_ARGS__
#define BELAY_REG_RENAME(name, current) \
    BELAY_REG_FORWARD(name, (current<T, modes...>), typename T = DefaultType, auto... modes)
#define BELAY_REG_REDUCTION(name, current, type) \
    BELAY_REG_FORWARD(name, (current<ReduceType::type, T, T, modes...>), typename T = DefaultType, auto... modes)
#define BELAY_REG_TWO_TYPES typename T = DefaultType, typename U = DefaultType

BELAY_REG_RENAME(DataCopy, LoadAlign)
BELAY_REG_RENAME(DataCopy, StoreAlign)
BELAY_REG_RENAME(DataCopyUnAlign, LoadUnAlign)
BELAY_REG_RENAME(DataCopyUnAlign, StoreUnAlign)
BELAY_REG_RENAME(DataCopyUnAlignPre, LoadUnAlignPre)
BELAY_REG_RENAME(DataCopyUnAlignPost, StoreUnAlignPost)
BELAY_REG_RENAME(DataCopyGatherB, GatherB)
BELAY_REG_FORWARD(DataCopyGather, (Gather<T, U, V>), BELAY_REG_TWO_TYPES, typename V = DefaultType)
BELAY_REG_FORWARD(DataCopyScatter, (Scatter<T, U>), BELAY_REG_TWO_TYPES)

BELAY_REG_RENAME(Copy, Move)
BELAY_REG_RENAME(GatherMask, Squeeze)
BELAY_REG_RENAME(PrefixSum, Unsqueeze)
BELAY_REG_RENAME(CompareScalar, Compares)
BELAY_REG_RENAME(Mula, MulAddDst)
BELAY_REG_RENAME(AddCarryOut, Add)
BELAY_REG_RENAME(SubCarryOut, Sub)
BELAY_REG_RENAME(AddCarryOuts, AddC)
BELAY_REG_RENAME(SubCarryOuts, SubC)
BELAY_REG_RENAME(FusedAbsSub, AbsSub)
BELAY_REG_RENAME(FusedMulDstAdd, MulDstAdd)
BELAY_REG_FORWARD(FusedExpSub, (ExpSub<T, U, modes...>), BELAY_REG_TWO_TYPES, auto... modes)
BELAY_REG_FORWARD(FusedMulsCast, (MulsCast<T, U, Scalar, modes...>), BELAY_REG_TWO_TYPES, typename Scalar = float,
                  auto... modes)

BELAY_REG_FORWARD(ReduceSum, (Reduce<ReduceType::SUM, T, U, modes...>), BELAY_REG_TWO_TYPES, auto... modes)
BELAY_REG_REDUCTION(ReduceMax, Reduce, MAX)
BELAY_REG_REDUCTION(ReduceMin, Reduce, MIN)
BELAY_REG_REDUCTION(ReduceSumWithDataBlock, ReduceDataBlock, SUM)
BELAY_REG_REDUCTION(ReduceMaxWithDataBlock, ReduceDataBlock, MAX)
BELAY_REG_REDUCTION(ReduceMinWithDataBlock, ReduceDataBlock, MIN)
BELAY_REG_FORWARD(PairReduceSum, (PairReduceElem<PairReduce::SUM, T, modes...>), typename T = DefaultType,
                  auto... modes)

#undef BELAY_REG_TWO_TYPES
#undef BELAY_REG_REDUCTION
#undef BELAY_REG_RENAME
#undef BELAY_REG_UNWRAP
#undef BELAY_REG_FORWARD

}  // namespace AscendC::Reg

// The traits of the vendor's own library, which programs borrow.
namespace AscendC {

#define BELAY_TRAIT(name, layout, saturation, rounding)                                       \
    inline constexpr Reg::CastTrait name = {Reg::RegLayout::layout, Reg::SatMode::saturation, \
                                            Reg::MaskMergeMode::ZEROING, RoundMode::rounding}
BELAY_TRAIT(layoutZMrgZ, ZERO, UNKNOWN, UNKNOWN);
BELAY_TRAIT(layoutZMrgZRndR, ZERO, UNKNOWN, CAST_RINT);
BELAY_TRAIT(layoutZMrgZRndA, ZERO, UNKNOWN, CAST_ROUND);
BELAY_TRAIT(layoutZMrgZRndC, ZERO, UNKNOWN, CAST_CEIL);
BELAY_TRAIT(layoutZMrgZRndF, ZERO, UNKNOWN, CAST_FLOOR);
BELAY_TRAIT(layoutZMrgZRndZ, ZERO, UNKNOWN, CAST_TRUNC);
BELAY_TRAIT(layoutZSatSMrgZ, ZERO, SAT, UNKNOWN);
BELAY_TRAIT(layoutZSatSMrgZRndR, ZERO, SAT, CAST_RINT);
BELAY_TRAIT(layoutZSatSMrgZRndA, ZERO, SAT, CAST_ROUND);
BELAY_TRAIT(layoutZSatSMrgZRndH, ZERO, SAT, CAST_HYBRID);
BELAY_TRAIT(LayoutZMrgZRndRSatS, ZERO, SAT, CAST_RINT);
BELAY_TRAIT(LayoutZMrgZRndRSatNS, ZERO, NO_SAT, CAST_RINT);
BELAY_TRAIT(LayoutZMrgZRndASatS, ZERO, SAT, CAST_ROUND);
BELAY_TRAIT(LayoutZMrgZRndASatNS, ZERO, NO_SAT, CAST_ROUND);
#undef BELAY_TRAIT

}  // namespace AscendC
