// The two copies that bring an operand to the cube: from global memory to L1, and from there to L0A or L0B.
#pragma once

#include "ops/common/cube_tiling.h"
#include "ops/common/kernel/basics.h"

namespace belay::ops {

// Several strides of these instructions have 16 bits. Beyond that, each burst takes an instruction of its own.
inline constexpr int64_t kLongestStride = UINT16_MAX;

// The block arrives as an NZ matrix: panels that are one block wide and a whole number of fractals high.
template <typename T>
__aicore__ inline void loadFromNd(const LocalTensor<T>& to, const GlobalTensor<T>& matrix, int64_t pitch, Slice rows,
                                  Slice columns) {
    const bool atOnce = pitch <= kLongestStride;
    Nd2NzParams copy;
    copy.ndNum = 1;
    copy.nValue = atOnce ? rows.count : 1;
    copy.dValue = columns.count;
    copy.srcDValue = atOnce ? pitch : columns.count;
    copy.dstNzC0Stride = padTo(rows.count, kFractalHeight);
    copy.dstNzNStride = 1;
    for (int64_t row = 0; row < rows.count; row += copy.nValue) {
        DataCopy(to[row * kPerBlock<T>], matrix[(rows.first + row) * pitch + columns.first], copy);
    }
}

// The same from a matrix that is NZ already, which takes one plain burst for each panel.
template <typename T>
__aicore__ inline void loadFromNz(const LocalTensor<T>& to, const GlobalTensor<T>& matrix, int64_t matrixHeight,
                                  Slice rows, Slice columns) {
    const int64_t height = padTo(rows.count, kFractalHeight);
    const int64_t width = padTo(columns.count, kPerBlock<T>);
    const bool atOnce = matrixHeight - height <= kLongestStride;
    DataCopyParams copy;
    copy.blockCount = atOnce ? width / kPerBlock<T> : 1;
    copy.blockLen = height;
    copy.srcStride = atOnce ? matrixHeight - height : 0;
    for (int64_t column = 0; column < width; column += copy.blockCount * kPerBlock<T>) {
        DataCopy(to[column * height], matrix[(columns.first + column) * matrixHeight + rows.first * kPerBlock<T>],
                 copy);
    }
}

// A rectangle of an NZ matrix in L1, counted in fractals. It is as wide as the matrix along the outer axis.
struct FractalWindow {
    int64_t panelHeight;
    int64_t outer;
    Slice depth;
    bool rowsAreDepth;  // then each fractal is transposed on the way
};

#if __NPU_ARCH__ == 2201

// L0A wants the fractals of one outer index together, and L0B those of one depth. An instruction moves one line of
// them.
template <TPosition kTo, typename T>
__aicore__ inline void loadIntoL0(const LocalTensor<T>& to, const LocalTensor<T>& from, const FractalWindow& window) {
    struct Axis {
        int64_t count;
        int64_t fromStride;
        int64_t toStride;
    };
    constexpr bool kIsLeft = kTo == TPosition::A2;
    const Axis outer = {window.outer, window.rowsAreDepth ? window.panelHeight : 1, kIsLeft ? window.depth.count : 1};
    const Axis depth = {window.depth.count, window.rowsAreDepth ? 1 : window.panelHeight, kIsLeft ? 1 : window.outer};
    const Axis along = outer.count >= depth.count ? outer : depth;
    const Axis across = outer.count >= depth.count ? depth : outer;

    LoadData2DParams load;
    load.repeatTimes = along.count;
    load.srcStride = along.fromStride;
    load.dstGap = along.toStride - 1;
    load.ifTranspose = window.rowsAreDepth;
    for (int64_t line = 0; line < across.count; ++line) {
        load.startIndex = window.depth.first * depth.fromStride + line * across.fromStride;
        LoadData(to[line * across.toStride * kFractalHeight * kPerBlock<T>], from, load);
    }
}

#else

// Both buffers want the fractals of one depth together, and one instruction moves the whole rectangle.
template <TPosition kTo, typename T>
__aicore__ inline void loadIntoL0(const LocalTensor<T>& to, const LocalTensor<T>& from, const FractalWindow& window) {
    const Slice outer = {0, window.outer};
    const Slice rows = window.rowsAreDepth ? window.depth : outer;
    const Slice columns = window.rowsAreDepth ? outer : window.depth;
    LoadData2DParamsV2 load;
    load.mStartPosition = rows.first;
    load.mStep = rows.count;
    load.kStartPosition = columns.first;
    load.kStep = columns.count;
    load.srcStride = window.panelHeight;
    load.dstStride = window.outer;
    load.ifTranspose = window.rowsAreDepth;
    LoadData(to, from, load);
}

#endif

}  // namespace belay::ops
