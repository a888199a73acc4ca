// The modes that copies obey: atomic stores, and loops.
#include "api/ascendc/kernel_end.h"
#include "api/entry.h"
#include "belay/ascendc/copy.h"
#include "isa/copy/atomic.h"
#include "isa/copy/bursts.h"

namespace belay::device {
namespace {

void setType(Core& core, ElementType type) {
    if (!combinesAtomically(type)) core.unsupported(nameOf(type));
    controlOf(core).atomic.type = type;
}

Core& enterSetter(AtomicKind op, void* site = __builtin_return_address(0)) {
    static constexpr const char* kNames[] = {"DisableDmaAtomic", "SetAtomicAdd", "SetAtomicMax", "SetAtomicMin"};
    Core& core = Core::enter(kNames[static_cast<int>(op)], site);
    controlOf(core).atomic.op = op;
    core.state<ModeSites>().atomic = {core.api(), core.site()};
    return core;
}

using AscendC::DataCopyMVType;
Loop* loopModeOf(Core& core, DataCopyMVType direction) {
    core.require(Feature::LoopMode, "loop mode");
    return direction == DataCopyMVType::OUT_TO_UB ? controlOf(core).inward : controlOf(core).outward;
}

}  // namespace

void setDmaAtomic(AtomicKind op) { enterSetter(op); }
void setDmaAtomic(AtomicKind op, ElementType type) { setType(enterSetter(op), type); }
void setDmaAtomicType(ElementType type) { setType(Core::enter("SetAtomicType"), type); }

void setCopyLoops(const AscendC::LoopModeParams& params, DataCopyMVType direction) {
    Core& core = Core::enter("SetLoopModePara");
    Loop* loops = loopModeOf(core, direction);
    core.state<ModeSites>().loops = {core.api(), core.site()};
    const auto size = [&](const char* name, uint32_t value) {
        core.requireRange(name, value, 0, (1 << 21) - 1);
        return value;
    };
    const auto stride = [&](const char* name, uint64_t value, DataCopyMVType whenOnChip) {
        const bool onChip = direction == whenOnChip;
        core.requireRange(name, static_cast<int64_t>(value), 0, (int64_t{1} << (onChip ? 21 : 40)) - 1);
        if (onChip && value % kBlockBytes != 0) {
            core.refuse(Kind::Misaligned, "{} is {}, but a stride in UB must be a multiple of 32", name, value);
        }
        return static_cast<int64_t>(value);
    };
    using enum DataCopyMVType;
    loops[0] = {size("loop1Size", params.loop1Size), stride("loop1DstStride", params.loop1DstStride, OUT_TO_UB),
                stride("loop1SrcStride", params.loop1SrcStride, UB_TO_OUT)};
    loops[1] = {size("loop2Size", params.loop2Size), stride("loop2DstStride", params.loop2DstStride, OUT_TO_UB),
                stride("loop2SrcStride", params.loop2SrcStride, UB_TO_OUT)};
}

void resetCopyLoops(DataCopyMVType direction) {
    Loop* loops = loopModeOf(Core::enter("ResetLoopModePara"), direction);
    loops[0] = loops[1] = {};
}

}  // namespace belay::device
