// What clang calls to make a bfloat16 on x86-64. libgcc has them only from version 13 on.
#ifdef __x86_64__
#include <bit>

#include "belay/narrow_float.h"

// The result lies in the low bits of the register that returns a float.
extern "C" float __truncdfbf2(double value) {
    return std::bit_cast<float>(uint32_t{belay::BFloat16Format::encode(value)});
}
extern "C" float __truncsfbf2(float value) { return __truncdfbf2(value); }
#endif
