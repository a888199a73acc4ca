// The short vectors that the vendor's compiler has built in. One of three elements has the size of one of four.
#pragma once

#include "belay/ascendc/tiny_float.h"

#ifdef __BELAY_FRONT_END__

using float16_t = half;

// clang's own vectors, because C++ cannot assign a struct through a pointer that has an address space.
#define BELAY_SHORT_VECTOR(Name, Element, count) using Name = Element __attribute__((ext_vector_type(count)))

#else

namespace belay::simt {

template <typename T, int count>
struct ShortVector;
template <typename T>
struct alignas(2 * sizeof(T)) ShortVector<T, 2> {
    T x, y;
};
template <typename T>
struct alignas(4 * sizeof(T)) ShortVector<T, 3> {
    T x, y, z;
};
template <typename T>
struct alignas(4 * sizeof(T)) ShortVector<T, 4> {
    T x, y, z, w;
};

// The reference gives operators only to the pairs of half and of bfloat16_t.
template <typename Format>
using NarrowPair = ShortVector<NarrowFloat<Format>, 2>;

#define BELAY_PAIR_OPERATOR(op)                                                                 \
    template <typename Format>                                                                  \
    constexpr NarrowPair<Format> operator op(NarrowPair<Format> a, NarrowPair<Format> b) {      \
        return {a.x op b.x, a.y op b.y};                                                        \
    }                                                                                           \
    template <typename Format>                                                                  \
    constexpr NarrowPair<Format>& operator op##=(NarrowPair<Format>& a, NarrowPair<Format> b) { \
        return a = a op b;                                                                      \
    }
BELAY_PAIR_OPERATOR(+)
BELAY_PAIR_OPERATOR(-)
BELAY_PAIR_OPERATOR(*)
BELAY_PAIR_OPERATOR(/)
#undef BELAY_PAIR_OPERATOR

template <typename Format>
constexpr NarrowPair<Format> operator-(NarrowPair<Format> a) {
    return {-a.x, -a.y};
}

}  // namespace belay::simt

#define BELAY_SHORT_VECTOR(Name, Element, count) using Name = ::belay::simt::ShortVector<Element, count>

#endif

// The stem of each name, and its element.
#define BELAY_SHORT_VECTOR_ELEMENTS(X) \
    X(char, signed char)               \
    X(uchar, unsigned char)            \
    X(short, short)                    \
    X(ushort, unsigned short)          \
    X(int, int)                        \
    X(uint, unsigned int)              \
    X(long, long)                      \
    X(ulong, unsigned long)            \
    X(longlong, long long)             \
    X(ulonglong, unsigned long long)   \
    X(float, float)

#define BELAY_SHORT_VECTORS(stem, Element)   \
    BELAY_SHORT_VECTOR(stem##2, Element, 2); \
    BELAY_SHORT_VECTOR(stem##3, Element, 3); \
    BELAY_SHORT_VECTOR(stem##4, Element, 4);
BELAY_SHORT_VECTOR_ELEMENTS(BELAY_SHORT_VECTORS)
BELAY_SHORT_VECTOR(half2, half, 2);
BELAY_SHORT_VECTOR(bfloat16x2_t, bfloat16_t, 2);
#undef BELAY_SHORT_VECTORS
#undef BELAY_SHORT_VECTOR

// Two codes, the first in the low byte. They can be moved and converted, and have no arithmetic.
enum class float8_e4m3x2_t : uint16_t {};
enum class float8_e5m2x2_t : uint16_t {};
enum class hifloat8x2_t : uint16_t {};
