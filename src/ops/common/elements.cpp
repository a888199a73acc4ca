#include "ops/common/elements.h"

#include <cstring>

#include "numeric/convert.h"

namespace belay::ops {
namespace {

constexpr int64_t kStagedElements = 512;

template <size_t bytes>
void copyElements(Run from, Run to, int64_t count) {
    const auto* source = static_cast<const std::byte*>(from.data) + from.offset * bytes;
    auto* target = static_cast<std::byte*>(to.data) + to.offset * bytes;
    if (from.stride == 1 && to.stride == 1) {
        std::memmove(target, source, count * bytes);
        return;
    }
    for (int64_t i = 0; i < count; ++i)
        std::memcpy(target + i * to.stride * bytes, source + i * from.stride * bytes, bytes);
}

void copyNibbles(Run from, Run to, int64_t count) {
    if (from.stride == 1 && to.stride == 1 && (from.offset | to.offset | count) % 2 == 0) {
        return copyElements<1>({from.data, from.offset / 2}, {to.data, to.offset / 2}, count / 2);
    }
    for (int64_t i = 0; i < count; ++i, from.offset += from.stride, to.offset += to.stride) {
        const int nibble = (static_cast<const uint8_t*>(from.data)[from.offset / 2] >> (from.offset % 2 * 4)) & 0xF;
        uint8_t& pair = static_cast<uint8_t*>(to.data)[to.offset / 2];
        pair = static_cast<uint8_t>(to.offset % 2 == 0 ? (pair & 0xF0) | nibble : (pair & 0x0F) | (nibble << 4));
    }
}

}  // namespace

Layout::Layout(std::span<const int64_t> shape, std::span<const int64_t> strides) {
    if (std::ranges::find(shape, 0) != shape.end()) {
        count_ = 0;
        return;
    }
    for (size_t axis = shape.size(); axis-- > 0;) {
        if (shape[axis] == 1) continue;
        if (count_ == 1) {
            strides_[0] = strides[axis];
        } else if (strides[axis] != strides_[rank_ - 1] * sizes_[rank_ - 1]) {
            sizes_[rank_] = 1;
            strides_[rank_++] = strides[axis];
        }
        sizes_[rank_ - 1] *= shape[axis];
        count_ *= shape[axis];
    }
}

Layout Layout::ofBatch(const framework::Tensor& tensor) {
    return {std::span(tensor.viewShape).first(tensor.rank() - 2), tensor.strides};
}

int64_t Layout::offsetOf(int64_t index) const {
    int64_t offset = 0;
    for (int axis = 0; axis + 1 < rank_; ++axis) {
        offset += index % sizes_[axis] * strides_[axis];
        index /= sizes_[axis];
    }
    return offset + index * strides_[rank_ - 1];
}

std::byte* firstElement(const framework::Tensor& tensor) {
    const uint32_t bits = framework::bitsOf(tensor.dataType);
    return static_cast<std::byte*>(tensor.data) + (bits < 8 ? tensor.offset / (8 / bits) : tensor.offset * (bits / 8));
}

ElementType floatTypeOf(aclDataType type) {
    return type == ACL_FLOAT16 ? ElementType::Half : type == ACL_BF16 ? ElementType::BFloat16 : ElementType::Float;
}

void copyRun(uint32_t elementBits, Run from, Run to, int64_t count) {
    switch (elementBits) {
        case 4:
            return copyNibbles(from, to, count);
        case 8:
            return copyElements<1>(from, to, count);
        case 16:
            return copyElements<2>(from, to, count);
        case 32:
            return copyElements<4>(from, to, count);
        case 64:
            return copyElements<8>(from, to, count);
        default:
            return copyElements<16>(from, to, count);
    }
}

void readFloats(ElementType type, std::byte* data, const Layout& layout, int64_t first, int64_t count, float* to) {
    const int64_t stride = layout.innerStride();
    layout.forEachRun(first, count, [&](int64_t before, int64_t offset, int64_t length) {
        if (stride == 1) return numeric::widenToFloat(type, data + bytesOf(type, offset), to + before, length);
        float staged[kStagedElements];
        for (int64_t done = 0; done < length; done += kStagedElements) {
            const int64_t part = std::min(kStagedElements, length - done);
            copyRun(bitsOf(type), {data, offset + done * stride, stride}, {staged}, part);
            numeric::widenToFloat(type, staged, to + before + done, part);
        }
    });
}

void writeFloats(ElementType type, std::byte* data, const Layout& layout, int64_t first, int64_t count,
                 const float* from) {
    const int64_t stride = layout.innerStride();
    layout.forEachRun(first, count, [&](int64_t before, int64_t offset, int64_t length) {
        if (stride == 1) return numeric::narrowFromFloat(type, from + before, data + bytesOf(type, offset), length);
        float staged[kStagedElements];
        for (int64_t done = 0; done < length; done += kStagedElements) {
            const int64_t part = std::min(kStagedElements, length - done);
            numeric::narrowFromFloat(type, from + before + done, staged, part);
            copyRun(bitsOf(type), {staged}, {data, offset + done * stride, stride}, part);
        }
    });
}

}  // namespace belay::ops
