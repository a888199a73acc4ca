#include "belay/c/sync.h"

#include "api/builtin/scope.h"
#include "belay/ascendc/cross_core.h"

namespace belay::c_api {
namespace {

using api::BuiltinScope;
using api::Dav3510Scope;

enum Party : uint8_t { kAllOfAKind, kVectorsOfBlock, kWholeBlock };

void arriveWith(const BuiltinScope& /*scope*/, Party party, pipe_t pipe, int64_t id) {
    device::setCrossCoreFlag(party, pipe, static_cast<uint32_t>(id));
}

void awaitArrivals(const BuiltinScope& /*scope*/, pipe_t pipe, int64_t id) {
    BuiltinScope::core().arch().crossCoreWaitPerPipe ? wait_flag_dev(pipe, id) : wait_flag_dev(id);
}

void finishCopies(const BuiltinScope& /*scope*/, pipe_t pipe, pipe_t otherCopies, int id) {
    for (const pipe_t waiter : {otherCopies, PIPE_V}) set_flag(pipe, waiter, id);
    for (const pipe_t waiter : {otherCopies, PIPE_V}) wait_flag(pipe, waiter, id);
    pipe_barrier(pipe);
}

void barrierOf(const BuiltinScope& /*scope*/, pipe_t pipe) { device::pipeBarrier(pipe); }

}  // namespace

void asc_sync_notify(pipe_t source, pipe_t destination, int32_t id) {
    const BuiltinScope scope(__func__);
    set_flag(source, destination, id);
}

void asc_sync_wait(pipe_t source, pipe_t destination, int32_t id) {
    const BuiltinScope scope(__func__);
    wait_flag(source, destination, id);
}

void asc_sync_data_barrier(mem_dsb_t scope) {
    const BuiltinScope call(__func__);
    dsb(scope);
}

void asc_sync_pipe(pipe_t pipe) { barrierOf(BuiltinScope(__func__), pipe); }
void asc_sync() { barrierOf(BuiltinScope(__func__), PIPE_ALL); }
void asc_sync_vec() { barrierOf(BuiltinScope(__func__), PIPE_ALL); }
void asc_sync_mte2(int id) { finishCopies(BuiltinScope(__func__), PIPE_MTE2, PIPE_MTE3, id); }
void asc_sync_mte3(int id) { finishCopies(BuiltinScope(__func__), PIPE_MTE3, PIPE_MTE2, id); }

void asc_lock(pipe_t pipe, int64_t id, ascMutexExecuteMode mode) {
    const BuiltinScope scope(__func__);
    get_buf(pipe, id, mode != ASC_LOCK_BLOCK);
}

void asc_unlock(pipe_t pipe, int64_t id, ascMutexExecuteMode mode) {
    const BuiltinScope scope(__func__);
    rls_buf(pipe, id, mode != ASC_LOCK_BLOCK);
}

void asc_sync_inter_arrive(pipe_t pipe, int64_t id) { arriveWith(BuiltinScope(__func__), kAllOfAKind, pipe, id); }
void asc_sync_subblock_arrive(pipe_t pipe, int64_t id) {
    arriveWith(BuiltinScope(__func__), kVectorsOfBlock, pipe, id);
}
void asc_sync_block_arrive(pipe_t pipe, int64_t id) { arriveWith(BuiltinScope(__func__), kWholeBlock, pipe, id); }
void asc_sync_inter_wait(pipe_t pipe, int64_t id) { awaitArrivals(BuiltinScope(__func__), pipe, id); }
void asc_sync_subblock_wait(pipe_t pipe, int64_t id) { awaitArrivals(BuiltinScope(__func__), pipe, id); }
void asc_sync_block_wait(pipe_t pipe, int64_t id) { awaitArrivals(BuiltinScope(__func__), pipe, id); }

void asc_sync_intra_arrive(pipe_t pipe, int64_t id) {
    const Dav3510Scope scope(__func__);
    set_intra_block(pipe, id);
}

void asc_sync_intra_wait(pipe_t pipe, int64_t id) {
    const Dav3510Scope scope(__func__);
    wait_intra_block(pipe, id);
}

}  // namespace belay::c_api
