// Include this before any Highway header. It picks the targets that Belay is compiled for: each one multiplies the
// build time, and the ones left out fall back to the nearest that is kept. SVE stays out because the micro-kernels keep
// arrays of vectors, which needs a known width.
#pragma once

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

#ifdef __x86_64__
// g++ 12 warns about the operands that its own AVX-512 intrinsics leave undefined on purpose.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

// Arm's header and Ascend C both declare a global bfloat16_t.
#ifdef __aarch64__
#define bfloat16_t arm_bfloat16_t
#include <arm_neon.h>
#undef bfloat16_t
#endif
