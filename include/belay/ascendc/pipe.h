// TPipe and the other ways to divide on-chip memory.
#pragma once

#include "belay/ascendc/copy_params.h"
#include "belay/ascendc/mutex.h"
#include "belay/ascendc/queue.h"
#include "belay/ascendc/std.h"

namespace belay::device {

uint8_t* systemWorkspace();
void setSystemWorkspace(uint8_t* workspace);

void initSpillBuffer(const Operand& workspace, int32_t bytes);
void spill(const Operand& tensor, const AscendC::DataCopyParams& params, int32_t offset);
void unspill(const Operand& tensor, const AscendC::DataCopyParams& params, int32_t offset);
// The whole blocks among `count` elements.
AscendC::DataCopyParams spillBurst(const char* api, ElementType type, int64_t count);

// What TPipe and TBufPool share. Each passes its own state and null for the other kind.
template <typename Derived>
class BufferSource {
public:
    template <typename Queue>
    BELAY_INLINE bool InitBuffer(Queue& que, uint8_t num, uint32_t len) {
        initQueue(self().pipeState(), self().poolState(), que.state_, num, len);
        return true;
    }
    template <AscendC::TPosition pos>
    BELAY_INLINE bool InitBuffer(AscendC::TBuf<pos>& buf, uint32_t len) {
        buf.owner_ = initPlainBuffer(self().pipeState(), self().poolState(), pos, len);
        return true;
    }
    template <typename Pool>
    BELAY_INLINE bool InitBufPool(Pool& bufPool, uint32_t len) {
        initPool(self().pipeState(), self().poolState(), *bufPool.poolState(), len, nullptr);
        return true;
    }
    template <typename Pool, typename Shared>
    BELAY_INLINE bool InitBufPool(Pool& bufPool, uint32_t len, Shared& shareBuf) {
        initPool(self().pipeState(), self().poolState(), *bufPool.poolState(), len, shareBuf.poolState());
        return true;
    }

private:
    BELAY_INLINE Derived& self() { return static_cast<Derived&>(*this); }
};

// The state of a pool together with its records, which it points to.
template <AscendC::TPosition pos, uint32_t buffers>
struct PoolStorage {
    PoolStorage() : state{{records, buffers, 0}, {}, spaceOf(pos)} {}
    PoolStorage(const PoolStorage&) = delete;
    PoolStorage& operator=(const PoolStorage&) = delete;
    BELAY_INLINE ~PoolStorage() { resetPool(state); }

    AscendC::TBufType records[buffers];
    PoolState state;
};

}  // namespace belay::device

namespace AscendC {

class TPipe : public belay::device::BufferSource<TPipe> {
public:
    BELAY_INLINE TPipe() {
        state_.records = {records_, belay::device::kMaxBuffers, 0};
        state_.open = false;
        Init();
    }
    BELAY_INLINE ~TPipe() { Destroy(); }
    // As on the chip, a copy has the same buffers and ends by itself.
    BELAY_INLINE TPipe(const TPipe& other) { *this = other; }
    BELAY_INLINE TPipe& operator=(const TPipe& other) {
        state_ = other.state_;
        state_.records.first = records_;
        __builtin_memmove(records_, other.records_, sizeof(records_));
        return *this;
    }

    BELAY_INLINE void Init() { belay::device::openPipe(state_, this); }
    BELAY_INLINE void Reset() { belay::device::resetPipe(state_); }
    BELAY_INLINE void Destroy() { belay::device::closePipe(state_, true); }
    BELAY_INLINE void DestroyWithoutPipeAll() { belay::device::closePipe(state_, false); }

    using BufferSource::InitBuffer;
    // Each tuple is the address and the length of one buffer.
    template <typename Queue, typename... Addresses, typename... Lengths>
    BELAY_INLINE bool InitBuffer(Queue& que, const Std::tuple<Addresses, Lengths>&... places) {
        uint32_t words[2 * sizeof...(places)];
        uint32_t* next = words;
        (append(next, places), ...);
        belay::device::initQueueAt(state_, que.state_, sizeof...(places), words);
        return true;
    }

    template <HardEvent event>
    BELAY_INLINE TEventID AllocEventID() {
        return belay::device::allocEventId(event, true);
    }
    template <HardEvent event>
    BELAY_INLINE void ReleaseEventID(TEventID id) {
        belay::device::releaseEventId(event, id);
    }
    template <HardEvent event>
    BELAY_INLINE TEventID FetchEventID() {
        return FetchEventID(event);
    }
    BELAY_INLINE TEventID FetchEventID(HardEvent event) { return belay::device::allocEventId(event, false); }
    template <TPosition pos>
    BELAY_INLINE TBuffAddr GetAbsAddr(int32_t offset, int32_t len) const {
        return GetAbsAddr<pos, uint8_t>(offset, len).address_;
    }
    template <TPosition pos, typename T>
    BELAY_INLINE LocalTensor<T> GetAbsAddr(int32_t offset, int32_t size) const {
        return LocalTensor<T>(pos, offset, size);
    }
    BELAY_INLINE MutexID AllocMutexID() { return AscendC::AllocMutexID(); }
    BELAY_INLINE void ReleaseMutexID(MutexID id) { AscendC::ReleaseMutexID(id); }

