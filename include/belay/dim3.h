// The size of a grid or of a block of threads, or a place in one. This header is valid C too.
#pragma once

#include <stdint.h>

typedef struct dim3 {
    uint32_t x, y, z;
#ifdef __cplusplus
    constexpr dim3(uint32_t vx = 1, uint32_t vy = 1, uint32_t vz = 1) : x(vx), y(vy), z(vz) {}
#endif
} dim3;
