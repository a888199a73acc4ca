// The choice between an operator's two engines, and what the host side of the npu engine needs.
#pragma once

#include "chip/chip.h"
#include "framework/executor.h"
#include "ops/common/launch.h"
#include "runtime/session.h"

namespace belay::ops {

// Whether this call of `api` runs kernels. `lacking` is empty if they cover it, and otherwise completes "has no
// kernel", as "for ACL_FLOAT operands" does. The npu engine then says so, once, and leaves the call to the host.
bool runsOnNpu(const char* api, std::string_view lacking = {});

// Under the npu engine, says once that this operator has no kernel at all.
void noteHostEngine(const char* api);

// The end of a first phase for an operator that has only the host engine.
void planOnHost(framework::Plan plan, uint64_t* workspaceSize, aclOpExecutor** executor);

// Calls launch(stream), where the type of the stream picks the kernels that were built for the current SoC. Inside an
// operator's job a kernel runs at once, as a step of that job.
template <size_t index = 0, typename Launch>
void onCurrentChip(const Launch& launch) {
    if constexpr (index < std::size(chip::kArchs)) {
        constexpr chip::Arch kArch = chip::kArchs[index];
        runtime::currentSoc().arch->id == kArch ? launch(StreamOn<static_cast<int>(kArch)>{})
                                                : onCurrentChip<index + 1>(launch);
    }
}

// Shares out a workspace before it exists.
class WorkspaceLayout {
public:
    struct Part {
        uint64_t offset = 0;

        uint8_t* in(std::span<std::byte> workspace) const {
            return reinterpret_cast<uint8_t*>(workspace.data()) + offset;
        }
    };

    // Refuses the call if the total overflows.
    Part reserve(int64_t count, int64_t bytesEach = 1);
    uint64_t bytes() const { return bytes_; }

private:
    int64_t bytes_ = 0;
};

// The address of a tensor's first element, as a kernel takes it.
uint8_t* deviceAddress(const framework::Tensor& tensor);

}  // namespace belay::ops
