// Flags, queues, synchronisation between cores, the scalar unit, printing, and the compiler's builtins.
#include "belay/ascendc/builtin.h"
#include "belay/ascendc/builtin_copy.h"
#include "belay/ascendc/builtin_cube.h"
#include "belay/ascendc/builtin_vector.h"
#include "belay/ascendc/cache.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/dump.h"
#include "belay/ascendc/pipe.h"
#include "belay/ascendc/print.h"
#include "belay/ascendc/scalar.h"
#include "belay/ascendc/system.h"
#include "belay/ascendc/tensor_list.h"
#include "wild.h"

namespace belay::test {
namespace {

using namespace AscendC;
using namespace device;
using enum ElementType;

// Work that has to wait in its pipe's queue if a wait before it is not satisfied.
void someWork() { copyBytes(ub(0), gm(0), 64); }

void passFlags() {
    const HardEvent event = pick({HardEvent::V_MTE2, HardEvent::MTE3_MTE2, HardEvent::S_MTE2});
    waitFlag(wild(event), 1_w);
    someWork();
    setFlag(wild(event), 1_w);
    setFlag(wildPipe(PIPE_MTE2), wildPipe(PIPE_V), 2_w);
    waitFlag(wildPipe(PIPE_MTE2), wildPipe(PIPE_V), 2_w);
    pipeBarrier(wildPipe(PIPE_V));
    dataBarrier();
}

// The steps of a tile through a queue, any of which may become another.
void stepThrough(QueueState& queue) {
    TBufHandle buffer = nullptr;
    for (uint32_t step = 0; step < 8; ++step) {
        const auto action = static_cast<uint32_t>(draw(step % 4, 3));
        const int32_t lease = wild(kAnyLease);
        if (action == 0) buffer = reinterpret_cast<TBufHandle>(&allocBuffer(queue));
        if (action == 1) enqueueBuffer(queue, queue.kind, buffer, lease);
        if (action == 2)
            buffer = reinterpret_cast<TBufHandle>(&dequeueBuffer(queue, queue.kind.depth == 0 ? buffer : nullptr));
        if (action == 3) freeBuffer(queue, buffer, lease);
        if (action == 4) freeAllEvents(queue);
        if (action == 5) hasIdleBuffer(queue);
        if (action == 6) GetTPipePtr()->Reset();
    }
}

void useQueue() {
    TPipe pipe;
    const bool in = either();
    QueueState queue{
        {wild(in ? TPosition::GM : TPosition::VECOUT), wild(in ? TPosition::VECIN : TPosition::GM), 1_w, 0_w}};
    const uint32_t places[] = {0_w, 1024_w, 2048_w, 1024_w};
    if (choose(4) == 0) {
        initQueueAt(*pipe.pipeState(), queue, 2, places);
    } else {
        initQueue(pipe.pipeState(), nullptr, queue, static_cast<uint8_t>(2_w), 1000_w);
    }
    stepThrough(queue);
}

void meetInWorkspace() {
    const Operand workspace = gm(0, Int32);
    const Operand scratch = ub(0, Int32);
    const uint32_t form = choose(3);
    if (form == 0) syncAllInWorkspace(workspace, scratch, 0_w, 2_w);
    if (form == 1) passToken(workspace, scratch, 0_w, 0_w, 1_w, corePlace().block == 0);
    if (form != 2) return;
    initBlockOrder(workspace, scratch);
    waitPreviousBlock(workspace, scratch);
    notifyNextBlock(workspace, scratch);
}

void printValues() {
    const char* formats[] = {"%d %f %s",       "%5.2x %e %p",  "%*d %s",  "%999999999d",
                             "%.999999999f %", "%lld %llf %n", "%c%%%ll", "%-+ #0"};
    const PrintArgument arguments[] = {static_cast<int64_t>(5_w), drawReal(1.5), "text"};
    const Message message{formats[draw(0, 3)], arguments, draw(3, 2)};
    either() ? static_cast<void>(printOnCore(message)) : logMessage("INFO", message);
    printTimeStamp(70000_w);
}

void readTensorList() {
    const uint64_t words[] = {56_w, 0x2'0000'0002_w, 3_w, 5_w, 0x1'0000'0002_w, 7_w, 11_w, 0, 0};
    const Operand at = gm(0, Uint64);
    std::memcpy(reinterpret_cast<void*>(at.owner.begin), words, sizeof(words));
    const TensorList list = decodeTensorList(pointerTo(at), wild(UINT32_MAX), wild(UINT32_MAX));
    tensorListData(list, 1_w);
    // The program's array has to be as long as the rank.
    uint64_t shape[8] = {};
    if (list.rank > std::size(shape)) return;
    tensorListShape(list, 1_w, shape);
    extentOf(shape, list.rank, 1_w);
    elementsOf(shape, list.rank);
}

void* inUb(uint32_t slot) { return pointerTo(ub(slot)); }
void* inL1(uint32_t slot) { return pointerTo(l1(slot)); }
void* inGm() { return pointerTo(gm(0)); }

template <typename Pointer = UbPointer>
Pointer typed(const Operand& operand) {
    Pointer pointer(static_cast<const uint8_t*>(pointerTo(operand)));
    pointer.type = operand.type;
    return pointer;
}

BuiltinCall builtinCall() {
    choose(3) == 0 ? set_mask_count() : set_mask_norm();
    set_vector_mask(0_w, 0x3F_w);
    return {"the builtin", 3_w, strides(), strides(), strides()};
}

void computeByBuiltin() {
    const ElementType type = realType();
    const BuiltinCall call = builtinCall();
    const auto dst = typed(ub(0, typeAmong({type})));
    const auto src = typed(ub(2, type));
    const auto other = typed(ub(4, typeAmong({type})));
    const uint32_t form = choose(9);
    if (form == 0) computeBuiltin(pick({VectorOp::Exp, VectorOp::Axpy, VectorOp::Muls}), call, dst, src, 3_w, false);
    if (form == 1) computeBuiltin(pick({VectorOp::Add, VectorOp::MulAddDst}), call, dst, src, other);
    if (form == 2) duplicateBuiltin(call, dst, 3_w);
    if (form == 3) castBuiltin(RoundMode::CAST_RINT, call, typed(ub(0, Int32)), src);
    if (form == 4) dequantizeBuiltin(either(), either(), call, typed(ub(0, Int8)), typed(ub(2, Int16)));
    if (form == 5) compareBuiltin(CMPMODE::LT, call, src, other);
    if (form == 6) compareBuiltin(CMPMODE::GE, call, inUb(0), src, other);
    if (form == 7) compareBuiltin(CMPMODE::EQ, call, inUb(0), src, static_cast<uint64_t>(3_w));
    if (form == 8) vcadd(dst, src, 3_w, 1_w, 1_w, 8_w, anyBelow(2));
}

void rearrangeByBuiltin() {
    const ElementType type = typeAmong({Uint16, Uint32});
    builtinCall();
    const auto dst = typed(ub(0, type));
    const auto src = typed(ub(2, typeAmong({type})));
    const auto* offsets = static_cast<const uint32_t*>(pointerTo(offsetTable(4, 32)));
    const uint32_t form = choose(7);
    if (form == 0) vgather(dst, offsets, 8192_w, 8_w, 3_w);
    if (form == 1) vgatherb(dst, offsets, 8192_w, 8_w, 1_w, 3_w);
    if (form == 2) vbrcb(dst, src, 1_w, 8_w, 3_w);
    if (form == 3) vcopy(dst, src, 3_w, 1_w, 1_w, 8_w, 8_w);
    if (form == 4) vtranspose(dst, src);
    if (form == 5) vreducev2(dst, src, offsets, 3_w, 1_w, anyBelow(8), 8_w, 1_w);
    if (form != 6) return;
    set_cmpmask(offsets);
    get_cmpmask(inUb(6));
    vsel(typed(ub(0)), typed(ub(2)), inUb(5), 3_w, 1_w, 1_w, 1_w, 8_w, 8_w, 8_w, anyBelow(3));
}

}  // namespace

std::vector<Entry> controlEntries() {
    return {
        {"Flags", kVector, passFlags},
        {"EventIds", kVector,
         [] {
             TPipe pipe;
             for (uint64_t count = draw(2, 4); count > 0; --count) allocEventId(wild(HardEvent::MTE2_V), 1_w);
             releaseEventId(wild(HardEvent::MTE2_V), 1_w);
         }},
        {"Mutex", kVector,
         [] {
             const uint8_t id = allocMutexId();
             for (const pipe_t pipe : {PIPE_MTE2, PIPE_V}) {
                 lockMutex("Lock", wildPipe(pipe), wild(id), 1_w);
                 someWork();
                 unlockMutex("Unlock", wildPipe(pipe), wild(id), 1_w);
             }
             releaseMutexId(wild(id));
         }},
        {"Queue", kVector, useQueue},
        {"Pools", kVector,
         [] {
             TPipe pipe;
             TBufPool<TPosition::VECCALC> pool;
             TBufPool<TPosition::VECCALC> shared;
             TBufPool<TPosition::VECCALC> inner;
             TQue<TPosition::VECIN, 2> queue;
             TBuf<> plain;
             pipe.InitBufPool(pool, 8192_w);
             pipe.InitBufPool(shared, 4096_w, pool);
             pool.InitBufPool(inner, 2048_w);
             inner.InitBuffer(queue, 2_w, 500_w);
             shared.InitBuffer(plain, 1000_w);
             const auto tile = queue.AllocTensor<half>();
             copyBytes(tile.operand(), plain.GetWithOffset<half>(32_w, 64_w).operand(), 64);
             queue.EnQue(tile);
             inner.Reset();
             unusedMemory(wild(TPosition::VECCALC));
         }},
        {"Spill", kVector,
         [] {
             TPipe pipe;
             initSpillBuffer(gm(0, Uint8), 8192_w);
             spill(ub(0), spillBurst("WriteSpmBuffer", realType(), 64_w), 32_w);
             unspill(ub(1), {2_w, 2_w, 1_w, 1_w}, 32_w);
         }},
        {"CrossCoreFlags", kMixed,
         [] {
             const uint32_t mode = pick({0, 1, 2, 2, on3510() ? 4 : 2});
             const bool cube = coreKind() == CoreKind::Cube;
             setCrossCoreFlag(wild(mode), wildPipe(cube ? PIPE_FIX : PIPE_MTE3), 3_w);
             waitCrossCoreFlag(wild(mode), wildPipe(PIPE_S), 3_w);
         },
         2},
        {"SyncAll", kMixed, [] { syncAll(anyBelow(2), wildPipe(PIPE_ALL), wildPipe(PIPE_ALL)); }, 2},
        {"Workspace", kVector, meetInWorkspace, 2},
        {"Group", kVector,
         [] {
             BarrierGroup group{static_cast<uint8_t*>(inGm()), 2_w, 2_w, 0, 0};
             arriveAtGroup(group, wild(corePlace().block));
             waitForGroup(group, wild(corePlace().block));
         },
         2},
        {"ScalarAccess", kVector,
         [] {
             const Operand at = either() ? gm(0, Int32) : ub(0, Int32);
             const auto access = between(ScalarAccess::Read, ScalarAccess::Reference);
             const int32_t value = 7;
             std::memcpy(accessScalar("SetValue", at, sizeof(value), access), &value, sizeof(value));
             flushCache(gm(0), anyBelow(2), anyBelow(3));
         }},
        {"Uncached", kVector,
         [] {
             accessUncached(between(Uncached::Read, Uncached::CompareAndSwap), inGm(), typeAmong({Uint32, Uint64}), 5_w,
                            0_w);
         }},
        {"ControlBits", kVector,
         [] {
             setControlBits(48_w, 48_w, 1_w);
             controlBits(48_w, 48_w);
             resetControlBits(48_w, 48_w);
         }},
        {"ScalarMath", kVector,
         [] {
             uint64_t shift = 0;
             roundToInt32(drawReal(2.5), wild(RoundMode::CAST_RINT));
             either() ? divisionMagic(static_cast<uint32_t>(7_w), 32, shift) : divisionMagic(7_w, 64, shift);
             systemCycle();
         }},
        {"TensorList", kVector, readTensorList},
        {"Dump", kMixed,
         [] {
             const ElementType type = movedType();
             const uint32_t sizes[] = {2_w, 3_w, 5_w};
             ShapeInfo shape(3, sizes);
             shape.shapeDim = 3_w;
             shape = keptShape(keepShape(shape));
             const Operand tensor = pick({ub(0, type), gm(0, type), l1(0, type), local(TPosition::CO1, 0, Float)});
             dumpTensor("DumpTensor", either() ? tensor : operandAnywhere(pointerTo(tensor), type), 1_w, 32_w,
                        either() ? &shape : nullptr);
         }},
        {"Print", kVector, printValues},
    };
}

std::vector<Entry> builtinEntries() {
    return {
        {"Control", kMixed,
         [] {
             pipe_barrier(wildPipe(PIPE_ALL));
             dcci(inGm(), 0_w, wild(CACHELINE_OUT));
             set_ctrl(wild(get_ctrl()));
             ffts_cross_core_sync(wildPipe(PIPE_MTE2), 0x321_w);
             on3510() ? wait_flag_dev(wildPipe(PIPE_S), 3_w) : wait_flag_dev(3_w);
             if (!on3510()) return;
             set_intra_block(wildPipe(PIPE_MTE2), 1_w);
             if (coreKind() == CoreKind::Cube) wait_intra_block(wildPipe(PIPE_S), 1_w);
         }},
        {"VectorCopy", kVector,
         [] {
             const uint32_t form = choose(5);
             set_mov_pad_val(0_w);
             if (choose(4) == 0) set_atomic_f16();
             if (form == 0) copy_gm_to_ubuf(inUb(0), inGm(), 0_w, 3_w, 2_w, 1_w, 1_w);
             if (form == 1) copy_ubuf_to_gm(inGm(), inUb(0), 0_w, 3_w, 2_w, 1_w, 1_w);
             if (form == 2) copy_ubuf_to_ubuf(inUb(0), inUb(2), 0_w, 3_w, 2_w, 1_w, 1_w);
             if (form == 3) copy_gm_to_ubuf_align_b16(inUb(0), inGm(), 0_w, 3_w, 44_w, 1_w, 2_w, 2_w, 1_w);
             if (form == 4) copy_ubuf_to_gm_align_b32(inGm(), inUb(0), 0_w, 3_w, 44_w, 0_w, 0_w, 1_w, 4_w);
         }},
        {"CubeCopy", kCube,
         [] {
             const uint32_t form = choose(5);
             if (form == 0) copy_gm_to_cbuf(inL1(0), inGm(), 0_w, 3_w, 2_w, 1_w, 1_w, static_cast<pad_t>(draw(0, 4)));
             if (form == 1) copy_cbuf_to_gm(inGm(), inL1(0), 0_w, 3_w, 2_w, 1_w, 1_w);
             if (form == 2)
                 copy_cbuf_to_fbuf(pointerTo(local(TPosition::C2PIPE2GM, 0, Uint64)), inL1(0), 2_w, 1_w, 0_w, 0_w);
             if (form == 3) copy_cbuf_to_bt(0_w, inL1(0), anyBelow(2), 2_w, 2_w, 0_w, 0_w);
             if (form == 4)
                 copy_gm_to_cbuf_multi_nd2nz_b16(inL1(0), inGm(), 0, 2_w, 13_w, 32_w, 512_w, 32_w, 16_w, 1_w, 1024_w);
         }},
        {"Product", kCube,
         [] {
             const ElementType type = realType();
             const auto a = typed<L0APointer>(local(TPosition::A2, 0, type));
             const auto b = typed<L0BPointer>(local(TPosition::B2, 0, typeAmong({type})));
             const auto c = typed<L0CPointer>(local(TPosition::CO1, 0, typeAmong({Float})));
             load_cbuf_to_ca(a, typed<L1Pointer>(l1(0, type)), 0_w, 2_w, 1_w, 0_w, 0_w, 0_w, inc);
             load_cbuf_to_cb(b, typed<L1Pointer>(l1(1, type)), 3_w, 2_w, 1_w, 0_w, 0_w, 0_w, either() ? inc : dec);
             mad(c, a, b, 0_w, 19_w, 16_w, 32_w, 0_w, 0_w, 0_w, 1_w);
             set_nd_para(1_w);
             set_quant_pre(0_w);
             copy_matrix_cc_to_gm(typed<GmPointer>(gm(0, typeAmong({Float}))), c, 0_w, 32_w, 19_w, 64_w, 32_w, 0_w, 0_w,
                                  0_w, 0_w, anyBelow(2));
         }},
        {"Compute", kVector, computeByBuiltin},
        {"Rearrange", kVector, rearrangeByBuiltin},
    };
}

}  // namespace belay::test
