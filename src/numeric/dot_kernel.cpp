#ifdef __x86_64__
#include "numeric/dot_kernel.h"

#include <atomic>

#include "numeric/simd_targets.h"

#include <hwy/base.h>

HWY_PUSH_ATTRIBUTES("avx512f,avx512vl,avx512dq,avx512bw,bmi2,avx512vnni,avx512bf16,amx-tile,amx-bf16,amx-int8")
namespace belay::numeric::dots {
namespace {

using enum ElementType;

constexpr int64_t kLineBytes = kSide * sizeof(uint32_t);
constexpr int64_t kSumsPitch = kDotTile * sizeof(uint32_t);

// Tiles 0 to 3 are sums, 4 and 5 are squares of A, and 6 and 7 of B.
struct alignas(64) TileShapes {
    uint8_t palette = 1;
    uint8_t reserved[15] = {};
    uint16_t rowBytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
    uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
};

// The intrinsics paste the numbers of tiles into assembly, so they must be literals.
#define BELAY_ADD_DOTS(sums, a, b)  \
    if constexpr (type == Int8) {   \
        _tile_dpbusd(sums, a, b);   \
    } else {                        \
        _tile_dpbf16ps(sums, a, b); \
    }

// Adds the products of two squares of A, or of one unless `tall`, and two of B. What is null is in the tiles already.
template <ElementType type, bool tall>
HWY_INLINE void addSquares(const uint32_t* a, int64_t aPitch, const uint32_t* b) {
    // A streams from L2, and must not push B out of L1.
    if (a != nullptr) _tile_stream_loadd(4, a, kLineBytes);
    if (b != nullptr) _tile_loadd(6, b, kLineBytes);
    BELAY_ADD_DOTS(0, 4, 6)
    if (b != nullptr) _tile_loadd(7, b + kSquareWords, kLineBytes);
    BELAY_ADD_DOTS(1, 4, 7)
    if constexpr (tall) {
        if (a != nullptr) _tile_stream_loadd(5, a + aPitch, kLineBytes);
        BELAY_ADD_DOTS(2, 5, 6)
        BELAY_ADD_DOTS(3, 5, 7)
    }
}

#undef BELAY_ADD_DOTS

template <ElementType type, bool tall>
HWY_INLINE void multiplyInTiles(const Tile tile, Fetch& upcoming, Fetch& result) {
    uint32_t* lower = tile.sums + kSide * kDotTile;
    if (tile.accumulates) {
        _tile_loadd(0, tile.sums, kSumsPitch);
        _tile_loadd(1, tile.sums + kSide, kSumsPitch);
        if (tall) _tile_loadd(2, lower, kSumsPitch);
        if (tall) _tile_loadd(3, lower + kSide, kSumsPitch);
    } else {
        _tile_zero(0);
        _tile_zero(1);
        if (tall) _tile_zero(2);
        if (tall) _tile_zero(3);
    }
    const uint32_t* a = tile.a;
    const uint32_t* b = tile.b;
    if (a == nullptr || b == nullptr) __builtin_unreachable();
    for (int64_t step = 0; step < tile.steps; ++step) {
        addSquares<type, tall>(a, tile.aPitch, b);
        upcoming.step();
        result.step();
        if constexpr (type == Half) {
            addSquares<type, tall>(nullptr, 0, b + 2 * kSquareWords);
            addSquares<type, tall>(a + kSquareWords, tile.aPitch, nullptr);
            addSquares<type, tall>(nullptr, 0, b);
        }
        a += planesOf(type) * kSquareWords;
        b += 2 * planesOf(type) * kSquareWords;
    }
    _tile_stored(0, tile.sums, kSumsPitch);
    _tile_stored(1, tile.sums + kSide, kSumsPitch);
    if (tall) _tile_stored(2, lower, kSumsPitch);
    if (tall) _tile_stored(3, lower + kSide, kSumsPitch);
}

template <ElementType type>
void tilesKernel(const Tile& tile, Fetch& upcoming, Fetch& result) {
    Fetch ofB = upcoming;
    Fetch ofResult = result;
    // g++ 12 does not know that loads of tiles read memory.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    tile.rows > kSide ? multiplyInTiles<type, true>(tile, ofB, ofResult)
                      : multiplyInTiles<type, false>(tile, ofB, ofResult);
    upcoming = ofB;
    result = ofResult;
}

template <ElementType type>
HWY_INLINE __m512i plusDots(__m512i sums, __m512i a, __m512i b) {
    if constexpr (type == Int8) return _mm512_dpbusd_epi32(sums, a, b);
    return _mm512_castps_si512(
        _mm512_dpbf16_ps(_mm512_castsi512_ps(sums), reinterpret_cast<__m512bh>(a), reinterpret_cast<__m512bh>(b)));
}

template <ElementType type>
HWY_INLINE __m512i plus(__m512i a, __m512i b) {
    if constexpr (type == Int8) return _mm512_add_epi32(a, b);
    return _mm512_castps_si512(_mm512_castsi512_ps(a) + _mm512_castsi512_ps(b));
}

// Sixteen sums cover the latency of two pipes, and their ten loads take less time than they do.
constexpr int kVectorRows = 8;

template <ElementType type, int rows>
HWY_INLINE void multiplyInVectors(const Tile& tile, int64_t top, Fetch& upcoming, Fetch& result) {
    __m512i sums[rows][2];
#pragma GCC unroll 8
    for (int row = 0; row < rows; ++row) sums[row][0] = sums[row][1] = _mm512_setzero_si512();
    const uint32_t* a = tile.a + top / kSide * tile.aPitch + top % kSide * kSide;
    const uint32_t* b = tile.b;
    for (int64_t step = 0; step < tile.steps; ++step, a += kSquareWords, b += 2 * kSquareWords) {
        upcoming.step();
        result.step();
#pragma GCC unroll 4
        for (int64_t word = 0; word < kSide; ++word) {
            // The next step's rows lie too far ahead for the hardware to fetch them in time.
            __builtin_prefetch(a + kSquareWords + word / 2 * kSide);
            __m512i left = _mm512_load_si512(b + word * kSide);
            __m512i right = _mm512_load_si512(b + kSquareWords + word * kSide);
#pragma GCC unroll 8
            for (int row = 0; row < rows; ++row) {
                const __m512i factor = _mm512_set1_epi32(static_cast<int>(a[row * kSide + word]));
                sums[row][0] = plusDots<type>(sums[row][0], factor, left);
                sums[row][1] = plusDots<type>(sums[row][1], factor, right);
            }
        }
    }
#pragma GCC unroll 16
    for (int i = 0; i < 2 * rows; ++i) {
        uint32_t* target = tile.sums + top * kDotTile + i * kSide;
        const __m512i sum = sums[i / 2][i % 2];
        _mm512_store_si512(target, tile.accumulates ? plus<type>(sum, _mm512_load_si512(target)) : sum);
    }
}

template <ElementType type>
void vectorsKernel(const Tile& tile, Fetch& upcoming, Fetch& result) {
    Fetch ofB = upcoming;
    Fetch ofResult = result;
    const auto passes = static_cast<int64_t>(ceilDiv(tile.rows, kVectorRows));
    ofB.perStep = static_cast<int64_t>(ceilDiv(ofB.perStep, passes));
    for (int64_t top = 0; top < tile.rows; top += kVectorRows) {
        const int64_t rows = tile.rows - top;
        if (rows > 6) {
            multiplyInVectors<type, kVectorRows>(tile, top, ofB, ofResult);
        } else if (rows > 4) {
            multiplyInVectors<type, 6>(tile, top, ofB, ofResult);
        } else {
            multiplyInVectors<type, 4>(tile, top, ofB, ofResult);
        }
    }
    ofB.perStep = upcoming.perStep;
    upcoming = ofB;
    result = ofResult;
}

HWY_INLINE __m512i addSaturating(__m512i a, __m512i b) {
    const __m512i sum = _mm512_add_epi32(a, b);
    const __m512i limit = _mm512_srai_epi32(a, 31) ^ _mm512_set1_epi32(INT32_MAX);
    return _mm512_mask_blend_epi32(_mm512_movepi32_mask((a ^ sum) & (b ^ sum)), sum, limit);
}

}  // namespace

TileKernel tileKernelFor(DotUnit unit, ElementType type) {
    if (unit == DotUnit::Vector) return type == Int8 ? vectorsKernel<Int8> : vectorsKernel<BFloat16>;
    return type == Int8 ? tilesKernel<Int8> : type == Half ? tilesKernel<Half> : tilesKernel<BFloat16>;
}

// g++ 12 applies no target pragma to constructors and destructors, so it refuses the intrinsics here.
UnitInUse::UnitInUse(DotUnit unit) : unit_(unit) {
    static constexpr TileShapes kShapes;
    if (unit_ == DotUnit::Tiles) asm volatile("ldtilecfg %0" : : "m"(kShapes));
}

UnitInUse::~UnitInUse() {
    if (unit_ == DotUnit::Tiles) asm volatile("tilerelease");
}

void storeTile(const uint32_t* sums, int64_t rows, int64_t columns, const ResultRows& result) {
    const __mmask32 kept = _bzhi_u32(~0U, columns);
    const ElementType type = result.type;
    const auto pitch = static_cast<int64_t>(bytesOf(type, result.pitch));
    char* target = static_cast<char*>(result.data);
    for (int64_t row = 0; row < rows; ++row, sums += kDotTile, target += pitch) {
        const __m512 left = _mm512_load_ps(sums);
        const __m512 right = _mm512_load_ps(sums + kSide);
        if (type == BFloat16) {
            _mm512_mask_storeu_epi16(target, kept, reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(right, left)));
        } else if (type == Half) {
            const __m256i lower = _mm512_cvtps_ph(left, _MM_FROUND_TO_NEAREST_INT);
            const __m256i upper = _mm512_cvtps_ph(right, _MM_FROUND_TO_NEAREST_INT);
            _mm512_mask_storeu_epi16(target, kept, _mm512_inserti64x4(_mm512_castsi256_si512(lower), upper, 1));
        } else {
            _mm512_mask_storeu_ps(target, static_cast<__mmask16>(kept), left);
            _mm512_mask_storeu_ps(target + kLineBytes, static_cast<__mmask16>(kept >> kSide), right);
        }
    }
}

