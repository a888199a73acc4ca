// The layouts that kernels and host tilers both name.
#pragma once

#include <cstdint>

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

}  // namespace AscendC
