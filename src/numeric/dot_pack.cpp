#ifdef __x86_64__
#include "numeric/dot_kernel.h"
#include "numeric/simd_targets.h"

#include <hwy/base.h>

HWY_PUSH_ATTRIBUTES("avx512f,avx512vl,avx512dq,avx512bw,bmi2")
namespace belay::numeric::dots {
namespace {

using enum ElementType;
using Square = __m512i[kSide];

// Tracks whether 16-bit values stay where the dot instructions are exact.
template <ElementType type>
class RangeWatch {
public:
    HWY_INLINE RangeWatch() : extreme_(_mm512_set1_epi16(type == BFloat16 ? -1 : 0)) {}

    HWY_INLINE void see(__m512i values) {
        const __m512i magnitudes = _mm512_add_epi16(values, values);
        if constexpr (type == BFloat16) {
            // Zero wraps round to the largest.
            extreme_ = _mm512_min_epu16(extreme_, _mm512_sub_epi16(magnitudes, _mm512_set1_epi16(1)));
        } else if constexpr (type == Half) {
            extreme_ = _mm512_max_epu16(extreme_, magnitudes);
        }
    }

    HWY_INLINE bool fits() const {
        // From 2^-56 on, every product is a multiple of 2^-126, so that no sum is subnormal.
        constexpr int16_t kSmallestBFloat16 = ((127 - 56) << 8) - 1;
        // An infinity has no second plane: 0 times the other factor's infinity would make a NaN.
        constexpr auto kInfiniteHalf = static_cast<int16_t>(0xF800);
        if constexpr (type == BFloat16)
            return _mm512_cmplt_epu16_mask(extreme_, _mm512_set1_epi16(kSmallestBFloat16)) == 0;
        return _mm512_cmpge_epu16_mask(extreme_, _mm512_set1_epi16(kInfiniteHalf)) == 0;
    }

private:
    __m512i extreme_;
};

HWY_INLINE __mmask32 firstBytes(int64_t count) { return _bzhi_u32(~0U, std::clamp<int64_t>(count, 0, 32)); }

HWY_INLINE __m512i joined(__m256i lower, __m256i upper) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(lower), upper, 1);
}

HWY_INLINE __m512i wholeRuns(const char* lower, int64_t toUpper) {
    return joined(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(lower)),
                  _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lower + toUpper)));
}

HWY_INLINE __m512i partialRuns(const char* lower, int64_t lowerBytes, int64_t toUpper, int64_t upperBytes) {
    return joined(_mm256_maskz_loadu_epi8(firstBytes(lowerBytes), lower),
                  _mm256_maskz_loadu_epi8(firstBytes(upperBytes), lower + toUpper));
}

// Of 16 values for one k and 16 for the next, makes 16 words.
HWY_INLINE __m512i paired(__m512i twoRows) {
    const __m512i lanes = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    const __m512i order = _mm512_or_si512(lanes, _mm512_slli_epi32(_mm512_add_epi32(lanes, _mm512_set1_epi32(16)), 16));
    return _mm512_permutexvar_epi16(order, twoRows);
}

HWY_INLINE void transpose(Square& rows) {
    const __m512i evens = _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    const __m512i odds = _mm512_add_epi32(evens, _mm512_set1_epi32(1));
#pragma GCC unroll 4
    for (int bit = 1; bit < kSide; bit *= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < kSide; ++i) {
            if ((i & bit) != 0) continue;
            const __m512i even = _mm512_permutex2var_epi32(rows[i], evens, rows[i + bit]);
            rows[i + bit] = _mm512_permutex2var_epi32(rows[i], odds, rows[i + bit]);
            rows[i] = even;
        }
    }
}

// The 11 bits of a half are the upper 8 and the rest, and each part is a bfloat16.
HWY_INLINE void storeSplit(__m512i halves, uint32_t* high, uint32_t* low) {
    const __m512i upperWords = _mm512_set_epi16(63, 61, 59, 57, 55, 53, 51, 49, 47, 45, 43, 41, 39, 37, 35, 33, 31, 29,
                                                27, 25, 23, 21, 19, 17, 15, 13, 11, 9, 7, 5, 3, 1);
    const __m512i first = _mm512_castps_si512(_mm512_cvtph_ps(_mm512_castsi512_si256(halves)));
    const __m512i second = _mm512_castps_si512(_mm512_cvtph_ps(_mm512_extracti64x4_epi64(halves, 1)));
    const __m512i upperBits = _mm512_set1_epi32(static_cast<int>(0xFFFF0000));
    const __m512 firstRest = _mm512_castsi512_ps(first) - _mm512_castsi512_ps(first & upperBits);
    const __m512 secondRest = _mm512_castsi512_ps(second) - _mm512_castsi512_ps(second & upperBits);
    _mm512_store_si512(high, _mm512_permutex2var_epi16(first, upperWords, second));
    _mm512_store_si512(
        low, _mm512_permutex2var_epi16(_mm512_castps_si512(firstRest), upperWords, _mm512_castps_si512(secondRest)));
}