    template <typename T>
    BELAY_INLINE void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bufferSize) {
        belay::device::initSpillBuffer(workspace.operand(), bufferSize);
    }
    BELAY_INLINE void InitSpmBuffer(int32_t /*bufferSize*/) {
        belay::device::unsupported("InitSpmBuffer", "needs a workspace: there is no SPM buffer in L1");
    }
    template <typename T>
    BELAY_INLINE void WriteSpmBuffer(const LocalTensor<T>& tensor, const DataCopyParams& params, int32_t offset = 0) {
        belay::device::spill(tensor.operand(), params, offset);
    }
    template <typename T>
    BELAY_INLINE void ReadSpmBuffer(const LocalTensor<T>& tensor, const DataCopyParams& params, int32_t offset = 0) {
        belay::device::unspill(tensor.operand(), params, offset);
    }
    template <typename T>
    BELAY_INLINE void WriteSpmBuffer(const LocalTensor<T>& tensor, int32_t size, int32_t offset = 0) {
        WriteSpmBuffer(tensor, burstOf("WriteSpmBuffer", tensor, size), offset);
    }
    template <typename T>
    BELAY_INLINE void ReadSpmBuffer(const LocalTensor<T>& tensor, int32_t size, int32_t offset = 0) {
        ReadSpmBuffer(tensor, burstOf("ReadSpmBuffer", tensor, size), offset);
    }

    BELAY_INLINE belay::device::PipeState* pipeState() { return &state_; }
    BELAY_INLINE belay::device::PoolState* poolState() { return nullptr; }

private:
    // A size of 0 stands for the tensor's shape.
    template <typename T>
    BELAY_INLINE static DataCopyParams burstOf(const char* api, const LocalTensor<T>& tensor, int32_t size) {
        const int64_t count = size != 0 ? size : static_cast<int64_t>(GetShapeSize(tensor.GetShapeInfo()));
        return belay::device::spillBurst(api, belay::kElementType<PrimT<T>>, count);
    }
    template <typename Place>
    BELAY_INLINE static void append(uint32_t*& words, const Place& place) {
        const auto& [address, length] = place;
        *words++ = static_cast<uint32_t>(address);
        *words++ = static_cast<uint32_t>(length);
    }

    belay::device::PipeState state_;
    TBufType records_[belay::device::kMaxBuffers];
};

BELAY_INLINE TPipe* GetTPipePtr() { return static_cast<TPipe*>(belay::device::openPipeObject()); }

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public belay::device::BufferSource<TBufPool<pos, bufIDSize>> {
public:
    static constexpr TPosition poolPos = pos;

    BELAY_INLINE void Reset() { belay::device::resetPool(storage_.state); }

    BELAY_INLINE belay::device::PipeState* pipeState() { return nullptr; }
    BELAY_INLINE belay::device::PoolState* poolState() { return &storage_.state; }

private:
    belay::device::PoolStorage<pos, bufIDSize> storage_;
};

// The members of a pool whose allocation policy is the program's own.
#define EXTERN_IMPL_BUFPOOL(EXT_BUFPOOL, POSITION, BUFID_SIZE)                                                \
private:                                                                                                      \
    ::belay::device::PoolStorage<POSITION, BUFID_SIZE> belayPool_;                                            \
                                                                                                              \
public:                                                                                                       \
    static constexpr ::AscendC::TPosition poolPos = POSITION;                                                 \
    static constexpr int32_t bufSize = BUFID_SIZE;                                                            \
    BELAY_INLINE BELAY_ON_DEVICE ::belay::device::PoolState* poolState() { return &belayPool_.state; }        \
    BELAY_INLINE BELAY_ON_DEVICE void Init() {                                                                \
        belayPool_.state = {{belayPool_.records, BUFID_SIZE, 0}, {}, belayPool_.state.space};                 \
    }                                                                                                         \
    BELAY_INLINE BELAY_ON_DEVICE void Reset() { ::belay::device::resetPool(belayPool_.state); }               \
    BELAY_INLINE BELAY_ON_DEVICE uint32_t GetCurAddr() { return belayPool_.state.arena.next; }                \
    BELAY_INLINE BELAY_ON_DEVICE void SetCurAddr(uint32_t curAddr) { belayPool_.state.arena.next = curAddr; } \
    BELAY_INLINE BELAY_ON_DEVICE uint8_t GetCurBufSize() {                                                    \
        return static_cast<uint8_t>(belayPool_.state.records.used);                                           \
    }                                                                                                         \
    BELAY_INLINE BELAY_ON_DEVICE void SetCurBufSize(uint8_t curBufSize) {                                     \
        belayPool_.state.records.used = curBufSize;                                                           \
    }                                                                                                         \
    BELAY_INLINE BELAY_ON_DEVICE ::AscendC::TBufHandle GetBufHandle(uint8_t offset) {                         \
        if (offset >= bufSize) ::belay::device::unsupported("GetBufHandle", "is past the pool's BUFID_SIZE"); \
        return reinterpret_cast<::AscendC::TBufHandle>(belayPool_.records + offset);                          \
    }

