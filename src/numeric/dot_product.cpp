// A block of A is packed once, for a long stretch of k, and stays in L2. B is read down one strip after another, and
// each chunk of it is packed into L1 just before use. So memory sees the weights as two long streams.
#include "numeric/dot_product.h"

#include <cstdlib>
#include <vector>

#include "numeric/convert.h"
#include "numeric/dot_kernel.h"
#include "numeric/scratch.h"

namespace belay::numeric {

#ifdef __x86_64__
namespace {

using namespace dots;

int64_t partsOf(int64_t total, int64_t part) { return (total + part - 1) / part; }

bool isPackable(const Operand& operand) { return operand.depth.stride == 1 || operand.outer.stride == 1; }

// The elements of A that fit in its share of L2.
int64_t packedElements(ElementType type) { return hostCaches().second * 5 / 8 / (2 * planesOf(type)); }

class BlockProduct {
public:
    // The product has at most dotBlockRows rows.
    BlockProduct(const Product& product, const ResultRows& result)
        : product_(product),
          result_(result),
          unit_(dotUnitForBFloat16()),
          kernel_(tileKernelFor(unit_, product.a.type)),
          stepWords_(planesOf(product.a.type) * kSquareWords),
          tiles_(partsOf(product.m, kDotTile)),
          refused_(partsOf(product.n, kDotTile)) {
        const int64_t rows = partsOf(product.m, kSide) * kSide;
        passDepth_ = evenPart(product.k, std::max(kStepDepth, packedElements(product.a.type) / rows), kStepDepth);
        const int64_t stepBytes = 2 * stepWords_ * int64_t{sizeof(uint32_t)};
        const int64_t chunkSteps = tiles_ == 1 ? kStepsOfOneTile : hostCaches().first * 3 / 4 / stepBytes;
        chunkDepth_ = evenPart(passDepth_, chunkSteps * kStepDepth, kStepDepth);
        // Sums wait for the next pass, if there is one.
        stripPitch_ = passDepth_ < product.k ? tiles_ * kTileWords : 0;

        thread_local Scratch scratch;
        const int64_t bWords = chunkDepth_ / kStepDepth * 2 * stepWords_;
        const int64_t sumWords = tiles_ * kTileWords + stripPitch_ * (std::ssize(refused_) - 1);
        b_ = scratch.reserve<uint32_t>(bWords + sumWords + rows / kSide * (passDepth_ / kStepDepth) * stepWords_);
        sums_ = b_ + bWords;
        a_ = sums_ + sumWords;
    }

    void run() {
        const UnitInUse inUse(unit_);
        for (int64_t first = 0; first < product_.k; first += passDepth_) {
            const Block pass{0, product_.m, first, std::min(passDepth_, product_.k - first)};
            if (!packRows(product_.a, pass, a_)) return multiplyInFloats(0, product_.n);
            for (int64_t strip = 0; strip < std::ssize(refused_); ++strip) {
                if (!refused_[strip]) refused_[strip] = !multiplyStrip(pass, strip);
            }
        }
        for (int64_t strip = 0; strip < std::ssize(refused_); ++strip) {
            const int64_t first = strip;
            while (strip < std::ssize(refused_) && refused_[strip]) ++strip;
            if (strip > first) multiplyInFloats(first * kDotTile, std::min(product_.n, strip * kDotTile));
        }
    }

private:
    static constexpr int64_t kStepDepth = stepDepthOf(ElementType::BFloat16);
    // A lone tile uses each chunk of B once, and short chunks keep memory busy.
    static constexpr int64_t kStepsOfOneTile = 8;

    // The lines of a chunk of B, where they form two streams.
    Fetch linesOfChunk(int64_t left, int64_t k) const {
        const Operand& b = product_.b;
        const int64_t lines = std::min(chunkDepth_, product_.k - k) / 2;
        if (left >= product_.n || b.depth.stride == 1) return {};
        const int64_t toSecond = liesInPanels(b) ? b.outer.blockStride : b.depth.stride;
        return {b.addressOf(left, k), 2 * toSecond, 4 * b.depth.stride, lines};
    }

    ResultRows resultFrom(int64_t top, int64_t left) const {
        return {static_cast<char*>(result_.data) + bytesOf(result_.type, top * result_.pitch + left), result_.type,
                result_.pitch};
    }

    // Returns false if it meets values that the unit cannot take.
    bool multiplyStrip(const Block& pass, int64_t strip) {
        const int64_t left = strip * kDotTile;
        const int64_t columns = std::min(kDotTile, product_.n - left);
        const int64_t end = pass.firstDepth + pass.depth;
        const int64_t aPitch = partsOf(pass.depth, kStepDepth) * stepWords_;
        for (int64_t k = pass.firstDepth; k < end; k += chunkDepth_) {
            const int64_t depth = std::min(chunkDepth_, end - k);
            const int64_t steps = partsOf(depth, kStepDepth);
            Fetch upcoming =
                k + depth < end ? linesOfChunk(left, k + depth) : linesOfChunk(left + kDotTile, pass.firstDepth);
            upcoming.perStep = partsOf(kSide, tiles_ + 2);
            if (!packStrip(product_.b, {left, columns, k, depth}, b_, upcoming)) return false;
            upcoming.perStep = partsOf(upcoming.left, steps * tiles_);
            const bool last = k + depth == product_.k;
            for (int64_t top = 0; top < product_.m; top += kDotTile) {
                const int64_t rows = std::min(kDotTile, product_.m - top);
                uint32_t* sums = sums_ + strip * stripPitch_ + top * kDotTile;
                const ResultRows target = resultFrom(top, left);
                const auto rowBytes = static_cast<int64_t>(bytesOf(target.type, columns));
                Fetch ofResult{static_cast<const char*>(target.data), rowBytes - 1,
                               static_cast<int64_t>(bytesOf(target.type, target.pitch)), last ? rows : 0,
                               partsOf(rows, steps)};
                const uint32_t* a = a_ + top / kSide * aPitch + (k - pass.firstDepth) / kStepDepth * stepWords_;
                kernel_({rows, steps, a, aPitch, b_, sums, k > 0}, upcoming, ofResult);
                if (last) storeTile(sums, rows, columns, target);
            }
        }
        return true;
    }

