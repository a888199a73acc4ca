// Complex arithmetic on matrices that lie side by side. An element is two planes, and an instruction repeats along a
// row or a column.
#pragma once

#include "ops/common/kernel/basics.h"
#include "ops/solver/kernel.h"

namespace belay::ops {

// A row, a column, or a part of one.
struct Line {
    LocalTensor<float> re;
    LocalTensor<float> im;
    uint8_t count;
    uint8_t stride;  // in blocks

    __aicore__ Line from(int64_t index) const {
        const int64_t offset = index * stride * kPerBlock<float>;
        return {re[offset], im[offset], static_cast<uint8_t>(count - index), stride};
    }
    // An element is a line that stays in one place.
    __aicore__ Line operator[](int64_t index) const {
        const Line rest = from(index);
        return {rest.re, rest.im, 1, 0};
    }
};

// One bit for each lane.
using LaneBits = LocalTensor<uint8_t>;

// Each call ends with a barrier, so the next may use its result.
class LaneMath {
public:
    __aicore__ LaneMath(TPipe& pipe, const InverseTiling& tiling)
        : lanes_(tiling.lanes), spare_(newLine(pipe, tiling.n)) {}

    // The line takes every `step`th element of the planes.
    __aicore__ Line lineAt(const LocalTensor<float>& first, int64_t count, int64_t step) const {
        return {first, first[lanes_], static_cast<uint8_t>(count),
                static_cast<uint8_t>(step * kParts * lanes_ / kPerBlock<float>)};
    }
    __aicore__ Line newLine(TPipe& pipe, int64_t count) const {
        return lineAt(ubTensor<float>(pipe, count * kParts * lanes_), count, 1);
    }

    __aicore__ void fill(const Line& to, float real) const {
        Duplicate(to.re, real, lanes_, to.count, 1, to.stride);
        Duplicate(to.im, 0.0F, lanes_, to.count, 1, to.stride);
        PipeBarrier<PIPE_V>();
    }

    __aicore__ void assign(const Line& to, const Line& from, float factor = 1) const {
        Muls(to.re, from.re, factor, lanes_, to.count, along(to, from));
        Muls(to.im, from.im, factor, lanes_, to.count, along(to, from));
        PipeBarrier<PIPE_V>();
    }

    // sum += line * element
    __aicore__ void addProduct(const Line& sum, const Line& line, const Line& element) const {
        const BinaryRepeatParams strides = along(sum, line, element);
        const LocalTensor<float> minusIm = spare_.im;
        Muls(minusIm, element.im, -1.0F, lanes_, 1, UnaryRepeatParams());
        MulAddDst(sum.re, line.re, element.re, lanes_, sum.count, strides);
        MulAddDst(sum.im, line.re, element.im, lanes_, sum.count, strides);
        PipeBarrier<PIPE_V>();
        MulAddDst(sum.re, line.im, minusIm, lanes_, sum.count, strides);
        MulAddDst(sum.im, line.im, element.re, lanes_, sum.count, strides);
        PipeBarrier<PIPE_V>();
    }

    // The size of an element is that of its larger part. It goes to the real plane.
    __aicore__ void measure(const Line& sizes, const Line& line) const {
        Abs(sizes.re, line.re, lanes_, line.count, along(sizes, line));
        Abs(sizes.im, line.im, lanes_, line.count, along(sizes, line));
        PipeBarrier<PIPE_V>();
        Max(sizes.re, sizes.re, sizes.im, lanes_, line.count, along(sizes, sizes, sizes));
        PipeBarrier<PIPE_V>();
    }

    // 1 / z is conj(u) / (|u|² size), where u = z / size has a square that neither overflows nor vanishes.
    __aicore__ void invert(const Line& to, const Line& z, const LocalTensor<float>& size) const {
        const LocalTensor<float> square = spare_.re;
        divide(to, z, size);
        Mul(square, to.re, to.re, lanes_);
        Muls(to.im, to.im, -1.0F, lanes_);
        PipeBarrier<PIPE_V>();
        MulAddDst(square, to.im, to.im, lanes_);
        PipeBarrier<PIPE_V>();
        divide(to, to, square);
        divide(to, to, size);
    }

    // Exchanges two lines of one kind, in the lanes whose bit is set.
    __aicore__ void exchange(const Line& a, const Line& b, const LaneBits& where) const {
        SetCmpMask(where);
        assign(spare_, a);
        replace(a, b);
        replace(b, spare_);
    }

private:
    __aicore__ static UnaryRepeatParams along(const Line& to, const Line& from) {
        return {1, 1, to.stride, from.stride};
    }
    __aicore__ static BinaryRepeatParams along(const Line& to, const Line& x, const Line& y) {
        return {1, 1, 1, to.stride, x.stride, y.stride};
    }

    __aicore__ void divide(const Line& to, const Line& element, const LocalTensor<float>& real) const {
        Div(to.re, element.re, real, lanes_);
        Div(to.im, element.im, real, lanes_);
        PipeBarrier<PIPE_V>();
    }

    // Only in the lanes that the compare register names.
    __aicore__ void replace(const Line& to, const Line& from) const {
        SetVectorMask<float>(lanes_);
        Select<float, SELMODE::VSEL_CMPMASK_SPR>(to.re, from.re, to.re, to.count, along(to, from, to));
        Select<float, SELMODE::VSEL_CMPMASK_SPR>(to.im, from.im, to.im, to.count, along(to, from, to));
        PipeBarrier<PIPE_V>();
    }

    int32_t lanes_;
    Line spare_;
};

}  // namespace belay::ops
