// The functions of integers that the vendor's compiler has built in, and that therefore need no header.
#pragma once

#include "belay/simt/integer_maths.h"
#include "belay/simt/libm_names.h"

// The compiler finds these only if the program has nothing of the same name, until math_functions.h is included.
namespace belay::built_in {

#define BELAY_EXTREMES(T)                                \
    BELAY_LIBM T max(T x, T y) { return x < y ? y : x; } \
    BELAY_LIBM T min(T x, T y) { return y < x ? y : x; }
BELAY_EXTREMES(char)
BELAY_EXTREMES(unsigned char)
BELAY_EXTREMES(short)
BELAY_EXTREMES(unsigned short)
BELAY_EXTREMES(int)
BELAY_EXTREMES(unsigned int)
BELAY_EXTREMES(long)
BELAY_EXTREMES(unsigned long)
BELAY_EXTREMES(long long)
BELAY_EXTREMES(unsigned long long)
#undef BELAY_EXTREMES

}  // namespace belay::built_in

BELAY_LIBM_UNQUALIFIED
namespace belay_libm {

BELAY_LIBM int abs(int x) { return belay::simt::magnitudeOf(x); }
BELAY_LIBM long abs(long x) { return belay::simt::magnitudeOf(x); }
BELAY_LIBM long long abs(long long x) { return belay::simt::magnitudeOf(x); }
BELAY_LIBM float abs(float x) { return __builtin_fabsf(x); }

}  // namespace belay_libm

#define BELAY_BITS(T)                                                                     \
    BELAY_INLINE unsigned T __brev(unsigned T x) { return belay::simt::reversedBits(x); } \
    BELAY_INLINE int __popc(unsigned T x) { return __builtin_popcountll(x); }             \
    BELAY_INLINE int __clz(T x) { return belay::simt::leadingZeros(x); }                  \
    BELAY_INLINE int __ffs(T x) { return __builtin_ffsll(x); }
BELAY_BITS(int)
BELAY_BITS(long)
BELAY_BITS(long long)
#undef BELAY_BITS

BELAY_INLINE unsigned __byte_perm(unsigned x, unsigned y, unsigned s) { return belay::simt::pickBytes(x, y, s); }

BELAY_INLINE int __mulhi(int x, int y) { return belay::simt::highProduct(x, y); }
BELAY_INLINE unsigned __umulhi(unsigned x, unsigned y) { return belay::simt::highProduct(x, y); }
BELAY_INLINE long long __mul64hi(long long x, long long y) { return belay::simt::highProduct(x, y); }
BELAY_INLINE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return belay::simt::highProduct(x, y);
}
BELAY_INLINE long long __mul_i32toi64(int x, int y) { return static_cast<long long>(x) * y; }
BELAY_INLINE unsigned long long __mul_i32toi64(unsigned x, unsigned y) {
    return static_cast<unsigned long long>(x) * y;
}

BELAY_INLINE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
// Bit 23 is the sign.
BELAY_INLINE int __mul24(int x, int y) {
    return static_cast<int>(int64_t{(x & 0x7FFFFF) - (x & 0x800000)} * ((y & 0x7FFFFF) - (y & 0x800000)));
}

BELAY_INLINE unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x < y ? y - x : x - y) + z; }
BELAY_INLINE unsigned __sad(int x, int y, unsigned z) {
    return static_cast<unsigned>(belay::simt::magnitudeOf(int64_t{x} - y)) + z;
}

// Means, rounded down or, with an r, up.
BELAY_INLINE int __hadd(int x, int y) { return static_cast<int>((int64_t{x} + y) >> 1); }
BELAY_INLINE int __rhadd(int x, int y) { return static_cast<int>((int64_t{x} + y + 1) >> 1); }
BELAY_INLINE unsigned __uhadd(unsigned x, unsigned y) { return static_cast<unsigned>((uint64_t{x} + y) >> 1); }
BELAY_INLINE unsigned __urhadd(unsigned x, unsigned y) { return static_cast<unsigned>((uint64_t{x} + y + 1) >> 1); }