// Where the squares of an operand come from, with strides in bytes.
struct Source {
    explicit Source(const Operand& operand)
        : elementBytes(bitsOf(operand.type) / 8),
          alongDepth(operand.depth.stride == 1),
          lineStride(elementBytes * (alongDepth ? operand.outer.stride : 2 * operand.depth.stride)),
          toUpper(elementBytes * (alongDepth ? operand.depth.offsetOf(32 / elementBytes) : operand.depth.stride)) {}

    // With k contiguous a line is the 16 words of one outer index. Otherwise it is one word of 16 outer indices.
    HWY_INLINE __m512i wholeLine(const char* corner, int64_t line) const {
        const __m512i runs = wholeRuns(corner + line * lineStride, toUpper);
        return alongDepth ? runs : paired(runs);
    }

    HWY_INLINE __m512i partialLine(const char* corner, int64_t line, int64_t outers, int64_t depth) const {
        const char* first = corner + line * lineStride;
        if (alongDepth) {
            const int64_t bytes = line < outers ? depth * elementBytes : 0;
            return partialRuns(first, bytes, toUpper, bytes - 32);
        }
        const int64_t bytes = outers * elementBytes;
        return paired(partialRuns(first, 2 * line < depth ? bytes : 0, toUpper, 2 * line + 1 < depth ? bytes : 0));
    }

    int64_t elementBytes;
    bool alongDepth;
    int64_t lineStride;
    int64_t toUpper;
};

// Packs the square with that corner, from which on the operand has `outers` by `depth` elements.
template <ElementType type, bool ofA>
HWY_INLINE void packSquare(const Source& source, const char* corner, int64_t outers, int64_t depth, uint32_t* packed,
                           RangeWatch<type>& watch) {
    const auto put = [&](int64_t line, __m512i words) {
        watch.see(words);
        uint32_t* target = packed + line * kSide;
        if constexpr (type == Half) {
            storeSplit(words, target, target + (ofA ? 1 : 2) * kSquareWords);
        } else {
            _mm512_store_si512(target, type == Int8 && ofA ? words ^ _mm512_set1_epi8(-128) : words);
        }
    };
    const bool whole = outers >= kSide && depth >= stepDepthOf(type);
    if (source.alongDepth == ofA) {
        if (whole) {
#pragma GCC unroll 4
            for (int64_t line = 0; line < kSide; ++line) {
                const __m512i runs = wholeRuns(corner + line * source.lineStride, source.toUpper);
                put(line, ofA ? runs : paired(runs));
            }
        } else {
            for (int64_t line = 0; line < kSide; ++line) put(line, source.partialLine(corner, line, outers, depth));
        }
        return;
    }
    Square square;
#pragma GCC unroll 16
    for (int64_t line = 0; line < kSide; ++line) {
        square[line] = whole ? source.wholeLine(corner, line) : source.partialLine(corner, line, outers, depth);
    }
    transpose(square);
#pragma GCC unroll 16
    for (int64_t line = 0; line < kSide; ++line) put(line, square[line]);
}

template <ElementType type>
bool packRowsOf(const Operand a, const Block block, uint32_t* packed) {
    const Source source(a);
    RangeWatch<type> watch;
    for (int64_t top = 0; top < block.outers; top += kSide) {
        for (int64_t k = 0; k < block.depth; k += stepDepthOf(type), packed += planesOf(type) * kSquareWords) {
            packSquare<type, true>(source, a.addressOf(block.firstOuter + top, block.firstDepth + k),
                                   block.outers - top, block.depth - k, packed, watch);
        }
    }
    return watch.fits();
}

template <ElementType type>
bool packStripOf(const Operand b, const Block block, uint32_t* packed, Fetch& upcoming) {
    const Source source(b);
    const int64_t toSecondPanel = b.outer.offsetOf(kSide) * source.elementBytes;
    RangeWatch<type> watch;
    Fetch fetch = upcoming;
    for (int64_t k = 0; k < block.depth; k += stepDepthOf(type), packed += 2 * planesOf(type) * kSquareWords) {
        const char* corner = b.addressOf(block.firstOuter, block.firstDepth + k);
        for (int64_t panel = 0; panel < 2; ++panel) {
            fetch.step();
            packSquare<type, false>(source, corner + panel * toSecondPanel, block.outers - panel * kSide,
                                    block.depth - k, packed + panel * kSquareWords, watch);
        }
    }
    upcoming = fetch;
    return watch.fits();
}

}  // namespace

bool packRows(const Operand& a, const Block& block, uint32_t* packed) {
    return (a.type == Half       ? packRowsOf<Half>
            : a.type == BFloat16 ? packRowsOf<BFloat16>
                                 : packRowsOf<Int8>)(a, block, packed);
}

bool packStrip(const Operand& b, const Block& block, uint32_t* packed, Fetch& upcoming) {
    return (b.type == Half       ? packStripOf<Half>
            : b.type == BFloat16 ? packStripOf<BFloat16>
                                 : packStripOf<Int8>)(b, block, packed, upcoming);
}

}  // namespace belay::numeric::dots
HWY_POP_ATTRIBUTES
#endif
