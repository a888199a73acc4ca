// Address registers that take their indices from the loops around them.
#include "api/entry.h"
#include "belay/reg/named_call.h"
#include "isa/register/function.h"

namespace belay::device {

vector_address addressInLoops(const char* api, uint32_t elementBytes, const LoopStride (&strides)[4],
                              const LoopTurns& turns) {
    Core& core = Core::enter(api);
    if (!admit(core)) return {};
    auto level = std::ranges::count_if(strides, &LoopStride::given);
    uint32_t elements = 0;
    for (const LoopStride& stride : std::span(strides, level)) {
        const int32_t index = turns.fromInnermost[--level];
        if (index < 0 && stride.elements != 0) {
            core.unsupported("more strides than there are loops around it in its own function",
                             "call it in the innermost loop, with one stride for each loop");
        }
        elements += static_cast<uint32_t>(index) * stride.elements;
    }
    constexpr RegisterShape kShape = kShapeOf<vector_u8>;
    issueStep(core, {RegisterOp::CreateAddrReg, kShape, kShape, {}, {}, {}, nullptr, 0, nullptr, api});
    return {static_cast<int32_t>(elements * elementBytes)};
}

}  // namespace belay::device
