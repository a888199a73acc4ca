#pragma once

#include "framework/tensor.h"
#include "numeric/nz_layout.h"

namespace belay::ops {

// The usual C0 of a type.
inline int64_t fractalColumnsOf(aclDataType type) { return numeric::kFractalRowBytes * 8 / framework::bitsOf(type); }

// Of the last two axes.
inline numeric::NzLayout nzLayoutOf(const framework::Dims& shape, int64_t c0) {
    return {static_cast<uint64_t>(shape[shape.size() - 2]), static_cast<uint64_t>(shape.back()),
            static_cast<uint64_t>(c0)};
}

// [..., R, C] is stored as [..., C1, R1, 16, C0].
inline framework::Dims nzShapeOf(const framework::Dims& shape, int64_t c0) {
    const numeric::NzLayout layout = nzLayoutOf(shape, c0);
    framework::Dims storage(shape.begin(), shape.end() - 2);
    for (const uint64_t size :
         {layout.columnFractals(), layout.rowFractals(), uint64_t{numeric::kFractalRows}, layout.c0}) {
        storage.push_back(static_cast<int64_t>(size));
    }
    return storage;
}

}  // namespace belay::ops