    void multiplyInFloats(int64_t first, int64_t end) const {
        constexpr int64_t kColumns = 512;
        thread_local Scratch scratch;
        for (int64_t left = first; left < end; left += kColumns) {
            const int64_t columns = std::min(kColumns, end - left);
            float* sums = scratch.reserve(product_.m * columns);
            multiply({product_.m, columns, product_.k, product_.a, product_.b.from(left), {sums, columns}});
            for (int64_t row = 0; row < product_.m; ++row) {
                narrowFromFloat(result_.type, sums + row * columns, resultFrom(row, left).data, columns);
            }
        }
    }

    Product product_;
    ResultRows result_;
    DotUnit unit_;
    TileKernel kernel_;
    int64_t stepWords_;  // of 16 rows or columns
    int64_t tiles_;
    std::vector<bool> refused_;  // by strip
    int64_t passDepth_ = 0;
    int64_t chunkDepth_ = 0;
    int64_t stripPitch_ = 0;
    uint32_t* a_ = nullptr;
    uint32_t* b_ = nullptr;
    uint32_t* sums_ = nullptr;
};

}  // namespace

bool suitsDots(const Product& product) {
    const ElementType type = product.a.type;
    // With fewer rows than this, packing B costs more than the instructions save.
    const int64_t fewestRows = type == ElementType::Half ? 32 : 9;
    if (type != product.b.type || type == ElementType::Float || product.rounding != OperandRounding::None) return false;
    if (product.m < fewestRows || product.k < kSide || !isPackable(product.a) || !isPackable(product.b)) return false;
    // Halves take four products of bfloat16, which only the tiles make up for.
    const DotUnit unit = dotUnitForBFloat16();
    if (unit == DotUnit::Vector) return type == ElementType::BFloat16 && vectorDotsOutrunFloats();
    return unit == DotUnit::Tiles;
}

int64_t dotBlockRows(const Product& product) {
    // Each block reads all of B again, so a long k is cut rather than leave too few rows to pay for that.
    constexpr int64_t kFewestRows = 256;
    constexpr int64_t kMostRows = 512;
    const int64_t rows = packedElements(product.a.type) / std::max<int64_t>(product.k, 1) / kDotTile * kDotTile;
    return evenPart(product.m, std::clamp(rows, kFewestRows, kMostRows), kDotTile);
}

void multiplyByDots(const Product& product, const ResultRows& result) {
    const int64_t step = dotBlockRows(product);
    for (int64_t top = 0; top < product.m; top += step) {
        Product block = product;
        block.m = std::min(step, product.m - top);
        block.a = product.a.from(top);
        void* rows = static_cast<char*>(result.data) + bytesOf(result.type, top * result.pitch);
        BlockProduct(block, {rows, result.type, result.pitch}).run();
    }
}

void multiplyBytesByDots(const IntegerProduct& product) {
    thread_local Scratch scratch;
    const int64_t steps = partsOf(product.k, stepDepthOf(ElementType::Int8));
    const int64_t aPitch = steps * kSquareWords;
    auto* sums = scratch.reserve<uint32_t>(kTileWords + (2 + partsOf(product.m, kSide)) * aPitch);
    uint32_t* b = sums + kTileWords;
    uint32_t* a = b + 2 * aPitch;
    const DotUnit unit = dotUnitForBytes();
    const TileKernel kernel = tileKernelFor(unit, ElementType::Int8);
    const UnitInUse inUse(unit);
    Fetch nothing;
    packRows(product.a, {0, product.m, 0, product.k}, a);
    for (int64_t left = 0; left < product.n; left += kDotTile) {
        int32_t excess[kDotTile];
        packStrip(product.b, {left, std::min(kDotTile, product.n - left), 0, product.k}, b, nothing);
        sumColumns(b, steps, excess);
        for (int64_t top = 0; top < product.m; top += kDotTile) {
            kernel({std::min(kDotTile, product.m - top), steps, a + top / kSide * aPitch, aPitch, b, sums, false},
                   nothing, nothing);
            addTile(sums, excess, product, top, left);
        }
    }
}

#else

// No other architecture has a dot unit, so nothing leads to the products.
bool suitsDots(const Product&) { return false; }
int64_t dotBlockRows(const Product&) { std::abort(); }
void multiplyByDots(const Product&, const ResultRows&) { std::abort(); }
void multiplyBytesByDots(const IntegerProduct&) { std::abort(); }

#endif

}  // namespace belay::numeric
