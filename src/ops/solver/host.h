#pragma once

#include <cstdint>

namespace belay::ops {

// Row-major. A complex element is two floats, its parts.
struct Matrix {
    float* data;
    int64_t rows;
    int64_t columns;
    int64_t pitch;  // in floats
    int parts;

    Matrix inBatch(int64_t index) const { return {data + index * rows * pitch, rows, columns, pitch, parts}; }
};

// Returns 0, or the 1-based index of the first zero pivot.
int32_t factorOnHost(const Matrix& matrix, int32_t* pivots);
// `out` may be `in`.
void invertOnHost(const Matrix& in, const Matrix& out, int64_t count, int32_t* info);

}  // namespace belay::ops
