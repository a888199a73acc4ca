// What the base blocks of a tiling take in each buffer, and how many of them L1 should hold. The host tilers, constant
// tiling and the kernel side all go by this.
#pragma once

#include "belay/element_type.h"
#include "belay/matmul/cube_tiling.h"

namespace belay::matmul {

inline constexpr int64_t kFractalRows = 16;
// MX gives this many elements along K one scale, and keeps scales in pairs.
inline constexpr int64_t kScaleGroup = 32;
inline constexpr int64_t kScalePairDepth = 2 * kScaleGroup;

constexpr int64_t piecesOf(int64_t length, int64_t piece) { return (length + piece - 1) / piece; }
constexpr int64_t roundUp(int64_t length, int64_t unit) { return piecesOf(length, unit) * unit; }

// The elements in one row of a fractal.
constexpr int64_t fractalWidth(ElementType type) { return 256 / bitsOf(type); }

// How A or B, or the matrix of its scales, lies in memory. Its outer axis is M for A and N for B.
struct Factor {
    ElementType type = ElementType::Half;
    bool rowsAlongK = false;  // stored as K rows, so it is transposed on its way to L0
    bool isVector = false;    // one row, kept without fractals
    bool isSparse = false;    // holds two of every four values along K, and an index
    bool inL1 = false;
    bool isScaled = false;
    bool scalesInL1 = false;
    bool padsScales = false;  // to whole blocks along the outer axis

    // Scales are measured in the elements that they cover.
    constexpr bool holdsScales() const { return type == ElementType::Fp8E8M0; }
    constexpr Factor scales(bool alongK = false) const {
        return {ElementType::Fp8E8M0, alongK, false, false, scalesInL1, false, false, padsScales};
    }

    // Transposition works on squares of whole fractals.
    constexpr int64_t square() const { return fractalWidth(type) > kFractalRows ? fractalWidth(type) : kFractalRows; }
    constexpr int64_t outerUnit() const {
        if (holdsScales() && padsScales) return square();
        return isVector ? 1 : rowsAlongK && !holdsScales() ? square() : kFractalRows;
    }
    constexpr int64_t kUnit() const {
        if (isScaled || holdsScales()) return kScalePairDepth;
        return rowsAlongK ? square() : fractalWidth(type) * (isSparse ? 2 : 1);
    }

    constexpr int64_t valueBytes(int64_t outer, int64_t k) const {
        const int64_t values = roundUp(isVector ? 1 : outer, outerUnit()) * roundUp(k, kUnit()) / (isSparse ? 2 : 1);
        return holdsScales() ? values / kScaleGroup : roundUp(values * bitsOf(type) / 8, 512);
    }
    constexpr int64_t l1Bytes(int64_t outer, int64_t k) const {
        return inL1 ? 0 : valueBytes(outer, k) + (isSparse ? valueBytes(outer, k) / 4 : 0);
    }
    constexpr int64_t l1BytesWithScales(int64_t outer, int64_t k) const {
        return l1Bytes(outer, k) + (isScaled ? scales().l1Bytes(outer, k) : 0);
    }
};

// What L1 holds of one factor, in base blocks.
struct Steps {
    int64_t outer = 1;
    int64_t k = 1;
    int64_t buffers = 1;

