// The parts of a product by dot instructions. They exist on x86-64 alone, and need AVX-512.
//
// Both operands are packed as words of 32 bits, each holding two bfloat16 or four int8 values that follow one another
// along k, in squares of 16 by 16 words. A step of k is one square deep. A half is split into the sum of two bfloat16
// values, which go into two planes.
//     A: [row / 16][step][plane][row % 16][word]
//     B: [step][plane][column / 16][word][column % 16], for a strip of kDotTile columns
#pragma once

#include "numeric/dot_product.h"
#include "numeric/gemm_pack.h"
#include "numeric/host_cpu.h"

namespace belay::numeric::dots {

inline constexpr int64_t kSide = 16;
inline constexpr int64_t kSquareWords = kSide * kSide;
inline constexpr int64_t kTileWords = kDotTile * kDotTile;

constexpr int64_t planesOf(ElementType type) { return type == ElementType::Half ? 2 : 1; }
constexpr int64_t stepDepthOf(ElementType type) { return kSide * 32 / bitsOf(type); }

// Two streams of cache lines that are needed soon. The arithmetic asks for a few at each step.
struct Fetch {
    const char* first = nullptr;
    int64_t toSecond = 0;
    int64_t stride = 0;
    int64_t left = 0;  // lines in each stream
    int64_t perStep = 0;

    [[gnu::always_inline]] void step() {
        for (const int64_t end = std::max<int64_t>(0, left - perStep); left > end; --left, first += stride) {
            __builtin_prefetch(first, 0, 2);
            __builtin_prefetch(first + toSecond, 0, 2);
        }
    }
};

// Both pad with zeros, and return whether the instructions compute with all these values as IEEE 754 would.
// Int8 rows are stored plus 128, since the instructions take one side unsigned.
bool packRows(const Operand& a, const Block& block, uint32_t* packed);
bool packStrip(const Operand& b, const Block& block, uint32_t* packed, Fetch& upcoming);

struct Tile {
    int64_t rows;  // at most kDotTile
    int64_t steps;
    const uint32_t* a;
    int64_t aPitch;  // to the next 16 rows
    const uint32_t* b;
    uint32_t* sums;  // [kDotTile][kDotTile]
    bool accumulates;
};

using TileKernel = void (*)(const Tile& tile, Fetch& upcoming, Fetch& result);
TileKernel tileKernelFor(DotUnit unit, ElementType type);

// A thread holds one of these while it runs tile kernels, so that it has AMX's state no longer than it needs.
class UnitInUse {
public:
    explicit UnitInUse(DotUnit unit);
    UnitInUse(const UnitInUse&) = delete;
    ~UnitInUse();

private:
    DotUnit unit_;
};

// Rounds the first rows and columns of a tile's sums, none of them subnormal, into the result.
void storeTile(const uint32_t* sums, int64_t rows, int64_t columns, const ResultRows& result);
// What the 128 in each element of A adds to the columns of a packed strip.
void sumColumns(const uint32_t* strip, int64_t steps, int32_t* excess);
// Takes that excess off the sums of the tile with this corner, and adds them to the product's start.
void addTile(const uint32_t* sums, const int32_t* excess, const IntegerProduct& product, int64_t top, int64_t left);

}  // namespace belay::numeric::dots
