// The builtins of the vendor's compiler that work on registers and order pipes. Each is one instruction.
#pragma once

#include "belay/ascendc/mutex.h"
#include "belay/ascendc/operand.h"
#include "belay/ascendc/sync.h"

// Visible everywhere, yet a program may overload these names: `vadd` is a popular one for a kernel.
namespace belay::builtin {}
using namespace belay::builtin;

namespace belay::builtin {

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

// The block is the same for all the cores of a mixed kernel's group, unlike GetBlockIdx.
int64_t get_block_idx();
int64_t get_block_num();
int64_t get_subblockid();
int64_t get_subblockdim();
int64_t get_sys_cnt();
// Among the chip's cores of the caller's kind.
int64_t get_coreid();
// The version is in bits 32 to 43.
int64_t get_arch_ver();
int64_t get_pc();
// The bytes that squeezes have stored.
int64_t get_ar();

// Belay has no such registers, and refuses these.
[[noreturn]] uint64_t get_para_base();
[[noreturn]] int64_t get_status();
[[noreturn]] uint64_t get_overflow_status();
[[noreturn]] int64_t get_stack_phy_base();
[[noreturn]] int64_t get_sys_va_base();
[[noreturn]] int64_t get_smmu_tag_ver();

BELAY_INLINE void set_flag(pipe_t source, pipe_t destination, int32_t id) { device::setFlag(source, destination, id); }
BELAY_INLINE void wait_flag(pipe_t source, pipe_t destination, int32_t id) {
    device::waitFlag(source, destination, id);
}
// A mode of true locks without blocking the pipe.
BELAY_INLINE void get_buf(pipe_t pipe, int64_t id, bool mode) { device::lockMutex("get_buf", pipe, id, !mode); }
BELAY_INLINE void rls_buf(pipe_t pipe, int64_t id, bool mode) { device::unlockMutex("rls_buf", pipe, id, !mode); }
void pipe_barrier(pipe_t pipe);
void dsb(mem_dsb_t scope);
void dcci(device::PointerInto<PointerSpace::Global, PointerSpace::UB> address, uint64_t extent,
          uint64_t target = CACHELINE_OUT);
void dci();

// config is 1, with the mode in bits 4 and 5 and the flag in bits 8 to 11.
BELAY_ON_EITHER void ffts_cross_core_sync(pipe_t pipe, uint64_t config);
BELAY_ON_EITHER void wait_flag_dev(int64_t id);
// dav-3510's wait, which stops one pipe, and its flags of mode 4.
BELAY_ON_EITHER void wait_flag_dev(pipe_t pipe, int64_t id);
BELAY_ON_EITHER void set_intra_block(pipe_t pipe, int64_t id);
BELAY_ON_EITHER void wait_intra_block(pipe_t pipe, int64_t id);
// The address is only kept: Belay's flag unit has no registers to find.
void set_ffts_base_addr(uint64_t address);
int64_t get_ffts_base_addr();

void set_vector_mask(uint64_t high, uint64_t low);
void set_mask_norm();
void set_mask_count();

int64_t get_ctrl();
void set_ctrl(uint64_t value);

// A type turns atomic copies on. The operation is a field of its own, which stays when they are turned off.
void set_atomic_none();
void set_atomic_f32();
void set_atomic_f16();
void set_atomic_bf16();
void set_atomic_s8();
void set_atomic_s16();
void set_atomic_s32();
void set_atomic_add();
void set_atomic_max();
void set_atomic_min();
// As SetStoreAtomicConfig.
void set_st_atomic_cfg(uint64_t config);
int64_t get_st_atomic_cfg();

constexpr uint64_t get_imm(uint64_t value) { return value; }
constexpr uint64_t sbitset0(uint64_t value, int64_t bit) { return value & ~(uint64_t{1} << (bit & 63)); }
constexpr uint64_t sbitset1(uint64_t value, int64_t bit) { return value | uint64_t{1} << (bit & 63); }
constexpr int64_t bcnt1(uint64_t value) { return __builtin_popcountll(value); }
constexpr int64_t bcnt0(uint64_t value) { return bcnt1(~value); }
// The lowest bit of that value, or -1.
constexpr int64_t sff1(uint64_t value) { return __builtin_ffsll(static_cast<int64_t>(value)) - 1; }
constexpr int64_t sff0(uint64_t value) { return sff1(~value); }

}  // namespace belay::builtin