    constexpr int32_t depth() const { return static_cast<int32_t>(outer * k * buffers); }
};

// All of K first, since only then is a block used twice; then as much of the outer axis as fits.
constexpr Steps stepsWithin(int64_t room, int64_t outerBlocks, int64_t kBlocks) {
    if (outerBlocks * kBlocks <= room) return {outerBlocks, kBlocks, 1};
    if (2 * kBlocks <= room) return {room / (2 * kBlocks), kBlocks, 2};
    Steps steps = {1, 1, room >= 2 ? 2 : 1};
    while (4 * steps.k <= room) steps.k *= 2;
    return steps;
}

// Given the single-core and base shapes, fills in the steps and depths so that both factors fit `l1Bytes`, and returns
// what they take. That is more than `l1Bytes` only if one block of each is.
constexpr int64_t chooseSteps(TCubeTiling& tiling, const Factor& a, const Factor& b, int64_t l1Bytes) {
    const int64_t blockA = a.l1BytesWithScales(tiling.baseM, tiling.baseK);
    const int64_t blockB = b.l1BytesWithScales(tiling.baseN, tiling.baseK);
    const int64_t kBlocks = piecesOf(tiling.singleCoreK, tiling.baseK);
    const auto fit = [&](int64_t bytes, int64_t block, int64_t outerBlocks) {
        return stepsWithin(block == 0 ? outerBlocks * kBlocks : bytes / block, outerBlocks, kBlocks);
    };
    const int64_t half = l1Bytes / 2;
    Steps left = fit(blockB > half ? l1Bytes - blockB : half, blockA, piecesOf(tiling.singleCoreM, tiling.baseM));
    Steps right = fit(l1Bytes - left.depth() * blockA, blockB, piecesOf(tiling.singleCoreN, tiling.baseN));

    // The MDL template needs one factor's number of loads along K to divide the other's.
    const int64_t loadsA = piecesOf(kBlocks, left.k);
    const int64_t loadsB = piecesOf(kBlocks, right.k);
    if (loadsA % loadsB != 0 && loadsB % loadsA != 0) left.k = right.k = left.k < right.k ? left.k : right.k;

    tiling.stepM = static_cast<int32_t>(left.outer);
    tiling.stepKa = static_cast<int32_t>(left.k);
    tiling.depthA1 = left.depth();
    tiling.stepN = static_cast<int32_t>(right.outer);
    tiling.stepKb = static_cast<int32_t>(right.k);
    tiling.depthB1 = right.depth();
    return tiling.depthA1 * blockA + tiling.depthB1 * blockB;
}

// mxTypePara has a byte for each of these: how many times more of a factor's scales than of the factor L1 holds.
enum class ScaleAxis : uint8_t { Ka, Kb, M, N };
inline constexpr int32_t kMaxScaleFactor = 127;

constexpr int64_t scaleFactorOf(const TCubeTiling& tiling, ScaleAxis axis) {
    const int32_t factor = (tiling.mxTypePara >> (8 * static_cast<int>(axis))) & kMaxScaleFactor;
    return factor != 0 ? factor : 1;
}

// What L1 holds of the scales of a factor that has `steps`.
constexpr Steps scaleStepsOf(Steps steps, int64_t outerFactor, int64_t kFactor, int64_t outerBlocks, int64_t kBlocks) {
    steps.k = steps.k * kFactor < kBlocks ? steps.k * kFactor : kBlocks;
    if (steps.k < kBlocks) outerFactor = 1;
    steps.outer = steps.outer * outerFactor < outerBlocks ? steps.outer * outerFactor : outerBlocks;
    if (steps.k == kBlocks && steps.outer == outerBlocks) steps.buffers = 1;
    return steps;
}

// A load of scales is small, so `spare` bytes of L1 go to making them fewer along K. Returns how many it takes.
constexpr int64_t chooseScaleFactors(TCubeTiling& tiling, const Factor& a, const Factor& b, int64_t spare) {
    const int64_t bytesA = tiling.depthA1 * a.scales().l1Bytes(tiling.baseM, tiling.baseK);
    const int64_t bytesB = tiling.depthB1 * b.scales().l1Bytes(tiling.baseN, tiling.baseK);
    const auto factorOf = [&](int64_t step) {
        const int64_t useful = piecesOf(piecesOf(tiling.singleCoreK, tiling.baseK), step);
        const int64_t fitting = spare > 0 && bytesA + bytesB > 0 ? 1 + spare / (bytesA + bytesB) : 1;
        const int64_t factor = useful < fitting ? useful : fitting;
        return factor < kMaxScaleFactor ? static_cast<int32_t>(factor) : kMaxScaleFactor;
    };
    const int32_t ka = factorOf(tiling.stepKa);
    const int32_t kb = factorOf(tiling.stepKb);
    tiling.mxTypePara = ka | kb << 8 | 1 << 16 | 1 << 24;
    return (ka - 1) * bytesA + (kb - 1) * bytesB;
}

// One base block of C in L0C, whose elements all have four bytes.
constexpr int64_t accumulatorBytes(int64_t m, int64_t n, const Factor& a, const Factor& b) {
    return roundUp(m, a.isVector ? kFractalRows : a.outerUnit()) * roundUp(n, b.outerUnit()) * 4;
}

// In L1, beside the factors: a base block's bias and quantisation factors.
constexpr int64_t biasBytes(int64_t n, ElementType type) { return roundUp(n * bitsOf(type) / 8, 64); }
constexpr int64_t quantBytes(int64_t n) { return roundUp(n * 8, 128); }

// Whether a product of that type reaches C through a quantisation.
constexpr bool isQuantised(ElementType factor, ElementType c) {
    const bool integers = factor == ElementType::Int8 || factor == ElementType::Int4;
    return bitsOf(c) == 8 || (integers && c != ElementType::Int32);
}

// A product of 8-bit floats without scales may be quantised into any type, though it need not be.
constexpr bool mayBeQuantised(const Factor& factor, ElementType c) {
    return isQuantised(factor.type, c) ||
           (bitsOf(factor.type) == 8 && factor.type != ElementType::Int8 && !factor.isScaled);
}

constexpr int32_t buffersWithin(int64_t capacity, int64_t block) { return 2 * block <= capacity ? 2 : 1; }

}  // namespace belay::matmul
