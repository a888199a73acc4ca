// A block of A is packed once and stays in L2. B passes through L1 a panel at a time: read in place where its layout is
// the micro-kernel's, else widened just before use. So no more than a few panels of B are ever copied.
#include "numeric/gemm.h"

#include <algorithm>

#include "numeric/gemm_kernel.h"
#include "numeric/scratch.h"

namespace belay::numeric {
namespace {

constexpr int64_t kBlockDepth = 256;      // a panel of B takes 16 KiB, half of L1
constexpr int64_t kBlockRows = 240;       // a block of A takes 240 KiB, half of L2
constexpr int64_t kRowGranule = 24;       // whole tiles and whole squares of the packing
constexpr int64_t kInPlaceRows = 36;      // up to here, widening B in every tile costs less than packing it
constexpr int64_t kStreamDepth = 4096;    // for a single tile of rows, which uses each element of B once
constexpr int64_t kRowMajorColumns = 64;  // row-major B is packed in runs of whole cache lines

// The size of the fewest, nearly equal parts of at most `limit`.
int64_t evenPart(int64_t total, int64_t limit, int64_t granule) {
    return static_cast<int64_t>(roundUp(ceilDiv(total, std::max<uint64_t>(1, ceilDiv(total, limit))), granule));
}

bool hasKernelLayout(const Operand& b) {
    return b.outer.stride == 1 && b.outer.blockShift == std::countr_zero(uint64_t{kTileColumns}) &&
           b.depth.isLinear() && b.depth.stride == kTileColumns;
}

const char* addressOf(const Operand& operand, int64_t outer, int64_t depth) {
    return static_cast<const char*>(operand.from(outer).data) +
           operand.depth.offsetOf(depth) * (bitsOf(operand.type) / 8);
}

void setSums(const Product& product, const Block& rows, int64_t column, PanelProduct& panel) {
    static constexpr float kZeros[kTileColumns] = {};
    panel.columns = std::min(kTileColumns, product.n - column);
    panel.c = product.c.data + rows.firstOuter * product.c.rowPitch + column / kTileColumns * product.c.panelStride;
    panel.cPitch = product.c.rowPitch;
    const Start start = rows.firstDepth > 0 ? Start::Sums : product.start;
    panel.start = start == Start::Sums ? panel.c : start == Start::Bias ? product.bias + column : kZeros;
    panel.startPitch = start == Start::Sums ? panel.cPitch : 0;
}

void multiplyBlock(const Product& product, const Block& rows, bool inPlace) {
    thread_local Scratch scratch;
    const Operand& b = product.b;
    const int64_t depth = paddedDepth(rows.depth);
    const int64_t packedColumns = b.outer.isLinear() && b.outer.stride == 1 ? kRowMajorColumns : kTileColumns;
    const int64_t packedSize = inPlace ? 0 : packedColumns * depth;
    float* packedB = scratch.reserve(packedSize + rows.outers * depth);
    float* packedA = packedB + packedSize;
    packA(product, rows, packedA);

    PanelProduct panel{};
    panel.rows = rows.outers;
    panel.depth = rows.depth;
    panel.a = packedA;
    panel.bType = inPlace ? b.type : ElementType::Float;
    panel.upcoming = packedA;
    for (int64_t column = 0; column < product.n; column += kTileColumns) {
        if (inPlace) {
            panel.b = addressOf(b, column, rows.firstDepth);
        } else {
            const int64_t inGroup = column & (packedColumns - 1);
            if (inGroup == 0) {
                packB(product, {column, std::min(packedColumns, product.n - column), rows.firstDepth, rows.depth},
                      packedB);
            }
            panel.b = packedB + inGroup * depth;
        }
        if (hasKernelLayout(b)) {
            panel.upcoming = addressOf(b, column + kTileColumns, rows.firstDepth);
            panel.upcomingBytes = static_cast<int64_t>(bytesOf(b.type, rows.depth * kTileColumns));
        }
        setSums(product, rows, column, panel);
        multiplyPanel(panel);
    }
}

}  // namespace

void multiply(const Product& product) {
    if (product.m <= 0 || product.n <= 0) return;
    const bool inPlace = hasKernelLayout(product.b) && product.rounding == OperandRounding::None &&
                         (product.m <= kInPlaceRows || product.b.type == ElementType::Float);
    const int64_t depthStep = evenPart(product.k,
                                       inPlace && product.m <= kTileRows ? kStreamDepth
                                       : inPlace                         ? kBlockDepth * 32 / bitsOf(product.b.type)
                                                                         : kBlockDepth,
                                       kDepthRun);
    const int64_t rowStep = evenPart(product.m, kBlockRows, kRowGranule);
    for (int64_t row = 0; row < product.m; row += rowStep) {
        int64_t k = 0;
        do {  // once even for k = 0, which writes the start
            multiplyBlock(product, {row, std::min(rowStep, product.m - row), k, std::min(depthStep, product.k - k)},
                          inPlace);
            k += depthStep;
        } while (k < product.k);
    }
}

}  // namespace belay::numeric
