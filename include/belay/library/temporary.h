// The temporary buffer of a call of the high-level library.
#pragma once

#include "belay/ascendc/tensor.h"

namespace belay::device {

// Without a tensor, the call takes the part of UB that the TPipe has not given out.
struct Temporary {
    Temporary() = default;
    template <typename T>
    BELAY_INLINE Temporary(const AscendC::LocalTensor<T>& tensor)
        : operand(tensor.operand()), bytes(bytesOf<AscendC::PrimT<T>>(tensor.GetSize())), given(true) {}

    Operand operand = {};
    uint64_t bytes = 0;
    bool given = false;
};

}  // namespace belay::device
