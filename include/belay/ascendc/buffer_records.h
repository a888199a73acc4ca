// The bookkeeping behind TPipe, TQue, TBuf and TBufPool. It lives in those objects and the library works on it.
#pragma once

#include "belay/ascendc/sync.h"
#include "belay/ascendc/tensor.h"

namespace AscendC {

enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

inline constexpr TEventID INVALID_TEVENTID = -1;

// One buffer. A TBufHandle points to this.
struct TBufType {
    belay::device::Owner owner;
    TTagType usertag;
    TBufState state;
    HardEvent enQueEvt;
    HardEvent freeBufEvt;
    TEventID enQueEvtID;
    TEventID freeBufEvtID;
};

}  // namespace AscendC

namespace belay::device {

inline constexpr uint32_t kMaxBuffers = 64;

// What a queue's template arguments say.
struct QueueKind {
    AscendC::TPosition source;
    AscendC::TPosition destination;
    int32_t depth;
    bool sharedByVectorCores;  // TSCM: both vector cores of a block get the same addresses
};

struct QueueState {
    QueueKind kind;
    AscendC::TBufType* buffers = nullptr;
    uint8_t count = 0;
    uint8_t cursor = 0;
    uint8_t head = 0;
    uint8_t queued = 0;
    uint8_t order[kMaxBuffers] = {};  // a ring of the queued buffers' indices
};

// A stretch of one on-chip buffer, handed out from the bottom.
struct Arena {
    uint32_t begin = 0;
    uint32_t next = 0;
    uint32_t end = 0;
};

struct Records {
    AscendC::TBufType* first;
    uint32_t capacity;
    uint32_t used;
};

struct PipeState {
    Records records;
    Arena arenas[kSpaceCount];
    uint8_t eventsInUse[static_cast<int>(AscendC::HardEvent::MAX)];
    bool open;
};

struct PoolState {
    Records records;
    Arena arena;
    Space space;
};

// The position of a queue's tensors.
constexpr AscendC::TPosition positionOf(const QueueKind& kind) {
    return spaceOf(kind.destination) == Space::Global ? kind.source : kind.destination;
}

void openPipe(PipeState& pipe, void* object);
void closePipe(PipeState& pipe, bool drain);
void resetPipe(PipeState& pipe);
// The TPipe that is open on this core, or null.
void* openPipeObject();

// `pool` is null for memory that comes straight from the TPipe.
void initQueue(PipeState* pipe, PoolState* pool, QueueState& queue, uint32_t count, uint32_t bytes);
// `places` holds an address and a length for each buffer.
void initQueueAt(PipeState& pipe, QueueState& queue, uint32_t count, const uint32_t* places);
Owner initPlainBuffer(PipeState* pipe, PoolState* pool, AscendC::TPosition position, uint32_t bytes);
void initPool(PipeState* pipe, PoolState* parent, PoolState& pool, uint32_t bytes, const PoolState* shared);
void resetPool(PoolState& pool);
void initBufferRecord(QueueState& queue, AscendC::TBufType& record, uint32_t address, uint32_t bytes);
// All of UB that the open TPipe has not handed out.
Owner unusedMemory(AscendC::TPosition position);

int8_t allocEventId(AscendC::HardEvent event, bool reserve);
void releaseEventId(AscendC::HardEvent event, int8_t id);

AscendC::TBufType& allocBuffer(QueueState& queue);
// `route` differs from the queue's kind when the call names positions. `lease` is that of the tensor.
bool enqueueBuffer(QueueState& queue, const QueueKind& route, AscendC::TBufHandle handle, int32_t lease);
// A queue of depth 0 keeps no order and is told which buffer.
AscendC::TBufType& dequeueBuffer(QueueState& queue, AscendC::TBufHandle handle);
void freeBuffer(QueueState& queue, AscendC::TBufHandle handle, int32_t lease);
void freeAllEvents(QueueState& queue);
bool hasIdleBuffer(const QueueState& queue);

inline constexpr int32_t kAnyLease = -1;

template <typename T>
BELAY_INLINE AscendC::LocalTensor<T> tensorOver(const Owner& owner, AscendC::TPosition position,
                                                AscendC::TBufType* record = nullptr) {
    AscendC::LocalTensor<T> tensor;
    tensor.address_ = {owner.size, static_cast<uint32_t>(owner.begin), reinterpret_cast<AscendC::TBufHandle>(record),
                       static_cast<uint8_t>(position)};
    tensor.owner_ = owner;
    return tensor;
}

}  // namespace belay::device
