// The registers of a vector function, and the modes that calls on them take.
#pragma once

#include "belay/ascendc/round_mode.h"
#include "belay/ascendc/tiny_float.h"
#include "belay/ascendc/vector_precision.h"
#include "belay/ascendc/vector_reduce.h"
#include "belay/ascendc/vector_select.h"

namespace belay::device {

inline constexpr uint32_t kRegisterBytes = 256;

template <typename T>
struct alignas(32) Vector {
    // A cast between registers keeps the bits.
    template <typename U>
    BELAY_INLINE explicit operator Vector<U>() const {
        return __builtin_bit_cast(Vector<U>, *this);
    }

    T lanes[kRegisterBytes / sizeof(T)];
};

}  // namespace belay::device

// One bit for each byte of a register. The lowest bit of a lane says whether the lane is on.
struct vector_bool {
    uint64_t words[4];
};

struct vector_address {
    int32_t bytes;
};

// An unaligned store keeps here what it has of its last 32-byte block: `bytes` from `begin` to `end`.
struct vector_align {
    unsigned char bytes[32];
    uint8_t begin = 0;
    uint8_t end = 0;
    bool primed = false;  // for loading
    // Until the first load, 1 more than the number of the block of UB that LoadUnAlignPre fetched.
    uint16_t fetched = 0;
};

using vector_s8 = belay::device::Vector<int8_t>;
using vector_u8 = belay::device::Vector<uint8_t>;
using vector_s16 = belay::device::Vector<int16_t>;
using vector_u16 = belay::device::Vector<uint16_t>;
using vector_s32 = belay::device::Vector<int32_t>;
using vector_u32 = belay::device::Vector<uint32_t>;
using vector_s64 = belay::device::Vector<int64_t>;
using vector_u64 = belay::device::Vector<uint64_t>;
using vector_f16 = belay::device::Vector<half>;
using vector_bf16 = belay::device::Vector<bfloat16_t>;
using vector_f32 = belay::device::Vector<float>;
using vector_s4x2 = belay::device::Vector<int4x2_t>;
using vector_hif8 = belay::device::Vector<hifloat8_t>;
using vector_f8e4m3 = belay::device::Vector<fp8_e4m3fn_t>;
using vector_f8e5m2 = belay::device::Vector<fp8_e5m2_t>;
using vector_f8e8m0 = belay::device::Vector<fp8_e8m0_t>;
using vector_f4e2m1x2 = belay::device::Vector<fp4x2_e2m1_t>;
using vector_f4e1m2x2 = belay::device::Vector<fp4x2_e1m2_t>;

namespace AscendC {

enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SpecialPurposeReg { AR };

namespace Reg {

using AscendC::DivAlgo, AscendC::ExpAlgo, AscendC::LnAlgo, AscendC::SqrtAlgo;
using AscendC::Log10Algo, AscendC::Log2Algo, AscendC::LogAlgo, AscendC::ReduceType;

using MaskReg = vector_bool;
using AddrReg = vector_address;
using UnalignReg = vector_align;
using UnalignRegForLoad = vector_align;
using UnalignRegForStore = vector_align;

struct DefaultType {};

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1};
inline constexpr RegTrait RegTraitNumTwo = {2};

template <typename Element>
struct TypeGet {
    using T = belay::device::Vector<Element>;
};

// With RegTraitNumTwo, reg[0] holds the low half of every element and reg[1] the high half.
template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = typename TypeGet<T>::T;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;

    // Not defaulted, so that an unused register is no unused variable.
    BELAY_INLINE RegTensor() {}
    BELAY_INLINE operator RegType&() { return reg[0]; }

    RegType reg[REG_NUM];
};

template <typename T, const RegTrait& otherTrait = RegTraitNumOne>
constexpr bool CheckRegTrait() {
    return T::REG_NUM == otherTrait.REG_NUM;
}

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class HighLowPart { LOWEST, HIGHEST };
enum class HistogramsBinType { BIN0, BIN1, BIN2, BIN3, BIN4, BIN5, BIN6, BIN7 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };

enum class LoadDist {
    DIST_NORM,
    DIST_BRC_B8,
    DIST_BRC_B16,
    DIST_BRC_B32,
    DIST_US_B8 = 6,
    DIST_US_B16,
    DIST_DS_B8,
    DIST_DS_B16,
    DIST_BDINTLV,
    DIST_DINTLV_B8,
    DIST_DINTLV_B16,
    DIST_UNPACK_B8,
    DIST_UNPACK_B16,
    DIST_BLK,
    DIST_E2B_B16,
    DIST_E2B_B32,
    DIST_UNPACK_B32,
    DIST_DINTLV_B32,
    DIST_UNPACK4_B8,
    DIST_SPLT4CHN_B8,
    DIST_SPLT2CHN_B8,
    DIST_SPLT2CHN_B16,
};

enum class StoreDist {
    DIST_NORM_B8,
    DIST_NORM_B16,
    DIST_NORM_B32,
    DIST_FIRST_ELEMENT_B8,
    DIST_FIRST_ELEMENT_B16,
    DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16,
    DIST_PACK_B32,
    DIST_INTLV_B8,
    DIST_INTLV_B16,
    DIST_PACK_B64,
    DIST_INTLV_B32,
    DIST_PACK4_B32,
    DIST_MRG4CHN_B8,
    DIST_MRG2CHN_B8,
    DIST_MRG2CHN_B16,
    DIST_NORM,
};

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait = {};

template <typename Algo>
struct SpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    Algo algo = Algo::INTRINSIC;
};
// Division and square roots are correctly rounded here, which is all that precisionMode asks for.
template <typename Algo>
struct PreciseMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    Algo algo = Algo::INTRINSIC;
};
using ExpSpecificMode = SpecificMode<ExpAlgo>;
using LnSpecificMode = SpecificMode<LnAlgo>;
using LogSpecificMode = SpecificMode<LogAlgo>;
using Log2SpecificMode = SpecificMode<Log2Algo>;
using Log10SpecificMode = SpecificMode<Log10Algo>;
using DivSpecificMode = PreciseMode<DivAlgo>;
using SqrtSpecificMode = PreciseMode<SqrtAlgo>;

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC
