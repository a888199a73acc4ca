// The kernels that measure the virtual NPU. Each call launches on the default stream; pointers are device memory.
#pragma once

#include <cstdint>

namespace belay::bench {

inline constexpr uint32_t kVectorBlocks = 48;
inline constexpr uint32_t kStreamTile = 2048;
inline constexpr uint32_t kMatrixSide = 1024;
inline constexpr uint32_t kShortVector = 64;
inline constexpr uint32_t kRowCount = 4096;
inline constexpr uint32_t kRowLength = 1024;
inline constexpr float kNormEpsilon = 0x1p-14F;

// z = x + y, `passes` times over. The length is a multiple of kVectorBlocks * kStreamTile. If `heapBytes` is given, the
// kernel's first block stores there how much heap the process holds as it ends.
void launchStreamingAdd(float* x, float* y, float* z, uint32_t length, uint32_t passes = 1,
                        uint64_t* heapBytes = nullptr);
// c = a * b for square row-major matrices; a and b are half.
void launchTiledMatmul(uint16_t* a, uint16_t* b, float* c);
// The same with b transposed. The second is for dav-3510, and takes e4m3fn.
void launchInt8Matmul(int8_t* a, int8_t* b, int32_t* c);
void launchFp8Matmul(uint8_t* a, uint8_t* b, float* c);

// The library's routines on kRowCount rows of kRowLength halves.
void launchSoftmax(uint16_t* x, uint16_t* y);
void launchRmsNorm(uint16_t* x, uint16_t* gamma, uint16_t* y);

struct Adds {
    uint32_t blocks;
    uint32_t length;  // a multiple of kShortVector, up to kStreamTile
    uint32_t times;
    bool masked = false;  // the form of Add that takes a mask, repeats and strides
};
// Each block adds y to its own part of x again and again, in one instruction each time.
void launchAdds(float* x, float* y, Adds adds);
void launchEmpty();

}  // namespace belay::bench