void sumColumns(const uint32_t* strip, int64_t steps, int32_t* excess) {
    const __m512i offset = _mm512_set1_epi8(-128);
    __m512i sums[2][4] = {};
    for (int64_t step = 0; step < steps; ++step, strip += 2 * kSquareWords) {
#pragma GCC unroll 32
        for (int64_t line = 0; line < 2 * kSide; ++line) {
            __m512i& sum = sums[line / kSide][line % 4];
            sum = _mm512_dpbusd_epi32(sum, offset, _mm512_load_si512(strip + line * kSide));
        }
    }
#pragma GCC unroll 2
    for (int64_t panel = 0; panel < 2; ++panel) {
        const __m512i* parts = sums[panel];
        _mm512_storeu_si512(excess + panel * kSide,
                            plus<Int8>(plus<Int8>(parts[0], parts[1]), plus<Int8>(parts[2], parts[3])));
    }
}

void addTile(const uint32_t* sums, const int32_t* excess, const IntegerProduct& product, int64_t top, int64_t left) {
    const int64_t rows = std::min(kDotTile, product.m - top);
    const int64_t pitch = product.rowPitch;
    const bool ontoSums = product.start == Start::Sums;
    for (int64_t column = 0; column < std::min(kDotTile, product.n - left); column += kSide) {
        const auto kept = static_cast<__mmask16>(_bzhi_u32(~0U, std::min(kSide, product.n - left - column)));
        const __m512i surplus = _mm512_loadu_si512(excess + column);
        const __m512i bias = product.start == Start::Bias ? _mm512_maskz_loadu_epi32(kept, product.bias + left + column)
                                                          : _mm512_setzero_si512();
        int32_t* c = product.c + (left + column) / kSide * product.panelStride + top * pitch;
        for (int64_t row = 0; row < rows; ++row, c += pitch) {
            const __m512i sum = _mm512_sub_epi32(_mm512_load_si512(sums + row * kDotTile + column), surplus);
            _mm512_mask_storeu_epi32(c, kept, addSaturating(ontoSums ? _mm512_maskz_loadu_epi32(kept, c) : bias, sum));
        }
    }
}

}  // namespace belay::numeric::dots
HWY_POP_ATTRIBUTES
#endif
