#include "isa/cube/transpose.h"

#include <bit>
#include <cstring>

#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/cube/transpose.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace belay::isa::cube::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Only one of the two quotients can be above 0 in any square.
template <typename Byte>
HWY_INLINE Byte* inSquare(Byte* square, int64_t fractalStride, int64_t row, int64_t byte) {
    return square + (row / kRows + byte / kRowBytes) * fractalStride + row % kRows * kRowBytes + byte % kRowBytes;
}

template <typename T>
HWY_INLINE void transposeSquare(std::byte* to, int64_t toStride, const std::byte* from, int64_t fromStride) {
    constexpr int64_t kSize = sizeof(T);
    constexpr int64_t kSide = kSize == 1 ? 32 : 16;
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
    for (int64_t row = 0; row < kSide; ++row) {
        for (int64_t column = 0; column < kSide; ++column) {
            std::memcpy(inSquare(to, toStride, column, row * kSize), inSquare(from, fromStride, row, column * kSize),
                        kSize);
        }
    }
#else
    // Interleaving the two halves of a list of n rows log2(n) times transposes each of their 128-bit blocks.
    const hn::CappedTag<T, kRowBytes / kSize> d;
    constexpr int64_t kLanes = hn::MaxLanes(d);
    constexpr int64_t kBlock = 16 / kSize;
    const hn::FixedTag<T, kBlock> block;
    for (int64_t row = 0; row < kSide; row += kBlock) {
        for (int64_t column = 0; column < kSide; column += kLanes) {
            const auto* first = reinterpret_cast<const T*>(inSquare(from, fromStride, row, column * kSize));
            hn::Vec<decltype(d)> rows[2][kBlock];
#pragma GCC unroll 16
            for (int64_t i = 0; i < kBlock; ++i) rows[0][i] = hn::LoadU(d, first + i * kRowBytes / kSize);
            constexpr int kRounds = std::countr_zero(uint64_t{kBlock});
#pragma GCC unroll 4
            for (int round = 0; round < kRounds; ++round) {
                const auto* in = rows[round % 2];
                auto* out = rows[1 - round % 2];
#pragma GCC unroll 8
                for (int64_t i = 0; i < kBlock / 2; ++i) {
                    out[2 * i] = hn::InterleaveLower(d, in[i], in[i + kBlock / 2]);
                    out[2 * i + 1] = hn::InterleaveUpper(d, in[i], in[i + kBlock / 2]);
                }
            }
            auto* lower = reinterpret_cast<T*>(inSquare(to, toStride, column, row * kSize));
#pragma GCC unroll 16
            for (int64_t i = 0; i < kBlock; ++i) {
                const auto result = rows[kRounds % 2][i];
#if HWY_CAP_GE256
                auto* upper = reinterpret_cast<T*>(inSquare(to, toStride, column + kBlock, row * kSize));
                hn::StoreU(hn::LowerHalf(block, result), block, lower + i * kRowBytes / kSize);
                hn::StoreU(hn::UpperHalf(block, result), block, upper + i * kRowBytes / kSize);
#else
                hn::StoreU(result, block, lower + i * kRowBytes / kSize);
#endif
            }
        }
    }
#endif
}

HWY_INLINE void transposeNibbles(std::byte* to, int64_t toStride, const std::byte* from, int64_t fromStride) {
    constexpr int64_t kSide = 64;
    constexpr std::byte kLow{0x0F};
    constexpr std::byte kHigh{0xF0};
    for (int64_t row = 0; row < kSide; row += 2) {
        for (int64_t column = 0; column < kSide; column += 2) {
            const std::byte top = *inSquare(from, fromStride, row, column / 2);
            const std::byte bottom = *inSquare(from, fromStride, row + 1, column / 2);
            *inSquare(to, toStride, column, row / 2) = (top & kLow) | bottom << 4;
            *inSquare(to, toStride, column + 1, row / 2) = top >> 4 | (bottom & kHigh);
        }
    }
}

template <auto transpose>
HWY_INLINE void forEachSquare(const FractalWalk& walk, std::byte* to, const std::byte* from) {
    for (int64_t j = 0; j < walk.outer; ++j) {
        for (int64_t i = 0; i < walk.inner; ++i) {
            transpose(to + j * walk.dst.outer + i * walk.dst.inner, walk.dst.inSquare,
                      from + j * walk.src.outer + i * walk.src.inner, walk.src.inSquare);
        }
    }
}

void transposeAll(const FractalWalk& walk, std::byte* to, const std::byte* from) {
    if (walk.transposedBits == 16) return forEachSquare<transposeSquare<uint16_t>>(walk, to, from);
    if (walk.transposedBits == 32) return forEachSquare<transposeSquare<uint32_t>>(walk, to, from);
    if (walk.transposedBits == 8) return forEachSquare<transposeSquare<uint8_t>>(walk, to, from);
    forEachSquare<transposeNibbles>(walk, to, from);
}

}  // namespace belay::isa::cube::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::isa::cube {

HWY_EXPORT(transposeAll);

void transposeSquares(const FractalWalk& walk, std::byte* to, const std::byte* from) {
    HWY_DYNAMIC_DISPATCH(transposeAll)(walk, to, from);
}

}  // namespace belay::isa::cube
#endif
