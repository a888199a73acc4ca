#include "ops/solver/npu.h"

#include "belay/acl/memory.h"
#include "ops/common/engine.h"
#include "ops/solver/tiling.h"
#include "runtime/context.h"
#include "runtime/transfer.h"

namespace belay::ops {
namespace {

// As a task of its own, so that the kernel runs like any other operator's.
void runKernel(const char* api, const InverseAddresses& at, const InverseTiling& tiling, aclrtStream stream) {
    const auto launch = [&](auto /*tensors*/, auto /*workspace*/) {
        onCurrentChip([&](auto current) { launchInverse(current, at, tiling); });
    };
    framework::runAndWait({api, {}, launch}, stream);
}

}  // namespace

aclError invertOnNpu(const char* api, const Matrix& in, const Matrix& out, int64_t count, int32_t* info,
                     aclrtStream stream) {
    const InverseTiling tiling = tileInverse(in.rows, count, runtime::currentSoc());
    WorkspaceLayout layout;
    const WorkspaceLayout::Part matrices = layout.reserve(count * tiling.matrixFloats(), sizeof(float));
    const WorkspaceLayout::Part work = layout.reserve(tiling.workFloats(), sizeof(float));
    const WorkspaceLayout::Part infos = layout.reserve(count, sizeof(int32_t));

    std::byte* block = nullptr;
    if (const aclError error = aclrtMalloc(&block, layout.bytes(), ACL_MEM_MALLOC_HUGE_FIRST)) return error;
    const std::unique_ptr<void, decltype(&aclrtFree)> owner(block, aclrtFree);
    const std::span memory(block, layout.bytes());
    const InverseAddresses at = {.matrices = matrices.in(memory), .info = infos.in(memory), .work = work.in(memory)};

    const auto copyRows = [&](void* to, int64_t toPitch, const void* from, int64_t fromPitch) {
        const uint64_t width = tiling.rowFloats() * sizeof(float);
        const uint64_t rows = count * tiling.n;
        runtime::performNow({runtime::Transfer::locate("writes", to, width, rows, toPitch * sizeof(float)),
                             runtime::Transfer::locate("reads", from, width, rows, fromPitch * sizeof(float)), width,
                             rows});
    };
    copyRows(at.matrices, tiling.rowFloats(), in.data, in.pitch);
    runKernel(api, at, tiling, stream);
    copyRows(out.data, out.pitch, at.matrices, tiling.rowFloats());
    return aclrtMemcpy(info, count * sizeof(int32_t), at.info, count * sizeof(int32_t), ACL_MEMCPY_DEFAULT);
}

}  // namespace belay::ops
