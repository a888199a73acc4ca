// LocalTensor and GlobalTensor: typed views of on-chip and global memory.
#pragma once

#include "belay/ascendc/operand.h"
#include "belay/ascendc/shape_info.h"

namespace belay::device {

// What a tensor of a TensorTrait has besides; see tensor_trait.h.
template <typename T>
class TraitHolder {};

}  // namespace belay::device

namespace AscendC {

struct TBuffAddr {
    uint32_t dataLen = 0;
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);
};

template <typename T>
class LocalTensor : public belay::device::TraitHolder<T> {
public:
    using PrimType = PrimT<T>;
    // The compiler reads this for its rule on element types.
    static constexpr belay::ElementType kElement = belay::kElementType<PrimType>;

    LocalTensor() = default;
    BELAY_INLINE LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize) {
        address_.logicPos = static_cast<uint8_t>(pos);
        InitBuffer(addr, tileSize);
    }
    // For a TensorTrait, which gives the position.
    template <typename Trait = T>
    BELAY_INLINE LocalTensor(uint32_t addr, const typename Trait::LiteLayoutType& layout)
        : LocalTensor(Trait::tPos, addr, layout.GetSize()) {
        static_assert(belay::device::spaceOf(Trait::tPos) != belay::Space::Global,
                      "the TensorTrait of a LocalTensor needs a position on the chip");
        this->SetTensorTrait(layout);
    }
    template <typename Trait = T, typename LayoutType = typename Trait::LiteLayoutType>
    BELAY_INLINE explicit LocalTensor(uint32_t addr) : LocalTensor(addr, LayoutType()) {
        static_assert(LayoutType::size != 0, "the layout is not made of constants: pass it after the address");
    }

    BELAY_INLINE void InitBuffer(uint32_t bufferOffset, uint32_t bufferSize) {
        address_.bufferAddr = bufferOffset;
        address_.dataLen = bytes(bufferSize);
        const auto position = static_cast<TPosition>(address_.logicPos);
        owner_ = {bufferOffset, address_.dataLen, 0, 0,
                  belay::device::placeTensor(position, bufferOffset, address_.dataLen)};
    }
    BELAY_INLINE void SetAddr(const TBuffAddr& address) {
        address_ = address;
        owner_ = {};
    }

    BELAY_INLINE uint64_t GetPhyAddr(uint32_t offset = 0) const {
        const uint64_t exposed = belay::device::exposeAddress(operand(offset));
        return belay::device::kHasAddressSpaces ? operand(offset).address : exposed;
    }
    BELAY_INLINE int32_t GetPosition() const { return address_.logicPos; }
    BELAY_INLINE TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    BELAY_INLINE uint32_t GetLength() const { return address_.dataLen; }
    BELAY_INLINE uint32_t GetSize() const {
        return kNibbles ? address_.dataLen * 2 : address_.dataLen / sizeof(PrimType);
    }
    BELAY_INLINE void SetSize(uint32_t size) { address_.dataLen = bytes(size); }
    BELAY_INLINE void SetBufferLen(uint32_t dataLen) { address_.dataLen = dataLen; }
    // Defined with the queues, whose buffers hold the tag.
    BELAY_INLINE void SetUserTag(TTagType tag);
    BELAY_INLINE TTagType GetUserTag() const;
    BELAY_INLINE void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = belay::device::keepShape(shapeInfo); }
    BELAY_INLINE ShapeInfo GetShapeInfo() const { return belay::device::keptShape(shape_); }

    BELAY_INLINE PrimType GetValue(uint32_t index) const { return *scalar("GetValue", index, Access::Read); }
    template <typename S>
    BELAY_INLINE void SetValue(uint32_t index, S value) const {
        *scalar("SetValue", index, Access::Write) = static_cast<PrimType>(value);
    }
    BELAY_INLINE PrimType& operator()(uint32_t index) const { return *scalar("operator()", index, Access::Reference); }

    BELAY_INLINE LocalTensor operator[](uint32_t offset) const {
        LocalTensor view = *this;
        view.address_.bufferAddr += bytes(offset);
        view.address_.dataLen -= bytes(offset) < address_.dataLen ? bytes(offset) : address_.dataLen;
        return view;
    }

    template <typename U>
    BELAY_INLINE LocalTensor<U> ReinterpretCast() const {
        LocalTensor<U> view;
        view.address_ = address_;
        view.owner_ = owner_;
        return view;
    }

    // For `dst = a + b`; see tensor_operators.h.
    template <typename Expression>
    BELAY_INLINE auto operator=(const Expression& expression) -> decltype(expression.assignTo(*this)) {
        expression.assignTo(*this);
    }

    template <typename S>
    BELAY_INLINE void SetAddrWithOffset(LocalTensor<S>& src, uint32_t offset) {
        *this = src[offset].template ReinterpretCast<T>();
    }

    BELAY_INLINE belay::device::Operand operand(uint32_t offset = 0) const {
        const auto position = static_cast<TPosition>(address_.logicPos);
        return {address_.bufferAddr + belay::bytesOf<PrimType>(offset),
                owner_,
                belay::device::spaceOf(position),
                kElement,
                belay::device::placementOf(position),
                true,
                false};
    }

    // Public, because vendor libraries fill in address_ themselves.
    TBuffAddr address_;
    belay::device::Owner owner_ = {};

