// Bulk conversion between float and the 16-bit floats, on the best SIMD target. Single-threaded; no alignment needed.
#pragma once

#include <cstddef>

#include "belay/element_type.h"

namespace belay::numeric {

// `type` is Half, BFloat16 or Float. The two arrays do not overlap.
void widenToFloat(ElementType type, const void* from, float* to, size_t count);
// Rounds to nearest even; too large a value becomes infinite.
void narrowFromFloat(ElementType type, const float* from, void* to, size_t count);

template <typename T>
void widenToFloat(const T* from, float* to, size_t count) {
    widenToFloat(kElementType<T>, from, to, count);
}
template <typename T>
void narrowFromFloat(const float* from, T* to, size_t count) {
    narrowFromFloat(kElementType<T>, from, to, count);
}

// Calls visit(T{}) with the C++ type of Half, BFloat16 or Float.
template <typename Visitor>
[[gnu::always_inline]] inline void visitFloatType(ElementType type, const Visitor& visit) {
    if (type == ElementType::Half) {
        visit(Half{});
    } else if (type == ElementType::BFloat16) {
        visit(BFloat16{});
    } else {
        visit(float{});
    }
}

}  // namespace belay::numeric
