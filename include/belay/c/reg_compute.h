// The C API's calls that compute on registers and masks. Lanes that are off become zero, except in asc_copy.
#pragma once

#include "belay/c/reg_types.h"

namespace belay::device {

template <bool isSigned, typename Signed>
using IntegerVector = Vector<std::conditional_t<isSigned, Signed, std::make_unsigned_t<Signed>>>;
template <typename R, typename T = LaneOf<R>>
using SumOf = std::conditional_t<std::is_integral_v<T>, IntegerVector<std::is_signed_v<T>, int32_t>, Vector<T>>;
template <typename R>
using PackedOf = std::conditional_t<sizeof(LaneOf<R>) == 2, vector_u8, vector_u16>;
template <typename R, typename T = LaneOf<R>>
using UnpackedOf = IntegerVector<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 1, int16_t, int32_t>>;

}  // namespace belay::device

namespace belay::c_api {

// clang-format off
#define BELAY_SOURCE const BELAY_C_VECTOR&
#define BELAY_MASK const vector_bool&
#define BELAY_STEP(op) device::step<device::RegisterOp::op>

#define BELAY_UNARY_AS(Head, name, current, op, types, options)                                                     \
    Head(name, current)(R& dst, BELAY_SOURCE src, BELAY_MASK mask) {                                                \
        BELAY_C_TAKES(name, types);                                                                                 \
        BELAY_STEP(op)(#name, options, dst, &src, nullptr, &mask);                                                  \
    }
#define BELAY_UNARY(name, op, types) BELAY_UNARY_AS(BELAY_C_REG_NEW, name, , op, types, {})
#define BELAY_BINARY(name, op, types)                                                                               \
    BELAY_C_REG(name)(R& dst, BELAY_SOURCE src0, BELAY_SOURCE src1, BELAY_MASK mask) {                              \
        BELAY_C_TAKES(name, types);                                                                                 \
        BELAY_STEP(op)(#name, {}, dst, &src0, &src1, &mask);                                                        \
    }
#define BELAY_WITH_SCALAR(name, op, types, Scalar)                                                                  \
    BELAY_C_REG(name)(R& dst, BELAY_SOURCE src, Scalar value, BELAY_MASK mask) {                                    \
        BELAY_C_TAKES(name, types);                                                                                 \
        BELAY_STEP(op)(#name, {}, dst, &src, nullptr, &mask, scalarBits(value));                                    \
    }
#define BELAY_SHIFTS(name, op)                                                                                      \
    BELAY_WITH_SCALAR(name##_scalar, op, kIntegers, int16_t)                                                        \
    BELAY_C_REG(name)(R& dst, BELAY_SOURCE src,                                                                     \
                      const device::Vector<std::make_signed_t<BELAY_C_LANE>>& places, BELAY_MASK mask) {            \
        BELAY_C_TAKES(name, kIntegers);                                                                             \
        BELAY_STEP(op##Each)(#name, {}, dst, &src, &places, &mask);                                                 \
    }
#define BELAY_CARRIES(name, op)                                                                                     \
    BELAY_C_REG(name)(vector_bool& carry, R& dst, BELAY_SOURCE src0, BELAY_SOURCE src1, BELAY_MASK mask) {          \
        BELAY_C_TAKES(name, kWords);                                                                                \
        BELAY_STEP(op##Carry)(#name, {}, dst, &src0, &src1, &mask, 0, &carry);                                      \
    }                                                                                                               \
    BELAY_C_REG(name##c)(vector_bool& carry, R& dst, BELAY_SOURCE src0, BELAY_SOURCE src1,                          \
                         BELAY_MASK carry_src, BELAY_MASK mask) {                                                   \
        BELAY_C_TAKES(name##c, kWords);                                                                             \
        BELAY_STEP(op##C)(#name "c", {}, dst, &src0, &src1, &mask, 0, &carry, &carry_src);                          \
    }
#define BELAY_COMPARISONS(name, test, types)                                                                        \
    BELAY_C_REG(name)(vector_bool& dst, const R& src0, BELAY_SOURCE src1, BELAY_MASK mask) {                        \
        BELAY_C_TAKES(name, types);                                                                                 \
        BELAY_STEP(Compare)(#name, modes(AscendC::CMPMODE::test), dst, &src0, &src1, &mask);                        \
    }                                                                                                               \
    BELAY_C_REG(name##_scalar)(vector_bool& dst, const R& src, BELAY_C_LANE value, BELAY_MASK mask) {               \
        BELAY_C_TAKES(name##_scalar, kNumbers);                                                                     \
        BELAY_STEP(Compares)(#name "_scalar", modes(AscendC::CMPMODE::test), dst, &src, nullptr, &mask,             \
                             scalarBits(value));                                                                    \
    }
// Sums of 16-bit integers have 32 bits.
#define BELAY_SUM(name, op)                                                                                         \
    BELAY_C_REG(name)(device::SumOf<R>& dst, const R& src, BELAY_MASK mask) {                                       \
        BELAY_C_TAKES(name, kSummable);                                                                             \
        BELAY_STEP(op)(#name, {}, dst, &src, nullptr, &mask);                                                       \
    }
#define BELAY_SHUFFLE(name, op)                                                                                     \
    BELAY_C_REG(name)(R& dst0, BELAY_C_VECTOR& dst1, BELAY_SOURCE src0, BELAY_SOURCE src1) {                        \
        BELAY_C_TAKES(name, kElements);                                                                             \
        BELAY_STEP(op)(#name, {}, dst0, &src0, &src1, nullptr, 0, &dst1);                                           \
    }
#define BELAY_COUNTING(name, order)                                                                                 \
    BELAY_C_REG(name)(R& dst, BELAY_C_LANE value) {                                                                 \
        BELAY_C_TAKES(name, kSigned);                                                                               \
        BELAY_STEP(Arange)(#name, modes(order), dst, kNoSource<R>, nullptr, nullptr, scalarBits(value));            \
    }
#define BELAY_PACK(Head, name, current, types, part)                                                                \
    Head(name, current)(device::PackedOf<R>& dst, const R& src) {                                                   \
        BELAY_C_TAKES(name, types);                                                                                 \
        BELAY_STEP(Pack)(#name, modes(HighLowPart::part), dst, &src, nullptr, nullptr);                             \
    }
#define BELAY_UNPACK(name, part)                                                                                    \
    BELAY_C_REG(name)(device::UnpackedOf<R>& dst, const R& src) {                                                   \
        BELAY_C_TAKES(name, kBytes | kShorts);                                                                      \
        BELAY_STEP(UnPack)(#name, modes(HighLowPart::part), dst, &src, nullptr, nullptr);                           \
    }
#define BELAY_HISTOGRAM(name, bin, type)                                                                            \
    BELAY_REG_CALL void name(vector_uint16_t& dst, const vector_uint8_t& src, BELAY_MASK mask) {                    \
        BELAY_STEP(Histograms)(#name, device::modes(bin, AscendC::Reg::HistogramsType::type), dst,                  \
                               &src, nullptr, &mask);                                                               \
    }
#define BELAY_EXP_SUB(name, Source, part)                                                                           \
    BELAY_REG_CALL void name(vector_float& dst, const Source& src0, const Source& src1, BELAY_MASK mask) {          \
        BELAY_STEP(ExpSub)(#name, device::modes(0, part), dst, &src0, &src1, &mask);                                \
    }
#define BELAY_SCALE_TO_HALF(name, part)                                                                             \
    BELAY_REG_CALL void name(vector_half& dst, const vector_float& src, float value, BELAY_MASK mask) {             \
        BELAY_STEP(MulsCast)(#name, device::modes(0, part), dst, &src, nullptr, &mask,                              \
                             device::scalarBits(value));                                                            \
    }

BELAY_UNARY(asc_abs, Abs, kSigned)
BELAY_UNARY(asc_exp, Exp, kReals)
BELAY_UNARY(asc_ln, Ln, kReals)
BELAY_UNARY(asc_neg, Neg, kSigned)
BELAY_UNARY(asc_not, Not, kIntegers | kReals)
BELAY_UNARY(asc_relu, Relu, kReals | kInt32)
BELAY_UNARY(asc_sqrt, Sqrt, kReals)

BELAY_BINARY(asc_abs_sub, AbsSub, kReals)
BELAY_BINARY(asc_add, Add, kNumbers)
BELAY_BINARY(asc_and, And, kNumbers | kFloat8)
BELAY_BINARY(asc_div, Div, kSummable)
BELAY_BINARY(asc_madd, MulDstAdd, kReals)
BELAY_BINARY(asc_max, Max, kNumbers)
BELAY_BINARY(asc_min, Min, kNumbers)
BELAY_BINARY(asc_mul, Mul, kSummable | kBFloat16)
BELAY_BINARY(asc_or, Or, kIntegers | kReals)
BELAY_BINARY(asc_prelu, Prelu, kReals)
BELAY_BINARY(asc_select, Select, kNumbers | kFloat8 | kHiFloat8)
BELAY_BINARY(asc_sub, Sub, kNumbers)
BELAY_BINARY(asc_xor, Xor, kIntegers)

BELAY_WITH_SCALAR(asc_add_scalar, Adds, kNumbers, BELAY_C_LANE)
BELAY_WITH_SCALAR(asc_axpy, Axpy, kReals, BELAY_C_LANE)
BELAY_WITH_SCALAR(asc_leakyrelu, LeakyRelu, kReals, BELAY_C_LANE)
BELAY_WITH_SCALAR(asc_max_scalar, Maxs, kNumbers, BELAY_C_LANE)
BELAY_WITH_SCALAR(asc_min_scalar, Mins, kIntegers | kReals, BELAY_C_LANE)
BELAY_WITH_SCALAR(asc_mul_scalar, Muls, kSummable, BELAY_C_LANE)
BELAY_SHIFTS(asc_shiftleft, ShiftLeft)
BELAY_SHIFTS(asc_shiftright, ShiftRight)
BELAY_CARRIES(asc_add, Add)
BELAY_CARRIES(asc_sub, Sub)

BELAY_EXP_SUB(asc_exp_sub, vector_half, PART_EVEN)
BELAY_EXP_SUB(asc_exp_sub, vector_float, PART_EVEN)
BELAY_EXP_SUB(asc_exp_sub_v2, vector_half, PART_ODD)
[[deprecated("use asc_exp_sub")]] BELAY_EXP_SUB(asc_exp_sub_v2, vector_float, PART_ODD)
BELAY_SCALE_TO_HALF(asc_muls, PART_EVEN)
BELAY_SCALE_TO_HALF(asc_muls_v2, PART_ODD)

BELAY_COMPARISONS(asc_eq, EQ, kNumbers)
BELAY_COMPARISONS(asc_ne, NE, kIntegers | kReals)
BELAY_COMPARISONS(asc_lt, LT, kNumbers)
BELAY_COMPARISONS(asc_le, LE, kNumbers)
BELAY_COMPARISONS(asc_gt, GT, kNumbers)
BELAY_COMPARISONS(asc_ge, GE, kNumbers)

BELAY_SUM(asc_reduce_sum, ReduceSum)
BELAY_SUM(asc_reduce_sum_datablock, BlockSum)
BELAY_UNARY(asc_reduce_max, ReduceMax, kSummable)
BELAY_UNARY(asc_reduce_min, ReduceMin, kSummable)
BELAY_UNARY(asc_reduce_max_datablock, BlockMax, kSummable)
BELAY_UNARY(asc_reduce_min_datablock, BlockMin, kSummable)
BELAY_UNARY(asc_pair_reduce_sum, PairSum, kReals)
BELAY_HISTOGRAM(asc_frequency_histogram_bin0, Bin_N0, FREQUENCY)
BELAY_HISTOGRAM(asc_frequency_histogram_bin1, Bin_N1, FREQUENCY)
BELAY_HISTOGRAM(asc_cumulative_histogram_bin0, Bin_N0, ACCUMULATE)
BELAY_HISTOGRAM(asc_cumulative_histogram_bin1, Bin_N1, ACCUMULATE)

BELAY_UNARY_AS(BELAY_C_REG_NEW, asc_copy, , Move, kNumbers, merging(MODE_MERGING))
BELAY_UNARY(asc_duplicate, Duplicate, kNumbers | kFloat8)
BELAY_UNARY(asc_squeeze, Squeeze, kElements)
BELAY_UNARY_AS(BELAY_C_REG_NEW, asc_squeeze_with_status, , Squeeze, kElements, modes(MODE_STORED))
BELAY_UNARY_AS(BELAY_C_REG_OLD, asc_squeeze_v2, asc_squeeze_with_status, Squeeze, kElements, modes(MODE_STORED))
BELAY_COUNTING(asc_arange, INC_ORDER)
BELAY_COUNTING(asc_arange_descend, DEC_ORDER)
BELAY_SHUFFLE(asc_intlv, Interleave)
BELAY_SHUFFLE(asc_deintlv, DeInterleave)
BELAY_PACK(BELAY_C_REG_NEW, asc_pack_to_low, , kPackable, LOWEST)
BELAY_PACK(BELAY_C_REG_NEW, asc_pack_to_high, , kPackable, HIGHEST)
BELAY_PACK(BELAY_C_REG_OLD, asc_pack, asc_pack_to_low, kShorts | kWords, LOWEST)
BELAY_PACK(BELAY_C_REG_OLD, asc_pack_v2, asc_pack_to_high, kShorts | kWords, HIGHEST)
BELAY_UNPACK(asc_unpack_lower, LOWEST)
BELAY_UNPACK(asc_unpack_upper, HIGHEST)

BELAY_C_REG(asc_mull)(R& low, BELAY_C_VECTOR& high, BELAY_SOURCE src0, BELAY_SOURCE src1, BELAY_MASK mask) {
    BELAY_C_TAKES(asc_mull, kWords);
    BELAY_STEP(Mull)("asc_mull", {}, low, &src0, &src1, &mask, 0, &high);
}
BELAY_C_REG(asc_duplicate_scalar)(R& dst, BELAY_C_LANE value) {
    BELAY_C_TAKES(asc_duplicate_scalar, kNumbers | kFloat8 | kScales);
    BELAY_STEP(Duplicate)("asc_duplicate_scalar", {}, dst, kNoSource<R>, nullptr, nullptr, scalarBits(value));
}
BELAY_C_REG(asc_duplicate_scalar)(R& dst, BELAY_C_LANE value, BELAY_MASK mask) {
    BELAY_C_TAKES(asc_duplicate_scalar, kNumbers | kFloat8);
    BELAY_STEP(Duplicate)("asc_duplicate_scalar", {}, dst, kNoSource<R>, nullptr, &mask, scalarBits(value));
}
BELAY_C_REG(asc_unsqueeze)(R& dst, BELAY_MASK mask) {
    BELAY_C_TAKES(asc_unsqueeze, kIntegers);
    BELAY_STEP(Unsqueeze)("asc_unsqueeze", {}, dst, kNoSource<R>, nullptr, &mask);
}
BELAY_C_REG(asc_copy)(vector_bool& dst, const R& src, int16_t part) {
    BELAY_C_TAKES(asc_copy, kPackable);
    BELAY_STEP(MaskFromRegister)("asc_copy", {}, dst, &src, nullptr, nullptr, part);
}

#define BELAY_MASK_UNARY(name, op)                                                                                  \
    BELAY_REG_CALL void name(vector_bool& dst, BELAY_MASK src, BELAY_MASK mask) {                                   \
        BELAY_STEP(op)(#name, {}, dst, &src, nullptr, &mask);                                                       \
    }
#define BELAY_MASK_BINARY(name, op)                                                                                 \
    BELAY_REG_CALL void name(vector_bool& dst, BELAY_MASK src0, BELAY_MASK src1, BELAY_MASK mask) {                 \
        BELAY_STEP(op)(#name, {}, dst, &src0, &src1, &mask);                                                        \
    }
#define BELAY_WHOLE_MASK(name, op, part)                                                                            \
    BELAY_REG_CALL void name(vector_bool& dst, BELAY_MASK src) {                                                    \
        BELAY_STEP(op)(#name, device::modes(part), dst, &src, nullptr, nullptr);                                    \
    }
#define BELAY_MASK_SHUFFLE(name, op, T)                                                                             \
    BELAY_REG_CALL void name(vector_bool& dst0, vector_bool& dst1, BELAY_MASK src0, BELAY_MASK src1) {              \
        device::maskStep<T>(#name, device::RegisterOp::op, 0, dst0, &dst1, &src0, &src1);                           \
    }
#define BELAY_BY_WIDTH(bits)                                                                                        \
    BELAY_REG_CALL vector_bool asc_create_mask_b##bits(AscendC::Reg::MaskPattern pattern) {                         \
        return device::newMask<uint##bits##_t>("asc_create_mask_b" #bits,                                           \
            device::RegisterOp::CreateMask, static_cast<uint64_t>(pattern));                                        \
    }                                                                                                               \
    BELAY_REG_CALL vector_bool asc_update_mask_b##bits(uint32_t& count) {                                           \
        return device::countedMask<uint##bits##_t>("asc_update_mask_b" #bits, count);                               \
    }                                                                                                               \
    BELAY_MASK_SHUFFLE(asc_intlv_b##bits, MaskInterleave, uint##bits##_t)                                           \
    BELAY_MASK_SHUFFLE(asc_deintlv_b##bits, MaskDeInterleave, uint##bits##_t)                                       \
    BELAY_REG_ADDRESS(asc_update_addr_reg_b##bits, sizeof(uint##bits##_t))                                          \
    [[deprecated("use asc_update_addr_reg_b" #bits)]]                                                               \
    BELAY_REG_ADDRESS(asc_create_iter_reg_b##bits, sizeof(uint##bits##_t))

BELAY_MASK_UNARY(asc_copy, MaskMove)
BELAY_MASK_UNARY(asc_not, MaskNot)
BELAY_MASK_BINARY(asc_and, MaskAnd)
BELAY_MASK_BINARY(asc_or, MaskOr)
BELAY_MASK_BINARY(asc_xor, MaskXor)
BELAY_MASK_BINARY(asc_select, MaskSelect)
BELAY_WHOLE_MASK(asc_copy, MaskMove, 0)
BELAY_WHOLE_MASK(asc_pack_to_low, MaskPack, POS_LOWEST)
BELAY_WHOLE_MASK(asc_pack_to_high, MaskPack, POS_HIGHEST)
[[deprecated("use asc_pack_to_low")]] BELAY_WHOLE_MASK(asc_pack, MaskPack, POS_LOWEST)
[[deprecated("use asc_pack_to_high")]] BELAY_WHOLE_MASK(asc_pack_v2, MaskPack, POS_HIGHEST)
BELAY_WHOLE_MASK(asc_unpack_lower, MaskUnPack, POS_LOWEST)
BELAY_WHOLE_MASK(asc_unpack_upper, MaskUnPack, POS_HIGHEST)
BELAY_BY_WIDTH(8)
BELAY_BY_WIDTH(16)
BELAY_BY_WIDTH(32)

BELAY_REG_CALL void asc_mem_bar(device::Barrier kind) { device::barrierStep("asc_mem_bar", kind); }
BELAY_REG_CALL void asc_clear_ar_spr() { device::clearSqueezedBytes("asc_clear_ar_spr"); }
// clang-format on

#undef BELAY_BY_WIDTH
#undef BELAY_MASK_SHUFFLE
#undef BELAY_WHOLE_MASK
#undef BELAY_MASK_BINARY
#undef BELAY_MASK_UNARY
#undef BELAY_SCALE_TO_HALF
#undef BELAY_EXP_SUB
#undef BELAY_HISTOGRAM
#undef BELAY_UNPACK
#undef BELAY_PACK
#undef BELAY_COUNTING
#undef BELAY_SHUFFLE
#undef BELAY_SUM
#undef BELAY_COMPARISONS
#undef BELAY_CARRIES
#undef BELAY_SHIFTS
#undef BELAY_WITH_SCALAR
#undef BELAY_BINARY
#undef BELAY_UNARY
#undef BELAY_UNARY_AS
#undef BELAY_STEP
#undef BELAY_MASK
#undef BELAY_SOURCE

}  // namespace belay::c_api
