#include "framework/overlap.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace belay::framework {
namespace {

constexpr uint64_t kMaxSteps = uint64_t{1} << 22;

// Everything here counts bits, because two elements may share a byte.
struct Axis {
    uint64_t stride;
    uint64_t lastIndex;
};

uint64_t firstBit(const Tensor& tensor) {
    return reinterpret_cast<uint64_t>(tensor.data) * 8 + static_cast<uint64_t>(tensor.offset) * bitsOf(tensor.dataType);
}

uint64_t lastBit(const Tensor& tensor) {
    const uint64_t bits = bitsOf(tensor.dataType);
    if (isTiled(tensor.storageFormat)) return firstBit(tensor) + *elementCount(tensor.storageShape) * bits - 1;
    uint64_t elements = 1;
    for (size_t axis = 0; axis < tensor.rank(); ++axis) elements += (tensor.viewShape[axis] - 1) * tensor.strides[axis];
    return firstBit(tensor) + elements * bits - 1;
}

// Axes of one stride add up to a single longer one.
void addAxis(std::vector<Axis>& axes, Axis axis) {
    if (axis.stride == 0 || axis.lastIndex == 0) return;
    const auto same = std::ranges::find(axes, axis.stride, &Axis::stride);
    if (same == axes.end()) return axes.push_back(axis);
    same->lastIndex += axis.lastIndex;
}

void addAxes(std::vector<Axis>& axes, const Tensor& tensor) {
    const uint64_t bits = bitsOf(tensor.dataType);
    if (isTiled(tensor.storageFormat)) return addAxis(axes, {bits, *elementCount(tensor.storageShape) - uint64_t{1}});
    for (size_t axis = 0; axis < tensor.rank(); ++axis)
        addAxis(axes, {tensor.strides[axis] * bits, tensor.viewShape[axis] - uint64_t{1}});
}

// Looks for an index on each axis such that the offsets add up to a target, or to at most `slack` less.
class OffsetSearch {
public:
    OffsetSearch(std::vector<Axis> axes, uint64_t slack)
        : axes_(std::move(axes)), slack_(slack), reach_(axes_.size() + 1), divisor_(axes_.size() + 1) {
        std::ranges::sort(axes_, std::greater(), &Axis::stride);
        for (size_t at = axes_.size(); at-- > 0;) {
            reach_[at] = reach_[at + 1] + axes_[at].stride * axes_[at].lastIndex;
            divisor_[at] = std::gcd(divisor_[at + 1], axes_[at].stride);
        }
    }

    bool reaches(uint64_t target, size_t at = 0) {
        if (target <= slack_ || ++steps_ > kMaxSteps) return true;
        if (at == axes_.size() || target % divisor_[at] > slack_) return false;
        const auto [stride, lastIndex] = axes_[at];
        const uint64_t owed = target - slack_ - std::min(target - slack_, reach_[at + 1]);
        const uint64_t highest = std::min(lastIndex, target / stride);
        for (uint64_t index = owed == 0 ? 0 : (owed - 1) / stride + 1; index <= highest; ++index) {
            if (reaches(target - index * stride, at + 1)) return true;
        }
        return false;
    }

private:
    std::vector<Axis> axes_;
    uint64_t slack_;
    // Of the axes from each one on: the largest offset, and what divides every offset.
    std::vector<uint64_t> reach_;
    std::vector<uint64_t> divisor_;
    uint64_t steps_ = 0;
};

bool takesNoMemory(const Tensor& tensor) {
    return tensor.empty() || (isTiled(tensor.storageFormat) && elementCount(tensor.storageShape) == 0);
}

}  // namespace

// With a counted up from its first bit and b down from its last, they meet where the two offsets span the distance.
bool overlap(const Tensor& a, const Tensor& b) {
    if (takesNoMemory(a) || takesNoMemory(b) || lastBit(a) < firstBit(b) || lastBit(b) < firstBit(a)) return false;
    std::vector<Axis> axes;
    addAxes(axes, a);
    addAxes(axes, b);
    return OffsetSearch(std::move(axes), bitsOf(a.dataType) + bitsOf(b.dataType) - 2).reaches(lastBit(b) - firstBit(a));
}

// Two indices that meet differ first on some axis, and still meet when shifted so that the lower is 0 there.
bool overlapsItself(const Tensor& tensor) {
    if (isTiled(tensor.storageFormat) || tensor.contiguous()) return false;
    Tensor first = tensor;
    for (size_t axis = 0; axis < tensor.rank(); ++axis) {
        if (tensor.viewShape[axis] == 1) continue;
        Tensor rest = first;
        first.viewShape[axis] = 1;
        rest.viewShape[axis] -= 1;
        rest.offset += rest.strides[axis];
        if (overlap(first, rest)) return true;
    }
    return false;
}

bool sameElements(const Tensor& a, const Tensor& b) {
    if (firstBit(a) != firstBit(b) || bitsOf(a.dataType) != bitsOf(b.dataType) || a.viewShape != b.viewShape ||
        isTiled(a.storageFormat) || isTiled(b.storageFormat)) {
        return false;
    }
    for (size_t axis = 0; axis < a.rank(); ++axis) {
        if (a.viewShape[axis] != 1 && a.strides[axis] != b.strides[axis]) return false;
    }
    return true;
}

Tensor bytesAt(void* data, uint64_t count) {
    return {.dataType = ACL_UINT8, .viewShape = {static_cast<int64_t>(count)}, .strides = {1}, .data = data};
}

}  // namespace belay::framework
