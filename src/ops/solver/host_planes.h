// A matrix as planes: each column's real parts are contiguous, then its imaginary parts. Pivot searches and column
// updates are then plain vector loops, and a complex product is a real one on twice as many planes.
#pragma once

#include "ops/solver/host.h"

namespace belay::ops {

struct Planes {
    float* data;
    int64_t rows;
    int64_t columns;
    int64_t pitch;  // between planes; at least 16 floats more than `rows`
    int parts;

    float* column(int64_t index) const { return data + index * parts * pitch; }
};

enum class Elimination : uint8_t { Lu, GaussJordan };

// Clears the padding too.
void loadPlanes(const Matrix& matrix, const Planes& planes);
// Column j of the matrix is column order[j] of the planes.
void storePlanes(const Planes& planes, const int32_t* order, const Matrix& matrix);

// Takes the steps [first, end) within those columns alone, and records their pivots, counted from 0.
// Returns 0, or the 1-based index of the first zero pivot.
int32_t eliminateColumns(Elimination kind, const Planes& planes, int64_t first, int64_t end, int32_t* pivots);

}  // namespace belay::ops
