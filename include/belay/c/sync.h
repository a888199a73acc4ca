// The C API's ordering of pipes and of cores. Auto-sync does not see pointers, so a kernel states all of it.
#pragma once

#include "belay/c/types.h"

namespace belay::c_api {

void asc_sync_notify(pipe_t source, pipe_t destination, int32_t id);
void asc_sync_wait(pipe_t source, pipe_t destination, int32_t id);
void asc_sync_pipe(pipe_t pipe);
void asc_sync_data_barrier(mem_dsb_t scope);
// Both wait for every pipe.
void asc_sync();
void asc_sync_vec();
// That pipe, V and the other pipe of copies wait for its work so far.
void asc_sync_mte2(int id);
void asc_sync_mte3(int id);

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };
void asc_lock(pipe_t pipe, int64_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK);
void asc_unlock(pipe_t pipe, int64_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK);

// Between all cores of a kind (inter), the vector cores of a block (subblock), its cube core and all of those (block),
// or that core and one of them (intra). On dav-2201 a wait stops the scalar unit, whatever the pipe.
BELAY_ON_EITHER void asc_sync_inter_arrive(pipe_t pipe, int64_t id);
BELAY_ON_EITHER void asc_sync_inter_wait(pipe_t pipe, int64_t id);
BELAY_ON_EITHER void asc_sync_subblock_arrive(pipe_t pipe, int64_t id);
BELAY_ON_EITHER void asc_sync_subblock_wait(pipe_t pipe, int64_t id);
BELAY_ON_EITHER void asc_sync_block_arrive(pipe_t pipe, int64_t id);
BELAY_ON_EITHER void asc_sync_block_wait(pipe_t pipe, int64_t id);
BELAY_ON_EITHER void asc_sync_intra_arrive(pipe_t pipe, int64_t id);
BELAY_ON_EITHER void asc_sync_intra_wait(pipe_t pipe, int64_t id);

}  // namespace belay::c_api
