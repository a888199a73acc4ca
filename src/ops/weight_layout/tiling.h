#pragma once

#include "chip/chip.h"
#include "ops/weight_layout/kernel.h"

namespace belay::ops {

// The gap between two rows, or two panels, of one copy instruction is an unsigned 32-bit field.
constexpr bool canPack(int64_t rows, int64_t rowBytes) {
    return rowBytes <= UINT32_MAX && rows <= UINT32_MAX / kBlockBytes;
}

PackTiling tilePack(int64_t matrices, int64_t rows, int64_t rowBytes, const chip::Soc& soc);

}  // namespace belay::ops
