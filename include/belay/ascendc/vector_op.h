#pragma once

#include <cstdint>

namespace belay::device {

enum class VectorOp : uint8_t {
#define BELAY_VECTOR_OP(name, ...) name,
#include "belay/ascendc/vector_rows.def"
    Count,
};

}  // namespace belay::device
