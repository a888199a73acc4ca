// TQue, TQueBind and TBuf.
#pragma once

#include "belay/ascendc/buffer_records.h"

namespace AscendC {

// Only scmBlockGroup changes behaviour on these chips; the rest lets the vendor's compiler drop scalar work.
struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(const TQueConfig* config) { return *config; }
constexpr TQueConfig GetTQueConfig(int32_t mask) { return {(mask & 1) != 0, (mask & 2) != 0, (mask & 4) != 0}; }
constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool scmBlockGroup, uint32_t bufferLen,
                                   uint32_t bufferNumber, uint32_t consumerSize, const TPosition* /*consumer*/,
                                   bool enableStaticEvtId, bool enableLoopQueue) {
    return {nd2nz, nz2nd, scmBlockGroup, bufferLen, bufferNumber, consumerSize, {}, enableStaticEvtId, enableLoopQueue};
}

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <typename T>
    BELAY_INLINE LocalTensor<T> AllocTensor() {
        return tensorOver<T>(belay::device::allocBuffer(state_));
    }
    template <typename T>
    BELAY_INLINE void AllocTensor(LocalTensor<T>& tensor) {
        tensor = AllocTensor<T>();
    }

    template <typename T>
    BELAY_INLINE bool EnQue(const LocalTensor<T>& tensor) {
        return belay::device::enqueueBuffer(state_, state_.kind, tensor.GetBufferHandle(), leaseOf(tensor));
    }
    template <TPosition srcUserPos, TPosition dstUserPos, typename T>
    BELAY_INLINE bool EnQue(const LocalTensor<T>& tensor) {
        return belay::device::enqueueBuffer(state_, {srcUserPos, dstUserPos, depth, false}, tensor.GetBufferHandle(),
                                            leaseOf(tensor));
    }
    BELAY_INLINE bool EnQue(TBufHandle buf) {
        return belay::device::enqueueBuffer(state_, state_.kind, buf, belay::device::kAnyLease);
    }

    template <typename T>
    BELAY_INLINE LocalTensor<T> DeQue() {
        return tensorOver<T>(belay::device::dequeueBuffer(state_, nullptr));
    }
    // It waits for the flag that the EnQue with the same positions set.
    template <TPosition srcUserPos, TPosition dstUserPos, typename T>
    BELAY_INLINE LocalTensor<T> DeQue() {
        return DeQue<T>();
    }
    template <typename T>
    BELAY_INLINE void DeQue(LocalTensor<T>& tensor) {
        tensor = tensorOver<T>(belay::device::dequeueBuffer(state_, depth == 0 ? tensor.GetBufferHandle() : nullptr));
    }
    BELAY_INLINE TBufHandle DeQue() {
        return reinterpret_cast<TBufHandle>(&belay::device::dequeueBuffer(state_, nullptr));
    }

    template <typename T>
    BELAY_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
        belay::device::freeBuffer(state_, tensor.GetBufferHandle(), leaseOf(tensor));
    }
    BELAY_INLINE void FreeBuffer(TBufHandle buf) { belay::device::freeBuffer(state_, buf, belay::device::kAnyLease); }
    BELAY_INLINE void FreeAllEvent() { belay::device::freeAllEvents(state_); }

    BELAY_INLINE bool VacantInQue() const { return state_.queued < depth; }
    BELAY_INLINE bool HasTensorInQue() const { return state_.queued > 0; }
    BELAY_INLINE int32_t GetTensorCountInQue() const { return state_.queued; }
    BELAY_INLINE bool HasIdleBuffer() const { return belay::device::hasIdleBuffer(state_); }
    BELAY_INLINE TBuffAddr GetBufferAddr(TBufHandle buf) const { return tensorOver<uint8_t>(*recordOf(buf)).address_; }
    template <typename T>
    BELAY_INLINE TBufState GetState(const LocalTensor<T>& tensor) const {
        return tensor.GetBufferHandle() == nullptr ? TBufState::FREE : recordOf(tensor.GetBufferHandle())->state;
    }

    BELAY_INLINE void InitStartBufHandle(TBufHandle startBufhandle, uint8_t num, uint32_t /*len*/) {
        state_ = {state_.kind, recordOf(startBufhandle), num};
    }
    template <typename Pool>
    BELAY_INLINE void InitBufHandle(Pool* /*bufPool*/, uint32_t index, TBufHandle bufhandle, uint32_t curPoolAddr,
                                    uint32_t len) {
        TBufType* record = recordOf(bufhandle);
        belay::device::initBufferRecord(state_, record[record == state_.buffers ? index : 0], curPoolAddr, len);
    }

    belay::device::QueueState state_{{src, dst, depth, GetTQueConfig(mask).scmBlockGroup}};

private:
    BELAY_INLINE static TBufType* recordOf(TBufHandle handle) { return reinterpret_cast<TBufType*>(handle); }
    template <typename T>
    BELAY_INLINE static int32_t leaseOf(const LocalTensor<T>& tensor) {
        return tensor.owner_.slot != 0 ? tensor.owner_.lease : belay::device::kAnyLease;
    }
    template <typename T>
    BELAY_INLINE static LocalTensor<T> tensorOver(TBufType& record) {
        constexpr TPosition kPosition = belay::device::positionOf({src, dst, depth, false});
        return belay::device::tensorOver<T>(record.owner, kPosition, &record);
    }
};

// The position that a queue's data comes from, or the one that it goes to.
constexpr TPosition GetBufferLogicPos(TPosition pos, bool isSrc) {
    using P = TPosition;
    if (pos == P::VECOUT || pos == P::CO1) return isSrc ? pos : P::GM;
    if (!isSrc || pos == P::VECCALC) return pos;
    return belay::device::spaceOf(pos) == belay::Space::L1 || pos == P::VECIN ? P::GM : P::A1;
}

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<GetBufferLogicPos(pos, true), GetBufferLogicPos(pos, false), depth, mask> {};

template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

// One buffer with no queue and no flags. Its queue calls order nothing, as on the chip.
template <TPosition pos = TPosition::LCM>
class TBuf {
public:
    template <typename T>
    BELAY_INLINE LocalTensor<T> Get() const {
        return belay::device::tensorOver<T>(owner_, owner_.site != 0 ? pos : TPosition::MAX);
    }
    template <typename T>
    BELAY_INLINE LocalTensor<T> Get(uint32_t len) const {
        return GetWithOffset<T>(len, 0);
    }
    template <typename T>
    BELAY_INLINE LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) const {
        LocalTensor<T> tensor = Get<T>();
        tensor.address_.bufferAddr += bufOffset;
        tensor.SetSize(size);
        return tensor;
    }

    template <typename T>
    BELAY_INLINE LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <typename T>
    BELAY_INLINE LocalTensor<T> DeQue() const {
        return Get<T>();
    }
    template <typename T>
    BELAY_INLINE void EnQue(const LocalTensor<T>&) const {}
    template <typename T>
    BELAY_INLINE void FreeTensor(const LocalTensor<T>&) const {}

    // Its tensors carry no handle.
    BELAY_INLINE TBuffAddr GetBufferAddr(TBufHandle) const { return Get<uint8_t>().address_; }

    // A TBuf keeps its own record, so it has no use for the pool's.
    BELAY_INLINE void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {}
    template <typename Pool>
    BELAY_INLINE void InitBufHandle(Pool*, uint32_t, TBufHandle, uint32_t curPoolAddr, uint32_t len) {
        owner_ = {curPoolAddr, (len + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE, 0, 0, belay::device::callSite()};
    }

    belay::device::Owner owner_ = {};
};

}  // namespace AscendC
