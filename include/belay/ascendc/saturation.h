// The bits of the CTRL register that say what happens to a result that is out of range.
#pragma once

#include "belay/ascendc/types.h"

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };

}  // namespace AscendC

namespace belay::device {

void setSaturation(AscendC::SaturationMode mode, bool saturates);
bool getSaturation(AscendC::SaturationMode mode);

}  // namespace belay::device

namespace AscendC {

template <SaturationMode mode>
BELAY_INLINE void SetSaturationFlag(bool enableSat) {
    belay::device::setSaturation(mode, enableSat);
}

template <SaturationMode mode>
BELAY_INLINE bool GetSaturationFlag() {
    return belay::device::getSaturation(mode);
}

}  // namespace AscendC
