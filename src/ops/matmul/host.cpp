#include "ops/matmul/host.h"

#include "numeric/convert.h"
#include "numeric/scratch.h"
#include "ops/common/ranges.h"

namespace belay::ops {
namespace {

using numeric::kTileColumns;

// One task makes one block of the result, over all of k.
constexpr int64_t kBlockRows = 240;
constexpr int64_t kBlockColumns = 1024;
constexpr int64_t kNarrowestBlock = 64;
constexpr int64_t kRowGranule = 24;

struct Blocking {
    int64_t rows;
    int64_t columns;
    double cycles;
};

double cyclesFor(int64_t m, int64_t n, int64_t k) {
    return 200 + static_cast<double>(m + 4) * static_cast<double>(n) * static_cast<double>(k + 8) / 16;
}

// Only the columns are cut by the number of threads: they do not affect the order of a sum, so neither does that.
Blocking chooseBlocking(const Matmul& matmul) {
    const int64_t rows = padTo(partsOf(matmul.m, partsOf(matmul.m, kBlockRows)), kRowGranule);
    const int64_t rowBlocks = matmul.aBatch.count() * partsOf(matmul.m, rows);
    const int64_t threads = numeric::threadCount();
    int64_t cuts = partsOf(matmul.n, kBlockColumns);
    // Every cut packs A once more, so there are only as many as keep the threads evenly loaded.
    const auto uneven = [&] { return rowBlocks * cuts % threads != 0 && rowBlocks * cuts < 8 * threads; };
    while (uneven() && matmul.n / (cuts + 1) >= kNarrowestBlock &&
           cyclesFor(std::min(rows, matmul.m), matmul.n / (cuts + 1), matmul.k) >= kCyclesPerTask) {
        ++cuts;
    }
    const int64_t columns = padTo(partsOf(matmul.n, cuts), kTileColumns);
    return {rows, columns, cyclesFor(std::min(rows, matmul.m), columns, matmul.k)};
}

numeric::Operand matrixOf(numeric::Operand operand, const Layout& batch, int64_t index) {
    operand.data = static_cast<const std::byte*>(operand.data) + bytesOf(operand.type, batch.offsetOf(index));
    return operand;
}

struct Output {
    std::byte* data;
    ElementType type;
    Layout layout;
};

// `corner` is the row-major index of the block's first element in the whole result.
void multiplyBlock(const Matmul& matmul, numeric::Product block, const Output& out, int64_t corner) {
    const bool roundsTwice = matmul.resultType != ElementType::Float && matmul.resultType != out.type;
    if (out.type == ElementType::Float && out.layout.isDense() && !roundsTwice) {
        block.c = {reinterpret_cast<float*>(out.data) + corner, matmul.n};
        return numeric::multiply(block);
    }
    thread_local numeric::Scratch scratch;
    // An odd number of cache lines keeps the rows of a tile in different cache sets.
    const int64_t pitch = (partsOf(block.n, kTileColumns) | 1) * kTileColumns;
    block.c = {scratch.reserve(block.m * pitch), pitch};
    numeric::multiply(block);
    for (int64_t row = 0; row < block.m; ++row) {
        float* sums = block.c.data + row * pitch;
        if (roundsTwice) {
            uint16_t narrow[kBlockColumns];
            numeric::narrowFromFloat(matmul.resultType, sums, narrow, block.n);
            numeric::widenToFloat(matmul.resultType, narrow, sums, block.n);
        }
        writeFloats(out.type, out.data, out.layout, corner + row * matmul.n, block.n, sums);
    }
}

// Matrices that share B and continue one another's rows are one tall matrix.
void stackBatch(Matmul& matmul) {
    const bool sharesB = matmul.bBatch.isLinear() && matmul.bBatch.innerStride() == 0;
    const int64_t step = matmul.aBatch.innerStride();
    if (!sharesB || !matmul.aBatch.isLinear() || (matmul.m != 1 && step != matmul.m * matmul.a.outer.stride)) return;
    matmul.a.outer.stride = step / matmul.m;
    matmul.m *= matmul.aBatch.count();
    matmul.aBatch = matmul.bBatch = Layout({}, {});
}

}  // namespace

void multiplyOnHost(Matmul matmul, const runtime::Tensor& self, const runtime::Tensor& mat2,
                    const runtime::Tensor& out) {
    matmul.a.data = firstElement(self);
    matmul.b.data = firstElement(mat2);
    stackBatch(matmul);
    const Output output{firstElement(out), floatTypeOf(out.dataType), Layout(out)};
    const Blocking blocking = chooseBlocking(matmul);
    const int64_t rowBlocks = partsOf(matmul.m, blocking.rows);
    const int64_t blocks = rowBlocks * partsOf(matmul.n, blocking.columns);

    forEachRange(matmul.aBatch.count() * blocks, blocking.cycles, 1, [&](int64_t first, int64_t end) {
        for (int64_t task = first; task < end; ++task) {
            const int64_t matrix = task / blocks;
            const int64_t top = task % rowBlocks * blocking.rows;
            const int64_t left = task % blocks / rowBlocks * blocking.columns;
            const numeric::Product block{.m = std::min(blocking.rows, matmul.m - top),
                                         .n = std::min(blocking.columns, matmul.n - left),
                                         .k = matmul.k,
                                         .a = matrixOf(matmul.a, matmul.aBatch, matrix).from(top),
                                         .b = matrixOf(matmul.b, matmul.bBatch, matrix).from(left),
                                         .c = {},
                                         .rounding = matmul.rounding};
            multiplyBlock(matmul, block, output, (matrix * matmul.m + top) * matmul.n + left);
        }
    });
}

}  // namespace belay::ops
