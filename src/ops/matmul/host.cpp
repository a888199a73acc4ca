#include "ops/matmul/host.h"

#include "numeric/convert.h"
#include "numeric/dot_product.h"
#include "numeric/host_cpu.h"
#include "numeric/scratch.h"
#include "ops/common/ranges.h"

namespace belay::ops {
namespace {

using numeric::kPanelColumns;

// One task makes one block of the result, over all of k.
constexpr int64_t kBlockColumns = 1024;
constexpr int64_t kDotBlockColumns = 8192;  // dot instructions are so fast that packing A again would show

struct Blocking {
    int64_t rows;
    int64_t columns;
    double cycles;
};

// Only the columns are cut by the number of threads: they do not affect the order of a sum, so neither does that.
Blocking chooseBlocking(const numeric::Product& whole, int64_t matrices, bool byDots) {
    using numeric::kMostTileColumns;
    const int64_t rows =
        byDots ? numeric::dotBlockRows(whole) : numeric::evenPart(whole.m, numeric::blockRows(), kPanelColumns);
    const auto productsPerCycle = static_cast<double>((byDots ? 8 : 2) * numeric::vectorFloats());
    const auto cyclesFor = [&](int64_t columns) {
        return 200 + static_cast<double>(std::min(rows, whole.m) + (byDots ? 32 : 4)) * static_cast<double>(columns) *
                         static_cast<double>(whole.k + 8) / productsPerCycle;
    };
    const int64_t rowBlocks = matrices * partsOf(whole.m, rows);
    const int64_t threads = numeric::threadCount();
    int64_t cuts = partsOf(whole.n, byDots && rows <= 128 ? kDotBlockColumns
                                    : byDots              ? 2 * kBlockColumns
                                                          : kBlockColumns);
    // Every cut packs A once more, so there are only as many as keep the threads evenly loaded.
    const auto uneven = [&] { return rowBlocks * cuts % threads != 0 && rowBlocks * cuts < 8 * threads; };
    while (uneven() && whole.n / (cuts + 1) >= kMostTileColumns && cyclesFor(whole.n / (cuts + 1)) >= kCyclesPerTask) {
        ++cuts;
    }
    const int64_t columns = padTo(partsOf(whole.n, cuts), kMostTileColumns);
    return {rows, columns, cyclesFor(std::min(columns, whole.n))};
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
void multiplyBlock(const Matmul& matmul, numeric::Product block, bool byDots, const Output& out, int64_t corner) {
    const auto multiplyInto = [&](const numeric::ResultRows& rows) {
        if (byDots) return numeric::multiplyByDots(block, rows);
        block.c = {static_cast<float*>(rows.data), rows.pitch};
        numeric::multiply(block);
    };
    const bool roundsTwice = matmul.resultType != ElementType::Float && matmul.resultType != out.type;
    if ((byDots || out.type == ElementType::Float) && out.layout.isDense() && !roundsTwice) {
        return multiplyInto({out.data + bytesOf(out.type, corner), out.type, matmul.n});
    }
    thread_local numeric::Scratch scratch;
    // An odd number of cache lines keeps the rows of a tile in different cache sets.
    const int64_t pitch = (partsOf(block.n, kPanelColumns) | 1) * kPanelColumns;
    float* sums = scratch.reserve((block.m + 1) * pitch);
    void* narrow = sums + block.m * pitch;
    multiplyInto({sums, ElementType::Float, pitch});
    for (int64_t row = 0; row < block.m; ++row, sums += pitch) {
        if (roundsTwice) {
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

void multiplyOnHost(Matmul matmul, const framework::Tensor& self, const framework::Tensor& mat2,
                    const framework::Tensor& out) {
    matmul.a.data = firstElement(self);
    matmul.b.data = firstElement(mat2);
    stackBatch(matmul);
    const Output output{firstElement(out), floatTypeOf(out.dataType), Layout(out)};
    const numeric::Product whole{.m = matmul.m,
                                 .n = matmul.n,
                                 .k = matmul.k,
                                 .a = matmul.a,
                                 .b = matmul.b,
                                 .c = {},
                                 .rounding = matmul.rounding};
    const bool byDots = numeric::suitsDots(whole);
    const Blocking blocking = chooseBlocking(whole, matmul.aBatch.count(), byDots);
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
            multiplyBlock(matmul, block, byDots, output, (matrix * matmul.m + top) * matmul.n + left);
        }
    });
}

}  // namespace belay::ops
