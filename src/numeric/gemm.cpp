// A block of A is packed once and stays in L2. B passes by a strip of panels at a time: read in place where its layout
// is the micro-kernel's, else widened just before use. So no more than one strip of B is ever copied.
#include "numeric/gemm.h"

#include "numeric/gemm_kernel.h"
#include "numeric/host_cpu.h"
#include "numeric/scratch.h"

namespace belay::numeric {
namespace {

// Products are summed from zero in runs of this length, and each run is then added to C. That keeps rounding errors
// from piling up. It does not follow the host, since the bits would then differ.
constexpr int64_t kBlockDepth = 256;
constexpr int64_t kInPlaceDepth = 512;
constexpr int64_t kStreamedDepth = 4096;
constexpr int64_t kInPlaceRows = 36;  // up to here, widening B in every tile costs less than packing it

// One tile takes all rows, so memory sets the pace.
bool streamsB(const Product& product) { return product.m <= kTileRows && product.b.type != ElementType::Float; }

void setSums(const Product& product, const Block& rows, int64_t column, StripProduct& strip) {
    static constexpr float kZeros[kPanelColumns] = {};
    strip.c = {product.c.data + rows.firstOuter * product.c.rowPitch + column / kPanelColumns * product.c.panelStride,
               product.c.rowPitch, product.c.panelStride};
    const Start start = rows.firstDepth > 0 ? Start::Sums : product.start;
    strip.start = start == Start::Sums   ? Addend{strip.c.data, strip.c.rowPitch, strip.c.panelStride}
                  : start == Start::Bias ? Addend{product.bias + column, 0, kPanelColumns}
                                         : Addend{kZeros, 0, 0};
}

void multiplyBlock(const Product& product, const Block& rows, bool inPlace) {
    thread_local Scratch scratch;
    const Operand& b = product.b;
    const int64_t depth = paddedDepth(rows.depth);
    // Row-major B is packed in runs of whole cache lines.
    const int64_t width = b.outer.isLinear() && b.outer.stride == 1 ? kMostTileColumns : tileColumnsFor(rows.outers);
    const int64_t packedSize = inPlace ? 0 : width * depth;
    float* packedB = scratch.reserve(packedSize + rows.outers * depth);
    float* packedA = packedB + packedSize;
    packA(product, rows, packedA);

    StripProduct strip{};
    strip.rows = rows.outers;
    strip.depth = rows.depth;
    strip.a = packedA;
    strip.b = packedB;
    strip.bType = inPlace ? b.type : ElementType::Float;
    strip.bPanelStride = inPlace ? b.outer.blockStride : kPanelColumns * depth;
    strip.streamsB = inPlace && streamsB(product);
    strip.addsByFractals = product.addsByFractals;
    strip.upcoming.first = reinterpret_cast<const char*>(packedA);
    for (int64_t column = 0; column < product.n; column += width) {
        strip.columns = std::min(width, product.n - column);
        if (inPlace) {
            strip.b = b.addressOf(column, rows.firstDepth);
        } else {
            packB(product, {column, strip.columns, rows.firstDepth, rows.depth}, packedB);
        }
        if (liesInPanels(b)) {
            const bool last = column + width >= product.n;
            strip.upcoming = {
                last ? b.addressOf(0, rows.firstDepth + rows.depth) : b.addressOf(column + width, rows.firstDepth),
                static_cast<int64_t>(bytesOf(b.type, rows.depth * kPanelColumns)),
                static_cast<int64_t>(bytesOf(b.type, b.outer.blockStride))};
        }
        setSums(product, rows, column, strip);
        multiplyStrip(strip);
    }
}

}  // namespace

int64_t blockRows() {
    constexpr int64_t kGranule = 48;  // whole tiles, and whole squares of the packing
    return hostCaches().second / 2 / (kBlockDepth * int64_t{sizeof(float)}) / kGranule * kGranule;
}

void multiply(const Product& product) {
    if (product.m <= 0 || product.n <= 0) return;
    const bool inPanels = liesInPanels(product.b) && product.rounding == OperandRounding::None;
    const bool inPlace = inPanels && (product.m <= kInPlaceRows || product.b.type == ElementType::Float);
    const int64_t longestRun = !inPlace || product.m > kInPlaceRows ? kBlockDepth
                               : streamsB(product)                  ? kStreamedDepth
                                                                    : kInPlaceDepth;
    const int64_t depthStep = evenPart(product.k, longestRun, kDepthRun);
    const int64_t rowStep = evenPart(product.m, blockRows(), kPanelColumns);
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