template <typename T, TPosition pos>
BELAY_INLINE bool PopStackBuffer(LocalTensor<T>& popLocal) {
    popLocal = belay::device::tensorOver<T>(belay::device::unusedMemory(pos), pos);
    return true;
}

template <TPosition pos>
BELAY_INLINE bool PopStackBuffer(TBuf<pos>& popBuffer, TBufType& /*bufStart*/) {
    popBuffer.owner_ = belay::device::unusedMemory(pos);
    return true;
}

template <typename T>
BELAY_INLINE void LocalTensor<T>::SetUserTag(TTagType tag) {
    if (address_.bufferHandle == nullptr) belay::device::unsupported("SetUserTag", "needs a tensor from a queue");
    reinterpret_cast<TBufType*>(address_.bufferHandle)->usertag = tag;
}

template <typename T>
BELAY_INLINE TTagType LocalTensor<T>::GetUserTag() const {
    if (address_.bufferHandle == nullptr) belay::device::unsupported("GetUserTag", "needs a tensor from a queue");
    return reinterpret_cast<TBufType*>(address_.bufferHandle)->usertag;
}

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

// Hardware lists the buffers in the order of Space.
constexpr Hardware GetPhyType(TPosition pos) { return static_cast<Hardware>(belay::device::spaceOf(pos)); }

constexpr TPosition GetDefaultPosition(Hardware hard) {
    using P = TPosition;
    constexpr P kPositions[] = {P::GM, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM, P::MAX};
    return kPositions[static_cast<int>(hard)];
}

// Hands out static tensors one after another, with no padding between them.
template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
public:
    BELAY_INLINE uint32_t GetCurAddr() const { return next_; }

    template <TPosition pos, typename DataType>
    BELAY_INLINE LocalTensor<DataType> Alloc(uint32_t tileSize) {
        return taken<pos>(LocalTensor<DataType>(pos, next_, tileSize));
    }
    template <TPosition pos, typename DataType, uint32_t tileSize>
    BELAY_INLINE LocalTensor<DataType> Alloc() {
        return Alloc<pos, DataType>(tileSize);
    }
    template <typename DataType>
    BELAY_INLINE LocalTensor<DataType> Alloc(uint32_t tileSize) {
        return Alloc<GetDefaultPosition(hard), DataType>(tileSize);
    }
    template <typename DataType, uint32_t tileSize>
    BELAY_INLINE LocalTensor<DataType> Alloc() {
        return Alloc<DataType>(tileSize);
    }
    template <typename Trait>
    BELAY_INLINE LocalTensor<Trait> Alloc() {
        return taken<Trait::tPos>(LocalTensor<Trait>(next_));
    }
    template <typename Trait>
    BELAY_INLINE LocalTensor<Trait> Alloc(const typename Trait::LiteLayoutType& layout) {
        return taken<Trait::tPos>(LocalTensor<Trait>(next_, layout));
    }

private:
    template <TPosition pos, typename T>
    BELAY_INLINE LocalTensor<T> taken(const LocalTensor<T>& tensor) {
        static_assert(GetPhyType(pos) == hard, "LocalMemAllocator::Alloc: the position lies in another buffer");
        next_ += tensor.GetLength();
        return tensor;
    }

    uint32_t next_ = hard == Hardware::UB ? belay::device::staticUbBytes() : 0;
};

inline constexpr size_t RESERVED_WORKSPACE = size_t{16} << 20;

BELAY_INLINE void SetSysWorkspace(GM_ADDR workspace) {
    if (belay::device::systemWorkspace() == nullptr) belay::device::setSystemWorkspace(belay::device::plain(workspace));
}
BELAY_INLINE void SetSysWorkspaceForce(GM_ADDR workspace) {
    belay::device::setSystemWorkspace(belay::device::plain(workspace));
}

BELAY_INLINE GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
#ifdef __CCE_KT_TEST__
    // As in the vendor's CPU mode, whose tests leave no room for the system's part.
    return workspace;
#else
    GM_ADDR system = belay::device::global<uint8_t>(belay::device::systemWorkspace());
    return (system != nullptr ? system : workspace) + RESERVED_WORKSPACE;
#endif
}

}  // namespace AscendC

using AscendC::GetTPipePtr;

BELAY_INLINE GM_ADDR GetSysWorkSpacePtr() { return belay::device::global<uint8_t>(belay::device::systemWorkspace()); }

BELAY_INLINE void SetSysWorkSpacePtr(GM_ADDR workspace) { AscendC::SetSysWorkspaceForce(workspace); }

namespace AscendC {
using ::GetSysWorkSpacePtr;
using ::SetSysWorkSpacePtr;
}  // namespace AscendC
