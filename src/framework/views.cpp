#include "framework/views.h"

#include <cstring>

namespace belay::framework {
namespace {

struct ViewCopy {
    const Tensor& to;
    const Tensor& from;
    size_t elementBytes = bitsOf(to.dataType) / 8;

    void along(size_t axis, int64_t target, int64_t source) const {
        const bool isRun = axis + 1 == to.rank() && to.strides[axis] == 1 && from.strides[axis] == 1;
        if (isRun || axis == to.rank()) {
            std::memmove(static_cast<std::byte*>(to.data) + target * elementBytes,
                         static_cast<const std::byte*>(from.data) + source * elementBytes,
                         elementBytes * (isRun ? to.viewShape[axis] : 1));
            return;
        }
        for (int64_t i = 0; i < to.viewShape[axis]; ++i)
            along(axis + 1, target + i * to.strides[axis], source + i * from.strides[axis]);
    }
};

}  // namespace

void copyView(const Tensor& to, const Tensor& from) {
    if (!to.empty()) ViewCopy{to, from}.along(0, to.offset, from.offset);
}

Tensor denseLike(const Tensor& view, void* data) {
    return {.dataType = view.dataType,
            .viewShape = view.viewShape,
            .strides = contiguousStrides(view.viewShape),
            .data = data};
}

}  // namespace belay::framework
