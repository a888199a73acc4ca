// A list of tensors in global memory, as frameworks pass an operator's dynamic inputs.
#pragma once

#include "belay/ascendc/tensor.h"

namespace belay::device {

// In 64-bit words: the byte offset of the data pointers; for each tensor its rank and index, 32 bits each, and its
// shape; the data pointers. The first index may be the number of tensors instead.
struct TensorList {
    const uint64_t* words = nullptr;
    uint64_t pointersAt = 0;
    uint32_t rank = 0;
    uint32_t count = 0;
};

TensorList decodeTensorList(const void* data, uint32_t length, uint32_t count);
void* tensorListData(const TensorList& list, uint32_t index);
void tensorListShape(const TensorList& list, uint32_t index, uint64_t* shape);
uint64_t extentOf(const uint64_t* shape, uint32_t rank, uint32_t index);
uint64_t elementsOf(const uint64_t* shape, uint32_t rank);

}  // namespace belay::device

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    BELAY_INLINE void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
    BELAY_INLINE uint64_t GetDim() const { return rank_; }
    BELAY_INLINE uint64_t GetIndex() const { return index_; }
    BELAY_INLINE uint64_t GetShape(uint32_t offset) const { return belay::device::extentOf(shape_, rank_, offset); }
    BELAY_INLINE __gm__ T* GetDataPtr() const { return data_; }
    // As on the chip, the size of the result counts bytes.
    BELAY_INLINE GlobalTensor<T> GetDataObj() const {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, belay::device::elementsOf(shape_, rank_) * sizeof(T));
        return tensor;
    }

private:
    friend class ListTensorDesc;

    __gm__ T* data_ = nullptr;
    uint64_t* shape_ = nullptr;
    uint32_t rank_ = 0;
    uint32_t index_ = 0;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    BELAY_INLINE ListTensorDesc(__gm__ void* data, uint32_t length = UINT32_MAX, uint32_t shapeSize = UINT32_MAX) {
        Init(data, length, shapeSize);
    }
    BELAY_INLINE void Init(__gm__ void* data, uint32_t length = UINT32_MAX, uint32_t shapeSize = UINT32_MAX) {
        list_ = belay::device::decodeTensorList(belay::device::plain(data), length, shapeSize);
    }

    template <typename T>
    BELAY_INLINE void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        belay::device::tensorListShape(list_, index, desc.shape_);
        desc.data_ = GetDataPtr<T>(index);
        desc.rank_ = list_.rank;
        desc.index_ = index;
    }
    template <typename T>
    BELAY_INLINE __gm__ T* GetDataPtr(uint32_t index) const {
        return belay::device::global<T>(belay::device::tensorListData(list_, index));
    }
    BELAY_INLINE uint32_t GetSize() const { return list_.count; }

private:
    belay::device::TensorList list_;
};

}  // namespace AscendC
