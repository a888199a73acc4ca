// The constants that the register builtins take.
#pragma once

#include "belay/ascendc/builtin.h"
#include "belay/reg/named_call.h"

namespace belay::device {

struct PostUpdate {};

// Registers and masks have a plain distribution of the same name.
struct PlainDistribution {
    constexpr operator LoadDist() const { return LoadDist::DIST_NORM; }
    constexpr operator MaskDist() const { return MaskDist::DIST_NORM; }
};

}  // namespace belay::device

namespace belay::builtin {

#define BELAY_MODE(name, value) inline constexpr auto name = AscendC::value;
#define BELAY_PATTERN(name) BELAY_MODE(PAT_##name, Reg::MaskPattern::name)
#define BELAY_LOAD(name) BELAY_MODE(name, Reg::LoadDist::DIST_##name)
#define BELAY_STORE(name) BELAY_MODE(name, Reg::StoreDist::DIST_##name)
#define BELAY_BARRIER(name, earlier, later) \
    inline constexpr device::Barrier name = {AscendC::Reg::MemType::earlier, AscendC::Reg::MemType::later};

// clang-format off
BELAY_PATTERN(ALL) BELAY_PATTERN(ALLF) BELAY_PATTERN(H) BELAY_PATTERN(Q) BELAY_PATTERN(M3) BELAY_PATTERN(M4)
BELAY_PATTERN(VL1) BELAY_PATTERN(VL2) BELAY_PATTERN(VL3) BELAY_PATTERN(VL4) BELAY_PATTERN(VL8) BELAY_PATTERN(VL16)
BELAY_PATTERN(VL32) BELAY_PATTERN(VL64) BELAY_PATTERN(VL128)
BELAY_LOAD(BRC_B8) BELAY_LOAD(BRC_B16) BELAY_LOAD(BRC_B32) BELAY_LOAD(US_B8) BELAY_LOAD(US_B16) BELAY_LOAD(DS_B8)
BELAY_LOAD(DS_B16) BELAY_LOAD(DINTLV_B8) BELAY_LOAD(DINTLV_B16) BELAY_LOAD(DINTLV_B32) BELAY_LOAD(E2B_B16)
BELAY_LOAD(E2B_B32)
BELAY_STORE(NORM_B8) BELAY_STORE(NORM_B16) BELAY_STORE(NORM_B32) BELAY_STORE(INTLV_B8) BELAY_STORE(INTLV_B16)
BELAY_STORE(INTLV_B32)
    // clang-format on
    BELAY_MODE(UNPK_B8, Reg::LoadDist::DIST_UNPACK_B8) BELAY_MODE(UNPK_B16, Reg::LoadDist::DIST_UNPACK_B16)
        BELAY_MODE(UNPK_B32, Reg::LoadDist::DIST_UNPACK_B32) BELAY_MODE(UNPK4_B8, Reg::LoadDist::DIST_UNPACK4_B8)
            BELAY_MODE(ONEPT_B8, Reg::StoreDist::DIST_FIRST_ELEMENT_B8)
                BELAY_MODE(ONEPT_B16, Reg::StoreDist::DIST_FIRST_ELEMENT_B16) BELAY_MODE(
                    ONEPT_B32, Reg::StoreDist::DIST_FIRST_ELEMENT_B32) BELAY_MODE(PK_B16, Reg::StoreDist::DIST_PACK_B16)
                    BELAY_MODE(PK_B32, Reg::StoreDist::DIST_PACK_B32) BELAY_MODE(PK_B64, Reg::StoreDist::DIST_PACK_B64)
                        BELAY_MODE(PK4_B32,
                                   Reg::StoreDist::DIST_PACK4_B32) inline constexpr device::PostUpdate POST_UPDATE = {};

BELAY_MODE(MODE_UNKNOWN, Reg::MaskMergeMode::UNKNOWN)
BELAY_MODE(MODE_MERGING, Reg::MaskMergeMode::MERGING)
BELAY_MODE(MODE_ZEROING, Reg::MaskMergeMode::ZEROING)
BELAY_MODE(MODE_NO_STORED, Reg::GatherMaskMode::NO_STORE_REG)
BELAY_MODE(MODE_STORED, Reg::GatherMaskMode::STORE_REG)
BELAY_MODE(POS_LOWEST, Reg::HighLowPart::LOWEST)
BELAY_MODE(POS_HIGHEST, Reg::HighLowPart::HIGHEST)
BELAY_MODE(INC_ORDER, Reg::IndexOrder::INCREASE_ORDER)
BELAY_MODE(DEC_ORDER, Reg::IndexOrder::DECREASE_ORDER)
BELAY_MODE(Bin_N0, Reg::HistogramsBinType::BIN0)
BELAY_MODE(Bin_N1, Reg::HistogramsBinType::BIN1)
BELAY_MODE(SPR_AR, SpecialPurposeReg::AR)

BELAY_MODE(ROUND_R, RoundMode::CAST_RINT)
BELAY_MODE(ROUND_A, RoundMode::CAST_ROUND)
BELAY_MODE(ROUND_F, RoundMode::CAST_FLOOR)
BELAY_MODE(ROUND_C, RoundMode::CAST_CEIL)
BELAY_MODE(ROUND_Z, RoundMode::CAST_TRUNC)
BELAY_MODE(ROUND_O, RoundMode::CAST_ODD)
BELAY_MODE(ROUND_H, RoundMode::CAST_HYBRID)
BELAY_MODE(RS_DISABLE, Reg::SatMode::NO_SAT)
BELAY_MODE(RS_ENABLE, Reg::SatMode::SAT)
BELAY_MODE(PART_EVEN, Reg::RegLayout::ZERO)
BELAY_MODE(PART_ODD, Reg::RegLayout::ONE)
BELAY_MODE(PART_P0, Reg::RegLayout::ZERO)
BELAY_MODE(PART_P1, Reg::RegLayout::ONE)
BELAY_MODE(PART_P2, Reg::RegLayout::TWO)
BELAY_MODE(PART_P3, Reg::RegLayout::THREE)

BELAY_BARRIER(VV_ALL, VEC_ALL, VEC_ALL)
BELAY_BARRIER(VST_VLD, VEC_STORE, VEC_LOAD)
BELAY_BARRIER(VLD_VST, VEC_LOAD, VEC_STORE)
BELAY_BARRIER(VST_VST, VEC_STORE, VEC_STORE)
BELAY_BARRIER(VS_ALL, VEC_ALL, SCALAR_ALL)
BELAY_BARRIER(VST_LD, VEC_STORE, SCALAR_LOAD)
BELAY_BARRIER(VLD_ST, VEC_LOAD, SCALAR_STORE)
BELAY_BARRIER(VST_ST, VEC_STORE, SCALAR_STORE)
BELAY_BARRIER(SV_ALL, SCALAR_ALL, VEC_ALL)
BELAY_BARRIER(ST_VLD, SCALAR_STORE, VEC_LOAD)
BELAY_BARRIER(LD_VST, SCALAR_LOAD, VEC_STORE)
BELAY_BARRIER(ST_VST, SCALAR_STORE, VEC_STORE)
BELAY_BARRIER(SS_ALL, SCALAR_ALL, SCALAR_ALL)
BELAY_BARRIER(ST_LD, SCALAR_STORE, SCALAR_LOAD)
BELAY_BARRIER(LD_ST, SCALAR_LOAD, SCALAR_STORE)
BELAY_BARRIER(ST_ST, SCALAR_STORE, SCALAR_STORE)

// A program for an older chip may have its own use for names as short as these.
#if !defined(__NPU_ARCH__) || __NPU_ARCH__ >= 3510
inline constexpr device::PlainDistribution NORM = {};
BELAY_LOAD(BLK)
BELAY_MODE(US, Reg::MaskDist::DIST_US)
BELAY_MODE(DS, Reg::MaskDist::DIST_DS)
BELAY_MODE(PK, Reg::MaskDist::DIST_PACK)
BELAY_MODE(LOWER, Reg::HighLowPart::LOWEST)
BELAY_MODE(HIGHER, Reg::HighLowPart::HIGHEST)
#endif

#undef BELAY_BARRIER
#undef BELAY_STORE
#undef BELAY_LOAD
#undef BELAY_PATTERN
#undef BELAY_MODE

}  // namespace belay::builtin
