// What every family of the C API shares: its namespace, its types and its constants.
#pragma once

#include "belay/ascendc/builtin.h"
#include "belay/ascendc/print.h"

namespace belay::c_api {}
using namespace belay::c_api;

using AscendC::int4b_t;

#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_NOT_AIC ASCEND_IS_NOT_AIC
#define ASC_IS_NOT_AIV ASCEND_IS_NOT_AIV

inline constexpr uint32_t C_API_AIC_TYPE = AscendC::AIC;
inline constexpr uint32_t C_API_AIV_TYPE = AscendC::AIV;
inline constexpr uint32_t C_API_MIX_TYPE = AscendC::MIX;
inline constexpr uint16_t ASC_C_API_DATABLOCK_NUM = 8;
inline constexpr uint16_t ASC_C_API_ONE_DATABLOCK_SIZE = 32;
inline constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4;
inline constexpr uint8_t ASC_VDEQ_SIZE = 16;

enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_KEEP = 4,
    NOTALLOC_CLEAN,
    NOTALLOC_DROP,
};
enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_CLEAN = 4
};

// A register as one word or as its fields, with a name for its default in each of the two forms.
#define BELAY_REGISTER(Name, word, value, whole, ...) \
    inline constexpr uint64_t word = value;           \
    union Name {                                      \
        uint64_t config = word;                       \
        __extension__ struct { __VA_ARGS__; };        \
    };                                                \
    inline constexpr Name whole = {}
// clang-format off
BELAY_REGISTER(asc_fill_value_config, ASC_FILL_VALUE_DEFAULT_VALUE, 0, ASC_FILL_VALUE_DEFAULT_CFG,
               uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17);
BELAY_REGISTER(asc_store_atomic_config, ASC_STORE_ATOMIC_DEFAULT_VALUE, 0, ASC_STORE_ATOMIC_DEFAULT_CFG,
               uint64_t atomic_type : 3, atomic_op : 2, reserved1 : 59);
BELAY_REGISTER(asc_set_l0c_copy_params_config, ASC_DEFAULT_SET_L0C_COPY_PARAMS_CONFIG_VALUE, 0,
               ASC_DEFAULT_SET_L0C_COPY_PARAMS_CFG, uint64_t nd_num : 16, src_nd_stride : 16, dst_nd_stride : 16);
BELAY_REGISTER(asc_load3d_v2_config, ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE, 1 << 16, ASC_DEFAULT_LOAD3D_V2_CONFIG,
               uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39);
BELAY_REGISTER(asc_ndim_pad_count_config, ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE, 0, ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG,
               uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count,
                       loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count);
// The register has the width first, though the vendor's header of 9.1 names the height first.
BELAY_REGISTER(asc_l13d_fmatrix_config, ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE, 0, ASC_DEFAULT_L13D_FMATRIX_CONFIG,
               uint16_t l1_width, l1_height;
               uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size);
// clang-format on
#undef BELAY_REGISTER

// Defines a call of the C API that is one or more builtins. They are reported under its name.
#define BELAY_C_CALL(Result, name, parameters, ...)    \
    BELAY_INLINE Result name parameters {              \
        const ::belay::device::Routine routine(#name); \
        return __VA_ARGS__;                            \
    }
