#include "belay/ascendc/tensor_list.h"
#include <cstring>
#include <numeric>
#include "api/entry.h"

namespace belay::device {
namespace {

constexpr uint32_t kUnchecked = UINT32_MAX;

uint64_t wordAt(const TensorList& list, uint64_t index) {
    AscendC::GlobalTensor<uint64_t> words;
    words.SetGlobalBuffer(const_cast<uint64_t*>(list.words));
    // The list may lie at any address.
    uint64_t word = 0;
    std::memcpy(&word, accessScalar("GetValue", words.operand(index), sizeof word, ScalarAccess::Read), sizeof word);
    return word;
}

// A list without shapes has one placeholder of two words.
uint64_t wordsPerShape(const TensorList& list) { return list.rank == 0 ? 2 : uint64_t{list.rank} + 1; }

void requireIndex(Core& core, const TensorList& list, uint32_t index) {
    if (index >= list.count) core.refuse(Kind::OutOfBounds, "index is {}, in a list of {} tensors", index, list.count);
}

}  // namespace

TensorList decodeTensorList(const void* data, uint32_t length, uint32_t count) {
    Core& core = Core::enter("ListTensorDesc");
    const Routine routine(core.api(), core.site());
    TensorList list{static_cast<const uint64_t*>(data)};
    list.pointersAt = wordAt(list, 0) / sizeof(uint64_t);
    const uint64_t first = wordAt(list, 1);
    list.rank = static_cast<uint32_t>(first);
    list.count = static_cast<uint32_t>(first >> 32);
    if (list.count == 0)
        list.count = static_cast<uint32_t>(wordAt(list, list.pointersAt - wordsPerShape(list)) >> 32) + 1;
    if (length != kUnchecked && count != kUnchecked) {
        const auto bytes = static_cast<int64_t>((list.pointersAt + list.count) * sizeof(uint64_t));
        core.requireRange("shapeSize", count, list.count, list.count);
        core.requireRange("length", length, bytes, bytes);
    }
    return list;
}

void* tensorListData(const TensorList& list, uint32_t index) {
    Core& core = Core::enter("GetDataPtr");
    const Routine routine(core.api(), core.site());
    requireIndex(core, list, index);
    return reinterpret_cast<void*>(wordAt(list, list.pointersAt + index));
}

void tensorListShape(const TensorList& list, uint32_t index, uint64_t* shape) {
    Core& core = Core::enter("GetDesc");
    const Routine routine(core.api(), core.site());
    requireIndex(core, list, index);
    if (shape == nullptr && list.rank != 0) {
        core.refuse(Kind::BadParameter, "desc has no place for the shape; call SetShapeAddr first");
    }
    for (uint32_t i = 0; i < list.rank; ++i) shape[i] = wordAt(list, 2 + index * wordsPerShape(list) + i);
}

uint64_t extentOf(const uint64_t* shape, uint32_t rank, uint32_t index) {
    Core& core = Core::enter("GetShape");
    if (index >= rank) core.refuse(Kind::OutOfBounds, "offset is {}, in a shape of {} dimensions", index, rank);
    return shape[index];
}

uint64_t elementsOf(const uint64_t* shape, uint32_t rank) {
    return std::accumulate(shape, shape + rank, uint64_t{1}, std::multiplies());
}

}  // namespace belay::device
