// Reaching the elements of a strided tensor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "belay/element_type.h"
#include "framework/tensor.h"

namespace belay::ops {

// Maps an element's row-major index to its offset. Axes that continue one another are merged.
class Layout {
public:
    Layout(std::span<const int64_t> shape, std::span<const int64_t> strides);
    explicit Layout(const framework::Tensor& tensor) : Layout(tensor.viewShape, tensor.strides) {}
    // The axes before the last two.
    static Layout ofBatch(const framework::Tensor& tensor);

    int64_t count() const { return count_; }
    // Whether all elements lie innerStride() apart.
    bool isLinear() const { return rank_ == 1; }
    int64_t innerStride() const { return strides_[0]; }
    bool isDense() const { return isLinear() && innerStride() == 1; }
    int64_t offsetOf(int64_t index) const;

    // Calls visit(elementsBefore, offset, length) for each stretch of the range whose elements lie innerStride() apart.
    template <typename Visitor>
    void forEachRun(int64_t first, int64_t count, const Visitor& visit) const {
        for (int64_t done = 0; done < count;) {
            const int64_t length = std::min(count - done, sizes_[0] - (first + done) % sizes_[0]);
            visit(done, offsetOf(first + done), length);
            done += length;
        }
    }

private:
    static constexpr int kMaxRank = 8;

    int64_t sizes_[kMaxRank] = {1};  // innermost first
    int64_t strides_[kMaxRank] = {1};
    int rank_ = 1;
    int64_t count_ = 1;
};

// The byte that holds the first element.
std::byte* firstElement(const framework::Tensor& tensor);

// For ACL_FLOAT16, ACL_BF16 and ACL_FLOAT.
ElementType floatTypeOf(aclDataType type);

// Elements `stride` apart, from element `offset` of `data` on. Of two 4-bit elements the first is the low nibble.
struct Run {
    void* data;
    int64_t offset = 0;
    int64_t stride = 1;
};
void copyRun(uint32_t elementBits, Run from, Run to, int64_t count);

// Move a range of a tensor's elements, by row-major index, to and from dense floats. `data` is the first element.
void readFloats(ElementType type, std::byte* data, const Layout& layout, int64_t first, int64_t count, float* to);
void writeFloats(ElementType type, std::byte* data, const Layout& layout, int64_t first, int64_t count,
                 const float* from);

}  // namespace belay::ops
