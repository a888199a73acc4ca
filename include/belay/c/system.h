// The C API's start of a kernel, and its system variables.
#pragma once

#include "belay/c/types.h"

namespace belay::c_api {

// On a vector core: turns atomic copies off, and every lane of the mask on.
void asc_init();

BELAY_C_CALL(int64_t, asc_get_block_idx, (), get_block_idx())
BELAY_C_CALL(int64_t, asc_get_block_num, (), get_block_num())
BELAY_C_CALL(int64_t, asc_get_sub_block_id, (), get_subblockid())
BELAY_C_CALL(int64_t, asc_get_sub_block_num, (), get_subblockdim())
BELAY_C_CALL(int64_t, asc_get_core_id, (), get_coreid())
BELAY_C_CALL(int64_t, asc_get_system_cycle, (), get_sys_cnt())
BELAY_C_CALL(int64_t, asc_get_program_counter, (), get_pc())
BELAY_C_CALL(int64_t, asc_get_ctrl, (), get_ctrl())
BELAY_C_CALL(void, asc_set_ctrl, (uint64_t config), set_ctrl(config))
BELAY_C_CALL(int64_t, asc_get_squeeze_status, (), get_ar())
BELAY_C_CALL(int64_t, asc_get_ar_spr, (), get_ar())
void asc_get_arch_ver(uint32_t& version);
void asc_set_ffts_base_addr(uint64_t address);
int64_t asc_get_ffts_base_addr();

constexpr uint64_t asc_get_phy_buf_addr(uint64_t offset) { return get_imm(offset); }

// The bytes of a vector register.
template <int bytes = 256>
constexpr int64_t asc_get_vf_len() {
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 2201
    static_assert(bytes == 0, "asc_get_vf_len does not exist on dav-2201, which has no vector registers");
#endif
    return bytes;
}

// These builtins refuse the call.
BELAY_C_CALL(int64_t, asc_get_status, (), get_status())
BELAY_C_CALL(uint64_t, asc_get_overflow_status, (), get_overflow_status())
BELAY_C_CALL(int64_t, asc_get_phy_stack_base, (), get_stack_phy_base())
BELAY_C_CALL(int64_t, asc_get_sys_virtual_base, (), get_sys_va_base())
BELAY_C_CALL(int64_t, asc_get_smmu_tag_version, (), get_smmu_tag_ver())

}  // namespace belay::c_api