private:
    using Access = belay::device::ScalarAccess;
    static constexpr bool kNibbles = belay::bitsOf(belay::kElementType<PrimType>) == 4;

    BELAY_INLINE static uint32_t bytes(uint32_t count) {
        return static_cast<uint32_t>(belay::bytesOf<PrimType>(count));
    }
    BELAY_INLINE PrimType* scalar(const char* api, uint32_t index, Access access) const {
        return static_cast<PrimType*>(belay::device::accessScalar(api, operand(index), sizeof(PrimType), access));
    }

    uint32_t shape_ = 0;
};

template <typename T>
class GlobalTensor : public belay::device::TraitHolder<T> {
public:
    using PrimType = PrimT<T>;

    // The size is only what GetSize reports. As on the chip, accesses are bounded by the allocation.
    BELAY_INLINE void SetGlobalBuffer(__gm__ PrimType* buffer, uint64_t bufferSize = 0) {
        address_ = buffer;
        origin_ = reinterpret_cast<uint64_t>(buffer);
        size_ = bufferSize;
    }

    BELAY_INLINE const __gm__ PrimType* GetPhyAddr() const { return GetPhyAddr(0); }
    BELAY_INLINE __gm__ PrimType* GetPhyAddr(uint64_t offset) const {
        return reinterpret_cast<__gm__ PrimType*>(addressOf(offset));
    }
    BELAY_INLINE uint64_t GetSize() const { return size_; }
    BELAY_INLINE void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = belay::device::keepShape(shapeInfo); }
    BELAY_INLINE ShapeInfo GetShapeInfo() const { return belay::device::keptShape(shape_); }

    // Affects time only, never results.
    template <CacheRwMode rwMode = CacheRwMode::RW>
    BELAY_INLINE void SetL2CacheHint(CacheMode mode) {
        bypassL2_ = mode == CacheMode::CACHE_MODE_DISABLE;
    }

    BELAY_INLINE PrimType GetValue(uint64_t offset) const { return *scalar("GetValue", offset, Access::Read); }
    BELAY_INLINE void SetValue(uint64_t offset, PrimType value) const {
        belay::device::storeScalar(operand(offset), &value, sizeof(PrimType));
    }
    BELAY_INLINE PrimType& operator()(uint64_t offset) const {
        return *scalar("operator()", offset, Access::Reference);
    }

    BELAY_INLINE GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor view = *this;
        view.address_ = GetPhyAddr(offset);
        view.size_ -= offset < size_ ? offset : size_;
        return view;
    }

    template <typename U>
    BELAY_INLINE GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> view;
        view.address_ = reinterpret_cast<__gm__ PrimT<U>*>(addressOf(0));
        view.origin_ = origin_;
        view.size_ = belay::bytesOf<PrimType>(size_) * 2 / belay::bytesOf<PrimT<U>>(2);
        view.bypassL2_ = bypassL2_;
        return view;
    }

    BELAY_INLINE belay::device::Operand operand(uint64_t offset = 0) const {
        return {belay::device::withoutTag(addressOf(offset)),
                {origin_ != 0 ? origin_ : addressOf(0), 0, 0, 0, 0},
                belay::Space::Global,
                belay::kElementType<PrimType>,
                belay::device::Placement::Plain,
                true,
                bypassL2_};
    }

    // Public as the vendor's is, and some libraries assign it.
    __gm__ PrimType* address_ = nullptr;

private:
    template <typename>
    friend class GlobalTensor;
    using Access = belay::device::ScalarAccess;

    BELAY_INLINE uint64_t addressOf(uint64_t offset) const {
        return reinterpret_cast<uint64_t>(address_) + belay::bytesOf<PrimType>(offset);
    }
    BELAY_INLINE PrimType* scalar(const char* api, uint64_t offset, Access access) const {
        return static_cast<PrimType*>(belay::device::accessScalar(api, operand(offset), sizeof(PrimType), access));
    }

    uint64_t origin_ = 0;
    uint64_t size_ = 0;
    uint32_t shape_ = 0;
    bool bypassL2_ = false;
};

}  // namespace AscendC
