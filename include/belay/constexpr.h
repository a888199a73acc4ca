// What headers that hosts build as C++11 have only from C++17 on: constexpr loops and inline variables.
#pragma once

#if __cplusplus < 201703L
#define BELAY_CONSTEXPR inline
#define BELAY_INLINE_VARIABLE
#else
#define BELAY_CONSTEXPR constexpr
#define BELAY_INLINE_VARIABLE inline
#endif
